//! Every tool call as one string, so that all kinds of rule are languages over the same space.
//!
//! A call is its tool's name, a separator, and the one input that rules look at: a command, a path in
//! lower case, a host, or a skill's or an agent's name. Calls that rules see in some other way are marked as
//! an [`IndirectCall`], so that a wildcard over ordinary inputs does not match them.

mod concrete;

use std::cell::OnceCell;

use serde_json::json;

use self::concrete::with_parameter;
pub use self::concrete::{
    describe, event_input, ordinary_input, quoted, removal, resource_tools, set_field, socket_call, tool_call,
};

use super::automata::{ByteSet, Language};
use crate::client::{CallContext, ToolCall, tools};

pub const SEPARATOR: &str = "\u{1f}";
const INDIRECT: &str = "\u{1e}";

/// A test holds these to the table of tools, which no constant can be computed from.
pub const SHELLS: [&str; 3] = ["Bash", "Monitor", "PowerShell"];
pub const EDITORS: [&str; 3] = ["Write", "Edit", "NotebookEdit"];
pub const READERS: [&str; 4] = ["Read", "Grep", "Glob", "LSP"];
/// The tools that the client's Bash rules govern.
pub const BASH_TOOLS: [&str; 2] = ["Bash", "Monitor"];
/// The tools that the client's Read rules govern.
pub const READ_TOOLS: [&str; 3] = ["Read", "Grep", "Glob"];
/// Most rules name one of these, so its language is made once.
const GROUPS: [&[&str]; 5] = [&SHELLS, &BASH_TOOLS, &EDITORS, &READERS, &READ_TOOLS];
/// Stands in the tool's place for a field of an event. No pattern for a tool matches it.
pub const EVENT: &str = "@";
/// The same for the resources of an MCP server, which several tools read.
pub const SERVER: &str = "%";

/// Stands for any number of folders, so that only `**` matches it.
pub const SOME_FOLDERS: u8 = 3;
/// Stand for folders that could be anywhere: wildcards match them, and no literal text does.
pub const SOME_PROJECT: &str = "/\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}/\u{3}/\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}";
pub const SOME_HOME: &str = "/\u{2}\u{2}\u{2}\u{2}\u{2}\u{2}\u{2}/\u{3}/\u{2}\u{2}\u{2}\u{2}\u{2}\u{2}\u{2}";

/// Any input of a direct call.
pub const INPUT: ByteSet = ByteSet::ALL.but(INDIRECT.as_bytes()).but(SEPARATOR.as_bytes());
/// Text that the shell takes as it stands. Quotes only respell it, and an operator starts another command.
pub const PLAIN: ByteSet = ByteSet::range(b' ', 0xff).but(b"\x7f'\"\\$`|&;<>()#*?[]{}!");
/// What a command's wildcard may stand for. `$` is text that is only known when it runs, which only a `*` matches.
pub const WILD: ByteSet = PLAIN.and(b"$");
pub const NAME: ByteSet = LABEL.and(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ");
pub const LABEL: ByteSet = ByteSet::of(b"abcdefghijklmnopqrstuvwxyz0123456789_-");

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::EnumString)]
pub enum IndirectCall {
    /// A shell line that the client compares whole with a rule.
    Line,
    /// A path that is not the tool's main input: an operand, a redirection or an attachment.
    ReadOperand,
    EditOperand,
    /// A tree that a command removes.
    Removal,
    /// A host that a command names, or that of the socket which `Monitor` listens to.
    Host,
    /// `mcp__server__`, for what one [`SERVER`] holds.
    Resources,
    /// `name=value`: one more input of a tool, or a field of an [`EVENT`].
    Parameter,
}

impl IndirectCall {
    /// The calls of this kind to any of `tools` whose subject is in `subjects`.
    pub fn calls(self, tools: &[&str], subjects: Language) -> Language {
        calls(tools, self.input(subjects))
    }

    pub fn of_any_tool(self, subjects: Language) -> Language {
        thread_local!(static TOOL: Language = Language::some(NAME).then(Language::text(SEPARATOR)));
        TOOL.with(Language::clone).then(self.input(subjects))
    }

    pub fn atom(self, tool: &str, subject: &str) -> String {
        atom(tool, &[INDIRECT, self.into(), INDIRECT, subject].concat())
    }

