//! Follows `use` from a profile to all of its parts.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::kdl::{self, Element};
use super::packs;
use crate::source::{Code, Diagnostic, Source, Span, nearest};

pub const MAX_USE_DEPTH: usize = 32;
pub const MAX_FILES: usize = 2_000;

/// Gives the bytes of a file that a policy names: from the disk, or from a git ref.
pub type Reader<'a> = &'a dyn Fn(&Path) -> std::io::Result<Vec<u8>>;

/// A profile's files, each once, with parts before the files that use them. The profile is last.
pub struct Files {
    pub(super) files: Vec<File>,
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
    let mut loader = Loader { read, findings, files: Vec::new(), chain: Vec::new() };
    loader.add(Arc::clone(profile));
    Files { files: loader.files }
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
        let path = match name.starts_with(packs::PREFIX) {
            true => PathBuf::from(name),
            false => normalised(&Path::new(&span.source.name).with_file_name(name.replace('\\', "/"))),
        };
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
            error(format!("cannot read {}: {cause}", path.display())).help(
                match packs::names().any(|pack| pack == name) {
                    true => format!("for the built-in pack, write \"{}{name}\"", packs::PREFIX),
                    false => "the path starts at the folder of the file that holds the `use`".into(),
                },
            )
        })?;
        Source::decode(path.to_string_lossy(), &bytes)
    }
}

/// The arguments of every top-level `use`, for any platform.
fn used_names(elements: &[Element]) -> Vec<(&str, &Span)> {
    let mut names = Vec::new();
    for element in elements {
        match element.name.as_str() {
            "use" if element.damage.is_some() => {}
            "use" => names.extend(
                element.arguments.iter().filter_map(|argument| Some((argument.node.as_str()?, &argument.node.span))),
            ),
            "platform" => names.extend(used_names(element.children.as_deref().unwrap_or_default())),
            _ => {}
        }
    }
    names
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
    plain
}
