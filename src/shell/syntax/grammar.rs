//! Turns the parser's tree into a [`Node`], and checks the parser as it goes.
//!
//! Every word is read again from the line, and must end where the parser says. Whatever lies between the
//! words must be an operator, a keyword or a comment. So the parser cannot drop a command unnoticed.

use std::ops::Range;

use shuck_ast as ast;

use super::word::{Context, Reader};
use super::{Flow, Node, Part, Redirect, RunsOn, Simple, Word, is_assignment};
use super::{heredoc, parse, plain};
use crate::shell::Unreadable;
use crate::shell::budget::Budget;

/// What parsing one byte costs, in the budget's units.
const PARSE_WORK: usize = 8;
/// What starting the parser costs.
const START_WORK: usize = 256;

pub const KEYWORDS: [&str; 22] = [
    "if", "then", "elif", "else", "fi", "for", "select", "in", "while", "until", "do", "done", "case", "esac",
    "function", "time", "coproc", "!", "{", "}", "[[", "]]",
];

pub fn read(text: &str, budget: &Budget) -> Result<Node, Unreadable> {
    Ok(read_script(text, budget)?.0)
}

/// Reads text that a `)` follows, which must therefore not end inside a comment, a heredoc or an escape.
pub fn read_closed(text: &str, budget: &Budget) -> Result<Node, Unreadable> {
    match read_script(text, budget)? {
        (node, false) if !heredoc::is_continued(text) => Ok(node),
        _ => Err(Unreadable::Syntax("a substitution is not closed".into())),
    }
}

fn read_script(text: &str, budget: &Budget) -> Result<(Node, bool), Unreadable> {
    budget.spend(START_WORK + text.len() * PARSE_WORK)?;
    if let Some(script) = plain::read(text, budget) {
        return Ok(script);
    }
    let _level = budget.descend()?;
    let file = parse::parse(&parse::with_few_substitutions(text)).inspect_err(|error| {
        if let Unreadable::Limit(why) = error {
            budget.give_up(why);
        }
    })?;
    let mut lowering = Lowering { text, budget, covered: Vec::new(), ends_open: false, rejoined: None };
    let node = lowering.sequence(&file.body);
    if let Some(rejoined) = lowering.rejoined {
        return read_script(&rejoined, budget);
    }
    let node = node?;
    lowering.check_gaps()?;
    Ok((node, lowering.ends_open))
}

fn misread<T>() -> Result<T, Unreadable> {
    Err(Unreadable::Syntax("the line can be read in more than one way".into()))
}

fn range(span: ast::Span) -> Range<usize> {
    span.start.offset()..span.end.offset()
}

struct Lowering<'a> {
    text: &'a str,
    budget: &'a Budget,
    covered: Vec<Range<usize>>,
    ends_open: bool,
    /// The line with one heredoc's continued lines joined, where the parser mistook that heredoc's end.
    rejoined: Option<String>,
}

