//! A built policy, asked through `pepc hook`.

use serde_json::{Value, json};

use crate::support::{LOCKS, Run, Scratch};

pub const TABLE: &str = "out/default/linux/pep-table.json";

pub struct Hook {
    pub scratch: Scratch,
    pub project: String,
    pub home: &'static str,
    pub platform: &'static str,
}

impl Hook {
    pub fn new(policy: &str) -> Self {
        let scratch = Scratch::new();
        let locks = if policy.contains("settings {") { "" } else { LOCKS };
        let audit = if policy.contains("audit #false") { "" } else { "audit #false" };
        scratch.write("policies/default.kdl", format!("{policy}\n{audit}\n{locks}"));
        scratch.pepc(&["build"]).exits(0);
        Self { scratch, project: "/repo".into(), home: "/home/dev", platform: "linux" }
    }

    pub fn raw_answer(&self, fields: &Value) -> Value {
        let mut event = json!({ "hook_event_name": "PreToolUse", "cwd": self.project, "tool_use_id": "t" });
        event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let mut command = self.scratch.command(&["hook", "--table", &TABLE.replace("linux", self.platform)]);
        command.env("HOME", self.home).env("CLAUDE_PROJECT_DIR", &self.project);
        Run::of(&mut command, event.to_string()).json()
    }

    /// `deny`, `ask`, `pass`, or `unavailable` where the hook fails closed, with the reason.
    pub fn answer(&self, fields: &Value) -> (String, String) {
        let answer = self.raw_answer(fields);
        let text = |field: &str| answer["hookSpecificOutput"][field].as_str().map(str::to_owned);
        let reason = text("permissionDecisionReason").unwrap_or_default();
        let verdict = match text("permissionDecision") {
            Some(_) if reason.to_lowercase().contains("policy unavailable") => "unavailable".into(),
            Some(verdict) => verdict,
            None if answer == json!({}) => "pass".into(),
            None => panic!("{answer} is no answer to {fields}"),
        };
        (verdict, reason)
    }

    pub fn table(&self) -> pepc::table::Table {
        serde_json::from_str(&self.scratch.read(TABLE)).unwrap()
    }

    pub fn run(&self, line: &str) -> String {
        self.answer(&bash(line)).0
    }

    /// Fails with every case that gets the wrong answer. `stop` is anything but `pass`.
    #[track_caller]
    pub fn expect(&self, cases: impl IntoIterator<Item = (String, Value)>) {
        let mut count = 0;
        let wrong = cases.into_iter().inspect(|_| count += 1).filter_map(|(expected, call)| {
            let (verdict, reason) = self.answer(&call);
            let is_right = verdict == expected || expected == "stop" && verdict != "pass";
            (!is_right).then(|| format!("{expected}, not {verdict}: {}\n    {reason}", call["tool_input"]))
        });
        let wrong: Vec<_> = wrong.collect();
        assert!(count > 0 && wrong.is_empty(), "{} of {count} are wrong:\n{}", wrong.len(), wrong.join("\n"));
    }
}

pub fn bash(line: &str) -> Value {
    json!({ "tool_name": "Bash", "tool_input": { "command": line } })
}
