//! The calls that a policy's targets match in the hook.

use super::arguments::Options;
use super::command::{IN_WORD, Matcher, with_any_tail};
use super::{Listed, MatchSet, Translator, glob, is_too_intricate};
use crate::analysis::automata::{ByteSet, Language};
use crate::analysis::calls::{EDITORS, INPUT, IndirectCall, PLAIN, SEARCHERS, SHELLS, calls};
use crate::client::settings::Scope;
use crate::client::{Effect, tools};
use crate::pattern::command::{self, CommandPattern, Piece};
use crate::pattern::host::{self, HostPattern};
use crate::pattern::path::{self, Anchor, Glyph};
use crate::table::Target;

impl Translator {
    /// A pattern that does not parse matches nothing; the compiler has refused it already.
    pub fn target(&self, target: &Target, except: &[Target], effect: Effect) -> MatchSet {
        if [target].into_iter().chain(except).any(is_unread) {
            return MatchSet::vague();
        }
        let (mut commands, mut others) = (Vec::new(), Vec::new());
        for exception in except {
            match (run_parts(exception), run_parts(target)) {
                (Some((pattern, with)), Some(_)) => commands.extend(self.excepted_commands(pattern, with)),
                _ => others.push(match (exception, target) {
                    (Target::Read(_), Target::Edit(_)) => continue,
                    (Target::Native(_), _) => self.target(exception, &[], Effect::Allow).certain,
                    _ => self.target(exception, &[], effect).certain,
                }),
            }
        }
        let matched = match target {
            Target::Run { pattern: run, with } => self.run(run, with, commands, effect),
            Target::Read(pattern) => self.read(self.paths(pattern), effect),
            Target::Edit(pattern) | Target::Remove(pattern) => edit(self.paths(pattern), effect),
            Target::Fetch(pattern) => MatchSet::only(calls(&["WebFetch"], hosts(pattern))),
            Target::Mcp { server, tool } => {
                MatchSet::of_tools(&[&format!("mcp__{}__{}", tools::mcp_spelling(server), tools::mcp_spelling(tool))])
            }
            Target::Tool(name) => MatchSet::of_tools(&[tools::canonical(name)]),
            Target::Native(text) => Listed::alone(text, effect)
                .map_or_else(MatchSet::nothing, |listed| self.native(&listed, Scope::Managed)),
            Target::Field { .. } => MatchSet::nothing(),
        };
        let mut matched = if others.is_empty() { matched } else { matched.without(&Language::union(others)) };
        // An excepted command may name the path, so the rule is not certain to stop every use as an operand.
        if matches!(target, Target::Read(_) | Target::Edit(_)) && except.iter().any(|it| run_parts(it).is_some()) {
            matched.certain = matched.certain.without(calls(&["Bash"], Language::anything()));
        }
        matched
    }

    /// The calls that a test's target speaks of: those that it names, less all that the exceptions could.
    /// `None` where a pattern is too intricate to read.
    pub fn claim(&self, target: &Target, except: &[Target]) -> Option<Language> {
        if is_unread(target) || except.iter().any(is_unread) {
            return None;
        }
        // Whoever writes `folder/**` means what is inside, and no tool reads or writes the folder itself.
        let target = &match target {
            Target::Read(paths) if paths.ends_with("/**") => Target::Read(format!("{paths}/*")),
            Target::Edit(paths) if paths.ends_with("/**") => Target::Edit(format!("{paths}/*")),
            other => other.clone(),
        };
        let excepted = except.iter().map(|exception| self.target(exception, &[], Effect::Deny).certain);
        Some(self.target(target, &[], Effect::Ask).direct.without(Language::union(excepted)))
    }

