//! What is known of the shell at one point in a line.
//!
//! Each way through the line's branches has its own [`State`], so expansion never has to guess.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::LazyLock;

use super::value::{Value, Variable, is_plain_word};
use crate::pattern::{Hole, Mask, Text, TextBuf, drive, text};
use crate::shell::Exported;
use crate::shell::syntax::{Node, name_length};

/// The most variables whose values are kept. The rest are unknown.
const MAX_VARIABLES: usize = 256;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct State(Rc<Shell>);

#[derive(Clone, Default, PartialEq, Eq)]
struct Shell {
    /// An absent one is unknown. The positional parameters are the array `@`.
    variables: BTreeMap<Rc<str>, Variable>,
    aliases: BTreeMap<Rc<str>, Rc<TextBuf>>,
    functions: BTreeMap<Rc<str>, Function>,
    folder: Rc<TextBuf>,
    /// This state follows from a `cd` to this folder that failed, which is possible and unlikely.
    failed_cd: Option<TextBuf>,
    /// The line's changes that have surely been made, by their places.
    changes_made: Vec<usize>,
    environment: Environment,
    /// An attribute such as `declare -n` is in use, so no assignment can be taken at its word.
    is_opaque: bool,
}

/// What has become of the variables that the line does not name.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Environment {
    #[default]
    Inherited,
    Cleared,
    /// A script that cannot be seen has run in this shell.
    Unknown,
}

/// Where the variables that Windows sets usually point.
fn windows_folder(name: &str) -> Option<&'static Text> {
    static ROAMING: LazyLock<TextBuf> = LazyLock::new(|| text![Hole::Home, "/AppData/Roaming"]);
    static LOCAL: LazyLock<TextBuf> = LazyLock::new(|| text![Hole::Home, "/AppData/Local"]);
    static ONE_DRIVE: LazyLock<TextBuf> = LazyLock::new(|| text![Hole::Home, "/OneDrive"]);
    Some(match name {
        "APPDATA" => ROAMING.as_text(),
        "LOCALAPPDATA" => LOCAL.as_text(),
        // Together they are the home folder, and the drive alone is the root.
        "HOMEDRIVE" => Text::new(""),
        "HOMEPATH" => Hole::Home.as_text(),
        "ONEDRIVE" => ONE_DRIVE.as_text(),
        "COMSPEC" => Text::new("C:/Windows/System32/cmd.exe"),
        "SYSTEMDRIVE" => Text::new("C:"),
        "SYSTEMROOT" | "WINDIR" => Text::new("C:/Windows"),
        "PROGRAMFILES" | "PROGRAMW6432" => Text::new("C:/Program Files"),
        "PROGRAMFILES(X86)" => Text::new("C:/Program Files (x86)"),
        "PROGRAMDATA" => Text::new("C:/ProgramData"),
        _ => return None,
    })
}

/// Stands for any temporary folder: `$TMPDIR`, or one that `mktemp` makes.
pub fn temporary_folder() -> &'static Text {
    static FOLDER: LazyLock<TextBuf> = LazyLock::new(|| text!["/tmp/tmp.", Hole::Name]);
    &FOLDER
}

#[derive(Clone)]
pub struct Function {
    pub body: Rc<Node>,
    /// That of the code which defined it.
    pub mask: Mask,
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.body, &other.body)
    }
}

impl Eq for Function {}

impl State {
    pub fn in_folder(folder: &Text) -> Self {
        Self(Rc::new(Shell { folder: Rc::new(folder.into()), ..Shell::default() }))
    }

    /// Of an array, the first element. `None` where it is known to be unset.
    pub fn value(&self, name: &str) -> Option<&Text> {
        Some(match (self.variable(name), name) {
            _ if self.0.is_opaque && !matches!(name, "IFS" | "HOME") => Hole::Text.as_text(),
            (Some(variable), _) => variable.elements().first()?,
            (None, "HOME" | "USERPROFILE") => Hole::Home.as_text(),
            (None, "TMPDIR") => temporary_folder(),
            // Only Windows always sets these.
            (None, "TEMP" | "TMP") if drive::is_rooted(self.folder().known_start()) => temporary_folder(),
            (None, "PWD") => self.folder(),
            (None, "IFS") => Text::new(" \t\n"),
            (None, "SHELL" | "BASH" | "0") => Text::new("bash"),
            (None, "$" | "?" | "!" | "#" | "RANDOM" | "UID" | "PPID" | "BASHPID" | "USER" | "LOGNAME") => {
                Hole::Name.as_text()
            }
            (None, _) => windows_folder(name).unwrap_or(Hole::Text.as_text()),
        })
    }

