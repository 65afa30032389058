//! The analysis against the real evaluator, on every call over a small alphabet.

use fastrand::Rng;
use pepc::analysis::coverage::{Coverage, Defaults, Hook, Item, Listed};
use pepc::analysis::diff::{Direction, compare};
use pepc::analysis::replay::Sides;
use pepc::analysis::verify::{Example, Finding, Verifier};
use pepc::client::settings::Scope;
use pepc::client::{CallContext, Effect, Platform, ToolCall, Verdict};
use pepc::compile::config::Config;
use pepc::compile::{self, Build};
use pepc::decide::effective_policy::EffectivePolicy;
use pepc::report::diff::one_line;
use pepc::source::Source;
use pepc::table::Target;
use serde_json::json;

/// `PEPC_SEEDS=5000 cargo test --release` searches further.
fn seeds(usual: u64) -> impl Iterator<Item = (u64, Rng)> {
    let count = std::env::var("PEPC_SEEDS").map_or(usual, |count| count.parse().unwrap());
    (0..count).map(|seed| (seed, Rng::with_seed(seed)))
}

#[derive(Clone, Copy, PartialEq)]
enum Domain {
    Commands,
    Paths,
    Hosts,
    Tools,
}

const DOMAINS: [Domain; 4] = [Domain::Commands, Domain::Paths, Domain::Hosts, Domain::Tools];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn joined(rng: &mut Rng, parts: &[&str], joint: &str, most: usize) -> String {
    (0..rng.usize(1..=most)).map(|_| pick(rng, parts)).collect::<Vec<_>>().join(joint)
}

fn sequences(parts: &[&str], joint: &str, most: usize) -> Vec<String> {
    let longer = |shorter: &Vec<String>| {
        Some(shorter.iter().flat_map(|start| parts.iter().map(move |part| format!("{start}{joint}{part}"))).collect())
    };
    std::iter::successors(Some(parts.iter().map(|part| part.to_string()).collect()), longer)
        .take(most)
        .flatten()
        .collect()
}

impl Domain {
    /// No rule names `z`, so it stands for all other text.
    fn calls(self) -> Vec<ToolCall> {
        match self {
            Self::Commands => {
                let mut lines = sequences(&["a", "b", "az", "zb", "z", "-f"], " ", 3);
                lines.extend(sequences(&["a", "b", "z"], " ", 4).into_iter().filter(|line| line.len() == 7));
                lines.iter().filter(|line| !line.starts_with('-')).map(|line| ToolCall::run(line)).collect()
            }
            Self::Paths => {
                let below = sequences(&["a", "b", "az", "z"], "/", 3);
                let paths = ["/repo", "/home/dev"]
                    .into_iter()
                    .flat_map(|root| below.iter().map(move |it| format!("{root}/{it}")));
                paths.flat_map(|path| [ToolCall::read(&path), ToolCall::edit(&path)]).collect()
            }
            Self::Hosts => {
                let hosts = sequences(&["a", "b", "az", "z"], ".", 3);
                hosts.iter().map(|host| ToolCall::fetch(&format!("https://{host}/"))).collect()
            }
            Self::Tools => {
                let names =
                    sequences(&["a", "b", "az", "zb", "z"], "__", 2).into_iter().filter(|name| name.contains("__"));
                names.map(|name| ToolCall::new(format!("mcp__{name}"), json!({}))).collect()
            }
        }
    }

    fn native_rule(self, rng: &mut Rng) -> String {
        match self {
            Self::Commands => format!(
                "Bash({}{})",
                joined(rng, &["a", "a", "b", "*", "a*", "*b"], " ", 2),
                pick(rng, &["", " *", " *", ":*"])
            ),
            Self::Paths => {
                let (tool, anchor) =
                    (pick(rng, &["Read", "Edit"]), pick(rng, &["", "", "./", "/", "~/", "//**/", "!"]));
                let glob = joined(rng, &["a", "a", "b", "*", "a*", "?", "[ab]", "**"], "/", 2);
                format!("{tool}({anchor}{glob}{})", pick(rng, &["", "", "/**", "/"]))
            }
            Self::Hosts => format!("WebFetch(domain:{})", joined(rng, &["a", "b", "*", "a*"], ".", 2)),
            Self::Tools => {
                format!("mcp__{}{}", pick(rng, &["a", "b", "*"]), pick(rng, &["", "__*", "__a", "__a*", "__*b"]))
            }
        }
    }

