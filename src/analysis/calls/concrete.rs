//! Real tool calls and events to serve as examples, and how they are shown.

use std::borrow::Cow;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::{Parts, SHELLS};
use crate::client::{CallContext, ToolCall, tools};

/// `text` as one word of a shell line.
pub fn quoted(text: &str) -> Cow<'_, str> {
    shlex::try_quote(text).unwrap_or_default()
}

/// The tools that read an MCP server's resources.
pub fn resource_tools() -> &'static [&'static str] {
    static TOOLS: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let reads_resources = |tool: &&str| tools::mcp_resource_name(&tool_call(tool, "")).is_some();
        tools::BUILT_IN.iter().copied().filter(reads_resources).collect()
    });
    &TOOLS
}

pub fn removal(folder: &str) -> ToolCall {
    ToolCall::run(&format!("rm -r {}", quoted(folder)))
}

pub fn socket_call(host: &str) -> ToolCall {
    ToolCall::new("Monitor", json!({ "ws": { "url": format!("wss://{host}/") } }))
}

/// A call to `tool` whose governed input is `input`.
pub fn tool_call(tool: &str, input: &str) -> ToolCall {
    let tool_input = match tool {
        "Read" => return ToolCall::read(input),
        "Write" => return ToolCall::edit(input),
        "WebFetch" => return ToolCall::fetch(&format!("https://{input}/")),
        "Edit" => json!({ "file_path": input, "old_string": "old", "new_string": "new" }),
        "NotebookEdit" => json!({ "notebook_path": input, "new_source": "" }),
        "Grep" => json!({ "pattern": "text", "path": input }),
        "Glob" => json!({ "pattern": "*", "path": input }),
        "LSP" => json!({ "operation": "documentSymbol", "filePath": input }),
        "Skill" => json!({ "skill": input }),
        "Agent" => json!({ "subagent_type": input, "description": "Look around", "prompt": "Look around." }),
        "WebSearch" => json!({ "query": "release notes" }),
        _ if SHELLS.contains(&tool) => json!({ "command": input }),
        _ => {
            let required = tools::inputs(tool).iter().filter(|input| input.is_required);
            required.map(|input| (input.pointer.trim_start_matches('/'), ordinary_input("Read"))).collect()
        }
    };
    ToolCall::new(tool, tool_input)
}

/// A call on one line: a command as it would be typed, or a tool and what it acts on.
pub fn describe(call: &ToolCall) -> String {
    let main = ["command", "file_path", "notebook_path", "filePath", "url", "path", "skill", "subagent_type"];
    let (tool, input) = (&call.tool_name, main.into_iter().find_map(|field| call.text(field)));
    let ordinary = tool_call(tool, input.unwrap_or_default()).tool_input;
    let fields = call.tool_input.as_object().into_iter().flatten();
    let parameters =
        fields.filter(|(name, _)| ordinary.get(name).is_none()).map(|(name, value)| format!("({name}: {value})"));
    let main = match input {
        Some(command) if tool == "Bash" => command.to_owned(),
        Some(input) => format!("{tool} {input}"),
        None => tool.clone(),
    };
    parameters.fold(main, |line, parameter| format!("{line} {parameter}"))
}

/// An input for `tool` that says nothing special.
pub fn ordinary_input(tool: &str) -> &'static str {
    match tool {
        "WebFetch" => "example.com",
        "Skill" => "example",
        "Agent" => "general-purpose",
        _ if SHELLS.contains(&tool) => "make",
        _ if Parts::of(tool).holds_path() => "/repo/file",
        _ => "",
    }
}

/// An event's input with these text fields.
pub fn event_input(event: &str, fields: &[(String, String)]) -> Value {
    let mut input = json!({ "hook_event_name": event, "cwd": CallContext::EXAMPLE_PROJECT });
    fields.iter().for_each(|(name, text)| set_field(&mut input, name, text));
    input
}

/// `a.b` names a field inside another.
pub fn set_field(object: &mut Value, name: &str, text: &str) {
    let field = name.split('.').fold(object, |parent, key| {
        if !parent.is_object() {
            *parent = json!({});
        }
        &mut parent[key]
    });
    *field = text.into();
}

pub fn with_parameter(tool: &str, assignment: &str) -> ToolCall {
    let (name, value) = assignment.split_once('=').unwrap_or((assignment, ""));
    let scalar = value.parse::<Value>().ok().filter(|value| value.is_boolean() || value.is_number());
    let mut call = tool_call(tool, ordinary_input(tool));
    call.tool_input[name] = scalar.unwrap_or_else(|| value.into());
    call
}
