//! `managed-mcp.json`: the only MCP servers that the client then loads. What it drops was measured on 2.1.358.

use std::slice;

use super::reading::is_comment;
use super::{confusable_text, duplicate_key, inline_secret, placeholder};
use crate::client::settings::{Scope, field_at};
use crate::lint::Subject;
use crate::source::{Code, Diagnostic, Member, Node, Severity, Value};

const SERVERS: &str = "mcpServers";
const REMOTE_TYPES: [&str; 4] = ["http", "streamable-http", "sse", "ws"];

pub fn managed_mcp(document: &Node) -> Vec<Diagnostic> {
    let subject = Subject::of_settings(document, slice::from_ref(document), Scope::Managed);
    let on_any_json = [duplicate_key::LINT, inline_secret::LINT, placeholder::LINT, confusable_text::LINT];
    let mut findings: Vec<Diagnostic> = on_any_json.iter().flat_map(|lint| (lint.check)(&subject)).collect();
    match document.get(SERVERS) {
        Some(Node { value: Value::Object(servers), .. }) => findings.extend(servers.iter().filter_map(dropped)),
        other => {
            let place = other.map_or(document.span.source.span(0..0), |servers| servers.span.clone());
            let message = format!("with no `{SERVERS}` object here, the client loads no MCP server at all");
            let help = format!("name the servers inside `\"{SERVERS}\": {{ … }}`, or leave that empty to allow none");
            findings.push(Diagnostic::new(Code::WrongType, place, message).help(help));
        }
    }
    let is_stray = |member: &&Member| ![SERVERS, "$schema"].contains(&member.key.as_str()) && !is_comment(member);
    findings.extend(document.members().iter().filter(is_stray).map(stray));
    findings
}

fn stray(Member { key, .. }: &Member) -> Diagnostic {
    let message = format!("the client reads only `{SERVERS}` from this file, and ignores `{}`", key.value);
    if field_at(&[key]).is_some() {
        Diagnostic::new(Code::MisplacedSetting, key.span.clone(), message).help("move it to managed-settings.json")
    } else {
        Diagnostic::new(Code::UnknownSetting, key.span.clone(), message).severity(Severity::Warning).help("remove it")
    }
}

fn dropped(Member { key, node: server }: &Member) -> Option<Diagnostic> {
    let is_text = |node: &Node| node.as_str().is_some();
    let has_text = |key| server.get(key).is_some_and(is_text);
    let is_list = |node: &Node| matches!(&node.value, Value::List(items) if items.iter().all(is_text));
    let is_map =
        |node: &Node| matches!(&node.value, Value::Object(members) if members.iter().all(|it| is_text(&it.node)));
    let kind = server.get("type").map(|kind| kind.as_str().unwrap_or_default());
    let help = match kind {
        None if has_text("url") && !has_text("command") => "a server with a `url` needs its `type`, such as `\"http\"`",
        None | Some("stdio") if !has_text("command") => "give it a `command`, which is a string",
        None | Some("stdio") if !server.get("args").is_none_or(is_list) => "`args` takes a list of strings",
        None | Some("stdio") if !server.get("env").is_none_or(is_map) => "every value under `env` must be a string",
        None | Some("stdio") => return None,
        Some(kind) if !REMOTE_TYPES.contains(&kind) => "`type` is `\"stdio\"`, `\"http\"`, `\"sse\"` or `\"ws\"`",
        Some(_) if !has_text("url") => "give it a `url`, which is a string",
        Some(_) => return None,
    };
    let message = format!("the client drops the server `{}` without a word", key.value);
    Some(Diagnostic::new(Code::WrongType, key.span.clone(), message).help(help))
}
