//! Brace expansion: `a{b,c}` and `{1..3}`.

use crate::shell::Unreadable;
use crate::shell::budget::Budget;
use crate::shell::syntax::Part;

/// The longest range that is spelt out. A longer one can only be of numbers, and is one unknown number.
const MAX_RANGE: u64 = 64;

#[derive(Clone, Copy)]
enum Atom<'a> {
    Char(char),
    Part(&'a Part),
    /// Any number of a long range.
    Number,
}

pub fn has_braces(parts: &[Part]) -> bool {
    parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('{') && text != "{}"))
}

pub fn expand(parts: &[Part], budget: &Budget) -> Result<Vec<Vec<Part>>, Unreadable> {
    let mut atoms = Vec::new();
    for part in parts {
        match part {
            Part::Bare(text) => atoms.extend(text.chars().map(Atom::Char)),
            other => atoms.push(Atom::Part(other)),
        }
    }
    let (mut words, mut pending) = (Vec::new(), vec![atoms]);
    while let Some(atoms) = pending.pop() {
        let Some(Group { head, choices, tail }) = first_group(&atoms) else {
            words.push(rejoin(&atoms, budget)?);
            continue;
        };
        for choice in choices.iter().rev() {
            budget.spend(size_of::<Atom<'_>>() * (head.len() + choice.len() + tail.len() + 1))?;
            pending.push([head, choice, tail].concat());
        }
    }
    Ok(words)
}

struct Group<'a, 'p> {
    head: &'a [Atom<'p>],
    choices: Vec<Vec<Atom<'p>>>,
    tail: &'a [Atom<'p>],
}

/// The leftmost pair of braces that holds a comma or a range.
fn first_group<'a, 'p>(atoms: &'a [Atom<'p>]) -> Option<Group<'a, 'p>> {
    // For each open brace, its place and those of its commas.
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut first: Option<Vec<usize>> = None;
    for (at, atom) in atoms.iter().enumerate() {
        match atom {
            Atom::Char('{') => open.push(vec![at]),
            Atom::Char(',') => open.last_mut().into_iter().for_each(|marks| marks.push(at)),
            Atom::Char('}') => {
                let Some(mut marks) = open.pop() else { continue };
                marks.push(at);
                let is_group = !matches!(*marks, [start, end] if atoms.get(start + 1..end).and_then(range).is_none());
                if is_group && first.as_ref().is_none_or(|first| marks < *first) {
                    first = Some(marks);
                }
            }
            _ => {}
        }
    }
    let marks = first?;
    let mut pieces = marks.iter().zip(marks.iter().skip(1)).filter_map(|(start, end)| atoms.get(start + 1..*end));
    let choices = match marks.len() {
        2 => range(pieces.next()?)?,
        _ => pieces.map(<[_]>::to_vec).collect(),
    };
    Some(Group { head: atoms.get(..*marks.first()?)?, choices, tail: atoms.get(marks.last()? + 1..)? })
}

fn range<'p>(atoms: &[Atom<'p>]) -> Option<Vec<Vec<Atom<'p>>>> {
    const MAX_LENGTH: usize = 64;
    let chars = atoms.iter().take(MAX_LENGTH).map(|atom| if let Atom::Char(c) = atom { Some(*c) } else { None });
    let text: String = chars.collect::<Option<_>>()?;
    let (from, rest) = text.split_once("..")?;
    let (to, step) = rest.split_once("..").unwrap_or((rest, "1"));
    let step = usize::try_from(step.parse::<i64>().ok()?.unsigned_abs()).ok()?.max(1);
    let steps = |from: i64, to: i64| {
        (0..=from.abs_diff(to) as i64).step_by(step).map(move |by| from + by * (to - from).signum())
    };
    if let ([from], [to]) = (from.as_bytes(), to.as_bytes())
        && from.is_ascii_alphabetic()
        && to.is_ascii_alphabetic()
    {
        return Some(
            steps((*from).into(), (*to).into()).map(|code| vec![Atom::Char(char::from(code as u8))]).collect(),
        );
    }
    let width = [from, to].iter().filter(|end| end.starts_with('0')).map(|end| end.len()).max().unwrap_or(0);
    let (from, to): (i64, i64) = (from.parse().ok()?, to.parse().ok()?);
    if from.abs_diff(to) > MAX_RANGE {
        return Some(vec![vec![Atom::Number]]);
    }
    Some(steps(from, to).map(|number| format!("{number:0width$}").chars().map(Atom::Char).collect()).collect())
}

fn rejoin(atoms: &[Atom<'_>], budget: &Budget) -> Result<Vec<Part>, Unreadable> {
    let mut parts = Vec::new();
    for atom in atoms {
        match (atom, parts.last_mut()) {
            (Atom::Char(c), Some(Part::Bare(text))) => text.push(*c),
            (Atom::Char(c), _) => parts.push(Part::Bare(c.to_string())),
            (Atom::Number, _) => parts.push(Part::Arithmetic([].into())),
            (Atom::Part(part), _) => {
                budget.spend(if let Part::Literal(text) | Part::Decoded(text) = part { text.len() } else { 1 })?;
                parts.push((*part).clone());
            }
        }
    }
    Ok(parts)
}

/// A word with each group of a zsh pattern as braces: `.(env|x)` finds what `.{env,x}` names.
pub fn with_groups_as_braces(parts: &[Part]) -> Option<Vec<Part>> {
    if !parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('('))) {
        return None;
    }
    let as_braces = |text: &str| {
        if text.contains('|') {
            text.replace('(', "{").replace('|', ",").replace(')', "}")
        } else {
            text.replace(['(', ')'], "")
        }
    };
    Some(
        parts
            .iter()
            .map(|part| if let Part::Bare(text) = part { Part::Bare(as_braces(text)) } else { part.clone() })
            .collect(),
    )
}
