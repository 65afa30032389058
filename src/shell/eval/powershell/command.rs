//! One command: its words, and the function, alias, script, cmdlet or program that the first one names.

use std::rc::Rc;
use std::slice;

use super::{as_path, filters};
use crate::pattern::{Text, TextBuf, text};
use crate::shell::cmdlet::cmdlet_of;
use crate::shell::eval::state::{Function, State};
use crate::shell::eval::states::Exits;
use crate::shell::eval::walk::Walker;
use crate::shell::eval::words::with_wildcards;
use crate::shell::syntax::Node;
use crate::shell::syntax::powershell::{Expression, Word};
use crate::shell::{WrittenCommand, is_absolute, program_of};

/// Cmdlets that need no rule: they only move about, print, or shape what the pipeline holds.
#[rustfmt::skip]
const INERT: &[&str] = &[
    "set-location", "push-location", "pop-location", "get-location", "write-output", "write-host", "out-null", "out-
    string", "join-path", "split-path", "select-object", "where-object",
];

impl Walker<'_> {
    pub(super) fn command(&mut self, written: &[Word], mut state: State) -> Exits {
        let Some((first, rest)) = written.split_first() else { return Exits::either(state) };
        if let Expression::Block(body) = &first.value {
            let arguments = self.arguments(rest, true, &mut state);
            return self.call_block(body, &arguments, state);
        }
        let name = match &first.value {
            Expression::Variable(name) if state.function(&text!["$", name]).is_some() => text!["$", name],
            // PowerShell also looks a name up without the blanks at its end.
            program => self.evaluate(program, &mut state).joined(" ").trim_end_matches(char::is_whitespace).into(),
        };
        let cmdlet = if state.function(&name.to_lowercase()).is_some() { None } else { cmdlet_named(&name) };
        if cmdlet.as_deref() == Some("where-object") {
            let kept = filters::narrowed(&self.piped_items(), filters::passed_names(rest));
            let (exits, _) = self.capture(|walker| walker.named_command(name, cmdlet, written, state));
            self.print_items(&kept);
            return exits;
        }
        self.named_command(name, cmdlet, written, state)
    }

    fn named_command(&mut self, name: TextBuf, cmdlet: Option<String>, written: &[Word], mut state: State) -> Exits {
        let rest = written.get(1..).unwrap_or_default();
        let function = state.function(&name.to_lowercase());
        let blocks: Vec<_> = rest
            .iter()
            .filter_map(|word| if let Expression::Block(body) = &word.value { Some(body) } else { None })
            .collect();
        if matches!(cmdlet.as_deref(), Some("foreach-object" | "where-object")) && blocks.len() == rest.len() {
            self.note_written_words(written, true);
            self.note_command(&[name], &state);
            return self.run_on_items(&blocks, state);
        }
        let arguments = if function.is_some() {
            rest.iter().flat_map(|word| self.function_argument(word, &mut state)).collect()
        } else {
            self.arguments(rest, cmdlet.is_some(), &mut state)
        };
        self.note_written_words(
            written,
            function.is_some() || cmdlet.is_some_and(|name| INERT.contains(&name.as_str())),
        );
        match function {
            Some(function) => self.call(&function, &[vec![name.to_lowercase()], arguments].concat(), state),
            None => self.run_words([vec![name], arguments].concat(), state),
        }
    }

    /// Runs a command whose words are worked out.
    pub(super) fn run_words(&mut self, mut words: Vec<TextBuf>, state: State) -> Exits {
        let Some(name) = words.first_mut() else { return Exits::either(state) };
        if let Some(alias) = name.to_lowercase().as_str().and_then(|name| state.alias(name)) {
            *name = alias.into();
        }
        *name = as_path(name);
        if let Some(cmdlet) = cmdlet_named(name) {
            return self.cmdlet(&cmdlet, &words, state);
        }
        if program_of(name) == *"taskkill" {
            self.stop_processes(words.get(1..).unwrap_or_default(), &state);
            return self.launch(&words, state);
        }
        if name.to_ascii_lowercase().ends_with(".ps1")
            && let Some(script) = self.content(name, &state)
        {
            let mut inner = state.clone();
            inner.set_array("@", words.get(1..).unwrap_or_default());
            self.note_command(&words, &state);
            // A script that runs itself is followed once.
            self.stored.retain(|_, content| !Rc::ptr_eq(content, &script));
            self.powershell_code(&script, &inner);
            return Exits::either(state);
        }
        self.launch(&words, state)
    }

    /// A block is handed over as its text. That also names it, so that the function can run it with `&`.
    fn function_argument(&mut self, word: &Word, state: &mut State) -> Vec<TextBuf> {
        let values = self.arguments(slice::from_ref(word), false, state);
        let Expression::Block(body) = &word.value else { return values };
        let written = self.mask.restore(&word.written).into_owned();
        let Some(name) = written.as_str().map(str::to_lowercase) else { return values };
        state.define(&name, Some(Function { body: body.clone(), mask: self.mask }));
        vec![written]
    }

    fn arguments(&mut self, words: &[Word], is_for_cmdlet: bool, state: &mut State) -> Vec<TextBuf> {
        let mut arguments: Vec<TextBuf> = Vec::new();
        // To a cmdlet, a quoted `'-f'` is no parameter. Such operands go last, after a `--`.
        let mut dashed = Vec::new();
        for word in words {
            let parameter =
                arguments.last().filter(|last| is_for_cmdlet && last.starts_with('-') && !last.contains(':')).cloned();
            let is_splat = matches!(word.value, Expression::Splat(_));
            let is_operand = is_for_cmdlet && !is_splat && parameter.is_none() && !is_parameter(&word.value);
            for (at, item) in self.evaluate(&word.value, state).elements().iter().enumerate() {
                // `-Path a, b` is read as `-Path a -Path b`.
                if at > 0 && !is_splat {
                    arguments.extend(parameter.clone());
                }
                // A cmdlet expands wildcards itself, even in quotes. Only a path has its backslashes turned.
                let is_path = !item.contains([' ', '\n']) || is_absolute(item) || item.starts_with(['.', '~']);
                let is_moved = is_operand && (item.starts_with('-') || at > 0 && !dashed.is_empty());
                let list = if is_moved { &mut dashed } else { &mut arguments };
                list.push(if !is_path {
                    item.clone()
                } else if is_for_cmdlet || matches!(word.value, Expression::Bare(_)) {
                    with_wildcards(&as_path(item), state)
                } else {
                    as_path(item)
                });
            }
        }
        if dashed.is_empty() { arguments } else { [arguments, vec!["--".into()], dashed].concat() }
    }

    fn note_written_words(&mut self, words: &[Word], is_inert: bool) {
        self.note_written(words.iter().map(|word| word.written.as_str()), is_inert, true);
    }

    /// For what acts and is no command, so that only a rule on the whole tool allows it.
    pub(super) fn note_unlisted(&mut self, what: String) {
        if self.is_surface {
            self.found.written.push(WrittenCommand { words: vec![what], is_inert: false, command: None });
        }
    }

    /// `ForEach-Object { … }` and `Where-Object { … }`.
    fn run_on_items(&mut self, blocks: &[&Rc<Node>], mut state: State) -> Exits {
        let (items, input) = (self.piped_items(), self.input.take());
        for block in blocks {
            let exits = self.for_each("_", items.clone(), block, state.clone());
            state = exits.all().into_one().unwrap_or(state);
        }
        self.input = input;
        Exits::either(state)
    }
}

fn is_parameter(word: &Expression) -> bool {
    match word {
        Expression::Bare(text) => text.starts_with('-'),
        Expression::Joined(pieces) => pieces.first().is_some_and(is_parameter),
        _ => false,
    }
}

/// Also behind a module's name, as in `Microsoft.PowerShell.Management\Remove-Item`.
fn cmdlet_named(name: &Text) -> Option<String> {
    let name = name.as_str()?;
    match name.split_once(['/', '\\']) {
        Some((module, name)) if !module.is_empty() && !module.starts_with('.') && name.contains('-') => cmdlet_of(name),
        _ => cmdlet_of(name),
    }
}
