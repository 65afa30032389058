//! Standard output and error. Colour follows the terminal and `NO_COLOR`.

use std::io::{self, Write};

use anstream::ColorChoice;

use super::Failure;
pub use crate::report::style::{BAD, DOUBTFUL, FAINT, GOOD, STRONG};

/// Prints text for people, which may hold styles.
pub fn print(text: &str) -> Result<(), Failure> {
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
