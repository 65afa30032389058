//! PowerShell. Plain commands are read word for word. Of any other line, only the names in it are taken, each
//! as a guess at a program and at a path.

use std::iter::Peekable;
use std::mem;
use std::str::Chars;

use super::expand::{with_tilde, with_wildcards};
use super::state::{State, temporary_folder};
use super::walk::Walker;
use crate::pattern::{Hole, Mask, Text, TextBuf, text};
use crate::shell::{Access, Dialect, WrittenCommand, program_of, programs};

const HOME_SPELLINGS: [&str; 4] = ["$env:userprofile", "$env:home", "${home}", "$home"];
const TEMPORARY_SPELLINGS: [&str; 3] = ["$env:temp", "$env:tmpdir", "$env:tmp"];

#[derive(Default)]
struct Plain {
    words: Vec<TextBuf>,
    written: Vec<String>,
    /// The targets of `>`.
    outputs: Vec<TextBuf>,
}

impl Walker<'_> {
    pub fn powershell(&mut self, line: &Text, mut state: State) {
        let Ok(_level) = self.budget.spend(line.len()).and_then(|()| self.budget.descend()) else { return };
        let outer = mem::replace(&mut self.dialect, Dialect::PowerShell);
        let line = line.map_known(with_home);
        let (masked, mask) = line.masked();
        match read(&masked, mask, &state) {
            Some(commands) => commands.iter().for_each(|command| self.plain_command(command, &mut state)),
            None => self.guess_names(&line, &state),
        }
        self.dialect = outer;
    }

    /// `pwsh -Command …` and `cmd /c …`.
    pub fn powershell_program(&mut self, arguments: &[TextBuf], state: &State) {
        let abbreviates = |word: &Text, option: &str| {
            word.strip_prefix(['-', '/']).and_then(Text::as_str).is_some_and(|name| {
                !name.is_empty() && option.starts_with(&name.trim_start_matches(['-', '/']).to_ascii_lowercase())
            })
        };
        if arguments.iter().any(|word| abbreviates(word, "encodedcommand") || word.to_ascii_lowercase() == *"-ec") {
            self.doubt(|| "it runs an encoded command".into());
        }
        let start =
            arguments.iter().position(|word| abbreviates(word, "command") || abbreviates(word, "k")).map(|at| at + 1);
        let start = start.or_else(|| arguments.iter().position(|word| !word.starts_with('-')));
        let code = start
            .and_then(|start| arguments.get(start..))
            .map(|words| Text::join(words, " "))
            .filter(|code| code != "-");
        self.nested_powershell(&code.or_else(|| self.input.as_deref().cloned()).unwrap_or_default(), state);
        self.print(Hole::Text);
    }

    fn nested_powershell(&mut self, code: &Text, state: &State) {
        if code.contains(Hole::ARBITRARY) {
            self.doubt(|| "it runs shell code that is only known when it runs".into());
        }
        let outer = (mem::replace(&mut self.is_surface, false), self.input.take());
        self.powershell(code, state.clone());
        (self.is_surface, self.input) = outer;
    }

    fn plain_command(&mut self, command: &Plain, state: &mut State) {
        for path in &command.outputs {
            self.note_access(path, Access::Edit, false, None, state);
            self.note_redirection(path, Access::Edit, state);
        }
        let Some((first, rest)) = command.words.split_first() else { return };
        let name = program_of(first);
        let cmdlet = aliased_cmdlet(&name).or(name.as_str()).unwrap_or_default();
        if self.is_surface {
            let is_inert = matches!(cmdlet, "set-location" | "get-location" | "write-output" | "write-host");
            self.found.written.push(WrittenCommand {
                words: command.written.clone(),
                is_inert,
                command: Some(self.found.commands.len()),
            });
        }
        let operands = || rest.iter().filter(|word| !word.starts_with('-'));
        if cmdlet.is_empty() || name == *cmdlet {
            self.launch(&command.words, state.clone());
        } else {
            let alias = self.note_command(&command.words, state);
            let words: Vec<_> =
                [cmdlet.into()].into_iter().chain(rest.iter().filter_map(|word| as_parameter(cmdlet, word))).collect();
            self.wrap(alias, &words, state.clone());
        }
        match (cmdlet, operands().next()) {
            ("set-location", Some(folder)) => state.move_to(&state.locate(folder)),
            ("invoke-expression", code) => {
                self.nested_powershell(code.map_or(Hole::Text.as_text(), TextBuf::as_text), state)
            }
            ("start-process" | "set-alias" | "new-alias", _) => self.guess_words(&Text::join(rest, " "), state),
            _ => {}
        }
    }

    fn guess_names(&mut self, line: &Text, state: &State) {
        if self.is_surface {
            self.found.written.push(WrittenCommand { words: vec![line.to_string()], is_inert: false, command: None });
        }
        self.guess_words(line, state);
    }

    fn guess_words(&mut self, line: &Text, state: &State) {
        let outer = mem::replace(&mut self.is_certain, false);
        let line = line.replace('`', "");
        let mut names: Vec<_> = line.split(|c: char| c.is_whitespace() || "'\"(){}[];,|&=<>@$+".contains(c)).collect();
        // A quoted path may hold spaces.
        names.extend(line.split(['\'', '"']).skip(1).step_by(2));
        names.sort_unstable();
        names.dedup();
        let removes = |name: &&Text| {
            name.to_ascii_lowercase() == *"remove-item" || aliased_cmdlet(&program_of(name)) == Some("remove-item")
        };
        let recurses = |name: &&Text| name.to_ascii_lowercase().starts_with("-r") || name.is_one_of(&["/s", "/S"]);
        if names.iter().any(removes) && names.iter().any(recurses) {
            self.note_removal(Hole::Text.as_text(), None, state);
        }
        for name in names.into_iter().filter(|name| !name.is_empty() && !name.starts_with('-')) {
            let cmdlet = aliased_cmdlet(&program_of(name));
            if cmdlet == Some("invoke-expression") {
                self.doubt(|| "it runs shell code that is only known when it runs".into());
            }
            for program in [name].into_iter().chain(cmdlet.map(Text::new)) {
                self.note_command(&[program.to_owned(), Hole::Words.into()], state);
            }
            let path = with_wildcards(&with_tilde(name), state).replace('\\', "/");
            [Access::Read, Access::Edit]
                .into_iter()
                .for_each(|access| self.note_access(&path, access, false, None, state));
        }
        self.is_certain = outer;
    }
}

