//! What `pepc diff` found, for a terminal, a pull request or a program.

mod human;
mod markdown;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

pub use self::human::human;
pub use self::markdown::markdown;
use super::unusable::UnusableLines;
use super::{counted, shortened};
use crate::analysis::describe;
use crate::analysis::diff::{Change, Direction, Topic};
use crate::analysis::replay::Shift;
use crate::client::{Platform, Verdict};
use crate::source::secrecy;

/// Longer texts are cut for people. JSON has them whole.
const MAX_SHOWN_CHARS: usize = 400;

/// The output of `pepc diff --format json`.
#[derive(Serialize, JsonSchema)]
pub struct Report {
    /// The two sides, as they were named.
    pub old: String,
    pub new: String,
    /// Widenings first. Empty where behaviour is the same.
    pub changes: Vec<Listed>,
    /// With `--replay`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<Replay>,
    /// With `--text`: the unified diff of the built files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip)]
    compared: Vec<Where>,
}

/// A change, said once for all the profiles and platforms that have it.
#[derive(Serialize, JsonSchema)]
pub struct Listed {
    #[serde(flatten)]
    pub change: Change,
    pub applies_to: Vec<Where>,
    /// It only spells out that a whole profile comes or goes.
    #[serde(skip)]
    is_implied: bool,
}

/// Bare settings files have no profile and no platform.
#[derive(Clone, PartialEq, Serialize, JsonSchema)]
pub struct Where {
    pub profile: Option<String>,
    pub platforms: Vec<Platform>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Replay {
    pub lines: u64,
    /// The tool calls on those lines.
    pub calls: u64,
    /// The number of lines that could not be used, by cause.
    pub unusable: UnusableLines,
    pub shifts: Vec<Shift>,
}

impl Report {
    /// `compared` has the changes of each profile on each platform, with a profile's platforms together.
    pub fn new(old: &str, new: &str, compared: Vec<(Option<String>, Option<Platform>, Vec<Change>)>) -> Self {
        let (old, new) = (old.into(), new.into());
        let mut report = Self { old, new, changes: Vec::new(), replay: None, text: None, compared: Vec::new() };
        let mut positions = FxHashMap::default();
        for (profile, platform, changes) in compared {
            add_place(&mut report.compared, &profile, platform);
            let arrives = changes.iter().any(|it| it.topic == Topic::Profile && it.direction == Direction::Neutral);
            let departs = changes.iter().any(|it| it.topic == Topic::Profile && it.direction == Direction::Widen);
            for change in changes {
                // What a new profile grants still needs a reviewer's eye.
                let is_implied =
                    change.topic != Topic::Profile && (departs || (arrives && !change.direction.may_widen()));
                let at = *positions.entry(serde_json::to_string(&change).unwrap_or_default()).or_insert_with(|| {
                    report.changes.push(Listed { change: concealed(change), applies_to: Vec::new(), is_implied });
                    report.changes.len() - 1
                });
                add_place(&mut report.changes[at].applies_to, &profile, platform);
                report.changes[at].is_implied &= is_implied;
            }
        }
        report.changes.sort_by_key(|listed| (listed.change.direction, listed.change.topic));
        report
    }

    /// The changes in each direction that has any, under its heading.
    fn sections(&self) -> impl Iterator<Item = (Direction, &'static str, &[Listed])> {
        self.changes.chunk_by(|one, other| one.change.direction == other.change.direction).map(|section| {
            let direction = section[0].change.direction;
            let heading = match direction {
                Direction::Widen => "Widens",
                Direction::Unknown => "Cannot tell",
                Direction::Narrow => "Narrows",
                Direction::Neutral => "Neither widens nor narrows",
            };
            (direction, heading, section)
        })
    }

    fn totals(&self) -> String {
        let counts = self.sections().map(|(direction, _, section)| {
            let noun = match direction {
                Direction::Widen => "widening",
                Direction::Unknown => "undecided change",
                Direction::Narrow => "narrowing",
                Direction::Neutral => "neutral change",
            };
            counted(section.len(), noun)
        });
        if self.changes.is_empty() { "no change in behaviour".into() } else { counts.collect::<Vec<_>>().join(", ") }
    }

    /// What people are shown of one section.
    fn items(&self, section: &[Listed]) -> Vec<Vec<Line>> {
        let mut items: Vec<_> = section.iter().filter(|it| !it.is_implied).map(|it| self.lines(it)).collect();
        if items.len() < section.len() {
            let implied = counted(section.len() - items.len(), "change");
            let note = format!("{implied} from adding or removing a whole profile, listed by ");
            items.push(vec![vec![Piece::Prose(note), Piece::Code("--format json".into())]]);
        }
        items
    }

