//! The calls that a policy's targets match in the hook.

use super::arguments::Options;
use super::command::{IN_WORD, Reading, with_any_tail};
use super::{Listed, MatchSet, Translator, glob, is_too_intricate, regex};
use crate::analysis::automata::{ByteSet, Language};
use crate::analysis::calls::{EDITORS, EVENT, INPUT, IndirectCall, NAME, PLAIN, READERS, SERVER, SHELLS, WILD, calls};
use crate::client::settings::Scope;
use crate::client::{Effect, tools};
use crate::pattern::command::{self, CommandPattern, Piece};
use crate::pattern::host::{self, HostPattern};
use crate::pattern::path::{self, Anchor, Glyph};
use crate::table::Target;

impl Translator {
    /// A pattern that does not parse matches nothing; the compiler has refused it already.
    pub fn target(&self, target: &Target, except: &[Target], effect: Effect) -> MatchSet {
        if is_unread(target) {
            return MatchSet::vague();
        }
        let matched = match target {
            Target::Remove(pattern) => self.remove(pattern, effect),
            Target::Run { pattern, with } => self.run(pattern, with, effect),
            Target::Read(pattern) => read(self.paths(pattern), effect),
            Target::Edit(pattern) => edit(self.paths(pattern), effect),
            Target::Fetch(pattern) => fetch(hosts(pattern), effect),
            Target::Mcp { server, tool } => tool_calls(&tools::mcp_name(server, tool), effect),
            Target::Tool(name) => tool_calls(tools::canonical(name), effect),
            Target::Native(text) => match Listed::alone(text, effect) {
                Some(listed) => self.native(&listed, Scope::Managed).in_hook(effect),
                None => MatchSet::nothing(),
            },
            Target::Field { name, regex } => field(name, regex),
        };
        if except.is_empty() {
            return matched;
        }
        // An exception for reading does not let a path be edited, unless it was a deny on reading that forbade it.
        let applies = |exception: &&Target| !matches!((exception, target), (Target::Read(_), Target::Edit(_)));
        let exempt = Language::union(except.iter().filter(applies).map(|exception| self.exempted_by(exception)));
        MatchSet { direct: matched.direct.without(exempt.clone()), certain: matched.certain.without(exempt), ..matched }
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
            Target::Remove(paths) if paths.ends_with("/**") => Target::Remove(format!("{paths}/*")),
            other => other.clone(),
        };
        let excepted = except.iter().map(|exception| self.target(exception, &[], Effect::Deny).certain);
        Some(self.target(target, &[], Effect::Ask).direct.without(Language::union(excepted)))
    }

    fn run(&self, written: &str, with: &[Vec<String>], effect: Effect) -> MatchSet {
        let Ok(pattern) = command::parse(written) else { return MatchSet::nothing() };
        let head = head(&pattern);
        let reading = Reading { effect, is_native: false, head: &head, is_open_ended: written.ends_with('*') };
        let conditions: Vec<_> = with.iter().map(|entries| self.options.having(&head, entries)).collect();
        let meeting = |commands| Language::intersection([commands].into_iter().chain(conditions.iter().cloned()));

        // The `-C` of `git -C x switch` is not one that `with` finds.
        let is_global = |entry: &String| self.options.lists(&head, entry);
        let skips_options = effect.restricts() && !with.iter().flatten().any(is_global);
        let options = if skips_options { self.options.of(&head) } else { None };
        let any = meeting(commands(&pattern, INPUT, options.map(|options| Options { go_anywhere: false, ..options })));
        let mut matched = MatchSet::new(
            calls(
                &SHELLS[..1],
                meeting(Language::union(likely(&pattern, with).into_iter().chain([commands(&pattern, PLAIN, None)]))),
            ),
            calls(&SHELLS, self.disguises.behind_xargs(commands(&pattern, WILD, None), reading)),
            calls(&SHELLS, self.disguises.seen_through(any.clone(), reading)),
        );
        if !effect.restricts() {
            return matched;
        }
        matched.certain = matched.certain.or(self.disguises.lines_with(any, reading));
        match command::without_folder(written) {
            Some(bare) => matched.or(self.run(bare, with, effect)),
            None => matched,
        }
    }

    /// All that `exception` may exempt, other than behind a wrapper that is not among the disguises.
    fn exempted_by(&self, exception: &Target) -> Language {
        let of_commands = |commands| {
            // An exempt command may have any operand, and stand in any line.
            let indirect = [
                IndirectCall::ReadOperand,
                IndirectCall::EditOperand,
                IndirectCall::Removal,
                IndirectCall::Host,
                IndirectCall::Line,
            ];
            let indirect = indirect.map(|kind| kind.calls(&SHELLS, Language::anything()));
            calls(&SHELLS, commands).or(Language::union(indirect))
        };
        match exception {
            _ if is_unread(exception) => Language::anything(),
            Target::Remove(pattern) => IndirectCall::Removal.calls(&SHELLS, self.paths(pattern).all),
            Target::Read(pattern) | Target::Edit(pattern) => {
                let removals = IndirectCall::Removal.calls(&SHELLS, self.paths(pattern).all);
                self.target(exception, &[], Effect::Deny).certain.or(removals)
            }
            Target::Run { pattern, with } => of_commands(self.exempt_commands(pattern, with)),
            Target::Tool(name) if !name.starts_with(tools::MCP_PREFIX) => {
                let resources = IndirectCall::Resources.calls(&[SERVER], Language::anything());
                self.target(exception, &[], Effect::Deny).certain.or(resources)
            }
            Target::Fetch(_) | Target::Mcp { .. } | Target::Tool(_) => {
                self.target(exception, &[], Effect::Deny).certain
            }
            Target::Native(_) => {
                self.target(exception, &[], Effect::Allow).certain.or(of_commands(Language::nothing()))
            }
            Target::Field { .. } => Language::nothing(),
        }
    }

    fn exempt_commands(&self, written: &str, with: &[Vec<String>]) -> Language {
        let Ok(pattern) = command::parse(written) else { return Language::nothing() };
        let head = head(&pattern);
        let conditions = with.iter().map(|entries| self.options.having(&head, entries));
        let commands =
            Language::intersection([commands(&pattern, INPUT, self.options.of(&head))].into_iter().chain(conditions));
        self.disguises.seen_through(
            commands,
            Reading { effect: Effect::Deny, is_native: false, head: &head, is_open_ended: true },
        )
    }

    /// In a restriction, the folders of a pattern and those above them. Otherwise, as in an exception, all below too.
    fn remove(&self, written: &str, effect: Effect) -> MatchSet {
        let removals = |folders| IndirectCall::Removal.calls(&SHELLS, folders);
        if !effect.restricts() {
            let Paths { named, all } = self.paths(written);
            return MatchSet::exactly(removals(named), removals(all));
        }
        let (pattern, roots) = (path::parse(written), self.roots_of(written));
        let globs = path::expand_braces(pattern.glob).unwrap_or_default();
        let own = Language::union(globs.iter().map(|glob| self.segments(path::segments(glob))));
        let mut below_root = vec![own.clone()];
        let mut folders = Vec::new();
        if pattern.anchor != Anchor::Anywhere {
            for glob in &globs {
                let fixed = || path::segments(glob.split("**").next().unwrap_or_default());
                below_root.extend((0..=fixed().count()).map(|length| self.segments(fixed().take(length))));
            }
            folders.push(Language::text("/"));
        }
        folders.insert(0, roots.all.then(Language::union(below_root)));
        let is_root = pattern.anchor == Anchor::Root && pattern.glob.is_empty();
        let named = if is_root { Language::text("/") } else { roots.named.then(own) };
        MatchSet::exactly(IndirectCall::Removal.calls(&SHELLS[..1], named), removals(Language::union(folders)))
    }

    fn paths(&self, written: &str) -> Paths {
        let globs = path::expand_braces(path::parse(written).glob).unwrap_or_default();
        let below_root = Language::union(globs.iter().map(|glob| self.segments(path::segments(glob))));
        let below = |root: Language| self.paths.and_below(root.then(below_root.clone()), written);
        let Paths { named, all } = self.roots_of(written);
        Paths { named: below(named), all: below(all) }
    }

    /// The folders at which a pattern starts.
    fn roots_of(&self, written: &str) -> Paths {
        let anchor = path::parse(written).anchor;
        let named = match anchor {
            Anchor::Root => Language::text(""),
            Anchor::Home => Language::text(self.roots.home),
            Anchor::Drive(letter) => Language::one_of(
                ["/?:", "/?", "/mnt/?", "/cygdrive/?"]
                    .map(|mount| mount.replace('?', &letter.to_lowercase().to_string())),
            ),
            Anchor::Project => Language::text(self.roots.project),
            Anchor::Anywhere => self.paths.anywhere(self.roots.project),
        };
        let all =
            if anchor == Anchor::Project { named.clone().then(self.paths.worktree.clone()) } else { named.clone() };
        Paths { named, all }
    }

    fn segments<'s>(&self, segments: impl Iterator<Item = &'s str>) -> Language {
        Language::sequence(segments.flat_map(|segment| match segment {
            "**" => vec![self.paths.any_depth.clone()],
            _ => self.name(segment),
        }))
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

impl MatchSet {
    /// As the hook matches a native rule: an allow on editing grants the reads, whatever other rules say.
    fn in_hook(self, effect: Effect) -> Self {
        match self.implied_read.clone() {
            Some(reads) if !effect.restricts() => Self {
                operands: None,
                implied_read: None,
                ..self.or(Self::new(Language::nothing(), reads.clone(), reads))
            },
            _ => Self { implied_read: None, ..self },
        }
    }
}

/// The paths of a pattern.
struct Paths {
    named: Language,
    /// With their likes in the project's worktrees.
    all: Language,
}

fn read(paths: Paths, effect: Effect) -> MatchSet {
    let direct = calls(&["Read"], paths.named.clone());
    let mut matched = vec![calls(&READERS, paths.all.clone())];
    if effect.restricts() {
        matched.push(IndirectCall::ReadOperand.of_any_tool(paths.all.clone()));
    }
    if effect == Effect::Deny {
        matched.push(edit(paths, effect).certain);
    }
    MatchSet::exactly(direct, Language::union(matched))
}

fn edit(Paths { named, all: paths }: Paths, effect: Effect) -> MatchSet {
    let edits = calls(&EDITORS, paths.clone());
    let more = if effect.restricts() { IndirectCall::EditOperand.of_any_tool(paths) } else { calls(&READERS, paths) };
    MatchSet::exactly(calls(&EDITORS, named), edits.or(more))
}

/// A restriction on a whole MCP server is also one on its resources.
fn tool_calls(glob: &str, effect: Effect) -> MatchSet {
    let calls = MatchSet::of_tools(&[glob]);
    if !effect.restricts() || !(glob.ends_with('*') || glob.ends_with("__")) {
        return calls;
    }
    let resources = IndirectCall::Resources.calls(&[SERVER], glob::starred(glob, NAME));
    calls.or(MatchSet::exactly(Language::nothing(), resources))
}

fn fetch(hosts: Language, effect: Effect) -> MatchSet {
    let direct = calls(&["WebFetch"], hosts.clone());
    if effect.restricts() {
        MatchSet::exactly(direct.clone(), direct.or(IndirectCall::Host.calls(&SHELLS, hosts)))
    } else {
        MatchSet::only(direct)
    }
}

fn field(name: &str, regex: &str) -> MatchSet {
    let holding = |texts| IndirectCall::Parameter.calls(&[EVENT], Language::text(format!("{name}=")).then(texts));
    let texts = regex::Texts::matching(regex);
    let matched = MatchSet::only(holding(texts.at_most));
    if texts.is_exact { matched } else { matched.at_most() }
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
        Target::Read(text) | Target::Edit(text) | Target::Remove(text) | Target::Tool(text) | Target::Native(text) => {
            is_too_intricate(text)
        }
        Target::Run { pattern, with } => {
            [pattern].into_iter().chain(with.iter().flatten()).any(|it| is_too_intricate(it))
        }
        Target::Mcp { server, tool } => is_too_intricate(server) || is_too_intricate(tool),
        Target::Fetch(_) | Target::Field { .. } => false,
    }
}

/// The commands that start with the pattern's words and the first entry of each `with` list. They are a part of its
/// commands that gives an example without a search.
fn likely(pattern: &CommandPattern, with: &[Vec<String>]) -> Option<Language> {
    if with.is_empty() || !pattern.has_optional_tail {
        return None;
    }
    let is_plain = |entry: &&String| entry.bytes().all(|byte| PLAIN.contains(byte));
    let arguments =
        with.iter().map(|entries| Some(format!(" {}", entries.iter().find(is_plain)?))).collect::<Option<String>>()?;
    let words = commands(&CommandPattern { has_optional_tail: false, ..pattern.clone() }, PLAIN, None);
    Some(with_any_tail(words.then(Language::text(arguments)), PLAIN))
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
