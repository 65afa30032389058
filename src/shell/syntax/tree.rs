//! A shell line, reduced to what decides which commands run and with which words.

use std::rc::Rc;

#[derive(Debug)]
pub enum Node {
    Simple(Simple),
    Sequence(Vec<Node>),
    /// `a && b || c`
    List(Box<Node>, Vec<(RunsOn, Node)>),
    Pipeline(Vec<Node>),
    /// What it changes is lost when it ends.
    Subshell(Box<Node>),
    Not(Box<Node>),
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
    /// Text that is expanded and not run: `[[ … ]]`, `(( … ))`, a `case` pattern.
    Expansion(Vec<Part>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunsOn {
    Success,
    Failure,
}

#[derive(Debug, Default)]
pub struct Simple {
    pub assignments: Vec<Word>,
    pub words: Vec<Word>,
    pub redirects: Vec<Redirect>,
}

#[derive(Debug)]
pub struct Redirect {
    pub descriptor: Option<i32>,
    pub flow: Flow,
    pub target: Vec<Part>,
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

#[derive(Debug)]
pub struct Word {
    pub written: String,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug)]
pub enum Part {
    /// Unquoted text, in which braces, wildcards and a tilde are live.
    Bare(String),
    /// Quoted or escaped text.
    Literal(String),
    /// Within double quotes or a heredoc.
    Quoted(Rc<[Part]>),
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

/// `$name` or `${…}`.
#[derive(Debug, Default)]
pub struct Parameter {
    /// `#` or `!` before the name.
    pub prefix: Option<char>,
    pub name: String,
    pub subscript: Option<Vec<Part>>,
    /// Such as `:-` or `##`; empty where there is none.
    pub operator: &'static str,
    pub operand: Vec<Part>,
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
