//! Annealing on the spherical billiard walk.
//!
//! Let Z(β) be the integral over the body of (1 + κ²|x|²)^(−(d+1)/2), where β = (d + 1)κ². Then
//! Z(0) is the volume, and
//!
//! ```text
//! ln Z(0) = ln Z(β*) + ½ ∫ E_β |z|² dβ  over [0, β*],     z = x / √(1 + κ²|x|²).
//! ```
//!
//! Independent rays give Z(β*), in [`anchor`]. Billiard chains give the integrand at the nodes of
//! [`quadrature`], in [`node`].

mod anchor;
mod node;
mod quadrature;
mod regression;

use std::sync::{Arc, OnceLock};

use anchor::Anchor;
use faer::Mat;
use mc_core::outcome::Shortfall;
use mc_core::replication::{Assessment, FIRST_PROGRESS, Stratum};
use mc_core::{
    Accuracy, Estimate, Moments, Plan, Round, Run, Stream, Uncertainty, Unconverged, Work,
};
use node::{Leg, Node, Samples};
use quadrature::Quadrature;

use super::conclusion::{Estimator, needs, out_of_reach};
use crate::Prepared;
use crate::walk::billiard::{Table, padded_rows};

/// The most work in one block.
const BLOCK_WORK: Work = Work::milliseconds(25.0);
/// The most blocks for one node in one round.
const MAX_SLOTS: usize = 8;
/// The error in ln V, for each dimension, that is allowed for the `f32` arithmetic of the walk.
const ARITHMETIC: f64 = 1e-6;

/// The default estimator for polytopes. Its interval is [`Estimated`](mc_core::Guarantee).
///
/// It samples until Student's interval over independent chains, widened by allowances for burn-in,
/// quadrature and arithmetic, meets the request.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct Annealing {
    accuracy: Accuracy,
    ln_jacobian: f64,
    #[serde(with = "crate::algebra::serial::matrix")]
    normals: Mat<f64>,
    anchor: Anchor,
    quadrature: Quadrature,
    burn_in: u32,
    #[serde(skip)]
    rows: OnceLock<Mat<f32>>,
    #[serde(skip)]
    table: OnceLock<Arc<Table>>,
}

/// The order for one block of [`Annealing`].
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct AnnealingBlock(Task);

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
enum Task {
    Rays { bundles: u64 },
    Chains { node: usize, leg: Leg },
}

/// What one block of [`Annealing`] yields.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct AnnealingOutput(Yield);

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
enum Yield {
    Rays(Moments),
    Chains { node: usize, leg: Leg, samples: Box<Samples> },
}

/// The merged outputs of [`Annealing`].
#[derive(Clone, Debug)]
pub struct AnnealingTally {
    rays: Moments,
    nodes: Vec<Node>,
}

impl Annealing {
    /// Shoots a few rays to choose β*, and lays out the nodes. The body must be a polytope.
    pub fn new(body: &Prepared, accuracy: Accuracy, run: &Run) -> Result<Self, Shortfall> {
        let d = body.dimension();
        let normals = &body.region.normals;
        if d == 0 || !body.region.curved.is_empty() {
            return Err(needs("a polytope that is more than a point"));
        }
        let rows = padded_rows(normals);
        let anchor = Anchor::choose(&rows, &mut run.warm_up_stream());
        let plan = Self {
            accuracy,
            ln_jacobian: body.ln_jacobian(),
            normals: normals.clone(),
            quadrature: Quadrature::new(d, anchor.beta(d), accuracy.ln_half_width()),
            anchor,
            burn_in: burn_in(d, accuracy),
            rows: rows.into(),
            table: OnceLock::new(),
        };
        if !plan.quadrature.nodes().is_empty() {
            // Here, and not in the first block, all threads can help to build it.
            plan.table.get_or_init(|| Arc::new(Table::new(normals)));
        }
        Ok(plan)
    }

    fn dimension(&self) -> usize {
        self.normals.nrows()
    }

    fn rows(&self) -> &Mat<f32> {
        self.rows.get_or_init(|| padded_rows(&self.normals))
    }

    fn table(&self) -> Arc<Table> {
        // Building it runs rayon tasks, which may be other blocks, so no lock may be held meanwhile.
        self.table.get().cloned().unwrap_or_else(|| {
            let table = Arc::new(Table::new(&self.normals));
            self.table.get_or_init(|| table).clone()
        })
    }

