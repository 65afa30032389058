//! The trees that a command removes.

use super::state::State;
use super::walk::Walker;
use super::words::with_tilde;
use crate::pattern::{Hole, Text, text};
use crate::shell::programs::{Role, Switch};
use crate::shell::{Access, Arguments, FileAccess, is_absolute, is_remote};

/// Calls in other languages that remove a tree.
const REMOVING_CALLS: [&str; 8] =
    ["rmtree", "remove_tree", "rm_rf", "rm_r", "remove_entry", "removeSync", "rimraf", "rimrafSync"];
/// These do with the option `recursive`.
const NODE_CALLS: [&str; 5] = ["rmSync", "rmdirSync", "fs.rm", "promises.rm", "Deno.remove"];
/// What may stand between such a call and its path.
const PATH_MAKERS: [&str; 4] = ["os.path.expanduser(", "File.expand_path(", "pathlib.Path(", "Path("];

impl Walker<'_> {
    pub fn note_removals(&mut self, arguments: &Arguments<'_>, index: usize, state: &State) {
        if arguments.is_on(Switch::RehearsesWith) {
            return;
        }
        if arguments.is_on(Switch::Removes) {
            let is_recursive = arguments.is_on(Switch::Recursive);
            // `rm` takes a tree file by file when `find` or a bare `*` names them.
            let is_all =
                |path: &Text| path.contains(Text::ANY_DEPTH) || path.after_last(['/', '\\']) == Hole::Star.as_text();
            let removed = arguments.operands_as(Role::Read);
            for path in arguments.with_role(Role::Write).chain(removed).filter(|path| is_recursive || is_all(path)) {
                self.note_removal(path, Some(index), state);
            }
            arguments.with_role(Role::Write).for_each(|path| self.forget_links(path, state));
        }
        if arguments.is_on(Switch::MirrorsWith) && arguments.entry.last.is_none() {
            // What is in the source goes straight into the target.
            arguments.with_role(Role::Target).for_each(|target| self.note_removal(target, Some(index), state));
        } else if arguments.is_on(Switch::MirrorsWith) {
            let mut sources = arguments.operand_values();
            let Some(target) = sources.next_back().filter(|target| !is_remote(target)) else { return };
            // `a/` is copied into the target, and `a` into a folder of that name there.
            for source in sources {
                self.note_removal(&text![target, "/", source.after_last(['/', ':'])], Some(index), state);
            }
        }
    }

    pub fn note_removal(&mut self, path: &Text, command: Option<usize>, state: &State) {
        let path = path.trim_end_matches('\r');
        let after_failed_cd = state.after_failed_cd() && !is_absolute(path);
        // `cd build; rm -rf *` is a known accident. A name of its own is unlikely to be in both folders.
        let names_everything = path.split(['.', '/']).all(|piece| piece.has_only(Hole::Star));
        if path.is_empty()
            || after_failed_cd && !names_everything
            || self.budget.spend(path.len() + state.folder().len()).is_err()
        {
            return;
        }
        let path = state.locate(path);
        self.forget_spare_copies(&path);
        let origins = self.removed_with(&path);
        for path in [path].into_iter().chain(origins) {
            let tree = FileAccess::of_tool(path, Access::Edit, true);
            let tree = FileAccess { is_certain: self.is_certain, after_failed_cd, command, ..tree };
            if self.found.removals.last() != Some(&tree) {
                self.found.removals.push(tree);
            }
        }
    }

    /// `shutil.rmtree('x')` and its like, in code for another interpreter.
    pub fn note_inline_removals(&mut self, code: &Text, state: &State) {
        let (code, mask) = code.masked();
        let node_calls = if code.contains("recursive") { NODE_CALLS.as_slice() } else { &[] };
        let makes_temporary = ["mkdtemp", "mktmpdir", "tempdir", "tmpdir"].iter().any(|call| code.contains(call));
        for call in REMOVING_CALLS.iter().chain(node_calls) {
            for after in code.split(call).skip(1) {
                let Some(argument) = after
                    .strip_prefix('(')
                    .or_else(|| after.strip_prefix(' ').filter(|it| it.starts_with(['\'', '"'])))
                else {
                    continue;
                };
                match whole_string(argument) {
                    Some(path) => self.note_removal(&with_tilde(&mask.restore(path)), None, state),
                    None if makes_temporary => {}
                    None => self.note_removal(Hole::Text.as_text(), None, state),
                }
            }
        }
    }
}

/// A call's first argument, where that is one plain string.
fn whole_string(arguments: &str) -> Option<&str> {
    let arguments = arguments.trim_start();
    let mut chars = PATH_MAKERS.iter().find_map(|maker| arguments.strip_prefix(maker)).unwrap_or(arguments).chars();
    let quote = chars.next().filter(|c| matches!(c, '\'' | '"'))?;
    let (string, after) = chars.as_str().split_once(quote)?;
    let after = after.trim_start_matches([' ', ')']);
    let goes_on = after.starts_with(['+', '/', '%']) || after.starts_with(".format") || string.contains(['$', '{']);
    if goes_on { None } else { Some(string) }
}
