//! Finds out whether a policy is in force on a machine. It changes nothing.

mod canary;
mod client;
mod differences;
mod examination;
mod files;
mod hook;
mod managed;
mod report;
mod sources;

use std::path::{Path, PathBuf};

pub use report::{FaultCode, MachineFault, Report, Standing};

use self::examination::Exam;
use self::report::SourceKind;
use self::sources::{Document, merged};
use super::built::Checked;
use super::root::Root;
use crate::client::Platform;
use crate::client::settings::hooks;
use crate::host::{Failure, Shown};
use crate::table::LocalHook;

/// `against` is the built folder that should be in force, and `client` the client to judge.
pub fn run(root: &Root, against: Option<&Path>, client: Option<&Path>) -> Result<Report, Failure> {
    std::fs::read_dir(root.folder()).map_err(Failure::io("read", root.folder()))?;
    let is_all_builds = |folder: &&Path| folder.is_dir() && !folder.join(Platform::SETTINGS_FILE).exists();
    let all_builds = against.filter(is_all_builds);
    let mut expected = if all_builds.is_none() { against.map(Checked::read).transpose()? } else { None };
    let platform = platform_of(root, expected.as_ref().map(|build| build.platform))?;
    let mut exam = Exam { root, report: Report::new(platform) };

    let sources = exam.sources_in_force();
    let documents: Vec<&Document> = sources.iter().flat_map(|source| &source.documents).collect();
    let settings = merged(documents.iter().copied());
    let mut installed = None;
    if let Some(winner) = sources.last() {
        // pepc's document is the strongest source's that has its hook, or else the winner's first.
        let mut candidates = sources.iter().rev().flat_map(|source| &source.documents);
        let with_hook = candidates.find(|document| LocalHook::find(&document.tree.to_json()).is_some());
        let own = with_hook.unwrap_or(&winner.documents[0]);
        exam.judge_winner(winner, &settings);
        exam.judge_additions(own, &documents);
        installed = Some((own, exam.examine_hook(&own.tree.to_json())));
    } else {
        exam.report.fault(
            FaultCode::NoPolicy,
            &platform.in_settings_folder(Platform::SETTINGS_FILE),
            "no source on this machine holds a policy",
            "Unless the admin console supplies one, the client runs unmanaged.",
            &format!("Run `pepc install out/<profile>/{platform}`."),
        );
    }
    if let Some((out, (own, _))) = all_builds.zip(installed.as_ref()) {
        expected = exam.own_build(out, own)?;
    }
    exam.examine_managed_files(expected.as_ref());
    if let Some((expected, (own, table))) = expected.zip(installed) {
        exam.judge_drift(&expected, own, table.as_ref());
    }
    exam.examine_client(client, &settings)?;
    exam.list_blind_spots(&settings);
    Ok(Report { healthy: exam.report.faults.is_empty(), ..exam.report })
}

/// Where the settings in force register pepc's hook, if they do.
pub(super) fn hooked_by(root: &Root, platform: Platform) -> Option<String> {
    let sources = Exam { root, report: Report::new(platform) }.sources_in_force();
    let mut documents = sources.into_iter().flat_map(|source| source.documents);
    documents.find(|document| LocalHook::find(&document.tree.to_json()).is_some()).map(|document| document.location)
}

/// A root may hold any platform's layout.
pub(super) fn platform_of(root: &Root, expected: Option<Platform>) -> Result<Platform, Failure> {
    let mut candidates = expected.into_iter().chain([Platform::HOST]).chain(Platform::SYSTEMS);
    let laid_out = candidates.find(|&platform| sources::has_layout(root, platform));
    let platform = match laid_out.or(expected) {
        Some(platform) if !root.is_host() && platform != Platform::Console => platform,
        _ => Platform::HOST,
    };
    match expected {
        Some(other) if other != platform => Err(Failure::Usage(format!(
            "`--against` names a build for {other}, and this machine is laid out for {platform}\n\
             Name the profile's `{platform}` folder."
        ))),
        _ => Ok(platform),
    }
}

impl Exam<'_> {
    /// The build under `out` of the installed table's profile, or with no table the one with the same settings.
    fn own_build(&mut self, out: &Path, own: &Document) -> Result<Option<Checked>, Failure> {
        let profiles = std::fs::read_dir(out).map_err(Failure::io("read", out))?.flatten();
        let builds = profiles.map(|profile| profile.path().join(self.report.platform.to_string()));
        let builds: Vec<PathBuf> = builds.filter(|build| build.join(Platform::SETTINGS_FILE).exists()).collect();
        if builds.is_empty() {
            return Checked::read(out).map(Some);
        }
        let is_own = |build: &&PathBuf| match &self.report.profile {
            Some(profile) => build.parent().is_some_and(|folder| folder.ends_with(profile)),
            None => Checked::read(build).is_ok_and(|build| build.settings == own.tree.to_json()),
        };
        let Some(build) = builds.iter().find(is_own) else {
            let message = format!("it belongs to no profile under {}", out.shown());
            let consequence = "This machine enforces something other than a reviewed build.";
            self.report.fault(FaultCode::Drift, &own.location, &message, consequence, "Install one of those builds.");
            return Ok(None);
        };
        Checked::read(build).map(Some)
    }

    fn judge_winner(&mut self, winner: &sources::Source, settings: &serde_json::Value) {
        if winner.kind == SourceKind::UserRegistry {
            let consequence = "The user can rewrite or remove the only policy on this machine.";
            let next = "Import managed-settings.reg, or run install.ps1.";
            self.report.fault(FaultCode::UserWritable, &winner.location, "it is the user's own key", consequence, next);
        }
        if settings["disableAllHooks"] == true && hooks::tool_gates(settings).next().is_some() {
            let setter = winner.documents.iter().rfind(|document| document.tree.get("disableAllHooks").is_some());
            self.report.fault(
                FaultCode::HooksDisabled,
                setter.map_or(&winner.location, |document| &document.location),
                "`disableAllHooks` is true",
                "The client never runs the hook, so only its own rules are enforced.",
                "Remove that setting.",
            );
        }
    }

    fn list_blind_spots(&mut self, settings: &serde_json::Value) {
        if settings.get("policyHelper").is_some() {
            self.unseen("What `policyHelper` prints: it replaces these settings, and it was not run.");
        }
        if self.report.platform == Platform::Windows && !self.root.is_host() {
            self.unseen("The registry, which outranks the file: a root folder has none.");
        }
        if cfg!(windows) {
            self.unseen("Who can read and change the files: access lists are not examined.");
        }
        if self.root.is_host() && std::env::var_os("WSL_DISTRO_NAME").is_some() {
            self.unseen("The Windows side, whose policy wins here if it sets `wslInheritsWindowsSettings`.");
        }
        self.unseen(
            "The admin console: any setting there replaces this machine's policy. `/status` in the client shows it.",
        );
    }
}
