//! Files in this repo that pepc itself makes.

use pepc::compile::{self, config::Config};
use pepc::policy::packs;

use crate::support::{Run, Scratch, assert_generated, project_path};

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
