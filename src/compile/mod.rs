//! One profile through the whole pipeline: parse, resolve, check, lower.

pub mod config;

use std::path::Path;
use std::sync::Arc;

use jiff::civil::Date;

use crate::policy::Policy;
use crate::source::{Diagnostic, Source};
use crate::table::Table;
use config::Config;

/// Gives the bytes of a file that a policy names: from the disk, or from a git ref.
pub type Reader<'a> = &'a dyn Fn(&Path) -> std::io::Result<Vec<u8>>;

/// One profile, lowered for one platform.
pub struct Build {
    pub policy: Policy,
    /// `managed-settings.json`.
    pub settings: serde_json::Value,
    /// `None` where there is no hook.
    pub table: Option<Table>,
}

/// Resolves and lowers `profile` for each configured platform, without linting. It fails, with every
/// cause, only where the policy has no meaning (`syntax`, `policy-conflict`).
pub fn translate(_profile: &Arc<Source>, _config: &Config, _read: Reader<'_>) -> Result<Vec<Build>, Vec<Diagnostic>> {
    todo!()
}

/// The builds (none where the policy has no meaning) and every finding, once, at its configured level.
pub fn check(
    _profile: &Arc<Source>,
    _config: &Config,
    _read: Reader<'_>,
    _today: Option<Date>,
) -> (Vec<Build>, Vec<Diagnostic>) {
    todo!()
}
