//! `when` and `unless`, on the facts of a real machine and as a line changes them.

use std::cell::Cell;
use std::process::Command;

use pepc::client::{CallContext, ToolCall, Verdict};
use pepc::decide::{self, Cause};
use pepc::table::Fact;
use serde_json::json;

use crate::hook::{Hook, bash};

/// A project on `main` with a branch `fix`, a worktree on `side`, and another repository on `trunk`.
fn in_repository(rules: &str) -> Hook {
    let mut hook = Hook::new(&format!("pep default=client\n{rules}"));
    hook.scratch.write("app/src/a.rs", "").write("app/pnpm-lock.yaml", "").write("other/b.rs", "");
    hook.project = hook.scratch.path("app").to_str().unwrap().into();
    let lines =
        ["init -b main", "add .", "commit -m first", "branch fix", "worktree add ../side", "init -b trunk ../other"];
    lines.into_iter().for_each(|line| git(&hook, line));
    hook
}

fn git(hook: &Hook, line: &str) {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(line.split(' '));
    assert!(git.current_dir(&hook.project).env("HOME", hook.scratch.path("home")).output().unwrap().status.success());
}

/// Each line is an answer and a command.
#[track_caller]
fn expect(hook: &Hook, cases: &str) {
    let cases = cases.lines().filter_map(|line| line.trim().split_once(' '));
    hook.expect(cases.map(|(expected, line)| (expected.into(), bash(line.trim()))));
}

