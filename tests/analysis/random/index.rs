//! The table's index, against trying each rule by itself.

use pepc::client::{CallContext, Platform, ToolCall};
use pepc::decide;
use pepc::table::Table;

use super::calls::{Probe, probes};
use super::policies::Policy;
use super::{compiled, for_each_seed, in_force};
use crate::support::project_path;

/// Gives the number of matches. `/repo/linked` leads to `/repo/secrets`, and `~/.ssh` to `/repo/src`.
fn assert_nothing_is_passed_over<'c>(table: &Table, calls: impl Iterator<Item = &'c ToolCall>, case: &str) -> usize {
    const LINKS: [(&str, &str); 2] = [("/repo/linked", "/repo/secrets"), ("/home/dev/.ssh", "/repo/src")];
    let resolve_link =
        &|path: &str| LINKS.iter().find_map(|(near, far)| Some(format!("{far}{}", path.strip_prefix(near)?)));
    let places = [CallContext::example(), CallContext { resolve_link, has_links: true, ..CallContext::example() }];
    let stored = Table::from_json(table.to_json().as_bytes()).unwrap();
    let mut matches = 0;
    for (call, place) in calls.flat_map(|call| places.iter().map(move |place| (call, place))) {
        let Ok(candidates) = decide::candidates(&stored, call, place) else { continue };
        for rule in &table.rules {
            let is_match = decide::rule_matches(table, rule, call, place).unwrap() != Some(false);
            assert!(!is_match || candidates.contains(&rule), "{case}\n`{}` is passed over for {call:?}", rule.id);
            matches += usize::from(is_match);
        }
    }
    assert_eq!(&stored, table, "{case}");
    matches
}

#[test]
fn no_random_rule_is_passed_over() {
    let matches = for_each_seed(2, |rng, seed| {
        let policy = Policy::random(rng);
        let Some(table) = in_force(&policy, &policy.to_string()).and_then(|it| it.table) else { return 0 };
        let calls = probes().iter().filter_map(|probe| if let Probe::Call(call) = probe { Some(call) } else { None });
        assert_nothing_is_passed_over(&table, calls, &format!("{seed}\n{policy}"))
    });
    assert!(matches.iter().sum::<usize>() > 1000);
}

#[test]
fn no_rule_of_the_packs_is_passed_over() {
    let path = project_path("policies/default.kdl").display().to_string();
    let table = compiled(&path, &std::fs::read_to_string(&path).unwrap(), Platform::Macos).unwrap().table.unwrap();
    let cases = std::fs::read_to_string(project_path("tests/fixtures/matching/starter-calls.jsonl")).unwrap();

    let calls: Vec<ToolCall> = cases.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(assert_nothing_is_passed_over(&table, calls.iter(), "the packs") > 100);
    let tried = decide::candidates(&table, &ToolCall::run("git status"), &CallContext::example()).unwrap();
    assert!(tried.len() * 5 < table.rules.len(), "{} rules are tried", tried.len());
}

#[test]
fn no_path_is_passed_over_through_a_link_or_a_tree() {
    let starts = ["~/.ssh", "./linked", "~/.ssh/My Keys", "~/.ssh/a;b", "~/.ssh/a\"b", "./linked/É", "/repo/linked/X"];
    let ends = ["", "/**", "/*.key", "/{one,two}/**", "/**/deep"];
    let patterns = starts.iter().flat_map(|start| ends.map(|end| format!("{start}{end}")));
    let rules = patterns.flat_map(|pattern| ["read", "edit"].map(|kind| format!("ask {{ {kind} {pattern:?}; }}\n")));
    let policy = format!("pep default=client\n{}", rules.collect::<String>());
    let table = compiled("p.kdl", &policy, Platform::Linux).unwrap().table.unwrap();

    let folders = ["/", "/home", "~", "/repo", "/repo/src", "/repo/secrets", "/repo/.claude/worktrees/w"];
    let names = ["", "/My Keys/a.key", "/a;b/one/x", "/a\"b/x/deep", "/é", "/X/two", "/a.key"];
    let paths = folders.iter().flat_map(|folder| names.map(|name| format!("{folder}{name}")));
    let search = |path: &str| ToolCall::new("Grep", serde_json::json!({ "pattern": "x", "path": path }));
    let calls: Vec<ToolCall> = paths
        .flat_map(|path| {
            [ToolCall::read(&path), ToolCall::edit(&path), search(&path), ToolCall::run(&format!("rm -r '{path}'"))]
        })
        .collect();
    let matches = assert_nothing_is_passed_over(&table, calls.iter(), "paths");
    assert!(matches > 300, "{matches}");

    let elsewhere = decide::candidates(&table, &search("/srv/data"), &CallContext::example()).unwrap();
    assert!(elsewhere.len() * 4 < table.rules.len(), "{} rules are tried", elsewhere.len());
}
