//! A tool call, and where it is made.

use jiff::civil::{Date, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct ToolCall {
    pub tool_name: String,
    pub tool_input: serde_json::Value,
}

impl ToolCall {
    pub fn new(tool_name: impl Into<String>, tool_input: serde_json::Value) -> Self {
        Self { tool_name: tool_name.into(), tool_input }
    }

    pub fn run(command: &str) -> Self {
        Self::new("Bash", json!({ "command": command }))
    }

    pub fn read(path: &str) -> Self {
        Self::new("Read", json!({ "file_path": path }))
    }

    pub fn edit(path: &str) -> Self {
        Self::new("Write", json!({ "file_path": path, "content": "" }))
    }

    pub fn fetch(url: &str) -> Self {
        Self::new("WebFetch", json!({ "url": url, "prompt": "Summarise this page." }))
    }

    /// A top-level text input.
    pub fn text(&self, field: &str) -> Option<&str> {
        self.tool_input.get(field)?.as_str()
    }
}

/// Everything outside a call that its verdict depends on. The evaluators do no I/O of their own.
#[derive(Clone, Copy)]
pub struct CallContext<'a> {
    pub cwd: &'a str,
    /// Unknown to a remote PEP.
    pub project: Option<&'a str>,
    /// The project's folder in each other checkout of its git repository. Lazy, as it reads git's files.
    pub worktrees: &'a dyn Fn() -> Vec<String>,
    /// What `~` may mean, the shell's own first. Empty for a remote PEP, which must assume any home.
    /// Lazy, since finding the account's real home costs a lookup.
    pub homes: &'a dyn Fn() -> &'a [String],
    /// The far end of an absolute path that passes through a symlink.
    pub resolve_link: &'a dyn Fn(&str) -> Option<String>,
    /// Whether `resolve_link` can find any.
    pub has_links: bool,
    /// A quick test of a folder and a name in it, for a caller with many. `false` shows that no path through the
    /// name has a far end.
    pub may_be_linked: &'a dyn Fn(&str, &str) -> bool,
    /// The values of a fact: none where it is absent, and `None` where that cannot be told.
    pub facts: &'a dyn Fn(Query<'_>) -> Option<Vec<String>>,
    /// In UTC, for waivers.
    pub today: Date,
    pub time: Time,
}

/// What a condition needs to know of the machine or the session. Paths are absolute.
#[derive(Clone, Copy, Debug)]
pub enum Query<'a> {
    /// The root of the git checkout that holds the folder.
    Checkout {
        folder: &'a str,
    },
    Branch {
        folder: &'a str,
    },
    /// That name, if the repository has such a branch.
    BranchNamed {
        folder: &'a str,
        name: &'a str,
    },
    /// Each as `host/path`.
    Remotes {
        folder: &'a str,
    },
    /// The files that git tracks in the checkout that holds the folder, in its own order.
    Tracked {
        folder: &'a str,
    },
    /// Any one value, if it does.
    Exists {
        path: &'a str,
    },
    /// The names in a folder.
    Entries {
        folder: &'a str,
    },
    /// In the environment that the shell starts with.
    Variable {
        name: &'a str,
    },
    /// The current context of these configuration files.
    KubeContext {
        files: &'a [String],
    },
    Agent,
    Mode,
    User,
}

impl CallContext<'static> {
    pub const EXAMPLE_PROJECT: &'static str = "/repo";
    pub const EXAMPLE_HOME: &'static str = "/home/dev";

    /// The imaginary machine of tests and examples. Its clock is before every waiver's end, so that
    /// results never depend on the day.
    pub fn example() -> Self {
        static HOMES: std::sync::LazyLock<[String; 1]> =
            std::sync::LazyLock::new(|| [CallContext::EXAMPLE_HOME.into()]);
        Self {
            cwd: Self::EXAMPLE_PROJECT,
            project: Some(Self::EXAMPLE_PROJECT),
            worktrees: &Vec::new,
            homes: &|| HOMES.as_slice(),
            resolve_link: &|_| None,
            has_links: false,
            may_be_linked: &|_, _| true,
            facts: &|_| Some(Vec::new()),
            today: Date::MIN,
            time: Time::MIN,
        }
    }
}
