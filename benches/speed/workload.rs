//! Policies of any size, said the same way to pepc and to longline, and events to try them with.

use serde_json::{Value, json};

pub const LOCKS: &str = r#"
settings {
    allowManagedHooksOnly #true
    requiredMinimumVersion "2.1.358"
    permissions { disableBypassPermissionsMode "disable" }
}
"#;

/// A program, its subcommand, and the flag that makes it dangerous.
fn rules(count: usize) -> impl Iterator<Item = [String; 3]> {
    let real = [
        ["git", "push", "--force"],
        ["git", "reset", "--hard"],
        ["terraform", "apply", "-auto-approve"],
        ["kubectl", "delete", "--all"],
        ["npm", "publish", "--force"],
        ["docker", "run", "--privileged"],
    ];
    let made_up = (0..).map(|n| [format!("tool{}", n / 5), format!("verb{}", n % 5), "--force".to_owned()]);
    real.into_iter().map(|rule| rule.map(str::to_owned)).chain(made_up).take(count)
}

pub fn policy(rule_count: usize) -> String {
    let rule = |[program, verb, flag]: [String; 3]| {
        format!(
            "deny \"{program}-{verb}\" reason=\"Not here.\" {{ run \"{program} {verb} *\" {{ with \"{flag}\" }} }}\n"
        )
    };
    format!("pep default=client\n{LOCKS}{}", rules(rule_count).map(rule).collect::<String>())
}

pub fn longline_rules(rule_count: usize) -> String {
    let rule = |[program, verb, flag]: [String; 3]| {
        let matcher = format!("{{command: {program}, args: {{any_of: [{verb}]}}, flags: {{any_of: [\"{flag}\"]}}}}");
        format!("  - {{id: {program}-{verb}, level: critical, decision: deny, reason: Not here., match: {matcher}}}\n")
    };
    let rules: String = rules(rule_count).map(rule).collect();
    format!("version: 1\ndefault_decision: allow\nsafety_level: high\nallowlists: {{commands: []}}\nrules:\n{rules}")
}

/// A captured event with one field replaced.
pub fn event(name: &str, field: &str, value: Value) -> String {
    let path = format!("{}/tests/fixtures/events/{name}.json", env!("CARGO_MANIFEST_DIR"));
    let mut event: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    event[field] = value;
    event.to_string()
}

pub fn call(tool: &str, input: Value) -> String {
    let mut event: Value = serde_json::from_str(&event("PreToolUse", "tool_input", input)).unwrap();
    event["tool_name"] = tool.into();
    event.to_string()
}

pub fn bash(command: &str) -> String {
    call("Bash", json!({ "command": command }))
}

pub const HARMLESS: &str = "git status --short && cargo test -q 2>&1 | tail -n 20";
pub const FORBIDDEN: &str = "git push --force origin main";
