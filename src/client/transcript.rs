//! The project folder, for a hook that is not told it.
//!
//! The client sends an HTTP hook no `CLAUDE_PROJECT_DIR`, in the body or in a header (2.1.358). But it keeps each
//! transcript in a folder that is named after the project, with `-` for all but ASCII letters and digits.

use serde_json::Value;

use super::wire::Input;

/// A longer name is cut to this, and a hash is added.
const MAX_NAME_LENGTH: usize = 200;
const SEPARATORS: [char; 2] = ['/', '\\'];
/// The transcript follows a session into a worktree, and the project does not.
const WORKTREES: [&str; 2] = ["/.claude/worktrees/", r"\.claude\worktrees\"];

/// `None` where the transcript's folder is not named after one.
pub fn project(input: &Input) -> Option<String> {
    let cwd = input.cwd()?;
    let Some(transcript) = input.text("transcript_path") else { return Some(cwd.into()) };
    let name = transcript.rsplit(SEPARATORS).nth(1).filter(|name| name.len() <= MAX_NAME_LENGTH)?;
    // Many folders share a name, so one that the event itself mentions comes before a plain reading.
    let texts = input.field("tool_input").and_then(Value::as_object).into_iter().flat_map(|fields| fields.values());
    let words = texts.filter_map(Value::as_str).flat_map(|text| text.split_whitespace().chain([text]));
    let mut paths = [cwd].into_iter().chain(words.map(|word| word.trim_matches(['"', '\''])));
    let folder = match paths.find_map(|path| folder_named(name, path)) {
        Some(folder) => folder.to_owned(),
        None if name.starts_with('-') => name.replace("--", "/.").replace('-', "/"),
        None => return None,
    };
    let main = WORKTREES.iter().find_map(|worktrees| folder.split_once(worktrees));
    Some(main.map_or(folder.as_str(), |(main, _)| main).to_owned())
}

/// The folder at or above `path` whose transcripts would be kept under `name`.
fn folder_named<'p>(name: &str, path: &'p str) -> Option<&'p str> {
    if path.starts_with('-') {
        return None;
    }
    let mut rest = name;
    for (at, c) in path.char_indices() {
        if rest.is_empty() {
            return path.get(..at).filter(|folder| SEPARATORS.contains(&c) || *folder == "/");
        }
        // The client counts in UTF-16.
        for _ in 0..c.len_utf16() {
            rest = rest.strip_prefix(if c.is_ascii_alphanumeric() { c } else { '-' })?;
        }
    }
    if rest.is_empty() { Some(path) } else { None }
}
