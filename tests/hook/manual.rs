//! docs/events.md, from the event table and the answers themselves.

use std::fmt::Write;

use pepc::client::Version;
use pepc::client::events::{DenyForm, EVENTS, Event, Registration, Tier};
use pepc::client::wire::Answer;

#[test]
fn the_event_reference_is_fresh() {
    let mut page = format!(
        "# Hook events

<!-- Generated from src/client/events.rs: PEPC_UPDATE=1 cargo test -->

How `pepc hook` and `pepc serve` answer each event of Claude Code {measured}. The forms were measured on that
client, headless, on Linux; `TeammateIdle` cannot be triggered there and follows the client's documentation.
[The hook](hook.md) covers faults, redaction and the decision log.

| Event | With no matching rule | A deny is | Takes `context` | Registered |
|---|---|---|---|---|
",
        measured = Version::MEASURED
    );
    for event in &EVENTS {
        let form = event.deny.map_or("impossible", |form| describe(form).0);
        let context = if event.takes_context { "yes" } else { "" };
        let (name, default, registered) = (event.name, by_default(event.tier), registered(event));
        writeln!(page, "| `{name}` | {default} | {form} | {context} | {registered} |").unwrap();
    }
    page += "| any other | denied | permission | | never: the client has no wildcard |

An event is registered only if the profile's `requiredMinimumVersion` knows it, since an older client warns about
the entry. A deny that is impossible is the compile error `unenforceable-rule`.

## The forms

The client ignores a form that is meant for another event, usually without a word.
";
    let mut shown = Vec::new();
    for (event, form) in EVENTS.iter().filter_map(|event| Some((event.name, event.deny?))) {
        if !shown.contains(&form) {
            shown.push(form);
            let (name, effect) = describe(form);
            let example = serde_json::to_string(&Answer::deny(event, Some("Bash"), "…")).unwrap();
            write!(page, "\n**{name}**: {effect}\n\n```json\n{example}\n```\n").unwrap();
        }
    }
    crate::support::assert_generated("docs/events.md", &page);
}

fn by_default(tier: Tier) -> &'static str {
    match tier {
        Tier::ToolGate => "the profile's default",
        Tier::StateGate => "denied, unless `default=client`",
        Tier::Inverted => "always `{}`: a block would keep the agent going",
        Tier::OutputGate | Tier::LifecycleGate | Tier::Observe => "`{}`",
    }
}

fn registered(event: &Event) -> String {
    match (event.registration, event.since) {
        (Registration::Always, None) => "yes".to_owned(),
        (Registration::Always, Some(version)) => format!("from {version}"),
        (Registration::WhenNamed, _) => "only if named: it delays the display".to_owned(),
        (Registration::Never, _) => "never: a hook replaces git here".to_owned(),
    }
}

fn describe(form: DenyForm) -> (&'static str, &'static str) {
    match form {
        DenyForm::Permission => ("permission", "the action is refused. This is the only form that can also ask."),
        DenyForm::Behavior => {
            ("behavior", "the open prompt is answered with no. An ask is `{}`, which leaves it open.")
        }
        DenyForm::Withhold => ("withhold", "the tool has run, and the model gets the reason in place of its output."),
        DenyForm::Block => ("block", "the action does not happen. After `PostToolBatch`, the turn ends."),
        DenyForm::Halt => ("halt", "the teammate stops. A block would keep it working."),
        DenyForm::Decline => ("decline", "the MCP server is told that the user declined."),
    }
}
