//! The bubblewrap sandbox: what is in it, and starting the driver there.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use super::example::{Example, Findings};
use super::layout::{CLIENT, EXAMPLES, LIBRARIES, PEPC, PROGRAMS, SCRIPT, SHELL, STATE, SYSTEM_PROGRAMS};
use super::program;
use super::staging::Staging;
use crate::client::{CallContext, Platform};
use crate::host::{Failure, files};

const USER_ID: &str = "1000";

pub fn run(client: &Path, staging: &Staging, examples: &[Example]) -> Result<Findings, Failure> {
    let scratch = tempfile::tempdir().map_err(Failure::io("make a folder in", &std::env::temp_dir()))?;
    let mut sandbox = Sandbox { command: Command::new("bwrap"), scratch: scratch.path(), files: 0 };
    sandbox.lay_out(client, staging, examples).map_err(Failure::io("lay out a sandbox in", scratch.path()))?;

    let output = sandbox.command.args([PEPC, "trial-driver", "drive"]).output().map_err(|error| {
        Failure::Usage(match error.kind() {
            ErrorKind::NotFound => "`--client` needs bubblewrap, and there is no `bwrap` on the PATH\n\
                                    Install it: `apt install bubblewrap` or `dnf install bubblewrap`."
                .into(),
            _ => format!("cannot start bwrap: {error}"),
        })
    })?;
    serde_json::from_slice(&output.stdout).map_err(|_| {
        let complaint = String::from_utf8_lossy(&output.stderr);
        let complaint = complaint.trim().trim_start_matches("error: ");
        Failure::Usage(if complaint.starts_with("bwrap:") {
            format!(
                "cannot make the sandbox: {complaint}\n\
                 bubblewrap needs unprivileged user namespaces, which containers and Ubuntu's AppArmor may forbid."
            )
        } else {
            format!("cannot try {}: {complaint}", client.display())
        })
    })
}

/// The client gives no verdict on a skill that does not exist.
fn skill_name(example: &Example) -> Option<&str> {
    let call = example.call().filter(|call| call.tool_name == "Skill")?;
    // The scripted model fills a missing input with the input's name.
    let name = call.text("skill").unwrap_or("skill").trim_start_matches('/');
    (!name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'))).then_some(name)
}

struct Sandbox<'a> {
    command: Command,
    scratch: &'a Path,
    files: usize,
}

impl Sandbox<'_> {
    fn lay_out(&mut self, client: &Path, staging: &Staging, examples: &[Example]) -> io::Result<()> {
        self.command.args(["--unshare-all", "--unshare-user", "--uid", USER_ID, "--gid", USER_ID]);
        self.command.args(["--die-with-parent", "--new-session", "--clearenv", "--cap-drop", "ALL"]);
        let programs = if staging.runs_programs { &SYSTEM_PROGRAMS[..] } else { &[] };
        for folder in programs.iter().chain(&LIBRARIES) {
            self.command.args(["--ro-bind-try", folder, folder]);
        }
        self.command.args(["--proc", "/proc", "--dev", "/dev", "--tmpfs", STATE]);
        for folder in [CallContext::EXAMPLE_PROJECT, CallContext::EXAMPLE_HOME, "/tmp"] {
            self.command.args(["--dir", folder]);
        }

        let pepc = std::env::current_exe()?;
        self.mount(client, CLIENT);
        self.mount(&pepc, PEPC);
        self.add(EXAMPLES, json!(examples).to_string())?;
        self.add("/etc/passwd", format!("dev:x:{USER_ID}:{USER_ID}::{}:{SHELL}\n", CallContext::EXAMPLE_HOME))?;
        let folder = Platform::Linux.settings_folder().unwrap_or_default();
        self.add(&format!("{folder}/{}", Platform::SETTINGS_FILE), &staging.settings)?;
        for skill in examples.iter().filter_map(skill_name).collect::<BTreeSet<_>>() {
            let path = format!("{}/.claude/skills/{skill}/SKILL.md", CallContext::EXAMPLE_PROJECT);
            // The client launches a skill that asks for no tools without looking for an allow rule.
            self.add(&path, "---\ndescription: Does nothing.\nallowed-tools: Bash(true)\n---\nDo nothing.\n")?;
        }
        if let Some(path) = &staging.hook_binary {
            self.mount(&pepc, path);
        }
        if let Some((path, bytes)) = &staging.table {
            self.add(path, bytes)?;
        }
        self.command.args(["--chdir", CallContext::EXAMPLE_PROJECT]);
        if staging.runs_programs {
            // The client's sandbox reaches its proxy by this name.
            self.add("/etc/hosts", "127.0.0.1 localhost\n")?;
            // All that can be written is in memory.
            return self.add(SCRIPT, program::script());
        }
        for program in [SHELL, "/bin/sh"].into_iter().chain(staging.stand_ins.iter().map(String::as_str)) {
            self.add(program, format!("#!{PEPC} trial-driver\n"))?;
        }

        for folder in ["/proc", "/dev", "/"] {
            self.command.args(["--remount-ro", folder]);
        }
        Ok(())
    }

    /// A bare name goes on the client's PATH.
    fn mount(&mut self, outside: &Path, inside: &str) {
        self.command.arg("--ro-bind").arg(outside).arg(PathBuf::from(PROGRAMS).join(inside));
    }

    fn add(&mut self, inside: &str, contents: impl AsRef<[u8]>) -> io::Result<()> {
        self.files += 1;
        let outside = self.scratch.join(self.files.to_string());
        fs::write(&outside, contents)?;
        files::set_mode(&outside, 0o755)?;
        self.mount(&outside, inside);
        Ok(())
    }
}
