//! A shell line, reduced to what decides which commands run and with which words.
//!
//! Offsets are into the text that was read. Within backticks or a heredoc, that is their content.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use super::{Unreadable, powershell};

#[derive(Debug)]
pub struct Script {
    /// After a fault, the statements that come whole before it. A shell may run those first.
    pub body: Node,
    pub fault: Option<Unreadable>,
    /// Where each `&&`, `||`, `|` and `|&` stands, outside substitutions.
    pub operators: Vec<Range<usize>>,
    /// Where the last token ends. Only blanks, comments and the bodies of heredocs follow it.
    pub end: usize,
}

impl Script {
    pub fn into_body(self) -> Result<Node, Unreadable> {
        self.fault.map_or(Ok(self.body), Err)
    }
}

#[derive(Debug)]
pub enum Node {
    Simple(Simple),
    Sequence(Vec<Node>),
    /// `a && b || c`
    List(Box<Node>, Vec<(RunsOn, Node)>),
    Pipeline(Vec<Node>),
    /// What it changes is lost when it ends.
    Subshell(Box<Node>),
    /// `{ a; b; }`
    Group(Box<Node>),
    /// It runs beside the shell, which can write to its input.
    Coprocess(Box<Node>),
    Not(Box<Node>),
    Timed {
        /// `time` and its options, as written, with the blanks after them.
        keyword: String,
        body: Box<Node>,
    },
    /// Each condition with its branch, then the `else` branch.
    If(Vec<(Node, Node)>, Option<Box<Node>>),
    /// Any of them may run, in order: the arms of a `case`.
    Choice(Vec<Node>),
    /// Runs once or more.
    Repeat(Box<Node>),
    /// With no words, it goes through the positional parameters.
    For {
        variable: String,
        words: Option<Vec<Word>>,
        body: Box<Node>,
    },
    Function {
        name: String,
        body: Rc<Node>,
    },
    Redirected(Vec<Redirect>, Box<Node>),
    /// `[[ … ]]`, whose parts are expanded and not run.
    Test {
        written: String,
        parts: Vec<Part>,
    },
    /// Other text that is expanded and not run: `(( … ))`, a `case` pattern.
    Expansion(Vec<Part>),
    PowerShell(Box<powershell::Statement>),
}

impl Node {
    pub(super) fn repeat_while(condition: Self, body: Self) -> Self {
        Self::Repeat(Self::If(vec![(condition, body)], None).into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunsOn {
    Success,
    Failure,
}

#[derive(Debug, Default)]
pub struct Simple {
    pub written: String,
    pub start: usize,
    pub assignments: Vec<Word>,
    pub words: Vec<Word>,
    pub redirects: Vec<Redirect>,
}

#[derive(Debug)]
pub struct Redirect {
    pub span: Range<usize>,
    pub descriptor: Option<i32>,
    pub flow: Flow,
    pub target: Vec<Part>,
    /// The word after the operator.
    pub written_target: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Read,
    Write,
    Append,
    ReadWrite,
    /// `<&`
    CopyInput,
    /// `>&`, which writes a file where its target is not a descriptor.
    CopyOutput,
    /// A heredoc or a here-string: the target is the input itself.
    Text,
}

#[derive(Clone, Debug)]
pub struct Word {
    pub written: String,
    pub start: usize,
    pub parts: Vec<Part>,
}

impl Word {
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.written.len()
    }
}

#[derive(Clone, Debug)]
pub enum Part {
    /// Unquoted text, in which braces, wildcards and a tilde are live.
    Bare(String),
    /// Quoted or escaped text.
    Literal(String),
    /// `$'…'`, with its escapes decoded.
    Decoded(String),
    /// Within double quotes.
    Quoted(Rc<[Part]>),
    Heredoc(Rc<Heredoc>),
    Parameter(Rc<Parameter>),
    Substitution(Rc<Node>),
    /// `<(…)`, or `>(…)` where it is fed.
    Process {
        body: Rc<Node>,
        is_fed: bool,
    },
    Arithmetic(Rc<[Part]>),
    /// The `(a b)` of an assignment.
    Array(Rc<[Word]>),
}

#[derive(Debug)]
pub struct Heredoc {
    /// Its delimiter has no quotes, so its body is expanded.
    pub expands: bool,
    /// Set at the end of the line that names it, which is where it starts.
    pub(super) body: OnceCell<Vec<Part>>,
}

impl Heredoc {
    pub fn parts(&self) -> &[Part] {
        self.body.get().map_or(&[], Vec::as_slice)
    }
}

/// `$name` or `${…}`.
#[derive(Debug, Default)]
pub struct Parameter {
    pub is_braced: bool,
    /// `#` or `!` before the name.
    pub prefix: Option<char>,
    pub name: String,
    pub subscript: Option<Vec<Part>>,
    /// Such as `:-` or `##`; empty where there is none.
    pub operator: &'static str,
    pub operand: Vec<Part>,
    /// In zsh: what stands in the brackets of `${(j:,:)name}`, then any of `=~^+`.
    pub flags: String,
    /// In zsh: such as `:t:r`. Any expansions in them are in `operand` too.
    pub modifiers: String,
    /// In zsh: the expansion in place of the name, as in `${${x}%y}`.
    pub inner: Option<Vec<Part>>,
}

pub fn is_name(text: &str) -> bool {
    text.bytes().next().is_some_and(|first| !first.is_ascii_digit()) && name_length(text) == text.len()
}

/// How many bytes at the start of `text` could belong to a variable's name.
pub fn name_length(text: &str) -> usize {
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

/// Whether a word starts as an assignment does: `a=`, `a+=` or `a[…]=`.
pub fn is_assignment(word: &str) -> bool {
    word.split_at_checked(name_length(word)).is_some_and(|(name, rest)| {
        is_name(name)
            && (rest.starts_with('=') || rest.starts_with("+=") || rest.starts_with('[') && rest.contains('='))
    })
}