/// `cmd`'s `rd /s /q` is read as `Remove-Item -Recurse`.
fn as_parameter(cmdlet: &str, word: &Text) -> Option<TextBuf> {
    match word.to_ascii_lowercase().as_str() {
        Some("/s" | "/s/q" | "/q/s" | "-rf" | "-fr") if cmdlet == "remove-item" => Some("-Recurse".into()),
        Some("/q" | "/f") if cmdlet == "remove-item" => None,
        _ => Some(word.into()),
    }
}

fn aliased_cmdlet(name: &Text) -> Option<&'static str> {
    programs::find(text!["powershell/", name].as_str()?)?.like
}

/// The line with the variables that hold the home and temporary folders filled in, and PowerShell's other quotes and dashes as ASCII.
fn with_home(line: &str) -> TextBuf {
    let mut filled = TextBuf::default();
    let mut chars = line.chars();
    loop {
        let rest = chars.as_str();
        let homes = HOME_SPELLINGS.iter().map(|spelling| (spelling, Hole::Home.as_text()));
        let mut folders = homes.chain(TEMPORARY_SPELLINGS.iter().map(|spelling| (spelling, temporary_folder())));
        let variable = folders.find_map(|(spelling, folder)| {
            let (start, after) = rest.split_at_checked(spelling.len())?;
            if start.eq_ignore_ascii_case(spelling) && !after.starts_with(char::is_alphanumeric) {
                Some((folder, after))
            } else {
                None
            }
        });
        match (variable, chars.next()) {
            (_, None) => return filled,
            (Some((folder, after)), _) => {
                chars = after.chars();
                filled.push(folder);
            }
            (_, Some('\u{2013}'..='\u{2015}')) => filled.push("-"),
            (_, Some('\u{2018}'..='\u{201b}')) => filled.push("'"),
            (_, Some('\u{201c}'..='\u{201e}')) => filled.push("\""),
            (_, Some(c)) => filled.push(&*c.encode_utf8(&mut [0; 4])),
        }
    }
}

/// `None` where the line is more than plain commands, pipes and `>`.
fn read(line: &str, mask: Mask, state: &State) -> Option<Vec<Plain>> {
    let (mut commands, mut command) = (Vec::new(), Plain::default());
    let mut chars = line.chars().peekable();
    let mut is_output = false;
    while let Some(&c) = chars.peek() {
        match c {
            ';' | '|' | '&' | '\n' | '\r' => commands.push(mem::take(&mut command)),
            '#' => {
                while chars.next_if(|c| !matches!(c, '\n' | '\r')).is_some() {}
                continue;
            }
            '>' => {
                chars.next();
                is_output = chars.next_if_eq(&'&').and_then(|_| chars.next()).is_none();
                continue;
            }
            // A list is given to a program as separate words.
            _ if c == ',' || c.is_whitespace() => {}
            _ => {
                let (word, written) = word(&mut chars, mask, state)?;
                if mem::take(&mut is_output) {
                    command.outputs.push(word);
                } else if !(chars.peek() == Some(&'>') && written.len() == 1
                    || command.words.is_empty() && word == *".")
                {
                    command.words.push(word);
                    command.written.push(written);
                }
                continue;
            }
        }
        chars.next();
    }
    commands.push(command);
    Some(commands)
}

/// One word, expanded and as written.
fn word(chars: &mut Peekable<Chars<'_>>, mask: Mask, state: &State) -> Option<(TextBuf, String)> {
    let (mut word, mut written, mut quote) = (String::new(), String::new(), None);
    while let Some(c) = chars.next_if(|c| quote.is_some() || !(c.is_whitespace() || ";|&>,".contains(*c))) {
        written.push(c);
        match (quote, c) {
            (Some(open), _) if c == open && chars.next_if_eq(&open).is_none() => quote = None,
            (None, '\'' | '"') => quote = Some(c),
            (None, '$') if is_constant(chars.clone()) => word.push(c),
            (None | Some('"'), '$' | '`') | (None, '(' | ')' | '{' | '}' | '<') => return None,
            (None, '@' | '[') if word.is_empty() => return None,

            _ => word.push(c),
        }
    }
    if quote.is_some() {
        return None;
    }
    let word = with_tilde(&mask.restore(&word));
    let is_path = !word.contains(' ') || crate::shell::is_absolute(&word);
    let word = if is_path { with_wildcards(&word.replace('\\', "/"), state) } else { word };
    Some((word, mask.restore(&written).to_string()))
}

/// Whether the variable whose name starts here always has the same value.
fn is_constant(chars: impl Iterator<Item = char>) -> bool {
    let name: String = chars.take_while(|c| c.is_alphanumeric() || *c == '_').take(6).collect();
    ["null", "true", "false"].iter().any(|constant| name.eq_ignore_ascii_case(constant))
}
