//! What allows, passes and the default make of a call.

use super::case::{Case, Main, Subject};
use super::{Cause, Ruling};
use crate::client::rules::{self, ignored_by_allow};
use crate::client::{Effect, Verdict, tools};
use crate::pattern::{Match, command, host, path};
use crate::shell::{Access, Dialect, WrittenCommand, as_cmdlet};
use crate::table::{Fallback, Rule, Target};

/// The most commands and paths that one refusal names.
const MAX_NAMED: usize = 32;

/// What needs a grant: one command of a line, or else the whole call.
pub struct Need<'c> {
    pub written: Option<&'c WrittenCommand>,
    /// The command as the client's allow sees it.
    texts: Vec<String>,
}

impl<'c> Need<'c> {
    fn of(written: Option<&'c WrittenCommand>) -> Self {
        let words = written.map_or(&[][..], |written| &written.words);
        let mut texts: Vec<String> = Vec::new();
        for start in [0, ignored_by_allow(words)] {
            let Some((program, rest)) = words.get(start..).and_then(<[_]>::split_first) else { continue };
            let program = if program.contains(['$', '`', '=']) {
                program.clone()
            } else {
                program.replace(['\'', '"', '\\'], "")
            };
            texts.push(rest.iter().fold(program, |text, word| text + " " + word));
        }
        texts.dedup();
        Self { written, texts }
    }

    pub fn texts(&self) -> &[String] {
        &self.texts
    }

    fn is_inert(&self) -> bool {
        self.written.is_some_and(|written| written.is_inert)
    }

    fn is_run_by(&self, pattern: &str, dialect: Dialect) -> bool {
        self.texts.iter().any(|text| match dialect {
            Dialect::Bash | Dialect::Zsh => {
                command::matches(pattern, text)
                    || pattern.ends_with('*')
                        && text.strip_prefix("xargs ").is_some_and(|fed| command::matches(pattern, fed))
            }
            Dialect::PowerShell => {
                // A cmdlet ignores case throughout, and a program only in its name.
                let (program, arguments) =
                    text.split_at_checked(text.find(' ').unwrap_or(text.len())).unwrap_or_default();
                let is_match = match as_cmdlet(text) {
                    Some(cmdlet) => {
                        command::matches(&as_cmdlet(pattern).unwrap_or_else(|| pattern.to_lowercase()), &cmdlet)
                            || command::matches(pattern, text)
                    }
                    None => {
                        command::matches(pattern, text)
                            || command::matches(pattern, &(program.to_lowercase() + arguments))
                    }
                };
                is_match && self.written.is_some_and(|written| written.command.is_some())
            }
        })
    }
}

