//! The build for the system that runs the tests, with the binary under test as its hook.

use std::fs;

use crate::POLICY;
use crate::support::Scratch;

#[test]
fn it_is_installed_tried_and_removed() {
    let scratch = Scratch::built(POLICY);
    let built = format!("out/default/{}", std::env::consts::OS);
    scratch.pepc(&["install", &built, "--root", "root"]).exits(0);

    let report = scratch.pepc(&["doctor", "--root", "root", "--against", &built, "--format", "json"]).exits(0).json();
    assert_eq!(report["canary"]["passed"], true, "{report:#}");
    assert!(!report["sources"].to_string().contains('\\'), "{report:#}");

    scratch.pepc(&["uninstall", "--root", "root"]).exits(0);
    let left = walkdir::WalkDir::new(scratch.path("root")).into_iter().map(Result::unwrap);
    assert_eq!(left.filter(|entry| fs::metadata(entry.path()).unwrap().is_file()).count(), 0);
}
