//! No line makes the analysis panic, overflow or hang, and nothing after a denied command lets it through.
//! A Bash call is read both as bash and as zsh.
#![no_main]

use libfuzzer_sys::fuzz_target;
use pepc::client::rules::Outline;
use pepc::client::{CallContext, ToolCall, Verdict};
use pepc::decide;
use pepc_fuzz::TABLE;

fuzz_target!(|line: &str| {
    Outline::of(line).whole();
    if let Ok(decision) = decide::call(&TABLE, &ToolCall::run(&format!("git push -f\n{line}")), &CallContext::example())
    {
        assert_eq!(decision.enforced.verdict, Verdict::Deny);
    }
});
