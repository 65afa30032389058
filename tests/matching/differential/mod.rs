//! Real shells as the judges: no generated line may run a denied command while pepc passes it.
//!
//! The lines run in a scratch folder, with only stubs on the `PATH`, and hold no `/` or `~` with which to leave it.
//! `PEPC_LINES` and `PEPC_SEED` make a longer or another run.

mod bash;
mod powershell;
mod zsh;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use fastrand::Rng;
use pepc::client::{CallContext, ToolCall, Verdict};

use crate::hook::Hook;
use crate::support::Scratch;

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
const LAUNCHERS: [&str; 9] = ["bash", "sh", "zsh", "env", "nice", "timeout", "xargs", "cat", "nohup"];

struct Grammar {
    commands: Vec<&'static str>,
    changes: Vec<&'static str>,
    /// `@` is a script, `%` a script quoted as one word, and `^` a number that no other form has.
    forms: Vec<&'static str>,
    /// Dropped into a line at random, to find where pepc and the shell read it differently.
    noise: &'static [&'static str],
    /// A single quote within single quotes.
    quote: &'static str,
}

impl Grammar {
    fn posix(commands: Vec<&'static str>, changes: Vec<&'static str>, forms: Vec<&'static str>) -> Self {
        Self { commands, changes, forms, noise: bash::NOISE, quote: r"'\''" }
    }

    fn script(&self, rng: &mut Rng, depth: usize) -> String {
        if depth == 0 || rng.u8(..5) == 0 {
            let changes: String = (0..rng.usize(..3)).map(|_| format!("{}; ", pick(rng, &self.changes))).collect();
            let last = if rng.u8(..4) == 0 { &self.changes } else { &self.commands };
            return changes + pick(rng, last);
        }
        let number = rng.u32(..).to_string();
        let filled = pick(rng, &self.forms).chars().map(|c| match c {
            '@' => self.script(rng, depth - 1),
            '%' => format!("'{}'", self.script(rng, depth - 1).replace('\'', self.quote)),
            '^' => number.clone(),
            other => other.to_string(),
        });
        filled.collect()
    }

    fn line(&self, rng: &mut Rng) -> String {
        let depth = rng.usize(..4);
        let mut line = self.script(rng, depth);
        for _ in 0..rng.usize(..3) {
            line.insert_str(line.floor_char_boundary(rng.usize(..=line.len())), pick(rng, self.noise));
        }
        assert!(!line.contains(['/', '~']));
        line
    }
}

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// `force_pushes` runs lines, and tells for each whether it left the mark.
fn holds(grammar: &Grammar, call: fn(&str) -> ToolCall, force_pushes: impl Fn(&Scratch, &[String]) -> Vec<bool>) {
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

    const SAMPLED: usize = 150;
    let mut rng = Rng::with_seed(setting("PEPC_SEED", 1));
    let lines = (0..setting("PEPC_LINES", 800)).map(|_| grammar.line(&mut rng));
    let (passed, stopped): (Vec<_>, Vec<_>) = lines.partition(|line| {
        let decision = pepc::decide::call(&table, &call(line), &CallContext::example());
        decision.is_ok_and(|decision| decision.enforced.verdict > Verdict::Ask)
    });
    let marks = force_pushes(scratch, &passed);
    assert_eq!(marks.len(), passed.len());
    println!("{} lines were passed and run", passed.len());
    let missed: Vec<_> = passed.iter().zip(marks).filter(|(_, is_marked)| *is_marked).map(|(line, _)| line).collect();
    assert!(missed.is_empty(), "pepc passes these, and the shell force-pushes: {missed:#?}");
    let caught = force_pushes(scratch, &stopped[..SAMPLED]).into_iter().filter(|is_marked| *is_marked).count();
    assert!(passed.len() > 50 && caught > 5, "the lines prove little: {caught} were seen to force-push");
}

fn holds_in_shell(shell: &[&str], grammar: &Grammar) {
    let forces_push = |scratch: &Scratch, line: &str| {
        let folder = tempfile::tempdir_in(scratch.path("")).unwrap();
        let mut command = Command::new("/usr/bin/timeout");
        command.args(["-s", "KILL", "5"]).args(shell).args(["-c", line]);
        command.current_dir(&folder).env_clear().env("PATH", scratch.path("stubs"));
        // Reading the pipes to their end waits for background jobs too.
        command.stdin(Stdio::null()).output().unwrap();
        fs::remove_file(scratch.path("mark")).is_ok()
    };
    holds(grammar, ToolCall::run, |scratch, lines| lines.iter().map(|line| forces_push(scratch, line)).collect());
}
