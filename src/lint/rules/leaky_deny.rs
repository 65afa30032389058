use std::cell::LazyCell;

use super::written::{self, Site};
use super::{dead_rule, misplaced_wildcard};
use crate::client::rules::{CommandPattern, Form, Rule};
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

/// A program, and an everyday option that may come before its subcommand or operand.
const LEADING_OPTIONS: &[(&str, &str)] = &[
    ("git", "-C ."),
    ("kubectl", "-n default"),
    ("helm", "-n default"),
    ("terraform", "-chdir=."),
    ("tofu", "-chdir=."),
    ("docker", "--context default"),
    ("aws", "--region us-east-1"),
    ("gcloud", "--quiet"),
    ("gh", "-R owner/repo"),
    ("npm", "--silent"),
    ("pnpm", "--silent"),
    ("cargo", "--quiet"),
    ("pip", "--quiet"),
    ("systemctl", "--quiet"),
    ("chmod", "-v"),
    ("chown", "-v"),
    ("curl", "-s"),
    ("wget", "-q"),
];

/// A program, and a longer name under which it is usually run.
const OTHER_NAMES: &[(&str, &str)] =
    &[("fsck", "fsck.ext4"), ("mkfs", "mkfs.ext4"), ("newfs", "newfs_apfs"), ("pip", "pip3"), ("python", "python3")];

/// Nobody means to deny only the bare name of these, as they may with `env` or `sh`.
const NEEDS_ARGUMENTS: &[&str] =
    &["chmod", "chown", "curl", "dd", "docker", "git", "kill", "kubectl", "nc", "rm", "scp", "ssh", "sudo", "wget"];

/// A call that does what a denied one does.
struct Respelling {
    call: ToolCall,
    shown: String,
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
        let help = match native_remedy(&shown, &leak) {
            Some(rule) if subject.policy.is_none() => format!("add `{rule}` for that spelling; {}", leak.help),
            _ => leak.help,
        };
        Some(site.finding(LINT.code, format!("`{shown}` does not stop `{}`", leak.shown)).help(help))
    };
    suspects.filter_map(finding).collect()
}

/// A rule that stops a line whose options stand elsewhere than in `rule`, if there is a simple one.
fn native_remedy(rule: &str, leak: &Respelling) -> Option<String> {
    let content = rule.strip_prefix("Bash(")?.trim_end_matches([')', '*', ':', ' ']);
    let (words, line): (Vec<_>, Vec<_>) = (content.split(' ').collect(), leak.shown.split(' ').collect());
    let shared = words.iter().zip(&line).take_while(|(word, other)| word == other).count();
    let has_options = line.iter().any(|word| word.starts_with('-'));
    if !has_options || shared == 0 || shared == words.len() || shared == line.len() || content.contains('*') {
        return None;
    }
    let with_gap = format!("Bash({} * {}*)", words[..shared].join(" "), words[shared..].join(" "));
    let as_shown = format!("Bash({} *)", line[..=shared].join(" "));
    let stops =
        |text: &String| Rule::parse(text, Effect::Deny).is_ok_and(|it| it.matches(&leak.call, &CallContext::example()));
    [with_gap, as_shown].into_iter().find(stops)
}

/// In a build, the native rules are only a backstop for the table's.
fn is_built_with_hook(subject: &Subject<'_>) -> bool {
    LocalHook::find(&subject.settings.to_json()).is_some()
}

fn suspects<'a>(subject: &Subject<'a>) -> Vec<(Site<'a>, String, Vec<Respelling>)> {
    let is_plain_deny = |site: &Site<'_>| {
        let is_whole =
            |rule: &policy::Rule| rule.status() == Status::Enforced && rule.except.is_empty() && !rule.is_conditional();
        site.effect == Effect::Deny && site.owner.is_none_or(is_whole)
    };
    let mut suspects = Vec::new();
    for native in written::natives(subject).iter().filter(|native| is_plain_deny(&native.site)) {
        let of_rule = native.parsed.iter().flat_map(respellings);
        let respellings: Vec<_> = with_colon_in_script(native.text).into_iter().chain(of_rule).collect();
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
        let rule = lowered.first().and_then(|text| Rule::parse(text, Effect::Deny).ok());
        let respellings = rule.as_ref().map(respellings).filter(|respellings| !respellings.is_empty());
        suspects.extend(respellings.map(|respellings| (site, target.to_string(), respellings)));
    }
    suspects
}

fn respellings(rule: &Rule) -> Vec<Respelling> {
    match (&rule.form, rule.tool.as_str()) {
        (Form::Command(pattern), "Bash") if rule.parameter.is_none() => of_command(pattern),
        (Form::WholeTool, "Edit") => vec![Respelling {
            call: ToolCall::edit("notes.txt"),
            shown: "Write".into(),
            help: "`Edit` alone is one tool: deny `Edit(//**)`, or in a policy `edit \"/**\"`, to stop every edit"
                .into(),
        }],
        (Form::Domain(domain), _)
            if !domain.subdomains && domain.labels.len() == 2 && !domain.labels.concat().contains('*') =>
        {
            let host = domain.labels.join(".");
            let url = format!("https://www.{host}/");
            vec![Respelling {
                call: ToolCall::fetch(&url),
                shown: url,
                help: format!("add `WebFetch(domain:*.{host})`"),
            }]
        }
        _ => Vec::new(),
    }
}

