use crate::support::Scratch;

#[test]
fn a_long_list_of_untested_rules_is_cut_for_people_only() {
    let rules: String = (1..=12).map(|number| format!("deny \"r{number}\" {{ run \"tool{number} *\" }}\n")).collect();
    let scratch = Scratch::with_policy(&rules);
    let shown = scratch.pepc(&["test"]).exits(0).stdout;
    assert!(shown.contains("r10") && !shown.contains("r11") && shown.contains("and 2 more"), "{shown}");
    assert!(scratch.pepc(&["test", "--format", "json"]).stdout.contains("r12"));
}

#[test]
fn a_pass_that_a_new_allow_breaks_names_the_repair() {
    let scratch = Scratch::with_policy(r#"allow { run "npm *" }; test "t" { pass { run "npm test" } }"#);
    let shown = scratch.pepc(&["test"]).exits(1).stdout;
    assert!(shown.contains("expect `allow`"), "{shown}");
}
