//! One command of a PowerShell line.

use crate::pattern::drive;

pub struct Command {
    pub written: Vec<String>,
    /// Each word's text where it is plain, and otherwise as written.
    pub(super) values: Vec<String>,
    pub(super) is_piped: bool,
}

impl Command {
    /// In lower case, less a module's name or an extension such as `.exe`. A path stays as it is.
    pub(super) fn program(&self) -> String {
        let name = self.values.first().map(|name| name.to_lowercase()).unwrap_or_default();
        if name.starts_with(['.', '\\']) || name.contains('/') || drive::is_rooted(&name) {
            return name;
        }
        let name = name.rsplit('\\').next().unwrap_or(&name);
        [".exe", ".cmd", ".bat", ".com"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name).to_owned()
    }
}
