//! The hook that the settings register: its binary, its table and its answer.

use serde_json::Value;

use super::canary::Installed;
use super::examination::{Exam, REINSTALL};
use super::files::{FileUse, Found};
use super::report::FaultCode;
use crate::client::Platform;
use crate::fleet::{built, executable};

use crate::client::settings::hooks;
use crate::table::{Invalid, LocalHook, Table};

impl Exam<'_> {
    /// `own` is the document that pepc built, before any drop-in. Gives the installed table.
    pub(super) fn examine_hook(&mut self, own: &Value) -> Option<Table> {
        let table_place = built::table_place(self.report.platform, own);
        let Some((hook, handler)) =
            hooks::tool_gates(own).find_map(|handler| Some((LocalHook::of_handler(handler)?, handler)))
        else {
            self.unseen(match hooks::tool_gates(own).any(|handler| handler["url"].is_string()) {
                true => "The remote hook: no canary is sent over the network. Ask its /healthz.",
                false => "A canary: these settings register no pepc hook, so the client's own rules stand alone.",
            });
            return self.examine_table(&table_place, own, false);
        };

        let binary = self.inspect(&hook.binary, FileUse::Binary);
        if matches!(binary, Found::Nothing) {
            let message = "the settings run it as their hook, but it is not there";
            self.report.fault(FaultCode::MissingBinary, &hook.binary, message, FileUse::Binary.loss(), REINSTALL);
        }
        let table = self.examine_table(&table_place, own, true)?;
        if let (Found::Usable(binary), Ok(located)) = (binary, self.root.locate(&table_place)) {
            let (platform, system) = (self.report.platform, executable::platform_of(&binary));
            if platform == Platform::Linux && executable::is_dynamic(&binary) {
                let loss = "A user can take over the hook, with LD_PRELOAD in their own settings.";
                self.report.fault(FaultCode::WrongBinary, &hook.binary, "it is dynamically linked", loss, REINSTALL);
            }
            if let Some(other) = system.filter(|system| *system != platform) {
                let message = format!("it is a {other} program, on a {platform} machine");
                let next = format!("Run `pepc install` again, with a pepc for {platform} as `--binary`.");
                self.report.fault(FaultCode::WrongBinary, &hook.binary, &message, FileUse::Binary.loss(), &next);
            } else if system.is_some_and(|system| system != Platform::HOST) {
                self.unseen(&format!("The hook's answer to a canary: a {platform} program cannot run here."));
            } else if self.is_user_writable(&hook.binary) {
                self.unseen("The hook's answer to a canary: a binary that users can change is not run.");
            } else {
                let options =
                    handler["args"].as_array().into_iter().flatten().skip(3).filter_map(Value::as_str).collect();
                let table_path = located.path;
                self.send_canary(&Installed { place: &hook.binary, binary, table_path, table: &table, options });
            }
        }
        Some(table)
    }

    fn examine_table(&mut self, place: &str, own: &Value, is_needed: bool) -> Option<Table> {
        let bytes = match self.read(place, FileUse::Table) {
            Found::Usable(bytes) => bytes,
            Found::Nothing if is_needed => {
                let message = "the hook reads its rules from it, but it is not there";
                self.report.fault(FaultCode::MissingTable, place, message, FileUse::Table.loss(), REINSTALL);
                return None;
            }
            Found::Nothing | Found::Unusable => return None,
        };
        let table = Table::from_json(&bytes).inspect_err(|invalid| {
            let code =
                if matches!(invalid, Invalid::Version(_)) { FaultCode::TableVersion } else { FaultCode::InvalidFile };
            self.report.fault(code, place, &format!("the table {invalid}"), FileUse::Table.loss(), REINSTALL);
        });
        let table = table.ok()?;
        if !built::in_step(own, &table) {
            let (consequence, next) = match is_needed {
                true => (
                    "The client and the hook enforce different policies, and neither may be the reviewed one.",
                    REINSTALL,
                ),
                false => (
                    "The settings in force do not run the hook, so this table enforces nothing here.",
                    "Run `pepc install` on the built folder again, or remove the table if it is left over.",
                ),
            };
            let message = "it was not built with the settings in force, or one of the two was edited";
            self.report.fault(FaultCode::TableOutOfStep, place, message, consequence, next);
        }
        self.report.profile = Some(table.profile.clone());
        self.report.digest = Some(table.digest.clone());
        self.report.mode = Some(table.mode);
        Some(table)
    }
}
