//! The client's tools, and which of their inputs hold a command, a path or a URL.

/// The name under which the client exposes an MCP server or tool: `my.dot` is `my_dot`. `*` is kept.
pub fn mcp_spelling(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-' | '*'), "_")
}
