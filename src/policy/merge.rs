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
    pub fn new(key: Spanned<String>, body: Body, layer: Layer) -> Self {
        Self { key, body, is_final: false, extends: false, layer }
    }

    /// Makes each stated value final, and leaves the objects around them open.
    pub fn finalise_values(&mut self) {
        match &mut self.body {
            Body::Leaf(_) => self.is_final = true,
            Body::Object(members) => members.iter_mut().for_each(Self::finalise_values),
        }
    }

    fn holds_final(&self) -> bool {
        self.is_final || self.members().iter().any(Self::holds_final)
    }

    fn members(&self) -> &[Self] {
        match &self.body {
            Body::Leaf(_) => &[],
            Body::Object(members) => members,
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

/// The dotted path of each final setting, and of each that is stated inside a final block.
pub fn final_paths(settings: &[Setting], prefix: &str, is_sealed: bool) -> Vec<Spanned<String>> {
    let mut paths = Vec::new();
    for setting in settings {
        let (path, is_final) = (format!("{prefix}{}", setting.key.value), is_sealed || setting.is_final);
        paths.extend(final_paths(setting.members(), &format!("{path}."), is_final));
        if is_final {
            paths.push(setting.key.span.clone().wrap(path));
        }
    }
    paths
}

pub struct Merger<'a> {
    /// For each file, every file that it uses, directly or not.
    inherited: &'a [BTreeSet<usize>],
    findings: &'a mut Vec<Diagnostic>,
    guards_finals: bool,
}

/// A value that no later layer has replaced.
struct Candidate {
    key: Spanned<String>,
    node: Node,
    layer: Layer,
    extends: bool,
}

impl<'a> Merger<'a> {
    pub fn new(inherited: &'a [BTreeSet<usize>], findings: &'a mut Vec<Diagnostic>) -> Self {
        Self { inherited, findings, guards_finals: true }
    }

    pub fn merge(&mut self, settings: Vec<Setting>, span: &Span) -> Node {
        let mut by_key: BTreeMap<String, Vec<Setting>> = BTreeMap::new();
        for setting in settings {
            by_key.entry(setting.key.value.clone()).or_default().push(setting);
        }
        let members = by_key.into_values().filter_map(|statements| self.merge_key(statements)).collect();
        Node { value: Value::Object(members), span: span.clone() }
    }

    /// What `file` arrives at by itself.
    pub fn merge_as(&self, file: usize, settings: &[Setting], span: &Span) -> Node {
        let layer = Layer { file, is_platform_specific: false };
        let own = settings.iter().filter(|setting| self.sees(layer, setting.layer)).cloned().collect();
        Merger { inherited: self.inherited, findings: &mut Vec::new(), guards_finals: false }.merge(own, span)
    }

    fn merge_key(&mut self, mut statements: Vec<Setting>) -> Option<Member> {
        statements.sort_by_key(|setting| setting.layer);
        if !self.guards_finals {
            return self.combine(statements);
        }
        // A value put in the place of a block takes away the final ones inside it.
        let has_leaf = statements.iter().any(|setting| matches!(setting.body, Body::Leaf(_)));
        let is_sealed = |setting: &&Setting| setting.is_final || (has_leaf && setting.holds_final());
        let mut sealed: Vec<&Setting> = statements.iter().filter(is_sealed).collect();
        sealed.dedup_by_key(|setting| setting.layer.file);
        let threats: Vec<_> = sealed.into_iter().filter_map(|setting| self.threat(setting, &statements)).collect();
        let merged = self.combine(statements)?;
        let breach = threats.into_iter().find(|(value, _)| *value != merged.node.to_json());
        self.findings.extend(breach.map(|(_, finding)| finding));
        Some(merged)
    }

    /// If a file that `sealed` does not inherit states the same key: the final value, which is whatever
    /// its own file arrives at, and the finding for changing it.
    fn threat(&self, sealed: &Setting, statements: &[Setting]) -> Option<(serde_json::Value, Diagnostic)> {
        let is_own = |setting: &&Setting| self.sees(sealed.layer, setting.layer);
        let key = &statements.iter().rfind(|setting| !is_own(setting))?.key;
        let own = statements.iter().filter(is_own).cloned().collect();
        let value =
            Merger { inherited: self.inherited, findings: &mut Vec::new(), guards_finals: false }.combine(own)?;
        let message = format!("`{}` is final, so this file cannot change it", key.value);
        let finding = Diagnostic::new(Code::PolicyConflict, key.span.clone(), message)
            .related(sealed.key.span.clone(), "made final here")
            .help("remove this, or ask the owner of that file");
        Some((value.node.to_json(), finding))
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
        let is_extended = statements.iter().any(|setting| setting.extends);
        let mut standing: Vec<Candidate> = Vec::new();
        for setting in statements {
            let (key, layer, extends) = (setting.key.clone(), setting.layer, setting.extends);
            let mut own = Candidate { key, layer, extends, node: setting.into_node() };
            let replaced: Vec<Candidate> = standing.extract_if(.., |earlier| self.sees(layer, earlier.layer)).collect();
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
        let mut settled = self.settle(standing)?;
        if let (Value::List(items), true) = (&mut settled.node.value, is_extended) {
            let mut seen = BTreeSet::new();
            items.retain(|item| seen.insert(item.to_json().to_string()));
        }
        Some(settled)
    }

    /// One value from those of files that do not inherit from each other.
    fn settle(&mut self, mut standing: Vec<Candidate>) -> Option<Member> {
        standing.sort_by_key(|candidate| candidate.extends);
        let mut candidates = standing.into_iter();
        let Candidate { key, mut node, .. } = candidates.next()?;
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
    let (span, mut items) = (addition.span.clone(), list(base));
    items.extend(list(addition));
    Node { value: Value::List(items), span }
}
