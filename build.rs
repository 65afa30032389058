//! Checks the table of programs, and writes it as static data so that the hook parses nothing. The catalog of
//! settings becomes static data too.

#[path = "build/catalog.rs"]
mod catalog;
#[path = "src/shell/programs/keys.rs"]
mod keys;
#[path = "build/linking.rs"]
mod linking;

use std::collections::BTreeSet;
use std::path::Path;
use std::str::FromStr;
use std::{env, fs, process};

use keys::{Kind, List, Role, Style, Subcommands, Switch};

const TABLE: &str = "src/shell/programs/programs.txt";

#[derive(Default)]
struct Entry<'a> {
    names: Vec<&'a str>,
    kind: Option<Kind>,
    style: Style,
    subcommands: Option<Subcommands>,
    like: Option<&'a str>,
    shares: Option<&'a str>,
    operands: Vec<Role>,
    last: Option<Role>,
    options: Vec<(&'a str, Option<Role>)>,
    lists: Vec<(List, &'a str)>,
    switches: Vec<(Switch, Option<&'a str>)>,
    runs: Vec<String>,
}

fn main() {
    println!("cargo::rerun-if-changed={TABLE}");
    let text = fs::read_to_string(TABLE).expect("the table is part of the crate");
    let entries = parse(&text).unwrap_or_else(|problem| {
        eprintln!("{problem}");
        process::exit(1)
    });
    let folder = env::var_os("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&folder).join("programs.rs"), as_rust(&entries)).expect("cargo's folder is writable");
    println!("cargo::rerun-if-changed={}", catalog::FILE);
    let settings = catalog::as_rust(&fs::read_to_string(catalog::FILE).expect("the catalog is part of the crate"));
    fs::write(Path::new(&folder).join("catalog.rs"), settings).expect("cargo's folder is writable");
    linking::seal(Path::new(&folder));
    keep_hot_code_together();
}

/// A fifth of the hook's time would otherwise go to mapping scattered pages. `benches/order_hot_code.py` writes the list.
fn keep_hot_code_together() {
    const ORDER: &str = "build/hot-code.ld";
    let is = |variable: &str, value: &str| env::var(variable).is_ok_and(|own| own == value);
    if is("PROFILE", "release") && is("CARGO_CFG_TARGET_OS", "linux") {
        println!("cargo::rerun-if-changed={ORDER}");
        println!("cargo::rustc-link-arg-bins=-T{}/{ORDER}", env!("CARGO_MANIFEST_DIR"));
    }
}

fn parse(text: &str) -> Result<Vec<Entry<'_>>, String> {
    let (mut entries, mut entry, mut names) = (Vec::new(), Entry::default(), BTreeSet::new());
    for (index, line) in text.lines().chain([""]).enumerate() {
        let at_line = |problem: String| format!("{TABLE}:{}: {problem}", index + 1);
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] if entry.names.is_empty() => {}
            [] => entries.push(std::mem::take(&mut entry)),
            ["#", ..] => {}
            ["[", ref listed @ .., "]"] => {
                if let Some(name) = listed.iter().find(|name| !names.insert(**name)) {
                    return Err(at_line(format!("`{name}` is listed twice")));
                }
                entry.names.extend(listed);
            }
            [_, ..] if entry.names.is_empty() => return Err(at_line("this row is in no entry".into())),
            [key, ref words @ ..] => entry.add_row(key, words).map_err(at_line)?,
        }
    }
    match entries.iter().filter_map(|entry| entry.shares).find(|shared| !names.contains(shared)) {
        Some(shared) => Err(format!("{TABLE}: `shares {shared}` names no entry")),
        None => Ok(entries),
    }
}

impl<'a> Entry<'a> {
    fn add_row(&mut self, key: &str, words: &[&'a str]) -> Result<(), String> {
        match (key, words) {
            ("runs", _) => self.runs.push(words.join(" ")),
            (_, []) => return Err(format!("`{key}` lists nothing")),
            ("kind", [word]) => self.kind = Some(known(word)?),
            ("style", [word]) => self.style = known(word)?,
            ("subcommands", [word]) => self.subcommands = Some(known(word)?),
            ("last", [word]) => self.last = Some(known(word)?),
            ("like", [word]) => self.like = Some(word),
            ("shares", [word]) => self.shares = Some(word),
            ("operands", _) => self.operands = words.iter().map(|word| known(word)).collect::<Result<_, _>>()?,
            ("flags", _) => self.add_options(words, None)?,
            _ if let Ok(role) = key.parse() => self.add_options(words, Some(role))?,
            (_, ["always"]) => self.switches.push((known(key)?, None)),
            _ if let Ok(switch) = key.parse() => {
                self.switches.extend(words.iter().map(|&option| (switch, Some(option))));
                self.add_options(words, None)?;
            }
            _ => {
                let list = known(key)?;
                self.lists.extend(words.iter().map(|&word| (list, word)));
                if !matches!(list, List::Verbs | List::WritePrefixes | List::CommandSettings) {
                    self.add_options(words, None)?;
                }
            }
        }
        Ok(())
    }

    fn add_options(&mut self, options: &[&'a str], role: Option<Role>) -> Result<(), String> {
        for &option in options {
            match self.options.iter_mut().find(|(listed, _)| *listed == option) {
                _ if !option.starts_with(['-', '/']) => return Err(format!("`{option}` is not an option")),
                Some((_, Some(_))) if role.is_some() => return Err(format!("`{option}` has two roles")),
                Some((_, listed)) => *listed = listed.or(role),
                None => self.options.push((option, role)),
            }
        }
        Ok(())
    }
}

fn known<T: FromStr>(word: &str) -> Result<T, String> {
    word.parse().map_err(|_| format!("`{word}` means nothing here; keys.rs lists the words"))
}

/// `Debug` spells these values as Rust does, given the enums' variants in scope.
fn as_rust(entries: &[Entry<'_>]) -> String {
    let mut code = "{ use {Kind::*, List::*, Role::*, Style::*, Subcommands::*, Switch::*};\n".to_owned();
    let mut map = phf_codegen::Map::new();
    for (index, entry) in entries.iter().enumerate() {
        let Entry { names, kind, style, subcommands, like, shares, operands, last, options, lists, switches, runs } =
            entry;
        code += &format!(
            "static P{index}: Program = Program {{ kind: {kind:?}, style: {style:?}, subcommands: {subcommands:?}, \
             like: {like:?}, shares: {shares:?}, operands: &{operands:?}, last: {last:?}, options: &{options:?}, \
             lists: &{lists:?}, switches: &{switches:?}, runs: &{runs:?} }};\n"
        );
        for &name in names {
            map.entry(name, format!("&P{index}"));
        }
    }
    format!("{code}{} }}", map.build())
}
