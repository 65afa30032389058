//! The rules that a call may concern. No other rule can match it, so the evaluator tries only these.

use super::case::{Case, Main};
use crate::pattern::keywords;
use crate::shell::Dialect;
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
        if analysis.accesses.iter().any(|file| file.is_tree || self.context.has_links) {
            search.add_group(Group::AnchoredPath);
        }
        search.add_by_words(Group::Path, || {
            let locations = (0..analysis.accesses.len()).flat_map(|index| self.locations(index));
            let names = locations.flat_map(|location| [location].into_iter().chain(&location.other_names));
            names.map(|name| name.literal.as_deref())
        });
    }
}
