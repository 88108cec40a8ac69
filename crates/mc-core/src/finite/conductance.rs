//! Conductance: the narrowest bottleneck.

use super::gap::roots;
use super::sparse::Sparse;
use super::{AnalysisError, FiniteChain};
use crate::Observer;
use crate::spectral::{Cut, End, Lanczos, Ritz, SpectralError, sweep_cut};

/// The most states for which every set is tried.
const MAX_EXACT: usize = 24;

/// Φ: the least probability of leaving, in one step at equilibrium, a set of at most half the mass.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Conductance {
    /// Bounds on Φ. They are equal for chains of up to 24 states.
    pub bounds: [f64; 2],
    /// A set that attains the upper bound.
    pub bottleneck: Vec<usize>,
}

impl Conductance {
    /// Cheeger's bounds Φ²/2 ≤ 1 − λ₂ ≤ 2Φ, for a reversible chain. For any other they bound the gap
    /// of the mean of the chain and its time reversal.
    pub fn cheeger_bounds(&self) -> [f64; 2] {
        [self.bounds[0].powi(2) / 2.0, 2.0 * self.bounds[1]]
    }
}

impl FiniteChain {
    /// The conductance under the one stationary law, or `None` if that law has a single state.
    pub fn conductance(
        &self,
        observer: &dyn Observer,
    ) -> Result<Option<Conductance>, AnalysisError> {
        let (class, masses) = match self.stationary_laws(observer)?[..] {
            [(_, [_])] => return Ok(None),
            [only] => only,
            ref several => return Err(AnalysisError::SeveralLaws(several.len())),
        };
        if !masses.iter().all(|mass| mass.is_normal()) {
            return Err(AnalysisError::Range);
        }
        // As much flows into a set as out of it, so the flows may be made symmetric.
        let block = self.block(class);
        let both_ways = block
            .triplets()
            .flat_map(|(i, j, p)| [(i, j), (j, i)].map(|(a, b)| (a, b, masses[i] * p / 2.0)));
        let flows = Sparse::from_triplets(masses.len(), both_ways);
        let (lower, cut) = if masses.len() <= MAX_EXACT {
            exhaustive(&flows, masses)
        } else {
            spectral(&flows, masses, observer)?
        };
        let bottleneck = cut.states.iter().map(|&k| class.states[k]).collect();
        Ok(Some(Conductance { bounds: [lower.min(cut.conductance), cut.conductance], bottleneck }))
    }
}

fn exhaustive(flows: &Sparse, masses: &[f64]) -> (f64, Cut) {
    /// The best completion of a split of the first `next` states. Sums only grow, so none cancels.
    fn search(
        flows: &Sparse,
        masses: &[f64],
        next: usize,
        set: u32,
        sides: [f64; 2],
        flow: f64,
        best: &mut (f64, u32),
    ) {
        if next == masses.len() {
            if set != 0 && flow / sides[0].min(sides[1]) < best.0 {
                *best = (flow / sides[0].min(sides[1]), set);
            }
        } else if 2.0 * flow < best.0 {
            for side in 0..if next == 0 { 1 } else { 2 } {
                let crossing = flows.row(next).filter(|&(j, _)| j < next && set >> j & 1 != side);
                let flow = flow + crossing.map(|(_, flow)| flow).sum::<f64>();
                let mut sides = sides;
                sides[side as usize] += masses[next];
                search(flows, masses, next + 1, set | side << next, sides, flow, best);
            }
        }
    }

    let mut best = (f64::INFINITY, 0);
    search(flows, masses, 0, 0, [0.0; 2], 0.0, &mut best);
    let inside: Vec<bool> = (0..masses.len()).map(|i| best.1 >> i & 1 == 1).collect();
    let cut = Cut::new(&inside, masses, |i| flows.row(i));
    (cut.conductance, cut)
}

/// Half the gap from below, and the sweep cut from above.
fn spectral(
    flows: &Sparse,
    masses: &[f64],
    observer: &dyn Observer,
) -> Result<(f64, Cut), AnalysisError> {
    const OUT_OF_REACH: AnalysisError = AnalysisError::OutOfReach("its conductance");
    let roots = roots(masses);
    let symmetric = flows.map(|i, j, flow| flow / roots[i] / roots[j]);
    let mut lanczos = Lanczos::new(masses.len(), |x, y| symmetric.apply(x, y), &[&roots]);
    let is_sharp = |ritz: &Ritz| ritz.residual < 1e-3 * (1.0 - ritz.value);
    let (gap, ritz) = match lanczos.solve(End::Largest, is_sharp, 2000, observer) {
        Ok(ritz) => (1.0 - ritz.value - ritz.residual - 1e-14, ritz),
        // Any vector gives a valid cut.
        Err(SpectralError::Unconverged(ritz)) => (0.0, ritz),
        Err(SpectralError::Cancelled(cancelled)) => return Err(cancelled.into()),
        Err(SpectralError::Degenerate) => return Err(OUT_OF_REACH),
    };
    let scores: Vec<f64> =
        lanczos.vector(&ritz, observer)?.iter().zip(&roots).map(|(x, root)| x / root).collect();
    Ok((gap.max(0.0) / 2.0, sweep_cut(&scores, masses, |i| flows.row(i)).ok_or(OUT_OF_REACH)?))
}
