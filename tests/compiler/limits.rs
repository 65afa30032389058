use crate::support::Scratch;

/// Whether the policy is refused with a message that states a limit. A crash fails the test.
fn is_past_a_limit(scratch: &Scratch) -> bool {
    let run = scratch.pepc(&["build"]);
    assert!((0..=2).contains(&run.code), "{run}");
    ["limit of", "more than", "longer than"].iter().any(|words| run.stderr.contains(words))
}

#[test]
fn each_limit_holds_on_both_sides() {
    let nested = |depth: usize| format!("settings {{ {} b 1 {} }}", "a { ".repeat(depth - 1), "}".repeat(depth - 1));
    let commented = |depth: usize| format!("{}{}", "a /-{ ".repeat(depth), "}".repeat(depth));
    let braces = |groups: usize| format!("deny {{ read \"./{}\" }}", "{a,b}".repeat(groups));
    let regex = |pattern: String| format!("on \"PostToolUse\" {{ redact \"r\" regex=#\"{pattern}\"# }}");
    let carved = |count: usize| {
        let hosts = |start| (0..count).map(|index| format!(" \"{start}.h{index}.com\"")).collect::<String>();
        format!("deny {{ fetch{}; except {{ fetch{} }} }}", hosts("*"), hosts("a"))
    };
    let many_regexes =
        |count| format!("on \"PreCompact\" {{ deny {{ {} }} }}", r##"field "f" regex=#"\w{100}"#;"##.repeat(count));
    let cases = [
        (nested(32), nested(33)),
        (nested(2), nested(100_000)),
        (commented(32), commented(33)),
        ("\n".repeat(1 << 20), "\n".repeat(5 << 20)),
        (";".repeat(490_000), ";".repeat(500_001)),
        (carved(20), carved(317)),
        (braces(1), format!("deny {{ read \"{}a{}\" }}", "{".repeat(50_000), "}".repeat(50_000))),
        (braces(8), braces(9)),
        (regex("a".repeat(1000)), regex("a".repeat(1001))),
        (regex(r"\w{20}".into()), regex(r"(\w{100}){100}".into())),
        (many_regexes(2), many_regexes(500)),
    ];
    for (index, (within, past)) in cases.iter().enumerate() {
        assert!(!is_past_a_limit(&Scratch::with_policy(within)), "within {index}");
        assert!(is_past_a_limit(&Scratch::with_policy(past)), "past {index}");
    }
}

#[test]
fn a_profiles_patterns_are_limited() {
    for (count, is_past) in [(50_000, false), (50_001, true)] {
        let scratch = Scratch::with_policy(&format!("pass \"many\" {{ tool{} }}", " \"Agent\"".repeat(count)));
        let run = scratch.pepc(&["explain", "policies/default.kdl", "--run", "ls"]);
        assert_eq!(run.stderr.contains("limit of 50000"), is_past, "{}", run.code);
    }
}

#[test]
fn use_depth_is_limited() {
    for (depth, is_past) in [(32, false), (33, true)] {
        let scratch = Scratch::with_policy("use \"./parts/1.kdl\"");
        for part in 1..depth {
            scratch.write(&format!("policies/parts/{part}.kdl"), format!("use \"./{}.kdl\"", part + 1));
        }
        scratch.write(&format!("policies/parts/{depth}.kdl"), "");
        assert_eq!(is_past_a_limit(&scratch), is_past, "{depth}");
    }
}

#[test]
fn file_size_is_limited() {
    assert!(is_past_a_limit(&Scratch::with_policy(&" ".repeat(17 << 20))));
}

#[test]
fn a_run_of_faults_does_not_overflow_the_parser() {
    for noise in ["= ", ") ", "/- ", "\\ "] {
        assert_eq!(
            crate::errors(&Scratch::with_policy(&format!("deny {}x", noise.repeat(50_000)))),
            ["syntax"],
            "{noise}"
        );
    }
}

#[test]
fn long_and_deep_comments_do_not_overflow_the_parser() {
    Scratch::built(&format!("/*\n{}*/", " * a / b\n".repeat(20_000)));
    Scratch::built(&format!("{}{}", "/* ".repeat(20_000), "*/ ".repeat(20_000)));
}

#[test]
fn a_pattern_counts_for_all_that_it_stands_for() {
    let braces = |n| format!("deny {{ read \"./d{n}/{}\" }}\n", "{a,b}".repeat(8));
    let excepted = |n| format!("deny {{ read \"./d{n}\"; except {{ read \"./d{n}/ok\" }} }}\n");
    for policy in [(0..196).map(braces).collect::<String>(), (0..5001).map(excepted).collect()] {
        let run = Scratch::with_policy(&policy).pepc(&["check"]).exits(1);
        assert!(run.stdout.contains("limit of 50000 patterns"), "{:.500}", run.stdout);
    }
}
