//! Plans, orders and outputs as bytes.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{ClusterFault, Packed, Parcel};
use crate::{Plan, stream};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A plan that can travel. It should also return [`Parcel::new`] from [`Plan::parcel`].
pub trait Portable:
    Plan<Block: Serialize + DeserializeOwned, Output: Serialize + DeserializeOwned> + Serialize
{
    /// What tells it from the other plans that a worker knows.
    const NAME: &'static str;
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

impl<P: Portable> Parcel<P> {
    /// Packs a plan. If it holds something that cannot travel, such as a closure, the first round tells
    /// the cluster so.
    pub fn new(plan: &P) -> Self {
        Self {
            plan: pack::<P>(&((VERSION, P::NAME), plan)),
            pack: |seed, index, block| pack::<P>(&(seed, index, block)),
            unpack,
        }
    }
}

fn pack<P: Portable>(value: &impl Serialize) -> Packed {
    postcard::to_stdvec(value)
        .map_err(|error| ClusterFault::Unsendable { plan: P::NAME, cause: error.to_string() })
}

fn unpack<T: DeserializeOwned>(block: u64, reply: &[u8]) -> Result<T, ClusterFault> {
    let cause = match postcard::take_from_bytes(reply) {
        Ok((output, [])) => return Ok(output),
        Ok((_, rest)) => format!("{} bytes are left over", rest.len()),
        Err(error) => error.to_string(),
    };
    Err(ClusterFault::Undecodable { block, cause })
}

/// A type of plan that a [`Worker`] can open.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    name: &'static str,
    open: fn(&[u8]) -> postcard::Result<Worker>,
}

impl Kind {
    /// The kind of a type.
    pub const fn of<P: Portable + DeserializeOwned + Send + 'static>() -> Self {
        let open = |bytes: &[u8]| {
            let plan: P = postcard::from_bytes(bytes)?;
            Ok(Worker(Box::new(move |order| {
                let (seed, index, block) = postcard::from_bytes(order)?;
                postcard::to_stdvec(&plan.run_block(block, &mut stream(seed, index)))
            })))
        };
        Self { name: P::NAME, open }
    }
}

type RunOrder = dyn Fn(&[u8]) -> postcard::Result<Vec<u8>> + Send + Sync;

/// An opened plan, on the far side of a [`Cluster`](super::Cluster). It trusts its sender.
pub struct Worker(Box<RunOrder>);

impl Worker {
    /// Opens a plan of one of these kinds.
    pub fn open<'a>(
        plan: &[u8],
        kinds: impl IntoIterator<Item = &'a Kind>,
    ) -> Result<Self, WireError> {
        let ((version, name), rest): ((&str, &str), _) = postcard::take_from_bytes(plan)?;
        if version != VERSION {
            return Err(WireError::Version(version.into()));
        }
        let kind = kinds.into_iter().find(|kind| kind.name == name);
        Ok((kind.ok_or_else(|| WireError::Unknown(name.into()))?.open)(rest)?)
    }

    /// Runs the block of one order.
    pub fn run(&self, order: &[u8]) -> Result<Vec<u8>, WireError> {
        Ok(self.0(order)?)
    }
}
