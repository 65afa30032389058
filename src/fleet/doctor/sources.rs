//! The places where the client looks for managed settings, and which of them it obeys.

use std::fs;
use std::io::{Cursor, ErrorKind};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::examination::{Exam, REINSTALL};
use super::files::{FileUse, Found};
use super::report::{FaultCode, SourceKind, SourceState, Standing};
use crate::client::Platform;
use crate::client::settings::merge;
use crate::fleet::root::Root;
use crate::host::settings::{Settings, is_drop_in};
use crate::lower::mdm::{PREFERENCE_DOMAIN, REGISTRY_KEY};
use crate::source::{Node, Source as Text};

const MANAGED_PREFERENCES: &str = "/Library/Managed Preferences";
const MERGE_KEY: &str = "managedSourcesBehavior";
const CONTROL_KEYS: [&str; 2] = [MERGE_KEY, "wslInheritsWindowsSettings"];

pub struct Source {
    pub kind: SourceKind,
    pub location: String,
    /// In the order of merging.
    pub documents: Vec<Document>,
}

pub struct Document {
    pub location: String,
    pub tree: Node,
    pub is_drop_in: bool,
}

/// What the client makes of `documents`; null if there are none.
pub fn merged<'a>(documents: impl IntoIterator<Item = &'a Document>) -> Value {
    let trees: Vec<Node> = documents.into_iter().map(|document| document.tree.clone()).collect();
    merge(&trees).map(|tree| tree.to_json()).unwrap_or_default()
}

/// The settings less those that only say how sources combine.
pub fn policy_in(settings: Value) -> Map<String, Value> {
    let Value::Object(mut members) = settings else { return Map::new() };
    members.retain(|key, value| !value.is_null() && !CONTROL_KEYS.contains(&key.as_str()));
    members
}

/// Whether `root` has anything where this platform's client looks.
pub fn has_layout(root: &Root, platform: Platform) -> bool {
    let profiles = (platform == Platform::Macos).then_some(MANAGED_PREFERENCES);
    let mut places = platform.settings_folder().into_iter().chain(profiles);
    places.any(|place| root.locate(place).is_ok_and(|located| located.path.exists()))
}

