//! `pepc explain`.

use std::path::{Path, PathBuf};

use super::status::Status;
use crate::client::settings::Scope;
use crate::client::wire::Input;
use crate::client::{Platform, ToolCall};
use crate::decide::{effective_policy, with_facts};
use crate::host::{Failure, terminal};
use crate::pep::context;
use crate::table::Fact;
use crate::workspace::explain::{self, CreditedPolicy, Depth};
use crate::workspace::project::{Layers, Project};

/// Show the verdict on a call, and its cause
///
/// The project's root is $CLAUDE_PROJECT_DIR, or else the working folder, and `~` is $HOME. The exit
/// code is 0 whatever the verdict.
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("call").required(true)), after_help = "\
Examples:
  pepc explain policies/default.kdl --run 'git -C api push -uf origin main'
  pepc explain policies/default.kdl --run 'git commit -m x' --given branch=main
  pepc explain . --user --managed --read .env    This project, with all the settings that apply
  pepc explain policies/default.kdl --tool mcp__github__merge_pull_request
  pepc explain /etc/claude-code --run 'kubectl apply -f x.yaml'    Why was it stopped on this machine?
  pepc explain policies/default.kdl --events calls.jsonl --format json")]
pub struct Args {
    /// A .kdl profile, a settings JSON file, a project's folder, a built or installed folder, a pep-table.json, or REF:PATH
    policy: PathBuf,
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
    /// Which build of a .kdl profile to use [default: this machine's]
    #[arg(long)]
    platform: Option<Platform>,
    /// Whose settings a JSON file holds [default: what its path shows, or managed]
    #[arg(long)]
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
    /// One object a line, for each call
    Json,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let (platform, project) =
        (args.platform.unwrap_or(Platform::HOST), explain::project_folder(&args.policy, &args.layers)?);
    let mut policy = match &project {
        Some(folder) => CreditedPolicy::new(Project::load(folder, &args.layers, platform)?.merged()),
        None => explain::load(&args.policy, platform, args.scope)?,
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

fn working_folder(given: Option<&Path>) -> Result<String, Failure> {
    let folder = &Path::new(".").join(given.unwrap_or(Path::new("."))).components().collect::<PathBuf>();
    Ok(std::path::absolute(folder).map_err(Failure::io("find", folder))?.to_string_lossy().into_owned())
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
