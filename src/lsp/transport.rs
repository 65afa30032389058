//! Messages on standard input and output. The library's own reader ends at a text that holds half a surrogate pair,
//! which an editor sends for a buffer that has one.

use std::io::{self, BufRead, Read};
use std::sync::LazyLock;
use std::thread::{self, JoinHandle};

use lsp_server::{Connection, Message};
use regex::{Captures, Regex};

use crate::host::terminal;

/// In JSON: a whole pair, half of one, or any other escape.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\\ud[89ab]\w\w\\ud[c-f]\w\w|(?<half>\\ud[89a-f]\w\w)|\\[\\u]").expect("it is valid")
});

/// The thread writes what the server has sent, and ends once the connection is dropped.
pub fn open() -> (Connection, JoinHandle<io::Result<()>>) {
    let (server, Connection { sender, receiver }) = Connection::memory();
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(body) = read_body(&mut input) {
            match serde_json::from_str::<Message>(&without_half_pairs(&body)) {
                Ok(message) if matches!(&message, Message::Notification(it) if it.method == "exit") => {
                    return drop(sender.send(message));
                }
                Ok(message) => drop(sender.send(message)),
                Err(cause) => terminal::error(&format!("the editor sent a malformed message: {cause}")),
            }
        }
    });
    let writer = thread::spawn(move || receiver.iter().try_for_each(|message| message.write(&mut io::stdout().lock())));
    (server, writer)
}

/// `None` at the end of the input, or where it is not in the protocol's frames.
fn read_body(input: &mut impl BufRead) -> Option<String> {
    let mut length = None;
    for header in input.lines().map_while(Result::ok).take_while(|header| !header.is_empty()) {
        let (name, value) = header.split_once(':')?;
        if name.eq_ignore_ascii_case("Content-Length") {
            length = value.trim().parse().ok();
        }
    }
    let mut body = Vec::new();
    input.take(length?).read_to_end(&mut body).ok()?;
    Some(String::from_utf8_lossy(&body).into_owned())
}

/// The replacement character is one UTF-16 unit too, so every column stays.
fn without_half_pairs(json: &str) -> String {
    let mended = |escape: &Captures<'_>| if escape.name("half").is_some() { r"\ufffd" } else { &escape[0] }.to_owned();
    ESCAPE.replace_all(json, mended).into_owned()
}
