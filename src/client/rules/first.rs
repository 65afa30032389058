//! One rule against one call.

use super::{Form, Rule, ignored_by_allow};
use crate::client::{Place, ToolCall};

impl Rule {
    /// Whether this rule, alone in its list, matches the call. In a shell line a deny or ask needs one
    /// command, and an allow all of them. `!` rules need their list: use [`super::RuleSet`].
    pub fn matches(&self, call: &ToolCall, place: &Place<'_>) -> bool {
        if let Form::Path(_, pattern) = &self.form {
            let path = call.text("file_path").unwrap_or_default().strip_prefix(place.cwd).unwrap_or_default();
            let mut found = false;
            pattern.each_match(&path.split('/').skip(1).collect::<Vec<_>>(), |_| found = true);
            return found;
        }
        let words: Vec<_> = call.text("command").unwrap_or_default().split(' ').collect();
        self.matches_words(&call.tool_name, &words)
    }

    /// Whether it matches one simple command of `tool`: its words as written, with quotes and leading
    /// assignments, and without redirections.
    pub fn matches_words(&self, tool: &str, words: &[impl AsRef<str>]) -> bool {
        let from = |start: usize| words.iter().skip(start).map(AsRef::as_ref).collect::<Vec<_>>().join(" ");
        self.names(tool)
            && match &self.form {
                Form::WholeTool => true,
                Form::Command(pattern) => pattern.matches(&from(0)) || pattern.matches(&from(ignored_by_allow(words))),
                _ => false,
            }
    }
}
