//! On a real client, a program's write either reaches the disk or fails. It needs what `client.rs` needs.
#![cfg(target_os = "linux")]

use crate::client::try_on_client;

#[test]
#[ignore = "needs a client"]
fn a_python_environment_called_dot_env_works_and_a_file_of_that_name_stays_hidden() {
    let as_file = r#"deny { program { read "./.env" "./api/.env" } }"#;
    let as_folder = r#"
        allow { program { read "./.env/pyvenv.cfg" "./.env/bin/activate"; edit "./.env/bin/tool" "./.env/lib/a/b.py" } }
        deny { program { read "./.env/production" } }"#;
    for (claims, count) in [(as_file, 2), (as_folder, 5)] {
        try_on_client(
            &format!("use \"std:secrets\"\nsandbox\nplatform \"linux\" {{ test \"t\" {{ {claims} }} }}"),
            count,
        );
    }
}

#[test]
#[ignore = "needs a client"]
fn a_write_to_a_denied_folder_fails_and_only_a_subfolder_drops_it() {
    let policy = r#"sandbox
        deny { read "./secrets/**" }
        test "t" { deny { program { read "./secrets/key" "./secrets/a/key"; edit "./secrets/key" "./secrets/a/key" } } }"#;
    let report = try_on_client(policy, 4);
    let dropped: Vec<&str> = report.lines().filter(|line| line.contains("thrown away")).collect();
    assert!(matches!(dropped[..], [only] if only.contains("/repo/secrets/a/key")), "{report}");
}
