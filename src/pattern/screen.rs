//! A quick test of whether a regex may match some text.

use regex_syntax::hir::literal::Extractor;
use regex_syntax::hir::{Hir, HirKind};
use serde::{Deserialize, Serialize};

/// Lists of literals. Every match holds one from each list.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Screen(Vec<Vec<String>>);

impl Screen {
    pub fn of(regex: &str) -> Self {
        let mut screen = Self::default();
        if let Ok(tree) = regex_syntax::parse(regex) {
            screen.require(&tree);
        }
        screen
    }

    pub fn passes(&self, text: &str) -> bool {
        self.0.iter().all(|literals| literals.iter().any(|literal| text.contains(literal)))
    }

    fn require(&mut self, tree: &Hir) {
        if let Some(literals) = beginnings(tree)
            && !self.0.contains(&literals)
        {
            self.0.push(literals);
        }
        match tree.kind() {
            HirKind::Capture(group) => self.require(&group.sub),
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.require(part)),
            _ => {}
        }
    }
}

/// The literals with which every match of `tree` begins, if they are few and none is empty.
fn beginnings(tree: &Hir) -> Option<Vec<String>> {
    let found = Extractor::new().limit_class(6).limit_total(64).extract(tree);
    // A literal may be cut inside a character.
    let whole = found.literals()?.iter().map(|literal| Some(literal.as_bytes().utf8_chunks().next()?.valid()));
    whole.map(|text| text.filter(|text| !text.is_empty()).map(str::to_owned)).collect()
}
