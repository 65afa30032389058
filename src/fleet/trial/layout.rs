//! Where things are inside the sandbox.

use std::path::Path;

pub const CLIENT: &str = "/pepc-trial/claude";
pub const PEPC: &str = "/pepc-trial/pepc";
pub const EXAMPLES: &str = "/pepc-trial/examples.json";
/// Present when the hook is `pepc serve`.
pub const SERVED_TABLE: &str = "/pepc-trial/served-table.json";
/// The sandbox has a loopback of its own, so the port is always free.
pub const PEP_ADDRESS: &str = "127.0.0.1:8181";
/// The only writable folder: the client's own state, in memory.
pub const STATE: &str = "/pepc-trial/state";
/// What the client runs for a `program` claim.
pub const SCRIPT: &str = "/pepc-trial/program";
pub const PROGRAMS: &str = "/bin";
pub const SHELL: &str = "/bin/bash";

/// All that comes from the host, so that the two binaries can load.
pub const LIBRARIES: [&str; 5] = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache"];

/// What else comes from the host for `program` claims: a shell, and what the client's own sandbox is made with.
pub const SYSTEM_PROGRAMS: [&str; 4] = ["/usr", "/bin", "/sbin", "/etc/alternatives"];

/// `path`, or a substitute where nothing can be mounted at it.
pub fn placeable(path: &str) -> String {
    let is_taken = LIBRARIES.iter().any(|folder| Path::new(path).starts_with(folder));
    if is_taken { format!("/pepc-trial/moved{path}") } else { path.into() }
}
