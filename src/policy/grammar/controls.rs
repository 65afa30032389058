//! `pep`, `audit` and `telemetry`. Each becomes settings, so that all are inherited in one way.

use std::fmt::Display;

use super::parser::{Block, Form, Parser};
use crate::pattern::drive;
use crate::policy::kdl::{Element, Literal};
use crate::policy::merge::{Body, Setting};
use crate::source::{Node, Spanned, Value};
use crate::table::{Fallback, Mode, Unsure};

/// It ends every refusal.
const MAX_CONTACT_CHARACTERS: usize = 300;

pub const PEP: Form = Form {
    usage: "pep default=deny, or pep #false",
    arguments: 0..=1,
    properties: &["default", "unsure", "mode", "url", "token-env", "contact", "final"],
    block: Block::Never,
};
pub const AUDIT: Form = Form {
    usage: r#"audit path="~/pepc.jsonl" content=#true, or audit #false"#,
    properties: &["path", "content", "to", "final"],
    ..PEP
};
pub const TELEMETRY: Form = Form {
    usage: r#"telemetry endpoint="https://otel.example.com:4317" protocol="grpc""#,
    arguments: 0..=0,
    properties: &["endpoint", "protocol", "final"],
    block: Block::Never,
};

#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
pub enum Protocol {
    #[strum(serialize = "grpc")]
    Grpc,
    #[strum(serialize = "http/protobuf")]
    HttpProtobuf,
    #[strum(serialize = "http/json")]
    HttpJson,
}

type Entry<'a> = (&'a str, Option<Node>);

#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Destination {
    File,
    Syslog,
}

pub fn pep(parser: &mut Parser<'_>, element: &Element) {
    let entries = [
        ("pep", enabled(parser, element)),
        ("default", parser.choice::<Fallback>(element, "default").map(text)),
        ("unsure", parser.choice::<Unsure>(element, "unsure").map(text)),
        ("mode", parser.choice::<Mode>(element, "mode").map(text)),
        ("url", parser.text(element, "url").and_then(|url| pep_address(parser, url)).map(text)),
        ("token-env", parser.text(element, "token-env").and_then(|name| variable_name(parser, name)).map(text)),
        ("contact", parser.text(element, "contact").and_then(|words| contact(parser, words)).map(text)),
    ];
    add(parser, element, "pep", entries);
}

pub fn audit(parser: &mut Parser<'_>, element: &Element) {
    let entries = [
        ("audit", enabled(parser, element)),
        ("path", parser.text(element, "path").and_then(|path| anchored(parser, path)).map(text)),
        ("content", parser.flag(element, "content").map(flag)),
        ("to", parser.choice::<Destination>(element, "to").map(text)),
    ];
    add_sealable(parser, element, "audit", entries);
}

pub fn telemetry(parser: &mut Parser<'_>, element: &Element) {
    let Some(endpoint) = parser.required_text(element, "endpoint", &TELEMETRY) else { return };
    web_address(parser, &endpoint);
    let here = &element.name.span;
    let protocol = parser.choice(element, "protocol").unwrap_or_else(|| here.clone().wrap(Protocol::Grpc));
    let fixed = |value: &str| Some(text(here.clone().wrap(value)));
    let entries = [
        ("CLAUDE_CODE_ENABLE_TELEMETRY", fixed("1")),
        ("OTEL_METRICS_EXPORTER", fixed("otlp")),
        ("OTEL_LOGS_EXPORTER", fixed("otlp")),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", Some(text(endpoint))),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", Some(text(protocol))),
    ];
    let is_final = parser.is_final(element);
    let setting = group(parser, element, "env", entries, is_final);
    parser.part.settings.push(setting);
}

/// `final` covers the values that the element states, and leaves others open.
pub fn add<'a>(parser: &mut Parser<'_>, element: &Element, key: &str, entries: impl IntoIterator<Item = Entry<'a>>) {
    let is_final = parser.is_final(element);
    let control = group(parser, element, key, entries, is_final);
    parser.part.controls.push(control);
}

