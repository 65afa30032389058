//! Expressions: operators by precedence, casts, members and literals.

use super::cursor::{ends_word, is_in_name};
use super::{Expression, Parser};
use crate::shell::syntax::Parsed;

/// From the loosest to the tightest, and each before any other that starts it.
const BINARY_OPERATORS: [&[&str]; 8] = [
    &["-and", "-or", "-xor"],
    &["-band", "-bor", "-bxor"],
    &[
        "-eq",
        "-ne",
        "-ge",
        "-gt",
        "-lt",
        "-le",
        "-like",
        "-notlike",
        "-match",
        "-notmatch",
        "-replace",
        "-contains",
        "-notcontains",
        "-in",
        "-notin",
        "-split",
        "-join",
        "-is",
        "-isnot",
        "-as",
        "-shl",
        "-shr",
    ],
    &["??"],
    &["+", "-"],
    &["*", "/", "%"],
    &["-f"],
    &[".."],
];
const UNARY_OPERATORS: [&str; 10] = ["-not", "-bnot", "-join", "-split", "++", "--", "+", "-", "!", ","];
const NUMBER_SUFFIXES: [&str; 9] = ["l", "d", "u", "ul", "y", "uy", "s", "us", "n"];
const MULTIPLIERS: [&str; 5] = ["kb", "mb", "gb", "tb", "pb"];

impl Expression {
    /// Several items, or the only one.
    pub(super) fn list(items: Vec<Self>) -> Self {
        match <[Self; 1]>::try_from(items) {
            Ok([only]) => only,
            Err(items) => Self::List(items),
        }
    }
}

