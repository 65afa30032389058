mod command;

use std::cell::LazyCell;

use serde_json::json;

use super::written::{self, Site};
use super::{dead_rule, misplaced_wildcard};
use crate::client::rules::{Form, Rule, Spelling};
use crate::client::{CallContext, Effect, ToolCall, Verdict};
use crate::decide::effective_policy::EffectivePolicy;
use crate::lint::{Example, Lint, Subject};
use crate::lower::{self};
use crate::policy;
use crate::source::{Code, Diagnostic};
use crate::table::{LocalHook, Status};

pub const LINT: Lint = Lint {
    code: Code::LeakyDeny,
    summary: "A deny that an ordinary respelling escapes",
    explanation: "\
`Bash(git push --force *)` misses `git push origin main --force`. The client compares text, so
another spelling gets past a deny.

- `Bash(git push *)` misses `git -C . push`.
- `Bash(curl * | sh)` matches only a line that holds nothing else.
- `Edit` names one tool, and leaves the Write tool open. `Edit(//**)` stops both.

Each finding shows a call that got past all of your rules. No list of such rules catches every
spelling. A policy's `run` rule does better, because pepc's hook reads the command and finds an
option in any place.",
    bad: Example::Json(r#"{ "permissions": { "deny": ["Edit"] } }"#),
    good: Example::Json(r#"{ "permissions": { "deny": ["Edit(//**)"] } }"#),
    check,
};

/// The most rules whose respellings are tried. Each try can meet every rule, and more would say nothing new.
const MAX_TRIED: usize = 1000;

/// A call that does what a denied one does.
struct Respelling {
    call: ToolCall,
    shown: String,
    /// A native rule that should stop it, and little else.
    remedy: String,
    help: String,
}

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    if subject.policy.is_some_and(|policy| policy.is_monitored()) || is_built_with_hook(subject) {
        return Vec::new();
    }
    let regime = LazyCell::new(|| {
        let (settings, table) = match subject.policy {
            Some(policy) => lower::lower(policy, &LocalHook::standard(policy.platform)),
            None => (subject.settings.to_json(), None),
        };
        EffectivePolicy::new(settings, subject.scope, table)
    });
    let escapes =
        |respelling: &Respelling| regime.judge(&respelling.call, &CallContext::example()).verdict != Verdict::Deny;
    let suspects = suspects(subject).into_iter().take(MAX_TRIED);
    let finding = |(site, shown, respellings): (Site<'_>, String, Vec<Respelling>)| {
        let leak = respellings.into_iter().find(escapes)?;
        let help = if subject.policy.is_none() && remedy_works(&leak) {
            format!("add `{}` for that spelling; {}", leak.remedy, leak.help)
        } else {
            leak.help
        };
        Some(site.finding(LINT.code, format!("`{shown}` does not stop `{}`", leak.shown)).help(help))
    };
    suspects.filter_map(finding).collect()
}

fn remedy_works(Respelling { call, remedy, .. }: &Respelling) -> bool {
    Rule::parse(remedy, Effect::Deny).is_ok_and(|rule| rule.matches(call, &CallContext::example()))
}

/// In a build, the native rules are only a backstop for the table's.
fn is_built_with_hook(subject: &Subject<'_>) -> bool {
    subject.settings.get("hooks").is_some_and(|hooks| LocalHook::find(&json!({ "hooks": hooks.to_json() })).is_some())
}

fn suspects<'a>(subject: &Subject<'a>) -> Vec<(Site<'a>, String, Vec<Respelling>)> {
    let is_plain_deny = |site: &Site<'_>| {
        let is_whole =
            |rule: &policy::Rule| rule.status() == Status::Enforced && rule.except.is_empty() && !rule.is_conditional();
        site.effect == Effect::Deny && site.owner.is_none_or(is_whole)
    };
    let mut suspects = Vec::new();
    for native in written::natives(subject).iter().filter(|native| is_plain_deny(&native.site)) {
        let of_rule = native.parsed.iter().flat_map(|rule| respellings(rule, native.text));
        let respellings: Vec<_> = command::with_colon_in_script(native.text).into_iter().chain(of_rule).collect();
        let is_broken = || {
            dead_rule::in_native(native)
                .or_else(|| misplaced_wildcard::in_native(native))
                .is_some_and(|it| it.is_error())
        };
        if !respellings.is_empty() && !is_broken() {
            suspects.push((native.site, native.text.to_owned(), respellings));
        }
    }
    let Some(policy) = subject.policy else { return suspects };
    let on_events: Vec<&str> =
        policy.events.iter().flat_map(|block| &block.rules).map(|rule| rule.id.as_str()).collect();
    for (site, target) in written::targets(subject).filter(|(site, _)| is_plain_deny(site)) {
        let (Some(run), Some(owner)) = (target.plain_run(), site.owner) else { continue };
        // The hook sees past everything but a flag that the pattern itself puts in one place.
        if (policy.hook().is_some() && !run.contains(" -")) || on_events.contains(&owner.id.as_str()) {
            continue;
        }
        let lowered = lower::native::of_target(owner, target, policy.platform).rules;
        let of_rule = |text: &String| Some(respellings(&Rule::parse(text, Effect::Deny).ok()?, text));
        let respellings = lowered.first().and_then(of_rule).filter(|respellings| !respellings.is_empty());
        suspects.extend(respellings.map(|respellings| (site, target.to_string(), respellings)));
    }
    suspects
}

fn respellings(rule: &Rule, text: &str) -> Vec<Respelling> {
    match (&rule.form, rule.tool.as_str()) {
        (Form::Command(pattern), "Bash") if rule.parameter.is_none() => {
            command::respellings(pattern, Spelling::of(text).ok().and_then(|it| it.content).unwrap_or_default())
        }
        (Form::WholeTool, "Edit") => vec![Respelling {
            call: ToolCall::edit("notes.txt"),
            shown: "Write".into(),
            remedy: "Edit(//**)".into(),
            help: "`Edit` alone is one tool; in a policy, `edit \"/**\"` stops every edit".into(),
        }],
        (Form::Domain(domain), _)
            if !domain.subdomains && domain.labels.len() == 2 && !domain.labels.concat().contains('*') =>
        {
            let host = domain.labels.join(".");
            let url = format!("https://www.{host}/");
            vec![Respelling {
                call: ToolCall::fetch(&url),
                shown: url,
                remedy: format!("WebFetch(domain:*.{host})"),
                help: format!("a host does not cover its subdomains, so deny `*.{host}` too"),
            }]
        }
        _ => Vec::new(),
    }
}
