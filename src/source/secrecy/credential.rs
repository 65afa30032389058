//! Finds credentials in text. `inline-secret` reports them, and every report hides them.

use std::ops::Range;
use std::sync::LazyLock;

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

/// The last word of such a name, where it is too short to be taken as a mere ending.
const PASSWORD_WORDS: &[&str] = &["pass", "pwd", "pw", "pat"];
/// The last word of a name that may hold a credential, or something else.
const KEY_WORDS: &[&str] = &[
    "key",
    "auth",
    "cookie",
    "session",
    "sig",
    "signature",
    "credential",
    "credentials",
    "creds",
    "salt",
    "dsn",
    "sas",
];
/// In a variable's name, each says that a random value is no secret.
const PUBLIC_WORDS: &[&str] = &[
    "id",
    "uuid",
    "sha",
    "hash",
    "commit",
    "digest",
    "checksum",
    "fingerprint",
    "version",
    "public",
    "model",
    "attributes",
];

/// A program, and the option or word that its password follows. An option that ends in `:` takes a user's name first.
const PASSWORD_OPTIONS: &[(&str, &str)] = &[
    ("curl ", "-u:"),
    ("curl ", "--user:"),
    ("curl ", "-U:"),
    ("curl ", "--proxy-user:"),
    ("http ", "-a:"),
    ("mysql", "-p"),
    ("mariadb", "-p"),
    ("mongo", "-p"),
    ("sshpass ", "-p"),
    (" login ", "-p"),
    ("7z ", "-p"),
    ("redis-cli ", "-a"),
    ("sqlcmd ", "-P"),
    ("zip ", "-P"),
    ("ldap", "-w"),
    ("secret set ", "--body"),
    ("secret set ", "-b"),
    ("secret set ", "--value"),
    ("secretsmanager ", "--secret-string"),
    ("openssl ", "pass:"),
    ("openssl ", "-k"),
    ("keytool ", "-storepass"),
    ("keytool ", "-keypass"),
    ("vault ", "login"),
    ("vault ", "unseal"),
    ("", "--pw"),
    ("", "--pass"),
];
/// How far before its option a program's name is looked for.
const MAX_COMMAND_BYTES: usize = 200;

/// From this length, random text is taken for a credential with no name to say so.
pub const LONG_RUN: usize = 20;
/// Shorter values are flags and counts.
const MIN_SECRET_CHARS: usize = 6;
/// A value that proves harmless is searched for others inside it only up to this length, to keep the cost linear.
const MAX_SEARCHED_AGAIN: usize = 256;

/// Every credential in `text`, in order. The text may be one value, or a whole JSON or KDL file.
pub fn find(text: &str) -> Vec<Credential> {
    let mut found = Vec::new();
    let mut at = 0;
    let is_in_word = |byte: u8| is_word_char(byte.into());
    while let Some(skipped) = text[at..].bytes().position(is_in_word) {
        let start = at + skipped;
        at = start + text[start..].bytes().take_while(|byte| is_in_word(*byte)).count();
        let word = start..at;

        let candidates =
            [issued, private_key, after_scheme, in_url, assigned, after_option, cookie, oracle_login, piped]
                .into_iter();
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

/// Whether `value` is a credential because it is stored under `name`.
pub fn is_named_secret(name: &str, value: &str) -> bool {
    let is_secret = match secrecy_of(name) {
        Secrecy::Certain => true,
        Secrecy::IfRandom => has_random_run(value) && !value.contains(char::is_whitespace),
        Secrecy::None => false,
    };
    is_secret && is_literal(value) && !starts_with_scheme(value)
}

/// Whether the name alone says that its value is a credential.
pub fn is_secret_name(name: &str) -> bool {
    matches!(secrecy_of(name), Secrecy::Certain)
}

/// Whether a variable holds a long random text, and its name does not say that this is public.
pub fn is_random_variable(name: &str, value: &str) -> bool {
    let is_public = || PUBLIC_WORDS.iter().any(|word| name.split('_').any(|own| own.eq_ignore_ascii_case(word)));
    is_variable_name(name)
        && !is_public()
        && is_literal(value)
        && !value.contains("://")
        && runs(value).any(is_long_and_random)
}

/// Such as `AWS_PROFILE`.
pub fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
        && name.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit() || b == b'_')
}

/// Whether letters and digits are mixed somewhere as in a password, and not as in `sha256sum` or `x86_64`.
pub fn has_random_run(text: &str) -> bool {
    runs(text).any(|run| (run.len() >= 8 && changes(run, u8::is_ascii_digit) >= 3) || is_long_and_random(run))
}

