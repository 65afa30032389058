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
        let mut requirements = Vec::new();
        let mut uses: FxHashMap<&str, usize> = FxHashMap::default();
        for (position, language) in languages.iter().enumerate() {
            let mut alternatives = Vec::new();
            language.alternatives(&mut alternatives);
            for alternative in alternatives {
                let mut texts = Vec::new();
                alternative.required_texts(&mut texts);
                texts.iter().for_each(|text| *uses.entry(text).or_default() += 1);
                requirements.push((position, texts));
            }
        }
        let (mut edges, mut filed) = (FxHashMap::default(), FxHashMap::<u32, Vec<usize>>::default());
        for (position, texts) in requirements {
            let rarest = texts.into_iter().min_by_key(|text| (uses[text], usize::MAX - text.len()));
            let node = rarest.unwrap_or_default().bytes().take(MAX_KEY_BYTES).fold(0, |node, byte| {
                let fresh = edges.len() as u32 + 1;
                *edges.entry((node, byte)).or_insert(fresh)
            });
            filed.entry(node).or_default().push(position);
        }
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
