//! What each setting permits. Of a setting that is not listed here, pepc cannot tell.

use serde_json::Value;

use super::catalog::takes_only_list;
use crate::pattern::name;

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    /// Its values, from strictest to loosest, and the words for a step up and a step down.
    /// `null` is "not set", and a text starts with `'`.
    Ladder {
        steps: &'static [&'static [&'static str]],
        summaries: [&'static str; 2],
    },
    /// Only its entries are permitted. Where it is not set, everything is.
    Allowlist,
    /// Each entry permits something more.
    Grants,
    Denylist,
    /// Any value takes a choice away, and no two values can be ranked.
    Pin,
    /// Where and how telemetry is sent. It tells nothing about how much is seen, once telemetry is on.
    TelemetryRoute,
    /// The oldest client that may run.
    Floor,
    Ceiling,
    Preference,
    /// Permission rules and hooks, which have a language of their own.
    ComparedElsewhere,
}

/// The meaning of the setting at a dotted path.
pub fn of(path: &str) -> Option<Meaning> {
    let names_it = |(_, paths): &&(Meaning, &[&str])| paths.iter().any(|pattern| name::matches(pattern, path));
    MEANINGS.iter().find(names_it).map(|(meaning, _)| *meaning)
}

/// Whether `value` at a dotted path can only forbid more: a list of refusals, or a lock that disables something.
pub fn only_forbids(path: &str, value: &Value) -> bool {
    let is_disabling = path.rsplit('.').next().is_some_and(|key| key.starts_with("disable"));
    match of(path) {
        Some(lock) if lock == LOCK => is_disabling && lock.step_of(value) == Some(0),
        meaning => meaning == Some(Meaning::Denylist) || matches!(path, "permissions.deny" | "permissions.ask"),
    }
}

impl Meaning {
    /// How far up a ladder `value` stands, from 0 for the strictest. Null is "not set".
    pub fn step_of(self, value: &Value) -> Option<usize> {
        let Self::Ladder { steps, .. } = self else { return None };
        let spelling = value.as_str().map_or_else(|| value.to_string(), |text| format!("'{text}"));
        steps.iter().position(|step| step.contains(&spelling.as_str()))
    }
}

/// The same where its value is a list, since a few settings take a list as well as one value.
pub fn of_list(path: &str) -> Option<Meaning> {
    match path {
        "forceLoginOrgUUID" => Some(Meaning::Allowlist),
        "strictPluginOnlyCustomization" => Some(Meaning::Denylist),
        _ => of(path),
    }
}

/// The lists of host patterns, in which one entry can cover another.
pub const OF_HOSTS: [&str; 2] = ["sandbox.network.allowedDomains", "sandbox.network.deniedDomains"];

/// The allowlists that also bind managed HTTP hooks.
pub const OF_HTTP_HOOKS: [&str; 2] = ["allowedHttpHookUrls", "httpHookAllowedEnvVars"];

pub const MCP_ALLOWLIST: &str = "allowedMcpServers";

/// Whether the order of the list at a dotted path has a meaning, or may have one.
pub fn is_ordered(path: &str) -> bool {
    let keys: Vec<&str> = path.split('.').collect();
    matches!(keys[..], ["appendPlugins" | "prependPlugins"] | [.., "args" | "command"]) || !takes_only_list(&keys)
}

/// A local server must match a listed command, and a remote one a listed URL. Where there is no entry of its
/// kind, a listed name is enough, and whoever declares a server chooses its name.
pub fn falls_back_to_server_names(old: &Value, new: &Value) -> bool {
    // The client drops an entry that names a server in two ways.
    let is_by = |entry: &Value, key| entry.as_object().is_some_and(|it| it.len() == 1 && it.contains_key(key));
    let has = |list: &Value, key| list.as_array().is_some_and(|entries| entries.iter().any(|entry| is_by(entry, key)));
    let has_lost = |key| old.as_array().is_some_and(|all| all.iter().any(|it| it.get(key).is_some())) && !has(new, key);
    let has_names = new.as_array().is_some_and(|entries| entries.iter().any(|it| it.get("serverName").is_some()));
    has_names && (has_lost("serverCommand") || has_lost("serverUrl"))
}

/// Whether a variable may make telemetry record prompts or tool content.
pub fn captures_content(settings: &Value) -> bool {
    let is_on = |(name, value): (&String, &Value)| name.starts_with("OTEL_LOG_") && TELEMETRY.step_of(value) != Some(1);
    settings["env"].as_object().is_some_and(|env| env.iter().any(is_on))
}

/// Whether telemetry is on, or may be.
pub fn sends_telemetry(settings: &Value) -> bool {
    TELEMETRY.step_of(&settings["env"]["CLAUDE_CODE_ENABLE_TELEMETRY"]) != Some(1)
}

const LOCK_WORDS: [&str; 2] = ["is a lock that is lifted", "is a new lock"];
const GRANT_WORDS: [&str; 2] = ["permits more", "permits less"];
const TELEMETRY_WORDS: [&str; 2] = ["stops the telemetry that shows what agents do", "starts telemetry"];
const VARIABLE_ON: &[&str] = &["'1", "'true", "1", "true"];
const VARIABLE_OFF: &[&str] = &["null", "'0", "'false", "'", "0", "false"];

const LOCK: Meaning = Meaning::Ladder { steps: &[&["true", "'disable"], &["null", "false"]], summaries: LOCK_WORDS };
/// Left unset it is off, but a user's own settings can turn it on.
const GRANT: Meaning = Meaning::Ladder { steps: &[&["false"], &["null"], &["true"]], summaries: GRANT_WORDS };
const ON_UNLESS_REFUSED: Meaning = Meaning::Ladder { steps: &[&["false"], &["null", "true"]], summaries: GRANT_WORDS };

pub const TELEMETRY: Meaning = Meaning::Ladder { steps: &[VARIABLE_ON, VARIABLE_OFF], summaries: TELEMETRY_WORDS };

const fn ladder(steps: &'static [&'static [&'static str]]) -> Meaning {
    Meaning::Ladder { steps, summaries: ["is loosened", "is tightened"] }
}

/// The first entry that names a setting counts.
#[rustfmt::skip]
pub const MEANINGS: &[(Meaning, &[&str])] = &[
    (Meaning::ComparedElsewhere, &["permissions.allow", "permissions.ask", "permissions.deny", "hooks", "$schema"]),
    (GRANT, &[
        "disableAllHooks", "allowAllClaudeAiMcps", "allowClaudeInChromeWithManagedMcp",
        "allowNestedModelAccessUnderForceLogin", "autoUploadSessions", "channelsEnabled", "enableAllProjectMcpServers",
        "enabledPlugins.*", "permissions.webFetchAllowRulesSkipAsk", "remoteControlAtStartup",
        "sandbox.allowAppleEvents", "sandbox.allowNestedUserNamespaces", "sandbox.allowNewRepositories",
        "sandbox.credentials.allowPlaintextInject", "sandbox.enableWeakerNestedSandbox",
        "sandbox.enableWeakerNetworkIsolation", "sandbox.filesystem.disabled", "sandbox.network.allowAllUnixSockets",
        "sandbox.network.allowLocalBinding", "skipAutoPermissionPrompt", "skipDangerousModePermissionPrompt",
        "skipWebFetchPreflight",
    ]),
    (ladder(&[&["'standard"], &["null"], &["'none"]]), &["sandbox.credentials.preset"]),
    (ON_UNLESS_REFUSED, &[
        "autoMemoryEnabled", "enableArtifact", "enableWorkflows", "sandbox.allowUnsandboxedCommands",
        "sandbox.autoAllowBashIfSandboxed", "syncClaudeAiPlugins", "syncClaudeAiSkills", "useAutoModeDuringPlan",
    ]),
    (LOCK, &[
        "allowManagedHooksOnly", "allowManagedMcpServersOnly", "allowManagedPermissionRulesOnly",
        "autoMode.classifyAllShell", "disableAgentView", "disableArtifact", "disableAutoMode",
        "disableBrowserExternalNavigation", "disableBundledSkills", "disableClaudeAiConnectors",
        "disableCommandPluginSources", "disableDeepLinkRegistration", "disableMobileSimulatorTools",
        "disableRemoteControl", "disableSideloadFlags", "disableSkillShellExecution", "disableWorkflows",
        "enforceAvailableModels", "forceRemoteSettingsRefresh", "isolatePeerMachines",
        "permissions.block*OutsideWorkingDirectories", "permissions.denyInsteadOfPrompting",
        "permissions.disableAutoMode", "permissions.disableBypassPermissionsMode", "requireCoworkFullVmSandbox",
        "sandbox.allowManagedExcludedCommandsOnly", "sandbox.failIfUnavailable",
        "sandbox.filesystem.allowManagedReadPathsOnly", "sandbox.network.allowManagedDomainsOnly",
        "sandbox.network.strictAllowlist", "strictPluginOnlyCustomization", "wslInheritsWindowsSettings",
    ]),
    (ladder(&[&["true"], &["null"], &["false"]]), &["sandbox.enabled"]),
    (ladder(&[&["'dontAsk"], &["'plan"], &["null", "'default", "'manual"], &["'acceptEdits"], &["'auto"], &["'bypassPermissions"]]),
        &["permissions.defaultMode"]),
    (ladder(&[&["'refuse"], &["'hold"], &["'accept"]]), &["crossSessionInbound"]),
    (ladder(&[&["'exact"], &["null", "'prefix"]]), &["availableModelsMatch"]),
    (Meaning::Ladder {
        steps: &[VARIABLE_OFF, VARIABLE_ON],
        summaries: ["turns content capture on", "turns content capture off"],
    }, &["env.OTEL_LOG_*"]),
    (TELEMETRY, &["env.CLAUDE_CODE_ENABLE_TELEMETRY"]),
    (Meaning::Ladder { steps: &[&["'otlp"], &["null"], &["'none", "'"]], summaries: TELEMETRY_WORDS }, &["env.OTEL_*_EXPORTER"]),
    (Meaning::TelemetryRoute, &["env.OTEL_EXPORTER_*"]),
    (Meaning::Ladder { steps: &[VARIABLE_ON, VARIABLE_OFF], summaries: LOCK_WORDS }, &[
        "env.CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "env.CLAUDE_CODE_SUBPROCESS_ENV_SCRUB",
        "env.DISABLE_BUG_COMMAND", "env.DISABLE_ERROR_REPORTING", "env.DISABLE_FEEDBACK_COMMAND",
        "env.DISABLE_TELEMETRY",
    ]),
    (Meaning::Allowlist, &[
        "allowedHttpHookUrls", "allowedMarketplaces", "allowedMcpServers", "allowedProviders", "availableModels",
        "httpHookAllowedEnvVars", "sshHostAllowlist", "strictKnownMarketplaces",
    ]),
    (Meaning::Grants, &[
        "enabledMcpjsonServers", "permissions.additionalDirectories", "permissions.blockReadsExemptPaths",
        "sandbox.excludedCommands", "sandbox.filesystem.allow", "sandbox.filesystem.allowRead",
        "sandbox.filesystem.allowWrite", "sandbox.network.allow", "sandbox.network.allowLocalPorts",
        "sandbox.network.allowMachLookup", "sandbox.network.allowUnixSockets", "sandbox.network.allowedDomains",
    ]),
    (Meaning::Denylist, &[
        "blockedMarketplaces", "deniedMcpServers", "deniedModels", "disabledMcpjsonServers",
        "permissions.workingDirectoriesExclude", "sandbox.filesystem.deny", "sandbox.filesystem.denyRead",
        "sandbox.filesystem.denyWrite", "sandbox.network.deniedDomains", "sandbox.network.deny",
    ]),
    (Meaning::Pin, &["forceLoginMethod", "forceLoginOrgUUID"]),
    (Meaning::Floor, &["requiredMinimumVersion", "minimumVersion"]),
    (Meaning::Ceiling, &["requiredMaximumVersion"]),
    (Meaning::Preference, &[
        "$comment*", "_comment*", "//*", "advisorModel", "agentPushNotifEnabled", "alwaysThinkingEnabled", "attribution",
        "autoCompact*", "autoScrollEnabled", "autoUpdatesChannel", "awaySummaryEnabled", "axScreenReader",
        "bashOutputMaxChars", "breakReminder", "cleanupPeriodDays", "companyAnnouncements", "defaultView", "editorMode",
        "effortLevel", "emojiCompletionEnabled", "env.BASH_*_TIMEOUT_MS", "env.DISABLE_AUTOUPDATER",
        "env.OTEL_*_INTERVAL", "env.OTEL_RESOURCE_ATTRIBUTES", "fallbackModel", "fastMode*", "feedbackSurveyRate",
        "includeCoAuthoredBy", "includeGitInstructions", "inputNeededNotifEnabled", "keybindingFlavor", "language",
        "lockedEffortLevel", "maxEffortLevel", "maxProseWidth", "model", "outputStyle", "pluginTrustMessage",
        "preferredNotifChannel", "prefersReducedMotion", "promptCacheTtl", "promptSuggestionEnabled", "quietHours",
        "showClearContextOnPlanAccept", "showMessageTimestamps", "showThinkingSummaries", "showTurnDuration",
        "spinner*", "statusLine.padding", "syntaxHighlightingDisabled", "terminalProgressBarEnabled",
        "terminalTitleFromRename", "theme", "timeFormat", "timeZone", "tui", "verbose", "viewMode",
        "vimInsertModeRemaps", "wheelScrollAccelerationEnabled",
    ]),
];
