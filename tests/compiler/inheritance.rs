use serde_json::json;

use crate::support::Scratch;
use crate::{errors, settings};

/// A profile that uses the parts `a` and `b`, in that order.
fn repo(a: &str, b: &str, profile: &str) -> Scratch {
    let scratch = Scratch::with_policy(&format!("use \"./parts/a.kdl\" \"parts/../parts/b.kdl\"\n{profile}"));
    scratch.write("policies/parts/a.kdl", a).write("policies/parts/b.kdl", b);
    scratch
}

fn models(a: &str, b: &str, profile: &str) -> serde_json::Value {
    let scratch = repo(a, b, profile);
    scratch.pepc(&["build"]).exits(0);
    settings(&scratch, "linux")["availableModels"].take()
}

#[test]
fn a_file_replaces_or_extends_what_it_inherits() {
    let (set, extend) = (
        |model| format!("settings {{ availableModels \"{model}\" }}"),
        |model| format!("settings {{ availableModels \"{model}\" extend=#true }}"),
    );
    assert_eq!(models(&set("a"), "", &set("p")), json!(["p"]));
    assert_eq!(models(&set("a"), "", &extend("p")), json!(["a", "p"]));
    assert_eq!(models(&set("a"), &set("a"), ""), json!(["a"]));
    assert_eq!(models(&set("a"), &set("b"), &set("p")), json!(["p"]));
    assert_eq!(models(&extend("a"), &set("b"), ""), json!(["b", "a"]));
    assert_eq!(models(&set("a"), &format!("use \"./a.kdl\"\n{}", set("b")), ""), json!(["b"]));
}

