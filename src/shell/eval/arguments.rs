//! A command's words, sorted into options, their values, subcommands and operands.

use std::borrow::Cow;

use crate::pattern::hole;
use crate::shell::programs::{self, List, Program, Role, Style, Subcommands, Switch};

#[derive(Debug)]
pub struct Arguments<'a> {
    /// The program, as [`program_name`] gives it.
    pub name: String,
    /// The table's entry for it, if there is one.
    pub program: Option<&'static Program>,
    /// The entry for the deepest subcommand that has one, else the program's.
    pub entry: &'static Program,
    pub list: Vec<Argument<'a>>,
}

#[derive(Debug)]
pub struct Argument<'a> {
    /// Which of the command's words it starts in, and how many it takes.
    pub at: usize,
    pub length: usize,
    /// `-f`, also out of a cluster, or `--force`. `None` for an operand.
    pub option: Option<Cow<'a, str>>,
    /// The operand, or the option's value.
    pub value: Option<&'a str>,
    /// `None` for a subcommand, and for an option that is not known to take a value.
    pub role: Option<Role>,
    /// An option that the program's own entry lists, in a place where it applies.
    pub is_global: bool,
    /// It follows `--`.
    pub is_past_options: bool,
}

/// The name of the program that a command's first word runs: no folder, no `.exe`, no `@version`, in lower case.
pub fn program_name(word: &str) -> String {
    let file = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let mut name =
        file.split_once('@').filter(|(name, _)| !name.is_empty()).map_or(file, |(name, _)| name).to_ascii_lowercase();
    if [".exe", ".cmd", ".bat"].iter().any(|suffix| name.ends_with(suffix)) {
        name.truncate(name.len() - 4);
    }
    name
}

impl<'a> Arguments<'a> {
    pub fn of(words: &'a [String]) -> Self {
        let name = program_name(words.first().map_or("", String::as_str));
        let program = programs::find_versioned(&name);
        let entry = program.unwrap_or_else(programs::unlisted);
        let mut scan = Scan {
            words,
            at: 1,
            path: entry.shares.unwrap_or(&name).to_owned(),
            root: entry,
            roles: entry.operands,
            operands: 0,
            seeks_subcommand: entry.subcommands.is_some(),
            is_in_subcommand: false,
            is_past_options: false,
            sorted: Self { name, program, entry, list: Vec::with_capacity(words.len()) },
        };
        scan.run();
        scan.sorted
    }

    pub fn operands(&self) -> impl DoubleEndedIterator<Item = &Argument<'a>> {
        self.list.iter().filter(|argument| argument.option.is_none() && argument.role.is_some())
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &'a str> {
        self.list.iter().filter(move |argument| argument.role == Some(role)).filter_map(|argument| argument.value)
    }

    pub fn find(&self, names: &[&str]) -> Option<&Argument<'a>> {
        self.list.iter().rfind(|argument| argument.option.as_deref().is_some_and(|option| names.contains(&option)))
    }

    pub fn is_on(&self, switch: Switch) -> bool {
        self.entry.is_on(switch, |option| self.find(&[option]).is_some())
    }

    /// Whether the program has an option of exactly this name, so that it abbreviates no other.
    pub fn knows(&self, option: &str) -> bool {
        [self.entry, programs::unlisted()].into_iter().chain(self.program).any(|entry| entry.option(option).is_some())
    }

    pub fn has_style(&self, style: Style) -> bool {
        self.program.is_some_and(|program| program.style == style)
    }
}

struct Scan<'a> {
    words: &'a [String],
    at: usize,
    /// Such as `git/submodule`.
    path: String,
    root: &'static Program,
    roles: &'static [Role],
    operands: usize,
    seeks_subcommand: bool,
    is_in_subcommand: bool,
    is_past_options: bool,
    sorted: Arguments<'a>,
}

