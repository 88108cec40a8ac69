//! Removing vertices whose neighbours form a clique.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use mc_core::Observer;

use crate::{Problem, STRETCH};

/// The vertices in the order of removal, each with its number of choices. The error is one with none.
///
/// If the d neighbours of v form a clique and have only colours of L(v), every colouring of the rest
/// leaves v exactly |L(v)| − d choices. Chordal graphs, such as trees, vanish entirely. A cancellation
/// only ends the list early.
pub(super) fn peel(problem: &Problem, observer: &dyn Observer) -> Result<Vec<(u32, u32)>, usize> {
    let n = problem.vertices();
    let mut degrees: Vec<u32> = (0..n).map(|v| problem.degree(v) as u32).collect();
    let (mut is_left, mut is_waiting, mut in_clique) =
        (vec![true; n], vec![true; n], vec![false; n]);
    // Low degrees come first, so that a hub is not examined again after each of its leaves.
    let mut fresh: Vec<(u32, usize)> = degrees.iter().copied().zip(0..).collect();
    fresh.sort_by_key(|&(degree, _)| Reverse(degree));
    let mut again: BinaryHeap<Reverse<(u32, usize)>> = BinaryHeap::new();
    let (mut peeled, mut around) = (Vec::new(), Vec::new());
    for turn in 0_usize.. {
        if turn % STRETCH == 0 && observer.cancelled() {
            break;
        }
        let is_again =
            again.peek().is_some_and(|Reverse(next)| fresh.last().is_none_or(|other| next < other));
        let Some((_, v)) = (if is_again { again.pop().map(|next| next.0) } else { fresh.pop() })
        else {
            break;
        };
        is_waiting[v] = false;
        around.clear();
        around.extend(problem.neighbours(v).filter(|&u| is_left[u]));
        let joins_the_rest =
            |(i, &u): (usize, &usize)| around[..i].iter().all(|&w| problem.are_adjacent(u, w));
        in_clique[v] = in_clique[v] || around.iter().enumerate().all(joins_the_rest);
        if !(in_clique[v] && around.iter().all(|&u| problem.list(v).includes(problem.list(u)))) {
            continue;
        }
        let choices = problem
            .list(v)
            .len()
            .checked_sub(around.len())
            .filter(|&choices| choices > 0)
            .ok_or(v)?;
        peeled.push((v as u32, choices as u32));
        is_left[v] = false;
        for &u in &around {
            // A neighbour of equal degree has no others, which spares a large clique cubic time.
            in_clique[u] |= degrees[u] == degrees[v];
            degrees[u] -= 1;
            if !std::mem::replace(&mut is_waiting[u], true) {
                again.push(Reverse((degrees[u], u)));
            }
        }
    }
    Ok(peeled)
}
