//! The git settings that a line itself gives and that run commands: aliases, pagers, editors.

use std::rc::Rc;

use super::state::State;
use super::walk::Walker;
use super::words::split_words;
use crate::pattern::{Hole, TextBuf, name, text};
use crate::shell::Arguments;
use crate::shell::programs::List;

impl Walker<'_> {
    pub fn git(&mut self, words: &[TextBuf], arguments: &Arguments<'_>, state: &State) {
        let program = arguments.program.unwrap_or(arguments.entry);
        let given = arguments.list.iter().filter(|it| it.is_global).filter_map(|it| match it.option_name()? {
            "-c" => it.value?.split_once('='),
            "--config-env" => it.value?.split_once('=').map(|(key, variable)| {
                (key, variable.as_str().map_or(Hole::Text.as_text(), |name| state.value(name).unwrap_or_default()))
            }),
            _ => None,
        });
        let numbered = (0..).map_while(|at| {
            let value =
                |kind| state.variable(&format!("GIT_CONFIG_{kind}_{at}"))?.elements().first().map(TextBuf::as_text);
            value("KEY").zip(value("VALUE"))
        });
        let Some(subcommand) = arguments.subcommand() else { return };
        let name = subcommand.value.unwrap_or_default().to_ascii_lowercase();
        let mut alias = None;
        for (key, value) in numbered.chain(given) {
            let key = key.to_ascii_lowercase();
            if key.strip_prefix("alias.") == Some(&name) {
                alias = Some(Rc::new(value.into()));
            } else if program.words(List::CommandSettings).any(|pattern| name::matches(pattern, &key.masked().0)) {
                self.capture(|walker| walker.known_code(value.trim_start_matches('!'), &state.child()));
            }
        }
        let operands: Vec<_> = arguments.operand_values().collect();
        if let (Some("config"), [.., key, value]) = (name.as_str(), operands.as_slice()) {
            self.stored.insert(key.to_ascii_lowercase(), Rc::new((*value).into()));
        }
        // An alias that names itself is followed once.
        let key = text!["alias.", name];
        let stored = self.stored.remove(&key);
        if let Some(alias) = alias.as_ref().or(stored.as_ref()) {
            let rest = words.get(subcommand.at + 1..).unwrap_or_default();
            if let Some(code) = alias.strip_prefix('!') {
                let mut child = state.child();
                child.set_array("@", rest);
                self.perhaps(|walker| walker.code(&text![code, " \"$@\""], &child));
            } else {
                let expansion = split_words(&alias.replace(Hole::Text, Hole::Words)).unwrap_or_default();
                let before = words.get(..subcommand.at).unwrap_or_default();
                if expansion.first().is_some_and(|first| first.to_ascii_lowercase() != name) {
                    self.perhaps(|walker| walker.launch(&[before, &expansion, rest].concat(), state.clone()));
                }
            }
        }
        self.stored.extend(stored.map(|alias| (key, alias)));
    }
}
