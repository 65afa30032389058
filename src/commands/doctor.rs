//! `pepc doctor`.

use std::path::PathBuf;

use super::status::Status;
use crate::fleet::Root;
use crate::fleet::doctor::{self, Report};
use crate::host::Failure;
use crate::host::terminal::{self, BAD, FAINT, GOOD, STRONG};
use crate::source::printable;
use crate::source::secrecy;
use crate::table::Mode;

/// Confirm that a policy is in force on this machine, or say why not
#[derive(clap::Args)]
#[command(after_help = "\
It looks at each source of managed settings, the installed files and the client's version. It also
sends the hook a call that must be denied. It changes nothing.

Examples:
  pepc doctor                      Is a policy in force here?
  pepc doctor --against out        Is it the latest build of its profile?
  pepc doctor --format json        For a device inventory
  pepc doctor --root /mnt/image    Examine an image before it ships

Exit codes: 0 healthy, 1 a fault, 2 a wrong call.")]
pub struct Args {
    /// Examine the machine laid out under this folder; its owner stands for root
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// The built folder that should be in force, such as out/default/linux; or out, for the machine's own profile
    #[arg(long, value_name = "DIR")]
    against: Option<PathBuf>,
    /// The client whose version to judge [default: `claude` on the PATH]
    #[arg(long, value_name = "PATH")]
    client: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Human,
    Json,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let report = doctor::run(&Root::new(args.root.as_deref())?, args.against.as_deref(), args.client.as_deref())?;
    match args.format {
        Format::Human => terminal::print(&human(&report))?,
        Format::Json => {
            let mut json = serde_json::json!(report);
            secrecy::conceal_strings(&mut json);
            terminal::print_data(&format!("{json:#}\n"))?;
        }
    }
    Ok(Status::failed_if(!report.healthy))
}

fn human(report: &Report) -> String {
    let mut facts: Vec<(&str, String)> = Vec::new();
    for source in &report.sources {
        facts.push(("Source", format!("{} ({})", source.location, source.standing.to_string().replace('-', " "))));
        facts.extend(source.drop_ins.iter().map(|drop_in| ("Drop-in", drop_in.clone())));
    }
    if let Some((profile, digest)) = report.profile.as_ref().zip(report.digest.as_ref()) {
        facts.push(("Policy", format!("`{profile}` for {}, {digest}", report.platform)));
    }
    facts.extend(report.canary.iter().map(|canary| ("Canary", format!("{}: {}", canary.call, canary.answer))));
    facts.extend(report.client.iter().map(|client| ("Client", format!("{} at {}", client.version, client.path))));
    let mut text: String =
        facts.iter().map(|(name, fact)| format!("{STRONG}{name:<8}{STRONG:#} {}\n", printable(fact))).collect();

    for fault in &report.faults {
        let (location, message) = (printable(&fault.location), printable(&fault.message));
        text += &format!("\n{BAD}{}{BAD:#}: {STRONG}{location}{STRONG:#}: {message}\n", fault.code);
        text += &format!("  {}\n  Next: {}\n", fault.consequence, fault.next_step);
    }
    text += "\nCannot see:\n";
    text.extend(report.unseen.iter().map(|unseen| format!("  {FAINT}{}{FAINT:#}\n", printable(unseen))));
    text + &match report.faults.len() {
        0 if report.mode == Some(Mode::Monitor) => {
            format!("\n{GOOD}Healthy{GOOD:#}, in monitor mode: the rules are recorded, not enforced.\n")
        }
        0 => format!("\n{GOOD}Healthy{GOOD:#}: the policy is in force.\n"),
        1 => format!("\n{BAD}1 fault{BAD:#}.\n"),
        count => format!("\n{BAD}{count} faults{BAD:#}.\n"),
    }
}
