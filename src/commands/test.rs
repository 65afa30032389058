//! `pepc test`.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::Status;
use crate::analysis::verify::{Example, Finding, Verifier};
use crate::client::settings::Scope;
use crate::client::{CallContext, Platform, Verdict};
use crate::compile::config::Config;
use crate::compile::{self, Build};
use crate::decide::effective_policy::EffectivePolicy;
use crate::fleet::{Built, trial};
use crate::host::parallel::side_by_side;
use crate::host::repo::{self, Repo};
use crate::host::{self, Failure, files, terminal};
use crate::policy::{self, packs};
use crate::report::test::{self as report, Checked, Trial};
use crate::table::{Fallback, Mode};

/// Run the policy's tests; with --client, on a real client too
///
/// A literal target in a `test` block is an example. One with a wildcard is a claim about every call
/// that it matches, which is proven or refuted with a counterexample.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pepc test                               Every profile of this repo
  pepc test policies/sre.kdl
  pepc test std:secrets                   A built-in pack's own tests
  pepc test --client \"$(which claude)\"    Approve a client release: no network, no account")]
pub struct Args {
    /// Profiles, or packs as std:NAME [default: all of this repo's profiles]
    #[arg(value_name = "FILE.kdl")]
    files: Vec<PathBuf>,
    /// Also put the examples to this client binary, in a sandbox (Linux, with bubblewrap)
    #[arg(long, value_name = "PATH")]
    client: Option<PathBuf>,
    /// Give the client the files in this built folder, in place of a fresh build
    #[arg(long, value_name = "DIR", requires = "client")]
    built: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let paths = if args.files.is_empty() { Repo::current()?.profiles()? } else { args.files };
    let profiles = side_by_side(&paths, |path| translate(path, args.client.is_some()));
    let profiles = profiles.into_iter().collect::<Result<Vec<_>, _>>()?;
    let mut has_failed = false;
    for (builds, (results, unreached)) in profiles.iter().zip(side_by_side(&profiles, |builds| review(builds))) {
        let Some(first) = builds.first() else { continue };
        let profile = &first.policy.profile;
        terminal::print(&report::failures(profile, &results, builds.len()))?;
        terminal::print(&report::summary(profile, &first.policy.tests, &results, &unreached))?;
        has_failed |= !results.iter().all(Checked::holds);
        if let Some(client) = &args.client {
            has_failed |= !client_agrees(client, args.built.as_deref(), builds, &results)?;
        }
    }
    Ok(Status::failed_if(has_failed))
}

/// What came of one profile's tests, and the rules that none of them reaches.
fn review(builds: &[Build]) -> (Vec<Checked<'_>>, Vec<&policy::Rule>) {
    let Some(first) = builds.first() else { return Default::default() };
    let mut verifiers = Verifiers::default();
    let results = check(builds, &mut verifiers);
    let is_listed = |rule: &&policy::Rule| {
        let file = &rule.span.source.name;
        rule.waiver.is_none() && (!file.starts_with(packs::PREFIX) || *file == first.policy.origin.source.name)
    };
    let (listed, unwaived) = (first.policy.all_rules().filter(is_listed).collect(), verifiers.position(first, false));
    (results, verifiers.0[unwaived].unreached(&first.policy, listed))
}

/// The failures of one profile's tests, for a terminal; `None` if they all pass.
pub(super) fn failures(builds: &[Build]) -> Option<String> {
    Some(report::failures(&builds.first()?.policy.profile, &check(builds, &mut Verifiers::default()), builds.len()))
        .filter(|text| !text.is_empty())
}

fn translate(path: &Path, needs_linux: bool) -> Result<Vec<Build>, Failure> {
    let name = path.to_string_lossy();
    let (source, mut config) = match name.strip_prefix(packs::PREFIX) {
        Some(pack) => {
            let all = || packs::names().collect::<Vec<_>>().join(", ");
            let unknown = || Failure::Usage(format!("there is no pack {name}\nThe packs are {}.", all()));
            (policy::pack(pack).ok_or_else(unknown)?, Config::default())
        }
        None if repo::is_kdl(path) => (files::read_source(path)?, Repo::config_for(path)?),
        None => return Err(Failure::Usage(format!("{name} is not a policy: tests are `test` blocks in a .kdl file"))),
    };
    config.platforms.extend(needs_linux.then_some(Platform::Linux));
    let builds = compile::translate(&source, &config, &files::read)?;
    Ok(if name.starts_with(packs::PREFIX) { builds.into_iter().map(standing_alone).collect() } else { builds })
}