impl Parser<'_> {
    /// Whether what starts here is a value, and not a command's name.
    pub fn sees_expression(&mut self) -> bool {
        let start = self.at;
        let is_expression = match (self.peek(), self.peek_past(1)) {
            (Some('$'), next) => next.is_some_and(|c| is_in_name(c) || "({$?^".contains(c)),
            (Some('\'' | '"' | '(' | '{' | '[' | '@' | ','), _) => true,
            (Some('!' | '+'), next) => !next.is_some_and(char::is_alphabetic),
            (Some('-'), _) => self.unary_operator().is_some(),
            _ => self.number().is_some(),
        };
        self.at = start;
        is_expression
    }

    /// An expression, and the blanks after it.
    pub fn expression(&mut self) -> Parsed<Expression> {
        self.ternary(true)
    }

    /// The same, where a comma ends it.
    pub fn item(&mut self) -> Parsed<Expression> {
        self.ternary(false)
    }

    fn ternary(&mut self, takes_commas: bool) -> Parsed<Expression> {
        let condition = self.binary(0, takes_commas)?;
        if self.sees("??") || !self.eat("?") {
            return Ok(condition);
        }
        let _level = self.budget.descend()?;
        let chosen = self.ternary(takes_commas)?;
        self.expect(":")?;
        Ok(Expression::Operator("?".into(), vec![condition, chosen, self.ternary(takes_commas)?]))
    }

    /// Operands joined by operators that are at least as tight as `loosest`.
    fn binary(&mut self, loosest: usize, takes_commas: bool) -> Parsed<Expression> {
        let mut items = vec![self.unary()?];
        while takes_commas && self.eat(",") {
            items.push(self.unary()?);
        }
        let mut left = Expression::list(items);
        // Each operator makes the tree a level deeper.
        let mut levels = Vec::new();
        loop {
            let start = self.at;
            let Some((precedence, operator)) = self.binary_operator().filter(|(found, _)| *found >= loosest) else {
                self.at = start;
                return Ok(left);
            };
            levels.push(self.budget.descend()?);
            left = Expression::Operator(operator, vec![left, self.binary(precedence + 1, takes_commas)?]);
        }
    }

    /// With its precedence. A comparison may have a `c` or an `i` in front, for letter case.
    fn binary_operator(&mut self) -> Option<(usize, String)> {
        let precedence = |name: &str| BINARY_OPERATORS.iter().position(|operators| operators.contains(&name));
        if let Some(name) = self.named_operator() {
            let caseless = name.strip_prefix("-c").or(name.strip_prefix("-i")).map(|rest| format!("-{rest}"));
            return Some((precedence(&name).or_else(|| precedence(&caseless?))?, name));
        }
        let sign = ["??", "..", "+", "-", "*", "/", "%"].into_iter().find(|sign| self.eat(sign))?;
        // `+=` assigns, and `*>` redirects.
        if self.sees("=") || self.sees(">") { None } else { Some((precedence(sign)?, sign.to_owned())) }
    }

    fn named_operator(&mut self) -> Option<String> {
        if !self.peek_past(1).is_some_and(char::is_alphabetic) || !self.eat("-") {
            return None;
        }
        Some(format!("-{}", self.take_while(char::is_alphabetic).to_lowercase()))
    }

    fn unary_operator(&mut self) -> Option<String> {
        let start = self.at;
        match self.named_operator() {
            Some(name) if UNARY_OPERATORS.contains(&name.as_str()) => Some(name),
            Some(_) => {
                self.at = start;
                None
            }
            None => UNARY_OPERATORS.into_iter().find(|sign| self.eat(sign)).map(str::to_owned),
        }
    }

    /// An operand, and the blanks after it.
    fn unary(&mut self) -> Parsed<Expression> {
        let _level = self.budget.descend()?;
        self.skip_lines()?;
        if let Some(operator) = self.unary_operator() {
            let operands = vec![self.unary()?];
            return Ok(if operator == "," {
                Expression::List(operands)
            } else {
                Expression::Operator(operator, operands)
            });
        }
        let primary = if self.sees("[") {
            let (name, mut arguments) = self.bracketed_type()?;
            let has_operand = self.sees_cast_operand()?;
            if has_operand {
                arguments.push(self.unary()?);
            }
            if !arguments.is_empty() {
                return Ok(Expression::Cast(name, Expression::list(arguments).into()));
            }
            Expression::Type(name)
        } else {
            self.primary()?
        };
        let operand = self.accesses(primary, true)?;
        self.skip_blanks()?;
        let Some(step) = ["++", "--"].into_iter().find(|step| self.eat(step)) else { return Ok(operand) };
        self.skip_blanks()?;
        Ok(Expression::Operator(step.into(), vec![operand]))
    }

    fn sees_cast_operand(&mut self) -> Parsed<bool> {
        if self.sees_access(true) && !self.sees("[") {
            return Ok(false);
        }
        self.skip_blanks()?;
        Ok(!self.sees(",") && self.sees_expression())
    }

    /// `[Name]` in lower case, and the arguments of an attribute such as `[Name(1, Key = 2)]`.
    pub fn bracketed_type(&mut self) -> Parsed<(String, Vec<Expression>)> {
        self.expect("[")?;
        let (mut name, mut depth) = (String::new(), 0_usize);
        while let Some(c) = self.peek()
            && (is_in_name(c) || c.is_whitespace() || ".,+#`=\\[".contains(c) || c == ']' && depth > 0)
        {
            depth = depth + usize::from(c == '[') - usize::from(c == ']');
            name.extend(self.next().filter(|c| !c.is_whitespace()));
        }
        let mut arguments = Vec::new();
        if self.eat("(") {
            while !self.on_a_later_line(|parser| parser.eat(")"))? {
                self.skip_lines()?;
                if !(self.eat(",") || self.eat("=")) && self.take_while(char::is_alphabetic).is_empty() {
                    arguments.push(self.item()?);
                }
            }
        }
        self.expect("]")?;
        Ok((name.to_lowercase(), arguments))
    }

    pub fn primary(&mut self) -> Parsed<Expression> {
        if self.sees("'") || self.sees("\"") {
            self.quoted()
        } else if self.sees("@'") || self.sees("@\"") {
            self.here_string()
        } else if self.eat("(") || self.eat("$(") {
            Ok(Expression::Nested(self.statements_until(")")?.into()))
        } else if self.eat("@(") {
            Ok(Expression::Array(self.statements_until(")")?.into()))
        } else if self.eat("@{") {
            self.table()
        } else if self.sees("{") {
            Ok(Expression::Block(self.block()?.into()))
        } else if let Some(name) = self.variable()? {
            Ok(Expression::Variable(name))
        } else if let Some(number) = self.number() {
            Ok(Expression::Bare(number))
        } else {
            self.unexpected()
        }
    }

    fn table(&mut self) -> Parsed<Expression> {
        let mut entries = Vec::new();
        loop {
            self.skip_separators()?;
            if self.eat("}") {
                return Ok(Expression::Table(entries));
            }
            let key = match self.take_while(is_in_name) {
                "" => self.unary()?,
                name => Expression::Bare(name.into()),
            };
            self.expect("=")?;
            entries.push((key, self.statement()?));
        }
    }

    /// Not the start of a name, as in `7z`.
    fn number(&mut self) -> Option<String> {
        let start = self.at;
        let is_digit = |c: char| c.is_ascii_digit();
        if self.eat("0x") || self.eat("0b") {
            self.take_while(|c| c.is_ascii_hexdigit());
        } else {
            let mut digits = self.take_while(is_digit).len();
            if !self.sees("..") && self.eat(".") {
                digits += self.take_while(is_digit).len();
            }
            if digits == 0 {
                self.at = start;
                return None;
            }
            if self.eat("e-") || self.eat("e+") || self.peek_past(1).is_some_and(is_digit) && self.eat("e") {
                self.take_while(is_digit);
            }
        }
        let suffix = self.take_while(|c| c.is_ascii_alphabetic()).to_ascii_lowercase();
        let suffix = MULTIPLIERS.iter().find_map(|multiplier| suffix.strip_suffix(multiplier)).unwrap_or(&suffix);
        let is_ended = self.peek().is_none_or(|c| ends_word(c) || "!#%*+-./<=>]?:".contains(c));
        if is_ended && (suffix.is_empty() || NUMBER_SUFFIXES.contains(&suffix)) {
            return self.text.get(start..self.at).map(str::to_owned);
        }
        self.at = start;
        None
    }

    /// Whether a member or an index follows at once. Among arguments, no blank may follow the dot.
    pub fn sees_access(&self, is_in_expression: bool) -> bool {
        let Some(dot) = [".", "?.", "::"].into_iter().find(|dot| self.sees(dot)) else {
            return self.sees("[") || self.sees("?[");
        };
        let starts_name =
            |c: char| is_in_name(c) || "$'\"(".contains(c) || is_in_expression && (c.is_whitespace() || c == '`');
        self.peek_past(dot.len()).is_some_and(starts_name)
    }

    /// `target` with each `.member`, `.method(…)` and `[index]` after it.
    pub fn accesses(&mut self, mut target: Expression, is_in_expression: bool) -> Parsed<Expression> {
        let mut levels = Vec::new();
        while self.sees_access(is_in_expression) {
            levels.push(self.budget.descend()?);
            self.eat("?");
            if self.eat("[") {
                target = Expression::Index(target.into(), self.expression()?.into());
                self.expect("]")?;
                continue;
            }
            self.take_while(|c| matches!(c, '.' | ':'));
            self.skip_lines()?;
            let name = match self.take_while(is_in_name) {
                "" => self.primary()?,
                name => Expression::Bare(name.into()),
            };
            let arguments = match self.peek() {
                Some('{') => Some(vec![self.primary()?]),
                _ if self.eat("(") => Some(self.call_arguments()?),
                _ => None,
            };
            target = Expression::Member { target: target.into(), name: name.into(), arguments };
        }
        Ok(target)
    }

    /// What follows a method's `(`.
    pub fn call_arguments(&mut self) -> Parsed<Vec<Expression>> {
        let mut arguments = Vec::new();
        self.skip_lines()?;
        if !self.sees(")") {
            arguments.push(self.item()?);
            while self.on_a_later_line(|parser| parser.eat(","))? {
                arguments.push(self.item()?);
            }
        }
        self.expect(")")?;
        Ok(arguments)
    }
}
