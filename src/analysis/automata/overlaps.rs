//! Finds, among thousands of languages, the few that could share a member with another.
//!
//! Most differ only in one text, and have the same front before it. So each front is matched once against
//! the way in which the other language starts, and the texts are looked up where it ends.

use rustc_hash::FxHashMap;

use super::Language;

use super::language::Shape;
use super::short::Text;

/// Past this many ways for a language to start, the starts are left shorter.
const MAX_STARTS: usize = 64;

/// Only so many languages are in memory at once.
const BATCH: usize = 512;

pub struct Overlaps(Vec<Group>);

struct Group {
    front: Language,
    /// The text after the front, and the position of its language; sorted.
    keys: Vec<(Vec<u8>, usize)>,
}

impl Overlaps {
    pub fn new(languages: impl IntoIterator<Item = Language>) -> Self {
        let (mut languages, mut done) = (languages.into_iter().peekable(), 0);
        let mut groups: FxHashMap<Vec<Language>, Vec<_>> = FxHashMap::default();
        while languages.peek().is_some() {
            let batch: Vec<Language> = languages.by_ref().take(BATCH).collect();
            for_each_key(&batch, |position, front, key| {
                let front = front.iter().copied().cloned().collect();
                groups.entry(front).or_default().push((key.as_bytes().to_vec(), done + position));
            });
            done += batch.len();
        }
        let group = |(front, mut keys): (Vec<Language>, Vec<_>)| {
            keys.sort_unstable();
            Group { front: Language::sequence(front), keys }
        };
        Self(groups.into_iter().map(group).collect())
    }

    /// In order, the positions of all the languages that share a member with `other`, and of some that do not.
    pub fn candidates(&self, other: &Language) -> Vec<usize> {
        let mut positions = Vec::new();
        for start in extended(vec![Start::default()], other) {
            let text = Text::start(&start.text, start.goes_on);
            for Group { front, keys } in &self.0 {
                for rest in text.rests_after(front) {
                    // Those that agree with the rest so far. One that ends here comes first.
                    let mut agreeing = keys.as_slice();
                    for at in 0..=rest.len() {
                        let (ended, longer) = agreeing.split_at(agreeing.partition_point(|(key, _)| key.len() == at));
                        positions.extend(ended.iter().map(|(_, position)| position));
                        agreeing = longer;
                        let (Some(byte), [_, ..]) = (rest.get(at), longer) else { break };
                        agreeing = &agreeing[agreeing.partition_point(|(key, _)| key[at] < *byte)..];
                        agreeing = &agreeing[..agreeing.partition_point(|(key, _)| key[at] == *byte)];
                    }
                    if text.goes_on {
                        positions.extend(agreeing.iter().map(|(_, position)| position));
                    }
                }
            }
        }
        positions.sort_unstable();
        positions.dedup();
        positions
    }
}

/// Calls `file` for each alternative of each language, with the language's position, the stretches that
/// come before the alternative's rarest text, and that text. Both are empty where it requires no text.
fn for_each_key<'a>(languages: &'a [Language], mut file: impl FnMut(usize, &[&'a Language], &'a str)) {
    let (mut alternatives, mut stretches, mut spans) = (Vec::new(), Vec::new(), Vec::new());
    for (position, language) in languages.iter().enumerate() {
        language.alternatives(&mut alternatives);
        for alternative in alternatives.drain(..) {
            let start = stretches.len();
            alternative.stretches(&mut stretches);
            spans.push((position, start..stretches.len()));
        }
    }
    let mut uses: FxHashMap<&str, usize> = FxHashMap::default();
    stretches.iter().filter_map(|stretch| stretch.as_text()).for_each(|text| *uses.entry(text).or_default() += 1);
    for (position, span) in spans {
        let own = &stretches[span];
        let texts = own.iter().enumerate().filter_map(|(at, stretch)| Some((at, stretch.as_text()?)));
        let (at, key) = texts.min_by_key(|(_, text)| (uses[text], usize::MAX - text.len())).unwrap_or_default();
        file(position, &own[..at], key);
    }
}

/// A whole member of a language, or the text with which some of its members start.
#[derive(Clone, Default)]
struct Start {
    text: String,
    goes_on: bool,
}

/// The starts of what `starts` stand for, followed by a member of `language`.
fn extended(starts: Vec<Start>, language: &Language) -> Vec<Start> {
    let (mut settled, whole): (Vec<_>, Vec<_>) = starts.into_iter().partition(|start| start.goes_on);
    settled.extend(match &*language.0 {
        _ if whole.is_empty() => whole,
        Shape::Text(text) => whole.into_iter().map(|start| Start { text: start.text + text, ..start }).collect(),
        Shape::Sequence(parts) => parts.iter().fold(whole, extended),
        Shape::Intersection(parts) if let Some(first) = parts.first() => extended(whole, first),
        Shape::Union(choices) if whole.len() * choices.len() <= MAX_STARTS => {
            choices.iter().flat_map(|choice| extended(whole.clone(), choice)).collect()
        }
        _ => whole.into_iter().map(|start| Start { goes_on: true, ..start }).collect(),
    });
    settled
}
