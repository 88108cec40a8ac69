//! Why a body cannot be built, and the limits on its size.

use crate::digits::Coincidence;

/// The most variables that a body may have.
pub const MAX_VARIABLES: usize = 50_000;
/// The most variables of a body that is given by generators.
pub const MAX_GENERATED_VARIABLES: usize = 1000;

/// Why a body cannot be built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum BodyError {
    /// A number is NaN or infinite.
    #[error("{0} holds a NaN or an infinity")]
    NotFinite(&'static str),
    /// Two sizes that must agree do not.
    #[error("{what} is {found}, but must be {expected}")]
    Mismatch {
        /// The size in question.
        what: &'static str,
        /// What it must be.
        expected: usize,
        /// What it is.
        found: usize,
    },
    /// A constraint uses a variable that the polytope does not have.
    #[error("there is no variable with index {0}")]
    UnknownVariable(usize),
    /// There are no variables, or more than [`MAX_VARIABLES`].
    #[error("a body needs between 1 and {MAX_VARIABLES} variables, not {0}")]
    Variables(usize),
    /// A cross-polytope has too many facets to list.
    #[error("a cross-polytope has 2^d facets, so d must be at most 20, not {0}")]
    TooManyFacets(usize),
    /// A radius is not a positive, finite number.
    #[error("a radius must be positive and finite, not {0}")]
    Radius(f64),
    /// An affine map is not one-to-one.
    #[error("the columns of the matrix are linearly dependent, so the map is not one-to-one")]
    Singular,
    /// A membership test rejects a point of its inner ball.
    #[error("the membership test rejects a point of the inner ball")]
    InnerBall,
    /// The outer ball misses some of the body.
    #[error("the outer ball does not contain the whole body")]
    OuterBall,
    /// A body by generators has no variables, or too many.
    #[error(
        "a body that is given by generators needs from 1 to {MAX_GENERATED_VARIABLES} variables, not {0}"
    )]
    GeneratedVariables(usize),
    /// It has rays, and too many facets to list.
    #[error("the body has a ray, so it is unbounded, and it has too many facets to list")]
    UnboundedGenerators,
    /// Its generators are too nearly dependent for its dimension to be told.
    #[error("the generators span a body that is too thin, beside its length, to be measured")]
    Degenerate,
    /// Its generators are flat if they were rounded, and not if they are exact. Both are plausible.
    #[error("{}", .0.dilemma(|row| row.to_string()))]
    Ambiguous(Coincidence),
    /// The last coordinate of a point is not positive.
    #[error("the weight of a point must be positive, not {0}")]
    Weight(f64),
    /// The observer stopped the listing of facets.
    #[error(transparent)]
    Cancelled(#[from] mc_core::Cancelled),
}

pub(crate) fn expect_size(
    what: &'static str,
    expected: usize,
    found: usize,
) -> Result<(), BodyError> {
    if expected == found { Ok(()) } else { Err(BodyError::Mismatch { what, expected, found }) }
}

pub(crate) fn expect_finite(what: &'static str, values: &[f64]) -> Result<(), BodyError> {
    if values.iter().all(|x| x.is_finite()) { Ok(()) } else { Err(BodyError::NotFinite(what)) }
}
