//! What the client believes about particular programs.

use std::borrow::Cow;

use super::Access;
use super::simple_command::{Command, unquote};
use super::wrappers::{past_assignments, past_launcher, past_safe_prefix};

#[rustfmt::skip]
const READERS: &[&str] = &[
    "base64", "cat", "cd", "cmp", "column", "comm", "cut", "diff", "expand", "file", "find", "fmt", "fold", "head",
    "hexdump", "ls", "md5sum", "nl", "od", "paste", "pr", "rev", "sha1sum", "sha256sum", "sort", "stat", "strings",
    "tac", "tail", "uniq", "wc",
];

/// Readers whose first operand is a pattern or a script, unless `-e` or `-f` gives that.
const SEARCHERS: &[&str] = &["awk", "grep", "jq", "rg", "sed"];

const SED_READING_OPTIONS: &[&str] = &["--posix", "--quiet", "--regexp-extended", "--silent", "--zero-terminated"];

const WRITERS: &[&str] = &["cp", "mkdir", "mv", "rm", "rmdir", "tee", "touch"];

/// These prompt under every allow but an exact one and a bare `Bash`.
#[rustfmt::skip]
pub const NEVER_ALLOWED: &[&str] = &[
    ".", "chrt", "eval", "exec", "flock", "ionice", "nocorrect", "setsid", "source", "strace", "taskset", "trap",
    "unshare", "watch",
];

/// These prompt behind `xargs`, which could hand them any path or program.
const UNSAFE_UNDER_XARGS: &[&str] =
    &["awk", "cp", "doas", "env", "find", "mv", "nice", "rm", "sed", "sudo", "tee", "timeout"];

/// Part of what runs with no rule: the filters and no-ops that usually stand beside an allowed command.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "cat", "cd", "cut", "echo", "false", "grep", "head", "ls", "printf", "pwd", "sleep", "sort", "tail", "test", "tr",
    "true", "uniq", "wc", "which", "whoami",
];

/// A command's unquoted words, from the program that the client takes it to run.
pub(super) struct Invocation<'a>(Vec<Cow<'a, str>>);

impl<'a> Invocation<'a> {
    pub fn of(command: &'a Command<'_>) -> Self {
        let mut words: Vec<_> = command.words().into_iter().map(unquote).collect();
        let mut start = past_safe_prefix(&words, past_assignments(&words, 0), true);
        if words.get(start).is_some_and(|program| program == "env") {
            start = past_assignments(&words, past_launcher(&words, start));
        }
        words.drain(..start);
        Self(words)
    }

    pub fn program(&self) -> &str {
        self.0.first().map_or("", |program| program)
    }

    fn arguments(&self) -> impl Iterator<Item = &str> {
        self.0.iter().skip(1).map(|word| &**word)
    }

    fn has_option(&self, options: &[&str]) -> bool {
        self.arguments().any(|word| options.contains(&word))
    }

    pub fn needs_exact_rule(&self) -> bool {
        let first = self.arguments().next().unwrap_or_default();
        match self.program() {
            "find" => self.has_option(&["-exec", "-execdir", "-ok", "-okdir", "-delete"]),
            "cp" | "mv" => self.arguments().any(|word| word.starts_with('-')),
            "awk" => self.arguments().any(|word| word.contains("system(")),
            "xargs" => UNSAFE_UNDER_XARGS.contains(&first),
            program => NEVER_ALLOWED.contains(&program) || program.contains(['*', '?']),
        }
    }

    pub fn is_harmless(&self) -> bool {
        let writes = match self.program() {
            "sort" => self.arguments().any(|word| word.starts_with("-o") || word.starts_with("--")),
            "uniq" => self.arguments().any(|word| !word.starts_with('-')),
            _ => false,
        };
        HARMLESS.contains(&self.program()) && !writes
    }

    /// `sed -n '1,5p;9p'`. The client takes the files of any other `sed` to be edited.
    fn prints_lines(&self) -> bool {
        let (options, operands): (Vec<_>, Vec<_>) = self.arguments().partition(|word| word.starts_with('-'));
        let is_quiet = |option: &&str| {
            matches!(*option, "--quiet" | "--silent") || !option.starts_with("--") && option.contains('n')
        };
        let is_known = |option: &&str| is_cluster_of(option, "nErz") || SED_READING_OPTIONS.contains(option);
        let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let prints = |command: &str| {
            command
                .trim()
                .strip_suffix('p')
                .is_some_and(|lines| lines.is_empty() || lines.splitn(2, ',').all(is_number))
        };
        options.iter().any(is_quiet)
            && options.iter().all(is_known)
            && operands.first().is_some_and(|script| script.split(';').all(prints))
    }

    /// The client takes the sources of any other `cp` to be edited, as those of `mv` are.
    fn is_plain_copy(&self) -> bool {
        let mut options = self.arguments().filter(|word| word.starts_with('-') && *word != "--");
        self.program() == "cp" && options.all(|option| is_cluster_of(option, "finpv"))
    }

    /// The operands that the client takes for paths.
    pub fn files(&self) -> Vec<(Access, &str)> {
        let program = self.program();
        let mut follows_count = false;
        let operands = self.arguments().filter(move |word| {
            let is_count =
                std::mem::replace(&mut follows_count, matches!(*word, "-A" | "-B" | "-C") && program == "grep");
            !is_count && !word.starts_with('-')
        });
        let reading = |path| (Access::Read, path);
        if program == "find" {
            self.arguments().take_while(|word| !word.starts_with('-')).map(reading).collect()
        } else if program == "git" && self.has_option(&["--no-index"]) {
            operands.skip(1).map(reading).collect()
        } else if READERS.contains(&program) {
            operands.map(reading).collect()
        } else if SEARCHERS.contains(&program) {
            let has_script = self.arguments().any(|word| word == "-f" || word.starts_with("--expression="));
            let paths: Vec<_> = operands.skip(usize::from(!has_script)).collect();
            let edited = if program == "sed" && !self.prints_lines() { paths.as_slice() } else { &[] };
            paths.iter().copied().map(reading).chain(edited.iter().map(|path| (Access::Edit, *path))).collect()
        } else if WRITERS.contains(&program) {
            let paths: Vec<_> = operands.collect();
            let sources = if matches!(program, "cp" | "mv") { paths.len().saturating_sub(1) } else { 0 };
            let edited =
                paths.iter().skip(if self.is_plain_copy() { sources } else { 0 }).map(|path| (Access::Edit, *path));
            paths.iter().take(sources).copied().map(reading).chain(edited).collect()
        } else {
            Vec::new()
        }
    }
}

fn is_cluster_of(option: &str, letters: &str) -> bool {
    option.chars().skip(1).all(|letter| letters.contains(letter))
}
