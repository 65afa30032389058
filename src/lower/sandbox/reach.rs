//! How far a rule holds for programs, and why no further.

use crate::policy::Rule;

/// What became of one pattern.
pub struct Outcome<'p> {
    pub rule: &'p Rule,
    pub pattern: String,
    /// `None` where it holds wholly.
    pub limit: Option<Limit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Limit {
    #[strum(to_string = "only in the project, as Linux does not search the whole disk")]
    NoSearchFromRoot,
    #[strum(to_string = "only in the project, so that their exceptions hold")]
    ExceptionsInProject,
    #[strum(to_string = "only at the top of the project, as each search of it slows every command")]
    SearchCost,
    #[strum(to_string = "only where `**` is no folder at all, as Linux skips globs on writing")]
    WriteGlobAtTop,
    #[strum(to_string = "less what an allowRead in `settings` reopens")]
    ReopenedByHand,
    #[strum(to_string = "less any folder that programs can write, as the project may be inside")]
    AroundProject,
    #[strum(to_string = "left out, as Linux skips globs on writing")]
    WriteGlob,
    #[strum(to_string = "left out, as the sandbox cannot make their exceptions")]
    Exception,
    #[strum(to_string = "left out, as they would hide certificate bundles")]
    CertificateBundles,
    #[strum(to_string = "left out, as a program sees only its own processes")]
    OwnProcesses,
    #[strum(to_string = "left out, as the sandbox has no such pattern")]
    NoSpelling,
    #[strum(to_string = "left out, as the sandbox knows no conditions or waivers")]
    Conditional,
    #[strum(to_string = "left out, as `settings` turns that part of the sandbox off")]
    TurnedOff,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Reach {
    #[strum(to_string = "wholly")]
    Whole,
    #[strum(to_string = "in the project only")]
    Project,
    #[strum(to_string = "in part")]
    Part,
    #[strum(to_string = "not at all")]
    Nothing,
}

impl Outcome<'_> {
    pub fn reach(&self) -> Reach {
        match self.limit {
            None => Reach::Whole,
            Some(Limit::NoSearchFromRoot | Limit::ExceptionsInProject) => Reach::Project,
            Some(Limit::SearchCost | Limit::WriteGlobAtTop | Limit::ReopenedByHand | Limit::AroundProject) => {
                Reach::Part
            }
            Some(_) => Reach::Nothing,
        }
    }
}

impl Reach {
    /// Of a rule that has patterns of both reaches.
    pub fn beside(self, other: Self) -> Self {
        if self == other { self } else { self.max(other).min(Self::Part) }
    }
}
