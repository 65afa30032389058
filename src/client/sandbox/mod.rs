//! What the client's OS sandbox lets a program do under given settings.
//!
//! Linux is as measured on 2.1.358. macOS is as documented.

mod glob;
mod locks;
mod name;
mod nesting;

use serde_json::Value;

pub use glob::{Glob, Root};
pub use locks::{HOSTS_LOCK, LOCKS, Lock, START_LOCK};
pub use nesting::Nesting;

use super::Platform;
use super::rules::Spelling;

/// Hidden and read-only by the client's own `credentials.preset`.
pub const CREDENTIAL_STORES: [&str; 4] = ["~/.ssh", "~/.aws", "~/.gnupg", "~/.config/gcloud"];
/// The client keeps these read-only where they exist. A rule of ours would put a placeholder in the way of `git init`.
pub const GIT_CONTROLS: [&str; 2] = ["./.git/hooks", "./.git/config"];
/// More that it keeps read-only.
#[rustfmt::skip]
const PROTECTED: [&str; 17] = [
    "./.bash_profile", "./.bashrc", "./.gitconfig", "./.gitmodules", "./.idea", "./.mcp.json", "./.profile",
    "./.ripgreprc", "./.vscode", "./.zprofile", "./.zshrc", "./.claude/settings.json", "./.claude/settings.local.json",
    "./.claude/commands", "./.claude/agents", "./.claude/skills", "./.claude/hooks",
];
/// Files without which programs cannot make TLS connections.
pub const CERTIFICATE_BUNDLES: [&str; 2] = ["cacert.pem", "cert.pem"];

pub fn exists_on(platform: Platform) -> bool {
    matches!(platform, Platform::Linux | Platform::Macos)
}

/// Whether Linux obeys it as a rule on reading. It does not search from the root.
pub fn linux_reads(glob: &Glob) -> bool {
    glob.root != Root::System || glob.segments.first().is_none_or(|first| !first.contains(['*', '?', '[']))
}

/// The contents of the native rules on `tool` in one list of `permissions`.
pub fn native_contents<'v>(settings: &'v Value, list: &str, tool: &str) -> Vec<&'v str> {
    let rules = texts(&settings["permissions"][list]).filter_map(|rule| Spelling::of(rule).ok());
    rules.filter(|rule| rule.tool == tool).filter_map(|rule| rule.content).filter(|it| !it.starts_with('!')).collect()
}

pub fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// An entry without its port.
pub fn host_of(entry: &str) -> &str {
    entry.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(entry, |(host, _)| host)
}

/// Whether the entry `outer` matches every host and port that `inner` does.
pub fn host_covers(outer: &str, inner: &str) -> bool {
    let [(ours, our_port), (theirs, their_port)] = [outer, inner].map(|entry| entry.split_at(host_of(entry).len()));
    let ends_with = |ending: &str| {
        let mut letters = theirs.chars().flat_map(char::to_lowercase).rev();
        ending.chars().flat_map(char::to_lowercase).rev().all(|letter| letters.next() == Some(letter))
    };
    let has_host = match ours.strip_prefix('*') {
        Some(ending) if ending.is_empty() || ending.starts_with('.') => ends_with(ending),
        _ => ours.len() == theirs.len() && ends_with(ours),
    };
    has_host && (our_port.is_empty() || our_port == their_port)
}

pub fn hosts_meet(one: &str, other: &str) -> bool {
    host_covers(host_of(one), host_of(other)) || host_covers(host_of(other), host_of(one))
}

/// The sandbox's lists, with what native rules add to them, less what the platform skips.
#[derive(Default)]
pub struct Confinement {
    pub hidden: Vec<Glob>,
    /// Those of `hidden` that `filesystem.deny` lists, which no writable folder reopens.
    locked: Vec<Glob>,
    pub reopened: Vec<Glob>,
    pub read_only: Vec<Glob>,
    pub writable: Vec<Glob>,
    pub allowed_hosts: Vec<String>,
    pub denied_hosts: Vec<String>,
    /// An unlisted host brings a prompt, not a refusal.
    pub asks_about_hosts: bool,
    /// On Linux, a path that is hidden inside a reopened folder stays hidden.
    pub deepest_rule_wins: bool,
}

