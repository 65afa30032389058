//! The managed settings that keep a user, a project or the model from lifting the sandbox.

use serde_json::Value;

pub struct Lock {
    /// Below `sandbox`.
    pub path: &'static [&'static str],
    pub value: bool,
    /// What can happen without it.
    pub lift: &'static str,
}

pub const START_LOCK: Lock =
    Lock { path: &["failIfUnavailable"], value: true, lift: "where the sandbox cannot start, commands run without it" };

/// It also refuses every unlisted host, so it cannot be had together with prompts.
pub const HOSTS_LOCK: Lock = Lock {
    path: &["network", "allowManagedDomainsOnly"],
    value: true,
    lift: "a user can add hosts, or name a proxy that replaces the filter",
};

pub const LOCKS: [Lock; 8] = [
    START_LOCK,
    Lock { path: &["allowUnsandboxedCommands"], value: false, lift: "the model can run a command outside it" },
    Lock { path: &["allowManagedExcludedCommandsOnly"], value: true, lift: "a user or a project can exclude commands" },
    Lock { path: &["filesystem", "allowManagedReadPathsOnly"], value: true, lift: "a user can reopen hidden paths" },
    HOSTS_LOCK,
    Lock { path: &["network", "allowAllUnixSockets"], value: false, lift: "programs can be given every Unix socket" },
    Lock { path: &["allowNestedUserNamespaces"], value: false, lift: "user namespaces can be opened to programs" },
    Lock { path: &["enableWeakerNestedSandbox"], value: false, lift: "programs can be shown the host's processes" },
];

impl Lock {
    pub fn name(&self) -> String {
        self.path.join(".")
    }

    /// What the `sandbox` block says of it. Null if nothing.
    pub fn stated<'v>(&self, sandbox: &'v Value) -> &'v Value {
        self.path.iter().fold(sandbox, |block, key| &block[key])
    }

    pub fn is_set(&self, sandbox: &Value) -> bool {
        *self.stated(sandbox) == self.value
    }
}
