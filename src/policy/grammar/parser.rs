//! Reads the pieces of an element, and reports each that is not as its form says.

use std::ops::RangeInclusive;
use std::str::FromStr;

use strum::VariantNames;

use super::part::Part;
use super::{gaps, texts};
use crate::client::Platform;
use crate::policy::Ignore;
use crate::policy::kdl::{Element, Literal, quote};
use crate::policy::merge::Layer;
use crate::source::{Code, Diagnostic, Edit, Span, Spanned, nearest};

pub struct Parser<'a> {
    pub part: Part,
    pub layer: Layer,
    /// What this file's regexes so far compile to.
    pub automata_bytes: usize,
    platform: Platform,
    /// The names of the elements around this one, less `platform` blocks.
    ancestors: Vec<Spanned<String>>,
    /// This element's head, if it is damaged. One finding there is enough.
    damage: Option<Span>,
    findings: &'a mut Vec<Diagnostic>,
}

/// The shape of one kind of element.
pub struct Form {
    /// A correct example, shown as the fix.
    pub usage: &'static str,
    pub arguments: RangeInclusive<usize>,
    /// Besides `ignore`, which every element takes.
    pub properties: &'static [&'static str],
    pub block: Block,
}

#[derive(PartialEq, Eq)]
pub enum Block {
    Never,
    Optional,
    Required,
}

