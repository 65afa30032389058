//! The source lines that a finding shows: cut to a readable width, inert, and without credentials.

use std::ops::Range;

use miette::{MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use super::secrecy::Secrets;
use crate::source::secrecy::MASK;
use crate::source::{Span, printable};

/// The most bytes shown of a span, and of its line before and after it.
const MAX_MARKED: usize = 160;
const MAX_BESIDE: usize = 70;

/// Lines of any files, end to end, as one source for miette.
#[derive(Default)]
pub struct Excerpts {
    text: String,
    lines: Vec<Line>,
}

struct Line {
    /// The span that it was taken for.
    origin: Span,
    /// The part of the file that it shows.
    window: Range<usize>,
    /// Its place in `Excerpts::text`.
    shown: Range<usize>,
}

impl Excerpts {
    /// Takes in the first line of `span`, and tells where the span stands among the excerpts.
    pub fn mark(&mut self, span: &Span, secrets: &Secrets<'_>) -> SourceSpan {
        let marked = first_line(span);
        let shows_it = |line: &Line| {
            line.origin.source.name == span.source.name
                && line.window.start <= marked.start
                && marked.end <= line.window.end
        };
        let index = self.lines.iter().position(shows_it).unwrap_or_else(|| self.add(span, &marked, secrets));
        let line = &self.lines[index];
        let offset = |at| {
            line.shown.start + lead_in(span, &line.window).len() + show(span, line.window.start..at, secrets).len()
        };
        let is_hidden = !secrets.within(&span.source, marked.start..marked.start + 1).is_empty();
        let start = if is_hidden { offset(marked.start + 1) - MASK.len() } else { offset(marked.start) };
        (start..offset(marked.end).max(start)).into()
    }

    fn add(&mut self, span: &Span, marked: &Range<usize>, secrets: &Secrets<'_>) -> usize {
        let text = &span.source.text;
        let earliest = text.ceil_char_boundary(marked.start.saturating_sub(MAX_BESIDE));
        let start = text[earliest..marked.start].rfind('\n').map_or(earliest, |at| earliest + at + 1);
        let window = start..line_end(text, marked.end, MAX_BESIDE);
        let from = self.text.len();
        self.text += lead_in(span, &window);
        self.text += &show(span, window.clone(), secrets);
        self.text += if is_line_end(text, window.end) { "\n" } else { "…\n" };
        self.lines.push(Line { origin: span.clone(), window, shown: from..self.text.len() });
        self.lines.len() - 1
    }
}

impl SourceCode for Excerpts {
    /// A span over two excerpts is refused, which keeps miette from joining them.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let holds = |line: &&Line| line.shown.contains(&span.offset()) && span.offset() + span.len() <= line.shown.end;
        let line = self.lines.iter().find(holds).ok_or(MietteError::OutOfBounds)?;
        let name = printable(&line.origin.source.name).into_owned();
        let (row, column) = line.origin.position();
        let text = self.text[line.shown.clone()].as_bytes();
        Ok(Box::new(MietteSpanContents::new_named(name, text, line.shown.clone().into(), row - 1, column - 1, 1)))
    }
}

/// The span's own text on one line, fit for a terminal.
pub fn quote(span: &Span, secrets: &Secrets<'_>) -> String {
    let marked = first_line(span);
    let cut = if marked.end < span.end { "…" } else { "" };
    show(span, marked, secrets) + cut
}

fn first_line(span: &Span) -> Range<usize> {
    let text = &span.source.text;
    let start = text.floor_char_boundary(span.start);
    start..line_end(text, start, span.end.saturating_sub(start).min(MAX_MARKED))
}

/// Where the line ends, looking at most `reach` bytes past `start`.
fn line_end(text: &str, start: usize, reach: usize) -> usize {
    let latest = text.floor_char_boundary(start + reach);
    text[start..latest].char_indices().map(|(at, _)| start + at).find(|&at| is_line_end(text, at)).unwrap_or(latest)
}

fn is_line_end(text: &str, at: usize) -> bool {
    matches!(&text.as_bytes()[at..], [] | [b'\n', ..] | [b'\r', b'\n', ..])
}

fn lead_in(span: &Span, window: &Range<usize>) -> &'static str {
    if window.start == 0 || span.source.text[..window.start].ends_with('\n') { "" } else { "…" }
}

fn show(span: &Span, window: Range<usize>, secrets: &Secrets<'_>) -> String {
    let plain = |range: Range<usize>| {
        printable(&span.source.text.get(range).unwrap_or_default().replace('\t', "    ")).into_owned()
    };
    let mut shown = String::new();
    let mut at = window.start;
    for secret in secrets.within(&span.source, window.clone()) {
        shown += &plain(at..secret.start);
        shown += MASK;
        at = secret.end;
    }
    shown + &plain(at..window.end)
}
