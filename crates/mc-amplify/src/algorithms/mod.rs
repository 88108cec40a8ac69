//! Randomized algorithms, ready to be amplified. Each says `true` of a true claim on every seed.

mod freivalds;
mod identity;
mod miller_rabin;

pub use freivalds::freivalds;
pub use identity::{Residue, polynomial_identity};
pub use miller_rabin::{MAX_PRIME_BITS, Primality, is_prime, miller_rabin};
