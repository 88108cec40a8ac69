//! The ways to a finite chain: a matrix, a graph, or a kernel that lists its transitions.

use std::collections::HashMap;
use std::hash::Hash;

use nalgebra::DMatrix;
use petgraph::visit::{EdgeRef, GraphProp, IntoEdgeReferences, NodeCompactIndexable};

use super::sparse::Sparse;
use super::{FiniteChain, MatrixError};
use crate::Enumerable;

/// How far from 1 a row may sum. Thirds typed as 0.33 miss by half of this.
const TYPING: f64 = 0.0201;

/// A negative entry within this share of the largest in its row is a rounded zero, as 1 − 0.9 − 0.1 is.
const ROUNDING: f64 = 1e-12;

/// The states that a kernel can reach, and its chain on their indices.
#[derive(Clone, Debug)]
pub struct Enumerated<S> {
    /// The states, in the order of discovery. The starts come first.
    pub states: Vec<S>,
    /// The chain.
    pub chain: FiniteChain,
}

impl FiniteChain {
    /// The chain that steps from `i` to `j` with probability `matrix[(i, j)]`.
    ///
    /// Rows that sum to within 2% of 1 are rescaled: see [`rescaled_by`](Self::rescaled_by). An entry
    /// that is negative only by rounding is 0.
    pub fn new(matrix: &DMatrix<f64>) -> Result<Self, MatrixError> {
        // Rows are strided in memory, so they are gathered a band at a time.
        const BAND: usize = 16;
        let (n, columns) = matrix.shape();
        if n == 0 || n != columns {
            return Err(MatrixError::Shape(n, columns));
        }
        Self::from_rows((0..n).step_by(BAND).flat_map(|first| {
            let mut band = vec![vec![0.0; n]; BAND.min(n - first)];
            for (j, column) in matrix.as_slice().chunks(n).enumerate() {
                band.iter_mut().zip(&column[first..]).for_each(|(row, &value)| row[j] = value);
            }
            band
        }))
    }

    /// The same, from the rows of the matrix.
    pub fn from_rows(rows: impl IntoIterator<Item: AsRef<[f64]>>) -> Result<Self, MatrixError> {
        let mut widths = Vec::new();
        let rows = rows.into_iter().inspect(|row| widths.push(row.as_ref().len()));
        let matrix = Sparse::from_dense_rows(rows);
        let n = widths.len();
        if let Some(width) = widths.into_iter().find(|&width| width != n).or((n == 0).then_some(0))
        {
            return Err(MatrixError::Shape(n, width));
        }
        let is_sound =
            |i: usize| matrix.slices(i).1.iter().fold(true, |all, &p| all & is_weight(p));
        if !(0..n).all(is_sound) {
            let entries = (0..n).flat_map(|i| matrix.row(i).map(move |(j, p)| (i, j, p)));
            return Self::from_triplets(n, &entries.collect::<Vec<_>>());
        }
        Self::from_probabilities(matrix)
    }

    /// The chain with these `(from, to, probability)` entries, as in [`new`](Self::new). Repeated
    /// entries add, and zeros are no transitions.
    pub fn from_triplets(
        states: usize,
        entries: &[(usize, usize, f64)],
    ) -> Result<Self, MatrixError> {
        Self::from_probabilities(checked(states, entries.iter().copied())?)
    }

    /// The chain that leaves each state in proportion to these `(from, to, weight)` entries, such as
    /// counts of observed transitions.
    pub fn from_weights(
        states: usize,
        entries: &[(usize, usize, f64)],
    ) -> Result<Self, MatrixError> {
        let matrix = checked(states, entries.iter().copied())?;
        let sums = matrix.row_sums();
        Self::normalised(matrix, &sums)
    }

    /// The walk on a graph that takes each edge in proportion to its weight.
    ///
    /// An undirected edge leads both ways, so a loop counts twice. A vertex with no way out stays put.
    pub fn from_graph<G>(graph: G, weight: impl Fn(G::EdgeRef) -> f64) -> Result<Self, MatrixError>
    where
        G: IntoEdgeReferences + NodeCompactIndexable + GraphProp,
    {
        let mut entries = Vec::new();
        for edge in graph.edge_references() {
            let (from, to) = (graph.to_index(edge.source()), graph.to_index(edge.target()));
            entries.push((from, to, weight(edge)));
            entries.extend((!graph.is_directed()).then(|| (to, from, weight(edge))));
        }
        let mut is_stuck = vec![true; graph.node_bound()];
        entries.iter().for_each(|&(from, _, weight)| is_stuck[from] &= weight == 0.0);
        entries.extend((0..is_stuck.len()).filter(|&i| is_stuck[i]).map(|i| (i, i, 1.0)));
        Self::from_weights(graph.node_bound(), &entries)
    }

