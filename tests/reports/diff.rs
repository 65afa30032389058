use crate::support::{LOCKS, Scratch};

#[test]
fn a_profile_that_comes_or_goes_is_not_spelt_out_but_for_its_grants() {
    let scratch = Scratch::new();
    let with = |rules: &str| format!("pep default=client\n{rules}\n{LOCKS}");
    scratch
        .write("old/policies/gone.kdl", with(r#"deny { run "scp *" "rsync *" }"#))
        .write("old/policies/kept.kdl", with(r#"deny { run "scp *" }"#))
        .write("new/policies/kept.kdl", with(""))
        .write("new/policies/added.kdl", with(r#"deny { run "ftp *" }; allow { run "make test" }"#));
    let shown = scratch.pepc(&["diff", "old", "new", "--fail-on", "widen"]).exits(1).stdout;
    insta::assert_snapshot!(shown);

    let whole = scratch.pepc(&["diff", "old", "new", "--format", "json"]).stdout;
    for implied in ["rsync", "ftp"] {
        assert!(whole.contains(implied) && !shown.contains(implied), "{implied}");
    }
}
