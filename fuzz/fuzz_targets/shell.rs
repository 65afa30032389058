//! No line makes the analysis panic, overflow or hang, and nothing after a denied command lets it through.
#![no_main]

use libfuzzer_sys::fuzz_target;
use pepc::client::{CallContext, ToolCall, Verdict};
use pepc::decide;
use pepc_fuzz::TABLE;
use serde_json::json;

fuzz_target!(|line: &str| {
    let place = CallContext::example();
    decide::call(&TABLE, &ToolCall::new("PowerShell", json!({ "command": line })), &place).ok();
    if let Ok(decision) = decide::call(&TABLE, &ToolCall::run(&format!("git push -f\n{line}")), &place) {
        assert_eq!(decision.enforced.verdict, Verdict::Deny);
    }
});
