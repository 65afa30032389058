//! The rules under review, whether a JSON list or a policy holds them, and edits to them.

use crate::client::rules::{Invalid, Rule, Spelling};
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
    /// A `tool` target, which takes no content.
    is_name_only: bool,
}

pub fn natives<'s, 'a>(subject: &'s Subject<'a>) -> &'s [Native<'a>] {
    subject.natives.get_or_init(|| parse_natives(subject))
}

fn parse_natives<'a>(subject: &Subject<'a>) -> Vec<Native<'a>> {
    let native = |site: Site<'a>, text, is_name_only| Native {
        site,
        text,
        parsed: Rule::parse(text, site.effect),
        is_name_only,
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
                if pattern::command::validate(&meant).is_ok() { site.revive(finding, &[meant]) } else { finding }
            }
            _ => finding,
        })
    };
    targets(subject).filter_map(finding).collect()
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
        Spelling::of(self.text).ok()?.content
    }

    /// Advises `meant`, and offers it as a fix where the rule then works and only restricts.
    pub fn suggest(&self, finding: Diagnostic, meant: &[String]) -> Diagnostic {
        let shown: Vec<String> = meant.iter().map(|text| format!("`{text}`")).collect();
        let finding = finding.help(format!("write {}", shown.join(" and ")));
        let works = |text: &String| {
            let is_unsuitable = text.contains("(!") || self.is_name_only && text.contains('(');
            !is_unsuitable && Rule::parse(text, self.site.effect).is_ok_and(|rule| rule.dead().is_none())
        };
        if meant.iter().all(works) { self.site.revive(finding, meant) } else { finding }
    }
}

/// The tool whose rules govern paths for `tool`: `Edit` for `Write`, `Read` for `Grep`.
pub fn path_tool(tool: &str) -> Option<&'static str> {
    tools::ruled_by(tool).filter(|governor| matches!(*governor, "Read" | "Edit"))
}
