//! A subject's rules, one target at a time, with the places where they were written.

use std::borrow::Cow;

use crate::analysis::coverage::{Cover, Coverage, Defaults, Hook, Item, Listed};
use crate::analysis::describe;
use crate::client::settings::Scope;
use crate::client::{Effect, rules};
use crate::lint::Subject;
use crate::lint::rules::natives;
use crate::lower::native;
use crate::policy::Rule;
use crate::source::{Code, Diagnostic, Span};
use crate::table::{Status, Target};

pub struct WrittenTarget<'a> {
    pub effect: Effect,
    target: Cow<'a, Target>,
    except: Vec<Target>,
    pub span: &'a Span,
    /// `None` in a settings file.
    pub rule: Option<&'a Rule>,
    /// In a settings file, how the client reads it, unless it skips it.
    native: Option<&'a rules::Rule>,
    /// It comes from a part of the profile, which other profiles may use too.
    is_inherited: bool,
}

pub struct Ruleset<'a> {
    pub rules: Vec<WrittenTarget<'a>>,
    pub coverage: Coverage,
}

impl<'a> Ruleset<'a> {
    /// The rules in force. One that is monitored or waived neither covers nor is covered.
    pub fn of(subject: &'a Subject<'_>) -> Self {
        let rules = written(subject);
        let items: Vec<Item<'_>> = rules.iter().map(|rule| rule.item(subject)).collect();
        let hook = subject.policy.and_then(|policy| {
            let pep = policy.hook()?;
            let wrappers = policy.wrappers.iter().map(|wrapper| wrapper.value.clone()).collect();
            Some(Hook { defaults: Defaults { unmatched: pep.default, unsure: pep.unsure }, wrappers })
        });
        let coverage = Coverage::new(items, subject.scope, hook);
        Self { rules, coverage }
    }

    /// The rules of `effect` that stricter ones leave nothing to decide, as findings.
    pub fn unreachable(&self, effect: Effect, code: Code, help: &str) -> Vec<Diagnostic> {
        let Self { rules, coverage } = self;
        if rules.iter().all(|other| other.effect >= effect) {
            return Vec::new();
        }
        let mut findings = Vec::new();
        for (position, rule) in rules.iter().enumerate().filter(|(_, rule)| rule.effect == effect && !rule.is_in_pack())
        {
            let is_stricter = |at: usize| rules[at].effect < effect && rules[at].counts_against(rule);
            let Some(cover) = coverage.cover(position, &is_stricter) else { continue };
            let is_met = |effect| cover.by.iter().any(|at| rules[*at].effect == effect);
            let fate = match (is_met(Effect::Deny), is_met(Effect::Ask)) {
                (true, false) => "is denied",
                (false, true) => "is asked about",
                _ => "is denied or asked about",
            };
            let (message, label) = match cover.example.as_ref().map(describe) {
                Some(command) if cover.weakens_deny => (
                    format!(
                        "lies wholly inside a deny, and punches a hole in it: the client prompts for exactly `{command}`"
                    ),
                    "this weakens the deny".to_owned(),
                ),
                example => {
                    let example = example.map(|call| format!(", such as `{call}`,")).unwrap_or_default();
                    (
                        format!("never applies: every call that it matches{example} {fate}"),
                        format!("this {effect} never applies"),
                    )
                }
            };
            let finding = Diagnostic::new(code, rule.span.clone(), format!("{effect} `{rule}` {message}")).label(label);
            findings.push(with_cover(finding, rules, &cover).help(help));
        }
        findings
    }
}

/// Points at each covering rule.
pub fn with_cover(finding: Diagnostic, rules: &[WrittenTarget<'_>], cover: &Cover) -> Diagnostic {
    let share = if cover.by.len() == 1 { "all of it" } else { "part of it" };
    cover.by.iter().map(|at| &rules[*at]).fold(finding, |finding, rule| {
        finding.related(rule.span.clone(), format!("{} `{rule}` covers {share}", rule.effect))
    })
}

impl WrittenTarget<'_> {
    fn item(&self, subject: &Subject<'_>) -> Item<'_> {
        // Managed files are merged before they are read, and so are the allows of every file.
        let is_merged = subject.scope == Scope::Managed || self.effect == Effect::Allow;
        let file = if is_merged { "" } else { &self.span.source.name };
        let natives = match self.rule.zip(subject.policy) {
            Some((rule, policy)) => {
                let texts = native::of_target(rule, &self.target, policy.platform).needed(policy.hook().is_some());
                texts.iter().filter_map(|text| Listed::alone(text, self.effect)).collect()
            }
            None => match (&*self.target, self.native) {
                (Target::Native(text), Some(rule)) => vec![Listed::new(text, rule.clone())],
                _ => Vec::new(),
            },
        };
        let conditions = self.rule.map(Rule::conditions).unwrap_or_default();
        Item { effect: self.effect, target: &self.target, except: &self.except, conditions, natives, file }
    }

    pub fn is_in_pack(&self) -> bool {
        crate::policy::is_pack(&self.span.source)
    }

    /// A profile may rightly override or repeat what it inherits, so a part answers only to itself.
    pub fn counts_against(&self, covered: &Self) -> bool {
        !covered.is_inherited || self.span.source.name == covered.span.source.name
    }
}

impl std::fmt::Display for WrittenTarget<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &*self.target {
            Target::Native(text) => f.write_str(text),
            target => target.fmt(f),
        }
    }
}

fn written<'a>(subject: &'a Subject<'_>) -> Vec<WrittenTarget<'a>> {
    let Some(policy) = subject.policy else {
        let written = natives(subject).iter().map(|native| WrittenTarget {
            effect: native.site.effect,
            target: Cow::Owned(Target::Native(native.text.into())),
            except: Vec::new(),
            span: native.site.span,
            rule: None,
            native: native.parsed.as_ref().ok(),
            is_inherited: false,
        });
        return written.collect();
    };
    let in_force = policy.rules.iter().filter(|rule| rule.status() == Status::Enforced);
    let written = in_force.flat_map(|rule| {
        rule.targets.iter().map(move |target| WrittenTarget {
            effect: rule.effect,
            target: Cow::Borrowed(&target.value),
            except: rule.except.iter().map(|exception| exception.value.clone()).collect(),
            span: &target.span,
            rule: Some(rule),
            native: None,
            is_inherited: target.span.source.name != policy.origin.source.name,
        })
    });
    written.collect()
}
