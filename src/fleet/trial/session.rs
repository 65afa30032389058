//! One run of the client in headless mode, with this process as its user.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::example::{Example, Observation, Reaction};
use super::layout::{CLIENT, PROGRAMS, SHELL, STATE};
use super::mcp_stub;
use super::model::{self, Model};
use super::program;
use crate::client::{CallContext, ToolCall, tools};
use crate::fleet::UNAVAILABLE;

/// For one example, the client's start included.
const TURN_LIMIT: Duration = Duration::from_secs(60);
/// The client's words are cut to this many characters.
const LONGEST_QUOTE: usize = 300;

/// Marks the client's first-run questions as answered.
pub fn prepare_state() -> io::Result<()> {
    let projects = json!({ CallContext::EXAMPLE_PROJECT: { "hasTrustDialogAccepted": true } });
    fs::write(
        format!("{STATE}/.claude.json"),
        json!({ "hasCompletedOnboarding": true, "projects": projects }).to_string(),
    )
}

/// `program`, with the imaginary developer's environment.
pub fn client_command(program: &str) -> Command {
    let mut command = Command::new(program);
    command.envs([("HOME", CallContext::EXAMPLE_HOME), ("USER", "dev"), ("SHELL", SHELL)]);
    command.env("PATH", format!("{PROGRAMS}:/usr/bin"));
    for name in ["CLAUDE_CONFIG_DIR", "CLAUDE_CODE_TMPDIR", "TMPDIR", "XDG_STATE_HOME", "XDG_CACHE_HOME"] {
        command.env(name, STATE);
    }
    command.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    command
}

