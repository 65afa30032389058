//! What programs take: `programs.txt`, which the build script checks and turns into static data.

mod keys;

pub use keys::{Kind, List, Role, Style, Subcommands, Switch};

static PROGRAMS: phf::Map<&str, &Program> = include!(concat!(env!("OUT_DIR"), "/programs.rs"));

/// One entry.
#[derive(Debug)]
pub struct Program {
    pub kind: Option<Kind>,
    pub style: Style,
    pub subcommands: Option<Subcommands>,
    /// The usual name of this subcommand, or of this PowerShell alias.
    pub like: Option<&'static str>,
    /// The program under which its subcommands are listed.
    pub shares: Option<&'static str>,
    /// The operands' roles in order. The last repeats.
    pub operands: &'static [Role],
    /// The role of the last of several operands.
    pub last: Option<Role>,
    /// Each listed option, with the role of its value if it takes one.
    pub options: &'static [(&'static str, Option<Role>)],
    lists: &'static [(List, &'static str)],
    /// With no option, the switch is always on.
    switches: &'static [(Switch, Option<&'static str>)],
    runs: &'static [&'static str],
}

/// The entry for a program, or for a subcommand written `git/push`.
pub fn find(name: &str) -> Option<&'static Program> {
    PROGRAMS.get(name).copied()
}

/// The same for a program that may have its version in its name, as `python3.12` has.
pub fn find_versioned(name: &str) -> Option<&'static Program> {
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    // `cmd2` is no version of Windows's shell.
    if unversioned == name || unversioned == "cmd" { find(name) } else { find(name).or_else(|| find(unversioned)) }
}

/// What is assumed of a program with no entry.
pub fn unlisted() -> &'static Program {
    find("*").unwrap_or(&Program::EMPTY)
}

/// The same for a cmdlet. Every cmdlet takes its parameters.
pub fn any_cmdlet() -> &'static Program {
    find("*-*").unwrap_or(&Program::EMPTY)
}

/// Every name in the table, with its entry.
pub fn all() -> impl Iterator<Item = (&'static str, &'static Program)> {
    PROGRAMS.entries().map(|(name, program)| (*name, *program))
}

impl Role {
    pub fn takes_the_rest(self) -> bool {
        matches!(self, Self::Command | Self::Script | Self::Again)
    }
}

impl Program {
    pub const EMPTY: Self = Self {
        kind: None,
        style: Style::Letters,
        subcommands: None,
        like: None,
        shares: None,
        operands: &[],
        last: None,
        options: &[],
        lists: &[],
        switches: &[],
        runs: &[],
    };

    pub fn words(&self, list: List) -> impl Iterator<Item = &'static str> + use<> {
        self.lists.iter().filter(move |(key, _)| *key == list).map(|(_, word)| *word)
    }

    pub fn has(&self, list: List, word: &str) -> bool {
        self.words(list).any(|listed| listed == word)
    }

    /// `is_given` says whether the command has an option.
    pub fn is_on(&self, switch: Switch, is_given: impl Fn(&str) -> bool) -> bool {
        self.switches.iter().any(|&(key, option)| key == switch && option.is_none_or(&is_given))
    }

    pub fn is_always(&self, switch: Switch) -> bool {
        self.is_on(switch, |_| false)
    }

    /// `None` for an option that is not listed, and `Some(None)` for one that takes no value.
    pub fn option(&self, name: &str) -> Option<Option<Role>> {
        self.options.iter().find(|(option, _)| *option == name).map(|&(_, role)| role)
    }

    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }

    pub fn is_wrapper(&self) -> bool {
        self.operands.iter().any(|role| matches!(role, Role::Command | Role::Script))
    }

    /// If its job is to run what it is handed: each run of words that can stand between its name and that.
    pub fn ways_to_run_anything(&self) -> Vec<String> {
        let code = self.operands.iter().position(|role| matches!(role, Role::Command | Role::Script | Role::Code));
        let mut ways = Vec::from_iter(code.map(|operands_before| vec!["5"; operands_before].join(" ")));
        if self.kind == Some(Kind::Interpreter) || self.is_always(Switch::ShellWith) {
            let code_options = self.options.iter().filter(|(_, role)| matches!(role, Some(Role::Code | Role::Inline)));
            ways.extend(code_options.map(|&(option, _)| option.into()));
        }
        ways.extend(self.runs.iter().map(|&way| way.into()));
        ways
    }
}
