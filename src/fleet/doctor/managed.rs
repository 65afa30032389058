//! The files that the policy's `file` nodes put beside the settings.

use super::examination::{Exam, REINSTALL};
use super::files::{FileUse, Found};
use super::report::FaultCode;
use crate::client::Platform;
use crate::fleet::built::{self, Checked};
use crate::lower::{self, MANIFEST, Manifest};

impl Exam<'_> {
    /// They must be as `expected` has them, or else as the installed manifest says.
    pub(super) fn examine_managed_files(&mut self, expected: Option<&Checked>) {
        let platform = self.report.platform;
        let manifest_place = platform.in_settings_folder(MANIFEST);
        let mut wanted = match self.read(&manifest_place, FileUse::Managed) {
            Found::Usable(bytes) => built::parse_manifest(&bytes).unwrap_or_else(|| {
                self.differs(FaultCode::InvalidFile, &manifest_place, "it is not a list of pepc's files");
                Manifest::new()
            }),
            Found::Nothing | Found::Unusable => Manifest::new(),
        };
        if let Some(expected) = expected {
            let built = expected.files.iter().filter(|(name, _)| name != MANIFEST);
            let built: Manifest = built.map(|(name, bytes)| (name.clone(), lower::checksum(bytes))).collect();
            for name in wanted.keys().filter(|name| !built.contains_key(*name)) {
                self.differs(FaultCode::Drift, &platform.in_settings_folder(name), "the build has no such file");
            }
            wanted = built;
        }
        for (name, checksum) in wanted {
            let place = platform.in_settings_folder(&name);
            match self.read(&place, FileUse::Managed) {
                Found::Usable(bytes) if lower::checksum(&bytes) != checksum => {
                    self.differs(FaultCode::Drift, &place, "it differs from the file that was built");
                }
                Found::Nothing => {
                    self.differs(FaultCode::MissingFile, &place, "the policy ships it, but it is not there")
                }
                Found::Usable(bytes) if bytes.starts_with(b"#!") && platform != Platform::Windows => {
                    self.judge_script(&place)
                }
                Found::Usable(_) | Found::Unusable => {}
            }
        }
    }

    fn differs(&mut self, code: FaultCode, place: &str, message: &str) {
        self.report.fault(code, place, message, FileUse::Managed.loss(), REINSTALL);
    }
}