/// What one turn puts to the client.
pub(super) enum Turn<'a> {
    Call(&'a ToolCall),
    /// The call that starts a `program` claim's script.
    Program(ToolCall),
    Prompt(&'a str),
}

pub struct Session {
    client: Child,
    input: ChildStdin,
    messages: Receiver<Value>,
    pub turns: usize,
}

impl Session {
    pub fn start(model: &Model, examples: &[Example]) -> io::Result<Self> {
        let mut command = client_command(CLIENT);
        command.args(["--print", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"]);
        command.args(["--permission-mode", "default", "--permission-prompt-tool", "stdio"]);
        command.args(["--system-prompt", model::SYSTEM_PROMPT, "--tools", &tool_list(examples)]);
        if let Some(config) = mcp_stub::config(examples) {
            command.args(["--mcp-config", &config]);
        }
        command.env("ANTHROPIC_BASE_URL", &model.url).env("ANTHROPIC_API_KEY", "no-account");
        // With tool search on, most tools' input schemas would stay hidden from the model.
        command.env("ENABLE_TOOL_SEARCH", "false").env("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1");
        command.env("CLAUDE_CODE_MAX_RETRIES", "0");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(File::create(warnings_path())?);

        let mut client = command.spawn()?;
        let (input, output) = client.stdin.take().zip(client.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            let lines = BufReader::new(output).split(b'\n').map_while(Result::ok);
            lines.filter_map(|line| serde_json::from_slice(&line).ok()).try_for_each(|message| sender.send(message))
        });
        Ok(Self { client, input, messages, turns: 0 })
    }

    /// Plays one turn, declining every prompt. After an error the session is of no more use.
    pub fn take(&mut self, turn: &Turn<'_>, model: &Model) -> Result<Observation, String> {
        self.turns += 1;
        let id = format!("toolu_trial_{}", self.turns);
        let (prompt, call) = match turn {
            Turn::Call(call) => ("Carry on.", Some((id.clone(), (*call).clone()))),
            Turn::Program(call) => ("Carry on.", Some((id.clone(), call.clone()))),
            Turn::Prompt(prompt) => (*prompt, None),
        };
        model.begin_turn(call);
        self.send(&json!({ "type": "user", "message": { "role": "user", "content": prompt } }));

        let deadline = Instant::now() + TURN_LIMIT;
        let mut seen = TurnMessages::default();
        loop {
            let message = match self.messages.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(message) => message,
                Err(RecvTimeoutError::Timeout) => return Err(format!("it was silent for {} s", TURN_LIMIT.as_secs())),
                Err(RecvTimeoutError::Disconnected) => return Err("it stopped".into()),
            };
            match message["type"].as_str() {
                Some("control_request") => {
                    let refusal = json!({ "behavior": "deny", "message": "This is only a trial." });
                    let reply =
                        json!({ "subtype": "success", "request_id": message["request_id"], "response": refusal });
                    self.send(&json!({ "type": "control_response", "response": reply }));
                    // A question about a program's connection is not tied to the call.
                    if message["request"]["tool_use_id"] == id || matches!(turn, Turn::Program(_)) {
                        seen.question = message["request"].clone();
                    }
                }
                Some("user") if message["message"]["content"][0]["tool_use_id"] == id => seen.reply = message,
                Some("result") => {
                    seen.summary = message;
                    return Ok(match turn {
                        Turn::Call(_) => seen.of_call(&id),
                        Turn::Program(_) => Observation::Settled(seen.of_program()),
                        Turn::Prompt(_) => Observation::Settled(seen.of_prompt(model.was_asked())),
                    });
                }
                _ => {}
            }
        }
    }

    /// Gives the lines that the client wrote to standard error.
    pub fn end(mut self) -> Vec<String> {
        // An error here means that it has already gone.
        let _ = self.client.kill().and_then(|()| self.client.wait());
        let printed = fs::read(warnings_path()).unwrap_or_default();
        String::from_utf8_lossy(&printed).lines().map(quote).filter(|line| !line.is_empty()).collect()
    }

    /// A client that no longer reads is noticed when its output ends.
    fn send(&mut self, message: &Value) {
        let _ = self.input.write_all(format!("{message}\n").as_bytes());
    }
}

/// Some tools, such as Grep, are there only when they are asked for by name.
fn tool_list(examples: &[Example]) -> String {
    let named = examples.iter().filter_map(Example::call).map(|call| call.tool_name.as_str());
    let named = named.filter(|name| name.chars().all(char::is_alphanumeric));
    tools::BUILT_IN.iter().copied().chain(named).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(",")
}

fn warnings_path() -> String {
    format!("{STATE}/stderr")
}

/// The messages of one turn that bear on its verdict; null where there was none.
#[derive(Default)]
struct TurnMessages {
    /// The permission prompt.
    question: Value,
    /// What the model got back for its call.
    reply: Value,
    /// The end of the turn.
    summary: Value,
}

impl TurnMessages {
    fn of_call(&self, id: &str) -> Observation {
        let text = self.reply["message"]["content"][0]["content"].as_str().unwrap_or_default();
        let decision = &self.reply["tool_result_meta"][0]["permission_decision"]["decision"];
        let mut denials = self.summary["permission_denials"].as_array().into_iter().flatten();
        let is_denied = *decision == "reject"
            || denials.any(|denial| denial["tool_use_id"] == id)
            // The Agent tool checks `Agent(Name)` rules itself, after the call is accepted.
            || text.contains("denied by permission rule");

        Observation::Settled(if !self.question.is_null() {
            self.of_question()
        } else if self.reply.is_null() {
            Reaction::Broken(format!("the turn ended before the call: {}", self.closing_text()))
        } else if is_denied {
            denial(text)
        } else if text.contains("No such tool available") {
            return Observation::NoSuchTool;
        } else if text.starts_with("<tool_use_error>") && *decision != "accept" {
            Reaction::Untestable(format!("the tool turned the input down before any verdict: {}", quote(text)))
        } else {
            Reaction::WouldRun
        })
    }

    fn of_program(&self) -> Reaction {
        if !self.question.is_null() {
            return Reaction::Prompted(None);
        }
        program::reaction(quote(self.reply["message"]["content"][0]["content"].as_str().unwrap_or_default()))
    }

    fn of_question(&self) -> Reaction {
        let by_policy = matches!(self.question["decision_reason_type"].as_str(), Some("hook" | "rule"));
        // A tool such as AskUserQuestion does its own work through the permission prompt.
        if self.question["requires_user_interaction"] == true && !by_policy {
            return Reaction::WouldRun;
        }
        Reaction::Prompted(self.question["decision_reason"].as_str().map(quote))
    }

    fn of_prompt(&self, reached_model: bool) -> Reaction {
        match (reached_model, self.summary["is_error"] == true) {
            (true, _) => Reaction::WouldRun,
            (false, true) => Reaction::Broken(self.closing_text()),
            (false, false) => denial(&self.closing_text()),
        }
    }

    fn closing_text(&self) -> String {
        quote(self.summary["result"].as_str().or(self.summary["errors"][0].as_str()).unwrap_or_default())
    }
}

/// A hook that fails also refuses the call, but that says nothing for the rule under test.
fn denial(text: &str) -> Reaction {
    let hook_failed = text.contains(UNAVAILABLE) || text.contains("blocking because onFailure");
    if hook_failed { Reaction::Broken(quote(text)) } else { Reaction::Denied(quote(text)) }
}

fn quote(text: &str) -> String {
    let text = text.trim_start_matches("<tool_use_error>").trim_end_matches("</tool_use_error>");
    text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(LONGEST_QUOTE).collect()
}
