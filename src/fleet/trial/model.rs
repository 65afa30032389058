//! A scripted Messages API: it asks for one given tool call in a turn, and otherwise ends the turn.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

use crate::client::{ToolCall, tools};

/// Marks the main agent's requests. A subagent, a search or a request for a title gets an empty answer.
pub const SYSTEM_PROMPT: &str = "This is a trial of a policy.";

pub struct Model {
    pub url: String,
    script: Script,
    _runtime: Runtime,
}

#[derive(Clone, Default)]
struct Script(Arc<Mutex<Cue>>);

#[derive(Default)]
struct Cue {
    /// With its `tool_use_id`.
    call: Option<(String, ToolCall)>,
    was_asked: bool,
    answers: usize,
}

impl Model {
    pub fn start() -> io::Result<Self> {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_io().build()?;
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0"))?;
        let url = format!("http://{}", listener.local_addr()?);
        let script = Script::default();
        runtime.spawn(script.clone().serve(listener));
        Ok(Self { url, script, _runtime: runtime })
    }

    pub fn begin_turn(&self, call: Option<(String, ToolCall)>) {
        let mut cue = self.script.cue();
        (cue.call, cue.was_asked) = (call, false);
    }

    /// Whether this turn's prompt reached the model.
    pub fn was_asked(&self) -> bool {
        self.script.cue().was_asked
    }
}

impl Script {
    fn cue(&self) -> MutexGuard<'_, Cue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn serve(self, listener: TcpListener) {
        while let Ok((stream, _)) = listener.accept().await {
            let script = self.clone();
            let service = service_fn(move |request| script.clone().respond(request));
            tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
        }
    }

    async fn respond(self, request: Request<Incoming>) -> hyper::Result<Response<Full<Bytes>>> {
        let mut response = Response::default();
        if request.uri().path() != "/v1/messages" {
            *response.status_mut() = StatusCode::NOT_FOUND;
            return Ok(response);
        }
        let request = serde_json::from_slice(&request.collect().await?.to_bytes()).unwrap_or_default();
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/event-stream"));
        *response.body_mut() = self.answer(&request).into();
        Ok(response)
    }

    fn answer(&self, request: &Value) -> String {
        let mut cue = self.cue();
        cue.answers += 1;
        let is_main = request["system"].as_array().into_iter().flatten().any(|part| part["text"] == SYSTEM_PROMPT);
        cue.was_asked |= is_main;
        let (block, delta, stop_reason) = match cue.call.take_if(|_| is_main) {
            Some((id, call)) => {
                let mut offered = request["tools"].as_array().into_iter().flatten();
                let tool = offered.find(|tool| tool["name"] == tools::canonical(&call.tool_name));
                let input = completed(call.tool_input, tool.map_or(&Value::Null, |tool| &tool["input_schema"]));
                (
                    json!({ "type": "tool_use", "id": id, "name": call.tool_name, "input": {} }),
                    json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
                    "tool_use",
                )
            }
            None => {
                (json!({ "type": "text", "text": "" }), json!({ "type": "text_delta", "text": "Done." }), "end_turn")
            }
        };
        let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
        let message = json!({
            "type": "message", "id": format!("msg_trial_{}", cue.answers), "role": "assistant",
            "model": request["model"], "content": [], "usage": usage,
        });
        let events = [
            json!({ "type": "message_start", "message": message }),
            json!({ "type": "content_block_start", "index": 0, "content_block": block }),
            json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
            json!({ "type": "content_block_stop", "index": 0 }),
            json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": usage }),
            json!({ "type": "message_stop" }),
        ];
        events.map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or_default())).concat()
    }
}

/// `input` with a placeholder for each required field that it lacks, so that an example which only
/// names a tool gets as far as a verdict.
fn completed(mut input: Value, schema: &Value) -> Value {
    if let Some(fields) = input.as_object_mut() {
        for name in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            fields.entry(name).or_insert_with(|| placeholder(&schema["properties"][name], name));
        }
    }
    input
}

/// Each text is its own path in the input, since some tools want their texts to differ.
fn placeholder(schema: &Value, path: &str) -> Value {
    if let Some(choice) = schema["enum"].get(0).or(schema.get("const")) {
        return choice.clone();
    }
    match schema["type"].as_str() {
        Some("object") => {
            let names = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            names.map(|name| (name, placeholder(&schema["properties"][name], &format!("{path}-{name}")))).collect()
        }
        Some("array") => (0..schema["minItems"].as_u64().unwrap_or(0))
            .map(|at| placeholder(&schema["items"], &format!("{path}-{at}")))
            .collect(),
        Some("boolean") => false.into(),
        Some("number" | "integer") => schema.get("minimum").cloned().unwrap_or(1.into()),
        // Edit takes a file that does not exist only when it has nothing to replace.
        _ if path == "old_string" => "".into(),
        _ => path.into(),
    }
}
