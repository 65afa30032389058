//! What PowerShell has that the POSIX shells lack. Its control flow is made of the same [`Node`]s as theirs:
//! `if` is `If`, `switch` and `try` are `Choice`, the other loops are `Repeat`, and `&&` is `List`.

use std::rc::Rc;

use crate::shell::syntax::Node;

#[derive(Debug)]
pub enum Statement {
    /// One stage or more.
    Pipeline(Vec<Stage>),
    Assignment {
        target: Expression,
        /// `=`, `+=` and so on.
        operator: &'static str,
        value: Node,
    },
    /// `foreach`, and `switch` with the variable `_`.
    ForEach { variable: String, items: Node, body: Node },
    /// `param(…)` or `function f(…)`, first in its body: each name, with its default.
    Parameters(Vec<(String, Option<Expression>)>),
    /// `return`, `exit`, `throw`, `break` or `continue`.
    Jump(Option<Node>),
}

#[derive(Debug)]
pub struct Stage {
    pub action: Action,
    /// The files of `>`, `>>`, `2>` and `*>`.
    pub outputs: Vec<Expression>,
}

#[derive(Debug)]
pub enum Action {
    /// The first word is what is run. A leading `&` or `.` is not among the words.
    Command {
        words: Vec<Word>,
        is_invoked: bool,
    },
    Expression(Expression),
}

#[derive(Debug)]
pub struct Word {
    pub written: String,
    pub value: Expression,
}

#[derive(Debug)]
pub enum Expression {
    /// An unquoted word, a parameter or a number, with plain dashes and its escapes decoded.
    Bare(String),
    /// Quoted text.
    Literal(String),
    /// Pieces that make one string: `"a$b"`, `$HOME\x`, `-Path:$p`.
    Joined(Vec<Expression>),
    /// In lower case, with its drive or scope: `env:path`, `_`.
    Variable(String),
    /// `@name`
    Splat(String),
    /// `a, b`
    List(Vec<Expression>),
    /// `@{ key = value }`
    Table(Vec<(Expression, Node)>),
    /// `( … )` and `$( … )`
    Nested(Box<Node>),
    /// `@( … )`
    Array(Box<Node>),
    /// `{ … }`
    Block(Rc<Node>),
    /// `[IO.File]`, in lower case and without its brackets.
    Type(String),
    /// `[string]$x`
    Cast(String, Box<Expression>),
    /// `$x.Name`, `$x.Trim()` and `[IO.File]::Delete($x)`.
    Member {
        target: Box<Expression>,
        name: Box<Expression>,
        arguments: Option<Vec<Expression>>,
    },
    Index(Box<Expression>, Box<Expression>),
    /// Any other operator, in lower case, with its one, two or three operands: `+`, `-join`, `-f`, `++`, `?`.
    Operator(String, Vec<Expression>),
}
