use pepc::commands;

fn main() -> std::process::ExitCode {
    if !cfg!(all(target_os = "linux", target_env = "gnu")) {
        commands::hook::intercept();
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    prepare_heap();
    commands::run(std::env::args_os()).into()
}

/// A fault for each small page of heap would cost `check` a quarter of its time. So heaps grow in long strides,
/// and the first stride is made of huge pages where the system has them.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn prepare_heap() {
    use nix::libc::{M_MMAP_THRESHOLD, M_MXFAST, M_TOP_PAD, MADV_HUGEPAGE, madvise, malloc, mallopt};
    const HUGE_PAGE: usize = 2 << 20;
    const STRIDE: usize = 16 * HUGE_PAGE;
    // SAFETY: no other thread runs yet. The rest only reserves memory, and advises on a part of the heap.
    unsafe {
        mallopt(M_TOP_PAD, STRIDE as _);
        mallopt(M_MMAP_THRESHOLD, 2 * HUGE_PAGE as i32);
        // Small blocks are merged as they are freed, which is cheaper than in one sweep later.
        mallopt(M_MXFAST, 0);
        // The first block starts the stride, and the second fills it up to a huge page. Neither is ever touched.
        let end = malloc(HUGE_PAGE).wrapping_byte_add(HUGE_PAGE);
        let gap = end.addr().next_multiple_of(HUGE_PAGE) - end.addr();
        madvise(end.wrapping_byte_add(gap), STRIDE - HUGE_PAGE, MADV_HUGEPAGE);
        std::hint::black_box(malloc(gap));
    }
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
