use super::dead_rule;
use super::written::{self, Native, Site};
use crate::client::Effect;
use crate::client::rules::{Anchor, CommandPattern, DomainPattern, Form, Invalid, PathPattern, Piece};
use crate::lint::{Example, Lint, Subject};
use crate::pattern::{Flaw, command};
use crate::source::{Code, Diagnostic, Severity};
use crate::table::Target;

pub const LINT: Lint = Lint {
    code: Code::MisplacedWildcard,
    summary: "A `*` that does not mean what it seems to",
    explanation: "\
`Bash(git:* push)` does not match `git push`. `:*` means \"and any arguments\" only at the very end of
a rule.

- `Bash(git * push:*)`: a final `:*` turns every other `*` into a plain star.
- `mcp__*`, in `allow`: it skips the rule. An allow must name its tool or server.
- `domain:**.example.com`: `**` is one part of a host's name. A leading `*.` is any number of parts.
- `Read(src/**.key)`: `**` crosses folders only when it stands alone between slashes.
- `Read([!a].txt)`: `[!a]` matches `a`.

A rule that works but matches too much gets a warning. `Bash(ls*)` also matches `lsof`.",
    bad: Example::Json(r#"{ "permissions": { "ask": ["Bash(git:* push)"] } }"#),
    good: Example::Json(r#"{ "permissions": { "ask": ["Bash(git push *)"] } }"#),
    check,
};

/// Programs whose arguments often hold a real colon, as in `yarn test:unit` and `scp host:file`.
#[rustfmt::skip]
const TAKES_COLONS: &[&str] = &[
    "bun", "chown", "composer", "gradle", "gradlew", "just", "mvn", "nx", "php", "pnpm", "rails", "rake", "rsync",
    "scp", "task", "turbo", "yarn",
];

/// Real commands that a `*` stuck to a shorter one takes in.
#[rustfmt::skip]
const LONGER_COMMANDS: &[&str] = &[
    "lsof", "pipx", "rmdir", "shred", "sudo", "sudoedit", "gofmt", "gitk", "python3", "git difftool",
    "git commit-tree", "git checkout-index", "git fetch-pack",
];

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let mut findings = written::refused(subject, Flaw::MisplacedWildcard, LINT.code);
    findings.extend(written::natives(subject).iter().filter_map(in_native));
    findings.extend(written::targets(subject).filter_map(|(site, target)| in_target(site, target)));
    findings
}

pub(super) fn in_native(native: &Native<'_>) -> Option<Diagnostic> {
    let Native { site, text, .. } = *native;
    let rule = match &native.parsed {
        Ok(rule) => rule,
        Err(_) => return is_tool_glob(native).then(|| in_tool_name(site, text)),
    };
    let content = native.content()?;
    let respell = |content: &str| format!("{}({content})", rule.tool);
    let finding = match &rule.form {
        Form::Command(CommandPattern::Prefix(_)) if let Some(prefix) = content.strip_suffix(":*") => {
            star_before_prefix(native, prefix, respell).or_else(|| {
                rule.parameter.as_ref().filter(|parameter| parameter.name == "timeout")?;
                let message = format!("`{text}` also matches every call that sets the tool's `timeout` parameter");
                Some(widens(site, message).help(format!("write `{}` for the program alone", respell("timeout *"))))
            })
        }
        Form::Command(CommandPattern::Wildcard(pieces)) if rule.parameter.is_none() => {
            let only_stars = pieces.iter().all(|piece| !matches!(piece, Piece::Text(text) if text != " "));
            colon_inside(site, text, content, respell)
                .or_else(|| loose_star(site, text, content.trim(), respell).filter(|_| !only_stars))
        }
        Form::Domain(domain) => in_domain(native, domain),
        Form::Path(_, path) => in_path(native, path, content, respell),
        _ => None,
    };
    finding.filter(|_| dead_rule::in_native(native).is_none())
}

/// An allow that the client skips for a `*` in what is otherwise a tool's name.
pub(super) fn is_tool_glob(native: &Native<'_>) -> bool {
    native.parsed == Err(Invalid::ToolGlobInAllow) && !native.text.contains([' ', ':', '(', '['])
}

fn in_tool_name(site: Site<'_>, shown: &str) -> Diagnostic {
    let message =
        format!("the client skips an allow with a `*` in a tool's or server's name, so `{shown}` allows nothing");
    let help = "name each tool or server; only the tools of one server can be a pattern, as in `mcp__github__get_*`";
    site.finding(LINT.code, message).help(help)
}

fn in_target(site: Site<'_>, target: &Target) -> Option<Diagnostic> {
    match target {
        Target::Run { pattern: run, .. } if run.contains('*') && !site.is_exception => {
            command::validate(run).ok().filter(|()| run.contains(|c| c != '*' && c != ' '))?;
            loose_star(site, &format!("run {run:?}"), run.trim(), str::to_owned)
        }
        Target::Mcp { server, .. } if server.contains('*') && site.effect == Effect::Allow => {
            Some(in_tool_name(site, &target.to_string()))
        }
        _ => None,
    }
}

/// `git * push:*`
fn star_before_prefix(native: &Native<'_>, prefix: &str, respell: impl Fn(&str) -> String) -> Option<Diagnostic> {
    let Native { site, text, .. } = *native;
    let word = prefix.split(' ').find(|word| word.contains('*') && !word.contains(['"', '\'', '\\']))?;
    let message = format!(
        "the final `:*` makes the other `*` in `{text}` a literal star, so it matches only `{prefix}` as typed"
    );
    let finding = site.finding(LINT.code, message);
    if written::may_mean_a_colon(prefix) {
        return Some(finding.help(written::colon_or_arguments(prefix, respell)));
    }
    // In `git -C :* push:*` the first `:*` has the same intent as the last.
    let starred = prefix.replace(" :* ", " * ");
    let meant = match prefix.ends_with('*') {
        true => vec![respell(&starred)],
        false => vec![respell(&starred), respell(&format!("{starred} *"))],
    };
    // `rm -rf /*:*` may well mean the shell's own glob.
    if word.contains(['/', '.']) && prefix.ends_with(word) {
        return Some(
            finding.severity(Severity::Warning).help(format!("for a wildcard, write `{}`", meant.join("` and `"))),
        );
    }
    Some(native.suggest_wider(finding, &meant))
}

/// `git:* push`
fn colon_inside(site: Site<'_>, shown: &str, content: &str, respell: impl Fn(&str) -> String) -> Option<Diagnostic> {
    let (before, after) = content.split_once(":* ")?;
    let words: Vec<&str> = before.split_whitespace().collect();
    let is_plain = |word: &str| word.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    let has_real_colon = match words[..] {
        [] | [_] => false,
        [.., "run" | "run-script" | "origin" | "pull", _] => true,
        [program, .., last] => TAKES_COLONS.contains(&program.trim_start_matches("./")) || !is_plain(last),
    };
    if has_real_colon {
        return None;
    }
    let after = after.trim().trim_end_matches('*').trim_end();
    let plain = format!("{before} {after}").trim_end().to_owned();
    let message = format!("`:*` is special only at the very end, so `{shown}` needs a real colon and misses `{plain}`");
    let mut help = format!("write `{}`", respell(&format!("{plain} *")));
    if !after.is_empty() {
        help += &format!(", or `{}` for words in between", respell(&format!("{before} * {after}")));
    }
    Some(site.finding(LINT.code, message).help(help))
}

/// `ls*` and `* --version`
fn loose_star(site: Site<'_>, shown: &str, pattern: &str, respell: impl Fn(&str) -> String) -> Option<Diagnostic> {
    if let Some(rest) = pattern.strip_prefix('*') {
        let example = format!("sh -c ANYTHING{}", rest.trim_start_matches('*').replace('*', "x"));
        let message =
            format!("the first `*` in `{shown}` is any program with any arguments, so it matches `{example}`");
        return site.grants().then(|| widens(site, message).help("name the program, with one rule for each"));
    }
    let stem = pattern.strip_suffix('*')?;
    let is_word = |word: &str| {
        word.starts_with(char::is_alphabetic)
            && word.ends_with(char::is_alphanumeric)
            && !word.contains(['*', '/', '.'])
    };
    let is_stuck = match stem.split_once(' ') {
        None => is_word(stem),
        // A deny may well be meant for every such subcommand, and `npm run test*` for every such script.
        Some((program, word)) => site.grants() && is_word(program) && is_word(word) && !word.contains([' ', ':']),
    };
    if !is_stuck {
        return None;
    }
    let known = LONGER_COMMANDS.iter().find(|longer| longer.len() > stem.len() && longer.starts_with(stem));
    let example = match known {
        Some(longer) => format!("`{longer}`"),
        None if site.grants() => format!("any longer name that starts with `{stem}`"),
        // A deny may well be meant for a family, such as `iptables-restore` and `mkfs.ext4`.
        None => return None,
    };
    let meant = respell(&format!("{stem} *"));
    let finding = widens(site, format!("with no space before its `*`, `{shown}` also matches {example}"));
    Some(site.narrow(finding.help(format!("write `{meant}`, which also matches `{stem}` alone")), meant))
}

fn in_domain(native: &Native<'_>, domain: &DomainPattern) -> Option<Diagnostic> {
    let Native { site, text, .. } = *native;
    let host = domain.labels.join(".");
    let below = |name: &str| format!("WebFetch(domain:*.{name})");
    match &domain.labels[..] {
        [first, rest @ ..] if first == "**" && !domain.subdomains => {
            let finding = site.finding(
                LINT.code,
                format!(
                    "in a host `**` is one label, so `{text}` misses `a.b.{}`",
                    host.replace("**.", "").replace("**", "com")
                ),
            );
            let meant = if rest.is_empty() { "WebFetch(domain:*)".to_owned() } else { below(&rest.join(".")) };
            native.suggest(finding, &[meant])
        }
        [name, _] if let Some(end) = name.strip_prefix('*').filter(|end| end.starts_with(char::is_alphanumeric)) => {
            let bare = host.replacen(name, end, 1);
            let message = format!("`{text}` matches another owner's `evil{bare}`, and not `www.{bare}`");
            Some(widens(site, message).help(format!("write `WebFetch(domain:{bare})` and `{}`", below(&bare))))
        }
        [name, .., last] if site.grants() && last == "*" && name.contains(char::is_alphabetic) => {
            let message = format!("`{text}` matches that name under every top-level domain, whoever owns it");
            Some(widens(site, message).help("name each domain in full"))
        }
        _ => None,
    }
}

fn in_path(
    native: &Native<'_>,
    path: &PathPattern,
    content: &str,
    respell: impl Fn(&str) -> String,
) -> Option<Diagnostic> {
    let Native { site, text, .. } = *native;
    if (content.contains("[!") || content.contains("[^")) && !content.contains("\\[") {
        let message =
            format!("the client cannot negate a class, so `{text}` matches the very characters that it lists");
        return Some(site.finding(LINT.code, message).help("list the characters to match, as in `[b-z]`"));
    }
    let (folder, name) = content.rsplit_once("/**")?;
    let is_at_any_depth = path.anchor == Anchor::Cwd && folder == "." || folder.ends_with("**");
    if name.is_empty() || name.starts_with('*') || name.contains('/') || is_at_any_depth {
        return None;
    }
    let message = format!("`**` crosses folders only as a whole segment, so `{text}` misses files in subfolders");
    Some(native.suggest_wider(site.finding(LINT.code, message), &[respell(&format!("{folder}/**/*{name}"))]))
}

fn widens(site: Site<'_>, message: String) -> Diagnostic {
    site.finding(LINT.code, message).severity(Severity::Warning)
}
