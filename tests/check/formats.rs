//! What each output format prints.

use pepc::source::json::MAX_TOKENS;
use serde_json::json;

use crate::support::Scratch;

const FORMATS: [&str; 4] = ["human", "json", "sarif", "github"];

const FAULTY: &str = r#"{
  "disableBypassPermissionsMode": "disable",
  "cleanupPeriodDays": "30",
  "model": "opus",
  "model": "sonnet",
  "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "/opt/notify" }] }] }
}
"#;

fn faulty() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("managed-settings.json", FAULTY);
    scratch.write("managed-settings.d/10 team,a.json", "{ \"allowManagedHooksOnly\": false }\n");
    scratch
}

#[test]
fn human() {
    insta::assert_snapshot!(faulty().pepc(&["check", "."]));
}

#[test]
fn json() {
    insta::assert_snapshot!(faulty().pepc(&["check", ".", "--format", "json"]));
}

#[test]
fn github() {
    let scratch = faulty();
    scratch.write("managed-settings.d/50%,b:c.json", r#"{"x%0A\n::error::y": 1}"#);
    insta::assert_snapshot!(scratch.pepc(&["check", ".", "--format", "github"]));
}

#[test]
fn sarif() {
    let log = faulty().pepc(&["check", ".", "--format", "sarif"]).exits(1).json();
    let (rules, results) = (&log["runs"][0]["tool"]["driver"]["rules"], &log["runs"][0]["results"]);
    assert_eq!(log["version"], "2.1.0");
    for result in results.as_array().unwrap() {
        assert!(rules.as_array().unwrap().iter().any(|rule| rule["id"] == result["ruleId"]), "{result}");
    }
    insta::assert_snapshot!(format!("{results:#}"));
}

#[test]
fn repeated_findings_are_grouped() {
    let scratch = Scratch::new();
    scratch.write("s.json", "{\n\"a1\": 1,\n\"b2\": 2,\n\"c3\": 3,\n\"d4\": 4\n}");
    insta::assert_snapshot!(scratch.pepc(&["check", "s.json", "--scope", "user"]));
}

#[test]
fn a_minified_file_is_shown_in_excerpts() {
    let scratch = Scratch::new();
    let long = "é".repeat(50_000);
    scratch.write("s.json", format!(r#"{{"language":"{long}","modle":1,"outputStyle":"{long}"}}"#));
    let shown = scratch.pepc(&["check", "s.json", "--scope", "user"]).stdout;
    assert!(shown.len() < 1000 && shown.contains("s.json:1:50016") && shown.contains(r#"","modle":1,"#), "{shown}");
}

#[test]
fn no_format_shows_a_credential() {
    const SECRET: &str = "Zq7Lk2Vw9Xr4Tn6Bp8";
    let rule = format!("Bash(curl -H \"Authorization: Bearer {SECRET}\" * x:*");
    let files = [
        ("managed.json", json!({"env": {"GH_TOKEN": SECRET, "OTEL_LOG_USER_PROMPTS": "1"}, "modle": 1}).to_string()),
        ("rule.json", json!({"permissions": {"deny": [rule, rule]}, "modle": 1}).to_string()),
        ("typed.json", json!({"env": format!("GH_TOKEN={SECRET}")}).to_string()),
        ("header.json", json!({"env": {"H": format!("Authorization=Api-Token {SECRET}")}, "modle": 1}).to_string()),
        ("broken.json", format!("{{\"env\": {{\"GH_TOKEN\": \"{SECRET}\" \"A\": \"1\"}}}}")),
        ("unclosed.json", format!("{{\"env\": {{\"GH_TOKEN\": \"{SECRET}\n}}}}")),
        ("unquoted.json", format!("{{\"env\": {{\"GH_TOKEN\": {SECRET}}}}}")),
        ("twice.json", format!("{{\"env\": {{\"GH_TOKEN\": \"{SECRET}\",\n\"GH_TOKEN\": \"{SECRET}\"}}}}")),
        ("args.json", json!({"hooks": {"Stop": [{"hooks": [{"args": ["--token", SECRET]}]}]}}).to_string()),
        ("policy.kdl", format!("settings {{ env {{ GH_TOKEN \"{SECRET}\" ignore=\"inline-secret\" }}; modle 1 }}")),
    ];
    let scratch = Scratch::new();
    for (name, text) in &files {
        scratch.write(name, text);
        for (format, scope) in FORMATS.into_iter().flat_map(|format| [(format, "managed"), (format, "user")]) {
            let run = scratch.pepc(&["check", name, "--format", format, "--scope", scope]).to_string();
            assert!(run.contains(name) && !run.contains(&SECRET[..6]) && !run.contains(&SECRET[12..]), "{run}");
        }
    }
}

#[test]
fn a_long_run_of_near_credentials_is_read_once_and_hides_no_real_one() {
    for unit in ["token=$", "Bearer%20$", "eyJ.", "hooks.slack.com/services/"] {
        let text = format!("{} GH_TOKEN=Zq7Lk2Vw9Xr4", unit.repeat(50_000));
        let found = pepc::source::secrecy::credential::find(&text);
        assert_eq!(&text[found.last().unwrap().range.clone()], "Zq7Lk2Vw9Xr4");
    }
}

#[test]
fn no_format_lets_a_file_act_on_the_terminal() {
    let scratch = Scratch::new();
    scratch.write("s.json", "{\"a\\u001b]0;x\\u0007\": 1, \"b\u{202e}\u{9b}\": 2} // \u{1b}[2J\r\u{8}");
    for format in FORMATS {
        let run = crate::support::Run::of(
            scratch.command(&["check", "s.json", "--format", format]).env("CLICOLOR_FORCE", "1"),
            "",
        );
        for active in ["\u{1b}]", "\u{1b}[2J", "\u{7}", "\u{8}", "\u{9b}", "\r", "\u{202e}"] {
            assert!(run.stdout.contains("s.json") && !run.stdout.contains(active), "{format}: {:?}", run.stdout);
        }
    }
}

#[test]
fn explain_shows_no_credential() {
    const SECRET: &str = "Zq7Lk2Vw9Xr4Tn6Bp8";
    let scratch = Scratch::new();
    let rules = [format!("Bash(deploy --token={SECRET} *)"), format!("Bash(deploy --token={SECRET} now)")];
    scratch.write("s.json", json!({"permissions": {"allow": rules}}).to_string());
    for format in ["human", "json"] {
        let line = format!("deploy --token={SECRET} now");
        let shown = scratch.pepc(&["explain", "s.json", "--run", &line, "--format", format]).exits(0).stdout;
        assert!(shown.contains("--token=[hidden]") && !shown.contains(SECRET), "{shown}");
    }
}

#[test]
fn a_long_group_is_cut_short_only_for_people() {
    let scratch = Scratch::new();
    scratch.write("s.json", json!({"permissions": {"deny": vec![0; 300]}}).to_string());
    let shown = scratch.pepc(&["check", "s.json", "--scope", "user"]).stdout;
    assert!(shown.contains("… and 99, which") && shown.contains("300 errors"), "{shown}");
    assert_eq!(crate::findings(&scratch, &["s.json", "--scope", "user"]).len(), 300);
}

#[test]
fn a_file_with_too_many_values_is_refused() {
    let scratch = Scratch::new();
    for (values, code) in [(MAX_TOKENS / 2 - 3, "unknown-setting"), (MAX_TOKENS / 2, "syntax")] {
        scratch.write("s.json", json!({"x": vec![0; values]}).to_string());
        assert_eq!(crate::places(&scratch, &["s.json", "--scope", "user"]), [format!("s.json {code}")]);
    }
}
