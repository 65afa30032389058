//! The files that a command's operands and options name.

use std::mem;

use super::moves::Transfer;
use super::state::State;
use super::walk::Walker;
use super::words::{name_filters, with_tilde};
use crate::pattern::{Hole, Text, TextBuf, drive, text};
use crate::shell::programs::{List, Role, Switch};
use crate::shell::{Access, Arguments, Dialect, FileAccess, is_absolute, is_remote};

impl Walker<'_> {
    /// `outer` is the shell's own state, and `state` has moved to the folder that the command's options name.
    pub fn note_operands(&mut self, arguments: &Arguments<'_>, index: usize, outer: &State, state: &State) {
        if arguments.is_on(Switch::IdleWith) {
            return;
        }
        let is_tree = arguments.is_on(Switch::Recursive);
        let writes = arguments.is_on(Switch::WritesWith) && !arguments.is_on(Switch::KeepsWith);
        let archives = arguments.is_on(Switch::ArchivesWith);
        let last_role = arguments.entry.last;
        let has_target = arguments.has_role(Role::Target);
        // In `Copy-Item -Path a b`, the only operand is the last.
        let names_source =
            arguments.list.iter().any(|it| it.option.is_some() && matches!(it.role, Some(Role::Source | Role::Move)));
        let last = if has_target { None } else { arguments.operands().skip(usize::from(!names_source)).last() };
        let target = match last {
            Some(last) if last_role == Some(Role::Target) => last.value,
            _ => arguments.with_role(Role::Target).next(),
        };
        let has_remotes = arguments.is_on(Switch::Remotes);
        // These act on a link itself, and not on what it leads to.
        let spares_links =
            arguments.is_on(Switch::Links) || arguments.is_on(Switch::Removes) || arguments.has_role(Role::Move);
        let mut set_aside = if spares_links { mem::take(&mut self.new_names) } else { Vec::new() };
        let mut touch = |path: &Text, access, is_tree, state: &State| {
            if !(has_remotes && is_remote(path)) {
                self.note_access(path, access, is_tree, Some(index), state);
            }
        };
        let shows = arguments.is_on(Switch::ReadsWith);
        let (mut names_file, mut searched, mut transfers) = (false, Vec::new(), Vec::new());
        for argument in &arguments.list {
            let Some(value) = argument.value else { continue };
            let is_operand = argument.option.is_none();
            let is_last = last.is_some_and(|last| last.at == argument.at);
            let role = match (last_role, argument.role) {
                (Some(role), _) if is_last => role,
                (_, Some(role)) => role,
                // Only a program of which nothing is known may take a file in an option that is not listed.
                _ if !is_operand && arguments.program.is_none() => Role::Mention,
                _ => continue,
            };
            names_file |= is_operand && role != Role::Text;
            match role {
                Role::Look => touch(value, Access::Look, false, state),
                // Of the files that `find` finds, only the folder is known to be affected.
                Role::Stamp => touch(value.before(Text::ANY_DEPTH), Access::Edit, is_tree, state),
                Role::Read if is_operand && writes => touch(value, Access::Edit, is_tree, state),
                Role::Read if !is_operand && archives => touch(value, Access::Edit, false, outer),
                Role::Read if is_operand && is_tree => {
                    searched.push(value);
                }
                Role::Read => touch(value, Access::Read, false, state),
                Role::Text if is_operand && shows => touch(value, Access::Read, false, state),
                Role::Write | Role::Target => {
                    touch(value, Access::Edit, is_tree && is_operand && role == Role::Write, state)
                }
                Role::Source | Role::Move => {
                    transfers.push((value, role == Role::Move || writes));
                    touch(value, Access::Read, is_tree, state);
                    if role == Role::Move || writes {
                        touch(value, Access::Edit, is_tree, state);
                    }
                    let name = value.trim_end_matches(['/', '\\', ':']).after_last(['/', '\\', ':']);
                    if let Some(target) = target
                        && !name.is_one_of(&["", ".."])
                        && !name.starts_with(Hole::INEXACT)
                    {
                        touch(&text![target, "/", name], Access::Edit, false, state);
                    }
                }
                Role::Mention
                    if let Some(path) =
                        arguments.entry.words(List::WritePrefixes).find_map(|key| value.strip_prefix(key)) =>
                {
                    touch(path, Access::Edit, false, state);
                }
                Role::Mention => mentioned(value).iter().for_each(|path| touch(path, Access::Read, false, state)),
                Role::AtFile => {
                    value.strip_prefix('@').into_iter().for_each(|path| touch(path, Access::Read, false, state))
                }
                Role::Folder if arguments.is_on(Switch::ExtractsWith) => touch(value, Access::Edit, false, outer),
                Role::Text | Role::Setting | Role::Folder => {}
                Role::Code | Role::Inline | Role::Sed | Role::Command | Role::Script | Role::Again => {}
            }
        }
        self.new_names.append(&mut set_aside);
        if !names_file && is_tree && arguments.is_on(Switch::Searches) && self.input.is_none() {
            searched.push(Text::new("."));
        }
        for root in searched {
            self.note_tree_read(arguments, root, index, state);
        }
        // `find . | xargs grep KEY`
        for root in arguments.with_role(Role::Read).filter_map(|path| path.strip_suffix(Text::ANY_DEPTH)) {
            self.note_credential_search(arguments, root, index, state);
        }
        if let Some(target) = target {
            for &(source, moves) in &transfers {
                self.note_transfer(
                    arguments,
                    Transfer { source, target, moves, is_alone: transfers.len() == 1 },
                    state,
                );
            }
        }
    }

    /// For a command that reads the tree at `root`.
    fn note_tree_read(&mut self, arguments: &Arguments<'_>, root: &Text, index: usize, state: &State) {
        self.note_access(root, Access::Read, true, Some(index), state);
        let filters = arguments.listed_values(List::Filters);
        let filters: Vec<_> = filters.flat_map(|filter| name_filters(filter, false)).collect();
        // `grep -r --include=.env KEY src`
        for filter in &filters {
            self.note_access(&text![root, "/", Text::ANY_DEPTH, "/", filter], Access::Read, false, Some(index), state);
        }
        if filters.is_empty() {
            self.note_credential_search(arguments, root, index, state);
        }
    }

    pub fn note_access(&mut self, path: &Text, access: Access, is_tree: bool, command: Option<usize>, state: &State) {
        let path = path.trim_end_matches('\r');
        // `"$f"`, `./$f` and `$PWD/$f` could be any file at all.
        let relative = path.strip_prefix(state.folder()).and_then(|rest| rest.strip_prefix('/')).unwrap_or(path);
        let names_nothing = relative.trim_start_matches("./").has_only(Hole::UNKNOWN) && !relative.is_exact();
        if names_nothing || path == "-" {
            return;
        }
        let Some(file) = self.file_access(path, access, state) else { return };
        let file = FileAccess { is_tree, command, ..file };
        if file.after_failed_cd && is_tree || self.found.accesses.last() == Some(&file) {
            return;
        }
        let through_links = self.linked_from(&file.path).into_iter().map(|path| FileAccess { path, ..file });
        let through_links: Vec<_> = through_links.collect();
        self.found.accesses.push(file);
        self.found.accesses.extend(through_links);
    }

    /// For a file that the shell opens, and that no rule on a command speaks for.
    pub fn note_redirection(&mut self, path: &Text, access: Access, state: &State) {
        let path = path.trim_end_matches('\r');
        let is_device = path.is_one_of(&["/dev/tty", "/dev/zero", "/dev/random", "/dev/urandom"])
            || self.dialect == Dialect::PowerShell && path.to_ascii_lowercase() == *"nul";
        if !is_device
            && self.is_certain
            && let Some(file) = self.file_access(path, access, state)
            && self.found.redirections.last() != Some(&file)
        {
            self.found.redirections.push(file);
        }
    }

    /// `None` for a stream.
    pub fn file_access(&self, path: &Text, access: Access, state: &State) -> Option<FileAccess> {
        let is_stream = path.is_one_of(&["", "/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr"])
            || path.strip_prefix("/dev/fd/").is_some_and(|number| !number.contains('/'));
        if is_stream || self.budget.spend(path.len() + state.folder().len()).is_err() {
            return None;
        }
        let after_failed_cd = state.after_failed_cd() && !is_absolute(path);
        Some(FileAccess {
            is_certain: self.is_certain,
            after_failed_cd,
            ..FileAccess::of_tool(state.locate(path), access, false)
        })
    }
}

/// The paths that a word may hold: `x`, `@x`, `if=x`, `HEAD:x`, `x:/mount`, `file:///x`. Not a sentence or a URL.
fn mentioned(word: &Text) -> Vec<TextBuf> {
    let word = word.strip_prefix("file://").map_or(word, |rest| rest.strip_prefix("localhost").unwrap_or(rest));
    let is_prose = word.contains('\n')
        || word.contains("://")
        || word.contains(' ') && !is_absolute(word) && !word.starts_with('.');
    if is_prose {
        return Vec::new();
    }
    let has_drive = drive::is_rooted(word.known_start());
    let pieces = word.split(|c| matches!(c, '=' | '@' | ',' | ';' | '<') || c == ':' && !has_drive).take(8);
    let paths = [word].into_iter().chain(pieces.filter(|piece| piece.len() < word.len()));
    paths.map(|path| if path.starts_with("~/") { with_tilde(path) } else { path.to_owned() }).collect()
}
