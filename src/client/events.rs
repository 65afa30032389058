//! The event table. Lowering, lints, both transports and the docs all read it.

use super::Version;

#[derive(Debug)]
pub struct Event {
    pub name: &'static str,
    pub tier: Tier,
    /// How a deny is written; `None` where nothing stops the action.
    pub deny: Option<DenyForm>,
    /// Whether `additionalContext` reaches the model, and does nothing else.
    pub takes_context: bool,
    pub registration: Registration,
    /// The first client that knows it, where that is later than [`Version::ON_FAILURE`].
    pub since: Option<Version>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    ToolGate,
    OutputGate,
    /// A lifecycle gate that changes state, and is denied unless the policy opens it.
    StateGate,
    LifecycleGate,
    /// A block makes the agent carry on.
    Inverted,
    Observe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DenyForm {
    Permission,
    Behavior,
    Decline,
    Block,
    Halt,
    /// A block together with a rewrite of the tool's output.
    Withhold,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Registration {
    Always,
    /// It delays the display, so it is registered only when the policy names it.
    WhenNamed,
    /// A hook here replaces git's own work.
    Never,
}

pub fn find(name: &str) -> Option<&'static Event> {
    EVENTS.iter().find(|event| event.name == name)
}

/// An event that is not in the table may be a new gate on anything, so it is shut until the policy opens it.
pub fn tier(name: &str) -> Tier {
    find(name).map_or(Tier::StateGate, |event| event.tier)
}

pub fn deny_form(name: &str) -> Option<DenyForm> {
    find(name).map_or(Some(DenyForm::Permission), |event| event.deny)
}

const fn gate(name: &'static str, tier: Tier, form: DenyForm) -> Event {
    Event { tier, deny: Some(form), ..observe(name) }
}

const fn observe(name: &'static str) -> Event {
    Event {
        name,
        tier: Tier::Observe,
        deny: None,
        takes_context: false,
        registration: Registration::Always,
        since: None,
    }
}

impl Event {
    const fn with_context(self) -> Self {
        Self { takes_context: true, ..self }
    }

    const fn since(self, version: Version) -> Self {
        Self { since: Some(version), ..self }
    }

    const fn registered(self, registration: Registration) -> Self {
        Self { registration, ..self }
    }
}

pub static EVENTS: [Event; 35] = {
    use DenyForm::*;
    use Tier::*;
    [
        gate("PreToolUse", ToolGate, Permission).with_context(),
        gate("PermissionRequest", ToolGate, Behavior),
        gate("PreSkillShellCommand", ToolGate, Permission).since(Version(2, 1, 332)),
        gate("PostToolUse", OutputGate, Withhold).with_context(),
        gate("ConfigChange", StateGate, Block),
        gate("UserPromptSubmit", LifecycleGate, Block).with_context(),
        gate("UserPromptExpansion", LifecycleGate, Block).with_context(),
        gate("PreCompact", LifecycleGate, Block),
        gate("PreModelSwitch", LifecycleGate, Permission),
        gate("PostToolBatch", LifecycleGate, Block).with_context(),
        gate("TaskCreated", LifecycleGate, Block),
        gate("TaskCompleted", LifecycleGate, Block),
        gate("TeammateIdle", LifecycleGate, Halt),
        gate("Elicitation", LifecycleGate, Decline),
        gate("ElicitationResult", LifecycleGate, Decline),
        Event { tier: Inverted, ..observe("Stop") },
        Event { tier: Inverted, ..observe("SubagentStop") },
        observe("SessionStart").with_context(),
        observe("SubagentStart").with_context(),
        observe("PostToolUseFailure").with_context(),
        observe("PostModelSwitch").with_context(),
        observe("Setup"),
        observe("SessionEnd"),
        observe("InstructionsLoaded"),
        observe("PostCompact"),
        observe("CwdChanged"),
        observe("DirectoryAdded"),
        observe("FileChanged"),
        observe("Notification"),
        observe("PermissionDenied"),
        observe("StopFailure"),
        observe("Interrupt").since(Version(2, 1, 335)),
        observe("MessageDisplay").registered(Registration::WhenNamed),
        observe("WorktreeCreate").registered(Registration::Never),
        observe("WorktreeRemove").registered(Registration::Never),
    ]
};
