//! `pepc init`.

use std::path::PathBuf;

use super::status::Status;
use crate::host::terminal::{self, GOOD};
use crate::host::transaction::{FILE_MODE, Transaction};
use crate::host::{Failure, Shown};
use crate::source::printable;

fn templates(is_allowlist: bool) -> [(&'static str, &'static str); 3] {
    let profile = if is_allowlist { include_str!("allowlist.kdl") } else { include_str!("default.kdl") };
    [
        ("policies/default.kdl", profile),
        ("pepc.toml", include_str!("pepc.toml")),
        (".github/workflows/policy.yml", include_str!("workflow.yml")),
    ]
}

/// Git must not change line ends in the output, or `build --check` would fail on Windows. A review folds it away.
const ATTRIBUTES: (&str, &str) = (".gitattributes", "out/** -text linguist-generated\n");

/// Start a policy repo, with tests and a CI workflow
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pepc init fleet && cd fleet && pepc build
  pepc init                               Add the files to this folder
  pepc init --allowlist                   Start from default=deny")]
pub struct Args {
    /// The folder, made if it is missing [default: this one]
    dir: Option<PathBuf>,
    /// Deny whatever the policy does not list. Without this, it only stops known accidents.
    #[arg(long)]
    allowlist: bool,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let root = args.dir.clone().unwrap_or_default();
    let is_taken = |name: &str| root.join(name).symlink_metadata().is_ok();
    if let Some((name, _)) = templates(args.allowlist).iter().find(|(name, _)| is_taken(name)) {
        return Err(Failure::Usage(format!(
            "{} already exists, so nothing was written\nName a new folder.",
            root.join(name).shown()
        )));
    }
    let mut transaction = Transaction::new();
    let mut report = String::new();
    for (name, text) in
        templates(args.allowlist).into_iter().chain(Some(ATTRIBUTES).filter(|(name, _)| !is_taken(name)))
    {
        let text = text.replace("{version}", env!("CARGO_PKG_VERSION"));
        transaction.write(&root.join(name), text.as_bytes(), FILE_MODE)?;
        report += &format!("{GOOD}created{GOOD:#} {}\n", printable(&root.join(name).shown()));
    }
    if is_taken(ATTRIBUTES.0) {
        report += &format!("add this line to your {}: {}", ATTRIBUTES.0, ATTRIBUTES.1);
    }
    transaction.commit()?;
    let there = args.dir.map(|dir| format!(" in {}", printable(&dir.to_string_lossy()))).unwrap_or_default();
    terminal::print(&format!(
        "{report}\nNext, edit policies/default.kdl and run `pepc build`{there}.\n\
         For CI, set the GitHub variable PEPC_REPOSITORY to the URL of the repo that releases pepc.\n"
    ))?;
    Ok(Status::Success)
}
