//! The plans of this crate that travel to a cluster. They estimate counts.

use mc_core::smc::Counter;

use crate::JerrumCount;
use crate::smc::Smc;

mc_core::plans![Counter<Smc>, JerrumCount];
