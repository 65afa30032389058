//! What the editor is shown.

use serde_json::json;

use crate::editor::Editor;
use crate::support::{LOCKS, Scratch};

const PROFILE: &str = "policies/default.kdl";
const PART: &str = "policies/parts/base.kdl";

#[test]
fn a_finding_follows_the_unsaved_text_and_counts_utf_16_units() {
    let mut editor = Editor::on(Scratch::with_policy(""));
    editor.edit(PROFILE, &format!("// one\r\ndeny \"😀\" {{ tool \"Bsh\" }}\r\n{LOCKS}"));
    let range = json!({ "start": { "line": 1, "character": 17 }, "end": { "line": 1, "character": 22 } });
    assert_eq!(editor.shows(PROFILE, &["unknown-tool"])[0]["range"], range);
    editor.edit(PROFILE, &format!("deny {{ tool \"Bsh\" }}\nask {{ run \"git pu }}\n{LOCKS}"));
    editor.shows(PROFILE, &["unknown-tool", "syntax"]);
    editor.edit(PROFILE, LOCKS);
    editor.shows(PROFILE, &[]);
    assert_eq!(editor.quit(), Some(0));
}

#[test]
fn an_edit_to_a_part_rechecks_the_profiles_that_are_not_open() {
    let scratch = Scratch::with_policy("use \"./parts/base.kdl\"\nwaive \"pushes\" reason=\"Trial.\"");
    scratch.write(PART, r#"deny "pushes" { run "git push *" }"#);
    let mut editor = Editor::on(scratch);
    editor.edit(PART, r#"deny "pushes" final=#true { run "git push *" }"#);
    editor.shows(PROFILE, &["policy-conflict"]);
    editor.shows(PART, &[]);
    editor.close(PART);
    editor.shows(PROFILE, &[]);
}

#[test]
fn files_that_were_never_saved_are_checked_and_a_part_is_not_taken_for_a_profile() {
    let mut editor = Editor::on(Scratch::with_policy(""));
    editor.edit(PART, r#"deny { tool "Bsh" }"#);
    editor.shows(PART, &["unknown-tool"]);
    editor.edit("policies/new é.kdl", &format!("deny {{ tool \"Bsh\" }}{LOCKS}"));
    editor.shows("policies/new é.kdl", &["unknown-tool"]);
}

#[test]
fn a_failing_test_is_shown_on_its_expectation() {
    let mut editor = Editor::on(Scratch::with_policy(""));
    let test = "test \"reads\" {\n    allow { run \"git log\" }\n}";
    editor.edit(PROFILE, &format!("{test}{LOCKS}"));
    let failure = &editor.shows(PROFILE, &["test"])[0];
    assert_eq!(failure["range"]["start"], json!({ "line": 1, "character": 16 }));
    assert!(
        failure["message"].as_str().unwrap().starts_with("\"reads\" fails in default: expected allow"),
        "{failure}"
    );
    editor.edit(PROFILE, &format!("{test}{LOCKS}allow {{ run \"git log *\" }}"));
    editor.shows(PROFILE, &[]);
}

#[test]
fn settings_are_checked_in_their_scope_and_other_json_is_left_alone() {
    let mut editor = Editor::on(Scratch::new());
    editor.edit("package.json", r#"{ "name": "app", "version": "1.0.0", }"#);
    editor.edit(".claude/settings.json", r#"{ "allowManagedHooksOnly": true }"#);
    editor.shows(".claude/settings.json", &["misplaced-setting"]);
    assert!(!editor.has_heard_of("package.json"));
}

#[test]
fn a_fault_in_the_configuration_is_shown_there_until_it_is_saved_without() {
    let mut editor = Editor::on(Scratch::with_policy(""));
    editor.scratch.write("pepc.toml", "platforms = []");
    editor.edit(PROFILE, LOCKS);
    editor.shows("pepc.toml", &["syntax"]);
    editor.scratch.write("pepc.toml", "");
    editor.notify("textDocument/didSave", json!({ "textDocument": { "uri": editor.uri("pepc.toml") } }));
    editor.shows("pepc.toml", &[]);
}

#[test]
fn a_malformed_message_does_not_end_the_server() {
    let mut editor = Editor::on(Scratch::new());
    editor.notify("textDocument/didOpen", json!(7));
    assert_eq!(editor.request("textDocument/hover", json!({})).response_result.unwrap_err().code, -32602);
    assert_eq!(editor.request("textDocument/rename", json!({})).response_result.unwrap_err().code, -32601);
    assert_eq!(editor.quit(), Some(0));
}

#[test]
fn half_a_surrogate_pair_does_not_end_the_server() {
    let scratch = Scratch::with_policy("");
    let uri = url::Url::from_file_path(scratch.path(PROFILE)).unwrap();
    let text = r"/* \ud83d \\ud83d \ud83d\ude00 */ pep   default=client";
    let document = format!(r#"{{"uri": "{uri}", "languageId": "kdl", "version": 1, "text": "{text}"}}"#);
    let format =
        format!(r#"{{"textDocument": {{"uri": "{uri}"}}, "options": {{"tabSize": 4, "insertSpaces": true}}}}"#);
    let messages = [
        r#"{"id": 1, "method": "initialize", "params": {"capabilities": {}}}"#.to_owned(),
        r#"{"method": "initialized", "params": {}}"#.to_owned(),
        format!(r#"{{"method": "textDocument/didOpen", "params": {{"textDocument": {document}}}}}"#),
        format!(r#"{{"id": 2, "method": "textDocument/formatting", "params": {format}}}"#),
    ];
    let input = messages.map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.len())).concat();
    let run = crate::support::Run::of(&mut scratch.command(&["lsp"]), input).exits(0);
    assert!(run.stdout.contains("/* \u{fffd} \\\\ud83d \u{1f600} */ pep default=client"), "{run}");
}
