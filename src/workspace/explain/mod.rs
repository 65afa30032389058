//! Why one policy gives a call its verdict.

mod credits;
mod events;
mod losing_rules;
mod verdict;

use std::path::Path;

pub use credits::CreditedPolicy;
pub use events::each_event;
pub use verdict::{Depth, explain};

use super::input::Input;
use super::selection::{Extent, Selection};
use crate::client::Platform;
use crate::client::settings::Scope;
use crate::host::settings::is_drop_in;
use crate::host::{Failure, Shown};
use crate::table;

/// The one policy that `argument` names. A settings file that is named itself is explained without its table,
/// which shows what the client's own rules do.
pub fn load(argument: &Path, platform: Platform, scope: Option<Scope>) -> Result<CreditedPolicy, Failure> {
    let mut selection = Selection::open(argument)?;
    let name = &selection.name;
    let names_settings = is_drop_in(argument) && !name.ends_with(table::FILE_NAME);
    match &mut selection.inputs[..] {
        [Input::Settings(files)]
            if selection.extent == Extent::OnePlatform && (names_settings || files.table.is_none()) =>
        {
            (files.scope, files.table) = (scope.unwrap_or(files.scope), None);
        }
        _ if scope.is_some_and(|scope| scope != Scope::Managed) => {
            return Err(Failure::Usage(format!("{name} is managed policy; --scope is for a settings file")));
        }
        [Input::Settings(_)] if selection.extent == Extent::OnePlatform => {}
        [Input::Profile(profile)] if selection.extent == Extent::OneProfile => {
            profile.config.platforms = vec![platform]
        }
        inputs => {
            let choice = |input: &Input| match input {
                Input::Profile(profile) => Some(format!("\n  {}", profile.path.shown())),
                Input::Settings(_) => Some(format!("\n  {}", input.path()?.parent()?.shown())),
            };
            let choices: String = inputs.iter().filter_map(choice).collect();
            return Err(Failure::Usage(format!("{name} is a folder of policies. Name one:{choices}")));
        }
    }
    Ok(CreditedPolicy::new(selection.load()?.remove(0)))
}
