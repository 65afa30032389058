//! The calls that the client's own rules match.

use std::rc::Rc;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};

use super::command::{Reading, with_any_tail};
use super::{MatchSet, Translator, glob, is_too_intricate};
use crate::analysis::automata::{ByteSet, Language};
use crate::analysis::calls::{BASH_TOOLS, EDITORS, INPUT, IndirectCall, LABEL, PLAIN, READ_TOOLS, SHELLS, WILD, calls};
use crate::client::rules::{
    Access, Anchor, CommandPattern, DomainPattern, Form, NEVER_ALLOWED, Parameter, PathPattern, Piece, Rule, RuleSet,
    Segment, Token,
};
use crate::client::settings::Scope;
use crate::client::{CallContext, Effect, ToolCall, tools};

/// Each `!` rule is read once for every rule before it. Past this many readings, those of a list are not read.
const MAX_NEGATION_READINGS: usize = 10_000;

/// One entry of a `permissions` list.
pub struct Listed {
    pub text: String,
    pub rule: Rc<Rule>,
    /// The `!` rules after it that take paths back out of it.
    negations: Vec<PathPattern>,
    /// A digest of its list, where that has too many `!` rules to read.
    unread_list: Option<String>,
}

impl Listed {
    /// A rule with none beside it.
    pub fn alone(text: &str, effect: Effect) -> Option<Self> {
        Some(Self::new(text, Rule::parse(text, effect).ok()?))
    }

    /// The same, where `text` has been parsed already.
    pub fn new(text: &str, rule: Rule) -> Self {
        Self { text: text.into(), rule: rule.into(), negations: Vec::new(), unread_list: None }
    }

    /// One list of one file, entry for entry. `None` stands for a rule that matches nothing by itself.
    pub fn together(entries: Vec<Self>) -> Vec<Option<Self>> {
        let negation_count = entries.iter().filter(|entry| entry.is_negation()).count();
        if negation_count == 0 {
            return entries.into_iter().map(Some).collect();
        }
        let texts: Vec<&str> = entries.iter().map(|entry| entry.text.as_str()).collect();
        let path_count = entries.iter().filter(|entry| matches!(entry.rule.form, Form::Path(..))).count();
        let digest = (negation_count * (path_count - negation_count) > MAX_NEGATION_READINGS)
            .then(|| hex::encode(Sha256::digest(format!("{texts:?}"))));
        let mut seen = FxHashSet::default();
        // Of two identical rules, an allow list keeps the first.
        let is_repeat: Vec<bool> =
            entries.iter().map(|it| !it.rule.effect.restricts() && !seen.insert(it.text.replace("(./", "("))).collect();
        let mut list: Vec<Option<Self>> = entries.into_iter().map(Some).collect();
        let mut later: Vec<(Access, PathPattern)> = Vec::new();
        let first_negation = list.iter().take_while(|entry| !entry.as_ref().is_some_and(Self::is_negation)).count();
        for (at, entry) in list.iter_mut().enumerate().rev() {
            let Some(Self { rule, negations, unread_list, .. }) = entry else { continue };
            let Form::Path(access, path) = &rule.form else { continue };
            if path.is_negated {
                if !is_repeat[at] {
                    later.push((*access, path.clone()));
                }
                *entry = None;
            } else if is_repeat[at] && at > first_negation {
                *entry = None;
            } else if path.anchor == Anchor::Cwd && digest.is_some() {
                unread_list.clone_from(&digest);
            } else if path.anchor == Anchor::Cwd {
                negations.extend(later.iter().filter(|(kind, _)| kind == access).map(|(_, path)| path.clone()));
            }
        }
        list
    }

    /// Equal for rules of one effect that are written alike and mean the same.
    pub fn identity(&self, scope: Scope) -> String {
        match &self.rule.form {
            Form::Path(..) => {
                format!("{} {:?} {:?} {}", self.text, self.negations, self.unread_list, scope == Scope::User)
            }
            _ => self.text.clone(),
        }
    }

    fn is_negation(&self) -> bool {
        matches!(&self.rule.form, Form::Path(_, path) if path.is_negated)
    }
}

