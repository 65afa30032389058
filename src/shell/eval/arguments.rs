//! A command's words, sorted into options, their values, subcommands and operands.

use std::borrow::Cow;

use crate::pattern::{Text, TextBuf, text};
use crate::shell::cmdlet::is_cmdlet;
use crate::shell::programs::{self, List, Program, Role, Style, Subcommands, Switch};

pub struct Arguments<'a> {
    /// The program, as [`program_of`] gives it.
    pub name: TextBuf,
    /// The table's entry for it, if there is one.
    pub program: Option<&'static Program>,
    /// The entry for the deepest subcommand that has one, else the program's.
    pub entry: &'static Program,
    pub list: Vec<Argument<'a>>,
}

pub struct Argument<'a> {
    /// Which of the command's words it starts in, and how many it takes.
    pub at: usize,
    pub length: usize,
    /// `-f`, also out of a cluster, or `--force`. `None` for an operand.
    pub option: Option<Cow<'a, Text>>,
    /// The operand, or the option's value.
    pub value: Option<&'a Text>,
    /// `None` for a subcommand, and for an option that is not known to take a value.
    pub role: Option<Role>,
    /// An option that the program's own entry lists, in a place where it applies.
    pub is_global: bool,
    /// It follows `--`.
    pub is_past_options: bool,
}

impl Argument<'_> {
    /// `None` for an operand, and for an option that is not wholly known.
    pub fn option_name(&self) -> Option<&str> {
        self.option.as_deref()?.as_str()
    }
}

/// The name of the program that a command's first word runs: no folder, no `.exe`, no `@version`, in lower case.
pub fn program_of(word: &Text) -> TextBuf {
    // To zsh, `=rm` is the path of `rm`.
    let file = word.strip_prefix('=').unwrap_or(word).after_last(['/', '\\']);
    let name = if file.starts_with('@') { file } else { file.before('@') }.to_ascii_lowercase();
    [".exe", ".cmd", ".bat"].iter().find_map(|suffix| name.strip_suffix(*suffix)).map(Text::to_owned).unwrap_or(name)
}

impl<'a> Arguments<'a> {
    pub fn of(words: &'a [impl AsRef<Text>]) -> Self {
        let words: Vec<_> = words.iter().map(AsRef::as_ref).collect();
        let name = program_of(words.first().copied().unwrap_or_default());
        let program = name.as_str().and_then(programs::find_versioned).filter(|it| !it.is_always(Switch::Unlisted));
        // In a POSIX shell, `update-grub` is a program.
        let is_cmdlet = words.first().is_some_and(|word| word.starts_with(char::is_uppercase))
            && name.as_str().is_some_and(is_cmdlet);
        let entry = program.unwrap_or_else(if is_cmdlet { programs::any_cmdlet } else { programs::unlisted });
        let mut scan = Scan {
            at: 1,
            path: entry.shares.map_or(name.clone(), TextBuf::from),
            root: entry,
            roles: entry.operands,
            operands: 0,
            seeks_subcommand: entry.subcommands.is_some(),
            is_in_subcommand: false,
            is_past_options: false,
            sorted: Self { name, program, entry, list: Vec::with_capacity(words.len()) },
            words,
        };
        scan.run();
        scan.sorted
    }

    pub fn operands(&self) -> impl DoubleEndedIterator<Item = &Argument<'a>> {
        self.list.iter().filter(|argument| argument.option.is_none() && argument.role.is_some())
    }

    pub fn operand_values(&self) -> impl DoubleEndedIterator<Item = &'a Text> {
        self.operands().filter_map(|operand| operand.value)
    }

    /// Unlike [`Self::with_role`], it leaves out the values of options.
    pub fn operands_as(&self, role: Role) -> impl Iterator<Item = &'a Text> {
        self.operands().filter(move |operand| operand.role == Some(role)).filter_map(|operand| operand.value)
    }

    /// The first word that is neither an option nor its value.
    pub fn subcommand(&self) -> Option<&Argument<'a>> {
        self.list.iter().find(|argument| argument.option.is_none())
    }

    pub fn has(&self, options: &[&str]) -> bool {
        self.find(options).is_some()
    }

    pub fn has_role(&self, role: Role) -> bool {
        self.with_role(role).next().is_some()
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &'a Text> {
        self.list.iter().filter(move |argument| argument.role == Some(role)).filter_map(|argument| argument.value)
    }

    pub fn find(&self, names: &[&str]) -> Option<&Argument<'a>> {
        self.list.iter().rfind(|argument| argument.option.as_deref().is_some_and(|option| option.is_one_of(names)))
    }

    /// The first word of the command or the script that a wrapper runs.
    pub fn wrapped(&self) -> Option<&Argument<'a>> {
        self.list.last().filter(|last| last.role.is_some_and(Role::takes_the_rest))
    }

    /// The options that the entry has in `list`.
    pub fn listed(&self, list: List) -> impl Iterator<Item = &Argument<'a>> {
        self.list.iter().filter(move |it| it.option_name().is_some_and(|option| self.entry.has(list, option)))
    }

    pub fn listed_values(&self, list: List) -> impl Iterator<Item = &'a Text> {
        self.listed(list).filter_map(|option| option.value)
    }

    pub fn is_on(&self, switch: Switch) -> bool {
        if self.has_style(Style::Slashes) {
            let given: Vec<_> = self.with_role(Role::Text).filter_map(slash_switch).collect();
            return self.entry.is_on(switch, |option| given.iter().any(|given| given == option));
        }
        // `-Recurse:$x` may be on, and `-WhatIf:$x` may be off.
        let is_off = |it: &&Argument<'_>| match it.value {
            Some(value) if self.has_style(Style::Cmdlet) && switch == Switch::RehearsesWith => value != "True",
            Some(value) => self.has_style(Style::Cmdlet) && value == "False",
            None => false,
        };
        let given = self.list.iter().filter(|it| !is_off(it)).filter_map(Argument::option_name);
        self.entry.is_on(switch, |option| given.clone().any(|given| given == option || self.abbreviates(given, option)))
    }

    /// `--rec` is `--recursive`.
    pub fn abbreviates(&self, given: &str, option: &str) -> bool {
        given.len() > 2 && given.starts_with("--") && option.starts_with(given) && !self.knows(given)
    }

    /// Whether the program has an option of exactly this name, so that it abbreviates no other.
    pub fn knows(&self, option: &str) -> bool {
        [self.entry, programs::unlisted()].into_iter().chain(self.program).any(|entry| entry.option(option).is_some())
    }

    pub fn has_style(&self, style: Style) -> bool {
        self.program.is_some_and(|program| program.style == style)
    }
}

