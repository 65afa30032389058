//! The rules under review, whether a JSON list or a policy holds them, and edits to them.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::client::rules::{Invalid, RULE_ONLY_TOOLS, Rule, Spelling, is_negation};
use crate::client::settings::Scope;
use crate::client::{Effect, tools};
use crate::lint::Subject;
use crate::pattern::{self, Flaw, PatternError};
use crate::policy::{self, kdl};
use crate::source::{Code, Diagnostic, Edit, Node, Span};
use crate::table::Target;

/// One entry of a list, or one pattern of a policy's rule.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub effect: Effect,
    pub span: &'a Span,
    /// `None` in JSON.
    pub owner: Option<&'a policy::Rule>,
    pub is_exception: bool,
    /// Making this rule work would bring back an allow list that the client now withholds.
    pub withholds_allow: bool,
}

/// A rule in the client's spelling: a JSON entry, or a `native` or `tool` target.
pub struct Native<'a> {
    pub site: Site<'a>,
    pub text: &'a str,
    pub parsed: Result<Rule, Invalid>,
    content: Option<&'a str>,
    /// A `tool` target, which takes no content.
    is_name_only: bool,
    /// The rules of its list, as written.
    list: Arc<FxHashSet<&'a str>>,
    /// What a repair must leave in place: a faulty rule may still match some call, such as one on a literal name.
    kept: Option<&'a str>,
    /// How many repairs this text is from the one that was written.
    repairs: usize,
}

/// One slip may hide another, so the rule that was meant is checked in turn, this many times.
const MAX_REPAIRS: usize = 3;

pub fn natives<'s, 'a>(subject: &'s Subject<'a>) -> &'s [Native<'a>] {
    subject.natives.get_or_init(|| {
        let mut natives = parse_natives(subject);
        let list_of = |site: Site<'a>| (site.effect, site.is_exception, site.owner.map(|rule| rule.id.as_str()));
        let mut lists: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
        for native in &natives {
            lists.entry(list_of(native.site)).or_default().insert(native.text);
        }
        let lists: FxHashMap<_, _> = lists.into_iter().map(|(key, list)| (key, Arc::new(list))).collect();
        for native in &mut natives {
            native.list = lists[&list_of(native.site)].clone();
        }
        natives
    })
}

pub fn tool_exists(tool: &str) -> bool {
    let Some((start, _)) = tool.split_once('*') else {
        return tool.starts_with(tools::MCP_PREFIX) || tools::is_built_in(tool) || RULE_ONLY_TOOLS.contains(&tool);
    };
    let may_be_mcp = tools::MCP_PREFIX.starts_with(start) && tools::mcp_spelling(tool) == tool;
    let fits = |known: &&str| known.starts_with(start) && pattern::name::matches(tool, known);
    start.starts_with(tools::MCP_PREFIX) || may_be_mcp || tools::BUILT_IN.iter().any(fits)
}

/// Whether some call may match it.
fn is_live(rule: &Rule) -> bool {
    let is_spelt_right = !rule.tool.starts_with(tools::MCP_PREFIX)
        || tools::mcp_spelling(&rule.tool) == rule.tool && !rule.tool.ends_with("__");
    rule.dead().is_none() && tool_exists(&rule.tool) && is_spelt_right
}

fn parse_natives<'a>(subject: &Subject<'a>) -> Vec<Native<'a>> {
    let native = |site: Site<'a>, text, is_name_only| {
        let parsed = Rule::parse(text, site.effect);
        let kept = if parsed.as_ref().is_ok_and(is_live) { Some(text) } else { None };
        Native { site, text, parsed, content: content_of(text), is_name_only, list: Arc::default(), kept, repairs: 0 }
    };
    if subject.policy.is_some() {
        let of_target = |(site, target): (Site<'a>, &'a Target)| match target {
            Target::Native(text) => Some(native(site, text, false)),
            Target::Tool(name) if pattern::name::validate(name).is_ok() => Some(native(site, name, true)),
            _ => None,
        };
        return targets(subject).filter_map(of_target).collect();
    }
    let mut natives = Vec::new();
    for (document, effect) in subject.documents.iter().flat_map(|document| Effect::NATIVE.map(|it| (document, it))) {
        let start = natives.len();
        natives.extend(list(document, effect).iter().filter_map(|item| {
            let site = Site { effect, span: &item.span, owner: None, is_exception: false, withholds_allow: false };
            Some(native(site, item.as_str()?, false))
        }));
        let has_allows = subject.scope == Scope::Managed && !list(document, Effect::Allow).is_empty();
        if has_allows && effect.restricts() && natives[start..].iter().all(|rule| rule.parsed.is_err()) {
            natives[start..].iter_mut().for_each(|rule| rule.site.withholds_allow = true);
        }
    }
    natives
}

