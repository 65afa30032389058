//! An index of `programs.txt`, built by the compiler.
//!
//! It holds offsets and no pointers, so a process has nothing to relocate or parse when it starts.

const SOURCE: &str = include_str!("programs.txt");
/// Enough to keep the hash table under half full.
const SLOTS: usize = 2048;
const MAX_ROWS: usize = 768;

static TEXT: &str = SOURCE;
static INDEX: Index = Index::build(SOURCE.as_bytes());

struct Index {
    slots: [Slot; SLOTS],
    rows: [Row; MAX_ROWS],
}

#[derive(Clone, Copy)]
struct Slot {
    name: Stretch,
    rows: Stretch,
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    key: Stretch,
    words: Stretch,
}

/// Of the text, or of the rows.
#[derive(Clone, Copy, Debug)]
struct Stretch(u16, u16);

pub fn find(name: &str) -> Option<&'static [Row]> {
    let start = hash(name.as_bytes(), 0, name.len());
    let slots = (start..start + SLOTS).filter_map(|at| INDEX.slots.get(at % SLOTS));
    slots.take_while(|slot| slot.name.1 != 0).find(|slot| slot.name.is(name)).map(Slot::rows)
}

pub fn all() -> impl Iterator<Item = (&'static str, &'static [Row])> {
    INDEX.slots.iter().filter(|slot| slot.name.1 != 0).map(|slot| (slot.name.text(), slot.rows()))
}

impl Slot {
    fn rows(&self) -> &'static [Row] {
        INDEX.rows.get(self.rows.0.into()..self.rows.1.into()).unwrap_or_default()
    }
}

impl Row {
    pub fn key(&self) -> &'static str {
        self.key.text()
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.key.is(key)
    }

    pub fn words(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.words.text().split_ascii_whitespace()
    }
}

impl Stretch {
    const NONE: Self = Self(0, 0);

    const fn new(start: usize, end: usize) -> Self {
        assert!(end <= u16::MAX as usize, "the table has outgrown its offsets");
        Self(start as u16, end as u16)
    }

    fn text(self) -> &'static str {
        TEXT.get(self.0.into()..self.1.into()).unwrap_or_default()
    }

    fn is(self, text: &str) -> bool {
        usize::from(self.1 - self.0) == text.len()
            && TEXT.as_bytes().get(self.0.into()..self.1.into()) == Some(text.as_bytes())
    }
}

impl Index {
    const fn build(text: &[u8]) -> Self {
        let mut index = Self {
            slots: [Slot { name: Stretch::NONE, rows: Stretch::NONE }; SLOTS],
            rows: [Row { key: Stretch::NONE, words: Stretch::NONE }; MAX_ROWS],
        };
        // An entry's names are filed once its rows have been read.
        let (mut line, mut names, mut first_row, mut next_row) = (0, (0, 0), 0, 0);
        while line <= text.len() {
            let end = word_end(text, line, false);
            let key_end = word_end(text, line, true);
            if key_end == line {
                index.file(text, names.0, names.1, Stretch::new(first_row, next_row));
                (names, first_row) = ((0, 0), next_row);
            } else if text[line] == b'[' {
                names = (if names.1 == 0 { line } else { names.0 }, end);
            } else if text[line] != b'#' {
                index.rows[next_row] = Row { key: Stretch::new(line, key_end), words: Stretch::new(key_end, end) };
                next_row += 1;
            }
            line = end + 1;
        }
        index
    }

    const fn file(&mut self, text: &[u8], mut start: usize, names_end: usize, rows: Stretch) {
        while start < names_end {
            let end = word_end(text, start, true);
            if end > start && !matches!(text[start], b'[' | b']') {
                let mut slot = hash(text, start, end);
                while self.slots[slot].name.1 != 0 {
                    slot = (slot + 1) % SLOTS;
                }
                self.slots[slot] = Slot { name: Stretch::new(start, end), rows };
            }
            start = end + 1;
        }
    }
}

/// The end of the line that `at` is in, or of the word.
const fn word_end(text: &[u8], mut at: usize, stops_at_space: bool) -> usize {
    while at < text.len() && text[at] != b'\n' && !(stops_at_space && text[at].is_ascii_whitespace()) {
        at += 1;
    }
    at
}

/// FNV-1a.
const fn hash(text: &[u8], mut at: usize, end: usize) -> usize {
    let mut hash = 0x811c_9dc5_u32;
    while at < end {
        hash = (hash ^ text[at] as u32).wrapping_mul(0x0100_0193);
        at += 1;
    }
    hash as usize % SLOTS
}
