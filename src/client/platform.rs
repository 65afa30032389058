//! Where a build is delivered.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Platform {
    Linux,
    Macos,
    Windows,
    /// The admin console: one document for every system, with no binary or table beside it.
    Console,
}

impl Platform {
    /// A file or folder in the folder of managed settings.
    pub fn in_settings_folder(self, name: &str) -> String {
        let separator = if self == Self::Windows { '\\' } else { '/' };
        format!("{}{separator}{name}", self.settings_folder().unwrap_or_default())
    }

    pub const SYSTEMS: [Self; 3] = [Self::Linux, Self::Macos, Self::Windows];
    pub const SETTINGS_FILE: &str = "managed-settings.json";
    pub const DROP_IN_FOLDER: &str = "managed-settings.d";

    /// The system that this binary runs on.
    pub const HOST: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::Macos
    } else {
        Self::Linux
    };

    /// Where the client looks for managed settings.
    pub fn settings_folder(self) -> Option<&'static str> {
        match self {
            Self::Linux => Some("/etc/claude-code"),
            Self::Macos => Some("/Library/Application Support/ClaudeCode"),
            Self::Windows => Some(r"C:\Program Files\ClaudeCode"),
            Self::Console => None,
        }
    }
}

/// Whether `name` is a path inside the managed folder that every system can hold.
pub fn is_managed_name(name: &str) -> bool {
    let is_plain = |step: &str| step.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-'));
    name.split('/').all(|step| !step.is_empty() && !step.ends_with('.') && is_plain(step))
}
