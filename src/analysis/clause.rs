//! Rules taken apart: one target of a hook's rule, or one entry of a `permissions` list.

use std::rc::Rc;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use rustc_hash::FxHashMap;

use super::automata::Language;
use super::deferred::Deferred;
use super::match_set::{Listed, MatchSet, Translator};
use crate::client::Effect;
use crate::client::events::{self, Tier};
use crate::client::rules::{self, Anchor, CommandPattern, Form};
use crate::client::settings::Scope;
use crate::decide::effective_policy::EffectivePolicy;
use crate::table::{Conditions, Exemption, Rule, Table, Target, Waiver};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Enforcer {
    Hook,
    Client,
}

pub struct Clause {
    pub enforcer: Enforcer,
    pub effect: Effect,
    /// The event under whose `on` it stands.
    pub event: Option<String>,
    /// `None` matches every such event.
    pub target: Option<Target>,
    pub except: Rc<[Target]>,
    pub conditions: Conditions,
    /// The users for whom a waiver lifts it.
    pub waived_for: Vec<String>,
    /// A native target, as the client reads it.
    pub native: Option<Rc<rules::Rule>>,
    /// It is an entry of a list, on paths in the project.
    pub is_in_project: bool,
    /// Most clauses of a large policy take part in no question, and never need it.
    pub matched: Deferred<MatchSet>,
    /// If it has a `with` or exceptions, what it would certainly match without them.
    pub unconditional: Option<Deferred<Language>>,
}

impl Clause {
    pub fn of_list(listed: Listed, scope: Scope, translator: &Rc<Translator>) -> Self {
        let is_in_project = matches!(&listed.rule.form, Form::Path(_, path)
            if path.anchor == Anchor::Cwd || path.anchor == Anchor::Settings && scope != Scope::User);
        let translator = translator.clone();
        Self {
            is_in_project,
            enforcer: Enforcer::Client,
            effect: listed.rule.effect,
            event: None,
            target: Some(Target::Native(listed.text.clone())),
            except: Rc::default(),
            conditions: Conditions::default(),
            waived_for: Vec::new(),
            native: Some(listed.rule.clone()),
            matched: Deferred::new(move || translator.native(&listed, scope)),
            unconditional: None,
        }
    }

    pub fn of_hook(effect: Effect, target: Option<&Target>, except: Rc<[Target]>, translator: &Rc<Translator>) -> Self {
        let matcher = |target: Option<Target>, except: Rc<[Target]>| {
            let translator = translator.clone();
            move || match &target {
                Some(target) => translator.target(target, &except, effect),
                None => MatchSet::only(Language::anything()),
            }
        };
        let bare = match target {
            Some(Target::Run { pattern, with }) if !with.is_empty() => {
                Some(matcher(Some(Target::run(pattern)), Rc::default()))
            }
            _ if except.is_empty() => None,
            _ => Some(matcher(target.cloned(), Rc::default())),
        };
        let unconditional = bare.map(|matched| Deferred::new(move || matched().certain));
        let native = match target {
            Some(Target::Native(text)) => rules::Rule::parse(text, effect).ok().map(Rc::new),
            _ => None,
        };
        let (matched, target) = (Deferred::new(matcher(target.cloned(), except.clone())), target.cloned());
        Self {
            enforcer: Enforcer::Hook,
            effect,
            event: None,
            target,
            except,
            conditions: Conditions::default(),
            waived_for: Vec::new(),
            native,
            is_in_project: false,
            matched,
            unconditional,
        }
    }

    /// Beside a `!` rule, the hook leaves native rules on paths to the client.
    pub fn is_left_to_client(target: &Target, effect: Effect, has_negation: bool) -> bool {
        let is_path = |text| matches!(rules::Rule::parse(text, effect), Ok(rules::Rule { form: Form::Path(..), .. }));
        has_negation && effect.restricts() && matches!(target, Target::Native(text) if is_path(text))
    }

    pub fn is_listed(&self, effect: Effect) -> bool {
        self.enforcer == Enforcer::Client && self.effect == effect
    }

    /// It is the hook's, and stands under no `on`.
    pub fn is_top_level(&self) -> bool {
        self.enforcer == Enforcer::Hook && self.event.is_none()
    }

    /// It looks at a tool call, and not at fields or at every event.
    pub fn is_on_calls(&self) -> bool {
        !matches!(self.target, None | Some(Target::Field { .. }))
    }

