//! Every command agrees on which hook is pepc's, and on how a matcher reads.

use serde_json::json;

use crate::support::Scratch;

#[test]
fn a_build_with_a_renamed_binary_and_table_passes_its_own_check() {
    let scratch = Scratch::with_policy(r#"deny { run "git push --force *" }"#);
    let config = "platforms = [\"linux\"]\n[install.linux]\nbinary = \"/opt/guard\"\ntable = \"/etc/guard.json\"\n";
    scratch.write("pepc.toml", config).pepc(&["build"]).exits(0);
    scratch.pepc(&["check", "--strict", "out/default/linux/managed-settings.json"]).exits(0);
}

#[test]
fn reordering_the_names_in_a_matcher_is_no_change() {
    let scratch = Scratch::new();
    let differs = |old: &str, new: &str| {
        for (file, matcher) in [("old.json", old), ("new.json", new)] {
            let group = json!({ "matcher": matcher, "hooks": [{ "type": "command", "command": "/opt/guard" }] });
            scratch.write(file, json!({ "hooks": { "PreToolUse": [group] } }).to_string());
        }
        scratch.pepc(&["diff", "old.json", "new.json", "--fail-on", "change"]).code != 0
    };
    assert!(!differs("mcp__my-srv__a|Bash", "Bash|mcp__my-srv__a"));
    assert!(!differs("Edit, Write", "Write|Edit"));
    assert!(differs("mcp__my-srv__a|Bash", "Bash"));
}
