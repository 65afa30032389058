//! How settings run pepc on a table, and how such a handler is told from any other.

use serde_json::{Value, json};

use crate::client::Platform;
use crate::client::settings::hooks;

/// Where settings expect the binary and the table. `pepc.toml` can move and rename both, so only the
/// arguments mark the hook as pepc's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalHook {
    pub binary: String,
    pub table: String,
}

impl LocalHook {
    /// Where both are installed unless `pepc.toml` says otherwise.
    pub fn standard(platform: Platform) -> Self {
        let binary =
            if platform == Platform::Windows { r"C:\Program Files\pepc\pepc.exe" } else { "/opt/pepc/bin/pepc" };
        Self { binary: binary.into(), table: platform.in_settings_folder(super::FILE_NAME) }
    }

    pub fn handler(&self, event: &str) -> Value {
        json!({ "type": "command", "command": self.binary, "args": ["hook", "--table", self.table, "--event", event] })
    }

    pub fn of_handler(handler: &Value) -> Option<Self> {
        let arguments: Vec<&str> = handler["args"].as_array()?.iter().map(Value::as_str).collect::<Option<_>>()?;
        let ["hook", "--table", table, ..] = arguments[..] else { return None };
        Some(Self { binary: handler["command"].as_str()?.into(), table: table.into() })
    }

    /// The registration that gates tool calls. There is none under `pep #false` or `pep url=`.
    pub fn find(settings: &Value) -> Option<Self> {
        hooks::tool_gates(settings).find_map(Self::of_handler)
    }
}
