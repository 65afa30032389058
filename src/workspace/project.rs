//! A project's settings together with the user's and the managed ones, as the client combines them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::input::{Authored, Input, LoadedPolicy, SettingsFiles};
use super::selection::Selection;
use crate::client::rules::{Entry, RuleSet};
use crate::client::settings::{Scope, merge};
use crate::client::{Effect, Platform};
use crate::compile::import::as_managed;
use crate::decide::effective_policy::EffectivePolicy;
use crate::host::settings::{self, CLIENT_FOLDER, PROJECT_FILES, is_named};
use crate::host::{Failure, files};
use crate::lint::{self, Subject};
use crate::source::{Code, Diagnostic, Member, Node, Severity, Value};

/// The settings beyond a project's own that are wanted.
#[derive(Default, clap::Args)]
pub struct Layers {
    /// Judge a project together with ~/.claude/settings.json
    #[arg(long)]
    user: bool,
    /// Judge a project together with these managed settings, or this profile [default: this machine's]
    #[arg(long, value_name = "POLICY", num_args = 0..=1, require_equals = true)]
    managed: Option<Option<PathBuf>>,
}

impl Layers {
    pub fn are_wanted(&self) -> bool {
        self.user || self.managed.is_some()
    }
}

pub struct Project {
    managed: Option<LoadedPolicy>,
    /// The user's file, the shared one and the local one, as far as they are there and wanted.
    unmanaged: Vec<LoadedPolicy>,
}

/// The `.claude` folder that `path` is, holds or lies in.
pub fn client_folder(path: &Path) -> Option<PathBuf> {
    let candidates = [path.into(), path.join(CLIENT_FOLDER), path.parent().unwrap_or(path).into()];
    candidates.into_iter().find(|folder: &PathBuf| is_named(folder, CLIENT_FOLDER) && folder.join(".").is_dir())
}

impl Project {
    /// `folder` is the project's `.claude`.
    pub fn load(folder: &Path, layers: &Layers, platform: Platform) -> Result<Self, Failure> {
        let own = PROJECT_FILES.iter().map(|name| folder.join(name)).filter(|path| path.is_file());
        let mut paths: Vec<(PathBuf, Scope)> = own.map(|path| (path.clone(), settings::scope_of(&path))).collect();
        if let (true, Some(user)) = (layers.user, settings::user_file())
            && user.is_file()
            && !paths.iter().any(|(path, _)| files::is_same_file(path, &user))
        {
            paths.insert(0, (user, Scope::User));
        }
        let mut unmanaged = Vec::new();
        for (path, scope) in paths {
            unmanaged
                .extend(Input::Settings(SettingsFiles { paths: vec![path], scope, table: None }).load(&files::read)?);
        }
        let installed = Platform::HOST.settings_folder().map(PathBuf::from).filter(|folder| folder.is_dir());
        let managed = layers.managed.clone().and_then(|named| named.or(installed));
        let managed = managed.map(|path| Selection::open(&path)?.only_policy(platform)).transpose()?;
        Ok(Self { managed, unmanaged })
    }

    /// One policy with the rules of every file, and the managed hook.
    pub fn merged(self) -> LoadedPolicy {
        let documents = self.rule_lists();
        let rules = RuleSet::from_entries(documents.iter().flat_map(entries), Scope::Project);
        let joined = join(&documents);
        let settings = joined.as_ref().map_or(serde_json::json!({}), Node::to_json);
        let hook = self.managed.and_then(|it| it.effective.hook().cloned());
        LoadedPolicy {
            profile: None,
            platform: None,
            effective: EffectivePolicy::new(settings, Scope::Project, hook).with_rules(rules),
            authored: Authored::Json(joined),
            files: BTreeMap::new(),
            voided_by: self.unmanaged.into_iter().find_map(|policy| policy.voided_by),
        }
    }

