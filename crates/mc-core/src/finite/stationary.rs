//! Stationary laws, accurate in every entry.

use rand::RngExt;

use super::chain::Law;
use super::gth::Factors;
use super::reversible::balanced_weights;
use super::sparse::Sparse;
use super::{AnalysisError, Class, FiniteChain};
use crate::{Observer, stream};

/// The relative error that the iterative methods allow in each entry.
const TOLERANCE: f64 = 1e-11;
/// The most entries that iteration may visit: a minute or so.
const MAX_WORK: usize = 40_000_000_000;

impl FiniteChain {
    /// For each closed class, the stationary probability of each of its states. Every stationary
    /// law is a mixture of these.
    ///
    /// Each entry has about nine correct digits or more, down to the least `f64`.
    pub fn stationary_laws(
        &self,
        observer: &dyn Observer,
    ) -> Result<Vec<(&Class, &[f64])>, AnalysisError> {
        Ok(self
            .closed_classes()
            .zip(self.laws(observer)?)
            .map(|(class, law)| (class, &law.masses[..]))
            .collect())
    }

    /// The stationary law on all states, if there is only one.
    pub fn stationary(&self, observer: &dyn Observer) -> Result<Vec<f64>, AnalysisError> {
        let count = self.closed_classes().count();
        if count > 1 {
            return Err(AnalysisError::SeveralLaws(count));
        }
        let mut law = vec![0.0; self.states()];
        for (class, masses) in self.stationary_laws(observer)? {
            class.spread(masses, &mut law);
        }
        Ok(law)
    }

    /// Whether no state is transient, and πᵢPᵢⱼ = πⱼPⱼᵢ to 13 digits in every class.
    pub fn is_reversible(&self) -> bool {
        self.classes().iter().all(|class| class.is_closed)
            && match self.laws.get() {
                Some(laws) => laws.iter().all(|law| law.is_reversible),
                None => self
                    .classes()
                    .iter()
                    .all(|class| balanced_weights(&self.block(class)).is_some()),
            }
    }

    pub(super) fn laws(&self, observer: &dyn Observer) -> Result<&[Law], AnalysisError> {
        if let Some(laws) = self.laws.get() {
            return Ok(laws);
        }
        let laws = self.closed_classes().map(|class| law_of(&self.block(class), observer));
        let laws = laws.collect::<Result<_, _>>()?;
        Ok(self.laws.get_or_init(|| laws))
    }
}

fn law_of(matrix: &Sparse, observer: &dyn Observer) -> Result<Law, AnalysisError> {
    if let Some(weights) = balanced_weights(matrix) {
        return Ok(Law { masses: normalised(weights), is_reversible: true });
    }
    // Iteration is quick where it works at all, so it gets a short try first.
    let n = matrix.size();
    let brief = if n < 200 { 0 } else { (n * n / matrix.entries() * 15).min(500) };
    let masses = match iterate(matrix, brief, brief / 6, observer)? {
        Some(masses) => masses,
        None => match eliminate(matrix, observer) {
            Err(AnalysisError::OutOfReach(_)) => {
                let steps = MAX_WORK / 2 / matrix.entries();
                iterate(matrix, steps, steps, observer)?
                    .ok_or(AnalysisError::OutOfReach("its stationary law"))?
            }
            outcome => outcome?,
        },
    };
    Ok(Law { masses, is_reversible: false })
}

fn normalised(mut weights: Vec<f64>) -> Vec<f64> {
    let total: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);
    weights
}

pub(super) fn heaviest(masses: &[f64]) -> usize {
    (0..masses.len()).max_by(|&i, &j| masses[i].total_cmp(&masses[j])).unwrap_or(0)
}

/// πⱼ/πᵣ is the mean number of visits to j between visits to r.
fn eliminate(matrix: &Sparse, observer: &dyn Observer) -> Result<Vec<f64>, AnalysisError> {
    let n = matrix.size();
    let mut root = 0;
    // Counts overflow from a root that is too rare, but they point to a better one.
    for _ in 0..16 {
        let kept: Vec<bool> = (0..n).map(|i| i != root).collect();
        let mut visits = Factors::new(matrix, &kept, observer)?
            .solve_transposed(matrix.push(&point_mass(n, root)));
        visits[root] = 1.0;
        if visits.iter().sum::<f64>().is_finite() {
            return Ok(normalised(visits));
        }
        root = visits.iter().rposition(|count| !count.is_finite()).unwrap_or(heaviest(&visits));
    }
    Err(AnalysisError::Range)
}

pub(super) fn point_mass(states: usize, at: usize) -> Vec<f64> {
    (0..states).map(|i| f64::from(i == at)).collect()
}

/// Runs the chain from two random laws until they agree in every entry.
///
/// One run cannot tell convergence from a bottleneck. Two runs put different masses on the sides of
/// any bottleneck, and agree only once it has been crossed. After `patience` steps, it gives up as soon
/// as their pace is too slow.
fn iterate(
    matrix: &Sparse,
    steps: usize,
    patience: usize,
    observer: &dyn Observer,
) -> Result<Option<Vec<f64>>, AnalysisError> {
    let mut rng = stream(0, 0);
    let mut random_law =
        || normalised((0..matrix.size()).map(|_| rng.random::<f64>().powi(4)).collect());
    let mut laws = [random_law(), random_law()];
    let mut last_gap = f64::INFINITY;
    let mut rest = 0.0;
    for done in 0..steps {
        observer.check()?;
        let step = |law: &[f64]| {
            matrix.push(law).iter().zip(law).map(|(new, old)| new + rest * old).collect()
        };
        let (first, second) =
            rayon::join(|| normalised(step(&laws[0])), || normalised(step(&laws[1])));
        // A difference between the laws can fade long before their common error does.
        let relative = |a: &[f64], b: &[f64]| {
            a.iter().zip(b).map(|(a, b)| (a - b).abs() / a).fold(0.0, f64::max)
        };
        let gap = relative(&first, &second).max(relative(&first, &laws[0]));
        if gap < TOLERANCE / 10.0 {
            return Ok(Some(first));
        }
        if done >= patience && gap * (gap / last_gap).powf((steps - done) as f64) > TOLERANCE {
            break;
        }
        // Resting now and then damps a period.
        rest = if gap > 0.9 * last_gap { 0.25 } else { rest };
        (laws, last_gap) = ([first, second], gap);
    }
    Ok(None)
}
