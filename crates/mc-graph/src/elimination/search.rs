//! Trying rules and annealing in turn, for as long as a better order would repay it.

use mc_core::{Cancelled, Observer, Stream, stream};

use super::annealing::{self, ContractionTree};
use super::cost::{Cost, Limits};
use super::greedy::{Greedy, Rule};
use super::order::Order;
use crate::graph::Graph;

/// The search may cost this share of the work that the best order so far will take.
const EFFORT: f64 = 0.2;
/// Of that work, no more counts than the limit over this, since the search may end with nothing that fits.
const CAUTION: f64 = 10.0;
/// Nor more than this, about ten seconds, after which orders hardly improve.
const MAX_STAKE: f64 = 1e9;
/// The first orders are measured up to this multiple of the limits, to see if others may fit them.
const HOPE: f64 = 300.0;
/// Each round cools for this many sweeps longer than the last.
const SWEEPS_PER_ROUND: usize = 100;

const RULES: [Rule; 4] = [Rule::MinFill, Rule::Sweep(0), Rule::Sweep(3), Rule::Sweep(2)];
/// If the first rules, one of each kind, find no order at all, their variants are not tried.
const KINDS_OF_RULE: usize = 2;

/// A search for a cheap elimination order. Its result depends only on the graph, the cost and the limits.
///
/// It has two stages, so that a caller may look at the first [prediction](Self::predicted) and choose
/// another method before paying for the second.
pub struct Search<'a, C> {
    graph: &'a Graph,
    cost: &'a C,
    limits: Limits,
    best: Option<Order>,
    /// The work of the search itself.
    spent: f64,
    observer: &'a dyn Observer,
}

impl<'a, C: Cost> Search<'a, C> {
    /// Tries the greedy rules, which is quick.
    pub fn new(graph: &'a Graph, cost: &'a C, limits: Limits, observer: &'a dyn Observer) -> Self {
        let mut search = Self { graph, cost, limits, best: None, spent: 0.0, observer };
        if cost.least_work() > limits.work {
            return search;
        }
        for (index, rule) in RULES.into_iter().enumerate().take_while(|_| !observer.cancelled()) {
            if (index < KINDS_OF_RULE && search.best.is_none()) || search.is_worthwhile() {
                search.try_rule(rule, None);
            }
        }
        search
    }

    /// The work of the best order so far. If there is none, it is far past the limit.
    pub fn predicted(&self) -> f64 {
        self.best.as_ref().map_or(HOPE * self.limits.work, |order| order.work)
    }

    /// Improves the order while that is worthwhile, and returns it if it is predicted to fit the limits.
    pub fn finish(mut self) -> Result<Option<Order>, Cancelled> {
        let mut rng = stream(0, 0);
        for (round, rule) in (1..).zip(RULES.into_iter().cycle()) {
            self.observer.check()?;
            if !self.is_worthwhile() {
                break;
            }
            self.try_rule(rule, Some(&mut rng));
            if self.graph.vertices() <= annealing::MAX_VERTICES && self.graph.edge_count() > 0 {
                self.try_annealing(SWEEPS_PER_ROUND * round, &mut rng);
            }
        }
        let Limits { work, bytes } = self.limits;
        Ok(self.best.filter(|order| {
            order.work <= work && order.steps.iter().all(|step| step.forecast.bytes <= bytes)
        }))
    }

    fn is_worthwhile(&self) -> bool {
        let stake = self.predicted().min(self.limits.work / CAUTION).min(MAX_STAKE);
        self.best.is_some() && self.spent < EFFORT * stake
    }

    fn try_rule(&mut self, rule: Rule, rng: Option<&mut Stream>) {
        let to_beat = Limits { work: self.predicted(), bytes: HOPE * self.limits.bytes };
        let mut greedy = Greedy::new(self.graph, self.cost, rule, rng);
        if let Some(better) = greedy.eliminate(to_beat, self.observer) {
            self.best = Some(better);
        }
        self.spent += greedy.spent;
    }

    fn try_annealing(&mut self, sweeps: usize, rng: &mut Stream) {
        let Some(best) = &self.best else { return };
        // A node joins two tables, each of which may be as wide as a scope.
        let costs: Vec<f64> = self.cost.entries_by_width().take(2 * C::MAX_WIDTH).collect();
        if costs.is_empty() {
            return;
        }
        let mut tree = ContractionTree::new(self.graph, best.steps.iter().map(|step| step.vertex));
        self.spent += tree.anneal(&costs, sweeps, rng);
        // A vertex with fewer than two edges is open at no node, so the tree does not list it.
        let loose = (0..self.graph.vertices()).filter(|&v| self.graph.degree(v) < 2);
        let order: Vec<usize> = loose.chain(tree.order()).collect();
        self.try_rule(Rule::Follow(&order), None);
    }
}