fn content_of(text: &str) -> Option<&str> {
    Spelling::of(text).ok()?.content
}

fn list(document: &Node, effect: Effect) -> &[Node] {
    document.at(&["permissions", effect.into()]).map_or(&[], Node::items)
}

/// Every target and exception of a policy. JSON has none.
pub fn targets<'a>(subject: &Subject<'a>) -> impl Iterator<Item = (Site<'a>, &'a Target)> + use<'a> {
    subject.policy.into_iter().flat_map(policy::Policy::all_rules).flat_map(|rule| {
        let all = rule.targets.iter().map(|it| (it, false)).chain(rule.except.iter().map(|it| (it, true)));
        all.map(move |(target, is_exception)| {
            let site = Site {
                effect: rule.effect,
                span: &target.span,
                owner: Some(rule),
                is_exception,
                withholds_allow: false,
            };
            (site, &target.value)
        })
    })
}

/// The plain targets that their pattern's own grammar refuses with this `flaw`.
pub fn refused(subject: &Subject<'_>, flaw: Flaw, code: Code) -> Vec<Diagnostic> {
    let finding = |(site, target): (Site<'_>, &Target)| {
        let error = validate(site, target).err().filter(|error| error.flaw == flaw)?;
        let finding = site.finding(code, format!("`{target}` is refused: {}", error.message)).help(error.help);
        Some(match target {
            Target::Run { pattern: run, .. } if let Some(start) = run.strip_suffix(":*") => {
                let meant = format!("{start} *");
                let is_there = |rule: &policy::Rule| rule.targets.iter().any(|it| it.plain_run() == Some(&meant));
                if may_mean_a_colon(start) {
                    finding.help(colon_or_arguments(start, str::to_owned))
                } else if pattern::command::validate(&meant).is_ok() && !site.owner.is_some_and(is_there) {
                    site.revive(finding, &[meant])
                } else {
                    finding
                }
            }
            _ => finding,
        })
    };
    targets(subject).filter_map(finding).collect()
}

/// Whether a `:*` after `start` could be an argument with a colon, as in `git push * :*` and `scp *:*`.
/// Read as "any arguments", such a deny would stop every use of the command.
pub fn may_mean_a_colon(start: &str) -> bool {
    let takes_colons = ["git push ", "git fetch ", "scp ", "rsync ", "chown "].iter().any(|it| start.starts_with(it));
    start.ends_with(" *") || start.ends_with(' ') && (takes_colons || start.contains('*'))
}

pub fn colon_or_arguments(start: &str, respell: impl Fn(&str) -> String) -> String {
    let open = format!("{} *", start.trim_end_matches([' ', '*']));
    format!("write `{}` for a real colon, or `{}` for any arguments", respell(&format!("{start}:**")), respell(&open))
}

pub fn validate(site: Site<'_>, target: &Target) -> Result<(), PatternError> {
    use pattern::{command, host, name, path};
    let run = if site.is_exception { command::validate_exception } else { command::validate };
    match target {
        Target::Run { pattern, with } => {
            run(pattern).and_then(|()| with.iter().flatten().try_for_each(|entry| command::validate_argument(entry)))
        }
        Target::Read(pattern) | Target::Edit(pattern) | Target::Remove(pattern) => path::validate(pattern),
        Target::Fetch(pattern) => host::validate(pattern),
        Target::Mcp { server, tool } => name::validate(server).and_then(|()| name::validate(tool)),
        Target::Tool(tool) => name::validate(tool),
        Target::Native(_) | Target::Field { .. } => Ok(()),
    }
}

