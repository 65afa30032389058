//! `allow`, `pass`, `ask` and `deny`, with their targets and conditions.

use super::parser::{Block, Form, Parser};
use super::{conditions, regex};
use crate::client::Effect;
use crate::policy::Rule;
use crate::policy::kdl::Element;
use crate::source::Spanned;
use crate::table::{Condition, Mode, Target};

/// Each target is weighed against each exception.
const MAX_CARVINGS: usize = 100_000;

const TARGETS: &[&str] =
    &["run", "read", "edit", "remove", "fetch", "mcp", "tool", "native", "field", "except", "when", "unless"];

pub const RULE: Form = Form {
    usage: r#"deny "id" reason="…" { run "git push *" }"#,
    arguments: 0..=1,
    properties: &["reason", "mode", "final", "powershell", "owner", "control"],
    block: Block::Optional,
};
pub const TARGET: Form =
    Form { usage: r#"read "~/.ssh/**" ".env""#, arguments: 1..=usize::MAX, properties: &[], block: Block::Never };
pub const RUN: Form = Form { usage: r#"run "git push *" { with "--force" "-f" }"#, block: Block::Optional, ..TARGET };
pub const MCP: Form = Form { usage: r#"mcp "github" "get_*" "list_*""#, ..TARGET };
pub const WITH: Form = Form { usage: r#"with "--force" "-f""#, ..TARGET };
pub const EXCEPT: Form =
    Form { usage: r#"except { read ".env.example" }"#, arguments: 0..=0, properties: &[], block: Block::Required };
pub const FIELD: Form = Form {
    usage: r#"field "prompt" regex="AKIA[0-9A-Z]{16}""#,
    arguments: 1..=1,
    properties: &["regex"],
    block: Block::Never,
};

/// What the block being read may hold.
#[derive(Clone, Copy)]
pub struct Context {
    pub takes_conditions: bool,
    pub takes_fields: bool,
}

#[derive(Default)]
pub struct Targets {
    pub targets: Vec<Spanned<Target>>,
    pub except: Vec<Spanned<Target>>,
    pub when: Vec<Spanned<Condition>>,
    pub unless: Vec<Spanned<Condition>>,
}

/// A block with no id and no `except` is one rule for each target, so that each is reported alone.
pub fn read(parser: &mut Parser<'_>, element: &Element, effect: Effect, event: Option<&str>) -> Vec<Rule> {
    parser.expect(element, &RULE);
    let id = parser.texts(element).into_iter().next();
    let mode = parser.choice::<Mode>(element, "mode");
    if !effect.restricts()
        && let Some(mode) = &mode
    {
        parser.error(&mode.span, format!("`{effect}` cannot be monitored"), "only deny, ask and `pep` take a mode");
    }
    let Targets { targets, except, when, unless } =
        targets(parser, element, Context { takes_conditions: effect.restricts(), takes_fields: event.is_some() });
    let names_targets = names_targets(element);
    if event.is_none() && !names_targets {
        if let Some(exception) = except.first() {
            let help = "say what the exceptions are carved out of";
            parser.error(&exception.span, "this rule has exceptions but no target", help);
        } else {
            let help =
                format!("give it a block of targets, with the `{{` on this line: {effect} {{ run \"git push *\" }}");
            parser.error(&element.name.span, format!("this `{effect}` has no target, so it matches nothing"), &help);
        }
    }
    let head_end = id.as_ref().map_or(element.name.span.end, |id| id.span.end);
    let mut rule = Rule {
        reason: parser.text(element, "reason").map(|reason| reason.value),
        mode: mode.map(|mode| mode.value).unwrap_or_default(),
        is_final: parser.is_final(element),
        has_twins: parser.flag(element, "powershell").is_none_or(|flag| flag.value),
        owner: parser.text(element, "owner").map(|owner| owner.value),
        controls: parser.words(element, "control"),
        except,
        when,
        unless,
        ..Rule::unnamed(effect, Vec::new(), element.span.source.span(element.name.span.start..head_end))
    };
    // Under an event, only a rule written with no targets means all of them; one whose targets are
    // all for other platforms means none.
    if targets.is_empty() && (event.is_none() || names_targets) {
        return Vec::new();
    }
    let with = |rule: &Rule, targets: Vec<Spanned<Target>>| Rule {
        id: rule.describe(&targets, event),
        targets,
        ..rule.clone()
    };
    match id {
        Some(id) => {
            if id.trim().is_empty() {
                parser.error(&id.span, "a rule's id cannot be empty", "name it, or leave the id out");
            }
            (rule.id, rule.is_named, rule.targets) = (id.value, true, targets);
            vec![rule]
        }
        None if rule.except.is_empty() && !targets.is_empty() => {
            targets.into_iter().map(|target| with(&rule, vec![target])).collect()
        }
        None => vec![with(&rule, targets)],
    }
}

/// On any platform.
fn names_targets(block: &Element) -> bool {
    block.children.iter().flatten().any(|child| match child.name.as_str() {
        "except" | "when" | "unless" => false,
        "platform" => names_targets(child),
        _ => true,
    })
}

pub fn targets(parser: &mut Parser<'_>, block: &Element, context: Context) -> Targets {
    let mut found = Targets::default();
    parser.each_child(block, &mut |parser, element| {
        match element.name.as_str() {
            "when" => conditions::read(parser, element, &mut found.when),
            "unless" => conditions::read(parser, element, &mut found.unless),
            "except" => {
                parser.expect(element, &EXCEPT);
                parser.each_child(element, &mut |parser, child| found.except.extend(target(parser, child, context)));
            }
            _ => return found.targets.extend(target(parser, element, context)),
        }
        require_conditions(parser, element, context);
    });
    if found.targets.len() * found.except.len() > MAX_CARVINGS {
        let message = format!("the targets times the exceptions come to more than the limit of {MAX_CARVINGS}");
        parser.error(&block.name.span, message, "split the rule, and give each piece only its own exceptions");
        return Targets::default();
    }
    found
}

pub fn target(parser: &mut Parser<'_>, element: &Element, context: Context) -> Vec<Spanned<Target>> {
    let make: fn(String) -> Target = match element.name.as_str() {
        "run" => return run(parser, element, context),
        "mcp" => return mcp(parser, element),
        "field" => return field(parser, element, context).into_iter().collect(),
        "read" => Target::Read,
        "edit" => Target::Edit,
        "remove" if !context.takes_conditions => {
            let help =
                r#"grant a program, as in run "rm *", and put what it may remove in the `except` of a deny or an ask"#;
            parser.error(&element.name.span, "only deny and ask take `remove`: no native rule can grant it", help);
            return Vec::new();
        }
        "remove" => Target::Remove,
        "fetch" => Target::Fetch,
        "tool" => Target::Tool,
        "native" => Target::Native,
        "with" => {
            let help = format!("write it like this: {}", RUN.usage);
            parser.error(&element.name.span, "`with` belongs inside a `run`", &help);
            return Vec::new();
        }
        "except" | "when" | "unless" => {
            misplaced(parser, element, "an `except`");
            return Vec::new();
        }
        _ => {
            parser.unknown(&element.name, "as a target", TARGETS);
            return Vec::new();
        }
    };
    parser.expect(element, &TARGET);
    if matches!(element.name.as_str(), "read" | "edit" | "remove") {
        for path in &element.arguments {
            if let Some(letter) = path.escape_among(&['b', 'f', 'n', 'r', 't']) {
                let message = format!("KDL reads `\\{letter}` as a control character, so this path matches nothing");
                parser.error(&path.node.span, message, "use forward slashes, on Windows too");
            }
        }
    }
    parser.patterns(element).into_iter().map(|pattern| pattern.span.wrap(make(pattern.value))).collect()
}

fn run(parser: &mut Parser<'_>, element: &Element, context: Context) -> Vec<Spanned<Target>> {
    parser.expect(element, &RUN);
    let mut with: Vec<Vec<String>> = Vec::new();
    parser.each_child(element, &mut |parser, condition| match condition.name.as_str() {
        "with" => {
            parser.expect(condition, &WITH);
            require_conditions(parser, condition, context);
            with.push(parser.patterns(condition).into_iter().map(|argument| argument.value).collect());
        }
        "except" | "when" | "unless" => misplaced(parser, condition, "a `run`"),
        _ => parser.unknown(&condition.name, "inside `run`", &["with"]),
    });
    if !context.takes_conditions {
        with.clear();
    }
    let make = |pattern| Target::Run { pattern, with: with.clone() };
    parser.patterns(element).into_iter().map(|pattern| pattern.span.wrap(make(pattern.value))).collect()
}

fn mcp(parser: &mut Parser<'_>, element: &Element) -> Vec<Spanned<Target>> {
    parser.expect(element, &MCP);
    let names = parser.patterns(element);
    let Some((server, tools)) = names.split_first() else { return Vec::new() };
    let make = |tool: &str| Target::Mcp { server: server.value.clone(), tool: tool.to_owned() };
    match tools {
        [] => vec![server.span.clone().wrap(make("*"))],
        _ => tools.iter().map(|tool| tool.span.clone().wrap(make(tool))).collect(),
    }
}

fn field(parser: &mut Parser<'_>, element: &Element, context: Context) -> Option<Spanned<Target>> {
    if !context.takes_fields {
        let help = r#"put the rule under its event: on "UserPromptSubmit" { deny { field … } }"#;
        return parser.reject(
            &element.name.span,
            "`field` matches a field of an event, and this rule names none",
            help,
        );
    }
    parser.expect(element, &FIELD);
    let (name, regex) = (parser.texts(element).into_iter().next()?, regex::read(parser, element, &FIELD)?);
    Some(name.span.wrap(Target::Field { name: name.value, regex: regex.value }))
}

fn misplaced(parser: &mut Parser<'_>, block: &Element, parent: &str) {
    let message = format!("`{}` does not go inside {parent}", block.name.value);
    parser.error(&block.name.span, message, "move it out, beside the rule's targets");
}

fn require_conditions(parser: &mut Parser<'_>, condition: &Element, context: Context) {
    if !context.takes_conditions {
        let message = format!(
            "only deny and ask take `{}`: a grant is a native rule, which has no conditions",
            condition.name.value
        );
        parser.error(&condition.name.span, message, "grant the whole pattern, and add a deny or an ask for the rest");
    }
}
