//! Dynamic programming over an elimination order.
//!
//! Eliminating a vertex leaves a table. For each pattern of colours on its scope, that gives the number
//! of ways to colour the vertex and all that was eliminated below it, under any one colouring of the
//! scope with that pattern. The table of the last vertex holds the count.

use mc_graph::elimination::{Order, Step};
use num_bigint::BigUint;

use super::budget::{Budget, Stop};
use super::classes::Classes;
use super::forecast;
use super::join::Join;
use super::limbs::to_big;
use super::meter::Meter;
use super::trie::Trie;
use crate::Problem;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Tables {
    pub(super) count: BigUint,
    pub(super) classes: Classes,
    /// Empty unless they are kept for sampling.
    pub(super) steps: Vec<Step>,
    /// For each vertex, the tables that it takes in, with the steps that made them.
    pub(super) inputs: Vec<Vec<(usize, Trie)>>,
}

impl Tables {
    pub(super) fn new(
        problem: &Problem,
        classes: &Classes,
        Order { steps, work }: &Order,
        budget: Budget,
    ) -> Result<Self, Stop> {
        let is_optional = budget.is_for_sampling && budget.work.is_finite();
        if is_optional && forecast::kept_bytes(problem, steps) > budget.bytes as f64 {
            return Err(Stop::OverBudget);
        }
        let mut inputs: Vec<Vec<(usize, Trie)>> = vec![Vec::new(); problem.vertices()];
        let meter = Meter::new(budget);
        let mut count = BigUint::from(1_u8);
        for (index, step) in steps.iter().enumerate() {
            let tables: Vec<_> = inputs[step.vertex]
                .iter()
                .map(|(made_by, trie)| (&steps[*made_by].scope[..], trie))
                .collect();
            let table = Join::new(problem, classes, step, &tables, &meter).run()?;
            if !budget.is_for_sampling {
                std::mem::take(&mut inputs[step.vertex])
                    .iter()
                    .for_each(|(_, trie)| meter.release(trie.words.len()));
            }
            match (table.root, step.scope.last()) {
                (None, _) => return Err(Stop::Zero(crate::Obstacle::Exhausted)),
                (Some(leaf), None) => count *= to_big(table.value(leaf, 0)),
                (Some(_), Some(&next)) => inputs[next as usize].push((index, table)),
            }
            if budget.work.is_infinite() {
                budget.observer.progress((meter.work() / work).min(1.0));
            }
        }
        let steps = if budget.is_for_sampling { steps.clone() } else { Vec::new() };
        Ok(Self { count, classes: classes.clone(), steps, inputs })
    }

    pub(super) fn bytes(&self) -> usize {
        self.inputs.iter().flatten().map(|(_, trie)| 8 * trie.words.len()).sum()
    }
}
