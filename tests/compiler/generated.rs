//! Files in this repo that pepc itself makes.

use pepc::compile::{self, config::Config};
use pepc::policy::packs;

use crate::support::{OWN_BUILD, Run, STATE_VARIABLE, Scratch, assert_generated, project_path};

#[test]
fn the_example_output_is_current() {
    let args: &[&str] = if std::env::var_os("PEPC_UPDATE").is_some() { &["build"] } else { &["build", "--check"] };
    let run = Run::of(Scratch::new().command(args).current_dir(project_path("")), "").exits(0);
    assert_eq!(run.stderr, "", "the example policies have findings");
}

#[test]
fn every_policy_in_the_repo_is_formatted() {
    Run::of(Scratch::new().command(&["fmt", "--check", "policies", "src"]).current_dir(project_path("")), "").exits(0);
}

#[test]
fn every_pack_is_free_of_findings_and_passes_its_own_tests() {
    for name in packs::names() {
        let scratch = Scratch::with_policy(&format!("use \"std:{name}\""));
        scratch.pepc(&["check", "--strict"]).exits(0);
        scratch.pepc(&["test", &format!("std:{name}")]).exits(0);
    }
}

#[test]
fn the_list_of_packs_is_current() {
    let mut page = "# Packs

`use \"std:NAME\"` includes a pack that is built into the binary. A profile can add to it, and lift any of its rules with
`waive \"id\" reason=\"…\"`. `pepc test std:NAME` runs a pack's own tests. The sources are in
[`src/policy/packs`](../src/policy/packs); this page is generated from them.
"
    .to_owned();
    for name in packs::names() {
        let source = packs::pack(name).unwrap();
        let about: Vec<&str> = source.text.lines().map_while(|line| line.strip_prefix("// ")).collect();
        page += &format!("\n## std:{name}\n\n{}\n\n| Id | Effect | Reason |\n|---|---|---|\n", about.join("\n"));
        let policy = compile::translate(&source, &Config::default(), &|_| unreachable!()).unwrap().remove(0).policy;
        for rule in policy.all_rules() {
            assert!(rule.is_named, "{} has no id", rule.id);
            page += &format!("| `{}` | {} | {} |\n", rule.id, rule.effect, rule.reason.as_ref().unwrap());
        }
        for redaction in policy.redactions() {
            page += &format!("| `{}` | redact | Removed from tool output. |\n", redaction.id);
        }
    }
    assert_generated("docs/packs.md", &page);
}

fn schema(name: &str) -> jsonschema::Validator {
    jsonschema::validator_for(&Scratch::new().pepc(&["schema", name]).exits(0).json()).unwrap()
}

#[test]
fn the_schemas_are_current() {
    let refusal = Scratch::new().pepc(&["schema", "none"]).exits(2).stderr;
    let names = refusal.split("possible values: ").nth(1).unwrap().split(']').next().unwrap().split(", ");
    for name in names {
        assert_generated(
            &format!("schemas/{name}.schema.json"),
            &Scratch::new().pepc(&["schema", name]).exits(0).stdout,
        );
    }
}

#[test]
fn what_pepc_writes_fits_its_schemas() {
    let scratch = Scratch::new();
    scratch.pepc(&["init"]).exits(0);
    scratch.pepc(&["build"]).exits(0);
    scratch.write("old.json", r#"{"permissions": {"deny": ["Bash(a:* b)", "Bash(scp *)"]}}"#);
    scratch.pepc(&["install", OWN_BUILD, "--root", "host"]).exits(0);
    let event = r#"{"hook_event_name": "PreToolUse", "cwd": "/repo", "tool_name": "Bash", "tool_input": {"command": "cat .env"}}"#;
    Run::of(
        scratch
            .command(&["hook", "--table", "out/default/linux/pep-table.json"])
            .env(STATE_VARIABLE, scratch.path("state")),
        event,
    );
    let log = crate::tree(&scratch.path("")).into_iter().find(|(name, _)| name.ends_with(".jsonl")).unwrap().1;

    let json = |args: &[&str]| scratch.pepc(&[args, &["--format", "json"]].concat()).json();
    let documents = [
        ("table", scratch.read_json("out/default/linux/pep-table.json")),
        ("managed-settings", scratch.read_json("out/default/windows/managed-settings.json")),
        ("config", toml::from_str(&scratch.read("pepc.toml")).unwrap()),
        ("audit", serde_json::from_slice(&log).unwrap()),
        ("check", json(&["check", "old.json"])),
        ("explain", json(&["explain", "policies/default.kdl", "--run", "git push -f"])),
        ("diff", json(&["diff", "old.json", "policies/default.kdl"])),
        ("doctor", json(&["doctor", "--root", "host"])),
    ];
    for (name, document) in documents {
        let validator = schema(name);
        assert_eq!(
            validator.iter_errors(&document).map(|error| error.to_string()).collect::<Vec<_>>(),
            [""; 0],
            "{name}"
        );
        assert!(!validator.is_valid(&serde_json::json!([])), "{name} accepts anything");
    }
}

#[test]
fn completions_offer_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Scratch::new().pepc(&["completions", shell]).exits(0).stdout.contains("doctor"), "{shell}");
    }
}
