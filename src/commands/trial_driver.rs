//! `pepc trial-driver`.

use std::ffi::OsString;

use super::status::Status;
use crate::fleet::trial::{driver, mcp_stub};
use crate::host::Failure;

/// The half of `pepc test --client` that runs inside its sandbox.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    part: Part,
}

#[derive(clap::Subcommand)]
enum Part {
    /// Play the user and the model.
    Drive,
    /// Be an MCP server with these tools.
    Mcp { tools: Vec<String> },
    /// Stand in for a shell or another program, by way of a `#!` line, and do nothing.
    #[command(external_subcommand)]
    StandIn(#[expect(dead_code, reason = "a stand-in ignores its arguments")] Vec<OsString>),
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let result = match args.part {
        Part::Drive => driver::drive(),
        Part::Mcp { tools } => mcp_stub::serve(&tools),
        Part::StandIn(_) => Ok(()),
    };
    result.map(|()| Status::Success).map_err(|error| Failure::Usage(error.to_string()))
}
