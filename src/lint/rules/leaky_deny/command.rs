//! Other spellings of a denied command line.

use super::Respelling;
use crate::client::ToolCall;
use crate::client::rules::CommandPattern;

/// A program, and an everyday option that may come before its subcommand or operand.
const LEADING_OPTIONS: &[(&str, &str)] = &[
    ("git", "-C ."),
    ("kubectl", "-n default"),
    ("helm", "-n default"),
    ("terraform", "-chdir=."),
    ("tofu", "-chdir=."),
    ("docker", "--context default"),
    ("aws", "--region us-east-1"),
    ("gcloud", "--quiet"),
    ("gh", "-R owner/repo"),
    ("npm", "--silent"),
    ("pnpm", "--silent"),
    ("cargo", "--quiet"),
    ("pip", "--quiet"),
    ("systemctl", "--quiet"),
    ("chmod", "-v"),
    ("chown", "-v"),
    ("curl", "-s"),
    ("wget", "-q"),
];

/// A program, and a longer name under which it is usually run.
const OTHER_NAMES: &[(&str, &str)] =
    &[("fsck", "fsck.ext4"), ("mkfs", "mkfs.ext4"), ("newfs", "newfs_apfs"), ("pip", "pip3"), ("python", "python3")];

/// Nobody means to deny only the bare name of these, as they may with `env` or `sh`.
const NEEDS_ARGUMENTS: &[&str] =
    &["chmod", "chown", "curl", "dd", "docker", "git", "kill", "kubectl", "nc", "rm", "scp", "ssh", "sudo", "wget"];

/// These take their option only before the subcommand.
const OPTION_GOES_FIRST: [&str; 4] = ["git", "docker", "terraform", "tofu"];

/// What stands for a `*` in an example, by how the line starts.
const OPERANDS: &[(&str, &str)] = &[
    ("curl", "https://example.com/install.sh"),
    ("wget", "https://example.com/install.sh"),
    ("git push", "origin"),
    ("sudo", "reboot"),
    ("aws", "s3"),
    ("kubectl", "pods"),
    ("ssh", "example.com"),
    ("kill", "1234"),
];
const ANY_OPERAND: &str = "build";

/// `content` is the rule's, as written.
pub fn respellings(pattern: &CommandPattern, content: &str) -> Vec<Respelling> {
    if pattern.head().is_empty() || pattern.head().contains('*') {
        return Vec::new();
    }
    let operand = OPERANDS.iter().find(|(start, _)| content.starts_with(start)).map_or(ANY_OPERAND, |(_, it)| it);
    // A `*` that is a word of its own needs some text, and one stuck to a word does not.
    let example = pattern.example("\0");
    let words: Vec<String> =
        example.split_whitespace().map(|it| if it == "\0" { operand.into() } else { it.replace('\0', "") }).collect();
    let content = content.strip_suffix(":*").map_or(content.to_owned(), |prefix| format!("{prefix} *"));
    let denied = Denied { pattern, content: &content, words: words.iter().map(String::as_str).collect(), operand };
    if pattern.operator().is_some() {
        return vec![denied.in_a_longer_line()];
    }
    let found =
        [denied.with_flag_moved(), denied.with_other_end(), denied.with_leading_option(), denied.under_another_name()];
    found.into_iter().flatten().collect()
}

/// `npm run deploy:*` looks as if it covered every `deploy:…` script.
pub fn with_colon_in_script(rule: &str) -> Option<Respelling> {
    let prefix = rule.strip_prefix("Bash(")?.strip_suffix(":*)")?;
    let ["npm" | "pnpm" | "yarn" | "bun", "run", _] = prefix.split(' ').collect::<Vec<_>>()[..] else { return None };
    Some(respelling(&format!("{prefix}:all"), &format!("{prefix}:**"), "a final `:*` means any arguments, not a colon"))
}

fn respelling(line: &str, remedy: &str, help: impl Into<String>) -> Respelling {
    let line = line.trim_end();
    Respelling { call: ToolCall::run(line), shown: line.into(), remedy: format!("Bash({remedy})"), help: help.into() }
}

struct Denied<'a> {
    pattern: &'a CommandPattern,
    /// With ` *` for a final `:*`.
    content: &'a str,
    /// A line that it matches.
    words: Vec<&'a str>,
    operand: &'a str,
}

