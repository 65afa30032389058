//! Inheritance of settings. Objects merge key by key; a file's own value replaces one that it
//! inherits; files that do not inherit from each other must agree.

use std::collections::{BTreeMap, BTreeSet};

use crate::source::{Code, Diagnostic, Member, Node, Span, Spanned, Value};

#[derive(Clone)]
pub struct Setting {
    pub key: Spanned<String>,
    pub body: Body,
    pub is_final: bool,
    pub extends: bool,
    pub layer: Layer,
}

#[derive(Clone)]
pub enum Body {
    Leaf(Node),
    Object(Vec<Setting>),
}

/// Where a setting was stated. In order, a layer comes after every layer that it inherits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Layer {
    pub file: usize,
    /// A `platform` block inherits from the rest of its file.
    pub is_platform_specific: bool,
}

impl Setting {
    /// Makes each stated value final, and leaves the objects around them open.
    pub fn finalise_values(&mut self) {
        match &mut self.body {
            Body::Leaf(_) => self.is_final = true,
            Body::Object(members) => members.iter_mut().for_each(Self::finalise_values),
        }
    }

    pub fn into_node(self) -> Node {
        match self.body {
            Body::Leaf(node) => node,
            Body::Object(members) => {
                let members =
                    members.into_iter().map(|member| Member { key: member.key.clone(), node: member.into_node() });
                Node { value: Value::Object(members.collect()), span: self.key.span }
            }
        }
    }
}

pub struct Merger<'a> {
    /// For each file, every file that it uses, directly or not.
    pub inherited: &'a [BTreeSet<usize>],
    pub findings: &'a mut Vec<Diagnostic>,
}

/// A value that no later layer has replaced.
struct Standing {
    key: Spanned<String>,
    node: Node,
    layer: Layer,
    extends: bool,
}

impl Merger<'_> {
    pub fn merge(&mut self, settings: Vec<Setting>, span: &Span) -> Node {
        let mut by_key: BTreeMap<String, Vec<Setting>> = BTreeMap::new();
        for setting in settings {
            by_key.entry(setting.key.value.clone()).or_default().push(setting);
        }
        let members = by_key.into_values().filter_map(|statements| self.merge_key(statements)).collect();
        Node { value: Value::Object(members), span: span.clone() }
    }

    fn merge_key(&mut self, mut statements: Vec<Setting>) -> Option<Member> {
        statements.sort_by_key(|setting| setting.layer);
        let last = statements.last()?;
        let (key, layer) = (last.key.clone(), last.layer);
        let is_contested = statements.len() > 1;
        let sealed = statements
            .iter()
            .find(|setting| setting.is_final && is_contested)
            .map(|setting| (setting.key.clone(), setting.layer.file));
        // A final value is whatever its own file arrives at.
        let sealed = sealed.and_then(|(sealed_key, file)| {
            let own = statements
                .iter()
                .filter(|setting| setting.layer.file == file || self.inherited[file].contains(&setting.layer.file));
            let value =
                Merger { inherited: self.inherited, findings: &mut Vec::new() }.combine(own.cloned().collect())?;
            Some((sealed_key, file, value.node.to_json()))
        });
        let merged = self.combine(statements)?;
        if let Some((sealed_key, _, _)) =
            sealed.filter(|(_, file, value)| *file != layer.file && *value != merged.node.to_json())
        {
            let finding = Diagnostic::new(
                Code::PolicyConflict,
                key.span,
                format!("`{}` is final, so this file cannot change it", key.value),
            );
            self.findings.push(
                finding.related(sealed_key.span, "made final here").help("remove this, or ask the owner of that file"),
            );
        }
        Some(merged)
    }

    fn combine(&mut self, statements: Vec<Setting>) -> Option<Member> {
        if statements.iter().all(|setting| matches!(setting.body, Body::Object(_))) {
            let key = statements.last()?.key.clone();
            let members = statements.into_iter().flat_map(|setting| match setting.body {
                Body::Object(members) => members,
                Body::Leaf(_) => Vec::new(),
            });
            return Some(Member { node: self.merge(members.collect(), &key.span), key });
        }
        let mut standing: Vec<Standing> = Vec::new();
        for setting in statements {
            let (key, layer, extends) = (setting.key.clone(), setting.layer, setting.extends);
            let mut own = Standing { key, layer, extends, node: setting.into_node() };
            let replaced: Vec<Standing> = standing.extract_if(.., |earlier| self.sees(layer, earlier.layer)).collect();
            if extends {
                // What several parts disagree on is not settled by adding to it.
                if let Some(base) = self.settle(replaced) {
                    own.node = united(base.node, own.node);
                }
            } else if let Some(twin) =
                replaced.iter().find(|earlier| earlier.layer == layer && earlier.node.to_json() != own.node.to_json())
            {
                let message = format!("`{}` is set twice in this file, and only the last counts", own.key.value);
                let finding = Diagnostic::new(Code::DuplicateKey, own.key.span.clone(), message)
                    .related(twin.key.span.clone(), "first set here");
                self.findings.push(finding.help("keep one of them, or add to a list with extend=#true"));
            }
            standing.push(own);
        }
        self.settle(standing)
    }

    /// One value from those of files that do not inherit from each other.
    fn settle(&mut self, mut standing: Vec<Standing>) -> Option<Member> {
        standing.sort_by_key(|candidate| candidate.extends);
        let mut candidates = standing.into_iter();
        let Standing { key, mut node, .. } = candidates.next()?;
        for other in candidates {
            if other.extends {
                node = united(node, other.node);
            } else if other.node.to_json() != node.to_json() {
                let message = format!("two parts disagree on `{}`, and order never decides", key.value);
                let finding = Diagnostic::new(Code::PolicyConflict, other.key.span, message)
                    .related(key.span.clone(), "set differently here");
                self.findings
                    .push(finding.help("set it in the file that uses both, or unite two lists with extend=#true"));
            }
        }
        Some(Member { key, node })
    }

    fn sees(&self, later: Layer, earlier: Layer) -> bool {
        later.file == earlier.file || self.inherited[later.file].contains(&earlier.file)
    }
}

fn united(base: Node, addition: Node) -> Node {
    let list = |node: Node| match node.value {
        Value::List(items) => items,
        _ => vec![node],
    };
    let span = addition.span.clone();
    let mut seen = BTreeSet::new();
    let items = list(base).into_iter().chain(list(addition)).filter(|item| seen.insert(item.to_json().to_string()));
    Node { value: Value::List(items.collect()), span }
}
