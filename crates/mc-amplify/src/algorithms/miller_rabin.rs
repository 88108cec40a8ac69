//! The primality test of Miller and Rabin.

use std::iter::successors;

use mc_core::{Cancelled, Observer};
use num_bigint::BigUint;

use crate::{
    Algorithm, AmplifyError, BitSource, Comparison, Fallibility, Goal, MAX_TRIALS, Plan,
    Probability, Range, Seed, Specification, require,
};

/// The longest number that is tested. One trial on it takes about a minute.
pub const MAX_PRIME_BITS: u64 = 1 << 15;

/// Up to this length a trial takes under a tenth of a second, and need not listen for a cancellation.
const QUICK_BITS: u64 = 4096;

/// The bases are 2 to n − 2. Eight spare bits add at most 0.4% to the base error.
fn bases(n: &BigUint) -> Result<Range, AmplifyError> {
    require(n.bit(0) && *n > BigUint::from(3_u8), "the test takes an odd number from 5 up")?;
    require(n.bits() <= MAX_PRIME_BITS, "the number has more than the limit of 32768 bits")?;
    Range::new(n - 3_u8, 8)
}

/// The claim that an odd number from 5 up is prime. A composite passes for at most a quarter of the
/// bases (Rabin, Monier).
pub fn miller_rabin(n: &BigUint) -> Result<Algorithm<impl Fn(&Seed) -> bool + Sync>, AmplifyError> {
    observed_miller_rabin(n, &())
}

/// A trial that is cancelled ends at once, with a verdict that [`Algorithm::decide`] discards.
fn observed_miller_rabin(
    n: &BigUint,
    observer: &dyn Observer,
) -> Result<Algorithm<impl Fn(&Seed) -> bool + Sync>, AmplifyError> {
    let (bases, minus_one) = (bases(n)?, n - 1_u8);
    let twos = minus_one.trailing_zeros().unwrap_or(0);
    let specification = Specification::new(
        bases.seed_bits(),
        Fallibility::OneSided { rate: bases.base_error(0.25), certain: false },
    )?;
    Ok(Algorithm::new(specification, move |seed: &Seed| {
        let Ok(first) = power(bases.pick(seed) + 2_u8, &(&minus_one >> twos), n, observer) else {
            return true;
        };
        first.bits() == 1
            || successors(Some(first), |x| Some(x * x % n))
                .take(twos as usize)
                .take_while(|_| n.bits() <= QUICK_BITS || !observer.cancelled())
                .any(|x| x == minus_one)
    }))
}

/// `base` to a power, modulo `n`.
fn power(
    base: BigUint,
    exponent: &BigUint,
    n: &BigUint,
    observer: &dyn Observer,
) -> Result<BigUint, Cancelled> {
    /// The bits of the exponent that share one multiplication.
    const WINDOW: u32 = 6;
    if n.bits() <= QUICK_BITS {
        return Ok(base.modpow(exponent, n));
    }
    let powers: Vec<BigUint> =
        successors(Some(BigUint::from(1_u8)), |x| Some(x * &base % n)).take(1 << WINDOW).collect();
    exponent.to_radix_be(1 << WINDOW).into_iter().try_fold(powers[0].clone(), |x, digit| {
        observer.check()?;
        Ok((0..WINDOW).fold(x, |x, _| &x * &x % n) * &powers[usize::from(digit)] % n)
    })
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
    let (test, bases) = (observed_miller_rabin(n, observer)?, bases(n)?);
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

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn long_powers_agree_with_the_library() {
        let n = BigUint::from(3_u8).pow(2600) + 2_u8;
        let base = BigUint::from(7_u8).pow(1400);
        for exponent in [BigUint::ZERO, 1_u8.into(), 64_u8.into(), BigUint::from(5_u8).pow(200)] {
            assert_eq!(power(base.clone(), &exponent, &n, &()), Ok(base.modpow(&exponent, &n)));
        }
    }

    #[test]
    fn a_long_trial_listens_in_its_power_and_in_its_squarings() {
        struct StopAtTen(AtomicUsize);

        impl Observer for StopAtTen {
            fn cancelled(&self) -> bool {
                self.0.fetch_add(1, Ordering::Relaxed) >= 10
            }
        }

        // Both are composite, so a first trial that did not listen would settle them.
        let even: BigUint = BigUint::from(1_u8) << 5000;
        for n in [&even - 1_u8, even + 1_u8] {
            let mut bits = BitSource::from_rng(mc_core::stream(1, 0));
            let (target, observer) =
                (Probability::power_of_two(-9.0).unwrap(), StopAtTen(0.into()));
            let outcome = is_prime(&n, target, Goal::FewestTrials, &mut bits, &observer);
            assert_eq!(outcome, Err(Cancelled.into()));
        }
    }
}
