//! Whether git tracks a file inside certain folders.

use crate::client::{CallContext, Query};
use crate::pattern::Match;
use crate::pattern::path::{self, Anchor};

/// Of the checkout that holds `folder`. A file that one of `except` matches does not count.
pub fn any_inside(folders: &[String], except: &[String], folder: &str, context: &CallContext<'_>) -> Match {
    let Some(files) = (context.facts)(Query::Tracked { folder }) else { return Match::Maybe };
    let far_end = |folder: &str| (context.resolve_link)(folder).unwrap_or_else(|| folder.to_owned());
    let project = context.project.unwrap_or(context.cwd);
    let roots = Roots { projects: vec![project.to_owned(), far_end(project)], homes: (context.homes)() };
    let mut by_folder = files.chunk_by(|one, other| parent(one) == parent(other));
    let has_one = |files: &[String]| {
        files.first().is_some_and(|file| roots.match_any(folders, parent(file)))
            && files.iter().any(|file| !roots.match_any(except, file))
    };
    by_folder.any(has_one).into()
}

fn parent(file: &str) -> &str {
    file.rsplit_once('/').map_or("", |(folder, _)| folder)
}

struct Roots<'a> {
    projects: Vec<String>,
    homes: &'a [String],
}

impl Roots<'_> {
    fn match_any(&self, patterns: &[String], place: &str) -> bool {
        let matches = |anchors: &[Anchor], root: &str| {
            let Some(rest) = place.strip_prefix(root.trim_end_matches('/')).and_then(|rest| rest.strip_prefix('/'))
            else {
                return false;
            };
            let names: Vec<String> = path::segments(rest).map(str::to_lowercase).collect();
            let mut anchored = patterns.iter().map(|it| path::parse(it)).filter(|it| anchors.contains(&it.anchor));
            anchored.any(|pattern| pattern.matches(&names) == Match::Yes)
        };
        self.projects.iter().any(|project| matches(&[Anchor::Project, Anchor::Anywhere], project))
            || self.homes.iter().any(|home| matches(&[Anchor::Home], home))
            || matches(&[Anchor::Root], "")
    }
}