    fn target(self, rng: &mut Rng, restricts: bool) -> String {
        match self {
            Self::Commands => {
                let words: &[&str] = if restricts { &["a", "b", "*", "a*", "<n>"] } else { &["a", "b", "*", "a*"] };
                let pattern = format!("{} {}{}", pick(rng, &["a", "b"]), pick(rng, words), pick(rng, &["", " *"]));
                let with = if restricts { pick(rng, &["", "", r#" { with "-f"; }"#, r#" { with "b"; }"#]) } else { "" };
                format!("run {pattern:?}{with}")
            }
            Self::Paths => {
                let anchor = if restricts { pick(rng, &["./", "~/", ""]) } else { pick(rng, &["./", "~/"]) };
                let glob = joined(rng, &["a", "b", "*", "a*", "{a,b}"], "/", 2);
                format!("{} \"{anchor}{glob}{}\"", pick(rng, &["read", "edit"]), pick(rng, &["", "/**"]))
            }
            Self::Hosts => format!("fetch \"{}{}\"", pick(rng, &["", "*."]), joined(rng, &["a", "b"], ".", 2)),
            Self::Tools => format!("mcp {:?} {:?}", pick(rng, &["a", "b"]), pick(rng, &["*", "a", "a*", "*b"])),
        }
    }

    fn policy_rule(self, rng: &mut Rng) -> String {
        let effect = pick(rng, &["deny", "deny", "ask", "allow", "allow", "pass"]);
        let restricts = matches!(effect, "deny" | "ask");
        let exception = match self {
            _ if !restricts || rng.u8(..3) > 0 => return format!("{effect} {{ {}; }}", self.target(rng, restricts)),
            Self::Commands => format!("run \"a {}\"", pick(rng, &["b", "b *", "<n> a *", "a<n>"])),
            _ => self.target(rng, restricts),
        };
        format!("{effect} {{ {}; except {{ {exception}; }}; }}", self.target(rng, true))
    }
}

type Rules = Vec<(Effect, String)>;

fn native_rules(domain: Domain, rng: &mut Rng, count: usize) -> Rules {
    (0..count).map(|_| (Effect::NATIVE[rng.usize(..3)], domain.native_rule(rng))).collect()
}

/// The first deny is always valid, so that the client never withholds the allows.
fn settings(rules: &[(Effect, String)]) -> EffectivePolicy {
    let mut permissions = json!({ "deny": ["Workflow"], "ask": ["Workflow"], "allow": [] });
    for (effect, rule) in rules {
        permissions[effect.to_string()].as_array_mut().unwrap().push(rule.as_str().into());
    }
    EffectivePolicy::new(json!({ "permissions": permissions }), Scope::Managed, None)
}

fn build(policy: &str) -> Build {
    let config = Config { platforms: vec![Platform::Linux], ..Config::default() };
    let read = |_: &std::path::Path| Err(std::io::ErrorKind::NotFound.into());
    let builds = compile::translate(&Source::new("p.kdl", policy), &config, &read);
    builds.unwrap_or_else(|findings| panic!("{policy}\n{findings:?}")).remove(0)
}

fn effective(build: &Build) -> EffectivePolicy {
    EffectivePolicy::compiled(build.settings.clone(), build.table.clone())
}

fn policy_lines(domain: Domain, rng: &mut Rng) -> Vec<String> {
    let default = format!("pep default={}", pick(rng, &["deny", "ask", "client"]));
    [default].into_iter().chain((0..4).map(|_| domain.policy_rule(rng))).collect()
}

fn verdict(policy: &EffectivePolicy, call: &ToolCall) -> Verdict {
    policy.judge(call, &CallContext::example()).verdict
}

/// Every direction that some call moves in is reported, and every witness is true. Returns the directions.
fn assert_exact_diff(old: &EffectivePolicy, new: &EffectivePolicy, calls: &[ToolCall], case: &str) -> Vec<Direction> {
    let changes = compare(old, new);
    for change in &changes {
        if let Some(call) = &change.witness {
            assert_eq!((&change.from, &change.to), (&json!(verdict(old, call)), &json!(verdict(new, call))), "{case}");
            assert_eq!(change.direction, Direction::between(verdict(old, call), verdict(new, call)), "{case}");
        }
    }
    let shown: String = changes.iter().map(|change| one_line(change) + "\n").collect();
    let directions: Vec<Direction> = changes.iter().map(|change| change.direction).collect();
    let replayed = Sides::new(old, new, CallContext::example().today);
    for call in calls.iter().chain(changes.iter().filter_map(|change| change.witness.as_ref())) {
        let moved = Direction::between(verdict(old, call), verdict(new, call));
        assert!(
            moved == Direction::Neutral || replayed.judge(call, &CallContext::example()).is_some(),
            "{case}\nreplay skips {call:?}"
        );
        assert!(
            moved == Direction::Neutral || directions.contains(&moved),
            "{case}\nmissed {moved} of {call:?}\n{shown}"
        );
    }
    assert!(!directions.contains(&Direction::Unknown), "{case}\n{shown}");
    directions
}

fn assert_varied(outcomes: &[Vec<Direction>]) {
    for wanted in [&[][..], &[Direction::Widen], &[Direction::Narrow]] {
        assert!(outcomes.iter().filter(|it| *it == wanted).count() >= outcomes.len() / 20, "too few of {wanted:?}");
    }
}

#[test]
fn a_diff_of_settings_misses_nothing_and_invents_nothing() {
    let calls = DOMAINS.map(Domain::calls);
    let outcomes = seeds(160).map(|(seed, mut rng)| {
        let at = seed as usize % DOMAINS.len();
        let old = native_rules(DOMAINS[at], &mut rng, 5);
        let mut new = old.clone();
        rng.shuffle(&mut new);
        new.truncate(rng.usize(4..=5));
        let added = rng.usize(..2);
        new.extend(native_rules(DOMAINS[at], &mut rng, added));
        assert_exact_diff(&settings(&old), &settings(&new), &calls[at], &format!("seed {seed}\n{old:?}\n{new:?}"))
    });
    assert_varied(&outcomes.collect::<Vec<_>>());
}

#[test]
fn a_diff_of_policies_misses_nothing_and_invents_nothing() {
    let calls = DOMAINS.map(Domain::calls);
    let outcomes = seeds(80).map(|(seed, mut rng)| {
        let at = seed as usize % DOMAINS.len();
        let (old, other) = (policy_lines(DOMAINS[at], &mut rng), policy_lines(DOMAINS[at], &mut rng));
        let (mut new, edited) = (old.clone(), rng.usize(..old.len()));
        new[edited] = if rng.bool() { other[edited].clone() } else { String::new() };
        let mut sides = [old.join("\n"), new.join("\n")];
        rng.shuffle(&mut sides);
        let [old, new] = &sides;
        assert_exact_diff(
            &effective(&build(old)),
            &effective(&build(new)),
            &calls[at],
            &format!("seed {seed}\n{old}\n---\n{new}"),
        )
    });
    assert_varied(&outcomes.collect::<Vec<_>>());
}

/// The first item is an allow, and the rest are stricter. Where it is not found to be covered, some call must
/// still be granted: one of the alphabet's, or a longer one that the diff brings forward and the evaluator confirms.
fn assert_exact_coverage(
    items: Vec<Item<'_>>,
    [alone, with, without]: [EffectivePolicy; 3],
    calls: &[ToolCall],
    case: &str,
) -> bool {
    let hook = with.hook().map(|table| Hook { defaults: Defaults::of(Some(table)), wrappers: Vec::new() });
    let is_covered = Coverage::new(items, Scope::Managed, hook).cover(0, &|_| true).is_some();
    let changes = compare(&without, &with);
    let witnesses = changes.iter().filter_map(|it| it.witness.as_ref());
    let mut calls = calls.iter().chain(witnesses);
    let names_a_call = calls.clone().any(|call| verdict(&alone, call) == Verdict::Allow);
    let granted = calls.find(|call| verdict(&with, call) == Verdict::Allow);
    assert!(!names_a_call || is_covered == granted.is_none(), "{case}\ncovered: {is_covered}, granted: {granted:?}");
    is_covered
}

#[test]
fn coverage_of_native_rules_agrees_with_brute_force() {
    let calls = DOMAINS.map(Domain::calls);
    let covered = seeds(160).filter(|(seed, rng)| {
        let (at, rng) = (*seed as usize % DOMAINS.len(), &mut rng.clone());
        let effects = [Effect::Allow, Effect::Deny, Effect::Deny, Effect::Ask, Effect::Ask];
        let rules: Rules = effects.map(|effect| (effect, DOMAINS[at].native_rule(rng))).into();
        let targets: Vec<Target> = rules.iter().map(|(_, rule)| Target::Native(rule.clone())).collect();
        let items: Vec<_> = effects
            .into_iter()
            .zip(targets.iter().zip(&rules))
            .map(|(effect, (target, (_, rule)))| Item {
                effect,
                target,
                except: &[],
                conditions: Default::default(),
                natives: Listed::alone(rule, effect).into_iter().collect(),
                file: "",
            })
            .collect();
        assert_exact_coverage(
            items,
            [&rules[..1], &rules, &rules[1..]].map(settings),
            &calls[at],
            &format!("seed {seed}\n{rules:?}"),
        )
    });
    assert!(covered.count() >= 40);
}

#[test]
fn coverage_of_targets_agrees_with_brute_force() {
    let calls = DOMAINS.map(Domain::calls);
    let covered = seeds(120).filter(|(seed, rng)| {
        let (at, rng) = (*seed as usize % DOMAINS.len(), &mut rng.clone());
        let allow = format!("allow {{ {}; }}", DOMAINS[at].target(rng, false));
        let rules = std::iter::repeat_with(|| DOMAINS[at].policy_rule(rng));
        let stricter: Vec<_> =
            rules.filter(|rule| rule.starts_with("deny") || rule.starts_with("ask")).take(4).collect();
        let rest = format!("pep default=client\n{}", stricter.join("\n"));
        let with = build(&format!("{allow}\n{rest}"));
        let mut rules: Vec<_> = with.table.iter().flat_map(|table| &table.rules).collect();
        rules.sort_by_key(|rule| rule.effect.restricts());
        let items: Vec<_> = rules
            .iter()
            .map(|it| {
                let rule = with.policy.rules.iter().find(|rule| rule.id == it.id).unwrap();
                let natives = pepc::lower::native::of_target(rule, &it.targets[0], Platform::Linux).rules;
                Item {
                    effect: it.effect,
                    target: &it.targets[0],
                    except: &it.except,
                    conditions: Default::default(),
                    natives: natives.iter().filter_map(|text| Listed::alone(text, it.effect)).collect(),
                    file: "",
                }
            })
            .collect();
        assert_exact_coverage(
            items,
            [&build(&allow), &with, &build(&rest)].map(effective),
            &calls[at],
            &format!("seed {seed}\n{allow}\n{rest}"),
        )
    });
    assert!(covered.count() >= 20);
}

#[test]
fn a_claim_is_proven_only_if_every_call_bears_it_out() {
    let calls = DOMAINS.map(Domain::calls);
    let (mut proven, mut refuted) = (0, 0);
    for (seed, mut rng) in seeds(160) {
        let at = seed as usize % DOMAINS.len();
        let (target, effect) =
            (DOMAINS[at].target(&mut rng, false), pick(&mut rng, &["deny", "deny", "ask", "allow", "pass"]));
        let policy =
            format!("{}\ntest \"t\" {{ {effect} {{ {target}; }}; }}", policy_lines(DOMAINS[at], &mut rng).join("\n"));
        let (tested, case) = (build(&policy), format!("seed {seed}\n{policy}"));
        let expectation = &tested.policy.tests[0].expectations[0];
        let (expected, in_force) = (expectation.effect.verdict(), effective(&tested));
        // An ask on the same target matches just the calls that the claim speaks of.
        let spoken_of = effective(&build(&format!("pep default=client\nask {{ {target}; }}")));
        match Verifier::new(effective(&tested)).verify(expectation, &Default::default()) {
            Finding::Holds { is_claim: true, .. } => {
                proven += 1;
                for call in calls[at].iter().filter(|call| verdict(&spoken_of, call) == Verdict::Ask) {
                    assert_eq!(verdict(&in_force, call), expected, "{case}\n{call:?}");
                }
            }
            Finding::Fails { example: Example::Call(call), .. } => {
                refuted += 1;
                assert!(
                    verdict(&spoken_of, &call) == Verdict::Ask && verdict(&in_force, &call) != expected,
                    "{case}\n{call:?}"
                );
            }
            Finding::Holds { is_claim: false, .. } => {}
            other => panic!("{case}\n{other:?}"),
        }
    }
    assert!(proven >= 10 && refuted >= 10, "{proven} proven, {refuted} refuted");
}

/// Each list has several ways to write one command, and a near miss.
#[rustfmt::skip]
const SPELLINGS: &[&[&str]] = &[
    &["npm install", "npm i", "npm add", "/usr/bin/npm install", "npm --global install", "npm ls"],
    &["git push", "git-push", "git -C api push", "git.exe push", "sudo git push", "git log"],
    &["aws s3", "awscli s3", "aws --profile a s3", "X=1 aws s3", "aws ec2"],
    &["Remove-Item a", "del a", "remove-item A", "rm a", "Remove-Item b"],
];

#[test]
fn an_exception_in_another_spelling_is_never_taken_for_harmless() {
    let mut widened = 0;
    for (seed, mut rng) in seeds(200) {
        let spellings = SPELLINGS[seed as usize % SPELLINGS.len()];
        let (own, exempt) = (pick(&mut rng, spellings), pick(&mut rng, spellings));
        let exception =
            if rng.u8(..4) > 0 { format!("run \"{exempt} *\"") } else { format!("native \"Bash({exempt} *)\"") };
        let program = exempt.split(' ').next().unwrap();
        let [old, new] = if rng.bool() {
            [format!("deny {{ run \"{own} *\"; }}"), format!("deny {{ run \"{own} *\"; except {{ {exception}; }}; }}")]
        } else {
            let deny = format!("deny {{ run \"{program} *\"; except {{ {exception}; }}; }}");
            [deny.clone(), format!("{deny}\nallow {{ run \"{own} *\"; }}")]
        };
        let [before, after] = [&old, &new].map(|rules| effective(&build(&format!("pep default=client\n{rules}"))));
        let calls = ["Bash", "PowerShell"]
            .iter()
            .flat_map(|tool| spellings.iter().map(|it| ToolCall::new(*tool, json!({ "command": format!("{it} x") }))));
        if let Some(call) = calls.into_iter().find(|call| verdict(&before, call) < verdict(&after, call)) {
            widened += 1;
            let is_reported = compare(&before, &after).iter().any(|change| change.direction.may_widen());
            assert!(is_reported, "seed {seed}\n{old}\n---\n{new}\n{call:?}");
        }
    }
    assert!(widened >= 10, "{widened}");
}