    /// The change in one line, then its evidence.
    fn lines(&self, listed: &Listed) -> Vec<Line> {
        let change = &listed.change;
        let mut lines = vec![headline(change)];
        if let Some(call) = &change.witness {
            lines.push(vec![Piece::prose("for example "), Piece::Code(describe(call))]);
            let deciders = if change.from_rule == change.to_rule {
                vec![("by rule ", &change.to_rule)]
            } else {
                vec![("before, by rule ", &change.from_rule), ("now, by rule ", &change.to_rule)]
            };
            // A native rule is its own name, which the headline has given.
            let deciders = deciders.into_iter().filter_map(|(when, rule)| {
                Some((when, rule.as_ref().filter(|rule| !change.subject.ends_with(rule.as_str()))?))
            });
            lines.extend(deciders.map(|(when, rule)| vec![Piece::prose(when), Piece::Code(rule.clone())]));
        }
        if listed.applies_to != self.compared {
            let place = |place: &Where| {
                let platforms: Vec<String> = place.platforms.iter().map(Platform::to_string).collect();
                match &place.profile {
                    Some(profile) if self.compared.contains(place) => profile.clone(),
                    Some(profile) if self.compared.len() > 1 => format!("{profile} on {}", platforms.join(" and ")),
                    _ => platforms.join(" and "),
                }
            };
            let places: Vec<String> = listed.applies_to.iter().map(place).collect();
            // A profile that comes or goes is already the subject.
            if places != [change.subject.as_str()] {
                lines.push(vec![Piece::Prose(format!("only for {}", places.join(", ")))]);
            }
        }
        lines
    }
}

/// One change as plain text, safe to print.
pub fn one_line(change: &Change) -> String {
    headline(&concealed(change.clone())).iter().map(Piece::shown).collect()
}

type Line = Vec<Piece>;

/// Part of a line. Either kind may hold what users wrote.
enum Piece {
    Prose(String),
    Code(String),
}

impl Piece {
    fn prose(text: &str) -> Self {
        Self::Prose(text.into())
    }

    /// On one line, of bounded length, and with no credential.
    fn shown(&self) -> String {
        let (Self::Prose(text) | Self::Code(text)) = self;
        shortened(&secrecy::hidden(text), MAX_SHOWN_CHARS)
    }
}

fn headline(change: &Change) -> Line {
    let mut line = vec![Piece::Code(change.subject.clone()), Piece::Prose(format!(" {}", change.summary))];
    let value = |value: &Value| match value {
        Value::Null => Piece::prose("not set"),
        Value::String(verdict) if change.topic != Topic::Setting => Piece::prose(verdict),
        other => Piece::Code(other.to_string()),
    };
    match (&change.from, &change.to) {
        (Value::Null, Value::Null) => {}
        (Value::Null, entries @ Value::Array(_)) | (entries @ Value::Array(_), Value::Null) => {
            line.extend([Piece::prose(": "), value(entries)]);
        }
        (from, to) => line.extend([Piece::prose(": "), value(from), Piece::prose(" → "), value(to)]),
    }
    line
}

impl Replay {
    fn totals(&self) -> String {
        let moved = |to| {
            self.shifts.iter().filter(|it| !it.direction.may_widen() && it.to == to).map(|it| it.count).sum::<u64>()
        };
        let loosened: u64 = self.shifts.iter().filter(|it| it.direction.may_widen()).map(|it| it.count).sum();
        let totals = format!(
            "Replayed {}: {}, {}, {} no longer granted, {loosened} loosened.",
            counted(self.calls, "call"),
            counted(moved(Verdict::Deny), "new denial"),
            counted(moved(Verdict::Ask), "new prompt"),
            moved(Verdict::Default),
        );
        totals + &self.unusable.to_string()
    }
}

fn shift_lines(shift: &Shift) -> Vec<Line> {
    let mut headline = vec![Piece::Prose(format!("{}: {} → {}", counted(shift.count, "call"), shift.from, shift.to))];
    headline.extend(match &shift.rule {
        Some(rule) => vec![Piece::prose(", by rule "), Piece::Code(rule.clone())],
        None => vec![Piece::prose(", by the default")],
    });
    headline.extend(shift.profile.iter().map(|profile| Piece::Prose(format!(", in {profile}"))));
    [headline].into_iter().chain(shift.examples.iter().map(|call| vec![Piece::Code(describe(call))])).collect()
}

fn add_place(places: &mut Vec<Where>, profile: &Option<String>, platform: Option<Platform>) {
    match places.last_mut().filter(|place| place.profile == *profile) {
        Some(place) => place.platforms.extend(platform.filter(|platform| !place.platforms.contains(platform))),
        None => places.push(Where { profile: profile.clone(), platforms: platform.into_iter().collect() }),
    }
}

fn concealed(mut change: Change) -> Change {
    if change.topic == Topic::Setting {
        secrecy::conceal_setting(&change.subject, &mut change.from);
        secrecy::conceal_setting(&change.subject, &mut change.to);
    }
    change
}
