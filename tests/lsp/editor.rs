//! The editor's side of the protocol.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::support::Scratch;

/// Marks the cursor in a text.
pub const CURSOR: char = '‸';

pub struct Editor {
    pub scratch: Scratch,
    server: Child,
    messages: Receiver<Message>,
    /// The latest `publishDiagnostics` for each URI.
    published: BTreeMap<String, Value>,
    versions: BTreeMap<String, i32>,
}

impl Editor {
    pub fn on(scratch: Scratch) -> Self {
        let mut server = scratch.command(&["lsp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                sender.send(message).ok();
            }
        });
        let mut editor = Self { scratch, server, messages, published: BTreeMap::new(), versions: BTreeMap::new() };
        editor.request("initialize", json!({ "capabilities": {} }));
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, path: &str) -> String {
        url::Url::from_file_path(self.scratch.path(path)).unwrap().into()
    }

    /// Opens the file, or changes it if it is open. Nothing is saved.
    pub fn edit(&mut self, path: &str, text: &str) {
        let uri = self.uri(path);
        let version = *self.versions.entry(uri.clone()).and_modify(|version| *version += 1).or_insert(1);
        if version == 1 {
            let document = json!({ "uri": uri, "version": version, "languageId": "any", "text": text });
            self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        } else {
            let change =
                json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": [{ "text": text }] });
            self.notify("textDocument/didChange", change);
        }
    }

    /// Asks `textDocument/METHOD` about `text`, at its [`CURSOR`].
    pub fn ask(&mut self, method: &str, path: &str, text: &str) -> Value {
        self.edit(path, &text.replace(CURSOR, ""));
        let before = text.split(CURSOR).next().unwrap();
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": column });
        let params = json!({
            "textDocument": { "uri": self.uri(path) },
            "position": position,
            "range": { "start": position, "end": position },
            "context": { "diagnostics": [] },
            "options": { "tabSize": 2, "insertSpaces": true },
        });
        self.request(&format!("textDocument/{method}"), params).response_result.unwrap()
    }

    /// Waits until the file's latest text has findings with just these codes.
    #[track_caller]
    pub fn shows(&mut self, path: &str, codes: &[&str]) -> Vec<Value> {
        let uri = self.uri(path);
        loop {
            if let Some(latest) = self.published.get(&uri) {
                let findings = latest["diagnostics"].as_array().unwrap();
                let is_current = latest["version"] == json!(self.versions.get(&uri));
                if is_current && findings.iter().map(|finding| &finding["code"]).eq(codes) {
                    return findings.clone();
                }
            }
            self.receive();
        }
    }

    pub fn has_heard_of(&self, path: &str) -> bool {
        self.published.contains_key(&self.uri(path))
    }

    pub fn close(&mut self, path: &str) {
        self.versions.remove(&self.uri(path));
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(path) } }));
    }

    pub fn request(&mut self, method: &str, params: Value) -> Response {
        self.send(Request::new(1.into(), method.into(), params).into());
        loop {
            if let Some(response) = self.receive() {
                return response;
            }
        }
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params).into());
    }

    /// Gives the server's exit code.
    pub fn quit(mut self) -> Option<i32> {
        self.request("shutdown", Value::Null);
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    #[track_caller]
    fn receive(&mut self) -> Option<Response> {
        match self.messages.recv_timeout(Duration::from_secs(60)) {
            Ok(Message::Response(response)) => return Some(response),
            Ok(Message::Notification(Notification { params, .. })) => {
                self.published.insert(params["uri"].as_str().unwrap().into(), params);
            }
            other => panic!("{other:?}, while showing {:#}", json!(self.published)),
        }
        None
    }
}

/// `text` after a list of `TextEdit`s.
pub fn edited(text: &str, edits: &Value) -> String {
    let mut units: Vec<u16> = text.replace(CURSOR, "").encode_utf16().collect();
    let offset = |position: &Value| {
        let earlier =
            units.split_inclusive(|unit| *unit == u16::from(b'\n')).take(position["line"].as_u64().unwrap() as usize);
        earlier.map(<[u16]>::len).sum::<usize>() + position["character"].as_u64().unwrap() as usize
    };
    let place = |edit: &Value| (offset(&edit["range"]["start"]), offset(&edit["range"]["end"]));
    let mut edits: Vec<_> = edits.as_array().unwrap().iter().map(|edit| (place(edit), &edit["newText"])).collect();
    edits.sort_by_key(|(place, _)| *place);
    for ((start, end), new) in edits.into_iter().rev() {
        units.splice(start..end, new.as_str().unwrap().encode_utf16());
    }
    String::from_utf16(&units).unwrap()
}
