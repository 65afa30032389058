//! `when` and `unless`, judged on the facts of one command: those of the machine, as the line has changed them.

use std::cell::LazyCell;

use super::location::{Location, literal_folder};
use super::{regexes, tracked};
use crate::client::{CallContext, Query, ToolCall};
use crate::pattern::command::{self, Words};
use crate::pattern::path::{self, Anchor, PathPattern};
use crate::pattern::{Hole, Match, Text, TextBuf, drive, name};
use crate::shell::{Access, Analysis, Change, Changed, Command, Exported, FileAccess, segments};
use crate::table::{Condition, Conditions, Fact};

/// The most changes that are looked back through. What came before them is unknown.
const MAX_CHANGES: usize = 16;

/// Whether the conditions hold where no command is concerned.
pub fn conditions_hold(conditions: &Conditions, call: Option<&ToolCall>, context: &CallContext<'_>) -> Match {
    Facts { call, context, line: &Analysis::default(), command: None, file: None, is_unseen: false }.hold(conditions)
}

/// The facts of one thing in a call.
pub struct Facts<'a, 'p> {
    pub call: Option<&'a ToolCall>,
    pub context: &'a CallContext<'p>,
    pub line: &'a Analysis,
    pub command: Option<&'a Command>,
    /// A file's branch and remotes are those of the checkout that holds it.
    pub file: Option<&'a FileAccess>,
    /// Code that cannot be seen may change any fact of the machine.
    pub is_unseen: bool,
}

