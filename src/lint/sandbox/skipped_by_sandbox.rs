use super::entries;
use crate::client::sandbox::{self, Glob};
use crate::lint::{Example, Lint, Subject};
use crate::pattern::{host, path};
use crate::source::{Code, Diagnostic, Severity, Spanned};

pub const LINT: Lint = Lint {
    code: Code::SkippedBySandbox,
    summary: "A path, glob or host that the sandbox skips",
    explanation: "\
`/**/.env` hides nothing from programs on Linux. The sandbox drops an entry that it cannot use, with
no warning.

- Linux skips a glob that starts at the root. That includes the rule `Read(//**/.env)`.
- Linux skips every glob on writing.
- Braces and variables match nothing.
- `[!a]` matches `a`.
- In a host, `*` works only as the whole first part, as in `*.example.com`.",
    bad: Example::Json(r#"{ "sandbox": { "filesystem": { "denyRead": ["/**/.env"] } } }"#),
    good: Example::Json(r#"{ "sandbox": { "filesystem": { "denyRead": ["**/.env"] } } }"#),
    check,
};

/// What is wrong, and what to do.
type Flaw = (&'static str, &'static str);

const FROM_ROOT: Flaw = (
    "on Linux the sandbox skips a glob that starts at the root, so it does not hold for programs",
    "list `**/NAME` in sandbox.filesystem, which is any depth of the project",
);
const ON_WRITING: Flaw =
    ("on Linux the sandbox skips a glob on writing, so it does not hold for programs", "name the file or its folder");

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let on_linux = entries::may_be_linux(subject);
    let mut findings = Vec::new();
    for entry in entries::on_reading(subject) {
        let is_skipped = on_linux && !sandbox::linux_reads(&Glob::of_setting(&entry));
        let flaw = if is_skipped { Some(FROM_ROOT) } else { misspelling(&entry) };
        findings.extend(flaw.map(|flaw| finding(&entry, flaw)));
    }
    let objects = entries::denied_objects(subject).into_iter().filter(|(_, is_write)| *is_write).map(|(path, _)| path);
    let lists = ["denyWrite", "allowWrite"].map(|list| entries::listed(subject, &["filesystem", list]));
    for entry in lists.into_iter().flatten().chain(objects) {
        let is_skipped = on_linux && !Glob::of_setting(&entry).is_literal();
        let flaw = if is_skipped { Some(ON_WRITING) } else { misspelling(&entry) };
        findings.extend(flaw.map(|flaw| finding(&entry, flaw)));
    }
    for entry in
        ["allowedDomains", "deniedDomains"].iter().flat_map(|list| entries::listed(subject, &["network", list]))
    {
        findings.extend(bad_host(&entry));
    }
    if on_linux && !subject.is_built() {
        findings.extend(skipped_rules(subject));
    }
    if let Some(node) = entries::node(subject) {
        findings.extend(node.connect.iter().filter_map(bad_host).map(|finding| finding.severity(Severity::Error)));
        for pattern in &node.write {
            if let Err(error) = path::validate(pattern) {
                let finding = Diagnostic::new(LINT.code, pattern.span.clone(), error.message);
                findings.push(finding.help(error.help).severity(Severity::Error));
            } else if on_linux && !Glob::of_pattern(pattern).into_iter().all(|glob| glob.as_folder().is_literal()) {
                findings.push(finding(pattern, ON_WRITING));
            }
        }
    }
    findings
}

fn finding(entry: &Spanned<String>, (message, help): Flaw) -> Diagnostic {
    Diagnostic::new(LINT.code, entry.span.clone(), message).help(help)
}

fn misspelling(entry: &str) -> Option<Flaw> {
    if entry.contains('{') || entry.starts_with('$') {
        Some(("the sandbox expands neither braces nor variables, so this matches nothing", "write out each path"))
    } else if Glob::of_setting(entry).has_negated_class() {
        Some(("the sandbox reads `[!a]` as `!` or `a`", "list the characters that it should match"))
    } else {
        None
    }
}

fn bad_host(entry: &Spanned<String>) -> Option<Diagnostic> {
    let error = host::validate(sandbox::host_of(entry)).err()?;
    let message = format!("{}, so the sandbox matches nothing with it", error.message);
    Some(Diagnostic::new(LINT.code, entry.span.clone(), message).help(error.help))
}

/// One finding for each kind, since such rules still hold for the file tools.
fn skipped_rules(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let (listed, mut reads, mut edits) = (
        entries::on_reading(subject),
        entries::native(subject, "deny", "Read"),
        entries::native(subject, "deny", "Edit"),
    );
    let is_listed = |glob: &Glob| listed.iter().any(|entry| Glob::of_setting(entry).covers(&glob.in_project()));
    reads.retain(|rule| !sandbox::linux_reads(&Glob::of_native(rule)) && !is_listed(&Glob::of_native(rule)));
    edits.retain(|rule| !Glob::of_native(rule).is_literal());
    let of_kind = |(rules, flaw): (Vec<Spanned<String>>, Flaw)| {
        let first = finding(rules.first()?, flaw);
        Some(if rules.len() > 1 { first.label(format!("and {} more like it", rules.len() - 1)) } else { first })
    };
    [(reads, FROM_ROOT), (edits, ON_WRITING)].into_iter().filter_map(of_kind).collect()
}
