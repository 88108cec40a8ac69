//! Polynomial identity testing (Schwartz, Zippel, DeMillo and Lipton).

pub use mc_core::Residue;

use crate::{Algorithm, AmplifyError, Fallibility, Seed, Specification, require};

/// The claim that a polynomial of at most this total degree is zero, modulo 2⁶¹ − 1.
///
/// Each variable takes b bits of the seed, where 2ᵇ ≥ 4·degree. Any other polynomial vanishes on at most
/// a share degree/2ᵇ of those points. An integer polynomial passes for zero if the prime divides all of its
/// coefficients.
///
/// ```
/// use mc_amplify::algorithms::{Residue, polynomial_identity};
/// use mc_amplify::{BitSource, Plan, Probability, Scheme};
///
/// let difference = |x: &[Residue]| (x[0] + x[1]) * (x[0] - x[1]) - x[0].pow(2) + x[1].pow(2);
/// let test = polynomial_identity(2, 2, difference)?;
/// let plan = Plan::new(test.specification(), Scheme::Independent, Probability::new(1e-9)?)?;
/// assert!(test.decide(plan, &mut BitSource::from_rng(mc_core::stream(1, 0)), &())?.verdict);
/// # Ok::<(), mc_amplify::AmplifyError>(())
/// ```
pub fn polynomial_identity(
    variables: usize,
    degree: u64,
    polynomial: impl Fn(&[Residue]) -> Residue + Sync,
) -> Result<Algorithm<impl Fn(&Seed) -> bool + Sync>, AmplifyError> {
    require(variables > 0, "the polynomial must have a variable")?;
    require(
        degree <= 1 << 58,
        "the degree must be at most 2⁵⁸, to stay below the size of the field",
    )?;
    let points = (4 * degree.max(1)).next_power_of_two();
    let (width, rate) = (points.ilog2(), (degree as f64 / points as f64).next_up().min(0.25));
    let specification = Specification::new(
        variables.saturating_mul(width as usize),
        Fallibility::OneSided { rate, certain: false },
    )?;
    Ok(Algorithm::new(specification, move |seed: &Seed| {
        let point: Vec<Residue> =
            (0..variables).map(|i| Residue::new(seed.bits(i * width as usize, width))).collect();
        polynomial(&point) == Residue::new(0)
    }))
}
