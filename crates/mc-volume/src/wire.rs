//! The plans of this crate that travel to a cluster. One that holds a closure cannot.

use crate::estimator::{Annealing, NestedBalls, RayShooting, Rejection};
use crate::sample::legs::Legs;

mc_core::plans![Annealing, RayShooting, NestedBalls, Rejection, Legs];
