//! The plans that can travel, and their orders and outputs as bytes.

use std::any::{Any, type_name};

#[doc(hidden)]
pub use inventory::submit;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::carrier::ClusterFault;
use super::parcel::{Packed, Parcel};
use crate::plan::Plan;
use crate::stream;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Lets plans of these types travel to a cluster, from any program that links the crate.
///
/// The plans, their blocks and their outputs must serialise. The macro defines the list `PLANS`.
///
/// ```text
/// mc_core::plans![Annealing, RayShooting];
/// ```
#[macro_export]
macro_rules! plans {
    ($($plan:ty),+ $(,)?) => {
        /// The plans of this crate that can travel to a cluster.
        pub const PLANS: &[$crate::cluster::Kind] = &[$($crate::cluster::Kind::of::<$plan>()),+];
        $crate::cluster::submit!($crate::cluster::Registration(PLANS));
    };
}

/// What [`plans!`] submits.
#[doc(hidden)]
pub struct Registration(pub &'static [Kind]);

inventory::collect!(Registration);

/// Every kind of plan that the crates of this program have listed in [`plans!`].
pub fn registered() -> impl Iterator<Item = &'static Kind> {
    inventory::iter::<Registration>.into_iter().flat_map(|registration| registration.0)
}

/// Why a worker cannot run what it was sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WireError {
    /// The sender has another version.
    #[error("the plan was made by rapidmix {0}, but this worker has {VERSION}")]
    Version(String),
    /// The worker was not given this kind of plan.
    #[error("this worker knows no plan called `{0}`")]
    Unknown(String),
    /// The bytes are damaged.
    #[error("the plan or the order is damaged: {0}")]
    Damaged(#[from] postcard::Error),
}

/// The parcel of a plan, unless its type is not registered.
pub(super) fn pack<P: Plan + 'static>(plan: &P) -> Option<Result<Parcel<P>, ClusterFault>> {
    let packed = registered().find_map(|kind| (kind.pack)(plan))?;
    Some(*packed.downcast().ok()?)
}

fn encode<P>(value: &impl Serialize) -> Packed {
    postcard::to_stdvec(value).map_err(|error| ClusterFault::Unsendable {
        plan: type_name::<P>(),
        cause: error.to_string(),
    })
}

fn unpack<T: DeserializeOwned>(block: u64, reply: &[u8]) -> Result<T, ClusterFault> {
    let cause = match postcard::take_from_bytes(reply) {
        Ok((output, [])) => return Ok(output),
        Ok((_, rest)) => format!("{} bytes are left over", rest.len()),
        Err(error) => error.to_string(),
    };
    Err(ClusterFault::Undecodable { block, cause })
}

/// A type of plan that can be packed, and that a [`Worker`] can open.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    name: fn() -> &'static str,
    /// Takes any plan, and if it is of this type gives its parcel or a fault.
    pack: fn(&dyn Any) -> Option<Box<dyn Any>>,
    open: fn(&[u8]) -> postcard::Result<Worker>,
}

impl Kind {
    /// The kind of a type.
    pub const fn of<P>() -> Self
    where
        P: Plan + Serialize + DeserializeOwned + Send + 'static,
        P::Block: Serialize + DeserializeOwned,
        P::Output: Serialize + DeserializeOwned,
    {
        let pack = |plan: &dyn Any| {
            let bytes = encode::<P>(&((VERSION, type_name::<P>()), plan.downcast_ref::<P>()?));
            let pack = |seed, index, block| encode::<P>(&(seed, index, block));
            let parcel = bytes.map(|plan| Parcel::<P> { plan, pack, unpack });
            Some(Box::new(parcel) as Box<dyn Any>)
        };
        let open = |bytes: &[u8]| {
            let plan: P = postcard::from_bytes(bytes)?;
            Ok(Worker(Box::new(move |order| {
                let (seed, index, block) = postcard::from_bytes(order)?;
                postcard::to_stdvec(&plan.run_block(block, &mut stream(seed, index)))
            })))
        };
        Self { name: type_name::<P>, pack, open }
    }
}

type RunOrder = dyn Fn(&[u8]) -> postcard::Result<Vec<u8>> + Send + Sync;

/// An opened plan, on the far side of a [`Cluster`](super::Cluster). It trusts its sender.
pub struct Worker(Box<RunOrder>);

impl Worker {
    /// Opens a plan of one of these kinds, such as all that are [`registered`].
    pub fn open<'a>(
        plan: &[u8],
        kinds: impl IntoIterator<Item = &'a Kind>,
    ) -> Result<Self, WireError> {
        let ((version, name), rest): ((&str, &str), _) = postcard::take_from_bytes(plan)?;
        if version != VERSION {
            return Err(WireError::Version(version.into()));
        }
        let kind = kinds.into_iter().find(|kind| (kind.name)() == name);
        Ok((kind.ok_or_else(|| WireError::Unknown(name.into()))?.open)(rest)?)
    }

    /// Runs the block of one order.
    pub fn run(&self, order: &[u8]) -> Result<Vec<u8>, WireError> {
        Ok(self.0(order)?)
    }
}
