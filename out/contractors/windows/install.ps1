<#
.SYNOPSIS
Puts one Claude Code policy in force on this machine. Written by `pepc build`; do not edit it.

.DESCRIPTION
Installs pepc.exe, then pep-table.json, then the settings, so that the settings never name a hook
that is not there. If a step fails, the earlier ones are undone. Settings that it replaces are kept
beside the new ones. Run it as an administrator, with pep-table.json in the same folder.

.PARAMETER Binary
The pepc.exe to install. By default, the one beside this script.

.PARAMETER Root
Lay the files out under this folder, in place of the drive's root.
#>
#Requires -Version 5.1
[CmdletBinding()]
param([string] $Binary, [string] $Root)

Set-StrictMode -Version 3.0
$ErrorActionPreference = 'Stop'

$ProfileName = 'contractors'
$BinaryPath = 'C:\Program Files\pepc\pepc.exe'
$TablePath = 'C:\Program Files\ClaudeCode\pep-table.json'
$SettingsPath = 'C:\Program Files\ClaudeCode\managed-settings.json'
$PolicyKey = 'HKEY_LOCAL_MACHINE\SOFTWARE\Policies\ClaudeCode'
$Settings = @'
{
  "allowManagedHooksOnly": true,
  "allowedMcpServers": [],
  "cleanupPeriodDays": 7,
  "env": {
    "CLAUDE_CODE_ENABLE_TELEMETRY": "1",
    "OTEL_EXPORTER_OTLP_ENDPOINT": "https://otel.example.com:4317",
    "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc",
    "OTEL_LOGS_EXPORTER": "otlp",
    "OTEL_METRICS_EXPORTER": "otlp"
  },
  "hooks": {
    "ConfigChange": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "ConfigChange"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "onFailure": "block",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "CwdChanged": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "CwdChanged"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "DirectoryAdded": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "DirectoryAdded"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "Elicitation": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "Elicitation"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "ElicitationResult": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "ElicitationResult"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "FileChanged": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "FileChanged"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "InstructionsLoaded": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "InstructionsLoaded"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "Interrupt": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "Interrupt"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "Notification": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "Notification"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "PermissionDenied": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "PermissionDenied"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "PermissionRequest": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "PermissionRequest"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "onFailure": "block",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "PostCompact": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "PostCompact"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "PostModelSwitch": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "PostModelSwitch"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "PostToolBatch": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "PostToolBatch"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "PostToolUse": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "PostToolUse"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "onFailure": "block",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "PostToolUseFailure": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "PostToolUseFailure"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "PreCompact": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "PreCompact"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "PreModelSwitch": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "PreModelSwitch"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "PreSkillShellCommand": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "PreSkillShellCommand"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "onFailure": "block",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "PreToolUse": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "PreToolUse"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "onFailure": "block",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "SessionEnd": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "SessionEnd"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "SessionStart": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "SessionStart"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "Setup": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "Setup"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "Stop": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "Stop"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "StopFailure": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "StopFailure"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "SubagentStart": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "SubagentStart"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "SubagentStop": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "SubagentStop"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "TaskCompleted": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "TaskCompleted"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "TaskCreated": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "TaskCreated"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "TeammateIdle": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "TeammateIdle"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "UserPromptExpansion": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "UserPromptExpansion"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ],
    "UserPromptSubmit": [
      {
        "hooks": [
          {
            "args": [
              "hook",
              "--table",
              "C:\\Program Files\\ClaudeCode\\pep-table.json",
              "--event",
              "UserPromptSubmit"
            ],
            "command": "C:\\Program Files\\pepc\\pepc.exe",
            "onFailure": "block",
            "timeout": 10,
            "type": "command"
          }
        ],
        "matcher": ""
      }
    ]
  },
  "permissions": {
    "allow": [
      "Bash(ls *)",
      "Bash(pwd)",
      "Bash(cat *)",
      "Bash(head *)",
      "Bash(tail *)",
      "Bash(wc *)",
      "Bash(stat *)",
      "Bash(du *)",
      "Bash(df *)",
      "Bash(which *)",
      "Bash(basename *)",
      "Bash(dirname *)",
      "Bash(realpath *)",
      "Bash(readlink *)",
      "Bash(sha256sum *)",
      "Bash(grep *)",
      "Bash(diff *)",
      "Bash(cmp *)",
      "Bash(comm *)",
      "Bash(cut *)",
      "Bash(tr *)",
      "Bash(nl *)",
      "Bash(jq *)",
      "Bash(git status *)",
      "Bash(git diff *)",
      "Bash(git log *)",
      "Bash(git show *)",
      "Bash(git blame *)",
      "Bash(git shortlog *)",
      "Bash(git rev-parse *)",
      "Bash(git ls-files *)",
      "Bash(git describe *)",
      "Bash(git merge-base *)",
      "Bash(git branch)",
      "Bash(git branch --show-current)",
      "Bash(git remote -v)",
      "Bash(git stash list)",
      "Edit(/**)",
      "Bash(mkdir *)",
      "Bash(touch *)",
      "Bash(npm test *)",
      "Bash(npm run *)",
      "Bash(npm ci)",
      "Bash(make *)",
      "Bash(pytest *)",
      "Bash(go build *)",
      "Bash(go test *)",
      "Bash(go vet *)",
      "Bash(cargo build *)",
      "Bash(cargo check *)",
      "Bash(cargo test *)",
      "Bash(cargo clippy *)",
      "Bash(cargo fmt *)",
      "Bash(git add *)",
      "Bash(git commit *)",
      "Bash(git switch *)",
      "Bash(git checkout -b *)",
      "Bash(git fetch *)",
      "Bash(git pull *)",
      "Bash(git push *)",
      "Bash(gh pr create *)",
      "Bash(gh pr view *)",
      "Bash(gh pr list *)",
      "Bash(gh pr checks *)",
      "WebFetch(domain:docs.rs)",
      "WebFetch(domain:docs.python.org)",
      "WebFetch(domain:developer.mozilla.org)",
      "WebFetch(domain:pkg.go.dev)"
    ],
    "ask": [
      "Bash(find -delete *)",
      "Bash(find -fprint *)",
      "Bash(find -fprint0 *)",
      "Bash(find -fprintf *)",
      "Bash(find -fls *)",
      "Bash(find -exec *)",
      "Bash(find -execdir *)",
      "Bash(find -ok *)",
      "Bash(find -okdir *)",
      "PowerShell(find -delete *)",
      "PowerShell(find -fprint *)",
      "PowerShell(find -fprint0 *)",
      "PowerShell(find -fprintf *)",
      "PowerShell(find -fls *)",
      "PowerShell(find -exec *)",
      "PowerShell(find -execdir *)",
      "PowerShell(find -ok *)",
      "PowerShell(find -okdir *)",
      "Bash(rg --pre *)",
      "Bash(rg --hostname-bin *)",
      "PowerShell(rg --pre *)",
      "PowerShell(rg --hostname-bin *)",
      "Bash(sort -o *)",
      "Bash(sort --output *)",
      "Bash(sort --compress-program *)",
      "PowerShell(sort -o *)",
      "PowerShell(sort --output *)",
      "PowerShell(sort --compress-program *)",
      "Bash(tree -o *)",
      "PowerShell(tree -o *)",
      "Bash(git diff --output *)",
      "PowerShell(git diff --output *)",
      "Bash(git log --output *)",
      "PowerShell(git log --output *)",
      "Bash(git show --output *)",
      "PowerShell(git show --output *)",
      "Bash(git shortlog --output *)",
      "PowerShell(git shortlog --output *)",
      "Bash(git push --delete *)",
      "Bash(git push -d *)",
      "Bash(git push --prune *)",
      "PowerShell(git push --delete *)",
      "PowerShell(git push -d *)",
      "PowerShell(git push --prune *)",
      "Bash(git branch -D *)",
      "PowerShell(git branch -D *)",
      "Bash(git branch -df *)",
      "Bash(git branch -fd *)",
      "Bash(git branch -d -f *)",
      "Bash(git branch -f -d *)",
      "Bash(git branch -d --force *)",
      "Bash(git branch --force -d *)",
      "Bash(git branch --delete -f *)",
      "Bash(git branch -f --delete *)",
      "Bash(git branch --delete --force *)",
      "Bash(git branch --force --delete *)",
      "PowerShell(git branch -df *)",
      "PowerShell(git branch -fd *)",
      "PowerShell(git branch -d -f *)",
      "PowerShell(git branch -f -d *)",
      "PowerShell(git branch -d --force *)",
      "PowerShell(git branch --force -d *)",
      "PowerShell(git branch --delete -f *)",
      "PowerShell(git branch -f --delete *)",
      "PowerShell(git branch --delete --force *)",
      "PowerShell(git branch --force --delete *)",
      "Bash(git update-ref -d *)",
      "PowerShell(git update-ref -d *)",
      "Bash(git stash drop *)",
      "PowerShell(git stash drop *)",
      "Bash(git stash clear)",
      "PowerShell(git stash clear)",
      "Bash(git checkout . *)",
      "Bash(git checkout :/ *)",
      "PowerShell(git checkout . *)",
      "PowerShell(git checkout :/ *)",
      "Bash(git worktree remove --force *)",
      "Bash(git worktree remove -f *)",
      "PowerShell(git worktree remove --force *)",
      "PowerShell(git worktree remove -f *)",
      "Bash(git checkout --force *)",
      "Bash(git checkout -f *)",
      "Bash(git checkout --discard-changes *)",
      "PowerShell(git checkout --force *)",
      "PowerShell(git checkout -f *)",
      "PowerShell(git checkout --discard-changes *)",
      "Bash(git switch --force *)",
      "Bash(git switch -f *)",
      "Bash(git switch --discard-changes *)",
      "PowerShell(git switch --force *)",
      "PowerShell(git switch -f *)",
      "PowerShell(git switch --discard-changes *)",
      "Bash(terraform apply *)",
      "PowerShell(terraform apply *)",
      "Bash(terraform import *)",
      "PowerShell(terraform import *)",
      "Bash(terraform taint *)",
      "PowerShell(terraform taint *)",
      "Bash(terraform force-unlock *)",
      "PowerShell(terraform force-unlock *)",
      "Bash(terraform state mv *)",
      "PowerShell(terraform state mv *)",
      "Bash(tofu state mv *)",
      "PowerShell(tofu state mv *)",
      "Bash(terragrunt apply *)",
      "PowerShell(terragrunt apply *)",
      "Bash(terragrunt run-all apply *)",
      "PowerShell(terragrunt run-all apply *)",
      "Bash(tofu apply *)",
      "PowerShell(tofu apply *)",
      "Bash(tofu import *)",
      "PowerShell(tofu import *)",
      "Bash(tofu taint *)",
      "PowerShell(tofu taint *)",
      "Bash(tofu force-unlock *)",
      "PowerShell(tofu force-unlock *)",
      "Bash(kubectl apply *)",
      "PowerShell(kubectl apply *)",
      "Bash(kubectl create *)",
      "PowerShell(kubectl create *)",
      "Bash(kubectl replace *)",
      "PowerShell(kubectl replace *)",
      "Bash(kubectl patch *)",
      "PowerShell(kubectl patch *)",
      "Bash(kubectl edit *)",
      "PowerShell(kubectl edit *)",
      "Bash(kubectl scale *)",
      "PowerShell(kubectl scale *)",
      "Bash(kubectl set *)",
      "PowerShell(kubectl set *)",
      "Bash(kubectl exec *)",
      "PowerShell(kubectl exec *)",
      "Bash(kubectl run *)",
      "PowerShell(kubectl run *)",
      "Bash(kubectl cordon *)",
      "PowerShell(kubectl cordon *)",
      "Bash(kubectl taint *)",
      "PowerShell(kubectl taint *)",
      "Bash(kubectl rollout restart *)",
      "PowerShell(kubectl rollout restart *)",
      "Bash(kubectl rollout undo *)",
      "PowerShell(kubectl rollout undo *)",
      "Bash(helm install *)",
      "PowerShell(helm install *)",
      "Bash(helm upgrade *)",
      "PowerShell(helm upgrade *)",
      "Bash(helm rollback *)",
      "PowerShell(helm rollback *)",
      "Bash(aws cloudformation deploy *)",
      "PowerShell(aws cloudformation deploy *)",
      "Bash(aws ec2 stop-instances *)",
      "PowerShell(aws ec2 stop-instances *)",
      "Bash(gcloud app deploy *)",
      "PowerShell(gcloud app deploy *)",
      "Bash(gcloud run deploy *)",
      "PowerShell(gcloud run deploy *)",
      "Bash(gcloud functions deploy *)",
      "PowerShell(gcloud functions deploy *)"
    ],
    "deny": [
      "Read(//**/.env)",
      "Read(//**/.env.[a-cf-ru-z0-9._-]*)",
      "Read(//**/.env.d[a-hj-z0-9._-]*)",
      "Read(//**/.env.e[a-wyz0-9._-]*)",
      "Read(//**/.env.s[b-z0-9._-]*)",
      "Read(//**/.env.t[a-df-z0-9._-]*)",
      "Read(//**/.env.di[a-rt-z0-9._-]*)",
      "Read(//**/.env.ex[b-z0-9._-]*)",
      "Read(//**/.env.sa[a-ln-z0-9._-]*)",
      "Read(//**/.env.te[a-ln-z0-9._-]*)",
      "Read(//**/.env.dis[a-su-z0-9._-]*)",
      "Read(//**/.env.exa[a-ln-z0-9._-]*)",
      "Read(//**/.env.sam[a-oq-z0-9._-]*)",
      "Read(//**/*.env)",
      "Read(~/.ssh/**)",
      "Read(~/.gnupg/**)",
      "Read(//**/id_rsa)",
      "Read(//**/id_dsa)",
      "Read(//**/id_ecdsa)",
      "Read(//**/id_ed25519)",
      "Read(//**/*.pem)",
      "Read(//**/*.key)",
      "Read(//**/*.p12)",
      "Read(//**/*.pfx)",
      "Read(~/.aws/credentials)",
      "Read(~/.aws/sso/cache/**)",
      "Read(~/.aws/cli/cache/**)",
      "Read(~/.config/gcloud/**)",
      "Read(~/.azure/**)",
      "Read(~/.kube/config)",
      "Read(~/.vault-token)",
      "Read(~/.terraform.d/credentials.tfrc.json)",
      "Read(~/.netrc)",
      "Read(~/.git-credentials)",
      "Read(~/.config/gh/hosts.yml)",
      "Read(~/.docker/config.json)",
      "Read(~/.pgpass)",
      "Read(~/.npmrc)",
      "Read(~/.pypirc)",
      "Read(~/.cargo/credentials*)",
      "Read(~/.gem/credentials)",
      "Read(~/.claude/.credentials.json)",
      "Read(~/Library/Keychains/**)",
      "Read(//etc/shadow)",
      "Read(//etc/gshadow)",
      "Read(//proc/*/environ)",
      "Bash(gh auth token *)",
      "PowerShell(gh auth token *)",
      "Bash(git credential fill *)",
      "PowerShell(git credential fill *)",
      "Bash(aws configure export-credentials *)",
      "PowerShell(aws configure export-credentials *)",
      "Bash(gcloud auth print-access-token *)",
      "PowerShell(gcloud auth print-access-token *)",
      "Bash(gcloud auth print-identity-token *)",
      "PowerShell(gcloud auth print-identity-token *)",
      "Bash(az account get-access-token *)",
      "PowerShell(az account get-access-token *)",
      "Bash(security find-generic-password *)",
      "PowerShell(security find-generic-password *)",
      "Bash(security find-internet-password *)",
      "PowerShell(security find-internet-password *)",
      "Bash(security dump-keychain *)",
      "PowerShell(security dump-keychain *)",
      "Bash(gh auth status -t *)",
      "Bash(gh auth status --show-token *)",
      "PowerShell(gh auth status -t *)",
      "PowerShell(gh auth status --show-token *)",
      "Bash(kubectl config view --raw *)",
      "PowerShell(kubectl config view --raw *)",
      "Bash(git push --force *)",
      "Bash(git push -f *)",
      "Bash(git push +*)",
      "Bash(git push --mirror *)",
      "PowerShell(git push --force *)",
      "PowerShell(git push -f *)",
      "PowerShell(git push +*)",
      "PowerShell(git push --mirror *)",
      "Bash(git reset --hard *)",
      "PowerShell(git reset --hard *)",
      "Bash(git clean --force *)",
      "Bash(git clean -f *)",
      "PowerShell(git clean --force *)",
      "PowerShell(git clean -f *)",
      "Bash(git filter-branch *)",
      "PowerShell(git filter-branch *)",
      "Bash(git filter-repo *)",
      "PowerShell(git filter-repo *)",
      "Bash(git reflog expire *)",
      "PowerShell(git reflog expire *)",
      "Bash(git reflog delete *)",
      "PowerShell(git reflog delete *)",
      "Bash(git gc --prune=now *)",
      "Bash(git gc --prune=all *)",
      "PowerShell(git gc --prune=now *)",
      "PowerShell(git gc --prune=all *)",
      "Bash(git commit --no-verify *)",
      "Bash(git commit -n *)",
      "PowerShell(git commit --no-verify *)",
      "PowerShell(git commit -n *)",
      "Bash(git push --no-verify *)",
      "PowerShell(git push --no-verify *)",
      "Bash(git merge --no-verify *)",
      "PowerShell(git merge --no-verify *)",
      "Bash(git rebase --no-verify *)",
      "PowerShell(git rebase --no-verify *)",
      "Bash(git -c core.hooksPath=*)",
      "PowerShell(git -c core.hooksPath=*)",
      "Bash(rm -r / *)",
      "Bash(rm / -r *)",
      "Bash(rm -r ~ *)",
      "Bash(rm ~ -r *)",
      "Bash(rm -r ~/ *)",
      "Bash(rm ~/ -r *)",
      "Bash(rm -r /bin *)",
      "Bash(rm /bin -r *)",
      "Bash(rm -r /boot *)",
      "Bash(rm /boot -r *)",
      "Bash(rm -r /etc *)",
      "Bash(rm /etc -r *)",
      "PowerShell(rm -r / *)",
      "PowerShell(rm / -r *)",
      "PowerShell(rm -r ~ *)",
      "PowerShell(rm ~ -r *)",
      "PowerShell(rm -r ~/ *)",
      "PowerShell(rm ~/ -r *)",
      "PowerShell(rm -r /bin *)",
      "PowerShell(rm /bin -r *)",
      "PowerShell(rm -r /boot *)",
      "PowerShell(rm /boot -r *)",
      "PowerShell(rm -r /etc *)",
      "PowerShell(rm /etc -r *)",
      "Bash(rm -rf /*:*)",
      "Bash(rm -rf ~/*:*)",
      "Bash(mkfs *)",
      "PowerShell(mkfs *)",
      "Bash(mkfs.*)",
      "PowerShell(mkfs.*)",
      "Bash(mke2fs *)",
      "PowerShell(mke2fs *)",
      "Bash(wipefs *)",
      "PowerShell(wipefs *)",
      "Bash(sfdisk *)",
      "PowerShell(sfdisk *)",
      "Bash(parted *)",
      "PowerShell(parted *)",
      "Bash(blkdiscard *)",
      "PowerShell(blkdiscard *)",
      "Bash(shred *)",
      "PowerShell(shred *)",
      "Bash(diskutil eraseDisk *)",
      "PowerShell(diskutil eraseDisk *)",
      "Bash(diskutil eraseVolume *)",
      "PowerShell(diskutil eraseVolume *)",
      "Bash(Format-Volume *)",
      "PowerShell(Format-Volume *)",
      "Bash(Clear-Disk *)",
      "PowerShell(Clear-Disk *)",
      "Bash(dd of=/dev/sd*)",
      "Bash(dd of=/dev/nvme*)",
      "Bash(dd of=/dev/vd*)",
      "Bash(dd of=/dev/xvd*)",
      "Bash(dd of=/dev/disk*)",
      "Bash(dd of=/dev/rdisk*)",
      "PowerShell(dd of=/dev/sd*)",
      "PowerShell(dd of=/dev/nvme*)",
      "PowerShell(dd of=/dev/vd*)",
      "PowerShell(dd of=/dev/xvd*)",
      "PowerShell(dd of=/dev/disk*)",
      "PowerShell(dd of=/dev/rdisk*)",
      "Edit(//dev/sd*)",
      "Edit(//dev/hd*)",
      "Edit(//dev/vd*)",
      "Edit(//dev/xvd*)",
      "Edit(//dev/nvme*)",
      "Edit(//dev/mmcblk*)",
      "Edit(//dev/disk*)",
      "Edit(//dev/rdisk*)",
      "Edit(//dev/mapper*)",
      "Bash(chmod -R 777 *)",
      "Bash(chmod 777 -R *)",
      "Bash(chmod -R 0777 *)",
      "Bash(chmod 0777 -R *)",
      "Bash(chmod -R a+rwx *)",
      "Bash(chmod a+rwx -R *)",
      "Bash(chmod --recursive 777 *)",
      "Bash(chmod 777 --recursive *)",
      "Bash(chmod --recursive 0777 *)",
      "Bash(chmod 0777 --recursive *)",
      "Bash(chmod --recursive a+rwx *)",
      "Bash(chmod a+rwx --recursive *)",
      "PowerShell(chmod -R 777 *)",
      "PowerShell(chmod 777 -R *)",
      "PowerShell(chmod -R 0777 *)",
      "PowerShell(chmod 0777 -R *)",
      "PowerShell(chmod -R a+rwx *)",
      "PowerShell(chmod a+rwx -R *)",
      "PowerShell(chmod --recursive 777 *)",
      "PowerShell(chmod 777 --recursive *)",
      "PowerShell(chmod --recursive 0777 *)",
      "PowerShell(chmod 0777 --recursive *)",
      "PowerShell(chmod --recursive a+rwx *)",
      "PowerShell(chmod a+rwx --recursive *)",
      "Bash(shutdown *)",
      "PowerShell(shutdown *)",
      "Bash(reboot *)",
      "PowerShell(reboot *)",
      "Bash(halt *)",
      "PowerShell(halt *)",
      "Bash(poweroff *)",
      "PowerShell(poweroff *)",
      "Bash(Stop-Computer *)",
      "PowerShell(Stop-Computer *)",
      "Bash(Restart-Computer *)",
      "PowerShell(Restart-Computer *)",
      "Bash(systemctl reboot *)",
      "PowerShell(systemctl reboot *)",
      "Bash(systemctl halt *)",
      "PowerShell(systemctl halt *)",
      "Bash(systemctl poweroff *)",
      "PowerShell(systemctl poweroff *)",
      "Bash(init 0)",
      "PowerShell(init 0)",
      "Bash(init 6)",
      "PowerShell(init 6)",
      "Bash(kill -9 -1)",
      "PowerShell(kill -9 -1)",
      "Bash(crontab -r *)",
      "PowerShell(crontab -r *)",
      "Bash(terraform destroy *)",
      "PowerShell(terraform destroy *)",
      "Bash(terraform state rm *)",
      "PowerShell(terraform state rm *)",
      "Bash(terraform state push *)",
      "PowerShell(terraform state push *)",
      "Bash(terraform workspace delete *)",
      "PowerShell(terraform workspace delete *)",
      "Bash(tofu destroy *)",
      "PowerShell(tofu destroy *)",
      "Bash(tofu state rm *)",
      "PowerShell(tofu state rm *)",
      "Bash(tofu state push *)",
      "PowerShell(tofu state push *)",
      "Bash(tofu workspace delete *)",
      "PowerShell(tofu workspace delete *)",
      "Bash(terragrunt destroy *)",
      "PowerShell(terragrunt destroy *)",
      "Bash(terragrunt run-all destroy *)",
      "PowerShell(terragrunt run-all destroy *)",
      "Bash(terraform apply -destroy *)",
      "Bash(terraform apply --destroy *)",
      "Bash(terraform apply -destroy=true *)",
      "PowerShell(terraform apply -destroy *)",
      "PowerShell(terraform apply --destroy *)",
      "PowerShell(terraform apply -destroy=true *)",
      "Bash(tofu apply -destroy *)",
      "Bash(tofu apply --destroy *)",
      "Bash(tofu apply -destroy=true *)",
      "PowerShell(tofu apply -destroy *)",
      "PowerShell(tofu apply --destroy *)",
      "PowerShell(tofu apply -destroy=true *)",
      "Bash(kubectl delete *)",
      "PowerShell(kubectl delete *)",
      "Bash(kubectl drain *)",
      "PowerShell(kubectl drain *)",
      "Bash(helm uninstall *)",
      "PowerShell(helm uninstall *)",
      "Bash(helm delete *)",
      "PowerShell(helm delete *)",
      "Bash(helm del *)",
      "PowerShell(helm del *)",
      "Bash(helm un *)",
      "PowerShell(helm un *)",
      "Bash(aws s3 rb *)",
      "PowerShell(aws s3 rb *)",
      "Bash(aws s3 rm *)",
      "PowerShell(aws s3 rm *)",
      "Bash(aws kms schedule-key-deletion *)",
      "PowerShell(aws kms schedule-key-deletion *)",
      "Bash(aws sqs purge-queue *)",
      "PowerShell(aws sqs purge-queue *)",
      "Bash(aws organizations close-account *)",
      "PowerShell(aws organizations close-account *)",
      "Bash(aws s3 sync --delete *)",
      "PowerShell(aws s3 sync --delete *)",
      "Bash(gcloud delete *)",
      "Bash(gcloud destroy *)",
      "PowerShell(gcloud delete *)",
      "PowerShell(gcloud destroy *)",
      "Bash(gcloud storage rm *)",
      "PowerShell(gcloud storage rm *)",
      "Bash(gsutil rm *)",
      "PowerShell(gsutil rm *)",
      "Bash(gsutil rb *)",
      "PowerShell(gsutil rb *)",
      "Bash(bq rm *)",
      "PowerShell(bq rm *)",
      "Bash(az delete *)",
      "Bash(az delete-batch *)",
      "Bash(az purge *)",
      "PowerShell(az delete *)",
      "PowerShell(az delete-batch *)",
      "PowerShell(az purge *)",
      "Bash(npm unpublish *)",
      "PowerShell(npm unpublish *)",
      "Bash(yarn publish *)",
      "PowerShell(yarn publish *)",
      "Bash(yarn npm publish *)",
      "PowerShell(yarn npm publish *)",
      "Bash(bun publish *)",
      "PowerShell(bun publish *)",
      "Bash(cargo yank *)",
      "PowerShell(cargo yank *)",
      "Bash(gem push *)",
      "PowerShell(gem push *)",
      "Bash(gem yank *)",
      "PowerShell(gem yank *)",
      "Bash(dotnet nuget push *)",
      "PowerShell(dotnet nuget push *)",
      "Bash(nuget push *)",
      "PowerShell(nuget push *)",
      "Bash(twine upload *)",
      "PowerShell(twine upload *)",
      "Bash(python -m twine upload *)",
      "PowerShell(python -m twine upload *)",
      "Bash(python3 -m twine upload *)",
      "PowerShell(python3 -m twine upload *)",
      "Bash(uv publish *)",
      "PowerShell(uv publish *)",
      "Bash(poetry publish *)",
      "PowerShell(poetry publish *)",
      "Bash(hatch publish *)",
      "PowerShell(hatch publish *)",
      "Bash(flit publish *)",
      "PowerShell(flit publish *)",
      "Bash(pdm publish *)",
      "PowerShell(pdm publish *)",
      "Bash(npm deprecate *)",
      "PowerShell(npm deprecate *)",
      "Bash(deno publish *)",
      "PowerShell(deno publish *)",
      "Bash(lerna publish *)",
      "PowerShell(lerna publish *)",
      "Bash(changeset publish *)",
      "PowerShell(changeset publish *)",
      "Bash(vsce publish *)",
      "PowerShell(vsce publish *)",
      "Bash(mvn deploy *)",
      "Bash(mvn release:perform *)",
      "PowerShell(mvn deploy *)",
      "PowerShell(mvn release:perform *)",
      "Bash(mvnw deploy *)",
      "Bash(mvnw release:perform *)",
      "PowerShell(mvnw deploy *)",
      "PowerShell(mvnw release:perform *)",
      "Bash(gradle publish *)",
      "Bash(gradle publishToSonatype *)",
      "Bash(gradle publishPlugins *)",
      "PowerShell(gradle publish *)",
      "PowerShell(gradle publishToSonatype *)",
      "PowerShell(gradle publishPlugins *)",
      "Bash(gradlew publish *)",
      "Bash(gradlew publishToSonatype *)",
      "Bash(gradlew publishPlugins *)",
      "PowerShell(gradlew publish *)",
      "PowerShell(gradlew publishToSonatype *)",
      "PowerShell(gradlew publishPlugins *)",
      "Bash(docker push *)",
      "PowerShell(docker push *)",
      "Bash(docker image push *)",
      "PowerShell(docker image push *)",
      "Bash(docker compose push *)",
      "PowerShell(docker compose push *)",
      "Bash(podman push *)",
      "PowerShell(podman push *)",
      "Bash(helm push *)",
      "PowerShell(helm push *)",
      "Bash(docker manifest push *)",
      "PowerShell(docker manifest push *)",
      "Bash(buildah push *)",
      "PowerShell(buildah push *)",
      "Bash(docker build --push *)",
      "PowerShell(docker build --push *)",
      "Bash(docker buildx --push *)",
      "PowerShell(docker buildx --push *)",
      "Bash(gh release create *)",
      "PowerShell(gh release create *)",
      "Bash(gh release upload *)",
      "PowerShell(gh release upload *)",
      "Bash(gh release delete *)",
      "PowerShell(gh release delete *)",
      "Bash(gh gist create *)",
      "PowerShell(gh gist create *)",
      "Bash(gh repo create --public *)",
      "PowerShell(gh repo create --public *)",
      "Bash(gh repo edit --visibility *)",
      "PowerShell(gh repo edit --visibility *)",
      "Edit(//**/.claude/settings.json)",
      "Edit(//**/.claude/settings.local.json)",
      "Edit(~/.claude.json)",
      "Edit(//**/.mcp.json)",
      "Edit(//etc/claude-code/**)",
      "Edit(//Library/Application Support/ClaudeCode/**)",
      "Edit(//c/Program Files/ClaudeCode/**)",
      "Edit(//Library/Managed Preferences/**)",
      "Bash(rm .claude *)",
      "Bash(rm .claude/ *)",
      "Bash(rm ./.claude *)",
      "Bash(rm ~/.claude *)",
      "Bash(rm ~/.claude/ *)",
      "PowerShell(rm .claude *)",
      "PowerShell(rm .claude/ *)",
      "PowerShell(rm ./.claude *)",
      "PowerShell(rm ~/.claude *)",
      "PowerShell(rm ~/.claude/ *)",
      "Bash(mv .claude *)",
      "PowerShell(mv .claude *)",
      "Bash(mv .claude/ *)",
      "PowerShell(mv .claude/ *)",
      "Bash(mv ~/.claude *)",
      "PowerShell(mv ~/.claude *)",
      "Bash(claude config set *)",
      "PowerShell(claude config set *)",
      "Bash(claude mcp add *)",
      "PowerShell(claude mcp add *)",
      "Bash(claude mcp add-json *)",
      "PowerShell(claude mcp add-json *)",
      "Bash(claude plugin install *)",
      "PowerShell(claude plugin install *)",
      "Bash(claude --dangerously-skip-permissions *)",
      "Bash(claude --allow-dangerously-skip-permissions *)",
      "Bash(claude bypassPermissions *)",
      "PowerShell(claude --dangerously-skip-permissions *)",
      "PowerShell(claude --allow-dangerously-skip-permissions *)",
      "PowerShell(claude bypassPermissions *)",
      "Edit(//**/.claude/hooks/**)",
      "Edit(~/.claude/plugins/**)",
      "Edit(//**/.git/hooks/**)",
      "Edit(//**/.git/config)",
      "Edit(~/.gitconfig)",
      "Edit(~/.config/git/config)",
      "Edit(~/.bashrc)",
      "Edit(~/.bash_profile)",
      "Edit(~/.bash_login)",
      "Edit(~/.bash_logout)",
      "Edit(~/.bash_aliases)",
      "Edit(~/.profile)",
      "Edit(~/.zshrc)",
      "Edit(~/.zshenv)",
      "Edit(~/.zprofile)",
      "Edit(~/.zlogin)",
      "Edit(~/.zlogout)",
      "Edit(~/.config/fish/**)",
      "Edit(~/.claude/shell-snapshots/**)",
      "Edit(~/Documents/PowerShell/*profile.ps1)",
      "Edit(~/Documents/WindowsPowerShell/*profile.ps1)",
      "Edit(//etc/environment)",
      "Edit(//etc/profile)",
      "Edit(//etc/profile.d)",
      "Edit(//etc/bashrc)",
      "Edit(//etc/bash.bashrc)",
      "Edit(//etc/zshenv)",
      "Edit(//etc/zshrc)",
      "Edit(//etc/zsh)",
      "Edit(//opt/pepc/**)",
      "Edit(//c/Program Files/pepc/**)",
      "Edit(~/.local/state/pepc/**)",
      "Edit(~/Library/Application Support/pepc/**)",
      "Edit(~/AppData/Local/pepc/**)",
      "Bash(pepc install *)",
      "PowerShell(pepc install *)",
      "Bash(git push main *)",
      "PowerShell(git push main *)",
      "WebFetch(domain:pastebin.com)",
      "WebFetch(domain:*.pastebin.com)",
      "WebFetch(domain:transfer.sh)",
      "WebFetch(domain:0x0.st)",
      "Bash(reg add *)",
      "PowerShell(reg add *)",
      "Bash(reg delete *)",
      "PowerShell(reg delete *)",
      "Bash(reg import *)",
      "PowerShell(reg import *)",
      "Bash(aws *)",
      "PowerShell(aws *)",
      "Bash(gcloud *)",
      "PowerShell(gcloud *)",
      "Bash(az *)",
      "PowerShell(az *)",
      "Bash(kubectl *)",
      "PowerShell(kubectl *)",
      "Bash(helm *)",
      "PowerShell(helm *)",
      "Bash(terraform *)",
      "PowerShell(terraform *)",
      "Bash(ssh *)",
      "PowerShell(ssh *)",
      "Bash(scp *)",
      "PowerShell(scp *)",
      "Edit(/.github/workflows/**)",
      "Edit(/infra/**)"
    ],
    "disableBypassPermissionsMode": "disable"
  },
  "requiredMinimumVersion": "2.1.358"
}
'@

