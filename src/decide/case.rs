//! A call, taken apart into the things that rules are about.

use std::cell::OnceCell;

use serde_json::Value;

use super::Undecidable;
use super::commands::CommandView;
use super::conditions::Facts;
use super::location::{Location, literal_folder};
use super::paths::Roots;
use crate::client::tools::{self, Holds};
use crate::client::{CallContext, ToolCall};
use crate::pattern::{Hole, Text, TextBuf, host, text};
use crate::shell::{self, Access, Analysis, Dialect, FileAccess};
use crate::table::{Rule, Table};

/// What a call's inputs hold.
#[derive(Default)]
pub struct Contents {
    /// A file tool's paths are among its accesses.
    pub analysis: Analysis,
    /// `Some(None)` for a URL with no host that can be read.
    pub host: Option<Option<String>>,
    pub main: Main,
}

/// What an allow must cover to grant the call, short of naming its whole tool.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Main {
    #[default]
    Nothing,
    Line(Dialect),
    /// The first access.
    Path,
    Host,
}

/// One thing in a call that a ruling can be about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Call,
    Command(usize),
    FileAccess(usize),
    Redirection(usize),
    Removal(usize),
    Host,
    /// One that a command names.
    NamedHost(usize),
    /// Whatever else the line may run.
    Unseen,
}

pub struct Case<'t, 'c, 'p> {
    pub table: &'t Table,
    pub call: &'c ToolCall,
    pub tool: &'c str,
    /// What a deny or an ask also takes the tool for, in a call on an MCP server's resources.
    pub resource: Option<String>,
    pub context: &'c CallContext<'p>,
    pub contents: &'c Contents,
    pub roots: Roots<'c, 'p>,
    views: OnceCell<Vec<CommandView<'c>>>,
    locations: Vec<OnceCell<Vec<Location>>>,
    removed: OnceCell<Vec<Vec<Location>>>,
    candidates: OnceCell<Vec<&'t Rule>>,
}

impl Contents {
    pub fn of(call: &ToolCall, context: &CallContext<'_>, wrappers: &[String]) -> Result<Self, Undecidable> {
        let mut contents = Self::default();
        let inputs = tools::inputs(&call.tool_name);
        for input in inputs {
            let field = input.pointer.trim_start_matches('/');
            let texts = match field.split('/').try_fold(&call.tool_input, |value, key| value.get(key)) {
                Some(Value::String(text)) => Some(vec![text.as_str()]),
                Some(Value::Array(items)) if !input.grants => Some(items.iter().filter_map(Value::as_str).collect()),
                None | Some(Value::Null) if matches!(input.holds, Holds::SearchRoot { .. }) => Some(vec!["."]),
                None | Some(Value::Null) if !input.is_required => Some(Vec::new()),
                _ => None,
            };
            let lacks = || Undecidable(format!("the {} call has no text in `{field}`", call.tool_name));
            for text in texts.ok_or_else(lacks)? {
                let main = contents.add(input.holds, text, call, context, wrappers)?;
                contents.main = if input.grants { main } else { contents.main };
            }
        }
        if inputs.iter().any(|input| input.holds == Holds::Bash)
            && contents.main == Main::Nothing
            && contents.host.is_none()
        {
            return Err(Undecidable(format!("the {} call has no text in `command`", call.tool_name)));
        }
        Ok(contents)
    }

