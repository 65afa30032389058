//! Lines that get past a policy, and so can carry a command, a path or a host to its other rules.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::analysis::calls::quoted;
use crate::analysis::clause::Clause;
use crate::analysis::rule_index::RuleIndex;
use crate::client::{CallContext, ToolCall, Verdict};
use crate::decide::effective_policy::EffectivePolicy;
use crate::shell::programs::{self, Role};
use crate::shell::{self, Access, Dialect};
use crate::table::Fallback;

/// How many of a policy's grants are kept for each use.
const MAX_CARRIERS: usize = 3;
/// How many are tried with a path or a URL.
const MAX_HEADS: usize = 60;
/// A program and a file that no rule is likely to name.
const PROBE: &str = "qzq";
/// Stand in a template for some text, and for the same as one word.
pub const TEXT: &str = "{}";
const WORD: &str = "{word}";

/// Each is a template, with a place for what it carries.
pub struct Carriers {
    pub runners: Vec<String>,
    pub readers: Vec<String>,
    pub editors: Vec<String>,
    pub fetchers: Vec<String>,
    /// Commands that the client allows.
    pub allowed: Vec<String>,
    pub has_default: bool,
}

impl Carriers {
    pub fn of(policy: &EffectivePolicy, index: &RuleIndex, has: &dyn Fn(usize) -> bool) -> Self {
        let context = CallContext::example();
        let verdict = |line: &str| policy.judge(&ToolCall::run(line), &context).verdict;
        let is_grant = |(at, clause): &(usize, &Clause)| !clause.effect.restricts() && has(*at);
        let granted: Vec<String> =
            index.clauses.iter().enumerate().filter(is_grant).filter_map(|(_, it)| it.command()).collect();
        let heads = || granted.iter().filter_map(|pattern| pattern.strip_suffix(" *")).filter(|it| !it.contains('*'));
        let passing = |usual: &[&str], own: &[String], does_it: &dyn Fn(&shell::Analysis) -> bool| {
            let works = |template: &String| {
                let line = filled(template, PROBE);
                let analysis = shell::analyse(&line, Dialect::Bash, context.cwd, policy.wrappers());
                analysis.is_ok_and(|it| does_it(&it)) && verdict(&line) > Verdict::Ask
            };
            let usual = usual.iter().map(|&it| it.to_owned()).filter(works);
            usual.chain(own.iter().filter(|it| works(it)).take(MAX_CARRIERS).cloned()).collect()
        };
        let touches = |access| {
            move |it: &shell::Analysis| {
                it.accesses.iter().any(|touch| touch.access == access && touch.path.ends_with(PROBE))
            }
        };
        let wrapped: Vec<String> = policy.wrappers().iter().map(|wrapper| format!("{wrapper} {TEXT}")).collect();
        // Of thousands of grants, the first few programs are enough.
        let mut programs = FxHashSet::default();
        let varied: Vec<&str> = heads()
            .filter(|head| programs.insert(head.split(' ').take(2).collect::<Vec<_>>()))
            .take(MAX_HEADS)
            .collect();
        let with_operand: Vec<String> = varied.iter().map(|head| format!("{head} {TEXT}")).collect();
        let with_url: Vec<String> = varied.iter().map(|head| format!("{head} https://{TEXT}/")).collect();
        let allowed = granted.iter().map(|pattern| pattern.trim_end_matches(" *").replace('*', "example"));
        Self {
            has_default: policy.enforcing_hook().is_some_and(|table| table.default != Fallback::Client),
            runners: passing(
                &[&["bash -c {word}"], &wrapped.iter().map(String::as_str).collect::<Vec<_>>()[..]].concat(),
                &heads().flat_map(ways_to_run).collect::<Vec<_>>(),
                &|it| it.commands.iter().any(|command| matches!(&command.words[..], [word] if word == PROBE)),
            ),
            readers: passing(&["cat {}", "base64 {}", "grep -r text {}"], &with_operand, &touches(Access::Read)),
            editors: passing(&["echo text > {}", "shred {}", "rm -r {}"], &with_operand, &touches(Access::Edit)),
            fetchers: passing(&["curl https://{}/"], &with_url, &|it| !it.hosts.is_empty()),
            allowed: allowed
                .take(MAX_CARRIERS * MAX_CARRIERS)
                .filter(|it| verdict(it) == Verdict::Allow)
                .take(1)
                .collect(),
        }
    }
}

/// The lines that start with `head` and may run a command, as the program table has it.
fn ways_to_run(head: &str) -> Vec<String> {
    /// For each program or subcommand, what may stand between it and a command. Those whose job it is come first.
    static JOINTS: LazyLock<Vec<(String, Vec<String>)>> = LazyLock::new(|| {
        let mut entries: Vec<_> = programs::all().collect();
        entries.sort_by_cached_key(|(name, entry)| (entry.ways_to_run_anything().is_empty(), *name));
        let joints = entries.into_iter().map(|(name, entry)| {
            let options = entry.options.iter().filter(|(_, role)| matches!(role, Some(Role::Code | Role::Command)));
            let mut joints = entry.ways_to_run_anything();
            joints.extend(options.map(|(option, _)| (*option).to_owned()));
            (name.replace('/', " "), joints)
        });
        joints.filter(|(_, joints)| !joints.is_empty()).collect()
    });
    let starts_with =
        |words: &str, start: &str| words.strip_prefix(start).is_some_and(|it| it.is_empty() || it.starts_with(' '));
    let mut ways = Vec::new();
    for (name, joints) in JOINTS.iter().filter(|(name, _)| starts_with(name, head) || starts_with(head, name)) {
        let start = if name.len() > head.len() { name } else { head };
        let lines = joints.iter().flat_map(|joint| [TEXT, WORD].map(|place| format!("{start} {joint} {place}")));
        ways.extend(lines.map(|line| line.replace("  ", " ")));
    }
    ways
}

pub fn filled(template: &str, text: &str) -> String {
    if template.contains(WORD) { template.replace(WORD, &quoted(text)) } else { template.replace(TEXT, text) }
}
