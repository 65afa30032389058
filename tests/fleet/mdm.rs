use std::fs;
use std::process::Command;

use pepc::client::Platform;
use pepc::lower::mdm;
use serde_json::{Value, json};

use crate::support::{Run, Scratch, project_path};
use crate::{POLICY, listing, rebuild};

const WINDOWS: &str = "out/default/windows";
const INSTALLED: &str = "root/Program Files/ClaudeCode/managed-settings.json";

const AWKWARD_TEXT: &str = r##"
settings {
    companyAnnouncements #"say "hi" \ C:\new\" <a href='x'>&amp;</a> ]]> $(exit 7) `n %PATH%"# \
        "naïve 日本語 🦀 ‘single’ “double”" "one\r\n'@\n’@\n\ttwo " "# The build's values go here." ""
    cleanupPeriodDays 30
    feedbackSurveyRate 0.25
    blockedMarketplaces
}
"##;

#[test]
#[ignore = "needs python3"]
fn an_independent_parser_reads_each_file_back_to_the_json() {
    let scratch = Scratch::built(&format!("{POLICY}{AWKWARD_TEXT}"));
    for (platform, name) in [("macos", mdm::PLIST), ("macos", mdm::MOBILECONFIG), ("windows", mdm::REG)] {
        let mut python = Command::new("python3");
        python.arg(project_path("tests/fixtures/fleet/read_back.py"));
        python.arg(scratch.path(&format!("out/default/{platform}/{name}")));
        let expected = scratch.read_json(&format!("out/default/{platform}/managed-settings.json"));
        assert_eq!(Run::of(&mut python, "").exits(0).json(), expected, "{name}");
    }
}

