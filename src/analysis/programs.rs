//! A test's `program` claims, proven from the sandbox settings that a platform gets.

use super::verify::{Example, Finding};
use crate::client::sandbox::{Confinement, Glob, Root, host_covers, hosts_meet};
use crate::client::{CallContext, ToolCall, Verdict};
use crate::pattern::host;
use crate::policy::{Expectation, TestSubject};
use crate::table::Target;

/// What stands for a wildcard in an example.
const FILLER: &str = "x";

/// `confinement` is `None` where programs run with no sandbox.
pub fn verify(confinement: Option<&Confinement>, expectation: &Expectation) -> Finding {
    let TestSubject::Calls { target, except } = &expectation.subject.value else {
        return Finding::CannotTell("a program raises no event".into());
    };
    let expected = if expectation.effect.restricts() { Verdict::Deny } else { Verdict::Allow };
    let claim = Claim { confinement, expected, except };
    match target {
        Target::Read(pattern) => claim.on_paths(pattern, Deed::Read),
        Target::Edit(pattern) => claim.on_paths(pattern, Deed::Edit),
        Target::Fetch(pattern) => claim.on_hosts(pattern),
        _ => Finding::CannotTell("the sandbox judges only files and hosts".into()),
    }
}

/// What a program meets when it does what this call would, to a file that exists.
pub fn verdict(confinement: Option<&Confinement>, call: &ToolCall) -> Verdict {
    let Some(confinement) = confinement else { return Verdict::Allow };
    if let Some(url) = call.text("url") {
        return on_host(confinement, &host::of_url(url).unwrap_or_default());
    }
    let path = Glob::new(Root::System, call.text("file_path").unwrap_or_default());
    let is_allowed = confinement.can_read(&path) && (call.tool_name == "Read" || confinement.can_write(&path));
    if is_allowed { Verdict::Allow } else { Verdict::Deny }
}

