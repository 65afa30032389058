//! What zsh makes of a line, where that is not what bash does.
//!
//! The user chooses the shell behind the Bash tool, and the hook cannot see which it is. So both readings count.

use std::mem;

use super::state::State;
use super::walk::Walker;
use super::words::with_wildcards;
use crate::pattern::{Hole, Text, TextBuf};
use crate::shell::{Analysis, Dialect, TooComplex};

/// Adds zsh's reading of a line to bash's. `read` follows the line as one shell would, with the grammar of another.
pub fn add_reading(
    line: &str,
    mut bash: Analysis,
    read: impl Fn(Dialect, Dialect) -> Result<Analysis, TooComplex>,
) -> Result<Analysis, TooComplex> {
    if !bash.is_unreadable && !may_differ(line) {
        return Ok(bash);
    }
    let mut zsh = read(Dialect::Zsh, Dialect::Zsh)?;
    // A line that only one of them can parse is meant for that one. The other still runs it up to the fault.
    if zsh.is_unreadable && !zsh.is_ambiguous && !bash.is_unreadable {
        zsh.doubt = None;
    }
    // Bash may get past what its reader gave up on, so the whole line is followed with its ways of expanding.
    // That cannot tell where bash would end a heredoc.
    if bash.is_unreadable && !bash.is_ambiguous && !zsh.is_unreadable && !line.contains("<<") {
        let up_to_fault = mem::replace(&mut bash, read(Dialect::Bash, Dialect::Zsh)?);
        bash.append(up_to_fault);
    }
    bash.doubt = bash.doubt.or(zsh.doubt.take());
    if !does_the_same(&bash, &zsh) {
        bash.append(zsh);
    }
    Ok(bash)
}

impl Walker<'_> {
    /// Applies the flags of `${(j:,:)name}` and `$=name`, and says whether the result is then split at blanks.
    pub fn zsh_flags(&mut self, flags: &str, values: &mut Vec<TextBuf>, state: &mut State) -> bool {
        let (flags, mask) = (&mut flags.chars(), self.mask);
        let mut splits = false;
        while let Some(flag) = flags.next() {
            let mut argument = || {
                let close = match flags.next()? {
                    '[' => ']',
                    '{' => '}',
                    '<' => '>',
                    open => open,
                };
                Some(mask.restore(&flags.take_while(|c| *c != close).collect::<String>()).into_owned())
                    .filter(|text| text.len() < 8)
            };
            *values = match flag {
                // These split as the shell's reader does, at operators too.
                'z' | 'Z' if values.iter().any(|value| value.contains(['(', ')', ';', '&', '|', '<', '>'])) => {
                    vec![Hole::Words.into()]
                }
                '=' | 'z' | 'Z' => {
                    splits = true;
                    continue;
                }
                '@' | '^' | 'o' | 'O' | 'u' | 'n' | 'v' => continue,
                '~' => values.iter().map(|value| with_wildcards(value, state)).collect(),
                'L' => values.iter().map(|value| value.to_lowercase()).collect(),
                'j' if let Some(separator) = argument() => {
                    vec![Text::join(&*values, separator).replace(Hole::Words, Hole::Text)]
                }
                'f' => split_at(values, Text::new("\n")),
                's' if let Some(separator) = argument().filter(|it| !it.is_empty()) => split_at(values, &separator),
                'e' => {
                    mem::take(values).iter().for_each(|value| self.reevaluate(value, state));
                    vec![Hole::Text.into()]
                }
                '+' => vec![Hole::Name.into()],
                _ => vec![Hole::Words.into()],
            };
        }
        splits
    }
}

/// A quick test that spares most lines a second reading. The two shells agree on plain words, lists and `$(…)`.
fn may_differ(line: &str) -> bool {
    line.split("$(").any(|piece| piece.contains(['$', '(', '{', '!', '\\', '<']))
        || line.contains("]=")
        || line.contains("print ")
}

fn does_the_same(bash: &Analysis, zsh: &Analysis) -> bool {
    let runs = bash
        .commands
        .iter()
        .map(|it| (&it.words, it.shell.folder()))
        .eq(zsh.commands.iter().map(|it| (&it.words, it.shell.folder())));
    runs && bash.accesses == zsh.accesses && bash.redirections == zsh.redirections && bash.written == zsh.written
}

fn split_at(values: &[TextBuf], separator: &Text) -> Vec<TextBuf> {
    values.iter().flat_map(|value| value.split(separator)).map(|piece| piece.replace(Hole::Text, Hole::Words)).collect()
}

/// Applies `:t:r` and its like.
pub fn modified(value: &Text, modifiers: &str) -> TextBuf {
    modifiers.split(':').skip(1).fold(value.into(), |value: TextBuf, modifier| {
        let name = value.after_last('/');
        match modifier {
            "a" | "A" | "P" => value,
            "l" => value.to_lowercase(),
            // Unknown text may hold the slash or the dot.
            "t" | "h" | "r" | "e" if name.contains(Hole::UNKNOWN) && !value.contains(Hole::ARBITRARY) => {
                Hole::Name.into()
            }
            _ if name.contains(Hole::UNKNOWN) => Hole::Text.into(),
            "t" => name.into(),
            "h" => value
                .rsplit_once('/')
                .map_or(".".into(), |(folder, _)| if folder.is_empty() { "/".into() } else { folder.into() }),
            "r" if name.contains('.') => value.rsplit_once('.').map_or(&*value, |(stem, _)| stem).into(),
            "r" => value,
            "e" => name.rsplit_once('.').map(|(_, extension)| extension).unwrap_or_default().into(),
            _ => Hole::Text.into(),
        }
    })
}

/// `functions[ls]=…`, `aliases[ls]=…` and `commands[ls]=…` change what a name runs. `rest` follows the array's name.
pub fn redefine(array: &str, rest: &Text, state: &mut State) {
    if matches!(array, "functions" | "aliases" | "commands")
        && let Some((name, code)) = rest.trim_start_matches('[').split_once("]=")
    {
        state.set_alias(name, code);
    }
}
