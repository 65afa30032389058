//! The meaning of one file's elements, for one platform.

mod conditions;
mod controls;
mod dates;
mod events;
mod files;
mod gaps;
mod parser;
mod part;
mod regex;
mod rules;
mod sandbox;
mod settings;
mod tests;
mod texts;
pub mod vocabulary;
mod waivers;

use parser::{Block, Form, Parser};
pub use part::Part;

use super::kdl::Element;
use crate::client::{Effect, Platform};
use crate::source::Diagnostic;

type Read = fn(&mut Parser<'_>, &Element);

/// What can stand at the top of a policy, besides rules and `platform` blocks.
const STATEMENTS: &[(&str, Form, Read)] = &[
    ("use", USE, use_parts),
    ("pep", controls::PEP, controls::pep),
    ("settings", settings::SETTINGS, settings::read),
    ("telemetry", controls::TELEMETRY, controls::telemetry),
    ("audit", controls::AUDIT, controls::audit),
    ("wrapper", WRAPPER, wrapper),
    ("on", events::ON, events::read),
    ("sandbox", sandbox::SANDBOX, sandbox::read),
    ("shadow", files::SHADOW, files::shadow),
    ("file", files::FILE, files::file),
    ("waive", waivers::WAIVE, waivers::read),
    ("ignore", IGNORE, ignore),
    ("test", tests::TEST, tests::read),
];

const USE: Form =
    Form { usage: r#"use "./parts/base.kdl""#, arguments: 1..=usize::MAX, properties: &[], block: Block::Never };
const WRAPPER: Form = Form { usage: r#"wrapper "mise exec --""#, ..USE };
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
    let Some((_, form, read)) = STATEMENTS.iter().find(|(name, ..)| *name == element.name.value) else {
        let names = STATEMENTS.iter().map(|(name, ..)| *name).chain(["allow", "pass", "ask", "deny", "platform"]);
        return parser.unknown(&element.name, "at the top of a policy", &Vec::from_iter(names));
    };
    parser.expect(element, form);
    read(parser, element);
}

fn use_parts(parser: &mut Parser<'_>, element: &Element) {
    let names = parser.texts(element);
    parser.part.uses.extend(names.iter().map(|name| name.span.start));
}

fn wrapper(parser: &mut Parser<'_>, element: &Element) {
    let prefixes = parser.patterns(element);
    parser.part.wrappers.extend(prefixes);
}

fn ignore(parser: &mut Parser<'_>, element: &Element) {
    parser.required_text(element, "reason", &IGNORE);
    for names in parser.texts(element) {
        parser.accept(&names, None);
    }
}
