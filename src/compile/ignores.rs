//! Finds each `ignore` that hides nothing.

use std::collections::BTreeMap;
use std::slice;

use crate::lint;
use crate::policy::{Ignore, Policy};
use crate::source::{Code, Diagnostic, Span};

/// `findings` are those that were accepted, on any platform. Only the profile's own file is judged, since
/// another profile may need the `ignore` of a part.
pub fn idle<'a>(policies: impl Iterator<Item = &'a Policy>, findings: &[Diagnostic]) -> Vec<Diagnostic> {
    let mut by_code: BTreeMap<Code, Vec<&Diagnostic>> = BTreeMap::new();
    findings.iter().for_each(|finding| by_code.entry(finding.code).or_default().push(finding));
    let hides_something = |ignore: &Ignore| {
        let mut candidates = by_code.get(&ignore.code).into_iter().flatten();
        // Whether a waiver has expired depends on the day.
        ignore.code == Code::ExpiredWaiver
            || candidates.any(|finding| lint::is_accepted(finding, slice::from_ref(ignore)))
    };
    let mut idle = BTreeMap::new();
    for policy in policies {
        for (ignore, place) in
            policy.ignores.iter().filter_map(|ignore| Some((ignore, place_in_profile(ignore, policy)?)))
        {
            idle.entry(place.start).or_insert_with(|| {
                let message = format!(
                    "nothing here gives a `{}` finding, so this `ignore` could only hide a later one",
                    ignore.code
                );
                if hides_something(ignore) {
                    None
                } else {
                    Some(Diagnostic::new(Code::RedundantRule, place, message).help("remove it"))
                }
            });
        }
    }
    idle.into_values().flatten().collect()
}

/// Where the profile's own file names the lint.
fn place_in_profile(ignore: &Ignore, policy: &Policy) -> Option<Span> {
    let (profile, name) = (&policy.origin.source, ignore.code.to_string());
    let start = match &ignore.within {
        Some(node) if node.source.name != profile.name => return None,
        Some(node) => {
            let property = node.text().find("ignore=")?;
            node.start + property + node.text()[property..].find(&name)?
        }
        None => profile.text.match_indices(&name).map(|(at, _)| at).find(|at| {
            profile.text[..*at]
                .rsplit(['\n', ';', '{'])
                .next()
                .is_some_and(|line| line.trim_start().starts_with("ignore "))
        })?,
    };
    Some(profile.span(start..start + name.len()))
}
