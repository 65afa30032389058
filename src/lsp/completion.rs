//! What could be written at the cursor.

use std::path::Path;

use gen_lsp_types::{self as lsp, CompletionItemKind as Kind};
use strum::VariantNames;

use super::cursor::{Cursor, Slot};
use super::definition;
use super::documents::Documents;
use super::lines::Lines;
use crate::client::events::{self, EVENTS};
use crate::client::settings::{Field, ITEM, Shape, shapes_at};
use crate::client::{Platform, event_fields, tools};
use crate::host::files::{self, Disk, FileTree};
use crate::lint::{self, Syntax};
use crate::policy::{self, kdl, packs, vocabulary};
use crate::workspace::repo::is_kdl;

pub struct Candidate {
    pub word: String,
    pub detail: Option<String>,
    kind: Kind,
}

impl Candidate {
    fn new(kind: Kind, word: impl Into<String>, detail: Option<String>) -> Self {
        Self { word: word.into(), detail, kind }
    }
}

pub fn at(documents: &Documents, cursor: &Cursor) -> Option<Vec<lsp::CompletionItem>> {
    let range = Lines::of(&cursor.word.source.text).range(cursor.word.start..cursor.word.end);
    let item = |Candidate { word, detail, kind }| {
        let is_text = match kind {
            Kind::Keyword | Kind::Property | Kind::Constant => false,
            Kind::Field => cursor.syntax == Syntax::Json,
            _ => true,
        };
        let spelt = match is_text {
            true if cursor.is_quoted => kdl::quote(&word).trim_matches('"').to_owned(),
            true => kdl::quote(&word),
            false => word.clone(),
        };
        lsp::CompletionItem {
            text_edit: Some(lsp::CompletionItemTextEdit::TextEdit(lsp::TextEdit { range, new_text: spelt })),
            label: word,
            kind: Some(kind),
            detail,
            ..Default::default()
        }
    };
    let fits = |candidate: &Candidate| !cursor.is_quoted || !matches!(candidate.kind, Kind::Property | Kind::Constant);
    Some(candidates(documents, cursor).into_iter().filter(fits).map(item).collect())
}

/// The editor narrows them to what has been typed.
pub fn candidates(documents: &Documents, cursor: &Cursor) -> Vec<Candidate> {
    match (&cursor.slot, &cursor.path()[..]) {
        (Slot::Comment, _) => Vec::new(),
        (Slot::Property(key), _) if key == "ignore" => lints(),
        (Slot::Property(key), _) if vocabulary::FLAGS.contains(&key.as_str()) => flags(cursor.syntax),
        (Slot::Name, ["settings", path @ ..]) => setting_names(path, cursor.syntax),
        (Slot::Property(key), ["settings", path @ ..]) => setting_values(&[path, &[key]].concat(), cursor.syntax),
        (Slot::Value, ["settings", path @ ..]) => setting_values(path, cursor.syntax),
        (Slot::Property(key), _) if key == "from" => files_beside(cursor, |_| true),
        (Slot::Property(key), _) => words(vocabulary::choices(key)),
        (Slot::Name, path) => {
            let keywords = vocabulary::keywords(path).into_iter();
            keywords.map(|it| Candidate::new(Kind::Keyword, it.name, it.usage.map(String::from))).collect()
        }
        (Slot::Value, [parents @ .., name]) => {
            let keyword = vocabulary::keywords(parents).into_iter().find(|keyword| keyword.name == *name);
            let properties = keyword.into_iter().flat_map(|keyword| keyword.properties);
            let mut found = arguments(documents, cursor, parents, name);
            found.extend(properties.map(|property| Candidate::new(Kind::Property, format!("{property}="), None)));
            found
        }
        (Slot::Value, []) => Vec::new(),
    }
}

fn arguments(documents: &Documents, cursor: &Cursor, parents: &[&str], node: &str) -> Vec<Candidate> {
    match (parents, node) {
        ([], "use") => packs::names().filter_map(pack).chain(files_beside(cursor, is_kdl)).collect(),
        ([], "shadow") => files_beside(cursor, is_kdl),
        ([], "ignore") => lints(),
        ([], "waive") => {
            let ids = definition::waivable(documents, &cursor.word.source).into_iter();
            ids.map(|(id, reason)| Candidate::new(Kind::Reference, id.value, reason)).collect()
        }
        (_, "platform") => words(Platform::VARIANTS),
        (_, "on") => event_names(Kind::Event),
        (_, "tool" | "native") => words(tools::BUILT_IN),
        (_, "mode") => words(&event_fields::MODES),
        (_, "field") => {
            let fields = cursor.event.as_deref().and_then(event_fields::of).unwrap_or_default();
            words(&Vec::from_iter(fields.iter().map(|field| field.trim_end_matches(".*"))))
        }
        _ => Vec::new(),
    }
}