impl Translator {
    pub fn native(&self, listed: &Listed, scope: Scope) -> MatchSet {
        let Rule { effect, tool, form, parameter } = &*listed.rule;
        let tool = tools::canonical(tool);
        if is_too_intricate(&listed.text) {
            return MatchSet::vague();
        }
        let matched = match form {
            Form::WholeTool if tool == "Read" && *effect == Effect::Deny => {
                MatchSet::of_tools(&["Read", "Write", "Edit"])
            }
            Form::WholeTool if tool == "Bash" && effect.restricts() => {
                let lines = Language::run(INPUT).or(IndirectCall::Line.input(Language::anything()));
                let operands = [IndirectCall::ReadOperand, IndirectCall::EditOperand, IndirectCall::Removal];
                let operands = Language::union(operands.map(|kind| kind.input(Language::anything())));
                let [possible, certain] = [lines.clone(), lines.or(operands)].map(|it| calls(&["Monitor"], it));
                MatchSet::of_tools(&["Bash"]).or(MatchSet::new(Language::nothing(), possible, certain))
            }
            Form::WholeTool => MatchSet::of_tools(&[tool]),
            Form::InsideCwd => {
                let inside = self.paths.and_below(Language::text(self.roots.project), "/");
                MatchSet::only(calls(&[tool], if EDITORS.contains(&tool) { self.editable(inside) } else { inside }))
            }
            Form::Command(pattern) => self.native_command(tool, pattern, *effect),
            Form::Path(access, path) if listed.unread_list.is_some() => {
                self.native_path(*access, path, listed, scope).at_most()
            }
            Form::Path(access, path) => self.native_path(*access, path, listed, scope),
            Form::Domain(domain) => MatchSet::only(calls(&["WebFetch"], hosts(domain))),
            Form::Skill { name, is_prefix } => {
                let rest = if *is_prefix { Language::run(INPUT) } else { Language::text("") };
                MatchSet::only(calls(&["Skill"], Language::text(name).then(rest)))
            }
            Form::Agent(name) => MatchSet::only(calls(&["Agent"], Language::text(name))),
            Form::Nothing(_) => MatchSet::nothing(),
        };
        match (parameter, form) {
            (None, _) => matched,
            (Some(parameter), Form::Command(_) | Form::Path(..)) => matched.or(by_parameter(tool, parameter)),
            (Some(parameter), _) => by_parameter(tool, parameter).or(matched),
        }
    }

    fn native_command(&self, tool: &str, pattern: &CommandPattern, effect: Effect) -> MatchSet {
        let shells: &[&str] = if tool == "Bash" { &BASH_TOOLS } else { &[tool] };
        let is_exact = matches!(pattern, CommandPattern::Exact(_));
        let is_oddly_spaced = is_exact && (pattern.head().contains("  ") || pattern.head().contains(char::is_control));
        let is_one_command = pattern.operator().is_none() && !is_oddly_spaced;
        if is_one_command && (effect.restricts() || !needs_exact_rule(pattern)) {
            return self.simple_command(shells, pattern, effect);
        }
        if !is_exact && !effect.restricts() {
            // Between two wildcards, an operator can be part of a quoted word.
            let is_quotable = !is_one_command && pattern.example("*").matches('*').count() > 1;
            return if is_quotable { self.simple_command(shells, pattern, effect) } else { MatchSet::nothing() };
        }
        let lines = |shells, bytes| IndirectCall::Line.calls(shells, commands(pattern, bytes));
        MatchSet::new(lines(&shells[..1], PLAIN), lines(shells, PLAIN), lines(shells, INPUT))
    }

    fn simple_command(&self, shells: &[&str], pattern: &CommandPattern, effect: Effect) -> MatchSet {
        let head = match pattern {
            // Across a pipe the client looks past fewer wrappers, and such a pattern may span one.
            CommandPattern::Wildcard(_) if effect.restricts() => String::new(),
            CommandPattern::Wildcard(_) => pattern.head().to_owned(),
            CommandPattern::Exact(text) | CommandPattern::Prefix(text) => format!("{text} "),
        };
        let reading = Reading { effect, is_native: true, head: &head, is_open_ended: pattern.is_open_ended() };
        let any = commands(pattern, INPUT);
        let mut certain = calls(shells, self.disguises.seen_through(any.clone(), reading));
        if effect.restricts() && shells == BASH_TOOLS {
            certain = certain.or(self.disguises.lines_with(any, reading));
        }
        let possible = calls(shells, self.disguises.behind_xargs(commands(pattern, WILD), reading));
        MatchSet::new(calls(&shells[..1], commands(pattern, PLAIN)), possible, certain)
    }

    fn native_path(&self, access: Access, pattern: &PathPattern, listed: &Listed, scope: Scope) -> MatchSet {
        let effect = listed.rule.effect;
        let mut paths = self.paths_below(pattern, listed, scope);
        if access == Access::Edit && !effect.restricts() {
            paths = self.editable(paths);
        }
        let of = |tools: &[&str]| calls(tools, paths.clone());
        let (mut matched, operand) = match access {
            Access::Read if effect == Effect::Deny => {
                (MatchSet::exactly(of(&["Read"]), of(&READ_TOOLS).or(of(&EDITORS[..2]))), IndirectCall::ReadOperand)
            }
            Access::Read => (MatchSet::exactly(of(&["Read"]), of(&READ_TOOLS)), IndirectCall::ReadOperand),
            Access::Edit => (
                MatchSet { implied_read: Some(of(&READ_TOOLS)), ..MatchSet::only(of(&EDITORS)) },
                IndirectCall::EditOperand,
            ),
        };
        if effect != Effect::Ask {
            let operands = operand.calls(&SHELLS, paths);
            matched.certain = matched.certain.or(operands.clone());
            matched.operands = Some(operands);
        }
        matched
    }

