//! `pepc lsp`.

use super::status::Status;
use crate::host::Failure;

/// Run the language server (an editor starts this)
#[derive(clap::Args)]
#[command(after_help = "\
It shows findings and failing tests as you type, in policies and settings files. It also repairs,
completes, explains and formats. It speaks on standard input and output.

Examples:
  pepc lsp    What to give your editor as the server's command")]
pub struct Args {
    /// Some editors pass this to every server
    #[arg(long = "stdio", hide = true)]
    _stdio: bool,
}

pub fn run(_: Args) -> Result<Status, Failure> {
    crate::lsp::serve().map_err(|cause| Failure::Usage(format!("the editor's connection failed: {cause}")))?;
    Ok(Status::Success)
}
