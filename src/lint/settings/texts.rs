//! Every string of a subject, for the lints that read text wherever it stands.

use std::ops::Range;

use crate::client::Effect;
use crate::lint::Subject;
use crate::policy::{Policy, Rule};
use crate::source::{Node, Span, Spanned, Value};
use crate::table::Target;

pub struct Text<'a> {
    pub value: &'a str,
    pub span: Span,
    /// The key that it stands under, or the option that it follows; empty for a key itself and for a policy's own strings.
    pub key: &'a str,
    pub kind: TextKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextKind {
    /// A deny or ask rule's pattern: making it work can only tighten.
    Restriction,
    /// Any other text that a program compares or looks up.
    Exact,
    /// A shell line, which may print words for people.
    Command,
    /// Words for people or the model.
    Prose,
    Comment,
}

/// How far past a rule's head its reason and conditions are looked for.
const NEARBY_BYTES: usize = 1000;

pub fn texts<'a>(subject: &Subject<'a>) -> Vec<Text<'a>> {
    let mut texts = Vec::new();
    for document in subject.documents {
        in_node(document, "", TextKind::Exact, &mut texts);
    }
    if let Some(policy) = subject.policy {
        in_policy(policy, &mut texts);
    }
    texts
}

impl Text<'_> {
    /// Where `part` of the value is written, or the whole text if it is written with escapes.
    pub fn place_of(&self, part: Range<usize>) -> Span {
        // Quotes and escapes only ever move it to the right.
        let from = self.span.text().ceil_char_boundary(part.start);
        let start = self.span.text()[from..].find(&self.value[part.clone()]).map(|at| self.span.start + from + at);
        start.map_or_else(|| self.span.clone(), |start| self.span.source.span(start..start + part.len()))
    }
}

fn in_node<'a>(node: &'a Node, key: &'a str, kind: TextKind, texts: &mut Vec<Text<'a>>) {
    match &node.value {
        Value::String(value) => texts.push(Text { value, span: node.span.clone(), key, kind }),
        Value::List(items) => {
            let mut option = None;
            for item in items {
                in_node(item, option.unwrap_or(key), kind, texts);
                option = item.as_str().filter(|text| text.starts_with("--"));
            }
        }
        Value::Object(members) => {
            for member in members {
                texts.push(Text { value: &member.key, span: member.key.span.clone(), key: "", kind: TextKind::Exact });
                let kind = if super::reading::is_comment(member) {
                    TextKind::Comment
                } else {
                    kind_under(key, &member.key, kind)
                };
                in_node(&member.node, &member.key, kind, texts);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

fn kind_under(parent: &str, key: &str, inherited: TextKind) -> TextKind {
    match key {
        "deny" | "ask" if parent == "permissions" => TextKind::Restriction,
        "command" | "args" | "awsAuthRefresh" | "awsCredentialExport" | "gcpAuthRefresh" => TextKind::Command,
        "attribution"
        | "autoMode"
        | "claudeMd"
        | "companyAnnouncements"
        | "description"
        | "label"
        | "language"
        | "outputStyle"
        | "pluginTrustMessage"
        | "prompt"
        | "reason"
        | "spinnerTipsOverride"
        | "spinnerVerbs"
        | "statusMessage"
        | "when" => TextKind::Prose,
        "name" if matches!(parent, "sshConfigs" | "owner") => TextKind::Prose,
        _ if key.ends_with("Helper") => TextKind::Command,
        _ => inherited,
    }
}

fn in_policy<'a>(policy: &'a Policy, texts: &mut Vec<Text<'a>>) {
    let own = |kind| move |text: &'a Spanned<String>| Text { value: text, span: text.span.clone(), key: "", kind };
    texts.extend(policy.pep.iter().flat_map(|pep| &pep.url).chain(&policy.wrappers).map(own(TextKind::Exact)));
    texts.extend(policy.events.iter().flat_map(|block| &block.context).map(own(TextKind::Prose)));
    if let Some(audit) = &policy.audit {
        texts.extend(audit.path.as_deref().map(|path| near(&audit.span, path, TextKind::Exact)));
    }
    for rule in policy.rules.iter().chain(policy.events.iter().flat_map(|block| &block.rules)) {
        in_rule(rule, texts);
    }
}

fn in_rule<'a>(rule: &'a Rule, texts: &mut Vec<Text<'a>>) {
    texts.extend(rule.reason.as_deref().map(|reason| near(&rule.span, reason, TextKind::Prose)));
    texts.extend(rule.waiver.as_ref().map(|waiver| near(&waiver.span, &waiver.reason, TextKind::Prose)));
    let kind = if matches!(rule.effect, Effect::Deny | Effect::Ask) { TextKind::Restriction } else { TextKind::Exact };
    let targets = rule.targets.iter().map(|target| (target, kind));
    for (target, kind) in targets.chain(rule.except.iter().map(|target| (target, TextKind::Exact))) {
        let pattern = match &target.value {
            Target::Run(text) | Target::Read(text) | Target::Edit(text) => text,
            Target::Fetch(text) | Target::Tool(text) | Target::Native(text) => text,
            Target::RunWith { run, with } => {
                texts.extend(with.iter().flatten().map(|flag| near(&target.span, flag, kind)));
                run
            }
            Target::Mcp { server, tool } => {
                texts.push(Text { value: server, span: target.span.clone(), key: "", kind });
                tool
            }
            // A regex names what it looks for, which may well be a key's form or a hidden character.
            Target::Field { name, .. } => name,
        };
        texts.push(Text { value: pattern, span: target.span.clone(), key: "", kind });
    }
}

/// A string with no span of its own, placed where it is written at or soon after `head`.
fn near<'a>(head: &Span, value: &'a str, kind: TextKind) -> Text<'a> {
    let source = &head.source;
    let end = source.text.floor_char_boundary(head.end + NEARBY_BYTES + value.len());
    let start = source.text.get(head.start..end).and_then(|nearby| nearby.find(value)).map(|at| head.start + at);
    let span = start.map_or_else(|| head.clone(), |start| source.span(start..start + value.len()));
    Text { value, span, key: "", kind }
}
