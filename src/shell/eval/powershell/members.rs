//! Properties, methods, and the .NET calls that open files, start programs and run code.

use super::variables::environment;
use super::{as_path, cmd_text, processes};
use crate::pattern::{Hole, Text, TextBuf, text};
use crate::shell::Access;
use crate::shell::eval::state::{State, temporary_folder};
use crate::shell::eval::value::Value;
use crate::shell::eval::walk::Walker;
use crate::shell::syntax::powershell::Expression;

/// Types whose static methods only compute.
#[rustfmt::skip]
const PURE_TYPES: &[&str] = &[
    "math", "regex", "text.regularexpressions.regex", "string", "char", "int", "convert", "datetime", "datetimeoffset",
    "timespan", "guid", "io.path", "text.encoding", "text.utf8encoding", "uri", "array", "bitconverter", "version",
];
/// Methods that only compute, whatever they are called on.
#[rustfmt::skip]
const PURE_METHODS: &[&str] = &[
    "contains", "containskey", "endswith", "equals", "getbytes", "getenumerator", "getstring", "gettype", "indexof",
    "insert", "lastindexof", "match", "matches", "padleft", "padright", "replace", "split", "startswith", "substring",
    "tochararray", "tolower", "tostring", "toupper", "touniversaltime", "trim", "trimend", "trimstart", "add",
    "addrange", "append", "adddays", "addhours", "addminutes", "addseconds", "where", "foreach",
];

