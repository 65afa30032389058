//! How PowerShell's own commands are told from programs.

use super::programs;

/// The verbs that a cmdlet's name starts with. `docker-compose` is no cmdlet.
#[rustfmt::skip]
const VERBS: &[&str] = &[
    "add", "approve", "assert", "backup", "block", "checkpoint", "clear", "close", "compare", "complete", "compress",
    "confirm", "connect", "convert", "convertfrom", "convertto", "copy", "debug", "deny", "deploy", "disable",
    "disconnect", "dismount", "edit", "enable", "enter", "exit", "expand", "export", "find", "foreach", "format", "get",
    "grant", "group", "import", "initialize", "install", "invoke", "join", "limit", "lock", "measure", "merge", "mount",
    "move", "new", "open", "optimize", "out", "pop", "protect", "publish", "push", "read", "receive", "register",
    "remove", "rename", "repair", "request", "reset", "resize", "resolve", "restart", "restore", "resume", "revoke",
    "save", "search", "select", "send", "set", "show", "sort", "split", "start", "stop", "submit", "suspend", "switch",
    "sync", "tee", "test", "trace", "unblock", "uninstall", "unlock", "unprotect", "unpublish", "unregister", "update",
    "use", "wait", "watch", "where", "write",
];

pub fn is_cmdlet(name: &str) -> bool {
    name.split_once('-').is_some_and(|(verb, noun)| {
        !noun.contains(['.', '/', '\\', '-']) && VERBS.iter().any(|known| known.eq_ignore_ascii_case(verb))
    })
}

/// The cmdlet that `name` is, or is an alias of, in lower case.
pub fn cmdlet_of(name: &str) -> Option<String> {
    let name = name.to_lowercase();
    if is_cmdlet(&name) { Some(name) } else { Some(programs::find(&format!("powershell/{name}"))?.like?.into()) }
}

/// A command or a pattern in lower case, with an alias at its start spelt out. `None` where it starts with no cmdlet.
pub fn as_cmdlet(command: &str) -> Option<String> {
    let (name, rest) = command.split_at_checked(command.find(' ').unwrap_or(command.len()))?;
    Some(cmdlet_of(name)? + &rest.to_lowercase())
}
