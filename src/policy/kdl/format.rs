//! The formatter. It changes only white space, so every comment and spelling survives, and the
//! author keeps the choice between one line and several.

use super::tokens::{self, Kind};

const INDENT: &str = "    ";

type Word<'a> = (Kind, &'a str);

/// `text`, which must be valid KDL, in the standard layout and with its own kind of line end.
pub fn format(text: &str) -> String {
    let mut words: Vec<Word<'_>> = tokens::scan(text)
        .into_iter()
        .filter(|token| token.kind != Kind::Space)
        .map(|token| (token.kind, &text[token.range]))
        .collect();
    let newline = if words.iter().find(|(kind, _)| *kind == Kind::Newline) == Some(&(Kind::Newline, "\r\n")) {
        "\r\n"
    } else {
        "\n"
    };

    while words.pop_if(|(kind, _)| *kind == Kind::Newline).is_some() {}

    let mut formatted = String::with_capacity(text.len());
    let (mut depth, mut is_continued, mut wants_gap, mut follows_opening) = (0_usize, false, false, true);
    for line in words.split(|(kind, _)| *kind == Kind::Newline) {
        if line.is_empty() {
            // After a `\` the empty line is what ends the node.
            if std::mem::take(&mut is_continued) {
                formatted.push_str(newline);
                follows_opening = true;
            }
            wants_gap = true;
            continue;
        }
        let closings = line.iter().take_while(|(kind, _)| *kind == Kind::CloseBrace).count();
        if std::mem::take(&mut wants_gap) && !follows_opening && closings == 0 {
            formatted.push_str(newline);
        }
        formatted.push_str(&INDENT.repeat(depth.saturating_sub(closings) + usize::from(is_continued)));
        write_line(&mut formatted, line);
        formatted.push_str(newline);

        let count = |wanted| line.iter().filter(|(kind, _)| *kind == wanted).count();
        depth = (depth + count(Kind::OpenBrace)).saturating_sub(count(Kind::CloseBrace));
        let last =
            line.iter().map(|&(kind, _)| kind).rfind(|kind| !matches!(kind, Kind::LineComment | Kind::BlockComment));
        (is_continued, follows_opening) = (last == Some(Kind::Continuation), last == Some(Kind::OpenBrace));
    }
    formatted
}

fn write_line(formatted: &mut String, line: &[Word<'_>]) {
    let mut previous = None;
    for &(kind, text) in line {
        if previous.is_some_and(|previous| wants_space(previous, kind)) {
            formatted.push(' ');
        }
        formatted.push_str(if kind == Kind::LineComment { text.trim_end() } else { text });
        previous = Some(kind);
    }
}

fn wants_space(left: Kind, right: Kind) -> bool {
    match (left, right) {
        (_, Kind::LineComment | Kind::BlockComment | Kind::Continuation) => true,
        (Kind::OpenBrace, Kind::CloseBrace) => false,
        (Kind::Equals | Kind::OpenParen | Kind::CloseParen | Kind::Slashdash, _) => false,
        (_, Kind::Equals | Kind::CloseParen | Kind::Semicolon) => false,
        _ => true,
    }
}
