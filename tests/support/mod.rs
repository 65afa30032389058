//! Runs the real binary in a scratch folder with a scratch home.
#![allow(dead_code, reason = "each test crate uses its own part")]

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const PEPC: &str = env!("CARGO_BIN_EXE_pepc");

/// The one build that takes the binary under test as its hook.
pub const OWN_BUILD: &str = if cfg!(windows) {
    "out/default/windows"
} else if cfg!(target_os = "macos") {
    "out/default/macos"
} else {
    "out/default/linux"
};

/// It names the folder that holds the log.
pub const STATE_VARIABLE: &str = if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_STATE_HOME" };

/// What every policy with a hook needs to be free of findings.
pub const LOCKS: &str = r#"
settings {
    allowManagedHooksOnly #true
    requiredMinimumVersion "2.1.358"
    permissions { disableBypassPermissionsMode "disable" }
}
"#;

pub fn project_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// Fails if a generated file is stale; with `PEPC_UPDATE=1` it rewrites the file.
pub fn assert_generated(relative: &str, fresh: &str) {
    let path = project_path(relative);
    if std::env::var_os("PEPC_UPDATE").is_some() {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, fresh).unwrap();
    }
    let stored = fs::read_to_string(&path).unwrap_or_default();
    assert!(stored == fresh, "{relative} is stale: run `PEPC_UPDATE=1 cargo test`");
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        // As the binary sees its working folder: macOS reaches this one by a link, and Windows by a short name.
        let real = fs::canonicalize(std::env::temp_dir()).unwrap();
        Self(tempfile::tempdir_in(real.to_str().unwrap().trim_start_matches(r"\\?\")).unwrap())
    }

    /// A repo whose one profile, `default`, is `policy` followed by [`LOCKS`].
    pub fn with_policy(policy: &str) -> Self {
        let scratch = Self::new();
        scratch.write("policies/default.kdl", format!("{policy}\n{LOCKS}"));
        scratch
    }

    /// The same, built: the table is at `out/default/linux/pep-table.json`.
    pub fn built(policy: &str) -> Self {
        let scratch = Self::with_policy(policy);
        scratch.pepc(&["build"]).exits(0);
        scratch
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn read_json(&self, relative: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(relative)).unwrap()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(PEPC);
        command.args(args).current_dir(self.0.path()).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.path("home"));
        if cfg!(windows) {
            // Programs cannot load the system's libraries without the first, or make a temporary file without the second.
            command.envs(["SystemRoot", "TEMP"].map(|name| (name, std::env::var_os(name).unwrap())));
            command.env("USERPROFILE", self.path("home")).env("LOCALAPPDATA", self.path("home/.local/state"));
        }
        command
    }

    pub fn pepc(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args), "")
    }
}

#[derive(Debug)]
pub struct Run {
    /// -1 if a signal ended it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command, stdin: impl AsRef<[u8]>) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut pipe, input) = (child.stdin.take().unwrap(), stdin.as_ref());
        let output = std::thread::scope(|scope| {
            // The child may rightly stop reading early.
            scope.spawn(move || pipe.write_all(input).ok());
            child.wait_with_output().unwrap()
        });
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: as_on_unix(output.stdout),
            stderr: as_on_unix(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self}"))
    }
}

/// With Unix's words for a missing file, so that one snapshot serves every system.
fn as_on_unix(output: Vec<u8>) -> String {
    let text = String::from_utf8(output).unwrap();
    if !cfg!(windows) || !text.contains("(os error ") {
        return text;
    }
    let missing = regex::Regex::new(r": [\w ]+\. \(os error [23]\)").unwrap();
    missing.replace_all(&text, ": No such file or directory (os error 2)").into_owned()
}

/// Everything that the user sees, for snapshots.
impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "exit {}\n{}", self.code, self.stdout)?;
        if !self.stderr.is_empty() {
            write!(f, "--- stderr\n{}", self.stderr)?;
        }
        Ok(())
    }
}
