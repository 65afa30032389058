//! A look into code for another interpreter, such as `python -c` or an awk program.
//!
//! The code is not parsed. A string that is handed straight to a call that runs commands or opens files is
//! taken as a guess at what happens, which can make a line "cannot tell" and never more. Only a call that removes a
//! tree is taken at its word.

use std::mem;

use super::state::State;
use super::walk::Walker;
use super::words::with_tilde;
use crate::pattern::{Text, TextBuf};
use crate::shell::programs::{Kind, Role};
use crate::shell::{Access, Arguments};

#[rustfmt::skip]
const RUNNING_CALLS: &[&str] = &[
    "system", "popen", "exec", "execSync", "execFile", "execFileSync", "execvp", "spawn", "spawnSync", "run", "call",
    "check_call", "check_output", "Popen", "getoutput", "shell_exec", "passthru", "qx", "script",
];
#[rustfmt::skip]
const READING_CALLS: &[&str] = &[
    "open", "read", "readFile", "readFileSync", "readlines", "file_get_contents", "Path", "expanduser", "load_dotenv",
];

impl Walker<'_> {
    pub fn inline_code(&mut self, arguments: &Arguments<'_>, state: &State) {
        let reads_input = arguments.entry.kind == Some(Kind::Interpreter)
            && arguments.list.iter().all(|it| it.role.is_none() || it.value == Some(Text::new("-")));
        let input = if reads_input { self.input.clone() } else { None };
        for code in arguments.with_role(Role::Inline).chain(input.as_deref().map(TextBuf::as_text)) {
            if self.budget.spend(code.len()).is_err() {
                return;
            }
            self.note_inline_removals(code, state);
            let outer = (mem::replace(&mut self.is_certain, false), self.found.doubt.take(), self.input.take());
            self.capture(|walker| walker.guess(code, state));
            (self.is_certain, self.found.doubt, self.input) = outer;
        }
    }

    fn guess(&mut self, code: &Text, state: &State) {
        let (code, mask) = code.masked();
        let mut rest = &*code;
        while let Some((before, first, after)) = next_string(rest) {
            let first = mask.restore(first);
            let mut strings = vec![first.clone().into_owned()];
            rest = after;
            while let Some((between, next, after)) =
                next_string(rest).filter(|(between, ..)| between.chars().all(|c| " ,[".contains(c)))
            {
                if between.contains(',') {
                    strings.push(mask.restore(next).into_owned());
                }
                rest = after;
            }
            let call =
                before.trim_end_matches([' ', '(', '[']).rsplit(|c: char| !c.is_alphanumeric() && c != '_').next();
            let is_one_of = |calls: &[&str]| call.is_some_and(|call| calls.contains(&call));
            if is_one_of(RUNNING_CALLS) {
                self.known_code(&first, &state.child());
                self.launch(&strings, state.clone());
            } else if is_one_of(READING_CALLS) {
                let writes = strings.get(1).is_some_and(|mode| mode.len() <= 2 && mode.starts_with(['w', 'a']));
                self.note_access(
                    &with_tilde(&first),
                    if writes { Access::Edit } else { Access::Read },
                    false,
                    None,
                    state,
                );
            }
        }
    }
}

/// The text before the first quoted string, the string, and the text after it.
fn next_string(code: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = code.split_at_checked(code.find(['\'', '"', '`'])?)?;
    let mut chars = rest.chars();
    let quote = chars.next()?;
    let (string, after) = chars.as_str().split_once(quote)?;
    Some((before, string, after))
}
