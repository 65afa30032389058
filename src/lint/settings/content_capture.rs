use crate::lint::{Example, Lint, Subject};
use crate::source::{Code, Diagnostic, Node, Value};

pub const LINT: Lint = Lint {
    code: Code::ContentCapture,
    summary: "Telemetry or an audit log that records prompts or tool content",
    explanation: "\
`OTEL_LOG_USER_PROMPTS` sends every prompt to your telemetry collector. Prompts, commands and files
hold source code, personal data and sometimes a credential. This lint reports each switch that
copies them to a collector or a log.

If you mean to record them and people know it, accept the finding with a reason.",
    bad: Example::Json(r#"{ "env": { "CLAUDE_CODE_ENABLE_TELEMETRY": "1", "OTEL_LOG_USER_PROMPTS": "1" } }"#),
    good: Example::Json(r#"{ "env": { "CLAUDE_CODE_ENABLE_TELEMETRY": "1" } }"#),
    check,
};

/// Each variable, and what it records.
const SWITCHES: [(&str, &str); 5] = [
    ("OTEL_LOG_USER_PROMPTS", "the text of every prompt"),
    ("OTEL_LOG_ASSISTANT_RESPONSES", "the text of the model's answers"),
    ("OTEL_LOG_TOOL_DETAILS", "every tool call's commands, paths and arguments"),
    ("OTEL_LOG_TOOL_CONTENT", "every tool's input and output, file contents included"),
    ("OTEL_LOG_RAW_API_BODIES", "whole conversations"),
];

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let telemetry = SWITCHES.iter().filter_map(|(name, content)| {
        let switch = subject.settings.get("env")?.member(name).filter(|switch| is_set(&switch.node))?;
        let finding =
            Diagnostic::new(LINT.code, switch.key.span.clone(), format!("`{name}` makes telemetry record {content}"));
        Some(finding.help("remove it, unless the people concerned know and the records are protected"))
    });
    let audit = subject.policy.and_then(|policy| policy.audit.as_ref()).filter(|audit| audit.content).map(|audit| {
        Diagnostic::new(
            LINT.code,
            audit.span.clone(),
            "the decision log will hold commands, paths and prompts, on disk",
        )
        .help("remove `content=#true`, unless the people concerned know and the log is protected")
    });
    telemetry.chain(audit).collect()
}

fn is_set(node: &Node) -> bool {
    match &node.value {
        Value::String(text) => {
            ["1", "true", "yes", "on"].iter().any(|on| text.trim().eq_ignore_ascii_case(on))
                || text.starts_with("file:")
        }
        Value::Number(number) => number.as_f64() == Some(1.0),
        other => matches!(other, Value::Bool(true)),
    }
}
