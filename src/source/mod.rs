//! Text that users wrote, places in it, and findings about those places.

mod decode;
mod diagnostic;
mod escape;
pub mod json;
pub mod secrecy;
mod span;
mod suggest;
mod tree;

pub use diagnostic::{Code, Diagnostic, Edit, Fix, Label, Severity};
pub use escape::printable;
pub use span::{Encoding, Source, Span, Spanned, with_slashes};
pub use suggest::nearest;
pub use tree::{Member, Node, Value};
