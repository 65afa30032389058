//! The files that a search of a tree reads.
//!
//! It may read any of them, and nearly always to no harm. But `grep -r API_KEY .` prints a secret: it looks for a
//! credential's name where `.env` is kept, and neither skips that file nor hides the lines that it finds.

use std::mem;

use super::state::State;
use super::walk::Walker;
use crate::pattern::{Text, name, text};
use crate::shell::programs::{List, Role, Switch};
use crate::shell::{Access, Arguments, name_filters, segments};

const DOTENV: &str = ".env";
/// Words in the name of a variable that holds a credential.
#[rustfmt::skip]
const CREDENTIAL_WORDS: [&str; 11] = [
    "KEY", "APIKEY", "SECRET", "TOKEN", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "CREDENTIALS", "DSN", "DATABASE_URL",
];

impl Walker<'_> {
    /// For a command that reads the tree at `root`.
    pub fn note_search(&mut self, arguments: &Arguments<'_>, root: &Text, index: usize, state: &State) {
        self.note_access(root, Access::Read, true, Some(index), state);
        let filters = arguments.listed_values(List::Filters);
        let filters: Vec<_> = filters.flat_map(|filter| name_filters(filter, false)).collect();
        // `grep -r --include=.env KEY src`
        for filter in &filters {
            self.note_access(&text![root, "/", Text::ANY_DEPTH, "/", filter], Access::Read, false, Some(index), state);
        }
        if filters.is_empty() {
            self.note_credential_search(arguments, root, index, state);
        }
    }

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

/// Whether a regex is for such a name alone, as `.env` has it. Code has more: `process.env.API_KEY`, `"TOKEN"`.
fn is_credential_name(regex: &str) -> bool {
    let is_code = regex.contains(|c: char| c.is_ascii_lowercase() || " \"'".contains(c)) || regex.contains("ENV.");
    let padded = format!("_{}_", regex.replace(|c: char| !c.is_ascii_uppercase(), "_"));
    !is_code && CREDENTIAL_WORDS.iter().any(|word| padded.contains(&format!("_{word}_")))
}
