//! The cmdlets whose effect on the shell, or whose output, later commands depend on.

use super::{filters, processes};
use crate::pattern::{Hole, Text, TextBuf, text};
use crate::shell::eval::state::{State, temporary_folder};
use crate::shell::eval::states::Exits;
use crate::shell::eval::value::Value;
use crate::shell::eval::walk::Walker;
use crate::shell::eval::words::name_filter;
use crate::shell::programs::{Role, Switch};
use crate::shell::{Access, Arguments, is_absolute};

impl Walker<'_> {
    /// `name` is the cmdlet that the first of `given` is or stands for.
    pub(super) fn cmdlet(&mut self, name: &str, given: &[TextBuf], mut state: State) -> Exits {
        let Some((first, rest)) = given.split_first() else { return Exits::either(state) };
        if let Some((variable, others)) = output_variable(name, given) {
            let Ok(_level) = self.budget.descend() else { return Exits::either(state) };
            let (exits, printed) = self.capture(|walker| walker.cmdlet(name, &others, state));
            self.print(&printed);
            return exits.map(|state| state.set_value(&variable, Value::of(super::items(&printed))));
        }
        // Its capital tells the table that it is a cmdlet.
        let capitalised = name
            .split('-')
            .filter_map(|word| word.split_at_checked(1))
            .map(|(initial, others)| initial.to_uppercase() + others);
        let mut words = vec![Text::join(capitalised, "-")];
        words.extend(
            rest.iter().map(|word| if word.is_one_of(&["-rf", "-fr"]) { "-Recurse".into() } else { word.clone() }),
        );
        words.extend(self.piped_paths(&Arguments::of(&words)));
        if name == "stop-process" {
            words.extend(processes::as_arguments(&[rest, &self.piped_items()].concat()));
        }
        let alias = if first.to_lowercase() == *name { None } else { Some(self.note_command(given, &state)) };
        self.capture(|walker| match alias {
            Some(alias) => walker.wrap(alias, &words, state.clone()),
            None => walker.launch(&words, state.clone()),
        });
        let arguments = Arguments::of(&words);
        let values = |names: &[&str]| -> Vec<TextBuf> {
            let options =
                arguments.list.iter().filter(|it| it.option_name().is_some_and(|option| names.contains(&option)));
            options.filter_map(|option| option.value).map(Text::to_owned).collect()
        };
        let operands: Vec<TextBuf> = arguments.operand_values().map(Text::to_owned).collect();
        // The values of its first parameter, named or not, and then the other operands.
        let in_order = |names: &[&str]| [values(names), operands.clone()].concat();
        let paths = in_order(&["-path", "-literalpath", "-filepath"]);
        match (name, paths.as_slice()) {
            ("set-location" | "push-location" | "pop-location", _) => {
                let builtin = match name {
                    "set-location" => "cd",
                    "push-location" => "pushd",
                    _ => "popd",
                };
                return self.builtin(builtin, &paths, &state).unwrap_or_default();
            }
            ("invoke-expression", _) => {
                let code = Text::join([in_order(&["-command"]), self.piped_items()].concat(), "\n");
                return self.powershell_code(&code, &state);
            }
            ("start-process", [program, rest @ ..]) => {
                let mut child = state.child();
                values(&["-workingdirectory"]).iter().for_each(|folder| child.move_to(&state.locate(folder)));
                self.start_process(
                    program,
                    &Text::join([rest, &values(&["-argumentlist", "-args"])].concat(), " "),
                    child,
                );
            }
            ("set-alias" | "new-alias", _)
                if let [alias, target] = [in_order(&["-name"]), values(&["-value"])].concat().as_slice() =>
            {
                state.set_alias(&alias.to_lowercase(), target);
            }
            ("set-variable" | "new-variable", _) => {
                match [in_order(&["-name"]), values(&["-value"])].concat().split_first() {
                    Some((name, value)) if let Some(name) = name.as_str() => {
                        state.set_value(&name.to_lowercase(), Value::of(value.to_vec()))
                    }
                    _ => state.make_opaque(),
                }
            }
            ("set-content" | "add-content" | "out-file" | "new-item", [path, rest @ ..]) => {
                let path = Text::join([path].into_iter().chain(&values(&["-name"])), "/");
                if arguments.has(&["-name"]) {
                    self.note_access(&path, Access::Edit, false, None, &state);
                }
                let content =
                    Text::join([rest, &values(&["-value", "-inputobject"]), &self.piped_items()].concat(), "\n");
                self.store(state.locate(&path), &text![content, "\n"], true);
                if name == "new-item" {
                    self.print_items(&[state.locate(&path)]);
                }
            }
            // It is one item, however many lines it has.
            ("get-content", [path]) if arguments.has(&["-raw"]) && self.content(path, &state).is_none() => {
                self.print_items(&[text![Hole::Text, Hole::Name]])
            }
            ("get-process", _) if !arguments.has(&["-id"]) => {
                let names = in_order(&["-name", "-processname"]);
                self.print_items(&[processes::named(names.first().map_or(Hole::Star.as_text(), TextBuf::as_text))])
            }
            ("get-ciminstance" | "get-wmiobject", _) if processes::are_searched_by(rest) => {
                self.print_items(&[processes::named(Hole::Star.as_text())])
            }
            ("foreach-object", [member, rest @ ..]) if let Some(member) = member.to_lowercase().as_str() => {
                let value = self.member_of_items(member, rest, &state);
                self.print_items(value.elements())
            }
            ("new-object", _)
                if let [kind, rest @ ..] =
                    [in_order(&["-typename"]), values(&["-argumentlist"])].concat().as_slice()
                    && let Some(kind) = kind.to_lowercase().as_str() =>
            {
                let value = self.static_call(kind, "new", rest, &mut state);
                self.print_items(value.elements())
            }
            // A name alone is in the same folder.
            ("rename-item", [path, rest @ ..]) => {
                let folder = path.trim_end_matches('/').rsplit_once('/').map_or(Text::new("."), |(folder, _)| folder);
                for new in [rest, &values(&["-newname"])].concat().iter().filter(|new| new.is_exact()) {
                    self.note_access(&text![folder, "/", new.after_last('/')], Access::Edit, false, None, &state);
                }
            }
            ("get-command", [program]) => self.print_items(&[text!["/usr/bin/", program]]),
            ("get-content", [path]) => {
                self.print(self.content(path, &state).as_deref().map_or(Hole::Text.as_text(), TextBuf::as_text))
            }
            ("get-childitem", _) => {
                let filters = values(&["-filter", "-include"]);
                self.print_items(&children(&paths, &filters, arguments.has(&["-recurse", "-depth"]), &state));
            }
            ("get-item" | "resolve-path" | "convert-path", _) => {
                self.print_items(&paths.iter().map(|path| state.locate(path)).collect::<Vec<_>>())
            }
            ("get-location", _) => self.print_items(&[state.folder().into()]),
            ("join-path", _) => {
                self.print_items(&[Text::join([paths, values(&["-childpath", "-additionalchildpath"])].concat(), "/")])
            }
            ("split-path", [path]) if arguments.has(&["-leaf"]) => self.print_items(&[path.after_last('/').into()]),
            ("split-path", [path]) if let Some((folder, _)) = path.rsplit_once('/') => {
                self.print_items(&[folder.into()])
            }
            ("write-output", _) => {
                let items = rest.iter().filter(|word| *word != "--").cloned().chain(self.piped_items());
                self.print_items(&items.collect::<Vec<_>>())
            }
            ("select-object" | "sort-object" | "where-object" | "tee-object" | "out-string", _) => {
                self.print_items(&filters::narrowed(&self.piped_items(), None))
            }
            ("new-temporaryfile", _) => self.print_items(&[temporary_folder().into()]),
            ("get-date" | "get-random" | "new-guid" | "test-path", _) => self.print_items(&[Hole::Name.into()]),
            ("write-host" | "out-null" | "remove-item" | "copy-item" | "move-item" | "start-sleep", _) => {}
            _ => self.print(Hole::Text),
        }
        Exits::either(state)
    }

    /// `-Path` and a path, for each that the pipeline gives a cmdlet which is named none.
    fn piped_paths(&self, arguments: &Arguments<'_>) -> Vec<TextBuf> {
        let names_file = |role| arguments.has_role(role);
        let has_own = arguments.has(&["-path", "-literalpath"])
            || [Role::Read, Role::Write, Role::Look].into_iter().any(names_file);
        let items = match self.piped_items() {
            _ if has_own => Vec::new(),
            items if arguments.is_on(Switch::PipesPaths) => items,
            // It searches a file, and also any text that it is given.
            items if arguments.name == *"select-string" => items.into_iter().filter(|item| is_absolute(item)).collect(),
            _ => Vec::new(),
        };
        items.into_iter().flat_map(|item| ["-Path".into(), item.replace(Hole::Words, Hole::Text)]).collect()
    }

    /// Windows gives a program one line, which the program splits at blanks outside double quotes.
    pub(super) fn start_process(&mut self, program: &Text, line: &Text, state: State) {
        let words =
            [vec![super::as_path(program)], super::cmd_text::split(&line.replace(Hole::Text, Hole::Words))].concat();
        self.capture(|walker| walker.launch(&words, state));
    }
}