impl<'t, 'c> Case<'t, 'c, '_> {
    /// The strictest ruling on anything that needs a grant, denies and asks aside.
    pub fn granted(&self) -> Ruling<'t> {
        let redirections =
            self.contents.analysis.redirections.iter().filter_map(|file| self.ruling_on_redirection(file));
        let rulings = self.needs().filter_map(|need| self.ruling_on(&need)).chain(redirections);
        let ruling = strictest(rulings.collect());
        if !self.contents.analysis.is_unreadable {
            return ruling;
        }
        let cause = Cause::CannotTell { rule: None, why: self.describe(Subject::Unseen) };
        Ruling { verdict: ruling.verdict.min(Verdict::Ask), cause }
    }

    pub fn is_granted_by(&self, rule: &Rule) -> bool {
        self.needs().all(|need| need.is_inert() || self.grants(rule, &need))
            && self.needs().any(|need| self.grants(rule, &need))
    }

    pub fn needs(&self) -> impl Iterator<Item = Need<'c>> + use<'c> {
        let analysis = &self.contents.analysis;
        let is_whole = !matches!(self.contents.main, Main::Line(_)) || analysis.is_unreadable;
        let whole = if is_whole { Some(Need::of(None)) } else { None };
        analysis.written.iter().map(Some).map(Need::of).chain(whole)
    }

    /// `None` for an inert command that no rule grants.
    pub fn ruling_on(&self, need: &Need<'_>) -> Option<Ruling<'t>> {
        let granting = self.rules().filter(|rule| !rule.effect.restricts() && self.grants(rule, need));
        let granting = granting.min_by_key(|rule| (rule.effect, &rule.id));
        let is_left_to_client =
            granting.map_or(self.table.default == Fallback::Client, |rule| rule.effect == Effect::Pass);
        if is_left_to_client && !need.is_inert() && self.client_overlooks_case(need) {
            return Some(Ruling { verdict: Verdict::Ask, cause: Cause::Unmatched { subject: self.name(need) } });
        }
        if let Some(rule) = granting {
            // A pass on an inert command must not hide an allow on the rest of the line.
            if need.is_inert() && rule.effect == Effect::Pass {
                return None;
            }
            return Some(Ruling { verdict: rule.effect.verdict(), cause: Cause::Rule(rule) });
        }
        if need.is_inert() {
            return None;
        }
        let verdict = match self.table.default {
            Fallback::Client => Verdict::Default,
            Fallback::Ask => Verdict::Ask,
            Fallback::Deny => match self.rules().find(|rule| self.asks_about(rule, need)) {
                Some(rule) => return Some(Ruling { verdict: Verdict::Ask, cause: Cause::Rule(rule) }),
                None => Verdict::Deny,
            },
        };
        Some(Ruling { verdict, cause: Cause::Unmatched { subject: self.name(need) } })
    }

    /// In PowerShell the client ignores case, so its allow on `git branch -d *` would also run `git branch -D`.
    fn client_overlooks_case(&self, need: &Need<'_>) -> bool {
        let mut targets = self.rules().filter(|rule| rule.effect == Effect::Allow).flat_map(|rule| &rule.targets);
        let folds_to = |pattern: &str| {
            need.texts.iter().any(|text| command::matches(&pattern.to_lowercase(), &text.to_lowercase()))
        };
        self.contents.main == Main::Line(Dialect::PowerShell)
            && targets.any(|target| target.plain_run().is_some_and(folds_to))
    }

    pub fn grants(&self, rule: &Rule, need: &Need<'_>) -> bool {
        // A subagent is passed because its calls are judged in turn, and a remote one's are not.
        if rule.effect == Effect::Pass && tools::starts_remote_agent(self.call) {
            return false;
        }
        let is_edit = self.contents.analysis.accesses.first().is_some_and(|file| file.access == Access::Edit);
        let covers = |target: &Target, location| match target {
            Target::Read(_) if is_edit => false,
            Target::Read(pattern) | Target::Edit(pattern) => {
                super::location::Location::is_within(location, path::parse(pattern), &self.roots)
            }
            _ => false,
        };
        let by_target = rule.targets.iter().any(|target| match (target, self.contents.main) {
            (Target::Run { pattern, .. }, Main::Line(dialect)) => need.is_run_by(pattern, dialect),
            (Target::Read(_) | Target::Edit(_), Main::Path) => {
                self.locations(0).first().is_some_and(|near| covers(target, near))
            }
            (Target::Fetch(pattern), Main::Host) => {
                self.contents.host.iter().flatten().any(|host| host::matches(pattern, host))
            }
            (Target::Native(text), _) if let Some(written) = need.written => {
                rules::Rule::parse(text, Effect::Allow)
                    .is_ok_and(|native| native.matches_words(self.tool, &written.words))
                    || text.contains([';', '&', '|', '>']) && self.matches_whole_call(target, Effect::Allow)
            }
            _ => self.matches_whole_call(target, Effect::Allow),
        });
        if !by_target || self.contents.main != Main::Path {
            return by_target;
        }
        // The far end of a symlink needs a grant too, from any rule.

        self.locations(0).iter().filter(|location| location.is_far_end).all(|far| {
            let grants_it = |rule: &Rule| {
                rule.targets.iter().any(|it| covers(it, far) || self.matches_whole_call(it, Effect::Allow))
            };
            grants_it(rule) || self.rules().any(|other| !other.effect.restricts() && grants_it(other))
        })
    }

    /// What an ask matches is not unmatched. An ask on a mere operand does not count.
    fn asks_about(&self, rule: &Rule, need: &Need<'_>) -> bool {
        if rule.effect != Effect::Ask || !rule.mode.enforces() && self.table.mode.enforces() {
            return false;
        }
        let Some(written) = need.written else {
            let mut is_asked = false;
            self.each_hit(rule, &mut |subject, certainty| {
                is_asked |= certainty == Match::Yes && subject == self.main_subject();
            });
            return is_asked;
        };
        let mut chain = written.command.into_iter().flat_map(|index| self.chain(index));
        let is_named = chain.any(|view| {
            let is_exempt = |except: &Target| match except {
                Target::Run { pattern, with } => view.is_exempt(pattern, with, self.context),
                _ => false,
            };
            let matches = |target: &Target| match target {
                Target::Run { pattern, with } => view.matches(pattern, with, self.context) == Match::Yes,
                Target::Native(text) => rules::Rule::parse(text, Effect::Ask)
                    .is_ok_and(|native| native.matches_words(self.tool, &written.words)),
                _ => self.matches_whole_call(target, Effect::Ask),
            };
            rule.targets.iter().any(matches) && !rule.except.iter().any(is_exempt)
        });
        let applies = |index| self.facts(Subject::Command(index)).hold(&rule.conditions) == Match::Yes;
        is_named && written.command.is_some_and(applies)
    }

    /// In words that can follow "no rule allows".
    fn name(&self, need: &Need<'_>) -> String {
        let is_edit = self.contents.analysis.accesses.first().is_some_and(|file| file.access == Access::Edit);
        match (need.written, self.contents.main) {
            (Some(written), _) => format!("the command `{}`", written.words.join(" ")),
            (None, Main::Path) => {
                format!("{} `{}`", if is_edit { "editing" } else { "reading" }, self.describe(Subject::FileAccess(0)))
            }
            (None, Main::Host) => format!("fetching from `{}`", self.describe(Subject::Host)),
            (None, _) if tools::starts_remote_agent(self.call) => {
                "a remote subagent, which this policy cannot judge".into()
            }
            (None, Main::Line(_) | Main::Nothing) => format!("the tool `{}`", self.tool),
        }
    }
}

/// Where the default decides, its cause names all that no rule allows, so that one try shows every gap.
fn strictest(rulings: Vec<Ruling<'_>>) -> Ruling<'_> {
    let mut unmatched: Vec<String> = Vec::new();
    for ruling in &rulings {
        if let Cause::Unmatched { subject } = &ruling.cause
            && unmatched.len() < MAX_NAMED
            && !unmatched.contains(subject)
        {
            unmatched.push(subject.clone());
        }
    }
    match rulings.into_iter().reduce(Ruling::or_stricter) {
        Some(Ruling { verdict, cause: Cause::Unmatched { .. } }) => {
            Ruling { verdict, cause: Cause::Unmatched { subject: unmatched.join(" or ") } }
        }
        Some(ruling) => ruling,
        None => Ruling { verdict: Verdict::Default, cause: Cause::Inert },
    }
}
