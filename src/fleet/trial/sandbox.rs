//! The bubblewrap sandbox: what is in it, and starting the driver there.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use super::Example;
use super::driver::Findings;
use super::rehearsal::Rehearsal;
use crate::client::{CallContext, Platform};
use crate::host::{Failure, files};

pub const CLIENT: &str = "/pepc-trial/claude";
pub const PEPC: &str = "/pepc-trial/pepc";
pub const EXAMPLES: &str = "/pepc-trial/examples.json";
/// Present when the hook is `pepc serve`.
pub const SERVED_TABLE: &str = "/pepc-trial/served-table.json";
/// The sandbox has a loopback of its own, so the port is always free.
pub const PEP_ADDRESS: &str = "127.0.0.1:8181";
/// The only writable folder: the client's own state, in memory.
pub const STATE: &str = "/pepc-trial/state";
pub const PROGRAMS: &str = "/bin";
pub const SHELL: &str = "/bin/bash";

/// All that comes from the host, so that the two binaries can load.
const LIBRARIES: [&str; 5] = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache"];
const USER_ID: &str = "1000";

/// `path`, or a substitute where nothing can be mounted at it.
pub fn placeable(path: &str) -> String {
    let is_taken = LIBRARIES.iter().any(|folder| Path::new(path).starts_with(folder));
    if is_taken { format!("/pepc-trial/moved{path}") } else { path.into() }
}

pub fn run(client: &Path, rehearsal: &Rehearsal, examples: &[Example]) -> Result<Findings, Failure> {
    let scratch = tempfile::tempdir().map_err(Failure::io("make a folder in", &std::env::temp_dir()))?;
    let mut sandbox = Sandbox { command: Command::new("bwrap"), scratch: scratch.path(), files: 0 };
    sandbox.lay_out(client, rehearsal, examples).map_err(Failure::io("lay out a sandbox in", scratch.path()))?;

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
    fn lay_out(&mut self, client: &Path, rehearsal: &Rehearsal, examples: &[Example]) -> io::Result<()> {
        self.command.args(["--unshare-all", "--unshare-user", "--uid", USER_ID, "--gid", USER_ID]);
        self.command.args(["--die-with-parent", "--new-session", "--clearenv", "--cap-drop", "ALL"]);
        for folder in LIBRARIES {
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
        self.add(&format!("{folder}/{}", Platform::SETTINGS_FILE), &rehearsal.settings)?;
        for skill in examples.iter().filter_map(skill_name).collect::<BTreeSet<_>>() {
            let path = format!("{}/.claude/skills/{skill}/SKILL.md", CallContext::EXAMPLE_PROJECT);
            // The client launches a skill that asks for no tools without looking for an allow rule.
            self.add(&path, "---\ndescription: Does nothing.\nallowed-tools: Bash(true)\n---\nDo nothing.\n")?;
        }
        if let Some(path) = &rehearsal.hook_binary {
            self.mount(&pepc, path);
        }
        if let Some((path, bytes)) = &rehearsal.table {
            self.add(path, bytes)?;
        }
        for program in [SHELL, "/bin/sh"].into_iter().chain(rehearsal.stand_ins.iter().map(String::as_str)) {
            self.add(program, format!("#!{PEPC} trial-driver\n"))?;
        }

        for folder in ["/proc", "/dev", "/"] {
            self.command.args(["--remount-ro", folder]);
        }
        self.command.args(["--chdir", CallContext::EXAMPLE_PROJECT]);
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
