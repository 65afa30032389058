//! Finds credentials in text. `inline-secret` reports them, and every report hides them.

use std::borrow::Cow;
use std::ops::Range;

/// What a report shows in a credential's place.
pub const MASK: &str = "[hidden]";

pub struct Credential {
    pub range: Range<usize>,
    /// What it is, with its article: "a GitHub token".
    pub kind: &'static str,
}

/// Text that stands where a credential would.
struct Candidate {
    range: Range<usize>,
    kind: &'static str,
    is_real: bool,
}

/// A prefix that its issuer documents, the fewest characters that follow it, and what it marks.
const ISSUED: &[(&str, usize, &str)] = &[
    ("sk-ant-", 16, "an Anthropic key"),
    ("sk-", 20, "an API key"),
    ("sk_live_", 16, "a Stripe key"),
    ("rk_live_", 16, "a Stripe key"),
    ("ghp_", 20, "a GitHub token"),
    ("gho_", 20, "a GitHub token"),
    ("ghu_", 20, "a GitHub token"),
    ("ghs_", 20, "a GitHub token"),
    ("ghr_", 20, "a GitHub token"),
    ("github_pat_", 20, "a GitHub token"),
    ("glpat-", 16, "a GitLab token"),
    ("xoxb-", 16, "a Slack token"),
    ("xoxp-", 16, "a Slack token"),
    ("xapp-", 16, "a Slack token"),
    ("AKIA", 16, "an AWS access key"),
    ("ASIA", 16, "an AWS access key"),
    ("AIza", 30, "a Google API key"),
    ("ya29.", 20, "a Google access token"),
    ("npm_", 36, "an npm token"),
    ("pypi-AgE", 30, "a PyPI token"),
    ("hf_", 30, "a Hugging Face token"),
    ("hvs.", 24, "a Vault token"),
    ("hooks.slack.com/services/", 30, "a Slack webhook"),
    ("eyJ", 40, "a JSON Web Token"),
];

/// How the name of a variable, header or option that holds a credential ends, less its `_` and `-`.
const SECRET_NAMES: &[&str] = &[
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "licensekey",
    "subscriptionkey",
    "authkey",
    "authorization",
    "bearertokenbedrock",
    "honeycombteam",
];

/// Shorter values are flags and counts.
const MIN_SECRET_CHARS: usize = 6;
/// A value that proves harmless is searched for others inside it only up to this length, to keep the cost linear.
const MAX_SEARCHED_AGAIN: usize = 256;

/// Every credential in `text`, in order. The text may be one value, or a whole JSON or KDL file.
pub fn find(text: &str) -> Vec<Credential> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(skipped) = text[at..].find(is_word_char) {
        let start = at + skipped;
        at = end_of(text, start, is_word_char);
        let word = start..at;
        let candidates = [issued, private_key, after_scheme, in_url, assigned].into_iter();
        for Candidate { range, kind, is_real } in candidates.filter_map(|candidate| candidate(text, &word)) {
            if is_real {
                at = range.end;
                found.push(Credential { range, kind });
                break;
            }
            if range.len() > MAX_SEARCHED_AGAIN {
                at = at.max(range.end);
            }
        }
    }
    found
}

/// `text` with [`MASK`] for each credential.
pub fn hidden(text: &str) -> Cow<'_, str> {
    let (mut shown, mut kept_from) = (String::new(), 0);
    for Credential { range, .. } in find(text) {
        shown.extend([text.get(kept_from..range.start).unwrap_or_default(), MASK]);
        kept_from = range.end;
    }
    if shown.is_empty() { text.into() } else { (shown + &text[kept_from..]).into() }
}

/// Whether `value` is a credential because it is stored under `name`.
pub fn is_named_secret(name: &str, value: &str) -> bool {
    is_secret_name(name) && is_literal(value) && !starts_with_scheme(value)
}

/// Whether `value` asks to be replaced, or shows only the form of a credential.
pub fn is_stand_in(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    ["replace", "changeme", "change_me", "change-me", "your", "placeholder", "redacted", "dummy", "xxxx", "...", "***"]
        .iter()
        .any(|mark| lower.contains(mark))
        || lower.starts_with('<')
}

fn issued(text: &str, word: &Range<usize>) -> Option<Candidate> {
    let rest = &text.as_bytes()[word.start..];
    let is_prefix = |prefix: &[u8]| prefix.first() == rest.first() && rest.starts_with(prefix);
    let &(prefix, least, kind) = ISSUED.iter().find(|(prefix, ..)| is_prefix(prefix.as_bytes()))?;
    let start = word.start + prefix.len();
    let end = end_of(text, start, |c| {
        is_word_char(c) || matches!((c, prefix), ('.', "eyJ") | ('/', "hooks.slack.com/services/"))
    });
    let body = &text[start..end];
    let is_random = match prefix {
        "AKIA" | "ASIA" => body.len() == least && body.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit()),
        "sk-ant-" | "ghp_" | "github_pat_" | "glpat-" => true,
        // The other prefixes also start ordinary names, which have no long unbroken run.
        _ => {
            body.split(['-', '_', '.', '/']).any(|run| run.len() >= 12 && !run.bytes().all(|b| b.is_ascii_lowercase()))
        }
    };
    Some(Candidate { range: word.start..end, kind, is_real: body.len() >= least && is_random && !is_stand_in(body) })
}

fn private_key(text: &str, word: &Range<usize>) -> Option<Candidate> {
    const HEAD_END: &str = "KEY-----";
    if &text[word.clone()] != HEAD_END || !text[..word.start].ends_with("PRIVATE ") {
        return None;
    }
    let end = end_of(text, word.end, |c| c.is_ascii_alphanumeric() || c.is_whitespace() || "+/=\\".contains(c));
    Some(Candidate { range: word.end..end, kind: "a private key", is_real: end - word.end >= 16 })
}

