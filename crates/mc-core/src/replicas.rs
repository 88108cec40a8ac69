//! Independent repetitions of a job, and of a chain, on all threads.

use std::marker::PhantomData;

use crate::{Cancelled, Kernel, Plan, Round, Run, Stream};

const MAX_BLOCKS: usize = 256;
/// Steps between looks at the observer.
const STRETCH: u64 = 1 << 14;

/// How long each chain runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Schedule {
    /// The steps that are discarded first.
    pub burn_in: u64,
    /// The states that are recorded.
    pub draws: u64,
    /// The steps before each of those.
    pub thinning: u64,
}

impl Run<'_> {
    /// The results of `count` independent runs of a job, in an order that threads do not change.
    pub fn replicas<T: Send>(
        &self,
        count: usize,
        job: impl Fn(&mut Stream) -> T + Sync,
    ) -> Result<Vec<T>, Cancelled> {
        let (results, ending) = self.execute(&Replicas { count, job, result: PhantomData });
        ending.map(|()| results)
    }

    /// Hands the results of `count` independent runs of a job to a sink, in an order that threads do
    /// not change. At most `held` of them wait in memory.
    pub fn stream_replicas<T: Send, E: From<Cancelled>>(
        &self,
        count: u64,
        held: u64,
        job: impl Fn(&mut Stream) -> T + Sync,
        mut sink: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let plan = Replicas { count: 0, job, result: PhantomData };
        let (mut done, mut first_block) = (0, 0);
        for batch in stretches(count, held.max(1)) {
            let blocks: Vec<u64> = stretches(batch, batch.div_ceil(MAX_BLOCKS as u64)).collect();
            let (ordered, progress) =
                (blocks.len(), [done, done + batch].map(|n| n as f64 / count as f64));
            let outputs = self.run_round(&plan, Round { blocks, progress }, first_block);
            if outputs.len() < ordered {
                return Err(Cancelled.into());
            }
            outputs.into_iter().flatten().try_for_each(&mut sink)?;
            (done, first_block) = (done + batch, first_block + ordered as u64);
        }
        Ok(())
    }

    /// Runs independent chains, and folds the draws of each into a record of its own.
    ///
    /// ```
    /// use mc_core::{Metropolis, Moments, Run, Schedule, Symmetric};
    /// use rand::{Rng, RngExt};
    ///
    /// let jitter = Symmetric(|x: &f64, rng: &mut dyn Rng| x + rng.random_range(-3.0..3.0));
    /// let normal = Metropolis::new(|x: &f64| -x * x / 2.0, jitter);
    /// let schedule = Schedule { burn_in: 100, draws: 50_000, thinning: 1 };
    /// let record = |moments: &mut Moments, x: &f64| moments.push(*x);
    /// let chains = Run::new(1).chains(&normal, 4, |_| 0.0, schedule, record)?;
    /// assert!(chains.iter().all(|chain| (chain.variance() - 1.0).abs() < 0.1));
    /// # Ok::<(), mc_core::Cancelled>(())
    /// ```
    pub fn chains<K: Kernel + Sync, T: Default + Send>(
        &self,
        kernel: &K,
        count: usize,
        start: impl Fn(&mut Stream) -> K::State + Sync,
        schedule: Schedule,
        record: impl Fn(&mut T, &K::State) + Sync,
    ) -> Result<Vec<T>, Cancelled> {
        let chain = |rng: &mut Stream| {
            let (mut state, mut kept) = (start(rng), T::default());
            for steps in stretches(schedule.burn_in, STRETCH) {
                self.observer.check()?;
                kernel.advance(&mut state, steps, rng);
            }
            for draws in stretches(schedule.draws, STRETCH.div_ceil(schedule.thinning.max(1))) {
                self.observer.check()?;
                draw(kernel, &mut state, Schedule { draws, ..schedule }, &mut kept, &record, rng);
            }
            Ok(kept)
        };
        self.replicas(count, chain)?.into_iter().collect()
    }
}

/// The inner loop. As arguments of a function of its own, the references are known not to alias, so
/// the state and the record can live in registers.
#[inline(never)]
fn draw<K: Kernel, T>(
    kernel: &K,
    state: &mut K::State,
    Schedule { draws, thinning, .. }: Schedule,
    kept: &mut T,
    record: &impl Fn(&mut T, &K::State),
    rng: &mut Stream,
) {
    // Without thinning, a loop over the steps would cost as much as a cheap step.
    if thinning == 1 {
        // A copy that never leaves this loop need not be stored after every step.
        let mut local = rng.clone();
        for _ in 0..draws {
            kernel.step(state, &mut local);
            record(kept, state);
        }
        *rng = local;
    } else {
        for _ in 0..draws {
            kernel.advance(state, thinning, rng);
            record(kept, state);
        }
    }
}

/// Parts of at most `size` that sum to `total`.
pub(crate) fn stretches(total: u64, size: u64) -> impl Iterator<Item = u64> {
    (0..total.div_ceil(size)).map(move |part| size.min(total - part * size))
}

struct Replicas<F, T> {
    count: usize,
    job: F,
    result: PhantomData<fn() -> T>,
}

impl<F: Fn(&mut Stream) -> T + Sync, T: Send> Plan for Replicas<F, T> {
    type Block = u64;
    type Output = Vec<T>;
    type Tally = Vec<T>;

    fn start(&self) -> Vec<T> {
        Vec::new()
    }

    fn next_round(&self, done: &Vec<T>) -> Option<Round<u64>> {
        let blocks =
            || stretches(self.count as u64, self.count.div_ceil(MAX_BLOCKS) as u64).collect();
        (done.len() < self.count).then(|| Round { blocks: blocks(), progress: [0.0, 1.0] })
    }

    fn run_block(&self, count: u64, rng: &mut Stream) -> Vec<T> {
        (0..count).map(|_| (self.job)(rng)).collect()
    }

    fn merge(&self, done: &mut Vec<T>, results: Vec<T>) {
        done.extend(results);
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn every_replica_has_randomness_of_its_own() {
        for count in [0, 1, 1000] {
            let draws = Run::new(1).replicas(count, |rng| rng.next_u64()).unwrap();
            assert_eq!(draws.iter().collect::<std::collections::HashSet<_>>().len(), count);
        }
    }

    #[test]
    fn chains_keep_to_their_schedule() {
        struct Counter;

        impl Kernel for Counter {
            type State = u64;
            type Info = ();

            fn step<R: Rng + ?Sized>(&self, steps: &mut u64, _: &mut R) {
                *steps += 1;
            }
        }

        for thinning in [1, 7000] {
            let schedule = Schedule { burn_in: 20_000, draws: 5, thinning };
            let seen = Run::new(0).chains(
                &Counter,
                2,
                |_| 0,
                schedule,
                |seen: &mut Vec<u64>, &steps| seen.push(steps),
            );
            assert_eq!(seen, Ok(vec![(1..=5).map(|draw| 20_000 + draw * thinning).collect(); 2]));
        }
    }
}
