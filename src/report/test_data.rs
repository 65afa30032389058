//! What `pepc test` found, for programs: as JSON, and as JUnit XML.

use schemars::JsonSchema;
use serde::Serialize;

use super::markup;
use super::test::{Checked, Trials};
use crate::policy::{Rule, Test};
use crate::source::printable;
use crate::source::secrecy::hidden;

/// The output of `pepc test --format json`.
#[derive(Default, Serialize, JsonSchema)]
pub struct TestRun {
    pub passed: bool,
    pub profiles: Vec<ProfileTests>,
}

#[derive(Serialize, JsonSchema)]
pub struct ProfileTests {
    pub profile: String,
    /// With `--client`, the last is the comparison with that client.
    pub tests: Vec<TestResult>,
    /// The rules that no test reaches.
    pub unreached: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct TestResult {
    pub name: String,
    /// Where it is written. The comparison with a client has no place.
    pub file: Option<String>,
    pub line: Option<usize>,
    pub passed: bool,
    /// One for each expectation that does not hold.
    pub failures: Vec<String>,
}

impl ProfileTests {
    pub fn new(profile: &str, tests: &[&Test], results: &[Checked<'_>], unreached: &[&Rule]) -> Self {
        let result = |test: &&Test| {
            let span = &test.name.span;
            let own = results.iter().filter(|checked| !checked.holds() && checked.test.name.span.key() == span.key());
            let failures: Vec<String> = own.map(|checked| checked.failure().join(": ")).collect();
            let (file, line) = (Some(span.source.name.clone()), Some(span.position().0));
            TestResult { name: test.name.value.clone(), file, line, passed: failures.is_empty(), failures }
        };
        let unreached = unreached.iter().map(|rule| rule.id.clone()).collect();
        Self { profile: profile.into(), tests: tests.iter().map(result).collect(), unreached }
    }

    pub fn add_trials(&mut self, trials: &Trials<'_>) {
        let disagreements = trials.trials.iter().filter(|trial| trial.agrees == Some(false));
        let mut failures: Vec<String> = disagreements.map(|trial| trial.account().join(": ")).collect();
        if failures.is_empty() && !trials.agree() {
            failures.push("the client was shown nothing".into());
        }
        let name = format!("client {} agrees", trials.version);
        self.tests.push(TestResult { name, file: None, line: None, passed: trials.agree(), failures });
    }
}

impl TestRun {
    pub fn junit(&self) -> String {
        let text = |text: &str| markup::html(&printable(&hidden(text)));
        let counts = |tests: Vec<&TestResult>| {
            format!("tests=\"{}\" failures=\"{}\"", tests.len(), tests.iter().filter(|test| !test.passed).count())
        };
        let all = counts(self.profiles.iter().flat_map(|profile| &profile.tests).collect());
        let mut xml = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"pepc\" {all}>\n");
        for ProfileTests { profile, tests, .. } in &self.profiles {
            let profile = text(profile);
            xml += &format!("  <testsuite name=\"{profile}\" {}>\n", counts(tests.iter().collect()));
            for TestResult { name, file, line, failures, .. } in tests {
                xml += &format!("    <testcase classname=\"{profile}\" name=\"{}\"", text(name));
                xml.extend(
                    file.as_ref().zip(*line).map(|(file, line)| format!(" file=\"{}\" line=\"{line}\"", text(file))),
                );
                let failures: Vec<String> = failures.iter().map(|failure| text(failure)).collect();
                xml += &match failures.first() {
                    None => "/>\n".into(),
                    Some(first) => {
                        format!(
                            ">\n      <failure message=\"{first}\">{}</failure>\n    </testcase>\n",
                            failures.join("\n")
                        )
                    }
                };
            }
            xml += "  </testsuite>\n";
        }
        xml + "</testsuites>\n"
    }
}
