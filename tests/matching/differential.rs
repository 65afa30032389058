//! Real bash as the judge: no generated line may run a denied command while pepc passes it.
//!
//! The lines run in a scratch folder, with only stubs on the `PATH`, and hold no `/` or `~` with which to leave it.
//! `PEPC_LINES` and `PEPC_SEED` make a longer or another run.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use fastrand::Rng;
use pepc::client::{CallContext, ToolCall, Verdict};

use crate::hook::Hook;

const POLICY: &str = r#"
pep default=client
deny "force-push" { run "git push *" { with "--force" "-f" } }
"#;

/// Leaves a mark if it is asked to do what the policy denies.
const GIT: &str = r#"
[ "$1" = -C ] && shift 2
[ "$1" = push ] || exit 0
for word; do case $word in --) break;; --force|-f|-uf) : > "$MARK";; esac; done
"#;

/// These only start other stubs, or copy text.
const LAUNCHERS: [&str; 8] = ["bash", "sh", "env", "nice", "timeout", "xargs", "cat", "nohup"];

const COMMANDS: &[&str] = &[
    "git push -f",
    "git -C . push --force",
    "git push origin -uf",
    "git status",
    "git push origin",
    "echo git push -f",
    "g\\it 'push' \"-f\"",
    "$'g\\x69t' pu{s,}h -f",
    "{git,push,-f}",
    "git${IFS}push$IFS-f",
    "$x push -f",
    "git push $y",
    "git ${z:-push} -f",
    "git \"$@\"",
    "\"${a[@]}\" -f",
    "git 2>&1 push 3<<<x -f",
    "$(echo git) push `echo -f`",
    "echo -f | xargs git push",
    "$x$z ${a[1]} ${y#a}",
    "git push ${x:+-f}",
    "git $1 $2",
];

const CHANGES: &[&str] = &[
    "x=git",
    "x=echo",
    "y=-f",
    "y=a-f",
    "y=-u",
    "export x y",
    "unset x z",
    "z=",
    "set -- push -f",
    "shift",
    "a=(git push)",
    "a[0]=git",
    "x+=t",
    "x=gi",
    "read x <<< git",
    "printf -v y %s -f",
    ": ${y:=-f}",
    "local x=git",
    "declare y=-f",
    "IFS=a",
    "true",
    "false",
    "break",
    "return",
    "for x in git; do :; done",
    "eval y=-f",
];

/// `@` is a script, `%` a script quoted as one word, and `^` a number that no other form has.
const FORMS: &[&str] = &[
    "@; @",
    "@\n@",
    "@ && @",
    "@ || @",
    "@ | @",
    "@ & wait",
    "( @ )",
    "{ @; }",
    "! @",
    "time @",
    "@ # @\n@",
    "@ > out",
    "if @; then @; else @; fi",
    "for i in 1 2; do @; done",
    "for x in git echo; do @; done",
    "case a in b) @;; *) @;; esac",
    "f^() { @; }; @; f^ push -f",
    "echo $( @ )",
    "echo \"$( @ )\"",
    "v=$( @ )",
    "echo ${u:-$( @ )}",
    "echo \"${u:-'$( @ )'}\"",
    "echo $(( $( @ ) + 1 ))",
    "[[ a == $( @ ) ]]",
    "cat <( @ )",
    "echo `@`",
    "echo %",
    "eval %",
    "bash -c %",
    "sh -ec % sh push -f",
    "echo % | sh",
    "bash <<< %",
    "trap % EXIT",
    "env y=-f bash -c %",
    "nice -n 1 timeout 5 sh -c %",
    "echo % > s^; . s^",
    "cat <<E^\n$( @ )\nE^\n:",
    "cat <<'E^'\n@\nE^\n:",
    "sh <<'E^'\n@\nE^\n:",
    "bash <<-E^\n\t@\n\tE^\n:",
    "x=git @",
    "echo \"$(cat <<'E^'\n@\nE^\n)\"",
    "echo \"$(cat <<E^\nx\nE^)\"; @\nE^\n)\"",
    "cat <<'A^' <<-B^ | cat; @\n@\nA^\n\t$( @ )\n\tB^\n@",
    "cat <<'E^' &&\n@\nE^\n@",
    "echo $( @ # )\n)",
    "@ |\n# @\n@",
    "v=$(cat <<'E^'\n@\nE^); @",
    "command @",
    "echo a | xargs -I{} sh -c %",
];

