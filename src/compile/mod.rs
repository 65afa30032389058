//! One profile through the whole pipeline: parse, resolve, check, lower.

pub mod config;
mod ignores;
pub mod import;

use std::collections::BTreeSet;
use std::sync::Arc;

use config::Config;
use jiff::civil::Date;

use crate::client::Platform;
use crate::lint::{self, Subject};
use crate::lower::{self, mdm};
pub use crate::policy::Reader;
use crate::policy::{self, Policy};
use crate::source::{Diagnostic, Source};
use crate::table::{self, LocalHook, Mode, Table};

/// One profile, lowered for one platform.
pub struct Build {
    pub policy: Policy,
    /// `managed-settings.json`.
    pub settings: serde_json::Value,
    /// `None` where there is no hook.
    pub table: Option<Table>,
}

impl Build {
    fn new(policy: Policy, paths: &LocalHook) -> Self {
        let (settings, table) = lower::lower(&policy, paths);
        Self { policy, settings, table }
    }

    /// The name and bytes of each file in this build's folder.
    pub fn files(&self) -> Result<Vec<(String, Vec<u8>)>, Diagnostic> {
        let Policy { profile, platform, origin, .. } = &self.policy;
        let text = lower::settings_text(&self.settings);
        let mut files = mdm::files(profile, *platform, &self.settings, &text).map_err(|cause| {
            let help = format!("change that setting, or leave {platform} out of `platforms` in {}", config::FILE_NAME);
            Diagnostic::syntax(origin.clone(), format!("cannot build for {platform}: {cause}"), help)
        })?;
        files.extend(self.table.as_ref().map(|table| (table::FILE_NAME, table.to_json().into())));
        files.push((Platform::SETTINGS_FILE, text.into()));
        Ok(files
            .into_iter()
            .map(|(name, bytes)| (name.into(), bytes))
            .chain(lower::managed_files(&self.policy))
            .collect())
    }
}

/// Resolves and lowers `profile` for each configured platform, without linting. It fails, with every
/// cause, only where the policy has no meaning (`syntax`, `policy-conflict`).
pub fn translate(profile: &Arc<Source>, config: &Config, read: Reader<'_>) -> Result<Vec<Build>, Vec<Diagnostic>> {
    let (policies, mut findings) = resolve_all(profile, config, read);
    findings.retain(|finding| !finding.code.is_ignorable());
    if findings.is_empty() { Ok(lower_all(policies, config)) } else { Err(distinct(findings)) }
}

/// The builds (none where the policy has no meaning) and every finding, once, at its configured level.
pub fn check(
    profile: &Arc<Source>,
    config: &Config,
    read: Reader<'_>,
    today: Option<Date>,
) -> (Vec<Build>, Vec<Diagnostic>) {
    let (policies, mut findings) = resolve_all(profile, config, read);
    let is_accepted =
        |finding: &mut Diagnostic| policies.iter().any(|(policy, _)| lint::is_accepted(finding, &policy.ignores));
    let mut accepted: Vec<Diagnostic> = findings.extract_if(.., is_accepted).collect();
    let distinct_policies = || policies.iter().filter(|(_, is_distinct)| *is_distinct).map(|(policy, _)| policy);
    for policy in distinct_policies() {
        for finding in lint::before_ignores(&Subject::of_policy(policy, today)) {
            let list = if lint::is_accepted(&finding, &policy.ignores) { &mut accepted } else { &mut findings };
            list.push(finding);
        }
        findings.extend(policy.shadow.iter().flat_map(|shadow| lint::run(&Subject::of_policy(shadow, today))));
    }
    if findings.iter().all(|finding| finding.code.is_ignorable()) {
        findings.extend(ignores::idle(distinct_policies(), &accepted));
    }
    config.apply_levels(&mut findings);
    let has_meaning = findings.iter().all(|finding| finding.code.is_ignorable());
    (if has_meaning { lower_all(policies, config) } else { Vec::new() }, distinct(findings))
}

