//! Times the real binary beside its peers: `cargo bench`, or `cargo bench -- hook` for one group.
//!
//! `PEPC` names a binary to use in place of a fresh `cargo build-static`. docs/performance.md has the method.

mod analysis;
mod check;
mod harness;
mod hook;
mod logs;
mod lsp;
mod repo;
#[cfg(unix)]
mod serve;
mod workload;

fn main() {
    if !cfg!(target_os = "linux") {
        return eprintln!("The benchmark measures the static Linux binary, and runs only there.");
    }
    harness::run(&[
        ("hook", hook::run),
        ("check", check::run),
        ("analysis", analysis::run),
        ("repo", repo::run),
        ("logs", logs::run),
        ("lsp", lsp::run),
        #[cfg(unix)]
        ("serve", serve::run),
    ]);
}
