use super::reading::{deviations, tier};
use super::repairs;
use super::wording::{any_of, dotted};
use crate::client::events;
use crate::client::settings::{DeviationKind, ITEM, Scope, Shape, Tier, field_at, paths_of, shapes_at};
use crate::lint::{Example, Lint, Subject};
use crate::source::secrecy::credential;
use crate::source::{Code, Diagnostic, Edit, Member, Node, Severity, nearest};

pub const LINT: Lint = Lint {
    code: Code::MisplacedSetting,
    summary: "A real setting at the wrong level, or in a file that cannot set it",
    explanation: "\
`disableBypassPermissionsMode` does nothing at the top level. The client reads it only inside
`permissions`.

The file matters too. Some settings count only in managed settings, and some are never taken from a
project. pepc tells the kind of file from its path, or from `--scope`.",
    bad: Example::Json(r#"{ "disableBypassPermissionsMode": "disable" }"#),
    good: Example::Json(r#"{ "permissions": { "disableBypassPermissionsMode": "disable" } }"#),
    check,
};

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let in_objects = deviations(subject).filter_map(|(document, deviation)| match deviation.kind {
        DeviationKind::Unknown { member, .. } => {
            let finding = wrong_level(&deviation.path, member)?;
            Some(match relocation(document, &deviation.path, member) {
                Some(edits) if subject.policy.is_none() => finding.fix(edits, true),
                _ => finding,
            })
        }
        DeviationKind::OutOfScope { member, read_from } => {
            Some(wrong_file(&deviation.path, member, tier(subject.scope, document), read_from))
        }
        DeviationKind::Mismatch { .. } | DeviationKind::Missing { .. } => None,
    });
    let among_events = subject.documents.iter().filter_map(|document| document.get("hooks")).flat_map(Node::members);
    let among_events = among_events.filter(|member| is_setting(member));
    let among_events = among_events.filter_map(|member| wrong_level(&["hooks", &member.key], member));
    in_objects.chain(among_events).chain(auto_mode_in_project(subject)).collect()
}

fn auto_mode_in_project(subject: &Subject<'_>) -> Option<Diagnostic> {
    let mode = subject.settings.at(&["permissions", "defaultMode"])?;
    if subject.scope != Scope::Project || mode.as_str() != Some("auto") {
        return None;
    }
    let message = "the client does not let a project turn auto mode on, and ignores this value";
    let finding = Diagnostic::new(LINT.code, mode.span.clone(), message).severity(Severity::Warning);
    Some(finding.help("move it to user or managed settings"))
}

/// Whether a member of `hooks` is a top-level setting, and no attempt at an event.
pub fn is_setting(member: &Member) -> bool {
    member.key.value != "hooks" && field_at(&[&member.key]).is_some()
}

/// Where the client would have read `member`, which stands at the unknown `path`.
pub fn home<'a>(path: &[&'a str], member: &'a Member) -> Option<Vec<&'a str>> {
    let key = member.key.as_str();
    let is_variable = key.contains('_') && credential::is_variable_name(key);
    let candidate = match *path {
        ["hooks", event, ITEM, _] => vec!["hooks", event, ITEM, "hooks", ITEM, key],
        ["hooks", event, ITEM, "hooks", ITEM, "matcher"] => vec!["hooks", event, ITEM, key],
        _ if path.contains(&ITEM) => return None,
        _ if events::find(key).is_some() => return Some(vec!["hooks", key]),
        [_] if is_variable => return Some(vec!["env", key]),
        _ if key.contains('.') => path[..path.len() - 1].iter().copied().chain(key.split('.')).collect(),
        _ => closest_namesake(path, member)?,
    };
    field_at(&candidate).map(|_| candidate)
}

/// A plain word such as `enabled` names many things, so it counts only where its value fits and one place is closest.
fn closest_namesake(path: &[&str], member: &Member) -> Option<Vec<&'static str>> {
    let is_distinctive = member.key.contains(|c: char| c.is_ascii_uppercase());
    let mut homes = paths_of(&member.key);
    homes.retain(|home| is_distinctive || field_at(home).is_some_and(|field| field.shape.admits(&member.node)));
    // Between two unrelated objects, a slip for one of this object's own keys is likelier than a move.
    let siblings = shapes_at(&path[..path.len() - 1]).into_iter().filter_map(Shape::fields).flat_map(|it| it.keys());
    if path.len() > 1 && nearest(&member.key, siblings.copied()).is_some() {
        homes.retain(|home| home.len() == 1 || home[0] == path[0]);
    }
    let closeness = |home: &Vec<&str>| {
        let shared = home.iter().zip(path).take_while(|(one, other)| one == other).count();
        (shared, home.len() == 1, home[0] == "permissions")
    };
    let best = homes.iter().map(closeness).max()?;
    homes.retain(|home| closeness(home) == best);
    if homes.len() == 1 || is_distinctive { Some(homes.swap_remove(0)) } else { None }
}

fn wrong_level(path: &[&str], member: &Member) -> Option<Diagnostic> {
    let home = home(path, member)?;
    let (key, parent) = home.split_last()?;
    let place = if parent.is_empty() { "at the top level".into() } else { format!("inside `{}`", dotted(parent)) };
    let message = format!("the client ignores `{}` here: it reads `{key}` only {place}", member.key.value);
    Some(Diagnostic::new(LINT.code, member.key.span.clone(), message).help(format!("move it to `{}`", dotted(&home))))
}

/// Moves a member of a JSON file to its home, if that only forbids more and the object there has room for it.
fn relocation(document: &Node, path: &[&str], member: &Member) -> Option<Vec<Edit>> {
    let home = home(path, member)?;
    let (key, parent) = home.split_last()?;
    let (from, to) = (document.at(&path[..path.len() - 1])?.members(), document.at(parent)?);
    if *key != member.key.value || to.get(key).is_some() || !repairs::tightens(&home, &member.node) {
        return None;
    }
    let index = from.iter().position(|other| std::ptr::eq(other, member))?;
    Some(vec![repairs::insertion(to, member)?, repairs::removal(from, index)?])
}

fn wrong_file(path: &[&str], member: &Member, tier: Tier, read_from: &[Tier]) -> Diagnostic {
    let help = match read_from {
        [] => "remove it: only a program that starts the client can set it".into(),
        _ => format!("move it to {} settings", any_of(&read_from.iter().map(Tier::to_string).collect::<Vec<_>>())),
    };
    let message = format!("the client ignores `{}` in {tier} settings", dotted(path));
    Diagnostic::new(LINT.code, member.key.span.clone(), message).help(help)
}
