//! What stands in the sandbox for a built folder.
//!
//! The files go in byte for byte, unless the settings need something that a sandbox cannot have: an
//! account, a network or the operator's own programs. Each such change becomes a note in the report.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use super::example::Example;
use super::layout::{self, PEP_ADDRESS, SCRIPT, SERVED_TABLE};
use crate::client::settings::hooks;
use crate::fleet::built::{self, Built};
use crate::table::LocalHook;

/// Each would stop the client from starting, reaching the scripted model or loading the stub servers.
const UNUSABLE_KEYS: [&str; 15] = [
    "allowedProviders",
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "customHeadersHelper",
    "disableSideloadFlags",
    "forceLoginGatewayUrl",
    "forceLoginMethod",
    "forceLoginOrgUUID",
    "forceRemoteSettingsRefresh",
    "gcpAuthRefresh",
    "policyHelper",
    "processWrapper",
    "proxyAuthHelper",
    "sandbox",
];
const UNUSABLE_VARIABLE_PREFIXES: [&str; 5] =
    ["ANTHROPIC_", "CLAUDE_CODE_USE_", "CLAUDE_CODE_SHELL", "CLAUDE_CODE_CLIENT_", "CLAUDE_CODE_PROCESS_"];

#[derive(Default)]
pub struct Staging {
    pub settings: Vec<u8>,
    /// Where this binary goes.
    pub hook_binary: Option<String>,
    /// Where the table goes, and its bytes.
    pub table: Option<(String, Vec<u8>)>,
    /// Other hooks' programs.
    pub stand_ins: BTreeSet<String>,
    /// The client gets a real shell, and folders that it can write.
    pub runs_programs: bool,
    pub notes: Vec<String>,
}

impl Staging {
    pub fn unmanaged() -> Self {
        Self { settings: "{}".into(), ..Self::default() }
    }

    pub fn of(built: &Built, examples: &[Example]) -> Self {
        let mut staging = Self { settings: built.settings.clone(), ..Self::default() };
        let Ok(original) = built::parse_settings(Path::new(""), &built.settings) else { return staging };
        let mut settings = original.clone();
        staging.set_aside(&mut settings, examples);
        staging.provide_hooks(&mut settings, built.table.as_deref());
        if settings != original {
            staging.settings = settings.to_string().into_bytes();
        }
        staging
    }

    /// The sandbox's settings and the rules that feed it. Nothing else may stop the script, or exclude it.
    pub fn for_programs(built: &Built) -> Self {
        let original = built::parse_settings(Path::new(""), &built.settings).unwrap_or_default();
        let feeding = |list: &str| -> Vec<&str> {
            let feeds = |rule: &&str| ["Read(", "Edit(", "WebFetch("].iter().any(|tool| rule.starts_with(tool));
            crate::client::sandbox::texts(&original["permissions"][list]).filter(feeds).collect()
        };
        let (mut allow, script) = (feeding("allow"), format!("Bash({SCRIPT})"));
        allow.push(&script);
        let mut settings = json!({ "permissions": { "allow": allow, "deny": feeding("deny") } });
        let mut notes = Vec::new();
        if let Some(mut sandbox) = original["sandbox"].as_object().cloned() {
            // Inside a sandbox that root started, the client's own cannot mount /proc.
            if is_root() {
                sandbox.insert("enableWeakerNestedSandbox".into(), true.into());
                notes.push("as root, programs are tried with enableWeakerNestedSandbox".into());
            }
            settings["sandbox"] = sandbox.into();
        }
        Self { settings: settings.to_string().into_bytes(), runs_programs: true, notes, ..Self::default() }
    }

    fn set_aside(&mut self, settings: &mut Value, examples: &[Example]) {
        let mut keys = UNUSABLE_KEYS.to_vec();
        let mut servers = settings["allowedMcpServers"].as_array().into_iter().flatten();
        let admits_by_address = servers.any(|server| server.get("serverName").is_none());
        if admits_by_address && examples.iter().any(|example| example.mcp_tool().is_some()) {
            keys.push("allowedMcpServers");
        }
        keys.retain(|key| settings.as_object_mut().and_then(|members| members.remove(*key)).is_some());
        // `program` claims try it.
        keys.retain(|key| *key != "sandbox" || !examples.iter().any(Example::is_program));
        let mut removed: Vec<String> = keys.into_iter().map(String::from).collect();

        if let Some(variables) = settings.get_mut("env").and_then(Value::as_object_mut) {
            variables.retain(|name, _| {
                let unusable = name.to_ascii_uppercase().ends_with("_PROXY")
                    || UNUSABLE_VARIABLE_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
                if unusable {
                    removed.push(format!("env.{name}"));
                }
                !unusable
            });
        }
        if !removed.is_empty() {
            self.notes.push(format!("not tried, since they need a real machine or account: {}", removed.join(", ")));
        }
    }

    fn provide_hooks(&mut self, settings: &mut Value, table: Option<&[u8]>) {
        let local = LocalHook::find(settings);
        let remote = hooks::tool_gates(settings).find_map(|handler| handler.get("url")).cloned();
        let remote = if local.is_none() && table.is_some() { remote } else { None };
        let served = format!("http://{PEP_ADDRESS}/hook");

        let mut others = false;
        for handler in handlers(settings) {
            if let Some(local) = local.as_ref().filter(|local| handler["command"] == local.binary) {
                handler["command"] = layout::placeable(&local.binary).into();
                let arguments = handler.get_mut("args").and_then(Value::as_array_mut).into_iter().flatten();
                for argument in arguments.filter(|argument| **argument == local.table) {
                    *argument = layout::placeable(&local.table).into();
                }
            } else if remote.is_some() && handler.get("url") == remote.as_ref() {
                handler["url"] = served.as_str().into();
            } else {
                others = true;
                if handler["args"].is_array()
                    && let Some(program) = handler["command"].as_str()
                {
                    let program = layout::placeable(program);
                    handler["command"] = program.as_str().into();
                    self.stand_ins.insert(program);
                }
            }
        }
        if others {
            self.notes.push("hooks other than pepc's are not run".into());
        }

        if let Some(local) = local {
            self.hook_binary = Some(layout::placeable(&local.binary));
            self.table = table.map(|bytes| (layout::placeable(&local.table), bytes.into()));
        } else if let Some(url) = remote {
            if let Some(allowed) = settings.get_mut("allowedHttpHookUrls").and_then(Value::as_array_mut) {
                allowed.push(served.into());
            }
            self.table = table.map(|bytes| (SERVED_TABLE.into(), bytes.into()));
            self.notes.push(format!("`pepc serve` in the sandbox answers in place of {url}"));
        }
    }
}

#[cfg(unix)]
fn is_root() -> bool {
    nix::unistd::getuid().is_root()
}

#[cfg(not(unix))]
fn is_root() -> bool {
    false
}

fn handlers(settings: &mut Value) -> impl Iterator<Item = &mut Value> {
    let events = settings.get_mut("hooks").and_then(Value::as_object_mut).into_iter().flatten();
    let groups = events.filter_map(|(_, groups)| groups.as_array_mut()).flatten();
    groups.filter_map(|group| group.get_mut("hooks")?.as_array_mut()).flatten().filter(|handler| handler.is_object())
}
