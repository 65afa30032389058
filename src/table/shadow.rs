//! A table inside a table.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// Its text. It is read only once the answer is out, so neither its size nor a fault in it touches a verdict.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shadow(pub Box<RawValue>);

impl PartialEq for Shadow {
    fn eq(&self, other: &Self) -> bool {
        self.0.get() == other.0.get()
    }
}
