//! A map that forgets its oldest keys, so that memory does not grow with a log.

use rustc_hash::FxHashMap;

/// A call that comes again within this many others is not counted again.
pub const REMEMBERED_CALLS: usize = 110_000;

/// It holds at least the last `capacity` keys, and at most twice as many.
pub struct Recent<V> {
    capacity: usize,
    newer: FxHashMap<u64, V>,
    older: FxHashMap<u64, V>,
}

impl<V> Recent<V> {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, newer: FxHashMap::default(), older: FxHashMap::default() }
    }

    /// False if the key was there.
    pub fn insert(&mut self, key: u64, value: V) -> bool {
        if self.newer.len() == self.capacity {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        self.newer.insert(key, value).is_none() && !self.older.contains_key(&key)
    }

    pub fn remove(&mut self, key: u64) -> Option<V> {
        self.newer.remove(&key).or_else(|| self.older.remove(&key))
    }
}
