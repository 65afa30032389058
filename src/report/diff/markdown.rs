//! A diff for a pull request comment.

use super::{Line, Piece, Report, shift_lines};
use crate::report::markup;
use crate::source::printable;

/// GitHub refuses a comment of more than 65,536 characters. The rest is room for headings.
const MAX_BYTES: usize = 58_000;
/// A list shows this many items, and folds the rest.
const MAX_OPEN_ITEMS: usize = 10;

pub fn markdown(report: &Report) -> String {
    let sides = [Piece::Code(report.old.clone()), Piece::prose(" → "), Piece::Code(report.new.clone())];
    let mut text = format!("## Policy diff: {}\n\n{}\n", report.totals(), inline(&sides));
    for (_, heading, section) in report.sections() {
        text += &format!("\n### {heading}\n\n");
        list(&mut text, report.items(section));
    }
    if let Some(replay) = &report.replay {
        text += &format!("\n### Past calls\n\n{}\n\n", replay.totals());
        list(&mut text, replay.shifts.iter().map(shift_lines).collect());
    }
    if let Some(diff) = report.text.as_ref().filter(|diff| !diff.is_empty()) {
        // A shipped file may hold a fence of its own.
        let longest_run = diff.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        text += &format!("\n<details><summary>The built files</summary>\n\n{fence}diff\n");
        for line in diff.lines().map(printable) {
            if text.len() + line.len() > MAX_BYTES {
                text += "… cut to fit a comment\n";
                break;
            }
            text += &format!("{line}\n");
        }
        text += &format!("{fence}\n\n</details>\n");
    }
    text
}

fn list(text: &mut String, items: Vec<Vec<Line>>) {
    let mut shown = 0;
    for lines in items.iter().map(|lines| lines.iter().map(|line| inline(line)).collect::<Vec<_>>()) {
        let item = format!("- {}\n", lines.join("\n  - "));
        if text.len() + item.len() > MAX_BYTES {
            break;
        }
        if shown == MAX_OPEN_ITEMS {
            *text += &format!("\n<details><summary>{} more</summary>\n\n", items.len() - shown);
        }
        *text += &item;
        shown += 1;
    }
    if shown > MAX_OPEN_ITEMS {
        *text += "\n</details>\n";
    }
    if shown < items.len() {
        *text +=
            &format!("\n**{} of these do not fit a comment.** Run `pepc diff` to see them.\n", items.len() - shown);
    }
}

fn inline(line: &[Piece]) -> String {
    let piece = |piece: &Piece| match (piece, piece.shown()) {
        (Piece::Prose(_), text) => markup::markdown(&text),
        (Piece::Code(_), text) if text.is_empty() || text.contains(['`', '<', '>', '|']) => {
            format!("<code>{}</code>", markup::markdown(&text))
        }
        (Piece::Code(_), text) => format!("`{text}`"),
    };
    line.iter().map(piece).collect()
}
