//! Gaussian elimination without subtraction (Grassmann, Taksar and Heyman).
//!
//! Let Q hold the transitions among some states, which the chain leaves sooner or later. Each pivot
//! of I − Q is taken as the sum of the ways out of its state, not as 1 minus the way to stay. Nothing
//! then cancels, and every entry of a solution has a small relative error, however small it is.
//!
//! States with few neighbours are eliminated one by one, and the rest in dense blocks.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_unit_lower_triangular_in_place,
    solve_unit_upper_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, MatMut, Par};

use super::sparse::Sparse;
use super::{AnalysisError, MAX_DENSE_STATES};
use crate::linalg::accumulate;
use crate::{Cancelled, Observer};

/// The most updates in the sparse stage, besides a few for each state: about ten seconds.
const MAX_UPDATES: usize = 30_000_000;

/// The most states in the dense stage.
const MAX_CORE: usize = 2 * MAX_DENSE_STATES;

/// One state as it stood when it was eliminated.
struct Step {
    state: usize,
    pivot: f64,
    outgoing: Vec<(usize, f64)>,
    incoming: Vec<(usize, f64)>,
}

/// The factors of I − Q.
pub(super) struct Factors {
    steps: Vec<Step>,
    /// The states of the dense stage, and its factors L and U in one transposed matrix.
    core: Vec<usize>,
    transposed: Mat<f64>,
}

impl Factors {
    /// Q is `matrix` among the `kept` states. From each, the chain must be able to reach another state.
    pub(super) fn new(
        matrix: &Sparse,
        kept: &[bool],
        observer: &dyn Observer,
    ) -> Result<Self, AnalysisError> {
        let n = matrix.size();
        let exit = |i| matrix.row(i).filter(|&(j, _)| !kept[j]).map(|(_, p)| p).sum();
        let mut exits: Vec<f64> = (0..n).map(exit).collect();
        let row = |i: usize| matrix.row(i).filter(move |&(j, _)| kept[i] && kept[j] && j != i);
        let mut core: Vec<usize> = (0..n).filter(|&i| kept[i]).collect();
        let mut steps = Vec::new();
        let mut rows: Vec<BTreeMap<usize, f64>> = Vec::new();
        if matrix.entries() < n * n / 20 {
            rows = (0..n).map(|i| row(i).collect()).collect();
            steps = eliminate(&mut rows, &mut exits, &mut core, observer)?;
        }
        if core.len() > MAX_CORE {
            return Err(AnalysisError::OutOfReach("an exact solution"));
        }

        let mut place = vec![0; n];
        core.iter().enumerate().for_each(|(k, &i)| place[i] = k);
        let mut transposed = Mat::zeros(core.len(), core.len());
        for (k, &i) in core.iter().enumerate() {
            let column = transposed.col_as_slice_mut(k);
            match rows.get(i) {
                Some(reduced) => reduced.iter().for_each(|(&j, p)| column[place[j]] = -p),
                None => row(i).for_each(|(j, p)| column[place[j]] = -p),
            }
        }
        let exits = core.iter().map(|&i| exits[i]).collect();
        factor(transposed.as_mut().transpose_mut(), exits, observer)?;
        Ok(Self { steps, core, transposed })
    }

    /// The x with (I − Q)x = b. States that are not kept keep their b.
    pub(super) fn solve(&self, b: Vec<f64>) -> Vec<f64> {
        self.substitute(
            b,
            |step| [&step.incoming, &step.outgoing],
            |mut x| {
                solve_unit_lower_triangular_in_place(
                    self.transposed.transpose(),
                    x.rb_mut(),
                    Par::Seq,
                );
                solve_upper_triangular_in_place(self.transposed.transpose(), x, Par::Seq);
            },
        )
    }

    /// The x with x(I − Q) = b, likewise.
    pub(super) fn solve_transposed(&self, b: Vec<f64>) -> Vec<f64> {
        self.substitute(
            b,
            |step| [&step.outgoing, &step.incoming],
            |mut x| {
                solve_lower_triangular_in_place(self.transposed.as_ref(), x.rb_mut(), Par::Seq);
                solve_unit_upper_triangular_in_place(self.transposed.as_ref(), x, Par::Seq);
            },
        )
    }

    fn substitute(
        &self,
        mut x: Vec<f64>,
        links: impl Fn(&Step) -> [&Vec<(usize, f64)>; 2],
        solve_core: impl Fn(MatMut<f64>),
    ) -> Vec<f64> {
        for step in &self.steps {
            let share = x[step.state] / step.pivot;
            links(step)[0].iter().for_each(|&(i, p)| x[i] += p * share);
        }
        let mut core = Mat::from_fn(self.core.len(), 1, |k, _| x[self.core[k]]);
        solve_core(core.as_mut());
        self.core.iter().zip(core.col_as_slice(0)).for_each(|(&i, &value)| x[i] = value);
        for step in self.steps.iter().rev() {
            let inflow: f64 = links(step)[1].iter().map(|&(j, p)| p * x[j]).sum();
            x[step.state] = (x[step.state] + inflow) / step.pivot;
        }
        x
    }
}

