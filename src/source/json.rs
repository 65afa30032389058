//! Settings JSON, read as strictly as the client reads it.

use std::sync::Arc;

use super::{Diagnostic, Node, Source};

/// The tree where one can be had (comments and trailing commas are reported, then read past), and
/// every `syntax` finding.
pub fn parse(_source: &Arc<Source>) -> (Option<Node>, Vec<Diagnostic>) {
    todo!()
}
