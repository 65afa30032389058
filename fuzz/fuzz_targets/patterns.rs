//! The first line is a pattern and the rest a subject. No validator or matcher panics, and they agree.
#![no_main]

use libfuzzer_sys::fuzz_target;
use pepc::pattern::{Match, Text, command, host, name, path};

fuzz_target!(|text: &str| {
    let (pattern, subject) = text.split_once('\n').unwrap_or((text, ""));
    let words = command::Words::one(Text::new(subject));
    if command::validate(pattern).is_ok() && command::exempts(pattern, &words) {
        assert_eq!(command::governs(pattern, &words), Match::Yes);
    }
    if let Ok(parsed) = host::parse(pattern) {
        assert_eq!(host::parse(&parsed.to_string()), Ok(parsed));
    }
    if path::validate(pattern).is_ok() {
        let (parsed, segments) = (path::parse(pattern), subject.split('/').collect::<Vec<_>>());
        let _ = (parsed.matches(&segments), parsed.lies_within(&segments), parsed.is_named_by(&segments));
    }
    assert!(name::matches(pattern, pattern));
});
