//! The words that `programs.txt` may use. The build script reads this file too, and refuses any other.

use strum::EnumString;

/// What an operand or an option's value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Role {
    Text,
    /// A file whose content is not read.
    Look,
    Read,
    /// A file that is changed or removed.
    Write,
    /// A file whose mode, owner or times are changed.
    Stamp,
    Move,
    /// A file that is copied.
    Source,
    /// Where moved and copied files go.
    Target,
    /// It may hold a file's name: `@x`, `a=x`, `HEAD:x`.
    Mention,
    /// Text, or after a leading `@` a file that is read.
    AtFile,
    /// A setting's name, in any letter case, and perhaps `=value`.
    Setting,
    /// The folder to work in.
    Folder,
    /// Shell code.
    Code,
    /// Another interpreter's code.
    Inline,
    /// A sed script.
    Sed,
    /// A command, to the last word.
    Command,
    /// The same, joined and run as shell code.
    Script,
    /// Arguments for the same program again, to the last word: `yarn workspace web publish`.
    Again,
}

/// A program that needs code of its own to be followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Shell,
    Powershell,
    Cmd,
    Builtin,
    Xargs,
    Parallel,
    Find,
    Interpreter,
    Git,
}

/// How options are spelt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Style {
    /// `-ab` is `-a -b`.
    #[default]
    Letters,
    /// `-name` is one option.
    Words,
    /// The first word is a cluster that needs no dash.
    Tar,
    Cmdlet,
    /// `/s` and `/name:value`, in any case.
    Slashes,
}

/// Where a program with subcommands takes its own options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Subcommands {
    /// Before the subcommand.
    First,
    Anywhere,
}

/// A row that lists words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum List {
    /// Options that take a value only within their own word.
    Attached,
    /// Options that take a name before their value.
    Pairs,
    /// Words that may stand before the first operand.
    Verbs,
    /// Options that stand in for the first operand.
    ReplacesFirst,
    /// Switches after which every word is text.
    EndsFiles,
    /// Options that name the files to search.
    Filters,
    /// Options that name the files to leave out of a search.
    Excludes,
    /// Options whose value is split into more arguments.
    Splits,
    /// Options that take a variable out of the environment.
    Unsets,
    /// Options whose value is a URL or a host.
    Addresses,

    /// The starts of operands that name a file to write, such as `of=`.
    WritePrefixes,
    /// Git's settings whose value is a command.
    CommandSettings,
}

/// A row that says `always`, or lists the options that turn it on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Switch {
    /// Its operands are whole trees.
    Recursive,
    /// With no file, it reads the working folder.
    Searches,
    /// Its search reaches the files that git ignores.
    SeesIgnored,
    /// Its search ignores letter case.
    IgnoresCase,
    /// It makes links to its sources.
    Links,
    /// Those links are symbolic.
    SymbolicWith,
    /// Its operands are URLs or hosts.
    Fetches,
    /// Its first operand is a host.
    LogsIn,
    /// An operand may be the address of a git repository.
    Clones,
    /// It takes its paths from the pipeline.
    PipesPaths,
    /// This subcommand is also a program of its own.
    StandsAlone,
    /// It removes its operands.
    Removes,
    /// It removes from its target whatever its sources lack.
    MirrorsWith,
    /// It only says what it would remove.
    RehearsesWith,
    /// It changes what it reads.
    WritesWith,
    /// It leaves the files that it would otherwise replace, and only reads them.
    KeepsWith,
    /// It writes the file that an option names.
    ArchivesWith,
    /// It writes into its folder.
    ExtractsWith,
    /// `host:path` is on another machine.
    Remotes,
    /// Its operands are a command.
    WrapsWith,
    /// It runs and opens nothing.
    IdleWith,
    /// It runs its input as code.
    ShellWith,
    /// It empties the environment.
    ClearsWith,
    /// It prints names or numbers.
    NamesWith,
    /// It prints some of its input's lines.
    Selects,
    /// It reads its text operands.
    ReadsWith,
    /// It prints code that sets up a shell.
    SetsUp,
    /// `+name` before the subcommand picks a toolchain.
    Toolchains,
    /// Its arguments are read as those of a program with no entry.
    Unlisted,
    /// Its first operand is a verb, though the table lists no subcommands for it.
    TakesVerb,
    /// It runs a file, or a command somewhere else, which the table has no reason to follow.
    RunsScripts,
    /// In place of a subcommand it takes a project's own tool, as in `pnpm prisma generate`.
    RunsTools,
}