    /// It names tools, whatever their input.
    pub fn is_on_tools(&self) -> bool {
        matches!(self.target, Some(Target::Tool(_) | Target::Mcp { .. })) || self.form() == Some(&Form::WholeTool)
    }

    /// Its languages show all that it depends on.
    pub fn is_self_contained(&self) -> bool {
        self.shows_exceptions() && self.conditions.is_empty() && self.waived_for.is_empty()
    }

    pub fn shows_exceptions(&self) -> bool {
        let is_shown = |exception: &Target| self.is_on_calls() && !matches!(exception, Target::Field { .. });
        self.except.iter().all(is_shown)
    }

    pub fn form(&self) -> Option<&Form> {
        self.native.as_ref().map(|rule| &rule.form)
    }

    pub fn native_command(&self) -> Option<&CommandPattern> {
        if let Some(Form::Command(pattern)) = self.form() { Some(pattern) } else { None }
    }

    /// Its pattern, if it is on commands, spelt as for `run`.
    pub fn command(&self) -> Option<String> {
        match (&self.target, self.native_command()) {
            (Some(Target::Run { pattern, .. }), _) => Some(pattern.clone()),
            (_, Some(CommandPattern::Prefix(text))) => Some(format!("{text} *")),
            (_, pattern) => Some(pattern?.example("*").into()),
        }
    }

    /// The first word of its pattern, if it is on commands.
    pub fn first_word(&self) -> Option<&str> {
        let pattern = match &self.target {
            Some(Target::Run { pattern, .. }) => pattern,
            _ => self.native_command()?.head(),
        };
        pattern.split(' ').next()
    }

    /// A quick test for a search. It passes over commands that meet only in a disguise.
    pub fn is_near(&self, other: &Self) -> bool {
        let is_open = |word: &str| word.is_empty() || word.contains(['*', '<']);
        let is_broad = |clause: &Self| clause.is_on_tools() || !clause.is_on_calls();
        match (self.first_word(), other.first_word()) {
            (Some(ours), Some(theirs)) => ours == theirs || is_open(ours) || is_open(theirs),
            (None, None) => true,
            _ => is_broad(self) || is_broad(other),
        }
    }

    pub fn with(&self) -> &[Vec<String>] {
        if let Some(Target::Run { with, .. }) = &self.target { with } else { &[] }
    }

    /// The command that an exact or a `:*` entry of a list spells out. The client tries such entries first.
    pub fn spelt_out(&self) -> Option<&str> {
        match (self.enforcer, self.native_command()?, &self.target) {
            (Enforcer::Client, CommandPattern::Exact(command), _) => Some(command),
            (Enforcer::Client, CommandPattern::Prefix(command), Some(Target::Native(text)))
                if text.ends_with(":*)") =>
            {
                Some(command)
            }
            _ => None,
        }
    }
}

impl std::fmt::Display for Clause {
    /// As it was written. `{:#}` leaves out its exceptions.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.event.iter().try_for_each(|event| write!(f, "on {event:?} "))?;
        match (self.enforcer, &self.target) {
            (Enforcer::Client, Some(Target::Native(text))) => write!(f, "{} {text}", self.effect)?,
            (_, Some(target)) => write!(f, "{} {target}", self.effect)?,
            (_, None) => write!(f, "{}", self.effect)?,
        }
        if !f.alternate() {
            self.except.iter().try_for_each(|exception| write!(f, " except {exception}"))?;
        }
        self.conditions.when.iter().try_for_each(|line| write!(f, " when {line}"))?;
        self.conditions.unless.iter().try_for_each(|line| write!(f, " unless {line}"))?;
        self.waived_for.iter().try_for_each(|user| write!(f, " unless user {user:?}"))
    }
}

/// For each of one or two policies, the first moment, in UTC, at which a clause is in force there, if it ever is.
pub type Standing = [Option<DateTime>; 2];

/// The clauses of one or two policies, the hook's first. One that both have is there once.
pub fn collect(policies: &[&EffectivePolicy], translator: &Rc<Translator>) -> (Vec<Clause>, Vec<Standing>) {
    let mut collector = Collector { clauses: Vec::new(), standings: Vec::new(), positions: FxHashMap::default() };
    for (side, policy) in policies.iter().enumerate() {
        if let Some(table) = policy.enforcing_hook() {
            collector.add_hook(side, table, translator);
        }
    }
    for (side, policy) in policies.iter().enumerate() {
        for effect in Effect::NATIVE {
            let entries = policy.rules().entries().filter(|entry| entry.rule.effect == effect);
            let entries = entries.map(|entry| Listed::new(&entry.text, entry.rule.clone())).collect();
            for listed in Listed::together(entries).into_iter().flatten() {
                let identity = Identity::Listed(effect, listed.identity(policy.scope));
                collector.add(identity, side, DateTime::MIN, || Clause::of_list(listed, policy.scope, translator));
            }
        }
    }
    (collector.clauses, collector.standings)
}