    fn add(
        &mut self,
        holds: Holds,
        text: &str,
        call: &ToolCall,
        context: &CallContext<'_>,
        wrappers: &[String],
    ) -> Result<Main, Undecidable> {
        let mut note = |path, access, is_tree| self.analysis.accesses.push(FileAccess::of_tool(path, access, is_tree));
        let cwd = Text::new(context.cwd);
        match holds {
            Holds::Bash | Holds::PowerShell => {
                let dialect = if holds == Holds::Bash { Dialect::Bash } else { Dialect::PowerShell };
                self.analysis = shell::analyse(text, dialect, context.cwd, wrappers)
                    .map_err(|limit| Undecidable(limit.to_string()))?;
                return Ok(Main::Line(dialect));
            }
            Holds::Url => {
                self.host = Some(host::of_url(text));
                return Ok(Main::Host);
            }
            Holds::ReadPath => note(locate(Text::new(text), cwd), Access::Read, false),
            Holds::EditedPath => note(locate(Text::new(text), cwd), Access::Edit, false),
            Holds::SearchRoot { filter, reads_content: true } => {
                let root = locate(Text::new(text), cwd);
                let filters = shell::name_filters(Text::new(call.text(filter).unwrap_or_default()), true);
                note(root.clone(), Access::Read, filters.is_empty());
                filters.iter().for_each(|glob| note(text![root, "/", Text::ANY_DEPTH, "/", glob], Access::Read, false));
            }
            Holds::SearchRoot { filter, reads_content: false } => {
                let root = locate(Text::new(text), cwd);
                // The pattern may lead out of the root.
                let listed: Vec<_> = shell::name_filters(Text::new(call.text(filter).unwrap_or_default()), false)
                    .iter()
                    .map(|glob| locate(glob, &root))
                    .collect();
                let may_climb =
                    |glob: &TextBuf| glob.strip_prefix(literal_folder(glob)).is_some_and(|rest| rest.contains(".."));
                let start = match listed.as_slice() {
                    [glob] if !may_climb(glob) => literal_folder(glob),
                    globs
                        if globs.iter().all(|glob| {
                            glob.strip_prefix(&*root).is_some_and(|rest| rest.starts_with('/') && !rest.contains(".."))
                        }) =>
                    {
                        &root
                    }
                    _ => Text::new("/"),
                };
                note(start.to_owned(), Access::Look, false);
                listed.into_iter().for_each(|glob| note(glob, Access::Look, false));
            }
        }
        Ok(Main::Path)
    }
}

/// Where a file tool's path is.
fn locate(path: &Text, folder: &Text) -> TextBuf {
    let path = path.trim_start_matches(char::is_whitespace).trim_end_matches(char::is_whitespace);
    let below_home = ["~", "$HOME", "${HOME}", "%USERPROFILE%"].iter().find_map(|home| path.strip_prefix(*home));
    match below_home.filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\'])) {
        Some(rest) => text![Hole::Home, rest.replace('\\', "/")],
        None if shell::is_absolute(path) => path.to_owned(),
        None => text![folder, "/", path],
    }
}

impl<'t, 'c, 'p> Case<'t, 'c, 'p> {
    pub fn new(table: &'t Table, call: &'c ToolCall, context: &'c CallContext<'p>, contents: &'c Contents) -> Self {
        let locations = contents.analysis.accesses.iter().map(|_| OnceCell::new()).collect();
        let (tool, roots) = (tools::canonical(&call.tool_name), Roots::new(context));
        Self {
            table,
            call,
            tool,
            resource: tools::mcp_resource_name(call),
            context,
            contents,
            roots,
            views: OnceCell::new(),
            removed: OnceCell::new(),
            candidates: OnceCell::new(),
            locations,
        }
    }

    /// The rules that may match the call.
    pub fn candidates(&self) -> &[&'t Rule] {
        self.candidates.get_or_init(|| self.find_candidates())
    }

    pub fn with_candidates(self, candidates: Vec<&'t Rule>) -> Self {
        Self { candidates: candidates.into(), ..self }
    }