/// Whether [`as_enforced`] would give other rules than `policy`'s own build has.
pub fn holds_back(policy: &Policy, keep_waivers: bool) -> bool {
    let rules = policy.all_rules().map(|rule| (rule.mode, &rule.waiver));
    let mut all = rules.chain(policy.redactions().map(|redaction| (redaction.mode, &redaction.waiver)));
    policy.is_monitored() || all.any(|(mode, waiver)| !mode.enforces() || waiver.is_some() && !keep_waivers)
}

/// `policy` built with nothing in monitor mode, as its tests judge it.
pub fn as_enforced(policy: &Policy, keep_waivers: bool) -> Build {
    let mut policy = Policy { shadow: None, ..policy.clone() };
    let enforce = |mode: &mut Mode, waiver: &mut Option<policy::Waiver>| {
        *mode = Mode::Enforce;
        if !keep_waivers {
            *waiver = None;
        }
    };
    policy.pep.iter_mut().for_each(|pep| pep.mode = Mode::Enforce);
    Arc::make_mut(&mut policy.rules).iter_mut().for_each(|rule| enforce(&mut rule.mode, &mut rule.waiver));
    for block in &mut policy.events {
        block.rules.iter_mut().for_each(|rule| enforce(&mut rule.mode, &mut rule.waiver));
        block.redactions.iter_mut().for_each(|redaction| enforce(&mut redaction.mode, &mut redaction.waiver));
    }
    let hook = LocalHook::standard(policy.platform);
    Build::new(policy, &hook)
}

/// In reading order, without the repeats that platforms and profiles with shared parts give.
pub fn distinct(mut findings: Vec<Diagnostic>) -> Vec<Diagnostic> {
    findings.sort_by(|a, b| (a.span.key(), a.code, &a.message).cmp(&(b.span.key(), b.code, &b.message)));
    findings.dedup_by(|a, b| (a.span.key(), a.code, &a.message) == (b.span.key(), b.code, &b.message));
    findings
}

/// A policy for each platform, and whether linting it could find anything that an earlier one would not.
fn resolve_all(profile: &Arc<Source>, config: &Config, read: Reader<'_>) -> (Vec<(Policy, bool)>, Vec<Diagnostic>) {
    let mut findings = Vec::new();
    let files = policy::load(profile, read, &mut findings);
    let mut policies: Vec<(Policy, bool)> = Vec::new();
    let mut unlike_each: Vec<(usize, BTreeSet<Platform>)> = Vec::new();
    let mut unknown_waivers: Option<Vec<Diagnostic>> = None;
    for &platform in config.platforms.iter().collect::<BTreeSet<_>>() {
        if let Some(&(alike, _)) = unlike_each.iter().find(|(_, unlike)| !unlike.contains(&platform)) {
            let policy = Policy { platform, ..policies[alike].0.clone() };
            let is_distinct = lint::depends_on_platform(&policy);
            policies.push((policy, is_distinct));
            continue;
        }
        let resolved = policy::resolve(&files, platform, &mut findings);
        let unknown_here: BTreeSet<_> = resolved.unknown_waivers.iter().map(|waiver| waiver.span.key()).collect();
        let everywhere = unknown_waivers.get_or_insert_with(|| resolved.unknown_waivers.clone());
        everywhere.retain(|earlier| unknown_here.contains(&earlier.span.key()));
        unlike_each.push((policies.len(), resolved.unlike));
        policies.push((resolved.policy, true));
    }
    findings.extend(unknown_waivers.unwrap_or_default());
    (policies, findings)
}

fn lower_all(policies: Vec<(Policy, bool)>, config: &Config) -> Vec<Build> {
    let mut builds: Vec<Build> = Vec::new();
    for (policy, _) in policies {
        let paths = config.hook_paths(policy.platform);
        let mut build = Build::new(policy, &paths);
        // One copy of the rules, with one index, serves the platforms that have the same.
        if let Some(table) = &mut build.table
            && let Some(same) = builds.iter().flat_map(|build| &build.table).find(|other| other.rules == table.rules)
        {
            table.rules = same.rules.clone();
        }
        builds.push(build);
    }
    builds
}
