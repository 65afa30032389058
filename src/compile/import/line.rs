//! The text of an imported policy, line by line, so that findings can be put down to a line.

use std::collections::BTreeSet;

use crate::source::Code;

/// One line of the policy.
#[derive(Default)]
pub struct Line {
    pub depth: usize,
    /// A node without its block, a `}`, a comment, or nothing.
    pub text: String,
    /// What follows the properties: the start of a block, or an empty one.
    pub suffix: &'static str,
    pub ignores: BTreeSet<Code>,
    /// The plain target that means the same as this `native` one.
    pub plain: Option<String>,
}

impl Line {
    pub fn new(depth: usize, text: impl Into<String>) -> Self {
        Self { depth, text: text.into(), ..Self::default() }
    }

    pub fn opening(depth: usize, text: impl Into<String>) -> Self {
        Self { suffix: " {", ..Self::new(depth, text) }
    }
}

pub fn render(lines: &[Line]) -> String {
    let mut text = String::new();
    for line in lines {
        text += &"    ".repeat(line.depth);
        text += &line.text;
        if !line.ignores.is_empty() {
            text += &format!(" ignore=\"{}\"", line.ignores.iter().map(Code::to_string).collect::<Vec<_>>().join(" "));
        }
        text += line.suffix;
        text += "\n";
    }
    text
}
