use super::entries;
use crate::lint::{Example, Lint, Subject};
use crate::source::{Code, Diagnostic, Spanned};

pub const LINT: Lint = Lint {
    code: Code::BareExclusion,
    summary: "A bare name among the commands that run outside the sandbox",
    explanation: "\
`docker` in `excludedCommands` does not exclude `docker ps`. That command still runs in the sandbox,
and fails there. An entry must match the whole command, so write `docker *`.",
    bad: Example::Json(r#"{ "sandbox": { "excludedCommands": ["docker"] } }"#),
    good: Example::Json(r#"{ "sandbox": { "excludedCommands": ["docker *"] } }"#),
    check,
};

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let mut commands = entries::listed(subject, &["excludedCommands"]);
    commands.extend(entries::node(subject).into_iter().flat_map(|node| node.exclude.clone()));
    let has_wildcard_twin =
        |name: &str| commands.iter().any(|other| matches!(other.strip_prefix(name), Some(" *" | ":*")));
    let is_bare = |command: &&Spanned<String>| !command.contains([' ', '*', '/']) && !has_wildcard_twin(command);
    let finding = |name: &Spanned<String>| {
        let message = format!("this excludes `{}` only when it has no arguments", name.value);
        let help = format!("write \"{} *\", which frees it from every rule of the sandbox", name.value);
        Diagnostic::new(LINT.code, name.span.clone(), message).help(help)
    };
    commands.iter().filter(is_bare).map(finding).collect()
}
