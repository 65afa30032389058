use crate::lint::{Example, Lint, Subject};
use crate::policy::ManagedFile;
use crate::source::{Code, Diagnostic, Source, json};

pub const LINT: Lint = Lint {
    code: Code::Syntax,
    summary: "A file that does not parse, or that the client would refuse or read as empty",
    explanation: "\
A trailing comma in a managed file stops the client from starting. In a project's or a user's file,
it makes the client skip that file. A comment does the same.

The client reads one strict JSON object. The file must be UTF-8, or little-endian UTF-16 with a
byte-order mark. With an empty file, the client starts with no policy and no warning.

In a policy, this lint reports anything that the language does not allow. It cannot be turned off.",
    bad: Example::Json(r#"{ "permissions": { "deny": ["WebSearch",] } }"#),
    good: Example::Json(r#"{ "permissions": { "deny": ["WebSearch"] } }"#),
    check,
};

/// For policies and settings the parsers report it, before there is a subject. That leaves the JSON that `file` ships.
fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let files = subject.policy.iter().flat_map(|policy| &policy.files).filter(|file| file.name.ends_with(".json"));
    let faults = |file: &ManagedFile| match Source::decode(&file.from, &file.bytes) {
        Ok(source) => json::parse(&source).1,
        Err(undecodable) => vec![undecodable],
    };
    files.flat_map(faults).collect()
}
