//! From the parser's tree to an outline.

use std::ops::Range;

use shuck_ast as ast;

use super::{Command, Outline, Redirection};
use crate::shell::syntax::parse::parse;

/// How deep substitutions inside `${…}`, `[[ … ]]` and arithmetic are followed. Each level is parsed anew.
const MAX_REPARSE_DEPTH: usize = 8;

/// Adds the commands of `body`, which was parsed from `line`.
pub(super) fn gather<'a>(line: &'a str, body: &ast::StmtSeq, outline: &mut Outline<'a>) {
    Walk { line, outline, keyword: None, operator: None, depth: 0 }.sequence(body);
}

struct Walk<'a, 'o> {
    line: &'a str,
    outline: &'o mut Outline<'a>,
    /// Where a `time` starts. To the client it is the first word of the next command.
    keyword: Option<usize>,
    /// What stands before the next command.
    operator: Option<&'a str>,
    depth: usize,
}

impl<'a> Walk<'a, '_> {
    fn sequence(&mut self, sequence: &ast::StmtSeq) {
        self.outline.has_list |= sequence.stmts.len() > 1;
        sequence.stmts.iter().for_each(|statement| self.statement(statement));
    }

    /// A chain of operators is as deep as it is long, so it is walked without recursion.
    fn statement(&mut self, statement: &ast::Stmt) {
        let mut pending = vec![(None, statement)];
        while let Some((operator, statement)) = pending.pop() {
            if let Some(operator) = operator {
                self.operator = self.line.get(Range::clone(&operator));
                self.outline.operators.push(operator);
            }
            self.outline.has_groups |= matches!(statement.terminator, Some(ast::StmtTerminator::Background(_)));
            match &statement.command {
                ast::Command::Binary(binary) => {
                    let is_pipe = matches!(binary.op, ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll);
                    self.outline.has_pipe |= is_pipe;
                    self.outline.has_list |= !is_pipe;
                    pending.extend([(Some(range(binary.op_span)), &*binary.right), (None, &*binary.left)]);
                }
                ast::Command::Simple(simple) => {
                    let words = std::iter::once(&simple.name).chain(&simple.args);
                    let assignments = simple.assignments.iter().map(|assignment| range(assignment.span));
                    self.command(assignments.chain(words.clone().map(|word| range(word.span))), statement);
                    simple.assignments.iter().for_each(|assignment| self.hidden(assignment.span));
                    words.for_each(|word| self.word(word));
                }
                ast::Command::Builtin(
                    ast::BuiltinCommand::Break(ast::BreakCommand { span, .. })
                    | ast::BuiltinCommand::Continue(ast::ContinueCommand { span, .. })
                    | ast::BuiltinCommand::Return(ast::ReturnCommand { span, .. })
                    | ast::BuiltinCommand::Exit(ast::ExitCommand { span, .. }),
                )
                | ast::Command::Decl(ast::DeclClause { span, .. }) => self.loose_command(*span, statement),
                ast::Command::Compound(compound) => {
                    self.outline.has_groups |= !statement.redirects.is_empty();
                    self.compound(compound, statement);
                }
                ast::Command::Function(function) => self.group(&function.body),
                ast::Command::AnonymousFunction(function) => self.group(&function.body),
            }
            for redirect in &statement.redirects {
                match &redirect.target {
                    ast::RedirectTarget::Word(word) => self.word(word),
                    ast::RedirectTarget::Heredoc(heredoc) if heredoc.delimiter.expands_body => {
                        self.outline.has_unknowns = true;
                        self.hidden(heredoc.body.span);
                    }
                    ast::RedirectTarget::Heredoc(_) => {}
                }
            }
        }
    }

    fn compound(&mut self, compound: &ast::CompoundCommand, statement: &ast::Stmt) {
        use ast::CompoundCommand as Kind;
        let mut bodies = Vec::new();
        match compound {
            Kind::Time(time) => {
                self.keyword.get_or_insert(time.span.start.offset());
                time.command.iter().for_each(|timed| self.statement(timed));
                self.keyword = None;
                return;
            }
            Kind::If(choice) => {
                bodies.extend([&choice.condition, &choice.then_branch]);
                bodies.extend(choice.elif_branches.iter().flat_map(|(condition, body)| [condition, body]));
                bodies.extend(&choice.else_branch);
            }
            Kind::While(repeat) => bodies.extend([&repeat.condition, &repeat.body]),
            Kind::Until(repeat) => bodies.extend([&repeat.condition, &repeat.body]),
            Kind::For(each) => {
                each.words.iter().flatten().for_each(|word| self.word(word));
                bodies.push(&each.body);
            }
            Kind::Case(case) => {
                self.word(&case.word);
                bodies.extend(case.cases.iter().map(|item| &item.body));
            }
            Kind::Subshell(body) | Kind::BraceGroup(body) => bodies.push(body),
            Kind::ArithmeticFor(each) => bodies.push(&each.body),
            Kind::Select(each) => bodies.push(&each.body),
            Kind::Conditional(test) => self.loose_command(test.span, statement),
            Kind::Arithmetic(sum) => sum.expr_span.into_iter().for_each(|span| self.hidden(span)),
            // The client does not look into `coproc`, and the rest is zsh.
            Kind::Coproc(_) | Kind::Repeat(_) | Kind::Foreach(_) | Kind::Always(_) => {}
        }
        self.outline.has_list = true;
        self.outline.has_groups |= !matches!(compound, Kind::If(_) | Kind::While(_) | Kind::Until(_) | Kind::For(_));
        self.keyword = None;
        bodies.into_iter().for_each(|body| self.sequence(body));
        self.outline.words_end = None;
    }

    fn group(&mut self, body: &ast::Stmt) {
        self.outline.has_groups = true;
        self.statement(body);
    }

    fn command(&mut self, words: impl Iterator<Item = Range<usize>>, statement: &ast::Stmt) {
        let mut words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        if let (Some(start), Some(first)) = (self.keyword.take(), words.first()) {
            words.splice(..0, self.words_within(start..first.start));
        }
        let words_end = words.last().map_or(0, |last| last.end);
        let kept = statement.redirects.iter().filter(|redirect| {
            redirect.kind == ast::RedirectKind::HereString || redirect.span.start.offset() < words_end
        });
        let written = words.iter().cloned().chain(kept.map(|redirect| range(redirect.span)));
        let Range { start, end } = written.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0);
        let text = self.line.get(start..end).unwrap_or_default();
        let mut command = if text.contains("\\\n") {
            Command::from_words(words.into_iter().filter_map(|word| self.line.get(word)))
        } else {
            words.iter_mut().for_each(|word| *word = word.start - start..word.end - start);
            Command { text: text.into(), words, redirections: Vec::new(), operator: None }
        };
        command.redirections.extend(statement.redirects.iter().filter_map(|redirect| self.redirection(redirect)));
        command.operator = self.operator.take();
        self.outline.commands.push(command);
        self.outline.words_end = Some(end);
    }

    /// A command that the parser does not give as words.
    fn loose_command(&mut self, span: ast::Span, statement: &ast::Stmt) {
        self.command(self.words_within(range(span)).into_iter(), statement);
        self.hidden(span);
    }

    fn words_within(&self, stretch: Range<usize>) -> Vec<Range<usize>> {
        let words = Command::split(self.line.get(stretch.clone()).unwrap_or_default().trim_end()).words;
        words.into_iter().map(|word| stretch.start + word.start..stretch.start + word.end).collect()
    }

    fn redirection(&self, redirect: &ast::Redirect) -> Option<Redirection<'a>> {
        use ast::RedirectKind as Kind;
        let file = self.line.get(range(redirect.word_target()?.span))?;
        match redirect.kind {
            Kind::Output | Kind::Clobber | Kind::Append | Kind::OutputBoth => Some(Redirection { file, writes: true }),
            Kind::DupOutput => {
                let file = self.line.get(range(redirect.span))?.split_once('&')?.1.trim();
                file.parse::<u32>().is_err().then_some(Redirection { file, writes: true })
            }
            Kind::Input => Some(Redirection { file, writes: false }),
            Kind::ReadWrite | Kind::DupInput | Kind::HereDoc | Kind::HereDocStrip | Kind::HereString => None,
        }
    }

    fn word(&mut self, word: &ast::Word) {
        let text = self.line.get(range(word.span)).unwrap_or_default();
        let escapes_space = text.contains("\\ ") && !text.contains(['"', '\'']);
        self.outline.has_unknowns |= escapes_space || word.has_active_brace_expansion();
        self.parts(&word.parts);
    }

    fn parts(&mut self, parts: &[ast::WordPartNode]) {
        for part in parts {
            match &part.kind {
                ast::WordPart::Literal(_) | ast::WordPart::SingleQuoted { dollar: false, .. } => {}
                ast::WordPart::Variable(name) if name.as_str() == "HOME" => {}
                ast::WordPart::DoubleQuoted { parts, .. } => self.parts(parts),
                ast::WordPart::CommandSubstitution { body, .. } | ast::WordPart::ProcessSubstitution { body, .. } => {
                    self.inner(self.line, self.depth, body);
                }
                _ => {
                    self.outline.has_unknowns = true;
                    self.hidden(part.span);
                }
            }
        }
    }

    /// Finds the substitutions in a stretch whose own syntax does not matter.
    fn hidden(&mut self, span: ast::Span) {
        let text = self.line.get(range(span)).unwrap_or_default();
        self.outline.has_unknowns |= text.contains(['$', '`']);
        for (open, close) in [("$(", ')'), ("`", '`')] {
            let inside = text.split_once(open).and_then(|(_, rest)| rest.rsplit_once(close));
            let Some((inside, _)) = inside.filter(|_| self.depth < MAX_REPARSE_DEPTH) else { continue };
            let first = inside.split_once(close).map(|(first, _)| first);
            if let Some((line, file)) = std::iter::once(inside).chain(first).find_map(|it| Some((it, parse(it).ok()?)))
            {
                return self.inner(line, self.depth + 1, &file.body);
            }
        }
    }

    fn inner(&mut self, line: &'a str, depth: usize, body: &ast::StmtSeq) {
        let mut outline = Outline::default();
        Walk { line, outline: &mut outline, keyword: None, operator: None, depth }.sequence(body);
        self.outline.commands.append(&mut outline.commands);
        self.outline.has_unknowns = true;
    }
}

fn range(span: ast::Span) -> Range<usize> {
    span.start.offset()..span.end.offset()
}
