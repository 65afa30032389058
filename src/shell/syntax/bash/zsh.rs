//! What zsh adds to the grammar: short forms of loops and branches, and its own parameters.

use super::word::{Context, push_text};
use super::{Parser, ambiguous};
use crate::shell::syntax::{Node, Parameter, Parsed, Part, Simple, Unreadable, Word, unclosed};

/// After `$name:`, one of these letters changes the value.
const MODIFIERS: &[u8] = b"aAcehlPqQrstu";
/// The name under which an anonymous function is defined and called.
const ANONYMOUS: &str = "(anon)";

impl Parser<'_> {
    /// A compound command that only zsh has, if one starts here.
    pub fn zsh_compound(&mut self) -> Parsed<Option<Node>> {
        Ok(Some(if self.eat_empty_brackets() {
            self.anonymous_function()?
        } else if self.eat("{") {
            self.zsh_group()?
        } else if self.eat_keyword("repeat") {
            let count = Node::Expansion(self.required_word()?.parts);
            Node::repeat_while(count, self.for_body()?)
        } else if self.eat_keyword("foreach") {
            self.each_loop(|parser| {
                parser.skip_blanks();
                parser.eat(";");
                parser.body_until("end")
            })?
        } else {
            return Ok(None);
        }))
    }

    fn zsh_group(&mut self) -> Parsed<Node> {
        let is_word_to_bash = self.sees_word();
        let group = match self.body_until("}") {
            // Bash can read `{ls}}` and its like, so a fault here must not leave its reading to stand alone.
            Err(Unreadable::Syntax(_)) if is_word_to_bash => return ambiguous(),
            body => Node::Group(body?.into()),
        };
        self.skip_blanks();
        if !self.eat_keyword("always") {
            return Ok(group);
        }
        self.skip_lines()?;
        self.expect("{")?;
        Ok(Node::Sequence(vec![group, self.body_until("}")?]))
    }

    /// It runs at once, with the words after it.
    pub fn anonymous_function(&mut self) -> Parsed<Node> {
        let definition = self.function_body(vec![ANONYMOUS.into()])?;
        let name = Word { written: ANONYMOUS.into(), start: self.at, parts: vec![Part::Literal(ANONYMOUS.into())] };
        let words = [name].into_iter().chain(self.words()?).collect();
        Ok(Node::Sequence(vec![definition, Node::Simple(Simple { words, ..Simple::default() })]))
    }

    /// The rest of `if [[ … ]] { … } elif … { … } else { … }`, or of `if [[ … ]] command`.
    pub fn short_branches(&mut self, condition: Node) -> Parsed<Node> {
        let _level = self.budget.descend()?;
        let branch = self.list()?;
        let otherwise = if self.eat_keyword("elif") {
            Some(self.branches()?.into())
        } else if self.eat_keyword("else") {
            self.skip_lines()?;
            Some(if self.sees("{") { self.command()? } else { self.body_until("fi")? }.into())
        } else {
            None
        };
        Ok(Node::If(vec![(condition, branch)], otherwise))
    }

    /// Reads `=(…)` or a pattern's `(a|b)`, unless the bracket here is that of a function.
    pub fn zsh_bracket(&mut self, parts: &mut Vec<Part>) -> Parsed<bool> {
        if self.sees("()") {
            return Ok(false);
        }
        self.at += 1;
        if matches!(parts.as_slice(), [Part::Bare(text)] if text == "=") {
            *parts = vec![Part::Process { is_fed: false, body: self.substitution()?.into() }];
            return Ok(true);
        }
        push_text(parts, "(", false);
        for part in self.parts(Context::Within { close: b')', is_quoted: false })? {
            match part {
                // After some faults, bash goes on at the next line.
                Part::Bare(text) if text.contains('\n') => return ambiguous(),
                Part::Bare(text) => push_text(parts, &text, false),
                other => parts.push(other),
            }
        }
        push_text(parts, ")", false);
        Ok(true)
    }

    /// Whether the `}` here ends a word with no `{` in it, as in `{ls}`.
    pub fn closes_zsh_group(&self, parts: &[Part]) -> bool {
        let opens = |part: &Part| matches!(part, Part::Bare(text) if text.contains(['{', '=']));
        self.is_zsh() && self.sees_keyword("}") && !parts.iter().any(opens)
    }

    /// `$=name`, `$name[1]` and `$name:r`, after the `$`.
    pub fn zsh_bare_parameter(&mut self) -> Parsed<Option<Parameter>> {
        let start = self.at;
        let flags = self.sign_flags();
        let is_length =
            matches!(self.rest().as_bytes(), [b'#', next, ..] if next.is_ascii_alphabetic() || *next == b'_');
        let prefix = if is_length { self.take(1).chars().next() } else { None };
        let name = self.parameter_name(true);
        if name.is_empty() {
            self.at = start;
            return Ok(None);
        }
        let subscript = self.subscript()?;
        let mut modifiers = String::new();
        while matches!(self.rest().as_bytes(), [b':', letter, ..] if MODIFIERS.contains(letter)) {
            modifiers.push_str(self.take(2));
        }
        Ok(Some(Parameter { flags, prefix, name, subscript, modifiers, ..Parameter::default() }))
    }

    /// What comes before the name in `${(j:,:)=name}`.
    pub fn zsh_flags(&mut self) -> Parsed<String> {
        let mut flags = String::new();
        if self.eat("(") {
            let Some(length) = self.rest().find(')') else { return unclosed("a parameter's flags") };
            flags.push_str(self.take(length));
            self.at += 1;
            // Bash would end the expansion there, and take the rest for commands.
            if flags.contains('}') {
                return ambiguous();
            }
        }
        Ok(flags + &self.sign_flags())
    }

    fn sign_flags(&mut self) -> String {
        self.take(self.rest().bytes().take_while(|byte| b"=~^+".contains(byte)).count()).to_owned()
    }

    /// The expansion that stands for a name in `${${x}…}`, `${$(…)…}` and `${"…"…}`.
    pub fn zsh_inner(&mut self, context: Context) -> Parsed<Option<Vec<Part>>> {
        let _level = self.budget.descend()?;
        let mut parts = Vec::new();
        if self.sees("${") || self.sees("$(") {
            self.dollar(&mut parts, context)?;
        } else if self.eat("\"") {
            parts.push(Part::Quoted(self.parts(Context::DoubleQuotes)?.into()));
        } else {
            return Ok(None);
        }
        Ok(Some(parts))
    }

    /// The length of a range of numbers such as `<1-9>`, which is a pattern and no redirection.
    pub fn number_range_length(&self) -> Option<usize> {
        let is_digit = |c: char| c.is_ascii_digit();
        let high = self.rest().strip_prefix('<')?.trim_start_matches(is_digit).strip_prefix('-')?;
        let after = high.trim_start_matches(is_digit).strip_prefix('>')?;
        if self.is_zsh() { Some(self.rest().len() - after.len()) } else { None }
    }
}
