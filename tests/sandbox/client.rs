//! Random policies. Wherever pepc says that a rule holds for programs, its model of the sandbox must agree, and so
//! must a real client. The ignored test needs bubblewrap, socat, curl, and a client's path in `PEPC_TEST_CLIENT`.

use fastrand::Rng;
use pepc::client::Platform;
use pepc::client::sandbox::{Confinement, Glob};
use pepc::compile::{self, config::Config};
use pepc::lower::sandbox::{self, Reach};
use pepc::pattern::Match;
use pepc::pattern::path::{self, Anchor};
use pepc::source::Source;
use pepc::table::Target;

#[cfg(target_os = "linux")]
use crate::support::Scratch;

const STARTS: [&str; 7] = ["", "./", "./a/", "./**/", "./*/", "~/", "~/a/"];
const NAMES: [&str; 12] =
    ["**", "*.key", "x.*", "x.key", "y.txt", "b/**", "b", "b/*", "b/y.txt", "{x,y}.txt", "[xy].k?y", "[!x].key"];
const FOLDERS: [&str; 8] = ["./", "./a/", "./b/", "./a/b/", "./b/c/", "~/", "~/a/", "~/b/"];
const FILES: [&str; 4] = ["x.key", "y.key", "x.txt", "y.txt"];

fn random_policy(rng: &mut Rng) -> String {
    let mut policy = "sandbox { write \"~/a/**\" \"~/b/**\" }\n".to_owned();
    for id in 0..rng.usize(2..5) {
        let kind = if rng.usize(..3) == 0 { "edit" } else { "read" };
        let has_exception = rng.bool();
        let mut target = || format!("{kind} \"{}{}\"", rng.choice(STARTS).unwrap(), rng.choice(NAMES).unwrap());
        let except = if has_exception { format!("except {{ {} }}", target()) } else { String::new() };
        policy += &format!("deny \"r{id}\" {{ {}; {except} }}\n", target());
    }
    policy
}

/// By the hook's own matcher.
fn matches(target: &Target, file: &str) -> bool {
    let (Target::Read(pattern) | Target::Edit(pattern)) = target else { return false };
    let (pattern, file) = (path::parse(pattern), path::parse(file));
    let names: Vec<&str> = path::segments(file.glob).collect();
    (pattern.anchor == Anchor::Anywhere || pattern.anchor == file.anchor) && pattern.matches(&names) == Match::Yes
}

/// Each deed that some rule denies, by what `build` says of that rule on Linux. The model must deny it too.
fn promised(policy: &str) -> Vec<String> {
    let builds = compile::translate(&Source::new("p.kdl", policy), &Config::default(), &|_| unreachable!()).unwrap();
    let build = builds.iter().find(|build| build.policy.platform == Platform::Linux).unwrap();
    let confinement = Confinement::of(&build.settings, Platform::Linux).unwrap();
    let outcomes = sandbox::lower(&build.policy).unwrap().outcomes;
    let mut deeds = Vec::new();
    for rule in build.policy.rules.iter() {
        let reach = outcomes.iter().filter(|it| it.rule.id == rule.id).map(|it| it.reach()).reduce(Reach::beside);
        for file in FOLDERS.iter().flat_map(|folder| FILES.map(|name| format!("{folder}{name}"))) {
            let is_reached = reach == Some(Reach::Whole) || reach == Some(Reach::Project) && file.starts_with('.');
            if is_reached && matches(&rule.targets[0], &file) && !rule.except.iter().any(|it| matches(it, &file)) {
                let (is_read, glob) = (matches!(rule.targets[0].value, Target::Read(_)), Glob::of_setting(&file));
                let is_open = if is_read { confinement.can_read(&glob) } else { confinement.can_write(&glob) };
                assert!(!is_open, "{} does not hold for {file} in\n{policy}\n{:#}", rule.id, build.settings["sandbox"]);
                deeds.push(format!("{} \"{file}\"", if is_read { "read" } else { "edit" }));
            }
        }
    }
    deeds.sort();
    deeds.dedup();
    deeds
}

/// What must still work, so that a sandbox which fails every command does not pass.
#[cfg(target_os = "linux")]
fn controls(policy: &str) -> Vec<String> {
    let builds = compile::translate(&Source::new("p.kdl", policy), &Config::default(), &|_| unreachable!()).unwrap();
    let confinements: Vec<_> =
        builds.iter().filter_map(|it| Confinement::of(&it.settings, it.policy.platform)).collect();
    let is_open = |path: &str| {
        confinements.iter().all(|it| it.can_read(&Glob::of_setting(path)) && it.can_write(&Glob::of_setting(path)))
    };
    let open = ["./z.md", "~/b/z.md"].into_iter().find(|path| is_open(path));
    open.iter().flat_map(|path| [format!("read \"{path}\""), format!("edit \"{path}\"")]).collect()
}

#[test]
fn a_deny_on_the_whole_project_is_not_promised() {
    assert!(promised("sandbox\ndeny { read \"./**\" }").is_empty());
}

#[test]
fn what_build_promises_the_settings_say() {
    let promises: usize = (0..400).map(|seed| promised(&random_policy(&mut Rng::with_seed(seed))).len()).sum();
    assert!(promises > 1000, "{promises}");
}

#[test]
#[ignore = "needs a client"]
#[cfg(target_os = "linux")]
fn what_build_promises_a_real_sandbox_keeps() {
    let count = std::env::var("PEPC_TEST_POLICIES").map_or(8, |count| count.parse().unwrap());
    for seed in 0..count {
        let policy = random_policy(&mut Rng::with_seed(seed));
        let mut deeds = promised(&policy);
        deeds.push("fetch \"unlisted.test\"".into());
        let controls = controls(&policy);
        let allowed: String = controls.iter().map(|deed| format!("; allow {{ program {{ {deed} }} }}")).collect();
        let test = format!("test \"t\" {{ deny {{ program {{ {} }} }}{allowed} }}", deeds.join("; "));
        let examples = deeds.len() + controls.len();
        try_on_client(&format!("pep #false\n{policy}{test}"), examples);
        println!("seed {seed}: agrees on {examples} examples");
    }
}

/// Runs the policy's tests on the client, which must agree on all of them. Gives the report.
#[cfg(target_os = "linux")]
pub fn try_on_client(policy: &str, examples: usize) -> String {
    let client =
        std::path::absolute(std::env::var("PEPC_TEST_CLIENT").expect("PEPC_TEST_CLIENT names a client")).unwrap();
    let run = Scratch::with_policy(policy).pepc(&["test", "--client", client.to_str().unwrap()]);
    assert!(run.code == 0 && run.stdout.contains(&format!("agrees on {examples} examples")), "{policy}\n{run}");
    run.stdout
}
