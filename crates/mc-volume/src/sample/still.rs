//! The chain on a body that is a single point.

use mc_core::Kernel;
use mc_core::chains::Model;
use rand::Rng;

/// A point has no coordinates, so there is nothing to move or record.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Still;

impl Kernel for Still {
    type State = ();
    type Info = ();

    fn step<R: Rng + ?Sized>(&self, (): &mut (), _: &mut R) {}
}

impl Model for Still {
    fn start<R: Rng + ?Sized>(&self, _: &mut R) {}

    fn record(&self, (): &(), _: &mut Vec<f64>) {}
}
