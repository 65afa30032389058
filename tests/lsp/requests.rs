//! Completion, hover, definitions, repairs and formatting.

use pepc::policy::vocabulary;
use serde_json::{Value, json};

use crate::editor::{CURSOR, Editor, edited};
use crate::support::{LOCKS, Scratch};

const PROFILE: &str = "policies/default.kdl";
const SETTINGS: &str = ".claude/settings.json";

fn editor() -> Editor {
    let scratch = Scratch::with_policy("");
    scratch.write("policies/parts/base.kdl", "\ndeny \"pushes\" reason=\"Use CI.\" { run \"git push *\" }");
    Editor::on(scratch)
}

fn labelled<'a>(items: &'a Value, label: &str) -> Option<&'a Value> {
    items.as_array().unwrap().iter().find(|item| item["label"] == label)
}

#[test]
fn completion_works_in_half_typed_text() {
    let mut editor = editor();
    for (path, text, label, completed) in [
        (PROFILE, "te‸", "telemetry", "telemetry"),
        (PROFILE, "deny {\n    r‸", "remove", "deny {\n    remove"),
        (PROFILE, "platform \"linux\" { deny { when { ‸", "branch", "platform \"linux\" { deny { when { branch"),
        (PROFILE, "deny { run \"x\" }\npep ‸", "default=", "deny { run \"x\" }\npep default="),
        (PROFILE, "pep default=‸", "client", "pep default=\"client\""),
        (PROFILE, "deny final=‸ {}", "#true", "deny final=#true {}"),
        (PROFILE, "use \"std:se‸\npep", "std:secrets", "use \"std:secrets\npep"),
        (PROFILE, "use \"./parts/‸\"", "./parts/base.kdl", "use \"./parts/base.kdl\""),
        (PROFILE, "use \"./parts/base.kdl\"\nwaive \"‸\"", "pushes", "use \"./parts/base.kdl\"\nwaive \"pushes\""),
        (PROFILE, "on \"Se‸ss\" {}", "SessionStart", "on \"SessionStart\" {}"),
        (PROFILE, "on \"PreCompact\" { deny { field ‸", "trigger", "on \"PreCompact\" { deny { field \"trigger\""),
        (PROFILE, "deny \"😀\" { tool \"‸\" }", "WebSearch", "deny \"😀\" { tool \"WebSearch\" }"),
        (PROFILE, "ignore ‸", "leaky-deny", "ignore \"leaky-deny\""),
        (PROFILE, "settings { sandbox { en‸ } }", "enabled", "settings { sandbox { enabled } }"),
        (PROFILE, "settings { disableAllHooks ‸ }", "#false", "settings { disableAllHooks #false }"),
        (SETTINGS, r#"{ "env": {}, ‸ }"#, "model", r#"{ "env": {}, "model" }"#),
        (SETTINGS, r#"{ "hooks": { "‸"#, "Stop", r#"{ "hooks": { "Stop"#),
        (SETTINGS, r#"{ "permissions": { "defaultMode": "‸" "#, "plan", r#"{ "permissions": { "defaultMode": "plan" "#),
        (SETTINGS, r#"{"permissions":{"deny":["\"}",‸]"#, "Read", r#"{"permissions":{"deny":["\"}","Read"]"#),
        (SETTINGS, r#"{"hooks":{"Stop":[{"hooks":[{"t‸"}"#, "timeout", r#"{"hooks":{"Stop":[{"hooks":[{"timeout"}"#),
    ] {
        let items = editor.ask("completion", path, text);
        let item = labelled(&items, label).unwrap_or_else(|| panic!("{text}: {items}"));
        assert_eq!(edited(text, &json!([item["textEdit"]])), completed);
    }
    for (text, label) in
        [("allow { ‸ }", "when"), ("deny { ‸ }", "field"), ("// ‸", "deny"), ("deny { run \"‸\" }", "run")]
    {
        assert_eq!(labelled(&editor.ask("completion", PROFILE, text), label), None, "{text}");
    }
}

#[test]
fn the_parser_knows_every_keyword_that_is_offered() {
    fn write_all(path: &mut Vec<&'static str>) -> String {
        let mut text = String::new();
        for keyword in vocabulary::keywords(path).into_iter().filter(|keyword| keyword.name != "platform") {
            path.push(keyword.name);
            let properties: String = keyword.properties.iter().map(|name| format!("{name}=x ")).collect();
            text += &format!("{} \"x\" {properties}{{\n{}}}\n", keyword.name, write_all(path));
            path.pop();
        }
        text
    }
    let policy = write_all(&mut Vec::new());
    assert!(policy.contains("kube-context") && policy.contains("program"), "{policy}");
    let findings = Scratch::with_policy(&policy).pepc(&["check", "--format", "json"]).stdout;
    for refusal in ["has no meaning", "has no property", "only deny and ask", "does not go inside"] {
        assert_eq!(findings.lines().find(|line| line.contains(refusal)), None);
    }
}

#[test]
fn every_request_is_answered_at_every_place_of_a_text_being_typed() {
    let mut editor = editor();
    for (path, text) in [
        (PROFILE, "use \"é\"\r\n(a)settings { x y=#\"z\"# \\\n/* } */ }}\nwaive \"\\\"\" // 😀"),
        (SETTINGS, "{\"é\\\"\": [1, {\"a\": tru}]]}},:\r\n\"😀"),
    ] {
        for (at, _) in text.char_indices() {
            for method in ["completion", "hover", "definition"] {
                editor.ask(method, path, &format!("{}{CURSOR}", &text[..at]));
                editor.ask(method, path, &format!("{}{CURSOR}{}", &text[..at], &text[at..]));
            }
        }
    }
    assert_eq!(editor.quit(), Some(0));
}

#[test]
fn hover_says_what_a_rule_becomes_and_what_a_setting_takes() {
    let mut editor = editor();
    let mut shown = String::new();
    for (path, text) in [
        (PROFILE, r#"deny { run "git pu‸sh *" "npm publish *" }"#),
        (PROFILE, r#"al‸low { fetch "docs.rs" "docs.test" }"#),
        (PROFILE, r#"deny "fo‸rce" { run "git push *"; when { branch "main" } }"#),
        (PROFILE, "deny mode=monitor { tool \"Web‸Search\" }\nask { run \"unclosed }"),
        (PROFILE, "sandbox\ndeny { read \".e‸nv\" }"),
        (PROFILE, r#"use "std:git-sa‸fety""#),
        (PROFILE, "settings { cleanupPer‸iodDays 7 }"),
        (SETTINGS, r#"{ "allowManaged‸HooksOnly": true }"#),
    ] {
        let hover = editor.ask("hover", path, text);
        shown += &format!("> {text}\n{}\n\n", hover["contents"]["value"].as_str().unwrap());
    }
    insta::assert_snapshot!(shown);
}

#[test]
fn a_use_leads_to_its_file_and_a_waiver_to_its_rule() {
    let mut editor = editor();
    let part = editor.uri("policies/parts/base.kdl");
    assert_eq!(editor.ask("definition", PROFILE, r#"use "./pa‸rts/base.kdl""#)["uri"], part);
    let rule = editor.ask("definition", PROFILE, "use \"./parts/base.kdl\"\nwaive \"pu‸shes\"");
    assert_eq!((&rule["uri"], &rule["range"]["start"]["line"]), (&json!(part), &json!(1)));

    let rule = editor.ask("definition", PROFILE, "use \"std:secrets\"\nwaive \"dot‸env\"");
    let copy = url::Url::parse(rule["uri"].as_str().unwrap()).unwrap().to_file_path().unwrap();
    let pack = std::fs::read_to_string(&copy).unwrap();
    let line = pack.lines().nth(rule["range"]["start"]["line"].as_u64().unwrap() as usize).unwrap();
    assert!(line.starts_with("deny \"dotenv\""), "{line}");
    editor.quit();
    assert!(!copy.exists());
}

#[test]
fn the_repairs_are_those_of_check_fix() {
    let mut editor = editor();
    let text =
        "{ \"permissions\": {\n\"deny\": [\"‸Bash(git\u{a0}push *)\"],\n\"ask\": [\"Bash(npm\u{a0}publish *)\"] } }";
    let uri = editor.uri(SETTINGS);
    let one = edited(text, &editor.ask("codeAction", SETTINGS, text)[0]["edit"]["changes"][&uri]);
    assert!(one.contains("Bash(git push *)") && !one.contains("Bash(npm publish *)"), "{one}");

    let start = json!({ "line": 0, "character": 0 });
    let context = json!({ "diagnostics": [], "only": ["source.fixAll"] });
    let asked =
        json!({ "textDocument": { "uri": uri }, "range": { "start": start, "end": start }, "context": context });
    let all = editor.request("textDocument/codeAction", asked).response_result.unwrap();
    editor.scratch.write(SETTINGS, text.replace(CURSOR, "")).pepc(&["check", "--fix", SETTINGS]);
    assert_eq!(edited(text, &all[0]["edit"]["changes"][&uri]), editor.scratch.read(SETTINGS));

    // This one would deny what is allowed today.
    let harmful = "{ \"permissions\": { \"allow\": [\"Bash(git *)\"], \"deny\": [\"‸Bash(git\u{a0}push *)\"] } }";
    assert_eq!(editor.ask("codeAction", SETTINGS, harmful), json!([]));
}

#[test]
fn only_a_policy_that_parses_is_formatted() {
    let mut editor = editor();
    let text = "deny   {\r\nrun \"a\" // why\r\n}";
    assert_eq!(edited(text, &editor.ask("formatting", PROFILE, text)), "deny {\r\n    run \"a\" // why\r\n}\r\n");
    let marked = "\u{feff}pep   default=client\n";
    assert_eq!(edited(marked, &editor.ask("formatting", PROFILE, marked)), "\u{feff}pep default=client\n");
    assert_eq!(editor.ask("formatting", PROFILE, LOCKS.trim_start()), json!([]));
    assert_eq!(editor.ask("formatting", PROFILE, "deny   { run \"a }"), Value::Null);
    assert_eq!(editor.ask("formatting", SETTINGS, "{   }"), Value::Null);
}
