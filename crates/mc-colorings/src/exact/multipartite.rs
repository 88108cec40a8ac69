//! The colourings of a complete multipartite graph, by a formula.
//!
//! No two parts share a colour. So a colouring splits each part into classes, in as many ways as a
//! Stirling number says, and gives all the classes different colours.

use num_bigint::BigUint;
use num_traits::{One, Zero};

use super::budget::{Budget, Stop};
use crate::Problem;

/// The count, or `OverBudget` if the graph is of another kind or too large.
pub(super) fn count(problem: &Problem, budget: Budget) -> Result<BigUint, Stop> {
    let sizes = parts(problem).filter(|_| !problem.has_lists()).ok_or(Stop::OverBudget)?;
    let most = problem.vertices().min(problem.colors() as usize);
    let limbs = 1.0 + problem.ln_assignments() / (64.0 * std::f64::consts::LN_2);
    if (problem.vertices() * most) as f64 * limbs * limbs.sqrt() > budget.work {
        return Err(Stop::OverBudget);
    }
    // The ways to split the parts so far, by the number of classes.
    let mut ways = vec![BigUint::one()];
    for size in sizes {
        let splits = stirling_row(size, most, budget)?;
        let mut joined = vec![BigUint::zero(); (ways.len() + splits.len() - 1).min(most + 1)];
        for (classes, before) in ways.iter().enumerate() {
            budget.observer.check()?;
            joined[classes..].iter_mut().zip(&splits).for_each(|(sum, own)| *sum += before * own);
        }
        ways = joined;
    }
    // Horner's rule, for the falling powers of k.
    let colors = problem.colors() as usize;
    let terms = ways.into_iter().enumerate().rev();
    Ok(terms.fold(BigUint::zero(), |later, (classes, own)| own + later * (colors - classes)))
}

/// The size of each part, if the vertices that each vertex misses all have its neighbours.
fn parts(problem: &Problem) -> Option<Vec<usize>> {
    let mut is_placed = vec![false; problem.vertices()];
    let mut sizes = Vec::new();
    for v in 0..problem.vertices() {
        if is_placed[v] {
            continue;
        }
        for w in (0..problem.vertices()).filter(|&w| !problem.are_adjacent(v, w)) {
            (problem.adjacency(w) == problem.adjacency(v)).then_some(())?;
            is_placed[w] = true;
        }
        sizes.push(problem.vertices() - problem.degree(v));
    }
    Some(sizes)
}

/// The ways to split a set of this size into each number of classes, up to `most`.
fn stirling_row(size: usize, most: usize, budget: Budget) -> Result<Vec<BigUint>, Stop> {
    let mut row = vec![BigUint::zero(); size.min(most) + 1];
    row[0] = BigUint::one();
    for _ in 0..size {
        budget.observer.check()?;
        for classes in (1..row.len()).rev() {
            row[classes] = &row[classes] * classes + &row[classes - 1];
        }
        row[0].set_zero();
    }
    Ok(row)
}
