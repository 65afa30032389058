//! One command against a deny's or an ask's `run` pattern and its conditions.

use std::borrow::Cow;
use std::cell::OnceCell;

use crate::client::CallContext;
use crate::pattern::command::{self, Words};
use crate::pattern::{Hole, Match, Text, TextBuf, text};
use crate::shell::programs::{self, Role, Style, Subcommands};
use crate::shell::{self, Argument, Arguments, Command, Dialect, program_of};

/// The most places that are tried for the subcommand, where it is not known which options take a value.
const MAX_GUESSES: usize = 8;

/// The values that turn a flag off.
const OFF: [&str; 7] = ["false", "$false", "f", "none", "no", "off", "0"];

pub struct CommandView<'c> {
    pub command: &'c Command,
    /// The ways to write its program.
    programs: Vec<Words<'c>>,
    /// PowerShell's own commands ignore case throughout, and answer to their aliases.
    is_cmdlet: bool,
    sorted: OnceCell<Sorted<'c>>,
}

/// What is worked out once a rule is about this program.
struct Sorted<'c> {
    arguments: Arguments<'c>,
    /// The command as it is, and less its known global options.
    exact: Vec<Words<'c>>,
    /// Less whatever options stand before the subcommand.
    guessed: Vec<Words<'c>>,
    /// Less all options, for a program that takes them anywhere.
    bare: Vec<Words<'c>>,
}

impl<'c> CommandView<'c> {
    pub fn of(command: &'c Command) -> Self {
        let word = command.words.first().map(TextBuf::as_text).unwrap_or_default();
        let (file, name) = (word.after_last('/'), program_of(word));
        let mut programs = vec![Words::one(word)];
        if file != word {
            programs.push(Words::one(file));
        }
        if *name != *file {
            programs.push(Words::one(&name).into_owned());
        }
        // `awscli` is `aws`.
        if let Some(usual) = name.as_str().and_then(programs::find).and_then(|program| program.like)
            && name != *usual
        {
            programs.push(Words::one(Text::new(usual)));
        }
        if let Some(subcommand) = name.strip_prefix("git-") {
            programs.push(Words::one(Text::new("git")).followed_by([subcommand]));
        }
        let is_cmdlet = command.dialect == Dialect::PowerShell && word.as_str().is_some_and(shell::is_cmdlet);
        Self { command, programs, is_cmdlet, sorted: OnceCell::new() }
    }

    /// The ways to write its program. `None` where they cannot be listed.
    pub fn program_names(&self) -> Option<Vec<&str>> {
        if self.is_cmdlet { None } else { self.programs.iter().flat_map(Words::each).collect() }
    }

    /// Every word of every way to write it. `None` is a word that is partly unknown.
    pub fn words(&self) -> impl Iterator<Item = Option<&str>> {
        let Sorted { exact, bare, .. } = self.sorted();
        exact.iter().chain(bare).flat_map(Words::each)
    }

    /// A quick test that settles most of a rule's targets.
    /// `for_cmdlets` keeps the pattern as a cmdlet sees it, from one command to the next.
    #[inline]
    pub fn may_match(&self, pattern: &str, for_cmdlets: &OnceCell<String>) -> bool {
        let pattern =
            if self.is_cmdlet { for_cmdlets.get_or_init(|| self.pattern_in_our_case(pattern).into()) } else { pattern };
        matches!(pattern.as_bytes(), [b'.' | b'/', ..]) || self.programs.iter().any(|program| program.may_lead(pattern))
    }

    pub fn matches(&self, pattern: &str, with: &[Vec<String>], context: &CallContext<'_>) -> Match {
        let pattern = self.pattern_in_our_case(pattern);
        let spellings = [&*pattern].into_iter().chain(command::without_folder(&pattern));
        let mut found = Match::any(spellings.map(|pattern| self.spells(pattern, context)));
        for entries in with {
            if found != Match::No {
                found = found.min(Match::any(entries.iter().map(|entry| self.has_argument(entry, &pattern, context))));
            }
        }
        if self.command.is_certain { found } else { found.min(Match::Maybe) }
    }

