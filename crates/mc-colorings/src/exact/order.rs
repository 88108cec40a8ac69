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

/// The best order that is found, if it is predicted to fit.
pub(super) fn best(
    problem: &Problem,
    work: f64,
    bytes: f64,
    observer: &dyn Observer,
) -> Result<Option<Order>, Cancelled> {
    const RULES: [Rule; 4] = [Rule::MinFill, Rule::Sweep(0), Rule::Sweep(3), Rule::Sweep(2)];
    let n = problem.vertices();
    // Memory bounds the work too, since each entry is visited only a few times.
    let work = work.min(n as f64 * bytes / 4.0);
    if n as f64 * forecast::addition(problem, n / 2) > work {
        return Ok(None);
    }
    let order = Order { steps: Vec::new(), classes: Classes::new(problem), work: HOPE * work };
    let (mut search, mut rng) = (Search { problem, order, bytes, spent: 0.0 }, stream(0, 0));
    let is_worthwhile =
        |search: &Search| search.spent < EFFORT * search.order.work.min(work / 10.0).min(1e9);
    for (index, rule) in RULES.into_iter().enumerate() {
        let is_due = if search.order.steps.is_empty() { index < 2 } else { is_worthwhile(&search) };
        if is_due {
            search.try_rule(rule, None);
        }
    }
    for round in 0.. {
        if search.order.steps.is_empty() || !is_worthwhile(&search) {
            break;
        }
        observer.check()?;
        search.try_rule(RULES[round % 4], Some(&mut rng));
        if n <= annealing::MAX_VERTICES {
            let mut tree = Tree::new(problem, search.order.steps.iter().map(|step| step.vertex));
            search.spent += tree.anneal(100 * (1 + round), &mut rng);
            let leaves = (0..n).filter(|&v| problem.degree(v) == 1);
            search.try_rule(Rule::Follow(&leaves.chain(tree.order()).collect::<Vec<_>>()), None);
        }
    }
    let order = search.order;
    let fits =
        order.work <= work && order.steps.iter().all(|step| ENTRY_BYTES * step.patterns <= bytes);
    Ok(fits.then_some(order))
}

struct Search<'a> {
    problem: &'a Problem,
    /// The best so far. It has no steps until one is found.
    order: Order,
    bytes: f64,
    spent: f64,
}

impl Search<'_> {
    fn try_rule(&mut self, rule: Rule, rng: Option<&mut Stream>) {
        let mut greedy = Greedy::new(self.problem, &self.order.classes, rule, rng);
        let better = greedy.eliminate(self.order.work, HOPE * self.bytes);
        self.spent += greedy.spent;
        if let Some(better) = better {
            (self.order.steps, self.order.work) = better;
        }
    }
}