function Get-FullPath([string] $Path) {
    $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Path)
}

function Get-Destination([string] $Path) {
    if (-not $Root) { return $Path }
    $Relative = ($Path -replace '^[A-Za-z]:', '').Split([char[]] '\/', [StringSplitOptions]::RemoveEmptyEntries)
    [IO.Path]::Combine((Get-FullPath $Root), ($Relative -join [IO.Path]::DirectorySeparatorChar))
}

function Get-Step([string] $Path, [byte[]] $Bytes) {
    $Aside = [IO.Path]::Combine([IO.Path]::GetDirectoryName($Path), '.pepc-staged-' + [Guid]::NewGuid())
    @{ Path = $Path; Bytes = $Bytes; New = "$Aside.new"; Old = "$Aside.old" }
}

function Test-Content([string] $Path, [byte[]] $Bytes) {
    [IO.File]::Exists($Path) -and
        [Convert]::ToBase64String([IO.File]::ReadAllBytes($Path)) -ceq [Convert]::ToBase64String($Bytes)
}

$OnWindows = [Environment]::OSVersion.Platform -eq 'Win32NT'
if (-not $Root) {
    if (-not $OnWindows) { throw 'This build is for Windows. To lay its files out elsewhere, pass -Root.' }
    $User = [Security.Principal.WindowsPrincipal] [Security.Principal.WindowsIdentity]::GetCurrent()
    if (-not $User.IsInRole([Security.Principal.WindowsBuiltInRole]::Administrator)) {
        throw 'Nothing was changed. Run this script as an administrator.'
    }
}