fn setting_names(path: &[&str], syntax: Syntax) -> Vec<Candidate> {
    if path == ["hooks"] {
        return event_names(Kind::Field);
    }
    let mut fields: Vec<_> = shapes_at(path).into_iter().filter_map(Shape::fields).flatten().collect();
    fields.sort_by_key(|(name, _)| **name);
    fields.dedup_by_key(|(name, _)| **name);
    let candidate = |(name, field): (&&str, &Field)| {
        let mut detail = format!("Takes {}.", syntax.expectation(&shapes_at(&[path, &[name]].concat())));
        if let Some(tiers) = &field.scopes {
            let tiers: Vec<String> = tiers.iter().map(ToString::to_string).collect();
            detail += &format!(" It counts only in {} settings.", tiers.join(" or "));
        }
        Candidate::new(Kind::Field, *name, Some(detail))
    };
    fields.into_iter().map(candidate).collect()
}

fn setting_values(path: &[&str], syntax: Syntax) -> Vec<Candidate> {
    if matches!(path, ["permissions", "allow" | "ask" | "deny", ..] | ["hooks", _, ITEM, "matcher"]) {
        return words(tools::BUILT_IN);
    }
    let mut shapes = shapes_at(path);
    if syntax == Syntax::Kdl {
        shapes.extend(shapes_at(&[path, &[ITEM]].concat()));
    }
    let values = |shape: &Shape| match shape {
        Shape::Boolean => flags(syntax),
        Shape::Words(choices) => words(choices),
        _ => Vec::new(),
    };
    shapes.into_iter().flat_map(values).collect()
}

fn event_names(kind: Kind) -> Vec<Candidate> {
    let candidate = |event: &events::Event| {
        let detail = match (event.deny.is_some(), event.takes_context) {
            (true, true) => "A hook can block it, and add context.",
            (true, false) => "A hook can block it.",
            (false, true) => "A hook can add context, but cannot block it.",
            (false, false) => "A hook can only observe it.",
        };
        Candidate::new(kind, event.name, Some(detail.into()))
    };
    EVENTS.iter().map(candidate).collect()
}

fn pack(name: &str) -> Option<Candidate> {
    let pack = policy::pack(name)?;
    let summary = pack.text.lines().next().and_then(|line| line.strip_prefix("// "));
    Some(Candidate::new(Kind::Module, &pack.name, summary.map(String::from)))
}

/// What is in the folder that has been typed so far.
fn files_beside(cursor: &Cursor, is_wanted: fn(&Path) -> bool) -> Vec<Candidate> {
    let typed = cursor.word.text();
    let folder = typed.rfind('/').map_or("./", |slash| &typed[..=slash]);
    let entries = Disk.list(&policy::path_of(folder, &cursor.word)).unwrap_or_default();
    let candidate = |path: &Path| {
        let name = path.file_name()?.to_str()?;
        if path.is_dir() {
            Some(Candidate::new(Kind::Folder, format!("{folder}{name}/"), None))
        } else if is_wanted(path) && path != Path::new(&cursor.word.source.name) {
            Some(Candidate::new(Kind::File, format!("{folder}{name}"), None))
        } else {
            None
        }
    };
    entries.iter().filter(|path| !files::is_hidden(path)).filter_map(|path| candidate(path)).collect()
}

fn lints() -> Vec<Candidate> {
    let ignorable = lint::all().filter(|lint| lint.code.is_ignorable());
    ignorable.map(|lint| Candidate::new(Kind::EnumMember, lint.code.to_string(), Some(lint.summary.into()))).collect()
}

fn flags(syntax: Syntax) -> Vec<Candidate> {
    [true, false].map(|flag| Candidate::new(Kind::Constant, syntax.value(&flag.into()), None)).into()
}

fn words(words: &[&str]) -> Vec<Candidate> {
    words.iter().map(|word| Candidate::new(Kind::EnumMember, *word, None)).collect()
}
