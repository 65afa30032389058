use super::written::{self, Site};
use crate::client::Effect;
use crate::client::rules::Form;
use crate::lint::{Example, Lint, Subject};
use crate::pattern::command;
use crate::source::{Code, Diagnostic};
use crate::table::Target;

pub const LINT: Lint = Lint {
    code: Code::BroadAllow,
    summary: "An allow that amounts to running anything",
    explanation: "\
A shell, an interpreter, a package runner or a wrapper runs whatever it is handed. Allowing one with
any arguments allows every program without a prompt, and native denies do not look inside `bash -c`,
`python -c` or `npx`. Allow the script, module or package that is needed instead.",
    bad: Example::Json(r#"{ "permissions": { "allow": ["Bash(npx *)"] } }"#),
    good: Example::Json(r#"{ "permissions": { "allow": ["Bash(npx tsc *)"] } }"#),
    check,
};

const PAYLOAD: &str = "ANYTHING";

/// The words that name a runner, and those between them and what it runs.
#[rustfmt::skip]
const RUNNERS: &[(&str, &str)] = &[
    ("bash", "-c"), ("sh", "-c"), ("zsh", "-c"), ("dash", "-c"), ("ksh", "-c"), ("fish", "-c"), ("su", "-c"),
    ("pwsh", "-Command"), ("powershell", "-Command"), ("cmd", "/c"), ("eval", ""), ("exec", ""),
    ("Invoke-Expression", ""), ("iex", ""), ("Start-Process", ""),
    ("python", "-c"), ("py", "-c"), ("node", "-e"), ("perl", "-e"), ("ruby", "-e"), ("php", "-r"), ("lua", "-e"),
    ("bun", "-e"), ("deno", "eval"), ("tsx", "-e"), ("osascript", "-e"),
    ("npx", ""), ("bunx", ""), ("uvx", ""), ("pnpx", ""), ("npm exec", ""), ("pnpm exec", ""), ("pnpm dlx", ""),
    ("yarn dlx", ""), ("yarn exec", ""), ("uv run", ""), ("pipx run", ""), ("poetry run", ""), ("pipenv run", ""),
    ("conda run", ""), ("bundle exec", ""), ("mise exec", "--"), ("direnv exec", "."),
    ("xargs", ""), ("env", ""), ("sudo", ""), ("doas", ""), ("nohup", ""), ("nice", ""), ("time", ""),
    ("command", ""), ("timeout", "5"), ("gtimeout", "5"), ("stdbuf", "-oL"), ("parallel", ""),
    ("npx", "-y"), ("npx", "--yes"), ("bash", "-lc"), ("python", "-m"), ("node", "-p"), ("node", "--eval"),
    ("xargs", "-0"), ("xargs", "-I {}"), ("deno run", ""), ("docker run", ""), ("docker exec", ""),
    ("podman run", ""), ("ssh", "localhost"),
];

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for native in written::natives(subject).iter().filter(|native| native.site.effect == Effect::Allow) {
        let Ok(rule) = &native.parsed else { continue };
        findings.extend(match &rule.form {
            Form::WholeTool if matches!(rule.tool.as_str(), "Bash" | "PowerShell" | "Monitor") => {
                Some(every_command(native.site, native.text))
            }
            Form::Command(pattern) if pattern.is_open_ended() => {
                in_pattern(native.site, native.text, pattern.head(), |line| pattern.matches(line))
            }
            _ => None,
        });
    }
    for (site, target) in written::targets(subject).filter(|(site, _)| site.effect == Effect::Allow) {
        if let Target::Run(run) = target
            && let Some((head, _)) = run.split_once('*')
        {
            findings.extend(in_pattern(site, &target.to_string(), head, |line| command::matches(run, line)));
        }
    }
    findings
}

/// `head` is the pattern's text before its first `*`.
fn in_pattern(site: Site<'_>, shown: &str, head: &str, matches: impl Fn(&str) -> bool) -> Option<Diagnostic> {
    let words: Vec<&str> = head.split_whitespace().collect();
    if words.is_empty() {
        return matches(&format!("{PAYLOAD} {PAYLOAD}")).then(|| every_command(site, shown));
    }
    // `uv run python *` is as open as `python *`.
    let behind_wrapper = runners(&words).filter(|(_, option)| option.is_empty()).map(|(length, _)| length).take(1);
    let example = [0].into_iter().chain(behind_wrapper).find_map(|start| {
        let example = |(length, option): (usize, &str)| {
            let tail = [option, PAYLOAD].into_iter().filter(|word| !word.is_empty());
            words[..start + length].iter().copied().chain(tail).collect::<Vec<_>>().join(" ")
        };
        runners(&words[start..]).map(example).find(|example| matches(example))
    })?;
    let finding = site.finding(LINT.code, format!("`{shown}` covers any program, as in `{example}`"));
    Some(finding.help("allow only the scripts, packages or commands that it should run"))
}

/// For each runner that `words` start with: how many words name it, and its option.
fn runners<'a>(words: &'a [&str]) -> impl Iterator<Item = (usize, &'static str)> + 'a {
    let program = words.first().and_then(|program| program.rsplit('/').next()).unwrap_or_default();
    let name = program.trim_end_matches(".exe").trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    RUNNERS.iter().filter_map(move |&(runner, option)| match runner.strip_prefix(name)? {
        "" => Some((1, option)),
        subcommand => (subcommand.strip_prefix(' ')? == *words.get(1)?).then_some((2, option)),
    })
}

fn every_command(site: Site<'_>, shown: &str) -> Diagnostic {
    let finding = site.finding(
        LINT.code,
        format!("`{shown}` runs every command without a prompt, unless a deny or an ask matches it"),
    );
    finding.help("allow the commands that are needed, one rule for each")
}
