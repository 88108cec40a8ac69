//! From the tally of a plan to a volume, or to the reason why there is none.

use mc_core::outcome::{Cause, Phase, Shortfall};
use mc_core::replication::{Replicated, Terms};
use mc_core::{Cancelled, Estimate, Plan, Run, Unconverged};

/// A plan whose tally yields a volume.
pub trait Estimator: Plan + 'static {
    /// The volume in the user's coordinates, from a tally that may be unfinished.
    fn conclude(&self, tally: &Self::Tally) -> Result<Estimate, Unconverged>;

    /// Runs the plan on the current thread pool or the run's cluster, and concludes.
    fn estimate(&self, run: &Run) -> Result<Estimate, Unconverged> {
        let (tally, ending) = run.dispatch(self);
        self.conclude(&tally).map_err(|short| short.after(ending))
    }
}

impl<T: Terms + 'static> Estimator for Replicated<T> {
    fn conclude(&self, tally: &Self::Tally) -> Result<Estimate, Unconverged> {
        Replicated::conclude(self, tally).map_err(|short| out_of_reach(short.partial))
    }
}

/// The request would take days, or is finer than the arithmetic of the method.
pub(super) fn out_of_reach(partial: Option<Estimate>) -> Unconverged {
    let message =
        "the requested error is out of reach for this method and body; ask for a larger one";
    Unconverged { cause: Shortfall::new(Phase::Estimation, Cause::OutOfReach, message), partial }
}

/// The method does not apply, since the body is not of this kind.
pub(crate) fn needs(kind: &str) -> Shortfall {
    Shortfall::new(Phase::WarmUp, Cause::Unsuitable, format!("this method needs {kind}"))
}

/// The method is hopeless in so many dimensions, and was not tried.
pub(super) fn too_many_dimensions(trouble: &str, limit: usize) -> Shortfall {
    Shortfall::new(Phase::WarmUp, Cause::OutOfReach, format!("{trouble} above {limit} dimensions"))
}

pub(super) fn stopped_in_warm_up(Cancelled: Cancelled) -> Shortfall {
    Shortfall::stopped(Phase::WarmUp)
}
