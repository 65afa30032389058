//! What `/metrics` reports, in Prometheus's text format.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::policy::Policies;

const BUCKET_SECONDS: [f64; 7] = [0.001, 0.005, 0.025, 0.1, 0.5, 2.0, f64::INFINITY];

#[derive(Default)]
pub struct Metrics(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    /// By profile and outcome.
    decisions: BTreeMap<(String, String), u64>,
    buckets: [u64; BUCKET_SECONDS.len()],
    total_time: Duration,
    refused: u64,
    log_failures: u64,
}

impl Metrics {
    pub fn count_decision(&self, profile: &str, outcome: &str, time: Duration) {
        let mut counts = self.counts();
        *counts.decisions.entry((profile.into(), outcome.into())).or_default() += 1;
        counts.total_time += time;
        for (count, bound) in counts.buckets.iter_mut().zip(BUCKET_SECONDS) {
            *count += u64::from(time.as_secs_f64() <= bound);
        }
    }

    pub fn count_refusal(&self) {
        self.counts().refused += 1;
    }

    pub fn count_log_failure(&self) {
        self.counts().log_failures += 1;
    }

    pub fn text(&self, profiles: &[Policies]) -> String {
        let (counts, mut text) = (self.counts(), String::new());
        let mut family = |name: &str, kind: &str, help: &str, samples: Vec<String>| {
            let _ = writeln!(text, "# HELP pepc_{name} {help}\n# TYPE pepc_{name} {kind}");
            text.extend(samples.iter().map(|sample| format!("pepc_{name}{sample}\n")));
        };
        let decisions = counts.decisions.iter().map(|((profile, verdict), count)| {
            format!("{{profile=\"{}\",verdict=\"{verdict}\"}} {count}", escaped(profile))
        });
        family("decisions_total", "counter", "Events answered.", decisions.collect());

        let bound = |seconds: f64| if seconds.is_finite() { seconds.to_string() } else { "+Inf".into() };
        let buckets = BUCKET_SECONDS.into_iter().zip(counts.buckets);
        let mut times: Vec<_> =
            buckets.map(|(seconds, count)| format!("_bucket{{le=\"{}\"}} {count}", bound(seconds))).collect();
        times.push(format!("_sum {}", counts.total_time.as_secs_f64()));
        times.push(format!("_count {}", counts.decisions.values().sum::<u64>()));
        family("decision_seconds", "histogram", "The time from a request's head to its answer.", times);

        let (refused, failures) = (format!(" {}", counts.refused), format!(" {}", counts.log_failures));
        family("refused_requests_total", "counter", "Events turned away for their token or profile.", vec![refused]);
        family("log_failures_total", "counter", "Records that went to standard error.", vec![failures]);
        let tables = profiles.iter().map(|policies| {
            let table = &policies.current().table;
            let (profile, digest) = (escaped(&table.profile), escaped(&table.digest));
            format!("{{profile=\"{profile}\",digest=\"{digest}\"}} {}", u8::from(policies.is_stale()))
        });
        family("table_stale", "gauge", "1 while a table's file cannot be loaded.", tables.collect());
        text
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn escaped(label: &str) -> String {
    label.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n")
}
