//! Every tool call as one string, so that all kinds of rule are languages over the same space.
//!
//! A call is its tool's name, a separator, and the one input that rules look at: a command, a path in
//! lower case, a host, or a skill's or an agent's name. Calls that rules see in some other way are marked as
//! an [`IndirectCall`], so that a wildcard over ordinary inputs does not match them.

use std::cell::OnceCell;

use serde_json::{Value, json};

use super::automata::{ByteSet, Language};
use crate::client::{CallContext, ToolCall, tools};

pub const SEPARATOR: &str = "\u{1f}";
const INDIRECT: &str = "\u{1e}";

pub const SHELLS: [&str; 3] = ["Bash", "Monitor", "PowerShell"];
pub const EDITORS: [&str; 3] = ["Write", "Edit", "NotebookEdit"];
pub const SEARCHERS: [&str; 2] = ["Grep", "Glob"];
/// The tools that the client's Bash rules govern.
pub const BASH_TOOLS: [&str; 2] = ["Bash", "Monitor"];
/// Most rules name one of these, so its language is made once.
const GROUPS: [&[&str]; 5] = [&SHELLS, SHELLS.split_at(1).1, &BASH_TOOLS, &EDITORS, &SEARCHERS];

/// Stand for folders that could be anywhere: wildcards match them, and no literal text does.
pub const SOME_PROJECT: &str = "/\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}/\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}";
pub const SOME_HOME: &str = "/\u{2}\u{2}\u{2}\u{2}\u{2}\u{2}\u{2}/\u{2}\u{2}\u{2}\u{2}\u{2}\u{2}\u{2}";

/// Any input of a direct call.
pub const INPUT: ByteSet = ByteSet::ALL.but(INDIRECT.as_bytes()).but(SEPARATOR.as_bytes());
/// Text that the shell takes as it stands. What a command's wildcard stands for is made of these, since
/// quotes only respell it and an operator starts another command.
pub const PLAIN: ByteSet = ByteSet::range(b' ', 0xff).but(b"\x7f'\"\\$`|&;<>()#*?[]{}!");
pub const NAME: ByteSet = LABEL.and(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ");
pub const LABEL: ByteSet = ByteSet::of(b"abcdefghijklmnopqrstuvwxyz0123456789_-");

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::EnumString)]
pub enum IndirectCall {
    /// A shell line that the client compares whole with an exact rule.
    Line,
    /// A pipeline that the client compares whole with a wildcard rule.
    Pipeline,
    /// A command in a form that only the hook sees through.
    Respelt,
    /// A path read by a program that the client knows to read it, such as `cat`.
    KnownRead,
    KnownEdit,
    /// A path given to any other program.
    OtherRead,
    OtherEdit,
    /// `name=value`: one more input of the tool.
    Parameter,
}

impl IndirectCall {
    /// The Bash calls of this kind whose subject is in `subjects`.
    pub fn calls(self, subjects: Language) -> Language {
        self.calls_of("Bash", subjects)
    }

    pub fn calls_of(self, tool: &str, subjects: Language) -> Language {
        Language::text([tool, SEPARATOR, INDIRECT, self.into(), INDIRECT].concat()).then(subjects)
    }
}

/// The calls to any of `tools` whose input is in `inputs`.
pub fn calls(tools: &[&str], inputs: Language) -> Language {
    let names = |tools: &[&str]| Language::one_of(tools.iter().map(|tool| [tool, SEPARATOR].concat()));
    let shared = GROUPS.iter().position(|group| *group == tools);
    thread_local!(static NAMES: [OnceCell<Language>; GROUPS.len()] = Default::default());
    let names = match shared {
        Some(at) => NAMES.with(|known| known[at].get_or_init(|| names(tools)).clone()),
        None => names(tools),
    };
    names.then(inputs)
}

/// The string for a call to a shell.
pub fn of_command(call: &ToolCall) -> String {
    [&call.tool_name, SEPARATOR, call.text("command").unwrap_or_default()].concat()
}

/// Words with one space between them.
pub fn words() -> Language {
    let word = Language::some(ByteSet::range(b'!', 0xff));
    word.clone().then(Language::text(" ").then(word).repeated())
}

/// The strings that stand for a call.
pub fn universe() -> Language {
    thread_local!(static UNIVERSE: Language = all_calls());
    UNIVERSE.with(Language::clone)
}

fn all_calls() -> Language {
    let text = |text: &str| Language::text(text);
    let name_bytes = ByteSet::range(b' ', 0xff).and(b"\x01\x02").but(b"/\\ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    let path = text("/").then(Language::some(name_bytes).without(Language::one_of([".", ".."])));
    let path = path.clone().then(path.repeated());
    let label = Language::some(LABEL.and(b"[]:"));
    let host = label.clone().then(text(".").then(label).repeated());

    let with_input = [&SHELLS[..], &EDITORS, &SEARCHERS, &["Read", "WebFetch", "Skill", "Agent"]].concat();
    let never_called = tools::ALIASES.iter().map(|(alias, _)| *alias).chain(with_input);
    let built_in = Language::some(NAME)
        .without(Language::one_of(never_called).or(text(tools::MCP_PREFIX).then(Language::anything())));
    let mcp = Language::sequence([text(tools::MCP_PREFIX), Language::some(NAME), text("__"), Language::some(NAME)]);

    let operands = [IndirectCall::KnownRead, IndirectCall::KnownEdit, IndirectCall::OtherRead, IndirectCall::OtherEdit];
    let any_input = Language::some(INPUT);
    let kinds = [
        calls(&SHELLS, words()),
        calls(&[&["Read", "Write", "Edit"][..], &SEARCHERS].concat(), path.clone()),
        calls(&["NotebookEdit"], path.clone().and(Language::anything().then(text(".ipynb")))),
        calls(&["WebFetch"], host),
        calls(&["Skill", "Agent"], any_input.clone()),
        built_in.or(mcp).then(text(SEPARATOR)),
        IndirectCall::Line.calls(any_input.clone()),
        IndirectCall::Pipeline.calls(words()),
        IndirectCall::Respelt.calls(words()),
        Language::union(operands.map(|indirect| indirect.calls(path.clone()))),
        Language::some(NAME).then(IndirectCall::Parameter.calls_of("", any_input)),
    ];
    let ascii = Language::run(ByteSet::range(0, 0x7f));
    let others = Language::character([('\u{80}', char::MAX)]).then(ascii.clone());
    let characters = ascii.then(Language::text("").or(others.clone().then(others.repeated())));
    Language::union(kinds).and(characters)
}

/// One string of the universe, taken apart.
pub struct Parts<'a> {
    pub tool: &'a str,
    pub indirect: Option<IndirectCall>,
    pub subject: &'a str,
}

