//! A table's rules. The hook has time to read only those that its one call concerns.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::index::{self, Search};
use super::{Conditions, Mode, Rule, Target};
use crate::client::Effect;

#[derive(Clone)]
pub struct Rules(Arc<Form>);

enum Form {
    Parsed { rules: Vec<Rule>, index: OnceLock<String> },
    Stored(Stored),
}

/// Rules that are still the text of a table, as pepc wrote it.
struct Stored {
    text: Cow<'static, str>,
    index: Range<usize>,
    /// Where each rule starts.
    starts: Vec<usize>,
    each: Vec<OnceLock<Box<Rule>>>,
    all: OnceLock<Vec<Rule>>,
}

impl Rules {
    /// `index` and `starts` are places in `text`.
    pub(super) fn stored(text: Cow<'static, str>, index: Range<usize>, starts: Vec<usize>) -> Self {
        let each = starts.iter().map(|_| OnceLock::new()).collect();
        Self(Arc::new(Form::Stored(Stored { text, index, starts, each, all: OnceLock::new() })))
    }

    /// In order, at least the rules that `search` adds.
    pub fn select(&self, search: impl FnOnce(&mut Search<'_>)) -> Vec<&Rule> {
        let mut found = match &*self.0 {
            Form::Parsed { rules, .. } if are_few(rules) => return rules.iter().collect(),
            Form::Parsed { rules, .. } => Search::new(self.index(), rules.len()),
            Form::Stored(stored) => Search::new(self.index(), stored.starts.len()),
        };
        search(&mut found);
        found.positions().filter_map(|position| self.at(position)).collect()
    }

    pub(super) fn index(&self) -> &str {
        match &*self.0 {
            Form::Parsed { rules, index } => index.get_or_init(|| index::build(rules)),
            Form::Stored(stored) => stored.text.get(stored.index.clone()).unwrap_or_default(),
        }
    }

    fn at(&self, position: usize) -> Option<&Rule> {
        match &*self.0 {
            Form::Parsed { rules, .. } => rules.get(position),
            Form::Stored(stored) => {
                let start = *stored.starts.get(position)?;
                Some(stored.each.get(position)?.get_or_init(|| Box::new(stored.parse(start))))
            }
        }
    }
}

/// Whether trying them all is quicker than a search.
fn are_few(rules: &[Rule]) -> bool {
    const FEW_TARGETS: usize = 8;
    rules.len() <= FEW_TARGETS && rules.iter().map(|rule| rule.targets.len()).sum::<usize>() <= FEW_TARGETS
}

impl Stored {
    /// The checksum vouches for the text. Were a rule unreadable even so, it would deny what it is consulted on.
    fn parse(&self, start: usize) -> Rule {
        let text = self.text.get(start..).unwrap_or_default();
        Rule::deserialize(&mut serde_json::Deserializer::from_str(text)).unwrap_or_else(|error| Rule {
            id: "unreadable rule".into(),
            effect: Effect::Deny,
            reason: Some(format!("The table is damaged ({error}); build and install it again.")),
            mode: Mode::Enforce,
            waiver: None,
            targets: vec![Target::Tool("*".into())],
            except: Vec::new(),
            conditions: Conditions::default(),
        })
    }
}

impl Deref for Rules {
    type Target = [Rule];

    fn deref(&self) -> &[Rule] {
        match &*self.0 {
            Form::Parsed { rules, .. } => rules,
            Form::Stored(stored) => {
                stored.all.get_or_init(|| stored.starts.iter().map(|at| stored.parse(*at)).collect())
            }
        }
    }
}

impl FromIterator<Rule> for Rules {
    fn from_iter<I: IntoIterator<Item = Rule>>(rules: I) -> Self {
        Self(Arc::new(Form::Parsed { rules: rules.into_iter().collect(), index: OnceLock::new() }))
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::from_iter([])
    }
}

impl<'r> IntoIterator for &'r Rules {
    type Item = &'r Rule;
    type IntoIter = std::slice::Iter<'r, Rule>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for Rules {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl Serialize for Rules {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Rules {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<Rule>::deserialize(deserializer).map(Self::from_iter)
    }
}
