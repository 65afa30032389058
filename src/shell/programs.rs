//! What programs take: the table in `programs.txt`, whose header gives its format.
//!
//! The table is searched in place, so it costs nothing to load.

use memchr::memmem;

static TABLE: &str = include_str!("programs.txt");

/// One entry. The default one describes a program of which nothing is known.
#[derive(Clone, Copy, Debug, Default)]
pub struct Program {
    lines: &'static str,
}

/// What an operand or an option's value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Text,
    Look,
    Read,
    Write,
    Move,
    Source,
    Target,
    Mention,
    Folder,
    Code,
    Inline,
    Command,
    Script,
}

/// The entry for a program, or for a subcommand written `git/push`.
pub fn find(name: &str) -> Option<Program> {
    if name.len() > 64 || name.contains([' ', '\n']) {
        return None;
    }
    let key = [" ", name, " "].concat();
    memmem::find_iter(TABLE.as_bytes(), &key).find_map(|at| {
        let before =
            TABLE.get(..at).filter(|before| before.rsplit('\n').next().is_some_and(|line| line.starts_with('[')))?;
        let entry = TABLE.get(memmem::rfind(before.as_bytes(), b"\n\n")? + 2..)?;
        Some(Program { lines: entry.get(..memmem::find(entry.as_bytes(), b"\n\n").unwrap_or(entry.len()))? })
    })
}

/// Every name in the table, with its entry.
pub fn all() -> impl Iterator<Item = (&'static str, Program)> {
    TABLE.split("\n\n").filter(|lines| lines.starts_with('[')).flat_map(|lines| {
        let names = lines.lines().filter_map(|line| line.strip_prefix("[ ")?.strip_suffix(" ]"));
        names.flat_map(|names| names.split(' ')).map(move |name| (name, Program { lines }))
    })
}

impl Program {
    fn rows(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.lines.split('\n').filter_map(|line| line.split_once(' ')).filter(|(key, _)| *key != "[")
    }

    /// The words of every row with this key.
    pub fn words(self, key: &'static str) -> impl Iterator<Item = &'static str> {
        self.rows().filter(move |(row, _)| *row == key).flat_map(|(_, words)| words.split(' '))
    }

    pub fn has(self, key: &'static str, word: &str) -> bool {
        self.words(key).any(|listed| listed == word)
    }

    /// Every listed option, with the role of its value if it takes one.
    pub fn options(self) -> impl Iterator<Item = (&'static str, Option<Role>)> {
        self.rows().flat_map(|(key, words)| {
            let role = key.parse().ok();
            words.split(' ').filter(|word| word.starts_with('-')).map(move |option| (option, role))
        })
    }

    /// `None` for an option that is not listed, and `Some(None)` for one that takes no value.
    pub fn option(self, name: &str) -> Option<Option<Role>> {
        self.lines.contains(name).then(|| {
            self.options().filter(|(option, _)| *option == name).map(|(_, role)| role).max_by_key(Option::is_some)
        })?
    }

    pub fn operand_roles(self) -> Vec<Role> {
        self.words("operands").filter_map(|role| role.parse().ok()).collect()
    }

    pub fn is(self, other: Self) -> bool {
        std::ptr::eq(self.lines, other.lines)
    }

    pub fn is_wrapper(self) -> bool {
        self.has("operands", "command") || self.has("operands", "script")
    }
}