    /// `None` where it is not known to be an array.
    pub fn array(&self, name: &str) -> Option<&[TextBuf]> {
        match self.variable(name)?.value.as_deref()? {
            Value::Array(elements) if !self.0.is_opaque => Some(elements),
            _ => None,
        }
    }

    /// What `"${name[@]}"` gives. An unknown variable may be an array of any length.
    pub fn elements(&self, name: &str) -> Cow<'_, [TextBuf]> {
        match (self.array(name), self.value(name)) {
            (Some(elements), _) => elements.into(),
            (None, Some(value)) if value.contains(Hole::ARBITRARY) => vec![Hole::Words.into()].into(),
            (None, value) => value.into_iter().map(Text::to_owned).collect(),
        }
    }

    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.0.variables.get(name)
    }

    pub fn set(&mut self, name: &str, value: impl AsRef<Text>) {
        self.set_value(name, Value::Scalar(value.as_ref().into()));
    }

    pub fn set_array(&mut self, name: &str, elements: &[TextBuf]) {
        self.set_value(name, Value::Array(elements.to_vec()));
    }

    pub fn set_value(&mut self, name: &str, value: Value) {
        let is_exported = self.variable(name).is_some_and(|variable| variable.is_exported);
        self.restore(name, Some(Variable { value: Some(value.into()), is_exported }));
    }

    pub fn export(&mut self, name: &str) {
        self.restore(name, self.variable(name).map(|variable| Variable { is_exported: true, ..variable.clone() }));
    }

    pub fn restore(&mut self, name: &str, variable: Option<Variable>) {
        let is_new = !self.0.variables.contains_key(name);
        match variable {
            None if is_new => {}
            None => drop(Rc::make_mut(&mut self.0).variables.remove(name)),
            Some(_) if is_new && self.0.variables.len() >= MAX_VARIABLES => self.make_opaque(),
            Some(variable) => drop(Rc::make_mut(&mut self.0).variables.insert(name.into(), variable)),
        }
    }

    /// Gives back their old values to variables that were set for one command or one call.
    pub fn unshadow(&mut self, shadowed: &[(String, Option<Variable>)]) {
        shadowed.iter().rev().for_each(|(name, old)| self.restore(name, old.clone()));
    }

    pub fn alias(&self, name: &str) -> Option<&Text> {
        Some(self.0.aliases.get(name)?)
    }

    pub fn set_alias(&mut self, name: &Text, text: &Text) {
        if let Some(name) = name.as_str() {
            Rc::make_mut(&mut self.0).aliases.insert(name.into(), Rc::new(text.into()));
        }
    }

    pub fn function(&self, name: &Text) -> Option<Function> {
        self.0.functions.get(name.as_str()?).cloned()
    }

    pub fn define(&mut self, name: &str, function: Option<Function>) {
        if function.is_none() && !self.0.functions.contains_key(name) {
            return;
        }
        let functions = &mut Rc::make_mut(&mut self.0).functions;
        match function {
            Some(function) => functions.insert(name.into(), function),
            None => functions.remove(name),
        };
    }

    pub fn folder(&self) -> &Text {
        &self.0.folder
    }

    pub fn move_to(&mut self, folder: &Text) {
        Rc::make_mut(&mut self.0).folder = Rc::new(folder.into());
        self.restore("PWD", None);
    }

    /// Where `path` is, seen from the working folder.
    pub fn locate(&self, path: &Text) -> TextBuf {
        crate::shell::locate(path, self.folder())
    }

    pub fn after_failed_cd(&self) -> bool {
        self.0.failed_cd.is_some()
    }

    pub fn failed_cd(&self) -> Option<&Text> {
        self.0.failed_cd.as_deref()
    }

    pub fn has_made(&self, change: usize) -> bool {
        self.0.changes_made.contains(&change)
    }

    pub fn having_made(mut self, change: usize) -> Self {
        Rc::make_mut(&mut self.0).changes_made.push(change);
        self
    }

    pub fn exported(&self, name: &str) -> Exported<'_> {
        match (self.variable(name), self.0.environment) {
            _ if self.0.is_opaque => Exported::Value(Hole::Text.as_text()),
            (Some(variable), _) => match variable.elements().first() {
                Some(value) if variable.is_exported => Exported::Value(value),
                Some(value) => Exported::IfInherited(value),
                None => Exported::Unset,
            },
            (None, Environment::Inherited) => Exported::Inherited,
            (None, Environment::Cleared) => Exported::Unset,
            (None, Environment::Unknown) => Exported::Value(Hole::Text.as_text()),
        }
    }

    pub fn set_environment(&mut self, environment: Environment) {
        let shell = Rc::make_mut(&mut self.0);
        if environment == Environment::Cleared {
            shell.variables.clear();
        }
        shell.environment = environment;
    }

    pub fn unset(&mut self, name: &str) {
        self.restore(name, Some(Variable { value: None, is_exported: false }));
    }

    pub fn with_failed_cd(mut self, folder: TextBuf) -> Self {
        Rc::make_mut(&mut self.0).failed_cd = Some(folder);
        self
    }

    pub fn make_opaque(&mut self) {
        if !self.0.is_opaque {
            Rc::make_mut(&mut self.0).is_opaque = true;
        }
    }

    /// What a new shell starts with.
    pub fn child(&self) -> Self {
        let mut shell = Shell::clone(&self.0);
        shell.variables.retain(|name, variable| variable.is_exported || variable.value.is_none() || &**name == "HOME");
        shell.aliases.clear();
        Self(shell.into())
    }

    /// How much there is to copy when it changes.
    pub fn size(&self) -> usize {
        self.0.variables.len() + self.0.aliases.len() + self.0.functions.len() + self.0.changes_made.len()
    }

    /// Forgets whatever `other` disagrees on.
    pub fn absorb(&mut self, other: &Self) {
        let (ours, theirs) = (Rc::make_mut(&mut self.0), &other.0);
        let names = ours.variables.keys().chain(theirs.variables.keys());
        let differing: Vec<_> =
            names.filter(|name| ours.variables.get(*name) != theirs.variables.get(*name)).cloned().collect();
        for name in differing {
            let is_name = |shell: &Shell| {
                let value = shell.variables.get(&name).and_then(|variable| variable.value.as_deref());
                matches!(value, Some(Value::Scalar(text)) if is_plain_word(text))
            };
            let hole = if is_name(ours) && is_name(theirs) { Hole::Name } else { Hole::Text };
            ours.variables.insert(name, Variable { value: Some(Value::Scalar(hole.into()).into()), is_exported: true });
        }
        for (name, alias) in &theirs.aliases {
            if ours.aliases.entry(name.clone()).or_insert_with(|| alias.clone()) != alias {
                ours.aliases.insert(name.clone(), Rc::new(Hole::Text.into()));
            }
        }
        for (name, function) in &theirs.functions {
            ours.is_opaque |= ours.functions.entry(name.clone()).or_insert_with(|| function.clone()) != function;
        }
        if ours.folder != theirs.folder {
            ours.folder = Rc::new(Hole::Text.into());
        }
        if theirs.failed_cd.is_none() {
            ours.failed_cd = None;
        }
        if ours.environment != theirs.environment {
            ours.environment = Environment::Unknown;
        }
        ours.changes_made.retain(|change| theirs.changes_made.contains(change));
        ours.is_opaque |= theirs.is_opaque;
    }
}

/// The variable's name that `text` starts with, which may be empty, and the rest.
pub fn split_name(text: &Text) -> (&str, &Text) {
    let start = text.known_start();
    let name = start.get(..name_length(start)).unwrap_or_default();
    (name, text.strip_prefix(name).unwrap_or(text))
}
