//! Denies on `read` and `edit`, and the sandbox's own `write`.

use serde_json::json;

use super::exceptions::{self, Hidden};
use super::{Limit, Lowered, Outcome, denies, file_or_folder, is_unconditional};
use crate::client::sandbox::{self, CERTIFICATE_BUNDLES, CREDENTIAL_STORES, Confinement, GIT_CONTROLS, Glob, Root};
use crate::client::{Effect, Platform};
use crate::lower::native;
use crate::policy::{self, Policy, Rule, Sandbox};
use crate::source::Spanned;
use crate::table::Target;

/// On Linux one search of a large project triples the cost of a command, so the packs share one, for this name.
const PACKS_SEARCH_FOR: &str = ".env";

pub fn lower<'p>(policy: &'p Policy, sandbox: &Sandbox, lowered: &mut Lowered<'p>) {
    let by_hand = written_by_hand(policy);
    let mut paths = Paths { is_linux: policy.platform == Platform::Linux, by_hand, hidden: Vec::new(), lowered };
    for rule in denies(policy) {
        for target in &rule.targets {
            paths.lower_target(rule, target);
        }
    }
    let Paths { is_linux, by_hand, mut hidden, lowered } = paths;
    let others = by_hand.into_iter().flat_map(|it| it.hidden);
    hidden.extend(others.map(|glob| Hidden { rule: None, glob, exceptions: Vec::new() }));
    exceptions::reopen(&hidden, is_linux, lowered);
    lowered.hidden = hidden;
    if is_linux {
        open_python_environment(lowered);
    }
    for glob in sandbox.write.iter().flat_map(|pattern| Glob::of_pattern(pattern)) {
        lowered.add_path("allowWrite", &glob.as_folder());
    }
}

/// What an exception shows of a Python environment can also be written, so that packages can be installed.
fn open_python_environment(lowered: &mut Lowered<'_>) {
    let contents = file_or_folder().join("*");
    let parts = lowered.openings.iter().filter(|it| it.is_literal() && contents.covers(it) && !it.names_a_file());
    for part in parts.cloned().collect::<Vec<_>>() {
        lowered.add_path("allowWrite", &part);
    }
}

/// What the sandbox would do by `settings` and `native` rules alone. `None` where they turn its file rules off.
fn written_by_hand(policy: &Policy) -> Option<Confinement> {
    let mut sandbox = policy.settings.get("sandbox").map(|node| node.to_json()).unwrap_or_default();
    if sandbox["enabled"] == false || sandbox["filesystem"]["disabled"] == true {
        return None;
    }
    sandbox = json!({ "enabled": true, "filesystem": sandbox["filesystem"], "credentials": sandbox["credentials"] });
    let targets = policy.rules.iter().filter(|rule| rule.effect == Effect::Deny).flat_map(|rule| &rule.targets);
    let natives = targets.filter_map(|target| if let Target::Native(text) = &target.value { Some(text) } else { None });
    let settings = json!({ "sandbox": sandbox, "permissions": { "deny": natives.collect::<Vec<_>>() } });
    Confinement::of(&settings, policy.platform)
}

struct Paths<'l, 'p> {
    is_linux: bool,
    by_hand: Option<Confinement>,
    hidden: Vec<Hidden<'p>>,
    lowered: &'l mut Lowered<'p>,
}

