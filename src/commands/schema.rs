//! `pepc schema`.

use clap::ValueEnum;
use schemars::schema_for;
use serde_json::Value;

use super::status::Status;
use crate::host::{Failure, terminal};
use crate::{audit, client, compile, fleet, report, table};

/// Print the JSON Schema of a file or an output
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pepc schema managed-settings > settings.schema.json      For an editor
  pepc schema audit                                        For a log pipeline")]
pub struct Args {
    name: Name,
}

#[derive(Clone, Copy, ValueEnum)]
enum Name {
    /// pep-table.json
    #[value(alias = "pep-table")]
    Table,
    /// pepc.toml
    #[value(alias = "pepc.toml")]
    Config,
    /// One line of the decision log
    Audit,
    /// The client's managed-settings.json
    #[value(alias = "settings")]
    ManagedSettings,
    /// `pepc check --format json`
    Check,
    /// One line of `pepc explain --format json`
    Explain,
    /// `pepc diff --format json`
    Diff,
    /// `pepc test --format json`
    Test,
    /// `pepc show --format json`
    Show,
    /// `pepc report --format json`
    Report,
    /// `pepc doctor --format json`
    Doctor,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let schema: Value = match args.name {
        Name::Table => schema_for!(table::Table).into(),
        Name::Config => schema_for!(compile::config::Config).into(),
        Name::Audit => schema_for!(audit::Record<'_>).into(),
        Name::ManagedSettings => client::settings::json_schema(),
        Name::Check => schema_for!(report::Findings).into(),
        Name::Explain => schema_for!(report::explain::Explanation).into(),
        Name::Diff => schema_for!(report::diff::Report).into(),
        Name::Test => schema_for!(report::test_data::TestRun).into(),
        Name::Show => schema_for!(report::inventory::Inventory).into(),
        Name::Report => schema_for!(report::census::Census).into(),
        Name::Doctor => schema_for!(fleet::doctor::Report).into(),
    };
    terminal::print_data(&format!("{schema:#}\n"))?;
    Ok(Status::Success)
}