    /// `None` until the rays and every node have been sampled.
    fn assess(&self, tally: &AnnealingTally) -> Option<Assessment> {
        let (ln_anchor, anchor) = self.anchor.ln_integral(self.dimension(), &tally.rays)?;
        let work = Anchor::bundle_work(self.rows());
        let done = Anchor::bundles_in(&tally.rays);
        let mut strata = vec![Stratum { done, variance: anchor.variance(), work }];
        let mut across_chains = anchor;
        let mut within_chains = anchor;
        let mut terms = Vec::new();
        let mut fading_bias = 0.0;
        for (node, place) in tally.nodes.iter().zip(self.quadrature.nodes()) {
            let mean = node.summary(self.burn_in)?;
            let weight = place.weight / 2.0;
            let within: Uncertainty = mean.within_chains.scaled(weight);
            across_chains = across_chains + mean.across_chains.scaled(weight);
            within_chains = within_chains + within;
            fading_bias += weight * mean.start_bias;
            terms.push((weight * mean.value, within.variance()));
            strata.push(node.stratum(within.variance(), &self.table()));
        }
        // The spread across chains sees every correlation but has few degrees of freedom. Taking
        // the larger keeps a run from stopping early on a lucky one.
        let [across, within] =
            [across_chains, within_chains].map(|u| u.half_width(self.accuracy.confidence()));
        Some(Assessment {
            ln_value: self.ln_jacobian + ln_anchor + terms.iter().map(|term| term.0).sum::<f64>(),
            noise: across.max(within),
            fading_bias,
            lasting_bias: self.quadrature.error(&terms) + ARITHMETIC * self.dimension() as f64,
            strata,
        })
    }

    /// Cuts the units ordered for the rays and for each node into blocks, the longest first.
    fn blocks(&self, tally: &AnnealingTally, units: &[f64], costs: &[Work]) -> Vec<AnnealingBlock> {
        let mut blocks = Vec::new();
        for (stratum, (&units, &cost)) in units.iter().zip(costs).enumerate() {
            match stratum.checked_sub(1) {
                None => {
                    // Rays cost nothing to split, and may be all the work that there is.
                    let parts = units.min(MAX_SLOTS as f64).ceil();
                    let bundles = (units / parts).ceil();
                    let block = (cost * bundles, Task::Rays { bundles: bundles as u64 });
                    blocks.extend(std::iter::repeat_n(block, parts as usize));
                }
                Some(node) => {
                    let parts = (cost * units / BLOCK_WORK).ceil().clamp(1.0, MAX_SLOTS as f64);
                    let legs = tally.nodes[node].legs(units, parts as usize);
                    blocks.extend(
                        legs.map(|leg| (cost * leg.batches as f64, Task::Chains { node, leg })),
                    );
                }
            }
        }
        blocks.sort_by(|a, b| b.0.as_seconds().total_cmp(&a.0.as_seconds()));
        blocks.into_iter().map(|(_, task)| AnnealingBlock(task)).collect()
    }
}

/// The flights to discard. Chains start at the origin, off by up to d in ln V.
fn burn_in(d: usize, accuracy: Accuracy) -> u32 {
    /// A flight forgets about half of the start, so this many cut it by a factor e.
    const FLIGHTS_PER_FOLD: f64 = 1.5;
    const FLIGHTS: [f64; 2] = [6.0, 40.0];
    let folds = (d as f64 / accuracy.ln_half_width()).ln();
    (FLIGHTS_PER_FOLD * folds).clamp(FLIGHTS[0], FLIGHTS[1]) as u32
}

impl Plan for Annealing {
    type Block = AnnealingBlock;
    type Output = AnnealingOutput;
    type Tally = AnnealingTally;

    fn start(&self) -> AnnealingTally {
        let nodes = vec![Node::default(); self.quadrature.nodes().len()];
        AnnealingTally { rays: Moments::default(), nodes }
    }

    fn next_round(&self, tally: &AnnealingTally) -> Option<Round<AnnealingBlock>> {
        if tally.rays.count() == 0 {
            let mut units = vec![node::FIRST_BATCHES; 1 + tally.nodes.len()];
            units[0] = self.anchor.first_bundles();
            // Only the order matters: chains at low β reflect most, and rays come last.
            let mut costs = vec![Work::entries(1.0); units.len()];
            costs[0] = Work::default();
            return Some(Round {
                blocks: self.blocks(tally, &units, &costs),
                progress: FIRST_PROGRESS,
            });
        }
        let assessment = self.assess(tally)?;
        let order = assessment.order(self.accuracy, BLOCK_WORK * MAX_SLOTS as f64)?;
        let costs: Vec<Work> = assessment.strata.iter().map(|stratum| stratum.work).collect();
        Some(Round { blocks: self.blocks(tally, &order.units, &costs), progress: order.progress })
    }

    fn run_block(&self, AnnealingBlock(task): AnnealingBlock, rng: &mut Stream) -> AnnealingOutput {
        AnnealingOutput(match task {
            Task::Rays { bundles } => Yield::Rays(self.anchor.sample(self.rows(), bundles, rng)),
            Task::Chains { node, mut leg } => {
                let beta = self.quadrature.nodes()[node].beta;
                let samples = Box::new(leg.run(self.table(), beta, self.burn_in, rng));
                Yield::Chains { node, leg, samples }
            }
        })
    }

    fn merge(&self, tally: &mut AnnealingTally, AnnealingOutput(output): AnnealingOutput) {
        match output {
            Yield::Rays(weights) => tally.rays.merge(weights),
            Yield::Chains { node, leg, samples } => tally.nodes[node].merge(leg, &samples),
        }
    }
}

impl Estimator for Annealing {
    fn conclude(&self, tally: &AnnealingTally) -> Result<Estimate, Unconverged> {
        Assessment::conclude(self.assess(tally).as_ref(), self.accuracy)
            .map_err(|short| out_of_reach(short.partial))
    }
}