    /// What one of the project's own files loses to another file.
    pub fn findings(&self) -> Vec<Diagnostic> {
        let own: Vec<&Node> =
            self.unmanaged.iter().filter(|it| it.effective.scope == Scope::Project).filter_map(json).collect();
        let mut findings = Vec::new();
        for (lock, setting) in [(RULES_LOCK, "permissions"), ("allowManagedHooksOnly", "hooks")] {
            let has_entries = |member: &&Member| member.node.members().iter().any(|list| !list.node.items().is_empty());
            let shut_out = own.iter().filter_map(|document| document.member(setting)).filter(has_entries);
            if self.is_locked_by(lock) {
                findings.extend(shut_out.map(|member| {
                    let message =
                        format!("the managed settings have `{lock}`, so the client ignores what is listed here");
                    let finding = Diagnostic::new(Code::MisplacedSetting, member.key.span.clone(), message);
                    finding.help("ask for it to be added to the managed policy")
                }));
            }
        }
        let documents = self.rule_lists();
        let Some(merged) = join(&documents) else { return findings };
        let is_in = |name: &str, policy: &&LoadedPolicy| json(policy).is_some_and(|it| it.span.source.name == name);
        let reach = |name: &str| match self.unmanaged.iter().find(|policy| is_in(name, policy)) {
            None => Reach::Managed,
            Some(policy) if policy.effective.scope == Scope::User => Reach::User,
            Some(_) if name.ends_with(PROJECT_FILES[1]) => Reach::Local,
            Some(_) => Reach::Shared,
        };
        for finding in lint::covered_rules(&Subject::of_settings(&merged, &documents, Scope::Project)) {
            let covered = reach(&finding.span.source.name);
            let covering: Vec<Reach> = finding.related.iter().map(|label| reach(&label.span.source.name)).collect();
            let is_for_some_only =
                covered == Reach::Shared && covering.iter().any(|it| matches!(it, Reach::Local | Reach::User));
            match covered {
                Reach::Managed | Reach::User => {}
                _ if covering.iter().all(|it| *it == covered) => {}
                // Other people still need the shared rule.
                _ if is_for_some_only && finding.code == Code::RedundantRule => {}
                _ if is_for_some_only => findings.push(finding.severity(Severity::Warning)),
                _ => findings.push(finding),
            }
        }
        findings
    }

    fn is_locked_by(&self, lock: &str) -> bool {
        self.managed.as_ref().is_some_and(|managed| managed.effective.settings[lock] == true)
    }

    /// The rules in force of each file, as documents that hold nothing else, in the order of the client's lists.
    fn rule_lists(&self) -> Vec<Node> {
        let unmanaged = if self.is_locked_by(RULES_LOCK) { &[] } else { &self.unmanaged[..] };
        unmanaged.iter().chain(&self.managed).filter_map(rule_list).collect()
    }
}

const RULES_LOCK: &str = "allowManagedPermissionRulesOnly";

/// Whom a file binds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Managed,
    Shared,
    User,
    Local,
}

fn json(policy: &LoadedPolicy) -> Option<&Node> {
    match &policy.authored {
        Authored::Json(document) => document.as_ref(),
        Authored::Kdl(..) => None,
    }
}

fn entries(document: &Node) -> Vec<Entry> {
    let file = &document.span.source.name;
    let rules = RuleSet::from_settings(&document.to_json(), Scope::Project);
    rules.entries().map(|entry| Entry { file: Some(file.clone()), ..entry.clone() }).collect()
}

/// One document with the lists of all. A rule that two files share stays twice, as each has its own `!` rules.
fn join(documents: &[Node]) -> Option<Node> {
    let mut joined = merge(documents)?;
    for effect in Effect::NATIVE {
        let lists = documents.iter().filter_map(|document| document.at(&["permissions", effect.into()]));
        if let Some(list) = joined.get_mut("permissions")?.get_mut(effect.into()) {
            list.value = Value::List(lists.flat_map(Node::items).cloned().collect());
        }
    }
    Some(joined)
}

/// The rules that the client takes from one file, spelt so that they mean the same in a project's.
fn rule_list(policy: &LoadedPolicy) -> Option<Node> {
    let LoadedPolicy { effective, .. } = policy;
    let mut document = match policy.kdl() {
        Some(kdl) => Node::from_json(&effective.settings, &kdl.origin),
        None => json(policy)?.clone(),
    };
    let in_force: FxHashSet<_> =
        effective.rules().entries().map(|entry| (entry.rule.effect, entry.text.as_str())).collect();
    let mut permissions = document.member("permissions")?.clone();
    let list = |effect: Effect| {
        let mut list = permissions.node.member(effect.into())?.clone();
        let respelt = |item: &Node| {
            let text = item.as_str().filter(|text| in_force.contains(&(effect, *text)))?;
            Some(Node { value: Value::String(as_managed(effect, text, effective.scope)), span: item.span.clone() })
        };
        list.node.value = Value::List(list.node.items().iter().filter_map(respelt).collect());
        Some(list)
    };
    permissions.node.value = Value::Object(Effect::NATIVE.into_iter().filter_map(list).collect());
    document.value = Value::Object(vec![permissions]);
    Some(document)
}