#[test]
fn the_branch_is_that_of_the_command() {
    let hook = in_repository(r#"deny { run "git commit *"; edit "*.rs"; when { branch "main" "release/*"; }; }"#);
    std::os::unix::fs::symlink("app/src", hook.scratch.path("link")).unwrap();
    expect(
        &hook,
        r#"
        deny git commit
        deny cd src && git commit
        deny cd ../link && git commit
        deny git -C ../link commit
        deny cd ../side && git -C ../app commit
        deny cd ../side && git --git-dir=../app/.git commit
        deny git checkout pnpm-lock.yaml && git commit
        deny git checkout fix -- . && git commit
        deny git -C ../other switch -c x && git commit
        deny git commit && git switch fix
        deny cd ../side && git switch -c release/1; git commit
        deny git switch fix && git switch main && git commit
        deny cd ../side && touch ../app/src/new.rs
        pass git -C ../side commit
        pass cd ../side; git commit
        pass cd ../other && git commit
        pass cd / && git commit
        pass git switch fix && git commit
        pass git checkout fix && git add . && git commit
        pass timeout 9 git checkout -b "fix/$name" && sh -c 'git commit'
        pass git switch --detach && git commit
        pass git worktree add -b new .claude/worktrees/new && cd .claude/worktrees/new && git commit
        pass touch ../side/src/a.rs
        ask  git switch fix; git commit
        ask  git switch fix || true && git commit
        ask  git switch - && git commit
        ask  git switch "$branch" && git commit
        ask  cd "$dir" && git commit
        ask  cd ../missing; git commit
        ask  cd ../side && (git switch main) && git commit
        ask  cd ../side && gh pr checkout 1 && git commit
    "#,
    );
    git(&hook, "switch fix");
    git(&hook, "pack-refs --all");
    expect(&hook, "pass git commit\n deny git checkout main && git commit");
}

#[test]
fn a_remote_is_the_same_however_it_is_spelt() {
    let hook = in_repository(r#"deny { run "git push *"; unless { remote "github.com/acme/sandbox-*"; }; }"#);
    assert_eq!(hook.run("git push"), "deny");
    git(&hook, "config url.https://github.com/.insteadOf gh:");
    for (url, expected) in [
        ("git@github.com:acme/sandbox-1.git", "pass"),
        ("https://ann:token@GitHub.com/Acme/sandbox-1/", "pass"),
        ("ssh://git@github.com:22/acme/sandbox-1", "pass"),
        ("gh:acme/sandbox-1", "pass"),
        ("https://example.com/github.com/acme/sandbox-1", "deny"),
        ("https://github.com@example.com/acme/sandbox-1", "deny"),
    ] {
        git(&hook, &format!("config remote.origin.url {url}"));
        assert_eq!([hook.run("git push"), hook.run("git -C ../side push")], [expected; 2], "{url}");
    }
    expect(&hook, "ask git remote set-url origin x && git push");
}

#[test]
fn files_and_variables() {
    let hook = in_repository(
        r#"deny { run "npm *"; when { file "./pnpm-lock.yaml"; }; }
        deny { run "make *"; when { file "./src/*.{c,rs}"; }; }
        deny { run "aws *"; when { env "PEPC_PROFILE" "prod*"; }; }
        deny { run "gh *"; when { env "CLAUDE_PROJECT_DIR" "*/app"; }; }"#,
    );
    expect(
        &hook,
        r#"
        deny npm install
        deny cd src && npm install
        deny cd ../side && make
        pass cd ../other && npm install
        pass cd ../other && make
        ask  cd ../other && touch pnpm-lock.yaml && npm install
        pass aws s3 ls
        deny PEPC_PROFILE=prod aws s3 ls
        deny export PEPC_PROFILE=prod-eu; sh -c 'aws s3 ls'
        deny env PEPC_PROFILE=prod aws s3 ls
        pass PEPC_PROFILE=prod true; aws s3 ls
        pass PEPC_PROFILE=prod; aws s3 ls
        ask  PEPC_PROFILE="$p" aws s3 ls
        ask  source setup.sh; aws s3 ls
        deny gh pr list
        pass CLAUDE_PROJECT_DIR=x; gh pr list
        pass unset CLAUDE_PROJECT_DIR; sh -c 'gh pr list'
        pass env -u CLAUDE_PROJECT_DIR gh pr list
        pass env -i gh pr list
    "#,
    );
}

#[test]
fn a_remote_is_found_through_includes_and_rewrites() {
    let hook = in_repository(r#"deny { run "git push *"; when { remote "github.com/acme/*"; }; }"#);
    git(&hook, "config include.path ../hosts");
    for (url, included, expected) in [
        ("gh:acme/x", &b"[user]\nname = Ren\xe9\n[url \"git@github.com:\"]\ninsteadOf = gh:\n"[..], "deny"),
        ("gh:acme/x", b"[url \"git@github.com:\"]\npushInsteadOf = gh:\n", "deny"),
        ("https://github.com/acme/x", b"[url \"git@github-work:\"]\ninsteadOf = https://github.com/\n", "deny"),
        ("gh:acme/x", b"[include]\npath = hosts\n", "pass"),
    ] {
        hook.scratch.write("app/hosts", "");
        git(&hook, &format!("config remote.origin.url {url}"));
        hook.scratch.write("app/hosts", included);
        assert_eq!(hook.run("git push"), expected, "{}", String::from_utf8_lossy(included));
    }
}

#[test]
fn the_kubernetes_context() {
    let hook = in_repository(r#"deny { run "kubectl delete *" "helm uninstall *"; when { kube-context "*prod*"; }; }"#);
    hook.scratch.write("app/prod", "kind: Config\r\ncurrent-context: \"eu-prod\" # live\r\n");
    hook.scratch.write("app/dev", r#"{"current-context": "dev"}"#).write("app/none", "current-context: ''\n");
    hook.scratch.write("app/null", "current-context: null\n").write("app/folded", "current-context:\n  prod\n");
    expect(
        &hook,
        r#"
        deny KUBECONFIG=prod kubectl delete pod a
        deny KUBECONFIG=missing:none:prod:dev helm uninstall a
        deny KUBECONFIG=dev kubectl delete pod a --kubeconfig=prod
        deny KUBECONFIG=dev kubectl --context prod delete pod a
        deny KUBECONFIG=dev helm uninstall a --kube-context=prod
        deny export KUBECONFIG=dev; kubectl config use-context prod && kubectl delete pod a
        pass KUBECONFIG=dev:prod kubectl delete pod a
        pass KUBECONFIG=prod kubectl delete pod a --context dev
        pass export KUBECONFIG=prod; kubectx dev && kubectl delete pod a
        ask  KUBECONFIG=dev kubectl --context "$c" delete pod a
        ask  KUBECONFIG=dev kubectl delete pod $rest
        ask  KUBECONFIG=dev kubectl config use-context dev && kubectl --kubeconfig prod delete pod a
        ask  export KUBECONFIG=prod; kubectl --kubeconfig dev config use-context dev && kubectl delete pod a
        ask  cp prod dev && KUBECONFIG=dev kubectl delete pod a
        ask  kind get kubeconfig > new; kubectl --kubeconfig new delete pod a
        ask  kubectl --kubeconfig <(cat prod) delete pod a
        ask  cat prod | kubectl --kubeconfig /dev/stdin delete pod a
        ask  KUBECONFIG=folded kubectl delete pod a
        deny KUBECONFIG=/dev/null:null:prod kubectl delete pod a
        ask  export KUBECONFIG=dev; aws eks update-kubeconfig --name a && kubectl delete pod a
    "#,
    );
}

#[test]
fn the_event_s_own_facts_and_the_user() {
    let user = String::from_utf8(Command::new("id").arg("-un").output().unwrap().stdout).unwrap();
    let hook = Hook::new(&format!(
        r#"pep default=client
        deny {{ run "a"; when {{ agent "*"; }}; unless {{ mode "plan"; }}; }}
        deny {{ run "b"; when {{ user {:?}; }}; }}
        deny {{ run "c"; when {{ user "someone-else"; }}; }}
        deny {{ mcp "db" "query"; when {{ input "sql" regex="(?i)drop"; }}; }}"#,
        user.trim()
    ));
    let by = |agent: &str, mode: &str| json!({ "tool_name": "Bash", "tool_input": { "command": "a" }, "agent_type": agent, "permission_mode": mode });
    let query = |sql: &str| json!({ "tool_name": "mcp__db__query", "tool_input": { "sql": sql } });
    let cases = [
        ("deny", by("Explore", "default")),
        ("pass", by("Explore", "plan")),
        ("deny", query("DROP TABLE a")),
        ("pass", query("select 1")),
    ];
    hook.expect(cases.map(|(expected, call)| (expected.into(), call)));
    expect(&hook, "pass a\n deny b\n pass c");
}

#[test]
fn no_fact_is_read_until_a_target_matches_and_the_event_leaves_it_open() {
    let policy = r#"pep default=client
        deny { run "git commit *"; when { branch "main"; input "command" regex="-m"; }; }"#;
    let (table, reads) = (Hook::new(policy).table(), Cell::new(0));
    let context = CallContext {
        facts: &|_| Some(vec![reads.replace(reads.get() + 1).to_string()]),
        homes: &|| &[],
        ..CallContext::example()
    };
    let reads_after = |line| decide::call(&table, &ToolCall::run(line), &context).map(|_| reads.get()).unwrap();
    assert_eq!(
        ["git switch main && git log -m", "git commit", "$CMD", "git commit -m a"].map(reads_after),
        [0, 0, 0, 1]
    );
}

#[test]
fn given_facts_stand_in_for_the_machine() {
    let policy = r#"pep default=client
        deny { run "npm *"; when { branch "main"; file "./*.lock"; remote "example.com/a"; }; }"#;
    let table = Hook::new(policy).table();
    let given = [(Fact::Branch, "main"), (Fact::File, "./yarn.lock"), (Fact::Remote, "git@example.com:a.git")]
        .map(|(fact, value)| (fact, value.to_owned()));
    let verdict = |given, line| {
        let judge =
            |context: &CallContext<'_>| decide::call(&table, &ToolCall::run(line), context).unwrap().enforced.verdict;
        decide::with_facts(given, &CallContext::example(), judge)
    };
    assert_eq!(verdict(&given, "npm ci"), Verdict::Deny);
    assert_eq!(verdict(&given, "git checkout fix && npm ci"), Verdict::Default);
    assert_eq!(verdict(&given[1..], "npm ci"), Verdict::Default);
}

#[test]
fn a_cause_names_what_is_at_fault() {
    let policy = r#"allow { run "git *"; }
        deny "force" { run "git push *" { with "-f"; }; }
        ask "reset" { run "git reset *"; }"#;
    let (table, context) = (Hook::new(policy).table(), CallContext::example());
    let cause = |line| decide::call(&table, &ToolCall::run(line), &context).unwrap().enforced.cause;
    assert!(matches!(cause("git push $x; git reset"), Cause::Rule(rule) if rule.id == "reset"));
    assert!(
        matches!(cause("make; git log; curl a; make"), Cause::Unmatched { subject } if subject == "the command `make` or the command `curl a`")
    );
    let open = Hook::new(&format!("pep default=client\n{policy}")).table();
    let unreadable = decide::call(&open, &ToolCall::run("git log '"), &context).unwrap().enforced.cause;
    assert!(matches!(unreadable, Cause::CannotTell { rule: None, .. }));
    let decision = decide::call(&table, &ToolCall::run("git push $x; git push -f"), &context).unwrap();
    assert_eq!(decision.culprit.unwrap().1, "`git push -f`");
    let trees = Hook::new("deny \"a-part\" { remove \"~/.claude\"; }\ndeny \"home\" { remove \"~\"; }").table();
    let cause = decide::call(&trees, &ToolCall::run("rm -rf ~"), &context).unwrap().enforced.cause;
    assert!(matches!(cause, Cause::Rule(rule) if rule.id == "home"));
}
