//! git's configuration files.

use std::env;
use std::path::{Path, PathBuf};

use super::files::read;

/// Includes can form a circle.
const MAX_FILES: usize = 64;

#[derive(Default)]
pub struct Config {
    settings: Vec<Setting>,
    files_read: usize,
}

struct Setting {
    section: String,
    subsection: String,
    key: String,
    value: String,
}

impl Config {
    /// `None` where the file cannot be read.
    pub fn of(file: &Path, home: Option<&str>) -> Option<Self> {
        let mut config = Self::default();
        config.add(file, home)?;
        Some(config)
    }

    /// The same, with the system's files and the user's.
    pub fn with_global(file: &Path, home: Option<&str>) -> Option<Self> {
        let mut config = Self::of(file, home)?;
        let named = |variable| env::var_os(variable).map(PathBuf::from);
        let in_home = |path| home.map(|home| Path::new(home).join(path));
        let others = [
            named("GIT_CONFIG_SYSTEM").or(Some("/etc/gitconfig".into())),
            named("XDG_CONFIG_HOME").or(in_home(".config")).map(|folder| folder.join("git/config")),
            named("GIT_CONFIG_GLOBAL").or(in_home(".gitconfig")),
        ];
        for other in others.iter().flatten() {
            config.add(other, home);
        }
        Some(config)
    }

    /// Each value of a key, after its subsection.
    pub fn get<'c>(&'c self, section: &'c str, key: &'c str) -> impl Iterator<Item = (&'c str, &'c str)> {
        let is_wanted =
            move |it: &&Setting| it.section.eq_ignore_ascii_case(section) && it.key.eq_ignore_ascii_case(key);
        self.settings.iter().filter(is_wanted).map(|it| (it.subsection.as_str(), it.value.as_str()))
    }

    /// An `includeIf` is followed whatever its condition.
    fn add(&mut self, file: &Path, home: Option<&str>) -> Option<()> {
        self.files_read += 1;
        let own = Self { settings: parse(&read(file)?), files_read: 0 };
        for (_, path) in own.get("include", "path").chain(own.get("includeif", "path")) {
            let included = match path.strip_prefix("~/").zip(home) {
                Some((rest, home)) => Path::new(home).join(rest),
                None => file.with_file_name(path),
            };
            if self.files_read < MAX_FILES {
                self.add(&included, home);
            }
        }
        self.settings.extend(own.settings);
        Some(())
    }
}

fn parse(text: &str) -> Vec<Setting> {
    let (mut settings, mut section, mut subsection) = (Vec::new(), "", "");
    for mut line in text.trim_start_matches('\u{feff}').lines().map(str::trim) {
        if let Some((header, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
            (section, subsection) = header.split_once([' ', '.']).unwrap_or((header, ""));
            line = rest;
        }
        if let Some((key, value)) = line.split_once('=') {
            settings.push(Setting {
                section: section.into(),
                subsection: subsection.trim_matches([' ', '"']).into(),
                key: key.trim().into(),
                value: value.split(['#', ';']).next().unwrap_or(value).trim().trim_matches('"').into(),
            });
        }
    }
    settings
}
