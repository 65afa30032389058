use super::entries;
use crate::client::Effect;
use crate::client::sandbox::{self, Glob, Root};
use crate::lint::{Example, Lint, Subject};
use crate::policy;
use crate::source::{Code, Diagnostic, Spanned};
use crate::table::Target;

pub const LINT: Lint = Lint {
    code: Code::CostlySandboxGlob,
    summary: "A glob that slows or breaks every sandboxed command",
    explanation: "\
`~/**/*.key` makes Linux search the whole home folder before every command. One `**` in a project of
100,000 files triples the time that a command takes to start. With about 3,000 matches, every
command fails.

Name the folders that hold the files.",
    bad: Example::Json(r#"{ "sandbox": { "filesystem": { "denyRead": ["~/**/*.key"] } } }"#),
    good: Example::Json(r#"{ "sandbox": { "filesystem": { "denyRead": ["~/certs/*.key"] } } }"#),
    check,
};

/// Each adds about half of what a command costs with no rules, in a project of 100,000 files.
const MAX_SEARCHES: usize = 4;
/// A project with its dependencies has thousands of each.
const COMMON_NAMES: [&str; 8] = ["a.js", "a.ts", "a.json", "a.py", "a.md", "a.go", "a.rs", "a.h"];

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    if !entries::may_be_linux(subject) || subject.is_built() {
        return Vec::new();
    }
    let (mut findings, mut searches) = (Vec::new(), Vec::new());
    for Spanned { value: glob, span } in globs(subject).into_iter().filter(|glob| sandbox::linux_reads(glob)) {
        let is_common = |name: &&str| glob.covers(&glob.at_top().with_name(name));
        let message = match glob.root {
            Root::System if glob.to_string().starts_with("/proc/*") => {
                "the sandbox lists every process for this before each command, though a command sees only its own"
            }
            _ if !glob.is_deep() => continue,
            _ if !glob.name().ends_with('*') && COMMON_NAMES.iter().any(is_common) || glob.to_string() == "**/*" => {
                "this may match thousands of files, and with about 3,000 every sandboxed command fails"
            }
            Root::Home if glob.segments.first().is_some_and(|first| first == "**") => {
                "the sandbox searches the whole home folder for this before every command"
            }
            _ => {
                if !searches.iter().any(|(known, _)| *known == glob) {
                    searches.push((glob, span));
                }
                continue;
            }
        };
        findings.push(Diagnostic::new(LINT.code, span, message).help("name the folders that hold the files"));
    }
    if let Some((_, span)) = searches.get(MAX_SEARCHES) {
        let message = format!("the sandbox makes {} searches of a whole tree before every command", searches.len());
        let help = format!("keep `**` and bare names to {MAX_SEARCHES} patterns, and give the others their folders");
        findings.push(Diagnostic::new(LINT.code, span.clone(), message).help(help));
    }
    findings
}

/// The packs' patterns are left out, as the lowering keeps those cheap.
fn globs(subject: &Subject<'_>) -> Vec<Spanned<Glob>> {
    let listed = entries::on_reading(subject).into_iter().map(|it| it.span.wrap(Glob::of_setting(&it.value)));
    let native =
        entries::native(subject, "deny", "Read").into_iter().map(|it| it.span.wrap(Glob::of_native(&it.value)));
    let mut globs: Vec<_> = listed.chain(native).collect();
    let Some(policy) = subject.policy.filter(|policy| policy.sandbox.is_some()) else { return globs };
    for rule in policy.rules.iter().filter(|rule| rule.effect == Effect::Deny && !rule.is_conditional()) {
        for target in rule.targets.iter().filter(|target| !policy::is_pack(&target.span.source)) {
            if let Target::Read(pattern) = &target.value {
                globs.extend(Glob::of_pattern(pattern).iter().map(|glob| target.span.clone().wrap(glob.in_project())));
            }
        }
    }
    globs
}
