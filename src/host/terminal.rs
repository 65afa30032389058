//! Standard output and error. Colour follows the terminal and `NO_COLOR`.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use anstream::ColorChoice;

use super::Failure;
pub use crate::report::style::{BAD, FAINT, GOOD, STRONG};
use crate::source::printable;
use crate::source::secrecy::hidden_between_styles;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(500);

/// Prints text for people, which may hold styles, without any credential in it.
pub fn print(text: &str) -> Result<(), Failure> {
    print_own_words(&hidden_between_styles(text))
}

/// The same for text that holds nothing of the user's, and may show a made-up credential.
pub fn print_own_words(text: &str) -> Result<(), Failure> {
    let stream = anstream::stdout();
    match stream.current_choice() {
        // The stream would strip the styles too, but with one system call for each line.
        ColorChoice::Never => print_data(&anstream::adapter::strip_str(text).to_string()),
        _ => deliver(stream.lock(), text),
    }
}

/// Prints text for programs, byte for byte.
pub fn print_data(text: &str) -> Result<(), Failure> {
    deliver(io::stdout().lock(), text)
}

/// Prints to standard error. If that fails there is nowhere left to say so.
pub fn warn(text: &str) {
    let _ = deliver(anstream::stderr().lock(), &hidden_between_styles(text));
}

/// Says on standard error why a command could not do its job.
pub fn error(message: &str) {
    let lines: Vec<_> = message.lines().map(printable).collect();
    warn(&format!("{BAD}error{BAD:#}: {}\n", lines.join("\n")));
}

/// A reader that has seen enough (`| head`) is no failure, and does not change the exit code.
fn deliver(mut stream: impl Write, text: &str) -> Result<(), Failure> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Usage(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// A counter on a terminal's last line, for input that takes a while.
pub struct Progress {
    is_on_terminal: bool,
    next: Instant,
    shown_width: usize,
}

impl Progress {
    pub fn start() -> Self {
        Self { is_on_terminal: io::stderr().is_terminal(), next: Instant::now() + PROGRESS_INTERVAL, shown_width: 0 }
    }

    pub fn show(&mut self, counter: std::fmt::Arguments<'_>) {
        if self.is_on_terminal && Instant::now() >= self.next {
            let counter = format!("\r{counter}");
            warn(&counter);
            (self.next, self.shown_width) = (Instant::now() + PROGRESS_INTERVAL, counter.len());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.shown_width > 0 {
            warn(&format!("\r{}\r", " ".repeat(self.shown_width)));
        }
    }
}
