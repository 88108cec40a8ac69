//! What lets the plans of this crate travel to a cluster.

use mc_core::cluster::{Kind, Portable};

use crate::JerrumCount;
use crate::smc::Estimation;

/// The plans of this crate, for [`Worker::open`](mc_core::cluster::Worker::open). They estimate counts.
pub const PLANS: &[Kind] = &[Kind::of::<Estimation>(), Kind::of::<JerrumCount>()];

impl Portable for Estimation<'_> {
    const NAME: &'static str = "particles";
}

impl Portable for JerrumCount {
    const NAME: &'static str = "jerrum";
}
