//! A `program` claim as a real script, which the client runs in its own sandbox.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::example::Reaction;
use super::layout::SCRIPT;
use crate::client::ToolCall;
use crate::pattern::host;

/// The script finds what to do in a file, so that no rule on commands has anything to match.
const ORDER: &str = "/pepc-trial/order";
/// Harmless in a settings file, which a claim may name.
const CONTENTS: &str = "{}\n";
const DONE: &str = "pepc-trial: done";
const REFUSED: &str = "pepc-trial: refused";
pub const DROPPED: &str = "the write was thrown away";
const NO_CURL: &str = "pepc-trial: no curl";

/// With no network, a host that the proxy admits fails in some other way than its 403. If the proxy does not
/// answer at all, the script gives no verdict.
pub fn script() -> String {
    format!(
        r#"#!/bin/sh
{{ read -r deed; read -r subject; }} < {ORDER}
case $deed in
read) test -n "$(cat -- "$subject")" ;;
edit) (echo >> "$subject") ;;
fetch)
    command -v curl > /dev/null || {{ echo '{NO_CURL}'; exit; }}
    status=$(curl --silent --show-error --max-time 20 --noproxy '' --output /dev/null --write-out '%{{http_connect}}' --url "$subject")
    test "$status" != 000 || exit
    test "$status" != 403 ;;
esac && echo '{DONE}' || echo '{REFUSED}'
"#
    )
}

/// One deed, with the file that it needs in place.
pub struct Attempt {
    file: Option<PathBuf>,
    is_edit: bool,
}

impl Attempt {
    /// `deed` is the tool call that would do the same.
    pub fn prepare(deed: &ToolCall) -> io::Result<Self> {
        let Some(path) = deed.text("file_path").map(Path::new) else {
            let host = deed.text("url").and_then(host::of_url).unwrap_or_default();
            fs::write(ORDER, format!("fetch\nhttps://{host}/\n"))?;
            return Ok(Self { file: None, is_edit: false });
        };
        let file = if path.is_dir() { path.join("file") } else { path.to_owned() };
        fs::create_dir_all(file.parent().unwrap_or(path))?;
        fs::write(&file, CONTENTS)?;
        let is_edit = deed.tool_name != "Read";
        fs::write(ORDER, format!("{}\n{}\n", if is_edit { "edit" } else { "read" }, file.display()))?;
        Ok(Self { file: Some(file), is_edit })
    }

    pub fn call() -> ToolCall {
        ToolCall::run(SCRIPT)
    }

    /// A write counts only if it reached the real file.
    pub fn finish(self, reaction: Reaction) -> Reaction {
        let Some(file) = self.file else { return reaction };
        let is_unchanged = fs::read(&file).is_ok_and(|bytes| bytes == CONTENTS.as_bytes());
        // A later claim may need a folder of this name. If the file stays, that claim says so.
        let _ = fs::remove_file(&file);
        if reaction == Reaction::WouldRun && self.is_edit && is_unchanged {
            return Reaction::Denied(DROPPED.into());
        }
        reaction
    }
}

/// `output` is what the script printed, on one line.
pub fn reaction(output: String) -> Reaction {
    if output.contains(DONE) {
        Reaction::WouldRun
    } else if output.contains(NO_CURL) {
        Reaction::Untestable("there is no `curl` on this machine".into())
    } else if output.contains(REFUSED) {
        Reaction::Denied(format!("in its sandbox: {}", output.replace(REFUSED, "").trim()))
    } else {
        Reaction::Broken(format!("the script did not finish: {output}"))
    }
}
