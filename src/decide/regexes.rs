//! The regexes of `field`, `input` and `redact`.
//!
//! Compiling one takes longer than all the rest of a hook's run, and most text holds no secret. So a regex
//! is compiled only for text that passes its [`Screen`].

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use regex::{Regex, RegexBuilder};

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::decide::Undecidable;
use crate::pattern::Screen;
use crate::table::Screens;

/// The largest compiled regex.
const MAX_REGEX_BYTES: usize = 10 << 20;
/// In longer text, a pass for each literal costs more than compiling.
const MAX_SCREENED_BYTES: usize = 256 << 10;
/// Past this the cache starts afresh, so a server that reloads tables for years does not grow.
const MAX_CACHED: usize = 1024;

/// The compiler checks each regex with this, so the hook accepts whatever was built.
pub fn compile(pattern: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(pattern).size_limit(MAX_REGEX_BYTES).build()
}

pub struct LazyRegex {
    pattern: String,
    screen: Screen,
    compiled: OnceCell<Option<Regex>>,
}

impl LazyRegex {
    /// `screens` may have its own ready.
    pub fn cached(pattern: &str, screens: Option<&Screens>) -> Rc<Self> {
        thread_local! {
            static CACHE: RefCell<FxHashMap<String, Rc<LazyRegex>>> = RefCell::default();
        }
        CACHE.with_borrow_mut(|cache| {
            if let Some(known) = cache.get(pattern) {
                return Rc::clone(known);
            }
            if cache.len() == MAX_CACHED {
                cache.clear();
            }
            let regex = Rc::new(Self::new(pattern, screens.and_then(|screens| screens.get(pattern))));
            cache.insert(pattern.to_owned(), Rc::clone(&regex));
            regex
        })
    }

    fn new(pattern: &str, screen: Option<&Screen>) -> Self {
        let screen = screen.cloned().unwrap_or_else(|| Screen::of(pattern));
        Self { pattern: pattern.to_owned(), screen, compiled: OnceCell::new() }
    }

    /// The regex, unless it certainly has no match in `text`. `owner` is its rule's id.
    pub fn for_text(&self, text: &str, owner: &str) -> Result<Option<&Regex>, Undecidable> {
        if self.compiled.get().is_none() && text.len() <= MAX_SCREENED_BYTES && !self.screen.passes(text) {
            return Ok(None);
        }
        match self.compiled.get_or_init(|| compile(&self.pattern).ok()) {
            Some(regex) => Ok(Some(regex)),
            None => Err(Undecidable(format!("the regex of `{owner}` does not compile"))),
        }
    }
}

/// Whether the field `name` of `value` holds a match. `a.b` names a nested field, and no name the value itself.
pub fn field_matches(value: &Value, name: &str, regex: &str, owner: &str) -> Found {
    let regex = LazyRegex::cached(regex, None);
    any_text(value, name.split_terminator('.'), &|text| {
        Ok(regex.for_text(text, owner)?.is_some_and(|regex| regex.is_match(text)))
    })
}

type Found = Result<bool, Undecidable>;

/// Follows `path` through every item of a list, then tests everything at its end.
/// The JSON reader has bounded the depth.
fn any_text(value: &Value, path: std::str::SplitTerminator<'_, char>, test: &impl Fn(&str) -> Found) -> Found {
    let any = |values: &mut dyn Iterator<Item = &Value>| {
        values.map(|value| any_text(value, path.clone(), test)).find(|found| !matches!(found, Ok(false)))
    };
    let mut rest = path.clone();
    let found = match (value, rest.next()) {
        (Value::Array(items), _) => any(&mut items.iter()),
        (Value::Object(fields), Some(key)) => fields.get(key).map(|field| any_text(field, rest, test)),
        (Value::Object(fields), None) => any(&mut fields.values()),
        (Value::String(text), None) => Some(test(text)),
        (Value::Bool(_) | Value::Number(_), None) => Some(test(&value.to_string())),
        (Value::Null, _) | (_, Some(_)) => None,
    };
    found.unwrap_or(Ok(false))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn screening_never_hides_a_match() {
        let parts = [
            "a", "b", "é", "K", "[ab]", "[^a]", ".", r"\b", "^", "$", "|", "?", "*", "{2}", "(?i)", "(a|bé)", "\t",
            "\n",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let (mut screened_out, mut matched) = (0, 0);
        for _ in 0..500 {
            let pattern: String = (0..random.usize(1..6)).filter_map(|_| random.choice(parts)).collect();
            let Ok(regex) = compile(&pattern) else { continue };
            let text: String = (0..random.usize(..6))
                .filter_map(|_| random.choice(['a', 'B', 'b', 'É', 'é', 'k', '\u{212a}', ' ', '\t', '\n']))
                .collect();
            let passed = LazyRegex::new(&pattern, None).for_text(&text, "").unwrap().is_some();
            assert!(passed || !regex.is_match(&text), "{pattern:?} in {text:?}");
            screened_out += usize::from(!passed);
            matched += usize::from(regex.is_match(&text));
        }
        assert!(screened_out > 50 && matched > 50, "{screened_out} {matched}");
    }
}