impl Exam<'_> {
    /// The sources that apply, weakest first.
    pub(super) fn sources_in_force(&mut self) -> Vec<Source> {
        let sources = match self.report.platform {
            Platform::Macos => self.profiles().into_iter().chain([self.settings_files()]).collect(),
            Platform::Windows if self.root.is_host() => {
                let machine = self.registry(SourceKind::Registry);
                vec![machine, self.settings_files(), self.registry(SourceKind::UserRegistry)]
            }
            Platform::Windows | Platform::Linux | Platform::Console => vec![self.settings_files()],
        };

        let mut in_force: Vec<Source> = Vec::new();
        let mut merges = false;
        for source in sources {
            let settings = merged(&source.documents);
            merges |= in_force.is_empty() && settings[MERGE_KEY] == "merge";
            let policy = policy_in(settings);
            let standing = match in_force.last() {
                _ if policy.is_empty() => Standing::NoPolicy,
                None => Standing::Wins,
                Some(_) if merges && source.kind != SourceKind::UserRegistry => Standing::Merged,
                Some(winner) => {
                    self.judge_shadowed(&source, &policy, winner);
                    Standing::Shadowed
                }
            };
            let drop_ins = source.documents.iter().filter(|document| document.is_drop_in);
            let drop_ins = drop_ins.map(|document| document.location.clone()).collect();
            let (kind, location) = (source.kind, source.location.clone());
            self.report.sources.push(SourceState { kind, location, standing, drop_ins });
            if matches!(standing, Standing::Wins | Standing::Merged) {
                in_force.insert(0, source);
            }
        }
        in_force
    }

    /// The same policy in two places is usual: `install` brings the hook, and a profile the settings.
    /// And a user's own key is meant to lose.
    fn judge_shadowed(&mut self, source: &Source, policy: &Map<String, Value>, winner: &Source) {
        if source.kind != SourceKind::UserRegistry && *policy != policy_in(merged(&winner.documents)) {
            self.report.fault(
                FaultCode::ShadowedSource,
                &source.location,
                &format!("it differs from {}, which wins", winner.location),
                "The client takes the winner whole, and ignores this policy with no warning.",
                "Deliver the same build to both places, or remove the one that is not meant.",
            );
        }
    }

    fn settings_files(&mut self) -> Source {
        let place = |name: &str| self.report.platform.in_settings_folder(name);
        let (base, folder) = (place(Platform::SETTINGS_FILE), place(Platform::DROP_IN_FOLDER));
        let mut places = vec![(base.clone(), false)];
        if let Found::Usable(path) = self.inspect(&folder, FileUse::DropInFolder) {
            let entries = entries(&path).unwrap_or_else(|error| {
                self.unreadable::<()>(&folder, FileUse::DropInFolder, &error);
                Vec::new()
            });
            let drop_ins = entries.iter().filter(|name| is_drop_in(Path::new(name)));
            let is_folder = |place: &str| self.root.locate(place).is_ok_and(|located| located.path.is_dir());
            let drop_ins = drop_ins.map(|name| format!("{folder}/{name}")).filter(|place| !is_folder(place));
            places.extend(drop_ins.map(|place| (place, true)));
        }
        let documents = places.into_iter().filter_map(|(place, is_drop_in)| {
            let Found::Usable(bytes) = self.read(&place, FileUse::Settings) else { return None };
            Some(Document { tree: self.parse_json(&place, &bytes)?, location: place, is_drop_in })
        });
        Source { kind: SourceKind::File, documents: documents.collect(), location: base }
    }

    /// Profiles for single users, where there are any, then the machine's.
    fn profiles(&mut self) -> Vec<Source> {
        let file = format!("{PREFERENCE_DOMAIN}.plist");
        let users =
            self.root.locate(MANAGED_PREFERENCES).and_then(|located| entries(&located.path)).unwrap_or_default();
        let mut places: Vec<String> = users.iter().map(|user| format!("{MANAGED_PREFERENCES}/{user}/{file}")).collect();
        places.retain(|place| self.root.locate(place).is_ok_and(|located| located.path.exists()));
        places.push(format!("{MANAGED_PREFERENCES}/{file}"));
        let profile = |place: String| {
            let tree = match self.read(&place, FileUse::Settings) {
                Found::Usable(bytes) => self.parse_plist(&place, &bytes),
                Found::Nothing | Found::Unusable => None,
            };
            Source::single(SourceKind::Profile, place, tree)
        };
        places.into_iter().map(profile).collect()
    }

    fn registry(&mut self, kind: SourceKind) -> Source {
        let is_users = kind == SourceKind::UserRegistry;
        let place = format!(r"{}\{REGISTRY_KEY}", if is_users { "HKCU" } else { "HKLM" });
        let text = registry_value(is_users).unwrap_or_else(|error| {
            if error.kind() == ErrorKind::InvalidData {
                let next = "Import the built `managed-settings.reg`, or delete the value.";
                self.report.fault(
                    FaultCode::InvalidFile,
                    &place,
                    &error.to_string(),
                    "The client may refuse to start.",
                    next,
                );
            } else {
                self.unreadable::<()>(&place, FileUse::Settings, &error);
            }
            None
        });
        let tree = text.and_then(|text| self.parse_json(&place, text.as_bytes()));
        Source::single(kind, place, tree)
    }

    fn parse_json(&mut self, place: &str, bytes: &[u8]) -> Option<Node> {
        if Text::decode(place, bytes).is_ok_and(|source| source.text.trim().is_empty()) {
            self.empty::<()>(place, FileUse::Settings);
            return None;
        }
        let mut settings = Settings::read(&[PathBuf::from(place)], &|_| Ok(bytes.into())).ok()?;
        if let Some(finding) = settings.findings.first() {
            let message = format!("line {}: {}", finding.span.position().0, finding.message);
            self.report.fault(FaultCode::InvalidFile, place, &message, "The client refuses to start.", REINSTALL);
            return None;
        }
        settings.documents.pop()
    }

    fn parse_plist(&mut self, place: &str, bytes: &[u8]) -> Option<Node> {
        match plist::from_reader::<_, Map<String, Value>>(Cursor::new(bytes)) {
            Ok(mut settings) => {
                // macOS can add the profile's own bookkeeping.
                settings.retain(|key, _| !key.starts_with("Payload"));
                Some(Node::from_json(&settings.into(), &Text::new(place, "").span(0..0)))
            }
            Err(error) => {
                let message = format!("it is not a property list of settings: {error}");
                let next = "Push managed-settings.mobileconfig again.";
                let consequence = "The client cannot load this profile.";
                self.report.fault(FaultCode::InvalidFile, place, &message, consequence, next);
                None
            }
        }
    }
}

impl Source {
    fn single(kind: SourceKind, location: String, tree: Option<Node>) -> Self {
        let documents = tree.map(|tree| Document { location: location.clone(), tree, is_drop_in: false });
        Self { kind, location, documents: documents.into_iter().collect() }
    }
}

/// The names in a folder, in the client's order.
fn entries(folder: &Path) -> std::io::Result<Vec<String>> {
    let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<std::io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

#[cfg(windows)]
fn registry_value(is_users: bool) -> std::io::Result<Option<String>> {
    use windows_registry::{CURRENT_USER, Key, LOCAL_MACHINE, Type};

    use crate::lower::mdm::REGISTRY_VALUE;
    /// `ERROR_FILE_NOT_FOUND` as an `HRESULT`.
    const NOT_FOUND: i32 = 0x8007_0002_u32.cast_signed();

    let hive = if is_users { CURRENT_USER } else { LOCAL_MACHINE };
    let read = |key: Key| {
        let kind = match key.get_type(REGISTRY_VALUE)? {
            Type::String | Type::ExpandString => return key.get_string(REGISTRY_VALUE).map(Ok),
            Type::MultiString => "REG_MULTI_SZ",
            Type::U32 => "REG_DWORD",
            Type::U64 => "REG_QWORD",
            _ => "binary",
        };
        Ok(Err(kind))
    };
    match hive.open(REGISTRY_KEY).and_then(read) {
        Ok(Ok(text)) => Ok(Some(text)),
        Ok(Err(kind)) => Err(std::io::Error::new(
            ErrorKind::InvalidData,
            format!("its `{REGISTRY_VALUE}` value is {kind}, and must be REG_SZ"),
        )),
        Err(error) if error.code().0 == NOT_FOUND => Ok(None),
        Err(error) => Err(std::io::Error::other(error.message())),
    }
}

#[cfg(not(windows))]
fn registry_value(_is_users: bool) -> std::io::Result<Option<String>> {
    Err(ErrorKind::Unsupported.into())
}
