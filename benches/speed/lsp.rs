//! The wait from an edit to its findings in `pepc lsp`, beside `pepc check` on the same text.

use std::io::BufReader;
use std::process::Stdio;
use std::time::Instant;

use lsp_server::{Message, Notification, Request};
use serde_json::json;

use crate::harness::{Bench, percentile_ms};
use crate::workload;

const EDITS: usize = 7;

pub fn run(bench: &Bench) {
    println!("\nlsp, from an edit to its findings ({EDITS} rounds)");
    for rules in [100, 1_000, 10_000] {
        let name = format!("lsp-{rules}/policies/default.kdl");
        let uri = url::Url::from_file_path(bench.write(&name, "")).unwrap().to_string();
        let mut server = bench.command(&bench.pepc, &["lsp"]);
        let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        Message::from(Request::new(1.into(), "initialize".into(), json!({ "capabilities": {} })))
            .write(&mut input)
            .unwrap();
        let mut notify = |method: &str, parameters| {
            Message::from(Notification::new(method.into(), parameters)).write(&mut input).unwrap()
        };
        notify("initialized", json!({}));
        notify(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": uri, "version": 0, "languageId": "kdl", "text": "" } }),
        );

        let (mut waits, mut checks) = (Vec::new(), Vec::new());
        for version in 1..=EDITS {
            let misspelt = format!("Bsh{version}");
            let text = format!("{}deny {{ tool \"{misspelt}\" }}\n", workload::policy(rules));
            bench.write(&name, &text);
            let start = Instant::now();
            notify(
                "textDocument/didChange",
                json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": [{ "text": text }] }),
            );
            while !json!(Message::read(&mut output).unwrap().unwrap()).to_string().contains(&misspelt) {}
            waits.push(start.elapsed());

            let start = Instant::now();
            let checked = bench.command(&bench.pepc, &["check", &name]).output().unwrap();
            checks.push(start.elapsed());
            assert!(String::from_utf8_lossy(&checked.stdout).contains(&misspelt));
        }
        drop(input);
        server.wait().unwrap();
        let (wait, check) = (percentile_ms(&mut waits, 50), percentile_ms(&mut checks, 50));
        println!("  {:<34} {wait:>9.3} ms {:>7.2}x of check's time", format!("{rules} rules"), wait / check);
    }
}
