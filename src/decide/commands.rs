//! One command against a deny's or an ask's `run` pattern and its conditions.

use std::borrow::Cow;
use std::cell::OnceCell;

use crate::client::CallContext;
use crate::pattern::command::{self, BOUNDARY};
use crate::pattern::{Match, hole};
use crate::shell::programs::{Role, Style, Subcommands};
use crate::shell::{Argument, Arguments, Command, Dialect, program_name};

/// The most places that are tried for the subcommand, where it is not known which options take a value.
const MAX_GUESSES: usize = 8;

pub struct CommandView<'c> {
    pub command: &'c Command,
    /// The ways to write its program, each with a boundary after it.
    programs: Vec<String>,
    sorted: OnceCell<Sorted<'c>>,
}

/// What is worked out once a rule is about this program. Words are joined by [`BOUNDARY`].
struct Sorted<'c> {
    arguments: Arguments<'c>,
    /// The command as it is, and less its known global options.
    exact: Vec<String>,
    /// Less whatever options stand before the subcommand.
    guessed: Vec<String>,
    /// Less all options, for a program that takes them anywhere.
    bare: Vec<String>,
}

impl<'c> CommandView<'c> {
    pub fn of(command: &'c Command) -> Self {
        let word = command.words.first().map_or("", String::as_str);
        let name = program_name(word);
        let helper = name.strip_prefix("git-").map(|subcommand| format!("git{BOUNDARY}{subcommand}"));
        let mut programs = Vec::with_capacity(1);
        for spelling in [word, word.rsplit('/').next().unwrap_or(word), &name].into_iter().chain(helper.as_deref()) {
            if programs.last().is_none_or(|last: &String| last.strip_suffix(BOUNDARY) != Some(spelling)) {
                programs.push([spelling, "\0"].concat());
            }
        }
        Self { command, programs, sorted: OnceCell::new() }
    }

    /// A quick test that settles most rules of a large table.
    #[inline]
    pub fn may_match(&self, pattern: &str) -> bool {
        self.is_cmdlet()
            || matches!(pattern.as_bytes(), [b'.' | b'/', ..])
            || self.programs.iter().any(|program| command::may_start(pattern, program))
    }

    pub fn matches(&self, pattern: &str, with: &[Vec<String>], place: &CallContext<'_>) -> Match {
        let pattern = self.in_our_case(pattern);
        let mut found = Match::any(
            [Some(&*pattern), without_folder(&pattern)]
                .into_iter()
                .flatten()
                .map(|pattern| self.spells(pattern, place)),
        );
        for entries in with {
            if found != Match::No {
                found = found.min(Match::any(entries.iter().map(|entry| self.has_argument(entry, &pattern, place))));
            }
        }
        if self.command.is_certain { found } else { found.min(Match::Maybe) }
    }

    pub fn is_exempt(&self, pattern: &str, with: &[Vec<String>], place: &CallContext<'_>) -> bool {
        let pattern = self.in_our_case(pattern);
        let exempts = |text: &str| command::exempts(&pattern, text).into();
        let holds =
            |entries: &Vec<String>| entries.iter().any(|entry| self.has_argument(entry, &pattern, place) == Match::Yes);
        self.sorted().exact.iter().any(|text| with_home(text, place, exempts) == Match::Yes) && with.iter().all(holds)
    }

    fn spells(&self, pattern: &str, place: &CallContext<'_>) -> Match {
        if !self.programs.iter().any(|program| command::may_start(pattern, program)) {
            return Match::No;
        }
        let sorted = self.sorted();
        let texts =
            sorted.exact.iter().chain(&sorted.guessed).chain(sorted.bare.iter().filter(|_| pattern.ends_with('*')));
        Match::any(
            texts
                .filter(|text| command::may_start(pattern, text))
                .map(|text| with_home(text, place, |text| command::governs(pattern, text))),
        )
    }

    /// PowerShell's own commands ignore case throughout.
    fn is_cmdlet(&self) -> bool {
        self.command.dialect == Dialect::PowerShell && self.command.words.first().is_some_and(|name| name.contains('-'))
    }

