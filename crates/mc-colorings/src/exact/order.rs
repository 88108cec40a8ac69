//! The search for an elimination order.

use mc_core::{Cancelled, Observer, Stream, stream};

use super::annealing::{self, Tree};
use super::classes::Classes;
use super::forecast;
use super::greedy::{Greedy, Rule};
use crate::Problem;

/// The search may cost this share of the work that the best order so far will take.
const EFFORT: f64 = 0.2;
/// The first orders are measured up to this multiple of the budget, to see if others may fit it.
const HOPE: f64 = 300.0;
/// The least that an entry of a table is charged.
pub(super) const ENTRY_BYTES: f64 = 24.0;

/// The elimination of one vertex.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Step {
    pub(super) vertex: usize,
    /// The vertices that it is still joined to, directly or through eliminated ones. The last of them
    /// is the next to go.
    pub(super) scope: Vec<u32>,
    /// The predicted number of entries in its table.
    pub(super) patterns: f64,
}

pub(super) struct Order {
    pub(super) steps: Vec<Step>,
    pub(super) classes: Classes,
    pub(super) work: f64,
}

const RULES: [Rule; 4] = [Rule::MinFill, Rule::Sweep(0), Rule::Sweep(3), Rule::Sweep(2)];

pub(super) struct Search<'a> {
    problem: &'a Problem,
    /// The best so far. It has no steps until one is found.
    order: Order,
    /// The most work and memory that the tables may be predicted to take.
    work: f64,
    bytes: f64,
    spent: f64,
    observer: &'a dyn Observer,
}

impl<'a> Search<'a> {
    /// Tries the greedy rules, which is quick.
    pub(super) fn new(
        problem: &'a Problem,
        work: f64,
        bytes: f64,
        observer: &'a dyn Observer,
    ) -> Self {
        let n = problem.vertices();
        // Memory bounds the work too, since each entry is visited only a few times.
        let work = work.min(n as f64 * bytes / 4.0);
        let order = Order { steps: Vec::new(), classes: Classes::new(problem), work: HOPE * work };
        let mut search = Self { problem, order, work, bytes, spent: 0.0, observer };
        let is_too_long = n as f64 * forecast::addition(problem, n / 2) > work;
        for (index, rule) in
            RULES.into_iter().enumerate().filter(|_| !is_too_long && !observer.cancelled())
        {
            if (index < 2 && search.order.steps.is_empty()) || search.is_worthwhile() {
                search.try_rule(rule, None);
            }
        }
        search
    }

    /// The work of the best order so far, or some multiple of the budget.
    pub(super) fn predicted(&self) -> f64 {
        self.order.work
    }

    /// Improves the order while that is worthwhile, and returns it if it is predicted to fit.
    pub(super) fn finish(mut self) -> Result<Option<Order>, Cancelled> {
        let (problem, mut rng) = (self.problem, stream(0, 0));
        for round in 0.. {
            self.observer.check()?;
            if !self.is_worthwhile() {
                break;
            }
            self.try_rule(RULES[round % 4], Some(&mut rng));
            if problem.vertices() <= annealing::MAX_VERTICES {
                let mut tree = Tree::new(problem, self.order.steps.iter().map(|step| step.vertex));
                self.spent += tree.anneal(100 * (1 + round), &mut rng);
                let leaves = (0..problem.vertices()).filter(|&v| problem.degree(v) == 1);
                self.try_rule(Rule::Follow(&leaves.chain(tree.order()).collect::<Vec<_>>()), None);
            }
        }
        let fits = !self.order.steps.is_empty()
            && self.order.steps.iter().all(|step| ENTRY_BYTES * step.patterns <= self.bytes);
        Ok((fits && self.order.work <= self.work).then_some(self.order))
    }

    fn is_worthwhile(&self) -> bool {
        !self.order.steps.is_empty()
            && self.spent < EFFORT * self.order.work.min(self.work / 10.0).min(1e9)
    }

    fn try_rule(&mut self, rule: Rule, rng: Option<&mut Stream>) {
        let mut greedy = Greedy::new(self.problem, &self.order.classes, rule, rng, self.observer);
        let better = greedy.eliminate(self.order.work, HOPE * self.bytes);
        self.spent += greedy.spent;
        if let Some(better) = better {
            (self.order.steps, self.order.work) = better;
        }
    }
}
