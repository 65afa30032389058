use crate::support::{LOCKS, Scratch};
use crate::tree;

const UNTIDY: &str = "\n\n// Own line.\npep   default = client   // End of line.  \n\n\n\ndeny  \"a\" /* inline */ reason=\"x\"{\n\n\trun \"scp *\"  /-\"nc *\" ;run #\"a \"b\"\"#\n  fetch \"a.com\" \\\n\"b.com\"\n/-read \"x\" {\nwith \"y\"\n}\n// Last.\n\n} // After.\non \"SessionStart\" {context \"\"\"\n  Keep   this.\n  \"\"\"}";

#[test]
fn formatting_keeps_comments_and_meaning_and_is_idempotent() {
    let scratch = Scratch::built(UNTIDY);
    let built = tree(&scratch.path("out"));
    scratch.pepc(&["fmt", "--check"]).exits(1);
    assert!(scratch.read("policies/default.kdl").starts_with(UNTIDY));

    scratch.pepc(&["fmt"]).exits(0);
    insta::assert_snapshot!(scratch.read("policies/default.kdl"));
    scratch.pepc(&["fmt", "--check"]).exits(0);
    scratch.pepc(&["build"]).exits(0);
    assert!(tree(&scratch.path("out")) == built);
}

#[test]
fn the_encoding_and_line_ends_are_kept() {
    let scratch = Scratch::new();
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    scratch.write("a.kdl", utf16("\u{feff}deny {\r\nrun \"é\"\r\n}")).pepc(&["fmt", "a.kdl"]).exits(0);
    assert_eq!(std::fs::read(scratch.path("a.kdl")).unwrap(), utf16("\u{feff}deny {\r\n    run \"é\"\r\n}\r\n"));
}

#[test]
fn a_file_that_does_not_parse_stops_every_change() {
    let scratch = Scratch::with_policy(UNTIDY);
    scratch.write("policies/parts/broken.kdl", "deny {").pepc(&["fmt"]).exits(1);
    assert_eq!(scratch.read("policies/default.kdl"), format!("{UNTIDY}\n{LOCKS}"));
}
