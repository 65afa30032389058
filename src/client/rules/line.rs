//! What the Bash rules, and the path rules beside them, make of a shell line.

use super::command_forms::{self, View};
use super::files::{File, absolute};
use super::list::List;
use super::outline::Outline;
use super::programs::Invocation;
use super::simple_command::{Command, unquote};
use super::{Access, CommandPattern, Entry, RuleSet};
use crate::client::CallContext;

/// The deciding rule among those with content. Rules on the whole tool are the caller's to weigh.
pub(super) fn decide<'r>(rules: &'r RuleSet, shell: &str, line: &str, context: &CallContext<'_>) -> Option<&'r Entry> {
    if !(rules.deny.has_commands() || rules.ask.has_commands() || rules.allow.has_commands() || rules.deny.has_paths())
    {
        return None;
    }
    let outline = Outline::of(line);
    let restricts = rules.deny.has_commands() || rules.ask.has_commands();
    let invocations: Vec<_> = outline.commands.iter().map(Invocation::of).collect();
    Line {
        rules,
        shell,
        text: line,
        outline: &outline,
        views: if restricts { outline.commands.iter().map(command_forms::for_deny).collect() } else { Vec::new() },
        files: files(&outline, &invocations, context, rules),
        invocations: &invocations,
    }
    .decide()
}

struct Line<'r, 'a> {
    rules: &'r RuleSet,
    shell: &'a str,
    text: &'a str,
    outline: &'a Outline<'a>,
    invocations: &'a [Invocation<'a>],
    /// For each command, as deny and ask see it.
    views: Vec<Vec<View<'a>>>,
    files: Vec<PathOperand>,
}

struct PathOperand {
    access: Access,
    file: File,
    is_redirection: bool,
}

