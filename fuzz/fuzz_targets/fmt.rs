//! Any text compiles or is refused, and formatting valid KDL is idempotent and keeps its meaning.
#![no_main]

use pepc::compile::{self, config::Config};
use pepc::policy::kdl;
use pepc::source::Source;

fn built(text: &str) -> Option<Vec<serde_json::Value>> {
    let config = Config { platforms: vec![pepc::client::Platform::Windows], ..Config::default() };
    let builds = compile::translate(&Source::new("p.kdl", text), &config, &|_| Err(std::io::ErrorKind::NotFound.into()));
    Some(builds.ok()?.into_iter().map(|build| serde_json::json!([build.settings, build.table])).collect())
}

fn is_valid(text: &str) -> bool {
    let mut findings = Vec::new();
    kdl::parse(&Source::new("p.kdl", text), &mut findings);
    findings.is_empty()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let before = built(text);
    if is_valid(text) {
        let formatted = kdl::format(text);
        assert!(is_valid(&formatted));
        assert_eq!(kdl::format(&formatted), formatted);
        assert_eq!(built(&formatted), before);
    }
});
