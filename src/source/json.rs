//! Settings JSON, read as strictly as the client reads it.

use std::ops::Range;
use std::sync::Arc;

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{
    CollectOptions, CommentCollectionStrategy, ParseOptions, ParseStringErrorKind, Scanner, ScannerOptions, ast,
};

use super::{Code, Diagnostic, Edit, Encoding, Member, Node, Source, Value};

/// The deepest nesting that is read. No setting of the client comes near it.
pub const MAX_DEPTH: usize = 100;

/// The most values, keys, commas and comments that are read: a list of 125,000 rules.
pub const MAX_TOKENS: usize = 250_000;

const REFUSED: &str = "the client will not start with such a managed file, and skips such a project or user file";

/// Comments and trailing commas are read past, so that one run can report everything else too.
const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The tree where one can be had (comments and trailing commas are reported, then read past), and
/// every `syntax` finding.
pub fn parse(source: &Arc<Source>) -> (Option<Node>, Vec<Diagnostic>) {
    let mut findings = Vec::new();
    if source.encoding == Encoding::Utf16Be {
        findings.push(refusal(source, 0..0, "this file is big-endian UTF-16").help("save the file as UTF-8"));
    }
    let tree = read(source, &mut findings).map_err(|fatal| findings.push(fatal)).ok();
    (tree, findings)
}

fn read(source: &Arc<Source>, findings: &mut Vec<Diagnostic>) -> Result<Node, Diagnostic> {
    refuse_excess(source)?;
    let collect = CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
    let parsed = jsonc_parser::parse_to_ast(&source.text, &collect, &OPTIONS).map_err(|e| reword(source, &e))?;
    let tokens = parsed.tokens.unwrap_or_default();
    findings.extend(comments(source, &tokens));
    findings.extend(trailing_commas(source, &tokens));
    findings.extend(foreign_spaces(source, &tokens));
    match parsed.value {
        Some(root @ ast::Value::Object(_)) => convert(source, root, 1),
        Some(root) => Err(refusal(source, root.start()..root.end(), "the settings are not a JSON object")
            .help("put the settings between `{` and `}`")),
        None => {
            let message = "this file holds no settings: the client reads an empty file as no policy, with no warning";
            Err(Diagnostic::new(Code::Syntax, source.span(0..0), message).help("write `{}` if it is meant to be empty"))
        }
    }
}

/// Counted before any tree is built, since a tree takes a hundred times the memory of its text.
fn refuse_excess(source: &Arc<Source>) -> Result<(), Diagnostic> {
    let mut scanner = Scanner::new(&source.text, &ScannerOptions::default());
    if source.text.len() <= MAX_TOKENS || !(0..=MAX_TOKENS).all(|_| matches!(scanner.scan(), Ok(Some(_)))) {
        return Ok(());
    }
    let message = format!("here the file passes the limit of {MAX_TOKENS} values, keys and punctuation marks");
    let place = source.span(scanner.token_start()..scanner.token_end());
    Err(Diagnostic::new(Code::Syntax, place, message).help("no policy needs so many: join rules with wildcards"))
}

fn convert(source: &Arc<Source>, value: ast::Value<'_>, depth: usize) -> Result<Node, Diagnostic> {
    let span = source.span(value.start()..value.end());
    let value = match value {
        ast::Value::Array(_) | ast::Value::Object(_) if depth > MAX_DEPTH => return Err(too_deep(source, span.start)),
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(flag) => Value::Bool(flag.value),
        ast::Value::StringLit(text) => Value::String(text.value.into_owned()),
        ast::Value::NumberLit(number) => Value::Number(
            (number.value.parse())
                .map_err(|_| Diagnostic::new(Code::Syntax, span.clone(), "this number is malformed or too large"))?,
        ),
        ast::Value::Array(list) => Value::List(
            list.elements.into_iter().map(|item| convert(source, item, depth + 1)).collect::<Result<_, _>>()?,
        ),
        ast::Value::Object(object) => {
            let member = |property: ast::ObjectProp<'_>| {
                let key = source.span(property.name.start()..property.name.end()).wrap(property.name.into_string());
                Ok(Member { key, node: convert(source, property.value, depth + 1)? })
            };
            Value::Object(object.properties.into_iter().map(member).collect::<Result<_, Diagnostic>>()?)
        }
    };
    Ok(Node { value, span })
}

fn is_comment(token: &TokenAndRange<'_>) -> bool {
    matches!(token.token, Token::CommentLine(_) | Token::CommentBlock(_))
}

fn comments<'a>(source: &'a Arc<Source>, tokens: &'a [TokenAndRange<'_>]) -> impl Iterator<Item = Diagnostic> {
    tokens.iter().filter(|token| is_comment(token)).map(|comment| {
        refusal(source, comment.start()..comment.end(), "JSON has no comments")
            .help("remove the comment, or keep the policy in KDL, which has them")
    })
}

