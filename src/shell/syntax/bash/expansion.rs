//! What starts with `$` or a backtick: parameters, arithmetic and substitutions.

use std::mem;

use super::word::{Context, push_text};
use super::{Level, Parsed, Parser, Unreadable, ambiguous, unclosed};
use crate::shell::escapes::{self, Reader};
use crate::shell::syntax::{Node, Parameter, Part, name_length};

/// Longer ones come before those that they start with.
#[rustfmt::skip]
const PARAMETER_OPERATORS: [&str; 25] = [
    ":-", ":=", ":+", ":?", "-", "=", "+", "?", "##", "#", "%%", "%", "//", "/#", "/%", "/", "^^", "^", ",,", ",", "~~",
    "~", ":", "@", "*",
];

const ZSH_OPERATORS: [&str; 7] = ["::=", ":#", ":|", ":*", ":^^", ":^", ":/"];

impl<'a> Parser<'a> {
    pub fn dollar(&mut self, parts: &mut Vec<Part>, context: Context) -> Parsed<()> {
        self.at += 1;
        self.skip_continuations();
        let takes_quotes = !matches!(context, Context::Heredoc | Context::DoubleQuotes);
        if let Some(expression) = self.arithmetic()? {
            parts.push(expression);
        } else if self.eat("(") {
            parts.push(Part::Substitution(self.substitution()?.into()));
        } else if self.eat("[") {
            parts.push(Part::Arithmetic(self.parts(Context::Within { close: b']', is_quoted: true })?.into()));
        } else if self.eat("{") {
            parts.push(Part::Parameter(self.braced_parameter(context)?.into()));
        } else if takes_quotes && self.eat("'") {
            let decoded = escapes::decode(self.until_unescaped(b'\'')?, Reader::Quote);
            // Within `"${…}"` or arithmetic, some versions of bash expand the result.
            if context.is_quoted() && decoded.contains(['$', '`', '}']) {
                return ambiguous();
            }
            parts.push(Part::Decoded(decoded));
        } else if self.is_zsh() {
            match self.zsh_bare_parameter()? {
                Some(parameter) => parts.push(Part::Parameter(parameter.into())),
                None => push_text(parts, "$", context.is_quoted()),
            }
        } else if takes_quotes && self.eat("\"") {
            parts.push(Part::Quoted(self.parts(Context::DoubleQuotes)?.into()));
        } else {
            match self.parameter_name(false) {
                name if name.is_empty() => push_text(parts, "$", context.is_quoted()),
                name => parts.push(Part::Parameter(Parameter { name, ..Parameter::default() }.into())),
            }
        }
        Ok(())
    }

    /// Reads `((…))`. Where the brackets close apart, as in `((a) )`, they are subshells and nothing is read.
    /// The text is then read again, and so is each pair within it, so it is charged for.
    pub fn arithmetic(&mut self) -> Parsed<Option<Part>> {
        let start = self.at;
        if !self.eat("((") {
            return Ok(None);
        }
        let parts = self.parts(Context::Within { close: b')', is_quoted: true })?;
        if self.eat(")") {
            return Ok(Some(Part::Arithmetic(parts.into())));
        }
        self.budget.spend(self.at - start)?;
        self.at = start;
        Ok(None)
    }

    /// The letters, digits and underscores here.
    pub fn variable_name(&mut self) -> String {
        let mut name = String::new();
        loop {
            self.skip_continuations();
            match self.take(name_length(self.rest())) {
                "" => return name,
                more => name.push_str(more),
            }
        }
    }

    pub fn parameter_name(&mut self, is_braced: bool) -> String {
        match self.rest().as_bytes() {
            [b'0'..=b'9', ..] if !is_braced => self.take(1).to_owned(),
            [b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!', ..] => self.take(1).to_owned(),
            _ => self.variable_name(),
        }
    }

    pub fn subscript(&mut self) -> Parsed<Option<Vec<Part>>> {
        Ok(if self.eat("[") { Some(self.parts(Context::Within { close: b']', is_quoted: true })?) } else { None })
    }

    fn braced_parameter(&mut self, context: Context) -> Parsed<Parameter> {
        let mut parameter = Parameter { is_braced: true, ..Parameter::default() };
        if self.is_zsh() {
            parameter.flags = self.zsh_flags()?;
        }
        if matches!(self.rest().as_bytes(), [b'#' | b'!', next, ..] if !b"}:".contains(next)) {
            parameter.prefix = self.take(1).chars().next();
        }
        if self.is_zsh() {
            parameter.inner = self.zsh_inner(context)?;
        }
        if parameter.inner.is_none() {
            parameter.name = self.parameter_name(true);
        }
        parameter.subscript = self.subscript()?;
        let start = self.at;
        let is_modified = self.is_zsh()
            && matches!(self.rest().as_bytes(), [b':', next, ..] if next.is_ascii_alphabetic() || *next == b'&');
        let more: &[_] = if self.is_zsh() { &ZSH_OPERATORS } else { &[] };
        parameter.operator = match self.sees("}") || is_modified {
            true => "",
            false => more.iter().chain(&PARAMETER_OPERATORS).find(|it| self.eat(it)).ok_or_else(unknown_form)?,
        };
        if parameter.name.is_empty() && !self.is_zsh() {
            return Err(unknown_form());
        }
        // In a pattern, single quotes keep their meaning even within double quotes. An offset is arithmetic.
        let is_quoted =
            parameter.operator == ":" || context.is_quoted() && !parameter.operator.starts_with(['#', '%', '/']);
        parameter.operand = self.parts(Context::Within { close: b'}', is_quoted })?;
        if is_modified {
            parameter.modifiers = self.text.get(start..self.at - 1).unwrap_or_default().to_owned();
        }
        Ok(parameter)
    }

    /// The rest of a `$(…)`, `<(…)` or `>(…)`.
    pub fn substitution(&mut self) -> Parsed<Node> {
        let outer = mem::replace(&mut self.level, Level { is_substitution: true, ..Level::default() });
        let body = self.sequence();
        let inner = mem::replace(&mut self.level, outer);
        let body = body?;
        self.expect(")")?;
        // Shells differ on whether the body of such a heredoc comes after the bracket.
        if inner.heredocs.is_empty() { Ok(body) } else { ambiguous() }
    }

    /// Backticks end at the first one that is not escaped. Their content loses a level of escapes, and is read anew.
    pub fn backticks(&mut self, context: Context) -> Parsed<Part> {
        self.at += 1;
        let is_escapable =
            |next: &char| matches!(next, '$' | '`' | '\\' | '\n') || context == Context::DoubleQuotes && *next == '"';
        let mut chars = self.until_unescaped(b'`')?.chars().peekable();
        let mut content = String::new();
        while let Some(c) = chars.next() {
            match chars.next_if(|next| c == '\\' && is_escapable(next)) {
                Some('\n') => {}
                escaped => content.push(escaped.unwrap_or(c)),
            }
        }
        Ok(Part::Substitution(self.for_text(&content).into_script().into_body()?.into()))
    }

    fn until_unescaped(&mut self, close: u8) -> Parsed<&'a str> {
        let mut is_escaped = false;
        let Some(length) = self.rest().bytes().position(|byte| {
            let is_close = byte == close && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            is_close
        }) else {
            return unclosed("a quote");
        };
        let text = self.take(length);
        self.at += 1;
        Ok(text)
    }
}

fn unknown_form() -> Unreadable {
    Unreadable::Syntax("a `${…}` is not one that the shell knows".into())
}