impl<'p> Paths<'_, 'p> {
    fn lower_target(&mut self, rule: &'p Rule, target: &Target) {
        let (Target::Read(pattern) | Target::Edit(pattern)) = target else { return };
        let of_its_kind = |exception: &Spanned<Target>| match (target, &exception.value) {
            (Target::Read(_), Target::Read(path)) | (Target::Edit(_), Target::Edit(path)) => Glob::of_pattern(path),
            _ => Vec::new(),
        };
        // `None` where a command or a tool is excepted, which the sandbox cannot tell from any other.
        let exceptions: Option<Vec<Glob>> =
            native::paths_to_avoid(rule, target).map(|_| rule.except.iter().flat_map(of_its_kind).collect());
        for glob in Glob::of_pattern(pattern).iter().map(Glob::as_folder) {
            let limit = match &exceptions {
                _ if self.by_hand.is_none() => Some(Limit::TurnedOff),
                _ if !is_unconditional(rule) => Some(Limit::Conditional),
                None => Some(Limit::Exception),
                Some(exceptions) if exceptions.iter().any(|exception| exception.covers(&glob)) => continue,
                Some(_) if glob.has_negated_class() || glob.to_string() == "/" => Some(Limit::NoSpelling),
                Some(exceptions) if matches!(target, Target::Read(_)) => self.deny_reading(rule, glob, exceptions),
                Some(exceptions) => self.deny_writing(&glob, exceptions),
            };
            self.lowered.outcomes.push(Outcome { rule, pattern: pattern.clone(), limit });
        }
    }

    fn deny_writing(&mut self, glob: &Glob, exceptions: &[Glob]) -> Option<Limit> {
        let is_narrowed = self.is_linux && !glob.is_literal();
        let spelt = if is_narrowed { glob.at_top() } else { glob.clone() };
        if self.is_linux && !spelt.is_literal() {
            return Some(Limit::WriteGlob);
        }
        // A deny on writing beats every allow.
        if exceptions.iter().any(|exception| exception.meets(&spelt) || exceptions::may_lie_in(exception, &spelt)) {
            return Some(Limit::Exception);
        }
        if !(self.is_linux && GIT_CONTROLS.contains(&spelt.to_string().as_str())) {
            self.add_with_contents("denyWrite", &spelt);
        }
        if is_narrowed { Some(Limit::WriteGlobAtTop) } else { None }
    }

    fn deny_reading(&mut self, rule: &'p Rule, glob: Glob, exceptions: &[Glob]) -> Option<Limit> {
        let is_pack = policy::is_pack(&rule.span.source);
        let hides_bundle = |name: &&str| glob.covers(&Glob::new(Root::Project, name));
        if is_pack && CERTIFICATE_BUNDLES.iter().any(hides_bundle) {
            return Some(Limit::CertificateBundles);
        }
        if glob.to_string().starts_with("/proc/*") {
            return Some(Limit::OwnProcesses);
        }
        let (spelt, mut limit) = match (glob.floats(), self.is_linux) {
            (true, true) if is_pack && glob.name() != PACKS_SEARCH_FOR => (glob.at_top(), Some(Limit::SearchCost)),
            (true, true) => (glob.in_project(), Some(Limit::NoSearchFromRoot)),
            (true, false) if exceptions.iter().any(|exception| exception.meets(&glob)) => {
                (glob.in_project(), Some(Limit::ExceptionsInProject))
            }
            (false, true) if !sandbox::linux_reads(&glob) || glob.is_whole_project() => return Some(Limit::NoSpelling),
            _ => (glob.clone(), None),
        };
        if exceptions.iter().any(|exception| exceptions::may_lie_in(exception, &spelt)) {
            // `deny` would also make the project read-only.
            self.lowered.add_path("denyRead", &spelt);
            limit = Some(Limit::AroundProject);
        } else if !self.is_linux {
            self.add_with_contents("deny", &spelt);
        } else if spelt.names_a_file() && spelt.covers(&file_or_folder()) {
            self.hide_file_or_contents(&spelt);
        } else if limit == Some(Limit::SearchCost) {
            self.lowered.add_path("deny", &without_placeholder(&spelt));
        } else {
            self.hide_on_linux(&spelt, is_pack);
        }
        let is_reopened = self.by_hand.iter().flat_map(|it| &it.reopened).any(|reopened| reopened.meets(&spelt));
        self.hidden.push(Hidden { rule: Some(rule), glob: spelt, exceptions: exceptions.to_vec() });
        if is_reopened { Some(Limit::ReopenedByHand) } else { limit }
    }

    /// Linux shows a hidden folder as an empty one, and throws writes to it away. So where it can, this hides what is
    /// in a folder and not the folder.
    fn hide_on_linux(&mut self, glob: &Glob, is_pack: bool) {
        let may_be_folder = glob.is_folder || !(is_pack || glob.names_a_file());
        let is_store = CREDENTIAL_STORES.iter().any(|store| Glob::of_setting(store).covers(glob));
        if !may_be_folder || is_store || glob.segments.is_empty() {
            return self.lowered.add_path("deny", glob);
        }
        self.lowered.add_path("deny", &glob.join("*"));
        if glob.is_folder && !glob.is_literal() {
            return;
        }
        self.lowered.add_path("denyRead", glob);
        // `allowWrite` brings a hidden folder back, and leaves a hidden file hidden. `denyWrite` then beats it.
        let top = glob.at_top();
        if top.is_literal() {
            self.lowered.add_path("allowWrite", &top);
            self.lowered.add_path("denyWrite", &top);
        }
    }

    /// For a glob that matches [`file_or_folder`]. `deny` would keep `allowWrite` from bringing the folder back, and
    /// `denyWrite` would put a placeholder where programs look for the file.
    fn hide_file_or_contents(&mut self, glob: &Glob) {
        self.lowered.add_path("denyRead", glob);
        self.lowered.add_path("denyRead", &file_or_folder().join("*"));
        self.lowered.add_path("allowWrite", &file_or_folder());
    }

    /// On macOS a glob is a regex, which need not match below a folder.
    fn add_with_contents(&mut self, list: &'static str, glob: &Glob) {
        self.lowered.add_path(list, glob);
        if !glob.is_literal() && !glob.names_a_file() {
            self.lowered.add_path(list, &glob.join("**/*"));
        }
    }
}

/// A literal path that does not exist gets a placeholder while a command runs, and a glob gets none.
fn without_placeholder(glob: &Glob) -> Glob {
    let name = glob.name();
    match name.chars().find(char::is_ascii_lowercase) {
        Some(letter) if glob.is_literal() => {
            glob.with_name(&name.replacen(letter, &format!("[{letter}{}]", letter.to_ascii_uppercase()), 1))
        }
        _ => glob.clone(),
    }
}
