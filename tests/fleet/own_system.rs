//! The build for the system that runs the tests, with the binary under test as its hook.

use crate::POLICY;
use crate::support::{OWN_BUILD, Scratch};

/// On Windows, `doctor` only runs a hook that is in Program Files or in the user's own profile.
const ROOT: &str = "home/root";

#[test]
fn it_is_installed_tried_and_removed() {
    let scratch = Scratch::built(POLICY);
    scratch.pepc(&["install", OWN_BUILD, "--root", ROOT]).exits(0);

    let report = scratch.pepc(&["doctor", "--root", ROOT, "--against", OWN_BUILD, "--format", "json"]).exits(0).json();
    assert_eq!(report["canary"]["passed"], true, "{report:#}");

    scratch.pepc(&["uninstall", "--root", ROOT]).exits(0);
    let left = walkdir::WalkDir::new(scratch.path(ROOT)).into_iter().map(Result::unwrap);
    assert_eq!(left.filter(|entry| entry.file_type().is_file()).count(), 0);
}
