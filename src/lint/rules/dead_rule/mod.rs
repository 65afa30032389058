mod command;
mod path;

use super::written::{self, Native, path_tool};
use crate::client::rules::{Dead, Form, Parameter, Rule, is_negation};
use crate::client::tools;
use crate::lint::{Example, Lint, Subject};
use crate::pattern::{Flaw, host};
use crate::source::{Code, Diagnostic};

pub const LINT: Lint = Lint {
    code: Code::DeadRule,
    summary: "A rule that the client accepts and never matches",
    explanation: "\
`Write(./infra/**)` stops nothing. The client looks for paths only in `Read` and `Edit` rules. It
loads such a rule with no warning.

- `Bash(cd * && make)`: the client splits a line into commands first, and drops its redirections.
- `Bash(git {push,reset} *)`, `Bash(@(curl|wget) *)`, `Bash(^rm)`: only `*` is special in a command.
- `Bash(Get-Content *)`: PowerShell commands need a `PowerShell` rule.
- `Read($HOME/x)`, `Read(*.{a,b})`, `Read(../x)`: a path has no variables, braces, `..`, backslashes
  or regular expressions.
- `Read(!x)`: a `!` only takes paths out of an earlier relative rule, and never out of a matched
  folder.
- `Edit(file_path=x)`: no rule has the form `name=value`. The form `name:value` works only in `deny`
  and `ask`.
- `WebFetch(domain:a.test/x)`: a host has no port or path.
- `mcp__my.server`: an MCP name has only letters, digits, `_` and `-`.
- `Agent(Ex*)`: the name of an agent is compared as it stands.

This lint also reports a `.claudeignore`, which the client never reads, and a glob in
`additionalDirectories`. In a policy, it reports a `field` that the event lacks, and a condition
that can never hold.",
    bad: Example::Json(r#"{ "permissions": { "deny": ["Write(./infra/**)"] } }"#),
    good: Example::Json(r#"{ "permissions": { "deny": ["Edit(./infra/**)"] } }"#),
    check,
};

/// Why a rule matches nothing, and what to do.
struct Cause {
    fact: String,
    advice: Advice,
}

enum Advice {
    /// The rules that were certainly meant.
    Write(Vec<String>),
    /// The same, where it matches all that the faulty rule does.
    Widen(String),
    Help(String),
}

impl Cause {
    fn help(fact: impl Into<String>, help: impl Into<String>) -> Self {
        Self { fact: fact.into(), advice: Advice::Help(help.into()) }
    }

    fn write(fact: impl Into<String>, meant: String) -> Self {
        Self { fact: fact.into(), advice: Advice::Write(vec![meant]) }
    }

    fn widen(fact: impl Into<String>, meant: String) -> Self {
        Self { fact: fact.into(), advice: Advice::Widen(meant) }
    }

    fn finding(self, native: &Native<'_>) -> Option<Diagnostic> {
        let outcome = match &native.parsed {
            _ if is_negation(native.text) && native.site.effect.restricts() => "takes nothing out",
            // Such a rule could still match the operator inside a quoted argument.
            Ok(Rule { form: Form::Command(pattern), .. }) if pattern.operator().is_some() => {
                "misses the line that it spells"
            }
            _ => native.site.in_vain(),
        };
        let message = format!("`{}` {outcome}: {}", native.text, self.fact);
        let finding = native.site.finding(LINT.code, message);
        match self.advice {
            Advice::Write(meant) => native.suggest(finding, &meant),
            Advice::Widen(meant) => Some(native.suggest_wider(finding, &[meant])),
            Advice::Help(help) => Some(finding.help(help)),
        }
    }
}

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let natives = written::natives(subject);
    let mut findings = written::refused(subject, Flaw::Dead, LINT.code);
    findings.extend(natives.iter().filter_map(in_native));
    findings.extend(command::idle_asks(natives));
    findings.extend(path::idle_negations(natives));
    findings.extend(path::unusable_folders(subject.settings));
    findings
}

pub(super) fn in_native(native: &Native<'_>) -> Option<Diagnostic> {
    let rule = native.parsed.as_ref().ok()?;
    let cause = match native.content() {
        _ if let Some(cause) = in_mcp_name(native.text) => cause,
        Some(content) if rule.parameter.is_none() && written::tool_exists(&rule.tool) => {
            joined_rules(&rule.tool, content)
                .or_else(|| as_parameter(rule, content))
                .or_else(|| with_equals_sign(rule, content))
                .or_else(|| in_content(rule, content))?
        }
        _ => return None,
    };
    cause.finding(native)
}

fn in_mcp_name(text: &str) -> Option<Cause> {
    let (tool, _) = text.split_once('(').unwrap_or((text, ""));
    let name = tool.strip_prefix(tools::MCP_PREFIX)?;
    let spelt = tools::mcp_spelling(tool.trim_end());
    if name.is_empty() || name.starts_with("__") {
        Some(Cause::help("it names no server", "write `mcp__server`, or in a deny or an ask `mcp__*` for every server"))
    } else if let Some(server) = name.strip_suffix("__").filter(|server| !server.contains("__")) {
        Some(Cause::write("it names no tool", format!("mcp__{server}")))
    } else if let Some(start) = tool.strip_suffix(".*").or_else(|| tool.strip_suffix(":*")) {
        let meant = if start.ends_with("__") || start.matches("__").count() > 1 {
            format!("{start}*")
        } else {
            start.to_owned()
        };
        Some(Cause::write("in a tool's name, any text is a plain `*`", meant))
    } else if spelt == tool {
        None
    } else if name.contains(['?', '[', '{', '|', ',']) {
        Some(Cause::help("`*` is the only wildcard in a tool's name", "write one rule for each tool"))
    } else {
        Some(Cause::write("the client spells other characters in an MCP name as `_`", text.replacen(tool, &spelt, 1)))
    }
}

/// `Bash(npm *),Bash(yarn *)`
fn joined_rules(tool: &str, content: &str) -> Option<Cause> {
    let starts_rule = |rest: &str| rest.split_once('(').is_some_and(|(name, _)| tools::is_built_in(name));
    let (first, rest) = content.split_once(')')?;
    let rest = rest.trim_start_matches([',', ' ', ';']);
    let advice = Advice::Write(vec![format!("{tool}({first})"), format!("{rest})")]);
    starts_rule(rest).then(|| Cause { fact: "a string holds one rule, and all the rest is its content".into(), advice })
}

fn as_parameter(rule: &Rule, content: &str) -> Option<Cause> {
    let (name, value) =
        content.split_once(':').filter(|_| !rule.tool.starts_with("Web") || rule.tool == "WebSearch")?;
    // `Bash(timeout:*)` and `Bash(command:*)` are about the programs of those names.
    if value == "*" && matches!(rule.form, Form::Command(_) | Form::Skill { .. }) {
        return None;
    }
    if is_main_input(rule, name) {
        let is_absolute = !tools::is_shell(&rule.tool) && value.starts_with('/');
        let value = if is_absolute { format!("//{}", value.trim_start_matches('/')) } else { value.to_owned() };
        let tool = tools::ruled_by(&rule.tool).unwrap_or(&rule.tool);
        return Some(Cause::write("a tool's main input is not written as `name:value`", format!("{tool}({value})")));
    }
    let has_known_inputs = !matches!(rule.form, Form::Nothing(_)) || IGNORES_CONTENT.contains(&rule.tool.as_str());
    Parameter::of(&rule.tool, content).filter(|_| has_known_inputs && !rule.effect.restricts()).map(|_| {
        Cause::help("`Tool(name:value)` works only in deny and ask", "allow the tool, and deny the other values")
    })
}

/// By its real name, or by one that people guess.
fn is_main_input(rule: &Rule, name: &str) -> bool {
    let guesses: &[&str] = match rule.form {
        Form::Path(..) => {
            &["path", "paths", "file", "files", "filename", "filepath", "dir", "directory", "folder", "glob", "pattern"]
        }
        Form::Command(_) => &["cmd"],
        Form::Skill { .. } => &["name", "skill_name"],
        Form::Agent(_) => &["type", "agent_type"],
        _ => &[],
    };
    let main = tools::inputs(&rule.tool).first().and_then(|main| main.pointer.strip_prefix('/'));
    main == Some(name) || guesses.iter().any(|guess| guess.eq_ignore_ascii_case(name))
}

/// `Edit(file_path=x)` and `Bash(run_in_background=true)`.
fn with_equals_sign(rule: &Rule, content: &str) -> Option<Cause> {
    let (name, value) = content.split_once('=')?;
    let (name, value) = (name.trim(), value.trim().trim_matches(['"', '\'']));
    let with_colon = format!("{name}:{value}");
    let fact = "the client has no `name=value` rules, and takes all that for the pattern";
    match as_parameter(rule, &with_colon) {
        Some(cause) => Some(Cause { fact: fact.into(), ..cause }),
        None if matches!(rule.form, Form::Nothing(_)) && !IGNORES_CONTENT.contains(&rule.tool.as_str()) => None,
        None => {
            Parameter::of(&rule.tool, &with_colon).map(|_| Cause::write(fact, format!("{}({with_colon})", rule.tool)))
        }
    }
}

/// The tools on which content was measured to do nothing.
const IGNORES_CONTENT: &[&str] = &["Write", "NotebookEdit", "Grep", "Glob", "Monitor", "WebSearch"];

fn in_content(rule: &Rule, content: &str) -> Option<Cause> {
    let tool = rule.tool.as_str();
    Some(match &rule.form {
        Form::Command(pattern) => command::cause(rule, pattern, content)?,
        Form::Path(..) => path::read_literally(tool, content)?,
        Form::Skill { name, .. }
            if let Some(start) = name.strip_suffix('*').filter(|start| !start.contains(['*', ' '])) =>
        {
            Cause::widen("in a skill's name only a final ` *` or `:*` is a wildcard", format!("Skill({start}:*)"))
        }
        Form::Skill { name, .. } if name.contains('*') => {
            Cause::help("in a skill's name only a final ` *` or `:*` is a wildcard", "name each skill")
        }
        Form::Skill { name, .. } if name.contains(' ') => {
            Cause::help("the client compares only a skill's name, never its arguments", "name the skill alone")
        }
        Form::Agent(name) if name.contains('*') && rule.effect.restricts() => {
            Cause::widen("an agent's name has no wildcards", format!("Agent(subagent_type:{name})"))
        }
        Form::Nothing(dead) => of_form(*dead, tool, content)?,
        _ => return None,
    })
}

fn of_form(dead: Dead, tool: &str, content: &str) -> Option<Cause> {
    Some(match dead {
        Dead::GlobWithContent => {
            Cause::help("a tool's name with a `*` in it takes no content", "name the tool in full")
        }
        Dead::ContentIgnored if !IGNORES_CONTENT.contains(&tool) => return None,
        Dead::ContentIgnored => match path_tool(tool) {
            Some(governor) => Cause::write(
                format!("the client looks for `{tool}`'s paths in `{governor}` rules"),
                format!("{governor}({content})"),
            ),
            None if tool == "Monitor" => {
                Cause::write("its commands are matched by Bash rules", format!("Bash({content})"))
            }
            None => Cause::help("the client does not compare search terms", "write `WebSearch` for all searches"),
        },
        Dead::AgentInAsk => {
            Cause::write("an agent's bare name works only in deny", format!("Agent(subagent_type:{content})"))
        }
        Dead::StraySpace => {
            let meant =
                content.strip_suffix(":*").map_or(content.trim().into(), |prefix| format!("{} *", prefix.trim()));
            let fact = "no command starts or ends with a space, and the client does not trim it";
            if content.trim().is_empty() {
                Cause::help(fact, "remove it")
            } else if let Some(start) = content.strip_suffix(":*").filter(|start| written::may_mean_a_colon(start)) {
                Cause::help(fact, written::colon_or_arguments(start, |content| format!("{tool}({content})")))
            } else {
                Cause::write(fact, format!("{tool}({meant})"))
            }
        }
        Dead::NotAHost => {
            let fact = "the client compares only the host's name, with no port, path or space";
            let written = content.trim_start_matches("domain:").trim().trim_end_matches(['*', '/', ':']);
            match (host::parse(written), host::of_url(written)) {
                (Ok(host), _) => Cause::write(fact, format!("WebFetch(domain:{host})")),
                (_, Some(host)) => Cause::help(fact, format!("write `WebFetch(domain:{host})` for all of that host")),
                _ => Cause::help(fact, "write `WebFetch(domain:example.com)`"),
            }
        }
        Dead::NoPath | Dead::DotSegment | Dead::Comment | Dead::UnclosedClass | Dead::EmptyClass | Dead::BadEscape => {
            path::unreadable(dead, tool, content)?
        }
    })
}