    /// What follows the tool's name and the separator.
    pub fn input(self, subjects: Language) -> Language {
        Language::text([INDIRECT, self.into(), INDIRECT].concat()).then(subjects)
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

/// The string for one call.
pub fn atom(tool: &str, input: &str) -> String {
    [tool, SEPARATOR, input].concat()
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
    let name_bytes = ByteSet::range(b' ', 0xff).but(b"/\\ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    let path = text("/").then(Language::some(name_bytes).without(Language::one_of([".", ".."])));
    let path = path.clone().or(Language::one_of([SOME_PROJECT, SOME_HOME])).then(path.repeated());
    let label = Language::some(LABEL.and(b"[]:"));
    let host = label.clone().then(text(".").then(label).repeated());

    let with_input = [&SHELLS[..], &EDITORS, &READERS, &["WebFetch", "Skill", "Agent"], tools::RETIRED].concat();
    let never_called = tools::ALIASES.iter().map(|(alias, _)| *alias).chain(with_input);
    let built_in = Language::some(NAME)
        .without(Language::one_of(never_called).or(text(tools::MCP_PREFIX).then(Language::anything())));
    let mcp = Language::sequence([text(tools::MCP_PREFIX), Language::some(NAME), text("__"), Language::some(NAME)]);

    let any_input = Language::some(INPUT);
    let kinds = [
        calls(&SHELLS, words()),
        calls(&[&READERS[..], &["Write", "Edit"]].concat(), path.clone()),
        calls(&["NotebookEdit"], path.clone().and(Language::anything().then(text(".ipynb")))),
        calls(&["WebFetch"], host.clone()),
        calls(&["Skill", "Agent"], any_input.clone()),
        built_in.or(mcp).then(text(SEPARATOR)),
        IndirectCall::Line.calls(&SHELLS, any_input.clone()),
        IndirectCall::ReadOperand.of_any_tool(path.clone()),
        IndirectCall::EditOperand.of_any_tool(path.clone()),
        IndirectCall::Removal.calls(&SHELLS, path.or(text("/"))),
        IndirectCall::Host.calls(&SHELLS, host),
        IndirectCall::Resources
            .calls(&[SERVER], Language::sequence([text(tools::MCP_PREFIX), Language::some(NAME), text("__")])),
        IndirectCall::Parameter.of_any_tool(any_input.clone()),
        IndirectCall::Parameter.calls(&[EVENT], any_input),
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
            None => READERS.contains(&self.tool) || EDITORS.contains(&self.tool),
            Some(IndirectCall::ReadOperand | IndirectCall::EditOperand | IndirectCall::Removal) => true,
            Some(IndirectCall::Line | IndirectCall::Host | IndirectCall::Resources | IndirectCall::Parameter) => false,
        }
    }

    /// The subject at [`CallContext::example`]. A path takes its capitals from `spelling`.
    pub fn real_subject(&self, spelling: &str) -> String {
        if self.holds_path() { real_path(self.subject, spelling) } else { self.subject.to_owned() }
    }

    /// The plainest call that it stands for.
    pub fn tool_call(&self, spelling: &str) -> ToolCall {
        let subject = self.real_subject(spelling);
        match self.indirect {
            None | Some(IndirectCall::Line) => tool_call(self.tool, &subject),
            Some(IndirectCall::ReadOperand) => ToolCall::run(&format!("cat {}", quoted(&subject))),
            Some(IndirectCall::EditOperand) => ToolCall::run(&format!("echo text > {}", quoted(&subject))),
            Some(IndirectCall::Removal) => removal(&subject),
            Some(IndirectCall::Host) => ToolCall::run(&format!("curl https://{subject}/")),
            Some(IndirectCall::Resources) => {
                let (server, _) = tools::mcp_parts(&subject).unwrap_or_default();
                ToolCall::new("ReadMcpResourceTool", json!({ "server": server, "uri": "file:///example" }))
            }
            Some(IndirectCall::Parameter) => with_parameter(self.tool, &subject),
        }
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shells_are_those_of_the_table_of_tools() {
        let mut known: Vec<&str> = tools::BUILT_IN.iter().copied().filter(|tool| tools::is_shell(tool)).collect();
        known.sort_unstable();
        assert_eq!(known, SHELLS);
    }
}
