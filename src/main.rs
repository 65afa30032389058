use pepc::commands;

fn main() -> std::process::ExitCode {
    if !cfg!(all(target_os = "linux", target_env = "gnu")) {
        commands::hook::intercept();
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    grow_heaps_in_strides();
    commands::run(std::env::args_os()).into()
}

/// glibc would ask the kernel for each page of a second thread's heap, which costs a short `check` a tenth of its time.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn grow_heaps_in_strides() {
    const STRIDE_BYTES: nix::libc::c_int = 4 << 20;
    // SAFETY: it only sets a parameter, and no other thread runs yet.
    unsafe { nix::libc::mallopt(nix::libc::M_TOP_PAD, STRIDE_BYTES) };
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