impl<'a> Parts<'a> {
    pub fn of(text: &'a str) -> Self {
        let (tool, input) = text.split_once(SEPARATOR).unwrap_or((text, ""));
        match input.strip_prefix(INDIRECT).and_then(|rest| rest.split_once(INDIRECT)) {
            Some((indirect, subject)) => Self { tool, indirect: indirect.parse().ok(), subject },
            None => Self { tool, indirect: None, subject: input },
        }
    }

    pub fn holds_path(&self) -> bool {
        match self.indirect {
            None => self.tool == "Read" || EDITORS.contains(&self.tool) || SEARCHERS.contains(&self.tool),
            Some(
                IndirectCall::KnownRead | IndirectCall::KnownEdit | IndirectCall::OtherRead | IndirectCall::OtherEdit,
            ) => true,
            Some(IndirectCall::Line | IndirectCall::Pipeline | IndirectCall::Respelt | IndirectCall::Parameter) => {
                false
            }
        }
    }

    /// Whether it stands for one call only, so that trying that call settles it.
    pub fn is_single_call(&self) -> bool {
        matches!(self.indirect, None | Some(IndirectCall::Line))
    }

    /// Calls that it stands for, at [`CallContext::example`], the plainest first. A path takes its capitals from `spelling`.
    pub fn tool_calls(&self, spelling: &str) -> Vec<ToolCall> {
        let subject = if self.holds_path() { real_path(self.subject, spelling) } else { self.subject.to_owned() };
        let quoted = shlex::try_quote(&subject).unwrap_or_default();
        let lines = match self.indirect {
            None => return vec![tool_call(self.tool, &subject)],
            Some(IndirectCall::Parameter) => return vec![with_parameter(self.tool, &subject)],
            Some(IndirectCall::Line | IndirectCall::Pipeline) => vec![subject.clone()],
            Some(IndirectCall::Respelt) => {
                let moved = subject.strip_prefix("git ").map(|rest| format!("git -C . {rest}"));
                moved.into_iter().chain([format!("bash -c {quoted}"), format!("eval {quoted}")]).collect()
            }
            Some(IndirectCall::KnownRead) => vec![format!("cat {quoted}"), format!("true < {quoted}")],
            Some(IndirectCall::KnownEdit) => vec![format!("echo text > {quoted}")],
            Some(IndirectCall::OtherRead) => vec![format!("base64 {quoted}"), format!("source {quoted}")],
            Some(IndirectCall::OtherEdit) => vec![format!("truncate -s 0 {quoted}"), format!("shred {quoted}")],
        };
        lines.iter().map(|line| ToolCall::run(line)).collect()
    }

    /// For an operand, the line in which `command` reads or writes it by a redirection.
    pub fn as_redirection_of(&self, command: &str, spelling: &str) -> Option<ToolCall> {
        let operator = match self.indirect? {
            IndirectCall::KnownRead => '<',
            IndirectCall::KnownEdit => '>',
            _ => return None,
        };
        let path = real_path(self.subject, spelling);
        Some(ToolCall::run(&format!("{command} {operator} {}", shlex::try_quote(&path).ok()?)))
    }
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
    let main = ["command", "file_path", "notebook_path", "url", "path", "skill", "subagent_type"];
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

fn with_parameter(tool: &str, assignment: &str) -> ToolCall {
    let (name, value) = assignment.split_once('=').unwrap_or((assignment, ""));
    let scalar = value.parse::<Value>().ok().filter(|value| value.is_boolean() || value.is_number());
    let mut call = tool_call(tool, ordinary_input(tool));
    call.tool_input[name] = scalar.unwrap_or_else(|| value.into());
    call
}

fn real_path(path: &str, spelling: &str) -> String {
    let lower = spelling.to_ascii_lowercase();
    let stands_alone = |at: usize, name: &str| {
        !lower[..at].ends_with(char::is_alphanumeric) && !lower[at + name.len()..].starts_with(char::is_alphanumeric)
    };
    let cased = path.split('/').map(|name| match lower.rfind(name) {
        Some(at) if stands_alone(at, name) => &spelling[at..at + name.len()],
        _ => name,
    });
    let path = cased.collect::<Vec<_>>().join("/");
    let path = path.replace(SOME_PROJECT, CallContext::EXAMPLE_PROJECT).replace(SOME_HOME, CallContext::EXAMPLE_HOME);
    match path.as_bytes() {
        [b'/', _, b':'] | [b'/', _, b':', b'/', ..] => path[1..].to_owned(),
        _ => path,
    }
}
