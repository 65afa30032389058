//! Sends the installed hook a call that its table must deny. Nothing runs the call.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use super::examination::{Exam, REINSTALL};
use super::report::{Canary, FaultCode};
use crate::client::wire::Input;
use crate::client::{CallContext, Effect, ToolCall, Verdict, events, tools};
use crate::decide;
use crate::fleet::{UNAVAILABLE, access, programs};
use crate::host::transaction::FILE_MODE;
use crate::host::{self, files};
use crate::table::{self, Audit, Table, Target};

/// The hook promises an answer in two seconds.
const ANSWER_LIMIT: Duration = Duration::from_secs(5);
const UNKNOWN_NAME: &str = "PepcDoctorCanary";
/// Each try is a whole decision, and the default or an unknown event can always stand in.
const MOST_TRIES: usize = 200;

/// The registered hook, with its paths found under the root.
pub struct Installed<'a> {
    pub place: &'a str,
    pub binary: PathBuf,
    pub table_path: PathBuf,
    pub table: &'a Table,
    /// All that follows `hook --table FILE`.
    pub options: Vec<&'a str>,
}

impl Exam<'_> {
    pub(super) fn send_canary(&mut self, hook: &Installed<'_>) {
        let sent = access::command_for(&hook.binary).and_then(|command| send(command, hook).map_err(|e| e.to_string()));
        let canary = match sent {
            Ok(canary) => canary,
            Err(why) => return self.unseen(&format!("The hook's answer to a canary: {why}.")),
        };
        if !canary.passed {
            let message = format!("asked about {}, {}", canary.call, canary.answer);
            let consequence = "The policy is not enforced as built: calls get past the hook, or all are refused.";
            self.report.fault(FaultCode::CanaryFailed, hook.place, &message, consequence, REINSTALL);
        }
        self.report.canary = Some(canary);
    }
}

/// An error is the doctor's own trouble, not the hook's.
fn send(mut command: Command, hook: &Installed<'_>) -> io::Result<Canary> {
    // The hook's log goes to a scratch home, so that the real one holds only real calls.
    let home = tempfile::tempdir()?;
    files::set_mode(home.path(), 0o755)?;
    let mut table_path = hook.table_path.clone();
    if let Some(Audit { path: Some(_), .. }) = hook.table.audit {
        table_path = home.path().join(table::FILE_NAME);
        std::fs::write(&table_path, Table { audit: None, ..hook.table.clone() }.to_json())?;
        files::set_mode(&table_path, FILE_MODE)?;
    }
    command.args(["hook", "--table"]).arg(table_path).args(&hook.options);
    command.envs(["HOME", "USERPROFILE", "XDG_STATE_HOME", "LOCALAPPDATA"].map(|name| (name, home.path())));
    command.env("CLAUDE_PROJECT_DIR", CallContext::EXAMPLE_PROJECT);

    let (call, event) = choose(hook.table, home.path());
    let (passed, answer) = match programs::run(command, event.to_string().into_bytes(), ANSWER_LIMIT) {
        Ok(finished) => read_answer(&finished, hook.table.mode.enforces()),
        Err(error) => (false, format!("the hook failed: {error}")),
    };
    Ok(Canary { call, passed, answer })
}

fn read_answer(finished: &programs::Finished, must_deny: bool) -> (bool, String) {
    let answer: Value = serde_json::from_str(&finished.stdout).unwrap_or_default();
    let output = &answer["hookSpecificOutput"];
    let reason = output["permissionDecisionReason"].as_str().unwrap_or_default();
    match (output["permissionDecision"].as_str(), finished.code) {
        _ if reason.starts_with(UNAVAILABLE) => (false, format!("the hook could not decide: {reason}")),
        (Some("deny"), Some(_)) => (must_deny, format!("the hook denied it: {reason}")),
        (Some(other), Some(0)) => (false, format!("the hook answered `{other}`")),
        (None, Some(0)) if !must_deny && answer == json!({}) => (true, "the hook let it pass, in monitor mode".into()),
        (None, Some(0)) => (false, "the hook did not deny it".into()),
        (_, Some(code)) => (false, format!("the hook exited with code {code} and no verdict")),
        (_, None) => (false, "the hook was killed by a signal".into()),
    }
}

/// A call under a deny rule if there is one, else an unknown tool, else an unknown event, which every
/// table denies. Guesses are rough, since the evaluator confirms the one that is sent.
fn choose(table: &Table, home: &Path) -> (String, Value) {
    let homes = [home.to_string_lossy().into_owned()];
    let place = CallContext { homes: &|| &homes, today: host::today(), ..CallContext::example() };
    let event = |name: &str, call: &ToolCall| json!({ "hook_event_name": name, "cwd": place.cwd, "tool_name": call.tool_name, "tool_input": call.tool_input });
    let is_denied = |call: &ToolCall| {
        let Ok(input) = Input::from_value(event(events::BEFORE_CALL, call)) else { return false };
        decide::event::judge(table, &input, &place).is_ok_and(|decision| match decision.monitored {
            Some(monitored) if !table.mode.enforces() => monitored.verdict == Verdict::Deny,
            _ => decision.enforced.verdict == Verdict::Deny,
        })
    };

    let unknown = ToolCall::new(UNKNOWN_NAME, json!({}));
    let targets = table.rules.iter().filter(|rule| rule.effect == Effect::Deny).flat_map(|rule| &rule.targets);
    match targets.filter_map(guess).take(MOST_TRIES).chain([unknown.clone()]).find(is_denied) {
        Some(call) => {
            let subject = ["command", "file_path", "url"].iter().find_map(|field| call.text(field));
            let shown = subject.map_or(call.tool_name.clone(), |subject| format!("{} `{subject}`", call.tool_name));
            (shown, event(events::BEFORE_CALL, &call))
        }
        None => ("an unknown event".into(), event(UNKNOWN_NAME, &unknown)),
    }
}

fn guess(target: &Target) -> Option<ToolCall> {
    let literal = |pattern: &str| pattern.trim_end_matches(" *").replace("**", "*").replace('*', "x");
    Some(match target {
        Target::Run { pattern: run, with } => {
            let words = std::iter::once(run).chain(with.iter().filter_map(|choices| choices.first()));
            ToolCall::run(&words.map(|word| literal(word)).collect::<Vec<_>>().join(" "))
        }
        Target::Read(pattern) => ToolCall::read(&literal(pattern)),
        Target::Edit(pattern) => ToolCall::edit(&literal(pattern)),
        Target::Remove(pattern) => ToolCall::run(&format!("rm -r {}", literal(pattern))),
        Target::Fetch(host) => ToolCall::fetch(&format!("https://{}/", literal(host))),
        Target::Mcp { server, tool } => {
            ToolCall::new(literal(&tools::mcp_spelling(&format!("mcp__{server}__{tool}"))), json!({}))
        }
        Target::Tool(name) => ToolCall::new(literal(name), json!({})),
        Target::Native(_) | Target::Field { .. } => return None,
    })
}
