//! The billiard walk, on a plane or on a sphere.
//!
//! Lift the polytope {x : nᵢ · x ≤ 1} to the cone {(w, z) : nᵢ · z ≤ w}, where x = z/w, and cut the
//! cone with the sphere w² + κ²|z|² = 1. The uniform law on that piece of the sphere gives x the
//! density ∝ (1 + κ²|x|²)^(−(d+1)/2). At κ = 0 this is uniform on the polytope. As κ grows it
//! gathers at the origin, much like a Gaussian of precision β = (d + 1)κ².
//!
//! A step draws a direction, follows a great circle for a random time, and reflects off the facets.
//! That flow keeps the uniform law exactly. Great circles are straight lines in x, so the next
//! facet is the least ratio of slack to speed, with no square root or trigonometry for each row.

mod filtered;
mod flight;
mod kernel;
mod sweep;
mod table;

pub(crate) use filtered::FilteredBilliard;
pub(crate) use flight::IMPACT_MOMENTS;
pub use flight::{Flights, LANES};
pub use kernel::{Billiard, BilliardState};
pub(crate) use table::{Table, padded_rows};