impl Site<'_> {
    pub fn finding(self, code: Code, message: String) -> Diagnostic {
        Diagnostic::new(code, self.span.clone(), message)
    }

    pub fn grants(self) -> bool {
        !self.effect.restricts()
    }

    /// What a rule here that matches nothing fails to do.
    pub fn in_vain(self) -> &'static str {
        match self.effect {
            _ if self.is_exception => "excepts nothing",
            Effect::Deny => "denies nothing",
            Effect::Ask => "asks about nothing",
            Effect::Allow => "allows nothing",
            Effect::Pass => "passes nothing",
        }
    }

    /// Offers texts that match more than the present one, where that only restricts.
    pub fn revive(self, finding: Diagnostic, texts: &[String]) -> Diagnostic {
        let only_restricts = self.effect.restricts() && !self.is_exception && !self.withholds_allow;
        if only_restricts { finding.fix(self.edits(texts), true) } else { finding }
    }

    /// Offers a text that matches less than the present one, where that only takes from a grant.
    pub fn narrow(self, finding: Diagnostic, text: String) -> Diagnostic {
        if self.grants() { finding.fix(self.edits(&[text]), false) } else { finding }
    }

    fn edits(self, texts: &[String]) -> Vec<Edit> {
        let replacement = match self.owner {
            Some(_) => texts.iter().map(|text| kdl::quote(text)).collect::<Vec<_>>().join(" "),
            None => texts.iter().map(|text| serde_json::json!(text).to_string()).collect::<Vec<_>>().join(", "),
        };
        vec![Edit { span: self.span.clone(), replacement }]
    }
}

impl Native<'_> {
    /// What stands between the parentheses, as written.
    pub fn content(&self) -> Option<&str> {
        self.content
    }

    /// Advises `meant`, and offers it as a fix where it works and only restricts. A rule that still matches
    /// something stays, so once `meant` stands beside it there is nothing to report.
    pub fn suggest(&self, finding: Diagnostic, meant: &[String]) -> Option<Diagnostic> {
        let only_restricts = self.site.effect.restricts() && !self.site.is_exception;
        if only_restricts && self.kept.is_some() && meant.iter().all(|text| self.list.contains(text.as_str())) {
            return None;
        }
        Some(self.advise(finding, meant, if only_restricts { self.kept } else { None }))
    }

    /// The same, where `meant` matches all that this rule does, and so replaces it.
    pub fn suggest_wider(&self, finding: Diagnostic, meant: &[String]) -> Diagnostic {
        self.advise(finding, meant, self.kept.filter(|kept| *kept != self.text))
    }

    fn advise(&self, mut finding: Diagnostic, meant: &[String], kept: Option<&str>) -> Diagnostic {
        let mut faults = meant.iter().filter_map(|text| self.fault_in(text, kept));
        if let Some(fault) = faults.next() {
            finding.help.clone_from(&fault.help);
            finding.fix = if meant.len() == 1 { fault.fix.clone() } else { None };
            return finding;
        }
        let shown = |texts: &[String]| texts.iter().map(|text| format!("`{text}`")).collect::<Vec<_>>().join(" and ");
        let missing: Vec<String> = meant.iter().filter(|text| !self.list.contains(text.as_str())).cloned().collect();
        if missing.is_empty() {
            return finding.help(format!("remove it, since the list has {}", shown(meant)));
        }
        let finding = finding.help(format!("{} {}", if kept.is_some() { "add" } else { "write" }, shown(&missing)));
        let works = |text: &String| {
            let is_unsuitable = is_negation(text) || self.is_name_only && text.contains('(');
            !is_unsuitable && Rule::parse(text, self.site.effect).is_ok_and(|rule| rule.dead().is_none())
        };
        if !missing.iter().all(works) {
            return finding;
        }
        self.site.revive(finding, &kept.map(str::to_owned).into_iter().chain(missing).collect::<Vec<_>>())
    }

    /// The error that `text` would get in this rule's place.
    fn fault_in(&self, text: &str, kept: Option<&str>) -> Option<Diagnostic> {
        if self.repairs == MAX_REPAIRS {
            return None;
        }
        let parsed = Rule::parse(text, self.site.effect);
        let draft = Native {
            text,
            parsed,
            content: content_of(text),
            list: self.list.clone(),
            kept,
            repairs: self.repairs + 1,
            ..*self
        };
        super::error_in(&draft)
    }
}

/// The tool whose rules govern paths for `tool`: `Edit` for `Write`, `Read` for `Grep`.
pub fn path_tool(tool: &str) -> Option<&'static str> {
    tools::ruled_by(tool).filter(|governor| matches!(*governor, "Read" | "Edit"))
}