/// `npm run deploy:*` looks as if it covered every `deploy:…` script.
fn with_colon_in_script(text: &str) -> Option<Respelling> {
    let prefix = text.strip_prefix("Bash(")?.strip_suffix(":*)")?;
    let ["npm" | "pnpm" | "yarn" | "bun", "run", _] = prefix.split(' ').collect::<Vec<_>>()[..] else { return None };
    let line = format!("{prefix}:all");
    let help = format!("a final `:*` means any arguments: add `Bash({prefix}:**)` for scripts with a colon");
    Some(Respelling { call: ToolCall::run(&line), shown: line, help })
}

fn of_command(pattern: &CommandPattern) -> Vec<Respelling> {
    // A `*` that is a word of its own needs some text, and one stuck to a word does not.
    let example = pattern.example("\0");
    let words: Vec<String> =
        example.split_whitespace().map(|it| if it == "\0" { FILLER.into() } else { it.replace('\0', "") }).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let lines = match pattern.operator() {
        _ if pattern.head().is_empty() || pattern.head().contains('*') => Vec::new(),
        Some(_) => vec![in_a_longer_line(&words)],
        None => [
            with_flag_moved(&words),
            with_other_end(pattern, &words),
            with_leading_option(&words),
            under_another_name(&words),
        ]
        .into_iter()
        .flatten()
        .collect(),
    };
    lines.into_iter().map(|(line, help)| Respelling { call: ToolCall::run(&line), shown: line, help }).collect()
}

/// Stands for a `*` in an example.
const FILLER: &str = "x";

/// A line, and what would stop it.
type Escape = (String, String);

fn in_a_longer_line(words: &[&str]) -> Escape {
    let help = "a rule with an operator is compared only with a whole line: deny one of its commands instead";
    (format!("cd . && {}", words.join(" ")), help.into())
}

fn with_flag_moved(words: &[&str]) -> Option<Escape> {
    let at = words.iter().position(|word| word.len() > 1 && word.starts_with('-') && *word != "--")?;
    let (command, flag, rest) = (words[..at].join(" "), words[at], words[at + 1..].join(" "));
    let line = match words[..at] {
        ["rm"] if flag.len() > 2 && !flag.starts_with("--") => {
            let apart: String = flag.chars().skip(1).map(|letter| format!(" -{letter}")).collect();
            format!("rm{apart} {}", if rest.is_empty() { "build" } else { &rest })
        }
        ["rm"] => format!("rm build {flag} {rest}"),
        ["git", "push"] => format!("git push origin main {flag} {rest}"),
        ["git", "clean" | "commit" | "reset" | "checkout" | "branch" | "rebase" | "merge"] => {
            format!("{command} -q {flag} {rest}")
        }
        [program, _, ..] if program != "git" && leading_option(program).is_some() => {
            format!("{command} {FILLER} {flag} {rest}")
        }
        _ => return None,
    };
    let help = if command == "rm" && flag.contains(['r', 'R']) {
        "in a policy, `remove` with a path stops the removal of that tree, by any flags or program".into()
    } else {
        format!("in a policy, `run \"{command} *\" {{ with … }}` finds a flag in any place and cluster")
    };
    Some((line.trim_end().to_owned(), help))
}

fn with_leading_option(words: &[&str]) -> Option<Escape> {
    let (program, rest) =
        words.split_first().filter(|(_, rest)| rest.first().is_some_and(|it| !it.starts_with('-')))?;
    let line = format!("{program} {} {}", leading_option(program)?, rest.join(" "));
    Some((line, "a policy's `run`, with the hook, sees past options before the subcommand".into()))
}

fn under_another_name(words: &[&str]) -> Option<Escape> {
    let (program, rest) = words.split_first()?;
    let (_, other) = OTHER_NAMES.iter().find(|(name, _)| name == program)?;
    let line = [&[*other], rest].concat().join(" ");
    Some((
        line,
        format!(
            "that is the same program under another name: deny `{other}` too, or put a `*` straight after `{program}`"
        ),
    ))
}

fn leading_option(program: &str) -> Option<&'static str> {
    LEADING_OPTIONS.iter().find(|(name, _)| *name == program).map(|&(_, option)| option)
}

fn with_other_end(pattern: &CommandPattern, words: &[&str]) -> Option<Escape> {
    match (pattern, words) {
        (CommandPattern::Wildcard(_), [start @ .., FILLER]) if start.len() > 2 && start.last() != Some(&FILLER) => {
            Some((
                start.join(" "),
                "after another `*`, a final ` *` needs some text: add the same rule without it".into(),
            ))
        }
        (CommandPattern::Exact(line), [_, second, ..]) if !second.starts_with('-') => Some(longer(line, "--verbose")),
        (CommandPattern::Exact(line), [program]) if NEEDS_ARGUMENTS.contains(program) => Some(longer(line, FILLER)),
        _ => None,
    }
}

fn longer(line: &str, more: &str) -> Escape {
    (format!("{line} {more}"), "with no `*` it matches only that very line: end it with ` *`".into())
}