impl<'a> Scan<'a> {
    fn run(&mut self) {
        let style = self.root.style;
        while let Some(word) = self.words.get(self.at) {
            let at = self.at;
            self.at += 1;
            match word.as_bytes() {
                _ if self.is_past_options => {}
                b"--" => {
                    self.is_past_options = true;
                    self.operands = self.operands.max(self.sorted.entry.has(List::ReplacesFirst, "--").into());
                    continue;
                }
                // `cargo +nightly publish`
                [b'+', _, ..] if self.seeks_subcommand && self.root.is_on(Switch::Toolchains, |_| false) => {
                    self.push(at, Some(word.into()), None, None, true);
                    continue;
                }
                [b'-', second, ..] => {
                    if *second == b'-'
                        || matches!(style, Style::Words | Style::Cmdlet)
                        || word.len() > 2 && self.lookup(word).is_some()
                    {
                        self.long(at, word, style);
                    } else {
                        self.cluster(at, word.get(1..).unwrap_or_default());
                    }
                    continue;
                }
                _ if at == 1 && style == Style::Tar && word.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
                    word.chars().for_each(|letter| self.option(at, format!("-{letter}").into(), None));
                    continue;
                }
                _ => {}
            }
            if matches!(self.operand(at, word), Some(Role::Command | Role::Script)) {
                return;
            }
        }
    }

    fn operand(&mut self, at: usize, word: &'a str) -> Option<Role> {
        if std::mem::take(&mut self.seeks_subcommand) {
            self.is_in_subcommand = true;
            self.path = [&self.path, "/", word].concat();
            if let Some(entry) = programs::find(&self.path) {
                self.seeks_subcommand = entry.subcommands.is_some();
                (self.sorted.entry, self.roles) = (entry, entry.operands);
            }
            self.push(at, None, Some(word), None, false);
            return None;
        }
        let mut role = self.roles.get(self.operands).or(self.roles.last()).copied().unwrap_or(Role::Mention);
        // `yq eval FILTER`, and the empty suffix of BSD's `sed -i '' SCRIPT`.
        if self.operands == 0
            && (self.sorted.entry.has(List::Verbs, word) || word.is_empty() && self.sorted.is_on(Switch::WritesWith))
        {
            self.push(at, None, Some(word), Some(Role::Text), false);
            return None;
        }
        if self.operands == 0 && self.sorted.is_on(Switch::WrapsWith) {
            role = Role::Command;
        }
        // `env - A=b cmd`
        if role == Role::Command
            && (word == "-"
                || word.split_once('=').is_some_and(|(name, _)| !name.contains('/') && hole::is_literal(name)))
        {
            role = Role::Text;
        } else {
            self.operands += 1;
        }
        self.push(at, None, Some(word), Some(role), false);
        Some(role)
    }

    fn long(&mut self, at: usize, word: &'a str, style: Style) {
        let separator = if style == Style::Cmdlet { ':' } else { '=' };
        let (name, value) = word.split_once(separator).map_or((word, None), |(name, value)| (name, Some(value)));
        let name = match style {
            Style::Cmdlet => self
                .completed(&name.to_ascii_lowercase())
                .map_or_else(|| name.to_ascii_lowercase().into(), Cow::Borrowed),
            Style::Words => name.strip_prefix('-').filter(|name| name.starts_with('-')).unwrap_or(name).into(),
            // A wrapper's options are all listed, so its abbreviations can be told.
            _ if self.sorted.entry.is_wrapper() => self.completed(name).unwrap_or(name).into(),
            // `grep --reg=x FILE`
            _ if value.is_some()
                && let Some(full) =
                    self.sorted.entry.words(List::ReplacesFirst).find(|full| full.starts_with(name)) =>
            {
                full.into()
            }
            _ => name.into(),
        };
        self.option(at, name, value);
    }

    fn completed(&self, start: &str) -> Option<&'static str> {
        let options = self.sorted.entry.options.iter().map(|&(option, _)| option);
        options.filter(|option| option.starts_with(start)).min_by_key(|option| option.len())
    }

    fn cluster(&mut self, at: usize, letters: &'a str) {
        let mut chars = letters.chars();
        while let Some(letter) = chars.next() {
            let (name, rest) = (String::from_iter(['-', letter]), chars.as_str());
            let takes_value =
                || matches!(self.lookup(&name), Some((Some(_), _))) || self.sorted.entry.has(List::Attached, &name);
            if !rest.is_empty() && (rest.starts_with('=') || takes_value()) {
                return self.option(at, name.into(), Some(rest.strip_prefix('=').unwrap_or(rest)));
            }
            self.option(at, name.into(), None);
        }
    }

    fn option(&mut self, at: usize, name: Cow<'a, str>, mut value: Option<&'a str>) {
        let (mut role, is_global) = self.lookup(&name).unwrap_or((None, false));
        if role == Some(Role::Command) {
            (self.roles, role) = (&[Role::Command], None);
        }
        if role.is_some() && value.is_none() {
            self.at += usize::from(self.sorted.entry.has(List::Pairs, &name));
            value = self.words.get(self.at).map(String::as_str);
            self.at += 1;
        }
        if self.operands == 0 && self.sorted.entry.has(List::ReplacesFirst, &name) {
            self.operands = 1;
        }
        self.push(at, Some(name), value, role, is_global);
    }

    /// The role of an option's value, and whether the option is a global one.
    fn lookup(&self, name: &str) -> Option<(Option<Role>, bool)> {
        let has_subcommands = self.seeks_subcommand || self.is_in_subcommand;
        if !self.is_in_subcommand {
            return self.root.option(name).map(|role| (role, has_subcommands));
        }
        let own = self.sorted.entry.option(name).filter(|_| !self.sorted.entry.is(self.root));
        let global = || self.root.option(name).filter(|_| self.root.subcommands == Some(Subcommands::Anywhere));
        own.map(|role| (role, self.seeks_subcommand)).or_else(|| global().map(|role| (role, true)))
    }

    fn push(
        &mut self,
        at: usize,
        option: Option<Cow<'a, str>>,
        value: Option<&'a str>,
        role: Option<Role>,
        is_global: bool,
    ) {
        let (length, is_past_options) = (self.at - at, self.is_past_options);
        self.sorted.list.push(Argument { at, length, option, value, role, is_global, is_past_options });
    }
}
