//! `pep`, `audit`, `sandbox` and `file`, read from what inheritance made of them.

use super::load::Files;
use super::{ManagedFile, Pep, Purpose, Sandbox, Text};
use crate::source::{Code, Diagnostic, Member, Node, Span, Spanned};
use crate::table::Audit;

/// Its lists are empty, as they add up and are not inherited.
pub fn sandbox(controls: &Node) -> Option<Sandbox> {
    let Member { key, node } = controls.member("sandbox").filter(|it| is_enabled(Some(&it.node), "sandbox"))?;
    let network = choice(Some(node), "network");
    Some(Sandbox { network, connect: Vec::new(), write: Vec::new(), exclude: Vec::new(), span: key.span.clone() })
}

/// Their addresses and their prose.
pub fn texts(controls: &Node) -> impl Iterator<Item = Text> {
    [("pep", "url", Purpose::Exact), ("audit", "path", Purpose::Exact), ("pep", "contact", Purpose::Prose)]
        .into_iter()
        .filter_map(|(name, key, purpose)| Some(Text { value: text(controls.get(name), key)?, purpose }))
}

pub fn idle_token(controls: &Node) -> Option<Diagnostic> {
    let (None, Some(token)) = (controls.at(&["pep", "url"]), controls.at(&["pep", "token-env"])) else { return None };
    let message = "a token is sent only to a remote PEP, and this profile has no valid `url`";
    let finding = Diagnostic::new(Code::PolicyConflict, token.span.clone(), message);
    Some(finding.help(r#"add url="https://…", or remove `token-env`"#))
}

pub fn managed_files(files: &Files, control: Option<&Node>, findings: &mut Vec<Diagnostic>) -> Vec<ManagedFile> {
    let mut managed: Vec<ManagedFile> = Vec::new();
    for Member { key, node } in control.map_or(&[][..], Node::members) {
        let Some((from, bytes)) = node.as_str().and_then(|from| files.managed.get_key_value(from)) else { continue };
        let as_folder = |name: &str| format!("{}/", name.to_ascii_lowercase());
        let clashes = |other: &&ManagedFile| {
            as_folder(key).starts_with(&as_folder(&other.name)) || as_folder(&other.name).starts_with(&as_folder(key))
        };
        if let Some(other) = managed.iter().find(clashes) {
            let message = format!("`{}` and `{}` cannot both be files in one folder", other.name.value, key.value);
            let finding = Diagnostic::new(Code::PolicyConflict, key.span.clone(), message);
            findings.push(finding.related(other.name.span.clone(), "the other is here").help("rename one of them"));
        }
        managed.push(ManagedFile { name: key.clone(), from: from.clone(), bytes: bytes.clone() });
    }
    managed
}

pub fn pep(control: Option<&Node>, origin: &Span) -> Option<Pep> {
    if !is_enabled(control, "pep") {
        return None;
    }
    Some(Pep {
        default: choice(control, "default"),
        unsure: choice(control, "unsure"),
        mode: choice(control, "mode"),
        url: text(control, "url"),
        token_env: text(control, "token-env").map(|name| name.value),
        contact: text(control, "contact").map(|contact| contact.value),
        span: control.map_or(origin, |node| &node.span).clone(),
    })
}

pub fn audit(control: Option<&Node>, origin: &Span) -> Option<Spanned<Audit>> {
    if !is_enabled(control, "audit") {
        return None;
    }
    let content = control.and_then(|node| node.get("content"));
    let audit = Audit {
        path: text(control, "path").map(|path| path.value),
        content: content.and_then(Node::as_bool).unwrap_or(false),
        syslog: text(control, "to").is_some_and(|to| to.value == "syslog"),
    };
    Some(content.or(control).map_or(origin, |node| &node.span).clone().wrap(audit))
}

/// A control keeps its on-off switch under its own name.
fn is_enabled(control: Option<&Node>, name: &str) -> bool {
    control.and_then(|node| node.get(name)?.as_bool()).unwrap_or(true)
}

fn text(control: Option<&Node>, key: &str) -> Option<Spanned<String>> {
    control?.get(key)?.text()
}

fn choice<T: std::str::FromStr + Default>(control: Option<&Node>, key: &str) -> T {
    text(control, key).and_then(|text| text.parse().ok()).unwrap_or_default()
}
