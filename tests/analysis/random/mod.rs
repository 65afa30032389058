//! Random policies over the whole language, judged by the evaluator on a fixed set of calls and events.
//!
//! `PEPC_EDITS=20000 PEPC_SEED=1 cargo test --release --test analysis random -- --nocapture` searches further.

mod calls;
mod index;
mod policies;

use std::path::Path;

use fastrand::Rng;
use pepc::analysis::diff::{Change, Direction, Topic, compare};
use pepc::client::settings::Scope;
use pepc::client::{CallContext, Platform, Verdict};
use pepc::compile::config::Config;
use pepc::decide::effective_policy::EffectivePolicy;
use pepc::decide::with_facts;
use pepc::source::Source;
use pepc::table::Fact;
use serde_json::{Value, json};

use self::calls::probes;
use self::policies::Policy;
use crate::support::{Scratch, project_path};

fn variable(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |value| value.parse().unwrap())
}

/// One seed for each `share` edits. A failure names its seed, which `PEPC_SEED` then starts from.
fn seeds(share: u64) -> Vec<u64> {
    let first = variable("PEPC_SEED", 0);
    (first..first + variable("PEPC_EDITS", 48).div_ceil(share)).collect()
}

fn for_each_seed<T: Send>(share: u64, case: impl Fn(&mut Rng, &str) -> T + Sync) -> Vec<T> {
    pepc::parallel::side_by_side(&seeds(share), |seed| case(&mut Rng::with_seed(*seed), &format!("seed {seed}")))
}

fn compiled(name: &str, text: &str, platform: Platform) -> Option<EffectivePolicy> {
    let config = Config { platforms: vec![platform], ..Config::default() };
    let read = |path: &Path| std::fs::read(path);
    let build = pepc::compile::translate(&Source::new(name, text), &config, &read).ok()?.remove(0);
    Some(EffectivePolicy::compiled(build.settings, build.table))
}

/// `None` for a policy that has no meaning, such as one that waives a rule which it does not have.
fn in_force(policy: &Policy, text: &str) -> Option<EffectivePolicy> {
    match policy.platform {
        Some(platform) => compiled("p.kdl", text, platform),
        None => Some(EffectivePolicy::new(serde_json::from_str(text).unwrap(), Scope::Managed, None)),
    }
}

/// The first probe whose verdicts, before and after, are `wanted`: today or once waivers have ended, and under
/// several sets of facts where a rule depends on some.
fn moved(old: &EffectivePolicy, new: &EffectivePolicy, wanted: impl Fn(Verdict, Verdict) -> bool) -> Option<String> {
    let tables = json!([old.table, new.table]).to_string();
    let mut days = vec![CallContext::example().today];
    if tables.contains(r#""until""#) {
        days.extend(["2098-06-01", "2100-01-01"].map(|day| day.parse::<jiff::civil::Date>().unwrap()));
    }
    let mut states: Vec<&[&str]> = vec![&[]];
    if tables.contains(r#""if""#) || tables.contains(r#""only""#) {
        states.extend::<[&[&str]; 3]>([
            &["branch=main", "env.STAGE=prod", "agent=Explore", "user=bob"],
            &["branch=release/1", "env.STAGE=prod-eu", "agent=Plan", "kube-context=prod"],
            &["branch=main", "user=alice", "file=./pnpm-lock.yaml"],
        ]);
    }
    let mut situations = days.iter().flat_map(|&today| states.iter().map(move |given| (today, given)));
    situations.find_map(|(today, given)| {
        with_facts(&facts(given), &CallContext { today, ..CallContext::example() }, |context| {
            probes().iter().find_map(|probe| {
                let [from, to] = [old, new].map(|policy| probe.verdict(policy, context));
                (wanted(from, to) && !probe.only_swaps_prompts(from, to))
                    .then(|| format!("{probe:?} goes from {from} to {to} on {today}, given {given:?}"))
            })
        })
    })
}

fn facts(given: &[impl AsRef<str>]) -> Vec<(Fact, String)> {
    let fact = |(name, value): (&str, &str)| match name.strip_prefix("env.") {
        Some(variable) => (Fact::Env(variable.into()), value.into()),
        None => (serde_json::from_value(name.into()).unwrap(), value.into()),
    };
    given.iter().map(|text| fact(text.as_ref().split_once('=').unwrap())).collect()
}

