//! The client's tools, and which of their inputs hold a command, a path or a URL.

use super::ToolCall;

/// Every built-in tool of the measured client, on any platform or plan.
#[rustfmt::skip]
pub const BUILT_IN: &[&str] = &[
    "Agent", "Artifact", "AskUserQuestion", "Bash", "ClaudeDesign", "CronCreate", "CronDelete", "CronList", "Edit",
    "EndConversation", "EnterPlanMode", "EnterWorktree", "ExitPlanMode", "ExitWorktree", "Glob", "Grep", "LSP",
    "ListAgents", "ListMcpResourcesTool", "Monitor", "NotebookEdit", "OfferChromeSetup", "PowerShell", "Projects",
    "PushNotification", "Read", "ReadMcpResourceDirTool", "ReadMcpResourceTool", "ReadNotifications", "RemoteTrigger",
    "ReportFindings", "ScheduleWakeup", "SendFeedback", "SendMessage", "SendUserFile", "SendUserMessage", "SetGoal",
    "ShareOnboardingGuide", "ShowOnboardingRolePicker", "Skill", "StructuredOutput", "SubagentHandback",
    "TaskCreate", "TaskGet",
    "TaskList", "TaskStop", "TaskUpdate", "TodoWrite", "ToolSearch", "WaitForMcpServers", "WebFetch", "WebSearch",
    "Workflow", "Write", "propose_skills",
];

/// Older names that the client still reads in a rule, each with the tool that it means.
pub const ALIASES: &[(&str, &str)] = &[
    ("Task", "Agent"),
    ("KillShell", "TaskStop"),
    ("KillBash", "TaskStop"),
    ("ListPeers", "ListAgents"),
    ("ProposeGoal", "SetGoal"),
    ("Brief", "SendUserMessage"),
    ("ListMcpResources", "ListMcpResourcesTool"),
    ("ReadMcpResource", "ReadMcpResourceTool"),
    ("ReadMcpResourceDir", "ReadMcpResourceDirTool"),
];

/// Tools that only earlier clients have.
pub const RETIRED: &[&str] =
    &["BashOutput", "LS", "MultiEdit", "NotebookRead", "SlashCommand", "TaskOutput", "TodoRead"];

/// The name under which calls to the tool arrive.
pub fn canonical(name: &str) -> &str {
    ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, tool)| tool)
}

/// Whether the measured client has a tool of this name or alias.
pub fn is_built_in(name: &str) -> bool {
    BUILT_IN.contains(&canonical(name))
}

/// An input that a policy's targets look at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Input {
    /// A JSON pointer into `tool_input`, to a text or a list of texts.
    pub pointer: &'static str,
    pub holds: Holds,
    /// A call without it cannot be judged.
    pub is_required: bool,
    /// A rule for it grants the call. Any other input only triggers deny and ask.
    pub grants: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Bash,
    PowerShell,
    ReadPath,
    EditedPath,
    /// A folder or file, by default the working folder, narrowed by the glob in the field `filter`.
    SearchRoot {
        filter: &'static str,
        reads_content: bool,
    },
    Url,
}

pub fn inputs(tool: &str) -> &'static [Input] {
    use Holds::{Bash, EditedPath, PowerShell, ReadPath, SearchRoot, Url};
    const fn main(pointer: &'static str, holds: Holds) -> Input {
        Input { pointer, holds, is_required: true, grants: true }
    }
    const fn optional(pointer: &'static str, holds: Holds) -> Input {
        Input { is_required: false, ..main(pointer, holds) }
    }
    const fn side(pointer: &'static str, holds: Holds) -> Input {
        Input { grants: false, ..optional(pointer, holds) }
    }
    match tool {
        "Bash" => const { &[main("/command", Bash)] },
        "Monitor" => const { &[optional("/command", Bash), side("/ws/url", Url)] },
        "PowerShell" => const { &[main("/command", PowerShell)] },
        "Read" => const { &[main("/file_path", ReadPath)] },
        "Edit" | "Write" | "MultiEdit" => const { &[main("/file_path", EditedPath)] },
        "NotebookEdit" => const { &[main("/notebook_path", EditedPath)] },
        "NotebookRead" => const { &[main("/notebook_path", ReadPath)] },
        "Grep" => const { &[optional("/path", SearchRoot { filter: "glob", reads_content: true })] },
        "Glob" => const { &[optional("/path", SearchRoot { filter: "pattern", reads_content: false })] },
        "LS" => const { &[optional("/path", ReadPath)] },
        "LSP" => const { &[optional("/filePath", ReadPath)] },
        "WebFetch" => const { &[main("/url", Url)] },
        "EnterWorktree" => const { &[side("/path", ReadPath)] },
        "Workflow" => const { &[side("/scriptPath", ReadPath)] },
        "Projects" => const { &[side("/local_path", ReadPath)] },
        "SendUserFile" => const { &[side("/files", ReadPath)] },
        "SendUserMessage" => const { &[side("/attachments", ReadPath)] },
        "Artifact" => {
            const { &[side("/file_path", ReadPath), side("/file_paths", ReadPath), side("/out_dir", EditedPath)] }
        }
        _ => &[],
    }
}

/// The tool whose `Tool(content)` rules the client applies to this tool's main input: `Bash` for `Monitor`,
/// `Edit` for `Write`, `Read` for `Grep`.
pub fn ruled_by(tool: &str) -> Option<&'static str> {
    Some(match inputs(tool).iter().find(|input| input.grants)?.holds {
        Holds::Bash => "Bash",
        Holds::PowerShell => "PowerShell",
        Holds::ReadPath | Holds::SearchRoot { .. } => "Read",
        Holds::EditedPath => "Edit",
        Holds::Url => "WebFetch",
    })
}

pub fn is_shell(tool: &str) -> bool {
    inputs(tool).iter().any(|input| matches!(input.holds, Holds::Bash | Holds::PowerShell))
}

/// Whether the call starts a subagent on another machine, where this one's policy is not read.
pub fn starts_remote_agent(call: &ToolCall) -> bool {
    canonical(&call.tool_name) == "Agent" && call.text("isolation").is_some_and(|isolation| isolation != "worktree")
}

/// For a call on an MCP server's resources, a name that only a pattern for all that server's tools matches.
/// The client finds the server by its [`mcp_spelling`], and applies no rule on the server to such a call.
pub fn mcp_resource_name(call: &ToolCall) -> Option<String> {
    match canonical(&call.tool_name) {
        "ListMcpResourcesTool" | "ReadMcpResourceTool" | "ReadMcpResourceDirTool" => {
            Some(mcp_name(&call.text("server").unwrap_or_default().replace('*', "_"), ""))
        }
        _ => None,
    }
}

pub const MCP_PREFIX: &str = "mcp__";

/// The server and the tool in `mcp__server__tool`.
pub fn mcp_parts(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix(MCP_PREFIX)?.split_once("__")
}

/// The reverse, from names as a policy gives them.
pub fn mcp_name(server: &str, tool: &str) -> String {
    format!("{MCP_PREFIX}{}__{}", mcp_spelling(server), mcp_spelling(tool))
}

/// The name under which the client exposes an MCP server or tool: `my.dot` is `my_dot`. `*` is kept.
pub fn mcp_spelling(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-' | '*'), "_")
}
