//! Whether a waiver lifts its rule for this user, at this moment.

use jiff::tz::Offset;

use crate::client::{CallContext, Query};
use crate::pattern::name;
use crate::table::{Exemption, Waiver};

pub fn lifts(waiver: Option<&Waiver>, context: &CallContext<'_>) -> bool {
    waiver.is_some_and(|waiver| {
        waiver.until.is_none_or(|last_day| context.today <= last_day)
            && (waiver.only.is_empty() || waiver.only.iter().any(|exemption| applies(exemption, context)))
    })
}

/// A user who cannot be told is not exempt.
fn applies(exemption: &Exemption, context: &CallContext<'_>) -> bool {
    let is_named = |user: &String| exemption.users.iter().any(|pattern| name::matches(pattern, user));
    exemption.ends.is_none_or(|ends| context.today.to_datetime(context.time) < Offset::UTC.to_datetime(ends))
        && (exemption.users.is_empty() || (context.facts)(Query::User).is_some_and(|users| users.iter().any(is_named)))
}
