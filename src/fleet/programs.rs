//! Finding other programs, and running them with a time limit.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use crate::client::Version;

const VERSION_LIMIT: Duration = Duration::from_secs(20);
const MOST_OUTPUT_BYTES: u64 = 1 << 20;

pub struct Finished {
    /// `None` where a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
}

/// Runs `command` on `input`. Past `limit` it is killed, and the error is `TimedOut`.
pub fn run(mut command: Command, input: Vec<u8>, limit: Duration) -> io::Result<Finished> {
    let deadline = Instant::now() + limit;
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let (sender, output) = mpsc::channel();
    thread::spawn(move || stdin.write_all(&input));
    thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(stdout.take(MOST_OUTPUT_BYTES).read_to_end(&mut bytes).map(|_| bytes))
    });

    let bytes = output.recv_timeout(limit);
    while Instant::now() < deadline && child.try_wait()?.is_none() {
        thread::sleep(Duration::from_millis(1));
    }
    if let (Ok(bytes), Some(status)) = (bytes, child.try_wait()?) {
        return Ok(Finished { code: status.code(), stdout: String::from_utf8_lossy(&bytes?).into_owned() });
    }
    child.kill()?;
    child.wait()?;
    Err(io::Error::new(io::ErrorKind::TimedOut, format!("it gave no answer in {} s", limit.as_secs())))
}

/// Asks a client for its release. It prints, for example, `2.1.358 (Claude Code)`.
pub fn client_version(mut client: Command) -> Result<Version, String> {
    client.arg("--version");
    let printed = run(client, Vec::new(), VERSION_LIMIT).map_err(|error| error.to_string())?.stdout;
    let release = printed.trim_start().split([' ', '-', '+', '\r', '\n']).next().and_then(|word| word.parse().ok());
    release.ok_or_else(|| "its `--version` is not that of a Claude Code client".into())
}

/// Every folder on the PATH that does not depend on the current one.
pub fn path_folders() -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).filter(|folder| folder.is_absolute()).collect()
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    path_folders().into_iter().map(|folder| folder.join(name)).find(|candidate| candidate.is_file())
}
