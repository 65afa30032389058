use pepc::commands;

fn main() -> std::process::ExitCode {
    if !cfg!(all(target_os = "linux", target_env = "gnu")) {
        commands::hook::intercept();
    }
    commands::run(std::env::args_os()).into()
}

/// Here the hook starts before `main`. Rust's start-up would read `/proc/self/maps` to set up an overflow
/// handler that the hook replaces, and that takes as long as judging a call.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[used]
// SAFETY: this section runs after the C library is ready, and after std's own entry has noted the arguments.
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = {
    extern "C" fn start() {
        commands::hook::intercept();
    }
    start
};
