//! The order in which particles colour the vertices.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use mc_core::{Cancelled, Observer};

use crate::{Problem, STRETCH};

/// Maximum cardinality search (Tarjan and Yannakakis 1984, doi:10.1137/0213035): next is the vertex
/// that may have the fewest colours left. Cycles then close early, and on a chordal graph all weights are equal.
///
/// Ties go to the higher degree, so that hubs are coloured before their neighbours hem them in.
pub(crate) fn most_constrained_first(
    problem: &Problem,
    observer: &dyn Observer,
) -> Result<Vec<u32>, Cancelled> {
    let n = problem.vertices();
    let mut room: Vec<i64> = (0..n).map(|v| problem.list(v).len() as i64).collect();
    let mut starts: Vec<usize> = (0..n).collect();
    starts.sort_by_key(|&v| (room[v], Reverse(problem.degree(v))));
    let mut order = Vec::with_capacity(n);
    let mut is_done = vec![false; n];
    let mut queue = BinaryHeap::new();
    for start in starts {
        let mut next = Some(start);
        while let Some(v) = next {
            if !std::mem::replace(&mut is_done[v], true) {
                if order.len() % STRETCH == 0 {
                    observer.check()?;
                }
                order.push(v as u32);
                for u in problem.neighbours(v).filter(|&u| !is_done[u]) {
                    room[u] -= 1;
                    queue.push((
                        -room[u],
                        problem.degree(u) as u32,
                        Reverse(order.len() as u32),
                        u,
                    ));
                }
            }
            // Once all are done, the queue holds nothing but entries that are out of date.
            next = queue.pop().filter(|_| order.len() < n).map(|(.., u)| u);
        }
    }
    Ok(order)
}
