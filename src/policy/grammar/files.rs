//! `shadow` and `file`, which name other files. Each is inherited as a setting is, with that file's path as its value.

use super::controls;
use super::parser::{Block, Form, Parser};
use crate::policy::kdl::Element;
use crate::policy::load::path_of;
use crate::source::{Node, Spanned};

pub const SHADOW: Form =
    Form { usage: r#"shadow "./next/strict.kdl""#, arguments: 1..=1, properties: &["final"], block: Block::Never };
pub const FILE: Form =
    Form { usage: r#"file "managed-mcp.json" from="./parts/mcp.json""#, properties: &["from", "final"], ..SHADOW };

/// The starts of the names that pepc itself uses in a built or a managed folder.
const RESERVED: [&str; 4] = ["managed-settings", "pep-table", "pepc", "install.ps1"];

pub fn shadow(parser: &mut Parser<'_>, element: &Element) {
    let profile = parser.texts(element).first().map(path);
    controls::add(parser, element, "shadow", [("profile", profile)]);
}

pub fn file(parser: &mut Parser<'_>, element: &Element) {
    let from = parser.required_text(element, "from", &FILE);
    let Some(name) = parser.texts(element).into_iter().next() else { return };
    if !crate::client::is_managed_name(&name) {
        let help = r#"use letters, digits, `.`, `_` and `-`, with `/` between folders: "hooks/format.sh""#;
        return parser.error(&name.span, "this is not a path inside the managed folder", help);
    }
    if RESERVED.iter().any(|start| name.to_ascii_lowercase().starts_with(start)) {
        let help = "choose another name; settings belong in `settings { … }`";
        return parser.error(&name.span, format!("`{}` is a name that pepc itself uses", name.value), help);
    }
    controls::add(parser, element, "file", [(name.as_str(), from.as_ref().map(path))]);
}

fn path(written: &Spanned<String>) -> Node {
    controls::text(written.span.clone().wrap(path_of(written, &written.span).display()))
}
