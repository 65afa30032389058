//! Lists the rules of the profiles that an argument names.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::input::Input;
use super::selection::{Extent, Selection};
use crate::client::{Effect, Platform};
use crate::compile::Build;
use crate::host::Failure;
use crate::policy::{Policy, Redaction, Rule, Waiver};
use crate::report::enforcement::Enforcement;
use crate::report::inventory::{Inventory, ListedRule, ListedWaiver, ProfileRules};
use crate::source::Spanned;
use crate::table::{Exemption, Fallback, Mode};

pub fn inventory(argument: Option<&Path>) -> Result<Inventory, Failure> {
    let Selection { name, tree, inputs, extent } = argument.map_or_else(Selection::work_tree, Selection::open)?;
    let mut profiles = Vec::new();
    for input in &inputs {
        let Input::Profile(profile) = input else {
            return Err(Failure::Usage(format!(
                "{name} is not a .kdl policy\nName a profile or its repo. `pepc import` makes one from settings JSON."
            )));
        };
        let builds = profile.translate(&|path| tree.read(path))?;
        let Some(Build { policy, .. }) = builds.first() else { continue };
        let default = policy.pep.as_ref().map_or(Fallback::Client, |pep| pep.default).to_string();
        let default = if profile.is_pack() { None } else { Some(default) };
        profiles.push(ProfileRules { profile: policy.profile.clone(), default, rules: across_platforms(&builds) });
    }
    Ok(Inventory { profiles, is_repo: extent == Extent::EveryProfile })
}

/// Each rule once, unless it differs between platforms.
fn across_platforms(builds: &[Build]) -> Vec<ListedRule> {
    let mut rules: Vec<(ListedRule, BTreeMap<Platform, String>)> = Vec::new();
    let mut namesakes: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for Build { policy, .. } in builds {
        for (rule, enforcement) in listed(policy) {
            let places = namesakes.entry(rule.id.clone()).or_default();
            let at = places.iter().copied().find(|at| rules[*at].0 == rule).unwrap_or_else(|| {
                places.push(rules.len());
                rules.push((rule, BTreeMap::new()));
                rules.len() - 1
            });
            rules[at].1.insert(policy.platform, enforcement.to_string());
        }
    }
    let placed = |(rule, enforced_by): (ListedRule, BTreeMap<Platform, String>)| {
        let only_on = if enforced_by.len() < builds.len() { enforced_by.keys().copied().collect() } else { Vec::new() };
        ListedRule { only_on, enforced_by, ..rule }
    };
    rules.into_iter().map(placed).collect()
}

fn listed(policy: &Policy) -> Vec<(ListedRule, Enforcement)> {
    let mut rules = Vec::new();
    for rule in policy.rules.iter() {
        rules.push((of_rule(rule, None), Enforcement::of_rule(policy, rule)));
    }
    for block in &policy.events {
        for rule in &block.rules {
            rules.push((of_rule(rule, Some(&block.event)), Enforcement::of_rule(policy, rule)));
        }
        for redaction in &block.redactions {
            rules.push((of_redaction(redaction, &block.event), Enforcement::of_redaction(policy, redaction)));
        }
    }
    rules.iter_mut().for_each(|(rule, _)| rule.monitored |= policy.is_monitored());
    rules
}

fn of_rule(rule: &Rule, event: Option<&str>) -> ListedRule {
    fn written<T: ToString>(lines: &[Spanned<T>]) -> Vec<String> {
        lines.iter().map(|line| line.value.to_string()).collect()
    }
    ListedRule {
        id: rule.id.clone(),
        effect: rule.effect.to_string(),
        event: event.map(String::from),
        targets: written(&rule.targets),
        except: written(&rule.except),
        when: written(&rule.when),
        unless: written(&rule.unless),
        reason: rule.reason.clone(),
        owner: rule.owner.clone(),
        controls: rule.controls.clone(),
        is_final: rule.is_final,
        monitored: rule.mode == Mode::Monitor,
        waiver: rule.waiver.as_ref().map(of_waiver),
        enforced_by: BTreeMap::new(),
        source: rule.span.to_string(),
        only_on: Vec::new(),
    }
}

fn of_redaction(redaction: &Redaction, event: &str) -> ListedRule {
    let Redaction { id, regex, mode, is_final, waiver, owner, controls, span } = redaction.clone();
    let bare = Rule::unnamed(Effect::Deny, Vec::new(), span);
    let rule = of_rule(&Rule { id, mode, is_final, waiver, owner, controls, ..bare }, Some(event));
    ListedRule { effect: "redact".into(), targets: vec![format!("regex={}", regex.value)], ..rule }
}

fn of_waiver(waiver: &Waiver) -> ListedWaiver {
    let last_day = waiver.until.as_ref().map(|until| format!("until {}", until.value));
    let extent = |Exemption { users, ends }: &Exemption| {
        let people = if users.is_empty() { "everyone".into() } else { users.join(" and ") };
        let end = ends.map(|time| format!("until {time}")).or(last_day.clone());
        format!("for {people} {}", end.as_deref().unwrap_or("with no end"))
    };
    let extent = match &waiver.only[..] {
        [] => last_day.clone().unwrap_or("with no end".into()),
        only => only.iter().map(extent).collect::<Vec<_>>().join(", and "),
    };
    ListedWaiver { reason: waiver.reason.clone(), extent, source: waiver.span.to_string() }
}
