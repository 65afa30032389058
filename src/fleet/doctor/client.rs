//! The client's release, against the policy's bounds and the event table.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::examination::Exam;
use super::report::{Client, FaultCode};
use crate::client::Version;
use crate::client::settings::hooks;
use crate::fleet::{access, programs};
use crate::host::Failure;

const NAMES: &[&str] = if cfg!(windows) { &["claude.exe", "claude.cmd"] } else { &["claude"] };
/// An MDM agent's PATH often lacks these.
const USUAL_FOLDERS: &[&str] = if cfg!(windows) { &[] } else { &["/usr/local/bin", "/usr/bin", "/opt/homebrew/bin"] };

impl Exam<'_> {
    /// It fails only where a client that the user named cannot be asked.
    pub(super) fn examine_client(&mut self, named: Option<&Path>, settings: &Value) -> Result<(), Failure> {
        let Some(path) = named.map(Path::to_path_buf).or_else(|| self.find_client()) else {
            self.unseen("The client's version: no `claude` was found. Name one with `--client PATH`.");
            return Ok(());
        };
        let shown = path.to_string_lossy();
        match access::command_for(&path).and_then(programs::client_version) {
            Ok(version) => {
                self.judge_version(&shown, version, settings);
                self.report.client = Some(Client { path: shown.into(), version: version.to_string() });
            }
            Err(why) if named.is_some() => {
                return Err(Failure::Usage(format!("cannot ask {shown} for its version: {why}")));
            }
            Err(why) => self.unseen(&format!("The version of {shown}: {why}.")),
        }
        Ok(())
    }

    fn find_client(&self) -> Option<PathBuf> {
        let folders = programs::path_folders().into_iter().chain(USUAL_FOLDERS.iter().map(PathBuf::from));
        let mut candidates = folders.flat_map(|folder| NAMES.iter().map(move |name| folder.join(name)));
        candidates.find_map(|candidate| {
            let inner = candidate.strip_prefix(self.root.folder()).unwrap_or(&candidate);
            Some(self.root.locate(inner.to_str()?).ok()?.path).filter(|path| path.is_file())
        })
    }

    fn judge_version(&mut self, path: &str, version: Version, settings: &Value) {
        let bound = |key: &str| settings[key].as_str().and_then(|text| text.parse::<Version>().ok());
        let has_hook = hooks::tool_gates(settings).next().is_some();

        let too_old = match bound("requiredMinimumVersion") {
            Some(floor) if version < floor => Some((
                format!("the policy's floor, {floor}"),
                "It refuses to start or, if it predates that setting, runs without failing closed.",
            )),
            _ if has_hook && version < Version::ON_FAILURE => Some((
                format!("{}, the first to honour `onFailure`", Version::ON_FAILURE),
                "Whenever the hook fails, the call goes ahead.",
            )),
            _ => None,
        };
        if let Some((floor, consequence)) = too_old {
            let message = format!("client {version} is older than {floor}");
            self.report.fault(FaultCode::ClientTooOld, path, &message, consequence, "Update the client.");
        }

        let too_new = match bound("requiredMaximumVersion") {
            Some(ceiling) if version > ceiling => Some((
                format!("the policy's ceiling, {ceiling}"),
                "It refuses to start.",
                "Install an approved release, or try this one with `pepc test --client` and raise the ceiling.",
            )),
            _ if version > Version::MEASURED => Some((
                format!("this pepc's event table, {}", Version::MEASURED),
                "A hook event, tool or setting that it adds is ungoverned.",
                "Update pepc and build again, or hold clients back with `requiredMaximumVersion`.",
            )),
            _ => None,
        };
        if let Some((ceiling, consequence, next)) = too_new {
            let message = format!("client {version} is newer than {ceiling}");
            self.report.fault(FaultCode::ClientTooNew, path, &message, consequence, next);
        }
    }
}
