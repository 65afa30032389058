//! Joins a profile's files into one policy: inheritance, ids and waivers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::grammar::{self, Part};
use super::load::Files;
use super::merge::{Merger, final_paths};
use super::{Baseline, ManagedFile, Pep, Policy, Purpose, Redaction, Rule, Sandbox, Text, Waiver, packs};
use crate::client::{Effect, Platform};
use crate::pattern::path;
use crate::source::{Code, Diagnostic, Member, Node, Span, Spanned, Value, nearest};
use crate::table::{Audit, Target};

/// `diff` takes about 10 kB and 0.1 ms for each.
const MAX_TARGETS: usize = 50_000;
/// Native rules have no exceptions, so it takes about this many to go round one.
const TARGETS_FOR_AN_EXCEPTION: usize = 10;
/// Each suggestion looks at every id, and nobody reads more than these.
const MAX_SUGGESTIONS: usize = 20;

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
            if files.files[index].source.name.starts_with(packs::PREFIX) {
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
    let controls = merger.merge(whole.controls, &origin);
    let mut settings = merger.merge(whole.settings, &origin);
    for effect in Effect::NATIVE {
        let is_final = final_values.iter().any(|path| path.value == format!("permissions.{effect}"));
        for value in take_native_rules(&mut settings, effect) {
            let target = value.span.clone().wrap(Target::Native(value.value.clone()));
            whole.rules.push(Rule { is_final, ..Rule::unnamed(effect, vec![target], value.span.clone()) });
            whole
                .texts
                .push(Text { value, purpose: if effect.restricts() { Purpose::Restriction } else { Purpose::Exact } });
        }
    }
    let addresses = [text(controls.get("pep"), "url"), text(controls.get("audit"), "path")];
    whole.texts.extend(addresses.into_iter().flatten().map(|value| Text { value, purpose: Purpose::Exact }));
    whole.texts.extend(text(controls.get("pep"), "contact").map(|value| Text { value, purpose: Purpose::Prose }));
    if let (None, Some(token), false) = (controls.at(&["pep", "url"]), controls.at(&["pep", "token-env"]), may_lack_url)
    {
        let message = "a token is sent only to a remote PEP, and this profile has no valid `url`";
        let finding = Diagnostic::new(Code::PolicyConflict, token.span.clone(), message);
        findings.push(finding.help(r#"add url="https://…", or remove `token-env`"#));
    }
    if let Some(excess) = first_past_limit(&whole.rules) {
        let message = format!("this profile has more than the limit of {MAX_TARGETS} patterns");
        findings.push(Diagnostic::syntax(excess.span.clone(), message, "cover more with each pattern"));
        (whole.rules, whole.waivers, whole.texts) = Default::default();
    }

    let shadow = controls.at(&["shadow", "profile"]).and_then(|path| files.shadows.get(path.as_str()?));
    let shadow = shadow.map(|files| resolve(files, platform, findings));
    let sandbox = controls.member("sandbox").filter(|sandbox| is_enabled(Some(&sandbox.node), "sandbox"));
    let sandbox = sandbox.map(|sandbox| Sandbox {
        network: choice(Some(&sandbox.node), "network"),
        connect: whole.connect,
        write: whole.write,
        exclude: whole.exclude,
        span: sandbox.key.span.clone(),
    });

    let mut policy = Policy {
        sandbox,
        shadow: None,
        files: managed_files(files, controls.get("file"), findings),
        profile: Path::new(&source.name).file_stem().unwrap_or_default().to_string_lossy().into(),
        platform,
        pep: pep(controls.get("pep"), &origin),
        audit: audit(controls.get("audit"), &origin),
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
    let mut unknown_waivers = apply_waivers(&mut identify(&mut policy, findings), whole.waivers, findings);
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
fn take_native_rules(settings: &mut Node, effect: Effect) -> Vec<Spanned<String>> {
    let list = settings.get_mut("permissions").and_then(|permissions| permissions.get_mut(effect.into()));
    let Some(Node { value: Value::List(items), .. }) = list else { return Vec::new() };
    items.extract_if(.., |item| item.as_str().is_some()).filter_map(|item| item.text()).collect()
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

fn managed_files(files: &Files, control: Option<&Node>, findings: &mut Vec<Diagnostic>) -> Vec<ManagedFile> {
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

fn pep(control: Option<&Node>, origin: &Span) -> Option<Pep> {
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

fn audit(control: Option<&Node>, origin: &Span) -> Option<Spanned<Audit>> {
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

/// A named rule or a redaction, as a waiver sees it.
struct Waivable<'p> {
    span: &'p Span,
    is_final: bool,
    is_grant: bool,
    waiver: &'p mut Option<Waiver>,
}

/// Makes every id unique, and gives the named ones.
fn identify<'p>(policy: &'p mut Policy, findings: &mut Vec<Diagnostic>) -> BTreeMap<&'p str, Waivable<'p>> {
    let mut entries = Vec::new();
    let mut rules: Vec<&mut Rule> = Arc::make_mut(&mut policy.rules).iter_mut().collect();
    for block in &mut policy.events {
        rules.extend(&mut block.rules);
        for redaction in &mut block.redactions {
            let Redaction { id, span, is_final, waiver, .. } = redaction;
            entries.push((id.as_str(), Waivable { span, is_final: *is_final, is_grant: false, waiver }));
        }
    }
    let mut repeats: BTreeMap<String, usize> = BTreeMap::new();
    for rule in rules {
        if rule.is_named {
            let Rule { id, span, is_final, waiver, effect, .. } = rule;
            entries.push((id.as_str(), Waivable { span, is_final: *is_final, is_grant: !effect.restricts(), waiver }));
        } else if let count @ 2.. = *repeats.entry(rule.id.clone()).and_modify(|count| *count += 1).or_insert(1) {
            rule.id = format!("{} ({count})", rule.id);
        }
    }
    let mut named: BTreeMap<&str, Waivable<'_>> = BTreeMap::new();
    for (id, entry) in entries {
        let Some(first) = named.get(id) else {
            named.insert(id, entry);
            continue;
        };
        let help = match first.is_final {
            true => "that rule is final and cannot be replaced; give this one another id".into(),
            false => format!("give this one another id; to replace that rule, also write: waive {id:?} reason=\"…\""),
        };
        let finding =
            Diagnostic::new(Code::PolicyConflict, entry.span.clone(), format!("two rules have the id `{id}`"));
        findings.push(finding.related(first.span.clone(), "the first is here").help(help));
    }
    named
}

/// Returns a finding for each waiver that names no rule.
fn apply_waivers(
    named: &mut BTreeMap<&str, Waivable<'_>>,
    waivers: Vec<(Spanned<String>, Waiver)>,
    findings: &mut Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let mut unknown = Vec::new();
    for (id, waiver) in waivers {
        let conflict = |message: String| Diagnostic::new(Code::PolicyConflict, id.span.clone(), message);
        let Some(rule) = named.get_mut(id.as_str()) else {
            let near = if unknown.len() < MAX_SUGGESTIONS { nearest(&id, named.keys().copied()) } else { None };
            let help =
                near.map_or("only a rule with an id can be waived".into(), |near| format!("did you mean \"{near}\"?"));
            unknown.push(conflict(format!("this profile has no rule `{}` to waive", id.value)).help(help));
            continue;
        };
        if rule.is_final {
            let finding = conflict(format!("`{}` is final, so it cannot be waived", id.value))
                .related(rule.span.clone(), "made final here");
            findings.push(finding.help("remove the waiver, or ask the owner of that rule"));
        } else if rule.is_grant && waiver.only.iter().any(|exemption| !exemption.users.is_empty()) {
            let message = format!("`{}` is a grant, and the client's rules are the same for every user", id.value);
            findings.push(conflict(message).help(r#"add a deny with when { user "…" }"#));
        } else if rule.is_grant && waiver.until.is_some() {
            let finding = conflict(format!(
                "`{}` is a grant, which cannot come back on a date: the client's rules have no clock",
                id.value
            ));
            findings.push(finding.help("remove `until`, and delete the waiver when the day comes"));
        } else {
            *rule.waiver = Some(match rule.waiver.take() {
                Some(earlier) => earlier.joined(waiver),
                None => waiver,
            });
        }
    }
    unknown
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
