//! One end of the spectrum of a walk: by Lanczos, and by shifting where that is slow.

use std::cell::Cell;

use super::lanczos::{Eigenvalue, End, Lanczos, Ritz, SpectralError};
use crate::observer::Observer;

/// An eigenvalue at one end of the spectrum of a walk, with the way to its vector.
#[derive(Clone, Debug, PartialEq)]
pub enum Extreme {
    /// Lanczos found it, and [`Lanczos::vector`] gives its vector.
    Krylov(Ritz),
    /// A shifted inverse found it, with this unit vector.
    Shifted(Eigenvalue, Vec<f64>),
}

/// The products that the search for an [`Extreme`] may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Patience {
    /// After this many the graph may be thin, and a shifted inverse is tried.
    pub before_shifting: usize,
    /// If that does not help, Lanczos goes on to this many.
    pub in_all: usize,
}

impl Extreme {
    /// The first approximation to one end that `is_enough` accepts.
    ///
    /// `lanczos` runs on the symmetric form of an irreducible walk, and knows its eigenvector for the
    /// eigenvalue 1 and no other. `row(v, visit)` visits the entries of a row of that matrix. They are
    /// needed only for shifting, which comes with the feature `sparse`.
    ///
    /// A search that is cancelled after its first product is `Unconverged`, and so tells how far it got.
    pub fn find(
        lanczos: &mut Lanczos<impl FnMut(&[f64], &mut [f64])>,
        #[cfg_attr(not(feature = "sparse"), expect(unused_variables))] row: impl Fn(
            usize,
            &mut dyn FnMut(usize, f64),
        ),
        end: End,
        is_enough: impl Fn(Eigenvalue) -> bool,
        patience: Patience,
        observer: &dyn Observer,
    ) -> Result<Self, SpectralError> {
        let latest = Cell::new(None);
        let accepts = |ritz: &Ritz| {
            latest.set(Some(ritz.clone()));
            is_enough(ritz.into())
        };
        let mut outcome = lanczos.solve(end, accepts, patience.before_shifting, observer);
        #[cfg(feature = "sparse")]
        if let (Err(SpectralError::Unconverged(rough)), [roots]) = (&outcome, lanczos.known()) {
            match super::shifted::sharpen(row, roots, end, rough.into(), &is_enough, observer) {
                Ok(Some((value, vector))) => return Ok(Self::Shifted(value, vector)),
                Ok(None) => {}
                Err(cancelled) => outcome = Err(cancelled.into()),
            }
        }
        if matches!(outcome, Err(SpectralError::Unconverged(_)))
            && patience.in_all > patience.before_shifting
        {
            outcome = lanczos.solve(end, accepts, patience.in_all, observer);
        }
        let with_latest = |error| latest.take().map_or(error, SpectralError::Unconverged);
        outcome.map(Self::Krylov).map_err(with_latest)
    }

    /// The value, with its residual.
    pub fn eigenvalue(&self) -> Eigenvalue {
        match self {
            Self::Krylov(ritz) => ritz.into(),
            Self::Shifted(value, _) => *value,
        }
    }
}