$Steps = @()
if ($BinaryPath) {
    $Binary = if ($Binary) { Get-FullPath $Binary } else { [IO.Path]::Combine($PSScriptRoot, 'pepc.exe') }
    if (-not [IO.File]::Exists($Binary)) { throw "There is no $Binary. Put pepc.exe beside this script, or pass -Binary." }
    $Table = [IO.Path]::Combine($PSScriptRoot, 'pep-table.json')
    if (-not [IO.File]::Exists($Table)) { throw "There is no $Table. Ship the whole built folder." }
    $Built = [IO.File]::ReadAllText($Table) | ConvertFrom-Json
    if ($Built.profile -cne $ProfileName -or $Built.platform -cne 'windows') {
        throw "$Table was not built with this script. Ship the whole built folder."
    }
    $Steps += Get-Step (Get-Destination $BinaryPath) ([IO.File]::ReadAllBytes($Binary))
    $Steps += Get-Step (Get-Destination $TablePath) ([IO.File]::ReadAllBytes($Table))
}

# A checkout may have given this script CRLF line ends.
$SettingsBytes = [Text.Encoding]::UTF8.GetBytes($Settings.Replace("`r`n", "`n") + "`n")
$SettingsFile = Get-Destination $SettingsPath
if ([IO.File]::Exists($SettingsFile) -and -not (Test-Content $SettingsFile $SettingsBytes)) {
    $Replaced = [IO.File]::ReadAllBytes($SettingsFile)
    $Copy = "$SettingsFile.before-pepc"
    for ($Number = 2; (Test-Path -LiteralPath $Copy) -and -not (Test-Content $Copy $Replaced); $Number++) {
        $Copy = "$SettingsFile.before-pepc.$Number"
    }
    $Steps += Get-Step $Copy $Replaced
}
$Steps += Get-Step $SettingsFile $SettingsBytes

