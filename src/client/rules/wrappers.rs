//! What the client takes off the front of a command before it compares it with a rule.

/// How many leading words an allow rule looks past: safe assignments, then `timeout`, `nice` and the like.
///
/// The words are as written, quotes and assignments included. An allow rule is tried on all of them, and on
/// those that remain. One that ends in `*` also looks past a bare `xargs` at the start of either.
pub fn ignored_by_allow(words: &[impl AsRef<str>]) -> usize {
    let word = |at: usize| words.get(at).map_or("", AsRef::as_ref);
    let mut start = (0..words.len()).take_while(|&at| is_safe_assignment(word(at))).count();
    loop {
        let mut next = start + 1;
        match word(start) {
            "time" | "nohup" | "builtin" | "noglob" => {}
            "command" => next += usize::from(word(next) == "-p"),
            "nice" => match word(next) {
                "-n" if is_integer(word(next + 1)) => next += 2,
                flag if flag.starts_with('-') && is_integer(flag) => next += 1,
                _ => {}
            },
            "stdbuf" => next += (next..).take_while(|&at| is_buffer_flag(word(at))).count(),
            "timeout" => {
                while word(next).starts_with('-') {
                    next += if matches!(word(next), "-s" | "-k" | "--signal" | "--kill-after") { 2 } else { 1 };
                }
                if !is_duration(word(next)) {
                    return start;
                }
                next += 1;
            }
            _ => return start.min(words.len().saturating_sub(1)),
        }
        if next >= words.len() || word(next).starts_with('-') {
            return start;
        }
        start = next;
    }
}

const SAFE_VARIABLES: &[&str] = &[
    "CGO_ENABLED",
    "CI",
    "COLUMNS",
    "FORCE_COLOR",
    "GO111MODULE",
    "GOARCH",
    "GOOS",
    "NODE_ENV",
    "NO_COLOR",
    "PYTHONDONTWRITEBYTECODE",
    "PYTHONUNBUFFERED",
    "RUST_BACKTRACE",
    "RUST_LOG",
    "TERM",
    "TZ",
];

const LOCALE_VARIABLES: &[&str] = &["LANG", "LC_ALL"];

fn is_safe_assignment(word: &str) -> bool {
    let Some((name, value)) = word.split_once('=') else { return false };
    let is_plain = !value.is_empty() && value.chars().all(|c| c.is_ascii_alphanumeric() || "_./:-".contains(c));
    is_plain && (SAFE_VARIABLES.contains(&name) || (LOCALE_VARIABLES.contains(&name) && is_locale(value)))
}

fn is_locale(value: &str) -> bool {
    value.starts_with(|c: char| c.is_ascii_alphabetic()) && !value.contains('/')
}

fn is_integer(word: &str) -> bool {
    word.parse::<i32>().is_ok()
}

fn is_duration(word: &str) -> bool {
    let number = word.strip_suffix(['s', 'm', 'h', 'd']).unwrap_or(word);
    number.starts_with(|c: char| c.is_ascii_digit()) && number.chars().all(|c| c.is_ascii_digit() || c == '.')
}

fn is_buffer_flag(word: &str) -> bool {
    ["-i", "-o", "-e"].iter().any(|flag| word.strip_prefix(flag).is_some_and(|mode| !mode.is_empty()))
}
