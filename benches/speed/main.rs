//! Times the real binary beside its peers: `cargo bench`, or `cargo bench -- hook` for one group.
//!
//! `PEPC` names a binary to use in place of a fresh `cargo build-static`. docs/performance.md has the method.

#[cfg(target_os = "linux")]
mod analysis;
#[cfg(target_os = "linux")]
mod check;
#[cfg(target_os = "linux")]
mod harness;
#[cfg(target_os = "linux")]
mod hook;
#[cfg(target_os = "linux")]
mod serve;
#[cfg(target_os = "linux")]
mod workload;

#[cfg(target_os = "linux")]
fn main() {
    harness::run(&[("hook", hook::run), ("check", check::run), ("serve", serve::run), ("analysis", analysis::run)]);
}

#[cfg(not(target_os = "linux"))]
fn main() {
    eprintln!("The benchmark measures the static Linux binary, and runs only there.");
}
