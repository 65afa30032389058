//! The settings that a path names, as a policy.

use std::path::Path;

use super::input::Input;
use super::selection::Selection;
use crate::client::settings::{Scope, voided_by};
use crate::compile::import;
use crate::host::Failure;
use crate::host::settings::Settings;
use crate::source::Diagnostic;

pub fn policy_text(argument: &Path, scope: Option<Scope>) -> Result<String, Failure> {
    let Selection { name, tree, inputs, .. } = Selection::open(argument)?;
    let [Input::Settings(files)] = &inputs[..] else {
        return Err(Failure::Usage(format!(
            "{name} is not one settings file\nName a JSON file, such as managed-settings.json."
        )));
    };
    let scope = scope.unwrap_or(files.scope);
    let settings = Settings::read(&files.paths, &|path| tree.read(path))?.merged()?;
    if let Some(setting) = voided_by(&settings, scope) {
        let message =
            format!("the client skips this whole file for a wrong value in `{setting}`, and a policy would enforce it");
        let start = settings.span.source.span(settings.span.start..settings.span.start + 1);
        return Err(Diagnostic::syntax(start, message, "repair what `pepc check` finds, then import it").into());
    }
    Ok(import::policy_text(&settings, scope)?)
}
