use std::cell::LazyCell;

use super::written::{self, Native, Site};
use crate::client::rules::{Access, Anchor, Form, RuleSet};
use crate::client::settings::Scope;
use crate::client::{CallContext, Effect, ToolCall};
use crate::lint::{Example, Lint, Subject};
use crate::lower;
use crate::pattern::path;
use crate::source::{Code, Diagnostic, Severity};
use crate::table::Target;

pub const LINT: Lint = Lint {
    code: Code::PathAnchor,
    summary: "A path that starts somewhere other than it seems to",
    explanation: "\
`Read(/etc/shadow)` is about a file in the project. The system's file is `Read(//etc/shadow)`.

- The root is `//x` in settings, and `/x` in a policy.
- The home folder is `~/x` in both.
- The project is `/x` in settings, and `./x` in a policy.
- A drive is `//d/x` or `D:/x` in settings, and `D:/x` in a policy.

In a user's own settings, `/x` starts at `~/.claude`.

`Read(**/.ssh/**)` leaves `~/.ssh` open, because a relative path matches only under the working
folder. That is a warning.

In a policy, a bare name such as `.env` matches anywhere on the machine. That suits a deny, and is
an error in an allow.",
    bad: Example::Json(r#"{ "permissions": { "deny": ["Read(/etc/shadow)"] } }"#),
    good: Example::Json(r#"{ "permissions": { "deny": ["Read(//etc/shadow)"] } }"#),
    check,
};

/// Folders at the root of a system, and hardly ever of a project.
const SYSTEM_FOLDERS: &[&str] = &[
    "Applications",
    "Program Files",
    "ProgramData",
    "System",
    "Users",
    "Volumes",
    "Windows",
    "boot",
    "cygdrive",
    "etc",
    "home",
    "lib64",
    "mnt",
    "opt",
    "proc",
    "root",
    "sbin",
    "srv",
    "sys",
    "usr",
    "workspace",
    "workspaces",
];

/// Folders at the root of a system, and of some projects.
const AMBIGUOUS_FOLDERS: &[&str] = &["Library", "dev", "media", "private", "run", "tmp", "var"];

/// Where servers and containers keep their files. Projects use these names too, but managed settings are written
/// for a machine.
const MACHINE_FOLDERS: &[&str] =
    &["app", "bin", "code", "data", "nfs", "nix", "projects", "repo", "repos", "scratch", "shared", "snap", "work"];

/// A name in a pattern, and a secret under the home folder that it stands for.
const HOME_SECRETS: &[(&str, &str)] = &[
    (".ssh", ".ssh/id_ed25519"),
    (".aws", ".aws/credentials"),
    (".azure", ".azure/msal_token_cache.json"),
    (".gnupg", ".gnupg/private-keys-v1.d/key"),
    (".kube", ".kube/config"),
    (".netrc", ".netrc"),
    (".git-credentials", ".git-credentials"),
    ("gcloud", ".config/gcloud/credentials.db"),
    ("id_rsa", ".ssh/id_rsa"),
    ("id_ed25519", ".ssh/id_ed25519"),
];

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let in_force = LazyCell::new(|| match subject.policy {
        Some(policy) => {
            let list = |effect| lower::native::list(policy, effect);
            let lists = serde_json::json!({ "permissions": { "deny": list(Effect::Deny), "ask": list(Effect::Ask) } });
            RuleSet::from_settings(&lists, Scope::Managed)
        }
        None => RuleSet::from_settings(&subject.settings.to_json(), subject.scope),
    });
    let is_open = |access: Access, secret: &str| {
        let call = if access == Access::Read { ToolCall::read(secret) } else { ToolCall::edit(secret) };
        !in_force.deciding(&call, &CallContext::example()).is_some_and(|entry| entry.rule.effect.restricts())
    };
    let natives = written::natives(subject);
    let of_natives = natives.iter().filter_map(|native| in_native(native, subject, &is_open));
    of_natives.chain(written::targets(subject).filter_map(|(site, target)| in_target(site, target, &is_open))).collect()
}

type IsOpen<'a> = &'a dyn Fn(Access, &str) -> bool;

fn in_native(native: &Native<'_>, subject: &Subject<'_>, is_open: IsOpen<'_>) -> Option<Diagnostic> {
    let Native { site, text, .. } = *native;
    let rule = native.parsed.as_ref().ok().filter(|rule| matches!(rule.tool.as_str(), "Read" | "Edit"))?;
    let (tool, content) = (&rule.tool, native.content()?);
    if let Some((letter, rest)) = misspelt_drive(content) {
        let message = format!("after a `/`, a drive has no colon, so `{text}` {}", site.in_vain());
        let rest = rest.replace(r"\\", "/").replace('\\', "/");
        return native.suggest(site.finding(LINT.code, message), &[format!("{tool}(//{letter}{rest})")]);
    }
    let Form::Path(access, pattern) = &rule.form else { return None };
    let by_slash = || single_slash(native, tool, content, subject).filter(|_| pattern.anchor == Anchor::Settings);
    let is_in_project = !pattern.is_negated && matches!(pattern.anchor, Anchor::Cwd | Anchor::Settings);
    by_slash().or_else(|| {
        let (name, secret) = open_secret(site, *access, content, is_open).filter(|_| is_in_project)?;
        Some(misses_home(site, text, &secret).help(format!("add `{tool}(//**/{name})` to match it anywhere")))
    })
}

/// For `//C:/x` and `/C:/x`: the letter in lower case, and the path after the colon.
pub(super) fn misspelt_drive(content: &str) -> Option<(char, &str)> {
    let path = content.strip_prefix("//").or(content.strip_prefix('/'))?;
    crate::pattern::drive::split(path).filter(|(_, rest)| !rest.is_empty())
}

fn single_slash(native: &Native<'_>, tool: &str, content: &str, subject: &Subject<'_>) -> Option<Diagnostic> {
    let Native { site, text, .. } = *native;
    let scope = subject.scope;
    let mut names = content.split('/').skip(1);
    let first = names.next()?;
    let is_system = SYSTEM_FOLDERS.contains(&first) || first.len() == 1 && names.next() == Some("Users");
    let is_ambiguous = AMBIGUOUS_FOLDERS.contains(&first);
    let may_be_drive = matches!(first, "c" | "d" | "e" | "C" | "D" | "E");
    let may_be_machine = scope == Scope::Managed && !subject.is_built() && MACHINE_FOLDERS.contains(&first);
    let start = if scope == Scope::User { "~/.claude" } else { "<project>" };
    let finding = || {
        let message =
            format!("one leading `/` is not the root, so `{text}` is about `{start}{content}`, not `{content}`");
        site.finding(LINT.code, message)
    };
    let absolute = [tool, "(/", content, ")"].concat();
    if let Some(rest) = content.strip_prefix("/~/") {
        let message = format!("after a `/`, `~` is not the home folder, so `{text}` {}", site.in_vain());
        native.suggest(site.finding(LINT.code, message), &[format!("{tool}(~/{rest})")])
    } else if is_system {
        native.suggest(finding(), &[absolute])
    } else if is_ambiguous || may_be_drive || may_be_machine || scope == Scope::User && !is_in_client_folder(first) {
        let help = format!("write `{absolute}` for the system's folder, or `{tool}(.{content})` for the project's");
        let is_doubtful = scope == Scope::Project || !is_ambiguous;
        Some(finding().severity(if is_doubtful { Severity::Warning } else { Severity::Error }).help(help))
    } else {
        None
    }
}

fn is_in_client_folder(name: &str) -> bool {
    let own = ["agents", "commands", "hooks", "plans", "plugins", "projects", "rules", "skills", "CLAUDE.md"];
    own.contains(&name) || name.starts_with("settings") || name.starts_with(".credentials")
}

fn in_target(site: Site<'_>, target: &Target, is_open: IsOpen<'_>) -> Option<Diagnostic> {
    let (access, pattern) = match target {
        Target::Read(pattern) => (Access::Read, pattern),
        Target::Edit(pattern) => (Access::Edit, pattern),
        _ => return None,
    };
    match path::parse(pattern).anchor {
        path::Anchor::Anywhere if site.effect == Effect::Allow && path::validate(pattern).is_ok() => {
            let message = format!("with no anchor, `{target}` allows that name anywhere on the machine");
            let meant = format!("./{pattern}");
            let help = format!("write {meant:?} for the project, or start with `~/` or `/`");
            Some(site.narrow(site.finding(LINT.code, message).help(help), meant))
        }
        path::Anchor::Project => {
            let (name, secret) = open_secret(site, access, pattern, is_open)?;
            Some(misses_home(site, &target.to_string(), &secret).help(format!("write {name:?} to match it anywhere")))
        }
        _ => None,
    }
}

/// The name in `pattern` that stands for a secret in the home folder, and that secret, if no rule guards it.
fn open_secret(site: Site<'_>, access: Access, pattern: &str, is_open: IsOpen<'_>) -> Option<(&'static str, String)> {
    let first = pattern.split('/').find(|name| !matches!(*name, "" | "." | "**" | "*" | ".config"))?;
    let (name, secret) = HOME_SECRETS.iter().find(|(name, _)| *name == first.trim_matches('*'))?;
    let secret = format!("~/{secret}");
    (!site.grants() && !site.is_exception && is_open(access, &secret)).then_some((name, secret))
}

fn misses_home(site: Site<'_>, shown: &str, secret: &str) -> Diagnostic {
    let message = format!("`{shown}` matches only inside the project, so it misses `{secret}`");
    site.finding(LINT.code, message).severity(Severity::Warning)
}
