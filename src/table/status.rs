//! Whether a rule or a redaction is in force.

use jiff::civil::Date;

use super::{Exemption, Mode, Waiver};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Enforced,
    /// Its matches are logged, and have no effect.
    Monitored,
    /// Waived, at least for some, through `last_day` in UTC. Only the hook can bring it back, so it has no native rules.
    Suspended {
        last_day: Date,
        then: Mode,
    },
    /// Waived with no end.
    Waived,
}

impl Status {
    pub(super) fn new(mode: Mode, waiver: Option<&Waiver>) -> Self {
        waiver.map_or(mode.into(), |waiver| Self::waived(mode, waiver.until, &waiver.only))
    }

    /// A rule that is waived for some users still needs the hook for the others, so it is never gone for good.
    pub fn waived(then: Mode, until: Option<Date>, only: &[Exemption]) -> Self {
        match until {
            None if only.is_empty() => Self::Waived,
            _ => Self::Suspended { last_day: until.unwrap_or(Date::MAX), then },
        }
    }

    /// In a profile with this mode.
    pub fn under(self, profile: Mode) -> Self {
        match (self, profile) {
            (_, Mode::Enforce) | (Self::Waived, Mode::Monitor) => self,
            (Self::Enforced | Self::Monitored, Mode::Monitor) => Self::Monitored,
            (Self::Suspended { last_day, .. }, Mode::Monitor) => Self::Suspended { last_day, then: Mode::Monitor },
        }
    }

    /// The mode in which it applies on that day, or `None` while it is waived.
    pub fn mode_on(self, today: Date) -> Option<Mode> {
        match self {
            Self::Enforced => Some(Mode::Enforce),
            Self::Monitored => Some(Mode::Monitor),
            Self::Suspended { last_day, then } if last_day < today => Some(then),
            Self::Suspended { .. } | Self::Waived => None,
        }
    }

    pub fn is_enforced_on(self, today: Date) -> bool {
        self.mode_on(today) == Some(Mode::Enforce)
    }

    /// Now, or once its waiver has ended.
    pub fn is_ever_enforced(self) -> bool {
        matches!(self, Self::Enforced | Self::Suspended { then: Mode::Enforce, .. })
    }
}

impl From<Mode> for Status {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Enforce => Self::Enforced,
            Mode::Monitor => Self::Monitored,
        }
    }
}
