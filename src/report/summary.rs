//! The last lines of `pepc check`: what was repaired, and what is left.

use super::secrecy::Secrets;
use super::style::{GOOD, STRONG};
use super::{counted, excerpt};
use crate::source::{Diagnostic, Edit, Severity, printable};

/// "Checked 2 files: 1 error, 3 warnings.", and which commands to try next.
pub fn summary(files: usize, findings: &[Diagnostic], has_fixed: bool) -> String {
    let checked = format!("Checked {}", counted(files, "file"));
    let Some(worst) = findings.iter().rev().max_by_key(|finding| finding.severity) else {
        return format!("{checked}: {GOOD}no findings{GOOD:#}.\n");
    };
    let count = |severity: Severity| {
        let number = findings.iter().filter(|finding| finding.severity == severity).count();
        if number > 0 { Some(counted(number, &severity.to_string())) } else { None }
    };
    let counts: Vec<String> =
        [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(count).collect();
    let fixable = findings.iter().filter(|finding| finding.fix.is_some()).count();
    let fix = match (fixable, has_fixed) {
        (0, _) => String::new(),
        (_, false) => format!("`--fix` has a repair for {fixable}. "),
        (_, true) => format!("`--fix` held back {} that it could not show to be safe. ", counted(fixable, "repair")),
    };
    format!(
        "{checked}: {STRONG}{}{STRONG:#}.\n{fix}For an explanation, run `pepc lints {}`.\n",
        counts.join(", "),
        worst.code
    )
}

/// One line for each finding that `--fix` removed.
pub fn repairs(repaired: &[Diagnostic]) -> String {
    let secrets = Secrets::around(repaired);
    let mut text = String::new();
    let mut enforcing = 0;
    for (finding, fix) in repaired.iter().filter_map(|finding| Some((finding, finding.fix.as_ref()?))) {
        let describe = |edit: &Edit| {
            let (old, new) = (
                excerpt::quote(&edit.span, &secrets),
                secrets.conceal(finding, edit.replacement.trim_matches([',', ' ', '\t', '\n'])),
            );
            match (old.trim(), printable(&new)) {
                (old, new) if new.is_empty() => format!("removed `{old}`"),
                ("", new) => format!("added `{new}`"),
                (old, new) => format!("`{old}` → `{new}`"),
            }
        };
        let change = fix.edits.first().map(describe).unwrap_or_default();
        let effect = if fix.starts_enforcing { " (now enforced)" } else { "" };
        enforcing += usize::from(fix.starts_enforcing);
        text += &format!(
            "{GOOD}fixed{GOOD:#}[{}] {}: {change}{effect}\n",
            finding.code,
            printable(&finding.span.to_string())
        );
    }
    if enforcing > 0 {
        text += &format!(
            "{STRONG}{} will start enforcing what did nothing before.{STRONG:#} Review the change before you roll it out.\n",
            counted(enforcing, "repair")
        );
    }
    text
}
