//! What an examination finds.

use schemars::JsonSchema;
use serde::Serialize;

use crate::client::Platform;
use crate::table::Mode;

/// The output of `pepc doctor --format json`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Report {
    /// No fault was found. `unseen` says what that leaves open.
    pub healthy: bool,
    pub platform: Platform,
    /// The installed table's profile, digest and mode.
    pub profile: Option<String>,
    pub digest: Option<String>,
    pub mode: Option<Mode>,
    /// The places that the client looks in on this machine, strongest first.
    pub sources: Vec<SourceState>,
    /// Absent where none was sent.
    pub canary: Option<Canary>,
    pub client: Option<Client>,
    pub faults: Vec<MachineFault>,
    /// What could not be examined.
    pub unseen: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SourceState {
    pub kind: SourceKind,
    pub location: String,
    pub standing: Standing,
    pub drop_ins: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SourceKind {
    /// A macOS configuration profile.
    Profile,
    /// `HKEY_LOCAL_MACHINE`.
    Registry,
    File,
    /// `HKEY_CURRENT_USER`.
    UserRegistry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Standing {
    Wins,
    /// Applied beneath the winner, which sets `managedSourcesBehavior` to `merge`.
    Merged,
    Shadowed,
    /// It is not there, or holds no policy that the client can read.
    NoPolicy,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Canary {
    /// What was sent through the hook's command line.
    pub call: String,
    /// The hook denied it; or, in monitor mode, let it pass.
    pub passed: bool,
    pub answer: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Client {
    pub path: String,
    pub version: String,
}

#[derive(Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct MachineFault {
    pub code: FaultCode,
    /// The file, folder or registry key at fault.
    pub location: String,
    pub message: String,
    pub consequence: String,
    pub next_step: String,
}

/// Inventory scripts depend on these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FaultCode {
    NoPolicy,
    ShadowedSource,
    Drift,
    WeakeningDropIn,
    EmptyFile,
    UnreadableFile,
    InvalidFile,
    UserWritable,
    HooksDisabled,
    MissingBinary,
    WrongBinary,
    MissingTable,
    MissingFile,
    TableOutOfStep,
    TableVersion,
    CanaryFailed,
    ClientTooOld,
    ClientTooNew,
}

impl Report {
    pub(super) fn new(platform: Platform) -> Self {
        Self {
            healthy: false,
            platform,
            profile: None,
            digest: None,
            mode: None,
            sources: Vec::new(),
            canary: None,
            client: None,
            faults: Vec::new(),
            unseen: Vec::new(),
        }
    }

    /// A folder on the way to several files is reported once.
    pub(super) fn fault(&mut self, code: FaultCode, location: &str, message: &str, consequence: &str, next_step: &str) {
        let [location, message, consequence, next_step] = [location, message, consequence, next_step].map(String::from);
        let is_known =
            |known: &MachineFault| known.code == code && known.location == location && known.message == message;
        if !self.faults.iter().any(is_known) {
            self.faults.push(MachineFault { code, location, message, consequence, next_step });
        }
    }
}
