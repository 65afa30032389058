//! Two ways to print a secret without naming it as a rule would.
//!
//! A search of a tree may read any file in it, and nearly always to no harm. But `grep -r API_KEY .` looks for a
//! credential's name where `.env` is kept, so it counts as reading that. `echo $API_KEY` counts as `printenv API_KEY`.

use std::slice;

use super::state::State;
use super::walk::Walker;
use crate::pattern::{Text, name, text};
use crate::shell::programs::{List, Role, Switch};
use crate::shell::syntax::{Part, Word};
use crate::shell::{Access, Arguments, FileAccess};
use crate::source::secrecy::credential::{is_secret_name, is_variable_name};

const DOTENV_FILES: [&str; 2] = [".env", ".env.local"];
/// Neither names a credential for certain, but the first finds most of them and the second holds a password.
const TELLING_NAMES: [&str; 2] = ["KEY", "DATABASE_URL"];

impl Walker<'_> {
    /// For a command that reads every file below `root`, whether it finds them itself or is handed them.
    pub fn note_credential_search(&mut self, arguments: &Arguments<'_>, root: &Text, index: usize, state: &State) {
        if !arguments.is_on(Switch::SeesIgnored) || arguments.is_on(Switch::NamesWith) || !seeks_credential(arguments) {
            return;
        }
        for name in DOTENV_FILES {
            let mut excluded = arguments.listed_values(List::Excludes).filter_map(Text::as_str);
            if !excluded.any(|glob| name::matches(glob, name))
                && let Some(file) = self.file_access(&text![root, "/", name], Access::Read, state)
                && !file.after_failed_cd
            {
                let file = FileAccess { is_certain: false, is_searched: true, command: Some(index), ..file };
                self.found.accesses.push(file);
            }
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
                    && may_hold_credential(&variable.name)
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
        let is_camel_case = choice.as_bytes().windows(2).any(|pair| matches!(pair, [b'a'..=b'z', b'A'..=b'Z']));
        is_credential_name(&if ignores_case && !is_camel_case { choice.to_ascii_uppercase() } else { choice })
    })
}

/// Whether a name or a regex is such a name alone, as `.env` has it. Code has more: `process.env.API_KEY`, `"TOKEN"`.
fn is_credential_name(text: &str) -> bool {
    let is_code = text.contains(|c: char| c.is_ascii_lowercase() || " \"'".contains(c)) || text.contains("ENV.");
    let name = text.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    !is_code && (is_secret_name(name) || TELLING_NAMES.contains(&name))
}

/// Wider than a search's test, as a rule on `printenv` still has to name the variable: `SECRET_KEY_BASE`, `STRIPE_KEY`.
fn may_hold_credential(variable: &str) -> bool {
    is_variable_name(variable) && (is_credential_name(variable) || variable.split('_').any(is_credential_name))
}