    pub fn is_exempt(&self, pattern: &str, with: &[Vec<String>], context: &CallContext<'_>) -> bool {
        let pattern = self.pattern_in_our_case(pattern);
        let exempts = |text: &Words<'_>| command::exempts(&pattern, text).into();
        let holds = |entries: &Vec<String>| entries.iter().any(|entry| self.is_given(entry, context));
        self.sorted().exact.iter().any(|text| with_home(text, context, exempts) == Match::Yes) && with.iter().all(holds)
    }

    /// Whether an entry of an exception's `with` is surely given and in force. `--dry-run=none` is no dry run.
    fn is_given(&self, entry: &str, context: &CallContext<'_>) -> bool {
        let (words, arguments) = (&self.command.words, &self.sorted().arguments);
        let entry = if self.is_cmdlet { &entry.to_lowercase() } else { entry };
        let is = |pattern: &str, text: &Text| {
            with_home(&Words::one(&self.in_our_case(text)), context, |text| command::governs(pattern, text))
                == Match::Yes
        };
        if entry == "--" {
            return words.iter().any(|word| word == "--");
        }
        if !entry.starts_with('-') || entry == "-" {
            let mut may_be_value = false;
            return arguments.list.iter().any(|argument| {
                let is_operand = argument.option.is_none() && !may_be_value;
                may_be_value = argument.value.is_none()
                    && argument.option_name().is_some_and(|option| option.len() > 2 && !arguments.knows(option));
                is_operand
                    && argument.value.is_some_and(|value| is(entry, value) || is(entry, value.trim_end_matches('/')))
            });
        }
        let (name, wanted) = entry.split_once(['=', ' ']).map_or((entry, None), |(name, value)| (name, Some(value)));
        let negation = format!("--no-{}", name.trim_start_matches('-'));
        let mut is_on = false;
        for argument in arguments.list.iter().filter(|it| it.option.is_some()) {
            let Some(word) = words.get(argument.at) else { continue };
            let (spelt, attached) = word
                .split_once(if self.is_cmdlet { ':' } else { '=' })
                .map_or((&**word, None), |(name, value)| (name, Some(value)));
            // Only a listed program is known to read `-nf` as `-n -f`.
            let is_in_cluster =
                name.len() == 2 && arguments.has_style(Style::Letters) && argument.option_name() == Some(name);
            let is_respelt =
                arguments.has_style(Style::Words) && spelt.trim_start_matches('-') == name.trim_start_matches('-');
            if is(name, spelt) || is_in_cluster || is_respelt {
                let value = attached.or(argument.value);
                let next = words.get(argument.at + 1).map(TextBuf::as_text);
                is_on = match wanted {
                    Some(wanted) => value.or(next).is_some_and(|value| is(wanted, value)),
                    None => {
                        value.is_none_or(Text::is_exact)
                            && !value.or(next).is_some_and(|value| value.to_lowercase().is_one_of(&OFF))
                    }
                };
            } else if *spelt == *negation {
                is_on = false;
            }
        }
        is_on
    }

    fn spells(&self, pattern: &str, context: &CallContext<'_>) -> Match {
        if !self.programs.iter().any(|program| program.may_lead(pattern)) {
            return Match::No;
        }
        let sorted = self.sorted();
        let bare = if pattern.ends_with('*') { sorted.bare.as_slice() } else { &[] };
        let texts = sorted.exact.iter().chain(&sorted.guessed).chain(bare).filter(|text| text.may_lead(pattern));
        // `"$dir/build.sh"` is not `mkfs.ext4`, whatever the folder is called.
        let names_folder =
            pattern.starts_with('*') || pattern.split(' ').next().is_some_and(|program| program.contains('/'));
        let ignores_folder = !names_folder && sorted.arguments.name.is_exact();
        let texts =
            texts.filter(|text| !(ignores_folder && (text.starts_with(Hole::Text) || text.starts_with(Hole::Name))));
        Match::any(texts.map(|text| with_home(text, context, |text| command::governs(pattern, text))))
    }