    fn run(&self, pattern: &str, with: &[Vec<String>], excepted: Vec<Language>, effect: Effect) -> MatchSet {
        let Ok(pattern) = command::parse(pattern) else { return MatchSet::nothing() };
        let head = head(&pattern);
        let is_conditional = !with.is_empty() || !excepted.is_empty();
        let conditions = with.iter().map(|entries| self.options.having(&head, entries));
        let conditions: Vec<_> = conditions.chain(excepted.into_iter().map(Language::complement)).collect();
        let meeting = |commands| Language::intersection([commands].into_iter().chain(conditions.iter().cloned()));

        let own = meeting(commands(&pattern, PLAIN, None));
        // Conditions are about words, and quotes could move the words' edges.
        let bytes = if is_conditional { PLAIN } else { INPUT };
        // The `-C` of `git -C x switch` is not one that `with` finds.
        let is_global = |entry: &String| self.options.lists(&head, entry);
        let skips_options = effect.restricts() && !with.iter().flatten().any(is_global);
        let options = if skips_options { self.options.of(&head) } else { None };
        let any = meeting(commands(&pattern, bytes, options.map(|options| Options { go_anywhere: false, ..options })));
        let disguised = self.disguises.seen_through(any.clone(), &head, effect, Matcher::Hook);
        let (direct, other_shells) = (calls(&SHELLS[..1], own.clone()), calls(&SHELLS[1..], own.clone()));
        let certain = calls(&SHELLS, disguised.clone());
        if !effect.restricts() {
            return MatchSet::with_certain(direct, other_shells, certain);
        }
        let certain = [certain, IndirectCall::Respelt.calls(disguised), self.disguises.lines_with(any, Effect::Deny)];
        let mut indirect = IndirectCall::Respelt.calls(own).or(other_shells);
        // With no `*` to hold it, what `with` looks for can stand only among the options before the subcommand.
        let wants_option = with.iter().flatten().any(|entry| entry.starts_with('-'));
        if wants_option && !pattern.has_optional_tail && !pattern.pieces.contains(&Piece::Any) {
            let words = Language::text(" -").then(Language::some(IN_WORD)).repeated();
            let leading = commands(&pattern, PLAIN, Some(Options { words, go_anywhere: false }));
            indirect = calls(&SHELLS[..1], meeting(leading)).or(indirect);
        }
        MatchSet::with_certain(direct, indirect, Language::union(certain))
    }

    fn excepted_commands(&self, pattern: &str, with: &[Vec<String>]) -> Option<Language> {
        let pattern = command::parse(pattern).ok()?;
        let head = head(&pattern);
        let conditions = with.iter().map(|entries| self.options.having(&head, entries));
        let commands =
            Language::intersection([commands(&pattern, INPUT, self.options.of(&head))].into_iter().chain(conditions));
        Some(self.disguises.seen_through(commands, &head, Effect::Deny, Matcher::Hook))
    }

    fn read(&self, paths: Language, effect: Effect) -> MatchSet {
        let mut indirect = vec![calls(&SEARCHERS, paths.clone())];
        if effect.restricts() {
            indirect.splice(
                ..0,
                [IndirectCall::KnownRead, IndirectCall::OtherRead].map(|indirect| indirect.calls(paths.clone())),
            );
        }
        if effect == Effect::Deny {
            indirect.push(edit(paths.clone(), effect).own());
        }
        MatchSet::new(calls(&["Read"], paths), Language::union(indirect))
    }

    fn paths(&self, written: &str) -> Language {
        let pattern = path::parse(written);
        let start = match pattern.anchor {
            Anchor::Root => Language::text(""),
            Anchor::Home => Language::text(self.roots.home),
            // The second is how the client's own rules spell a drive.
            Anchor::Drive(letter) => {
                Language::one_of([":", ""].map(|colon| format!("/{letter}{colon}").to_lowercase()))
            }
            Anchor::Project => Language::text(self.roots.project),
            Anchor::Anywhere => self.paths.anywhere(self.roots.project),
        };
        let globs = path::expand_braces(pattern.glob).unwrap_or_default();
        let below_start = Language::union(globs.iter().map(|glob| {
            Language::sequence(path::segments(glob).flat_map(|segment| match segment {
                "**" => vec![self.paths.any_depth.clone()],
                _ => self.name(segment),
            }))
        }));
        self.paths.and_below(start.then(below_start), written)
    }

