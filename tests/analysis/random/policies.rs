//! Random policies and settings files, and random edits of them.

use std::fmt;

use fastrand::Rng;
use pepc::client::Platform;

/// The targets of one family overlap. A policy draws most of its rules from one or two.
#[rustfmt::skip]
const FAMILIES: &[Family] = &[
    Family {
        targets: &[
            r#"run "git *""#, r#"run "git push *""#, r#"run "git push""#, r#"run "git push -f *""#, r#"run "git status *""#,
            r#"run "git -C api *""#, r#"run "git * main""#, r#"run "git push origin *""#, r#"run "git*""#, r#"run "* --force""#,
            r#"run "sudo *""#, r#"run "*""#, r#"tool "Bash""#,
        ],
        restricting: &[
            r#"run "git push *" { with "-f" "--force"; }"#, r#"run "git push *" { with "--force"; }"#, r#"run "git <verb> *""#,
            r#"run "git *" { with "-f"; with "main"; }"#,
        ],
        exceptions: &[r#"run "git status *""#, r#"run "git push origin main""#, r#"run "git push *" { with "-f"; }"#, r#"tool "Monitor""#],
        natives: &[
            "Bash(git *)", "Bash(git:*)", "Bash(git push *)", "Bash(git push:*)", "Bash(git push)", "Bash(git * main)", "Bash(sudo *)",
            "Bash(sudo git push)", "Bash(* --force)", "Bash(curl * | sh)", "Bash(curl *)", "Bash", "PowerShell(git *)",
        ],
    },
    Family {
        targets: &[
            r#"run "make *""#, r#"run "make test *""#, r#"run "make test""#, r#"run "make * *""#, r#"run "make""#, r#"run "uv run *""#,
            r#"run "uv *""#, r#"run "twine upload *""#, r#"run "npm *""#, r#"run "npm test""#, r#"run "npm publish *""#,
            r#"run "nohup make *""#, r#"run "bash *""#, r#"run "echo *""#, r#"run "./deploy.sh *""#, r#"run "withcreds *""#,
            r#"tool "Monitor""#, r#"tool "PowerShell""#,
        ],
        restricting: &[r#"run "make *" { with "deploy" "test"; }"#, r#"run "npm install *""#],
        exceptions: &[r#"run "make test *""#, r#"run "pytest *""#, r#"run "npm publish --dry-run""#, r#"native "Bash(make test)""#],
        natives: &[
            "Bash(make *)", "Bash(make test:*)", "Bash(make test)", "Bash(npm *)", "Bash(npm publish)", "Bash(npm test && npm publish)",
            "Bash(uv run *)", "Bash(find *)", "Bash(find . -delete)", "Bash(run_in_background:true)", "Monitor",
        ],
    },
    Family {
        targets: &[
            r#"run "kubectl *""#, r#"run "kubectl delete *""#, r#"run "kubectl get *""#, r#"run "aws *""#, r#"run "aws s3 *""#,
            r#"run "aws s3 ls *""#, r#"run "aws * describe-*""#, r#"run "rm *""#, r#"run "rm -rf *""#, r#"run "find *""#,
        ],
        restricting: &[r#"run "aws <service> delete-<what> *""#, r#"run "rm *" { with "-r" "-R"; }"#],
        exceptions: &[r#"run "aws <service> describe-<what> *""#, r#"run "aws s3 ls *""#, r#"run "kubectl get *""#, r#"run "rm -rf build""#],
        natives: &["Bash(kubectl *)", "Bash(kubectl delete *)", "Bash(aws *)", "Bash(aws s3 ls)", "Bash(rm *)", "Bash(rm -rf:*)"],
    },
    Family {
        targets: &[
            r#"read "./**""#, r#"read "./src/**""#, r#"read "./secrets/**""#, r#"read "./secrets/prod/**""#, r#"read "./{src,secrets}""#,
            r#"edit "./**""#, r#"edit "./src/**""#, r#"edit "./secrets/**""#, r#"edit "./*.txt""#, r#"read "./.env""#, r#"run "cat *""#,
            r#"run "make *""#, r#"tool "Read""#, r#"tool "Write""#, r#"tool "Edit""#, r#"tool "Grep""#,
        ],
        restricting: &[r#"read ".env""#, r#"read ".env*""#, r#"read ".env.*""#, r#"read "*.csv""#, r#"read "secrets""#, r#"edit "*.csv""#, r#"edit ".env""#],
        exceptions: &[r#"read ".env.example""#, r#"read "./secrets/a.txt""#, r#"edit "./src/**""#, r#"run "ls *""#, r#"tool "Glob""#],
        natives: &[
            "Read(/**)", "Read(/src/**)", "Read(secrets/**)", "Read(.env)", "Read(.env.*)", "Read(!.env.example)", "Edit(/**)", "Edit(/src/**)",
            "Edit(*.csv)", "Edit(!src/data.csv)", "Read", "Edit", "Read(*)", "Write(*)", "Bash(cat *)", "Bash(make *)",
        ],
    },
    Family {
        targets: &[
            r#"read "~/**""#, r#"read "~/.ssh/**""#, r#"read "~/.ssh/id_rsa""#, r#"read "~/notes/**""#, r#"edit "~/**""#, r#"edit "~/notes/**""#,
            r#"read "/**""#, r#"edit "/**""#, r#"read "/etc/**""#, r#"edit "/tmp/**""#, r#"read "C:/keys/**""#, r#"run "make *""#, r#"tool "Read""#,
        ],
        restricting: &[r#"read "*.pem""#, r#"read "key.pem""#, r#"read "id_{rsa,dsa}""#, r#"edit "*.pem""#],
        exceptions: &[r#"read "~/.ssh/config""#, r#"read "~/notes/**""#, r#"edit "/tmp/**""#, r#"run "cat *""#],
        natives: &["Read(~/**)", "Read(~/.ssh/**)", "Read(//**/*.pem)", "Read(//etc/**)", "Edit(~/notes/**)", "Edit(//**)", "Read(//**)", "Bash(make *)"],
    },
    Family {
        targets: &[r#"run "rm *""#, r#"run "rm -rf *""#, r#"run "find *""#, r#"edit "./**""#, r#"tool "Bash""#],
        restricting: &[
            r#"remove "~""#, r#"remove "/""#, r#"remove "/**""#, r#"remove "~/**""#, r#"remove "./src""#, r#"remove "./src/**""#, r#"remove ".""#,
            r#"remove "secrets""#, r#"remove "~/.ssh""#, r#"remove "./{src,secrets}""#,
        ],
        exceptions: &[r#"remove "/tmp/**""#, r#"remove "build""#, r#"remove "./src""#, r#"run "rm -rf build""#],
        natives: &["Bash(rm *)", "Bash(rm -rf /)", "Bash(find *)", "Edit(/src/**)"],
    },
    Family {
        targets: &[
            r#"fetch "*""#, r#"fetch "*.example.com""#, r#"fetch "api.example.com""#, r#"fetch "example.com""#, r#"fetch "docs.rs""#,
            r#"tool "WebFetch""#, r#"tool "WebSearch""#, r#"tool "Agent""#, r#"tool "Skill""#, r#"tool "Artifact""#, r#"mcp "github""#,
            r#"mcp "github" "get_*""#, r#"mcp "github" "get_issue""#, r#"mcp "db" "query""#, r#"tool "ReadMcpResourceTool""#,
        ],
        restricting: &[r#"tool "Web*""#, r#"tool "mcp__*""#, r#"mcp "*" "delete_*""#, r#"tool "*""#],
        exceptions: &[r#"fetch "api.example.com""#, r#"fetch "docs.rs""#, r#"mcp "github" "get_*""#, r#"tool "WebSearch""#],
        natives: &[
            "WebFetch", "WebFetch(domain:*)", "WebFetch(domain:*.example.com)", "WebFetch(domain:api.example.com)", "mcp__github",
            "mcp__github__get_*", "Agent", "Agent(Explore)", "Skill(deploy)", "Skill(deploy *)", "WebSearch",
        ],
    },
];

struct Family {
    /// For any effect.
    targets: &'static [&'static str],
    /// For a deny or an ask.
    restricting: &'static [&'static str],
    exceptions: &'static [&'static str],
    natives: &'static [&'static str],
}

/// For each event, its fields.
#[rustfmt::skip]
const EVENTS: &[(&str, &[&str])] = &[
    ("PreToolUse", &[
        r#"field "tool_input.owner" regex="^acme$""#, r#"field "tool_input.owner" regex="^(acme|labs)$""#, r#"field "tool_input.owner" regex="labs""#,
        r#"field "tool_input.command" regex="--force""#, r#"field "tool_input.command" regex="test""#,
    ]),
    ("PostToolUse", &[r#"field "tool_input.command" regex="test""#, r#"field "tool_input.command" regex="test|push""#]),
    ("UserPromptSubmit", &[
        r#"field "prompt" regex="key""#, r##"field "prompt" regex=#"\bkey\b"#"##, r#"field "prompt" regex="A[KS]IA[0-9]{4}""#,
        r#"field "prompt" regex="AKIA""#, r#"field "prompt" regex="test$""#,
    ]),
    ("ConfigChange", &[r#"field "source" regex="settings""#, r#"field "source" regex="^user_""#, r#"field "source" regex="skills""#]),
];

#[rustfmt::skip]
const CONDITIONS: &[&str] = &[
    r#"when { branch "main"; }"#, r#"when { branch "main" "release/*"; }"#, r#"when { branch "release/*"; }"#, r#"unless { branch "main"; }"#,
    r#"when { branch "*"; env "STAGE" "prod*"; }"#, r#"when { env "STAGE" "prod"; }"#, r#"unless { agent "*"; }"#, r#"unless { agent "Explore"; }"#,
    r#"when { branch "main"; }; unless { user "alice"; }"#, r#"when { input "owner" regex="^acme"; }"#, r#"when { input "owner" regex="^acme$"; }"#,
    r#"when { file "./pnpm-lock.yaml"; }"#, r#"when { kube-context "*prod*"; }"#,
];

#[rustfmt::skip]
const LINES: &[&str] = &[
    r#"wrapper "withcreds""#, r#"wrapper "mise exec --""#, r#"use "std:read-only-shell""#, r#"use "std:git-safety""#, r#"use "std:secrets""#,
    r#"use "std:cloud-safety""#, r#"use "std:no-publish""#, r#"use "std:destructive-shell""#, r#"use "std:housekeeping""#, r#"use "std:tamper-guard""#,
];

#[rustfmt::skip]
const HOOKS: &[&str] = &[
    "pep default=deny", "pep default=deny", "pep default=deny", "pep default=client", "pep default=client", "pep default=client", "pep default=ask",
    "pep default=deny unsure=deny", "pep default=client unsure=deny", "pep default=deny mode=monitor", "pep #false",
];

/// Rules that `--fix` may want to repair.
#[rustfmt::skip]
const NATIVE_SLIPS: &[&str] = &[
    "bash(git push *)", "Bash(git push*)", "Bash(git:* push)", "Bash(git push * :*)", "Bash( make test )", "Bash(make test :*)", "Bash(make *",
    "Bash(git push:*) ", "Write(/src/**)", "Write(secrets/**)", "Glob(/secrets/**)", "Read(/etc/hosts)", "Read(/home/dev/.ssh/**)", "Read(/tmp/**)",
    "Read($HOME/.ssh/**)", "Read(./src/../secrets/**)", "Read(*.{pem,csv})", "Read(secrets:*)", "Read(secrets\\prod)", "Edit(/etc/**)", "Read(.)",
    "WebFetch(example.com)", "WebFetch(https://example.com)", "WebFetch(domain:example.com:443)", "WebFetch(domain:**.example.com)",
    "mcp__github(get_issue)", "mcp_github", "Webfetch", "WebSearch(*x)", "MultiEdit(/src/**)",
];

#[rustfmt::skip]
const SLIPS: &[&str] = &[
    r#"run "git push:*""#, r#"run "make:*""#, r#"run "git push*""#, r#"read " .env""#, r#"read "secrets\\prod""#, r#"read "$HOME/.ssh/**""#,
    r#"fetch "https://example.com""#, r#"fetch "*example.com""#, r#"tool "Websearch""#, r#"tool "WebSearch ""#,
];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

#[derive(Clone)]
struct Rule {
    effect: &'static str,
    id: String,
    /// In a settings file, the one native rule.
    targets: Vec<String>,
    except: Vec<String>,
    conditions: Option<&'static str>,
    /// A position in [`EVENTS`].
    event: Option<usize>,
    /// The platform that it is for.
    only_on: Option<&'static str>,
    status: Status,
}

#[derive(Clone, Copy)]
enum Status {
    Enforced,
    Monitored,
    Waived(&'static str),
}

#[derive(Clone)]
pub struct Policy {
    /// `None` for a settings file.
    pub platform: Option<Platform>,
    families: [usize; 2],
    hook: &'static str,
    lines: Vec<&'static str>,
    rules: Vec<Rule>,
}

impl Policy {
    pub fn random(rng: &mut Rng) -> Self {
        let families = [rng.usize(..FAMILIES.len()), rng.usize(..FAMILIES.len())];
        Self::of(rng, families)
    }

    pub fn with_overlaps(rng: &mut Rng) -> Self {
        let family = rng.usize(..FAMILIES.len());
        Self::of(rng, [family; 2])
    }

    pub fn with_slips(rng: &mut Rng) -> Self {
        let mut policy = Self::random(rng);
        for _ in 0..3 {
            let slip = if policy.platform.is_some() && rng.bool() {
                pick(rng, SLIPS).into()
            } else {
                policy.native(pick(rng, NATIVE_SLIPS))
            };
            let effect = pick(rng, &["deny", "deny", "ask", "allow"]);
            let rule = Rule {
                effect,
                targets: vec![slip],
                except: Vec::new(),
                event: None,
                status: Status::Enforced,
                ..policy.rule(rng)
            };
            policy.rules.push(rule);
        }
        policy
    }

    fn of(rng: &mut Rng, families: [usize; 2]) -> Self {
        let platform = pick(
            rng,
            &[
                None,
                None,
                Some(Platform::Windows),
                Some(Platform::Console),
                Some(Platform::Linux),
                Some(Platform::Linux),
                Some(Platform::Linux),
                Some(Platform::Linux),
            ],
        );
        let lines = (0..pick(rng, &[0, 0, 0, 0, 0, 1, 1, 2])).map(|_| pick(rng, LINES)).collect();
        let mut policy = Self { platform, families, hook: pick(rng, HOOKS), lines, rules: Vec::new() };
        policy.rules = (0..rng.usize(2..8)).map(|_| policy.rule(rng)).collect();
        policy
    }

    pub fn file_name(&self) -> &'static str {
        if self.platform.is_some() { "policies/p.kdl" } else { "managed-settings.json" }
    }

    fn family(&self, rng: &mut Rng) -> &'static Family {
        &FAMILIES[self.families[usize::from(rng.u8(..4) == 0)]]
    }

    fn native(&self, rule: &str) -> String {
        if self.platform.is_some() { format!("native {rule:?}") } else { format!("{rule:?}") }
    }

    fn rule(&self, rng: &mut Rng) -> Rule {
        let event =
            if self.platform.is_some() && rng.u8(..6) == 0 { Some(pick(rng, &[0, 0, 0, 1, 2, 3])) } else { None };
        let mut rule = Rule {
            effect: "",
            id: format!("r{}", rng.u32(..)),
            targets: Vec::new(),
            except: Vec::new(),
            conditions: None,
            event,
            only_on: None,
            status: Status::Enforced,
        };
        rule.effect = self.effect(rng, &rule);
        let count = if self.platform.is_none() { 1 } else { pick(rng, &[1, 1, 1, 1, 2, usize::from(event.is_none())]) };
        rule.targets = (0..count).map(|_| self.target(rng, &rule)).collect();
        if self.platform.is_some() {
            if rng.u8(..4) == 0 {
                rule.except = self.exceptions(rng, &rule);
            }
            if rng.u8(..6) == 0 {
                rule.status = Status::random(rng);
            }
            if rng.u8(..5) == 0 {
                rule.conditions = Some(pick(rng, CONDITIONS));
            }
            if rng.u8(..12) == 0 {
                rule.only_on = Some(pick(rng, &["linux", "windows"]));
            }
        }
        rule
    }

    fn effect(&self, rng: &mut Rng, rule: &Rule) -> &'static str {
        match rule.event.map(|event| EVENTS[event].0) {
            None if self.platform.is_none() => pick(rng, &["deny", "ask", "allow"]),
            None => pick(rng, &["deny", "deny", "ask", "ask", "allow", "allow", "pass"]),
            Some("PreToolUse") => pick(rng, &["deny", "deny", "ask"]),
            Some("ConfigChange") => pick(rng, &["deny", "allow"]),
            Some(_) => "deny",
        }
    }

    fn target(&self, rng: &mut Rng, rule: &Rule) -> String {
        let family = self.family(rng);
        match rule.event.map(|event| EVENTS[event]) {
            Some((event, fields)) if !event.ends_with("ToolUse") || rng.u8(..4) == 0 => pick(rng, fields).into(),
            _ if self.platform.is_none() || rng.u8(..6) == 0 => self.native(pick(rng, family.natives)),
            _ if rule.restricts()
                && rng.usize(..family.targets.len() + 2 * family.restricting.len()) >= family.targets.len() =>
            {
                pick(rng, family.restricting).into()
            }
            _ => pick(rng, family.targets).into(),
        }
    }

    fn exceptions(&self, rng: &mut Rng, rule: &Rule) -> Vec<String> {
        let exception = |rng: &mut Rng| match rule.event.map(|event| EVENTS[event]) {
            Some((event, fields)) if !event.ends_with("ToolUse") || rng.bool() => pick(rng, fields).into(),
            _ => {
                let family = self.family(rng);
                pick(rng, family.exceptions).into()
            }
        };
        if rule.restricts() { (0..rng.usize(1..=2)).map(|_| exception(rng)).collect() } else { Vec::new() }
    }

    pub fn edited(&self, rng: &mut Rng) -> Self {
        let mut new = self.clone();
        for _ in 0..pick(rng, &[1, 1, 1, 2]) {
            let at = rng.usize(..new.rules.len());
            let rule = &mut new.rules[at];
            match rng.u8(..if self.platform.is_some() { 18 } else { 8 }) {
                0..=2 => new.rules.push(self.rule(rng)),
                3..=5 if !rule.targets.is_empty() => rule.targets[0] = self.target(rng, rule),
                3..=6 => rule.effect = self.effect(rng, rule),
                7 => rng.shuffle(&mut new.rules),
                8..=9 => rule.except = self.exceptions(rng, rule),
                10 => (rule.id, rule.status) = (format!("r{}", rng.u32(..)), Status::random(rng)),
                11 => rule.status = Status::random(rng),
                12 => rule.event = if rule.event.is_none() && rule.restricts() { Some(0) } else { None },
                14..=15 => rule.conditions = if rng.u8(..4) == 0 { None } else { Some(pick(rng, CONDITIONS)) },
                13 => new.hook = pick(rng, HOOKS),
                _ => new.lines.push(pick(rng, LINES)),
            }
        }
        new
    }

    /// Without the target on this line of its text, counted from 1.
    pub fn without_line(&self, line: usize) -> Self {
        let (_, Some((rule, target))) = self.lines()[line - 1] else { panic!("line {line} has no target:\n{self}") };
        let mut new = self.clone();
        new.rules[rule].targets.remove(target);
        if new.rules[rule].targets.is_empty() {
            new.rules.remove(rule);
        }
        new
    }

    /// Each line, with the positions of the rule and the target that it holds.
    fn lines(&self) -> Vec<(String, Option<(usize, usize)>)> {
        let plain = |text: &str| (text.to_owned(), None);
        let rules = || self.rules.iter().enumerate();
        if self.platform.is_none() {
            // Each list has a valid rule, so that the client never withholds the allows.
            let list = |effect| {
                let entries = rules().filter(move |(_, rule)| rule.effect == effect);
                let entries = entries.map(|(at, rule)| (format!("{},", rule.targets[0]), Some((at, 0))));
                let end = format!("\"mcp__{effect}\"]{}", if effect == "allow" { "}}" } else { "," });
                [plain(&format!("{effect:?}: ["))].into_iter().chain(entries).chain([plain(&end)])
            };
            return [plain("{\"permissions\": {")]
                .into_iter()
                .chain(["deny", "ask", "allow"].into_iter().flat_map(list))
                .collect();
        }
        let mut lines: Vec<_> = [self.hook].iter().chain(&self.lines).map(|line| plain(line)).collect();
        for (at, rule) in rules() {
            let mut blocks: Vec<String> =
                rule.only_on.iter().map(|platform| format!("platform {platform:?} {{ ")).collect();
            blocks.extend(rule.event.map(|event| format!("on {:?} {{ ", EVENTS[event].0)));
            let mode = if matches!(rule.status, Status::Monitored) && rule.restricts() { " mode=monitor" } else { "" };
            lines.push(plain(&format!("{}{} {:?}{mode} {{", blocks.concat(), rule.effect, rule.id)));
            lines.extend(
                rule.targets.iter().enumerate().map(|(index, target)| (format!("    {target}"), Some((at, index)))),
            );
            lines.extend(rule.except.iter().map(|exception| plain(&format!("    except {{ {exception}; }}"))));
            if rule.restricts() {
                lines.extend(rule.conditions.map(|blocks| plain(&format!("    {blocks}"))));
            }
            lines.push(plain(&"}; ".repeat(blocks.len() + 1)));
            if let Status::Waived(until) = rule.status {
                lines.push(plain(&format!("waive {:?} reason=\"Needed.\" {until}", rule.id)));
            }
        }
        lines
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines().iter().try_for_each(|(line, _)| writeln!(f, "{line}"))
    }
}

impl Rule {
    fn restricts(&self) -> bool {
        matches!(self.effect, "deny" | "ask")
    }
}

impl Status {
    fn random(rng: &mut Rng) -> Self {
        let limits = [
            "",
            r#"until="2098-01-01""#,
            r#"until="2099-01-01""#,
            r#"{ when { user "alice"; }; }"#,
            r#"until="2099-01-01" { when { user "al*" "bob"; }; }"#,
        ];
        if rng.u8(..3) == 0 { pick(rng, &[Self::Enforced, Self::Monitored]) } else { Self::Waived(pick(rng, &limits)) }
    }
}
