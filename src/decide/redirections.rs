//! A redirection opens its file whatever the command is, so it needs the grant that Write or Read would need.

use super::case::{Case, Contents, Main};
use super::{Cause, Ruling};
use crate::client::{ToolCall, Verdict};
use crate::pattern::{Hole, TextBuf, text};
use crate::shell::{Access, FileAccess};
use crate::table::{Fallback, Unsure};

impl<'t> Case<'t, '_, '_> {
    /// `None` where the redirection is granted, or left to the client.
    pub fn ruling_on_redirection(&self, file: &FileAccess) -> Option<Ruling<'t>> {
        if self.table.default == Fallback::Client {
            return None;
        }
        let may_be_granted = file.path.starts_with(Hole::UNKNOWN) && self.grants_project(file.access);
        match self.refusal_of_tool(file) {
            Some(_) if may_be_granted || file.after_failed_cd => {}
            // Unknown text may hold `..`, so only a grant of every path is sure to cover it.
            None if file.path.contains(Hole::ARBITRARY) => {
                self.refusal_of_tool(&FileAccess::of_tool(TextBuf::from("/"), file.access, false))?;
            }
            certain => return certain,
        }
        let is_denied = self.table.default == Fallback::Deny && self.table.unsure == Unsure::Deny;
        let why = format!("a redirection may open `{}`, which no rule is sure to allow", file.path.as_text());
        Some(Ruling {
            verdict: if is_denied { Verdict::Deny } else { Verdict::Ask },
            cause: Cause::CannotTell { rule: None, why },
        })
    }

    /// What the default makes of Write or Read on that file, where no rule grants it.
    fn refusal_of_tool(&self, file: &FileAccess) -> Option<Ruling<'t>> {
        Some(self.ruling_as_tool(file)).filter(|ruling| ruling.verdict < Verdict::Default)
    }

    /// What grants and the default make of Write or Read on that file.
    pub fn ruling_as_tool(&self, file: &FileAccess) -> Ruling<'t> {
        let path = file.path.to_string();
        let call = if file.access == Access::Edit { ToolCall::edit(&path) } else { ToolCall::read(&path) };
        let mut contents = Contents { main: Main::Path, ..Contents::default() };
        contents.analysis.accesses.push(FileAccess::of_tool(file.path.clone(), file.access, false));
        Case::new(self.table, &call, self.context, &contents).granted()
    }

    /// Whether a file of any name in the project is granted.
    fn grants_project(&self, access: Access) -> bool {
        let path = text![self.context.project.unwrap_or(self.context.cwd), "/", Hole::Name];
        self.refusal_of_tool(&FileAccess::of_tool(path, access, false)).is_none()
    }
}