/// Here `final` also covers what is not stated: moving the log, say, is as good as turning it off.
pub fn add_sealable<'a>(
    parser: &mut Parser<'_>,
    element: &Element,
    key: &str,
    entries: impl IntoIterator<Item = Entry<'a>>,
) {
    let control = Setting { is_final: parser.is_final(element), ..group(parser, element, key, entries, false) };
    parser.part.controls.push(control);
}

pub fn enabled(parser: &mut Parser<'_>, element: &Element) -> Option<Node> {
    let stated = element.arguments.first().and_then(|argument| parser.as_flag(argument));
    let is_enabled = stated.unwrap_or_else(|| element.name.span.clone().wrap(true));
    let is_idle = |(key, value): &&(Spanned<String>, Literal)| {
        !matches!(key.as_str(), "ignore" | "final") && (key.value != "default" || value.node.as_str() != Some("client"))
    };
    if !is_enabled.value
        && let Some((key, _)) = element.properties.iter().find(is_idle)
    {
        let message = format!("`{}` would do nothing beside `{} #false`", key.value, element.name.value);
        parser.error(&key.span, message, "remove one of the two");
    }
    Some(flag(is_enabled))
}

fn group<'a>(
    parser: &mut Parser<'_>,
    element: &Element,
    key: &str,
    entries: impl IntoIterator<Item = Entry<'a>>,
    is_final: bool,
) -> Setting {
    let layer = parser.layer;
    let leaves = entries.into_iter().filter_map(|(name, node)| {
        let node = node?;
        Some(Setting { is_final, ..Setting::new(node.span.clone().wrap(name.into()), Body::Leaf(node), layer) })
    });
    Setting::new(element.name.span.clone().wrap(key.into()), Body::Object(leaves.collect()), layer)
}

fn pep_address(parser: &mut Parser<'_>, text: Spanned<String>) -> Option<Spanned<String>> {
    let url = web_address(parser, &text)?;
    let is_loopback = match url.host() {
        Some(url::Host::Domain(name)) => name == "localhost",
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    if url.scheme() == "http" && !is_loopback {
        let message = "plain http to another host lets anyone on the network read every call and forge the answers";
        return parser.reject(&text.span, message, "use https, with TLS ending at a proxy in front of `pepc serve`");
    }
    Some(text)
}

fn web_address(parser: &mut Parser<'_>, text: &Spanned<String>) -> Option<url::Url> {
    let url = url::Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let help = r#"write it in full: "https://host.example.com/path""#;
    url.or_else(|| parser.reject(&text.span, "this is not an http or https address", help))
}

fn variable_name(parser: &mut Parser<'_>, name: Spanned<String>) -> Option<Spanned<String>> {
    let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    if is_name {
        return Some(name);
    }
    let help = r#"name the variable in capitals, without `$`: token-env="PEPC_TOKEN""#;
    parser.reject(&name.span, "this is not the name of an environment variable", help)
}

fn contact(parser: &mut Parser<'_>, words: Spanned<String>) -> Option<Spanned<String>> {
    if (1..=MAX_CONTACT_CHARACTERS).contains(&words.trim().chars().count()) && !words.contains(char::is_control) {
        return Some(words);
    }
    let message = format!("a contact is one line of 1 to {MAX_CONTACT_CHARACTERS} characters");
    parser.reject(&words.span, message, r##"name a channel, an address or a page: contact="#ai-help""##)
}

fn anchored(parser: &mut Parser<'_>, path: Spanned<String>) -> Option<Spanned<String>> {
    if path.starts_with('/') || path.starts_with("~/") || drive::is_rooted(&path) {
        return Some(path);
    }
    let message = "a relative log would land in whichever folder the agent is in";
    parser.reject(&path.span, message, "start the path with `/`, `~/` or a drive")
}

pub fn text(spanned: Spanned<impl Display>) -> Node {
    Node { value: Value::String(spanned.value.to_string()), span: spanned.span }
}

fn flag(spanned: Spanned<bool>) -> Node {
    Node { value: Value::Bool(spanned.value), span: spanned.span }
}
