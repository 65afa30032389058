//! Follows `use` from a profile to all of its parts.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::kdl::{self, Element};
use super::packs;
use crate::source::{Code, Diagnostic, Source, Span, nearest, with_slashes};

pub const MAX_USE_DEPTH: usize = 32;
pub const MAX_FILES: usize = 2_000;

/// Gives the bytes of a file that a policy names: from the disk, or from a git ref.
pub type Reader<'a> = &'a dyn Fn(&Path) -> std::io::Result<Vec<u8>>;

/// A profile's files, each once, with parts before the files that use them. The profile is last.
pub struct Files {
    pub(super) files: Vec<File>,
    /// What `shadow` and `file` name, by path.
    pub(super) shadows: BTreeMap<String, Files>,
    pub(super) managed: BTreeMap<String, Arc<[u8]>>,
}

impl Files {
    pub(super) fn profile(&self) -> &File {
        &self.files[self.files.len() - 1]
    }
}

pub(super) struct File {
    pub source: Arc<Source>,
    pub elements: Vec<Element>,
    /// The file that each `use` names, by the offset of its argument.
    pub uses: BTreeMap<usize, usize>,
}

/// Every fault is added to `findings`, and a file that cannot be read stands there as one damaged element.
pub fn load(profile: &Arc<Source>, read: Reader<'_>, findings: &mut Vec<Diagnostic>) -> Files {
    let mut files = load_parts(profile, read, findings);
    let elements = files.files.iter().flat_map(|file| statements(&file.elements));
    // A shadow often builds on the profile that names it, so its own `shadow` is not followed.
    for (path, bytes) in named_files(elements, "shadow", read, findings) {
        match Source::decode(&path, &bytes) {
            Ok(source) => drop(files.shadows.insert(path, load_parts(&source, read, findings))),
            Err(finding) => findings.push(finding),
        }
    }
    files
}

fn load_parts(profile: &Arc<Source>, read: Reader<'_>, findings: &mut Vec<Diagnostic>) -> Files {
    let mut loader = Loader { read, findings, files: Vec::new(), chain: Vec::new() };
    loader.add(Arc::clone(profile));
    let Loader { files, .. } = loader;
    let managed = named_files(files.iter().flat_map(|file| statements(&file.elements)), "file", read, findings);
    Files { files, shadows: BTreeMap::new(), managed }
}

/// The bytes of the file that each `keyword` statement names.
fn named_files<'e>(
    elements: impl Iterator<Item = &'e Element>,
    keyword: &str,
    read: Reader<'_>,
    findings: &mut Vec<Diagnostic>,
) -> BTreeMap<String, Arc<[u8]>> {
    let mut files = BTreeMap::new();
    for element in elements.filter(|element| element.name.value == keyword) {
        let from = element.properties.iter().rfind(|(key, _)| key.value == "from").map(|(_, from)| from);
        let literal = if keyword == "file" { from } else { element.arguments.first() };
        let Some(name) = literal.and_then(|literal| literal.node.text()) else { continue };
        let path = path_of(&name, &name.span);
        match read(&path) {
            Ok(bytes) => drop(files.insert(path.display().to_string(), bytes.into())),
            Err(cause) => {
                let help = format!("the path starts at the folder of the file that holds the `{keyword}`");
                findings.push(Diagnostic::syntax(name.span, format!("cannot read {}: {cause}", path.display()), help));
            }
        }
    }
    files
}

/// Whether it comes with pepc, so that no user can edit it.
pub fn is_pack(source: &Source) -> bool {
    source.name.starts_with(packs::PREFIX)
}

/// The path that `name` stands for where it is written.
pub fn path_of(name: &str, written_at: &Span) -> PathBuf {
    normalised(&Path::new(&written_at.source.name).with_file_name(name.replace('\\', "/")))
}

struct Loader<'a> {
    read: Reader<'a>,
    findings: &'a mut Vec<Diagnostic>,
    files: Vec<File>,
    /// The files being loaded, outermost first.
    chain: Vec<PathBuf>,
}

