//! The event table. Lowering, lints, both transports and the docs all read it.

use super::Version;

/// Sent before each tool call.
pub const BEFORE_CALL: &str = "PreToolUse";
/// Sent when the client would prompt for a call. It repeats a call that [`BEFORE_CALL`] has shown.
pub const BEFORE_PROMPTING: &str = "PermissionRequest";
pub const AFTER_CALL: &str = "PostToolUse";
/// Sent when all the calls of one of the model's steps have ended.
pub const AFTER_BATCH: &str = "PostToolBatch";
pub const USER_PROMPT: &str = "UserPromptSubmit";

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
    pub candidates: Candidates,
    pub reaches_http_hooks: bool,
    /// Whether `"onFailure": "block"` stops the action when the hook fails.
    pub honours_on_failure: bool,
    /// One invalid handler here costs a managed file all of its hooks, and any other file all of its settings.
    pub is_strictly_validated: bool,
}

/// What a handler's matcher is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Candidates {
    Tools,
    OneOf(&'static [&'static str]),
    /// The matcher lists the files to watch.
    WatchedFiles,
    /// Names of the user's own choosing, or nothing at all, so that any matcher may work.
    Open,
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

/// Whether this is the first event about a tool call. Others follow when the user is asked, and when it has run.
pub fn announces_call(name: &str) -> bool {
    tier(name) == Tier::ToolGate && name != BEFORE_PROMPTING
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
        candidates: Candidates::Open,
        reaches_http_hooks: true,
        honours_on_failure: true,
        is_strictly_validated: false,
    }
}

impl Event {
    const fn with_context(self) -> Self {
        Self { takes_context: true, ..self }
    }

    const fn since(self, version: Version) -> Self {
        Self { since: Some(version), ..self }
    }

    const fn matching(self, candidates: Candidates) -> Self {
        Self { candidates, ..self }
    }

    const fn not_over_http(self) -> Self {
        Self { reaches_http_hooks: false, ..self }
    }

    const fn ignoring_on_failure(self) -> Self {
        Self { honours_on_failure: false, ..self }
    }

    const fn strictly_validated(self) -> Self {
        Self { is_strictly_validated: true, ..self }
    }

    const fn registered(self, registration: Registration) -> Self {
        Self { registration, ..self }
    }
}

pub static EVENTS: [Event; 35] = {
    use Candidates::*;
    use DenyForm::*;
    use Tier::*;
    [
        gate(BEFORE_CALL, ToolGate, Permission).strictly_validated().matching(Tools).with_context(),
        gate(BEFORE_PROMPTING, ToolGate, Behavior).strictly_validated().matching(Tools),
        gate("PreSkillShellCommand", ToolGate, Permission).matching(Tools).since(Version(2, 1, 332)),
        gate(AFTER_CALL, OutputGate, Withhold).matching(Tools).with_context(),
        gate("ConfigChange", StateGate, Block).matching(OneOf(&[
            "user_settings",
            "project_settings",
            "local_settings",
            "policy_settings",
            "skills",
        ])),
        gate(USER_PROMPT, LifecycleGate, Block).with_context(),
        gate("UserPromptExpansion", LifecycleGate, Block).with_context(),
        gate("PreCompact", LifecycleGate, Block).matching(OneOf(&["manual", "auto"])),
        gate("PreModelSwitch", LifecycleGate, Permission),
        gate(AFTER_BATCH, LifecycleGate, Block).with_context(),
        gate("TaskCreated", LifecycleGate, Block),
        gate("TaskCompleted", LifecycleGate, Block).ignoring_on_failure(),
        gate("TeammateIdle", LifecycleGate, Halt).ignoring_on_failure(),
        gate("Elicitation", LifecycleGate, Decline),
        gate("ElicitationResult", LifecycleGate, Decline),
        Event { tier: Inverted, ..observe("Stop") },
        Event { tier: Inverted, ..observe("SubagentStop") },
        observe("SessionStart")
            .not_over_http()
            .matching(OneOf(&["startup", "resume", "clear", "compact", "fork"]))
            .with_context(),
        observe("SubagentStart").with_context(),
        observe("PostToolUseFailure").matching(Tools).with_context(),
        observe("PostModelSwitch").with_context(),
        observe("Setup").not_over_http().matching(OneOf(&["init", "maintenance"])),
        observe("SessionEnd").matching(OneOf(&["clear", "resume", "logout", "prompt_input_exit", "other"])),
        observe("InstructionsLoaded").matching(OneOf(&[
            "session_start",
            "nested_traversal",
            "path_glob_match",
            "include",
            "compact",
        ])),
        observe("PostCompact").matching(OneOf(&["manual", "auto"])),
        observe("CwdChanged"),
        observe("DirectoryAdded").matching(OneOf(&["slash_command", "register_repo_root"])),
        observe("FileChanged").matching(WatchedFiles),
        observe("Notification"),
        observe("PermissionDenied").matching(Tools),
        observe("StopFailure"),
        observe("Interrupt").since(Version(2, 1, 335)),
        observe("MessageDisplay").registered(Registration::WhenNamed),
        observe("WorktreeCreate").registered(Registration::Never),
        observe("WorktreeRemove").registered(Registration::Never),
    ]
};
