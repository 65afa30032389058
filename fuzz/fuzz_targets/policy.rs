//! A table with a rule of every kind, for the fuzz targets.

use std::sync::LazyLock;

use pepc::table::{FORMAT_VERSION, Table};
use serde_json::json;

pub static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let table = json!({
        "version": FORMAT_VERSION, "digest": "", "profile": "fuzz", "platform": "linux",
        "default": "deny", "unsure": "ask", "mode": "enforce", "wrappers": ["mise exec --"],
        "rules": [
            { "id": "work", "effect": "allow", "targets": [{ "run": "git *" }, { "edit": "./**" }, { "fetch": "*.rs" }] },
            { "id": "push", "effect": "deny", "targets": [{ "run-with": { "run": "git push *", "with": [["--force", "-f", "+*"]] } }] },
            { "id": "rm", "effect": "deny", "targets": [{ "run": "rm *" }], "except": [{ "run": "rm /tmp/<name>" }] },
            { "id": "keys", "effect": "deny", "targets": [{ "read": ".env*" }, { "read": "~/.ssh/**" }, { "edit": "D:/{a,b}" }] },
            { "id": "tools", "effect": "ask", "targets": [{ "mcp": { "server": "a.b", "tool": "*" } }, { "tool": "Task" }] },
        ],
        "events": [{ "event": "PostToolUse", "redactions": [{ "id": "key", "regex": "AKIA[0-9]+" }] }],
    });
    serde_json::from_value(table).expect("the table is valid")
});
