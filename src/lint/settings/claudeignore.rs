//! A `.claudeignore`, which many guides recommend. Client 2.1.358 reads a file that one lists.

use std::sync::Arc;

use crate::source::{Code, Diagnostic, Severity, Source};

/// One finding for the whole file. It is a warning, since some other tool may read it.
pub fn claudeignore(source: &Arc<Source>) -> Vec<Diagnostic> {
    let mut patterns = source.text.lines().map(str::trim);
    let Some(first) = patterns.find(|line| !line.is_empty() && !line.starts_with(['#', '!'])) else {
        return Vec::new();
    };
    let start = first.as_ptr().addr() - source.text.as_ptr().addr();
    let rule = format!("Read({first}{})", if first.ends_with('/') { "**" } else { "" });
    let message = "the client never reads a `.claudeignore`, so every file that this one lists can still be read";
    let finding = Diagnostic::new(Code::DeadRule, source.span(start..start + first.len()), message);
    let help = format!("list what must stay unread under `permissions.deny` in .claude/settings.json, as in `{rule}`");
    vec![finding.severity(Severity::Warning).help(help)]
}
