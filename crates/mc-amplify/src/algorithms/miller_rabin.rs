//! The primality test of Miller and Rabin.

use mc_core::Observer;
use num_bigint::BigUint;

use crate::{
    Algorithm, AmplifyError, BitSource, Comparison, Fallibility, Goal, MAX_TRIALS, Plan,
    Probability, Range, Seed, Specification, require,
};

/// The longest number that is tested. One trial on it takes about a minute.
pub const MAX_PRIME_BITS: u64 = 1 << 15;

/// The bases are 2 to n − 2. Eight spare bits add at most 0.4% to the base error.
fn bases(n: &BigUint) -> Result<Range, AmplifyError> {
    require(n.bit(0) && *n > BigUint::from(3_u8), "the test takes an odd number from 5 up")?;
    require(n.bits() <= MAX_PRIME_BITS, "the number has more than the limit of 32768 bits")?;
    Range::new(n - 3_u8, 8)
}

/// The claim that an odd number from 5 up is prime. A composite passes for at most a quarter of the
/// bases (Rabin, Monier).
pub fn miller_rabin(n: &BigUint) -> Result<Algorithm<impl Fn(&Seed) -> bool + Sync>, AmplifyError> {
    let (bases, minus_one) = (bases(n)?, n - 1_u8);
    let twos = minus_one.trailing_zeros().unwrap_or(0);
    let specification = Specification::new(
        bases.seed_bits(),
        Fallibility::OneSided { rate: bases.base_error(0.25), certain: false },
    )?;
    Ok(Algorithm::new(specification, move |seed: &Seed| {
        let first = (bases.pick(seed) + 2_u8).modpow(&(&minus_one >> twos), n);
        first.bits() == 1
            || std::iter::successors(Some(first), |x| Some(x * x % n))
                .take(twos as usize)
                .any(|x| x == minus_one)
    }))
}

/// What a test of primality found.
#[derive(Clone, Debug, PartialEq)]
pub struct Primality {
    /// A prime always passes.
    pub is_probably_prime: bool,
    /// The most probability with which a composite passes, or 0 if the answer is certain.
    pub error_bound: Probability,
    /// A base that proves the number composite.
    pub witness: Option<BigUint>,
    /// The plan, unless the number is even or below 5.
    pub plan: Option<Plan>,
    /// The trials that were made.
    pub trials: u64,
    /// The random bits that they took.
    pub bits: u64,
}

/// Tests any number to a target error. To save bits it makes up to twice the fewest trials.
///
/// ```
/// use mc_amplify::algorithms::is_prime;
/// use mc_amplify::{BigUint, BitSource, Goal, Probability};
///
/// let mersenne = (BigUint::from(1_u8) << 521) - 1_u8;
/// let mut bits = BitSource::from_rng(mc_core::stream(1, 0));
/// let found = is_prime(&mersenne, Probability::power_of_two(-64.0)?, Goal::FewestBits, &mut bits, &())?;
/// assert!(found.is_probably_prime && found.bits < 2500);
/// # Ok::<(), mc_amplify::AmplifyError>(())
/// ```
pub fn is_prime(
    n: &BigUint,
    target: Probability,
    goal: Goal,
    bits: &mut BitSource,
    observer: &dyn Observer,
) -> Result<Primality, AmplifyError> {
    if n.bits() < 3 || !n.bit(0) {
        return Ok(Primality {
            is_probably_prime: n.bits() == 2,
            error_bound: Probability::ZERO,
            witness: None,
            plan: None,
            trials: 0,
            bits: 0,
        });
    }
    let (test, bases) = (miller_rabin(n)?, bases(n)?);
    let fewest = Comparison::new(test.specification(), target, MAX_TRIALS)
        .best(Goal::FewestTrials)?
        .trials();
    let plan = Comparison::new(test.specification(), target, 2 * fewest).best(goal)?;
    let decision = test.decide(plan, bits, observer)?;
    Ok(Primality {
        is_probably_prime: decision.verdict,
        error_bound: decision.error_bound,
        witness: decision.witness.map(|seed| bases.pick(&seed) + 2_u8),
        plan: Some(plan),
        trials: decision.trials,
        bits: decision.bits,
    })
}