impl Loader<'_> {
    /// Gives the file's index.
    fn add(&mut self, source: Arc<Source>) -> usize {
        let elements = kdl::parse(&source, self.findings);
        self.chain.push(normalised(Path::new(&source.name)));
        let uses =
            used_names(&elements).into_iter().map(|(name, span)| (span.start, self.follow(name, span))).collect();
        self.chain.pop();
        self.files.push(File { source, elements, uses });
        self.files.len() - 1
    }

    fn follow(&mut self, name: &str, span: &Span) -> usize {
        let path = if name.starts_with(packs::PREFIX) { PathBuf::from(name) } else { path_of(name, span) };
        if let Some(known) = self.files.iter().position(|file| Path::new(&file.source.name) == path) {
            return known;
        }
        // One finding at the limit stands for all the files past it.
        if self.files.len() > MAX_FILES {
            return MAX_FILES;
        }
        match self.open(name, &path, span) {
            Ok(source) => self.add(source),
            Err(finding) => {
                self.findings.push(finding);
                let source = Source::new(path.to_string_lossy(), "");
                let elements = vec![Element::unreadable(source.span(0..0))];
                self.files.push(File { source, elements, uses: BTreeMap::new() });
                self.files.len() - 1
            }
        }
    }

    fn open(&self, name: &str, path: &Path, span: &Span) -> Result<Arc<Source>, Diagnostic> {
        let error = |message: String| Diagnostic::new(Code::Syntax, span.clone(), message);
        if let Some(start) = self.chain.iter().position(|open| open == path) {
            let cycle: Vec<_> = self.chain[start..].iter().map(|open| open.to_string_lossy()).collect();
            let message = format!("`use` goes round in a cycle: {} uses {}", cycle.join(" uses "), path.display());
            return Err(error(message).help("move what these files share into a part that uses none of them"));
        }
        if self.chain.len() > MAX_USE_DEPTH {
            return Err(error(format!("`use` nests deeper than the limit of {MAX_USE_DEPTH} files")));
        }
        if self.files.len() >= MAX_FILES {
            return Err(error(format!("this profile uses more than the limit of {MAX_FILES} files")));
        }
        if let Some(pack) = name.strip_prefix(packs::PREFIX) {
            return packs::pack(pack).ok_or_else(|| {
                error(format!("there is no pack `{pack}`")).help(match nearest(pack, packs::names()) {
                    Some(near) => format!("did you mean \"{}{near}\"?", packs::PREFIX),
                    None => format!("the packs are {}", packs::names().collect::<Vec<_>>().join(", ")),
                })
            });
        }
        let bytes = (self.read)(path).map_err(|cause| {
            let help = if packs::names().any(|pack| pack == name) {
                format!("for the built-in pack, write \"{}{name}\"", packs::PREFIX)
            } else {
                "the path starts at the folder of the file that holds the `use`".into()
            };
            error(format!("cannot read {}: {cause}", path.display())).help(help)
        })?;
        Source::decode(path.to_string_lossy(), &bytes)
    }
}

fn used_names(elements: &[Element]) -> Vec<(&str, &Span)> {
    let uses = statements(elements).into_iter().filter(|element| element.name.value == "use");
    let names = uses.flat_map(|element| &element.arguments);
    names.filter_map(|name| Some((name.node.as_str()?, &name.node.span))).collect()
}

/// Every whole top-level statement, for any platform.
fn statements(elements: &[Element]) -> Vec<&Element> {
    let mut found = Vec::new();
    for element in elements {
        if element.name.value == "platform" {
            found.extend(statements(element.children.as_deref().unwrap_or_default()));
        } else if element.damage.is_none() {
            found.push(element);
        }
    }
    found
}

/// Without `.` and inner `..`, so that two spellings of one part are one file.
fn normalised(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            _ => plain.push(component),
        }
    }
    with_slashes(plain.to_string_lossy().into_owned()).into()
}
