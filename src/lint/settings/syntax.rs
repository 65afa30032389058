use crate::lint::{Example, Lint};
use crate::source::Code;

pub const LINT: Lint = Lint {
    code: Code::Syntax,
    summary: "A file that does not parse, or that the client would refuse or read as empty",
    explanation: "\
The client reads strict JSON in UTF-8, or in little-endian UTF-16 with a byte-order mark. A comment, a
trailing comma or anything but an object in a managed file stops it from starting, and makes it skip a
project or user file. An empty file is worse: the client starts with no policy and no warning.

In a policy this lint also covers what the language does not allow. It cannot be turned off.",
    bad: Example::Json(r#"{ "permissions": { "deny": ["WebSearch",] } }"#),
    good: Example::Json(r#"{ "permissions": { "deny": ["WebSearch"] } }"#),
    // The parsers report it, before there is a subject to check.
    check: |_| Vec::new(),
};