    fn in_our_case<'p>(&self, pattern: &'p str) -> Cow<'p, str> {
        if self.is_cmdlet() { pattern.to_lowercase().into() } else { pattern.into() }
    }

    fn sorted(&self) -> &Sorted<'c> {
        self.sorted.get_or_init(|| {
            let arguments = Arguments::of(&self.command.words);
            let mut words: Vec<Cow<'_, str>> = self.command.words.iter().map(|word| self.in_our_case(word)).collect();
            let mut is_global = vec![false; words.len()];
            for argument in &arguments.list {
                if let Some(word) = words.get_mut(argument.at + 1).filter(|_| argument.length == 2) {
                    *word = as_value(word).into_owned().into();
                }
                is_global
                    .iter_mut()
                    .skip(argument.at)
                    .take(argument.length)
                    .for_each(|flag| *flag = argument.is_global);
            }
            let spell = |rest: &mut dyn Iterator<Item = &str>| {
                let rest: String = rest.flat_map(|word| ["\0", word]).collect();
                self.programs.iter().map(move |program| [program.trim_end_matches(BOUNDARY), &rest].concat())
            };
            let from = |start: usize| words.iter().skip(start).map(|word| &**word);
            let mut exact: Vec<_> = spell(&mut from(1)).collect();
            // `npm i` is `npm install`.
            let subcommand =
                arguments.list.iter().find(|argument| argument.option.is_none() && argument.role.is_none());
            let usual = subcommand.map(|argument| argument.at).zip(arguments.entry.like);
            let usual_word = |at: usize, word| usual.filter(|(place, _)| *place == at).map_or(word, |(_, name)| name);
            if is_global.contains(&true) || usual.is_some() {
                let kept = from(0).zip(&is_global).enumerate().skip(1).filter(|(_, (_, is_global))| !**is_global);
                exact.extend(spell(&mut kept.map(|(at, (word, _))| usual_word(at, word))));
            }
            let starts = subcommand_places(&self.command.words, &arguments);
            let guessed = starts.into_iter().flat_map(|start| spell(&mut from(start))).collect();
            let takes_options_anywhere =
                arguments.program.is_some_and(|program| program.subcommands == Some(Subcommands::Anywhere));
            let mut operands = arguments
                .list
                .iter()
                .filter(|it| it.option.is_none())
                .filter_map(|it| Some(usual_word(it.at, it.value?)));
            let bare = if takes_options_anywhere { spell(&mut operands).collect() } else { Vec::new() };
            Sorted { arguments, exact, guessed, bare }
        })
    }

    /// Whether some argument matches an entry of `with`.
    fn has_argument(&self, entry: &str, pattern: &str, place: &CallContext<'_>) -> Match {
        let (words, arguments) = (&self.command.words, &self.sorted().arguments);
        let entry = &*self.in_our_case(entry);
        let is = |text: &str| with_home(&self.in_our_case(text), place, |text| command::governs(entry, text));
        if !entry.starts_with('-') || matches!(entry, "-" | "--") {
            let is_value = |at: usize| {
                at.checked_sub(1).is_some_and(|before| {
                    arguments.list.binary_search_by_key(&(before, 2), |argument| (argument.at, argument.length)).is_ok()
                })
            };
            let whole = words
                .iter()
                .enumerate()
                .skip(1)
                .map(|(at, word)| if is_value(at) { as_value(word) } else { word.into() });
            let attached = arguments
                .list
                .iter()
                .filter(|it| it.option.is_some() && it.length == 1)
                .filter_map(|it| Some(as_value(it.value?)));
            // `~/` is `~`.
            return Match::any(
                whole.chain(attached).map(|text| {
                    is(&text).max(text.strip_suffix('/').filter(|it| !it.is_empty()).map_or(Match::No, is))
                }),
            );
        }
        // The `-C` of `git -C x switch` is not that of `git switch -C`.
        let has_own_globals = arguments.program.is_some_and(|program| program.subcommands == Some(Subcommands::First));
        let skips_globals = has_own_globals
            && entry.len() == 2
            && pattern.split(' ').nth(1).is_some_and(|word| word.starts_with(char::is_alphabetic));
        // If a program's only file were an option, it would have nothing to act on.
        let has_one_file = arguments.operands().count() == 1
            && arguments.operands().all(|it| matches!(it.role, Some(Role::Read | Role::Write)));
        let mut last_word = 0;
        Match::any(arguments.list.iter().filter(|it| !(it.is_past_options || skips_globals && it.is_global)).map(
            |argument| {
                let word =
                    words.get(argument.at).filter(|_| std::mem::replace(&mut last_word, argument.at) != argument.at);
                let may_split = !argument.is_global
                    && [word.map(String::as_str), argument.value]
                        .iter()
                        .flatten()
                        .any(|text| text.contains(hole::WORDS));
                let found = match (&argument.option, word) {
                    (Some(_), _) => self
                        .is_option(entry, argument, arguments)
                        .max(word.filter(|_| entry.len() > 2).map_or(Match::No, |word| is(word))),
                    (None, Some(word)) if word.starts_with(hole::TEXT) && !has_one_file => {
                        let may_be_cluster =
                            entry.len() == 2 && word.chars().all(|c| c.is_ascii_alphabetic() || hole::is_hole(c));
                        is(word).max(Match::maybe_if(may_be_cluster))
                    }
                    (None, _) => Match::No,
                };
                let abbreviates = self.is_cmdlet()
                    && word
                        .and_then(|word| word.split(':').next())
                        .is_some_and(|word| word.len() > 1 && entry.starts_with(&word.to_lowercase()));
                found.max(Match::maybe_if(may_split)).max(abbreviates.into())
            },
        ))
    }

    fn is_option(&self, entry: &str, argument: &Argument<'_>, arguments: &Arguments<'_>) -> Match {
        let option = argument.option.as_deref().unwrap_or_default();
        let entry = entry
            .strip_prefix('-')
            .filter(|rest| rest.starts_with('-') && arguments.has_style(Style::Words))
            .unwrap_or(entry);
        // `--context=prod` also matches `--context prod`.
        let (name, value) = entry.split_once(['=', ' ']).map_or((entry, None), |(name, value)| (name, Some(value)));
        let abbreviates =
            option.len() > 2 && option.starts_with("--") && name.starts_with(option) && !arguments.knows(option);
        let is_named = command::governs(name, option).max(abbreviates.into());
        let next = || self.command.words.get(argument.at + 1).map(String::as_str);
        value.map_or(is_named, |value| {
            is_named.min(argument.value.or_else(next).map_or(Match::No, |given| command::governs(value, given)))
        })
    }
}

