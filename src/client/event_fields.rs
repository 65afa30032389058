//! The fields of the events that a rule can stop: those that the measured client sent, and the optional ones
//! that it documents. A final `.*` stands for keys of a tool's or a server's own choosing.

use super::events::{AFTER_BATCH, AFTER_CALL, BEFORE_CALL, BEFORE_PROMPTING, USER_PROMPT};

const COMMON: &str = "hook_event_name session_id prompt_id transcript_path cwd scratchpad_dir permission_mode \
    agent_id agent_type model effort.* context_window.*";
const CALL: &str = "tool_name tool_input.* tool_use_id mcp_server.name mcp_server.source";

/// The values of `permission_mode`.
pub const MODES: [&str; 6] = ["default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"];

/// Each as a dotted path. `None` for an event that no rule can stop.
pub fn of(event: &str) -> Option<Vec<&'static str>> {
    let own: &[&str] = match event {
        BEFORE_CALL => &[CALL],
        BEFORE_PROMPTING => &[CALL, "permission_suggestions.*"],
        "PreSkillShellCommand" => &[CALL, "command_name command_source invoked_by"],
        AFTER_CALL => &[CALL, "tool_response.* duration_ms"],
        AFTER_BATCH => {
            &["tool_calls.tool_name tool_calls.tool_input.* tool_calls.tool_use_id tool_calls.tool_response.*"]
        }
        "ConfigChange" => &["source file_path"],
        USER_PROMPT => &["prompt source session_title"],
        "UserPromptExpansion" => &["prompt expansion_type command_name command_args command_source"],
        "PreCompact" => &["trigger custom_instructions"],
        "PreModelSwitch" => &[
            "from_model to_model requested_model source context_tokens",
            "prompt_cache_warm cache_ttl estimated_cache_write_usd pricing.*",
        ],
        "TaskCreated" | "TaskCompleted" => &["task_id task_subject task_description teammate_name team_name"],
        "TeammateIdle" => &["teammate_name team_name"],
        "Elicitation" => &["mcp_server_name elicitation_id mode message url requested_schema.*"],
        "ElicitationResult" => &["mcp_server_name elicitation_id mode action content.*"],
        _ => return None,
    };
    Some(own.iter().chain([&COMMON]).flat_map(|names| names.split_whitespace()).collect())
}

/// Whether `path` leads to `field`, to an object around it, or into it where its keys are open.
pub fn reaches(path: &str, field: &str) -> bool {
    let is_below = |inner: &str, outer: &str| inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('.'));
    let is_inside = field.strip_suffix(".*").is_some_and(|open| is_below(path, open));
    !path.split('.').any(|key| matches!(key, "" | "*")) && (path == field || is_below(field, path) || is_inside)
}
