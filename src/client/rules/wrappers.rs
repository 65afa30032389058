//! The words that the client looks past at the front of a command.

use super::simple_command::unquote;

/// Every kind of rule looks past these.
pub const SAFE_WRAPPERS: &[&str] = &["builtin", "command", "nice", "noglob", "nohup", "stdbuf", "time", "timeout"];

/// Only deny and ask look past these.
#[rustfmt::skip]
pub const LAUNCHERS: &[Launcher] = &[
    Launcher::new("chrt", &["-T", "-P", "-D"], 1),
    Launcher::new("doas", &["-u", "-C"], 0),
    Launcher::new("env", &["-u", "-C", "-S", "--unset", "--chdir", "--split-string"], 0),
    Launcher::new("exec", &["-a"], 0),
    Launcher::new("flock", &["-w", "-E", "--wait", "--timeout", "--conflict-exit-code"], 1),
    Launcher::new("ionice", &["-c", "-n", "--class", "--classdata"], 0),
    Launcher::new("ltrace", &["-e", "-o", "-p", "-s", "-u"], 0),
    Launcher::new("nocorrect", &[], 0),
    Launcher::new("nsenter", &["-t", "-S", "-G", "--target"], 0),
    Launcher::new("pkexec", &["--user"], 0),
    Launcher::new("setsid", &[], 0),
    Launcher::new("strace", &["-e", "-o", "-p", "-s", "-u", "-E", "-P"], 0),
    Launcher::new("sudo", &["-u", "-g", "-C", "-D", "-h", "-p", "-r", "-t", "-T", "-U", "--user", "--group", "--chdir"], 0),
    Launcher::new("taskset", &[], 1),
    Launcher::new("unshare", &["-R", "-w", "-S", "-G"], 0),
    Launcher::new("watch", &["-n", "--interval"], 0),
    Launcher::new("xargs", &["-a", "-d", "-E", "-I", "-L", "-n", "-P", "-s", "--max-args", "--max-procs", "--delimiter"], 0),
];

pub struct Launcher {
    pub name: &'static str,
    options_with_value: &'static [&'static str],
    /// How many operands of its own come before the command.
    operands: usize,
}