pub const PLATFORM: Form =
    Form { usage: r#"platform "windows" { … }"#, arguments: 1..=usize::MAX, properties: &[], block: Block::Required };

impl<'a> Parser<'a> {
    pub fn new(file: usize, platform: Platform, findings: &'a mut Vec<Diagnostic>) -> Self {
        let layer = Layer { file, is_platform_specific: false };
        Self {
            part: Part::default(),
            layer,
            automata_bytes: 0,
            platform,
            ancestors: Vec::new(),
            damage: None,
            findings,
        }
    }

    /// Visits the elements that apply on this platform, looking into `platform` blocks.
    pub fn each<'e>(&mut self, elements: &'e [Element], visit: &mut dyn FnMut(&mut Self, &'e Element)) {
        for element in elements {
            let outer_damage = std::mem::replace(&mut self.damage, element.damage.clone());
            self.element(element, visit);
            self.damage = outer_damage;
        }
    }

    fn element<'e>(&mut self, element: &'e Element, visit: &mut dyn FnMut(&mut Self, &'e Element)) {
        if element.damage.is_none() {
            self.part.texts.extend(texts::of(&self.ancestors, element));
        } else {
            self.part.ignores.extend(gaps::around(&self.ancestors, element));
            self.part.damaged.push(self.ancestors.first().unwrap_or(&element.name).value.clone());
            // What is left of a head is a guess, but the block under it is still worth checking.
            if element.children.is_none() {
                return;
            }
        }
        self.read_ignores(element);
        // Among settings, a bare key may be called `platform` too.
        if element.name.value != "platform" || element.children.is_none() || element.arguments.is_empty() {
            return visit(self, element);
        }
        self.expect(element, &PLATFORM);
        let named: Vec<Platform> =
            self.texts(element).iter().filter_map(|name| self.choose(name, "a platform")).collect();
        let applies = named.contains(&self.platform);
        let all = Platform::SYSTEMS.into_iter().chain([Platform::Console]);
        self.part.unlike.extend(all.filter(|other| named.contains(other) != applies));
        if applies {
            let outer = std::mem::replace(&mut self.layer.is_platform_specific, true);
            self.each(element.children.as_deref().unwrap_or_default(), visit);
            self.layer.is_platform_specific = outer;
        }
    }

    pub fn each_child<'e>(&mut self, element: &'e Element, visit: &mut dyn FnMut(&mut Self, &'e Element)) {
        self.ancestors.push(element.name.clone());
        self.each(element.children.as_deref().unwrap_or_default(), visit);
        self.ancestors.pop();
    }

    pub fn expect(&mut self, element: &Element, form: &Form) {
        let name = &element.name;
        let usage = format!("write it like this: {}", form.usage);
        if element.arguments.len() < *form.arguments.start() {
            self.error(&name.span, format!("`{}` needs a value", name.value), &usage);
        }
        if let Some(extra) = element.arguments.get(*form.arguments.end()) {
            self.error(&extra.node.span, format!("`{}` does not take this value", name.value), &usage);
        }
        match (&form.block, &element.children) {
            (Block::Never, Some(_)) => self.error(&name.span, format!("`{}` takes no block", name.value), &usage),
            (Block::Required, None) => {
                self.error(&name.span, format!("`{}` needs a block, with its `{{` on this line", name.value), &usage)
            }
            _ => {}
        }
        let is_known = |key: &str| key == "ignore" || form.properties.contains(&key);
        for (key, _) in element.properties.iter().filter(|(key, _)| !is_known(key)) {
            let help = nearest(key, form.properties.iter().copied())
                .map_or(usage.clone(), |near| format!("did you mean `{near}`?"));
            self.error(&key.span, format!("`{}` has no property `{}`", name.value, key.value), &help);
        }
    }

    /// The arguments, which are text.
    pub fn texts(&mut self, element: &Element) -> Vec<Spanned<String>> {
        element.arguments.iter().filter_map(|argument| self.as_text(argument)).collect()
    }

    /// The arguments, which are quoted text that is not empty.
    pub fn patterns(&mut self, element: &Element) -> Vec<Spanned<String>> {
        for Literal { node, .. } in element.arguments.iter().filter(|argument| argument.is_bare) {
            let quoted = quote(node.span.text());
            let message = "a pattern needs quotes: without them, each word is a separate pattern";
            let help = format!("write {quoted}, with all of one pattern's words inside the quotes");
            let mut finding = Diagnostic::syntax(node.span.clone(), message, help);
            if element.arguments.len() == 1 {
                finding = finding.fix(vec![Edit { span: node.span.clone(), replacement: quoted }], false);
            }
            self.report(finding);
        }
        let mut patterns = self.texts(element);
        for empty in patterns.extract_if(.., |pattern| pattern.trim().is_empty() && element.name.value != "native") {
            let help = "remove it, or say what it should match";
            self.error(&empty.span, "this pattern is empty, so it matches nothing", help);
        }
        patterns
    }

    pub fn property<'e>(&mut self, element: &'e Element, name: &str) -> Option<&'e Literal> {
        let mut given = element.properties.iter().filter(|(key, _)| key.value == name);
        let (first_key, first) = given.next()?;
        let Some((key, last)) = given.next_back() else { return Some(first) };
        let message = format!("`{name}` is given twice, and only the last counts");
        let finding = Diagnostic::new(Code::DuplicateKey, key.span.clone(), message);
        self.report(finding.related(first_key.span.clone(), "first given here").help("remove one of them"));
        Some(last)
    }

    pub fn text(&mut self, element: &Element, name: &str) -> Option<Spanned<String>> {
        self.property(element, name).and_then(|literal| self.as_text(literal))
    }

    /// A property that lists words, with spaces or commas between them.
    pub fn words(&mut self, element: &Element, name: &str) -> Vec<String> {
        let list = self.text(element, name).map(|list| list.value).unwrap_or_default();
        list.split([' ', ',']).filter(|word| !word.is_empty()).map(String::from).collect()
    }

    pub fn required_text(&mut self, element: &Element, name: &str, form: &Form) -> Option<Spanned<String>> {
        if !element.properties.iter().any(|(key, value)| key.value == name && value.node.as_str() != Some("")) {
            let message = format!("`{}` needs `{name}=`", element.name.value);
            return self.reject(&element.name.span, message, &format!("write it like this: {}", form.usage));
        }
        self.text(element, name)
    }

    pub fn flag(&mut self, element: &Element, name: &str) -> Option<Spanned<bool>> {
        self.property(element, name).and_then(|literal| self.as_flag(literal))
    }

    pub fn is_final(&mut self, element: &Element) -> bool {
        let is_final = self.flag(element, "final").is_some_and(|flag| flag.value);
        self.part.has_finals |= is_final;
        is_final
    }

    pub fn choice<T: FromStr + VariantNames>(&mut self, element: &Element, name: &str) -> Option<Spanned<T>> {
        let text = self.text(element, name)?;
        let chosen = self.choose(&text, &format!("a value of `{name}`"))?;
        Some(text.span.wrap(chosen))
    }

    pub fn as_flag(&mut self, literal: &Literal) -> Option<Spanned<bool>> {
        let Literal { node, .. } = literal;
        let flag = node.as_bool().map(|flag| node.span.clone().wrap(flag));
        flag.or_else(|| {
            self.reject(&node.span, "expected `#true` or `#false`", "write it with the `#` and without quotes")
        })
    }

    /// Accepts the findings of the lints in `names`, which spaces or commas separate.
    pub fn accept(&mut self, names: &Spanned<String>, within: Option<&Span>) {
        for name in names.split([' ', ',']).filter(|name| !name.is_empty()) {
            match name.parse::<Code>() {
                Ok(code) if code.is_ignorable() => self.part.ignores.push(Ignore { code, within: within.cloned() }),
                Ok(_) => {
                    let help = "a policy with such a finding has no meaning, so repair it";
                    self.error(&names.span, format!("`{name}` cannot be ignored"), help);
                }
                Err(_) => {
                    let near = nearest(name, Code::VARIANTS.iter().copied());
                    let help =
                        near.map_or("`pepc lints` lists them".into(), |near| format!("did you mean \"{near}\"?"));
                    self.error(&names.span, format!("there is no lint `{name}`"), &help);
                }
            }
        }
    }

    pub fn unknown(&mut self, name: &Spanned<String>, place: &str, known: &[&str]) {
        let help = match nearest(name, known.iter().copied()) {
            Some(near) if near != name.value => format!("did you mean `{near}`?"),
            _ => format!("what can stand here: {}", known.join(", ")),
        };
        self.error(&name.span, format!("`{}` has no meaning {place}", name.value), &help);
    }

    pub fn error(&mut self, span: &Span, message: impl Into<String>, help: &str) {
        self.report(Diagnostic::syntax(span.clone(), message, help));
    }

    /// [`Self::error`], where a value was wanted.
    pub fn reject<T>(&mut self, span: &Span, message: impl Into<String>, help: &str) -> Option<T> {
        self.error(span, message, help);
        None
    }

    pub fn report(&mut self, finding: Diagnostic) {
        if !self.damage.as_ref().is_some_and(|head| head.contains(&finding.span)) {
            self.findings.push(finding);
        }
    }

    fn as_text(&mut self, Literal { node, .. }: &Literal) -> Option<Spanned<String>> {
        let help = || format!("put it in quotes: {}", quote(node.span.text()));
        node.text().or_else(|| self.reject(&node.span, "expected text", &help()))
    }

    fn choose<T: FromStr + VariantNames>(&mut self, text: &Spanned<String>, what: &str) -> Option<T> {
        text.to_lowercase().parse().ok().or_else(|| {
            let help = format!("write one of: {}", T::VARIANTS.join(", "));
            self.reject(&text.span, format!("`{}` is not {what}", text.value), &help)
        })
    }

    fn read_ignores(&mut self, element: &Element) {
        for (_, literal) in element.properties.iter().filter(|(key, _)| key.value == "ignore") {
            if let Some(names) = self.as_text(literal) {
                self.accept(&names, Some(&element.span));
            }
        }
    }
}
