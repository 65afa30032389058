//! Standard output and error. Colour follows the terminal and `NO_COLOR`.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::Failure;

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();

/// Prints text for people, which may hold styles.
pub fn print(text: &str) -> Result<(), Failure> {
    deliver(anstream::stdout().lock(), text)
}

/// Prints text for programs, byte for byte.
pub fn print_data(text: &str) -> Result<(), Failure> {
    deliver(io::stdout().lock(), text)
}

/// Prints to standard error. If that fails there is nowhere left to say so.
pub fn warn(text: &str) {
    let _ = deliver(anstream::stderr().lock(), text);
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
