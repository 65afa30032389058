//! One entry of a `permissions` list, read as the client reads it.

use super::command::CommandPattern;
use super::domain::DomainPattern;
use super::path::{Access, PathPattern};
use crate::client::{Effect, ToolCall, tools};
use crate::pattern::name;

/// A rule that the client accepts. Its meaning depends on the list that it stands in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub effect: Effect,
    /// The tool's current name (`Agent` for `Task`), in which `*` is any text. A whole MCP server is `mcp__s__*`.
    pub tool: String,
    pub form: Form,
    /// A second reading of the content, in deny and ask. The rule matches a call if either reading does.
    pub parameter: Option<Parameter>,
}

/// Which calls of its tool a rule matches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// All of them. A deny that names `Read` also stops Edit and Write.
    WholeTool,
    /// Allow `Read(*)`, `Edit(*)` or `Write(*)`: that tool alone, inside the working directory.
    InsideCwd,
    Command(CommandPattern),
    /// Governs every file tool with that access, not only the one named.
    Path(Access, PathPattern),
    Domain(DomainPattern),
    /// The name has no leading `/`.
    Skill {
        name: String,
        is_prefix: bool,
    },
    Agent(String),
    /// None, unless by [`Rule::parameter`].
    Nothing(Dead),
}

/// `Tool(name:value)`: a top-level input, as text, matches `value`, in which `*` is any text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    pub value: String,
}

/// Why the client skips a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invalid {
    Empty,
    EmptyContent,
    EmptyPrefix,
    Unclosed,
    TextAfterContent,
    LowerCaseTool,
    PrefixInPath,
    WildcardInSearch,
    NotADomain,
    UrlAsDomain,
    ToolGlobInAllow,
    McpContent,
}

/// Why a rule that the client accepts can match no call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dead {
    /// A tool-name glob followed by content.
    GlobWithContent,
    /// The tool has no content of this kind: `Write(path)`, `WebSearch(term)`, allow `Tool(name:value)`.
    ContentIgnored,
    AgentInAsk,
    /// Space at either end of an exact command, or of a prefix.
    StraySpace,
    /// `.`, `./`, `/`, `//` or `~/` alone.
    NoPath,
    /// A `.` or `..` segment.
    DotSegment,
    /// A leading `#`, in allow.
    Comment,
    UnclosedClass,
    /// A class with no member, such as `[z-a]`.
    EmptyClass,
    /// `\?`, `[?]` or `[*]`.
    BadEscape,
    /// A host with a port, a path or a space, or no host.
    NotAHost,
}

impl Rule {
    /// `Effect::Pass` reads as allow does.
    pub fn parse(text: &str, effect: Effect) -> Result<Self, Invalid> {
        let Spelling { tool, content } = Spelling::of(text)?;
        let tool = tools::canonical(tool);
        let content = content.map(unescape);
        validate(tool, content.as_deref(), effect)?;
        let (form, parameter) = match content.as_deref() {
            None => (Form::WholeTool, None),
            Some("*") if !effect.restricts() && FILE_TOOLS.contains(&tool) => (Form::InsideCwd, None),
            Some("*") => (Form::WholeTool, None),
            Some(_) if tool.contains('*') => (Form::Nothing(Dead::GlobWithContent), None),
            Some(content) => (
                Form::of(tool, content, effect).unwrap_or_else(Form::Nothing),
                if effect.restricts() { Parameter::of(tool, content) } else { None },
            ),
        };
        let tool = if is_whole_server(tool) { format!("{tool}__*") } else { tool.to_owned() };
        Ok(Self { effect, tool, form, parameter })
    }

    /// Why the rule matches nothing, where its form alone shows that.
    pub fn dead(&self) -> Option<Dead> {
        match (&self.form, &self.parameter) {
            (Form::Nothing(cause), None) => Some(*cause),
            _ => None,
        }
    }

    pub fn names(&self, tool: &str) -> bool {
        name::matches(&self.tool, tools::canonical(tool))
    }
}

impl Form {
    fn of(tool: &str, content: &str, effect: Effect) -> Result<Self, Dead> {
        match tool {
            "Bash" | "PowerShell" => CommandPattern::parse(content).map(Self::Command),
            "Read" => PathPattern::parse(content, effect).map(|path| Self::Path(Access::Read, path)),
            "Edit" => PathPattern::parse(content, effect).map(|path| Self::Path(Access::Edit, path)),
            "WebFetch" => DomainPattern::parse(content.strip_prefix("domain:").unwrap_or(content)).map(Self::Domain),
            "Skill" => {
                let name = content.strip_prefix('/').unwrap_or(content);
                let prefix = name.strip_suffix(" *").or_else(|| name.strip_suffix(":*"));
                Ok(Self::Skill { name: prefix.unwrap_or(name).to_owned(), is_prefix: prefix.is_some() })
            }
            "Agent" if effect == Effect::Ask => Err(Dead::AgentInAsk),
            "Agent" => Ok(Self::Agent(content.to_owned())),
            _ => Err(Dead::ContentIgnored),
        }
    }
}