#[test]
fn a_profile_keeps_its_identifiers_when_its_policy_changes() {
    let identifiers = |profile: &str, settings: Value| {
        let files = mdm::files(profile, Platform::Macos, &settings, "").unwrap();
        let (_, bytes) = files.iter().find(|(name, _)| *name == mdm::MOBILECONFIG).unwrap();
        let outer: Value = plist::from_bytes(bytes).unwrap();
        let payloads = [&outer, &outer["PayloadContent"][0]];
        payloads.map(|payload| [payload["PayloadIdentifier"].clone(), payload["PayloadUUID"].clone()]).concat()
    };
    let sre = identifiers("sre", json!({ "model": "opus" }));
    assert_eq!(sre, identifiers("sre", json!({ "model": "sonnet" })));
    assert!(identifiers("default", json!({})).iter().all(|other| !sre.contains(other)));
    // A change here would install a second profile beside the first on every managed Mac.
    insta::assert_snapshot!(json!(sre), @r#"["com.anthropic.claudecode.pepc.sre","AE339ECB-52D9-5BBD-9E34-EC6FF19667AA","com.anthropic.claudecode.pepc.sre.settings","E660877E-295E-5B43-BB13-BE066E3999D3"]"#);
}

#[test]
fn what_a_property_list_cannot_hold_is_named() {
    for (settings, expected) in [
        (json!({ "a": { "b": [1, null] } }), "`a.b[1]` is null"),
        (json!({ "env": { "PS1": "\u{1b}[0m" } }), "`env.PS1` holds U+001B"),
        (json!({ "env": { "A\u{1}": "" } }), r"the key `env.A\u{1}` holds U+0001"),
        (json!({ "a": "\u{ffff}" }), "`a` holds U+FFFF"),
    ] {
        let error = mdm::files("default", Platform::Macos, &settings, "").unwrap_err();
        assert!(error.starts_with(expected), "{error}");
        assert!(mdm::files("default", Platform::Windows, &settings, "{}").is_ok());
    }
    assert!(mdm::files("default", Platform::Macos, &json!({ "a": "\t\r\n\u{7f}" }), "").is_ok());
}

fn install_script(scratch: &Scratch) -> Run {
    let mut pwsh = Command::new("pwsh");
    pwsh.args(["-NoProfile", "-NonInteractive", "-File", &format!("{WINDOWS}/install.ps1"), "-Root", "root"]);
    pwsh.current_dir(scratch.path("")).env("HOME", scratch.path("home")).env("POWERSHELL_TELEMETRY_OPTOUT", "1");
    Run::of(&mut pwsh, "")
}

#[test]
#[ignore = "needs pwsh"]
fn the_script_installs_the_built_bytes_in_order() {
    let scratch = Scratch::with_policy(&format!("{POLICY}{AWKWARD_TEXT}"));
    scratch.write("pepc.toml", "[install.windows]\nbinary = \"D:\\\\Bob’s $tools\\\\it's [1]\\\\pepc.exe\"\n");
    scratch.pepc(&["build"]).exits(0);
    scratch.write(&format!("{WINDOWS}/pepc.exe"), "binary").write(INSTALLED, "theirs");
    scratch.write(&format!("{INSTALLED}.before-pepc"), "older");
    // As a checkout on Windows may leave it.
    let script = format!("{WINDOWS}/install.ps1");
    scratch.write(&script, scratch.read(&script).replace('\n', "\r\n"));

    let run = install_script(&scratch).exits(0);
    let written: Vec<&str> = run.stdout.lines().filter_map(|line| line.rsplit('/').next()).collect();
    assert_eq!(written, ["pepc.exe", "pep-table.json", "managed-settings.json.before-pepc.2", "managed-settings.json"]);
    assert_eq!(scratch.read(INSTALLED), scratch.read(&format!("{WINDOWS}/managed-settings.json")));
    assert_eq!(scratch.read("root/Bob’s $tools/it's [1]/pepc.exe"), "binary");
    assert_eq!(scratch.read(&format!("{INSTALLED}.before-pepc")), "older");
    assert_eq!(scratch.read(&format!("{INSTALLED}.before-pepc.2")), "theirs");

    install_script(&scratch).exits(0);
    assert_eq!(listing(&scratch, "root/Program Files/ClaudeCode").len(), 4);

    // Neither installer keeps a copy of what it or the other wrote.
    for (policy, by_script) in [("pep #false", true), ("pep default=ask", false), ("pep #false", true)] {
        crate::rebuild(&scratch, policy);
        let run =
            if by_script { install_script(&scratch) } else { crate::install_foreign(&scratch, "windows", "root") };
        assert!(!run.exits(0).stdout.contains("before-pepc"), "{policy}");
    }
}

#[test]
#[ignore = "needs pwsh"]
fn the_script_ships_and_withdraws_the_policy_s_files() {
    let scratch = Scratch::with_policy(r#"pep #false; file "rules/a.md" from="./a.md""#);
    scratch.write("policies/a.md", "ours").pepc(&["build"]).exits(0);
    let file = "root/Program Files/ClaudeCode/rules/a.md";
    install_script(scratch.write(file, "theirs")).exits(0);
    assert_eq!([scratch.read(file), scratch.read(&format!("{file}.before-pepc"))], ["ours", "theirs"]);
    crate::rebuild(&scratch, "pep #false");
    install_script(&scratch).exits(0);
    assert!(!scratch.path(file).exists());
}

#[test]
#[ignore = "needs pwsh"]
fn a_script_that_fails_changes_nothing() {
    let scratch = Scratch::built(POLICY);
    assert!(install_script(&scratch).exits(1).stderr.contains("pepc.exe"));
    assert!(!scratch.path("root").exists());

    // The last step fails, after the binary and the table are in place.
    scratch.write(&format!("{WINDOWS}/pepc.exe"), "new").write("root/Program Files/ClaudeCode/pep-table.json", "old");
    fs::create_dir(scratch.path(INSTALLED)).unwrap();
    let before = listing(&scratch, "root");
    assert!(install_script(&scratch).exits(1).stderr.contains("Nothing was changed"));
    assert_eq!(listing(&scratch, "root"), before);
}

#[test]
#[ignore = "needs pwsh"]
fn with_no_hook_the_script_installs_only_the_settings() {
    let scratch = Scratch::new();
    rebuild(&scratch, "pep #false\nallow { run \"git status\" }");
    install_script(&scratch).exits(0);
    let files: Vec<String> = listing(&scratch, "root/Program Files").into_keys().collect();
    assert_eq!(files, ["ClaudeCode", "ClaudeCode/managed-settings.json"]);
}
