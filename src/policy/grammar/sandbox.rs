//! `sandbox`. Its switch and `network` are inherited as settings are, and its lists add up as rules do.

use super::controls;
use super::parser::{Block, Form, Parser};
use crate::policy::Network;
use crate::policy::kdl::Element;

pub const SANDBOX: Form = Form {
    usage: r#"sandbox network=listed { connect "packages.example.com" }, or sandbox #false"#,
    arguments: 0..=1,
    properties: &["network", "final"],
    block: Block::Optional,
};
pub const LISTS: &[&str] = &["connect", "write", "exclude"];
pub const LIST: Form =
    Form { usage: r#"write "~/.cache/**""#, arguments: 1..=usize::MAX, properties: &[], block: Block::Never };

pub fn read(parser: &mut Parser<'_>, element: &Element) {
    // A node that only adds to the lists, as a pack's does, has no say in whether another turns the sandbox off.
    let is_only_lists = element.arguments.is_empty() && element.children.is_some() && !element.has("final");
    let switch = if is_only_lists { None } else { controls::enabled(parser, element) };
    let network = parser.choice::<Network>(element, "network").map(controls::text);
    controls::add_sealable(parser, element, "sandbox", [("sandbox", switch), ("network", network)]);
    parser.each_child(element, &mut |parser, child| {
        if !LISTS.contains(&child.name.as_str()) {
            return parser.unknown(&child.name, "in a sandbox", LISTS);
        }
        parser.expect(child, &LIST);
        let patterns = parser.patterns(child);
        match child.name.as_str() {
            "connect" => parser.part.connect.extend(patterns),
            "write" => parser.part.write.extend(patterns),
            _ => parser.part.exclude.extend(patterns),
        }
    });
}
