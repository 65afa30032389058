//! A short cut for the commonest lines: simple commands, joined by `|`, `&&`, `||` and `;`.
//!
//! Starting the parser costs a fresh process more than all the rest of a decision. Any line with more in it,
//! or with a fault, is left to the parser.

use super::budget::Budget;
use super::grammar::KEYWORDS;
use super::syntax::{Flow, Node, Redirect, RunsOn, Simple, is_assignment, name_length};
use super::word::{Context, Reader};

pub fn read(text: &str, budget: &Budget) -> Option<Node> {
    if text.contains('\n') || text.contains('(') && ["$(", "<(", ">(", "!("].iter().any(|open| text.contains(open)) {
        return None;
    }
    let mut reader = Reader::new(text, 0, &[], budget);
    let mut lists = Vec::new();
    loop {
        let first = pipeline(&mut reader)?;
        let mut rest = Vec::new();
        while let Some(runs_on) =
            reader.eat("&&").then_some(RunsOn::Success).or_else(|| reader.eat("||").then_some(RunsOn::Failure))
        {
            rest.push((runs_on, pipeline(&mut reader)?));
        }
        lists.push(if rest.is_empty() { first } else { Node::List(first.into(), rest) });
        let is_ended = reader.eat(";");
        if reader.rest().trim_start_matches([' ', '\t']).is_empty() {
            return Some(Node::Sequence(lists));
        }
        if !is_ended {
            return None;
        }
    }
}

fn pipeline(reader: &mut Reader<'_>) -> Option<Node> {
    let mut stages = vec![simple(reader)?];
    while !reader.rest().starts_with("||") && reader.eat("|") {
        stages.push(simple(reader)?);
    }
    if stages.len() == 1 { stages.pop() } else { Some(Node::Pipeline(stages)) }
}

fn simple(reader: &mut Reader<'_>) -> Option<Node> {
    const REDIRECTS: [(&str, Option<i32>, Flow); 5] = [
        ("2>&", Some(2), Flow::CopyOutput),
        ("2>", Some(2), Flow::Write),
        (">>", None, Flow::Append),
        (">", None, Flow::Write),
        ("<", None, Flow::Read),
    ];
    let mut simple = Simple::default();
    loop {
        skip_blanks(reader);
        let redirect = REDIRECTS.into_iter().find(|(operator, ..)| reader.eat(operator));
        skip_blanks(reader);
        let word = reader.word(Context::Word).ok()?;
        let written = word.written.as_str();
        if written.starts_with('#') || !written.is_empty() && reader.rest().starts_with(['<', '>']) {
            return None;
        }
        match redirect {
            Some(_) if written.is_empty() => return None,
            Some((_, descriptor, flow)) => simple.redirects.push(Redirect { descriptor, flow, target: word.parts }),
            None if written.is_empty() => break,
            None if !simple.words.is_empty() => simple.words.push(word),
            None if KEYWORDS.contains(&written) || written.as_bytes().get(name_length(written)) == Some(&b'[') => {
                return None;
            }
            None if is_assignment(written) => simple.assignments.push(word),
            None => simple.words.push(word),
        }
    }
    (!simple.words.is_empty() || !simple.assignments.is_empty()).then_some(Node::Simple(simple))
}

fn skip_blanks(reader: &mut Reader<'_>) {
    while reader.eat(" ") || reader.eat("\t") {}
}
