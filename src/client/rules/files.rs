//! Where a path lies, and what the path rules make of it.

use super::{Access, Anchor, Entry, RuleSet};
use crate::client::CallContext;
use crate::client::settings::Scope;
use crate::pattern::drive;

/// Edits in these prompt whatever the allow rules say.
pub const PROTECTED_FOLDERS: &[&str] =
    &[".cargo", ".claude", ".devcontainer", ".git", ".husky", ".idea", ".mvn", ".vscode", ".yarn"];

#[rustfmt::skip]
pub const PROTECTED_FILES: &[&str] = &[
    ".bash_aliases", ".bash_login", ".bash_logout", ".bash_profile", ".bashrc", ".bazelrc", ".claude.json",
    ".devcontainer.json", ".envrc", ".gitconfig", ".gitmodules", ".mcp.json", ".npmrc", ".pnpmfile.cjs",
    ".pre-commit-config.yaml", ".profile", ".ripgreprc", ".yarnrc", ".yarnrc.yml", ".zlogin", ".zprofile", ".zshenv",
    ".zshrc", "bunfig.toml", "gradle-wrapper.properties", "lefthook.yml", "pyrightconfig.json",
];

/// A path in a call: as named, and the far end if it passes through a symlink.
pub(super) struct File {
    named: Location,
    far_end: Option<Location>,
}

/// An absolute path in lower case, and how many of its names each anchor that holds it takes up.
pub(super) struct Location {
    path: String,
    home: Option<usize>,
    settings: Option<usize>,
    cwd: Option<usize>,
    project: Option<usize>,
}

impl File {
    /// `path` as a call names it, from the folder `from`.
    pub fn at(path: &str, from: &str, context: &CallContext<'_>, scope: Scope) -> Self {
        let path = absolute(path, from, context);
        let far_end = (context.resolve_link)(&path).map(|far_end| {
            let real = |folder: &str| (context.resolve_link)(folder).unwrap_or_else(|| folder.to_owned());
            let (cwd, project) = (real(context.cwd), context.project.map(real));
            Location::of(&absolute(&far_end, "/", context), (&cwd, project.as_deref()), context, scope)
        });
        Self { named: Location::of(&path, (context.cwd, context.project), context, scope), far_end }
    }

    fn ends(&self) -> impl Iterator<Item = &Location> {
        std::iter::once(&self.named).chain(&self.far_end)
    }

    pub fn is_in_project(&self) -> bool {
        self.ends().all(|end| end.cwd.or(end.project).is_some())
    }

    /// Whether an allow can grant this. None opens a protected file for editing.
    pub fn is_open_to(&self, access: Access) -> bool {
        access == Access::Read || !self.is_protected()
    }

    fn is_protected(&self) -> bool {
        self.ends().any(|end| {
            let path = end.path.rsplit_once("/.claude/worktrees/").map_or(&*end.path, |(_, below)| below);
            path.split('/').any(|name| PROTECTED_FOLDERS.contains(&name))
                || path.rsplit('/').next().is_some_and(|name| PROTECTED_FILES.contains(&name))
                || path.contains("/.config/git/")
        })
    }
}

impl Location {
    fn of(path: &str, (cwd, project): (&str, Option<&str>), context: &CallContext<'_>, scope: Scope) -> Self {
        let path = path.to_lowercase();
        let depth = |folder: &str| {
            let folder = absolute(folder, "/", context).to_lowercase();
            let mut names = names(&path);
            self::names(&folder).try_fold(0, |depth, name| if names.next()? == name { Some(depth + 1) } else { None })
        };
        let home = (context.homes)().first();
        let other_project = project.filter(|&project| project != cwd);
        let cwd = depth(cwd);
        let project = other_project.map_or(cwd, depth);
        let settings = match scope {
            Scope::User => home.and_then(|home| depth(&format!("{home}/.claude"))),
            Scope::Managed | Scope::Project => project,
        };
        Self { home: home.and_then(|home| depth(home)), settings, cwd, project, path }
    }

    pub fn names(&self) -> Vec<&str> {
        names(&self.path).collect()
    }

    /// After a `cd`, a relative deny or ask still holds from the project's root, and a relative allow does not.
    pub fn roots(&self, restricts: bool) -> impl Iterator<Item = (Anchor, usize)> {
        let first_cwd = if restricts && self.project != self.cwd { self.project } else { None };
        let depths = [Some(0), self.home, self.settings, self.cwd, first_cwd];
        let anchors = [Anchor::Root, Anchor::Home, Anchor::Settings, Anchor::Cwd, Anchor::Cwd];
        anchors.into_iter().zip(depths).filter_map(|(anchor, depth)| Some((anchor, depth?)))
    }
}

impl RuleSet {
    pub(super) fn has_paths(&self) -> bool {
        self.deny.has_paths() || self.ask.has_paths() || self.allow.has_paths()
    }

    pub(super) fn denying(&self, access: Access, file: &File) -> Option<&Entry> {
        file.ends().find_map(|end| self.deny.path(access, end))
    }

    pub(super) fn asking(&self, access: Access, file: &File) -> Option<&Entry> {
        file.ends().find_map(|end| self.ask.path(access, end))
    }

    pub(super) fn allowing(&self, access: Access, file: &File) -> Option<&Entry> {
        let covers_far_end = file.far_end.as_ref().is_none_or(|end| self.allow.path(access, end).is_some());
        if file.is_open_to(access) && covers_far_end { self.allow.path(access, &file.named) } else { None }
    }
}

/// `path` with `~`, `.` and `..` resolved. A drive is a first name, as in rules: `C:\x` is `/c/x`.
pub(super) fn absolute(path: &str, from: &str, context: &CallContext<'_>) -> String {
    let in_home = path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
    let (base, rest) = match in_home.and_then(|rest| Some(((context.homes)().first()?, rest))) {
        Some((home, rest)) => (home.as_str(), rest),
        None if path.starts_with('/') || drive::is_rooted(path) => (path, ""),
        None => (from, path),
    };
    let separators: &[char] = if drive::is_rooted(base) { &['/', '\\'] } else { &['/'] };
    let mut resolved = String::with_capacity(base.len() + rest.len() + 2);
    for (at, name) in base.split(separators).chain(rest.split(separators)).enumerate() {
        match name {
            "" | "." => {}
            ".." => resolved.truncate(resolved.rfind('/').unwrap_or(0)),
            _ => resolved.extend(["/", if at == 0 { name.trim_end_matches(':') } else { name }]),
        }
    }
    if resolved.is_empty() { "/".to_owned() } else { resolved }
}

fn names(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|name| !name.is_empty())
}
