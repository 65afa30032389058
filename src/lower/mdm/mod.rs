//! The settings in the forms that device management delivers. Each carries exactly the JSON beside it.

mod apple;

mod windows;

use serde_json::Value;

use crate::client::Platform;

pub use apple::PREFERENCE_DOMAIN;

pub use windows::{REGISTRY_KEY, REGISTRY_VALUE};

pub const MOBILECONFIG: &str = "managed-settings.mobileconfig";
pub const PLIST: &str = "managed-settings.plist";
pub const REG: &str = "managed-settings.reg";
pub const INSTALL_SCRIPT: &str = "install.ps1";

/// The name and bytes of each file that stands beside the JSON on `platform`. `settings_text` is
/// `settings` as that JSON file has it. An error names the setting that a format cannot carry.
pub fn files(
    profile: &str,
    platform: Platform,
    settings: &Value,
    settings_text: &str,
) -> Result<Vec<(&'static str, Vec<u8>)>, String> {
    Ok(match platform {
        Platform::Linux | Platform::Console => Vec::new(),
        Platform::Macos => {
            let preferences = apple::preferences(settings)?;
            vec![(MOBILECONFIG, apple::mobileconfig(profile, &preferences)?), (PLIST, apple::xml(&preferences)?)]
        }
        Platform::Windows => vec![
            (REG, windows::registry_file(settings)),
            (INSTALL_SCRIPT, windows::install_script(profile, settings, settings_text)),
        ],
    })
}