    /// Explores a kernel from some starts, up to a number of states.
    pub fn enumerate<K: Enumerable<State: Clone + Eq + Hash>>(
        kernel: &K,
        starts: impl IntoIterator<Item = K::State>,
        max_states: usize,
    ) -> Result<Enumerated<K::State>, MatrixError> {
        let (mut states, mut indices, mut entries) = (Vec::new(), HashMap::new(), Vec::new());
        let mut index = |state: K::State, states: &mut Vec<K::State>| {
            let index = *indices.entry(state).or_insert_with_key(|state| {
                states.push(state.clone());
                states.len() - 1
            });
            (index < max_states).then_some(index).ok_or(MatrixError::TooManyStates(max_states))
        };
        starts.into_iter().try_for_each(|start| index(start, &mut states).map(drop))?;
        let mut from = 0;
        while from < states.len() {
            let transitions = kernel.transitions(&states[from]);
            let sum: f64 = transitions.iter().map(|(_, probability)| probability).sum();
            if (sum - 1.0).abs() > 1e-9 {
                return Err(MatrixError::RowSum { row: from, sum });
            }
            for (to, probability) in transitions.into_iter().filter(|&(_, p)| p != 0.0) {
                entries.push((from, index(to, &mut states)?, probability));
            }
            from += 1;
        }
        Ok(Enumerated { chain: Self::from_weights(states.len(), &entries)?, states })
    }

    fn from_probabilities(matrix: Sparse) -> Result<Self, MatrixError> {
        let miss = |sums: &[f64]| sums.iter().fold(0.0, |miss, sum| (sum - 1.0).abs().max(miss));
        let sums = matrix.row_sums();
        let rescaled_by = miss(&sums);
        if rescaled_by > 1e-9 {
            let by_columns = miss(&matrix.push(&vec![1.0; sums.len()]));
            if by_columns < TYPING && (rescaled_by > TYPING || by_columns < 1e-3 * rescaled_by) {
                return Err(MatrixError::ByColumns);
            }
        }
        match sums.iter().position(|sum| (sum - 1.0).abs() > TYPING) {
            Some(row) => Err(MatrixError::RowSum { row, sum: sums[row] }),
            None => Ok(Self { rescaled_by, ..Self::normalised(matrix, &sums)? }),
        }
    }

    fn normalised(mut matrix: Sparse, sums: &[f64]) -> Result<Self, MatrixError> {
        if let Some(row) = sums.iter().position(|&sum| sum == 0.0 || !sum.is_finite()) {
            return Err(MatrixError::RowSum { row, sum: sums[row] });
        }
        matrix.divide_rows(sums);
        Ok(Self::from_stochastic(matrix))
    }
}

fn is_weight(value: f64) -> bool {
    (0.0..f64::INFINITY).contains(&value)
}

fn checked(
    states: usize,
    entries: impl ExactSizeIterator<Item = (usize, usize, f64)> + Clone,
) -> Result<Sparse, MatrixError> {
    let mut largest = HashMap::new();
    if entries.clone().any(|(.., value)| value < 0.0) {
        for (row, _, value) in entries.clone() {
            let most = largest.entry(row).or_insert(0.0);
            *most = value.max(*most);
        }
    }
    let is_rounded_zero = |row, value: f64| value < 0.0 && -value <= ROUNDING * largest[&row];
    for (row, column, value) in entries.clone() {
        if row.max(column) >= states {
            return Err(MatrixError::NoSuchState(row.max(column)));
        } else if !is_weight(value) && !is_rounded_zero(row, value) {
            return Err(MatrixError::Entry { row, column, value });
        }
    }
    // Memory must follow the entries, whatever the number of states.
    if states > entries.len() {
        let mut is_empty = vec![true; entries.len() + 1];
        entries.for_each(|(row, ..)| {
            is_empty.get_mut(row).into_iter().for_each(|empty| *empty = false)
        });
        return Err(MatrixError::RowSum {
            row: is_empty.iter().position(|&empty| empty).unwrap_or(0),
            sum: 0.0,
        });
    }
    match u32::try_from(states) {
        Ok(0) => Err(MatrixError::Shape(0, 0)),
        Ok(_) => {
            Ok(Sparse::from_triplets(states, entries.map(|(i, j, value)| (i, j, value.max(0.0)))))
        }
        Err(_) => Err(MatrixError::TooManyStates(u32::MAX as usize)),
    }
}
