//! The families of expanders.

mod lps;
mod random;
mod ring;
mod torus;

pub use lps::{Lps, Projective};
pub use random::RandomRegular;
pub use ring::{Bits, Modulus, Ring};
pub use torus::{Family, Point, Torus};
