//! The git settings that a line itself gives and that run commands: aliases, pagers, editors.

use super::simple::array;
use super::state::State;
use super::walk::Walker;
use crate::pattern::{hole, name};
use crate::shell::Arguments;
use crate::shell::programs::List;

impl Walker<'_> {
    pub fn git(&mut self, words: &[String], arguments: &Arguments<'_>, state: &State) {
        let program = arguments.program.unwrap_or(arguments.entry);
        let given = arguments.list.iter().filter(|it| it.is_global).filter_map(|it| match it.option.as_deref()? {
            "-c" => it.value?.split_once('='),
            "--config-env" => {
                it.value?.split_once('=').map(|(key, variable)| (key, state.value(variable).unwrap_or_default()))
            }
            _ => None,
        });
        let numbered = (0..).map_while(|at| {
            let value = |kind| state.variable(&format!("GIT_CONFIG_{kind}_{at}"))?.value.as_deref();
            value("KEY").zip(value("VALUE"))
        });
        let Some(subcommand) = arguments.list.iter().find(|it| it.option.is_none()) else { return };
        let name = subcommand.value.unwrap_or_default().to_ascii_lowercase();
        let mut alias = None;
        for (key, value) in numbered.chain(given) {
            let key = key.to_ascii_lowercase();
            if key.strip_prefix("alias.") == Some(&name) {
                alias = Some(value.into());
            } else if program.words(List::CommandSettings).any(|pattern| name::matches(pattern, &key)) {
                self.capture(|walker| walker.known_code(value.trim_start_matches('!'), &state.child()));
            }
        }
        let operands: Vec<_> = arguments.operands().filter_map(|operand| operand.value).collect();
        if let ("config", [.., key, value]) = (name.as_str(), operands.as_slice()) {
            self.stored.insert(key.to_ascii_lowercase(), (*value).into());
        }
        // An alias that names itself is followed once.
        let key = ["alias.", &name].concat();
        let stored = self.stored.remove(&key);
        if let Some(alias) = alias.as_ref().or(stored.as_ref()) {
            let rest = words.get(subcommand.at + 1..).unwrap_or_default();
            if let Some(code) = alias.strip_prefix('!') {
                let mut child = state.child();
                child.set("@", &array(rest));
                self.perhaps(|walker| walker.code(&format!("{code} \"$@\""), &child));
            } else {
                let expansion = shlex::split(&alias.replace(hole::TEXT, "\u{2}")).unwrap_or_default();
                let before = words.get(..subcommand.at).unwrap_or_default();
                if expansion.first().is_some_and(|first| !first.eq_ignore_ascii_case(&name)) {
                    self.perhaps(|walker| walker.launch(&[before, &expansion, rest].concat(), state.clone()));
                }
            }
        }
        self.stored.extend(stored.map(|alias| (key, alias)));
    }
}