/// For a run of letters and digits. A long name in camel case changes its case too, but far less often.
pub fn is_long_and_random(run: &str) -> bool {
    run.len() >= LONG_RUN
        && (changes(run, u8::is_ascii_digit) >= 4 || changes(run, u8::is_ascii_lowercase) * 2 > run.len())
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric())
}

/// How often a character of one kind stands beside one of another.
fn changes(run: &str, is_of_kind: fn(&u8) -> bool) -> usize {
    run.as_bytes().windows(2).filter(|pair| is_of_kind(&pair[0]) != is_of_kind(&pair[1])).count()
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
    // Only a dot lets a credential go on past its first word.
    if word.len() < LONG_RUN && !text[word.end..].starts_with('.') {
        return None;
    }
    let &(prefix, least, kind) = ISSUED.iter().find(|(prefix, ..)| has_prefix(&text[word.start..], prefix))?;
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

/// `scheme://user:password@host` or `scheme://token@host`.
fn in_url(text: &str, word: &Range<usize>) -> Option<Candidate> {
    text[word.end..].strip_prefix("://")?;
    let start = word.end + 3;
    let authority = &text[start..end_of(text, start, |c| !c.is_whitespace() && !"/\"'\\".contains(c))];
    let account = authority.rsplit_once('@')?.0;
    let Some((user, password)) = account.split_once(':') else {
        return Some(Candidate {
            range: start..start + account.len(),
            kind: "a token",
            is_real: has_random_run(account),
        });
    };
    let start = start + user.len() + 1;
    let is_real = !password.is_empty() && !is_reference(password) && !is_stand_in(password);
    Some(Candidate { range: start..start + password.len(), kind: "a password", is_real })
}

/// `NAME=value`, `Name: value`, `"name": "value"`, `name "value"`, `--name value` or `"--name", "value"`.
fn assigned(text: &str, word: &Range<usize>) -> Option<Candidate> {
    let (name, after_name) = (&text[word.clone()], &text[word.end..]);
    // With a mere space after it, a word in lower case is one of a sentence or a command.
    let may_be_name = name.bytes().any(|b| !b.is_ascii_lowercase()) && after_name.starts_with(' ')
        || name.starts_with("--")
        || after_name.trim_start_matches(['\\', '"']).trim_start().starts_with([':', '=']);
    if !may_be_name || matches!(secrecy_of(name), Secrecy::None) {
        return None;
    }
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
        || name.starts_with("--")
        || (after_sign.is_some() && value.contains(|c: char| c.is_ascii_digit()))
        || (after_name.starts_with(' ') && name.contains('_'));
    Some(Candidate { range: start..end, kind: "a credential", is_real: is_pair && is_named_secret(name, value) })
}

/// `curl -u user:password`, `mysql -ppassword` and the like.
fn after_option(text: &str, word: &Range<usize>) -> Option<Candidate> {
    // A quick test, since this is asked of every word of a file.
    static WITHOUT_DASH: LazyLock<Vec<&str>> = LazyLock::new(|| {
        PASSWORD_OPTIONS.iter().map(|(_, option)| *option).filter(|option| !option.starts_with('-')).collect()
    });
    let rest = &text[word.start..];
    if !rest.starts_with('-') && !WITHOUT_DASH.iter().any(|known| has_prefix(rest, known)) {
        return None;
    }
    let (option, rest) = PASSWORD_OPTIONS.iter().find_map(|(program, option)| {
        let rest = text[word.start..].strip_prefix(if option.starts_with('-') {
            option.trim_end_matches(':')
        } else {
            option
        })?;
        // After a space, mysql's `-p` prompts, and the next word is the database.
        let prompts = rest.starts_with(' ') && matches!(*program, "mysql" | "mariadb");
        let may_be_joined = option.ends_with(':') && !option.starts_with("--") || option.len() == 2;
        let is_longer_word = !may_be_joined && !rest.starts_with([' ', '=']);
        if !prompts && !is_longer_word && command_before(text, word.start).contains(program) {
            Some((option, rest))
        } else {
            None
        }
    })?;
    let mut start = text.len() - rest.trim_start_matches([' ', '=', '\\', '"', '\'']).len();
    let end = end_of(text, start, is_bare_value_char);
    if option.starts_with('-') && option.ends_with(':') {
        start += text[start..end].find(':')? + 1;
    }
    let value = &text[start..end];
    let is_real = value.len() >= 3 && !value.starts_with('-') && !is_reference(value) && !is_stand_in(value);
    Some(Candidate { range: start..end, kind: "a password", is_real })
}

/// The start of the command that goes on at `at`.
fn command_before(text: &str, at: usize) -> &str {
    let before = &text[text.ceil_char_boundary(at.saturating_sub(MAX_COMMAND_BYTES))..at];
    before.rsplit(['\n', ';', '|', '&']).next().unwrap_or(before)
}

/// `Cookie: name=value; other=value`.
fn cookie(text: &str, word: &Range<usize>) -> Option<Candidate> {
    let is_header = text[word.clone()].eq_ignore_ascii_case("cookie") && text[word.end..].starts_with(':');
    let end = if is_header { end_of(text, word.end, |c| !"\"'\\\n)".contains(c)) } else { return None };
    let start = word.end + text[word.end..end].find('=')? + 1;
    Some(Candidate { range: start..end, kind: "a cookie", is_real: is_literal(&text[start..end]) })
}

/// `sqlplus user/password@database`.
fn oracle_login(text: &str, word: &Range<usize>) -> Option<Candidate> {
    const PROGRAMS: [&str; 5] = ["sqlplus ", "sqlldr ", "expdp ", "impdp ", "rman "];
    // A later name in a path is no user.
    if !text[word.end..].starts_with('/') || text[..word.start].ends_with('/') {
        return None;
    }
    let command = command_before(text, word.start);
    let program = PROGRAMS.iter().find_map(|program| command.rfind(program))?;
    let range = word.end + 1..end_of(text, word.end + 1, |c| is_bare_value_char(c) && c != '@');
    let is_first_operand = !command[program..].contains(['/', '@']);
    Some(Candidate { kind: "a password", is_real: is_first_operand && is_literal(&text[range.clone()]), range })
}

/// `echo password | docker login --password-stdin`.
fn piped(text: &str, word: &Range<usize>) -> Option<Candidate> {
    const READERS: [&str; 7] = ["-stdin", "--with-token", " login", "sudo -S", "passwd", "secret set", "passphrase"];
    if !matches!(&text[word.clone()], "echo" | "printf") {
        return None;
    }
    let nearby = &text[word.end..text.floor_char_boundary(word.end + 2 * MAX_COMMAND_BYTES)];
    let (written, reader) = nearby.split(['\n', ';', '&']).next()?.split_once('|')?;
    let is_filler = |c: char| c.is_whitespace() || "\"'\\".contains(c);
    let value = written.trim_end_matches(is_filler).rsplit(is_filler).next()?;
    let end = word.end + written.trim_end_matches(is_filler).len();
    let is_real =
        READERS.iter().any(|it| reader.contains(it)) && value.len() >= 3 && !is_reference(value) && !is_stand_in(value);
    Some(Candidate { range: end - value.len()..end, kind: "a password", is_real })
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

enum Secrecy {
    Certain,
    IfRandom,
    None,
}

fn secrecy_of(name: &str) -> Secrecy {
    let backwards = || name.bytes().rev().filter(u8::is_ascii_alphanumeric).map(|b| b.to_ascii_lowercase());
    let last = backwards().next();
    let mut endings = SECRET_NAMES.iter().filter(|ending| ending.bytes().next_back() == last);
    if endings.any(|ending| ending.len() <= name.len() && backwards().take(ending.len()).eq(ending.bytes().rev())) {
        return Secrecy::Certain;
    }
    let is_camel_hump =
        |at: &usize| name.as_bytes()[at - 1].is_ascii_lowercase() && name.as_bytes()[*at].is_ascii_uppercase();
    let start = name.rfind(['_', '-', '.']).map(|at| at + 1).max((1..name.len()).rfind(is_camel_hump)).unwrap_or(0);
    let (rest, word) = name.split_at(start);
    let is_among = |words: &[&str]| words.iter().any(|it| word.eq_ignore_ascii_case(it));
    if is_among(PASSWORD_WORDS) && !rest.is_empty() {
        Secrecy::Certain
    } else if (is_among(PASSWORD_WORDS) || is_among(KEY_WORDS)) && !rest.to_ascii_lowercase().contains("pub") {
        Secrecy::IfRandom
    } else {
        Secrecy::None
    }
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
        || value.strip_prefix('$').is_some_and(is_expansion)
        || value.starts_with(['%', '{', '`', '~', '*', '[', '(', '\\'])
        || ["./", "op://", "vault:", "arn:", "env:", "file:"].iter().any(|start| value.starts_with(start))
        || value.contains("${")
        || value.contains(" $")
}

/// Whether the text after a `$` reads as a variable or a command, and not as the rest of a password.
fn is_expansion(rest: &str) -> bool {
    let name = &rest[..end_of(rest, 0, |c| c.is_ascii_alphanumeric() || c == '_')];
    is_variable_name(name) || name.len() <= 1 || !name.contains(|c: char| c.is_ascii_digit())
}

/// The first byte settles most tries, and costs no call.
fn has_prefix(text: &str, prefix: &str) -> bool {
    text.as_bytes().first() == prefix.as_bytes().first() && text.starts_with(prefix)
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
