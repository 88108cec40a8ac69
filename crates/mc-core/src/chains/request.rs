//! What may be asked of a sampler.

/// The most chains.
pub const MAX_CHAINS: usize = 1024;
/// The most numbers that one call may hold, which take 1 GiB: draws × the numbers recorded of each.
pub const MAX_NUMBERS: usize = 1 << 27;
/// The numbers of chains to use if none is chosen, the best first. R̂ is usually taken over four.
const DEFAULT_CHAINS: [usize; 4] = [4, 5, 3, 2];

/// When to stop drawing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// When every variable that is not constant has this effective sample size, in the bulk and in
    /// the tails, and R̂ is at most [`MAX_RHAT`](crate::diagnostics::MAX_RHAT).
    Ess(f64),
    /// After this many draws over all chains.
    Draws(u64),
}

/// A goal, and a number of chains that suits it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Request {
    goal: Goal,
    chains: usize,
}

impl Request {
    /// Unless the chains are chosen they are 4, or a number that divides the draws.
    pub fn new(goal: Goal, chains: Option<usize>) -> Result<Self, RequestError> {
        let divides = |&chains: &usize| match goal {
            Goal::Ess(_) => true,
            Goal::Draws(draws) => draws.is_multiple_of(chains as u64),
        };
        let chains = chains.or(DEFAULT_CHAINS.into_iter().find(divides)).unwrap_or(1);
        expect_chains(chains)?;
        match goal {
            Goal::Ess(ess) if !(1.0..=MAX_NUMBERS as f64).contains(&ess) => {
                Err(RequestError::Ess(ess))
            }
            Goal::Draws(0) => Err(RequestError::NoDraws),
            Goal::Draws(draws) if !divides(&chains) => {
                Err(RequestError::Indivisible { draws, chains })
            }
            _ => Ok(Self { goal, chains }),
        }
    }

    /// When to stop.
    pub fn goal(&self) -> Goal {
        self.goal
    }

    /// The number of chains.
    pub fn chains(&self) -> usize {
        self.chains
    }
}

/// Checks a number of chains, for a caller who has long work to do before it starts them.
pub fn expect_chains(chains: usize) -> Result<(), RequestError> {
    if (1..=MAX_CHAINS).contains(&chains) { Ok(()) } else { Err(RequestError::Chains(chains)) }
}

/// Why a request for draws is refused.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum RequestError {
    /// There are no chains, or more than [`MAX_CHAINS`].
    #[error("there must be from 1 to {MAX_CHAINS} chains, not {0}")]
    Chains(usize),
    /// The effective sample size is below 1 or above [`MAX_NUMBERS`].
    #[error("the effective sample size must be from 1 to {MAX_NUMBERS}, not {0}")]
    Ess(f64),
    /// No draws are asked for.
    #[error("there must be at least one draw")]
    NoDraws,
    /// The chains cannot all have one length.
    #[error(
        "the draws are a total over all chains, so the number of chains must divide them, \
         and {chains} does not divide {draws}"
    )]
    Indivisible {
        /// The draws of all chains.
        draws: u64,
        /// The number of chains.
        chains: usize,
    },
    /// The draws of one call would pass [`MAX_NUMBERS`].
    #[error("one call holds at most {most} draws of each chain, not {asked}")]
    TooManyDraws {
        /// The draws of each chain that were asked for.
        asked: usize,
        /// The most that fit.
        most: usize,
    },
}
