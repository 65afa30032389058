//! The policy that a path holds, and where each of its rules was written.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::client::rules::Entry;
use crate::client::settings::{Scope, voided_by};
use crate::client::{Effect, Platform};
use crate::compile::config::Config;
use crate::compile::{self, Build};
use crate::decide::effective_policy::EffectivePolicy;
use crate::fleet::Built;
use crate::host::repo::{self, Repo};
use crate::host::settings::{self, Settings};
use crate::host::{Failure, files};
use crate::lower::native;
use crate::policy::{Policy, Rule};
use crate::report::explain::Origin;
use crate::source::{Node, Span};
use crate::table::Status;
use crate::{pep, table};

pub(super) struct InForce {
    pub regime: EffectivePolicy,
    pub scope: Scope,
    /// The setting for whose wrong value the client skips this whole project or user file.
    pub voided_by: Option<String>,
    written: Written,
    /// By the rule's id, or a native rule's text. Gathered when the first is needed.
    credits: OnceCell<FxHashMap<(Effect, String), Credit>>,
}

enum Written {
    Policy(Box<Policy>),
    Settings(Node),
    /// A table with no settings beside it.
    Nowhere,
}

/// A rule as its author knows it.
#[derive(Clone)]
pub(super) struct Credit {
    pub name: String,
    pub reason: Option<String>,
    span: Option<Span>,
}

impl Credit {
    pub fn origin(&self) -> Option<Origin> {
        self.span.as_ref().map(|span| Origin { file: span.source.name.clone(), line: span.position().0 })
    }
}

impl InForce {
    pub fn load(path: &Path, platform: Option<Platform>, scope: Option<Scope>) -> Result<Self, Failure> {
        let is_table = settings::is_named(path, table::FILE_NAME);
        let is_built = path.is_dir() && !settings::is_named(path, Platform::DROP_IN_FOLDER);
        if scope.is_some_and(|scope| scope != Scope::Managed) && (repo::is_kdl(path) || is_table || is_built) {
            return Err(Failure::Usage(format!(
                "{} is managed policy; --scope is for a settings file",
                path.display()
            )));
        }
        if repo::is_kdl(path) {
            Self::of_profile(path, platform.unwrap_or(Platform::HOST))
        } else if is_table {
            let beside = path.with_file_name(Platform::SETTINGS_FILE);
            Self::of_files(Some(&*beside).filter(|it| it.exists()), Some(path), Scope::Managed)
        } else if is_built {
            refuse_sources(path)?;
            let table = Built::read(path)?.table.map(|_| path.join(table::FILE_NAME));
            Self::of_files(Some(&path.join(Platform::SETTINGS_FILE)), table.as_deref(), Scope::Managed)
        } else {
            Self::of_files(Some(path), None, scope.unwrap_or_else(|| settings::scope_of(path)))
        }
    }

    fn of_profile(path: &Path, platform: Platform) -> Result<Self, Failure> {
        let mut config = Repo::config_for(path)?;
        config.platforms = vec![platform];
        let builds = compile::translate(&files::read_source(path)?, &config, &files::read)?;
        let Build { policy, settings, table } = builds.into_iter().next().expect("there is a build for each platform");
        Ok(Self::new(
            EffectivePolicy::new(settings, Scope::Managed, table),
            Scope::Managed,
            Written::Policy(policy.into()),
        ))
    }

    fn of_files(settings: Option<&Path>, table: Option<&Path>, scope: Scope) -> Result<Self, Failure> {
        let node = settings.map(|path| Settings::load(path)?.merged()).transpose()?;
        let voided_by = node.as_ref().and_then(|node| voided_by(node, scope));
        let json = node.as_ref().filter(|_| voided_by.is_none()).map(Node::to_json).unwrap_or_default();
        let regime = EffectivePolicy::new(json, scope, table.map(pep::load_table).transpose()?);
        Ok(Self { voided_by, ..Self::new(regime, scope, node.map_or(Written::Nowhere, Written::Settings)) })
    }

    fn new(regime: EffectivePolicy, scope: Scope, written: Written) -> Self {
        Self { regime, scope, voided_by: None, written, credits: OnceCell::new() }
    }

    pub fn policy(&self) -> Option<&Policy> {
        if let Written::Policy(policy) = &self.written { Some(policy) } else { None }
    }

    pub fn credit_rule(&self, rule: &table::Rule) -> Credit {
        let unplaced = || Credit { name: rule.id.clone(), reason: rule.reason.clone(), span: None };
        self.credit(rule.effect, &rule.id).filter(|_| self.policy().is_some()).unwrap_or_else(unplaced)
    }

    /// In a policy, the rule that was lowered to this one.
    pub fn credit_native(&self, entry: &Entry) -> Credit {
        let unplaced = || Credit { name: entry.text.clone(), reason: None, span: None };
        self.credit(entry.rule.effect, &entry.text).unwrap_or_else(unplaced)
    }

    fn credit(&self, effect: Effect, key: &str) -> Option<Credit> {
        self.credits.get_or_init(|| self.gather_credits()).get(&(effect, key.to_owned())).cloned()
    }

    fn gather_credits(&self) -> FxHashMap<(Effect, String), Credit> {
        let mut credits = FxHashMap::default();
        match &self.written {
            Written::Policy(policy) => {
                let is_lowered = |rule: &Rule| rule.status() == Status::Enforced;
                for rule in policy.all_rules() {
                    let credit =
                        Credit { name: rule.id.clone(), reason: rule.reason.clone(), span: Some(rule.span.clone()) };
                    let targets = rule.targets.iter().filter(|_| is_lowered(rule));
                    for text in targets.flat_map(|target| native::of_target(rule, target, policy.platform).rules) {
                        credits.entry((rule.effect, text)).or_insert_with(|| credit.clone());
                    }
                    credits.insert((rule.effect, rule.id.clone()), credit);
                }
            }
            Written::Settings(settings) => {
                for effect in Effect::NATIVE {
                    for item in settings.at(&["permissions", effect.into()]).map_or(&[][..], Node::items) {
                        let Some(text) = item.as_str() else { continue };
                        let credit = Credit { name: text.to_owned(), reason: None, span: Some(item.span.clone()) };
                        credits.entry((effect, text.to_owned())).or_insert(credit);
                    }
                }
            }
            Written::Nowhere => {}
        }
        credits
    }
}

/// A folder of profiles holds several policies, and only the user knows which one is meant.
fn refuse_sources(folder: &Path) -> Result<(), Failure> {
    let config = Config { policies: PathBuf::new(), ..Config::default() };
    let repo = Repo::at(folder)?.unwrap_or(Repo { root: folder.into(), config });
    let Ok(profiles) = repo.profiles() else { return Ok(()) };
    let listed: String = profiles.iter().map(|profile| format!("\n  {}", profile.display())).collect();
    Err(Failure::Usage(format!("{} holds profiles. Name one:{listed}", folder.display())))
}
