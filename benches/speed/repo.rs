//! The subcommands that work on a policy repo or a built folder, at one size and at ten times it.

use crate::harness::{Bench, Case};
use crate::workload;

const SIZES: [usize; 3] = [100, 1_000, 10_000];

/// Each subcommand's arguments, and what its output must hold.
const SIZED: &[(&[&str], &str)] = &[
    (&["build"], "built"),
    (&["build", "--check"], "up to date"),
    (&["test"], "passed"),
    (&["explain", "policies/default.kdl", "--run", workload::FORBIDDEN], "git-push"),
    (&["fmt", "--check"], "needs"),
    (&["import", "out/default/linux/managed-settings.json"], "pep #false"),
    (&["install", "out/default/linux", "--root", "host"], "managed-settings.json"),
    (&["doctor", "--root", "host", "--against", "out/default/linux"], "canary"),
];

const FIXED: &[(&[&str], &str)] = &[
    (&["--version"], "pepc"),
    (&["lints"], "unreachable-allow"),
    (&["schema", "managed-settings"], "allowManagedHooksOnly"),
    (&["completions", "bash"], "doctor"),
    (&["build"], "built"),
    (&["check"], "Checked"),
    (&["test"], "passed"),
];

pub fn run(bench: &Bench) {
    let case = |label: String, folder: &str, (arguments, expect): (&[&str], &'static str)| {
        let mut command = bench.command(&bench.pepc, arguments);
        command.current_dir(bench.path(folder));
        Case { label, command, stdin: None, expect }
    };
    assert!(bench.command(&bench.pepc, &["init", "new"]).output().unwrap().status.success());
    let fixed = FIXED.iter().map(|&job| case(job.0.join(" "), "new", job));
    bench.compare("a new repo, with the starter policy", 11, fixed.collect());

    for rules in SIZES {
        bench.table(&format!("repo-{rules}"), &(workload::policy(rules) + &tests(rules / 10)));
    }
    for &job in SIZED {
        let sized = SIZES.map(|rules| case(format!("{rules} rules"), &format!("repo-{rules}"), job));
        bench.compare(&job.0.join(" "), 3, sized.into());
    }
}

/// An example and a claim in each, laid out badly so that `fmt` has work to do.
fn tests(count: usize) -> String {
    let test =
        |n| format!("test \"t{n}\" {{deny {{ run \"tool{n} verb0 x --force\" \"tool{n} verb1 --force *\" }}}}\n");
    (0..count).map(test).collect()
}
