//! The packs let `--help` and dry runs through, which a claim that a command is stopped does not mean to rule out.

use std::sync::Arc;

use crate::analysis::verify::Finding;
use crate::policy::packs::REHEARSALS;
use crate::policy::{self, Expectation, Policy, TestSubject};
use crate::table::Target;

/// Whether a claim that does not hold might, if the packs stopped rehearsals too. One that names a rehearsal means it.
pub fn may_explain(expectation: &Expectation, finding: &Finding) -> bool {
    let TestSubject::Calls { target: Target::Run { pattern, with }, .. } = &expectation.subject.value else {
        return false;
    };
    let mut words = pattern.split(' ').chain(with.iter().flatten().map(String::as_str));
    expectation.effect.restricts()
        && matches!(finding, Finding::Fails { is_claim: true, .. } | Finding::CannotTell(_))
        && !words.any(|word| REHEARSALS.contains(&word.split(['=', '*']).next().unwrap_or(word)))
}

/// `policy` with those exceptions taken out of its packs' rules.
pub fn stopped_too(policy: &Policy) -> Policy {
    let mut policy = policy.clone();
    for rule in Arc::make_mut(&mut policy.rules).iter_mut().filter(|rule| policy::is_pack(&rule.span.source)) {
        rule.except.retain_mut(|exception| {
            let Target::Run { with, .. } = &mut exception.value else { return true };
            with.iter_mut().for_each(|entries| entries.retain(|entry| !REHEARSALS.contains(&entry.as_str())));
            with.iter().all(|entries| !entries.is_empty())
        });
    }
    policy
}
