//! The client's settings: the catalog, what each permits, and how files merge.

use pepc::client::Version;
use pepc::client::settings::strictness::MEANINGS;
use pepc::client::settings::{catalog, merge, shapes_at, takes_only_list};
use pepc::source::{Node, Source};
use serde_json::json;

#[test]
fn the_catalog_describes_the_measured_client() {
    let data: serde_json::Value = serde_json::from_str(include_str!("../../src/client/settings/catalog.json")).unwrap();
    assert_eq!(data["client"], Version::MEASURED.to_string());
    let names = data["settings"]["object"].as_object().unwrap().keys();
    assert!(names.eq(catalog().fields().unwrap().keys()));
}

#[test]
fn every_classed_setting_is_one_that_the_client_has() {
    for path in MEANINGS.iter().flat_map(|(_, paths)| *paths).filter(|path| !path.contains('*')) {
        assert!(!shapes_at(&path.split('.').collect::<Vec<_>>()).is_empty(), "{path}");
    }
}

#[test]
fn lists_are_told_from_settings_that_take_either() {
    assert!(takes_only_list(&["availableModels"]));
    assert!(takes_only_list(&["allowedMcpServers", "-", "serverCommand"]));
    assert!(takes_only_list(&["hooks", "Stop", "-", "hooks", "-", "args"]));
    assert!(!takes_only_list(&["forceLoginOrgUUID"]));
    assert!(!takes_only_list(&["noSuchSetting"]));
}

/// The expected document is the one that client 2.1.358 reported for these two files.
#[test]
fn a_drop_in_merges_as_the_client_merges_it() {
    let base = json!({
        "fallbackModel": ["a"], "availableModels": ["sonnet"], "permissions": {"deny": ["WebSearch"]},
        "model": "sonnet", "allowManagedHooksOnly": true, "cleanupPeriodDays": 3,
        "statusLine": {"type": "command", "command": "a", "padding": 1},
    });
    let drop_in = json!({
        "fallbackModel": ["b"], "availableModels": ["opus", "sonnet"],
        "permissions": {"deny": ["WebFetch", "WebSearch"]}, "model": null, "allowManagedHooksOnly": false,
        "cleanupPeriodDays": "x", "statusLine": {"type": "command", "command": "b"}, "language": "a",
    });
    let span = Source::new("", "").span(0..0);
    let merged = merge(&[base, drop_in].map(|json| Node::from_json(&json, &span))).unwrap();
    let expected = json!({
        "fallbackModel": ["b"], "availableModels": ["sonnet", "opus"],
        "permissions": {"deny": ["WebSearch", "WebFetch"]}, "model": "sonnet", "allowManagedHooksOnly": false,
        "cleanupPeriodDays": 3, "statusLine": {"type": "command", "command": "b", "padding": 1}, "language": "a",
    });
    assert_eq!(merged.to_json(), expected);
}
