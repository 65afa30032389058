//! Runs the `test` blocks of profiles.

mod client;
mod rehearsals;

use std::path::PathBuf;

pub use client::on_client;
use rustc_hash::{FxHashMap, FxHashSet};

use super::input::Input;
use super::selection::Selection;
use crate::analysis::programs;
use crate::analysis::verify::{Finding, Given, Verifier};
use crate::client::Platform;
use crate::client::sandbox::{self, Confinement};

use crate::compile::{self, Build};
use crate::decide::effective_policy::EffectivePolicy;
use crate::host::Failure;
use crate::host::files::expand_wildcards;
use crate::parallel::side_by_side;
use crate::policy;
use crate::report::test::{self as report, Checked};
use crate::table::Fallback;

/// The builds of each profile that `arguments` name, or of the current repo's.
pub fn load(arguments: &[PathBuf], needs_linux: bool) -> Result<Vec<Vec<Build>>, Failure> {
    let mut selections =
        expand_wildcards(arguments).iter().map(|argument| Selection::open(argument)).collect::<Result<Vec<_>, _>>()?;
    if arguments.is_empty() {
        selections.push(Selection::work_tree()?);
    }
    let mut profiles = Vec::new();
    for Selection { name, tree, inputs, .. } in &mut selections {
        for input in inputs {
            let Input::Profile(profile) = input else {
                return Err(Failure::Usage(format!("{name} is not a policy: tests are `test` blocks in a .kdl file")));
            };
            if needs_linux {
                profile.config.platforms.push(Platform::Linux);
            }
            profiles.push((&*profile, &**tree));
        }
    }
    let translated = side_by_side(&profiles, |(profile, tree)| {
        let builds = profile.translate(&|path| tree.read(path))?;
        Ok(if profile.is_pack() { builds.into_iter().map(standing_alone).collect() } else { builds })
    });
    translated.into_iter().collect()
}

/// What came of one profile's tests, and the rules that none of them reaches.
pub fn review(builds: &[Build]) -> (Vec<Checked<'_>>, Vec<&policy::Rule>) {
    let Some(first) = builds.first() else { return Default::default() };
    let mut verifiers = Verifiers::default();
    let results = check(builds, &mut verifiers);
    let is_listed = |rule: &&policy::Rule| {
        let file = &rule.span.source;
        rule.waiver.is_none() && (!policy::is_pack(file) || file.name == first.policy.origin.source.name)
    };
    let (listed, unwaived) = (first.policy.all_rules().filter(is_listed).collect(), verifiers.position(first, false));
    (results, verifiers.0[unwaived].unreached(&first.policy, listed))
}

/// Each test of a profile, once.
pub fn on_any_platform(builds: &[Build]) -> Vec<&policy::Test> {
    let mut seen = FxHashSet::default();
    builds.iter().flat_map(|build| &build.policy.tests).filter(|test| seen.insert(test.name.span.key())).collect()
}

/// The failures of one profile's tests, for a terminal.
pub fn failures(builds: &[Build]) -> String {
    let Some(first) = builds.first() else { return String::new() };
    report::failures(&first.policy.profile, &results(builds), builds.len())
}

pub fn results(builds: &[Build]) -> Vec<Checked<'_>> {
    check(builds, &mut Verifiers::default())
}

/// A pack has no default of its own. One that only restricts is tested where all else passes, and one
/// that grants where all else is denied.
fn standing_alone(mut pack: Build) -> Build {
    if pack.policy.rules.iter().all(|rule| rule.effect.restricts()) {
        pack.policy.pep.iter_mut().for_each(|pep| pep.default = Fallback::Client);
    }
    compile::as_enforced(&pack.policy, true)
}

/// Every expectation on every platform, said once where platforms agree.
fn check<'b>(builds: &'b [Build], verifiers: &mut Verifiers) -> Vec<Checked<'b>> {
    let mut results: Vec<Checked<'_>> = Vec::new();
    let (mut positions, mut findings) = (FxHashMap::<_, Vec<usize>>::default(), FxHashMap::default());
    for build in builds {
        // The verifier for each pair of `keep_waivers` and `stops_rehearsals`.
        let mut chosen = FxHashMap::default();
        let mut confinements = FxHashMap::default();
        let judges_programs = has_sandbox(build) || !builds.iter().any(has_sandbox);
        for test in &build.policy.tests {
            let keep_waivers = !test.is_inherited;
            for expectation in test.expectations.iter().filter(|it| judges_programs || !it.by_program) {
                let mut verify = |stops_rehearsals: bool| {
                    if expectation.by_program {
                        let confinement = confinements.entry(keep_waivers).or_insert_with(|| {
                            Confinement::of(&enforced(build, keep_waivers).settings, build.policy.platform)
                        });
                        return programs::verify(confinement.as_ref(), expectation);
                    }
                    let at = *chosen.entry((keep_waivers, stops_rehearsals)).or_insert_with(|| {
                        if stops_rehearsals {
                            let stopping = compile::as_enforced(&rehearsals::stopped_too(&build.policy), keep_waivers);
                            verifiers.position(&stopping, keep_waivers)
                        } else {
                            verifiers.position(build, keep_waivers)
                        }
                    });
                    let finding = findings.entry((at, expectation.subject.span.key()));
                    finding.or_insert_with(|| verifiers.0[at].verify(expectation, &Given::of(test))).clone()
                };
                let (mut finding, mut overlooks_rehearsals) = (verify(false), false);
                if rehearsals::may_explain(expectation, &finding)
                    && let holds @ Finding::Holds { .. } = verify(true)
                {
                    (finding, overlooks_rehearsals) = (holds, true);
                }
                let earlier = positions.entry(expectation.subject.span.key()).or_default();
                match earlier.iter().find(|at| results[**at].finding == finding) {
                    Some(at) => results[*at].platforms.push(build.policy.platform),
                    None => {
                        earlier.push(results.len());
                        results.push(Checked {
                            test,
                            expectation,
                            finding,
                            overlooks_rehearsals,
                            platforms: vec![build.policy.platform],
                        });
                    }
                }
            }
        }
    }
    results
}

/// A `program` claim is about the platforms that can have a sandbox. `build` names the others.
fn has_sandbox(build: &Build) -> bool {
    sandbox::exists_on(build.policy.platform)
}

/// What the tests of `build` meet. Most builds hold no rule back, and need not be lowered again.
fn enforced(build: &Build, keep_waivers: bool) -> EffectivePolicy {
    if compile::holds_back(&build.policy, keep_waivers) {
        let Build { settings, table, .. } = compile::as_enforced(&build.policy, keep_waivers);
        EffectivePolicy::compiled(settings, table)
    } else {
        EffectivePolicy::compiled(build.settings.clone(), build.table.clone())
    }
}

/// One for each set of rules that a profile's tests meet. Most profiles have one for all platforms.
#[derive(Default)]
struct Verifiers(Vec<Verifier>);

impl Verifiers {
    fn position(&mut self, build: &Build, keep_waivers: bool) -> usize {
        let effective = enforced(build, keep_waivers);
        self.0.iter().position(|known| known.policy.judges_like(&effective)).unwrap_or_else(|| {
            self.0.push(Verifier::new(effective));
            self.0.len() - 1
        })
    }
}
