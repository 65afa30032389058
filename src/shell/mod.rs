//! What a shell line would run and touch. The only module that knows the parser.
//!
//! A line is parsed (`syntax`), then followed as its shell would run it (`eval`),
//! with what is not known kept as [holes](crate::pattern::Hole). Each command that it reaches is looked up in
//! a table of programs (`programs`) to find the commands that it starts in turn (`launch`) and the files
//! that it names (`operands`).

mod budget;
mod cmdlet;
mod escapes;
mod eval;
pub mod programs;
mod scope;
pub mod syntax;

pub use cmdlet::{as_cmdlet, is_cmdlet};
pub use eval::arguments::{Argument, Arguments, program_of};
pub use eval::builtins::INERT;
pub use eval::state::State;
pub use eval::words::name_filters;
pub use scope::{Change, Changed, Exported};
pub use syntax::Unreadable;

use std::ops::Range;

use crate::pattern::{Hole, Text, TextBuf, drive, text};
use budget::Budget;
use eval::walk::Walker;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Bash,
    Zsh,
    PowerShell,
}

/// Everything that a line may do, on any of its branches.
#[derive(Default)]
pub struct Analysis {
    /// The line's own simple commands, which is what an allow must cover.
    pub written: Vec<WrittenCommand>,
    /// Those, expanded, and all that they start.
    pub commands: Vec<Command>,
    pub accesses: Vec<FileAccess>,
    /// The files that the shell itself opens: to write, or to read where no program is given them.
    pub redirections: Vec<FileAccess>,
    /// The trees that are removed.
    pub removals: Vec<FileAccess>,
    pub hosts: Vec<NamedHost>,
    /// In the order of the line.
    pub changes: Vec<Change>,
    /// Why the line may run something that is not in `commands`.
    pub doubt: Option<String>,
    /// The line itself does not parse, so `written` is not all of it.
    pub is_unreadable: bool,
    /// Some of it was left unread as [`Unreadable::Ambiguous`], which no other shell's reading settles.
    is_ambiguous: bool,
}

impl Analysis {
    /// Adds all that another reading of the same line finds.
    fn append(&mut self, mut other: Self) {
        let places =
            other.written.iter_mut().map(|it| &mut it.command).chain(other.hosts.iter_mut().map(|it| &mut it.command));
        let files = other.accesses.iter_mut().chain(&mut other.removals).map(|it| &mut it.command);
        places.chain(files).flatten().for_each(|place| *place += self.commands.len());
        for command in &mut other.commands {
            command.changes_before =
                command.changes_before.start + self.changes.len()..command.changes_before.end + self.changes.len();
            command.accesses_before =
                command.accesses_before.start + self.accesses.len()..command.accesses_before.end + self.accesses.len();
        }
        self.written.extend(other.written);
        self.commands.extend(other.commands);
        self.accesses.extend(other.accesses);
        self.redirections.extend(other.redirections);
        self.removals.extend(other.removals);
        self.hosts.extend(other.hosts);
        self.changes.extend(other.changes);
    }
}

#[derive(Debug, PartialEq)]
pub struct WrittenCommand {
    /// With their quotes and leading assignments, without redirections.
    pub words: Vec<String>,
    /// It does nothing that a rule needs to grant.
    pub is_inert: bool,
    /// Its place in [`Analysis::commands`].
    pub command: Option<usize>,
}

pub struct Command {
    /// Never empty.
    pub words: Vec<TextBuf>,
    /// It is a wrapper, and the next command is the one that it runs.
    pub wraps: bool,
    /// False where the words are only a guess at what runs.
    pub is_certain: bool,
    pub dialect: Dialect,
    /// The shell that starts it, in the folder that it works in.
    pub shell: State,
    /// Which of [`Analysis::changes`] and [`Analysis::accesses`] come before it.
    pub changes_before: Range<usize>,
    pub accesses_before: Range<usize>,
}

/// A host that a command connects to.
pub struct NamedHost {
    pub host: String,
    pub is_certain: bool,
    pub command: Option<usize>,
}

/// A path that a command or a redirection names.
#[derive(Debug, PartialEq, Eq)]
pub struct FileAccess {
    /// Absolute, or starting with [`Hole::Home`] or an unknown stretch. `..` is not resolved.
    pub path: TextBuf,
    pub access: Access,
    /// All that is below it is read or changed too.
    pub is_tree: bool,
    pub is_certain: bool,
    /// The line does not name it. A search would print from it, if it is there.
    pub is_searched: bool,
    /// It is in this folder only if a `cd` fails.
    pub after_failed_cd: bool,
    /// The place in [`Analysis::commands`] of the command whose operand it is.
    pub command: Option<usize>,
}

impl FileAccess {
    /// One that a file tool makes.
    pub fn of_tool(path: TextBuf, access: Access, is_tree: bool) -> Self {
        Self { path, access, is_tree, is_certain: true, is_searched: false, after_failed_cd: false, command: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Its name, size or listing is read, and not its content.
    Look,
    Read,
    Edit,
}

/// The line is past a limit.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct TooComplex(&'static str);

/// `wrappers` are a profile's own, such as `mise exec --`.
pub fn analyse(line: &str, dialect: Dialect, cwd: &str, wrappers: &[String]) -> Result<Analysis, TooComplex> {
    let read = |shell, grammar| {
        let budget = Budget::for_line(line);
        let mut walker = Walker::new(&budget, wrappers);
        walker.dialect = shell;
        walker.line(Text::new(line), grammar, State::in_folder(Text::new(cwd)));
        match budget.check() {
            Err(Unreadable::Limit(why)) => Err(TooComplex(why)),
            _ => Ok(walker.found),
        }
    };
    let found = read(dialect, dialect)?;
    // Git Bash is the only POSIX shell that the client uses on Windows.
    if dialect == Dialect::Bash && !drive::is_rooted(cwd) {
        eval::zsh::add_reading(line, found, read)
    } else {
        Ok(found)
    }
}

/// [`program_of`] a word that is wholly known.
pub fn program_name(word: &str) -> String {
    program_of(Text::new(word)).to_string()
}

/// Whether a path does not depend on the working folder, on Unix or on Windows.
pub fn is_absolute(path: &Text) -> bool {
    path.starts_with(['/', '\\']) || path.starts_with(Hole::Home) || drive::is_rooted(path.known_start())
}

/// Where `path` is, seen from `folder`.
pub fn locate(path: &Text, folder: &Text) -> TextBuf {
    if is_absolute(path) || path.starts_with(Hole::UNKNOWN) {
        path.to_owned()
    } else if drive::is_rooted(folder.known_start()) {
        // It is shown to the user, so it has one kind of separator.
        text![folder, "/", path].replace('\\', "/")
    } else {
        text![folder, "/", path]
    }
}

/// The names in a located path, with `.` and `..` resolved as if it held no link.
pub fn segments(path: &Text) -> Vec<&Text> {
    let mut names = Vec::new();
    for name in path.split(['/', '\\']).filter(|name| !name.is_one_of(&["", "."])) {
        if name == ".." {
            names.pop();
        } else {
            names.push(name);
        }
    }
    names
}

/// Whether it is `host:path`, for a program that takes such paths.
fn is_remote(path: &Text) -> bool {
    !is_absolute(path) && path.before('/').contains(':')
}
