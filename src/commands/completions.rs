//! `pepc completions`.

use super::Status;
use crate::host::Failure;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result<Status, Failure> {
    todo!()
}
