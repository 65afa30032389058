//! MCP servers that have the tools which the examples name, and do nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use serde_json::{Value, json};

use super::example::Example;
use super::layout::PEPC;

const METHOD_NOT_FOUND: i32 = -32601;

/// The client's `--mcp-config`, where any example needs one.
pub(super) fn config(examples: &[Example]) -> Option<String> {
    let mut servers: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for (server, tool) in examples.iter().filter_map(Example::mcp_tool) {
        servers.entry(server).or_default().insert(tool);
    }
    let stubs = servers.iter().map(|(server, tools)| {
        let arguments: Vec<&str> = ["trial-driver", "mcp", "--"].into_iter().chain(tools.iter().copied()).collect();
        (*server, json!({ "command": PEPC, "args": arguments }))
    });
    (!servers.is_empty()).then(|| json!({ "mcpServers": stubs.collect::<Value>() }).to_string())
}

/// Speaks JSON-RPC on standard input and output until the client leaves.
pub fn serve(tools: &[String]) -> io::Result<()> {
    for line in io::stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let Some(id) = request.get("id") else { continue };
        let (key, answer) = match request["method"].as_str() {
            Some("initialize") => {
                let (version, name) =
                    (&request["params"]["protocolVersion"], json!({ "name": "pepc", "version": "0" }));
                ("result", json!({ "protocolVersion": version, "capabilities": { "tools": {} }, "serverInfo": name }))
            }
            Some("tools/list") => {
                let listed = tools.iter().map(|name| json!({ "name": name, "inputSchema": { "type": "object" } }));
                ("result", json!({ "tools": listed.collect::<Value>() }))
            }
            Some("tools/call") => ("result", json!({ "content": [] })),
            _ => ("error", json!({ "code": METHOD_NOT_FOUND, "message": "Method not found" })),
        };
        writeln!(io::stdout(), "{}", json!({ "jsonrpc": "2.0", "id": id, key: answer }))?;
    }
    Ok(())
}
