//! Denies on `fetch`, and the hosts that programs may reach.

use serde_json::json;

use super::{Limit, Lowered, Outcome, denies, is_unconditional};
use crate::client::Effect;
use crate::client::sandbox::{self, Nesting, host_covers, host_of, hosts_meet};
use crate::lower::native;
use crate::pattern::host;
use crate::policy::{Network, Policy, Rule, Sandbox};
use crate::source::Spanned;
use crate::table::Target;

const EVERY_HOST: &str = "*";

pub fn lower<'p>(policy: &'p Policy, sandbox: &Sandbox, lowered: &mut Lowered<'p>) {
    let mut listed: Vec<String> = sandbox.connect.iter().map(|entry| spelt(entry)).collect();
    if sandbox.network == Network::Open {
        // A deny on every host but some is an allowlist.
        let closes = |rule: &&Rule| is_unconditional(rule) && hosts(&rule.targets).iter().any(|it| it == EVERY_HOST);
        listed.extend(denies(policy).find(closes).map_or(vec![EVERY_HOST.into()], |rule| hosts(&rule.except)));
    }
    for entry in &listed {
        lowered.add_host("allowedDomains", entry);
    }
    let by_hand = policy.settings.get("sandbox").map(|node| node.to_json()).unwrap_or_default();
    let native = json!({ "permissions": { "allow": native::list(policy, Effect::Allow) } });
    let fetched = sandbox::native_contents(&native, "allow", "WebFetch");
    let mut reachable = listed;
    reachable.extend(fetched.iter().filter_map(|content| content.strip_prefix("domain:")).map(String::from));
    reachable.extend(sandbox::texts(&by_hand["network"]["allowedDomains"]).map(String::from));
    let reachable = Nesting::of_hosts(&reachable);
    let asks = sandbox.network == Network::Ask || *sandbox::HOSTS_LOCK.stated(&by_hand) == false;

    for rule in denies(policy) {
        for denied in hosts(&rule.targets) {
            let limit = if by_hand["enabled"] == false {
                Some(Limit::TurnedOff)
            } else if is_unconditional(rule) {
                deny(&denied, &hosts(&rule.except), &reachable, asks, lowered)
            } else {
                Some(Limit::Conditional)
            };
            lowered.outcomes.push(Outcome { rule, pattern: denied, limit });
        }
    }
}

/// A deny beats every allow. So one with exceptions is said only of the hosts that would else be reachable.
fn deny(
    denied: &String,
    exceptions: &[String],
    reachable: &Nesting<'_, String>,
    asks: bool,
    lowered: &mut Lowered<'_>,
) -> Option<Limit> {
    let has_exception = |hosts: &str| exceptions.iter().any(|exception| hosts_meet(exception, hosts));
    if !has_exception(denied) {
        lowered.add_host("deniedDomains", denied);
        return None;
    }
    let mut is_whole = !asks;
    for allowed in reachable.near(denied).map(|(_, entry)| host_of(entry)).filter(|allowed| hosts_meet(allowed, denied))
    {
        let shared = if host_covers(denied, allowed) { allowed } else { denied };
        if has_exception(shared) {
            is_whole &= exceptions.iter().any(|exception| host_covers(exception, shared));
        } else {
            lowered.add_host("deniedDomains", shared);
        }
    }
    if is_whole { None } else { Some(Limit::Exception) }
}

fn hosts(targets: &[Spanned<Target>]) -> Vec<String> {
    let host =
        |target: &Spanned<Target>| if let Target::Fetch(host) = &target.value { Some(spelt(host)) } else { None };
    targets.iter().filter_map(host).collect()
}

/// In lower case and punycode, with its port.
fn spelt(entry: &str) -> String {
    let (name, port) = entry.split_at(host_of(entry).len());
    host::parse(name).map_or_else(|_| entry.to_owned(), |name| format!("{name}{port}"))
}
