//! Cuts across which two parts of a graph choose their phases for themselves.

use mc_core::{Cancelled, Observer, stream};
use rand::RngExt;

use super::propagation::{Phase, Propagation, clash, room};
use crate::Problem;

/// The steps of a lazy walk that smooth a random vector within each cluster.
const SMOOTHING: usize = 120;
/// The share of the arcs of the smaller side that a cut may have.
const MAX_CONDUCTANCE: f64 = 0.2;
/// Two sides are locked together if any exchange of colours on one of them costs this much in ln size.
const LOCKED: f64 = 12.0;

/// The two sides of a sparse cut that does not lock this phase, if one is found.
pub(super) fn loose_cut(
    propagation: &Propagation,
    phase: &Phase,
    observer: &dyn Observer,
) -> Result<Option<[Vec<u32>; 2]>, Cancelled> {
    let Some(is_inside) = sparse_cut(propagation.problem, observer)? else { return Ok(None) };
    Ok((cheapest_exchange(propagation, phase, &is_inside) < LOCKED).then(|| sides(&is_inside)))
}

pub(super) fn sides(is_inside: &[bool]) -> [Vec<u32>; 2] {
    let side = |inside: bool| {
        (0..is_inside.len() as u32).filter(|&v| is_inside[v as usize] == inside).collect()
    };
    [true, false].map(side)
}

/// The best of the cuts that sweep along a slow mode of the walk, as in Cheeger's inequality.
pub(super) fn sparse_cut(
    problem: &Problem,
    observer: &dyn Observer,
) -> Result<Option<Vec<bool>>, Cancelled> {
    let (n, arcs, mut rng) = (problem.vertices(), 2 * problem.edge_count(), stream(0, 1));
    let mut heights: Vec<f64> = (0..n).map(|_| rng.random()).collect();
    for _ in 0..SMOOTHING {
        observer.check()?;
        let mean = (0..n).map(|v| heights[v] * problem.degree(v) as f64).sum::<f64>() / arcs as f64;
        let smoothed = |v: usize| {
            let around: f64 = problem.neighbours(v).map(|u| heights[u] - mean).sum();
            0.25 * (heights[v] - mean) + 0.75 * around / problem.degree(v).max(1) as f64
        };
        heights = (0..n).map(smoothed).collect();
    }
    let mut order: Vec<usize> = (0..n).collect();
    order.sort_by(|&u, &v| heights[u].total_cmp(&heights[v]));
    let (mut is_inside, mut crossing, mut volume) = (vec![false; n], 0, 0);
    let mut best = (MAX_CONDUCTANCE, 0);
    for (size, &v) in (1..n).zip(&order) {
        is_inside[v] = true;
        volume += problem.degree(v);
        crossing += problem.degree(v);
        crossing -= 2 * problem.neighbours(v).filter(|&u| is_inside[u]).count();
        let conductance = crossing as f64 / volume.min(arcs - volume) as f64;
        if conductance < best.0 {
            best = (conductance, size);
        }
    }
    order[best.1..].iter().for_each(|&v| is_inside[v] = false);
    Ok((best.1 > 0).then_some(is_inside))
}

/// The least that the edges of a cut lose in ln size, when two colours change places on the inside.
fn cheapest_exchange(propagation: &Propagation, phase: &Phase, is_inside: &[bool]) -> f64 {
    let problem = propagation.problem;
    let crossing: Vec<_> = (0..problem.vertices())
        .filter(|&v| is_inside[v])
        .flat_map(|v| problem.arcs(v).zip(problem.neighbours(v)))
        .filter(|&(_, u)| !is_inside[u])
        .map(|(arc, _)| (phase.message(arc), phase.message(propagation.reverses[arc])))
        .map(|(out, back)| (out, back, clash(out, back, &phase.palette)))
        .collect();
    let loss = |(a, b): (usize, usize)| {
        let of_edge = |&(out, back, before): &(&[f32], &[f32], f32)| {
            let after = before - (out[a] - out[b]) * (back[a] - back[b]);
            (room(before) / room(after)).ln()
        };
        crossing.iter().map(of_edge).sum::<f64>()
    };
    let pairs = (0..phase.palette.classes()).flat_map(|b| (0..b).map(move |a| (a, b)));
    pairs.map(loss).fold(f64::INFINITY, f64::min)
}
