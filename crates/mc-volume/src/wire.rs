//! The plans of this crate that travel to a cluster. One that holds a closure cannot.

use mc_core::chains::Chains;
use mc_core::replication::Replicated;

use crate::estimator::{Annealing, NestedBalls, RayShooting, Rejection};
use crate::sample::Still;
use crate::walk::{FilteredBilliard, Hamiltonian, Slice, TiledBilliard};

mc_core::plans![
    Annealing,
    Replicated<RayShooting>,
    Replicated<NestedBalls>,
    Rejection,
    Chains<FilteredBilliard>,
    Chains<TiledBilliard>,
    Chains<Hamiltonian>,
    Chains<Slice>,
    Chains<Still>
];
