//! Any bytes are either refused, or answered with one JSON object.
#![no_main]

use libfuzzer_sys::fuzz_target;
use pepc::client::Place;
use pepc::client::wire::Input;
use pepc::decide::event;
use pepc_fuzz::TABLE;

fuzz_target!(|bytes: &[u8]| {
    if let Ok(input) = Input::parse(bytes)
        && let Ok(response) = event::respond(&TABLE, &input, &Place { cwd: input.cwd().unwrap_or("/"), ..Place::example() })
    {
        assert!(serde_json::to_value(response.answer(&input)).is_ok_and(|answer| answer.is_object()));
    }
});
