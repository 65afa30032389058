//! What one file says.

use std::collections::BTreeSet;

use crate::client::Platform;
use crate::policy::merge::Setting;
use crate::policy::{EventBlock, Ignore, Rule, Test, Text, Waiver};
use crate::source::Spanned;

#[derive(Default)]
pub struct Part {
    /// The offsets of the arguments of `use`.
    pub uses: Vec<usize>,
    pub settings: Vec<Setting>,
    /// `pep`, `audit`, `sandbox`, `shadow` and `file`, which are inherited as settings are.
    pub controls: Vec<Setting>,
    pub wrappers: Vec<Spanned<String>>,
    /// The sandbox's lists.
    pub connect: Vec<Spanned<String>>,
    pub write: Vec<Spanned<String>>,
    pub exclude: Vec<Spanned<String>>,
    pub rules: Vec<Rule>,
    pub events: Vec<EventBlock>,
    pub tests: Vec<Test>,
    pub waivers: Vec<(Spanned<String>, Waiver)>,
    pub ignores: Vec<Ignore>,
    /// The platforms that a `platform` block treats differently from this one.
    pub unlike: BTreeSet<Platform>,
    pub has_finals: bool,
    pub texts: Vec<Text>,
    /// The name of each top-level statement that a syntax error damaged; empty where even that is lost.
    pub damaged: Vec<String>,
}

impl Part {
    pub fn absorb(&mut self, other: Self) {
        self.settings.extend(other.settings);
        self.controls.extend(other.controls);
        self.wrappers.extend(other.wrappers);
        self.connect.extend(other.connect);
        self.write.extend(other.write);
        self.exclude.extend(other.exclude);
        self.rules.extend(other.rules);
        self.events.extend(other.events);
        self.tests.extend(other.tests);
        self.waivers.extend(other.waivers);
        self.ignores.extend(other.ignores);
        self.unlike.extend(other.unlike);
        self.texts.extend(other.texts);
        self.damaged.extend(other.damaged);
    }

    /// Whether one of these statements may have been lost.
    pub fn may_lack(&self, statements: &[&str]) -> bool {
        let could_be_any = |name: &str| matches!(name, "" | "use" | "platform");
        self.damaged.iter().any(|name| could_be_any(name) || statements.contains(&name.as_str()))
    }
}
