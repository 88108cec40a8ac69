//! Why a walk cannot be set up.

/// Why a walk cannot be set up.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum WalkError {
    /// The step radius is not a positive, finite number.
    #[error("the step radius must be positive and finite, not {0}")]
    Radius(f64),
    /// The start is not a point of the body.
    #[error("the starting point is not in the body")]
    Outside,
    /// The walk needs facets to reflect off.
    #[error("the billiard walk needs a polytope that is more than a point")]
    NoFacets,
}
