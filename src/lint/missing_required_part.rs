use crate::lint::{Example, Lint};
use crate::policy::Policy;
use crate::source::{Code, Diagnostic};

pub const LINT: Lint = Lint {
    code: Code::MissingRequiredPart,
    summary: "A profile without a part that the repo requires",
    explanation: "\
Someone adds a profile and forgets the company's baseline. It would pass every other check. A
profile is the policy for one group of people, and a part is a file that it takes in with `use`.

`require` in `pepc.toml` lists the parts that every profile must use, on every platform. A part that
comes through another part counts. This lint cannot be turned off.",
    bad: Example::Kdl("// pepc.toml: require = [\"std:secrets\"]\nallow { run \"make\" }"),
    good: Example::Kdl("// pepc.toml: require = [\"std:secrets\"]\nuse \"std:secrets\"\nallow { run \"make\" }"),
    // Only the workspace can tell whether two paths are one file.
    check: |_| Vec::new(),
};

/// `part` is as `require` names it.
pub fn finding(policy: &Policy, part: &str) -> Diagnostic {
    let message =
        format!("this profile does not use `{part}` on every platform, which `require` in pepc.toml asks of it");
    Diagnostic::new(LINT.code, policy.origin.clone(), message).help("`use` that part, outside any `platform` block")
}
