//! `waive`.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::parser::{Block, Form, Parser};
use super::{conditions, dates};
use crate::policy::Waiver;
use crate::policy::kdl::Element;
use crate::source::Spanned;
use crate::table::{Exemption, Fact};

pub const WAIVE: Form = Form {
    usage: r#"waive "rule-id" reason="…" until="2027-03-01" { when { user "alice" } }"#,
    arguments: 1..=usize::MAX,
    properties: &["reason", "until"],
    block: Block::Optional,
};

pub fn read(parser: &mut Parser<'_>, element: &Element) {
    let reason = parser.required_text(element, "reason", &WAIVE).map(|reason| reason.value).unwrap_or_default();
    let (mut until, mut ends) = (None, None);
    match parser.text(element, "until") {
        Some(text) if text.contains(':') => {
            ends = instant(parser, &text);
            until = ends.map(|ends| text.span.wrap(TimeZone::UTC.to_datetime(ends).date()));
        }
        Some(text) => match dates::parse(&text) {
            Ok(date) => until = Some(text.span.wrap(date)),
            Err(cause) => {
                parser.error(&text.span, cause, r#"write the year, the month, then the day: until="2027-03-01""#);
            }
        },
        None => {}
    }
    let users = users(parser, element);
    for id in parser.texts(element) {
        let mut waiver =
            Waiver { reason: reason.clone(), until: until.clone(), only: Vec::new(), span: id.span.clone() };
        if ends.is_some() || !users.is_empty() {
            waiver.only = vec![Exemption { users: users.clone(), ends: ends.or(waiver.end_of_last_day()) }];
        }
        parser.part.waivers.push((id, waiver));
    }
}

fn instant(parser: &mut Parser<'_>, text: &Spanned<String>) -> Option<Timestamp> {
    let help = r#"write until="2027-03-01T14:00:00Z", or end it with an offset such as +01:00"#;
    text.parse().ok().or_else(|| parser.reject(&text.span, "this is not a time with its zone", help))
}

fn users(parser: &mut Parser<'_>, waive: &Element) -> Vec<String> {
    let mut lines = Vec::new();
    parser.each_child(waive, &mut |parser, child| match child.name.as_str() {
        "when" => conditions::read(parser, child, &mut lines),
        _ => parser.unknown(&child.name, "in a waiver", &["when"]),
    });
    if let Some(line) = lines.iter().find(|line| line.fact != Fact::User).or(lines.get(1)) {
        let help = r#"list them on one line, user "alice" "bob"; other conditions go on the rule itself"#;
        parser.error(&line.span, "a waiver's `when` only names its users", help);
    }
    lines.into_iter().next().map(|line| line.value.patterns).unwrap_or_default()
}
