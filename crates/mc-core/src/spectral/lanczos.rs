//! The Lanczos method, in three vectors of memory.
//!
//! The basis is neither kept nor reorthogonalised. Rounding then repeats converged eigenvalues, but
//! does not move the extreme ones (Paige 1980, doi:10.1016/0024-3795(80)90167-6).
//! An eigenvector takes a second pass.

use rand::RngExt;
use rayon::prelude::*;

use super::tridiagonal;
use crate::linalg::{add_scaled, dot, norm};
use crate::{Cancelled, Observer, stream};

/// The entries of a vector that one task takes. A few such strips stay in cache together.
const STRIP: usize = 1 << 13;
/// A look at the approximation costs about as much as a product on this many states, for each step so far.
const LOOK_STATES: usize = 60;
/// Products get this many times as long as looks,
const PRODUCTS_PER_LOOK: usize = 8;
/// unless the steps would then pass those that are needed by more than one in this many.
const MAX_OVERRUN: usize = 16;

/// An end of the spectrum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// The most positive eigenvalue.
    Largest,
    /// The most negative one.
    Smallest,
}

impl End {
    /// The factor that makes this end the top of the spectrum.
    pub fn sign(self) -> f64 {
        match self {
            Self::Largest => 1.0,
            Self::Smallest => -1.0,
        }
    }
}

/// An approximate eigenvalue. It never lies beyond its end of the spectrum.
#[derive(Clone, Debug, PartialEq)]
pub struct Ritz {
    /// The approximation.
    pub value: f64,
    /// |Av − value·v| for its unit vector v. Some eigenvalue is at most this far away. From a random
    /// start that is the extreme one, once the residual is small.
    pub residual: f64,
    /// The vector, in the Lanczos basis.
    weights: Vec<f64>,
}

/// An eigenvalue at one end of a spectrum.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Eigenvalue {
    /// The approximation. The truth is no nearer to the middle of the spectrum.
    pub value: f64,
    /// |Av − value·v| for its unit vector, so some eigenvalue is this near.
    pub residual: f64,
}

impl Eigenvalue {
    /// One that is known with no solver.
    pub fn exact(value: f64) -> Self {
        Self { value, residual: 0.0 }
    }
}

impl From<&Ritz> for Eigenvalue {
    fn from(ritz: &Ritz) -> Self {
        Self { value: ritz.value, residual: ritz.residual }
    }
}

/// Why there is no eigenvalue.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SpectralError {
    /// The steps ran out. It holds the last approximation.
    #[error("the eigenvalue did not converge: it stands at {} with residual {:.1e}", .0.value, .0.residual)]
    Unconverged(Ritz),
    /// No direction is left besides the known eigenvectors, or the operator gave a NaN.
    #[error("the operator has no other eigenvalue, or is not finite")]
    Degenerate,
    /// The observer stopped the run.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// A Krylov space of a symmetric operator, which grows on demand and serves both ends.
pub struct Lanczos<A> {
    apply: A,
    known: Vec<Vec<f64>>,
    /// The previous, the current and the next basis vector.
    basis: [Vec<f64>; 3],
    /// The factors that make the first two of those unit vectors.
    scales: [f64; 2],
    alpha: Vec<f64>,
    beta: Vec<f64>,
}

impl<A: FnMut(&[f64], &mut [f64])> Lanczos<A> {
    /// For the operator `apply(x, y)`, which sets y = Ax, leaving out some `known` eigenvectors.
    /// Those must have length `n` and be orthogonal to each other.
    pub fn new(n: usize, apply: A, known: &[&[f64]]) -> Self {
        let unit = |vector: &&[f64]| {
            let length = norm(vector);
            vector.iter().map(|x| x / length).collect()
        };
        let known = known.iter().map(unit).collect();
        let basis = [(); 3].map(|()| vec![0.0; n]);
        let mut lanczos =
            Self { apply, known, basis, scales: [1.0; 2], alpha: Vec::new(), beta: Vec::new() };
        lanczos.restart();
        lanczos
    }

