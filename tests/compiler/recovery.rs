//! A syntax error hides no other finding, and causes none.

use std::collections::BTreeSet;
use std::path::Path;

use pepc::compile::{self, config::Config};
use pepc::policy::{self, Purpose, kdl};
use pepc::source::{Code, Source};

use crate::support::Scratch;

/// Every kind of statement, with no finding.
const CLEAN: &str = r#"use "std:housekeeping"
pep default=client url="https://pep.example.com/hook"
pep token-env="PEPC_TOKEN"
settings {
    allowManagedHooksOnly #true
    requiredMinimumVersion "2.1.358"
    permissions { disableBypassPermissionsMode "disable" }
    env {
        EDITOR "vi"
    }
}
allow "reads" { read "/docs/a.md" "./src/**"; run "npm test" "rm x" }
deny "docs" reason="Not these." {
    read "/docs/**"
    run "rm *" {
        with "-r" "-f"
    }
    except { read "/docs/a.md" }
}
deny "uploads" mode=monitor { run "scp *" } // For now.
waive "uploads" reason="Moving."
on "PostToolUse" {
    redact "keys" regex="AKIA[0-9A-Z]{16}"
}
test "docs" {
    deny { read "/docs/b.md" }
}
"#;

/// Faults of the grammar, a setting and a pattern.
const FAULTY: &str = "deny \"a\" { raed \".env\" }\nsettings { cleanupPeriodDay 3 }\ndeny { run \"git push:*\" }\n";

/// Each finding's lint and text.
fn findings(text: &str) -> Vec<(Code, String)> {
    let no_files = |_: &Path| Err(std::io::ErrorKind::NotFound.into());
    let (_, findings) = compile::check(&Source::new("p.kdl", text), &Config::default(), &no_files, None);
    findings.iter().map(|finding| (finding.code, finding.span.text().to_owned())).collect()
}

#[test]
fn any_one_slip_is_one_more_finding() {
    assert_eq!(findings(CLEAN), []);
    let others = findings(&format!("{CLEAN}{FAULTY}"));
    assert_eq!(others.len(), 3, "{others:?}");
    let (mut slips, mut is_quoted) = (Vec::new(), false);
    for (at, sign) in CLEAN.match_indices(['"', '{', '}', '\n']) {
        is_quoted ^= sign == "\"";
        let (before, after) = (&CLEAN[..at], &CLEAN[at + 1..]);
        match sign {
            "\"" => slips.push(format!("{before}{after}")),
            _ if is_quoted => {}
            "\n" if before.ends_with('.') => {}
            "\n" if before.ends_with('}') => slips.push(format!("{before} }}\n{after}")),
            "\n" => slips.extend(["= =", "1x", "/* open"].map(|noise| format!("{before} {noise}\n{after}"))),
            _ => slips.push(format!("{before}{after}")),
        }
    }
    let mut wrong = Vec::new();
    for slip in &slips {
        let mut found = findings(&format!("{slip}{FAULTY}"));
        let hidden = others.iter().filter(|other| !found.contains(other)).count();
        found.retain(|finding| !others.contains(finding));
        if hidden > 0 || !matches!(found[..], [(Code::Syntax, _)]) {
            let line = slip.lines().zip(CLEAN.lines()).find(|(changed, clean)| changed != clean);
            wrong.push(format!("{line:?} hides {hidden} and gives {found:?}"));
        }
    }
    assert!(slips.len() > 120 && wrong.is_empty(), "{} slips: {}", slips.len(), wrong.join("\n"));
}

#[test]
fn a_broken_or_missing_part_hides_nothing_in_the_others() {
    let scratch = Scratch::new();
    scratch.write("policies/default.kdl", "use \"parts/a.kdl\" \"parts/gone.kdl\"\nwaive \"lost\" reason=\"x\"\nalow");
    scratch.write(
        "policies/parts/a.kdl",
        "deny \"a\"\n{\n    run \"a\u{202e}\"\n    run \"git push:*\"\n} deny { raed \"x\" }",
    );
    let report = scratch.pepc(&["check", "--format", "json"]).exits(1).json();
    let lines: Vec<_> = report["diagnostics"].as_array().unwrap().iter().map(|fault| &fault["line"]).collect();
    assert_eq!(lines, [1, 3, 2, 3, 4, 5, 5], "{report:#}");
}

#[test]
fn any_text_gives_a_tree_whose_spans_are_in_it() {
    let pieces = [
        "a", " ", "  ", "\n", "\n  ", "{", "}", "\"", "\"\"\"", "#", "'", "/*", "//", "/-", "\\", "=", "(", ")", ";",
        "é", "“", "\u{feff}", "\r",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let text: String = (0..random.usize(..16)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let mut findings = Vec::new();
        let elements = kdl::parse(&Source::new("a.kdl", &text), &mut findings);
        let mut spans =
            findings.iter().map(|finding| &finding.span).chain(elements.iter().map(|element| &element.span));
        assert!(spans.all(|span| text.get(span.start..span.end).is_some()), "{text:?}");
        assert!(!findings.is_empty() || elements.iter().all(|element| element.damage.is_none()), "{text:?}");
    }
}

#[test]
fn conditions_reasons_and_ids_have_their_own_places() {
    let no_files = |_: &Path| Err(std::io::ErrorKind::NotFound.into());
    let (builds, _) = compile::check(&Source::new("p.kdl", CLEAN), &Config::default(), &no_files, None);
    let policy::Policy { texts, .. } = &builds[0].policy;
    assert!(
        texts.iter().all(|text| text.value.span.text().contains('\\') || text.value.span.text().contains(&*text.value))
    );
    let own = texts.iter().filter(|text| text.value.span.source.name == "p.kdl");
    let of = |purpose| own.clone().filter(|text| text.purpose == purpose).map(|text| text.value.as_str()).collect();
    let [ids, prose, restrictions]: [BTreeSet<&str>; 3] = [Purpose::Id, Purpose::Prose, Purpose::Restriction].map(of);
    assert_eq!(ids, ["reads", "docs", "uploads", "keys"].into());
    assert_eq!(prose, ["Not these.", "Moving."].into());
    assert_eq!(restrictions, ["/docs/**", "rm *", "-r", "-f", "scp *"].into());
}
