use pepc::policy::kdl::{self, Element};
use pepc::source::Source;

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
fn heads_are_accepted_and_decoded_as_by_the_kdl_crate() {
    let words = [
        "a",
        "run",
        "nan",
        "k=",
        "=",
        "\"x\"",
        "\"\"",
        "\"é=;{\"",
        r#""\t""#,
        r##"#"\"#"##,
        " ",
        " ",
        " ",
        " ",
        "\t",
        "1",
        "#null",
        "(t)",
        "-",
        "0x1",
        "_",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut valid = 0;
    for _ in 0..5_000 {
        let line: String = (0..random.usize(..7)).map(|_| words[random.usize(..words.len())]).collect();
        let text = format!("a {line}");
        let mut findings = Vec::new();
        let elements = kdl::parse(&Source::new("a.kdl", &text), &mut findings);
        let theirs = ::kdl::KdlDocument::parse_v2(&text);
        assert_eq!(findings.is_empty(), theirs.is_ok(), "{text}");
        let Ok(document) = theirs else { continue };
        let (properties, arguments): (Vec<_>, Vec<_>) =
            document.nodes()[0].entries().iter().partition(|entry| entry.name().is_some());
        let theirs = arguments.iter().chain(&properties).map(|entry| entry.value().as_string());
        let ours = elements[0].arguments.iter().chain(elements[0].properties.iter().map(|(_, value)| value));
        assert!(ours.map(|literal| literal.node.as_str()).eq(theirs), "{text}");
        valid += 1;
    }
    assert!(valid > 1_500, "{valid}");
}

#[test]
fn a_final_backslash_settles_at_once() {
    let scratch = Scratch::new();
    scratch.write("a.kdl", "pep \\").pepc(&["fmt", "a.kdl"]).exits(0);
    scratch.pepc(&["fmt", "--check", "a.kdl"]).exits(0);
}

/// Each node's name, number of entries and block.
fn shape(elements: &[Element]) -> String {
    let node = |element: &Element| {
        let entries = element.arguments.len() + element.properties.len();
        format!("{} {entries} {:?};", element.name.value, element.children.as_deref().map(shape))
    };
    elements.iter().map(node).collect()
}

fn crates_shape(document: &::kdl::KdlDocument) -> String {
    let node = |node: &::kdl::KdlNode| {
        format!("{} {} {:?};", node.name().value(), node.entries().len(), node.children().map(crates_shape))
    };
    document.nodes().iter().map(node).collect()
}

#[test]
fn odd_layouts_are_read_as_the_kdl_crate_reads_them_and_survive_formatting() {
    let read = |text: &str| {
        let mut findings = Vec::new();
        let elements = kdl::parse(&Source::new("a.kdl", text), &mut findings);
        findings.is_empty().then(|| shape(&elements))
    };
    // These never give `/- /-` or `/- a {} b`, which the crate reads and the standard forbids.
    let pieces = [
        " a",
        " b",
        " \"c\"",
        " k=1",
        " (t)d",
        " {",
        " {",
        " }\n",
        " };",
        " } /-{",
        " /-{ } {",
        ";",
        "\n",
        "\n",
        "\r\n",
        " /- e",
        " /-\nf",
        " /- {",
        " \\\n",
        " /* x */",
        " // y\n",
        " \\ // z\n",
        " \"\"\"\n m\n \"\"\"",
        " #\"}\"#",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut valid = 0;
    for _ in 0..8_000 {
        let text: String = (0..random.usize(..10)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let ours = read(&text);
        if let Ok(document) = ::kdl::KdlDocument::parse_v2(&text) {
            assert_eq!(ours, Some(crates_shape(&document)), "{text:?}");
        }
        if ours.is_some() {
            let formatted = kdl::format(&text);
            assert_eq!((read(&formatted), &kdl::format(&formatted)), (ours, &formatted), "{text:?}");
            valid += 1;
        }
    }
    assert!(valid > 1_500, "{valid}");
}
