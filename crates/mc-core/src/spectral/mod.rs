//! The ends of the spectrum of a symmetric operator, and cuts from its eigenvectors.
//!
//! ```
//! use mc_core::spectral::{End, Lanczos};
//!
//! // The walk on a cycle, without its constant eigenvector.
//! let n = 101;
//! let walk = |x: &[f64], y: &mut [f64]| {
//!     (0..n).for_each(|i| y[i] = (x[(i + 1) % n] + x[(i + n - 1) % n]) / 2.0);
//! };
//! let constant = vec![1.0; n];
//! let mut lanczos = Lanczos::new(n, walk, &[&constant]);
//! let second = lanczos.solve(End::Largest, |ritz| ritz.residual < 1e-10, 1000, &())?;
//! assert!((second.value - (std::f64::consts::TAU / n as f64).cos()).abs() < 1e-10);
//! # Ok::<(), mc_core::spectral::SpectralError>(())
//! ```

mod extreme;
#[cfg(feature = "sparse")]
mod factors;
mod lanczos;
#[cfg(feature = "sparse")]
mod shifted;
mod sweep;
mod tridiagonal;

pub use extreme::{Extreme, Patience};
pub use lanczos::{Eigenvalue, End, Lanczos, Ritz, SpectralError};
pub use sweep::{Cut, sweep_cut};
