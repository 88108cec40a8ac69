//! Vertex expansion, and the theorems between it and λ₂.

use mc_core::Observer;
use mc_core::spectral::End;

use super::{Measurable, Spectrum};
use crate::error::ExpanderError;

/// The most vertices on a side for which every subset is tried.
pub const MAX_EXACT_SIDE: usize = 26;

/// Tanner's theorem: a regular bipartite graph with λ₂ = σ has expansion at least 1 − σ².
pub fn tanner_expansion(sigma: f64) -> f64 {
    1.0 - sigma * sigma
}

/// Alon's converse: with expansion c and degree d, the walk that rests with probability ½ has a gap
/// (1 − σ)/2 of at least c²/(d(2048 + 4c²)).
pub fn alon_gap(expansion: f64, degree: f64) -> f64 {
    expansion * expansion / (degree * (2048.0 + 4.0 * expansion * expansion))
}

/// The largest c for which every set S on the left of a regular bipartite graph, with N vertices on
/// each side, has |Γ(S)| ≥ (1 + c(1 − |S|/N))·|S|.
///
/// The left is the side of the first vertex. A graph that is not bipartite stands for its double
/// cover: S is any set, N is the number of vertices, and Γ(S) may overlap S.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Expansion {
    /// Tanner's lower bound on c, and the expansion of the witness. They are equal where c is exact.
    pub bounds: [f64; 2],
    /// The set that expands least of those tried, in increasing order.
    pub witness: Vec<usize>,
}

impl Expansion {
    /// Exact for up to [`MAX_EXACT_SIDE`] vertices on a side. Beyond that, the witness is the best of the
    /// level sets of the extreme eigenvector.
    ///
    /// It is `None` if the graph is not regular, has no edge, or has one vertex on a side.
    pub fn measure(
        graph: &impl Measurable,
        spectrum: &Spectrum,
        observer: &dyn Observer,
    ) -> Result<Option<Self>, ExpanderError> {
        let structure = &spectrum.structure;
        let is_left =
            |&v: &usize| !(structure.is_bipartite && structure.is_right.get(v) == Some(&true));
        let mut left: Vec<usize> = (0..graph.size()).filter(is_left).collect();
        let (Some(1..), Some(second), 2..) = (graph.common_degree(), spectrum.second, left.len())
        else {
            return Ok(None);
        };
        if structure.components > 1 {
            return Ok(Some(Self {
                bounds: [0.0; 2],
                witness: structure.lightest.iter().copied().filter(is_left).collect(),
            }));
        } else if left.len() <= MAX_EXACT_SIDE {
            return Ok(Some(exact(graph, &left)));
        }
        let (end, sigma) = match structure.is_bipartite {
            true => (End::Largest, (second.value + second.residual).clamp(0.0, 1.0)),
            false => (
                if second.value >= -spectrum.least.value { End::Largest } else { End::Smallest },
                spectrum.absolute(),
            ),
        };
        let scores =
            spectrum.eigenvector(graph, end, observer)?.unwrap_or_else(|| vec![0.0; graph.size()]);
        left.sort_by(|&u, &v| scores[u].total_cmp(&scores[v]));
        let rising = best_prefix(graph, &left);
        left.reverse();
        let falling = best_prefix(graph, &left);
        let (upper, mut witness) = if rising.0 < falling.0 { rising } else { falling };
        witness.sort_unstable();
        Ok(Some(Self { bounds: [tanner_expansion(sigma).min(upper), upper], witness }))
    }
}

/// The c for which a set of this size, with this many neighbours, just meets the definition.
fn constant(size: usize, neighbours: usize, side: usize) -> f64 {
    (neighbours as f64 - size as f64) * side as f64 / (size * (side - size)) as f64
}

fn best_prefix(graph: &impl Measurable, left: &[usize]) -> (f64, Vec<usize>) {
    let (mut is_reached, mut reached, mut best) =
        (vec![false; graph.size()], 0, (f64::INFINITY, 0));
    for (size, &v) in (1..left.len()).zip(left) {
        graph.for_each_edge(v, |u, _| {
            reached += usize::from(!std::mem::replace(&mut is_reached[u], true))
        });
        if constant(size, reached, left.len()) < best.0 {
            best = (constant(size, reached, left.len()), size);
        }
    }
    (best.0, left[..best.1].to_vec())
}

fn exact(graph: &impl Measurable, left: &[usize]) -> Expansion {
    // A set is a pair of halves, and the neighbours of each half are listed once.
    let neighbours_of_subsets = |half: &[usize]| {
        half.iter().fold(vec![0_u64], |mut sets, &v| {
            let mut own = 0;
            graph.for_each_edge(v, |u, _| own |= 1 << u);
            sets.extend_from_within(..);
            let length = sets.len();
            sets[length / 2..].iter_mut().for_each(|set| *set |= own);
            sets
        })
    };
    let (side, cut) = (left.len(), left.len() / 2);
    let [lows, highs] = [&left[..cut], &left[cut..]].map(neighbours_of_subsets);
    let low_sizes: Vec<u8> = (0..lows.len()).map(|low| low.count_ones() as u8).collect();
    let mut fewest = vec![(u32::MAX, 0); side + 1];
    for (high, high_reach) in highs.iter().enumerate() {
        let fewest = &mut fewest[high.count_ones() as usize..];
        for (low, (low_reach, &size)) in lows.iter().zip(&low_sizes).enumerate() {
            let reached = (high_reach | low_reach).count_ones();
            if reached < fewest[size as usize].0 {
                fewest[size as usize] = (reached, high << cut | low);
            }
        }
    }
    let candidates =
        (1..side).map(|size| (constant(size, fewest[size].0 as usize, side), fewest[size].1));
    let (c, set) = candidates.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    Expansion {
        bounds: [c; 2],
        witness: (0..side).filter(|bit| set >> bit & 1 == 1).map(|bit| left[bit]).collect(),
    }
}
