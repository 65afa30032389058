//! Each spelling gets one finding or none, and `--fix` changes only what is certain.

use pepc::client::rules::RuleSet;
use pepc::client::settings::Scope;
use pepc::client::{CallContext, ToolCall};
use pepc::lint::{self, Subject};
use pepc::source::{Node, Source};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{LOCKS, Scratch};

const LINTS: [&str; 7] =
    ["misplaced-wildcard", "invalid-rule", "dead-rule", "path-anchor", "leaky-deny", "broad-allow", "unknown-tool"];

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    /// The level and the lint.
    finds: Option<String>,
    permissions: Option<Value>,
    policy: Option<String>,
    scope: Option<String>,
    /// The rules or the policy after `--fix`, which must otherwise change nothing.
    fixed: Option<Vec<String>>,
}

impl Case {
    fn file(&self, number: usize) -> String {
        format!("{number}.{}", if self.policy.is_some() { "kdl" } else { "json" })
    }

    fn text(&self) -> String {
        self.policy.as_deref().map_or_else(|| json!({ "permissions": self.permissions }).to_string(), complete)
    }

    fn scope(&self) -> &str {
        self.scope.as_deref().unwrap_or("managed")
    }
}

fn complete(policy: &str) -> String {
    let pep = if policy.starts_with("pep") { "" } else { "pep default=client" };
    format!("{policy}\n{pep}\n{LOCKS}")
}

/// Checks every case, one run for each scope, and gives all the findings of these lints.
fn check_all(cases: &[Case], options: &[&str]) -> (Scratch, Vec<Value>) {
    let scratch = Scratch::new();
    let mut findings = Vec::new();
    for scope in ["managed", "project", "user"] {
        let mut arguments: Vec<String> = ["check", "--format", "json", "--scope", scope].map(String::from).into();
        for (number, case) in cases.iter().enumerate().filter(|(_, case)| case.scope() == scope) {
            scratch.write(&case.file(number), case.text());
            arguments.push(case.file(number));
        }
        let arguments: Vec<&str> = arguments.iter().map(String::as_str).chain(options.iter().copied()).collect();
        findings.append(scratch.pepc(&arguments).json()["diagnostics"].as_array_mut().unwrap());
    }
    findings.retain(|finding| LINTS.contains(&finding["code"].as_str().unwrap()) || finding["code"] == "syntax");
    (scratch, findings)
}

#[test]
fn each_spelling_gets_its_one_finding() {
    let cases: Vec<Case> = crate::fixture("spellings.jsonl");
    let (_, findings) = check_all(&cases, &[]);
    let (mut wrong, mut wording) = (Vec::new(), String::new());
    for (number, case) in cases.iter().enumerate() {
        let mut found = Vec::new();
        for finding in findings.iter().filter(|finding| finding["file"] == case.file(number)) {
            let text = |field: &str| finding[field].as_str().unwrap();
            found.push(format!("{} {}", text("severity"), text("code")));
            wording += &format!("{}\n    {}\n", text("message"), text("help"));
        }
        if found != case.finds.as_slice() {
            wrong.push(format!("{found:?} on {}", case.text().lines().next().unwrap()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    insta::assert_snapshot!(wording);
}

#[test]
fn fixes_are_certain_and_never_revive_a_grant() {
    let cases: Vec<Case> = crate::fixture("spellings.jsonl");
    let (scratch, _) = check_all(&cases, &["--fix"]);
    let is_right = |(number, case): &(usize, &Case)| match (&case.fixed, &case.policy) {
        (None, _) => scratch.read(&case.file(*number)) == case.text(),
        (Some(fixed), Some(_)) => scratch.read(&case.file(*number)) == complete(&fixed[0]),
        (Some(fixed), None) => {
            let lists = scratch.read_json(&case.file(*number))["permissions"].take();
            lists.as_object().unwrap().values().eq([&json!(fixed)])
        }
    };
    let wrong = cases.iter().enumerate().filter(|case| !is_right(case));
    let wrong: Vec<String> = wrong.map(|(number, case)| scratch.read(&case.file(number))).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn random_text_never_crashes_a_lint_or_a_prediction() {
    const TOOLS: [&str; 9] = ["Bash", "Read", "Edit", "WebFetch", "Skill", "Agent", "Write", "mcp__", " é"];
    const PIECES: [&str; 28] = [
        "*", "**", ":*", " ", "/", "\\", "(", ")", "[", "]", "{", "}", ",", "!", "~", ".", "$", "|", "&&", ">", "\"",
        "-", "é", "git ", "rm -", "domain:", "__", "C:",
    ];
    let mut random = fastrand::Rng::with_seed(11);
    let mut text = || (0..random.usize(..6)).map(|_| random.choice(PIECES).unwrap()).collect::<String>();
    let spellings =
        TOOLS.iter().cycle().take(4000).flat_map(|tool| [format!("{tool}({})", text()), format!("{tool}{}", text())]);
    let rules: Vec<String> = spellings.collect();
    for effect in ["allow", "ask", "deny"] {
        let settings = json!({ "permissions": { effect: rules } });
        let node = Node::from_json(&settings, &Source::new("random.json", "").span(0..0));
        let subject = Subject::of_settings(&node, std::slice::from_ref(&node), Scope::Managed);
        for lint in lint::all().filter(|lint| LINTS.contains(&lint.code.into())) {
            assert!((lint.check)(&subject).iter().all(|finding| finding.help.is_some()), "{}", lint.code);
        }
        let set = RuleSet::from_settings(&settings, Scope::Managed);
        for call in [ToolCall::run, ToolCall::read, ToolCall::fetch].iter().cycle().take(600).map(|call| call(&text()))
        {
            let decided = set.predict(&call, &CallContext::example()).rule;
            assert!(decided.is_none_or(|(_, rule)| rules.contains(&rule)));
        }
    }
}
