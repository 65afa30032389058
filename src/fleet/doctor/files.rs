//! One file as the least privileged user's client would meet it. Root reads anything, so modes are
//! judged, not tried.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::examination::{Exam, REINSTALL};
use super::report::FaultCode;
use crate::fleet::access;
use crate::host::files;

/// What a file is for decides what its loss does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileUse {
    Settings,
    DropInFolder,
    Table,
    Binary,
    /// One that a `file` node ships.
    Managed,
}

pub enum Found<T> {
    Nothing,
    /// The fault has been reported.
    Unusable,
    Usable(T),
}

impl FileUse {
    pub fn loss(self) -> &'static str {
        match self {
            Self::Settings | Self::DropInFolder => {
                "The client starts without these settings, and enforces none of them."
            }
            Self::Table | Self::Binary => "The hook cannot decide, so the client refuses every tool call.",
            Self::Managed => "The client does not get the files that the reviewed build has.",
        }
    }
}

impl Exam<'_> {
    pub(super) fn read(&mut self, place: &str, usage: FileUse) -> Found<Vec<u8>> {
        match self.inspect(place, usage) {
            Found::Usable(path) => {
                files::read(&path).map_or_else(|error| self.unreadable(place, usage, &error), Found::Usable)
            }
            Found::Unusable => Found::Unusable,
            Found::Nothing => Found::Nothing,
        }
    }

    /// Reports who cannot use the file, and who can change it. Gives its real path.
    pub(super) fn inspect(&mut self, place: &str, usage: FileUse) -> Found<PathBuf> {
        let located = self.root.locate(place).and_then(|located| Ok((located.path.metadata()?, located)));
        let (metadata, located) = match located {
            Ok(found) => found,
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                if self.root.entry(place).is_ok_and(|entry| entry.is_symlink()) {
                    return self.unreadable(place, usage, &io::Error::other("it is a link to nothing"));
                }
                return Found::Nothing;
            }
            Err(error) => return self.unreadable(place, usage, &error),
        };
        let (is_right_kind, kind) =
            if usage == FileUse::DropInFolder { (metadata.is_dir(), "folder") } else { (metadata.is_file(), "file") };
        if !is_right_kind {
            return self.unreadable(place, usage, &io::Error::other(format!("it is not a {kind}")));
        }

        for folder in &located.folders {
            // Anyone who can add to the settings' own folder can add drop-ins.
            let is_passed_through = usage != FileUse::Settings || Some(folder.as_path()) != located.path.parent();
            self.judge_access(folder, access::ENTER, usage, is_passed_through);
        }
        let needs = if matches!(usage, FileUse::Binary | FileUse::DropInFolder) { access::RUN } else { access::READ };
        self.judge_access(&located.path, needs, usage, false);
        if metadata.is_file() && metadata.len() == 0 && usage != FileUse::Managed {
            return self.empty(place, usage);
        }
        Found::Usable(located.path)
    }

    pub(super) fn is_user_writable(&self, place: &str) -> bool {
        let has_writer = |path: &Path| access::writer(path, self.root.folder(), path.is_dir()).is_some();
        self.root
            .locate(place)
            .map_or(true, |found| found.folders.iter().chain([&found.path]).any(|path| has_writer(path)))
    }

    /// Reports a shipped script that some user cannot run.
    pub(super) fn judge_script(&mut self, place: &str) {
        if let Ok(located) = self.root.locate(place)
            && access::open_to_all(&located.path, access::READ)
            && !access::open_to_all(&located.path, access::RUN)
        {
            let (message, loss) = ("it is a script, and some users cannot run it", "A hook that names it fails.");
            self.report.fault(FaultCode::UnreadableFile, place, message, loss, "Run `chmod a+rx` on it.");
        }
    }

    fn judge_access(&mut self, path: &Path, needs: u32, usage: FileUse, is_passed_through: bool) {
        let inner = Path::new("/").join(path.strip_prefix(self.root.folder()).unwrap_or(path));
        let shown = inner.to_string_lossy();
        if !access::open_to_all(path, needs) {
            let message = format!("some users cannot use it: its mode is {:o}", access::mode(path).unwrap_or_default());
            let next = format!("Run `chmod {}` on it.", if needs == access::READ { "a+r" } else { "a+rx" });
            self.report.fault(FaultCode::UnreadableFile, &shown, &message, usage.loss(), &next);
        }
        if let Some(why) = access::writer(path, self.root.folder(), is_passed_through) {
            self.report.fault(
                FaultCode::UserWritable,
                &shown,
                &format!("a user can change it: {why}"),
                "That user, or an agent working for them, can rewrite the policy.",
                "Run `chown root` and `chmod go-w` on it, then install the policy again.",
            );
        }
    }

    pub(super) fn empty<T>(&mut self, place: &str, usage: FileUse) -> Found<T> {
        self.report.fault(FaultCode::EmptyFile, place, "it is empty", usage.loss(), REINSTALL);
        Found::Unusable
    }

    pub(super) fn unreadable<T>(&mut self, place: &str, usage: FileUse, error: &io::Error) -> Found<T> {
        let message = format!("it cannot be read: {error}");
        self.report.fault(FaultCode::UnreadableFile, place, &message, usage.loss(), REINSTALL);
        Found::Unusable
    }
}
