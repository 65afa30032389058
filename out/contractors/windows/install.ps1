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
  "allowManagedMcpServersOnly": true,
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
      "PowerShell(ls *)",
      "Bash(pwd)",
      "PowerShell(pwd)",
      "Bash(cat *)",
      "PowerShell(cat *)",
      "Bash(head *)",
      "PowerShell(head *)",
      "Bash(tail *)",
      "PowerShell(tail *)",
      "Bash(wc *)",
      "PowerShell(wc *)",
      "Bash(stat *)",
      "PowerShell(stat *)",
      "Bash(du *)",
      "PowerShell(du *)",
      "Bash(df *)",
      "PowerShell(df *)",
      "Bash(which *)",
      "PowerShell(which *)",
      "Bash(basename *)",
      "PowerShell(basename *)",
      "Bash(dirname *)",
      "PowerShell(dirname *)",
      "Bash(realpath *)",
      "PowerShell(realpath *)",
      "Bash(readlink *)",
      "PowerShell(readlink *)",
      "Bash(sha256sum *)",
      "PowerShell(sha256sum *)",
      "Bash(grep *)",
      "PowerShell(grep *)",
      "Bash(diff *)",
      "PowerShell(diff *)",
      "Bash(cmp *)",
      "PowerShell(cmp *)",
      "Bash(comm *)",
      "PowerShell(comm *)",
      "Bash(cut *)",
      "PowerShell(cut *)",
      "Bash(tr *)",
      "PowerShell(tr *)",
      "Bash(nl *)",
      "PowerShell(nl *)",
      "Bash(jq *)",
      "PowerShell(jq *)",
      "Bash(git status *)",
      "PowerShell(git status *)",
      "Bash(git diff *)",
      "PowerShell(git diff *)",
      "Bash(git log *)",
      "PowerShell(git log *)",
      "Bash(git show *)",
      "PowerShell(git show *)",
      "Bash(git blame *)",
      "PowerShell(git blame *)",
      "Bash(git shortlog *)",
      "PowerShell(git shortlog *)",
      "Bash(git rev-parse *)",
      "PowerShell(git rev-parse *)",
      "Bash(git ls-files *)",
      "PowerShell(git ls-files *)",
      "Bash(git describe *)",
      "PowerShell(git describe *)",
      "Bash(git merge-base *)",
      "PowerShell(git merge-base *)",
      "Bash(git branch)",
      "PowerShell(git branch)",
      "Bash(git branch --show-current)",
      "PowerShell(git branch --show-current)",
      "Bash(git remote -v)",
      "PowerShell(git remote -v)",
      "Bash(git stash list)",
      "PowerShell(git stash list)",
      "Edit(/**)",
      "Bash(mkdir *)",
      "PowerShell(mkdir *)",
      "Bash(touch *)",
      "PowerShell(touch *)",
      "Bash(npm test *)",
      "PowerShell(npm test *)",
      "Bash(npm run *)",
      "PowerShell(npm run *)",
      "Bash(npm ci)",
      "PowerShell(npm ci)",
      "Bash(make *)",
      "PowerShell(make *)",
      "Bash(pytest *)",
      "PowerShell(pytest *)",
      "Bash(go build *)",
      "PowerShell(go build *)",
      "Bash(go test *)",
      "PowerShell(go test *)",
      "Bash(go vet *)",
      "PowerShell(go vet *)",
      "Bash(cargo build *)",
      "PowerShell(cargo build *)",
      "Bash(cargo check *)",
      "PowerShell(cargo check *)",
      "Bash(cargo test *)",
      "PowerShell(cargo test *)",
      "Bash(cargo clippy *)",
      "PowerShell(cargo clippy *)",
      "Bash(cargo fmt *)",
      "PowerShell(cargo fmt *)",
      "Bash(git add *)",
      "PowerShell(git add *)",
      "Bash(git commit *)",
      "PowerShell(git commit *)",
      "Bash(git switch *)",
      "PowerShell(git switch *)",
      "Bash(git checkout -b *)",
      "PowerShell(git checkout -b *)",
      "Bash(git fetch *)",
      "PowerShell(git fetch *)",
      "Bash(git pull *)",
      "PowerShell(git pull *)",
      "Bash(git push *)",
      "PowerShell(git push *)",
      "Bash(gh pr create *)",
      "PowerShell(gh pr create *)",
      "Bash(gh pr view *)",
      "PowerShell(gh pr view *)",
      "Bash(gh pr list *)",
      "PowerShell(gh pr list *)",
      "Bash(gh pr checks *)",
      "PowerShell(gh pr checks *)",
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
      "Bash(git diff --output *)",
      "PowerShell(git diff --output *)",
      "Bash(git log --output *)",
      "PowerShell(git log --output *)",
      "Bash(git show --output *)",
      "PowerShell(git show --output *)",
      "Bash(git shortlog --output *)",
      "PowerShell(git shortlog --output *)",
      "Read(~/.bash_history)",
      "Read(~/.zsh_history)",
      "Read(~/.psql_history)",
      "Read(~/.mysql_history)",
      "Read(//**/*.tfstate)",
      "Read(//**/*.tfstate.backup)",
      "Edit(//**/*.tfstate)",
      "Edit(//etc/hosts)",
      "Edit(//*/etc/hosts)",
      "Edit(//etc/fstab)",
      "Edit(//*/etc/fstab)",
      "Edit(//etc/passwd)",
      "Edit(//*/etc/passwd)",
      "Edit(//etc/group)",
      "Edit(//*/etc/group)",
      "Edit(//etc/sudoers)",
      "Edit(//*/etc/sudoers)",
      "Edit(//etc/sudoers.d)",
      "Edit(//*/etc/sudoers.d)",
      "Edit(//etc/ssh/sshd_config)",
      "Edit(//*/etc/ssh/sshd_config)",
      "Edit(//usr/bin/*)",
      "Edit(//*/usr/bin/*)",
      "Edit(//usr/sbin/*)",
      "Edit(//*/usr/sbin/*)"
    ],
    "deny": [
      "Read(.env)",
      "Read(!.env/)",
      "Read(//**/.dev.vars)",
      "Read(//**/.env.dev)",
      "Read(//**/.env.dev.local)",
      "Read(//**/.env.development)",
      "Read(//**/.env.development.local)",
      "Read(//**/.env.test)",
      "Read(//**/.env.test.local)",
      "Read(//**/.env.staging)",
      "Read(//**/.env.staging.local)",
      "Read(//**/.env.prod)",
      "Read(//**/.env.prod.local)",
      "Read(//**/.env.production)",
      "Read(//**/.env.production.local)",
      "Read(//**/.env.local)",
      "Read(//**/.env.stage)",
      "Read(//**/.env.testing)",
      "Read(//**/.env.e2e)",
      "Read(//**/.env.ci)",
      "Read(//**/.env.qa)",
      "Read(//**/.env.uat)",
      "Read(//**/.env.preview)",
      "Read(//**/.env.docker)",
      "Read(//**/.env.secret)",
      "Read(//**/.env.secrets)",
      "Read(//**/.env.bak)",
      "Read(//**/.env.backup)",
      "Read(//**/.env.old)",
      "Read(//**/local.env)",
      "Read(//**/dev.env)",
      "Read(//**/staging.env)",
      "Read(//**/prod.env)",
      "Read(//**/production.env)",
      "Read(//**/secret.env)",
      "Read(//**/secrets.env)",
      "Read(~/.ssh/**)",
      "Read(~/.gnupg/**)",
      "Read(//**/id_rsa)",
      "Read(//**/id_dsa)",
      "Read(//**/id_ecdsa)",
      "Read(//**/id_ed25519)",
      "Read(//**/*.key)",
      "Read(//**/*.p12)",
      "Read(//**/*.pfx)",
      "Read(//**/*.p8)",
      "Read(//**/*.ppk)",
      "Read(~/.config/sops/age/**)",
      "Read(//**/key.pem)",
      "Read(//**/private.pem)",
      "Read(//**/*priv*key.pem)",
      "Read(//**/server-key.pem)",
      "Read(//**/client-key.pem)",
      "Read(//**/ca-key.pem)",
      "Read(//**/tls-key.pem)",
      "Read(//**/localhost-key.pem)",
      "Read(~/.aws/credentials)",
      "Read(~/.aws/sso/cache/**)",
      "Read(~/.aws/cli/cache/**)",
      "Read(~/.config/gcloud/**)",
      "Read(~/.azure/**)",
      "Read(~/.kube/config)",
      "Read(~/.vault-token)",
      "Read(~/.terraform.d/credentials.tfrc.json)",
      "Read(~/.terraformrc)",
      "Read(~/.pulumi/credentials.json)",
      "Read(~/.config/doctl/**)",
      "Read(~/.config/rclone/**)",
      "Read(~/.config/hcloud/**)",
      "Read(~/.fly/config.yml)",
      "Read(~/.s3cfg)",
      "Read(~/.boto)",
      "Read(~/.databrickscfg)",
      "Read(~/AppData/Roaming/gcloud/**)",
      "Read(~/AppData/Roaming/doctl/**)",
      "Read(~/AppData/Roaming/rclone/**)",
      "Read(~/AppData/Roaming/terraform.rc)",
      "Read(~/AppData/Roaming/terraform.d/credentials.tfrc.json)",
      "Read(~/.netrc)",
      "Read(~/.git-credentials)",
      "Read(~/.config/gh/hosts.yml)",
      "Read(~/.config/glab-cli/config.yml)",
      "Read(~/.docker/config.json)",
      "Read(~/.npmrc)",
      "Read(~/.pypirc)",
      "Read(~/.cargo/credentials*)",
      "Read(~/.gem/credentials)",
      "Read(~/.pgpass)",
      "Read(~/.my.cnf)",
      "Read(~/.password-store/**)",
      "Read(~/.claude/.credentials.json)",
      "Read(~/Library/Keychains/**)",
      "Read(//etc/shadow)",
      "Read(//*/etc/shadow)",
      "Read(//etc/gshadow)",
      "Read(//*/etc/gshadow)",
      "Read(//proc/*/environ)",
      "Read(//*/proc/*/environ)",
      "Read(~/_netrc)",
      "Read(~/AppData/Roaming/GitHub CLI/hosts.yml)",
      "Read(~/AppData/Roaming/postgresql/pgpass.conf)",
      "Read(~/AppData/Roaming/NuGet/NuGet.Config)",
      "Read(~/AppData/Local/Microsoft/Credentials/**)",
      "Read(~/AppData/Local/Microsoft/Protect/**)",
      "Read(~/AppData/Local/Microsoft/UserSecrets/**)",
      "Read(~/AppData/Roaming/Microsoft/Credentials/**)",
      "Read(~/AppData/Roaming/Microsoft/Protect/**)",
      "Read(~/AppData/Roaming/Microsoft/UserSecrets/**)",
      "Read(~/.microsoft/usersecrets/**)",
      "Read(//**/Login Data)",
      "Read(//**/key4.db)",
      "Edit(//dev/sd*)",
      "Edit(//*/dev/sd*)",
      "Edit(//dev/hd*)",
      "Edit(//*/dev/hd*)",
      "Edit(//dev/vd*)",
      "Edit(//*/dev/vd*)",
      "Edit(//dev/xvd*)",
      "Edit(//*/dev/xvd*)",
      "Edit(//dev/nvme*)",
      "Edit(//*/dev/nvme*)",
      "Edit(//dev/mmcblk*)",
      "Edit(//*/dev/mmcblk*)",
      "Edit(//dev/disk*)",
      "Edit(//*/dev/disk*)",
      "Edit(//dev/rdisk*)",
      "Edit(//*/dev/rdisk*)",
      "Edit(//dev/mapper*)",
      "Edit(//*/dev/mapper*)",
      "Edit(//dev/md*)",
      "Edit(//*/dev/md*)",
      "Edit(//**/.claude/settings.json)",
      "Edit(//**/.claude/settings.local.json)",
      "Edit(~/.claude.json)",
      "Edit(//**/.mcp.json)",
      "Edit(//etc/claude-code/**)",
      "Edit(//*/etc/claude-code/**)",
      "Edit(//Library/Application Support/ClaudeCode/**)",
      "Edit(//*/Library/Application Support/ClaudeCode/**)",
      "Edit(//c/Program Files/ClaudeCode/**)",
      "Edit(//Library/Managed Preferences/**)",
      "Edit(//*/Library/Managed Preferences/**)",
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
      "Edit(~/.config/powershell/*profile.ps1)",
      "Edit(~/Documents/PowerShell/*profile.ps1)",
      "Edit(~/Documents/WindowsPowerShell/*profile.ps1)",
      "Edit(~/OneDrive/Documents/PowerShell/*profile.ps1)",
      "Edit(~/OneDrive/Documents/WindowsPowerShell/*profile.ps1)",
      "Edit(//etc/environment)",
      "Edit(//*/etc/environment)",
      "Edit(//etc/profile)",
      "Edit(//*/etc/profile)",
      "Edit(//etc/profile.d)",
      "Edit(//*/etc/profile.d)",
      "Edit(//etc/bashrc)",
      "Edit(//*/etc/bashrc)",
      "Edit(//etc/bash.bashrc)",
      "Edit(//*/etc/bash.bashrc)",
      "Edit(//etc/zshenv)",
      "Edit(//*/etc/zshenv)",
      "Edit(//etc/zshrc)",
      "Edit(//*/etc/zshrc)",
      "Edit(//etc/zsh)",
      "Edit(//*/etc/zsh)",
      "Edit(//opt/pepc/**)",
      "Edit(//*/opt/pepc/**)",
      "Edit(//c/Program Files/pepc/**)",
      "Edit(~/.local/state/pepc/**)",
      "Edit(~/Library/Application Support/pepc/**)",
      "Edit(~/AppData/Local/pepc/**)",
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

# Takes the first free name, unless an earlier copy already holds these bytes.
function Get-CopyStep([string] $Path) {
    $Replaced = [IO.File]::ReadAllBytes($Path)
    $Copy = "$Path.before-pepc"
    for ($Number = 2; (Test-Path -LiteralPath $Copy) -and -not (Test-Content $Copy $Replaced); $Number++) {
        $Copy = "$Path.before-pepc.$Number"
    }
    Get-Step $Copy $Replaced
}

# The names in a folder's pepc-files.json, each with whether the file is as it was built.
function Get-ListedFiles([string] $Folder) {
    $List = [IO.Path]::Combine($Folder, 'pepc-files.json')
    $Files = [ordered] @{}
    if (-not [IO.File]::Exists($List)) { return $Files }
    foreach ($Entry in ([IO.File]::ReadAllText($List) | ConvertFrom-Json).PSObject.Properties) {
        $Path = [IO.Path]::Combine($Folder, $Entry.Name)
        $Files[$Entry.Name] = -not $Entry.Name.Contains('..') -and [IO.File]::Exists($Path) -and
            "sha256:$((Get-FileHash -LiteralPath $Path -Algorithm SHA256).Hash)" -eq $Entry.Value
    }
    $Files['pepc-files.json'] = $true
    $Files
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

$ManagedFolder = [IO.Path]::GetDirectoryName($SettingsFile)
$Shipped = Get-ListedFiles $PSScriptRoot
$Earlier = Get-ListedFiles $ManagedFolder
foreach ($Name in $Shipped.Keys) {
    if (-not $Shipped[$Name]) { throw "$Name is not as it was built. Ship the whole built folder." }
    $Bytes = [IO.File]::ReadAllBytes([IO.Path]::Combine($PSScriptRoot, $Name))
    $Path = [IO.Path]::GetFullPath([IO.Path]::Combine($ManagedFolder, $Name))
    if ([IO.File]::Exists($Path) -and -not $Earlier[$Name] -and -not (Test-Content $Path $Bytes)) {
        $Steps += Get-CopyStep $Path
    }
    $Steps += Get-Step $Path $Bytes
}

# pepc knows its own settings by their time, whose microseconds it sets from their hash.
function Get-StampedTime([string] $Path) {
    $Hash = [Security.Cryptography.SHA256]::Create().ComputeHash([IO.File]::ReadAllBytes($Path))
    $Time = [IO.File]::GetLastWriteTimeUtc($Path)
    $Time.AddTicks(([long] [BitConverter]::ToUInt32($Hash, 0) % 999999 + 1) * 10 - $Time.Ticks % 10000000)
}

if ([IO.File]::Exists($SettingsFile) -and -not (Test-Content $SettingsFile $SettingsBytes) -and
    [IO.File]::GetLastWriteTimeUtc($SettingsFile) -ne (Get-StampedTime $SettingsFile)) {
    $Steps += Get-CopyStep $SettingsFile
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
foreach ($Name in @($Earlier.Keys | Where-Object { $Earlier[$_] -and -not $Shipped.Contains($_) })) {
    [IO.File]::Delete([IO.Path]::Combine($ManagedFolder, $Name))
    Write-Output "Removed $Name"
}
[IO.File]::SetLastWriteTimeUtc($SettingsFile, (Get-StampedTime $SettingsFile))
if (-not $Root -and [Microsoft.Win32.Registry]::GetValue($PolicyKey, 'Settings', $null)) {
    Write-Warning "The client reads $PolicyKey in place of $SettingsPath. Keep it equal to managed-settings.reg, or remove it."
}
