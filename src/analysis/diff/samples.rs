//! Short texts that a regex matches.
//!
//! The automata cannot read a word boundary, and their shortest member is seldom one that a person would type. So these
//! are written from the regex's own syntax, and the real engine picks out those that match.

use regex_syntax::hir::{Class, Hir, HirKind};

use crate::decide::event::compile_regex;

/// How many of an alternation's choices are tried.
const MAX_CHOICES: usize = 3;
const MAX_BYTES: usize = 1_000;
/// What stands for a class, the most natural first.
const FILLERS: [char; 4] = ['x', ' ', '1', '/'];

/// The plainest come first, and those that none of the regexes to avoid matches come before the others.
pub fn matching(regex: &str, to_avoid: &[&String]) -> Vec<String> {
    let (Ok(hir), Ok(engine)) = (regex_syntax::parse(regex), compile_regex(regex)) else { return Vec::new() };
    let mut texts: Vec<String> = Vec::new();
    for choice in 0..MAX_CHOICES {
        for gap in ["", " "] {
            let mut writer = Writer { text: String::new(), choice, gap };
            writer.write(&hir);
            let Writer { text, .. } = writer;
            for text in [text.clone(), format!("{text}x"), format!("x{text}")] {
                if engine.is_match(&text) && !texts.contains(&text) {
                    texts.push(text);
                }
            }
        }
    }
    let others: Vec<_> = to_avoid.iter().filter_map(|regex| compile_regex(regex).ok()).collect();
    texts.sort_by_key(|text| {
        (others.iter().any(|other| other.is_match(text)), text.starts_with('x') || text.ends_with('x'))
    });
    texts
}

struct Writer {
    text: String,
    /// Which branch each alternation takes, or else its last.
    choice: usize,
    /// What stands for a stretch such as `.*`, which may have to keep two words apart.
    gap: &'static str,
}

impl Writer {
    fn write(&mut self, hir: &Hir) {
        if self.text.len() > MAX_BYTES {
            return;
        }
        match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => self.text += &String::from_utf8_lossy(&literal.0),
            HirKind::Class(class) => self.text.extend(member(class)),
            HirKind::Capture(group) => self.write(&group.sub),
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.write(part)),
            HirKind::Alternation(choices) => {
                choices.get(self.choice).or(choices.last()).into_iter().for_each(|choice| self.write(choice));
            }
            HirKind::Repetition(repetition) => match repetition.sub.kind() {
                HirKind::Class(class) if repetition.min == 0 && has(class, ' ') && has(class, 'x') => {
                    self.text += self.gap;
                }
                _ => (0..(repetition.min as usize).min(MAX_BYTES)).for_each(|_| self.write(&repetition.sub)),
            },
        }
    }
}

/// A letter in lower case where there is one, as `(?i)` makes a class of each.
fn member(class: &Class) -> Option<char> {
    FILLERS.into_iter().chain('a'..='z').chain(' '..='~').chain(['\n']).find(|it| has(class, *it))
}

fn has(class: &Class, character: char) -> bool {
    match class {
        Class::Unicode(class) => class.iter().any(|range| (range.start()..=range.end()).contains(&character)),
        Class::Bytes(class) => {
            class.iter().any(|range| (char::from(range.start())..=char::from(range.end())).contains(&character))
        }
    }
}
