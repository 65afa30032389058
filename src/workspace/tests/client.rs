//! Holds a real client to what pepc says of a profile's tests.

use std::path::{Path, PathBuf};

use crate::analysis::programs;
use crate::analysis::verify::{Example, Finding, Verifier};
use crate::client::sandbox::Confinement;
use crate::client::settings::Scope;
use crate::client::{CallContext, Platform, Verdict};
use crate::compile::Build;
use crate::decide::effective_policy::EffectivePolicy;
use crate::fleet::{Built, trial};
use crate::host::{self, Failure};
use crate::report::test::{Checked, Trial, Trials};

/// Puts each example, and a call from each claim, to the client. It is held to what pepc says of the
/// files as they ship, with their waivers and monitored rules, on this day.
pub fn on_client<'a>(
    client: &Path,
    built: Option<&Path>,
    builds: &[Build],
    results: &'a [Checked<'a>],
) -> Result<Trials<'a>, Failure> {
    let Some(build) = builds.iter().find(|build| build.policy.platform == Platform::Linux) else {
        return Ok(Trials::default());
    };
    let files = match built {
        None => Built::of(build),
        Some(folder) => {
            let linux = Platform::Linux.to_string();
            let inner = [folder.join(&build.policy.profile).join(&linux), folder.join(&linux)];
            Built::read(inner.iter().find(|inner| inner.is_dir()).map_or(folder, PathBuf::as_path))?
        }
    };
    let on_linux = results.iter().filter(|checked| checked.platforms.contains(&Platform::Linux));
    let examples: Vec<(&Checked<'_>, &Example)> = on_linux
        .filter_map(|checked| match &checked.finding {
            Finding::Holds { example, .. } | Finding::Fails { example, .. } => Some((checked, example)),
            Finding::CannotTell(_) => None,
        })
        .collect();
    let put = examples.iter().map(|(checked, example)| match example {
        Example::Call(deed) if checked.expectation.by_program => trial::Example::Program(deed.clone()),
        Example::Call(call) => trial::Example::Call(call.clone()),
        Example::Event(input) => trial::Example::Event(input.clone()),
    });
    let put: Vec<trial::Example> = put.collect();
    let answers = trial::run(client, &files, &put)?;

    let shipped = Verifier::new(EffectivePolicy::new(build.settings.clone(), Scope::Managed, build.table.clone()));
    let confinement = Confinement::of(&build.settings, Platform::Linux);
    let place = CallContext { today: host::today(), ..CallContext::example() };
    let trials = examples.into_iter().zip(&answers.outcomes).map(|((checked, example), outcome)| {
        let verdict = match example {
            Example::Call(deed) if checked.expectation.by_program => programs::verdict(confinement.as_ref(), deed),
            Example::Call(call) => shipped.policy.judge(call, &place).verdict,
            Example::Event(input) => shipped.judge_event(input, &place).map_or(Verdict::Deny, |(verdict, _)| verdict),
        };
        Trial { checked, example, verdict, outcome: outcome.to_string(), agrees: outcome.agrees_with(verdict) }
    });
    let mut trials: Vec<Trial<'_>> = trials.collect();
    // The native rules are all that holds where the hook is never asked, so they are tried alone too.
    if let Some(native) = files.without_hooks() {
        let regime = EffectivePolicy::new(build.settings.clone(), Scope::Managed, None);
        let outcomes = trial::run(client, &native, &put)?.outcomes;
        for (trial, outcome) in trials.iter_mut().zip(outcomes).filter(|(trial, _)| trial.agrees == Some(true)) {
            let (Example::Call(call), false) = (trial.example, trial.checked.expectation.by_program) else { continue };
            let verdict = regime.judge(call, &place).verdict;
            if outcome.agrees_with(verdict) == Some(false) {
                (trial.verdict, trial.agrees) = (verdict, Some(false));
                trial.outcome = format!("{outcome}, on its own rules with the hook taken out");
            }
        }
    }
    let warnings = answers.warnings.iter().map(|warning| format!("the client warns: {warning}"));
    let mut remarks: Vec<String> = warnings.chain(answers.notes.iter().map(|note| format!("note: {note}"))).collect();
    if trials.iter().any(|trial| !trial.checked.test.given.is_empty()) {
        remarks.push(
            "note: the sandbox has none of the facts in `given`, so those calls were compared without them".into(),
        );
    }
    Ok(Trials { version: answers.version, remarks, trials })
}