impl Launcher {
    const fn new(name: &'static str, options_with_value: &'static [&'static str], operands: usize) -> Self {
        Self { name, options_with_value, operands }
    }

    /// Whether `option`, or the last letter of that cluster, takes the next word.
    fn takes_value(&self, option: &str) -> bool {
        let letters = option.strip_prefix('-').filter(|letters| !letters.starts_with('-'));
        let is_valued = |letter| self.options_with_value.iter().any(|known| known.chars().eq(['-', letter]));
        match letters {
            Some(letters) => letters.find(is_valued).is_some_and(|at| at + 1 == letters.len()),
            None => self.options_with_value.contains(&option),
        }
    }
}

#[rustfmt::skip]
const SAFE_VARIABLES: &[&str] = &[
    "ANTHROPIC_API_KEY", "BLOCKSIZE", "BLOCK_SIZE", "CGO_ENABLED", "CHARSET", "CI", "CLICOLOR", "CLICOLOR_FORCE",
    "COLORTERM", "COLUMNS", "DEBIAN_FRONTEND", "FORCE_COLOR", "GCC_COLORS", "GIT_TERMINAL_PROMPT", "GO111MODULE",
    "GOARCH", "GOEXPERIMENT", "GOOS", "GREP_COLOR", "GREP_COLORS", "LSCOLORS", "LS_COLORS", "NODE_ENV", "NO_COLOR",
    "PYTEST_DEBUG", "PYTEST_DISABLE_PLUGIN_AUTOLOAD", "PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED", "RUST_BACKTRACE",
    "RUST_LOG", "TERM", "TIME_STYLE", "TZ",
];

/// Safe with `C`, `POSIX` or a UTF-8 locale.
const LOCALE_VARIABLES: &[&str] = &["LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_TIME"];

/// How many leading words an allow rule looks past: safe assignments, then `timeout`, `nice` and the like.
///
/// The words are as written, quotes and assignments included. An allow rule is tried on all of them, and on
/// those that remain. One that ends in `*` also looks past a bare `xargs` at the start of either.
pub fn ignored_by_allow(words: &[impl AsRef<str>]) -> usize {
    past_safe_prefix(words, 0, false)
}

/// Where the command at `start` goes on after its safe assignments and wrappers. Only deny and ask are `lenient`.
pub(super) fn past_safe_prefix(words: &[impl AsRef<str>], start: usize, lenient: bool) -> usize {
    let word = |at: usize| words.get(at).map_or("", AsRef::as_ref);
    let mut start =
        (start..words.len().saturating_sub(1)).take_while(|&at| is_safe_assignment(word(at))).count() + start;
    loop {
        let mut next = start + 1;
        let mut may_end_options = lenient;
        match &*unquote(word(start)) {
            "time" => next += usize::from(lenient && start == 0 && word(next) == "-p"),
            "nohup" | "noglob" => {}
            "builtin" | "command" => {
                next += usize::from(word(next) == "-p");
                may_end_options = true;
            }
            "nice" => match word(next) {
                "-n" if word(next + 1).parse::<i32>().is_ok() => next += 2,
                flag if flag.starts_with('-') && flag.parse::<i32>().is_ok() => next += 1,
                _ => {}
            },
            "stdbuf" if is_buffer_flag(word(next)) => {
                next += (next..).take_while(|&at| is_buffer_flag(word(at))).count()
            }
            "timeout" => {
                while let Some(length) = timeout_option_length(word(next)) {
                    next += length;
                }
                next += usize::from(lenient && word(next) == "--");
                if !is_duration(word(next)) {
                    return start;
                }
                (next, may_end_options) = (next + 1, false);
            }
            _ => return start,
        }
        next += usize::from(may_end_options && word(next) == "--");
        if next >= words.len() || word(next).starts_with('-') {
            return start;
        }
        start = next;
    }
}

/// Where the command that the launcher at `start` runs begins.
pub(super) fn past_launcher(words: &[impl AsRef<str>], start: usize) -> usize {
    let word = |at: usize| words.get(at).map_or("", AsRef::as_ref);
    let Some(launcher) = LAUNCHERS.iter().find(|launcher| launcher.name == word(start)) else { return start };
    let mut next = start + 1;
    while word(next).starts_with('-') {
        next += 1 + usize::from(launcher.takes_value(word(next)));
    }
    next += launcher.operands;
    if next < words.len() { next } else { start }
}

pub(super) fn past_assignments(words: &[impl AsRef<str>], start: usize) -> usize {
    start + words.iter().skip(start).take_while(|word| is_assignment(word.as_ref())).count()
}

fn is_assignment(word: &str) -> bool {
    let rest = word.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && (rest.starts_with('=') || rest.starts_with("+=") || rest.starts_with('[') && rest.contains("]="))
}

fn is_safe_assignment(word: &str) -> bool {
    let Some((name, value)) = word.split_once('=') else { return false };
    let is_plain = !value.is_empty() && value.chars().all(|c| c.is_ascii_alphanumeric() || "_./:-".contains(c));
    is_plain && (SAFE_VARIABLES.contains(&name) || (LOCALE_VARIABLES.contains(&name) && is_locale(value)))
}

fn is_locale(value: &str) -> bool {
    let is_utf8 = |encoding: &str| ["utf-8", "utf8"].iter().any(|name| encoding.eq_ignore_ascii_case(name));
    matches!(value, "C" | "POSIX") || value.split_once('.').is_some_and(|(_, encoding)| is_utf8(encoding))
}

fn timeout_option_length(option: &str) -> Option<usize> {
    match option {
        "-s" | "-k" | "--signal" | "--kill-after" => Some(2),
        "-v" | "--verbose" | "--foreground" | "--preserve-status" => Some(1),
        _ if ["-s", "-k", "--signal=", "--kill-after="].iter().any(|start| option.starts_with(start)) => Some(1),
        _ => None,
    }
}

fn is_duration(word: &str) -> bool {
    let number = word.strip_suffix(['s', 'm', 'h', 'd']).unwrap_or(word);
    number.starts_with(|c: char| c.is_ascii_digit()) && number.chars().all(|c| c.is_ascii_digit() || c == '.')
}

fn is_buffer_flag(word: &str) -> bool {
    ["-i", "-o", "-e"].iter().any(|flag| word.strip_prefix(flag).is_some_and(|mode| !mode.is_empty()))
}
