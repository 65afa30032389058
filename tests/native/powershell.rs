//! The PowerShell parser against PowerShell's own. No line is run.
//!
//! `PEPC_CORPUS` names a file of other lines to compare, each a JSON string.

use std::process::Command;

use fastrand::Rng;
use pepc::client::rules::powershell::Outline;
use pepc::shell::syntax::{self, powershell};

use crate::support::{Run, Scratch};

/// For each line: `null` if it has an error, or else the words of each command in it.
const ORACLE: &str = r#"
foreach ($line in [IO.File]::ReadAllLines('lines')) {
    $errors = $null
    $tree = [Management.Automation.Language.Parser]::ParseInput(($line | ConvertFrom-Json -DateKind String), [ref]$null, [ref]$errors)
    if ($errors) { 'null'; continue }
    $commands = $tree.FindAll({ $args[0] -is [Management.Automation.Language.CommandAst] }, $true)
    ConvertTo-Json -Compress -EscapeHandling EscapeNonAscii @(foreach ($it in $commands) { , @($it.CommandElements.Extent.Text) })
}"#;

const COMMANDS: &[&str] = &[
    "a",
    "git log --format='%h %s' -n 1 2>&1",
    "b -Path:$p -X .\\c,d \"e $f `\" g\" 'h''i'",
    "& 'c d' @e $env:F\\g ${h}i $j.k[0] *>$null",
    ". .\\d.ps1 \u{2013}Force \u{201c}e f\u{201d}",
    "7z x a>b `\n  -y",
    "e @'\n' $(no)\n'@ <# f #> g",
    "$a = 1MB + -2 * 0x10 -band 3",
    "$a.b()[1]::c -notlike 'd*' ? $e ?? 1 : 1..3",
    "[IO.File]::Open('a', [int]$b)",
    "$a, $b = 'c' -split ',', 2",
    "$i++",
    "[Collections.Generic.List[string]]::new()",
    "f --% a ; \"b | c\" $d",
];

/// `¤` is a script.
const FORMS: &[&str] = &[
    "¤\n¤",
    "¤\r\n# it's (\n¤",
    "a (b $(¤\n)) | c",
    "a && b { ¤\n} || c",
    "a |\n% { ¤\n}\n| b",
    "$x += @(¤\n)",
    "a \"b $(c (d)) e\"; ¤",
    "a @\"\n$(¤\n)\n\"@",
    "a @{ b = $(¤\n); 'c' = d e }",
    "if (a) { ¤\n}\nelseif (-not $b) { ¤\n} else { ¤\n}",
    ":x while (a) { ¤\nbreak x }",
    "do { ¤\n} until (a)",
    "for ($i = 0; $i -lt (a); $i++) { ¤\n}",
    "foreach ($i in a b) { ¤\n}",
    "switch -Regex (a) { b { ¤\n} { c } { ¤\n} default { } }",
    "try { ¤\n} catch [IO.IOException], [Exception] { ¤\n} finally { ¤\n}",
    "function f([string] $a = (b), $c) { ¤\n}",
    "function g { [CmdletBinding()] param([ValidateScript({ a })] $b) begin { ¤\n} process { return c } }",
    "trap { ¤\n}",
    "$a.Where{ ¤\n}.Count",
    "(a).b($(¤\n), 1)",
];

const NOISE: &[&str] = &[
    "`\n", "`", "'", "\"", " #", "#", " ", "\n", ";", "&", "|", "(", ")", "{", "}", "$", ".", ",", "-", "[", "@", ":",
    "=", ">",
];

fn script(rng: &mut Rng, depth: usize) -> String {
    if depth == 0 || rng.u8(..4) == 0 {
        return COMMANDS[rng.usize(..COMMANDS.len())].into();
    }
    let form = FORMS[rng.usize(..FORMS.len())];
    form.chars().map(|c| if c == '¤' { script(rng, depth - 1) } else { c.to_string() }).collect()
}

fn lines() -> Vec<String> {
    if let Ok(path) = std::env::var("PEPC_CORPUS") {
        let text = std::fs::read_to_string(path).unwrap();
        return text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    }
    let mut rng = Rng::with_seed(1);
    let line = |number: usize| {
        let mut line = script(&mut rng, number % 3);
        if number % 2 == 1 {
            line.insert_str(line.floor_char_boundary(rng.usize(..=line.len())), NOISE[rng.usize(..NOISE.len())]);
        }
        line
    };
    (0..2000).map(line).collect()
}

#[test]
fn every_form_is_read() {
    for line in FORMS.iter().flat_map(|form| COMMANDS.iter().map(|command| form.replace('¤', command))) {
        assert_eq!(syntax::read_line(&line, powershell::read).fault, None, "{line}");
    }
}

#[test]
fn nesting_has_a_limit() {
    for (open, close) in
        [("(", ")"), ("{", "}"), ("\"$(", ")\""), ("!", ""), ("1+", ""), ("$a=", ""), ("", ".a"), ("[a]", "")]
    {
        let fault = |depth| {
            let line = [open.repeat(depth), "$x".into(), close.repeat(depth)].concat();
            syntax::read_line(&line, powershell::read).fault
        };
        assert_eq!(fault(2), None, "{open}{close}");
        assert!(fault(50_000).is_some(), "{open}{close}");
    }
}

#[test]
#[ignore = "needs pwsh"]
fn every_command_that_powershell_finds_is_found() {
    let (scratch, lines) = (Scratch::new(), lines());
    scratch.write("lines", lines.iter().map(|line| serde_json::json!(line).to_string() + "\n").collect::<String>());
    scratch.write("oracle.ps1", ORACLE);
    let mut pwsh = Command::new("pwsh");
    pwsh.args(["-NoProfile", "-NonInteractive", "-File", "oracle.ps1"]).current_dir(scratch.path(""));
    let run = Run::of(pwsh.env("HOME", scratch.path("home")).env("POWERSHELL_TELEMETRY_OPTOUT", "1"), "").exits(0);
    assert_eq!(run.stdout.lines().count(), lines.len(), "{}", run.stderr);

    let (mut valid, mut refused, mut missed) = (0, Vec::new(), Vec::new());
    for (line, answer) in lines.iter().zip(run.stdout.lines()) {
        let Some(expected) = serde_json::from_str::<Option<Vec<Vec<String>>>>(answer).unwrap() else { continue };
        valid += 1;
        if let Some(fault) = syntax::read_line(line, powershell::read).fault {
            refused.push(format!("{line:?}: {fault}"));
            continue;
        }
        let found = Outline::of(line).commands;
        // PowerShell keeps all that follows `--%` as one word.
        let is_found = |words: &Vec<String>| match words.iter().position(|word| word == "--%") {
            Some(end) => found.iter().any(|command| command.written.starts_with(&words[..end])),
            None => found.iter().any(|command| command.written == *words),
        };
        missed.extend(expected.iter().filter(|words| !is_found(words)).map(|words| format!("{line:?}: {words:?}")));
    }
    println!("{valid} of {} lines are valid, and these are refused:\n{}", lines.len(), refused.join("\n"));
    assert!(missed.is_empty(), "{}", missed.join("\n"));
    // A refused line is one that the hook cannot tell about, which is safe. Only the oddest may be.
    assert!(valid > lines.len() / 2 && refused.len() * 100 <= valid);
}