/// An option's value is not itself an option.
fn as_value(word: &str) -> Cow<'_, str> {
    word.strip_prefix(hole::TEXT).map_or(word.into(), |rest| format!("{}{rest}", hole::NAME).into())
}

/// The pattern for a program that it names by a path, in `./` or in a `bin` folder.
fn without_folder(pattern: &str) -> Option<&str> {
    let program = Some(pattern).filter(|pattern| matches!(pattern.as_bytes(), [b'.' | b'/', ..]))?.split(' ').next()?;
    let (folder, name) = program.rsplit_once('/')?;
    let is_plain = !name.contains(['*', '<']) && (folder.starts_with('.') || folder.ends_with("bin"));
    pattern.get(folder.len() + 1..).filter(|_| is_plain)
}

/// The best of `test` on each way to write the home folder.
fn with_home(text: &str, place: &CallContext<'_>, test: impl Fn(&str) -> Match) -> Match {
    if !text.as_bytes().contains(&(hole::HOME as u8)) {
        return test(text);
    }
    let homes = ["~", "$HOME", "${HOME}"].into_iter().chain((place.homes)().iter().map(String::as_str));
    Match::any(homes.map(|home| test(&text.replace(hole::HOME, home))))
}

/// Where the first operand may be, past leading options. One that is not listed may or may not take a value.
fn subcommand_places(words: &[String], arguments: &Arguments<'_>) -> Vec<usize> {
    let program = arguments.program;
    let is_fully_listed = program.is_some_and(|program| program.subcommands.is_none());
    let (mut places, mut reached) = (Vec::new(), [true, false, false]);
    for (at, word) in words.iter().enumerate().skip(1) {
        if reached == [false; 3] || places.len() == MAX_GUESSES || program.is_some_and(|program| program.is_wrapper()) {
            break;
        }
        let [is_here, mut next, mut after_next] = reached;
        if is_here && word.starts_with('-') {
            let listed = program.and_then(|program| program.option(word));
            next |= listed.flatten().is_none();
            after_next |= listed.map_or(!is_fully_listed && !word.contains('=') && word != "--", |role| role.is_some());
        } else if is_here && at > 1 {
            places.push(at);
        }
        reached = [next, after_next, false];
    }
    places
}
