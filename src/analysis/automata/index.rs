//! Finds, among thousands of languages, the few that could hold a given string.
//!
//! Each is filed under the rarest text that all its members contain, wherever in them it stands. So
//! neither a shared first word nor a leading wildcard puts many languages in one place.

use rustc_hash::FxHashMap;

use super::Language;

/// A longer text is filed under its start, which keeps a lookup linear in the length of the string.
const MAX_KEY_BYTES: usize = 128;

pub struct Index {
    /// A trie of the texts. Node 0 is the root, and holds the languages that require no text.
    edges: FxHashMap<(u32, u8), u32>,
    filed: FxHashMap<u32, Vec<usize>>,
    languages: Vec<Language>,
}

impl Index {
    pub fn new(languages: Vec<Language>) -> Self {
        let (mut edges, mut filed) = (FxHashMap::default(), FxHashMap::<u32, Vec<usize>>::default());
        for_each_key(&languages, |position, _, key| {
            let node = key.bytes().take(MAX_KEY_BYTES).fold(0, |node, byte| {
                let fresh = edges.len() as u32 + 1;
                *edges.entry((node, byte)).or_insert(fresh)
            });
            filed.entry(node).or_default().push(position);
        });
        Self { edges, filed, languages }
    }

    pub fn language(&self, position: usize) -> &Language {
        &self.languages[position]
    }

    /// In order, the positions of all the languages that hold `text`, and of a few that do not.
    pub fn candidates(&self, text: &str) -> Vec<usize> {
        let mut nodes = vec![0];
        for start in 0..text.len() {
            nodes.extend(text.as_bytes()[start..].iter().scan(0, |node, byte| {
                *node = *self.edges.get(&(*node, *byte))?;
                Some(*node)
            }));
        }
        nodes.sort_unstable();
        nodes.dedup();
        let mut positions: Vec<usize> =
            nodes.iter().filter_map(|node| self.filed.get(node)).flatten().copied().collect();
        positions.sort_unstable();
        positions.dedup();
        positions
    }
}

/// Calls `file` for each alternative of each language, with the language's position, the stretches that
/// come before the alternative's rarest text, and that text. Both are empty where it requires no text.
pub(super) fn for_each_key<'a>(languages: &'a [Language], mut file: impl FnMut(usize, &[&'a Language], &'a str)) {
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
