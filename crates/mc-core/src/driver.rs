//! Running a plan: the one place where work meets threads.

use std::sync::atomic::{AtomicUsize, Ordering};

use rand::Rng;
use rayon::prelude::*;

use crate::cluster::{self, Cluster};
use crate::plan::{Plan, Round};
use crate::{Cancelled, Observer, Stream, stream};

/// The seed and the observer of a run. Threads come from the current rayon pool.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// Determines every random choice.
    pub seed: u64,
    /// Receives progress and may cancel.
    pub observer: &'a dyn Observer,
    cluster: Option<&'a dyn Cluster>,
}

impl<'a> Run<'a> {
    /// A run that nobody watches.
    pub fn new(seed: u64) -> Self {
        Self { seed, observer: &(), cluster: None }
    }

    /// The same run with an observer.
    pub fn observed_by(self, observer: &'a dyn Observer) -> Self {
        Self { observer, ..self }
    }

    /// The same run, with a cluster for the plans that it [`dispatch`](Self::dispatch)es.
    pub fn on(self, cluster: &'a dyn Cluster) -> Self {
        Self { cluster: Some(cluster), ..self }
    }

    /// The same run on this machine alone, for a warm-up whose plans are many and short.
    pub fn local(&self) -> Self {
        Self { cluster: None, ..*self }
    }

    /// The stream for the warm-up that makes a plan. No block uses it.
    pub fn warm_up_stream(&self) -> Stream {
        stream(self.seed, u64::MAX)
    }

    /// A run for one part of the work, with streams of its own.
    pub fn fork(&self, part: u64) -> Self {
        Self { seed: stream(self.seed, u64::MAX - 1 - part).next_u64(), ..*self }
    }

    /// Runs a plan on the current thread pool until it stops or the observer cancels, and says which.
    ///
    /// After a cancellation the tally holds the blocks that were finished.
    pub fn execute<P: Plan>(&self, plan: &P) -> (P::Tally, Result<(), Cancelled>) {
        merge_rounds(plan, |round, first| self.run_round(plan, round, first))
    }

    /// The same, but on the run's [cluster](Self::on) if it has one. That keeps only whole rounds.
    pub fn dispatch<P: Plan + 'static>(&self, plan: &P) -> (P::Tally, Result<(), Cancelled>) {
        let Some(cluster) = self.cluster else { return self.execute(plan) };
        let parcel = cluster::pack(plan);
        merge_rounds(plan, |round, first| match &parcel {
            Ok(parcel) => parcel
                .run_round(cluster, self.seed, self.observer, round, first)
                .unwrap_or_default(),
            Err(fault) => {
                cluster.fail(fault.clone());
                Vec::new()
            }
        })
    }

    pub(crate) fn run_round<P: Plan>(
        &self,
        plan: &P,
        round: Round<P::Block>,
        first: u64,
    ) -> Vec<P::Output> {
        let Round { blocks, progress: [before, after] } = round;
        let share = (after - before) / blocks.len() as f64;
        let finished = AtomicUsize::new(0);
        // The bridge hands blocks out one by one and in order, which balances unequal blocks.
        let mut outputs: Vec<(u64, P::Output)> = (first..)
            .zip(blocks)
            .take_while(|_| !self.observer.cancelled())
            .par_bridge()
            .map(|(index, block)| {
                let output = plan.run_observed(block, &mut stream(self.seed, index), self.observer);
                let finished = finished.fetch_add(1, Ordering::Relaxed) + 1;
                self.observer.progress(before + share * finished as f64);
                (index, output)
            })
            .collect();
        outputs.sort_unstable_by_key(|&(index, _)| index);
        outputs.into_iter().map(|(_, output)| output).collect()
    }
}

/// Asks for rounds, runs each from the number of its first block, and merges what that gives.
fn merge_rounds<P: Plan>(
    plan: &P,
    run_round: impl Fn(Round<P::Block>, u64) -> Vec<P::Output>,
) -> (P::Tally, Result<(), Cancelled>) {
    let mut tally = plan.start();
    let mut first = 0;
    while let Some(round) = plan.next_round(&tally) {
        let ordered = round.blocks.len();
        let outputs = run_round(round, first);
        let is_complete = outputs.len() == ordered;
        for output in outputs {
            plan.merge(&mut tally, output);
        }
        if !is_complete {
            return (tally, Err(Cancelled));
        }
        first += ordered as u64;
    }
    (tally, Ok(()))
}

#[cfg(test)]
mod tests {

    use super::*;

    /// Lists the first number of 100 streams, in rounds of 25.
    struct FirstDraws;

    impl Plan for FirstDraws {
        type Block = ();
        type Output = u64;
        type Tally = Vec<u64>;

        fn start(&self) -> Vec<u64> {
            Vec::new()
        }

        fn next_round(&self, tally: &Vec<u64>) -> Option<Round<()>> {
            let done = tally.len() as f64 / 100.0;
            (done < 1.0).then(|| Round { blocks: vec![(); 25], progress: [done, done + 0.25] })
        }

        fn run_block(&self, (): (), rng: &mut Stream) -> u64 {
            rng.next_u64()
        }

        fn merge(&self, tally: &mut Vec<u64>, output: u64) {
            tally.push(output);
        }
    }

    fn on_threads<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> T {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
    }

    #[test]
    fn blocks_use_their_own_streams_and_merge_in_order() {
        let expected: Vec<u64> = (0..100).map(|i| stream(9, i).next_u64()).collect();
        for threads in [1, 2, 7] {
            let outcome = on_threads(threads, || Run::new(9).execute(&FirstDraws));
            assert_eq!(outcome, (expected.clone(), Ok(())));
        }
    }

    #[test]
    fn cancelling_keeps_the_finished_blocks() {
        struct StopAtThirty(AtomicUsize);

        impl Observer for StopAtThirty {
            fn progress(&self, fraction: f64) {
                self.0.store((100.0 * fraction).round() as usize, Ordering::Relaxed);
            }

            fn cancelled(&self) -> bool {
                self.0.load(Ordering::Relaxed) >= 30
            }
        }

        let observer = StopAtThirty(AtomicUsize::new(0));
        let run = Run::new(9).observed_by(&observer);
        let (tally, ending) = on_threads(1, || run.execute(&FirstDraws));
        assert_eq!((tally.len(), ending), (30, Err(Cancelled)));
    }
}
