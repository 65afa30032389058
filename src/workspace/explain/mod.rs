//! Why one policy gives a call its verdict.

mod credits;
mod events;
mod losing_rules;
mod verdict;

use std::path::{Path, PathBuf};

pub use credits::CreditedPolicy;
pub use events::each_event;
pub use verdict::{Depth, explain};

use super::input::Input;
use super::project::{self, Layers};
use super::selection::{Extent, Selection};
use crate::client::Platform;
use crate::client::settings::Scope;
use crate::host::settings::{CLIENT_FOLDER, is_drop_in};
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
        _ => {}
    }
    Ok(CreditedPolicy::new(selection.only_policy(platform)?))
}

/// The `.claude` folder of the project that `argument` names: a folder with settings and no policy of its own, or
/// with `layers` also a settings file.
pub fn project_folder(argument: &Path, layers: &Layers) -> Result<Option<PathBuf>, Failure> {
    match project::client_folder(argument) {
        None if layers.are_wanted() && argument.is_dir() => Ok(Some(argument.join(CLIENT_FOLDER))),
        None if layers.are_wanted() => {
            Err(Failure::Usage(format!("{} is no project, and --user and --managed are for one", argument.shown())))
        }
        Some(folder) if layers.are_wanted() || (argument.is_dir() && Selection::open(argument).is_err()) => {
            Ok(Some(folder))
        }
        _ => Ok(None),
    }
}