    /// The first approximation to one end that `is_enough` accepts, within `max_steps` products.
    pub fn solve(
        &mut self,
        end: End,
        is_enough: impl Fn(&Ritz) -> bool,
        max_steps: usize,
        observer: &dyn Observer,
    ) -> Result<Ritz, SpectralError> {
        if self.basis[0].len() <= self.known.len() {
            return Err(SpectralError::Degenerate);
        }
        let mut steps = 0;
        loop {
            let to_repay_a_look = PRODUCTS_PER_LOOK * LOOK_STATES * steps / self.basis[0].len();
            steps += 1 + to_repay_a_look.min(steps / MAX_OVERRUN);
            while self.alpha.len() < steps && !self.is_invariant() {
                observer.check()?;
                self.step();
            }
            steps = steps.min(self.alpha.len());
            let ritz = self.ritz(end, steps);
            if !ritz.residual.is_finite() {
                return Err(SpectralError::Degenerate);
            } else if is_enough(&ritz) {
                return Ok(ritz);
            } else if steps >= max_steps || (steps == self.alpha.len() && self.is_invariant()) {
                return Err(SpectralError::Unconverged(ritz));
            }
        }
    }

    /// The unit vector of an approximation from [`solve`](Self::solve).
    pub fn vector(mut self, ritz: &Ritz, observer: &dyn Observer) -> Result<Vec<f64>, Cancelled> {
        self.restart();
        let mut vector = vec![0.0; self.basis[0].len()];
        for &weight in &ritz.weights {
            observer.check()?;
            add_scaled(&mut vector, weight * self.scales[1], &self.basis[1]);
            self.step();
        }
        let length = norm(&vector);
        Ok(vector.iter().map(|x| x / length).collect())
    }

    /// The eigenvectors that are left out, as unit vectors.
    pub fn known(&self) -> &[Vec<f64>] {
        &self.known
    }

    fn restart(&mut self) {
        let mut rng = stream(0, 0);
        self.basis[..2].iter_mut().for_each(|vector| vector.fill(0.0));
        self.basis[2].fill_with(|| rng.random_range(-1.0..1.0));
        self.scales = [1.0; 2];
        self.orthogonalise(0.0);
        self.alpha.clear();
        self.beta.clear();
    }

    fn step(&mut self) {
        let [_, current, next] = &mut self.basis;
        (self.apply)(current, next);
        let (alpha, beta) = self.orthogonalise(*self.beta.last().unwrap_or(&0.0));
        self.alpha.push(alpha);
        self.beta.push(beta);
    }

    /// Takes the other vectors out of the next one, which becomes the current one. Returns how much of
    /// the current one it had, and the length that is left.
    ///
    /// Memory is the bottleneck, so this makes only two passes.
    fn orthogonalise(&mut self, beta: f64) -> (f64, f64) {
        let [previous, current, next] = &mut self.basis;
        let [before, now] = self.scales;
        let known = &self.known;
        let others = || std::iter::once(&*current).chain(known);
        let mut overlaps = over_strips(next, |next, at| {
            next.iter_mut()
                .zip(&previous[at..])
                .for_each(|(x, old)| *x = now * *x - beta * before * old);
            let strip = at..at + next.len();
            let of_next = others().map(|other| dot(next, &other[strip.clone()]));
            of_next
                .chain(
                    known.iter().map(|other| dot(&current[strip.clone()], &other[strip.clone()])),
                )
                .collect()
        });
        let alpha = now * overlaps[0];
        overlaps[0] = now * alpha;
        // The current vector holds a trace of each known one, which would otherwise grow at every step.
        for (j, trace) in overlaps.split_off(1 + known.len()).into_iter().enumerate() {
            overlaps[1 + j] -= overlaps[0] * trace;
        }
        let squares = over_strips(next, |next, at| {
            others()
                .zip(&overlaps)
                .for_each(|(other, overlap)| add_scaled(next, -overlap, &other[at..]));
            vec![dot(next, next)]
        });
        let length = squares[0].sqrt();
        self.scales = [now, if length > 0.0 { length.recip() } else { 0.0 }];
        self.basis.rotate_left(1);
        (alpha, length)
    }