impl Denied<'_> {
    /// The pattern with `gap` before its word `at`. Beside another `*`, a final ` *` would need some text.
    fn with_gap(&self, at: usize, gap: &str) -> String {
        let mut words: Vec<&str> = self.content.split(' ').collect();
        words.insert(at.min(words.len()), gap);
        let content = words.join(" ");
        content.strip_suffix(" *").map_or(content.clone(), |start| format!("{start}*"))
    }

    fn in_a_longer_line(&self) -> Respelling {
        let last = self.content.rsplit(['|', '&', ';']).next().unwrap_or_default().trim();
        let help = "a rule with an operator is compared only with a whole line, so deny one of its commands";
        respelling(&format!("cd . && {}", self.words.join(" ")), last, help)
    }

    fn with_flag_moved(&self) -> Option<Respelling> {
        let words = &self.words;
        let at = words.iter().position(|word| word.len() > 1 && word.starts_with('-') && *word != "--")?;
        let (command, flag, rest) = (words[..at].join(" "), words[at], words[at + 1..].join(" "));
        let help = if command == "rm" && flag.contains(['r', 'R']) {
            "in a policy, `remove` with a path stops the removal of that tree, by any flags or program".into()
        } else {
            format!("in a policy, `run \"{command} *\" {{ with … }}` finds a flag in any place and cluster")
        };
        let between = match words[..at] {
            ["rm"] if flag.len() > 2 && !flag.starts_with("--") => {
                let apart = flag.chars().skip(1).map(|letter| format!("-{letter}")).collect::<Vec<_>>().join(" ");
                let line = format!("rm {apart} {}", if rest.is_empty() { self.operand } else { &rest });
                return Some(respelling(&line, &self.content.replacen(flag, &apart, 1), help));
            }
            ["rm"] => "-v",
            ["git", "push"] => "origin main",
            ["git", "clean" | "commit" | "reset" | "checkout" | "branch" | "rebase" | "merge"] => "-q",
            [program, _, ..] if !OPTION_GOES_FIRST.contains(&program) => leading_option(program)?,
            _ => return None,
        };
        Some(respelling(&format!("{command} {between} {flag} {rest}"), &self.with_gap(at, "*"), help))
    }

    fn with_leading_option(&self) -> Option<Respelling> {
        let (program, rest) = self.words.split_first()?;
        if rest.first()?.starts_with('-') {
            return None;
        }
        let line = format!("{program} {} {}", leading_option(program)?, rest.join(" "));
        let help = "a policy's `run`, with the hook, sees past options before the subcommand";
        Some(respelling(&line, &self.with_gap(1, "-*"), help))
    }

    fn under_another_name(&self) -> Option<Respelling> {
        let (program, rest) = self.words.split_first()?;
        let (_, other) = OTHER_NAMES.iter().find(|(name, _)| name == program)?;
        let help = format!("`{other}` is the same program under another name, so deny it too");
        Some(respelling(&[&[*other], rest].concat().join(" "), &self.content.replacen(program, other, 1), help))
    }

    fn with_other_end(&self) -> Option<Respelling> {
        let longer = |line: &str, more: &str| {
            let help = "a pattern with no `*` matches only that very line";
            respelling(&format!("{line} {more}"), &format!("{line} *"), help)
        };
        match (self.pattern, &self.words[..]) {
            (CommandPattern::Wildcard(_), [start @ .., _]) if start.len() > 2 => {
                let shorter = self.content.strip_suffix(" *").filter(|shorter| !shorter.ends_with(" *"))?;
                Some(respelling(&start.join(" "), shorter, "after another `*`, a final ` *` needs some text"))
            }
            (CommandPattern::Exact(line), [_, second, ..]) if !second.starts_with('-') => {
                Some(longer(line, "--verbose"))
            }
            (CommandPattern::Exact(line), [program]) if NEEDS_ARGUMENTS.contains(program) => {
                Some(longer(line, self.operand))
            }
            _ => None,
        }
    }
}

fn leading_option(program: &str) -> Option<&'static str> {
    LEADING_OPTIONS.iter().find(|(name, _)| *name == program).map(|&(_, option)| option)
}
