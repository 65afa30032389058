//! Exceptions to denies on reading. `allowRead` reopens a path whichever rule hid it, so each exception is cut down
//! to what its own rule hides, and then until no other rule hides any of it.

use super::{Lowered, file_or_folder};
use crate::client::sandbox::{CERTIFICATE_BUNDLES, Glob, Nesting, Root};
use crate::policy::{self, Rule};

pub struct Hidden<'p> {
    /// `None` for what is hidden by hand, or by the client itself.
    pub rule: Option<&'p Rule>,
    pub glob: Glob,
    pub exceptions: Vec<Glob>,
}

/// Whether an exception in the project may be about a folder that holds the project, as in `~/**` less `./**`.
pub fn may_lie_in(exception: &Glob, denied: &Glob) -> bool {
    let is_folder_elsewhere = denied.root != Root::Project && denied.is_literal() && !denied.names_a_file();
    exception.root == Root::Project
        && is_folder_elsewhere
        && (exception.segments.is_empty() || denied.segments.is_empty())
}

pub fn reopen<'p>(all: &[Hidden<'p>], is_linux: bool, lowered: &mut Lowered<'p>) {
    let nesting = Nesting::of_paths(all.iter().map(|hidden| &hidden.glob));
    let is_safe = |opening: &Glob| nesting.near(opening).all(|(at, _)| !all[at].is_reopened_by(opening, is_linux));
    let mut openings = Vec::new();
    for Hidden { rule, glob, exceptions } in all {
        let Some(rule) = rule else { continue };
        let saves_searches = is_linux && policy::is_pack(&rule.span.source);
        // `.env/lib` is about the pattern that hides its folder, and not about each name that may be in it.
        let concerns = |it: &&Glob| !it.at_top().lies_inside(&file_or_folder()) || glob.covers(&file_or_folder());
        for exception in exceptions.iter().filter(concerns) {
            let wanted = if may_lie_in(exception, glob) { vec![exception.clone()] } else { glob.overlap(exception) };
            // What is named like a file is not looked for inside a folder of that name.
            let is_nested =
                |it: &Glob| glob.names_a_file() && wanted.iter().any(|outer| outer != it && outer.covers(it));
            for opening in wanted.iter().filter(|opening| !is_nested(opening)) {
                let affordable = if saves_searches { opening.at_top() } else { opening.clone() };
                let is_whole = !exception.has_negated_class() && is_safe(&affordable);
                if !is_whole || affordable != *opening {
                    lowered.narrowed.push((rule, exception.in_project().to_string()));
                }
                if is_whole {
                    openings.push(affordable);
                } else if !exception.has_negated_class() {
                    openings.extend(parts(&affordable).into_iter().filter(is_safe));
                }
            }
        }
    }
    let nesting = Nesting::of_paths(&openings);
    for opening in &openings {
        // One that is only below another must stay, as the deepest rule wins.
        let repeats = |other: &Glob| {
            other.name() == opening.name() && other.covers(opening) && opening.names_a_file() && !opening.covers(other)
        };
        if !nesting.near(opening).any(|(_, other)| repeats(other)) {
            lowered.add_path("allowRead", opening);
            lowered.openings.push(opening.clone());
        }
    }
}

impl Hidden<'_> {
    fn is_reopened_by(&self, opening: &Glob, is_linux: bool) -> bool {
        let stays_hidden = |shared: &Glob| is_linux && opening.is_literal() && shared.lies_inside(opening);
        let is_excepted = |shared: &Glob| {
            self.exceptions.iter().any(|exception| !exception.has_negated_class() && exception.covers(shared))
        };
        !self.glob.overlap(opening).iter().all(|shared| stays_hidden(shared) || is_excepted(shared))
    }
}

/// The most useful parts of an exception that cannot be had whole: the names that do not start with a dot, the
/// certificate bundles, and the same at the top of the project.
fn parts(opening: &Glob) -> Vec<Glob> {
    let mut parts = vec![opening.clone()];
    if let Some(rest) = opening.name().strip_prefix('*') {
        parts.extend([rest, &format!("[A-Za-z0-9_]*{rest}")].map(|name| opening.with_name(name)));
    }
    parts.extend(CERTIFICATE_BUNDLES.map(|name| opening.with_name(name)));
    parts.extend(parts.iter().map(Glob::at_top).collect::<Vec<_>>());
    parts.retain(|part| !part.name().is_empty() && opening.covers(part));
    parts
}
