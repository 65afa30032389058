//! `pepc explain`.

use std::path::{Path, PathBuf};

use super::arguments::path_or_profile;
use super::status::Status;
use crate::client::settings::Scope;
use crate::client::wire::Input;
use crate::client::{Platform, ToolCall};
use crate::decide::{effective_policy, with_facts};
use crate::host::files::Disk;
use crate::host::terminal::{self, FAINT};
use crate::host::{Failure, Shown};
use crate::pattern::drive;
use crate::pep::context;
use crate::source::printable;
use crate::table::Fact;
use crate::workspace::explain::{self, CreditedPolicy, Depth};
use crate::workspace::project::{Layers, Project};
use crate::workspace::repo::Repo;

/// Show whether a call would be stopped, and why
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("call").required(true)), after_help = "\
POLICY is a profile, a settings file, a project's folder, a built or installed folder, a
pep-table.json, or REF:PATH. The project is $CLAUDE_PROJECT_DIR, or else the working folder.
Nothing is run, and the exit code is 0 whatever the verdict.

Examples:
  pepc explain --run 'kubectl apply -f x.yaml'    Why was that stopped on this machine?
  pepc explain sre --run 'git push -uf'           Would the profile `sre` stop it?
  pepc explain sre --run 'git commit' --given branch=main
  pepc explain . --user --managed --read .env     This project, with all the settings that apply
  pepc explain sre --tool mcp__github__merge_pull_request")]
pub struct Args {
    /// What judges the call [default: the policy repo around this folder, or else the installed policy]
    #[arg(value_parser = path_or_profile())]
    policy: Option<PathBuf>,
    /// A shell line. It is only read, never run
    #[arg(long, group = "call", value_name = "CMD", allow_hyphen_values = true)]
    run: Option<String>,
    /// A file to read
    #[arg(long, group = "call", value_name = "PATH")]
    read: Option<String>,
    /// A file to write or edit
    #[arg(long, group = "call", value_name = "PATH")]
    edit: Option<String>,
    /// A web address
    #[arg(long, group = "call", value_name = "URL")]
    fetch: Option<String>,
    /// Any other tool, such as WebSearch or mcp__github__get_issue
    #[arg(long, group = "call", value_name = "NAME")]
    tool: Option<String>,
    /// Hook events, one a line; `-` is standard input
    #[arg(long, group = "call", value_name = "FILE")]
    events: Option<PathBuf>,
    /// The input of --tool, as a JSON object
    #[arg(long, value_name = "JSON", value_parser = json_object)]
    #[arg(conflicts_with_all = ["run", "read", "edit", "fetch", "events"])]
    input: Option<serde_json::Value>,
    /// The working folder, for a call or an event that has none [default: the project's, or the current one]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// A fact for `when` and `unless`, such as branch=main or env.AWS_PROFILE=prod [default: this machine's]
    #[arg(long, value_name = "FACT=VALUE", value_parser = fact)]
    given: Vec<(Fact, String)>,
    /// Which build of a profile to use: linux, macos, windows or console [default: this machine's]
    #[arg(long, hide_possible_values = true)]
    platform: Option<Platform>,
    /// Whose settings a JSON file holds: managed, project or user [default: what its path shows, or managed]
    #[arg(long, hide_possible_values = true)]
    scope: Option<Scope>,
    #[command(flatten)]
    layers: Layers,
    /// With --events, explain each one in full
    #[arg(long, short)]
    verbose: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let named = match &args.policy {
        Some(path) => path.clone(),
        None if args.layers.are_wanted() => ".".into(),
        None => nearest_policy()?,
    };
    let (platform, project) = (args.platform.unwrap_or(Platform::HOST), explain::project_folder(&named, &args.layers)?);
    let mut policy = match &project {
        Some(folder) => CreditedPolicy::new(Project::load(folder, &args.layers, platform)?.merged()),
        None => explain::load(&named, platform, args.scope)?,
    };
    let cwd = working_folder(args.cwd.as_deref().or(project.as_deref().and_then(Path::parent)))?;
    context::local(Some(&cwd), |place| policy.loaded.effective.resolve_links(place));
    let depth = if args.events.is_none() || args.verbose { Depth::Full } else { Depth::Verdict };
    let mut output = String::new();
    let mut add = |input: &Input| {
        let mut explanation = context::local(Some(input.cwd().unwrap_or(&cwd)), |context| {
            with_facts(&args.given, context, |context| explain::explain(&policy, input, context, depth))
        });
        explanation.conceal_input();
        output += &match (args.format, depth) {
            (Format::Json, _) => explanation.json(),
            (Format::Human, Depth::Verdict) => explanation.line(),
            (Format::Human, Depth::Full) if output.is_empty() => explanation.human(),
            (Format::Human, Depth::Full) => format!("\n{}", explanation.human()),
        };
    };
    match &args.events {
        Some(path) => explain::each_event(path, add)?,
        None => {
            add(&effective_policy::event_for(&args.call(), &cwd).map_err(|cause| Failure::Usage(cause.to_string()))?)
        }
    }
    match args.format {
        Format::Json => terminal::print_data(&output)?,
        Format::Human => terminal::print(&output)?,
    }
    Ok(Status::Success)
}