    fn in_our_case<'w>(&self, word: &'w Text) -> Cow<'w, Text> {
        if self.is_cmdlet { Cow::Owned(word.to_lowercase()) } else { Cow::Borrowed(word) }
    }

    fn pattern_in_our_case<'p>(&self, pattern: &'p str) -> Cow<'p, str> {
        if self.is_cmdlet {
            shell::as_cmdlet(pattern).unwrap_or_else(|| pattern.to_lowercase()).into()
        } else {
            pattern.into()
        }
    }

    fn sorted(&self) -> &Sorted<'c> {
        self.sorted.get_or_init(|| {
            let arguments = Arguments::of(&self.command.words);
            let mut words: Vec<_> = self.command.words.iter().map(|word| self.in_our_case(word)).collect();
            let mut is_global = vec![false; words.len()];
            for argument in &arguments.list {
                if argument.length == 2
                    && let Some(word) = words.get_mut(argument.at + 1)
                {
                    *word = Cow::Owned(as_value(word).into_owned());
                }
                let end = words.len().min(argument.at + argument.length);
                is_global.get_mut(argument.at..end).unwrap_or_default().fill(argument.is_global);
            }
            let spell = |rest: &mut dyn Iterator<Item = &Text>| -> Vec<_> {
                let rest: Vec<_> = rest.collect();
                self.programs.iter().map(|program| program.followed_by(&rest)).collect()
            };
            let from = |start: usize| words.iter().skip(start).map(|word| &**word);
            let mut exact = spell(&mut from(1));
            // `npm i` is `npm install`.
            let subcommand =
                arguments.list.iter().find(|argument| argument.option.is_none() && argument.role.is_none());
            let has_own_entry = arguments.program.is_some_and(|program| !program.is(arguments.entry));
            let usual =
                if has_own_entry { subcommand.map(|argument| argument.at).zip(arguments.entry.like) } else { None };
            let usual_word =
                |at: usize, word| usual.filter(|(place, _)| *place == at).map_or(word, |(_, name)| Text::new(name));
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
            let bare = if takes_options_anywhere { spell(&mut operands) } else { Vec::new() };
            Sorted { arguments, exact, guessed, bare }
        })
    }

    /// Whether some argument matches an entry of `with`.
    fn has_argument(&self, entry: &str, pattern: &str, context: &CallContext<'_>) -> Match {
        let (words, arguments) = (&self.command.words, &self.sorted().arguments);
        let entry = if self.is_cmdlet { &entry.to_lowercase() } else { entry };
        let is = |text: &Text| {
            with_home(&Words::one(&self.in_our_case(text)), context, |text| command::governs(entry, text))
        };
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
                .map(|(at, word)| if is_value(at) { as_value(word) } else { Cow::Borrowed(word.as_text()) });
            let attached = arguments
                .list
                .iter()
                .filter(|it| it.option.is_some() && it.length == 1)
                .filter_map(|it| Some(as_value(it.value?)));
            let settings = arguments.operands().filter(|it| it.role == Some(Role::Setting)).filter_map(|it| it.value);
            let as_setting = Match::any(settings.map(|setting| is_setting(entry, setting)));
            // `~/` is `~`.
            return as_setting.max(Match::any(
                whole.chain(attached).map(|text| {
                    is(&text).max(text.strip_suffix('/').filter(|it| !it.is_empty()).map_or(Match::No, is))
                }),
            ));
        }
        // The `-C` of `git -C x switch` is not that of `git switch -C`.
        let has_own_globals = arguments.program.is_some_and(|program| program.subcommands == Some(Subcommands::First));
        let skips_globals = has_own_globals
            && entry.len() == 2
            && pattern.split(' ').nth(1).is_some_and(|word| word.starts_with(char::is_alphabetic));
        // If a program's only file were an option, it would have nothing to act on.
        let has_one_file = arguments.operands().count() == 1
            && arguments.operands().all(|it| matches!(it.role, Some(Role::Read | Role::Write)));
        // The options of a cluster share a word, which only the first looks at.
        let mut last_word = 0;
        Match::any(arguments.list.iter().filter(|it| !(it.is_past_options || skips_globals && it.is_global)).map(
            |argument| {
                let word = if argument.at == last_word { None } else { words.get(argument.at) };
                last_word = argument.at;
                let may_split = !argument.is_global
                    && [word.map(TextBuf::as_text), argument.value]
                        .iter()
                        .flatten()
                        .any(|text| text.contains(Hole::Words));
                let found = match (&argument.option, word) {
                    (Some(_), Some(word)) if entry.len() > 2 => {
                        self.is_option(entry, argument, arguments).max(is(word))
                    }
                    (Some(_), _) => self.is_option(entry, argument, arguments),
                    (None, Some(word)) if word.starts_with(Hole::Text) && !has_one_file => {
                        let may_be_cluster = entry.len() == 2
                            && word.split(Hole::INEXACT).all(|known| known.has_only(|c: char| c.is_ascii_alphabetic()));
                        is(word).max(Match::maybe_if(may_be_cluster))
                    }
                    (None, _) => Match::No,
                };
                let abbreviates = self.is_cmdlet
                    && word.and_then(|word| word.before(':').as_str()).is_some_and(|word| {
                        word.len() > 1
                            && (entry.starts_with(&word.to_lowercase())
                                || entry.len() == 2 && word.to_lowercase().starts_with(entry))
                    });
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
        let abbreviates = option.as_str().is_some_and(|option| arguments.abbreviates(option, name));
        let is_named = command::governs(name, &Words::one(option)).max(abbreviates.into());
        let next = || self.command.words.get(argument.at + 1).map(TextBuf::as_text);
        value.map_or(is_named, |value| {
            is_named.min(match argument.value.or_else(next) {
                Some(given) if argument.role == Some(Role::Setting) => is_setting(value, given),
                Some(given) => command::governs(value, &Words::one(given)),
                None => Match::No,
            })
        })
    }
}

fn is_setting(pattern: &str, given: &Text) -> Match {
    command::governs(&pattern.to_ascii_lowercase(), &Words::one(&given.to_ascii_lowercase()))
}

/// An option's value is not itself an option.
fn as_value(word: &Text) -> Cow<'_, Text> {
    word.strip_prefix(Hole::Text).map_or(Cow::Borrowed(word), |rest| Cow::Owned(text![Hole::Name, rest]))
}