#[test]
fn conflicts_and_final_things() {
    let (model, final_model) = (r#"settings { model "a" }"#, r#"settings { model "a" final=#true }"#);
    let (rule, final_rule) =
        (r#"deny "r" { run "rm *" { with "-r" } }"#, r#"deny "r" final=#true { run "rm *" { with "-r" } }"#);
    let no_hook = r#"pep #false; ignore "unenforceable-rule" reason="x""#;
    let cases = [
        (model, r#"settings { model "b" }"#, "", true),
        ("pep default=ask", "pep default=deny", "", true),
        ("pep default=ask", "pep unsure=deny", "", false),
        (model, "", r#"settings { model "b" }"#, false),
        (final_model, "", r#"settings { model "b" }"#, true),
        (final_model, "", model, false),
        (final_model, "", r#"platform "windows" { settings { model "b" } }"#, true),
        (
            r#"settings { availableModels "a" final=#true }"#,
            "",
            r#"settings { availableModels "b" extend=#true }"#,
            true,
        ),
        (r#"settings { env final=#true { A "1" } }"#, "", r#"settings { env { B "2" } }"#, true),
        (r#"settings final=#true { env { A "1" } }"#, "", r#"settings { env { B "2" } }"#, false),
        ("pep default=deny final=#true", "", "pep default=client", true),
        ("pep default=deny final=#true", "", "pep mode=monitor", true),
        ("pep default=deny final=#true", "", "pep unsure=deny", false),
        ("pep default=deny final=#true", "", r#"settings { disableAllHooks #true ignore="hook-fails-open" }"#, true),
        ("audit final=#true", "", r#"audit path="/dev/null""#, true),
        ("audit final=#true", "", "pep #false", true),
        ("audit final=#true", "", "pep mode=monitor", false),
        ("audit #false final=#true", "", "pep #false", false),
        (r#"settings { env { A "1" final=#true } }"#, "", r#"settings { env "" ignore="wrong-type" }"#, true),
        (r#"settings { env { A "1" } }"#, "", r#"settings { env "" ignore="wrong-type" }"#, false),
        (r#"settings { env { B "2" } }"#, r#"settings { env final=#true { A "1" } }"#, "", true),
        (r#"settings { permissions { deny "WebSearch" final=#true } }"#, "", "pep mode=monitor", true),
        (
            r#"deny "r" final=#true { native "Read(*.pem)" }"#,
            "",
            r#"deny ignore="dead-rule" { native "Read(!a.pem)" }"#,
            true,
        ),
        (r#"deny "r" final=#true { read "*.pem" }"#, "", r#"deny { native "Read(*.key)" "Read(!a.key)" }"#, false),
        (rule, "", rule, true),
        (rule, "", r#"waive "r" reason="x""#, false),
        (rule, "", r#"waive "q" reason="x""#, true),
        (final_rule, "", r#"waive "r" reason="x""#, true),
        (rule, "", "pep mode=monitor", false),
        (final_rule, "", "pep mode=monitor", true),
        (rule, "", no_hook, false),
        (final_rule, "", no_hook, true),
        (final_rule, "", r#"settings { disableAllHooks #true ignore="hook-fails-open" }"#, true),
        (r#"deny "r" final=#true { fetch "a.com" }"#, "", "pep #false", false),
        (r#"platform "windows" { deny "r" { run "reg *" } }"#, "", r#"waive "r" reason="x""#, false),
        (r#"allow "r" { run "ls" }"#, "", r#"waive "r" reason="x" until="2099-01-01""#, true),
    ];
    for (a, b, profile, conflicts) in cases {
        let expected = if conflicts { vec!["policy-conflict"] } else { vec![] };
        assert_eq!(errors(&repo(a, b, profile)), expected, "{a} | {b} | {profile}");
    }
}

#[test]
fn a_conflict_shows_both_files() {
    let scratch = repo(
        r#"deny "r" final=#true { run "scp *" }; settings { model "a" }"#,
        r#"settings { model "b" }"#,
        r#"waive "r" reason="x""#,
    );
    insta::assert_snapshot!(scratch.pepc(&["build"]));
}

#[test]
fn a_waived_rule_is_not_lowered_and_every_clear_date_is_the_same_day() {
    for date in ["2027-03-01", "2027/3/1", "2027.03.01", "1 March 2027", "Mar 1, 2027"] {
        let scratch = repo(r#"deny "r" { run "scp *" }"#, "", &format!(r#"waive "r" reason="x" until="{date}""#));
        scratch.pepc(&["build"]).exits(0);
        assert_eq!(settings(&scratch, "linux")["permissions"].get("deny"), None);
        assert_eq!(
            scratch.read_json("out/default/linux/pep-table.json")["rules"][0]["waiver"]["until"],
            "2027-03-01",
            "{date}"
        );
    }
    for date in ["01/03/2027", "27-03-01", "2027-02-30", "soon"] {
        assert_eq!(
            errors(&repo(r#"deny "r" { run "scp *" }"#, "", &format!(r#"waive "r" reason="x" until="{date}""#))),
            ["syntax"],
            "{date}"
        );
    }
}

#[test]
fn an_expired_waiver_is_reported_by_check_and_not_by_build() {
    let scratch = repo(r#"deny "r" { run "scp *" }"#, "", r#"waive "r" reason="x" until="2020-01-01""#);
    assert_eq!(scratch.pepc(&["build"]).exits(0).stderr, "");
    assert_eq!(
        scratch.pepc(&["check", "--strict", "--format", "json"]).exits(1).json()["diagnostics"][0]["code"],
        "expired-waiver"
    );
}

#[test]
fn platform_blocks_apply_at_any_depth_and_override_their_file() {
    let scratch = Scratch::built(
        r#"settings { model "all"; platform "macos" "windows" { model "desktop" } }
        deny "r" { fetch "a.com"; platform "linux" { fetch "b.com" } }
        on "PreCompact" { deny { platform "linux" { field "trigger" regex="auto" } } }"#,
    );
    let (linux, macos) = (settings(&scratch, "linux"), settings(&scratch, "macos"));
    assert_eq!((&linux["model"], &macos["model"]), (&json!("all"), &json!("desktop")));
    assert_eq!(linux["permissions"]["deny"], json!(["WebFetch(domain:a.com)", "WebFetch(domain:b.com)"]));
    assert_eq!(macos["permissions"]["deny"], json!(["WebFetch(domain:a.com)"]));
    assert_eq!(scratch.read_json("out/default/macos/pep-table.json")["events"], json!([{ "event": "PreCompact" }]));
}

#[test]
fn a_bad_use_names_its_cause() {
    let scratch = repo(r#"use "./b.kdl" "./gone.kdl""#, r#"use "./a.kdl""#, r#"use "std:secret""#);
    insta::assert_snapshot!(scratch.pepc(&["build"]));
}