$NewFolders = @()
$Done = @()
try {
    foreach ($Step in $Steps) {
        $Folder = [IO.Path]::GetDirectoryName($Step.Path)
        for ($Missing = $Folder; $Missing -and -not (Test-Path -LiteralPath $Missing); $Missing = [IO.Path]::GetDirectoryName($Missing)) {
            $NewFolders += $Missing
        }
        $null = [IO.Directory]::CreateDirectory($Folder)
        [IO.File]::WriteAllBytes($Step.New, $Step.Bytes)
    }
    foreach ($Step in $Steps) {
        # Replace renames the old file, which works even on a hook that is running.
        if ([IO.File]::Exists($Step.Path)) { [IO.File]::Replace($Step.New, $Step.Path, $Step.Old) }
        else { [IO.File]::Move($Step.New, $Step.Path) }
        $Done = @($Step) + $Done
    }
}
catch {
    $Cause = $_.Exception.Message
    foreach ($Step in $Done) {
        if ([IO.File]::Exists($Step.Old)) { [IO.File]::Replace($Step.Old, $Step.Path, $Step.New) }
        else { [IO.File]::Delete($Step.Path) }
    }
    foreach ($Step in $Steps) { Remove-Item -LiteralPath $Step.New -Force -ErrorAction Ignore }
    foreach ($Folder in $NewFolders | Sort-Object -Property Length -Descending) {
        if ([IO.Directory]::Exists($Folder)) { [IO.Directory]::Delete($Folder) }
    }
    throw "Nothing was changed. $Cause"
}

foreach ($Step in $Steps) {
    Remove-Item -LiteralPath $Step.Old -Force -ErrorAction Ignore
    # Replace keeps the old file's access list, which may have let users write or kept them from reading.
    if ($OnWindows) { $null = & "$env:SystemRoot\System32\icacls.exe" $Step.Path /reset /q }
    Write-Output "Wrote $($Step.Path)"
}
if (-not $Root -and [Microsoft.Win32.Registry]::GetValue($PolicyKey, 'Settings', $null)) {
    Write-Warning "The client reads $PolicyKey in place of $SettingsPath. Keep it equal to managed-settings.reg, or remove it."
}
