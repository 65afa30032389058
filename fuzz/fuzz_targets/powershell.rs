//! No PowerShell line makes the analysis panic, overflow or hang, and nothing after a denied command lets it through.
#![no_main]

use libfuzzer_sys::fuzz_target;
use pepc::client::rules::powershell::Outline;
use pepc::client::{CallContext, ToolCall, Verdict};
use pepc::decide;
use pepc_fuzz::TABLE;
use serde_json::json;

fuzz_target!(|line: &str| {
    Outline::of(line);
    let call = ToolCall::new("PowerShell", json!({ "command": format!("git push -f;\n{line}") }));
    if let Ok(decision) = decide::call(&TABLE, &call, &CallContext::example()) {
        assert_eq!(decision.enforced.verdict, Verdict::Deny);
    }
});