impl<'r> Line<'r, '_> {
    fn decide(&self) -> Option<&'r Entry> {
        let RuleSet { deny, ask, allow, .. } = self.rules;
        let in_a_command =
            |list: &'r List| self.views.iter().find_map(|views| list.command(self.shell, views, |_| true));
        let by_path = self.files.iter().find_map(|touch| self.rules.denying(touch.access, &touch.file));
        let denials = self.views.iter().filter_map(|views| self.denial(views));
        if let Some(stopped) = denials.chain(by_path).min_by_key(|entry| entry.rule.effect) {
            return Some(stopped);
        }
        let Outline { has_unknowns, has_groups, has_pipe, has_list, .. } = *self.outline;
        let by_commands = || {
            let allowed = || self.every_command_allowed().or_else(|| if has_pipe { self.across_pipes() } else { None });
            in_a_command(ask).or_else(|| if has_groups { None } else { allowed() })
        };
        let is_one_command = matches!(&self.outline.commands[..], [only] if only.text == self.text.trim());
        if !has_unknowns && (is_one_command || !(deny.has_exact_lines || allow.has_exact_lines)) {
            return by_commands();
        }

        let (whole, trimmed) = (self.outline.whole(), self.outline.whole_without_redirections());
        let (whole, trimmed) = (Command::split(&whole), Command::split(&trimmed));
        let (whole_views, trimmed_views) = (command_forms::as_written(&whole), command_forms::as_written(&trimmed));
        let verbatim = [View::of(self.text.trim())];

        let exactly = |list: &'r List, views: &[View<'_>]| list.command(self.shell, views, CommandPattern::is_exact);
        let across = |list: &'r List| list.command(self.shell, &trimmed_views, |_| true);
        if let Some(denied) =
            [&verbatim[..], &whole_views, &trimmed_views].into_iter().find_map(|views| exactly(deny, views))
        {
            return Some(denied);
        }
        let exact_allow =
            if exactly(ask, &whole_views).is_some() { None } else { exactly(allow, whole_views.get(..1)?) };

        if has_unknowns {
            across(deny).or_else(|| across(ask)).or(exact_allow).or_else(|| in_a_command(ask))
        } else if has_groups || has_pipe {
            by_commands()
        } else if has_list {
            exact_allow.or_else(by_commands)
        } else {
            let exact_allow = if self.may_touch_files() { exact_allow } else { None };
            in_a_command(ask).or(exact_allow).or_else(by_commands)
        }
    }

    /// The deny on one command, or the ask that displaces it: the client first looks for a rule that spells out
    /// the whole command, and takes such an ask before it tries any deny's wildcard.
    fn denial(&self, views: &[View<'_>]) -> Option<&'r Entry> {
        let RuleSet { deny, ask, .. } = self.rules;
        let denied = deny.command(self.shell, views, |_| true)?;
        let spelt_out = || [deny, ask].into_iter().find_map(|list| list.spelling_out(self.shell, views));
        Some(if self.outline.has_unknowns { denied } else { spelt_out().unwrap_or(denied) })
    }

    /// The client cuts at each `|` first, so a stage can be a list, which a wildcard then spans too.
    fn across_pipes(&self) -> Option<&'r Entry> {
        let mut texts = self.outline.stages();
        texts.push(texts.join(" | "));
        let commands: Vec<_> = texts.iter().map(Command::split).collect();
        let views: Vec<_> = commands.iter().flat_map(command_forms::as_written).collect();
        [&self.rules.deny, &self.rules.ask].into_iter().find_map(|list| list.command(self.shell, &views, |_| true))
    }

    /// The first command's rule, if each has one or needs none.
    fn every_command_allowed(&self) -> Option<&'r Entry> {
        let mut first = None;
        for (command, invocation) in self.outline.commands.iter().zip(self.invocations) {
            let needs_exact_rule = invocation.needs_exact_rule();
            let fits = |pattern: &CommandPattern| !needs_exact_rule || pattern.is_exact();
            match self.rules.allow.command(self.shell, &command_forms::for_allow(command), fits) {
                Some(entry) => _ = first.get_or_insert(entry),
                None if invocation.program().is_empty() && !command.text.is_empty() => {}
                None if invocation.is_harmless() && command.text.starts_with(invocation.program()) => {}
                None => return None,
            }
        }
        if self.may_touch_files() { first } else { None }
    }

    /// A Bash rule alone reaches no file outside the project, and lets nothing be redirected into one.
    fn may_touch_files(&self) -> bool {
        self.files.iter().all(|PathOperand { access, file, is_redirection }| {
            let is_ordinary = *access == Access::Read || !is_redirection && file.is_open_to(*access);
            (is_ordinary && file.is_in_project()) || self.rules.allowing(*access, file).is_some()
        })
    }
}

/// The paths in a line, following each `cd`. The client looks for none in a line with unknown words.
fn files(
    outline: &Outline<'_>,
    invocations: &[Invocation<'_>],
    context: &CallContext<'_>,
    rules: &RuleSet,
) -> Vec<PathOperand> {
    if outline.has_unknowns {
        return Vec::new();
    }
    let mut touches = Vec::new();
    let mut moved_to = None;
    for (command, invocation) in outline.commands.iter().zip(invocations) {
        let folder = moved_to.as_deref().unwrap_or(context.cwd);
        let mut touch = |access, path: &str, is_redirection| {
            let in_home = path.strip_prefix("$HOME").map(|rest| format!("~{rest}"));
            let file = File::at(in_home.as_deref().unwrap_or(path), folder, context, rules.scope);
            touches.push(PathOperand { access, file, is_redirection });
        };
        let operands = invocation.files();
        operands.iter().for_each(|&(access, path)| touch(access, path, false));
        for (access, file) in command.redirections.iter().filter(|(_, file)| file != "/dev/null") {
            touch(*access, &unquote(file), true);
        }
        if invocation.program() == "cd" && touches.len() < MAX_FOLLOWED_PATHS {
            moved_to = Some(absolute(operands.first().map_or("~", |(_, path)| path), folder, context));
        }
    }
    touches
}

/// Each `cd` can lengthen every later path, so only so many are followed.
const MAX_FOLLOWED_PATHS: usize = 256;
