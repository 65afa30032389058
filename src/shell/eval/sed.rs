//! The commands of a sed script that reach beyond its input: `r`, `w` and `e`.

use super::state::State;
use super::walk::Walker;
use crate::pattern::Text;
use crate::shell::programs::Role;
use crate::shell::{Access, Arguments};

impl Walker<'_> {
    pub fn sed_scripts(&mut self, arguments: &Arguments<'_>, index: usize, state: &State) {
        for mut script in arguments.with_role(Role::Sed) {
            while let Some((command, rest)) = script.split_first() {
                // Only some commands take the rest of their line, so it is looked for only then.
                let line = || rest.split_once('\n').unwrap_or((rest, Text::new("")));
                let operand = || line().0.trim_start_matches([' ', '\t']);
                script = match command.as_str().unwrap_or_default() {
                    "/" => past_delimiter(rest, command),
                    "\\" => past_fields(rest, 1),
                    // The last flag of `s` may be `w`, which is spelt like the command.
                    "s" | "y" => past_fields(rest, 2).trim_start_matches(|c: char| "gpiImMe0123456789".contains(c)),
                    "r" | "R" => {
                        self.note_access(operand(), Access::Read, false, Some(index), state);
                        line().1
                    }
                    "w" | "W" => {
                        self.note_access(operand(), Access::Edit, false, Some(index), state);
                        line().1
                    }
                    "e" => {
                        self.capture(|walker| walker.known_code(operand(), &state.child()));
                        line().1
                    }
                    "a" | "i" | "c" => past_delimiter(rest, Text::new("\n")),
                    "#" => line().1,
                    ":" | "b" | "t" | "T" => rest.split_once([';', '\n']).unwrap_or_default().1,
                    _ => rest,
                };
            }
        }
    }
}

/// The first character is the delimiter that ends each field.
fn past_fields(text: &Text, count: usize) -> &Text {
    let (delimiter, fields) = text.split_first().unwrap_or_default();
    (0..count).fold(fields, |rest, _| past_delimiter(rest, delimiter))
}

fn past_delimiter<'t>(mut text: &'t Text, delimiter: &Text) -> &'t Text {
    while let Some((first, rest)) = text.split_first() {
        if first == delimiter {
            return rest;
        }
        text = if first == "\\" { rest.split_first().unwrap_or_default().1 } else { rest };
    }
    text
}
