//! The families of expanders.

mod lps;
mod random;
mod ring;
mod torus;

pub use lps::{Lps, Projective};
pub use random::RandomRegular;
pub use ring::{Bits, Modulus, Ring};
pub use torus::{Family, Point, Torus};

/// 2√(d − 1)/d. No infinite family of degree d has smaller eigenvalues (Alon and Boppana).
pub(crate) fn ramanujan_bound(degree: f64) -> f64 {
    2.0 * (degree - 1.0).sqrt() / degree
}
