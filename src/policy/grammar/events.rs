//! `on "<event>"`.

use super::parser::{Block, Form, Parser};
use super::{regex, rules};
use crate::client::Effect;
use crate::policy::kdl::Element;
use crate::policy::{EventBlock, Redaction};
use crate::table::Mode;

pub const ON: Form =
    Form { usage: r#"on "SessionStart" { context "…" }"#, arguments: 1..=1, properties: &[], block: Block::Required };
pub const CONTEXT: Form =
    Form { usage: r#"context "Text for the model.""#, arguments: 1..=usize::MAX, properties: &[], block: Block::Never };
pub const REDACT: Form = Form {
    usage: r#"redact "aws-keys" regex="AKIA[0-9A-Z]{16}""#,
    arguments: 1..=1,
    properties: &["regex", "reason", "mode", "final", "owner", "control"],
    block: Block::Never,
};

pub fn read(parser: &mut Parser<'_>, element: &Element) {
    let Some(event) = parser.texts(element).into_iter().next() else { return };
    let mut block = EventBlock { event, rules: Vec::new(), context: Vec::new(), redactions: Vec::new() };
    parser.each_child(element, &mut |parser, child| match (child.name.as_str(), child.name.parse::<Effect>()) {
        (_, Ok(effect)) => block.rules.extend(rules::read(parser, child, effect, Some(&block.event))),
        ("context", _) => {
            parser.expect(child, &CONTEXT);
            block.context.extend(parser.texts(child));
        }
        ("redact", _) => block.redactions.extend(redaction(parser, child)),
        _ => parser.unknown(&child.name, "under an event", &["deny", "allow", "context", "redact"]),
    });
    parser.part.events.push(block);
}

fn redaction(parser: &mut Parser<'_>, element: &Element) -> Option<Redaction> {
    parser.expect(element, &REDACT);
    let regex = regex::read(parser, element, &REDACT)?;
    let id = parser.texts(element).into_iter().next()?;
    Some(Redaction {
        regex,
        mode: parser.choice::<Mode>(element, "mode").map(|mode| mode.value).unwrap_or_default(),
        is_final: parser.is_final(element),
        owner: parser.text(element, "owner").map(|owner| owner.value),
        controls: parser.words(element, "control"),
        waiver: None,
        span: element.span.source.span(element.name.span.start..id.span.end),
        id: id.value,
    })
}
