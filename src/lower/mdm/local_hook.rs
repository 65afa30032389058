//! Reading pepc's own hook back out of built settings.

use serde_json::Value;

/// Where settings expect the binary and the table. `pepc.toml` can move both, so everything that
/// delivers them asks the settings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalHook {
    pub binary: String,
    pub table: String,
}

impl LocalHook {
    /// The registration that gates tool calls. There is none under `pep #false` or `pep url=`.
    pub fn find(settings: &Value) -> Option<Self> {
        Self::with_handler(settings).map(|(hook, _)| hook)
    }

    /// The same, with the handler as it is written.
    pub fn with_handler(settings: &Value) -> Option<(Self, &Value)> {
        Self::tool_gates(settings).find_map(|handler| {
            let arguments: Vec<&str> = handler["args"].as_array()?.iter().map(Value::as_str).collect::<Option<_>>()?;
            let ["hook", "--table", table, ..] = arguments[..] else { return None };
            Some((Self { binary: handler["command"].as_str()?.into(), table: table.into() }, handler))
        })
    }

    /// Every `PreToolUse` handler, pepc's or not.
    pub fn tool_gates(settings: &Value) -> impl Iterator<Item = &Value> {
        let groups = settings["hooks"]["PreToolUse"].as_array().into_iter().flatten();
        groups.flat_map(|group| group["hooks"].as_array().into_iter().flatten())
    }
}
