//! What a profile may and may not do beside a part's final things.

use crate::errors;
use crate::support::{Scratch, project_path};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(project_path(&format!("tests/fixtures/final/{name}.kdl"))).unwrap()
}

fn conflicts(base: &str, profile: &str) -> usize {
    let scratch = Scratch::new();
    scratch.write("policies/parts/base.kdl", base);
    scratch.write("policies/default.kdl", format!("use \"./parts/base.kdl\"\n{profile}"));
    let errors = errors(&scratch);
    assert!(!errors.contains(&"syntax".to_owned()), "{profile}");
    errors.iter().filter(|code| *code == "policy-conflict").count()
}

fn hook(event: &str, matcher: &str) -> String {
    let handler = r#"- type="command" command="/opt/team/hook""#;
    format!(r#"settings {{ hooks {{ {event} {{ - matcher="{matcher}" {{ hooks {{ {handler} }} }} }} }} }}"#)
}

#[test]
fn each_way_round_is_refused_and_names_both_files() {
    let scratch = Scratch::new();
    for name in ["no-hook", "otel", "url", "xdg", "parts/base", "parts/uploads"] {
        scratch.write(&format!("policies/{name}.kdl"), fixture(name));
    }
    insta::assert_snapshot!(scratch.pepc(&["check"]).exits(1));
    // Its verdicts are still clear, so an old commit that has one can be explained and compared.
    scratch.pepc(&["diff", "policies/url.kdl", "policies/url.kdl"]).exits(0);
}

#[test]
fn variables_and_hooks_that_undo_something_final_are_refused_and_others_are_not() {
    let base = fixture("parts/base");
    let variable = |name: &&str| format!("settings {{ env {{ {name} \"x\" }} }}");
    let undoing = [
        "HOME",
        "LocalAppData",
        "OTEL_EXPORTER_OTLP_METRICS_ENDPOINT",
        "OTEL_SDK_DISABLED",
        "OTEL_LOGS_EXPORT_INTERVAL",
        "claude_code_enable_telemetry",
        "LD_PRELOAD",
        "CLAUDE_PROJECT_DIR",
        "CLAUDE_CODE_SHELL_PREFIX",
    ];
    let others = [hook("PreToolUse", "Bash"), hook("PermissionRequest", ""), hook("PostToolUse", "Read")];
    let helper = r#"settings { policyHelper { path "/opt/team/policy" } }"#.to_owned();
    for profile in undoing.iter().map(variable).chain(others).chain([helper]) {
        assert_eq!(conflicts(&base, &profile), 1, "{profile}");
    }
    let harmless = ["EDITOR", "OTEL_RESOURCE_ATTRIBUTES", "XDG_CACHE_HOME", "HTTPS_PROXY"];
    for profile in harmless.iter().map(variable).chain([hook("Stop", ""), hook("PostToolUse", "Edit|Write")]) {
        assert_eq!(conflicts(&base, &profile), 0, "{profile}");
    }
}

#[test]
fn a_final_thing_relies_on_what_its_own_file_arrives_at() {
    let rule = r#"deny "r" final=#true { run "scp *" }"#;
    let (url, other_url) = (r#"pep url="https://a.example.com/""#, r#"pep url="https://b.example.com/""#);
    let floor = |version| format!("settings {{ requiredMinimumVersion \"{version}\" }}");
    let (locked, unlocked) = ("settings { allowManagedHooksOnly #true }", "settings { allowManagedHooksOnly #false }");
    let state = r#"settings { env { XDG_STATE_HOME "/x" } }"#;
    let allow_list = r#"settings { permissions { allow "WebSearch" final=#true } }"#;
    let conditional = r#"deny final=#true { fetch "a.com"; unless { env "CI" "*" } }"#;
    let cases: [(&[&str], &str, usize); 26] = [
        (&[rule, url], url, 0),
        (&[rule, url], other_url, 1),
        (&[url], other_url, 0),
        (&[rule], r#"platform "macos" { pep #false }"#, 1),
        (&[rule, "pep #false"], "pep #false", 0),
        (&[rule, "pep unsure=deny"], "pep unsure=ask", 1),
        (&[rule], "pep unsure=deny default=client", 0),
        (&[rule, locked], unlocked, 1),
        (&[rule, &floor("2.1.358")], &floor("2.1.300"), 1),
        (&[rule, &floor("2.1.358")], &floor("2.1.340"), 0),
        (&[conditional], r#"settings { env { CI "1" } }"#, 1),
        (&[conditional], "pep #false", 1),
        (&[conditional], state, 0),
        (&["sandbox final=#true"], "sandbox #false", 1),
        (&["sandbox final=#true"], "sandbox network=open", 1),
        (&["sandbox final=#true"], r#"sandbox { exclude "docker *" }"#, 1),
        (&["sandbox final=#true"], r#"sandbox { connect "a.com" }"#, 0),
        (&[rule, "sandbox"], "sandbox #false", 1),
        (&[rule, "sandbox"], "settings { sandbox { allowUnsandboxedCommands #true } }", 1),
        (&[rule], r#"sandbox { exclude "docker *" }"#, 0),
        (&[rule], state, 0),
        (&[r#"audit path="/var/log/pepc.jsonl" final=#true"#], state, 0),
        (&["audit final=#true", state], state, 0),
        (&[r#"deny final=#true { fetch "a.com" }"#], url, 0),
        (&[allow_list], r#"allow { run "ls" }"#, 1),
        (&[allow_list], r#"deny { run "ls" }"#, 0),
    ];
    for (base, profile, expected) in cases {
        assert_eq!(conflicts(&base.join("\n"), profile), expected, "{base:?} | {profile}");
    }
}
