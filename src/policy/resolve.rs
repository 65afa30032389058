//! Joins a profile's files into one policy.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::path::Path;

use super::grammar::{self, Part};
use super::load::{Files, is_pack};
use super::merge::{Merger, final_paths};
use super::{Baseline, Policy, Purpose, Rule, Sandbox, Text, controls, ids};
use crate::client::{Effect, Platform};
use crate::pattern::path;
use crate::source::{Diagnostic, Node, Spanned, Value};
use crate::table::Target;

/// `diff` takes about 10 kB and 0.1 ms for each.
const MAX_TARGETS: usize = 50_000;
/// Native rules have no exceptions, so it takes about this many to go round one.
const TARGETS_FOR_AN_EXCEPTION: usize = 10;

pub struct Resolved {
    pub policy: Policy,
    /// The platforms whose policy may differ from this one.
    pub unlike: BTreeSet<Platform>,
    /// A `waive` whose rule this platform lacks. It is a fault only if every platform does.
    pub unknown_waivers: Vec<Diagnostic>,
}

/// Always gives a policy, so that lints can run; `findings` says whether it has a meaning.
pub fn resolve(files: &Files, platform: Platform, findings: &mut Vec<Diagnostic>) -> Resolved {
    let (parts, inherited) = read_parts(files, platform, findings);
    let source = &files.profile().source;
    let origin = source.span(0..0);
    let sources = parts.keys().map(|&index| files.files[index].source.name.clone()).collect();
    let (mut whole, mut parts_with_finals) = (Part::default(), Vec::new());
    for (index, mut part) in parts {
        if index + 1 < files.files.len() {
            // A pack's tests describe the pack alone; a profile may well be stricter or looser.
            if is_pack(&files.files[index].source) {
                part.tests.clear();
            }
            part.tests.iter_mut().for_each(|test| test.is_inherited = true);
            if part.has_finals {
                parts_with_finals.push(index);
            }
        }
        whole.absorb(part);
    }
    let (may_lack_rules, may_lack_url) =
        (whole.may_lack(&["deny", "ask", "allow", "pass", "on"]), whole.may_lack(&["pep"]));
    let mut final_values = final_paths(&whole.controls, "", false);
    final_values.extend(final_paths(&whole.settings, "", false));
    let mut merger = Merger::new(&inherited, findings);
    let name = |index: usize| files.files[index].source.name.clone();
    let baseline = |index: usize| Baseline {
        file: name(index),
        files: inherited[index].iter().copied().chain([index]).map(name).collect(),
        settings: merger.merge_as(index, &whole.settings, &origin),
        controls: merger.merge_as(index, &whole.controls, &origin),
    };
    let baselines = parts_with_finals.into_iter().map(baseline).collect();
    let controls = merger.merge(take(&mut whole.controls), &origin);
    let mut settings = merger.merge(take(&mut whole.settings), &origin);
    move_native_rules(&mut settings, &final_values, &mut whole);
    whole.texts.extend(controls::texts(&controls));
    if !may_lack_url {
        findings.extend(controls::idle_token(&controls));
    }
    if let Some(excess) = first_past_limit(&whole.rules) {
        let message = format!("this profile has more than the limit of {MAX_TARGETS} patterns");
        findings.push(Diagnostic::syntax(excess.span.clone(), message, "cover more with each pattern"));
        (whole.rules, whole.waivers, whole.texts) = Default::default();
    }

    let shadow = controls.at(&["shadow", "profile"]).and_then(|path| files.shadows.get(path.as_str()?));
    let shadow = shadow.map(|files| resolve(files, platform, findings));
    let (connect, write, exclude) = (whole.connect, whole.write, whole.exclude);

    let mut policy = Policy {
        sandbox: controls::sandbox(&controls).map(|sandbox| Sandbox { connect, write, exclude, ..sandbox }),
        shadow: None,
        files: controls::managed_files(files, controls.get("file"), findings),
        profile: Path::new(&source.name).file_stem().unwrap_or_default().to_string_lossy().into(),
        platform,
        pep: controls::pep(controls.get("pep"), &origin),
        audit: controls::audit(controls.get("audit"), &origin),
        controls,
        final_values,
        baselines,
        origin,
        sources,
        settings,
        wrappers: whole.wrappers,
        rules: whole.rules.into(),
        events: whole.events,
        tests: whole.tests,
        ignores: whole.ignores,
        texts: whole.texts.into(),
    };
    let mut unknown_waivers = ids::apply_waivers(&mut ids::identify(&mut policy, findings), whole.waivers, findings);
    if may_lack_rules {
        unknown_waivers.clear();
    }
    if let Some(shadow) = shadow {
        whole.unlike.extend(shadow.unlike);
        unknown_waivers.extend(shadow.unknown_waivers);
        policy.shadow = Some(Box::new(shadow.policy));
    }
    Resolved { policy, unlike: whole.unlike, unknown_waivers }
}

/// The parts that this platform uses, in load order, and what each file inherits.
fn read_parts(
    files: &Files,
    platform: Platform,
    findings: &mut Vec<Diagnostic>,
) -> (BTreeMap<usize, Part>, Vec<BTreeSet<usize>>) {
    let mut inherited = vec![BTreeSet::new(); files.files.len()];
    let mut parts = BTreeMap::new();
    let mut wanted = BTreeSet::from([files.files.len() - 1]);
    while let Some(index) = wanted.pop_last() {
        let file = &files.files[index];
        let part = grammar::read(&file.elements, index, platform, findings);
        inherited[index] = part.uses.iter().filter_map(|offset| file.uses.get(offset).copied()).collect();
        wanted.extend(&inherited[index]);
        parts.insert(index, part);
    }
    for index in 0..inherited.len() {
        let further: Vec<usize> = inherited[index].iter().flat_map(|&used| inherited[used].iter().copied()).collect();
        inherited[index].extend(further);
    }
    (parts, inherited)
}

/// Rules written under `permissions` are rules like any other, and the hook must know its allows.
fn move_native_rules(settings: &mut Node, final_values: &[Spanned<String>], whole: &mut Part) {
    for effect in Effect::NATIVE {
        let list = settings.get_mut("permissions").and_then(|permissions| permissions.get_mut(effect.into()));
        let Some(Node { value: Value::List(items), .. }) = list else { continue };
        let is_final = final_values.iter().any(|path| path.value == format!("permissions.{effect}"));
        let purpose = if effect.restricts() { Purpose::Restriction } else { Purpose::Exact };
        for value in items.extract_if(.., |item| item.as_str().is_some()).filter_map(|item| item.text()) {
            let target = value.span.clone().wrap(Target::Native(value.value.clone()));
            whole.rules.push(Rule { is_final, ..Rule::unnamed(effect, vec![target], value.span.clone()) });
            whole.texts.push(Text { value, purpose });
        }
    }
}

fn first_past_limit(rules: &[Rule]) -> Option<&Spanned<Target>> {
    let mut count = 0;
    let mut targets = rules.iter().flat_map(|rule| rule.targets.iter().map(move |target| (rule, target)));
    let found = targets.find(|(rule, target)| {
        count += match &target.value {
            Target::Read(pattern) | Target::Edit(pattern) | Target::Remove(pattern) => {
                let choices = path::expand_braces(pattern).map_or(1, |globs| globs.len());
                choices * if rule.except.is_empty() { 1 } else { TARGETS_FOR_AN_EXCEPTION }
            }
            _ => 1,
        };
        count > MAX_TARGETS
    });
    found.map(|(_, target)| target)
}
