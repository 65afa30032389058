//! `pepc report` and `pepc suggest`, on a log that the hook wrote and on ten times as much.

use std::fs::{self, File};

use serde_json::Value;

use crate::harness::{Bench, Case};
use crate::workload::{self, FORBIDDEN, HARMLESS};

pub fn run(bench: &Bench) {
    let policy = workload::policy(100).replace("default=client", "default=deny") + "audit path=\"~/logged.jsonl\"\n";
    let table = bench.table("logs", &policy);
    let made_up = (0..50).map(|n| format!("make{n} build"));
    for line in [HARMLESS, FORBIDDEN].map(str::to_owned).into_iter().chain(made_up) {
        let event = File::open(bench.write("event.json", workload::bash(&line))).unwrap();
        bench.command(&bench.pepc, &["hook", "--table", &table]).stdin(event).output().unwrap();
    }
    let logged = fs::read_to_string(bench.path("home/logged.jsonl")).unwrap();
    let logs = [100_000, 1_000_000].map(|count| {
        let mut records: Vec<Value> = logged.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let kinds = records.len();
        let record = |n: usize| {
            records[n % kinds]["tool_use_id"] = format!("call-{n}").into();
            format!("{}\n", records[n % kinds])
        };
        let name = format!("records-{count}.jsonl");
        bench.write(&name, (0..count).map(record).collect::<String>());
        (format!("{count} records"), name)
    });
    for (arguments, expect) in [(&["report"][..], "git-push"), (&["suggest", "logs/policies/default.kdl"], "make7")] {
        let case = |(label, log): &(String, String)| {
            let command = bench.command(&bench.pepc, &[arguments, &[log]].concat());
            Case { label: label.clone(), command, stdin: None, expect }
        };
        bench.compare(arguments[0], 3, logs.iter().map(case).collect());
    }
}