impl Confinement {
    /// `None` where programs run with no sandbox.
    pub fn of(settings: &Value, platform: Platform) -> Option<Self> {
        let sandbox = &settings["sandbox"];
        if sandbox["enabled"] != true || !exists_on(platform) {
            return None;
        }
        let hosts = |key: &str, list: &str| {
            let native = native_contents(settings, list, "WebFetch");
            let native = native.into_iter().filter_map(|content| content.strip_prefix("domain:"));
            texts(&sandbox["network"][key]).chain(native).map(str::to_owned).collect()
        };
        let mut confinement = Self {
            allowed_hosts: hosts("allowedDomains", "allow"),
            denied_hosts: hosts("deniedDomains", "deny"),
            asks_about_hosts: !HOSTS_LOCK.is_set(sandbox) && sandbox["network"]["strictAllowlist"] != true,
            deepest_rule_wins: platform == Platform::Linux,
            ..Self::default()
        };
        if sandbox["filesystem"]["disabled"] == true {
            confinement.writable.push(Glob::of_setting("/"));
        } else {
            confinement.read_paths(settings);
        }
        if platform == Platform::Linux {
            confinement.hidden.retain(|glob| linux_reads(glob) && !glob.is_whole_project());
            confinement.reopened.retain(linux_reads);
            confinement.read_only.retain(Glob::is_literal);
            confinement.writable.retain(Glob::is_literal);
        }
        Some(confinement)
    }

    fn read_paths(&mut self, settings: &Value) {
        let filesystem = &settings["sandbox"]["filesystem"];
        let listed = |key: &str| texts(&filesystem[key]).map(Glob::of_setting);
        let native = |list, tool| native_contents(settings, list, tool).into_iter().map(Glob::of_native);
        self.hidden.extend(listed("deny").chain(listed("denyRead")).chain(native("deny", "Read")));
        self.reopened.extend(listed("allowRead"));
        self.read_only.extend(listed("deny").chain(listed("denyWrite")).chain(native("deny", "Edit")));
        self.read_only.extend(GIT_CONTROLS.into_iter().chain(PROTECTED).map(Glob::of_setting));
        self.writable.extend(listed("allowWrite").chain(native("allow", "Edit")).chain([Glob::of_setting(".")]));
        for entry in filesystem["deny"].as_array().into_iter().flatten() {
            for glob in texts(&entry["path"]).chain(entry["path"].as_str()).map(Glob::of_setting) {
                if entry["access"] != "write" {
                    self.hidden.push(glob.clone());
                }
                self.read_only.push(glob);
            }
        }
        if settings["sandbox"]["credentials"]["preset"] != "none" {
            self.hidden.extend(CREDENTIAL_STORES.map(Glob::of_setting));
        }
        self.locked.extend(listed("deny"));
    }

    /// The writable folders that programs can read though the entry `hidden` covers them.
    pub fn writable_in<'c>(&'c self, hidden: &'c Glob) -> impl Iterator<Item = &'c Glob> {
        self.writable.iter().filter(|folder| hidden.covers(folder) && !self.locked.contains(hidden))
    }

    /// `path` is literal.
    pub fn can_read(&self, path: &Glob) -> bool {
        let holds = |hidden: &&Glob| !self.writable_in(hidden).any(|folder| folder.join("*").covers(path));
        let hidden = self.hidden.iter().filter(|glob| glob.covers(path)).filter(holds);
        let reopened = self.reopened.iter().filter_map(|glob| glob.depth_in(path));
        match (hidden.filter_map(|glob| glob.depth_in(path)).max(), reopened.max()) {
            (None, _) => true,
            (Some(_), None) => false,
            (Some(hidden), Some(reopened)) => reopened >= hidden || !self.deepest_rule_wins,
        }
    }

    /// Whether a program can make or change a file at the literal `path`. A glob that hides it does not keep it from
    /// being made.
    pub fn can_write(&self, path: &Glob) -> bool {
        path.is_within(&self.writable) && !path.is_within(&self.read_only)
    }
}
