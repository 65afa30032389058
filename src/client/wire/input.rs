//! The event reader. Only the event's name is required, so a newer client's fields and values do no harm.

use std::borrow::Cow;
use std::fmt;

use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde_json::{Map, Value};

use crate::client::ToolCall;
use crate::client::events::{self, Tier};

/// The largest event. Tool output is the only part that comes near it.
pub const MAX_INPUT_BYTES: usize = 64 << 20;
const MAX_NAME_BYTES: usize = 128;
const NAME_FIELD: &str = "hook_event_name";

/// One hook event, as the client sent it.
#[derive(Clone, Debug)]
pub struct Input {
    name: String,
    fields: Map<String, Value>,
}

#[derive(Debug, thiserror::Error)]
#[error("the event {problem}")]
pub struct Unreadable {
    /// The event's name, if it came before the damage.
    pub event: Option<String>,
    /// Never quotes the input.
    problem: String,
}

impl Input {
    pub fn parse(bytes: &[u8]) -> Result<Self, Unreadable> {
        let unreadable = |problem: String| Unreadable { event: salvage_name(bytes), problem };
        if bytes.len() > MAX_INPUT_BYTES {
            return Err(unreadable(format!("is larger than the limit of {} MiB", MAX_INPUT_BYTES >> 20)));
        }
        let text = decode_json(bytes).ok_or_else(|| unreadable("is not valid UTF-8".to_owned()))?;
        let error = match serde_json::from_str(&text) {
            Ok(value) => return Self::from_value(value),
            Err(error) => error,
        };
        // The client can cut a prompt or an output in the middle of a character, and the rest must still be
        // searched. A call that is about to run gets no such repair: what is judged must be what runs.
        match mend_surrogates(&text).and_then(|mended| serde_json::from_slice(&mended).ok()).map(Self::from_value) {
            Some(Ok(input)) if events::tier(&input.name) != Tier::ToolGate => Ok(input),
            Some(_) => Err(unreadable("holds half of a surrogate pair".to_owned())),
            None => Err(unreadable(format!("is not valid JSON: {error}"))),
        }
    }

    pub fn from_value(value: Value) -> Result<Self, Unreadable> {
        let unreadable = |problem: &str| Unreadable { event: None, problem: problem.to_owned() };
        let Value::Object(fields) = value else { return Err(unreadable("is not a JSON object")) };
        match fields.get(NAME_FIELD) {
            Some(Value::String(name)) if is_name(name) => Ok(Self { name: name.clone(), fields }),
            _ => Err(unreadable("has no usable `hook_event_name`")),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn field(&self, name: &str) -> Option<&Value> {
        self.fields.get(name)
    }

    /// A top-level text field.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.field(name)?.as_str()
    }

    pub fn cwd(&self) -> Option<&str> {
        self.text("cwd").filter(|cwd| !cwd.is_empty())
    }

    pub fn tool_name(&self) -> Option<&str> {
        self.text("tool_name")
    }

    pub fn tool_response(&self) -> Option<&Value> {
        self.field("tool_response")
    }

    /// The call that the event is about, if it names a tool and gives its input.
    pub fn call(&self) -> Option<ToolCall> {
        let input = self.field("tool_input").filter(|input| input.is_object())?;
        Some(ToolCall::new(self.tool_name().filter(|name| !name.is_empty())?, input.clone()))
    }
}

/// The text of a JSON object, with or without a byte order mark.
pub fn decode_json(bytes: &[u8]) -> Option<Cow<'_, str>> {
    // The decoder starts by probing the processor, which in a virtual machine is slower than reading an event.
    if bytes.starts_with(b"{") {
        return str::from_utf8(bytes).ok().map(Cow::Borrowed);
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    (!malformed).then_some(text)
}

fn is_name(text: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&text.len())
}

/// Reads top-level fields as far as the name. Skipping a value does not recurse, so depth is no obstacle.
fn salvage_name(bytes: &[u8]) -> Option<String> {
    struct Finder<'a>(&'a mut Option<String>);

    impl<'de> Visitor<'de> for Finder<'_> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an event")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
            while let Some(key) = fields.next_key::<String>()? {
                if key == NAME_FIELD {
                    *self.0 = Some(fields.next_value()?);
                    break;
                }
                fields.next_value::<IgnoredAny>()?;
            }
            Ok(())
        }
    }

    let mut name = None;
    let _known_to_be_damaged = serde_json::Deserializer::from_slice(bytes).deserialize_map(Finder(&mut name));
    name.filter(|name| is_name(name))
}

/// The JSON with each unpaired `\uD800`-`\uDFFF` escape as U+FFFD, or `None` if it has none.
fn mend_surrogates(json: &str) -> Option<Vec<u8>> {
    const ESCAPE_LEN: usize = r"\uFFFD".len();
    let unit_at = |at: usize| u16::from_str_radix(json.get(at..at + ESCAPE_LEN)?.strip_prefix(r"\u")?, 16).ok();
    let mut mended: Option<Vec<u8>> = None;
    let mut next_escape = 0;
    for at in memchr::memchr_iter(b'\\', json.as_bytes()) {
        if at < next_escape {
            continue;
        }
        next_escape = at + 2;
        match (unit_at(at), unit_at(at + ESCAPE_LEN)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => next_escape = at + 2 * ESCAPE_LEN,
            (Some(0xD800..=0xDFFF), _) => {
                mended.get_or_insert_with(|| json.into()).get_mut(at..at + ESCAPE_LEN)?.copy_from_slice(br"\uFFFD");
            }
            _ => {}
        }
    }
    mended
}
