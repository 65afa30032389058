//! The commands that change a fact for those after them: the git branch, the remotes and the Kubernetes context.

use super::state::State;
use crate::pattern::{Hole, Text, TextBuf};
use crate::shell::{Arguments, Change, Changed};

/// Those that the rest of this file knows. Any other is passed over at once.
#[rustfmt::skip]
const PROGRAMS: &[&str] = &[
    "git", "gh", "glab", "kubectl", "oc", "kubectx", "aws", "gcloud", "az", "doctl", "eksctl", "kind", "minikube",
];

/// What this command changes if it succeeds.
pub fn change(arguments: &Arguments<'_>, state: &State) -> Option<Change> {
    let program = arguments.name.as_str()?;
    if !PROGRAMS.contains(&program) {
        return None;
    }
    let words: Vec<_> = arguments.list.iter().filter(|it| it.option.is_none()).filter_map(|it| it.value).collect();
    let names: Vec<_> = words.iter().map(|word| word.as_str().unwrap_or_default()).collect();
    let unknown = Hole::Text.as_text();
    // `-` is the one before.
    let last = words.last().copied().filter(|word| *word != "-" && !word.starts_with('@')).unwrap_or(unknown);
    let here = |what, value: &Text| Some(Change { what, folder: state.folder().into(), value: Some(value.into()) });
    let new_checkout = |folder: &Text, branch: &Text| {
        Some(Change { what: Changed::NewCheckout, folder: state.locate(folder), value: Some(branch.into()) })
    };
    match (program, names.as_slice()) {
        ("git", ["switch" | "checkout", ..]) => switch(arguments, &words, last, state),
        ("git", ["branch", _]) if arguments.has(&["-m", "-M", "--move"]) => here(Changed::Branch, last),
        ("git", ["rebase", _, _]) if !arguments.has(&["--onto"]) => here(Changed::Branch, last),
        ("git", ["stash", "branch", _]) => here(Changed::Branch, last),
        ("git", ["symbolic-ref", "HEAD", _]) => {
            here(Changed::Branch, last.strip_prefix("refs/heads/").unwrap_or(unknown))
        }
        ("gh" | "glab", ["pr" | "mr", "checkout", ..]) => here(Changed::Branch, unknown),
        // It leaves the branch that it deletes.
        ("gh", ["pr", "merge" | "close", ..]) if arguments.has(&["-d", "--delete-branch"]) => {
            here(Changed::Branch, unknown)
        }
        ("git", ["worktree", "add", _, ..]) => {
            let folder = words.get(2)?;
            let named = arguments.find(&["-b", "-B"]).and_then(|option| option.value).or(words.get(3).copied());
            new_checkout(folder, named.unwrap_or(folder.after_last('/')))
        }
        ("git", ["clone", _]) => new_checkout(last.after_last(['/', ':']).trim_end_matches(".git"), unknown),
        ("git", ["clone" | "init", .., _]) => new_checkout(last, unknown),
        ("git", ["init"]) => new_checkout(Text::new("."), unknown),
        ("git", ["remote", "add" | "set-url" | "remove" | "rm", ..]) => here(Changed::Remotes, unknown),
        (
            "kubectl" | "oc",
            ["config", "use-context" | "use", _] | ["config", "set", "current-context", _] | ["ctx", _],
        )
        | ("kubectx", [_]) => here(Changed::KubeContext, last),
        ("kubectx", [])
        | ("oc", ["login" | "project", ..])
        | ("kind" | "eksctl", ["create", "cluster", ..])
        | ("minikube", ["start", ..]) => here(Changed::KubeContext, unknown),
        ("aws" | "gcloud" | "az" | "doctl" | "eksctl", _)
            if names.iter().any(|name| {
                ["update-kubeconfig", "get-credentials", "write-kubeconfig", "kubeconfig"].contains(name)
            }) =>
        {
            here(Changed::KubeContext, unknown)
        }
        _ => None,
    }
}

/// `git switch` and `git checkout`. `words` start with that subcommand.
fn switch(arguments: &Arguments<'_>, words: &[&Text], last: &Text, state: &State) -> Option<Change> {
    let to = |what, value: Option<&Text>| {
        Some(Change { what, folder: state.folder().into(), value: value.map(TextBuf::from) })
    };
    let has = |options| {
        arguments
            .list
            .iter()
            .rfind(|it| !it.is_global && it.option.as_deref().is_some_and(|option| option.is_one_of(options)))
    };
    if let Some(created) = has(&["-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan"]) {
        return to(Changed::Branch, created.value);
    }
    let names_paths = has(&["-p", "--patch"]).is_some() || arguments.list.iter().any(|it| it.is_past_options);
    match words {
        _ if has(&["-d", "--detach"]).is_some() => to(Changed::Branch, None),
        [_, _] if has(&["-t", "--track"]).is_some() => {
            to(Changed::Branch, Some(last.split_once('/').map_or(last, |(_, name)| name)))
        }
        [command, _] if *command == "switch" => to(Changed::Branch, Some(last)),
        [_, _] if !names_paths && last != "." => to(Changed::BranchOrPath, Some(last)),
        _ => None,
    }
}