/// The name of a switch such as `/XD` or `/c:text`, in lower case. Git Bash needs its slash doubled.
fn slash_switch(word: &Text) -> Option<TextBuf> {
    let name = word.strip_prefix('/')?.trim_start_matches('/').before(':');
    let is_name = !name.is_empty() && name.has_only(|c: char| c.is_ascii_alphanumeric() || "-+".contains(c));
    if is_name { Some(text!["/", name.to_ascii_lowercase()]) } else { None }
}

struct Scan<'a> {
    words: Vec<&'a Text>,
    at: usize,
    /// Such as `git/submodule`.
    path: TextBuf,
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
        while let Some(&word) = self.words.get(self.at) {
            let at = self.at;
            self.at += 1;
            match word.strip_prefix('-') {
                _ if self.is_past_options => {}
                Some(rest) if rest == "-" => {
                    self.is_past_options = true;
                    if self.sorted.entry.option("--") == Some(Some(Role::Command)) {
                        self.roles = &[Role::Command];
                    }
                    self.operands = self.operands.max(self.sorted.entry.has(List::ReplacesFirst, "--").into());
                    continue;
                }
                // `cargo +nightly publish`
                None if word.starts_with('+')
                    && word.len() > 1
                    && self.seeks_subcommand
                    && self.root.is_always(Switch::Toolchains) =>
                {
                    self.push(at, Some(Cow::Borrowed(word)), None, None, true);
                    continue;
                }
                Some(letters) if !letters.is_empty() => {
                    if letters.starts_with('-')
                        || matches!(style, Style::Words | Style::Cmdlet)
                        || word.len() > 2 && self.lookup(word).is_some()
                    {
                        self.long(at, word, style);
                    } else {
                        self.cluster(at, letters);
                    }
                    continue;
                }
                _ if at == 1 && style == Style::Tar && word.has_only(|c: char| c.is_ascii_alphabetic()) => {
                    for letter in word.known_start().chars() {
                        self.option(at, Cow::Owned(text!["-", letter.to_string()]), None);
                    }
                    continue;
                }
                _ => {}
            }
            if self.operand(at, word).is_some_and(Role::takes_the_rest) {
                return;
            }
        }
    }

    fn operand(&mut self, at: usize, word: &'a Text) -> Option<Role> {
        if std::mem::take(&mut self.seeks_subcommand) {
            self.is_in_subcommand = true;
            self.path = text![self.path, "/", word];
            let is_tool = || word.as_str().and_then(programs::find).is_some_and(|tool| tool.subcommands.is_some());
            if let Some(entry) = self.path.as_str().and_then(programs::find) {
                self.seeks_subcommand = entry.subcommands.is_some();
                (self.sorted.entry, self.roles) = (entry, entry.operands);
            } else if self.sorted.entry.is_wrapper() || self.sorted.is_on(Switch::RunsTools) && is_tool() {
                self.push(at, None, Some(word), Some(Role::Command), false);
                return Some(Role::Command);
            }
            self.push(at, None, Some(word), None, false);
            return None;
        }
        if self.root.style == Style::Slashes
            && let Some(switch) = slash_switch(word)
        {
            self.operands = self.operands.max(self.lists(List::ReplacesFirst, &switch).into());
            if self.lists(List::EndsFiles, &switch) {
                self.roles = &[Role::Text];
            }
            // Rules see it as an operand, as they do for any program that is not listed.
            self.push(at, None, Some(word), Some(Role::Text), false);
            return None;
        }
        let mut role = self.roles.get(self.operands).or(self.roles.last()).copied().unwrap_or(Role::Mention);
        // `yq eval FILTER`, and the empty suffix of BSD's `sed -i '' SCRIPT`.
        if self.operands == 0
            && (self.lists(List::Verbs, word) || word.is_empty() && self.sorted.is_on(Switch::WritesWith))
        {
            self.push(at, None, Some(word), Some(Role::Text), false);
            return None;
        }
        if self.operands == 0 && self.sorted.is_on(Switch::WrapsWith) {
            role = Role::Command;
        }
        // `env - A=b cmd`
        if role == Role::Command
            && (word == "-" || word.split_once('=').is_some_and(|(name, _)| !name.contains('/') && name.is_exact()))
        {
            role = Role::Text;
        } else {
            self.operands += 1;
        }
        self.push(at, None, Some(word), Some(role), false);
        Some(role)
    }

    fn long(&mut self, at: usize, word: &'a Text, style: Style) {
        let separator = if style == Style::Cmdlet { ':' } else { '=' };
        let (name, value) = word.split_once(separator).map_or((word, None), |(name, value)| (name, Some(value)));
        let name = match style {
            Style::Cmdlet => {
                let name = name.to_ascii_lowercase();
                self.completed(&name).map_or(Cow::Owned(name), Cow::Borrowed)
            }
            Style::Words => Cow::Borrowed(name.strip_prefix('-').filter(|name| name.starts_with('-')).unwrap_or(name)),
            // A wrapper's options are all listed, so its abbreviations can be told.
            _ if self.sorted.entry.is_wrapper() => Cow::Borrowed(self.completed(name).unwrap_or(name)),
            // `grep --reg=x FILE`
            _ if value.is_some()
                && let Some(full) =
                    self.sorted.entry.words(List::ReplacesFirst).map(Text::new).find(|full| full.starts_with(name)) =>
            {
                Cow::Borrowed(full)
            }
            _ => Cow::Borrowed(name),
        };
        self.option(at, name, value);
    }

    fn completed(&self, start: &Text) -> Option<&'static Text> {
        let common = if self.root.style == Style::Cmdlet { programs::any_cmdlet().options } else { &[] };
        let shortest = |options: &'static [(&str, Option<Role>)]| {
            options
                .iter()
                .map(|&(option, _)| Text::new(option))
                .filter(|option| option.starts_with(start))
                .min_by_key(|option| option.len())
        };
        shortest(self.sorted.entry.options).or_else(|| shortest(common))
    }

    fn lists(&self, list: List, word: &Text) -> bool {
        word.as_str().is_some_and(|word| self.sorted.entry.has(list, word))
    }

    fn cluster(&mut self, at: usize, mut letters: &'a Text) {
        while let Some((letter, rest)) = letters.split_first() {
            let name = text!["-", letter];
            let takes_value = || matches!(self.lookup(&name), Some((Some(_), _))) || self.lists(List::Attached, &name);
            if !rest.is_empty() && (rest.starts_with('=') || takes_value()) {
                return self.option(at, Cow::Owned(name), Some(rest.strip_prefix('=').unwrap_or(rest)));
            }
            self.option(at, Cow::Owned(name), None);
            letters = rest;
        }
    }

    fn option(&mut self, at: usize, name: Cow<'a, Text>, mut value: Option<&'a Text>) {
        let (mut role, is_global) = self.lookup(&name).unwrap_or((None, false));
        if role == Some(Role::Command) {
            (self.roles, role) = (&[Role::Command], None);
        }
        if role.is_some() && value.is_none() {
            self.at += usize::from(self.lists(List::Pairs, &name));
            value = self.words.get(self.at).copied();
            self.at += 1;
        }
        if self.operands == 0 && self.lists(List::ReplacesFirst, &name) {
            self.operands = 1;
        }
        self.push(at, Some(name), value, role, is_global);
    }

    /// The role of an option's value, and whether the option is a global one.
    fn lookup(&self, name: &Text) -> Option<(Option<Role>, bool)> {
        let name = name.as_str()?;
        let has_subcommands = self.seeks_subcommand || self.is_in_subcommand;
        if self.root.style == Style::Cmdlet {
            return self.root.option(name).or_else(|| programs::any_cmdlet().option(name)).map(|role| (role, false));
        }
        if !self.is_in_subcommand {
            return self.root.option(name).map(|role| (role, has_subcommands));
        }
        match self.sorted.entry.option(name) {
            Some(role) if !self.sorted.entry.is(self.root) => Some((role, self.seeks_subcommand)),
            _ if self.root.subcommands == Some(Subcommands::Anywhere) => {
                self.root.option(name).map(|role| (role, true))
            }
            _ => None,
        }
    }

    fn push(
        &mut self,
        at: usize,
        option: Option<Cow<'a, Text>>,
        value: Option<&'a Text>,
        role: Option<Role>,
        is_global: bool,
    ) {
        let (length, is_past_options) = (self.at - at, self.is_past_options);
        self.sorted.list.push(Argument { at, length, option, value, role, is_global, is_past_options });
    }
}
