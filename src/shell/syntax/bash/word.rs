//! A word's quotes, escapes and brackets.

use super::cursor::METACHARACTERS;
use super::{Parsed, Parser, Unreadable, ambiguous, unclosed};
use crate::shell::syntax::{Part, Word, is_name};

/// Where a run of parts ends, and what is special in it.
#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    /// Up to an unquoted blank or operator.
    Word,
    /// The same after `=~`, where `|` and anything in brackets are text.
    Regex,
    /// To the end, with quotes as text.
    Heredoc,
    DoubleQuotes,
    /// Up to the unmatched `close`.
    Within {
        close: u8,
        is_quoted: bool,
    },
}

impl Context {
    pub fn is_quoted(self) -> bool {
        matches!(self, Self::Heredoc | Self::DoubleQuotes | Self::Within { is_quoted: true, .. })
    }

    fn close(self) -> Option<u8> {
        match self {
            Self::Word | Self::Regex | Self::Heredoc => None,
            Self::DoubleQuotes => Some(b'"'),
            Self::Within { close, .. } => Some(close),
        }
    }
}

impl<'a> Parser<'a> {
    pub fn word(&mut self) -> Parsed<Word> {
        self.finish_word(self.at, Vec::new())
    }

    /// A word and the blanks around it.
    pub fn required_word(&mut self) -> Parsed<Word> {
        self.skip_blanks();
        let word = if self.sees_word() { self.word() } else { self.unexpected() }?;
        self.skip_blanks();
        Ok(word)
    }

    /// A word where an assignment may stand. There a subscript may hold blanks and operators: `a[i << 1]=x`.
    pub fn leading_word(&mut self) -> Parsed<Word> {
        let start = self.at;
        let name = self.variable_name();
        if is_name(&name) && self.eat("[") {
            return self.subscripted(start, name);
        }
        self.at = start;
        self.word()
    }

    fn subscripted(&mut self, start: usize, name: String) -> Parsed<Word> {
        let subscript = self.parts(Context::Within { close: b']', is_quoted: false })?;
        let is_assigned = self.sees("=") || self.sees("+=");
        let mut parts = vec![Part::Bare(name + "[")];
        for part in subscript {
            match part {
                // Other shells would end the word there.
                Part::Bare(text) if !is_assigned && text.bytes().any(|byte| METACHARACTERS.contains(&byte)) => {
                    return ambiguous();
                }
                Part::Bare(text) => push_text(&mut parts, &text, false),
                other => parts.push(other),
            }
        }
        push_text(&mut parts, "]", false);
        self.finish_word(start, parts)
    }

    fn finish_word(&mut self, start: usize, mut parts: Vec<Part>) -> Parsed<Word> {
        self.extend_parts(&mut parts, Context::Word)?;
        self.token_end = self.at;
        Ok(Word { written: self.written_since(start)?, start, parts })
    }

    pub fn parts(&mut self, context: Context) -> Parsed<Vec<Part>> {
        let mut parts = Vec::new();
        self.extend_parts(&mut parts, context)?;
        Ok(parts)
    }

    fn extend_parts(&mut self, parts: &mut Vec<Part>, context: Context) -> Parsed<()> {
        let _level = self.budget.descend()?;
        let (close, is_quoted) = (context.close(), context.is_quoted());
        let is_special = |byte: &u8| !byte.is_ascii_alphanumeric() && b"\\'\"$`<>()[]} \t\n;&|".contains(byte);
        let mut open_brackets = 0usize;
        loop {
            let plain = self.take(self.rest().bytes().take_while(|byte| !is_special(byte)).count());
            push_text(parts, plain, is_quoted);
            let Some(&byte) = self.rest().as_bytes().first() else {
                return if close.is_some() { unclosed("a quote or bracket") } else { Ok(()) };
            };
            match byte {
                _ if Some(byte) == close && open_brackets == 0 => {
                    self.at += 1;
                    return Ok(());
                }
                b'\\' => self.escape(parts, context),
                b'\'' if !is_quoted => parts.push(Part::Literal(self.single_quoted()?.to_owned())),
                b'\'' if matches!(context, Context::Within { .. }) && !self.is_zsh() => {
                    self.expanded_single_quotes(parts, context)?
                }
                b'"' if context != Context::Heredoc => {
                    self.at += 1;
                    parts.push(Part::Quoted(self.parts(Context::DoubleQuotes)?.into()));
                }
                b'`' => parts.push(self.backticks(context)?),
                b'$' => self.dollar(parts, context)?,
                b'<' | b'>' if !is_quoted && (self.eat("<(") || self.eat(">(")) => {
                    parts.push(Part::Process { is_fed: byte == b'>', body: self.substitution()?.into() });
                }
                b'(' if context == Context::Word && self.array_or_glob(parts)? => {}
                b'<' if !is_quoted && let Some(length) = self.number_range_length() => {
                    self.take(length);
                    push_text(parts, "*", false);
                }
                b'}' if context == Context::Word && self.closes_zsh_group(parts) => return Ok(()),
                b'(' if context == Context::Regex => {
                    self.at += 1;
                    parts.extend(self.parts(Context::Within { close: b')', is_quoted: false })?);
                }
                b'|' if context == Context::Regex => push_text(parts, self.take(1), false),
                _ if matches!(context, Context::Word | Context::Regex) && METACHARACTERS.contains(&byte) => {
                    return Ok(());
                }
                _ => {
                    match (byte, close) {
                        (b'(', Some(b')')) | (b'[', Some(b']')) => open_brackets += 1,
                        _ if Some(byte) == close => open_brackets -= 1,
                        _ => {}
                    }
                    push_text(parts, self.take(1), is_quoted);
                }
            }
        }
    }

