//! Lints on settings and hook registrations.

mod broken_hook;
mod bypass_available;
mod claudeignore;
mod confusable_text;
mod content_capture;
mod dead_matcher;
mod duplicate_key;
mod hook_fails_open;
mod impossible_setting;
mod inline_secret;
mod managed_mcp;
mod misplaced_setting;
mod missing_managed_hooks_only;
mod placeholder;
mod reading;
mod repairs;
mod sandbox_fails_open;
mod syntax;
mod texts;
mod unknown_event;
mod unknown_setting;
mod weak_lock;
mod wording;
mod wrong_type;

pub use claudeignore::claudeignore;
pub use impossible_setting::concerns_windows;
pub use managed_mcp::managed_mcp;
pub use wording::Syntax;

use super::Lint;

pub(super) const LINTS: &[&Lint] = &[
    &missing_managed_hooks_only::LINT,
    &unknown_setting::LINT,
    &misplaced_setting::LINT,
    &wrong_type::LINT,
    &duplicate_key::LINT,
    &unknown_event::LINT,
    &dead_matcher::LINT,
    &broken_hook::LINT,
    &hook_fails_open::LINT,
    &weak_lock::LINT,
    &bypass_available::LINT,
    &sandbox_fails_open::LINT,
    &impossible_setting::LINT,
    &content_capture::LINT,
    &inline_secret::LINT,
    &placeholder::LINT,
    &confusable_text::LINT,
    &syntax::LINT,
];
