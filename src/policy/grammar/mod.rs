//! The meaning of one file's elements, for one platform.

mod controls;
mod dates;
mod events;
mod gaps;
mod parser;
mod part;
mod regex;
mod rules;
mod settings;
mod tests;
mod texts;

use parser::{Block, Form, Parser};
pub use part::Part;

use super::Waiver;
use super::kdl::Element;
use crate::client::{Effect, Platform};
use crate::source::Diagnostic;

const STATEMENTS: &[&str] = &[
    "use",
    "pep",
    "settings",
    "telemetry",
    "audit",
    "wrapper",
    "allow",
    "pass",
    "ask",
    "deny",
    "on",
    "waive",
    "ignore",
    "platform",
    "test",
];

const USE: Form =
    Form { usage: r#"use "./parts/base.kdl""#, arguments: 1..=usize::MAX, properties: &[], block: Block::Never };
const WRAPPER: Form = Form { usage: r#"wrapper "mise exec --""#, ..USE };
const WAIVE: Form =
    Form { usage: r#"waive "rule-id" reason="…" until="2027-03-01""#, properties: &["reason", "until"], ..USE };
const IGNORE: Form = Form { usage: r#"ignore "lint-name" reason="…""#, properties: &["reason"], ..USE };

/// `file` is the file's place in load order, which settings carry into the merge.
pub fn read(elements: &[Element], file: usize, platform: Platform, findings: &mut Vec<Diagnostic>) -> Part {
    let mut parser = Parser::new(file, platform, findings);
    parser.each(elements, &mut statement);
    parser.part
}

fn statement(parser: &mut Parser<'_>, element: &Element) {
    if let Ok(effect) = element.name.parse::<Effect>() {
        let rules = rules::read(parser, element, effect, None);
        return parser.part.rules.extend(rules);
    }
    match element.name.as_str() {
        "use" => {
            parser.expect(element, &USE);
            let names = parser.texts(element);
            parser.part.uses.extend(names.iter().map(|name| name.span.start));
        }
        "wrapper" => {
            parser.expect(element, &WRAPPER);
            let prefixes = parser.patterns(element);
            parser.part.wrappers.extend(prefixes);
        }
        "settings" => settings::read(parser, element),
        "telemetry" => controls::telemetry(parser, element),
        "pep" => controls::pep(parser, element),
        "audit" => controls::audit(parser, element),
        "on" => events::read(parser, element),
        "test" => tests::read(parser, element),
        "waive" => waive(parser, element),
        "ignore" => ignore(parser, element),
        _ => parser.unknown(&element.name, "at the top of a policy", STATEMENTS),
    }
}

fn waive(parser: &mut Parser<'_>, element: &Element) {
    parser.expect(element, &WAIVE);
    let reason = parser.required_text(element, "reason", &WAIVE).map(|reason| reason.value).unwrap_or_default();
    let until = parser.text(element, "until").and_then(|text| match dates::parse(&text) {
        Ok(date) => Some(text.span.wrap(date)),
        Err(cause) => {
            parser.reject(&text.span, cause, r#"write the year, the month, then the day: until="2027-03-01""#)
        }
    });
    for id in parser.texts(element) {
        let waiver = Waiver { reason: reason.clone(), until: until.clone(), span: id.span.clone() };
        parser.part.waivers.push((id, waiver));
    }
}

fn ignore(parser: &mut Parser<'_>, element: &Element) {
    parser.expect(element, &IGNORE);
    parser.required_text(element, "reason", &IGNORE);
    for names in parser.texts(element) {
        parser.accept(&names, None);
    }
}
