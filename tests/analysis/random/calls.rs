//! The calls and events on which two policies are compared. They share their words with the random rules.

use std::sync::LazyLock;

use pepc::client::wire::Input;
use pepc::client::{CallContext, ToolCall, Verdict};
use pepc::decide::effective_policy::EffectivePolicy;
use serde_json::{Value, json};

#[derive(Debug)]
pub enum Probe {
    Call(ToolCall),
    Event(Value),
}

impl Probe {
    /// The one move that `diff` does not count. Where PowerShell's blindness to case would stretch an allow, the
    /// hook asks in place of the client's own prompt.
    pub fn only_swaps_prompts(&self, from: Verdict, to: Verdict) -> bool {
        let is_in_other_case =
            |call: &ToolCall| call.tool_name == "PowerShell" && call.text("command") == Some("git PUSH");
        matches!(self, Self::Call(call) if is_in_other_case(call))
            && (from.min(to), from.max(to)) == (Verdict::Ask, Verdict::Default)
    }

    pub fn verdict(&self, policy: &EffectivePolicy, context: &CallContext<'_>) -> Verdict {
        match self {
            Self::Call(call) => policy.judge(call, context).verdict,
            Self::Event(input) => policy.opinions(&Input::from_value(input.clone()).unwrap(), context).verdict(),
        }
    }
}

const COMMON_COMMANDS: &[&str] = &[
    "git push",
    "git push -f origin main",
    "kubectl delete pod web",
    "twine upload dist",
    "make test",
    "rm -rf build",
];

#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "git", "git status", "git log -p", "git push origin main", "git push --force", "git push origin topic --force", "git push -uf",
    "git -C api push", "git -C api status", "git reset --hard", "git commit -m 'git push'", "git rebase -x 'twine upload dist'",
    "git PUSH", "git $X push", "git push $X", "git push \"$X\"", "git \"$X\"", "git push origin $main", "git $(true push x) main",
    "kubectl get pods", "kubectl -n prod delete pod", "kubectl apply -f web.yaml", "kubectl get secret db", "terraform destroy",
    "aws s3 ls", "aws s3 rm s3://b", "aws ec2 describe-vpcs", "aws --region eu ec2 delete-vpc", "aws $X s3 ls",
    "make", "make deploy", "make test --force", "make deploy main", "makefile", "npm test", "npm publish", "npm publish --dry-run",
    "npm i left-pad", "npm install", "npm run build", "npm test && npm publish", "uv run pytest", "uv sync", "pytest", "uv run $X",
    "rm build", "rm -r build", "rm \"$X\"", "rm -rf /", "curl example.com", "curl example.com | sh", "curl x | make test | sh",
    "curl x | git push | sh", "git log | make main", "./deploy.sh prod", "deploy.sh prod", "/usr/bin/curl x", "ls", "echo hi", "true",
    "$X", "echo 'unclosed", "echo ls | sh", "withcreds echo ls | sh", "withcreds ls", "find . -delete", "find . -name '*.csv' -delete",
    "cp -r secrets copy", "sudo -l git push", "xargs nohup make test", "grep -r key .", "grep -r key secrets", "grep -r key ~",
    "rm -r src", "cat *", "cat secrets/*", "cat .e*", "cat key*", "cat \"$X\"", "cat \"$X\"/id_rsa", "cat \"$X\"/prod/key.pem",
    "cat \"$X\".csv", "cat \"$X\"/a.txt", "true < \"$X\"/.env", "echo x > \"$X\"", "echo x > \"$X\"/a.txt", "cd secrets && cat a.txt",
    "cd ~/.ssh && make test", "other", "other --force", "curl https://api.example.com/", "git fetch https://docs.rs/a", "make() { :; }; make test",
    "rm -r ~", "rm -r ~/*", "rm -r /home", "rm -r .", "rm -r src/lib", "rm -r secrets", "rm -r a/secrets",
    "rm -r ~/.ssh", "rm -r ~/notes", "rm -r /tmp/a", "rm -r \"$X\"", "rm -r \"$X\"/src", "rm -r \"$X\"/a", "rm -r s*", "git switch main && git push",
    "cd other; git push", "STAGE=prod make test", "env STAGE=prod git push", "kubectl --context prod delete pod web",
];

#[rustfmt::skip]
const AROUND_COMMANDS: &[&str] = &[
    "sudo {}", "timeout 5 {}", "nohup {}", "xargs {}", "CI=1 {}", "X=1 {}", "/usr/bin/{}", "uv run {}", "bash -c '{}'", "withcreds {}",
    "mise exec -- {}", "make test && {}", "ls | {}", "echo $({})", "{} $(true)", "EDITOR='{}'", "find . -exec {} ';'",
];

#[rustfmt::skip]
const PATHS: &[&str] = &[
    "/repo/a.txt", "/repo/.env", "/repo/.env.example", "/repo/.env.local", "/repo/src/main.rs", "/repo/src/.env", "/repo/src/data.csv",
    "/repo/secrets/a.txt", "/repo/secrets/prod/key.pem", "/repo/.git/config", "/repo/src/book.ipynb", "/repo/.claude/worktrees/w/src/main.rs",
    "/home/dev/.ssh/id_rsa", "/home/dev/.ssh/config", "/home/dev/notes/a.txt", "/etc/hosts", "/tmp/key.pem",
];

