//! The reverse of `install`: the settings go first, so they never name a hook that is not there.

use std::fs;
use std::path::PathBuf;

use walkdir::WalkDir;

use super::doctor;
use super::present::{self, Change, PresentSettings};
use super::root::Root;
use crate::client::Platform;
use crate::host::{Failure, Shown, files};
use crate::table::LocalHook;

#[derive(Default)]
pub struct Uninstalled {
    pub changes: Vec<(Change, PathBuf)>,
    /// Another source of settings that still runs the hook, so that its binary and table had to stay.
    pub still_hooked_by: Option<String>,
}

pub fn run(root: &Root) -> Result<Uninstalled, Failure> {
    fs::read_dir(root.folder()).map_err(Failure::io("read", root.folder()))?;
    let _lock = present::lock(root);
    let platform = doctor::platform_of(root, None)?;
    let settings = PresentSettings::read(root, platform)?;
    let mut places = present::own_files(root, platform);
    let mut done = Uninstalled::default();
    match &settings {
        Some(own) if own.is_own() => places.insert(0, platform.in_settings_folder(Platform::SETTINGS_FILE)),
        Some(PresentSettings { hook: Some(_), file, .. }) => {
            return Err(Failure::Usage(format!(
                "{} runs pepc's hook, but has been edited since it was installed\n\
                 Nothing was changed. Move it aside or take the hook out, and run this again.",
                file.path.shown()
            )));
        }
        Some(foreign) => done.changes.push((Change::Kept, foreign.file.path.clone())),
        None => {}
    }
    let listed = present::manifest(root, platform).unwrap_or_default().into_keys();
    let managed = listed.chain([Platform::SETTINGS_FILE.into()]).map(|name| platform.in_settings_folder(&name));
    let foreign = managed.filter(|place| !places.contains(place));
    done.changes.extend(foreign.filter_map(|place| present::drop_needless_copy(root, &place)));
    done.changes.extend(present::edited_files(root, platform).into_iter().map(|path| (Change::Kept, path)));
    for place in &places {
        done.changes.push(present::withdraw(root, place)?);
    }

    let hook = settings.and_then(|settings| settings.hook).unwrap_or_else(|| LocalHook::standard(platform));
    let hook_places = [hook.table, hook.binary];
    done.still_hooked_by = doctor::hooked_by(root, platform);
    for path in hook_places.iter().filter_map(|place| root.entry(place).ok()).filter(|path| path.is_file()) {
        if done.still_hooked_by.is_some() {
            done.changes.push((Change::Kept, path));
        } else {
            fs::remove_file(&path).map_err(Failure::io("remove", &path))?;
            done.changes.push((Change::Removed, path));
        }
    }
    present::sweep(root, hook_places);
    // A killed install may have staged files that no manifest lists yet.
    if let Some(managed) = platform.settings_folder().and_then(|folder| root.locate(folder).ok()) {
        let entries = WalkDir::new(managed.path).into_iter().flatten();
        entries.filter(|entry| entry.file_type().is_dir()).for_each(|folder| files::sweep(folder.path()));
    }
    remove_empty_folders(root, platform, &done.changes);
    Ok(done)
}

/// Only the client's folder and pepc's, with those inside them.
fn remove_empty_folders(root: &Root, platform: Platform, changes: &[(Change, PathBuf)]) {
    let managed = platform.settings_folder().and_then(|folder| root.locate(folder).ok());
    for folder in changes.iter().flat_map(|(_, path)| path.ancestors().skip(1)) {
        if root.is_pepcs(folder) || managed.as_ref().is_some_and(|managed| folder.starts_with(&managed.path)) {
            // It fails where anything is left.
            let _ = fs::remove_dir(folder);
        }
    }
}
