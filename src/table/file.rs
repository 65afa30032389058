//! A table as a file: JSON with one rule a line, which is clear in a text diff, and then an index.
//!
//! The index ends with a checksum of the file. Where that fits, the file is as pepc wrote it, so the index is
//! believed and rules are read as they are needed. Any other file is read in full, and its index is ignored.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::Hasher;
use std::ops::{Range, RangeInclusive};

use memchr::arch::all::memchr::One;
use rustc_hash::FxHasher;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};

use super::{FORMAT_VERSION, Rules, Table};
use crate::client::wire::decode_json;
use crate::pattern::Screen;

/// Each version only adds to the one before, so one reader serves them all.
const READABLE_VERSIONS: RangeInclusive<u32> = 1..=FORMAT_VERSION;
/// Seeds the checksum. Raise it when targets are filed differently, so that an older index is ignored.
const INDEX_VERSION: usize = 2;

const RULES: &str = ",\n\"rules\":[";
const INDEX: &str = ",\n\"index\":{\"rules\":\"";
const SCREENS: &str = "\",\"screens\":";
const CHECKSUM: &str = ",\"checksum\":\"";
const END: &str = "\"}}";

impl Table {
    pub fn to_json(&self) -> String {
        fn lines(items: &[impl Serialize]) -> String {
            let items: Vec<String> = items.iter().map(|item| format!("\n{}", compact(item))).collect();
            items.join(",") + "\n]"
        }
        let header = compact(&Self { rules: Rules::default(), events: Vec::new(), shadow: None, ..self.clone() });
        let header = header.strip_suffix(r#","rules":[]}"#).expect("the rules end a table that has no events");
        let mut text = format!("{header}{RULES}{},\n\"events\":[{}", lines(&self.rules), lines(&self.events));
        if let Some(shadow) = &self.shadow {
            text.extend([",\n\"shadow\":", shadow.0.get()]);
        }
        let redactions = self.events.iter().flat_map(|event| &event.redactions);
        let screens: BTreeMap<_, _> = redactions.map(|it| (checksum(&it.regex), Screen::of(&it.regex))).collect();
        text.extend([INDEX, self.rules.index(), SCREENS, &compact(&screens), CHECKSUM]);
        let checksum = checksum(&text);
        text + &checksum + END + "\n"
    }

    pub fn from_json<'b>(bytes: impl Into<Cow<'b, [u8]>>) -> Result<Self, Invalid> {
        match String::from_utf8(bytes.into().into_owned()) {
            Ok(text) => Self::from_text(text.into()),
            Err(other_encoding) => parse(other_encoding.as_bytes()),
        }
    }

    /// The same with no copy.
    pub fn from_static(bytes: &'static [u8]) -> Result<Self, Invalid> {
        str::from_utf8(bytes).map_or_else(|_| parse(bytes), |text| Self::from_text(text.into()))
    }

    fn from_text(text: Cow<'static, str>) -> Result<Self, Invalid> {
        let Some(Layout { outline, screens, index, starts }) = Layout::of(&text) else { return parse(text.as_bytes()) };
        Ok(Self { rules: Rules::stored(text, index, starts), screens, ..parse(outline.as_bytes())? })
    }
}

fn parse(bytes: &[u8]) -> Result<Table, Invalid> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }

    let text = decode_json(bytes).ok_or(Invalid::Encoding)?;
    match serde_json::from_str::<Table>(&text) {
        Ok(table) if READABLE_VERSIONS.contains(&table.version) => Ok(table),
        Ok(table) => Err(Invalid::Version(table.version)),
        Err(error) if error.is_eof() => Err(Invalid::Cut),
        // Another version may well have other fields.
        Err(error) => match serde_json::from_str(&text) {
            Ok(Header { version }) if !READABLE_VERSIONS.contains(&version) => Err(Invalid::Version(version)),
            _ => Err(Invalid::Malformed(error)),
        },
    }
}

/// The parts of a text that [`Table::to_json`] wrote.
struct Layout {
    /// The table with no rules and no index.
    outline: String,
    screens: Screens,
    index: Range<usize>,
    /// Where each rule starts.
    starts: Vec<usize>,
}

impl Layout {
    fn of(text: &str) -> Option<Self> {
        let unclosed = text.trim_end().strip_suffix(END)?;
        let (covered, stated) = unclosed.split_at_checked(unclosed.rfind('"')? + 1)?;
        if checksum(covered) != stated {
            return None;
        }
        // The portable search, as the others start by probing the processor.
        let newline = One::new(b'\n');
        let (body, last_line) = covered.split_at_checked(newline.rfind(covered.as_bytes())?.checked_sub(1)?)?;
        let after_name = last_line.strip_prefix(INDEX)?;
        let (index, screens) = after_name.split_at_checked(after_name.find('"')?)?;
        let screens = serde_json::from_str(screens.strip_prefix(SCREENS)?.strip_suffix(CHECKSUM)?).ok()?;
        let index_start = body.len() + INDEX.len();

        // The first line is the header, and the second opens the list.
        let mut lines = newline.iter(body.as_bytes()).map(|at| at + 1).skip(1).peekable();
        let header = body.get(..*lines.peek()?)?;
        let mut starts = Vec::new();
        while let Some(start) = lines.next_if(|start| body.as_bytes().get(*start) == Some(&b'{')) {
            starts.push(start);
        }
        let outline = [header, body.get(lines.next()?..)?, "}"].concat();
        Some(Self { outline, screens: Screens(screens), index: index_start..index_start + index.len(), starts })
    }
}

/// The screens of a table's redactions, by the checksum of each regex. They spare the hook parsing the regexes.
///
/// They follow from the rest of the table, so they play no part in what it means.
#[derive(Clone, Debug, Default)]
pub struct Screens(BTreeMap<String, Screen>);

impl Screens {
    pub fn get(&self, regex: &str) -> Option<&Screen> {
        self.0.get(&checksum(regex))
    }
}

impl PartialEq for Screens {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<'de> Deserialize<'de> for Screens {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        IgnoredAny::deserialize(deserializer).map(|_| Self::default())
    }
}

/// It guards against edits and damage. Whoever can write the file could also write other rules.
fn checksum(text: &str) -> String {
    let mut hasher = FxHasher::with_seed(INDEX_VERSION);
    hasher.write(text.as_bytes());
    format!("{:016x}", hasher.finish())
}

fn compact(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("pepc's own types have only text keys")
}

/// Why some bytes are not a table. Each message follows the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Invalid {
    #[error("is empty or cut short; install it again")]
    Cut,
    #[error("is cut short or is not UTF-8; build and install it again")]
    Encoding,
    #[error(
        "has format version {0}, {age} than this pepc's {FORMAT_VERSION}; install the pepc that built it",
        age = if *.0 > FORMAT_VERSION { "newer" } else { "older" }
    )]
    Version(u32),
    #[error("is not a decision table ({0}); build and install it again")]
    Malformed(serde_json::Error),
}