/// A pack has no default of its own. One that only restricts is tested where all else passes, and one
/// that grants where all else is denied.
fn standing_alone(mut pack: Build) -> Build {
    if pack.policy.rules.iter().all(|rule| rule.effect.restricts()) {
        pack.policy.pep.iter_mut().for_each(|pep| pep.default = Fallback::Client);
    }
    compile::as_enforced(&pack, true)
}

/// Every expectation on every platform, said once where platforms agree.
fn check<'b>(builds: &'b [Build], verifiers: &mut Verifiers) -> Vec<Checked<'b>> {
    let mut results: Vec<Checked<'_>> = Vec::new();
    let (mut positions, mut findings) = (FxHashMap::<_, Vec<usize>>::default(), FxHashMap::default());
    for build in builds {
        let mut chosen = [None, None];
        for test in &build.policy.tests {
            let keep_waivers = !test.is_inherited;
            let at = *chosen[usize::from(keep_waivers)].get_or_insert_with(|| verifiers.position(build, keep_waivers));
            for expectation in &test.expectations {
                let finding = findings.entry((at, expectation.subject.span.key()));
                let finding = finding.or_insert_with(|| verifiers.0[at].verify(expectation)).clone();
                let earlier = positions.entry(expectation.subject.span.key()).or_default();
                match earlier.iter().find(|at| results[**at].finding == finding) {
                    Some(at) => results[*at].platforms.push(build.policy.platform),
                    None => {
                        earlier.push(results.len());
                        results.push(Checked { test, expectation, finding, platforms: vec![build.policy.platform] });
                    }
                }
            }
        }
    }
    results
}

/// One for each set of rules that a profile's tests meet. Most profiles have one for all platforms.
#[derive(Default)]
struct Verifiers(Vec<Verifier>);

impl Verifiers {
    fn position(&mut self, build: &Build, keep_waivers: bool) -> usize {
        let is_lifted = |mode: Mode, has_waiver: bool| !mode.enforces() || (has_waiver && !keep_waivers);
        let policy = &build.policy;
        let (settings, table) =
            if policy.is_monitored() || policy.all_rules().any(|rule| is_lifted(rule.mode, rule.waiver.is_some())) {
                let Build { settings, table, .. } = compile::as_enforced(build, keep_waivers);
                (settings, table)
            } else {
                (build.settings.clone(), build.table.clone())
            };
        let regime = EffectivePolicy::new(settings, Scope::Managed, table);
        self.0.iter().position(|known| known.regime.judges_like(&regime)).unwrap_or_else(|| {
            self.0.push(Verifier::new(regime));
            self.0.len() - 1
        })
    }
}

/// Puts each example, and a call from each claim, to the client. It is held to what pepc says of the
/// files as they ship, with their waivers and monitored rules, on this day.
fn client_agrees(
    client: &Path,
    built: Option<&Path>,
    builds: &[Build],
    results: &[Checked<'_>],
) -> Result<bool, Failure> {
    let Some(build) = builds.iter().find(|build| build.policy.platform == Platform::Linux) else { return Ok(false) };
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
    let put = examples.iter().map(|(_, example)| match example {
        Example::Call(call) => trial::Example::Call(call.clone()),
        Example::Event(input) => trial::Example::Event(input.clone()),
    });
    let put: Vec<trial::Example> = put.collect();
    let answers = trial::run(client, &files, &put)?;

    let shipped = Verifier::new(EffectivePolicy::new(build.settings.clone(), Scope::Managed, build.table.clone()));
    let place = CallContext { today: host::today(), ..CallContext::example() };
    let trials = examples.into_iter().zip(&answers.outcomes).map(|((checked, example), outcome)| {
        let verdict = match example {
            Example::Call(call) => shipped.regime.judge(call, &place).verdict,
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
            let Example::Call(call) = trial.example else { continue };
            let verdict = regime.judge(call, &place).verdict;
            if outcome.agrees_with(verdict) == Some(false) {
                (trial.verdict, trial.agrees) = (verdict, Some(false));
                trial.outcome = format!("{outcome}, on its own rules with the hook taken out");
            }
        }
    }
    let warnings = answers.warnings.iter().map(|warning| format!("the client warns: {warning}"));
    let remarks: Vec<String> = warnings.chain(answers.notes.iter().map(|note| format!("note: {note}"))).collect();
    terminal::print(&report::trials(&build.policy.profile, &answers.version, &remarks, &trials))?;
    Ok(trials.iter().any(|trial| trial.agrees.is_some()) && trials.iter().all(|trial| trial.agrees != Some(false)))
}