    /// Whether the space has stopped growing, so that another vector would be rounding error.
    fn is_invariant(&self) -> bool {
        self.beta.last().is_some_and(|&last| {
            last <= 1e-14
                * self.alpha.iter().chain(&self.beta).fold(0.0, |size, x| x.abs().max(size))
        })
    }

    fn ritz(&self, end: End, steps: usize) -> Ritz {
        let sign = end.sign();
        let signed = |entries: &[f64]| entries.iter().map(|x| sign * x).collect::<Vec<f64>>();
        let (value, weights) =
            tridiagonal::largest(&signed(&self.alpha[..steps]), &signed(&self.beta[..steps - 1]));
        Ritz {
            value: sign * value,
            residual: (self.beta[steps - 1] * weights[steps - 1]).abs(),
            weights,
        }
    }
}

/// The sums of what a job gives on each strip of a vector, in an order that threads do not change.
fn over_strips(vector: &mut [f64], job: impl Fn(&mut [f64], usize) -> Vec<f64> + Sync) -> Vec<f64> {
    let strips =
        vector.par_chunks_mut(STRIP).enumerate().map(|(index, strip)| job(strip, index * STRIP));
    let add = |sums: Vec<f64>, terms: Vec<f64>| {
        sums.iter().zip(terms).map(|(sum, term)| sum + term).collect()
    };
    strips.collect::<Vec<_>>().into_iter().reduce(add).unwrap_or_else(|| job(&mut [], 0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn diagonal(entries: &[f64]) -> Lanczos<impl FnMut(&[f64], &mut [f64])> {
        let apply = |x: &[f64], y: &mut [f64]| (0..x.len()).for_each(|i| y[i] = entries[i] * x[i]);
        Lanczos::new(entries.len(), apply, &[])
    }

    #[test]
    fn both_ends_and_a_vector_at_any_size() {
        for n in [1, 2, 3, 64, 2000] {
            let entries: Vec<f64> = (0..n).map(|i| 3.0 - f64::from(i)).collect();
            let mut lanczos = diagonal(&entries);
            let [top, bottom] = [End::Largest, End::Smallest]
                .map(|end| lanczos.solve(end, |ritz| ritz.residual < 1e-8, 2000, &()).unwrap());
            assert!(
                (top.value - 3.0).abs() < 1e-9 && (bottom.value - f64::from(4 - n)).abs() < 1e-9
            );
            assert!(lanczos.vector(&bottom, &()).unwrap()[n as usize - 1].abs() > 1.0 - 1e-9);
        }
    }

    #[test]
    fn a_known_vector_stays_out_when_the_spectrum_is_off_centre() {
        // The constant vector has the eigenvalue 1, and the rest lie close together just below 0.9.
        let n = 3000;
        let apply = |x: &[f64], y: &mut [f64]| {
            let mean = x.iter().sum::<f64>() / n as f64;
            (0..n).for_each(|i| {
                y[i] = 0.8 * x[i] + 0.05 * (x[(i + 1) % n] + x[(i + n - 1) % n]) + 0.1 * mean
            });
        };
        let found = Lanczos::new(n, apply, &[&vec![1.0; n]])
            .solve(End::Largest, |ritz| ritz.residual < 1e-10, 5000, &())
            .unwrap();
        assert!((found.value - 0.8 - 0.1 * (std::f64::consts::TAU / n as f64).cos()).abs() < 1e-10);
    }

    #[test]
    fn running_out_of_steps_is_said() {
        let entries: Vec<f64> = (0..5000).map(|i| (f64::from(i) / 2000.0).cos()).collect();
        let outcome = diagonal(&entries).solve(End::Largest, |ritz| ritz.residual < 1e-9, 30, &());
        assert!(matches!(outcome, Err(SpectralError::Unconverged(ritz)) if ritz.value < 1.0));
        let outcome = diagonal(&[f64::NAN; 3]).solve(End::Largest, |_| true, 30, &());
        assert_eq!(outcome, Err(SpectralError::Degenerate));
    }
}
