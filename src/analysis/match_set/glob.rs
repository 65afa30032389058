//! Wildcards in names, hosts and paths.

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use crate::analysis::automata::{ByteSet, Language};
use crate::analysis::calls::{INPUT, SOME_FOLDERS};
use crate::client::rules::{PROTECTED_FILES, PROTECTED_FOLDERS};

const IN_NAME: ByteSet = INPUT.but(&[b'/', SOME_FOLDERS]);

/// `pattern`, in which `*` is any run of `bytes`.
pub fn starred(pattern: &str, bytes: ByteSet) -> Language {
    let pieces = pattern.split('*').flat_map(|text| [Language::run(bytes), Language::text(text)]);
    Language::sequence(pieces.skip(1))
}

/// Any text within one name of a path.
pub fn any_text() -> Language {
    Language::run(IN_NAME)
}

/// One character of a name in lower case, where either case of it is in the ranges, or neither is.
pub fn class(ranges: &[(char, char)], is_negated: bool) -> Language {
    let mut class = ClassUnicode::new(ranges.iter().map(|&(low, high)| ClassUnicodeRange::new(low, high)));
    class.case_fold_simple();
    if is_negated {
        class.negate();
    }
    let never_in_a_name = [('\u{3}', '\u{1f}'), ('/', '/'), ('A', 'Z')];
    class.difference(&ClassUnicode::new(never_in_a_name.map(|(low, high)| ClassUnicodeRange::new(low, high))));
    Language::character(class.iter().map(|range| (range.start(), range.end())))
}

/// The parts that most path patterns share. Sharing them lets the automaton share their states.
pub struct Paths {
    pub any_character: Language,
    /// Any number of `/name`, none included.
    pub any_depth: Language,
    /// At least one `/name`.
    pub below: Language,
    /// The paths that no allow lets the client edit without a prompt.
    pub protected: Language,
    /// From the project's root to that of a worktree, which may be in another, or to itself.
    pub worktree: Language,
}

impl Paths {
    pub fn new() -> Self {
        let below = Language::text("/").then(Language::run(INPUT));
        let any_depth = below.clone().optional();
        let names = |names: &[&str]| Language::one_of(names.iter().copied());
        let in_folder =
            names(PROTECTED_FOLDERS).then(any_depth.clone()).or(Language::text(".config/git").then(below.clone()));
        let protected = below.clone().optional().then(Language::text("/")).then(in_folder.or(names(PROTECTED_FILES)));
        // Agents work in the client's own worktrees, where only the rest of the path counts.
        let rest = below.clone().without(protected.clone());
        let worktrees = Language::sequence([Language::run(INPUT), Language::text("/.claude/worktrees"), rest]);
        let worktree = Language::text("/.claude/worktrees/").then(Language::some(IN_NAME)).repeated();
        Self { any_character: class(&[], true), any_depth, below, protected: protected.without(worktrees), worktree }
    }

    /// A path of `matched`, or one below it. `written` shows whether an example should be a file inside.
    pub fn and_below(&self, matched: Language, written: &str) -> Language {
        let written = written.trim_end_matches(')');
        let is_folder = written.ends_with("/**") || written.ends_with(['/', '~']) || written == ".";
        matched.then(if is_folder { self.below.clone().or(Language::text("")) } else { self.any_depth.clone() })
    }

    /// Any folder. Examples use the project.
    pub fn anywhere(&self, project: &str) -> Language {
        Language::text(project).or(self.any_depth.clone())
    }
}
