//! Lines that are deep, long or explosive are refused, and their near misses are still read.

use pepc::client::{CallContext, ToolCall, Verdict};
use pepc::decide;
use pepc::table::Table;

use crate::hook::Hook;

const POLICY: &str = r#"
pep default=client
deny "force-push" { run "git push *" { with "-f" } }
deny "dotenv" { read ".env" }
"#;

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    [open.repeat(depth), inner.into(), close.repeat(depth)].concat()
}

#[test]
fn nesting_is_followed_up_to_a_limit() {
    let hook = Hook::new(POLICY);
    let forms = [
        ("echo $(", ")"),
        ("( ", " )"),
        ("{ ", "; }"),
        ("time ", ""),
        ("sudo ", ""),
        ("eval ", ""),
        ("if :; then ", "; fi"),
    ];
    for (open, close) in forms {
        assert_eq!(hook.run(&nested(open, "git push -f", close, 12)), "deny", "{open}");
        assert_eq!(hook.run(&nested(open, "git push", close, 12)), "pass", "{open}");
        assert_eq!(hook.run(&nested(open, "git push", close, 5_000)), "unavailable", "{open}");
    }
    assert_eq!(hook.run(&format!("echo {}", nested("\"${a:-", "x", "}\"", 12))), "pass");
    assert_eq!(hook.run(&format!("echo {}", nested("\"${a:-", "x", "}\"", 5_000))), "unavailable");
}

#[test]
fn expansion_is_followed_up_to_a_limit() {
    let hook = Hook::new(POLICY);
    for (start, step) in [("echo ", "{a,b}"), ("x=a", "; x=$x$x")] {
        assert_eq!(hook.run(&[start, &step.repeat(8)].concat()), "pass", "{step}");
        assert_eq!(hook.run(&[start, &step.repeat(64)].concat()), "unavailable", "{step}");
    }
}

#[test]
fn many_branches_lose_detail_and_no_safety() {
    let hook = Hook::new(POLICY);
    let branches: String = (0..40).map(|number| format!("[ -f a ] && v{number}=1; ")).collect();
    assert_eq!(hook.run(&format!("x=git; {branches} $x push -f")), "deny");
    assert_eq!(hook.run(&format!("x=git; {branches} $x push")), "pass");
    assert_ne!(hook.run(&format!("x=ls; [ -f b ] && x=git; {branches} $x push -f")), "pass");
}

/// Decided in this process, since a debug build on a busy machine can miss the hook's deadline.
fn verdict(table: &Table, line: &str) -> Verdict {
    decide::call(table, &ToolCall::run(line), &CallContext::example()).unwrap().enforced.verdict
}

#[test]
fn a_file_that_is_added_to_at_length_becomes_unknown() {
    let table = Hook::new(POLICY).table();
    let script =
        |lines| format!("echo 'git push -f' > s\n{}", format!("echo '# {}' >> s\n", "a".repeat(97)).repeat(lines));
    assert_eq!(verdict(&table, &(script(100) + "sh s")), Verdict::Deny);
    assert_eq!(verdict(&table, &(script(200) + "sh s")), Verdict::Ask);
    assert_eq!(verdict(&table, &script(3_000)), Verdict::Default);
}

#[test]
fn a_long_line_is_read_to_its_end() {
    let table = Hook::new(POLICY).table();
    let text = "it's (a) line of \"text\"\n".repeat(4_000);
    let dates = "on $(date +%F) ".repeat(3_000);
    let lines = [
        format!("git commit -m \"$(cat <<'EOF'\n{text}EOF\n)\"\n"),
        format!("cat > notes <<EOF\n{dates}\nEOF\n"),
        format!("if true; then echo \"{dates}\"; fi\n"),
        format!("cat > lexer.js <<'EOF'\n{}EOF\n", "open('${')\n".repeat(100)),
        "ls a; ".repeat(2_000),
        "echo $(pwd) &&\n".repeat(2_000) + "ls\n",
        "cd a; ls; cd ..\n".repeat(100),
    ];
    for line in lines {
        assert_eq!(verdict(&table, &line), Verdict::Default);
        assert_eq!(verdict(&table, &format!("{line}cat .env")), Verdict::Deny);
    }
    assert_eq!(verdict(&table, &format!("if true; then echo \"{dates} $(git push -f)\"; fi")), Verdict::Deny);
}