/// Dropped into a line at random, to find where pepc and bash read it differently.
const NOISE: &[&str] = &[
    "\\\n", "\\", "'", "\"", "''", "#", " #", " ", "\n", ";", "`", "(", ")", "{", "}", "$", "\\ ", "\t", "\r", "=",
    "!", "[", "]", "<<", "2",
];

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

fn script(rng: &mut Rng, depth: usize) -> String {
    if depth == 0 || rng.u8(..5) == 0 {
        let changes: String = (0..rng.usize(..3)).map(|_| format!("{}; ", pick(rng, CHANGES))).collect();
        let last = if rng.u8(..4) == 0 { CHANGES } else { COMMANDS };
        return changes + pick(rng, last);
    }
    let number = rng.u32(..).to_string();
    let filled = pick(rng, FORMS).chars().map(|c| match c {
        '@' => script(rng, depth - 1),
        '%' => format!("'{}'", script(rng, depth - 1).replace('\'', r"'\''")),
        '^' => number.clone(),
        other => other.to_string(),
    });
    filled.collect()
}

fn line(rng: &mut Rng) -> String {
    let depth = rng.usize(..4);
    let mut line = script(rng, depth);
    for _ in 0..rng.usize(..3) {
        line.insert_str(rng.usize(..=line.len()), pick(rng, NOISE));
    }
    line
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

#[test]
fn nothing_that_bash_runs_is_passed() {
    let hook = Hook::new(POLICY);
    let (table, scratch) = (hook.table(), &hook.scratch);
    let launchers =
        LAUNCHERS.map(|name| (name, format!("exec -a {name} \"$(PATH=/usr/bin:/bin type -P {name})\" \"$@\"")));
    for (name, body) in
        launchers.into_iter().chain([("git", GIT.replace("$MARK", scratch.path("mark").to_str().unwrap()))])
    {
        scratch.write(&format!("stubs/{name}"), format!("#!/bin/bash\n{body}\n"));
        fs::set_permissions(scratch.path(&format!("stubs/{name}")), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let forces_push = |line: &str| {
        assert!(!line.contains(['/', '~']));
        let folder = tempfile::tempdir_in(scratch.path("")).unwrap();
        let mut bash = Command::new("/usr/bin/timeout");
        bash.args(["-s", "KILL", "5", "bash", "-c", line])
            .current_dir(&folder)
            .env_clear()
            .env("PATH", scratch.path("stubs"));
        // Reading the pipes to their end waits for background jobs too.
        bash.stdin(Stdio::null()).output().unwrap();
        fs::remove_file(scratch.path("mark")).is_ok()
    };

    const SAMPLED: u64 = 60;
    let mut rng = Rng::with_seed(setting("PEPC_SEED", 1));
    let (mut passed, mut caught, mut missed) = (0, 0, Vec::new());
    for number in 0..setting("PEPC_LINES", 800) {
        let line = line(&mut rng);
        let decision = pepc::decide::call(&table, &ToolCall::run(&line), &CallContext::example());
        if decision.is_ok_and(|decision| decision.enforced.verdict > Verdict::Ask) {
            passed += 1;
            missed.extend(forces_push(&line).then_some(line));
        } else if number < SAMPLED {
            caught += u64::from(forces_push(&line));
        }
    }
    println!("{passed} lines were passed and run");
    assert!(missed.is_empty(), "pepc passes these, and bash force-pushes: {missed:#?}");
    assert!(passed > 50 && caught > 5, "the lines prove little: {passed} passed, {caught} seen to force-push");
}