/// `Bearer x` or `Basic x`, where the space may be URL-encoded.
fn after_scheme(text: &str, word: &Range<usize>) -> Option<Candidate> {
    if !starts_with_scheme(&text[word.start..]) {
        return None;
    }
    let start = word.end + if text[word.end..].starts_with("%20") { 3 } else { 1 };
    let range = start..end_of(text, start, is_bare_value_char);
    let value = &text[range.clone()];
    let is_prose = value.len() < 20 && value.chars().skip(1).all(|c| c.is_ascii_lowercase() || ".-:".contains(c));
    Some(Candidate { range, kind: "an authorization token", is_real: is_literal(value) && !is_prose })
}

fn starts_with_scheme(text: &str) -> bool {
    text.starts_with(['b', 'B'])
        && ["bearer ", "bearer%20", "basic ", "basic%20"]
            .iter()
            .any(|scheme| text.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme)))
}

/// `scheme://user:password@host`.
fn in_url(text: &str, word: &Range<usize>) -> Option<Candidate> {
    text[word.end..].strip_prefix("://")?;
    let start = word.end + 3;
    let authority = &text[start..end_of(text, start, |c| !c.is_whitespace() && !"/\"'\\".contains(c))];
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    let start = start + user.len() + 1;
    let is_real = !password.is_empty() && !is_reference(password) && !is_stand_in(password);
    Some(Candidate { range: start..start + password.len(), kind: "a password", is_real })
}

/// `NAME=value`, `Name: value`, `"name": "value"`, `name "value"`, `--name value` or `"--name", "value"`.
fn assigned(text: &str, word: &Range<usize>) -> Option<Candidate> {
    let name = &text[word.clone()];
    if !is_secret_name(name) {
        return None;
    }
    let after_name = &text[word.end..];
    let after_quote = after_name.trim_start_matches(['\\', '"']).trim_start();
    let after_sign = after_quote.strip_prefix(if name.starts_with("--") { [',', '='] } else { [':', '='] });
    let rest = after_sign.unwrap_or(after_quote).trim_start();
    let quoted = rest.trim_start_matches(['\\', '#']).strip_prefix(['"', '\'']);
    let mut start = text.len() - quoted.unwrap_or(rest).len();
    if quoted.is_none() && name.eq_ignore_ascii_case("authorization") {
        // The header's first word names a scheme, such as `Bearer` or `Api-Token`.
        let scheme_end = end_of(text, start, |c| c.is_ascii_alphabetic() || c == '-');
        start = if text[scheme_end..].starts_with(' ') { scheme_end + 1 } else { start };
    }
    let end = match quoted {
        Some(_) => closing_quote(text, start, rest.starts_with('\\')),
        None => end_of(text, start, is_bare_value_char),
    };
    let value = &text[start..end];
    // With a mere space between them, a name and a value could be two words of a sentence or a list.
    let is_pair = after_name.starts_with('=')
        || (after_sign.is_some() && quoted.is_some())
        || (quoted.is_some() && after_name.starts_with(' ') && !name.bytes().all(|b| b.is_ascii_lowercase()))
        || ((after_sign.is_some() || name.starts_with("--")) && value.contains(|c: char| c.is_ascii_digit()));
    Some(Candidate { range: start..end, kind: "a credential", is_real: is_pair && is_named_secret(name, value) })
}

/// Where the quoted text that begins at `start` ends. `is_nested` quotes are written `\"`.
fn closing_quote(text: &str, start: usize, is_nested: bool) -> usize {
    let quote = char::from(text.as_bytes()[start - 1]);
    let mut is_escaped = false;
    let length = text[start..].find(|c| {
        let is_end = c == '\n' || (c == quote && !is_escaped) || (c == '\\' && is_nested);
        is_escaped = c == '\\' && !is_escaped;
        is_end
    });
    length.map_or(text.len(), |length| start + length)
}

fn is_secret_name(name: &str) -> bool {
    let backwards = || name.bytes().rev().filter(u8::is_ascii_alphanumeric).map(|b| b.to_ascii_lowercase());
    let last = backwards().next();
    let mut endings = SECRET_NAMES.iter().filter(|ending| ending.bytes().next_back() == last);
    endings.any(|ending| ending.len() <= name.len() && backwards().take(ending.len()).eq(ending.bytes().rev()))
}

fn is_literal(value: &str) -> bool {
    let is_word = value.len() < 16 && value.bytes().all(|b| b.is_ascii_lowercase() || b == b'-');
    let is_count = value.len() < 10 && value.bytes().all(|b| b.is_ascii_digit());
    value.len() >= MIN_SECRET_CHARS && !is_word && !is_count && !is_reference(value) && !is_stand_in(value)
}

/// A variable, a command's output, a template, a file, a vault entry or a pattern.
fn is_reference(value: &str) -> bool {
    // An AWS secret key is 40 characters of Base64, and may start with a slash.
    let is_base64_key = value.len() == 40 && value.bytes().all(|b| b.is_ascii_alphanumeric() || b"+/".contains(&b));
    (value.starts_with('/') && !is_base64_key)
        || value.starts_with(['$', '%', '{', '`', '~', '*', '[', '(', '\\'])
        || ["./", "op://", "vault:", "arn:", "env:", "file:"].iter().any(|start| value.starts_with(start))
        || value.contains("${")
        || value.contains(" $")
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

fn is_bare_value_char(c: char) -> bool {
    !c.is_whitespace() && !"\"'\\,;&)`".contains(c)
}

fn end_of(text: &str, start: usize, is_part: impl Fn(char) -> bool) -> usize {
    text[start..].find(|c| !is_part(c)).map_or(text.len(), |length| start + length)
}
