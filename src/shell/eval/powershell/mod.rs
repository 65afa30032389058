//! Follows PowerShell's statements. The control flow around them is the walk's own.
//!
//! An object is taken for its text, and a file for its path. What a pipeline passes on is those texts, one a line.

mod cmd;
mod cmd_loop;
mod cmd_text;
mod cmdlets;
mod command;
mod conversions;
mod expression;
mod filters;
mod members;
mod processes;
mod variables;

use std::mem;
use std::rc::Rc;

use super::state::{Function, State};
use super::states::{Exits, States};
use super::value::Value;
use super::walk::Walker;
use crate::pattern::{Hole, Text, TextBuf, text};
use crate::shell::syntax::Node;
use crate::shell::syntax::powershell::{Action, Expression, Stage, Statement};
use crate::shell::{Access, Dialect};

impl Walker<'_> {
    pub fn statement(&mut self, statement: &Statement, mut state: State) -> Exits {
        let outer = mem::replace(&mut self.dialect, Dialect::PowerShell);
        let exits = match statement {
            Statement::Pipeline(stages) => self.stages(stages, state),
            Statement::Assignment { target, operator, value } => {
                self.assignment(target, operator, value, &mut state);
                Exits::either(state)
            }
            Statement::ForEach { variable, items, body } => {
                let items = self.value_of(items, &mut state);
                self.for_each(variable, items.into_elements(), body, state)
            }
            Statement::Parameters(parameters) => {
                self.bind(parameters, &mut state);
                Exits::success(state)
            }
            Statement::Jump(value) => {
                let states = value
                    .iter()
                    .fold(States::from(state), |states, value| self.node(value, states.clone()).all().or(&states));
                states.iter().for_each(|state| self.jumped.add(state.clone()));
                Exits::either(states)
            }
        };
        self.dialect = outer;
        exits
    }

    /// `pwsh -Command …`
    pub fn powershell_program(&mut self, arguments: &[TextBuf], state: &State) {
        let abbreviates = |word: &Text, option: &str| {
            let name = word.strip_prefix(['-', '/']).map(|name| name.trim_start_matches('-').to_ascii_lowercase());
            name.is_some_and(|name| !name.is_empty() && Text::new(option).starts_with(&*name))
        };
        let (mut rest, child) = (arguments, state.child());
        while let [option, after @ ..] = rest
            && option.starts_with(['-', '/'])
            && option != "-"
            && option.count('/') <= 1
        {
            rest = after;
            if abbreviates(option, "command") || abbreviates(option, "commandwithargs") || abbreviates(option, "cwa") {
                break;
            } else if abbreviates(option, "encodedcommand") || abbreviates(option, "ec") {
                return self.doubt(|| "it runs an encoded command".into());
            } else if abbreviates(option, "file") && rest.first().is_some_and(|file| file != "-") {
                return drop(self.run_words(rest.to_vec(), child));
            }
            let valued =
                ["executionpolicy", "ep", "windowstyle", "workingdirectory", "wd", "outputformat", "inputformat"];
            if valued.iter().any(|name| abbreviates(option, name)) {
                rest = rest.get(1..).unwrap_or_default();
            }
        }
        let code = match Text::join(rest, " ") {
            code if code.is_one_of(&["", "-"]) => self.input.as_deref().cloned().unwrap_or_default(),
            code => code,
        };
        self.capture(|walker| walker.powershell_code(&code, &child));
        self.print(Hole::Text);
    }

    fn powershell_code(&mut self, code: &Text, state: &State) -> Exits {
        let outer = self.input.take();
        let exits = self.code_in(Dialect::PowerShell, code, state);
        self.input = outer;
        exits
    }

    fn stages(&mut self, stages: &[Stage], mut state: State) -> Exits {
        let Some((last, before)) = stages.split_last() else { return Exits::either(state) };
        let outer = self.input.take();
        for stage in before {
            let (exits, printed) = self.capture(|walker| walker.stage(stage, state.clone()));
            state = exits.all().into_one().unwrap_or(state);
            self.input = Some(Rc::new(printed));
        }
        let exits = self.stage(last, state);
        self.input = outer;
        exits
    }

    fn stage(&mut self, stage: &Stage, mut state: State) -> Exits {
        let mut files = Vec::new();
        for output in &stage.outputs {
            files.extend(self.evaluate(output, &mut state).elements().iter().map(|path| as_path(path)));
        }
        for file in &files {
            self.note_access(file, Access::Edit, false, None, &state);
            self.note_redirection(file, Access::Edit, &state);
        }
        let run = |walker: &mut Self, mut state: State| match &stage.action {
            Action::Command { words, .. } => walker.command(words, state),
            Action::Expression(expression) => {
                let value = walker.evaluate(expression, &mut state);
                walker.print_items(value.elements());
                Exits::either(state)
            }
        };
        let Some(file) = files.last().map(|file| state.locate(file)) else { return run(self, state) };
        let (exits, printed) = self.capture(|walker| run(walker, state));
        // It may be another stream that goes to the file.
        self.print(&printed);
        self.store(file, &printed, true);
        exits
    }

    /// What a statement gives, in `( … )` or after `=`.
    fn value_of(&mut self, node: &Node, state: &mut State) -> Value {
        if let Some(expression) = sole_expression(node) {
            return self.evaluate(expression, state);
        }
        let (exits, printed) = self.capture(|walker| walker.node(node, state.clone().into()));
        *state = exits.all().into_one().unwrap_or_else(|| state.clone());
        Value::of(items(&printed))
    }

    fn print_items(&mut self, items: &[TextBuf]) {
        items.iter().for_each(|item| self.print(text![item, "\n"]));
    }

    /// What the pipeline gives the command that is running.
    fn piped_items(&self) -> Vec<TextBuf> {
        self.input.as_deref().map(|input| items(input)).unwrap_or_default()
    }

    /// A block runs in a scope of its own after `&`, and in the caller's after `.`.
    fn call_block(&mut self, body: &Rc<Node>, arguments: &[TextBuf], mut state: State) -> Exits {
        let function = Function { body: body.clone(), mask: self.mask };
        let scoped = self.run_function(&function, &self.block_name(), arguments, state.clone());
        state.set_array("@", arguments);
        Exits::either(scoped.and(self.capture(|walker| walker.round(body, state.into())).0))
    }

    /// One that no running function has.
    fn block_name(&self) -> TextBuf {
        text!["{", self.calls.len().to_string(), "}"]
    }
}

/// Unknown output may be any number of lines.
fn items(printed: &Text) -> Vec<TextBuf> {
    printed
        .lines()
        .map(|line| if line.has_only(Hole::ARBITRARY) && !line.is_empty() { Hole::Words.into() } else { line.into() })
        .collect()
}

fn sole_expression(node: &Node) -> Option<&Expression> {
    match node {
        Node::Sequence(nodes) if let [node] = nodes.as_slice() => sole_expression(node),
        Node::PowerShell(statement) if let Statement::Pipeline(stages) = &**statement => match stages.as_slice() {
            [Stage { action: Action::Expression(expression), outputs }] if outputs.is_empty() => Some(expression),
            _ => None,
        },
        _ => None,
    }
}

/// A word that may be a path, with `/` for separators on every system.
fn as_path(word: &Text) -> TextBuf {
    let path = match word.split_once("::") {
        Some((provider, path)) if provider.to_ascii_lowercase().ends_with("filesystem") => path,
        _ => word,
    };
    let path = path.replace('\\', "/");
    if path == *"~" || path.starts_with("~/") { super::words::with_tilde(&path) } else { path }
}
