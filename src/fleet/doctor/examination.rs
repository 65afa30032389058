//! An examination under way. Each file of this module adds its checks.

use super::report::Report;
use crate::fleet::root::Root;

pub const REINSTALL: &str = "Run `pepc install` on the built folder again.";

pub struct Exam<'a> {
    pub root: &'a Root,
    pub report: Report,
}

impl Exam<'_> {
    pub fn unseen(&mut self, what: &str) {
        self.report.unseen.push(what.into());
    }
}