#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Listed(Effect, String),
    Hook {
        event: Option<&'a str>,
        effect: Effect,
        target: Option<&'a Target>,
        except: &'a [Target],
        conditions: &'a Conditions,
        waived_for: Vec<String>,
    },
}

struct Collector<'a> {
    clauses: Vec<Clause>,
    standings: Vec<Standing>,
    positions: FxHashMap<Identity<'a>, usize>,
}

impl<'a> Collector<'a> {
    fn add_hook(&mut self, side: usize, table: &'a Table, translator: &Rc<Translator>) {
        let negated: Vec<Effect> = table.rules.iter().filter(|rule| rule.negates()).map(|rule| rule.effect).collect();
        let under_events = table.events.iter().flat_map(|it| it.rules.iter().map(|rule| (Some(&*it.event), rule)));
        for (event, rule) in table.rules.iter().map(|rule| (None, rule)).chain(under_events) {
            if event.is_some_and(|event| !has_effect(rule.effect, events::tier(event))) {
                continue;
            }
            let (effect, except) = (rule.effect, Rc::<[Target]>::from(rule.except.as_slice()));
            let is_matched = |target: &&Target| !Clause::is_left_to_client(target, effect, negated.contains(&effect));
            let mut targets: Vec<_> = rule.targets.iter().filter(is_matched).map(Some).collect();
            if rule.targets.is_empty() && event.is_some() {
                targets.push(None);
            }
            for (start, waived_for) in stages(rule) {
                for &target in &targets {
                    let (conditions, users) = (&rule.conditions, waived_for.clone());
                    let identity =
                        Identity::Hook { event, effect, target, except: &rule.except, conditions, waived_for: users };
                    self.add(identity, side, start, || Clause {
                        event: event.map(str::to_owned),
                        conditions: conditions.clone(),
                        waived_for: waived_for.clone(),
                        ..Clause::of_hook(effect, target, except.clone(), translator)
                    });
                }
            }
        }
    }

    fn add(&mut self, identity: Identity<'a>, side: usize, start: DateTime, clause: impl FnOnce() -> Clause) {
        let at = *self.positions.entry(identity).or_insert_with(|| {
            self.clauses.push(clause());
            self.standings.push(Standing::default());
            self.clauses.len() - 1
        });
        let known = &mut self.standings[at][side];
        *known = Some(known.map_or(start, |known| known.min(start)));
    }
}

/// Each moment from which the rule is enforced for more users, with those for whom it is still waived.
fn stages(rule: &Rule) -> Vec<(DateTime, Vec<String>)> {
    if !rule.status().is_ever_enforced() {
        return Vec::new();
    }
    let exemptions = rule.waiver.as_ref().map(exemptions).unwrap_or_default();
    let ends = |exemption: &Exemption| exemption.ends.map_or(DateTime::MAX, |ends| TimeZone::UTC.to_datetime(ends));
    let starts = [DateTime::MIN].into_iter().chain(exemptions.iter().map(ends).filter(|end| *end != DateTime::MAX));
    let stage = |start: DateTime| {
        let running: Vec<&Exemption> = exemptions.iter().filter(|exemption| start < ends(exemption)).collect();
        let is_for_all = running.iter().any(|exemption| exemption.users.is_empty());
        if is_for_all { None } else { Some((start, running.iter().flat_map(|it| it.users.clone()).collect())) }
    };
    starts.filter_map(stage).collect()
}

/// For whom and until when a waiver lifts its rule.
pub fn exemptions(waiver: &Waiver) -> Vec<Exemption> {
    let midnight = || TimeZone::UTC.to_timestamp(waiver.until?.tomorrow().ok()?.into()).ok();
    if waiver.only.is_empty() { vec![Exemption { users: Vec::new(), ends: midnight() }] } else { waiver.only.clone() }
}

fn has_effect(effect: Effect, tier: Tier) -> bool {
    match tier {
        Tier::StateGate => true,
        Tier::ToolGate | Tier::OutputGate | Tier::LifecycleGate => effect.restricts(),
        Tier::Inverted | Tier::Observe => false,
    }
}
