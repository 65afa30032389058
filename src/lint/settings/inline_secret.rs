use super::reading::tier;
use super::texts::{Text, texts};
use crate::client::settings::Tier;
use crate::lint::{Example, Lint, Subject};
use crate::source::secrecy::credential;
use crate::source::{Code, Diagnostic, Source};

pub const LINT: Lint = Lint {
    code: Code::InlineSecret,
    summary: "A credential in a file that everyone can read",
    explanation: "\
A token in managed settings can be read by every program on the machine, including the agent. One in
a project's settings can be read by everyone who clones it. A person's own `~/.claude/settings.json`
and `settings.local.json` are not reported.

The lint finds:

- tokens with a well-known prefix, and authorization headers;
- passwords in URLs, and in options such as `curl -u`;
- values under names such as `…_TOKEN`, and long random values of variables.

pepc never prints such a value, even when this lint is off.",
    bad: Example::Json(r#"{ "env": { "OTEL_EXPORTER_OTLP_HEADERS": "Authorization=Bearer 0f9e8d7c6b5a4e3d" } }"#),
    good: Example::Json(r#"{ "otelHeadersHelper": "/opt/telemetry/headers.sh" }"#),
    check,
};

const FROM_A_STORE: &str = "read the new one from the environment or a secret store when it is needed";

fn check(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let readers = match tier(subject.scope, subject.settings) {
        Tier::Managed => "every user of every machine that gets these settings",
        Tier::Project => "everyone who can clone this project",
        Tier::User | Tier::Local => return Vec::new(),
    };
    let mut findings = Vec::new();
    for text in texts(subject) {
        let mut found = credential::find(text.value);
        let is_whole_value =
            credential::is_named_secret(text.key, text.value) || credential::is_random_variable(text.key, text.value);
        if found.is_empty() && is_whole_value {
            found.push(credential::Credential { range: 0..text.value.len(), kind: "a credential" });
        }
        findings.extend(found.into_iter().map(|credential| {
            let message = format!("this is {}, which {readers} can read", credential.kind);
            let place = text.place_of(credential.range);
            Diagnostic::new(LINT.code, place, message).help(format!("revoke it, and {}", alternative(&text)))
        }));
    }
    // A file that is not text has nothing to find.
    for source in
        subject.policy.iter().flat_map(|policy| &policy.files).flat_map(|file| Source::decode(&file.from, &file.bytes))
    {
        findings.extend(credential::find(&source.text).into_iter().map(|credential| {
            let message = format!("this is {}, which {readers} can read", credential.kind);
            Diagnostic::new(LINT.code, source.span(credential.range), message)
                .help(format!("revoke it, and {FROM_A_STORE}"))
        }));
    }
    findings
}

fn alternative(text: &Text<'_>) -> &'static str {
    match text.key {
        key if key.starts_with("OTEL_") => "have the script named by `otelHeadersHelper` print the headers",
        "ANTHROPIC_API_KEY" | "ANTHROPIC_AUTH_TOKEN" => "have the script named by `apiKeyHelper` print the new one",
        _ => FROM_A_STORE,
    }
}
