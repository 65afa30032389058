//! The regexes of `field` and `redact`, compiled when an event first needs them.

use std::cell::RefCell;
use std::rc::Rc;

use regex::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use crate::decide::Undecidable;

/// The largest compiled regex.
const MAX_REGEX_BYTES: usize = 10 << 20;
/// Past this the cache starts afresh, so a server that reloads tables for years does not grow.
const MAX_CACHED: usize = 1024;

/// The compiler checks each regex with this, so the hook accepts whatever was built.
pub fn compile(pattern: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(pattern).size_limit(MAX_REGEX_BYTES).build()
}

pub fn cached(pattern: &str, owner: &str) -> Result<Rc<Regex>, Undecidable> {
    thread_local! {
        static CACHE: RefCell<FxHashMap<String, Rc<Regex>>> = RefCell::default();
    }
    CACHE.with_borrow_mut(|cache| {
        if let Some(regex) = cache.get(pattern) {
            return Ok(Rc::clone(regex));
        }
        let regex = compile(pattern).map_err(|_| Undecidable(format!("the regex of `{owner}` does not compile")))?;
        if cache.len() == MAX_CACHED {
            cache.clear();
        }
        Ok(Rc::clone(cache.entry(pattern.to_owned()).or_insert(Rc::new(regex))))
    })
}
