//! Finds, among thousands of clauses, the few that could match a call, without building their languages.
//!
//! A sketch of a pattern or a call keeps only its words: `Bash(git log --oneline*)` is ` git log oneline* `. Every
//! match of a pattern holds each fragment of its sketch, here ` git `, ` log ` and ` oneline`.

use std::borrow::Cow;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::clause::Clause;
use crate::client::rules::Form;
use crate::client::tools;
use crate::pattern::{command, host, path};
use crate::table::Target;

/// A longer fragment is filed under its start, which keeps a lookup linear in the length of the call.
const MAX_KEY_BYTES: usize = 128;
/// Where more rules than this share all their words, they are told apart by their `with` lists. Those do not show
/// an option's abbreviations, so they are otherwise left out.
const CROWD: usize = 32;
/// A `remove` also matches the folders above its own, which lack its words. Only past this many is it filed under them.
const CROWD_OF_REMOVALS: usize = 200;

pub struct Sketches {
    /// A trie of fragments. Node 0 is the root, and holds the sketches that have none.
    edges: FxHashMap<(u32, u8), u32>,
    /// For each node, the sketches whose rarest fragment ends there, with their clauses' positions.
    filed: Vec<Vec<(usize, String)>>,
    /// Whether some fragment in the trie may start inside a word.
    has_endings: bool,
}

impl Sketches {
    pub fn new(clauses: &[Clause]) -> Self {
        let is_removal = |clause: &&Clause| matches!(clause.target, Some(Target::Remove(_)));
        let has_many_removals = clauses.iter().filter(is_removal).count() > CROWD_OF_REMOVALS;
        let mut sketches = Vec::new();
        for (position, clause) in clauses.iter().enumerate() {
            let patterns =
                if is_removal(&clause) && !has_many_removals { vec![String::new()] } else { patterns(clause) };
            sketches.extend(patterns.iter().map(|pattern| (position, sketch(&without_syntax(pattern)))));
        }
        let sketches = thinned(sketches, clauses);
        let (mut edges, uses) = (FxHashMap::default(), uses(&sketches));
        let mut node_of = |(_, sketch): &(usize, String)| {
            let rarest = fragments(sketch).min_by_key(|fragment| (uses[fragment], usize::MAX - fragment.len()));
            rarest.unwrap_or_default().bytes().take(MAX_KEY_BYTES).fold(0, |node, byte| {
                let fresh = edges.len() as u32 + 1;
                *edges.entry((node, byte)).or_insert(fresh)
            })
        };
        let nodes: Vec<u32> = sketches.iter().map(&mut node_of).collect();
        let mut filed = vec![Vec::new(); edges.len() + 1];
        for (node, sketch) in nodes.into_iter().zip(sketches) {
            filed[node as usize].push(sketch);
        }
        let has_endings = edges.keys().any(|(node, byte)| *node == 0 && *byte != b' ');
        Self { edges, filed, has_endings }
    }

    /// In order, the positions of the clauses that may match `call` when it also has the `arguments`.
    pub fn candidates(&self, call: &str, arguments: &[Vec<String>]) -> Vec<usize> {
        self.candidates_besides(None, call, arguments)
    }

