//! The rules that a call may concern. No other rule can match it, so the evaluator tries only these.

use std::cell::LazyCell;

use super::case::{Case, Main};
use super::paths::LinkedPattern;
use crate::client::rules::Access;
use crate::pattern::path::{Anchor, PathPattern};
use crate::pattern::{Match, keywords};
use crate::shell::{self, Dialect};
use crate::table::{Group, Rule, Search};

/// In a longer line, the lookups cost more than passing over each rule.
const MAX_COMMANDS_LOOKED_UP: usize = 200;

impl<'t> Case<'t, '_, '_> {
    pub(super) fn find_candidates(&self) -> Vec<&'t Rule> {
        self.table.rules.select(|search| {
            // Unseen code may match any rule.
            if self.contents.analysis.doubt.is_some() {
                return search.add_every_rule();
            }
            search.add_group(Group::Other);
            search.add_by_words(Group::Tool, || [self.tool].into_iter().chain(self.resource.as_deref()).map(Some));
            self.search_commands(search);
            self.search_files(search);
            let named_hosts = self.contents.analysis.hosts.iter().map(|named| Some(named.host.as_str()));
            for host in self.contents.host.iter().map(Option::as_deref).chain(named_hosts) {
                search.add_by_words(Group::Host, || [host]);
            }
        })
    }

    fn search_commands(&self, search: &mut Search<'_>) {
        // PowerShell's allows know a command by any of its aliases.
        if self.contents.main == Main::Line(Dialect::PowerShell) || self.views().len() > MAX_COMMANDS_LOOKED_UP {
            return search.add_group(Group::AnyRun);
        }
        for view in self.views() {
            let Some(programs) = view.program_names() else { return search.add_group(Group::AnyRun) };
            for program in programs.into_iter().flat_map(keywords::in_subject).chain([""]) {
                search.add_by_words(Group::Run(program), || view.words());
            }
        }
        for need in self.needs() {
            for text in need.texts() {
                // An allow also grants what `xargs` runs.
                let programs = text.split(' ').take(if text.starts_with("xargs ") { 2 } else { 1 });
                for program in programs.flat_map(keywords::in_subject).chain([""]) {
                    search.add_by_words(Group::Run(program), || [Some(text.as_str())]);
                }
            }
        }
    }

    fn search_files(&self, search: &mut Search<'_>) {
        let analysis = &self.contents.analysis;
        if !analysis.removals.is_empty() {
            search.add_group(Group::Removal);
        }
        let edits = analysis.accesses.iter().any(|file| file.access == shell::Access::Edit);
        match (analysis.accesses.is_empty(), edits) {
            (true, _) => {}
            (false, false) => self.search_paths(search, Access::Read),
            (false, true) => [Access::Read, Access::Edit].into_iter().for_each(|it| self.search_paths(search, it)),
        }
    }

    fn search_paths(&self, search: &mut Search<'_>, access: Access) {
        let files = self.contents.analysis.accesses.iter().enumerate();
        let files = files.filter(|(_, file)| access == Access::Read || file.access == shell::Access::Edit);
        let places: Vec<_> =
            files.flat_map(|(index, file)| self.locations(index).iter().map(move |place| (file, place))).collect();
        search.add_by_words(Group::Path(access), || {
            let names = places.iter().flat_map(|(_, place)| [*place].into_iter().chain(&place.other_names));
            names.map(|name| name.literal.as_deref())
        });
        let trees: Vec<_> = places.into_iter().filter(|(file, _)| file.is_tree).collect();
        if self.context.has_links || !trees.is_empty() {
            let meets_tree = |pattern: PathPattern<'_>| {
                trees.iter().any(|(tree, place)| place.is_restricted_by(pattern, tree, &self.roots) != Match::No)
            };
            // A tree that is apart from the home is apart from all that starts there.
            let meets_home = LazyCell::new(|| meets_tree(PathPattern { anchor: Anchor::Home, glob: "" }));
            search.add_by_start(access, |start| {
                (start.anchor != Anchor::Home || *meets_home) && meets_tree(start)
                    || !LinkedPattern::all(start, self.context).is_empty()
            });
        }
    }
}
