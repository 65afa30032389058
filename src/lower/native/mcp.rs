//! `mcp` as rules on a server's tools and resources.

use super::Lowered;
use crate::client::rules::spell;
use crate::client::{ToolCall, tools};
use crate::pattern::name;
use crate::policy::Rule;
use crate::table::Target;

pub fn lower(rule: &Rule, server: &str, tool: &str) -> Lowered {
    if tool != "*" {
        return Lowered::whole(vec![tools::mcp_name(server, tool)]);
    }
    let server = tools::mcp_spelling(server);
    let lowered = Lowered::whole(vec![[tools::MCP_PREFIX, &server].concat()]);
    if !rule.effect.restricts() {
        return lowered;
    }
    // A rule on a server leaves its resources open: they are read through built-in tools.
    let is_excepted =
        |tool| rule.except.iter().any(|it| matches!(&it.value, Target::Tool(pattern) if name::matches(pattern, tool)));
    let readers = tools::BUILT_IN.iter().filter(|tool| reads_resources(tool) && !is_excepted(tool));
    lowered.with_stand_ins(readers.map(|tool| spell::rule(tool, &format!("server:{server}"))).collect())
}

fn reads_resources(tool: &str) -> bool {
    tools::mcp_resource_name(&ToolCall::new(tool, serde_json::Value::Null)).is_some()
}
