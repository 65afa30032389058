//! `shadow`, `file`, `sandbox` and narrow waivers, from the policy to the table.

use std::path::Path;

use pepc::compile::{self, config::Config};
use pepc::policy::{Network, Policy};
use pepc::source::Source;
use serde_json::json;

use crate::errors;
use crate::support::{OWN_BUILD, Scratch};

const TABLE: &str = "out/default/linux/pep-table.json";

fn resolved(profile: &str, part: &str) -> Policy {
    let source = Source::new("p.kdl", format!("use \"part.kdl\"\n{profile}"));
    compile::translate(&source, &Config::default(), &|_: &Path| Ok(part.into())).unwrap().remove(0).policy
}

#[test]
fn a_shadow_may_build_on_its_own_profile_and_changes_no_setting() {
    let policy = r#"pep default=client; deny "r" final=#true { run "scp *" }"#;
    let scratch = Scratch::with_policy(&format!("{policy}\nshadow \"./next/strict.kdl\""));
    scratch.write("policies/next/strict.kdl", r#"use "../default.kdl"; pep default=deny; allow { run "ls *" }"#);
    scratch.pepc(&["build"]).exits(0);
    assert_eq!(crate::settings(&scratch, "linux"), crate::settings(&Scratch::built(policy), "linux"));
    let table = scratch.read_json("out/default/macos/pep-table.json");
    let brief = |table: &serde_json::Value| json!([table["profile"], table["platform"], table["default"]]);
    assert_eq!(brief(&table), json!(["default", "macos", "client"]));
    assert_eq!(brief(&table["shadow"]), json!(["strict", "macos", "deny"]));
    assert_eq!(table["shadow"].get("shadow"), None);
    scratch.pepc(&["install", OWN_BUILD, "--root", "root"]).exits(0);
}

#[test]
fn waivers_for_users_and_times_add_up() {
    let waiver = |waivers: &str| {
        let scratch = Scratch::built(&format!("deny \"r\" {{ run \"scp *\" }}\n{waivers}"));
        assert_eq!(crate::settings(&scratch, "linux")["permissions"].get("deny"), None);
        let mut waiver = scratch.read_json(TABLE)["rules"][0]["waiver"].take();
        json!([waiver["until"].take(), waiver["only"].take()])
    };
    let alice = r#"waive "r" reason="x" until="2099-03-01T23:30:00-01:00" { when { user "alice" } }"#;
    let ends = "2099-03-02T00:30:00Z";
    assert_eq!(waiver(alice), json!(["2099-03-02", [{ "users": ["alice"], "ends": ends }]]));
    assert_eq!(
        waiver(&format!("{alice}\nwaive \"r\" reason=\"x\" until=\"2099-01-01\"")),
        json!(["2099-03-02", [{ "ends": "2099-01-02T00:00:00Z" }, { "users": ["alice"], "ends": ends }]])
    );
    assert_eq!(waiver(&format!("{alice}\nwaive \"r\" reason=\"x\"")), json!([null, null]));
    assert_eq!(waiver(r#"waive "r" reason="x" { when { user "bob" } }"#), json!([null, [{ "users": ["bob"] }]]));
}

#[test]
fn a_sandbox_s_lists_add_up_and_a_profile_can_turn_it_off() {
    let part = r#"sandbox network=ask { connect "a.com"; exclude "docker *" }"#;
    let policy =
        resolved(r#"sandbox { connect "b.com" }; test "t" { deny { program { read "./.env" }; run "a" } }"#, part);
    let sandbox = policy.sandbox.unwrap();
    assert_eq!((sandbox.network, sandbox.connect.len(), sandbox.exclude.len()), (Network::Ask, 2, 1));
    assert!(policy.tests[0].expectations.iter().map(|expectation| expectation.by_program).eq([false, true]));
    assert!(resolved("sandbox #false", part).sandbox.is_none() && resolved("", "").sandbox.is_none());
}

#[test]
fn what_cannot_work_is_refused() {
    let rule = r#"deny "r" owner="Security" control="CC6.1 CC7.2" { run "scp *" }"#;
    let for_alice = r#"waive "r" reason="x" { when { user "alice" } }"#;
    let cases = [
        (r#"shadow "./next/gone.kdl""#.to_owned(), "syntax"),
        (r#"shadow "./next/broken.kdl""#.into(), "syntax"),
        (r#"shadow "./next/plain.kdl"; audit #false"#.into(), "unenforceable-rule"),
        (r#"shadow "./next/plain.kdl"; pep #false"#.into(), "unenforceable-rule"),
        ("audit to=syslog; pep #false".into(), "unenforceable-rule"),
        ("audit to=splunk".into(), "syntax"),
        (r#"file "a.md" from="./next/gone""#.into(), "syntax"),
        (r#"file "../a.md" from="./next/plain.kdl""#.into(), "syntax"),
        (r#"file "/etc/a.md" from="./next/plain.kdl""#.into(), "syntax"),
        (r#"file "Managed-Settings.d/a.json" from="./next/plain.kdl""#.into(), "syntax"),
        (r#"file "a" from="./next/plain.kdl"; file "A/b" from="./next/plain.kdl""#.into(), "policy-conflict"),
        (format!(r#"{rule}; waive "r" reason="x" until="2099-03-01T14:00""#), "syntax"),
        (format!(r#"{rule}; waive "r" reason="x" {{ when {{ branch "main" }} }}"#), "syntax"),
        (format!(r#"{rule}; {for_alice}; pep url="https://a.example.com/""#), "unenforceable-rule"),
        (format!(r#"allow "r" {{ run "ls" }}; {for_alice}"#), "policy-conflict"),
        (r#"sandbox { read "a" }"#.into(), "syntax"),
        (r#"test "t" { deny { program { run "a" } } }"#.into(), "syntax"),
    ];
    for (policy, code) in cases {
        let scratch = Scratch::with_policy(&policy);
        scratch.write("policies/next/broken.kdl", format!("{}\nalow", crate::support::LOCKS));
        scratch.write("policies/next/plain.kdl", crate::support::LOCKS);
        assert_eq!(errors(&scratch), [code], "{policy}");
    }
}
