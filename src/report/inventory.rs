//! The rules that profiles end up with, for `pepc show`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::grid::Grid;
use super::style::{FAINT, STRONG};
use crate::client::Platform;
use crate::source::printable;

/// The output of `pepc show --format json`.
#[derive(Serialize, JsonSchema)]
pub struct Inventory {
    pub profiles: Vec<ProfileRules>,
    /// Whether a whole repo was named.
    #[serde(skip)]
    pub is_repo: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct ProfileRules {
    pub profile: String,
    /// What a call gets when no rule matches it: `deny`, `ask` or `client`. Null for a pack.
    pub default: Option<String>,
    pub rules: Vec<ListedRule>,
}

#[derive(PartialEq, Serialize, JsonSchema)]
pub struct ListedRule {
    pub id: String,
    /// `deny`, `ask`, `allow`, `pass` or `redact`.
    pub effect: String,
    /// The event, for a rule under `on`.
    pub event: Option<String>,
    /// These four as a policy would write them.
    pub targets: Vec<String>,
    pub except: Vec<String>,
    pub when: Vec<String>,
    pub unless: Vec<String>,
    pub reason: Option<String>,
    pub owner: Option<String>,
    pub controls: Vec<String>,
    #[serde(rename = "final")]
    pub is_final: bool,
    pub monitored: bool,
    pub waiver: Option<ListedWaiver>,
    /// On each platform: `client`, `hook`, `client+hook`, or `partly hook` where the client's own rules cover some
    /// of it. Otherwise why nothing does: `passed`, `monitored`, `waived` or `nobody`.
    pub enforced_by: BTreeMap<Platform, String>,
    /// Where it is written, as `file:line`.
    pub source: String,
    /// Empty where it is the same on all of the profile's platforms.
    pub only_on: Vec<Platform>,
}

#[derive(PartialEq, Serialize, JsonSchema)]
pub struct ListedWaiver {
    pub reason: String,
    /// For whom and how long, in words.
    pub extent: String,
    pub source: String,
}

impl ListedRule {
    /// Its effect, and all that qualifies it: "deny, final".
    fn standing(&self) -> String {
        let mut words = vec![self.effect.clone()];
        words.extend(self.event.iter().map(|event| format!("on {event}")));
        let flags = [(self.is_final, "final"), (self.monitored, "monitored")];
        words.extend(flags.iter().filter(|(is_set, _)| *is_set).map(|(_, word)| word.to_string()));
        words.extend(self.waiver.iter().map(|waiver| format!("waived {}", waiver.extent)));
        if !self.only_on.is_empty() {
            words.push(format!(
                "only on {}",
                self.only_on.iter().map(Platform::to_string).collect::<Vec<_>>().join(" and ")
            ));
        }
        words.join(", ")
    }

    /// Its targets, exceptions and conditions.
    fn patterns(&self) -> Vec<String> {
        let blocks = [("except", &self.except), ("when", &self.when), ("unless", &self.unless)];
        let qualifiers =
            blocks.into_iter().flat_map(|(word, lines)| lines.iter().map(move |line| format!("{word} {line}")));
        self.targets.iter().cloned().chain(qualifiers).collect()
    }

    /// "hook", or "client+hook on linux and macos, partly hook on windows".
    fn enforcers(&self) -> String {
        let mut platforms_of: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for (platform, enforcer) in &self.enforced_by {
            platforms_of.entry(enforcer).or_default().push(platform.to_string());
        }
        let differs = platforms_of.len() > 1;
        let phrase = |(enforcer, platforms): (&str, Vec<String>)| {
            if differs { format!("{enforcer} on {}", platforms.join(" and ")) } else { enforcer.to_owned() }
        };
        platforms_of.into_iter().map(phrase).collect::<Vec<_>>().join(", ")
    }

    fn notes(&self) -> [(&'static str, String); 5] {
        [
            ("reason", self.reason.clone().unwrap_or_default()),
            ("owner", self.owner.clone().unwrap_or_default()),
            ("controls", self.controls.join(" ")),
            ("waiver", self.waiver.as_ref().map(|it| format!("{} ({})", it.reason, it.source)).unwrap_or_default()),
            ("enforcement", self.enforcers()),
        ]
    }
}

impl Inventory {
    pub fn human(&self) -> String {
        if self.is_repo {
            return self.by_profile(false).without_empty_columns().human();
        }
        let mut text = String::new();
        for ProfileRules { profile, default, rules } in &self.profiles {
            let default = default.as_ref().map(|default| format!(": the default is {default}")).unwrap_or_default();
            text += &format!("{STRONG}{}{STRONG:#}{default}\n", printable(profile));
            for rule in rules {
                let (id, standing, source) = (printable(&rule.id), rule.standing(), printable(&rule.source));
                text += &format!("\n{STRONG}{id}{STRONG:#} ({})  {FAINT}{source}{FAINT:#}\n", printable(&standing));
                let notes = rule.notes().into_iter().filter(|(_, note)| !note.is_empty());
                let lines = rule.patterns().into_iter().chain(notes.map(|(name, note)| format!("{name}: {note}")));
                text.extend(lines.map(|line| format!("    {}\n", printable(&line))));
            }
        }
        text
    }

    pub fn grid(&self) -> Grid {
        if self.is_repo {
            return self.by_profile(true);
        }
        let cells = |rule: &ListedRule| {
            let head = [rule.id.clone(), rule.standing(), rule.patterns().join("; ")];
            head.into_iter().chain(rule.notes().map(|(_, note)| note)).chain([rule.source.clone()]).collect()
        };
        let rules = self.profiles.iter().flat_map(|profile| &profile.rules);
        let headings = ["rule", "effect", "patterns", "reason", "owner", "controls", "waiver", "enforcement", "source"];
        Grid::new(&headings, rules.map(cells))
    }

    /// A row for each rule and a column for each profile. Namesakes that are written in different places are two rules.
    fn by_profile(&self, has_patterns: bool) -> Grid {
        let mut grid = Grid::new(&["rule", "owner", "controls"], []);
        let first_profile = grid.headings.len();
        grid.headings.extend(self.profiles.iter().map(|profile| profile.profile.clone()));
        let defaults = self.profiles.iter().map(|profile| profile.default.clone().unwrap_or_default());
        grid.rows.push(["(default)", "", ""].map(String::from).into_iter().chain(defaults).collect());
        let mut details = vec![[String::new(), String::new()]];
        let mut row_of = rustc_hash::FxHashMap::default();
        for (column, profile) in self.profiles.iter().enumerate() {
            for rule in &profile.rules {
                let row = *row_of.entry((&rule.id, &rule.source)).or_insert_with(|| {
                    let mut row =
                        vec![rule.id.clone(), rule.owner.clone().unwrap_or_default(), rule.controls.join(" ")];
                    row.resize(grid.headings.len(), String::new());
                    grid.rows.push(row);
                    details.push([rule.patterns().join("; "), rule.source.clone()]);
                    grid.rows.len() - 1
                });
                let cell = &mut grid.rows[row][first_profile + column];
                *cell += &format!("{}{}", if cell.is_empty() { "" } else { "; " }, rule.standing());
            }
        }
        if has_patterns {
            grid.headings.extend(["patterns", "source"].map(String::from));
            grid.rows.iter_mut().zip(details).for_each(|(row, details)| row.extend(details));
        }
        grid
    }
}
