//! What a line has done, by the time that a command runs, to the facts on which a rule may depend.

use crate::pattern::{Text, TextBuf};

/// A change that outlives the shell which makes it.
#[derive(Debug)]
pub struct Change {
    pub what: Changed,
    /// Where the command runs, or the checkout that it makes.
    pub folder: TextBuf,
    /// The new branch or context. `None` for a detached head.
    pub value: Option<TextBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Changed {
    Branch,
    /// `git checkout x`, which may only restore the file `x`.
    BranchOrPath,
    /// A worktree, a clone or a new repository, with its branch.
    NewCheckout,
    Remotes,
    KubeContext,
}

/// What a command gets for one variable of its environment.
pub enum Exported<'a> {
    /// Whatever the shell started with.
    Inherited,
    Unset,
    Value(&'a Text),
    /// It was assigned with no `export`, which counts only if the shell started with it.
    IfInherited(&'a Text),
}