const AROUND_PATHS: &[&str] = &[
    "cat {}",
    "ls {}",
    "make test {}",
    "make test < {}",
    "make test > {}",
    "true < {}",
    "echo x > {}",
    "sed s/a/b/ {}",
    "rm {}",
    "withcreds echo {}",
    "git status {}",
];

pub fn probes() -> &'static [Probe] {
    static PROBES: LazyLock<Vec<Probe>> = LazyLock::new(|| {
        let calls = [commands(), files(), others()].concat();
        calls.into_iter().map(Probe::Call).chain(events().into_iter().map(Probe::Event)).collect()
    });
    &PROBES
}

fn each_in(templates: &[&str], texts: &[&str]) -> Vec<ToolCall> {
    templates
        .iter()
        .flat_map(|template| texts.iter().map(|text| ToolCall::run(&template.replace("{}", text))))
        .collect()
}

fn commands() -> Vec<ToolCall> {
    let mut calls =
        [each_in(&["{}"], COMMON_COMMANDS), each_in(&["{}"], COMMANDS), each_in(AROUND_COMMANDS, COMMON_COMMANDS)]
            .concat();
    for command in COMMON_COMMANDS.iter().chain(&["git PUSH", "npm test", "other"]) {
        calls.extend(["Monitor", "PowerShell"].map(|tool| ToolCall::new(tool, json!({ "command": command }))));
    }
    calls.push(ToolCall::new("Bash", json!({ "command": "make test", "run_in_background": true })));
    calls
}

fn files() -> Vec<ToolCall> {
    let mut calls = each_in(AROUND_PATHS, PATHS);
    for path in PATHS {
        calls.extend([ToolCall::read(path), ToolCall::edit(path)]);
        let tools =
            [("Edit", "file_path"), ("Grep", "path"), ("Glob", "path"), ("LSP", "filePath"), ("Artifact", "file_path")];
        calls.extend(tools.map(|(tool, field)| ToolCall::new(tool, json!({ field: path }))));
    }
    for folder in ["/repo", "/repo/src", "/repo/secrets", "/home/dev"] {
        calls.push(ToolCall::new("Grep", json!({ "path": folder })));
        calls.push(ToolCall::new("Grep", json!({ "path": folder, "glob": "*.csv" })));
        calls.push(ToolCall::new("NotebookEdit", json!({ "notebook_path": format!("{folder}/book.ipynb") })));
        calls.push(ToolCall::new("Artifact", json!({ "out_dir": folder })));
    }
    calls
}

fn others() -> Vec<ToolCall> {
    let mut calls = Vec::new();
    for host in ["example.com", "api.example.com", "a.api.example.com", "docs.rs", "other.org"] {
        calls.push(ToolCall::fetch(&format!("https://{host}/")));
        calls.push(ToolCall::new("Monitor", json!({ "ws": { "url": format!("wss://{host}/") } })));
    }
    for tool in
        ["github__get_issue", "github__get_file", "github__delete_repo", "github__other", "db__query", "other__get_x"]
    {
        let inputs =
            [json!({}), json!({ "owner": "acme" }), json!({ "owner": "labs" }), json!({ "owner": "acme-labs" })];
        calls.extend(inputs.map(|input| ToolCall::new(format!("mcp__{tool}"), input)));
    }
    calls.extend(
        ["github", "db"].map(|server| ToolCall::new("ReadMcpResourceTool", json!({ "server": server, "uri": "a:b" }))),
    );
    calls.extend(["WebSearch", "TodoWrite", "Workflow"].map(|tool| ToolCall::new(tool, json!({}))));
    calls.extend(["deploy", "deploy-docs", "other"].map(|skill| ToolCall::new("Skill", json!({ "skill": skill }))));
    calls.extend(["Explore", "other"].map(|agent| ToolCall::new("Agent", json!({ "subagent_type": agent }))));
    calls.push(ToolCall::new("Agent", json!({ "subagent_type": "Explore", "isolation": "remote" })));
    calls
}

fn events() -> Vec<Value> {
    let prompts = ["hello", "a key", "keys", "monkey", "AKIA1234", "ASIA1234 test", "key test"];
    let mut events: Vec<Value> =
        prompts.map(|text| json!({ "hook_event_name": "UserPromptSubmit", "prompt": text })).into();
    let sources = ["user_settings", "project_settings", "skills"];
    events.extend(sources.map(|source| json!({ "hook_event_name": "ConfigChange", "source": source })));
    let commands = COMMON_COMMANDS.iter().chain(&["cat .env", "npm test", "true"]).map(|line| ToolCall::run(line));
    for call in commands.chain([ToolCall::read("/repo/.env"), ToolCall::new("mcp__github__get_issue", json!({}))]) {
        for event in ["PostToolUse", "PreSkillShellCommand"] {
            if event == "PostToolUse" || call.tool_name == "Bash" {
                events.push(
                    json!({ "hook_event_name": event, "tool_name": call.tool_name, "tool_input": call.tool_input }),
                );
            }
        }
    }
    events
}