fn trailing_commas<'a>(source: &'a Arc<Source>, tokens: &'a [TokenAndRange<'_>]) -> impl Iterator<Item = Diagnostic> {
    let code = || tokens.iter().filter(|token| !is_comment(token));
    code()
        .zip(code().skip(1))
        .filter(|(one, next)| {
            one.token == Token::Comma && matches!(next.token, Token::CloseBrace | Token::CloseBracket)
        })
        .map(|(comma, _)| {
            let finding = refusal(source, comma.start()..comma.end(), "JSON allows no comma after the last item");
            let removal = Edit { span: finding.span.clone(), replacement: String::new() };
            finding.help("remove the comma").fix(vec![removal], true)
        })
}

/// The parser skips all Unicode white space between tokens, but JSON has only four such characters.
fn foreign_spaces<'a>(source: &'a Arc<Source>, tokens: &'a [TokenAndRange<'_>]) -> impl Iterator<Item = Diagnostic> {
    let starts = std::iter::once(0).chain(tokens.iter().map(Ranged::end));
    let ends = tokens.iter().map(Ranged::start).chain([source.text.len()]);
    starts.zip(ends).filter_map(|(start, end)| {
        let gap = source.text.get(start..end)?;
        let (at, space) = gap.char_indices().find(|(_, c)| !matches!(c, ' ' | '\t' | '\r' | '\n'))?;
        let fault = format!("U+{:04X} is not white space in JSON", u32::from(space));
        let plain = gap.replace(|c: char| !matches!(c, '\t' | '\r' | '\n'), " ");
        let finding = refusal(source, start + at..start + at + space.len_utf8(), &fault).help("use a plain space");
        Some(finding.fix(vec![Edit { span: source.span(start..end), replacement: plain }], true))
    })
}

fn reword(source: &Arc<Source>, error: &ParseError) -> Diagnostic {
    let start = source.text.floor_char_boundary(error.range().start);
    let range = start..source.text.ceil_char_boundary(error.range().end.max(start));
    let rest = &source.text[start..];
    let (fault, help) = match error.kind() {
        ParseErrorKind::NestingDepthExceeded => return too_deep(source, start),
        _ if rest.starts_with(['“', '”', '‘', '’']) => ("this is a curly quote", "write a straight `\"`"),
        _ if rest.starts_with("<<<<<<<") => ("this is a merge conflict's marker", "finish the merge"),
        _ if rest.starts_with("```") => ("this is a Markdown code fence", "remove the fence lines"),
        _ if rest.starts_with('#') => ("JSON has no comments", "remove the comment"),
        ParseErrorKind::SingleQuotedStringsNotAllowed => ("JSON strings take double quotes", "write `\"` for `'`"),
        ParseErrorKind::ExpectedComma => ("a comma is missing", "put a comma between the items"),
        ParseErrorKind::ExpectedStringObjectProperty => ("this key is not quoted", "put it in double quotes"),
        ParseErrorKind::UnexpectedWord => ("this word is not JSON", "quote it, or write `true`, `false` or `null`"),
        ParseErrorKind::UnterminatedObject => ("this object is never closed", "add the missing `}`"),
        ParseErrorKind::UnterminatedArray => ("this list is never closed", "add the missing `]`"),
        ParseErrorKind::MultipleRootJsonValues => ("text follows the closing `}`", "keep all settings in one object"),
        ParseErrorKind::String(ParseStringErrorKind::UnexpectedControlCharacter) => {
            ("this string holds a raw line break or tab", "close the string, or write `\\n` or `\\t`")
        }
        ParseErrorKind::String(
            ParseStringErrorKind::InvalidEscape
            | ParseStringErrorKind::InvalidEscapeInDoubleQuoteString
            | ParseStringErrorKind::ExpectedFourHexDigits,
        ) => ("this backslash starts no JSON escape", "write each backslash as `\\\\`"),
        ParseErrorKind::String(ParseStringErrorKind::InvalidUnicodeEscapeSequence(_)) => {
            let message = "this escape is half of a surrogate pair, and stands for no character";
            return Diagnostic::new(Code::Syntax, source.span(range), message).help("remove it, or add the other half");
        }
        other => {
            return refusal(source, range, &format!("this is not valid JSON ({})", other.to_string().to_lowercase()));
        }
    };
    refusal(source, range, fault).help(help)
}

fn refusal(source: &Arc<Source>, range: Range<usize>, fault: &str) -> Diagnostic {
    Diagnostic::new(Code::Syntax, source.span(range), format!("{fault}: {REFUSED}"))
}

fn too_deep(source: &Arc<Source>, at: usize) -> Diagnostic {
    let message = format!("this value is nested deeper than the limit of {MAX_DEPTH} levels");
    Diagnostic::new(Code::Syntax, source.span(at..at), message).help("no setting nests so deeply: remove it")
}