impl Args {
    fn call(&self) -> ToolCall {
        match self {
            Self { run: Some(line), .. } => ToolCall::run(line),
            Self { read: Some(path), .. } => ToolCall::read(path),
            Self { edit: Some(path), .. } => ToolCall::edit(path),
            Self { fetch: Some(url), .. } => ToolCall::fetch(url),
            Self { tool, input, .. } => {
                ToolCall::new(tool.clone().unwrap_or_default(), input.clone().unwrap_or(serde_json::json!({})))
            }
        }
    }
}

/// The one profile of the repo around the current folder, or else what is installed on this machine.
fn nearest_policy() -> Result<PathBuf, Failure> {
    let path = match Repo::around(&Disk, Path::new(""))? {
        Some(repo) => match &repo.profiles(&Disk)?[..] {
            [only] => only.clone(),
            // Loading a folder lists the profiles to choose from.
            _ => return Ok(repo.policies()),
        },
        None => {
            Platform::HOST.settings_folder().map(PathBuf::from).filter(|folder| folder.exists()).ok_or_else(|| {
                Failure::Usage(
                    "there is no policy repo here, and no policy is installed\nName a profile or a settings file."
                        .into(),
                )
            })?
        }
    };
    terminal::warn(&format!("{FAINT}Judged by {}{FAINT:#}\n", printable(&path.shown())));
    Ok(path)
}

fn working_folder(given: Option<&Path>) -> Result<String, Failure> {
    // It may be another system's folder, such as `C:\src` on Linux.
    if let Some(folder) = given.and_then(Path::to_str)
        && (drive::is_rooted(folder) || cfg!(windows) && folder.starts_with('/'))
    {
        return Ok(folder.into());
    }
    let folder = &Path::new(".").join(given.unwrap_or(Path::new("."))).components().collect::<PathBuf>();
    Ok(std::path::absolute(folder).map_err(Failure::io("find", folder))?.shown())
}

fn json_object(text: &str) -> Result<serde_json::Value, serde_json::Error> {
    serde_json::from_str(text).map(serde_json::Value::Object)
}

fn fact(text: &str) -> Result<(Fact, String), &'static str> {
    const FORMS: &str = "write branch=, remote=, file=, env.NAME=, kube-context=, agent=, mode= or user=, then the value; \
                         a tool's input goes in --input";
    let (name, value) = text.split_once('=').ok_or(FORMS)?;
    match (name.strip_prefix("env"), value.split_once('=')) {
        (Some(""), Some((variable, value))) => Ok((Fact::Env(variable.into()), value.into())),
        (Some(rest), _) if let Some(variable) = rest.strip_prefix(['.', ':', ' ']) => {
            Ok((Fact::Env(variable.into()), value.into()))
        }
        _ => Ok((serde_json::from_value(name.into()).map_err(|_| FORMS)?, value.into())),
    }
}
