//! A call, taken apart into the things that rules are about.

use std::cell::OnceCell;

use serde_json::Value;

use super::Undecidable;
use super::commands::CommandView;
use super::paths::{Location, Roots};
use crate::client::tools::{self, Holds};
use crate::client::{CallContext, ToolCall};
use crate::pattern::{hole, host};
use crate::shell::{self, Access, Analysis, Dialect, FileAccess};
use crate::table::{Rule, Table};

/// What a call's inputs hold.
#[derive(Default)]
pub struct Contents {
    /// A file tool's paths are among its touches.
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
    /// The first touch.
    Path,
    Host,
}

/// One thing in a call that a deny or an ask can match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Call,
    Command(usize),
    FileAccess(usize),
    Host,
    /// Whatever else the line may run.
    Unseen,
}

pub struct Case<'t, 'c, 'p> {
    pub table: &'t Table,
    pub call: &'c ToolCall,
    pub tool: &'c str,
    pub place: &'c CallContext<'p>,
    pub contents: &'c Contents,
    pub roots: Roots<'c, 'p>,
    views: OnceCell<Vec<CommandView<'c>>>,
    locations: Vec<OnceCell<Vec<Location>>>,
}

impl Contents {
    pub fn of(call: &ToolCall, place: &CallContext<'_>, wrappers: &[String]) -> Result<Self, Undecidable> {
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
                let main = contents.add(input.holds, text, call, place, wrappers)?;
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
        place: &CallContext<'_>,
        wrappers: &[String],
    ) -> Result<Main, Undecidable> {
        let mut touch = |path, access, is_tree| {
            self.analysis.touches.push(FileAccess {
                path,
                access,
                is_tree,
                is_certain: true,
                after_failed_cd: false,
                command: None,
            });
        };
        match holds {
            Holds::Bash | Holds::PowerShell => {
                let dialect = if holds == Holds::Bash { Dialect::Bash } else { Dialect::PowerShell };
                self.analysis = shell::analyse(text, dialect, place.cwd, wrappers)
                    .map_err(|limit| Undecidable(limit.to_string()))?;
                return Ok(Main::Line(dialect));
            }
            Holds::Url => {
                self.host = Some(host::of_url(text));
                return Ok(Main::Host);
            }
            Holds::ReadPath => touch(locate(&hole::admit(text), place.cwd), Access::Read, false),
            Holds::EditedPath => touch(locate(&hole::admit(text), place.cwd), Access::Edit, false),
            Holds::SearchRoot { filter, reads_content: true } => {
                let root = locate(&hole::admit(text), place.cwd);
                let filters = shell::name_filters(&hole::admit(call.text(filter).unwrap_or_default()), true);
                touch(root.clone(), Access::Read, filters.is_empty());
                filters.iter().for_each(|glob| touch(format!("{root}/{}/{glob}", hole::BELOW), Access::Read, false));
            }
            Holds::SearchRoot { filter, reads_content: false } => {
                let root = locate(&hole::admit(text), place.cwd);
                // The pattern may lead out of the root.
                let listed: Vec<_> = shell::name_filters(&hole::admit(call.text(filter).unwrap_or_default()), false)
                    .iter()
                    .map(|glob| locate(glob, &root))
                    .collect();
                let may_climb =
                    |glob: &String| glob.get(literal_folder(glob).len()..).is_some_and(|rest| rest.contains(".."));
                let start = match listed.as_slice() {
                    [glob] if !may_climb(glob) => literal_folder(glob),
                    globs
                        if globs.iter().all(|glob| {
                            glob.strip_prefix(&root).is_some_and(|rest| rest.starts_with('/') && !rest.contains(".."))
                        }) =>
                    {
                        &root
                    }
                    _ => "/",
                };
                touch(start.to_owned(), Access::Look, false);
                listed.into_iter().for_each(|glob| touch(glob, Access::Look, false));
            }
        }
        Ok(Main::Path)
    }
}

/// Where a file tool's path is.
fn locate(path: &str, folder: &str) -> String {
    let path = path.trim();
    let below_home = ["~", "$HOME", "${HOME}", "%USERPROFILE%"].iter().find_map(|home| path.strip_prefix(home));
    match below_home.filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\'])) {
        Some(rest) => format!("{}{}", hole::HOME, rest.replace('\\', "/")),
        None if shell::is_absolute(path) => path.to_owned(),
        None => [folder, "/", path].concat(),
    }
}

/// The deepest folder of `path` that has no hole, or all of it.
pub fn literal_folder(path: &str) -> &str {
    let Some(start) = path.find(hole::is_hole).and_then(|at| path.get(..at)) else { return path };
    start.get(..start.rfind(['/', '\\']).map_or(0, |at| at.max(1))).unwrap_or_default()
}

impl<'t, 'c, 'p> Case<'t, 'c, 'p> {
    pub fn new(table: &'t Table, call: &'c ToolCall, place: &'c CallContext<'p>, contents: &'c Contents) -> Self {
        let locations = contents.analysis.touches.iter().map(|_| OnceCell::new()).collect();
        let (tool, roots) = (tools::canonical(&call.tool_name), Roots::new(place));
        Self { table, call, tool, place, contents, roots, views: OnceCell::new(), locations }
    }

    /// The table's rules, less those that are waived today.
    pub fn rules(&self) -> impl Iterator<Item = &'t Rule> + use<'t> {
        let today = self.place.today;
        self.table.rules.iter().filter(move |rule| rule.status().mode_on(today).is_some())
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

    /// Each place that a touch may mean: one for each home, and both ends of a symlink.
    pub fn locations(&self, index: usize) -> &[Location] {
        let both = self.locations.get(index).zip(self.contents.analysis.touches.get(index));
        both.map_or(&[], |(locations, touch)| locations.get_or_init(|| Location::all(&touch.path, self.place)))
    }

    pub fn describe(&self, subject: Subject) -> String {
        let analysis = &self.contents.analysis;
        let text = match subject {
            Subject::Call => Some(self.tool.to_owned()),
            Subject::Command(index) => analysis.commands.get(index).map(|command| command.words.join(" ")),
            Subject::FileAccess(index) => analysis.touches.get(index).map(|touch| touch.path.replace("/./", "/")),
            Subject::Host => self.contents.host.clone().flatten(),
            Subject::Unseen => analysis.doubt.clone(),
        };
        hole::show(&text.unwrap_or_default())
    }

    pub fn why_unsure(&self, subject: Subject) -> String {
        let (analysis, text) = (&self.contents.analysis, self.describe(subject));
        match subject {
            Subject::Command(index) if analysis.commands.get(index).is_some_and(|command| !command.is_certain) => {
                format!("it may run `{text}`, in code that is more than plain commands")
            }
            Subject::Command(_) => format!("a part of `{text}` is only known when it runs"),
            Subject::FileAccess(index) if analysis.touches.get(index).is_some_and(|touch| touch.is_tree) => {
                format!("the tree at `{text}` may hold a path that the rule covers")
            }
            Subject::FileAccess(_) => format!("`{text}` may be a path that the rule covers"),
            Subject::Host => "the URL has no host that can be read".into(),
            Subject::Call | Subject::Unseen => text,
        }
    }
}
