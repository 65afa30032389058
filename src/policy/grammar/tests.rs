//! `test` blocks.

use super::conditions;
use super::events::ON;
use super::parser::{Block, Form, Parser};
use super::rules::{self, Context, Targets};
use crate::client::Effect;
use crate::policy::kdl::Element;
use crate::policy::{Expectation, Test, TestSubject};
use crate::source::Spanned;
use crate::table::Target;

pub const TEST: Form = Form {
    usage: r#"test "name" { deny { run "git push -f" } }"#,
    arguments: 1..=1,
    properties: &[],
    block: Block::Required,
};
pub const CALLS: Form = Form { usage: r#"deny { run "git push -f" }"#, arguments: 0..=0, ..TEST };
const EVENT: Form = Form { usage: r#"deny { field "prompt" "some text" }"#, block: Block::Optional, ..CALLS };
pub const FIELD: Form =
    Form { usage: r#"field "prompt" "some text""#, arguments: 2..=2, properties: &[], block: Block::Never };

pub const PROGRAM: Form = Form { usage: r#"program { read "./.env" }"#, ..CALLS };

/// What a `program` block may hold.
pub const DEEDS: &[&str] = &["read", "edit", "fetch"];

const CONTEXT: Context = Context { takes_conditions: true, takes_fields: false };
const EXPECTATIONS: &[&str] = &["allow", "pass", "ask", "deny", "on", "given"];

pub fn read(parser: &mut Parser<'_>, element: &Element) {
    if element.children.as_ref().is_some_and(|children| children.iter().all(|child| child.name.value == "given")) {
        let help = format!("write it like this: {}", TEST.usage);
        parser.error(&element.name.span, "this test expects nothing, so it cannot fail", &help);
    }
    let (mut given, mut expectations) = (Vec::new(), Vec::new());
    parser.each_child(element, &mut |parser, child| match child.name.parse::<Effect>() {
        Ok(effect) => expectations.extend(calls(parser, child, effect)),
        Err(_) if child.name.value == "on" => expectations.extend(events(parser, child)),
        Err(_) if child.name.value == "given" => conditions::read(parser, child, &mut given),
        Err(_) => parser.unknown(&child.name, "in a test", EXPECTATIONS),
    });
    if let Some(name) = parser.texts(element).into_iter().next()
        && !expectations.is_empty()
    {
        parser.part.tests.push(Test { name, is_inherited: false, given, expectations });
    }
}

fn calls(parser: &mut Parser<'_>, element: &Element, effect: Effect) -> Vec<Expectation> {
    parser.expect(element, &CALLS);
    let (programs, others) =
        element.children.iter().flatten().cloned().partition(|child| child.name.value == "program");
    let programs: Vec<Element> = programs;
    let Targets { targets, except, when, unless } =
        rules::targets(parser, &Element { children: Some(others), ..element.clone() }, CONTEXT);
    if let Some(line) = when.first().or(unless.first()) {
        let help = r#"state it for the whole test: given { branch "main" }"#;
        parser.error(&line.span, "an expectation takes no conditions", help);
    }
    let except: Vec<Target> = except.into_iter().map(|exception| exception.value).collect();
    let expect = |target: Spanned<Target>, by_program| Expectation {
        effect,
        by_program,
        subject: target.span.wrap(TestSubject::Calls { target: target.value, except: except.clone() }),
    };
    let mut expectations: Vec<Expectation> = targets.into_iter().map(|target| expect(target, false)).collect();
    for program in &programs {
        expectations.extend(deeds(parser, program, effect).into_iter().map(|target| expect(target, true)));
    }
    expectations
}

/// What a `program` block says that a program does.
fn deeds(parser: &mut Parser<'_>, program: &Element, effect: Effect) -> Vec<Spanned<Target>> {
    parser.expect(program, &PROGRAM);
    if effect == Effect::Ask {
        parser.error(&program.name.span, "the sandbox does not ask about a program's files", "expect deny or allow");
    }
    let mut deeds = Vec::new();
    parser.each_child(program, &mut |parser, deed| {
        if !DEEDS.contains(&deed.name.as_str()) {
            return parser.unknown(&deed.name, "in `program`", DEEDS);
        }
        deeds.extend(rules::target(parser, deed, CONTEXT));
    });
    deeds
}

fn events(parser: &mut Parser<'_>, element: &Element) -> Vec<Expectation> {
    parser.expect(element, &Form { usage: r#"on "UserPromptSubmit" { deny { field "prompt" "some text" } }"#, ..ON });
    let mut expectations = Vec::new();
    let Some(event) = parser.texts(element).into_iter().next() else { return expectations };
    parser.each_child(element, &mut |parser, child| {
        let Ok(effect) = child.name.parse::<Effect>() else {
            return parser.unknown(&child.name, "in a test of an event", &["allow", "pass", "ask", "deny"]);
        };
        parser.expect(child, &EVENT);
        let subject = TestSubject::Event { event: event.value.clone(), fields: fields(parser, child) };
        expectations.push(Expectation { effect, by_program: false, subject: child.name.span.clone().wrap(subject) });
    });
    expectations
}

fn fields(parser: &mut Parser<'_>, expectation: &Element) -> Vec<(String, String)> {
    let mut fields = Vec::new();
    parser.each_child(expectation, &mut |parser, field| {
        if field.name.value != "field" {
            return parser.unknown(&field.name, "in an example event", &["field"]);
        }
        parser.expect(field, &FIELD);
        if let [name, text] = &parser.texts(field)[..] {
            fields.push((name.value.clone(), text.value.clone()));
        }
    });
    fields
}
