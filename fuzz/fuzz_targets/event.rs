//! Any bytes are either refused, or answered with one JSON object.
#![no_main]

use libfuzzer_sys::fuzz_target;
use pepc::client::CallContext;
use pepc::client::wire::Input;
use pepc::decide::event;
use pepc_fuzz::TABLE;

fuzz_target!(|bytes: &[u8]| {
    let Ok(input) = Input::parse(bytes) else { return };
    let place = CallContext { cwd: input.cwd().unwrap_or("/"), project: None, homes: &|| &[], ..CallContext::example() };
    if let Ok(response) = event::respond(&TABLE, &input, &place) {
        assert!(serde_json::to_value(response.answer(&input)).is_ok_and(|answer| answer.is_object()));
    }
});
