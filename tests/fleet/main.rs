//! Taking a build to machines: device-management files, `install`, `doctor` and trials on a real client.
//!
//! Most of these install the binary under test as a Linux machine's hook. `own_system` runs everywhere.

#[path = "../support/mod.rs"]
mod support;

#[cfg(target_os = "linux")]
mod doctor;
#[cfg(target_os = "linux")]
mod install;
#[cfg(target_os = "linux")]
mod linux_root;
#[cfg(target_os = "linux")]
mod managed;
#[cfg(target_os = "linux")]
mod mdm;
mod own_system;
mod trial;

#[cfg(target_os = "linux")]
use linux_root::*;

const POLICY: &str = r#"
allow { run "git *"; read "./**" }
deny "force-push" reason="Open a pull request." { run "git push *" { with "--force" } }
deny "curl" { run "curl *" }
"#;
