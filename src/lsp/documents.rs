//! The files that the editor has open, and its names for all others.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{self as lsp, TextDocumentContentChangeEvent as Change, Uri};
use tempfile::TempDir;
use url::Url;

use super::cursor::Cursor;
use super::lines::Lines;
use crate::client::Platform;
use crate::host::files::{self, is_same_file};
use crate::host::settings::{CLIENT_FOLDER, MCP_FILE, PROJECT_FILES, is_drop_in, is_named};
use crate::lint::Syntax;
use crate::policy::{self, packs};
use crate::source::{Source, Span};
use crate::workspace::check::fix::Draft;
use crate::workspace::check::holds_settings;
use crate::workspace::repo::is_kdl;

const MARK: &str = "\u{feff}";

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    pub path: PathBuf,
    pub source: Arc<Source>,
    /// The first character of `source` stands for a byte-order mark.
    pub has_mark: bool,
    /// `None` for a file that is not for pepc to judge, such as a `package.json`.
    pub syntax: Option<Syntax>,
}

impl Document {
    /// `text` as the editor would have it, where it is a version of this document's.
    pub fn with_mark(&self, text: &str) -> String {
        if self.has_mark { [MARK, text.strip_prefix(' ').unwrap_or(text)].concat() } else { text.into() }
    }
}

#[derive(Default)]
pub struct Documents {
    open: BTreeMap<String, Document>,
    /// Copies of the built-in packs, made when a user first goes to one.
    packs: OnceCell<Option<TempDir>>,
}

impl Documents {
    pub fn set(&mut self, uri: Uri, version: i32, text: &str) {
        let Some(path) = Url::parse(&uri.0).ok().and_then(|url| url.to_file_path().ok()) else { return };
        // Readers drop a byte-order mark. A space keeps every column where the editor has it.
        let has_mark = text.starts_with(MARK);
        let text = if has_mark { text.replacen(MARK, " ", 1) } else { text.into() };
        let source = Source::new(path.to_string_lossy(), text);
        let is_pack = self.packs.get().into_iter().flatten().any(|folder| path.starts_with(folder));
        let syntax = if is_pack { None } else { syntax_of(&path, &source) };
        self.open.insert(uri.0.clone(), Document { uri, version, path, source, has_mark, syntax });
    }

    pub fn change(&mut self, name: &lsp::VersionedTextDocumentIdentifier, change: Change) {
        let Some(document) = self.open.get(&name.text_document_identifier.uri.0) else { return };
        let text = match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => whole.text,
            Change::TextDocumentContentChangePartial(part) => {
                let old = document.with_mark(&document.source.text);
                let lines = Lines::of(&old);
                [&old[..lines.offset(part.range.start)], &part.text, &old[lines.offset(part.range.end)..]].concat()
            }
        };
        self.set(document.uri.clone(), name.version, &text);
    }

    pub fn close(&mut self, uri: &Uri) {
        self.open.remove(&uri.0);
    }

    /// The open policies and settings files.
    pub fn all(&self) -> impl Iterator<Item = &Document> {
        self.open.values().filter(|document| document.syntax.is_some())
    }

    pub fn get(&self, uri: &Uri) -> Option<&Document> {
        self.all().find(|document| document.uri == *uri)
    }

    pub fn cursor(&self, at: &lsp::TextDocumentPositionParams) -> Option<Cursor> {
        let document = self.get(&at.text_document.uri)?;
        let offset = Lines::of(&document.source.text).offset(at.position);
        Some(Cursor::at(&document.source, document.syntax?, offset))
    }

    /// The disk as it would be if everything were saved.
    pub fn draft(&self) -> Draft {
        let mut draft = Draft::default();
        for document in self.all() {
            draft.set(&document.path, document.source.text.clone().into_bytes());
        }
        draft
    }

    /// The editor's name for a source. An open file keeps the name that it was opened by.
    pub fn uri(&self, name: &str) -> Option<Uri> {
        let path = if name.starts_with(packs::PREFIX) { self.copy_of_pack(name)? } else { name.into() };
        match self.all().find(|document| is_same_file(&document.path, &path)) {
            Some(document) => Some(document.uri.clone()),
            None => Some(Url::from_file_path(path).ok()?.as_str().into()),
        }
    }

    pub fn location(&self, span: &Span) -> Option<lsp::Location> {
        let range = Lines::of(&span.source.text).range(span.start..span.end);
        Some(lsp::Location { uri: self.uri(&span.source.name)?, range })
    }

    fn copy_of_pack(&self, name: &str) -> Option<PathBuf> {
        let pack = policy::pack(name)?;
        let folder = self.packs.get_or_init(|| TempDir::with_prefix("pepc-packs-").ok()).as_ref()?;
        let path = folder.path().join(name.strip_prefix(packs::PREFIX)?).with_extension("kdl");
        if !path.exists() {
            fs::write(&path, &pack.text).and_then(|()| files::set_mode(&path, 0o444)).ok()?;
        }
        Some(path)
    }
}

fn syntax_of(path: &Path, source: &Arc<Source>) -> Option<Syntax> {
    if is_kdl(path) {
        return Some(Syntax::Kdl);
    }
    let (name, folder) = (path.file_name()?.to_str()?, path.parent()?);
    let is_read_by_the_client = matches!(name, Platform::SETTINGS_FILE | MCP_FILE)
        || is_named(folder, Platform::DROP_IN_FOLDER)
        || (is_named(folder, CLIENT_FOLDER) && PROJECT_FILES.contains(&name));
    if is_drop_in(path) && (is_read_by_the_client || holds_settings(source)) { Some(Syntax::Json) } else { None }
}