    /// A protected path gets the client's own prompt whatever the allows.
    fn editable(&self, paths: Language) -> Language {
        paths.without(self.paths.protected.clone())
    }

    /// A negation takes back a file or folder that both match. It has no say beneath a folder that stays matched.
    fn paths_below(&self, pattern: &PathPattern, listed: &Listed, scope: Scope) -> Language {
        let Listed { text: written, negations, .. } = listed;
        let unless = |matched: Language, applies: &dyn Fn(&PathPattern) -> bool| {
            let applying = negations.iter().filter(|negation| applies(negation));
            matched.without(Language::union(applying.map(|negation| self.matched_paths(negation, scope))))
        };
        let matched = self.matched_paths(pattern, scope);
        if negations.is_empty() && !pattern.folders_only {
            return self.paths.and_below(matched, written);
        }
        let inside = unless(matched.clone(), &|_| true).then(self.paths.below.clone());
        if pattern.folders_only { inside } else { unless(matched, &|negation| !negation.folders_only).or(inside) }
    }

    fn matched_paths(&self, pattern: &PathPattern, scope: Scope) -> Language {
        let start = match pattern.anchor {
            Anchor::Root if pattern.segments.first() == Some(&Segment::AnyDepth) => {
                self.paths.anywhere(self.roots.project)
            }
            Anchor::Root => Language::text(""),
            Anchor::Home => Language::text(self.roots.home),
            Anchor::Settings if scope == Scope::User => Language::text(format!("{}/.claude", self.roots.home)),
            Anchor::Settings | Anchor::Cwd => Language::text(self.roots.project),
        };
        let mut parts = vec![start];
        for segment in &pattern.segments {
            let Segment::Name(tokens) = segment else {
                parts.push(self.paths.any_depth.clone());
                continue;
            };
            parts.push(Language::text("/"));
            parts.extend(tokens.iter().map(|token| match token {
                Token::Char(c) => Language::text(*c),
                Token::AnyChar => self.paths.any_character.clone(),
                Token::AnyText => glob::any_text(),
                Token::Class(ranges) => glob::class(ranges, false),
            }));
        }
        Language::sequence(parts)
    }
}

/// Whether the client prompts for its commands under any allow with a wildcard.
fn needs_exact_rule(pattern: &CommandPattern) -> bool {
    static BROADEST: LazyLock<RuleSet> = LazyLock::new(|| {
        let allow = ["Bash(**)", "Read(//**)", "Edit(//**)"];
        RuleSet::from_settings(&serde_json::json!({ "permissions": { "allow": allow } }), Scope::Managed)
    });
    let head = pattern.head();
    let program = match pattern {
        CommandPattern::Exact(_) => return BROADEST.deciding(&ToolCall::run(head), &CallContext::example()).is_none(),
        CommandPattern::Prefix(_) if head.contains(" -") || head.contains(['$', '`']) => {
            return BROADEST.deciding(&ToolCall::run(head), &CallContext::example()).is_none();
        }
        CommandPattern::Prefix(_) => head.split(' ').next(),
        CommandPattern::Wildcard(_) => head.split_once(' ').map(|(program, _)| program),
    };
    program.is_some_and(|program| NEVER_ALLOWED.contains(&program))
}

/// The commands of `pattern`, where its wildcards stand for `bytes`.
fn commands(pattern: &CommandPattern, bytes: ByteSet) -> Language {
    match pattern {
        CommandPattern::Exact(text) => Language::text(text),
        CommandPattern::Prefix(text) => with_any_tail(Language::text(text), bytes),
        CommandPattern::Wildcard(pieces) => Language::sequence(pieces.iter().map(|piece| match piece {
            Piece::Text(text) => Language::text(text),
            Piece::Any => Language::run(bytes),
            Piece::Folders => Language::run(bytes).then(Language::text("/")).optional(),
        })),
    }
}

fn hosts(domain: &DomainPattern) -> Language {
    let named = glob::starred(&domain.labels.join("."), LABEL);
    match (domain.subdomains, domain.labels.is_empty()) {
        (_, true) => Language::run(INPUT),
        (true, false) => Language::sequence([Language::run(INPUT), Language::text("."), named]),
        (false, false) => named,
    }
}

fn by_parameter(tool: &str, Parameter { name, value }: &Parameter) -> MatchSet {
    let values = glob::starred(value, INPUT);
    MatchSet::only(match (tool, name.as_str()) {
        ("Agent", "subagent_type") | ("Skill", "skill") => calls(&[tool], values),
        _ => IndirectCall::Parameter.calls(&[tool], Language::text(format!("{name}=")).then(values)),
    })
}