impl Walker<'_> {
    pub(super) fn member(
        &mut self,
        target: &Expression,
        name: &Expression,
        arguments: Option<&[Expression]>,
        state: &mut State,
    ) -> Value {
        let object = self.evaluate(target, state);
        let name = self.evaluate(name, state).joined(" ").to_lowercase();
        let Some(arguments) = arguments else { return property(&object, name.as_str().unwrap_or_default()) };
        let arguments: Vec<_> = arguments.iter().map(|argument| self.evaluate(argument, state).joined(" ")).collect();
        let Some(name) = name.as_str() else {
            self.doubt(|| "it calls a method that is only known when it runs".into());
            return Value::unknown();
        };
        if let Expression::Type(kind) = target {
            return self.static_call(kind, name, &arguments, state);
        }
        if matches!(name, "add" | "addrange" | "insert" | "append" | "remove" | "removeat" | "clear")
            && matches!(object, Value::Array(_))
        {
            self.store_in(target, Value::Array(vec![Hole::Words.into()]), state);
        }
        if !PURE_METHODS.contains(&name) {
            self.note_unlisted(format!(".{name}(…)"));
        }
        self.method(&object, name, &arguments, state)
    }

    /// `ForEach-Object FullName` and `ForEach-Object Delete $true`.
    pub(super) fn member_of_items(&mut self, name: &str, arguments: &[TextBuf], state: &State) -> Value {
        let items = Value::of(self.piped_items());
        if arguments.is_empty() && !matches!(name, "delete" | "kill") {
            property(&items, name)
        } else {
            self.method(&items, name, arguments, state)
        }
    }

    fn method(&mut self, object: &Value, name: &str, arguments: &[TextBuf], state: &State) -> Value {
        let each = |change: &dyn Fn(&Text) -> TextBuf| object.map(change);
        match (name, arguments) {
            ("tostring", []) => return object.clone(),
            ("trim", []) => {
                return each(&|text| {
                    text.trim_start_matches(char::is_whitespace).trim_end_matches(char::is_whitespace).into()
                });
            }
            ("tolower", []) => return each(&Text::to_lowercase),
            ("replace", [old, new])
                if old.is_exact()
                    && !old.is_empty()
                    && object.elements().iter().all(|text| text.is_exact())
                    && self.budget.spend(object.size() * new.len()).is_ok() =>
            {
                return each(&|text| text.replace(&**old, new));
            }
            ("split" | "where" | "foreach" | "tochararray", _) => return Value::Array(vec![Hole::Words.into()]),
            ("invokescript" | "newscriptblock" | "addscript", [code, ..]) => drop(self.powershell_code(code, state)),
            ("downloadstring" | "downloaddata" | "downloadfile" | "uploadstring" | "uploadfile", [url, rest @ ..]) => {
                self.note_host(url, None);
                if let Some(file) = rest.last()
                    && name.ends_with("file")
                {
                    self.open(file, if name == "downloadfile" { Access::Edit } else { Access::Read }, state);
                }
            }
            ("kill" | "terminate", _) => self.stop_processes(object.elements(), state),
            // Of `Scripting.FileSystemObject`.
            ("deletefolder" | "deletefile", [path, ..]) => self.delete(path, name == "deletefolder", state),
            // The rest are those of a file or a folder.
            ("delete", _) => object.elements().iter().for_each(|path| self.delete(path, !arguments.is_empty(), state)),
            ("opentext" | "openread", []) => {
                object.elements().iter().for_each(|path| self.open(path, Access::Read, state))
            }
            ("copyto" | "moveto", [target, ..]) => {
                object.elements().iter().for_each(|path| self.transfer(path, target, name == "moveto", state))
            }
            _ => {}
        }
        Value::unknown()
    }

    pub(super) fn static_call(&mut self, kind: &str, name: &str, arguments: &[TextBuf], state: &mut State) -> Value {
        let kind = kind.strip_prefix("system.").unwrap_or(kind);
        let reads = name.starts_with("read") || matches!(name, "openread" | "opentext");
        match (kind, name, arguments) {
            ("io.file" | "io.directory", "exists", _) => return Value::Scalar(Hole::Name.into()),
            ("io.file", _, [path, ..]) if reads => self.open(path, Access::Read, state),
            ("io.file" | "io.directory", "copy" | "move" | "replace", [from, to, ..]) => {
                self.transfer(from, to, name != "copy", state)
            }
            ("io.file" | "io.directory", "delete", [path, rest @ ..]) => self.delete(path, !rest.is_empty(), state),
            ("microsoft.visualbasic.fileio.filesystem", "deletedirectory" | "deletefile", [path, ..]) => {
                self.delete(path, name == "deletedirectory", state)
            }
            ("io.file" | "io.directory", _, [path, ..]) if name.starts_with("get") || name.starts_with("enumerate") => {
                self.note_access(&as_path(path), Access::Look, false, None, state);
            }
            ("io.file" | "io.directory", _, [path, ..]) | ("io.streamwriter" | "io.filestream", "new", [path, ..]) => {
                self.open(path, Access::Edit, state)
            }
            ("io.streamreader", "new", [path, ..]) => self.open(path, Access::Read, state),
            ("io.fileinfo" | "io.directoryinfo", "new", [path]) | ("io.path", "getfullpath", [path]) => {
                return Value::Scalar(state.locate(&as_path(path)));
            }
            ("io.path", "combine" | "join", _) => return Value::Scalar(Text::join(arguments, "/")),
            ("io.path", "gettemppath" | "gettempfilename", _) => return Value::Scalar(temporary_folder().into()),
            ("guid", "newguid", _) => return Value::Scalar(Hole::Name.into()),
            ("environment", "getenvironmentvariable", [name, ..]) if let Some(name) = name.as_str() => {
                return Value::Scalar(environment(name, state).into());
            }
            ("environment", "expandenvironmentvariables", [text]) => {
                return Value::Scalar(cmd_text::with_variables(text, state));
            }
            ("environment", "getfolderpath", [folder]) => return Value::Scalar(special_folder(folder, state)),
            ("scriptblock" | "management.automation.scriptblock", "create", [code]) => {
                drop(self.powershell_code(code, state))
            }
            ("diagnostics.process", "start", [program, rest @ ..]) => {
                self.note_unlisted(format!("[{kind}]::{name}(…)"));
                self.start_process(program, &Text::join(rest, " "), state.clone());
            }
            _ if PURE_TYPES.contains(&kind) => {}
            _ => self.note_unlisted(format!("[{kind}]::{name}(…)")),
        }
        Value::unknown()
    }

    /// No rule on a command speaks for a .NET call, so it is judged as a redirection is.
    pub(super) fn open(&mut self, path: &Text, access: Access, state: &State) {
        self.note_access(&as_path(path), access, false, None, state);
        self.note_redirection(&as_path(path), access, state);
    }

    fn transfer(&mut self, from: &Text, to: &Text, moves: bool, state: &State) {
        self.open(from, if moves { Access::Edit } else { Access::Read }, state);
        self.open(to, Access::Edit, state);
    }

    fn delete(&mut self, path: &Text, is_tree: bool, state: &State) {
        self.open(path, Access::Edit, state);
        // A tree goes file by file when `Get-ChildItem -Recurse` names them.
        if is_tree || path.contains(Text::ANY_DEPTH) {
            self.note_access(&as_path(path), Access::Edit, is_tree, None, state);
            self.note_removal(&as_path(path), None, state);
        }
    }
}

fn property(object: &Value, name: &str) -> Value {
    if object.elements().iter().any(|item| processes::name_of(item).is_some()) {
        match name {
            "id" | "processid" => return object.clone(),
            "path" | "source" => return Value::unknown(),
            _ => {}
        }
    }
    match name {
        "fullname" | "path" | "pspath" | "providerpath" | "source" => object.clone(),
        name if name.starts_with("currentuser") || name.starts_with("allusers") => object.clone(),
        "name" => object.map(|path| {
            if path.contains('/') { path.after_last('/').replace(Hole::Star, Hole::Name) } else { Hole::Text.into() }
        }),
        "count" | "length" | "id" | "processid" | "owningprocess" | "exitcode" | "linenumber" => {
            Value::Scalar(Hole::Name.into())
        }
        _ => Value::unknown(),
    }
}

fn special_folder(name: &Text, state: &State) -> TextBuf {
    match name.to_ascii_lowercase().as_str() {
        Some("userprofile") => Hole::Home.into(),
        Some("applicationdata") => environment("APPDATA", state).into(),
        Some("localapplicationdata") => environment("LOCALAPPDATA", state).into(),
        Some("mydocuments") => text![Hole::Home, "/Documents"],
        Some("desktop") => text![Hole::Home, "/Desktop"],
        _ => Hole::Text.into(),
    }
}
