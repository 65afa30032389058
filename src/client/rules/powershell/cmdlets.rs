//! What the client believes about particular cmdlets.

use super::{Command, fold};
use crate::client::rules::Access;

const READERS: &[&str] = &[
    "format-hex",
    "get-childitem",
    "get-content",
    "get-filehash",
    "get-item",
    "resolve-path",
    "select-string",
    "test-path",
];

/// The client takes every path of these to be edited, even the source of a copy.
#[rustfmt::skip]
const WRITERS: &[&str] = &[
    "add-content", "clear-content", "copy-item", "export-csv", "invoke-webrequest", "move-item", "new-item", "out-file",
    "remove-item", "rename-item", "set-content", "tee-object",
];

/// Part of what runs with no rule: the filters and readers that usually stand beside an allowed command.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "convertfrom-json", "convertto-json", "format-list", "format-table", "get-childitem", "get-content", "get-date",
    "get-location", "measure-object", "out-host", "out-null", "out-string", "select-object", "select-string",
    "sort-object", "start-sleep", "test-path", "where-object", "write-host", "write-output",
];

const PATH_PARAMETERS: &[&str] = &["-destination", "-filepath", "-literalpath", "-outfile", "-path"];

/// Parameters that take no value.
#[rustfmt::skip]
const SWITCHES: &[&str] = &[
    "-allmatches", "-append", "-casesensitive", "-directory", "-file", "-force", "-hidden", "-list", "-nonewline",
    "-notmatch", "-passthru", "-quiet", "-raw", "-recurse", "-simplematch", "-wait", "-whatif",
];

/// What it does to the paths that it is given, if the client knows it to take any.
pub fn access(command: &Command) -> Option<Access> {
    match fold(&command.program()).as_str() {
        name if READERS.contains(&name) => Some(Access::Read),
        name if WRITERS.contains(&name) => Some(Access::Edit),
        _ => None,
    }
}

/// Every argument with no parameter before it counts as a path, even a pattern or a value.
pub fn files(command: &Command) -> Vec<(Access, String)> {
    let Some(access) = access(command) else { return Vec::new() };
    let mut paths = Vec::new();
    let mut words = command.values.iter().skip(1).map(String::as_str);
    while let Some(word) = words.next() {
        let (name, attached) = word.split_once(':').map_or((word, None), |(name, value)| (name, Some(value)));
        let name = name.to_lowercase();
        if !word.starts_with('-') {
            // An address is no path.
            if !word.contains("://") {
                paths.push(word);
            }
        } else if PATH_PARAMETERS.contains(&name.as_str()) {
            paths.extend(attached.or_else(|| words.next()));
        } else if attached.is_none() && !SWITCHES.iter().any(|switch| switch.starts_with(&name)) {
            words.next();
        }
    }
    paths.into_iter().map(|path| (access, path.rsplit("::").next().unwrap_or(path).to_owned())).collect()
}

/// The client cannot tell which files it touches, or in which folder the rest of the line runs.
pub fn always_prompts(command: &Command, is_alone: bool) -> bool {
    let moves = matches!(fold(&command.program()).as_str(), "set-location" | "push-location" | "pop-location");
    let has_vague_path = files(command).iter().any(|(_, path)| path.contains(['*', '?', ',']));
    moves && !is_alone || has_vague_path || command.is_piped && access(command).is_some()
}

pub fn is_harmless(command: &Command) -> bool {
    match command.written.as_slice() {
        [git, rest @ ..] if git == "git" => {
            let subcommand = rest.iter().find(|word| *word != "--no-pager");
            subcommand.is_some_and(|name| matches!(name.as_str(), "status" | "log" | "diff"))
        }
        [name, ..] => HARMLESS.contains(&fold(name).as_str()),
        [] => false,
    }
}
