//! `pepc serve` under load from this same machine, while its table is replaced again and again.

#[path = "../../tests/hook/http.rs"]
mod http;

use std::time::{Duration, Instant};
use std::{fs, thread};

use self::http::{Connection, Server, request};
use crate::harness::{Bench, percentile_ms};
use crate::workload::{self, FORBIDDEN, HARMLESS};

const DURATION: Duration = Duration::from_secs(5);
const REPLACE_EVERY: Duration = Duration::from_millis(250);

pub fn run(bench: &Bench) {
    let [first, second] = [100, 101]
        .map(|rules| fs::read(bench.path(&bench.table(&format!("serve-{rules}"), &workload::policy(rules)))).unwrap());
    let versions = [&second[..], &first[..first.len() / 2], &first[..]];
    bench.write("served.json", &first);
    bench.write("token", "benchmark");
    let server =
        Server::start(&mut bench.command(&bench.pepc, &["serve", "--table", "served.json", "--token-file", "token"]));

    println!("\nserve, 100 rules, decision log on, the table replaced (or damaged) every {REPLACE_EVERY:?}");
    for callers in [1, 8, 32] {
        let start = Instant::now();
        let mut times: Vec<Duration> = thread::scope(|scope| {
            let connections = (0..callers).map(|_| server.connect());
            let callers: Vec<_> = connections.map(|it| scope.spawn(move || call_until(it, start + DURATION))).collect();
            for version in versions.iter().cycle().take_while(|_| start.elapsed() < DURATION) {
                bench.write("served.json", version);
                thread::sleep(REPLACE_EVERY);
            }
            callers.into_iter().flat_map(|caller| caller.join().expect("an answer was wrong or lost")).collect()
        });
        let rate = times.len() as f64 / DURATION.as_secs_f64();
        let (median, p99) = (percentile_ms(&mut times, 50), percentile_ms(&mut times, 99));
        println!("  {callers:>2} callers {rate:>8.0} a second   median {median:.2} ms   p99 {p99:.2} ms   all right");
    }
}

fn call_until(mut connection: Connection, end: Instant) -> Vec<Duration> {
    let calls = [(HARMLESS, "{}"), (FORBIDDEN, "git-push")].map(|(line, expect)| {
        (request("POST /hook", "Authorization: Bearer benchmark\r\n", &workload::bash(line)), expect)
    });
    let time = |(call, expect): &(String, &str)| {
        let start = Instant::now();
        let (status, answer) = connection.send(call).receive().unwrap();
        assert!(status == 200 && answer.contains(expect), "{status} {answer}");
        start.elapsed()
    };
    calls.iter().cycle().take_while(|_| Instant::now() < end).map(time).collect()
}
