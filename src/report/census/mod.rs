//! What `pepc report` found in the logs.

mod html;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::html::html;
use super::grid::Grid;
use super::unusable::UnusableLines;
use super::{counted, wrapped};
use crate::source::printable;

/// The most rows of one table on a terminal.
const MAX_ROWS_SHOWN: usize = 50;

/// The output of `pepc report --format json`.
#[derive(Serialize, JsonSchema)]
pub struct Census {
    /// Tool calls, each counted once.
    pub calls: u64,
    #[serde(flatten)]
    pub totals: Counts,
    /// The profile that judged the calls of events and transcripts, which hold no verdicts.
    pub judged_by: Option<String>,
    /// What the rows are keyed by.
    pub by: Grouping,
    /// One for each key under which something was stopped, or would have been. The most frequent come first.
    pub rows: Vec<Row>,
    /// With `--policy`, its rules that nothing matched.
    pub unused: Vec<String>,
    /// Each build that some machine ran last.
    pub digests: Vec<Digest>,
    /// Prompts and other events that were denied. They are no calls.
    pub other_events_denied: u64,
    /// Requests that `pepc serve` turned away.
    pub unauthorized: u64,
    /// Records of format 1, which name only the rule that decided.
    pub format_1_records: u64,
    pub unusable: UnusableLines,
    /// The rows under each other grouping, for the web page.
    #[serde(skip)]
    pub other_rows: Vec<(Grouping, Vec<Row>)>,
    /// The calls of each hour that had any, in order.
    #[serde(skip)]
    pub hours: Vec<(Timestamp, Counts)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema, clap::ValueEnum, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Grouping {
    #[default]
    Rule,
    Profile,
    User,
    Program,
}

#[derive(Serialize, JsonSchema)]
pub struct Row {
    /// A name in brackets, such as `(default)`, stands where the log has none.
    pub key: String,
    #[serde(flatten)]
    pub counts: Counts,
    /// A rule's, with `--policy`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub controls: Vec<String>,
}

#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Counts {
    pub denied: u64,
    pub asked: u64,
    /// The asks after which the call ran.
    pub approved: u64,
    /// What a monitored rule or the shadow profile would have done, where that is stricter than what happened.
    pub would_deny: u64,
    pub would_ask: u64,
}

#[derive(Serialize, JsonSchema)]
pub struct Digest {
    pub profile: String,
    pub digest: String,
    /// With `--policy`, it is not what that builds now. Without, some machine has gone on from it to another.
    pub is_old: bool,
    /// The machines whose latest record has it.
    pub hosts: Vec<String>,
    #[schemars(with = "String")]
    pub last_seen: Timestamp,
}

impl Counts {
    pub fn stopped(&self) -> u64 {
        self.denied + self.asked + self.would_deny + self.would_ask
    }
}

impl Census {
    pub fn csv(&self) -> String {
        let mut grid = grid(self.by, &self.rows);
        grid.headings.iter_mut().for_each(|heading| *heading = heading.replace(' ', "_"));
        grid.headings[0] = "key".into();
        grid.csv()
    }

    pub fn human(&self) -> String {
        let mut text = self.summary() + "\n";
        if !self.rows.is_empty() {
            text += &format!("\n{}", grid(self.by, &self.rows[..self.rows.len().min(MAX_ROWS_SHOWN)]).human());
        }
        if self.rows.len() > MAX_ROWS_SHOWN {
            text += &format!("… and {} more, which `--format csv` lists\n", self.rows.len() - MAX_ROWS_SHOWN);
        }
        if !self.unused.is_empty() {
            text += &format!("\nNothing matched {}:\n", counted(self.unused.len(), "rule"));
            text += &wrapped("  ", &self.unused);
        }
        for Digest { profile, digest, hosts, .. } in self.digests.iter().filter(|digest| digest.is_old) {
            let named = hosts[..hosts.len().min(MAX_ROWS_SHOWN)].join(", ");
            let line =
                format!("An old build of {profile}, {digest}, is on {}: {named}", counted(hosts.len(), "machine"));
            text += &format!("\n{}\n", printable(&line));
        }
        text
    }

    fn summary(&self) -> String {
        let Counts { denied, asked, approved, would_deny, would_ask } = self.totals;
        let mut text =
            format!("{}: {denied} denied, {asked} asked ({approved} approved).", counted(self.calls, "call"));
        if would_deny + would_ask > 0 {
            text += &format!(" Rules that are not yet enforced would deny {would_deny} and ask about {would_ask}.");
        }
        if self.other_events_denied > 0 {
            text += &format!(" Also denied: {}.", counted(self.other_events_denied, "other event"));
        }
        if self.unauthorized > 0 {
            text += &format!(" The server turned away {}.", counted(self.unauthorized, "request"));
        }
        if self.format_1_records > 0 && !self.unused.is_empty() {
            let records = counted(self.format_1_records, "record");
            text += &format!(" In {records} of format 1, only the rule that decided counts as matched.");
        }
        if let Some(profile) = &self.judged_by {
            text += &format!(" Calls with no record were judged by `{}`.", printable(profile));
        }
        text + &self.unusable.to_string()
    }
}

fn grid(by: Grouping, rows: &[Row]) -> Grid {
    let cells = |Row { key, counts, .. }: &Row| {
        let counts = [counts.denied, counts.asked, counts.approved, counts.would_deny, counts.would_ask];
        [key.clone()].into_iter().chain(counts.map(|count| count.to_string())).collect()
    };
    let headings = [&by.to_string(), "denied", "asked", "approved", "would deny", "would ask"];
    let mut grid = Grid::new(&headings, rows.iter().map(cells));
    if rows.iter().any(|row| row.owner.is_some() || !row.controls.is_empty()) {
        grid.headings.extend(["owner", "controls"].map(String::from));
        for (cells, row) in grid.rows.iter_mut().zip(rows) {
            cells.extend([row.owner.clone().unwrap_or_default(), row.controls.join(" ")]);
        }
    }
    grid
}
