//! Regular languages with intersection and complement, and questions about many of them at once.
//!
//! Nothing here knows about tools or rules. One automaton for a whole policy would explode, so none
//! is built: [`Solver`] guesses a string, asks which of the [`Others`] hold it, and brings only
//! those into the product. The cost of a question follows the overlap that it really meets.

mod bytes;
mod derivative;

mod language;
mod overlaps;
mod short;
mod solver;

pub use bytes::ByteSet;

pub use language::{HOLE, Language};
pub use overlaps::Overlaps;
pub use solver::{Answer, Limits, NoOthers, Others, Solver};
