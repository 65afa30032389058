//! A simple command: its assignments, words and redirections.

use super::cursor::CONTINUATION;
use super::{Parsed, Parser, ambiguous};
use crate::shell::syntax::{Flow, Node, Part, Redirect, Simple, Word, is_assignment, is_name};

/// Longer ones come before those that they start with.
const REDIRECTIONS: [(&str, Flow); 12] = [
    ("<<<", Flow::Text),
    ("<<-", Flow::Text),
    ("<<", Flow::Text),
    ("<&", Flow::CopyInput),
    ("<>", Flow::ReadWrite),
    ("<", Flow::Read),
    (">>", Flow::Append),
    (">&", Flow::CopyOutput),
    (">|", Flow::Write),
    (">", Flow::Write),
    ("&>>", Flow::Append),
    ("&>", Flow::Write),
];

#[rustfmt::skip]
const ZSH_REDIRECTIONS: [(&str, Flow); 12] = [
    (">>&!", Flow::Append), (">>&|", Flow::Append), (">>&", Flow::Append), (">>!", Flow::Append), (">>|", Flow::Append),
    ("&>>!", Flow::Append), ("&>>|", Flow::Append),
    (">&!", Flow::Write), (">&|", Flow::Write), (">!", Flow::Write), ("&>!", Flow::Write), ("&>|", Flow::Write),
];

/// The first descriptor that bash picks for `{name}>file`.
const PICKED_DESCRIPTOR: i32 = 10;

enum Element {
    Word(Word),
    Redirect(Redirect),
}

impl Parser<'_> {
    /// Or a function, if `()` follows the first word.
    pub fn simple(&mut self) -> Parsed<Node> {
        let mut simple = Simple { start: self.at, ..Simple::default() };
        let mut takes_subscript = true;
        while let Some(element) = self.element(takes_subscript)? {
            self.skip_blanks();
            match element {
                Element::Redirect(redirect) => {
                    takes_subscript &= simple.assignments.is_empty();
                    simple.redirects.push(redirect);
                    if self.is_zsh()
                        && simple.words.is_empty()
                        && let Some(compound) = self.compound()?
                    {
                        return Ok(Node::Redirected(simple.redirects, compound.into()));
                    }
                }
                Element::Word(word) if simple.words.is_empty() && is_assignment_word(&word) => {
                    simple.assignments.push(word)
                }
                Element::Word(word) if word.start == simple.start && self.eat_empty_brackets() => {
                    return self.function_body(vec![word.written]);
                }
                Element::Word(word) => {
                    takes_subscript = false;
                    simple.words.push(word);
                }
            }
        }
        if self.at == simple.start {
            return self.unexpected();
        }
        simple.written = self.written_since(simple.start)?;
        Ok(Node::Simple(simple))
    }

    /// Those after a compound command.
    pub fn redirects(&mut self) -> Parsed<Vec<Redirect>> {
        let mut redirects = Vec::new();
        loop {
            self.skip_blanks();
            // In zsh, a word here starts the body of a short form, or is an argument of an anonymous function.
            if self.sees_closer() || self.is_zsh() && !self.sees_redirection() {
                return Ok(redirects);
            }
            match self.element(false)? {
                Some(Element::Redirect(redirect)) => redirects.push(redirect),
                Some(Element::Word(word)) => {
                    self.at = word.start;
                    return self.unexpected();
                }
                None => return Ok(redirects),
            }
        }
    }

    fn sees_redirection(&self) -> bool {
        let operator = self.rest().trim_start_matches(|c: char| c.is_ascii_digit());
        operator.starts_with(['<', '>']) || operator.starts_with("&>")
    }

    fn element(&mut self, takes_subscript: bool) -> Parsed<Option<Element>> {
        let start = self.at;
        let mut descriptor = None;
        if self.sees_argument() {
            let word = if takes_subscript { self.leading_word()? } else { self.word()? };
            if self.sees("<") || self.sees(">") {
                descriptor = named_descriptor(&word)?;
            }
            if descriptor.is_none() {
                return Ok(Some(Element::Word(word)));
            }
        }
        let more: &[_] = if self.is_zsh() { &ZSH_REDIRECTIONS } else { &[] };
        let Some(&(operator, flow)) = more.iter().chain(&REDIRECTIONS).find(|(operator, _)| self.eat(operator)) else {
            return Ok(None);
        };
        let Word { written, mut parts, .. } = self.target(flow)?;
        match operator {
            "<<<" => parts.push(Part::Literal("\n".into())),
            "<<" | "<<-" => parts = vec![self.heredoc(&parts, operator == "<<-")?],
            _ => {}
        }
        let redirect = Redirect { span: start..self.at, descriptor, flow, target: parts, written_target: written };
        Ok(Some(Element::Redirect(redirect)))
    }

    fn target(&mut self, flow: Flow) -> Parsed<Word> {
        self.skip_blanks();
        let start = self.at;
        // The `-` that closes a descriptor is a token of its own: `>&-ls` runs `ls`.
        if matches!(flow, Flow::CopyInput | Flow::CopyOutput) && !self.is_zsh() && self.eat("-") {
            return Ok(Word { written: "-".into(), start, parts: vec![Part::Bare("-".into())] });
        }
        if self.sees_word() { self.word() } else { self.unexpected() }
    }
}

fn is_assignment_word(word: &Word) -> bool {
    is_assignment(&word.written)
        || word.written.contains('\n') && is_assignment(&word.written.replace(CONTINUATION, ""))
}

/// The descriptor that a word such as `2` or `{name}` stands for, where a redirection follows it at once.
fn named_descriptor(word: &Word) -> Parsed<Option<i32>> {
    let text = word.written.replace(CONTINUATION, "");
    match text.strip_prefix('{').and_then(|text| text.strip_suffix('}')) {
        Some(name) if is_name(name) => Ok(Some(PICKED_DESCRIPTOR)),
        // Only bash takes an array's element here.
        Some(name) if name.ends_with(']') => ambiguous(),
        _ if text.bytes().all(|byte| byte.is_ascii_digit()) => Ok(text.parse().ok()),
        _ => Ok(None),
    }
}
