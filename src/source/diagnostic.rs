//! A finding as data. Every output format renders this one value.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::span::Span;

/// A lint's one name: its code, suppression, config key, SARIF id and docs anchor.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
    strum::VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Code {
    MissingManagedHooksOnly,
    MisplacedWildcard,
    UnreachableAllow,
    UnreachableAsk,
    RedundantRule,
    InvalidRule,
    DeadRule,
    PathAnchor,
    LeakyDeny,
    BroadAllow,
    UnknownSetting,
    MisplacedSetting,
    WrongType,
    DuplicateKey,
    UnknownTool,
    UnknownEvent,
    DeadMatcher,
    UnenforceableRule,
    BrokenHook,
    HookFailsOpen,
    WeakLock,
    BypassAvailable,
    SandboxFailsOpen,
    SkippedBySandbox,
    UnlockedSandbox,
    HostConflict,
    BareExclusion,
    CostlySandboxGlob,
    ImpossibleSetting,
    ContentCapture,
    InlineSecret,
    Placeholder,
    ConfusableText,
    ExpiredWaiver,
    MissingRequiredPart,
    PolicyConflict,
    Syntax,
}

impl Code {
    /// The level of this lint's findings, unless a finding or `pepc.toml` says otherwise.
    pub fn severity(self) -> Severity {
        match self {
            Self::RedundantRule => Severity::Note,
            Self::UnreachableAsk
            | Self::LeakyDeny
            | Self::BroadAllow
            | Self::BrokenHook
            | Self::WeakLock
            | Self::BypassAvailable
            | Self::SandboxFailsOpen
            | Self::SkippedBySandbox
            | Self::UnlockedSandbox
            | Self::HostConflict
            | Self::BareExclusion
            | Self::CostlySandboxGlob
            | Self::ContentCapture
            | Self::ExpiredWaiver => Severity::Warning,
            _ => Severity::Error,
        }
    }

    /// Whether `ignore` and `pepc.toml` can silence it. A file that has no meaning cannot be accepted.
    pub fn is_ignorable(self) -> bool {
        !matches!(self, Self::Syntax | Self::PolicyConflict | Self::MissingRequiredPart)
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

/// Boxed, so that a `Result` that carries one stays small.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Finding>);

#[derive(Clone, Debug)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    /// What is wrong and what really happens because of it, in one sentence.
    pub message: String,
    /// The narrowest place at fault.
    pub span: Span,
    pub label: Option<String>,
    /// Other places that take part, in any file.
    pub related: Vec<Label>,
    /// What to do next.
    pub help: Option<String>,
    pub fix: Option<Fix>,
}

#[derive(Clone, Debug)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

/// A repair that `--fix` may apply. It never widens a grant.
#[derive(Clone, Debug)]
pub struct Fix {
    pub edits: Vec<Edit>,
    /// The repair makes a rule work that did nothing before.
    pub starts_enforcing: bool,
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub span: Span,
    pub replacement: String,
}

impl Diagnostic {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        let (severity, message) = (code.severity(), message.into());
        Self(Box::new(Finding {
            code,
            severity,
            message,
            span,
            label: None,
            related: Vec::new(),
            help: None,
            fix: None,
        }))
    }

    pub fn syntax(span: Span, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(Code::Syntax, span, message).help(help)
    }

    pub fn severity(mut self, severity: Severity) -> Self {
        self.severity = severity;
        self
    }

    pub fn label(mut self, text: impl Into<String>) -> Self {
        self.label = Some(text.into());
        self
    }

    pub fn related(mut self, span: Span, text: impl Into<String>) -> Self {
        self.related.push(Label { span, text: text.into() });
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.help = Some(text.into());
        self
    }

    pub fn fix(mut self, edits: Vec<Edit>, starts_enforcing: bool) -> Self {
        self.fix = Some(Fix { edits, starts_enforcing });
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl std::ops::Deref for Diagnostic {
    type Target = Finding;

    fn deref(&self) -> &Finding {
        &self.0
    }
}

impl std::ops::DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Finding {
        &mut self.0
    }
}
