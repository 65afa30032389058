//! Any settings that the client would read are imported to a policy that builds them back.
#![no_main]

use pepc::client::Platform;
use pepc::compile::{self, config::Config, import};
use pepc::source::{Source, json};
use serde_json::Value;

fn without_repeats(mut settings: Value) -> Value {
    for list in ["allow", "ask", "deny"] {
        if let Some(Value::Array(rules)) = settings.pointer_mut(&format!("/permissions/{list}")) {
            rules.sort_by_key(Value::to_string);
            rules.dedup();
        }
    }
    settings
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (Some(settings), findings) = json::parse(&Source::new("in.json", text)) else { return };
    let Some(policy) = import::policy_text(&settings, pepc::client::settings::Scope::Managed).ok().filter(|_| findings.is_empty()) else { return };
    let config = Config { platforms: vec![Platform::Windows], ..Config::default() };
    let (builds, findings) = compile::check(&Source::new("p.kdl", &policy), &config, &|_| unreachable!(), None);
    assert!(!findings.iter().any(|finding| finding.is_error()), "{policy}{findings:?}");
    assert_eq!(without_repeats(builds[0].settings.clone()), without_repeats(settings.to_json()), "{policy}");
});
