//! `when` and `unless` on a rule, and `given` in a test.

use super::parser::{Block, Form, Parser};
use super::regex;
use crate::policy::kdl::Element;
use crate::source::Spanned;
use crate::table::{Condition, Fact};

pub const FACTS: &[&str] = &["branch", "remote", "file", "env", "kube-context", "agent", "mode", "user", "input"];

pub const BLOCK: Form =
    Form { usage: r#"when { branch "main" }"#, arguments: 0..=0, properties: &[], block: Block::Required };
pub const GIVEN: Form = Form { usage: r#"given { branch "main" }"#, ..BLOCK };
pub const LINE: Form =
    Form { usage: r#"branch "main" "release/*""#, arguments: 1..=usize::MAX, properties: &[], block: Block::Never };
const ENV: Form = Form { usage: r#"env "AWS_PROFILE" "prod*""#, arguments: 2..=usize::MAX, ..LINE };
const INPUT: Form = Form { usage: r#"input "sql" regex="DROP""#, arguments: 1..=1, properties: &["regex"], ..LINE };
const GIVEN_INPUT: Form = Form { usage: r#"input "sql" "DROP TABLE users""#, arguments: 2..=2, ..LINE };

/// Reads a `when`, an `unless` or a `given` into `lines`.
pub fn read(parser: &mut Parser<'_>, block: &Element, lines: &mut Vec<Spanned<Condition>>) {
    let (name, is_given) = (&block.name, block.name.value == "given");
    let form = if is_given { &GIVEN } else { &BLOCK };
    parser.expect(block, form);
    if block.children.as_ref().is_some_and(Vec::is_empty) {
        parser.error(&name.span, format!("this `{}` names no fact", name.value), &format!("write one: {}", form.usage));
    }
    if !lines.is_empty() && !is_given {
        let help = "to need both, join their lines in one block; to need either, list more patterns or write two rules";
        parser.error(&name.span, format!("a rule has only one `{}`", name.value), help);
    }
    parser.each_child(block, &mut |parser, element| {
        let Some(line) = line(parser, element, is_given) else { return };
        let has_many_values = matches!(line.fact, Fact::Remote | Fact::File);
        if is_given && !has_many_values && (line.patterns.len() > 1 || lines.iter().any(|it| it.fact == line.fact)) {
            let message = format!("`{}` has one value at a time", line.fact);
            parser.error(&line.span, message, "write a test for each value");
        }
        lines.push(line);
    });
}

pub fn form_of(fact: &str, is_given: bool) -> Option<&'static Form> {
    match fact {
        "env" => Some(&ENV),
        "input" if is_given => Some(&GIVEN_INPUT),
        "input" => Some(&INPUT),
        _ if FACTS.contains(&fact) => Some(&LINE),
        _ => None,
    }
}

fn line(parser: &mut Parser<'_>, element: &Element, is_given: bool) -> Option<Spanned<Condition>> {
    let Some(form) = form_of(&element.name, is_given) else {
        parser.unknown(&element.name, "as a fact", FACTS);
        return None;
    };
    parser.expect(element, form);
    let mut values = parser.patterns(element).into_iter();
    let fact = match element.name.as_str() {
        "branch" => Fact::Branch,
        "remote" => Fact::Remote,
        "file" => Fact::File,
        "kube-context" => Fact::KubeContext,
        "agent" => Fact::Agent,
        "mode" => Fact::Mode,
        "user" => Fact::User,
        "env" => Fact::Env(variable(parser, values.next()?)?),
        _ => Fact::Input(values.next()?.value),
    };
    let patterns: Vec<String> = match fact {
        Fact::Input(_) if !is_given => vec![regex::read(parser, element, form)?.value],
        _ => values.map(|pattern| pattern.value).collect(),
    };
    if patterns.is_empty() { None } else { Some(element.span.clone().wrap(Condition { fact, patterns })) }
}

fn variable(parser: &mut Parser<'_>, name: Spanned<String>) -> Option<String> {
    if name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Some(name.value);
    }
    let help = format!("name one variable, without `$` or `=`: {}", ENV.usage);
    parser.reject(&name.span, "this is not the name of an environment variable", &help)
}