    fn candidates_besides(&self, own: Option<usize>, call: &str, arguments: &[Vec<String>]) -> Vec<usize> {
        let call = arguments.iter().flatten().fold(sketch(call), |call, argument| call + &sketch(argument));
        let mut nodes = vec![0];
        for start in (0..call.len()).filter(|start| self.has_endings || call.as_bytes()[*start] == b' ') {
            let mut node = 0;
            for byte in &call.as_bytes()[start..] {
                let Some(next) = self.edges.get(&(node, *byte)) else { break };
                node = *next;
                if !self.filed[node as usize].is_empty() {
                    nodes.push(node);
                }
            }
        }
        nodes.sort_unstable();
        nodes.dedup();
        let filed = nodes.iter().flat_map(|node| &self.filed[*node as usize]).filter(|(at, _)| Some(*at) != own);
        let fitting = filed.filter(|(_, sketch)| fragments(sketch).all(|fragment| call.contains(fragment)));
        let mut positions: Vec<usize> = fitting.map(|(position, _)| *position).collect();
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    /// The other clauses without one of which nothing covers `clause`: those that may match it with its wildcards filled by
    /// text that no rule names. `None` where that is not known.
    pub fn rivals(&self, position: usize, clause: &Clause) -> Option<Vec<usize>> {
        let pattern = patterns(clause).join(" ");
        let is_spelt_out = !pattern.is_empty() && !pattern.contains(SYNTAX) && !pattern.contains('?');
        if is_spelt_out { Some(self.candidates_besides(Some(position), &pattern, clause.with())) } else { None }
    }
}

/// What the clause names. An empty pattern says nothing.
fn patterns(clause: &Clause) -> Vec<String> {
    let on_mcp = |name: &str| if name.starts_with(tools::MCP_PREFIX) { name.into() } else { String::new() };
    vec![match (&clause.target, &clause.native) {
        (Some(Target::Run { pattern, .. }), _) => command::without_folder(pattern).unwrap_or(pattern).into(),
        (Some(Target::Read(pattern) | Target::Edit(pattern) | Target::Remove(pattern)), _) => {
            return path::expand_braces(path::parse(pattern).glob).unwrap_or_default();
        }
        (Some(Target::Fetch(pattern)), _) => host::parse(pattern).map(|host| host.to_string()).unwrap_or_default(),
        (Some(Target::Mcp { server, tool }), _) => tools::mcp_name(server, tool),
        (Some(Target::Tool(name)), _) => on_mcp(name),
        (Some(Target::Native(text)), Some(rule)) if rule.parameter.is_none() => match &rule.form {
            Form::Command(_) | Form::Path(..) => text.split_once('(').map_or("", |(_, content)| content).into(),
            Form::Domain(domain) => domain.labels.join("."),
            Form::WholeTool => on_mcp(&rule.tool),
            Form::Agent(name) => name.clone(),
            Form::Skill { name, .. } => format!("{name}*"),
            Form::InsideCwd => String::new(),
            Form::Nothing(_) => return Vec::new(),
        },
        (Some(Target::Native(_) | Target::Field { .. }) | None, _) => String::new(),
    }]
}

/// What starts a placeholder, a class or an escape.
const SYNTAX: [char; 3] = ['<', '[', '\\'];

/// The letters inside such syntax are not the match's own.
fn without_syntax(pattern: &str) -> Cow<'_, str> {
    let Some(start) = pattern.find(SYNTAX) else { return pattern.into() };
    let end = if pattern.contains('\\') { None } else { pattern.rfind(['>', ']']).filter(|end| *end > start) };
    [&pattern[..start], "*", end.map_or("", |end| &pattern[end + 1..])].concat().into()
}

fn sketch(text: &str) -> String {
    let mut sketch = Vec::with_capacity(text.len() + 2);
    sketch.push(b' ');
    sketch.extend(text.bytes().map(|byte| match byte {
        b'*' | b'?' | 0x80.. => b'*',
        _ if byte.is_ascii_alphanumeric() => byte.to_ascii_lowercase(),
        _ => b' ',
    }));
    sketch.push(b' ');
    String::from_utf8(sketch).expect("it is all ASCII")
}

/// Each run of letters and digits, with the space on either side where it has one.
fn fragments(sketch: &str) -> impl Iterator<Item = &str> {
    let bytes = sketch.as_bytes();
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(u8::is_ascii_alphanumeric)?;
        end = start + bytes[start..].iter().position(|byte| !byte.is_ascii_alphanumeric())?;
        Some(&sketch[start - usize::from(bytes[start - 1] == b' ')..end + usize::from(bytes[end] == b' ')])
    })
}

fn uses(sketches: &[(usize, String)]) -> FxHashMap<&str, usize> {
    let mut uses = FxHashMap::with_capacity_and_hasher(sketches.len(), FxBuildHasher);
    sketches.iter().flat_map(|(_, sketch)| fragments(sketch)).for_each(|it| *uses.entry(it).or_default() += 1);
    uses
}

/// A sketch in a crowd becomes one for each entry of its clause's rarest `with` list.
fn thinned(sketches: Vec<(usize, String)>, clauses: &[Clause]) -> Vec<(usize, String)> {
    let mut crowds: FxHashMap<String, usize> = FxHashMap::default();
    let mut entry_uses: FxHashMap<&String, usize> = FxHashMap::default();
    for (position, sketch) in sketches.iter().filter(|(position, _)| !clauses[*position].with().is_empty()) {
        *crowds.entry(sketch.clone()).or_default() += 1;
        clauses[*position].with().iter().flatten().for_each(|entry| *entry_uses.entry(entry).or_default() += 1);
    }
    let mut thinned = Vec::with_capacity(sketches.len());
    for (position, own) in sketches {
        let lists = clauses[position].with().iter();
        match lists.min_by_key(|entries| entries.iter().map(|entry| entry_uses[entry]).sum::<usize>()) {
            Some(entries) if crowds[&own] > CROWD => {
                // A letter may stand anywhere in a cluster.
                let with =
                    |entry: &String| if entry.len() > 2 { sketch(&without_syntax(entry)) } else { String::new() };
                thinned.extend(entries.iter().map(|entry| (position, own.clone() + &with(entry))));
            }
            _ => thinned.push((position, own)),
        }
    }
    thinned
}
