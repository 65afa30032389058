//! Each link in the manual, and each page that the code names, leads somewhere.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::project_path;

fn files(folder: &str, extensions: &[&str]) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(project_path(folder)).into_iter();
    let entries = entries.filter_entry(|entry| entry.file_name() != "node_modules");
    let paths = entries.map(|entry| entry.unwrap().into_path());
    paths.filter(|path| extensions.iter().any(|wanted| path.extension() == Some(wanted.as_ref()))).collect()
}

fn pages() -> Vec<PathBuf> {
    ["README.md", "CHANGELOG.md", "docs", "scripts"].iter().flat_map(|place| files(place, &["md"])).collect()
}

/// A page without its fenced blocks.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// As GitHub makes it from a heading.
fn anchor(heading: &str) -> String {
    let mut anchor = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    anchor.retain(|c| c.is_alphanumeric() || c == '-' || c == '_');
    anchor
}

/// A page's links within the project, each as a file and perhaps an anchor.
fn links(page: &Path) -> Vec<(PathBuf, Option<String>)> {
    let (link, text) = (Regex::new(r"\]\(([^):#\s]*)(?:#([^)\s]+))?\)").unwrap(), prose(page));
    let target = |found: regex::Captures<'_>| {
        let file = if found[1].is_empty() { page.to_owned() } else { page.with_file_name(&found[1]) };
        (file, found.get(2).map(|anchor| anchor.as_str().to_owned()))
    };
    link.captures_iter(&text).map(target).collect()
}

fn resolves(file: &Path, wanted: Option<&str>) -> bool {
    let has_heading = |wanted| prose(file).lines().any(|line| line.starts_with('#') && anchor(line) == wanted);
    file.exists() && wanted.is_none_or(has_heading)
}

#[test]
fn every_link_and_anchor_resolves() {
    let mut broken = Vec::new();
    for page in pages() {
        for (file, anchor) in links(&page) {
            if !resolves(&file, anchor.as_deref()) {
                broken.push(format!("{}: {} {anchor:?}", page.display(), file.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn every_page_that_a_message_or_a_comment_names_exists() {
    // A `!` or a `/` in front makes it an example of a user's path.
    let mention = Regex::new(r"[^!/\w](docs/[a-z-]+\.md)(?:#([\w-]+))?").unwrap();
    let mut checked = 0;
    for folder in ["src", "benches", "schemas", "policies", ".github"] {
        for source in files(folder, &["rs", "kdl", "json", "toml", "yml", "html", "ps1"]) {
            for found in mention.captures_iter(&fs::read_to_string(&source).unwrap()) {
                let anchor = found.get(2).map(|anchor| anchor.as_str());
                assert!(resolves(&project_path(&found[1]), anchor), "{}: {}", source.display(), &found[0]);
                checked += 1;
            }
        }
    }
    assert!(checked > 0);
}

#[test]
fn the_readme_links_to_every_page() {
    let linked: BTreeSet<PathBuf> = links(&project_path("README.md")).into_iter().map(|(file, _)| file).collect();
    let unlinked: Vec<PathBuf> = files("docs", &["md"]).into_iter().filter(|page| !linked.contains(page)).collect();
    assert!(unlinked.is_empty(), "{unlinked:?}");
}