/// Every witness is true, and no probe moves in a direction that is not reported.
fn assert_sound(old: &EffectivePolicy, new: &EffectivePolicy, case: &str) -> Vec<Change> {
    let changes = compare(old, new);
    for change in &changes {
        let Some(call) = &change.witness else { continue };
        let [from, to] = [old, new].map(|policy| {
            with_facts(&facts(&change.given), &CallContext::example(), |it| policy.judge(call, it).verdict)
        });
        let truth = (Direction::between(from, to), &json!(from), &json!(to));
        assert_eq!((change.direction, &change.from, &change.to), truth, "{case}\n{change:?}");
    }
    let hides_widening = !changes.iter().any(|change| change.direction.may_widen());
    let hides_narrowing = !changes.iter().any(|change| change.direction == Direction::Narrow);
    if hides_widening || hides_narrowing {
        let missed = moved(old, new, |from, to| hides_widening && from < to || hides_narrowing && from > to);
        assert_eq!(missed, None, "{case}\n{changes:#?}");
    }
    changes
}

fn judge_random_edit(rng: &mut Rng, seed: &str) -> Vec<Direction> {
    loop {
        let old = Policy::random(rng);
        let mut texts = [old.to_string(), old.edited(rng).to_string()];
        rng.shuffle(&mut texts);
        let [Some(before), Some(after)] = texts.each_ref().map(|text| in_force(&old, text)) else { continue };
        let case = format!("{seed}, for {:?}\n{}\n--- becomes\n{}", old.platform, texts[0], texts[1]);
        let changes = assert_sound(&before, &after, &case);
        if let Some(change) = changes.iter().find(|change| change.direction == Direction::Unknown) {
            println!("cannot tell about {}: {case}\n", change.subject);
        }
        break changes.iter().map(|change| change.direction).collect::<Vec<_>>();
    }
}

#[test]
fn a_proof_may_raise_one_question_inside_another() {
    judge_random_edit(&mut Rng::with_seed(8839), "seed 8839");
}

#[test]
fn an_ask_on_a_server_lets_its_resources_past_the_default() {
    judge_random_edit(&mut Rng::with_seed(19864), "seed 19864");
}

#[test]
fn a_negation_that_is_waived_for_one_user_leaves_nothing_to_the_client() {
    judge_random_edit(&mut Rng::with_seed(101871), "seed 101871");
}

#[test]
fn no_edit_widens_or_narrows_unreported() {
    let results = for_each_seed(1, judge_random_edit);
    let count = |wanted: &dyn Fn(&[Direction]) -> bool| results.iter().filter(|it| wanted(it)).count();
    let unknown = count(&|it| it.contains(&Direction::Unknown));
    let (widened, unchanged) = (count(&|it| it.contains(&Direction::Widen)), count(&|it| it.is_empty()));
    let narrowed = count(&|it| it.first() == Some(&Direction::Narrow));
    let edits = results.len();
    println!(
        "{edits} edits on {} probes: {widened} widen, {narrowed} only narrow, {unchanged} change nothing, {unknown} unknown",
        probes().len()
    );
    // A quick run is too small a sample to be held to the last edit.
    assert!(unknown <= (edits / 30).max(4), "{unknown} of {edits} are unknown");
    assert!([widened, narrowed, unchanged].iter().all(|count| *count >= edits / 20));
}