    fn name(&self, segment: &str) -> Vec<Language> {
        let glyphs = path::glyphs(segment).unwrap_or_default().into_iter().map(|glyph| match glyph {
            Glyph::Char(c) => Language::text(c),
            Glyph::Any => glob::any_text(),
            Glyph::One => self.paths.any_character.clone(),
            Glyph::Class { is_negated, ranges } => glob::class(&ranges, is_negated),
        });
        [Language::text("/")].into_iter().chain(glyphs).collect()
    }
}

fn edit(paths: Language, effect: Effect) -> MatchSet {
    let operands: &[_] = if effect.restricts() { &[IndirectCall::KnownEdit, IndirectCall::OtherEdit] } else { &[] };
    let indirect = Language::union(operands.iter().map(|indirect| indirect.calls(paths.clone())));
    MatchSet { implied_read: Some(calls(&["Read"], paths.clone())), ..MatchSet::new(calls(&EDITORS, paths), indirect) }
}

fn hosts(pattern: &str) -> Language {
    match host::parse(pattern) {
        Ok(HostPattern::Any) => Language::run(INPUT),
        Ok(HostPattern::Exact(host)) => Language::text(host),
        Ok(HostPattern::Subdomains(domain)) => Language::run(INPUT).then(Language::text(format!(".{domain}"))),
        Err(_) => Language::nothing(),
    }
}

fn is_unread(target: &Target) -> bool {
    match target {
        Target::Read(text) | Target::Edit(text) | Target::Tool(text) | Target::Native(text) => is_too_intricate(text),
        Target::Run { pattern: run, with } => {
            [run].into_iter().chain(with.iter().flatten()).any(|it| is_too_intricate(it))
        }
        Target::Mcp { server, tool } => is_too_intricate(server) || is_too_intricate(tool),
        Target::Fetch(_) | Target::Field { .. } => false,
        Target::Remove(_) => true,
    }
}

fn run_parts(target: &Target) -> Option<(&str, &[Vec<String>])> {
    match target {
        Target::Run { pattern: run, with } => Some((run, with)),
        _ => None,
    }
}

/// The text with which every match starts, and a space where a word certainly ends there.
fn head(pattern: &CommandPattern) -> String {
    match pattern.pieces.as_slice() {
        [Piece::Literal(text)] => format!("{text} "),
        [Piece::Literal(text), ..] => text.clone(),
        _ => String::new(),
    }
}

/// The commands of `pattern`, where `*` stands for `bytes`, with `options` where the program takes them.
fn commands(pattern: &CommandPattern, bytes: ByteSet, options: Option<Options>) -> Language {
    let mut parts = Vec::new();
    let mut places = options.as_ref().map_or(0, |options| if options.go_anywhere { usize::MAX } else { 1 });
    let options = options.map_or_else(|| Language::text(""), |options| options.words);
    let mut follows_slash = false;
    for piece in &pattern.pieces {
        match piece {
            Piece::Literal(text) => {
                let mut stretches = text.splitn(places.saturating_add(1), ' ');
                parts.extend(stretches.next().map(Language::text));
                for stretch in stretches {
                    parts.extend([options.clone(), Language::text(format!(" {stretch}"))]);
                    places -= 1;
                }
            }
            Piece::Any => parts.push(Language::run(bytes)),
            Piece::Name(_) => parts.push(placeholder(follows_slash)),
        }
        follows_slash = matches!(piece, Piece::Literal(text) if text.ends_with('/'));
    }
    if pattern.has_optional_tail {
        return with_any_tail(Language::sequence(parts), bytes);
    }
    if places > 1 {
        parts.push(options);
    }
    Language::sequence(parts)
}

/// What `<name>` stands for.
fn placeholder(is_below_folder: bool) -> Language {
    let (any, slash) = (Language::run(IN_WORD), Language::text("/"));
    let climbs = [any.clone().then(slash.clone()).optional(), Language::text(".."), slash.then(any.clone()).optional()];
    let mut refused = vec![Language::text("."), Language::text("-").then(any), Language::sequence(climbs)];
    if is_below_folder {
        refused.push(Language::one_of(["/", "./"]).repeated().then(Language::text(".").optional()));
    }
    Language::some(IN_WORD).without(Language::union(refused))
}