impl<'a> Facts<'a, '_> {
    pub fn hold(&self, conditions: &Conditions) -> Match {
        // The event's own facts cost no reading, and often settle it.
        let block = |lines: &[Condition], is_in_event: bool| {
            Match::all(
                lines.iter().filter(|line| line.fact.is_in_event() == is_in_event).map(|line| self.line_holds(line)),
            )
        };
        let when = block(&conditions.when, true);
        if when == Match::No {
            return Match::No;
        }
        let unless = if conditions.unless.is_empty() { Match::No } else { block(&conditions.unless, true) };
        let unless = unless.and(|| block(&conditions.unless, false));
        let holds = when.min(!unless).and(|| block(&conditions.when, false));
        match self.command.and_then(|command| command.shell.failed_cd()) {
            Some(folder) if holds != Match::No && conditions.lines().any(|line| !line.fact.is_in_event()) => {
                // A `cd` to a folder that is there does not fail.
                Match::maybe_if(self.exists(folder) != Match::Yes)
            }
            _ => holds,
        }
    }

    pub fn line_holds(&self, line: &Condition) -> Match {
        let test = |value: &Text| Match::any(line.patterns.iter().map(|pattern| self.is_named(pattern, value)));
        match &line.fact {
            Fact::Input(field) => Match::any(line.patterns.iter().map(|regex| match self.call {
                Some(call) => {
                    regexes::field_matches(&call.tool_input, field, regex, field).map_or(Match::Maybe, Match::from)
                }
                None => Match::No,
            })),
            Fact::Agent => self.ask(Query::Agent, &test),
            Fact::Mode => self.ask(Query::Mode, &test),
            Fact::User => self.ask(Query::User, &test),
            Fact::TrackedIn(except) => {
                // An accident with git is most likely in the checkout where the line starts.
                let folder = self.git_folder().unwrap_or_else(|| self.context.cwd.to_owned());
                tracked::any_inside(&line.patterns, except, &folder, self.context)
            }
            _ if self.is_unseen => Match::Maybe,
            Fact::Env(name) => self.variable(name).as_deref().map_or(Match::No, test),
            Fact::KubeContext => self.kube_context(&test),
            Fact::Branch => self.git_folder().map_or(Match::Maybe, |folder| self.branch(&folder, &test)),
            Fact::Remote => self.git_folder().map_or(Match::Maybe, |folder| self.remote(&folder, &line.patterns)),
            Fact::File => Match::any(line.patterns.iter().map(|pattern| self.has_file(path::parse(pattern)))),
        }
    }

    fn is_named(&self, pattern: &str, value: &Text) -> Match {
        let value = self.with_home(value);
        value.as_str().map_or_else(
            || command::governs(pattern, &Words::one(&value)),
            |value| name::matches(pattern, value).into(),
        )
    }

    fn ask(&self, query: Query<'_>, test: &dyn Fn(&Text) -> Match) -> Match {
        (self.context.facts)(query)
            .map_or(Match::Maybe, |values| Match::any(values.iter().map(|value| test(Text::new(value)))))
    }

    fn exists(&self, path: &Text) -> Match {
        self.with_home(path).as_str().map_or(Match::Maybe, |path| self.ask(Query::Exists { path }, &|_| Match::Yes))
    }

    /// Whether a search may come upon `file`. Where the working folder cannot be seen, it and those above it may hold one.
    pub fn may_find(&self, file: &Text) -> bool {
        let (cwd, file) = (Text::new(self.context.cwd), self.with_home(file));
        let is_around_cwd =
            || segments(&file).split_last().is_some_and(|(_, folder)| segments(cwd).starts_with(folder));
        match self.exists(&file) {
            Match::Yes => true,
            Match::Maybe => is_around_cwd(),
            Match::No => is_around_cwd() && self.exists(cwd) != Match::Yes,
        }
    }

    fn with_home(&self, text: &Text) -> TextBuf {
        if text.contains(Hole::Home)
            && let Some(home) = (self.context.homes)().first()
        {
            return text.replace(Hole::Home, home);
        }
        text.to_owned()
    }

    /// Where `path` is for the command, with `.`, `..` and links resolved. `None` where that is not known.
    fn locate(&self, path: &Text) -> Option<String> {
        let located = match self.command {
            Some(command) => command.shell.locate(path),
            None => crate::shell::locate(path, Text::new(self.context.cwd)),
        };
        Some(self.far_end(self.with_home(&located).as_str()?))
    }

    fn far_end(&self, path: &str) -> String {
        let path = path::normalize(path);
        (self.context.resolve_link)(&path).map_or(path, |far_end| path::normalize(&far_end))
    }

    /// `None` where it is unset.
    fn variable(&self, name: &str) -> Option<TextBuf> {
        let inherited = || match (self.context.facts)(Query::Variable { name }) {
            Some(values) => values.first().map(TextBuf::from),
            None => Some(Hole::Text.into()),
        };
        match self.command.map_or(Exported::Inherited, |command| command.shell.exported(name)) {
            Exported::Inherited => inherited(),
            Exported::Unset => None,
            Exported::Value(value) => Some(value.into()),
            Exported::IfInherited(value) => inherited().map(|_| value.into()),
        }
    }

    /// The last value that the command gives one of these options.
    fn option(&self, names: &[&str]) -> Option<TextBuf> {
        let mut words = self.command?.words.iter().take_while(|word| *word != "--");
        let mut found = None;
        while let Some(word) = words.next() {
            if word.before('=').is_one_of(names) {
                found = word.split_once('=').map(|(_, value)| value.into()).or_else(|| words.next().cloned());
            }
        }
        found
    }

    /// Judges a fact that the line may have changed. `after` gives the answer after a change that concerns it.
    fn since_changes(&self, after: impl Fn(&Change) -> Option<Effect>, at_start: impl FnOnce() -> Match) -> Match {
        let before = self.command.map_or(0..self.line.changes.len(), |command| command.changes_before.clone());
        let before = self.line.changes.get(before).unwrap_or_default();
        let mut answers = Vec::new();
        for (at, change) in before.iter().enumerate().rev() {
            if before.len() - at > MAX_CHANGES {
                return Match::Maybe;
            }
            let Some(effect) = after(change) else { continue };
            answers.push(effect.holds);
            if effect.is_sure && self.command.is_some_and(|command| command.shell.has_made(at)) {
                return Match::agreed(&answers);
            }
        }
        answers.push(at_start());
        Match::agreed(&answers)
    }

    fn kube_context(&self, test: &dyn Fn(&Text) -> Match) -> Match {
        let words = self.command.map_or(&[][..], |command| &command.words);
        if words.iter().take_while(|word| *word != "--").any(|word| word.contains(Hole::Words)) {
            return Match::Maybe;
        }
        let is_helm = words.first().is_some_and(|program| crate::shell::program_of(program) == *"helm");
        let named = self.option(&["--context", "--kube-context"]);
        if let Some(context) =
            named.or_else(|| if is_helm { self.variable("HELM_KUBECONTEXT") } else { None }).filter(|it| !it.is_empty())
        {
            return test(&context);
        }
        // `use-context` writes to one configuration, and says nothing of a command that reads another.
        let listed = self.kubeconfig();
        let is_of_kubernetes = |command: &&Command| {
            command
                .words
                .first()
                .map(|word| crate::shell::program_of(word))
                .is_some_and(|name| name.starts_with("kube") || name == *"oc")
        };
        let has_one_configuration = LazyCell::new(|| {
            let mut others = self.line.commands.iter().filter(is_of_kubernetes);
            others.all(|other| Facts { command: Some(other), ..*self }.kubeconfig() == listed)
        });
        let after = |change: &Change| {
            if change.what == Changed::KubeContext {
                Some(Effect::of(change, test, *has_one_configuration))
            } else {
                None
            }
        };
        self.since_changes(after, || self.context_in(&listed, test))
    }

    /// The list of files that the command is told to read.
    fn kubeconfig(&self) -> TextBuf {
        let listed = self.option(&["--kubeconfig"]).or_else(|| self.variable("KUBECONFIG")).filter(|it| !it.is_empty());
        listed.unwrap_or_else(|| crate::pattern::text![Hole::Home, "/.kube/config"])
    }

    fn context_in(&self, kubeconfig: &Text, test: &dyn Fn(&Text) -> Match) -> Match {
        let separator = if drive::is_rooted(self.context.cwd) { ';' } else { ':' };
        let as_it_is_now = |file: &Text| {
            let is_stream = file.starts_with("/dev/") && file != "/dev/null" || file.starts_with("/proc/");
            self.locate(file).filter(|file| !is_stream && !self.is_changed_by_line(file))
        };
        let files: Option<Vec<_>> =
            kubeconfig.split(separator).filter(|file| !file.is_empty()).map(as_it_is_now).collect();
        files.map_or(Match::Maybe, |files| self.ask(Query::KubeContext { files: &files }, test))
    }

    /// A folder in the checkout that is acted on.
    fn git_folder(&self) -> Option<String> {
        if let Some(file) = self.file {
            return if file.path.starts_with(Hole::UNKNOWN) { None } else { self.locate(literal_folder(&file.path)) };
        }
        let own = match self.command.map(|command| command.shell.exported("GIT_DIR")) {
            Some(Exported::Value(folder)) => Some(folder.into()),
            _ => None,
        };
        match self.option(&["--git-dir"]).or(own) {
            Some(git_folder) => self.locate(&git_folder).filter(|folder| folder.ends_with("/.git")),
            None => self.locate(Text::new(".")),
        }
    }

    /// Whether a change is to the checkout that holds `folder`.
    fn concerns(&self, change: &Change, folder: &str) -> Match {
        let Some(changed) = self.locate(&change.folder) else { return Match::Maybe };
        if change.what == Changed::NewCheckout {
            return is_within(folder, &changed).into();
        }
        let checkout = |folder| (self.context.facts)(Query::Checkout { folder });
        (changed == folder || checkout(&changed) == checkout(folder)).into()
    }

    fn branch(&self, folder: &str, test: &dyn Fn(&Text) -> Match) -> Match {
        let after = |change: &Change| {
            let switches = match change.what {
                Changed::Branch | Changed::NewCheckout => Match::Yes,
                Changed::BranchOrPath => self.names_branch(change),
                Changed::Remotes | Changed::KubeContext => Match::No,
            };
            match switches.and(|| self.concerns(change, folder)) {
                Match::No => None,
                applies => Some(Effect::of(change, test, applies == Match::Yes)),
            }
        };
        self.since_changes(after, || self.ask(Query::Branch { folder }, test))
    }

    /// Whether the `x` of `git checkout x` is a branch.
    fn names_branch(&self, change: &Change) -> Match {
        let name = change.value.as_deref().and_then(Text::as_str);
        let Some((name, folder)) = name.zip(self.locate(&change.folder)) else { return Match::Maybe };
        let is_yes = |query: Query<'_>| self.ask(query, &|_| Match::Yes) == Match::Yes;
        if is_yes(Query::BranchNamed { folder: &folder, name }) {
            Match::Yes
        } else if is_yes(Query::Exists { path: &[&folder, "/", name].concat() }) {
            Match::No
        } else if is_yes(Query::Checkout { folder: &folder }) {
            // A tag, a commit, a file that was deleted, or a branch that the line has made.
            Match::Maybe
        } else {
            Match::Yes
        }
    }

    fn remote(&self, folder: &str, patterns: &[String]) -> Match {
        let after = |change: &Change| {
            let is_changed = matches!(change.what, Changed::Remotes | Changed::NewCheckout)
                && self.concerns(change, folder) != Match::No;
            if is_changed { Some(Effect { holds: Match::Maybe, is_sure: false }) } else { None }
        };
        let test =
            |remote: &Text| Match::any(patterns.iter().map(|pattern| self.is_named(&pattern.to_lowercase(), remote)));
        self.since_changes(after, || self.ask(Query::Remotes { folder }, &test))
    }

    fn has_file(&self, pattern: PathPattern<'_>) -> Match {
        let roots = match pattern.anchor {
            Anchor::Root => Some(vec![String::new()]),
            Anchor::Drive(letter) => Some(vec![format!("{letter}:")]),
            Anchor::Home => (self.context.homes)().first().map(|home| vec![home.clone()]),
            Anchor::Project | Anchor::Anywhere => self.folders_up_to_project(),
        };
        let Some(roots) = roots else { return Match::Maybe };
        let mut found = Match::No;
        pattern.for_each_glob(|glob| found = found.max(Match::any(roots.iter().map(|root| self.finds(root, glob)))));
        found
    }

    /// The command's folder and those above it, to the root of the project or the checkout that it is in.
    fn folders_up_to_project(&self) -> Option<Vec<String>> {
        let folder = self.locate(Text::new("."))?;
        let checkout = (self.context.facts)(Query::Checkout { folder: &folder })?.pop();
        let project = self.context.project.map(|project| self.far_end(project));
        let tops = [checkout.as_deref().map(path::normalize), project].into_iter().flatten();
        let top = tops.filter(|top| is_within(&folder, top)).map(|top| top.len()).max().unwrap_or(folder.len());
        let ends = folder.match_indices('/').map(|(at, _)| at).chain([folder.len()]).filter(|end| *end >= top);
        Some(ends.filter_map(|end| folder.get(..end)).map(str::to_owned).collect())
    }

    fn finds(&self, folder: &str, glob: &str) -> Match {
        let (fixed, rest) = path::split_fixed(glob);
        let start = if fixed.is_empty() { folder.to_owned() } else { [folder, "/", fixed].concat() };
        let rest = rest.trim_start_matches('/');
        match rest.split_once('/').unwrap_or((rest, "")) {
            ("" | "**", "") if self.is_changed_by_line(&start) => Match::Maybe,
            ("" | "**", "") => self.exists(Text::new(&start)),
            // A whole tree is too much to search.
            ("**", below) => self.finds(&start, below).max(Match::Maybe),
            (wildcard, below) => self.ask(Query::Entries { folder: &start }, &|name| {
                let is_match = PathPattern { anchor: Anchor::Root, glob: wildcard }.matches(&[name.to_lowercase()]);
                is_match.and(|| self.finds(&format!("{start}/{name}"), below))
            }),
        }
    }

    /// Whether an earlier command of the line makes or removes that file.
    fn is_changed_by_line(&self, path: &str) -> bool {
        let earlier = self
            .command
            .and_then(|command| self.line.accesses.get(command.accesses_before.clone()))
            .unwrap_or_default()
            .iter();
        let place = |path: &Text| Location::all(path, self.context).pop().map(|far_end| far_end.segments);
        earlier.filter(|file| file.access == Access::Edit).any(|file| place(&file.path) == place(Text::new(path)))
    }
}

/// What a change does to a line of a condition.
struct Effect {
    holds: Match,
    /// It leaves nothing of what was before, if its command succeeds.
    is_sure: bool,
}

impl Effect {
    fn of(change: &Change, test: &dyn Fn(&Text) -> Match, is_sure: bool) -> Self {
        Self { holds: change.value.as_deref().map_or(Match::No, test), is_sure }
    }
}

fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
