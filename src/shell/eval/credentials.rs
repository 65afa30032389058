//! Two ways to print a secret without naming it as a rule would.
//!
//! A search of a tree may read any file in it, and nearly always to no harm. But `grep -r API_KEY .` looks for a
//! credential's name where `.env` is kept, so it counts as reading that. `echo $API_KEY` counts as `printenv API_KEY`.

use std::{mem, slice};

use super::state::State;
use super::walk::Walker;
use crate::pattern::{Text, name, text};
use crate::shell::programs::{List, Role, Switch};
use crate::shell::syntax::{Part, Word};
use crate::shell::{Access, Arguments, segments};

const DOTENV: &str = ".env";
/// Words in the name of a variable that holds a credential.
#[rustfmt::skip]
const CREDENTIAL_WORDS: [&str; 11] = [
    "KEY", "APIKEY", "SECRET", "TOKEN", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "CREDENTIALS", "DSN", "DATABASE_URL",
];

impl Walker<'_> {
    /// For a command that reads every file below `root`, whether it finds them itself or is handed them.
    pub fn note_credential_search(&mut self, arguments: &Arguments<'_>, root: &Text, index: usize, state: &State) {
        if !arguments.is_on(Switch::SeesIgnored) || arguments.is_on(Switch::NamesWith) || !seeks_credential(arguments) {
            return;
        }
        let root = state.locate(root);
        let at_start = self.found.commands.first().map_or(state, |first| &first.shell);
        let holds_working_folder =
            [state, at_start].iter().any(|it| segments(it.folder()).starts_with(&segments(&root)));
        let mut excluded = arguments.listed_values(List::Excludes).filter_map(Text::as_str);
        if holds_working_folder && !excluded.any(|glob| name::matches(glob, DOTENV)) {
            // The file may not be there.
            let outer = mem::replace(&mut self.is_certain, false);
            self.note_access(&text![root, "/", DOTENV], Access::Read, false, Some(index), state);
            self.is_certain = outer;
        }
    }

    /// For the words of an `echo` or a `printf` whose output the model will read.
    pub fn note_printed_credentials(&mut self, words: &[Word], state: &State) {
        for part in words.iter().flat_map(|word| &word.parts) {
            let pieces = if let Part::Quoted(inner) = part { &inner[..] } else { slice::from_ref(part) };
            for piece in pieces {
                // `${KEY:-unset}` shows the value too. `${KEY:+set}`, `${#KEY}` and `${KEY:0:4}` do not.
                if let Part::Parameter(variable) = piece
                    && variable.prefix.is_none()
                    && matches!(variable.operator, "" | "-" | ":-" | "?" | ":?")
                    && state.variable(&variable.name).is_none()
                    && is_credential_name(&variable.name)
                {
                    self.note_command(&["printenv".into(), Text::new(&variable.name).into()], state);
                }
            }
        }
    }
}

fn seeks_credential(arguments: &Arguments<'_>) -> bool {
    let ignores_case = arguments.is_on(Switch::IgnoresCase);
    let patterns = arguments.operands_as(Role::Text).chain(arguments.listed_values(List::ReplacesFirst));
    let mut choices = patterns.filter_map(Text::as_str).flat_map(|pattern| pattern.split('|'));
    choices.any(|choice| {
        let choice = choice.replace("\\b", "");
        is_credential_name(&if ignores_case { choice.to_ascii_uppercase() } else { choice })
    })
}

/// Whether a name or a regex is such a name alone, as `.env` has it. Code has more: `process.env.API_KEY`, `"TOKEN"`.
fn is_credential_name(text: &str) -> bool {
    let is_code = text.contains(|c: char| c.is_ascii_lowercase() || " \"'".contains(c)) || text.contains("ENV.");
    let padded = format!("_{}_", text.replace(|c: char| !c.is_ascii_uppercase(), "_"));
    !is_code && CREDENTIAL_WORDS.iter().any(|word| padded.contains(&format!("_{word}_")))
}
