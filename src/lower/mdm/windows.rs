//! Windows: the settings as a registry file, and as a script that installs files.

use serde_json::Value;

use crate::client::Platform;
use crate::table::LocalHook;

/// Under `HKEY_LOCAL_MACHINE` or `HKEY_CURRENT_USER`.
pub const REGISTRY_KEY: &str = r"SOFTWARE\Policies\ClaudeCode";
pub const REGISTRY_VALUE: &str = "Settings";

const SCRIPT: &str = include_str!("install.ps1");
const BUILD_MARKER: &str = "# The build's values go here.";

/// UTF-16LE with a byte-order mark, as `reg import` needs for text that is not ASCII. A quoted value
/// cannot span lines, so the JSON is compact.
pub fn registry_file(settings: &Value) -> Vec<u8> {
    let value = settings.to_string().replace('\\', r"\\").replace('"', "\\\"");
    let text = format!(
        "\u{feff}Windows Registry Editor Version 5.00\r\n\r\n\
         [HKEY_LOCAL_MACHINE\\{REGISTRY_KEY}]\r\n\"{REGISTRY_VALUE}\"=\"{value}\"\r\n\r\n"
    );
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// UTF-8 with a byte-order mark, without which Windows PowerShell 5.1 reads a script as ANSI.
pub fn install_script(profile: &str, settings: &Value, settings_text: &str) -> Vec<u8> {
    let hook = LocalHook::find(settings);
    let folder = Platform::Windows.settings_folder().unwrap_or_default();
    let variables = [
        ("ProfileName", profile),
        ("BinaryPath", hook.as_ref().map_or("", |hook| &hook.binary)),
        ("TablePath", hook.as_ref().map_or("", |hook| &hook.table)),
        ("SettingsPath", &format!(r"{folder}\{}", Platform::SETTINGS_FILE)),
        ("PolicyKey", &format!(r"HKEY_LOCAL_MACHINE\{REGISTRY_KEY}")),
    ];
    let mut values: String = variables.iter().map(|(name, text)| format!("${name} = {}\n", quote(text))).collect();
    // Only a line that starts with a quote can end a here-string, and no line of JSON does.
    values += &format!("$Settings = @'\n{}\n'@", settings_text.trim_end());
    format!("\u{feff}{}", SCRIPT.replace("\r\n", "\n").replacen(BUILD_MARKER, &values, 1)).into_bytes()
}

/// PowerShell takes each curly single quote for `'`.
fn quote(text: &str) -> String {
    let copies = |c: char| if matches!(c, '\'' | '\u{2018}'..='\u{201b}') { 2 } else { 1 };
    format!("'{}'", text.chars().flat_map(|c| std::iter::repeat_n(c, copies(c))).collect::<String>())
}
