//! Holds the code to what `docs/architecture.md` says of it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::LazyLock;

use regex::Regex;

use crate::support::project_path;

type Module = Vec<String>;

fn page() -> String {
    fs::read_to_string(project_path("docs/architecture.md")).unwrap()
}

/// Each module's code, without comments and unit tests.
fn sources() -> BTreeMap<Module, String> {
    let (root, comment) = (project_path("src"), Regex::new(r"//[/! ].*").unwrap());
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let module = |path: std::path::PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let relative = path.strip_prefix(&root).unwrap().with_extension("");
        let names = relative.iter().map(|name| name.to_string_lossy().into_owned()).filter(|name| name != "mod");
        (names.collect(), comment.replace_all(text.split("#[cfg(test)]").next().unwrap(), "").into_owned())
    };
    let mut sources: BTreeMap<Module, String> =
        files.filter(|path| path.extension().is_some_and(|it| it == "rs")).map(module).collect();
    sources.retain(|module, _| module[0] != "lib" && module[0] != "main");
    sources
}

static USE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"use (crate|super)::[^;]*").unwrap());
static INNERMOST_BRACES: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"((?-u:[\w:])+::)\{([^{}]*)\}").unwrap());
static PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)(crate|super)(::\w+)+").unwrap());

/// Every path that starts with `crate` or `super`, with its braces multiplied out.
fn paths_in(code: &str) -> Vec<String> {
    let mut uses = USE.find_iter(code).map(|found| found.as_str()).collect::<Vec<_>>().join(";");
    while INNERMOST_BRACES.is_match(&uses) {
        let spread = |group: &regex::Captures<'_>| {
            group[2].split(',').map(|item| format!("{}{}", &group[1], item.trim())).collect::<Vec<_>>().join(",")
        };
        uses = INNERMOST_BRACES.replace_all(&uses, spread).into_owned();
    }
    PATH.find_iter(&uses).chain(PATH.find_iter(code)).map(|path| path.as_str().to_owned()).collect()
}

/// Which module uses which of its siblings, at every depth.
fn imports() -> BTreeSet<(Module, Module)> {
    let (sources, mut imports) = (sources(), BTreeSet::new());
    for (user, code) in &sources {
        for path in paths_in(code) {
            let mut used = user.clone();
            for name in path.split("::") {
                match name {
                    "crate" => used.clear(),
                    "super" => drop(used.pop()),
                    _ => used.push(name.into()),
                }
            }
            let shared = user.iter().zip(&used).take_while(|(one, other)| one == other).count();
            if let (Some(user), Some(used)) = (user.get(..=shared), used.get(..=shared))
                && sources.contains_key(used)
            {
                imports.insert((user.to_vec(), used.to_vec()));
            }
        }
    }
    imports
}

#[test]
fn each_module_imports_only_from_those_above_it() {
    let page = page();
    let row = Regex::new(r"(?m)^\| `(\w+)` \|").unwrap();
    let order: Vec<&str> = row.captures_iter(&page).map(|row| row.get(1).unwrap().as_str()).collect();
    let modules: BTreeSet<String> = sources().into_keys().map(|module| module[0].clone()).collect();
    assert_eq!(order.iter().map(|name| name.to_string()).collect::<BTreeSet<_>>(), modules);

    let rank = |module: &Module| order.iter().position(|name| *name == module[0]);
    let top_level: Vec<_> = imports().into_iter().filter(|(user, _)| user.len() == 1).collect();
    assert!(top_level.len() > order.len(), "the imports were not found");
    let backwards: Vec<_> = top_level.iter().filter(|(user, used)| rank(user) < rank(used)).collect();
    assert!(backwards.is_empty(), "{backwards:?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut left = imports();
    loop {
        let (users, used): (BTreeSet<Module>, BTreeSet<Module>) = left.iter().cloned().unzip();
        let before = left.len();
        left.retain(|(from, to)| used.contains(from) && users.contains(to));
        if left.len() == before {
            break;
        }
    }
    assert!(left.is_empty(), "{left:?}");
}

#[test]
fn only_host_and_the_modules_below_it_touch_the_machine() {
    let page = page();
    let pure = page.split("| `host` |").next().unwrap();
    let touches =
        Regex::new(r"(?-u:\b)(fs::|env::var|process::Command|Timestamp::now|SystemTime|Instant::now)").unwrap();
    for (module, code) in sources().iter().filter(|(module, _)| pure.contains(&format!("| `{}` |", module[0]))) {
        assert_eq!(touches.find(code).map(|found| found.as_str()), None, "in {module:?}");
    }
}

#[test]
fn every_file_that_the_page_names_exists() {
    let page = page();
    let named: Vec<_> = Regex::new(r"`((?:src|tests|docs)/[\w./-]+)`").unwrap().captures_iter(&page).collect();
    assert!(!named.is_empty());
    for path in named {
        assert!(project_path(&path[1]).exists(), "{}", &path[1]);
    }
}