impl Lowering<'_> {
    fn sequence(&mut self, sequence: &ast::StmtSeq) -> Result<Node, Unreadable> {
        Ok(Node::Sequence(sequence.stmts.iter().map(|stmt| self.statement(stmt)).collect::<Result<_, _>>()?))
    }

    fn statement(&mut self, stmt: &ast::Stmt) -> Result<Node, Unreadable> {
        let _level = self.budget.descend()?;
        let redirects = stmt.redirects.iter().map(|redirect| self.redirect(redirect)).collect::<Result<Vec<_>, _>>()?;
        let mut node = match self.command(&stmt.command)? {
            Node::Simple(simple) if simple.redirects.is_empty() => Node::Simple(Simple { redirects, ..simple }),
            node if redirects.is_empty() => node,
            node => Node::Redirected(redirects, node.into()),
        };
        if stmt.negated {
            node = Node::Not(node.into());
        }
        if matches!(stmt.terminator, Some(ast::StmtTerminator::Background(_))) {
            node = Node::Subshell(node.into());
        }
        Ok(node)
    }

    fn command(&mut self, command: &ast::Command) -> Result<Node, Unreadable> {
        use ast::BuiltinCommand::{Break, Continue, Exit, Return};
        match command {
            ast::Command::Simple(simple) => {
                let words = [&simple.name].into_iter().chain(&simple.args).filter(|word| !range(word.span).is_empty());
                let text = self.text;
                let words = words.filter(|word| !is_descriptor_prefix(text, range(word.span)));
                let words = words.map(|word| self.word(word)).collect::<Result<Vec<_>, _>>()?;
                // Unless extended globs are on, `!(` is a negated subshell. A continued line can hide an assignment.
                let misleads = |word: &str| {
                    word.starts_with("!(") || word.contains('\n') && is_assignment(&word.replace("\\\n", ""))
                };
                if words.first().is_some_and(|word| misleads(&word.written)) {
                    return misread();
                }
                self.simple(&simple.assignments, words)
            }
            ast::Command::Builtin(builtin) => {
                let (name, first, more, assignments) = match builtin {
                    Break(it) => ("break", &it.depth, &it.extra_args, &it.assignments),
                    Continue(it) => ("continue", &it.depth, &it.extra_args, &it.assignments),
                    Return(it) => ("return", &it.code, &it.extra_args, &it.assignments),
                    Exit(it) => ("exit", &it.code, &it.extra_args, &it.assignments),
                };
                let name = Word { written: name.into(), parts: vec![Part::Bare(name.into())] };
                let words = [Ok(name)].into_iter().chain(first.iter().chain(more).map(|word| self.word(word)));
                let words = words.collect::<Result<_, _>>()?;
                self.simple(assignments, words)
            }
            ast::Command::Decl(declaration) => {
                let mut words = vec![self.read(range(declaration.variant_span), &[], Context::Word)?];
                for operand in &declaration.operands {
                    words.push(match operand {
                        ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => self.word(word)?,
                        ast::DeclOperand::Name(name) => self.read(range(name.span), &[], Context::Word)?,
                        ast::DeclOperand::Assignment(assignment) => self.assignment(assignment)?,
                    });
                }
                self.simple(&declaration.assignments, words)
            }
            ast::Command::Binary(binary) => self.chain(binary),
            ast::Command::Compound(compound) => self.compound(compound),
            ast::Command::Function(function) => {
                let [entry] = function.header.entries.as_slice() else { return misread() };
                let name = self.word(&entry.word)?.written;
                Ok(Node::Function { name, body: self.statement(&function.body)?.into() })
            }
            ast::Command::AnonymousFunction(_) => misread(),
        }
    }

    fn simple(&mut self, assignments: &[ast::Assignment], words: Vec<Word>) -> Result<Node, Unreadable> {
        let assignments = assignments.iter().map(|it| self.assignment(it)).collect::<Result<_, _>>()?;
        Ok(Node::Simple(Simple { assignments, words, redirects: Vec::new() }))
    }

    /// The parser nests a chain to the left; a long one must not count as deep.
    fn chain(&mut self, mut binary: &ast::BinaryCommand) -> Result<Node, Unreadable> {
        let is_pipe = |op| matches!(op, ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll);
        let mut links = vec![binary];
        while let ast::Command::Binary(left) = &binary.left.command
            && is_pipe(left.op) == is_pipe(binary.op)
            && !binary.left.negated
            && binary.left.redirects.is_empty()
        {
            binary = left;
            links.push(left);
        }
        let first = self.statement(&binary.left)?;
        let rest = links.iter().rev().map(|link| {
            let runs_on = if matches!(link.op, ast::BinaryOp::Or) { RunsOn::Failure } else { RunsOn::Success };
            Ok((runs_on, self.statement(&link.right)?))
        });
        let rest = rest.collect::<Result<Vec<_>, _>>()?;
        Ok(if is_pipe(binary.op) {
            Node::Pipeline([first].into_iter().chain(rest.into_iter().map(|(_, stage)| stage)).collect())
        } else {
            Node::List(first.into(), rest)
        })
    }

    fn compound(&mut self, compound: &ast::CompoundCommand) -> Result<Node, Unreadable> {
        use ast::CompoundCommand as Is;
        let repeat = |condition, body| Node::Repeat(Node::If(vec![(condition, body)], None).into());
        Ok(match compound {
            Is::If(it) => {
                let mut branches = vec![(self.sequence(&it.condition)?, self.sequence(&it.then_branch)?)];
                for (condition, branch) in &it.elif_branches {
                    branches.push((self.sequence(condition)?, self.sequence(branch)?));
                }
                Node::If(branches, it.else_branch.as_ref().map(|last| self.sequence(last)).transpose()?.map(Box::new))
            }
            Is::For(it) => {
                let [target] = it.targets.as_slice() else { return misread() };
                let words = it.words.as_deref().map(|words| self.words(words)).transpose()?;
                Node::For { variable: self.word(&target.word)?.written, words, body: self.sequence(&it.body)?.into() }
            }
            Is::Select(it) => {
                let variable = self.read(range(it.variable_span), &[], Context::Word)?.written;
                let words = Some(self.words(&it.words)?);
                Node::Repeat(Node::For { variable, words, body: self.sequence(&it.body)?.into() }.into())
            }
            Is::ArithmeticFor(it) => repeat(self.arithmetic(it.left_paren_span)?, self.sequence(&it.body)?),
            Is::While(it) => repeat(self.sequence(&it.condition)?, self.sequence(&it.body)?),
            Is::Until(it) => repeat(Node::Not(self.sequence(&it.condition)?.into()), self.sequence(&it.body)?),
            Is::Case(it) => {
                let mut parts = self.word(&it.word)?.parts;
                let mut arms = Vec::new();
                for arm in &it.cases {
                    for pattern in &arm.patterns {
                        parts.extend(self.read(range(pattern.span), &[], Context::Word)?.parts);
                    }
                    arms.push(self.sequence(&arm.body)?);
                }
                Node::Sequence(vec![Node::Expansion(parts), Node::Choice(arms)])
            }
            Is::Subshell(body) => Node::Subshell(self.sequence(body)?.into()),
            Is::BraceGroup(body) => self.sequence(body)?,
            Is::Arithmetic(it) => self.arithmetic(it.left_paren_span)?,
            Is::Time(it) => {
                Node::Sequence(it.command.iter().map(|stmt| self.statement(stmt)).collect::<Result<_, _>>()?)
            }
            Is::Conditional(it) => {
                let inside = it.left_bracket_span.end.offset()..it.right_bracket_span.start.offset();
                let test = self.read(inside, &[], Context::Loose)?;
                let compares_numbers = ["-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-v"];
                let is_arithmetic = test.written.split_ascii_whitespace().any(|word| compares_numbers.contains(&word));
                Node::Expansion(if is_arithmetic { vec![Part::Arithmetic(test.parts.into())] } else { test.parts })
            }
            Is::Coproc(it) => {
                self.covered.extend(it.name_span.map(range));
                Node::Pipeline(vec![Node::Expansion(Vec::new()), self.statement(&it.body)?])
            }
            Is::Repeat(_) | Is::Foreach(_) | Is::Always(_) => return misread(),
        })
    }

    fn arithmetic(&mut self, opening: ast::Span) -> Result<Node, Unreadable> {
        let start = opening.start.offset();
        let mut reader = Reader::new(self.text, start, &[], self.budget);
        let Some(expression) = reader.arithmetic()? else { return misread() };
        self.covered.push(start..reader.at);
        Ok(Node::Expansion(vec![expression]))
    }

    fn redirect(&mut self, redirect: &ast::Redirect) -> Result<Redirect, Unreadable> {
        use ast::RedirectKind as Is;
        let flow = match redirect.kind {
            Is::Output | Is::Clobber | Is::OutputBoth => Flow::Write,
            Is::Append => Flow::Append,
            Is::Input => Flow::Read,
            Is::ReadWrite => Flow::ReadWrite,
            Is::HereDoc | Is::HereDocStrip | Is::HereString => Flow::Text,
            Is::DupOutput => Flow::CopyOutput,
            Is::DupInput => Flow::CopyInput,
        };
        let target = match &redirect.target {
            ast::RedirectTarget::Heredoc(heredoc) => self.heredoc(heredoc)?,
            // The parser gives `2>&1` one span, with no word of its own.
            ast::RedirectTarget::Word(word)
                if matches!(flow, Flow::CopyInput | Flow::CopyOutput) && is_descriptor(word, self.text) =>
            {
                vec![Part::Literal(word.render(self.text))]
            }
            ast::RedirectTarget::Word(word) => {
                let mut parts = self.word(word)?.parts;
                parts.extend((flow == Flow::Text).then(|| Part::Literal("\n".into())));
                parts
            }
        };
        let before = self.text.get(..redirect.span.start.offset()).unwrap_or_default();
        let prefix = before.trim_end_matches(|c: char| c.is_ascii_digit());
        let number = before
            .get(prefix.len()..)
            .filter(|_| prefix.is_empty() || prefix.ends_with([' ', '\t', '\n', ';', '&', '|', '(']));
        Ok(Redirect { descriptor: redirect.fd.or_else(|| number?.parse().ok()), flow, target })
    }

    fn heredoc(&mut self, parsed: &ast::Heredoc) -> Result<Vec<Part>, Unreadable> {
        let delimiter = self.read(range(parsed.delimiter.span), &[], Context::Word)?;
        let seen = range(parsed.body.span);
        let Some(body) = heredoc::read(self.text, seen.start, &delimiter, parsed.delimiter.strip_tabs) else {
            return misread();
        };
        if body.content_end != seen.end {
            self.rejoined = self.rejoined.take().or_else(|| body.rejoined(self.text));
            return misread();
        }
        self.covered.push(seen.start..body.end);
        self.ends_open |= !body.is_terminated || body.early_end.is_some();
        body.parts(Reader::new(&body.content, 0, &[], self.budget))
    }

    fn assignment(&mut self, assignment: &ast::Assignment) -> Result<Word, Unreadable> {
        let value = match &assignment.value {
            ast::AssignmentValue::Scalar(word) => word.parts.as_slice(),
            ast::AssignmentValue::Compound(_) => &[],
        };
        let context = if assignment.target.subscript.is_some() { Context::Loose } else { Context::Word };
        self.read(range(assignment.span), value, context)
    }

    fn words(&mut self, words: &[ast::Word]) -> Result<Vec<Word>, Unreadable> {
        words.iter().map(|word| self.word(word)).collect()
    }

    fn word(&mut self, word: &ast::Word) -> Result<Word, Unreadable> {
        self.read(range(word.span), &word.parts, Context::Word)
    }

    fn read(&mut self, span: Range<usize>, parts: &[ast::WordPartNode], context: Context) -> Result<Word, Unreadable> {
        let flat = parts.iter().flat_map(|part| match &part.kind {
            ast::WordPart::DoubleQuoted { parts, .. } => parts.as_slice(),
            _ => std::slice::from_ref(part),
        });
        let substitutions = flat.filter(|part| {
            matches!(part.kind, ast::WordPart::CommandSubstitution { .. } | ast::WordPart::ProcessSubstitution { .. })
        });
        let hints: Vec<_> = substitutions.map(|part| range(part.span)).collect();
        // A word is left to find its own end.
        let limit = if context == Context::Word { Some(self.text) } else { self.text.get(..span.end) };
        let Some(text) = limit else { return misread() };
        let mut reader = Reader::new(text, span.start, &hints, self.budget);
        let word = reader.word(context)?;
        let overrun = self.text.get(span.end..reader.at);
        if !overrun.is_some_and(|overrun| overrun.split("\\\n").all(str::is_empty)) {
            return misread();
        }
        self.covered.push(span.start..reader.at);
        Ok(word)
    }

    fn check_gaps(&mut self) -> Result<(), Unreadable> {
        self.covered.push(self.text.len()..self.text.len());
        self.covered.sort_unstable_by_key(|span| (span.start, span.end));
        let mut at = 0;
        for span in &self.covered {
            let Some(gap) = self.text.get(at..span.start) else { return misread() };
            let mut is_in_comment = false;
            for line in gap.split('\n') {
                let code = line.split('#').next().unwrap_or(line);
                is_in_comment = code.len() < line.len();
                if !code.split([' ', '\t', ';', '&', '|', '(', ')', '<', '>']).all(is_grammar) {
                    return misread();
                }
            }
            if is_in_comment && span.start < self.text.len() {
                return misread();
            }
            self.ends_open |= is_in_comment;
            at = span.end;
        }
        Ok(())
    }
}

/// The parser takes the `3` of `3<<<x` for an argument.
fn is_descriptor_prefix(text: &str, word: Range<usize>) -> bool {
    text.get(word.end..).is_some_and(|after| after.starts_with(['<', '>']))
        && text.get(word).is_some_and(names_descriptor)
}

/// `3` or `{name}`.
fn names_descriptor(token: &str) -> bool {
    token.bytes().all(|byte| byte.is_ascii_digit())
        || token.strip_prefix('{').and_then(|token| token.strip_suffix('}')).is_some_and(super::is_name)
}

fn is_descriptor(word: &ast::Word, text: &str) -> bool {
    word.render(text).bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
}

/// Whether text that is in no word may stand between words.
fn is_grammar(token: &str) -> bool {
    let token = token.strip_suffix('\\').unwrap_or(token);
    names_descriptor(token.trim_end_matches('-'))
        || KEYWORDS.contains(&token)
        || matches!(token, "-p" | "break" | "continue" | "return" | "exit")
}