/// Eliminates the cheapest state until the dense stage would be cheaper. Leaves the rest in `core`.
fn eliminate(
    rows: &mut [BTreeMap<usize, f64>],
    exits: &mut [f64],
    core: &mut Vec<usize>,
    observer: &dyn Observer,
) -> Result<Vec<Step>, Cancelled> {
    let mut sources = vec![BTreeSet::new(); rows.len()];
    for (i, row) in rows.iter().enumerate() {
        row.keys().for_each(|&j| _ = sources[j].insert(i));
    }
    let mut queue: BinaryHeap<_> =
        core.iter().map(|&i| Reverse((rows[i].len() * sources[i].len(), i))).collect();
    let (mut steps, mut is_gone) = (Vec::new(), vec![false; rows.len()]);
    let mut budget = MAX_UPDATES + 10 * rows.len();
    while let Some(Reverse((cost, state))) = queue.pop() {
        if is_gone[state] || cost != rows[state].len() * sources[state].len() {
            continue;
        }
        // An update in a tree costs as much as a thousand in a dense block. And costs only grow, so
        // it shows early when the dense stage cannot be reached.
        let left = core.len() - steps.len();
        if 1000 * cost > left * left
            || cost.saturating_mul(left.saturating_sub(MAX_CORE).max(1)) > budget
        {
            break;
        }
        observer.check()?;
        budget -= cost;
        is_gone[state] = true;
        let outgoing: Vec<(usize, f64)> = std::mem::take(&mut rows[state]).into_iter().collect();
        let pivot = exits[state] + outgoing.iter().map(|link| link.1).sum::<f64>();
        let inflow = |i: usize| Some((i, rows[i].remove(&state)?));
        let incoming: Vec<(usize, f64)> =
            std::mem::take(&mut sources[state]).into_iter().filter_map(inflow).collect();
        outgoing.iter().for_each(|&(j, _)| _ = sources[j].remove(&state));
        for &(i, arrival) in &incoming {
            exits[i] += arrival * (exits[state] / pivot);
            for &(j, departure) in outgoing.iter().filter(|link| link.0 != i) {
                *rows[i].entry(j).or_insert_with(|| (sources[j].insert(i), 0.0).1) +=
                    arrival * (departure / pivot);
            }
        }
        let touched = incoming.iter().chain(&outgoing).map(|link| link.0);
        queue.extend(touched.map(|i| Reverse((rows[i].len() * sources[i].len(), i))));
        steps.push(Step { state, pivot, outgoing, incoming });
    }
    core.retain(|&i| !is_gone[i]);
    Ok(steps)
}

/// Recursive LU of the matrix with these off-diagonal entries, whose rows sum to `exits`.
///
/// The entries are not positive, so every "subtraction" in the library calls adds like signs.
fn factor(
    mut a: MatMut<f64>,
    mut exits: Vec<f64>,
    observer: &dyn Observer,
) -> Result<(), Cancelled> {
    if exits.len() <= 1 {
        exits.iter().for_each(|&exit| a[(0, 0)] = exit);
        return observer.check();
    }
    let half = exits.len() / 2;
    let (mut first, mut right, mut below, mut rest) = a.split_at_mut(half, half);
    let mut later_exits = exits.split_off(half);
    let mut leaving = exits.clone();
    leaving.iter_mut().zip(right.rb().row_iter()).for_each(|(sum, row)| *sum -= row.sum());
    factor(first.rb_mut(), leaving, observer)?;

    let first = first.rb();
    let mut exits = MatMut::from_column_major_slice_mut(&mut exits, half, 1);
    solve_unit_lower_triangular_in_place(first, exits.rb_mut(), Par::Seq);
    rayon::join(
        || solve_unit_lower_triangular_in_place(first, right.rb_mut(), Par::Seq),
        || {
            solve_lower_triangular_in_place(
                first.transpose(),
                below.rb_mut().transpose_mut(),
                Par::Seq,
            )
        },
    );
    accumulate(rest.rb_mut(), Accum::Add, below.rb(), right.rb(), &-1.0);
    let later = MatMut::from_column_major_slice_mut(&mut later_exits, below.nrows(), 1);
    accumulate(later, Accum::Add, below.rb(), exits.rb(), &-1.0);
    factor(rest, later_exits, observer)
}
