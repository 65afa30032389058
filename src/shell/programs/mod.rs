//! What programs take: the table in `programs.txt`, whose header gives its format.

mod index;

use index::Row;

/// One entry.
#[derive(Clone, Copy, Debug, Default)]
pub struct Program {
    rows: &'static [Row],
}

/// What an operand or an option's value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Text,
    Look,
    Read,
    Write,
    Stamp,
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
    index::find(name).map(|rows| Program { rows })
}

/// Every name in the table, with its entry.
pub fn all() -> impl Iterator<Item = (&'static str, Program)> {
    index::all().map(|(name, rows)| (name, Program { rows }))
}

impl Program {
    /// The words of every row with this key.
    pub fn words(self, key: &'static str) -> impl Iterator<Item = &'static str> {
        self.rows.iter().filter(move |row| row.has_key(key)).flat_map(Row::words)
    }

    pub fn has(self, key: &'static str, word: &str) -> bool {
        self.words(key).any(|listed| listed == word)
    }

    /// Every listed option, with the role of its value if it takes one.
    pub fn options(self) -> impl Iterator<Item = (&'static str, Option<Role>)> {
        self.rows.iter().flat_map(|row| {
            let role = row.key().parse().ok();
            row.words().filter(|word| word.starts_with('-')).map(move |option| (option, role))
        })
    }

    /// `None` for an option that is not listed, and `Some(None)` for one that takes no value.
    pub fn option(self, name: &str) -> Option<Option<Role>> {
        let rows = self.rows.iter().filter(|row| name.starts_with('-') && row.words().any(|word| word == name));
        rows.map(|row| row.key().parse().ok()).max_by_key(Option::is_some)
    }

    pub fn operand_roles(self) -> Vec<Role> {
        self.words("operands").filter_map(|role| role.parse().ok()).collect()
    }

    pub fn is(self, other: Self) -> bool {
        std::ptr::eq(self.rows, other.rows)
    }

    pub fn is_wrapper(self) -> bool {
        self.words("operands").any(|role| matches!(role, "command" | "script"))
    }
}
