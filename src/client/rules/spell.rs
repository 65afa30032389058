//! Writes literal text as rules that the client reads back with the same meaning.

/// The Bash rule for these literal texts with a `*` between each two, as `pattern.split('*')` gives them.
///
/// The client's own reading still applies: a final ` *` is optional only where it is the only wildcard.
pub fn command(texts: &[&str]) -> String {
    let content = match texts {
        [exact] => (*exact).to_owned(),
        _ => {
            let last = texts.len().saturating_sub(1);
            // Two stars in a row mean no more than one, and between slashes they would mean less.
            let kept = texts.iter().enumerate().filter(|&(at, text)| !text.is_empty() || at == 0 || at == last);
            let escaped: Vec<_> = kept.map(|(_, text)| text.replace('\\', r"\\").replace('*', r"\*")).collect();
            let pattern = escaped.join("*");
            // `:*` would make a prefix rule, and `*` alone the whole tool.
            if pattern.ends_with(":*") || pattern == "*" { pattern + "*" } else { pattern }
        }
    };
    rule("Bash", &content)
}

/// `Tool(content)`, escaped so that the client reads exactly `content`.
pub fn rule(tool: &str, content: &str) -> String {
    let mut escaped = content.replace('\\', r"\\");
    // The client unescapes parentheses first, so one that follows a backslash needs its own.
    for (plain, guarded) in [(r"\(", r"\\("), (r"\)", r"\\)")] {
        escaped = escaped.replace(plain, guarded);
    }
    format!("{tool}({escaped})")
}
