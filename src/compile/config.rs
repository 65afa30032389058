//! `pepc.toml`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use semver::VersionReq;
use serde::Deserialize;

use crate::client::Platform;
use crate::pattern::drive;
use crate::source::{Code, Diagnostic, Severity, Source};
use crate::table::LocalHook;

pub const FILE_NAME: &str = "pepc.toml";

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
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
    /// The parts, from this file, and the `std:` packs that every profile must use.
    pub require: Vec<String>,
    /// The releases of pepc that may work on this repo, such as `>=0.2`.
    pub required_version: Option<String>,
    /// The folder of this file.
    #[serde(skip)]
    pub root: PathBuf,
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
            require: Vec::new(),
            required_version: None,
            root: PathBuf::new(),
        }
    }
}

/// The `required-version` of a file, if this pepc does not meet it. It is read alone, since a file for a later
/// release may hold keys that this one refuses.
pub fn unmet_version(source: &Source) -> Option<VersionReq> {
    let wanted: VersionReq =
        source.text.parse::<toml::Table>().ok()?.get("required-version")?.as_str()?.parse().ok()?;
    let own = env!("CARGO_PKG_VERSION").parse().expect("Cargo checks the version");
    if wanted.matches(&own) { None } else { Some(wanted) }
}

impl Config {
    pub fn parse(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        let error = |range: Option<Range<usize>>, message: &str, help| {
            Diagnostic::syntax(source.span(range.unwrap_or(0..0)), message, help)
        };
        let config: Self = toml::from_str(&source.text)
            .map_err(|fault| error(fault.span(), fault.message(), "`pepc schema config` describes this file"))?;
        let place_of = |text: &str| source.text.find(text).map(|at| at..at + text.len());
        if config.platforms.is_empty() {
            return Err(error(
                place_of("platforms"),
                "with no platform there is nothing to build",
                "list at least one, or remove the key",
            ));
        }
        if let Some(Err(cause)) = config.required_version.as_deref().map(VersionReq::parse) {
            let message = format!("this is no range of versions: {cause}");
            return Err(error(
                place_of("required-version"),
                &message,
                "write one such as \">=0.2\" or \">=0.2, <0.4\"",
            ));
        }
        for (&platform, paths) in &config.install {
            let is_absolute = |path: &str| {
                if platform == Platform::Windows { drive::is_rooted(path) } else { path.starts_with('/') }
            };
            if let Some(path) = paths.binary.iter().chain(&paths.table).find(|path| !is_absolute(path)) {
                let message =
                    format!("`{path}` is not an absolute path on {platform}, so a project could supply that file");
                return Err(error(place_of(path), &message, "write the whole path"));
            }
        }
        Ok(config)
    }

    pub fn hook_paths(&self, platform: Platform) -> LocalHook {
        let (standard, own) = (LocalHook::standard(platform), self.install.get(&platform).cloned().unwrap_or_default());
        LocalHook { binary: own.binary.unwrap_or(standard.binary), table: own.table.unwrap_or(standard.table) }
    }

    /// The level of a lint, and of a finding that would otherwise have `default`. `None` where it is off.
    pub fn level(&self, code: Code, default: Severity) -> Option<Severity> {
        match self.lints.get(&code) {
            _ if !code.is_ignorable() => Some(default),
            None => Some(default),
            Some(Level::Off) => None,
            Some(Level::Note) => Some(Severity::Note),
            Some(Level::Warning) => Some(Severity::Warning),
            Some(Level::Error) => Some(Severity::Error),
        }
    }

    /// Gives each finding its configured level, and drops those that are off.
    pub fn apply_levels(&self, diagnostics: &mut Vec<Diagnostic>) {
        diagnostics.retain_mut(|diagnostic| {
            let Some(level) = self.level(diagnostic.code, diagnostic.severity) else { return false };
            diagnostic.severity = level;
            true
        });
    }
}
