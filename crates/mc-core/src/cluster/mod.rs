//! Blocks that run on other machines.
//!
//! A crate lists the types of its plans once, in `plans!`. [`Run::dispatch`](crate::Run::dispatch) then
//! packs such a plan, hands each round of orders to a [`Cluster`], and merges what comes back. On the far
//! side a `Worker` opens the plan and runs them. A block depends on nothing else, so one that is lost may
//! simply be run again, and the answer is the one that threads give.
//!
//! The bytes are for transport between copies of one version, and are no storage format. Packing and
//! opening need the feature `serde`.

mod carrier;
pub(crate) mod parcel;
#[cfg(feature = "serde")]
mod registry;

pub use carrier::{Cluster, ClusterFault};
#[cfg(feature = "serde")]
pub use registry::{Kind, Registration, WireError, Worker, registered, submit};

/// The parcel of a plan, if its type is registered.
pub(crate) fn pack<P: crate::Plan + 'static>(plan: &P) -> Result<parcel::Parcel<P>, ClusterFault> {
    #[cfg(feature = "serde")]
    if let Some(packed) = registry::pack(plan) {
        return packed;
    }
    Err(ClusterFault::Unregistered(std::any::type_name_of_val(plan)))
}