/// The best of `test` on each way to write the home folder.
fn with_home(text: &Words<'_>, context: &CallContext<'_>, test: impl Fn(&Words<'_>) -> Match) -> Match {
    if !text.contains(Hole::Home) {
        return test(text);
    }
    let homes = ["~", "$HOME", "${HOME}"].into_iter().chain((context.homes)().iter().map(String::as_str));
    Match::any(homes.map(|home| test(&text.filled(Hole::Home, home))))
}

/// Where the first operand may be, past leading options. One that is not listed may or may not take a value.
fn subcommand_places(words: &[TextBuf], arguments: &Arguments<'_>) -> Vec<usize> {
    let program = arguments.program;
    let is_fully_listed = program.is_some_and(|program| program.subcommands.is_none());
    let (mut places, mut reached) = (Vec::new(), [true, false, false]);
    for (at, word) in words.iter().enumerate().skip(1) {
        if reached == [false; 3] || places.len() == MAX_GUESSES || program.is_some_and(|program| program.is_wrapper()) {
            break;
        }
        let [is_here, mut next, mut after_next] = reached;
        if is_here && word.starts_with('-') {
            let listed = program.and_then(|program| program.option(word.as_str()?));
            next |= listed.flatten().is_none();
            after_next |= listed.map_or(!is_fully_listed && !word.contains('=') && word != "--", |role| role.is_some());
        } else if is_here && at > 1 {
            places.push(at);
        }
        reached = [next, after_next, false];
    }
    places
}
