//! Inside the sandbox: takes each example to a client session, and prints the findings.

use std::io::{self, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::example::{Example, Findings, Observation, Reaction};
use super::layout::{CLIENT, EXAMPLES, PEP_ADDRESS, PEPC, SERVED_TABLE};
use super::model::Model;
use super::program::Attempt;
use super::session::{self, Session, Turn};
use crate::client::events;
use crate::fleet::programs;

/// Every request repeats the conversation so far, so a long one would cost its length squared.
const TURNS_PER_SESSION: usize = 50;
/// After this many sessions in a row have ended without an answer, the rest would too.
const MOST_LOST_SESSIONS: usize = 2;
const SERVER_START_LIMIT: Duration = Duration::from_secs(10);

pub fn drive() -> io::Result<()> {
    // Only the sandbox has this file, so no client is ever started outside one.
    let examples = fs::read(EXAMPLES).map_err(|_| io::Error::other("this is for `pepc test --client` to run"))?;
    let examples: Vec<Example> = serde_json::from_slice(&examples)?;
    session::prepare_state()?;
    let version = programs::client_version(session::client_command(CLIENT)).map_err(io::Error::other)?;
    let _server = if Path::new(SERVED_TABLE).exists() { Some(start_server()?) } else { None };

    let mut driver =
        Driver { model: Model::start()?, examples: &examples, session: None, lost: Vec::new(), warnings: Vec::new() };
    let observations = examples.iter().map(|example| driver.observe(example)).collect::<io::Result<_>>()?;
    driver.end_session();
    let findings = Findings { version: version.to_string(), warnings: driver.warnings, observations };
    io::stdout().write_all(&serde_json::to_vec(&findings)?)
}

struct Driver<'a> {
    model: Model,
    examples: &'a [Example],
    session: Option<Session>,
    /// Why each of the latest sessions ended without an answer.
    lost: Vec<String>,
    warnings: Vec<String>,
}

impl Driver<'_> {
    fn observe(&mut self, example: &Example) -> io::Result<Observation> {
        let Example::Program(deed) = example else { return self.play(example) };
        Ok(match Attempt::prepare(deed) {
            Err(error) => Observation::Settled(Reaction::Untestable(format!("its file cannot be made: {error}"))),
            Ok(attempt) => match self.play(example)? {
                Observation::Settled(reaction) => Observation::Settled(attempt.finish(reaction)),
                Observation::NoSuchTool => Observation::NoSuchTool,
            },
        })
    }

    fn play(&mut self, example: &Example) -> io::Result<Observation> {
        let turn = match turn_for(example) {
            Ok(turn) => turn,
            Err(why) => return Ok(Observation::Settled(Reaction::Untestable(why))),
        };
        if let Some(why) = self.lost.get(MOST_LOST_SESSIONS - 1) {
            return Ok(Observation::Settled(Reaction::Broken(why.clone())));
        }
        let session = match &mut self.session {
            Some(session) => session,
            none => none.insert(Session::start(&self.model, self.examples)?),
        };
        match session.take(&turn, &self.model) {
            Ok(observation) => {
                self.lost.clear();
                let lingers = observation == Observation::Settled(Reaction::WouldRun) && may_change_session(example);
                if lingers || session.turns >= TURNS_PER_SESSION {
                    self.end_session();
                }
                Ok(observation)
            }
            Err(fault) => {
                let printed = self.end_session();
                let why = printed.first().map_or(fault.clone(), |line| format!("{fault}: {line}"));
                self.lost.push(why.clone());
                Ok(Observation::Settled(Reaction::Broken(why)))
            }
        }
    }

    /// Gives the session's warnings.
    fn end_session(&mut self) -> Vec<String> {
        let printed = self.session.take().map(Session::end).unwrap_or_default();
        for line in &printed {
            if !self.warnings.contains(line) {
                self.warnings.push(line.clone());
            }
        }
        printed
    }
}

fn turn_for(example: &Example) -> Result<Turn<'_>, String> {
    let event = match example {
        Example::Call(call) => return Ok(Turn::Call(call)),
        Example::Program(_) => return Ok(Turn::Program(Attempt::call())),
        Example::Event(event) => event,
    };
    match (event["hook_event_name"].as_str().unwrap_or_default(), event["prompt"].as_str().map(str::trim)) {
        (events::USER_PROMPT, Some(prompt)) if prompt.starts_with('/') => Err("this prompt is a slash command".into()),
        (events::USER_PROMPT, Some("") | None) => Err("this event has no prompt to send".into()),
        (events::USER_PROMPT, Some(_)) => Ok(Turn::Prompt(event["prompt"].as_str().unwrap_or_default())),
        (name, _) => Err(format!("a trial cannot make the client raise {name}")),
    }
}

/// Other tools can switch modes or start background work, which would sway later examples.
fn may_change_session(example: &Example) -> bool {
    let Some(call) = example.call() else { return false };
    let is_plain = ["Bash", "Read", "Write", "Edit", "WebFetch"].contains(&call.tool_name.as_str());
    !(is_plain || example.mcp_tool().is_some()) || call.tool_input.get("run_in_background").is_some()
}

/// It ends with the sandbox. If it never listens, the client's refusals show that.
fn start_server() -> io::Result<Child> {
    let mut command = session::client_command(PEPC);
    command.args(["serve", "--table", SERVED_TABLE, "--listen", PEP_ADDRESS]);
    let mut server = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let deadline = Instant::now() + SERVER_START_LIMIT;
    while TcpStream::connect(PEP_ADDRESS).is_err() && server.try_wait()?.is_none() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(10));
    }
    Ok(server)
}
