use serde_json::{Value, json};

use crate::support::Scratch;

fn settings(scratch: &Scratch, platform: &str) -> Value {
    scratch.read_json(&format!("out/default/{platform}/managed-settings.json"))
}

fn linux(policy: &str) -> Value {
    settings(&Scratch::built(&format!("sandbox\n{policy}")), "linux")["sandbox"].clone()
}

#[test]
fn each_platform_gets_its_own_spelling_and_every_lock() {
    let scratch = Scratch::built(
        r#"sandbox { connect "Packages.test:443"; write "~/.cache/**"; exclude "docker *" }
        deny { read "*.key"; edit "./infra/**" "*.lock"; fetch "*.paste.test" }"#,
    );
    let expected = json!({
        "enabled": true,
        "failIfUnavailable": true,
        "allowUnsandboxedCommands": false,
        "allowManagedExcludedCommandsOnly": true,
        "allowNestedUserNamespaces": false,
        "enableWeakerNestedSandbox": false,
        "autoAllowBashIfSandboxed": false,
        "credentials": { "preset": "standard" },
        "excludedCommands": ["docker *"],
        "filesystem": {
            "allowManagedReadPathsOnly": true,
            "deny": ["**/*.key"],
            "denyWrite": ["./infra"],
            "allowWrite": ["~/.cache"],
        },
        "network": {
            "allowManagedDomainsOnly": true,
            "allowAllUnixSockets": false,
            "allowedDomains": ["packages.test:443"],
            "deniedDomains": ["*.paste.test"],
        },
    });
    assert_eq!(settings(&scratch, "linux")["sandbox"], expected);
    let macos = &settings(&scratch, "macos")["sandbox"]["filesystem"];
    assert_eq!((&macos["deny"], &macos["denyWrite"]), (&json!(["/**/*.key"]), &json!(["./infra", "/**/*.lock"])));
    assert_eq!(settings(&scratch, "windows")["sandbox"], Value::Null);
}

#[test]
fn asks_conditions_and_monitored_rules_are_not_lowered() {
    let sandbox = linux(
        r#"ask { read "a.txt" }
        deny { read "b.txt"; when { branch "main" } }
        deny mode=monitor { read "c.txt" }"#,
    );
    assert_eq!(sandbox["filesystem"], json!({ "allowManagedReadPathsOnly": true }));
}

#[test]
fn an_exception_is_cut_down_until_it_reopens_no_other_rule() {
    let rule = r#"deny { read ".env.*"; except { read ".env.example" } }"#;
    assert_eq!(linux(rule)["filesystem"]["allowRead"], json!(["**/.env.example"]));
    let beside = format!("{rule}\ndeny {{ read \"./secrets/**\" }}");
    assert_eq!(linux(&beside)["filesystem"]["allowRead"], json!(["./.env.example"]));
    let in_folder = r#"deny { read "*.pem"; except { read "./fixtures/**" } }"#;
    assert_eq!(linux(in_folder)["filesystem"]["allowRead"], json!(["./fixtures/**/*.pem"]));
    let around_names = r#"deny { read "./data/**"; except { read "./data/public/**" } }; deny { read "*.key" }"#;
    assert_eq!(linux(around_names)["filesystem"]["allowRead"], json!(["./data/public"]));
    let of_another_kind = r#"deny { read "./a.txt"; edit "*.txt"; except { edit "./a.txt" } }"#;
    assert_eq!(linux(of_another_kind)["filesystem"]["allowRead"], Value::Null);
}

#[test]
fn a_denied_folder_stays_in_place_and_read_only() {
    let expected = json!({
        "allowManagedReadPathsOnly": true,
        "deny": ["./secrets/*"],
        "denyRead": ["./secrets"],
        "allowWrite": ["./secrets"],
        "denyWrite": ["./secrets"],
    });
    assert_eq!(linux(r#"deny { read "./secrets/**" }"#)["filesystem"], expected);
}

#[test]
fn a_folder_called_dot_env_stays_in_place_and_its_exceptions_can_be_written() {
    let expected = json!({
        "allowManagedReadPathsOnly": true,
        "denyRead": ["**/.env", "./.env/*"],
        "allowRead": ["./.env/lib"],
        "allowWrite": ["./.env", "./.env/lib"],
    });
    assert_eq!(linux(r#"deny { read ".env"; except { read "./.env/lib" } }"#)["filesystem"], expected);
}

#[test]
fn all_packs_together_search_the_project_once_and_never_the_processes() {
    let uses: String = pepc::policy::packs::names().map(|name| format!("use \"std:{name}\"\n")).collect();
    let settings = settings(&Scratch::built(&uses), "linux");
    let confinement = pepc::client::sandbox::Confinement::of(&settings, pepc::client::Platform::Linux).unwrap();
    let globs = confinement.hidden.iter().chain(&confinement.reopened);
    let costly = globs.map(ToString::to_string).filter(|glob| glob.contains("**") || glob.starts_with("/proc"));
    assert_eq!(costly.collect::<Vec<_>>(), ["**/.env"]);
}

#[test]
fn an_open_network_is_locked_too_and_a_deny_on_all_but_some_hosts_closes_it() {
    let network = |policy: &str| settings(&Scratch::built(policy), "linux")["sandbox"]["network"].clone();
    let open = network("sandbox network=open");
    assert_eq!((&open["allowedDomains"], &open["allowManagedDomainsOnly"]), (&json!(["*"]), &json!(true)));
    let closed = network("sandbox network=open\ndeny { fetch \"*\"; except { fetch \"docs.test\" } }");
    assert_eq!((&closed["allowedDomains"], &closed["deniedDomains"]), (&json!(["docs.test"]), &Value::Null));
    assert_eq!(network("sandbox network=ask")["allowManagedDomainsOnly"], Value::Null);
}
