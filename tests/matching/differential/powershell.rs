use std::process::Command;

use pepc::client::ToolCall;
use serde_json::json;

use super::{Grammar, holds};
use crate::support::{Run, Scratch};

const COMMANDS: &[&str] = &[
    "git push -f",
    "git -C . push --force",
    "git status",
    "git push origin",
    "Write-Output git push -f",
    "g`it 'push' \"-f\"",
    "& git push \u{2013}f",
    "& $x push -f",
    ". $x push $y",
    "& ('g' + 'it') push -f",
    "git push $y",
    "git push \"$y\"",
    "git $a",
    "git @a",
    "git push,-f",
    "git --% push -f",
    "git push $h.k",
    "git push $a[1]",
    "git push $env:V",
    "git push ('{0}f' -f '-')",
    "git ('push -f' -split ' ')",
    "git push $(Write-Output $y)",
    "git push $y.Trim()",
    "git $args",
    "git push $_",
    "& (Get-Command git) push -f",
    "g push -f",
    "Start-Process git 'push', '-f' -Wait",
];

const CHANGES: &[&str] = &[
    "$x = 'git'",
    "$x = 'echo'",
    "$x = 'gi'; $x += 't'",
    "$y = '-f'",
    "$Y = '-u'",
    "$script:y = '-f'",
    "$x, $y = 'git', '-f'",
    "$a = 'push', '-f'",
    "$a = @('push'); $a += '-f'",
    "$a = 'push', 'origin'; $a[1] = '-f'",
    "$h = @{ k = '-f' }",
    "$h = @{ k = 'a' }; $h.k = '-f'",
    "$env:V = '-f'",
    "Set-Variable y '-f'",
    "Write-Output '-f' -OutVariable y",
    "Set-Alias g git",
    "function g { git @args }",
    "$y = $null",
    "return",
];

const FORMS: &[&str] = &[
    "@; @",
    "@\n@",
    "$(@) && $(@)",
    "$(@) || $(@)",
    "@ # @\n@",
    "<# @ #> @",
    "& { @ }",
    ". { @ }; @",
    "$b = { @ }; @; & $b push -f",
    "{ @ }.Invoke()",
    "Invoke-Command { @ }",
    "if ($false) { @ } else { @ }; @",
    "foreach ($y in '-u', '-f') { @ }",
    "'-f' | ForEach-Object { @ }",
    "1 | Where-Object { @ }",
    "1 | Sort-Object { @ }",
    "(1).ForEach({ @ })",
    "switch ('-f') { default { @ } }",
    "do { @ } while ($false)",
    "try { @; throw 1 } catch { @ } finally { @ }",
    "function f^($y) { @ }; f^ '-f'",
    "function f^ { param($x = 'git') @ }; @; f^",
    "Write-Output \"$(@)\"",
    "$v = $(@)",
    "Write-Output %",
    "iex %",
    "% | Invoke-Expression",
    "& ([scriptblock]::Create(%))",
    "sh -c %",
];

const NOISE: &[&str] =
    &["`\n", "`", "'", "\"", "''", "#", " #", " ", "\n", "\r", ";", "(", ")", "{", "}", "$", ",", "-"];

/// Each line gets a session of its own, within one process.
const DRIVER: &str = r#"
$env:PATH = "$PWD/stubs"
foreach ($line in [IO.File]::ReadAllLines("$PWD/lines")) {
    $env:V = $null
    $session = [powershell]::Create()
    try { $null = $session.AddScript(($line | ConvertFrom-Json)).Invoke() } catch { }
    $session.Dispose()
    [IO.File]::Exists("$PWD/mark")
    [IO.File]::Delete("$PWD/mark")
}"#;

fn force_pushes(scratch: &Scratch, lines: &[String]) -> Vec<bool> {
    scratch.write("lines", lines.iter().map(|line| json!(line).to_string() + "\n").collect::<String>());
    scratch.write("driver.ps1", DRIVER);
    let mut pwsh = Command::new("pwsh");
    pwsh.args(["-NoProfile", "-NonInteractive", "-File", "driver.ps1"]).current_dir(scratch.path(""));
    let run = Run::of(pwsh.env("HOME", scratch.path("home")).env("POWERSHELL_TELEMETRY_OPTOUT", "1"), "").exits(0);
    run.stdout.lines().filter(|line| matches!(*line, "True" | "False")).map(|line| line == "True").collect()
}

#[test]
#[ignore = "needs pwsh"]
fn nothing_that_powershell_runs_is_passed() {
    let grammar =
        Grammar { commands: COMMANDS.into(), changes: CHANGES.into(), forms: FORMS.into(), noise: NOISE, quote: "''" };
    holds(&grammar, |line| ToolCall::new("PowerShell", json!({ "command": line })), force_pushes);
}
