//! Which rule decides a call, tool by tool.

use super::files::File;
use super::list::List;
use super::outline::Outline;
use super::simple_command::Command;
use super::{Access, Entry, Form, Rule, RuleSet, command_forms, line, powershell};
use crate::client::settings::Scope;
use crate::client::{CallContext, Effect, ToolCall, tools};
use crate::pattern::host;

/// What rules with content look at in a call.
enum Subject<'a> {
    /// `shell` is the tool whose rules apply.
    Line {
        shell: &'static str,
        line: &'a str,
    },
    File(Access, &'a str),
    Url(&'a str),
    Other,
}

impl<'a> Subject<'a> {
    fn of(call: &'a ToolCall) -> Self {
        let line = |shell| call.text("command").map(|line| Self::Line { shell, line });
        let file = |access, field| call.text(field).map(|path| Self::File(access, path));
        let subject = match call.tool_name.as_str() {
            "Bash" | "Monitor" => line("Bash"),
            "PowerShell" => line("PowerShell"),
            "Read" => file(Access::Read, "file_path"),
            "Edit" | "Write" | "MultiEdit" => file(Access::Edit, "file_path"),
            "NotebookEdit" => file(Access::Edit, "notebook_path"),
            "Glob" if let Some(pattern) = call.text("pattern").filter(|pattern| pattern.starts_with('/')) => {
                let literal = pattern.split(['*', '?', '[', '{']).next().unwrap_or(pattern);
                literal.rsplit_once('/').map(|(folder, _)| Self::File(Access::Read, folder))
            }
            "Grep" | "Glob" => Some(Self::File(Access::Read, call.text("path").unwrap_or("."))),
            "WebFetch" => call.text("url").map(Self::Url),
            _ => None,
        };
        subject.unwrap_or(Self::Other)
    }
}

impl RuleSet {
    /// The rule that decides the call. With none, the client's own behaviour applies.
    pub fn deciding(&self, call: &ToolCall, context: &CallContext<'_>) -> Option<&Entry> {
        let denied = by_tool(&self.deny, call);
        if denied.is_some() {
            return denied;
        }
        let by_content = match Subject::of(call) {
            Subject::Line { shell: powershell::TOOL, line } => powershell::decide(self, line, context),
            Subject::Line { shell, line } => line::decide(self, shell, line, context),
            Subject::File(access, path) => self.by_path(call, access, path, context),
            Subject::Url(url) => host::of_url(url).and_then(|host| self.lists().find_map(|list| list.domain(&host))),
            Subject::Other => None,
        };
        let candidates = [by_content, by_tool(&self.ask, call), by_tool(&self.allow, call)];
        candidates.into_iter().flatten().min_by_key(|entry| entry.rule.effect)
    }

    fn by_path(&self, call: &ToolCall, access: Access, path: &str, context: &CallContext<'_>) -> Option<&Entry> {
        let inside_cwd = self.allow.tool(&call.tool_name, |rule| rule.form == Form::InsideCwd);
        if !self.has_paths() && inside_cwd.is_none() {
            return None;
        }
        let file = &File::at(path, context.cwd, context, self.scope);
        let denying = |access| self.denying(access, file);
        let stopped = denying(access).or_else(|| if needs_reading(call) { denying(Access::Read) } else { None });
        if let Some(entry) = stopped.or_else(|| self.asking(access, file)).or_else(|| self.allowing(access, file)) {
            return Some(entry);
        }
        // What may be edited may be read.
        if access == Access::Read
            && let Some(entry) = self.allowing(Access::Edit, file)
            && denying(Access::Edit).or_else(|| self.asking(Access::Edit, file)).is_none()
        {
            return Some(entry);
        }
        if file.is_in_project() && file.is_open_to(access) { inside_cwd } else { None }
    }
}

/// A rule on the call's whole tool, one of its parameters, or the skill or agent that it names.
fn by_tool<'l>(list: &'l List, call: &ToolCall) -> Option<&'l Entry> {
    let fits = |rule: &Rule| {
        let by_form = match &rule.form {
            Form::WholeTool => true,
            Form::Skill { name, is_prefix } => call.text("skill").is_some_and(|skill| {
                let skill = skill.trim().strip_prefix('/').unwrap_or(skill.trim());
                if *is_prefix { skill.starts_with(name) } else { skill == name }
            }),
            Form::Agent(name) => agent(call) == name,
            Form::InsideCwd | Form::Command(_) | Form::Path(..) | Form::Domain(_) | Form::Nothing(_) => false,
        };
        by_form || rule.parameter.as_ref().is_some_and(|parameter| parameter.matches(call))
    };
    list.tool(tools::canonical(&call.tool_name), fits).or_else(|| match call.tool_name.as_str() {
        "Monitor" if call.text("command").is_some() => {
            list.tool("Bash", |rule| rule.form == Form::WholeTool && rule.effect.restricts())
        }
        _ if needs_reading(call) => {
            list.tool("Read", |rule| rule.form == Form::WholeTool && rule.effect == Effect::Deny)
        }
        _ => None,
    })
}

/// Whether a deny on reading a file also stops this call.
fn needs_reading(call: &ToolCall) -> bool {
    matches!(call.tool_name.as_str(), "Edit" | "Write")
}

/// The client finds a built-in agent whatever its letter case, and compares the name that it found.
fn agent(call: &ToolCall) -> &str {
    let named = call.text("subagent_type").unwrap_or("general-purpose");
    ["Explore", "Plan", "general-purpose"].into_iter().find(|known| known.eq_ignore_ascii_case(named)).unwrap_or(named)
}

impl Rule {
    /// Whether this rule, alone in its list, matches the call. In a shell line a deny or ask needs one
    /// command, and an allow all of them. `!` rules need their list: use [`RuleSet`].
    pub fn matches(&self, call: &ToolCall, context: &CallContext<'_>) -> bool {
        match (&self.form, Subject::of(call)) {
            (Form::Command(pattern), Subject::Line { shell: shell @ "Bash", line }) if !self.effect.restricts() => {
                let outline = Outline::of(line);
                let is_whole_line = matches!(pattern, super::CommandPattern::Exact(text) if *text == outline.whole());
                let is_allowed = |command| self.matches_command(shell, command);
                (self.tool == shell && is_whole_line)
                    || (!outline.commands.is_empty() && outline.commands.iter().all(is_allowed))
            }
            _ => {
                let entry = Entry::new("", self.clone());
                RuleSet::from_entries([entry], Scope::Managed).deciding(call, context).is_some()
            }
        }
    }

    /// Whether it matches one simple command of `tool`: its words as written, with quotes and leading
    /// assignments, and without redirections.
    pub fn matches_words(&self, tool: &str, words: &[impl AsRef<str>]) -> bool {
        self.matches_command(tool, &Command::from_words(words))
    }

    pub fn matches_command(&self, tool: &str, command: &Command<'_>) -> bool {
        match &self.form {
            Form::WholeTool => self.names(tool),
            Form::Command(pattern) if tool == powershell::TOOL => {
                self.names(tool) && powershell::matches(pattern, self.effect.restricts(), &command.text)
            }
            Form::Command(pattern) if self.names(tools::ruled_by(tool).unwrap_or(tool)) => {
                let views = if self.effect.restricts() {
                    command_forms::for_deny(command)
                } else {
                    command_forms::for_allow(command)
                };
                views.iter().any(|view| view.admits(pattern) && pattern.matches(&view.text))
            }
            _ => false,
        }
    }
}