    fn escape(&mut self, parts: &mut Vec<Part>, context: Context) {
        self.at += 1;
        let escaped = self.take(self.rest().chars().next().map_or(0, char::len_utf8));
        let loses_backslash = match escaped {
            "\n" => return,
            // Zsh drops one that ends the text.
            "" => self.is_zsh() && !context.is_quoted(),
            "$" | "`" | "\\" => true,
            "\"" => context != Context::Heredoc,
            "}" => !matches!(context, Context::Heredoc | Context::DoubleQuotes),
            _ => !context.is_quoted(),
        };
        if !loses_backslash {
            push_text(parts, "\\", true);
        }
        push_text(parts, escaped, true);
    }

    fn single_quoted(&mut self) -> Parsed<&'a str> {
        self.at += 1;
        let Some(length) = self.rest().find('\'') else { return unclosed("a quote") };
        let text = self.take(length);
        self.at += 1;
        Ok(text)
    }

    /// In arithmetic and in `"${x:-'…'}"`, single quotes hide a closing bracket from bash, and no expansion.
    fn expanded_single_quotes(&mut self, parts: &mut Vec<Part>, context: Context) -> Parsed<()> {
        let text = self.single_quoted()?;
        // To other shells they are plain text.
        if context.close() == Some(b'}') && text.matches('}').count() > text.matches("${").count() {
            return ambiguous();
        }
        push_text(parts, "'", true);
        match self.for_text(text).into_expansions() {
            Ok(inner) => parts.extend(inner),
            // Bash expands the whole word later, so a substitution may run on past the closing quote.
            Err(Unreadable::Syntax(_)) => return ambiguous(),
            Err(other) => return Err(other),
        }
        push_text(parts, "'", true);
        Ok(())
    }

    /// Reads an array after `=`, or an extended glob, if the `(` here starts one.
    fn array_or_glob(&mut self, parts: &mut Vec<Part>) -> Parsed<bool> {
        let is_name_and_sign = |text: &str| is_name(text.trim_end_matches(['+', '='])) && text.ends_with('=');
        if matches!(parts.as_slice(), [Part::Bare(text)] if is_name_and_sign(text)) {
            self.at += 1;
            parts.push(self.array()?);
        } else if self.is_zsh() {
            return self.zsh_bracket(parts);
        } else if let Some(Part::Bare(before)) = parts.last_mut()
            && before.ends_with(['?', '*', '+', '@', '!'])
        {
            // Its choices are tried as braces are, beside a plain `*`.
            let is_negated = before.pop() == Some('!');
            self.at += 1;
            let mut choices = self.parts(Context::Within { close: b')', is_quoted: false })?;
            choices.retain(|part| !is_negated || !matches!(part, Part::Bare(_) | Part::Literal(_) | Part::Decoded(_)));
            push_text(parts, "{*,", false);
            parts.extend(choices.into_iter().map(|part| match part {
                Part::Bare(text) => Part::Bare(text.replace('|', ",")),
                other => other,
            }));
            push_text(parts, "}", false);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn array(&mut self) -> Parsed<Part> {
        let mut words = Vec::new();
        loop {
            self.skip_blanks();
            let start = self.at;
            if self.eat(")") {
                return Ok(Part::Array(words.into()));
            } else if self.eat("\n") {
                // Shells differ on whether a heredoc starts here.
                if !self.level.heredocs.is_empty() {
                    return ambiguous();
                }
            } else if self.eat("[") {
                words.push(self.subscripted(start, String::new())?);
            } else if self.sees_argument() {
                words.push(self.word()?);
            } else {
                return unclosed("an array");
            }
        }
    }
}

pub fn push_text(parts: &mut Vec<Part>, text: &str, is_quoted: bool) {
    match (parts.last_mut(), is_quoted) {
        _ if text.is_empty() => {}
        (Some(Part::Literal(last)), true) | (Some(Part::Bare(last)), false) => last.push_str(text),
        (_, true) => parts.push(Part::Literal(text.to_owned())),
        (_, false) => parts.push(Part::Bare(text.to_owned())),
    }
}
