//! `pepc.toml`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::client::Platform;
use crate::source::{Code, Diagnostic, Severity, Source};

pub const FILE_NAME: &str = "pepc.toml";

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The folder of profiles, from this file.
    pub policies: PathBuf,
    /// The folder that `pepc build` writes, from this file.
    pub out: PathBuf,
    pub platforms: Vec<Platform>,
    /// Where the hook and its table are installed, where that differs from the default.
    pub install: BTreeMap<Platform, InstallPaths>,
    /// A level for each lint that should not have its default.
    pub lints: BTreeMap<Code, Level>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct InstallPaths {
    /// The absolute path of the `pepc` binary.
    pub binary: Option<String>,
    /// The absolute path of the decision table.
    pub table: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Note,
    Warning,
    Error,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            policies: "policies".into(),
            out: "out".into(),
            platforms: Platform::SYSTEMS.into(),
            install: BTreeMap::new(),
            lints: BTreeMap::new(),
        }
    }
}

impl Config {
    pub fn parse(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        toml::from_str(&source.text)
            .map_err(|error| Diagnostic::new(Code::Syntax, source.span(error.span().unwrap_or(0..0)), error.message()))
    }

    /// Gives each finding its configured level, and drops those that are off.
    pub fn apply_levels(&self, diagnostics: &mut Vec<Diagnostic>) {
        diagnostics.retain_mut(|diagnostic| {
            diagnostic.severity = match self.lints.get(&diagnostic.code).filter(|_| diagnostic.code.is_ignorable()) {
                None => diagnostic.severity,
                Some(Level::Off) => return false,
                Some(Level::Note) => Severity::Note,
                Some(Level::Warning) => Severity::Warning,
                Some(Level::Error) => Severity::Error,
            };
            true
        });
    }
}
