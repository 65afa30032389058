//! A diff for a terminal.

use super::{Line, Piece, Report, shift_lines};
use crate::analysis::diff::Direction;
use crate::report::style::{BAD, DOUBTFUL, GOOD, STRONG};
use crate::source::printable;

pub fn human(report: &Report) -> String {
    let mut text = String::new();
    for (direction, heading, section) in report.sections() {
        let style = match direction {
            Direction::Widen => BAD,
            Direction::Unknown => DOUBTFUL,
            Direction::Narrow => GOOD,
            Direction::Neutral => STRONG,
        };
        text += &format!("{style}{heading}{style:#}\n");
        text.extend(report.items(section).iter().map(|lines| item(lines)));
        text.push('\n');
    }
    text +=
        &format!("{} → {}: {STRONG}{}{STRONG:#}\n", printable(&report.old), printable(&report.new), report.totals());
    if let Some(replay) = &report.replay {
        text += &format!("\n{}\n", replay.totals());
        text.extend(replay.shifts.iter().map(|shift| item(&shift_lines(shift))));
    }
    if let Some(diff) = report.text.as_ref().filter(|diff| !diff.is_empty()) {
        text.push('\n');
        text.extend(diff.lines().map(|line| format!("{}\n", printable(line))));
    }
    text
}

fn item(lines: &[Line]) -> String {
    let piece = |piece: &Piece| match piece {
        Piece::Prose(_) => piece.shown(),
        Piece::Code(_) => format!("{STRONG}{}{STRONG:#}", piece.shown()),
    };
    let lines: Vec<String> = lines.iter().map(|line| line.iter().map(piece).collect()).collect();
    format!("  {}\n", lines.join("\n      "))
}