impl Parameter {
    /// The reading of `content` as a parameter, if `tool` could have such an input.
    pub fn of(tool: &str, content: &str) -> Option<Self> {
        let (name, value) = content.split_once(':')?;
        let name = name.trim();
        let exists = match PARAMETERS.iter().find(|(owner, _)| *owner == tool) {
            Some((_, names)) => names.contains(&name),
            None if (tool, name) == ("Grep", "path") => false,
            None => !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c)),
        };
        let value = value.trim();
        if exists && !value.is_empty() { Some(Self { name: name.to_owned(), value: value.to_owned() }) } else { None }
    }

    pub fn matches(&self, call: &ToolCall) -> bool {
        match call.tool_input.get(&self.name) {
            Some(serde_json::Value::String(text))
                if self.name == "server" && tools::mcp_resource_name(call).is_some() =>
            {
                name::matches(&tools::mcp_spelling(&self.value), &tools::mcp_spelling(text))
            }
            Some(serde_json::Value::String(text)) if self.name == "skill" => {
                name::matches(&self.value, text.trim_start_matches('/'))
            }
            Some(serde_json::Value::String(text)) => name::matches(&self.value, text),
            Some(scalar) if scalar.is_boolean() || scalar.is_number() => {
                name::matches(&self.value, &scalar.to_string())
            }
            _ => false,
        }
    }
}

/// The inputs that a rule can name, for the tools whose content could be mistaken for one.
const PARAMETERS: &[(&str, &[&str])] = &[
    ("Bash", &["timeout", "description", "run_in_background", "dangerouslyDisableSandbox"]),
    ("PowerShell", &["timeout", "description", "run_in_background", "dangerouslyDisableSandbox"]),
    ("Read", &["offset", "limit", "pages"]),
    ("Edit", &["old_string", "new_string", "replace_all"]),
    ("Write", &["content"]),
    ("NotebookEdit", &["cell_id", "cell_type", "new_source", "edit_mode"]),
    ("Glob", &["pattern"]),
    ("WebFetch", &[]),
    ("WebSearch", &["query"]),
    ("Agent", &["description", "prompt", "subagent_type", "model", "name", "mode", "isolation", "run_in_background"]),
    ("Skill", &["skill", "args"]),
];

/// Names that rules can govern and no call has: `Cd` is the user's `/cd`.
pub const RULE_ONLY_TOOLS: &[&str] = &["Cd"];

const FILE_TOOLS: &[&str] = &["Read", "Edit", "Write", "NotebookEdit", "NotebookRead", "Glob", "Grep", "Cd"];

/// A rule's two parts as written, before any check of what they say.
#[derive(Clone, Copy, Debug)]
pub struct Spelling<'a> {
    pub tool: &'a str,
    pub content: Option<&'a str>,
}

impl<'a> Spelling<'a> {
    pub fn of(text: &'a str) -> Result<Self, Invalid> {
        if text.trim().is_empty() {
            return Err(Invalid::Empty);
        }
        let Some((tool, rest)) = text.split_once('(') else {
            return if text.contains(')') { Err(Invalid::Unclosed) } else { Ok(Self { tool: text, content: None }) };
        };
        let Some(content) = rest.strip_suffix(')') else {
            return Err(if rest.contains(')') { Invalid::TextAfterContent } else { Invalid::Unclosed });
        };
        let ends_in_escape = |text: &str| (text.len() - text.trim_end_matches('\\').len()) % 2 == 1;
        if ends_in_escape(tool) || ends_in_escape(content) {
            return Err(Invalid::Unclosed);
        }
        if tool.is_empty() {
            return Ok(Self { tool: text, content: None });
        }
        Ok(Self { tool, content: Some(content) })
    }
}

/// Whether a rule is written like `Read(!x)`, which takes paths out of those before it.
pub fn is_negation(text: &str) -> bool {
    text.contains("(!")
}

fn validate(tool: &str, content: Option<&str>, effect: Effect) -> Result<(), Invalid> {
    let mcp = tool.strip_prefix(tools::MCP_PREFIX);
    let (server, member) = mcp.and_then(|rest| rest.split_once("__")).unwrap_or_default();
    let is_literal = |name: &str| !name.is_empty() && !name.contains('*');
    if content == Some("") {
        return Err(Invalid::EmptyContent);
    }
    if !effect.restricts() && tool.contains('*') && !is_literal(server) {
        return Err(Invalid::ToolGlobInAllow);
    }
    if tool.starts_with(char::is_lowercase) && !tool.contains('_') {
        return Err(Invalid::LowerCaseTool);
    }
    let Some(content) = content else { return Ok(()) };
    let is_on_one_tool = effect.restricts() && is_literal(server) && is_literal(member);
    match tool {
        _ if mcp.is_some() && is_on_one_tool && Parameter::of(tool, content).is_some() => Ok(()),
        _ if mcp.is_some() => Err(Invalid::McpContent),
        _ if content == "*" => Ok(()),
        "Bash" if content == ":*" => Err(Invalid::EmptyPrefix),
        "WebSearch" if content.contains(['*', '?']) => Err(Invalid::WildcardInSearch),
        "WebFetch" if content.contains("://") || content.starts_with("http") => Err(Invalid::UrlAsDomain),
        "WebFetch" if !content.starts_with("domain:") => Err(Invalid::NotADomain),
        "Grep" => Ok(()),
        _ if FILE_TOOLS.contains(&tool) && content.contains(":*") => Err(Invalid::PrefixInPath),
        _ => Ok(()),
    }
}

fn is_whole_server(tool: &str) -> bool {
    tool.strip_prefix(tools::MCP_PREFIX)
        .is_some_and(|server| !server.is_empty() && !server.contains("__") && !server.contains('*'))
}

fn unescape(content: &str) -> std::borrow::Cow<'_, str> {
    if !content.contains('\\') {
        return content.into();
    }
    content.replace(r"\(", "(").replace(r"\)", ")").replace(r"\\", r"\").into()
}
