use rustc_hash::FxHashSet;

use super::texts::{Text, TextKind, texts};
use crate::client::rules::Spelling;
use crate::lint::{Example, Lint, Subject};
use crate::policy::kdl;
use crate::source::{Code, Diagnostic, Edit, Span};

pub const LINT: Lint = Lint {
    code: Code::ConfusableText,
    summary: "An invisible or look-alike character",
    explanation: "\
`git push –force` has a long dash, so the rule looks right and matches nothing. Text pasted from a
chat often carries such dashes, curly quotes or no-break spaces. Invisible characters and look-alike
letters can also hide a change from its reviewer.

Accents, other scripts and emoji are fine. So is typography in text meant for people. A file may
really have such a name, so `--fix` adds the plain spelling to a deny or an ask and keeps yours.",
    bad: Example::Json(r#"{ "permissions": { "deny": ["Bash(git push –force *)"] } }"#),
    good: Example::Json(r#"{ "permissions": { "deny": ["Bash(git push --force *)"] } }"#),
    check,
};

/// A character that is not what it seems.
struct Impostor {
    character: char,
    /// What a reader takes it for; `None` if it cannot be seen.
    looks_like: Option<char>,
}

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let is_plain = |text: &&Text<'_>| text.value.bytes().all(|b| matches!(b, b' '..=b'~' | b'\n' | b'\t'));
    let texts = texts(subject);
    let restrictions = texts.iter().filter(|text| text.kind == TextKind::Restriction);
    let restrictions: FxHashSet<(&str, &str)> = restrictions.map(|text| (text.key, text.value)).collect();
    let mut findings = Vec::new();
    for text in texts.iter().filter(|text| !is_plain(text)) {
        let Some(impostor) = impostor(text.value, text.kind) else { continue };
        let finding = report(text, &impostor);
        match plain_spelling(text) {
            None => findings.push(finding),
            // The two together hold whichever was meant.
            Some(plain) if restrictions.contains(&(text.key, &plain)) && may_match(text) => {}
            Some(plain) => findings.push(finding.fix(vec![repair(subject, text, &plain)], true)),
        }
    }
    findings
}

fn report(text: &Text<'_>, impostor: &Impostor) -> Diagnostic {
    let code = format!("U+{:04X}", u32::from(impostor.character));
    let effect = match text.kind {
        TextKind::Restriction | TextKind::Exact | TextKind::Command => {
            "this text does not match or mean what it seems to"
        }
        TextKind::Prose | TextKind::Comment => "this text says something else than a reviewer sees",
    };
    let (fault, help) = match impostor.looks_like {
        None => (format!("`{code}` is invisible"), "remove it".into()),
        Some(' ') => (format!("`{code}` only looks like a space"), "type a plain space".into()),
        Some('-') => (format!("`{code}` only looks like `-`"), "type the `-` or `--` that it stands for".into()),
        Some(plain) => (format!("`{code}` only looks like `{plain}`"), format!("type a plain `{plain}`")),
    };
    let place = place_of(&text.span, impostor.character);
    Diagnostic::new(LINT.code, place, format!("{fault}, so {effect}")).label(code).help(help)
}

/// A deny or an ask as it looks, where that is certain.
fn plain_spelling(text: &Text<'_>) -> Option<String> {
    let mut plain = text.value.to_owned();
    while let Some(Impostor { character, looks_like }) = impostor(&plain, text.kind) {
        // A long dash may stand for one hyphen or two, and a straight quote changes how a line is split.
        if text.kind != TextKind::Restriction || looks_like.is_some_and(|it| it != ' ' && !it.is_ascii_alphanumeric()) {
            return None;
        }
        plain = plain.replace(character, &String::from_iter(looks_like));
    }
    Some(plain)
}

/// A file or a folder may really have such a name. A native rule that does not parse matches nothing.
fn may_match(text: &Text<'_>) -> bool {
    text.key.is_empty() || Spelling::of(text.value).is_ok_and(|rule| rule.tool.is_ascii())
}

/// Adds the plain spelling, and keeps the written one if that may be at work.
fn repair(subject: &Subject<'_>, text: &Text<'_>, plain: &str) -> Edit {
    let Span { source, start, end } = &text.span;
    let quoted = if subject.policy.is_some() { kdl::quote(plain) } else { serde_json::Value::from(plain).to_string() };
    if !may_match(text) {
        return Edit { span: text.span.clone(), replacement: quoted };
    }
    let before = &source.text[..*start];
    let separator = match before[before.trim_end().len()..].rsplit_once('\n') {
        _ if subject.policy.is_some() => " ".into(),
        Some((_, indent)) => format!(",\n{indent}"),
        None => ", ".into(),
    };
    Edit { span: source.span(*end..*end), replacement: separator + &quoted }
}

/// Where `character` is first written in `span`: as itself, or as a JSON or KDL escape.
fn place_of(span: &Span, character: char) -> Span {
    let number = u32::from(character);
    let spellings = [
        character.to_string(),
        format!("\\u{number:04x}"),
        format!("\\u{{{number:x}}}"),
        format!("\\u{{{number:04x}}}"),
    ];
    let written = span.text().to_ascii_lowercase();
    let first =
        spellings.iter().filter_map(|spelling| Some((span.start + written.find(spelling)?, spelling.len()))).min();
    first.map_or(span.clone(), |(start, length)| span.source.span(start..start + length))
}

fn impostor(text: &str, kind: TextKind) -> Option<Impostor> {
    let characters: Vec<char> = std::iter::once(' ').chain(text.chars()).chain([' ']).collect();
    let mark = characters.windows(3).find_map(|three| mark(three[0], three[1], three[2], kind));
    mark.or_else(|| foreign_letter(text, kind))
}

/// Judges a character that is no letter by its neighbours.
fn mark(before: char, character: char, after: char, kind: TextKind) -> Option<Impostor> {
    let is_exact = matches!(kind, TextKind::Restriction | TextKind::Exact);
    let amid_ascii = before.is_ascii() && after.is_ascii();
    let is_read_by_a_program = is_exact || (kind == TextKind::Command && amid_ascii);
    let starts_an_option = before == ' ' && (after.is_ascii_alphanumeric() || after == '-');
    let looks_like = match character {
        '\n' | '\t' | ' '..='~' => return None,
        '\r' if after == '\n' => return None,
        '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2064}' | '\u{feff}' => None,
        // Emoji and some scripts need these, beside their own characters.
        '\u{ad}'
        | '\u{34f}'
        | '\u{61c}'
        | '\u{115f}'
        | '\u{1160}'
        | '\u{180e}'
        | '\u{200c}'..='\u{200f}'
        | '\u{2066}'..='\u{2069}'
        | '\u{3164}'
        | '\u{fe00}'..='\u{fe0f}'
        | '\u{ffa0}'
        | '\u{e0000}'..='\u{e01ef}'
            if before.is_ascii()
                && after != '\u{20e3}'
                && (after.is_ascii() || is_exact || character >= '\u{e0000}') =>
        {
            None
        }
        // These are how Japanese spaces its words, and how a range of numbers is typeset.
        '\u{3000}' if !amid_ascii => return None,
        '\u{2013}' if before.is_ascii_digit() && after.is_ascii_digit() => return None,
        // A command may colour what it prints.
        _ if character.is_control() && !(character == '\u{1b}' && kind == TextKind::Command) => None,
        _ if character.is_whitespace() && is_read_by_a_program => Some(' '),
        '\u{2010}'..='\u{2015}' | '\u{2212}'
            if is_read_by_a_program && (starts_an_option || (is_exact && after != ' ')) =>
        {
            Some('-')
        }
        '‘' | '’' if is_exact && !(before.is_alphabetic() && after.is_alphabetic()) => Some('\''),
        '“' | '”' if is_exact => Some('"'),
        '\u{2044}' | '\u{2215}' if is_exact => Some('/'),
        '\u{2217}' if is_exact => Some('*'),
        '\u{ff01}'..='\u{ff5e}' if is_exact && (before.is_ascii() || after == ' ') && after.is_ascii() => {
            narrow(character)
        }
        _ => return None,
    };
    Some(Impostor { character, looks_like })
}

/// A letter from another alphabet, in a word that otherwise reads as ASCII.
fn foreign_letter(text: &str, kind: TextKind) -> Option<Impostor> {
    let reads_as_ascii =
        |text: &str| text.chars().all(|c| c.is_ascii() || !c.is_alphabetic() || latin_twin(c).is_some());
    let is_all_disguise = matches!(kind, TextKind::Restriction | TextKind::Exact) && reads_as_ascii(text);
    let mut words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_ascii());
    let word = words.find(|word| {
        reads_as_ascii(word)
            && word.chars().any(|c| latin_twin(c).is_some())
            && (word.contains(|c: char| c.is_ascii_alphabetic()) || (is_all_disguise && word.chars().count() > 1))
    })?;
    word.chars().find_map(|character| Some(Impostor { character, looks_like: Some(latin_twin(character)?) }))
}

/// The ASCII letter that a letter of another script looks like. Latin letters such as `ı` are themselves.
fn latin_twin(letter: char) -> Option<char> {
    if letter < '\u{370}' || !letter.is_alphabetic() {
        return None;
    }
    let skeleton: Vec<char> = unicode_security::skeleton(letter.encode_utf8(&mut [0; 4])).collect();
    match skeleton[..] {
        _ if narrow(letter).is_some() => narrow(letter),
        ['l'] if letter.is_uppercase() => Some('I'),
        [twin] if twin.is_ascii_alphabetic() => Some(twin),
        _ => None,
    }
}

/// The ASCII form of a full-width character.
fn narrow(character: char) -> Option<char> {
    const OFFSET: u32 = '\u{ff01}' as u32 - '!' as u32;
    char::from_u32(u32::from(character).checked_sub(OFFSET)?).filter(char::is_ascii_graphic)
}
