//! Turns a panic, a crash or the deadline into an answer. A hook that merely dies lets the call run,
//! unless the client is new enough to honour `onFailure`.

use std::io::Write;
use std::sync::OnceLock;
use std::time::Duration;

pub use self::system::{exit, postpone, stderr, stdin, stdout, yield_to_other_answer};
use crate::pep::DEADLINE;
use crate::pep::failure::{CRASHED, TOO_SLOW};

/// How long the answer to a failure may take after the deadline.
const GRACE: Duration = Duration::from_millis(200);

static ON_FAULT: OnceLock<fn(&'static str) -> !> = OnceLock::new();

/// `on_fault` may run in a signal handler, and again if it is itself cut short.
pub fn arm(on_fault: fn(&'static str) -> !) {
    ON_FAULT.get_or_init(|| on_fault);
    std::panic::set_hook(Box::new(|panic| {
        // The message could quote the call.
        if let Some(location) = panic.location() {
            let _ = writeln!(stderr(), "pepc: a bug at {location}; please report it");
        }
        raise(CRASHED);
    }));
    system::arm();
}

fn raise(reason: &'static str) {
    if let Some(on_fault) = ON_FAULT.get() {
        on_fault(reason);
    }
}

/// A timer and signals cost a few system calls; a thread would cost a fifth of the hook's whole time.
#[cfg(unix)]
mod system {
    use std::fs::File;
    use std::mem::ManuallyDrop;
    use std::os::fd::{FromRawFd, RawFd};
    use std::ptr;

    // `nix` has no wrapper for `sigaltstack`, `setitimer` or `_exit`.
    use nix::libc;
    use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

    use super::*;
    use crate::pep::failure::unavailable;

    /// After an overflow the handler needs a stack of its own. Its pages cost nothing until then.
    const SIGNAL_STACK_BYTES: usize = 256 << 10;
    static mut SIGNAL_STACK: [u8; SIGNAL_STACK_BYTES] = [0; SIGNAL_STACK_BYTES];

    /// The deadline, an overflow (a bus error on macOS) and a failed allocation.
    const HANDLED: [Signal; 4] = [Signal::SIGALRM, Signal::SIGSEGV, Signal::SIGBUS, Signal::SIGABRT];
    /// A closed pipe and a log past `ulimit -f` are then plain write errors.
    const BLOCKED: [Signal; 2] = [Signal::SIGPIPE, Signal::SIGXFSZ];

    pub fn arm() {
        let stack = libc::stack_t { ss_sp: (&raw mut SIGNAL_STACK).cast(), ss_flags: 0, ss_size: SIGNAL_STACK_BYTES };
        let action =
            SigAction::new(SigHandler::Handler(on_signal), SaFlags::SA_ONSTACK | SaFlags::SA_NODEFER, SigSet::empty());
        // SAFETY: only the kernel uses the static stack, and the handler is async-signal-safe and never returns.
        unsafe {
            libc::sigaltstack(&stack, ptr::null_mut());
            for signal in HANDLED {
                let _ = sigaction(signal, &action);
            }
        }
        // This replaces the inherited mask, which could hold the timer back.
        let _ = SigSet::from_iter(BLOCKED).thread_set_mask();
        crate::pep::limit_memory();
        postpone(DEADLINE);
    }

    pub fn postpone(from_now: Duration) {
        let time = |span: Duration| libc::timeval { tv_sec: span.as_secs() as _, tv_usec: span.subsec_micros() as _ };
        let timer = libc::itimerval { it_value: time(from_now), it_interval: time(GRACE) };
        // SAFETY: the call only reads the local structure.
        unsafe { libc::setitimer(libc::ITIMER_REAL, &timer, ptr::null_mut()) };
    }

    extern "C" fn on_signal(signal: libc::c_int) {
        raise(match signal {
            libc::SIGALRM => TOO_SLOW,
            libc::SIGABRT => unavailable!("the hook ran out of memory"),
            _ => CRASHED,
        });
    }

    /// The standard streams without the locks and buffers that a signal could find in use.
    fn stream(descriptor: RawFd) -> ManuallyDrop<File> {
        // SAFETY: the file is never dropped, so the descriptor is only borrowed.
        ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor) })
    }

    pub fn stdin() -> &'static File {
        Box::leak(Box::new(stream(libc::STDIN_FILENO)))
    }

    pub fn stdout() -> ManuallyDrop<File> {
        stream(libc::STDOUT_FILENO)
    }

    pub fn stderr() -> ManuallyDrop<File> {
        stream(libc::STDERR_FILENO)
    }

    /// Cannot happen with one thread: a handler never returns to the code that it interrupted.
    pub fn yield_to_other_answer() {}

    pub fn exit(code: u8) -> ! {
        // SAFETY: _exit has no preconditions.
        unsafe { libc::_exit(code.into()) }
    }
}

/// An overflow or a failed allocation ends the process with an error code, and `onFailure` takes over.
#[cfg(not(unix))]
mod system {
    pub use std::io::{stderr, stdin, stdout};
    use std::thread;
    use std::time::Instant;

    use super::*;

    static POSTPONED_TO: OnceLock<Instant> = OnceLock::new();

    pub fn arm() {
        for delay in [DEADLINE, DEADLINE + GRACE] {
            thread::spawn(move || {
                thread::sleep(delay);
                if let Some(end) = POSTPONED_TO.get() {
                    thread::sleep(end.saturating_duration_since(Instant::now()));
                }
                raise(TOO_SLOW);
            });
        }
    }

    pub fn postpone(from_now: Duration) {
        POSTPONED_TO.get_or_init(|| Instant::now() + from_now);
    }

    /// The other thread is writing its answer, and will end the process.
    pub fn yield_to_other_answer() {
        loop {
            thread::park();
        }
    }

    pub fn exit(code: u8) -> ! {
        std::process::exit(code.into())
    }
}