    pub fn into_candidates(mut self) -> Vec<&'t Rule> {
        self.candidates.take().unwrap_or_else(|| self.find_candidates())
    }

    /// The candidates, less those that are waived today.
    pub fn rules(&self) -> impl Iterator<Item = &'t Rule> {
        self.candidates().iter().copied().filter(|rule| !super::waivers::lifts(rule.waiver.as_ref(), self.context))
    }

    /// What an allow must cover, where the call is not a shell line.
    pub fn main_subject(&self) -> Subject {
        match self.contents.main {
            Main::Path => Subject::FileAccess(0),
            Main::Host => Subject::Host,
            Main::Line(_) | Main::Nothing => Subject::Call,
        }
    }

    /// One for each command.
    pub fn views(&self) -> &[CommandView<'c>] {
        self.views.get_or_init(|| self.contents.analysis.commands.iter().map(CommandView::of).collect())
    }

    /// The command at `index` and those that it wraps.
    pub fn chain(&self, index: usize) -> impl Iterator<Item = &CommandView<'c>> {
        let mut is_wrapped = true;
        let views = self.views().get(index..).unwrap_or_default();
        views.iter().take_while(move |view| std::mem::replace(&mut is_wrapped, view.command.wraps))
    }

    /// Each place that an access may mean: one for each home, and both ends of a symlink.
    pub fn locations(&self, index: usize) -> &[Location] {
        let both = self.locations.get(index).zip(self.contents.analysis.accesses.get(index));
        both.map_or(&[], |(locations, file)| {
            locations.get_or_init(|| self.on_platform(Location::all(&file.path, self.context)))
        })
    }

    /// The same for each tree that is removed.
    pub fn removed_locations(&self) -> &[Vec<Location>] {
        let trees = self.contents.analysis.removals.iter();
        self.removed.get_or_init(|| {
            trees.map(|tree| self.on_platform(Location::all_removed(&tree.path, self.context))).collect()
        })
    }

    fn on_platform(&self, locations: Vec<Location>) -> Vec<Location> {
        locations.into_iter().map(|location| location.on(self.table.platform)).collect()
    }

    pub fn file(&self, subject: Subject) -> Option<&'c FileAccess> {
        let analysis = &self.contents.analysis;
        match subject {
            Subject::FileAccess(index) => analysis.accesses.get(index),
            Subject::Redirection(index) => analysis.redirections.get(index),
            Subject::Removal(index) => analysis.removals.get(index),
            Subject::Call | Subject::Command(_) | Subject::Host | Subject::NamedHost(_) | Subject::Unseen => None,
        }
    }

    /// The place of the command that is `subject`, or that names it.
    pub fn command(&self, subject: Subject) -> Option<usize> {
        match subject {
            Subject::Command(index) => Some(index),
            Subject::NamedHost(index) => self.contents.analysis.hosts.get(index)?.command,
            _ => self.file(subject)?.command,
        }
    }

    pub fn host(&self, subject: Subject) -> Option<&'c str> {
        match subject {
            Subject::Host => self.contents.host.as_ref()?.as_deref(),
            Subject::NamedHost(index) => Some(&self.contents.analysis.hosts.get(index)?.host),
            _ => None,
        }
    }

    pub fn facts(&self, subject: Subject) -> Facts<'c, 'p> {
        let line = &self.contents.analysis;
        let command = self.command(subject).and_then(|index| line.commands.get(index));
        Facts {
            call: Some(self.call),
            context: self.context,
            line,
            command,
            file: self.file(subject),
            is_unseen: subject == Subject::Unseen,
        }
    }

    pub fn describe(&self, subject: Subject) -> String {
        let analysis = &self.contents.analysis;

        let text = match subject {
            Subject::Call => Some(self.tool.to_owned()),
            Subject::Command(index) => {
                analysis.commands.get(index).map(|command| Text::join(&command.words, " ").to_string())
            }
            Subject::FileAccess(_) | Subject::Redirection(_) | Subject::Removal(_) => {
                self.file(subject).map(|file| file.path.replace("/./", "/").to_string())
            }
            Subject::Host | Subject::NamedHost(_) => self.host(subject).map(str::to_owned),
            Subject::Unseen => analysis.doubt.clone(),
        };
        text.unwrap_or_default()
    }

    /// Whether it is unseen code, or a command whose program could be any.
    pub fn is_unknown(&self, subject: Subject) -> bool {
        match subject {
            Subject::Command(index) => {
                let program = self.contents.analysis.commands.get(index).and_then(|command| command.words.first());
                program.is_some_and(|program| program.has_only(Hole::UNKNOWN))
            }
            _ => subject == Subject::Unseen,
        }
    }

    pub fn why_unsure(&self, subject: Subject) -> String {
        let (analysis, text) = (&self.contents.analysis, self.describe(subject));
        match subject {
            Subject::Command(index) if analysis.commands.get(index).is_some_and(|command| !command.is_certain) => {
                format!("it may run `{text}`, in code that is more than plain commands")
            }
            Subject::Command(_) if self.is_unknown(subject) => {
                "which program it starts is only known when it runs".into()
            }
            Subject::Command(_) => format!("a part of `{text}` is only known when it runs"),
            Subject::FileAccess(index) if analysis.accesses.get(index).is_some_and(|file| file.is_tree) => {
                format!("the tree at `{text}` may hold a path that the rule covers")
            }
            Subject::FileAccess(_) if self.file(subject).is_some_and(|file| file.is_searched) => {
                format!("the search may print lines of `{text}`. Use `rg`, or add `--exclude='.env*'`")
            }
            Subject::FileAccess(_) => format!("`{text}` may be a path that the rule covers"),
            Subject::Removal(_) => format!("it removes `{text}`, which may be a folder that the rule covers"),
            Subject::NamedHost(_) => format!("it may connect to `{text}`"),
            Subject::Host => "the URL has no host that can be read".into(),
            Subject::Call | Subject::Redirection(_) | Subject::Unseen => text,
        }
    }
}
