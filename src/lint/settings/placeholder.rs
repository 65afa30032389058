use super::texts::{Text, TextKind, texts};
use crate::lint::{Example, Lint, Subject};
use crate::source::{Code, Diagnostic, Node, Severity};

pub const LINT: Lint = Lint {
    code: Code::Placeholder,
    summary: "A template's stand-in that was never filled in",
    explanation: "\
`REPLACE_WITH_YOUR_ORG_UUID` is taken literally, so nobody can log in. A rule with `<your-org>`
matches nothing.

`${PATH}` in a value under `env` is taken literally too. That is a warning.",
    bad: Example::Json(r#"{ "forceLoginOrgUUID": "REPLACE_WITH_YOUR_ORG_UUID" }"#),
    good: Example::Json(r#"{ "forceLoginOrgUUID": "3f2b8c1e-7d4a-4e9b-a6c5-0d1e2f3a4b5c" }"#),
    check,
};

/// How a stand-in starts, in lower case and with `_` for `-`.
const OPENINGS: &[&str] = &[
    "replace_me",
    "replaceme",
    "replace_with",
    "replace_this",
    "change_me",
    "changeme",
    "change_this",
    "fill_me",
    "fill_in_",
    "insert_your",
    "your_",
    "yourcompany",
    "yourdomain",
    "yourorg",
];

/// Any other name after a bare `$` may be part of a password.
const COMMON_VARIABLES: [&str; 5] = ["HOME", "PATH", "PWD", "USER", "CLAUDE_PROJECT_DIR"];

const SOME_PATH: &str = "/path/to/";

const SHORTEST_MARK: usize = "your_".len();

const BLANKS: [&str; 5] = ["TODO", "TBD", "FIXME", "PLACEHOLDER", "00000000-0000-0000-0000-000000000000"];

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let texts = texts(subject);
    let stand_ins =
        texts.iter().filter(|text| text.kind != TextKind::Comment).filter_map(|text| Some((text, stand_in(text)?)));
    let report = |(text, stand_in): (&Text<'_>, &str)| {
        let start = text.value.find(stand_in).unwrap_or(0);
        let message = format!("`{stand_in}` is a stand-in, which the client takes literally");
        Diagnostic::new(LINT.code, text.place_of(start..start + stand_in.len()), message)
            .help("write the real value, or remove the setting")
    };
    let variables = subject.settings.get("env").map_or(&[][..], Node::members);
    stand_ins.map(report).chain(variables.iter().filter_map(|variable| unexpanded(&variable.node))).collect()
}

/// A value under `env` that counts on a shell. A warning, since the program that reads it may expand it.
fn unexpanded(value: &Node) -> Option<Diagnostic> {
    let mut after_dollars = value.as_str()?.split('$').skip(1).map(|rest| rest.trim_start_matches('{'));
    let name = after_dollars.find_map(|rest| {
        let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
        let is_braced = rest[name.len()..].starts_with('}') && name.starts_with(|c: char| c.is_ascii_uppercase());
        if is_braced || COMMON_VARIABLES.contains(&name) { Some(name) } else { None }
    })?;
    let message = format!("the client expands no variables under `env`, so `${name}` stays as it is");
    let finding = Diagnostic::new(LINT.code, value.span.clone(), message).severity(Severity::Warning);
    Some(finding.help("write the whole value, or set it in the shell that starts the client"))
}

fn stand_in<'a>(text: &Text<'a>) -> Option<&'a str> {
    let value = text.value.trim();
    let words = value.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-'));
    let mut words = words.filter(|word| word.len() >= SHORTEST_MARK);
    if text.kind == TextKind::Prose {
        // People write "your-team" in a sentence, but not "YOUR_TEAM".
        return words.find(|word| is_marked(word) && !word.contains(char::is_lowercase));
    }
    // A policy's own patterns have no key, and in them `<name>` has a meaning.
    let blank = || if text.key.is_empty() { None } else { blank_to_fill(value, text.kind) };
    let path = || if value.contains(SOME_PATH) { Some(SOME_PATH) } else { None };
    words.find(|word| is_marked(word)).or_else(path).or_else(blank)
}

/// A value that is all `TODO` or `{{ name }}`, or a `<name>` anywhere outside a shell line.
fn blank_to_fill(value: &str, kind: TextKind) -> Option<&str> {
    let is_name = |name: &str| name.len() > 3 && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-. ".contains(c));
    let is_between =
        |open, close| value.strip_prefix(open).and_then(|rest| rest.strip_suffix(close)).is_some_and(is_name);
    if BLANKS.iter().any(|blank| value.eq_ignore_ascii_case(blank)) || is_between("{{", "}}") || is_between("<", ">") {
        return Some(value);
    }
    let (before, rest) = value.split_once('<')?;
    let (name, _) = rest.split_once('>')?;
    let is_regex_group = before.ends_with('?') || before.ends_with("?P");
    let is_blank = kind != TextKind::Command && is_name(name) && !name.contains(' ') && !is_regex_group;
    if is_blank { Some(&value[before.len()..before.len() + name.len() + 2]) } else { None }
}

fn is_marked(word: &str) -> bool {
    let plain = |byte: u8| if byte == b'-' { b'_' } else { byte.to_ascii_lowercase() };
    let opens = |part: &[u8], opening: &str| {
        if part.first().copied().map(plain) != opening.bytes().next() {
            return false;
        }
        // `replace_me` must not find `replace_metadata`.
        let is_whole = !opening.ends_with("me") || part.get(opening.len()).is_none_or(|b| !b.is_ascii_alphabetic());
        part.iter().copied().map(plain).take(opening.len()).eq(opening.bytes()) && is_whole
    };
    // An option such as `--replace-with` is a program's own word.
    let starts = (0..word.len()).filter(|at| *at == 0 || matches!(word.as_bytes()[at - 1], b'-' | b'_'));
    let mut parts = starts.map(|at| &word.as_bytes()[at..]);
    !word.starts_with('-')
        && (word.contains(['x', 'X']) && (word.contains("xxxxxx") || word.contains("XXXXXXXX-"))
            || parts.any(|part| OPENINGS.iter().any(|opening| opens(part, opening))))
}