/// Each line of an example profile is dropped, and rules of every kind are added to it.
#[test]
fn ordinary_edits_of_the_example_policies_are_always_decided() {
    let added = [
        r#"allow { run "docker build *" }"#,
        r#"allow { run "uv run *"; fetch "*.example.com" }"#,
        r#"allow { read "~/notes/**"; edit "/tmp/**" }"#,
        r#"allow { mcp "linear" "get_*"; tool "WebFetch" }"#,
        r#"pass { run "curl *" }"#,
        r#"ask { run "git push *" }"#,
        r#"ask { edit "./migrations/**" }"#,
        r#"ask { read "*.csv"; mcp "github" }"#,
        r#"deny { run "npm run deploy *" "nc *" }"#,
        r#"deny { run "git commit *" { with "--amend" } }"#,
        r#"deny { read "./secrets/**"; except { read "./secrets/README.md" } }"#,
        r#"deny { edit "*.lock"; fetch "*.ngrok.io"; tool "Workflow" }"#,
        r#"deny { run "git commit *"; when { branch "main" } }"#,
        r#"ask { remove "/**"; except { remove "/tmp/**" "node_modules" } }"#,
        r#"wrapper "withcreds""#,
        r#"waive "hard-reset" reason="Needed." until="2099-01-01""#,
        r#"on "UserPromptSubmit" { deny { field "prompt" regex="ghp_[a-z]+" } }"#,
    ];
    let mut edits = Vec::new();
    for name in ["default", "sre", "contractors"] {
        let path = project_path(&format!("policies/{name}.kdl")).display().to_string();
        let text = std::fs::read_to_string(&path).unwrap();
        let rules = text.split("\ntest ").next().unwrap().to_owned();
        let is_target = |line: &&str| {
            ["run ", "edit ", "fetch ", "mcp ", "tool ", "except ", "waive ", "pep "]
                .iter()
                .any(|it| line.trim().starts_with(it))
        };
        let dropped = rules.lines().filter(is_target).map(|line| rules.replace(line, ""));
        let edited: Vec<String> = dropped.chain(added.map(|line| format!("{rules}\n{line}"))).collect();
        edits.extend(edited.into_iter().map(|edited| (path.clone(), rules.clone(), edited)));
    }
    // A quick run takes a sample.
    let step = if variable("PEPC_EDITS", 0) == 0 { 12 } else { 1 };
    let edits: Vec<_> = edits.into_iter().step_by(step).collect();
    let compared = pepc::parallel::side_by_side(&edits, |(path, old, new)| {
        let [Some(before), Some(after)] = [old, new].map(|text| compiled(path, text, Platform::Linux)) else {
            return false;
        };
        for change in compare(&before, &after).iter().chain(&compare(&after, &before)) {
            let is_unshown =
                change.topic == Topic::Call && change.direction == Direction::Widen && change.from.is_null();
            assert!(change.direction != Direction::Unknown && !is_unshown, "{path}\n{new}\n{change:?}");
        }
        true
    });
    assert!(compared.iter().filter(|it| **it).count() * 2 > edits.len());
}

fn check(scratch: &Scratch, policy: &Policy, options: &[&str]) -> Value {
    if let Some(platform) = policy.platform {
        scratch.write("pepc.toml", format!("platforms = [\"{platform}\"]"));
    }
    scratch.write(policy.file_name(), policy.to_string());
    scratch.pepc(&[&["check", policy.file_name(), "--format", "json"], options].concat()).json()
}

#[test]
fn removing_a_rule_that_a_coverage_lint_names_changes_no_verdict() {
    let named = for_each_seed(4, |rng, seed| {
        let policy = Policy::with_overlaps(rng);
        let Some(with) = in_force(&policy, &policy.to_string()) else { return 0 };
        let report = check(&Scratch::new(), &policy, &[]);
        let findings = report["diagnostics"].as_array().unwrap().iter().filter(|finding| {
            // Such an ask is reported for the verdict that it does change.
            let weakens_deny = finding["message"].as_str().unwrap().contains("punches a hole");
            crate::coverage::CODES.contains(&finding["code"].as_str().unwrap()) && !weakens_deny
        });
        let assert_idle = |finding: &&Value| {
            let text = policy.without_line(finding["line"].as_u64().unwrap() as usize).to_string();
            let changed = moved(&with, &in_force(&policy, &text).unwrap(), |from, to| from != to);
            assert_eq!(changed, None, "{seed}, for {:?}\n{policy}\n{}", policy.platform, finding["message"]);
        };
        findings.inspect(assert_idle).count()
    });
    println!("{} findings in {} policies", named.iter().sum::<usize>(), named.len());
    assert!(named.iter().sum::<usize>() * 4 >= named.len());
}

#[test]
fn a_repair_loosens_nothing_and_stops_no_allowed_call() {
    let repaired = for_each_seed(4, |rng, seed| {
        let (policy, scratch) = (Policy::with_slips(rng), Scratch::new());
        let Some(before) = in_force(&policy, &policy.to_string()) else { return false };
        check(&scratch, &policy, &["--fix"]);
        let text = scratch.read(policy.file_name());
        if text == policy.to_string() {
            return false;
        }
        let is_broken = |from, to| from < to || (from, to) == (Verdict::Allow, Verdict::Deny);
        let broken = moved(&before, &in_force(&policy, &text).unwrap(), is_broken);
        assert_eq!(broken, None, "{seed}, for {:?}\n{policy}\n--- becomes\n{text}", policy.platform);
        true
    });
    println!("{} of {} policies repaired", repaired.iter().filter(|it| **it).count(), repaired.len());
    assert!(repaired.iter().filter(|it| **it).count() * 5 >= repaired.len());
}
