//! The file that `--events` names.

use std::path::Path;
use std::{fs, io};

use serde_json::{Deserializer, Value};

use crate::client::wire::Input;
use crate::host::Failure;
use crate::source::Source;

const SHAPE: &str =
    r#"Each line should be a hook event, such as {"tool_name": "Bash", "tool_input": {"command": "ls"}}."#;

/// Every event, or the place of the first that is not one. A bare call is taken for a PreToolUse.
pub(super) fn read(path: &Path) -> Result<Vec<Input>, Failure> {
    let is_stdin = path == Path::new("-");
    let mut bytes = Vec::new();
    let result = match is_stdin {
        true => io::Read::read_to_end(&mut io::stdin(), &mut bytes).map(drop),
        false => fs::read(path).map(|read| bytes = read),
    };
    result.map_err(Failure::io("read", path))?;
    let name = if is_stdin { "standard input".into() } else { path.to_string_lossy() };
    let source =
        Source::decode(&*name, &bytes).map_err(|fault| Failure::Usage(format!("{}: {}", fault.span, fault.message)))?;

    let mut values = Deserializer::from_str(&source.text).into_iter::<Value>();
    let mut inputs = Vec::new();
    loop {
        let start = source.text.len() - source.text[values.byte_offset()..].trim_start().len();
        let refuse = |cause: String| Failure::Usage(format!("{}: {cause}\n{SHAPE}", source.span(start..start)));
        let Some(value) = values.next() else { return Ok(inputs) };
        let mut value = value.map_err(|error| refuse(format!("this is not valid JSON: {error}")))?;
        if let Some(fields) = value.as_object_mut().filter(|fields| fields.contains_key("tool_name")) {
            fields.entry("hook_event_name").or_insert("PreToolUse".into());
        }
        inputs.push(Input::from_value(value).map_err(|unreadable| refuse(unreadable.to_string()))?);
    }
}
