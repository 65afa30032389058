//! A command's options: those that a rule looks past, and those that `with` looks for.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::command::{IN_WORD, with_any_tail};
use super::glob;
use crate::analysis::automata::{ByteSet, Language};
use crate::analysis::calls::WILD;
use crate::shell::programs::{Style, Subcommands};
use crate::shell::{Arguments, programs};

const LETTERS: ByteSet = ByteSet::range(b'a', b'z').and(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");

/// A program's known global options.
#[derive(Clone)]
pub struct Options {
    /// Any number of them, each after a space.
    pub words: Language,
    /// They may also follow the subcommand.
    pub go_anywhere: bool,
}

/// Remembers its languages, which many rules share.
#[derive(Default)]
pub struct KnownOptions {
    global: RefCell<FxHashMap<String, Option<Options>>>,
    having: RefCell<FxHashMap<Condition, Language>>,
}

/// A command's head, unless nothing is known of its program, and a `with` list.
type Condition = (Option<String>, Vec<String>);

impl KnownOptions {
    /// The commands that start with `head` and in which some argument matches one of a `with` list's entries.
    pub fn having(&self, head: &str, entries: &[String]) -> Language {
        let words: Vec<String> = head.split(' ').map(str::to_owned).collect();
        let known = Arguments::of(&words);
        let condition = (known.program.map(|_| head.into()), entries.to_vec());
        self.having.borrow_mut().entry(condition).or_insert_with(|| having_argument(&known, entries)).clone()
    }

    /// The global ones of the program with which `head` starts.
    pub fn of(&self, head: &str) -> Option<Options> {
        let (name, _) = head.split_once(' ')?;
        self.global.borrow_mut().entry(name.into()).or_insert_with(|| global_options(name)).clone()
    }

    pub fn lists(&self, head: &str, option: &str) -> bool {
        head.split(' ').next().and_then(programs::find).is_some_and(|program| program.option(option).is_some())
    }
}

fn global_options(name: &str) -> Option<Options> {
    let program = programs::find(name)?;
    let place = program.subcommands?;
    let option = |(option, role): (&str, Option<_>)| match role {
        None => Language::text(option),
        Some(_) => {
            let joints = if option.starts_with("--") { ByteSet::of(b" =") } else { ByteSet::of(b" ") };
            Language::sequence([Language::text(option), Language::byte(joints), Language::some(IN_WORD)])
        }
    };
    let words = Language::text(" ").then(Language::union(program.options.iter().copied().map(option))).repeated();
    Some(Options { words, go_anywhere: place == Subcommands::Anywhere })
}

fn having_argument(known: &Arguments<'_>, entries: &[String]) -> Language {
    let (word, space) = (Language::some(WILD.but(b" ")), Language::text(" "));
    let among = |is_flag: bool, earlier: Language| {
        let entries = entries.iter().filter(|entry| entry.starts_with('-') == is_flag);
        let earlier = earlier.then(space.clone());
        let argument = Language::union(entries.flat_map(|entry| spellings(entry, known)));
        with_any_tail(Language::sequence([earlier.clone(), earlier.repeated(), argument]), WILD)
    };
    among(true, word.clone().without(Language::text("--"))).or(among(false, word))
}

/// The words that count as `entry`.
fn spellings(entry: &str, known: &Arguments<'_>) -> Vec<Language> {
    let mut spellings = vec![glob::starred(entry, WILD.but(b" "))];
    match entry.as_bytes() {
        [b'-', letter] if LETTERS.contains(*letter) && !known.has_style(Style::Words) => {
            // After an option that takes a value, the rest of a cluster is that value.
            let valued =
                known.entry.options.iter().copied().filter(|(option, role)| option.len() == 2 && role.is_some());
            let before = valued.fold(LETTERS, |letters, (option, _)| letters.but(&option.as_bytes()[1..]));
            let cluster = [Language::run(before), Language::text(&entry[1..]), Language::run(LETTERS)];
            spellings.push(Language::text("-").then(Language::sequence(cluster)));
        }
        [b'-', b'-', _, ..] if !entry.contains(['*', '=']) => {
            let starts = entry.char_indices().skip(3).map(|(end, _)| &entry[..end]).filter(|start| !known.knows(start));
            let value = Language::text("=").then(Language::run(IN_WORD)).optional();
            spellings.push(Language::one_of([entry].into_iter().chain(starts)).then(value));
        }
        _ => {}
    }
    spellings
}
