//! Keeps secrets out of the client's "changed on disk" note, which no hook can rewrite.
//!
//! The client keeps a copy of each file that the agent edits, or prints whole in a shell. When the file's time
//! changes, it sends the model the raw difference, and then drops the copy (2.1.358). So moving the time, while
//! there is no difference yet, ends the copy with nothing sent.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

use serde_json::Value;

use crate::client::tools::{self, Holds};
use crate::client::wire::Input;
use crate::decide::event::MARKER_START;
use crate::pep::context;

/// The client compares whole milliseconds.
const STEP: Duration = Duration::from_millis(2);
/// The commands that the client takes for reading a file are short.
const MAX_WORDS: usize = 32;

/// `batch` is the event that follows the last call of one of the model's steps.
pub fn expire(batch: &Input) {
    let cwd = Path::new(batch.cwd().unwrap_or_default());
    let calls = batch.field("tool_calls").and_then(Value::as_array).into_iter().flatten();
    for path in calls.flat_map(copied_files) {
        let path = match path.strip_prefix("~/") {
            Some(rest) => Path::new(&context::home().unwrap_or_default()).join(rest),
            None => cwd.join(path),
        };
        // Most words of a command name no file.
        let _ = advance(&path);
    }
}

fn copied_files(call: &Value) -> Vec<String> {
    let text = |pointer: &str| call.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    let (response, mut files) = (text("/tool_response"), Vec::new());
    for input in tools::inputs(text("/tool_name")) {
        let value = text(&format!("/tool_input{}", input.pointer));
        match input.holds {
            Holds::EditedPath if input.grants && !response.starts_with("<tool_use_error>") => files.push(value.into()),
            // A new time wakes file watchers, so a file that was only printed gets one only if it holds a secret.
            Holds::Bash | Holds::PowerShell if response.contains(MARKER_START) => {
                files.extend(shlex::Shlex::new(value).take(MAX_WORDS).map(|word| word.trim_end_matches(';').into()));
            }
            _ => {}
        }
    }
    files
}

fn advance(path: &Path) -> io::Result<()> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Ok(());
    }
    File::options().read(true).write(cfg!(windows)).open(path)?.set_modified(metadata.modified()? + STEP)
}
