//! What really happens to a call: the client's own rules and the hook together.

use std::sync::OnceLock;

use serde_json::json;

use super::case::{Case, Contents};
use super::{Cause, Decision, Undecidable, event};
use crate::client::events::{self, Tier};
use crate::client::rules::{Entry, RuleSet};
use crate::client::settings::Scope;
use crate::client::wire::Input;
use crate::client::{CallContext, Effect, ToolCall, Verdict};
use crate::table::{Rule, Table};

/// Everything that is in force on a machine. A bare settings file has no table.
pub struct EffectivePolicy {
    pub settings: serde_json::Value,
    pub table: Option<Table>,
    pub scope: Scope,
    /// Parsed when first needed: of policies that judge alike, only one is asked.
    rules: OnceLock<RuleSet>,
    runs_hooks: bool,
}

/// What becomes of a call.
pub struct Judgement {
    pub verdict: Verdict,
    /// The deciding rule's id, or a native rule as written.
    pub rule: Option<String>,
}

/// What each of the two enforcers makes of one call or event.
pub struct Opinions<'r> {
    pub client: Option<&'r Entry>,
    /// `None` where no hook runs.
    pub hook: Option<Result<Decision<'r>, Undecidable>>,
}

impl EffectivePolicy {
    pub fn new(settings: serde_json::Value, scope: Scope, table: Option<Table>) -> Self {
        let runs_hooks = settings.get("disableAllHooks") != Some(&true.into());
        Self { rules: OnceLock::new(), scope, settings, table, runs_hooks }
    }

    /// For settings that join several files, whose `rules` know which file each is from.
    pub fn with_rules(self, rules: RuleSet) -> Self {
        Self { rules: rules.into(), ..self }
    }

    /// What a policy was lowered to.
    pub fn compiled(settings: serde_json::Value, table: Option<Table>) -> Self {
        Self::new(settings, Scope::Managed, table)
    }

    pub fn rules(&self) -> &RuleSet {
        self.rules.get_or_init(|| RuleSet::from_settings(&self.settings, self.scope))
    }

    /// Follows the links in the native rules' own paths, as the client does on a real machine.
    pub fn resolve_links(&mut self, context: &CallContext<'_>) {
        self.rules = self.rules().with_links_resolved(context).into();
    }

    /// Whether the two have the same rules, and so judge every call and event alike.
    pub fn judges_like(&self, other: &Self) -> bool {
        fn judged_by(table: &Table) -> impl PartialEq {
            (table.default, table.unsure, table.mode, &table.wrappers, &table.rules, &table.events)
        }
        let lists =
            [self, other].map(|it| Effect::NATIVE.map(|effect| &it.settings["permissions"][<&str>::from(effect)]));
        self.scope == other.scope && lists[0] == lists[1] && self.hook().map(judged_by) == other.hook().map(judged_by)
    }

    /// The hook's rules that certainly match `call`, whether or not they decide it.
    pub fn rules_matching(&self, call: &ToolCall, context: &CallContext<'_>) -> Vec<&Rule> {
        let Some(table) = self.hook() else { return Vec::new() };
        let Ok(contents) = Contents::of(call, context, &table.wrappers) else { return Vec::new() };
        let case = Case::new(table, call, context, &contents);
        case.candidates().iter().copied().filter(|rule| case.matches(rule) == Some(true)).collect()
    }

    pub fn judge(&self, call: &ToolCall, context: &CallContext<'_>) -> Judgement {
        let mut opinions = Opinions { client: None, hook: self.hook().map(|table| hook_on_call(table, call, context)) };
        if opinions.verdict() != Verdict::Deny || opinions.hook_rule().is_none() {
            opinions.client = self.rules().deciding(call, context);
        }
        opinions.judgement()
    }

    /// The client's rules have a say only in events that gate a tool call.
    pub fn opinions(&self, input: &Input, context: &CallContext<'_>) -> Opinions<'_> {
        let call = if events::tier(input.name()) == Tier::ToolGate { input.call() } else { None };
        Opinions {
            client: call.and_then(|call| self.rules().deciding(&call, context)),
            hook: self.hook().map(|table| event::judge(table, input, context)),
        }
    }

    /// The profile's own, where a hook enforces it.
    pub fn wrappers(&self) -> &[String] {
        self.enforcing_hook().map_or(&[], |table| &table.wrappers)
    }

    /// The hook, unless it only monitors.
    pub fn enforcing_hook(&self) -> Option<&Table> {
        self.hook().filter(|table| table.mode.enforces())
    }

    pub fn hook(&self) -> Option<&Table> {
        if self.runs_hooks { self.table.as_ref() } else { None }
    }
}

/// The event that the client sends before it makes `call`.
pub fn event_for(call: &ToolCall, cwd: &str) -> Result<Input, Undecidable> {
    let event = json!({ "hook_event_name": events::BEFORE_CALL, "cwd": cwd, "tool_name": call.tool_name, "tool_input": call.tool_input });
    Input::from_value(event).map_err(|unreadable| Undecidable(unreadable.to_string()))
}

fn hook_on_call<'t>(table: &'t Table, call: &ToolCall, context: &CallContext<'_>) -> Result<Decision<'t>, Undecidable> {
    match table.on(events::BEFORE_CALL).next() {
        Some(_) => event::judge(table, &event_for(call, context.cwd)?, context),
        None => super::call(table, call, context),
    }
}

impl<'r> Opinions<'r> {
    /// Either can deny or ask, and only the client can grant.
    pub fn verdict(&self) -> Verdict {
        let client = self.client.map_or(Verdict::Default, |entry| entry.rule.effect.verdict());
        match self.hook_verdict() {
            Some(strict @ (Verdict::Deny | Verdict::Ask)) => client.min(strict),
            Some(Verdict::Default | Verdict::Allow) | None => client,
        }
    }

    pub fn judgement(&self) -> Judgement {
        let rule = self.hook_rule().map(|rule| &rule.id).or(self.client_rule().map(|entry| &entry.text));
        Judgement { verdict: self.verdict(), rule: rule.cloned() }
    }

    pub fn hook_verdict(&self) -> Option<Verdict> {
        Some(self.hook.as_ref()?.as_ref().map_or(Verdict::Deny, |decision| decision.enforced.verdict))
    }

    /// The table's rule behind the verdict, if the hook reached that verdict by a rule.
    pub fn hook_rule(&self) -> Option<&'r Rule> {
        let ruling = &self.hook.as_ref()?.as_ref().ok()?.enforced;
        match ruling.cause {
            _ if ruling.verdict != self.verdict() => None,
            Cause::Rule(rule) => Some(rule),
            Cause::CannotTell { rule, .. } if self.client_rule().is_none() => rule,
            Cause::CannotTell { .. } | Cause::Unmatched { .. } | Cause::Inert => None,
        }
    }

    /// The native rule behind the verdict, if the client reached that verdict too.
    pub fn client_rule(&self) -> Option<&'r Entry> {
        self.client.filter(|entry| entry.rule.effect.verdict() == self.verdict())
    }
}
