//! Questions about calls, put to the automata and answered with natural examples.

use super::automata::{Answer, Language, Limits, NoOthers, Others, Solver};
use super::{calls, examples};

pub struct Prover {
    solver: Solver,
    universe: Language,
}

impl Prover {
    pub fn new() -> Self {
        Self { solver: Solver::new(Limits::DEFAULT), universe: calls::universe() }
    }

    /// A natural call that is in all of `within`, and in none of the languages that are `avoided`.
    pub fn find(&mut self, within: &[&Language], avoided: &dyn Others) -> Answer {
        let templates: Vec<String> = within.iter().map(|language| language.template()).collect();
        let guesses = templates.iter().flat_map(|template| examples::fillings(template));
        let within = [within, &[&self.universe]].concat();
        let found = match self.solver.escape(&within, avoided, guesses) {
            Answer::Escapes(found) => found,
            settled => return settled,
        };
        let mut fits = |text: &String| {
            within.iter().all(|language| self.solver.holds(language, text))
                && self.solver.holder(avoided, text).is_none()
        };
        Answer::Escapes(examples::fillings(&examples::template_of(&found)).find(&mut fits).unwrap_or(found))
    }

    /// Whether the `chosen` languages hold every call of `focus`. A cover has none to spare.
    pub fn cover(&mut self, focus: &Language, chosen: &dyn Others) -> Answer {
        let template = focus.template();
        let within = [focus, &self.universe];
        match self.solver.escape(&within, chosen, examples::fillings(&template)) {
            Answer::Covered(cover) => Answer::Covered(self.solver.minimal(&within, chosen, cover)),
            open => open,
        }
    }

    pub fn holds(&mut self, calls: &Language, text: &str) -> bool {
        self.solver.holds(calls, text)
    }

    pub fn holder(&mut self, chosen: &dyn Others, text: &str) -> Option<usize> {
        self.solver.holder(chosen, text)
    }

    /// Whether the two are shown to share a call.
    pub fn meet(&mut self, one: &Language, other: &Language) -> bool {
        self.may_meet(one, other) && matches!(self.find(&[one, other], &NoOthers), Answer::Escapes(_))
    }

    /// A quick test. `false` proves that the two share no call.
    pub fn may_meet(&mut self, one: &Language, other: &Language) -> bool {
        self.solver.may_meet(one, other)
    }
}
