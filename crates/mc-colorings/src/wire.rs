//! The plans of this crate that travel to a cluster. They estimate counts.

use crate::JerrumCount;
use crate::smc::Estimation;

mc_core::plans![Estimation, JerrumCount];
