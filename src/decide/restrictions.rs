//! Which parts of a call a deny or an ask matches.

use std::cell::OnceCell;
use std::mem;

use super::case::{Case, Main, Subject};
use super::location::Location;
use super::paths::LinkedPattern;
use crate::client::rules::{self, Form};
use crate::client::{Effect, tools};
use crate::pattern::{Match, Text, host, name, path};
use crate::shell::{Access, FileAccess};
use crate::table::{Rule, Target};

impl Case<'_, '_, '_> {
    /// Reports each subject that `rule` matches or may match, where its conditions may hold.
    pub fn each_hit(&self, rule: &Rule, report: &mut dyn FnMut(Subject, Match)) {
        self.each_target_hit(rule, &mut |subject, found| {
            let found =
                if rule.conditions.is_empty() { found } else { found.min(self.facts(subject).hold(&rule.conditions)) };
            if found != Match::No {
                report(subject, found);
            }
        });
    }

    /// Reports each subject that a target of `rule` matches or may match, and that none of its exceptions covers.
    pub fn each_target_hit(&self, rule: &Rule, report: &mut dyn FnMut(Subject, Match)) {
        let analysis = &self.contents.analysis;
        let mut has_doubted = false;
        for target in &rule.targets {
            let mut hit = |subject, certainty, locations: &[&Location]| {
                if certainty != Match::No
                    && !rule.except.iter().any(|except| self.exempts(except, target, subject, locations))
                {
                    report(subject, certainty);
                }
            };
            match target {
                Target::Run { pattern, with } => {
                    let for_cmdlets = OnceCell::new();
                    let views = self.views().iter().enumerate();
                    for (index, view) in views.filter(|(_, view)| view.may_match(pattern, &for_cmdlets)) {
                        hit(Subject::Command(index), view.matches(pattern, with, self.context), &[]);
                    }
                }
                Target::Read(pattern) | Target::Edit(pattern) => {
                    let (pattern, linked) = (path::parse(pattern), OnceCell::new());
                    let files = analysis.accesses.iter().enumerate();
                    for (index, file) in files.filter(|(_, file)| governs_access(target, rule.effect, file)) {
                        let mut hit = |found, locations: &[&Location]| {
                            let is_missed = || file.is_searched && !self.facts(Subject::Call).may_find(&file.path);
                            if found == Match::Yes
                                || found == Match::Maybe && !is_far_fetched(target, file) && !is_missed()
                            {
                                hit(Subject::FileAccess(index), found, locations);
                            }
                        };
                        for location in self.locations(index) {
                            hit(location.is_restricted_by(pattern, file, &self.roots), &[location]);
                            for link in linked.get_or_init(|| LinkedPattern::all(pattern, self.context)) {
                                let found = location.is_restricted_by(link.far_pattern(), file, &self.roots);
                                hit(found, &[location, &link.near_end_of(location)]);
                            }
                        }
                    }
                }
                Target::Remove(pattern) => {
                    let (pattern, linked) = (path::parse(pattern), OnceCell::new());
                    for (index, (tree, locations)) in analysis.removals.iter().zip(self.removed_locations()).enumerate()
                    {
                        for location in locations {
                            hit(
                                Subject::Removal(index),
                                location.is_removed_by(pattern, tree, &self.roots),
                                &[location],
                            );
                            for link in linked.get_or_init(|| LinkedPattern::all(pattern, self.context)) {
                                let found = location.is_removed_by(link.far_pattern(), tree, &self.roots);
                                hit(Subject::Removal(index), found, &[location, &link.near_end_of(location)]);
                            }
                        }
                    }
                }
                Target::Fetch(pattern) => {
                    if let Some(host) = &self.contents.host {
                        let found = host.as_ref().map_or(Match::Maybe, |host| host::matches(pattern, host).into());
                        hit(Subject::Host, found, &[]);
                    }
                    for (index, named) in
                        analysis.hosts.iter().enumerate().filter(|(_, named)| host::matches(pattern, &named.host))
                    {
                        hit(Subject::NamedHost(index), if named.is_certain { Match::Yes } else { Match::Maybe }, &[]);
                    }
                    continue;
                }
                Target::Mcp { .. } | Target::Tool(_) | Target::Native(_)
                    if self.matches_whole_call(target, rule.effect) || self.names_resource(target) =>
                {
                    match self.contents.main {
                        Main::Line(_) if !analysis.commands.is_empty() && !rule.except.is_empty() => {
                            (0..analysis.commands.len())
                                .for_each(|index| hit(Subject::Command(index), Match::Yes, &[]));
                        }
                        Main::Path => {
                            self.locations(0).iter().for_each(|end| hit(Subject::FileAccess(0), Match::Yes, &[end]))
                        }
                        Main::Host => hit(Subject::Host, Match::Yes, &[]),
                        Main::Line(_) | Main::Nothing => hit(Subject::Call, Match::Yes, &[]),
                    }
                }
                Target::Mcp { .. } | Target::Tool(_) | Target::Native(_) | Target::Field { .. } => continue,
            }
            if analysis.doubt.is_some() && !mem::replace(&mut has_doubted, true) {
                hit(Subject::Unseen, Match::Maybe, &[]);
            }
        }
    }

    pub fn is_inside_removed(&self, rule: &Rule, subject: Subject) -> bool {
        let Subject::Removal(index) = subject else { return false };
        let Some(tree) = self.removed_locations().get(index).and_then(|locations| locations.first()) else {
            return false;
        };
        !rule.targets.iter().any(|target| matches!(target, Target::Remove(pattern) if tree.is_excepted_by(path::parse(pattern), &self.roots)))
    }

    /// Whether `except` certainly covers a subject that `target` has matched. `locations` are names for its one file.
    fn exempts(&self, except: &Target, target: &Target, subject: Subject, locations: &[&Location]) -> bool {
        let mut views = self.command(subject).into_iter().flat_map(|index| self.chain(index));
        let is_edit = self.file(subject).is_some_and(|file| file.access == Access::Edit);
        match except {
            Target::Run { pattern: run, with } => views.any(|view| view.is_exempt(run, with, self.context)),
            // A `read` exception also lifts the ban on editing that a `read` deny brings.
            Target::Read(_) if is_edit && !matches!(target, Target::Read(_)) => false,
            Target::Edit(_) if !is_edit => false,
            Target::Remove(_) if !matches!(subject, Subject::Removal(_)) => false,
            Target::Read(pattern) | Target::Edit(pattern) | Target::Remove(pattern) => {
                locations.iter().any(|location| location.is_excepted_by(path::parse(pattern), &self.roots))
            }
            Target::Fetch(pattern) => self.host(subject).is_some_and(|host| host::matches(pattern, host)),
            Target::Mcp { .. } | Target::Tool(_) | Target::Native(_) => {
                self.matches_whole_call(except, Effect::Allow) || self.names_resource(except)
            }
            Target::Field { .. } => false,
        }
    }

    /// For the targets that look at a call as a whole.
    pub fn matches_whole_call(&self, target: &Target, effect: Effect) -> bool {
        match target {
            Target::Native(text) => rules::Rule::parse(text, effect).is_ok_and(|native| {
                self.names_program_of(&native)
                    && native.matches(self.call, self.context)
                    && !(effect.restricts() && self.may_be_negated(&native, effect))
            }),
            _ => names_tool(target, self.tool),
        }
    }

    fn names_resource(&self, target: &Target) -> bool {
        self.resource.as_ref().is_some_and(|resource| names_tool(target, resource))
    }

    /// Spares a native command rule its own parse of a line that does not hold its program.
    fn names_program_of(&self, native: &rules::Rule) -> bool {
        let (Form::Command(pattern), None) = (&native.form, &native.parameter) else { return true };
        let program = pattern.head().split([' ', '\t']).next().unwrap_or_default();
        let mut words = self.contents.analysis.commands.iter().flat_map(|command| &command.words);
        self.call.text("command").is_some_and(|line| line.contains(program)) || words.any(|word| word.contains(program))
    }

    /// `Read(!x)` takes paths out of other native rules. The client applies such a list itself.
    fn may_be_negated(&self, native: &rules::Rule, effect: Effect) -> bool {
        matches!(native.form, Form::Path(..)) && self.rules().any(|rule| rule.effect == effect && rule.negates())
    }
}

fn names_tool(target: &Target, called: &str) -> bool {
    match target {
        Target::Tool(pattern) => name::matches(tools::canonical(pattern), called),
        Target::Mcp { server, tool } => {
            called.starts_with(tools::MCP_PREFIX) && name::matches(&tools::mcp_name(server, tool), called)
        }
        _ => false,
    }
}

/// As in the client, denying `read` denies `edit`.
fn governs_access(target: &Target, effect: Effect, file: &FileAccess) -> bool {
    match (target, file.access) {
        (Target::Read(_), Access::Edit) => effect == Effect::Deny,
        (Target::Read(_), _) | (_, Access::Edit) => true,
        _ => false,
    }
}

/// `find / -name '*.tmp' -delete` neither reads a secret nor names one, though one might be among its files.
fn is_far_fetched(target: &Target, file: &FileAccess) -> bool {
    let is_narrowed = file.path.split_once(Text::ANY_DEPTH).is_some_and(|(_, name)| !name.is_empty());
    matches!(target, Target::Read(_)) && file.access == Access::Edit && is_narrowed
}
