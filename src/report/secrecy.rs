//! Keeps credentials out of reports, whichever finding would have quoted them.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::lint::credential::{self, MASK};
use crate::lint::places;
use crate::source::{Code, Diagnostic, Source};

/// The most credentials that are looked for in one message. Each costs a pass over it.
const MAX_QUOTED: usize = 100;

/// The credentials in the files that some findings point into. The files are scanned whole, since
/// `inline-secret` may be off, or may never have run on a file that does not parse.
pub struct Secrets<'a> {
    /// For each file, sorted and disjoint.
    ranges: BTreeMap<&'a str, Vec<Range<usize>>>,
}

impl<'a> Secrets<'a> {
    pub fn around(diagnostics: &'a [Diagnostic]) -> Self {
        let mut ranges: BTreeMap<&str, Vec<Range<usize>>> = BTreeMap::new();
        for diagnostic in diagnostics {
            for span in places(diagnostic) {
                let scan = || credential::find(&span.source.text).into_iter().map(|found| found.range).collect();
                let in_file = ranges.entry(&span.source.name).or_insert_with(scan);
                if diagnostic.code == Code::InlineSecret {
                    in_file.push(span.start..span.end);
                }
            }
        }
        for in_file in ranges.values_mut() {
            in_file.sort_by_key(|range| range.start);
            in_file.dedup_by(|next, kept| {
                let overlaps = next.start <= kept.end;
                if overlaps {
                    kept.end = kept.end.max(next.end);
                }
                overlaps
            });
        }
        Self { ranges }
    }

    /// The credentials that overlap `window` of `source`.
    pub fn within(&self, source: &Source, window: Range<usize>) -> &[Range<usize>] {
        let all = self.ranges.get(source.name.as_str()).map_or(&[][..], Vec::as_slice);
        let later = &all[all.partition_point(|range| range.end <= window.start)..];
        &later[..later.partition_point(|range| range.start < window.end)]
    }

    /// `text`, which belongs to `diagnostic`, without the credentials that it quotes.
    pub fn conceal(&self, diagnostic: &Diagnostic, text: &str) -> String {
        let mut shown = text.to_owned();
        for span in places(diagnostic) {
            let secrets = self.within(&span.source, span.start..span.end);
            if secrets.len() > MAX_QUOTED {
                return MASK.into();
            }
            for secret in secrets.iter().filter_map(|range| span.source.text.get(range.clone())) {
                if !secret.is_empty() && shown.contains(secret) {
                    shown = shown.replace(secret, MASK);
                }
            }
        }
        credential::hidden(&shown).into_owned()
    }
}
