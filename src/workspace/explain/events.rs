//! The file that `--events` names.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde_json::{Deserializer, Value};

use crate::client::events;
use crate::client::wire::Input;
use crate::host::Failure;
use crate::source::Source;

const SHAPE: &str =
    r#"Each line should be a hook event, such as {"tool_name": "Bash", "tool_input": {"command": "ls"}}."#;

/// The largest file. `diff --replay` streams longer ones.
const MAX_BYTES: u64 = 128 << 20;

/// Visits every event, up to the first thing that is not one. A bare call is taken for a PreToolUse.
pub fn each_event(path: &Path, mut visit: impl FnMut(&Input)) -> Result<(), Failure> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { "standard input".into() } else { path.to_string_lossy() };
    let stream: Box<dyn Read> =
        if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path).map_err(Failure::io("read", path))?) };
    let mut bytes = Vec::new();
    if stream.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(Failure::io("read", path))? as u64 > MAX_BYTES {
        return Err(Failure::Usage(format!("{name} is larger than the limit of {} MiB: split it", MAX_BYTES >> 20)));
    }
    let source =
        Source::decode(&*name, &bytes).map_err(|fault| Failure::Usage(format!("{}: {}", fault.span, fault.message)))?;

    let mut values = Deserializer::from_str(&source.text).into_iter::<Value>();
    loop {
        let start = source.text.len() - source.text[values.byte_offset()..].trim_start().len();
        let refuse = |cause: String| Failure::Usage(format!("{}: {cause}\n{SHAPE}", source.span(start..start)));
        let Some(value) = values.next() else { return Ok(()) };
        let mut value = value.map_err(|error| refuse(format!("this is not valid JSON: {error}")))?;
        if let Some(fields) = value.as_object_mut().filter(|fields| fields.contains_key("tool_name")) {
            fields.entry("hook_event_name").or_insert(events::BEFORE_CALL.into());
        }
        visit(&Input::from_value(value).map_err(|unreadable| refuse(unreadable.to_string()))?);
    }
}
