//! `pepc serve`.

use std::net::SocketAddr;
use std::path::PathBuf;

use super::status::Status;
use crate::host::Failure;
use crate::pep::serve::{self, Options, worker};

/// Answer hook events over HTTP, and keep a central log
#[derive(clap::Args)]
#[command(after_help = "\
A policy points here with `pep url=`. There is no TLS, so put a proxy in front. A changed table is
picked up without a restart.

Routes:
  POST /hook       Events. With several tables, POST /hook/PROFILE
  GET  /healthz    The tables in force
  GET  /metrics    For Prometheus

Examples:
  pepc serve --table out/default/linux/pep-table.json --listen 127.0.0.1:8787
  pepc serve --table pep-table.json --listen 0.0.0.0:8787 --token-file /run/secrets/pepc")]
pub struct Args {
    /// The decision table, a built pep-table.json; give one for each profile
    #[arg(long, value_name = "FILE", required = true)]
    table: Vec<PathBuf>,
    /// The address and port; any but a loopback address needs --token-file
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    listen: SocketAddr,
    /// The bearer tokens that callers may send, one a line, each perhaps after a name
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Where the decision log goes, in place of the policy's path; - is standard output
    #[arg(long, value_name = "FILE")]
    audit_log: Option<PathBuf>,
    /// Be one of a running server's worker processes
    #[arg(long, hide = true)]
    worker: bool,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let Args { table, listen, token_file, audit_log, worker } = args;
    if worker {
        return Ok(Status::failed_if(worker::run().is_err()));
    }
    let worker_arguments = std::env::args_os().skip(1).chain(["--worker".into()]).collect();
    serve::run(Options { tables: table, listen, token_file, audit_log, worker_arguments })?;
    Ok(Status::Success)
}

/// Names are not looked up: whether a token is needed must not depend on a resolver.
fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    let numeric = text.strip_prefix("localhost:").map_or_else(|| text.to_owned(), |port| format!("127.0.0.1:{port}"));
    numeric.parse().map_err(|_| "write an IP address and a port, such as 127.0.0.1:8787 or [::]:8787")
}