/// The variable that also gets a cmdlet's output, and the cmdlet's other words.
fn output_variable(cmdlet: &str, words: &[TextBuf]) -> Option<(String, Vec<TextBuf>)> {
    let names_one = |word: &TextBuf| {
        let name = word.to_ascii_lowercase();
        name.starts_with("-outv") || name == *"-ov" || cmdlet == "tee-object" && name.starts_with("-va")
    };
    let (before, [_, variable, after @ ..]) = words.split_at_checked(words.iter().position(names_one)?)? else {
        return None;
    };
    Some((variable.as_str()?.trim_start_matches('+').to_lowercase(), [before, after].concat()))
}

/// What `Get-ChildItem` finds, as paths with wildcards.
fn children(paths: &[TextBuf], filters: &[TextBuf], is_recursive: bool, state: &State) -> Vec<TextBuf> {
    let here = [TextBuf::from(".")];
    let mut found = Vec::new();
    for path in if paths.is_empty() { &here } else { paths } {
        let path = state.locate(path);
        // A last name with a wildcard is what is looked for. One with a dot may be a file.
        let (folder, names) = match path.rsplit_once('/') {
            Some((folder, name)) if filters.is_empty() && name.contains([Hole::Star, Hole::One]) => {
                (folder, vec![name.to_owned()])
            }
            Some((_, name)) if filters.is_empty() && name.contains('.') && !name.has_only('.') => {
                found.push(path.clone());
                (&*path, Vec::new())
            }
            _ => (&*path, filters.iter().map(|filter| name_filter(filter)).collect()),
        };
        let folder = if is_recursive { text![folder, "/", Text::ANY_DEPTH] } else { folder.into() };
        match names.as_slice() {
            [] if is_recursive => found.push(folder),
            [] => found.push(text![folder, "/", Hole::Star]),
            names => found.extend(names.iter().map(|name| text![folder, "/", name])),
        }
    }
    found
}
