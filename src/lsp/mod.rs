//! The language server. It judges the editor's unsaved text with the code of `check`, `test` and `fmt`.

mod actions;
mod completion;
mod cursor;
mod definition;
mod documents;
mod findings;
mod hover;
mod lines;
mod reviews;
mod transport;

use std::error::Error;
use std::time::Duration;

use documents::Documents;
use findings::Publisher;
use gen_lsp_types as lsp;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use reviews::Reviews;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Tests take longer than lints, so they wait for a pause in the typing.
const PAUSE: Duration = Duration::from_millis(250);

type Outcome = Result<(), Box<dyn Error>>;

/// Answers one editor until it leaves.
pub fn serve() -> Outcome {
    let (connection, writer) = transport::open();
    let (id, _) = connection.initialize_start()?;
    let about = json!({ "name": "pepc", "version": env!("CARGO_PKG_VERSION") });
    connection.initialize_finish(id, json!({ "capabilities": capabilities(), "serverInfo": about }))?;
    Server::default().run(&connection)?;
    drop(connection);
    Ok(writer.join().map_err(|_| "cannot write to the editor")??)
}

fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::Full, "save": true },
        "completionProvider": { "triggerCharacters": ["\"", "=", ":", "/"] },
        "codeActionProvider": { "codeActionKinds": [lsp::CodeActionKind::QuickFix, lsp::CodeActionKind::SourceFixAll] },
        "hoverProvider": true,
        "definitionProvider": true,
        "documentFormattingProvider": true,
    })
}

#[derive(Default)]
struct Server {
    documents: Documents,
    reviews: Reviews,
    publisher: Publisher,
    due: Option<Work>,
}

#[derive(Clone, Copy)]
enum Work {
    Lints,
    Tests,
}

impl Server {
    /// Work is done only while no message waits, so a burst of edits costs one check.
    fn run(&mut self, connection: &Connection) -> Outcome {
        loop {
            let patience = match self.due {
                Some(Work::Lints) => Duration::ZERO,
                Some(Work::Tests) => PAUSE,
                None => Duration::MAX,
            };
            match connection.receiver.recv_timeout(patience) {
                Ok(Message::Request(request)) if connection.handle_shutdown(&request)? => return Ok(()),
                Ok(Message::Request(request)) => connection.sender.send(self.answer(request).into())?,
                Ok(Message::Notification(notification)) => {
                    if let Err(cause) = self.note(notification) {
                        crate::host::terminal::error(&format!("the editor sent a malformed notification: {cause}"));
                    }
                }
                Ok(Message::Response(_)) => {}
                Err(silence) if silence.is_disconnected() => return Ok(()),
                Err(_) => {
                    for findings in self.work() {
                        let notification = Notification::new("textDocument/publishDiagnostics".into(), findings);
                        connection.sender.send(notification.into())?;
                    }
                }
            }
        }
    }

    fn work(&mut self) -> Vec<lsp::PublishDiagnosticsParams> {
        if let Some(Work::Lints) = self.due.take() {
            self.reviews.refresh(&self.documents);
            self.due = Some(Work::Tests);
        } else {
            self.reviews.run_tests(&self.documents);
        }
        self.publisher.news(&self.documents, &self.reviews)
    }

    fn note(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        match method.as_str() {
            "textDocument/didOpen" => {
                let lsp::DidOpenTextDocumentParams { text_document } = serde_json::from_value(params)?;
                self.documents.set(text_document.uri, text_document.version, &text_document.text);
            }
            "textDocument/didChange" => {
                let lsp::DidChangeTextDocumentParams { text_document, content_changes } =
                    serde_json::from_value(params)?;
                for change in content_changes {
                    self.documents.change(&text_document, change);
                }
            }
            "textDocument/didClose" => {
                let lsp::DidCloseTextDocumentParams { text_document } = serde_json::from_value(params)?;
                self.documents.close(&text_document.uri);
            }
            // It may be the configuration, on which every review depends.
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => self.reviews.expire(),
            _ => return Ok(()),
        }
        self.due = Some(Work::Lints);
        Ok(())
    }

    fn answer(&mut self, request: Request) -> Response {
        let documents = &self.documents;
        match request.method.as_str() {
            "textDocument/completion" => respond(request, |at| completion::at(documents, &documents.cursor(&at)?)),
            "textDocument/hover" => respond(request, |at| {
                self.reviews.refresh(documents);
                hover::at(documents, &self.reviews, &documents.cursor(&at)?)
            }),
            "textDocument/definition" => respond(request, |at| definition::at(documents, &documents.cursor(&at)?)),
            "textDocument/codeAction" => respond(request, |asked| {
                self.reviews.refresh(documents);
                actions::repairs(documents, &self.reviews, &asked)
            }),
            "textDocument/formatting" => respond(request, |asked: lsp::DocumentFormattingParams| {
                actions::format(documents.get(&asked.text_document.uri)?)
            }),
            other => Response::new_err(request.id, ErrorCode::MethodNotFound as i32, format!("no method {other}")),
        }
    }
}

fn respond<P: DeserializeOwned, R: Serialize>(request: Request, answer: impl FnOnce(P) -> Option<R>) -> Response {
    match serde_json::from_value(request.params) {
        Ok(params) => Response::new_ok(request.id, answer(params)),
        Err(cause) => Response::new_err(request.id, ErrorCode::InvalidParams as i32, cause.to_string()),
    }
}