fn on_host(confinement: &Confinement, host: &str) -> Verdict {
    let is_in = |list: &[String]| list.iter().any(|entry| host_covers(entry, host));
    match (is_in(&confinement.denied_hosts), is_in(&confinement.allowed_hosts)) {
        (false, true) => Verdict::Allow,
        (false, false) if confinement.asks_about_hosts => Verdict::Ask,
        _ => Verdict::Deny,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Deed {
    Read,
    Edit,
}

struct Claim<'a> {
    confinement: Option<&'a Confinement>,
    expected: Verdict,
    except: &'a [Target],
}

impl Claim<'_> {
    fn on_paths(&self, pattern: &str, deed: Deed) -> Finding {
        let is_claim = pattern.contains(['*', '?', '[', '{']);
        let mut globs = Glob::of_pattern(pattern);
        if !is_claim {
            globs = globs.iter().map(Glob::at_top).collect();
        }
        let paths = self.except.iter().filter_map(|target| match target {
            Target::Read(pattern) | Target::Edit(pattern) => Some(Glob::of_pattern(pattern)),
            _ => None,
        });
        let except: Vec<Glob> = paths.flatten().collect();
        let is_excepted = |glob: &Glob| except.iter().any(|exception| exception.covers(glob));

        let mut examples: Vec<Glob> = globs.iter().flat_map(|glob| self.examples(glob, is_claim)).collect();
        examples.retain(|path| !is_excepted(path));
        let tried = examples.iter().map(|path| {
            let spelt = path.absolute().to_string();
            let call = if deed == Deed::Read { ToolCall::read(&spelt) } else { ToolCall::edit(&spelt) };
            // A file that is hidden by a glob can still be made.
            let can_be_made = deed == Deed::Edit && self.confinement.is_some_and(|it| it.can_write(path));
            let is_refuted = can_be_made && self.expected == Verdict::Deny;
            (if is_refuted { Verdict::Allow } else { verdict(self.confinement, &call) }, call)
        });
        let is_proven = !is_claim || globs.iter().all(|glob| self.holds_throughout(glob, deed, &is_excepted));
        self.conclude(tried.collect(), is_claim, is_proven)
    }

    /// Paths that the claim speaks of, with one from each entry of the sandbox that meets it.
    fn examples(&self, glob: &Glob, is_claim: bool) -> Vec<Glob> {
        if !is_claim {
            return vec![glob.clone()];
        }
        let lists = self.confinement.into_iter().flat_map(|it| [&it.hidden, &it.reopened, &it.read_only, &it.writable]);
        let mut pieces = vec![glob.at_top(), glob.clone()];
        pieces.extend(lists.flatten().flat_map(|entry| glob.overlap(entry)));
        let example = |piece: &Glob| if piece.is_folder { piece.join(FILLER) } else { piece.clone() }.example(FILLER);
        let mut examples: Vec<Glob> = pieces.iter().map(example).collect();
        if glob.floats() {
            examples.push(Glob { root: Root::Home, ..example(glob) });
        }
        examples.retain(|path| glob.covers(path));
        examples
    }

    fn holds_throughout(&self, glob: &Glob, deed: Deed, is_excepted: &dyn Fn(&Glob) -> bool) -> bool {
        let Some(confinement @ Confinement { hidden, reopened, read_only, writable, .. }) = self.confinement else {
            return self.expected == Verdict::Allow;
        };
        let shared = |list: &[Glob]| list.iter().flat_map(|entry| entry.overlap(glob)).collect::<Vec<_>>();
        // Of two rules at one depth the opening wins, and a deny inside an opening is left to the examples.
        let is_reopened = |piece: &Glob| reopened.iter().any(|it| it.covers(piece) && !it.join("*").covers(piece));
        let is_shown = |piece: &Glob| is_excepted(piece) || is_reopened(piece);
        let is_readable = || {
            let lies_in_opening = |entry: &Glob| {
                let is_deeper = |it: &Glob| it.is_literal() && it.covers(glob) && entry.covers(it);
                !entry.is_deep() && reopened.iter().any(is_deeper)
            };
            hidden.iter().all(|entry| lies_in_opening(entry) || entry.overlap(glob).iter().all(is_shown))
        };
        match (deed, self.expected) {
            (Deed::Read, Verdict::Deny) => {
                let contents = if glob.is_folder { glob.join("*") } else { glob.clone() };
                let is_hidden_again = |folder: &Glob| hidden.contains(&folder.join("*"));
                let hides = |it: &Glob| {
                    let mut opened = confinement.writable_in(it).filter(|folder| !is_hidden_again(folder));
                    it.covers(&contents) && !opened.any(|folder| folder.meets(glob))
                };
                hidden.iter().any(hides) && shared(reopened).iter().all(is_excepted)
            }
            (Deed::Read, _) => is_readable(),
            (Deed::Edit, Verdict::Deny) => {
                glob.is_within(read_only)
                    || shared(writable).iter().all(|it| is_excepted(it) || it.is_within(read_only))
            }
            (Deed::Edit, _) => glob.is_within(writable) && shared(read_only).iter().all(is_excepted) && is_readable(),
        }
    }

    fn on_hosts(&self, pattern: &str) -> Finding {
        let is_claim = pattern.contains('*') && !pattern.contains("://");
        let hosts = if is_claim { pattern.to_lowercase() } else { host::of_url(pattern).unwrap_or_default() };
        let is_excepted = |entry: &&str| {
            self.except.iter().any(|it| matches!(it, Target::Fetch(except) if host_covers(except, entry)))
        };
        // Entries nest or lie apart, so one host from each, and one from none, stand for all.
        let listed = self.confinement.into_iter().flat_map(|it| it.allowed_hosts.iter().chain(&it.denied_hosts));
        let listed = listed.map(String::as_str).filter(|entry| hosts_meet(entry, &hosts) && host_covers(&hosts, entry));
        let tried = [hosts.as_str()].into_iter().chain(listed).filter(|entry| !is_excepted(entry)).map(|entry| {
            let name = if entry == "*" { "unlisted.test".to_owned() } else { entry.replace('*', "unlisted") };
            let verdict = self.confinement.map_or(Verdict::Allow, |confinement| on_host(confinement, &name));
            (verdict, ToolCall::fetch(&format!("https://{name}/")))
        });
        self.conclude(tried.collect(), is_claim, true)
    }

    fn conclude(&self, tried: Vec<(Verdict, ToolCall)>, is_claim: bool, is_proven: bool) -> Finding {
        if let Some((verdict, call)) = tried.iter().find(|(verdict, _)| *verdict != self.expected) {
            return Finding::Fails { example: Example::Call(call.clone()), is_claim, verdict: *verdict, rule: None };
        }
        match tried.into_iter().next() {
            Some((_, call)) if is_proven => Finding::Holds { example: Example::Call(call), is_claim },
            Some(_) => Finding::CannotTell("no one entry of the sandbox settles all of its paths".into()),
            None => Finding::CannotTell(format!("it speaks of nothing in or around {}", CallContext::EXAMPLE_PROJECT)),
        }
    }
}
