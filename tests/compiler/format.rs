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

#[test]
fn the_short_cut_for_plain_nodes_reads_them_as_the_kdl_crate_does() {
    // A tab is as good as a space, and takes the long way.
    let read = |text: String| {
        let mut findings = Vec::new();
        let elements = pepc::policy::kdl::parse(&pepc::source::Source::new("a.kdl", text), &mut findings);
        format!("{elements:?} {}", findings.len())
    };
    let words = ["a", "run", "nan", "True", "k=", "=", "\"x\"", "\"\"", "\"é=;{\"", r#""\t""#, " ", " ", " ", "1", ";"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5_000 {
        let line: String = (0..random.usize(..7)).map(|_| words[random.usize(..words.len())]).collect();
        assert_eq!(read(format!("a {line}")), read(format!("a\t{line}")), "{line}");
    }
}

#[test]
fn a_final_backslash_settles_at_once() {
    let scratch = Scratch::new();
    scratch.write("a.kdl", "pep \\").pepc(&["fmt", "a.kdl"]).exits(0);
    scratch.pepc(&["fmt", "--check", "a.kdl"]).exits(0);
}
