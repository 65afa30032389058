//! A quick test of whether a regex may match some text.

use regex_syntax::hir::literal::Extractor;
use regex_syntax::hir::{Hir, HirKind};
use serde::{Deserialize, Serialize};

/// Lists of literals, one list a line, with a tab between literals. Every match holds one from each list.
///
/// A literal with a tab or a newline in it reads as two shorter ones, which only lets more text pass.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Screen(String);

impl Screen {
    pub fn of(regex: &str) -> Self {
        let mut lists = Vec::new();
        if let Ok(tree) = regex_syntax::parse(regex) {
            require(&tree, &mut lists);
        }
        Self(lists.join("\n"))
    }

    pub fn passes(&self, text: &str) -> bool {
        self.0.split_terminator(['\n']).all(|list| list.split(['\t']).any(|literal| text.contains(literal)))
    }
}

fn require(tree: &Hir, lists: &mut Vec<String>) {
    if let Some(list) = beginnings(tree).map(|literals| literals.join("\t").replace('\n', "\t"))
        && !lists.contains(&list)
    {
        lists.push(list);
    }
    match tree.kind() {
        HirKind::Capture(group) => require(&group.sub, lists),
        HirKind::Concat(parts) => parts.iter().for_each(|part| require(part, lists)),
        _ => {}
    }
}

/// The literals with which every match of `tree` begins, if they are few and none is empty.
fn beginnings(tree: &Hir) -> Option<Vec<String>> {
    let found = Extractor::new().limit_class(6).limit_total(64).extract(tree);
    // A literal may be cut inside a character.
    let whole = found.literals()?.iter().map(|literal| Some(literal.as_bytes().utf8_chunks().next()?.valid()));
    whole.map(|text| text.filter(|text| !text.is_empty()).map(str::to_owned)).collect()
}
