//! The bounding chain of Bhandari and Chakraborty, which coalesces for k > 3Δ.
//!
//! Every update is a heat-bath update, on a schedule that is fixed in advance. What varies is how it
//! is coupled across all states, so that few colours stay possible at the vertex.
//!
//! - *Compressing* v around a set A of deg v colours needs no knowledge of its neighbours. It leaves
//!   A and one colour more.
//! - *Contracting* v leaves at most two colours, if few enough are possible around it.
//!
//! The first sweep compresses the later neighbours of each vertex around one set, and then contracts
//! the vertex: at most 2Δ colours are possible around it. Later sweeps only contract. Each neighbour
//! in doubt leaves a vertex in doubt with probability at most 2/(k − Δ), so doubt dies out.

use std::collections::BTreeMap;

use mc_core::{Cancelled, Enumerable, Kernel, Observer, RandomMap, Stream, stream};
use mc_coupling::{BoundingChain, perfect_sample};
use rand::{Rng, RngExt};

use super::heat_bath::{outcomes, update};
use super::mixing::MixingError;
use crate::{Color, Problem};

/// The sweeps without a new low in doubt after which a pilot gives up, unless k > 3Δ.
const PATIENCE: u64 = 40;

/// Heat-bath updates that follow every state at once, for perfect samples (Bhandari and Chakraborty
/// 2020, arXiv:1909.10323).
///
/// One step is a first sweep, which updates the later neighbours of each vertex before the vertex,
/// and then a fixed number of plain sweeps. [`Sampler`](crate::Sampler) chooses that number for you.
///
/// ```
/// use mc_colorings::{Bounding, Problem};
///
/// let triangle = Problem::from_edges(3, [(0, 1), (1, 2), (2, 0)], 7)?;
/// let chain = Bounding::new(&triangle, 2)?;
/// let coloring = mc_coupling::perfect_sample(&chain, 1 << 20, &mut mc_core::stream(1, 0))?;
/// assert!(triangle.is_proper(&coloring));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Bounding<'a> {
    pub(crate) problem: &'a Problem,
    pub(crate) sweeps: u64,
    pub(crate) observer: &'a dyn Observer,
}

impl<'a> Bounding<'a> {
    /// The chain with this many plain sweeps in a step. It needs k > Δ.
    pub fn new(problem: &'a Problem, sweeps: u64) -> Result<Self, MixingError> {
        if problem.expect_chain()?.slack(1) <= 0 {
            return Err(MixingError::NoFreeColor);
        }
        Ok(Self { problem, sweeps, observer: &() })
    }

    /// A number of sweeps that mostly suffices to coalesce, if three pilots all do.
    pub(crate) fn pilot(
        problem: &Problem,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<Option<u64>, Cancelled> {
        if problem.slack(1) <= 0 {
            return Ok(None);
        }
        let is_sure = problem.slack(3) > 0;
        let mut longest = 0;
        for _ in 0..3 {
            let mut coloring = problem.any_assignment();
            let mut pass = Pass::start(problem, &mut coloring, rng.next_u64());
            let mut sweeps = 0;
            let mut record = (usize::MAX, 0);
            pass.collapse(true);
            while pass.doubts() != Some(0) {
                observer.check()?;
                match pass.doubts() {
                    Some(doubts) if doubts < record.0 => record = (doubts, sweeps),
                    Some(_) if is_sure || sweeps < record.1 + PATIENCE => {}
                    _ => return Ok(None),
                }
                pass.sweep();
                sweeps += 1;
            }
            longest = longest.max(sweeps);
        }
        Ok(Some(longest + longest / 4 + 2))
    }

    pub(crate) fn sample(&self, rng: &mut Stream) -> Result<Vec<Color>, Cancelled> {
        let coloring = perfect_sample(self, u64::MAX, rng).map_err(|_| Cancelled)?;
        self.observer.check()?;
        Ok(coloring)
    }

    /// Applies the map, and says whether every other state would have had the same image.
    fn run(&self, coloring: &mut [Color], seed: u64) -> bool {
        let mut pass = Pass::start(self.problem, coloring, seed);
        pass.collapse(false);
        (0..self.sweeps).take_while(|_| !self.observer.cancelled()).for_each(|_| pass.sweep());
        // After a cancellation, this ends the search. `sample` discards what it finds.
        pass.doubts() == Some(0) || self.observer.cancelled()
    }
}

impl Kernel for Bounding<'_> {
    type State = Vec<Color>;
    type Info = ();

    fn step<R: Rng + ?Sized>(&self, coloring: &mut Vec<Color>, rng: &mut R) {
        self.run(coloring, rng.next_u64());
    }
}

/// However the updates are coupled, each state alone sees a heat bath.
impl Enumerable for Bounding<'_> {
    fn transitions(&self, coloring: &Vec<Color>) -> Vec<(Vec<Color>, f64)> {
        let problem = self.problem;
        let vertices = || 0..problem.vertices();
        let first =
            vertices().flat_map(|v| problem.neighbours(v).filter(move |&w| w > v).chain([v]));
        let mut law = BTreeMap::from([(coloring.clone(), 1.0)]);
        for v in first.chain((0..self.sweeps).flat_map(|_| vertices())) {
            for (state, mass) in std::mem::take(&mut law) {
                for (next, share) in outcomes(problem, v, &state, mass) {
                    *law.entry(next).or_default() += share;
                }
            }
        }
        law.into_iter().collect()
    }
}

impl RandomMap for Bounding<'_> {
    type Noise = u64;

    fn noise<R: Rng + ?Sized>(&self, rng: &mut R) -> u64 {
        rng.next_u64()
    }

    fn apply(&self, coloring: &mut Vec<Color>, &seed: &u64) {
        self.run(coloring, seed);
    }
}

impl BoundingChain for Bounding<'_> {
    type Map = Self;
    /// The image of one state, and whether it is the image of all.
    type Set = (Vec<Color>, bool);

    fn map(&self) -> &Self {
        self
    }

    fn everything(&self) -> Self::Set {
        (self.problem.any_assignment(), false)
    }

    fn propagate(&self, (coloring, is_alone): &mut Self::Set, &seed: &u64) {
        *is_alone |= self.run(coloring, seed);
    }

    fn only_state(&self, (coloring, is_alone): Self::Set) -> Option<Vec<Color>> {
        is_alone.then_some(coloring)
    }
}

/// One state on its way through the map, beside the bound on all of them.
struct Pass<'a> {
    problem: &'a Problem,
    coloring: &'a mut [Color],
    /// The one or two colours that each contracted vertex may have.
    bounds: Vec<[Color; 2]>,
    /// Whether a contraction was impossible. The schedule goes on regardless, or the law would change.
    is_lost: bool,
    /// All that the bounds depend on. How much of it is used must not depend on the state.
    shared: Stream,
    private: Stream,
    /// The colours that may occur around the vertex, and those that must.
    possible: Vec<Color>,
    certain: Vec<Color>,
    blocked: Vec<Color>,
}

impl<'a> Pass<'a> {
    fn start(problem: &'a Problem, coloring: &'a mut [Color], seed: u64) -> Self {
        let [possible, certain, blocked] = Default::default();
        let (bounds, [shared, private]) =
            (vec![[0; 2]; coloring.len()], [0, 1].map(|i| stream(seed, i)));
        Self {
            problem,
            coloring,
            bounds,
            is_lost: false,
            shared,
            private,
            possible,
            certain,
            blocked,
        }
    }

    fn doubts(&self) -> Option<usize> {
        (!self.is_lost).then(|| self.bounds.iter().filter(|[a, b]| a != b).count())
    }

    fn collapse(&mut self, is_pilot: bool) {
        let problem = self.problem;
        for v in 0..problem.vertices() {
            if is_pilot && self.is_lost {
                return;
            }
            let earlier = problem.neighbours(v).take_while(|&u| u < v);
            // Colours that are possible anyway cost least. One of each earlier neighbour comes first.
            let cheap: Vec<Color> = (0..2)
                .flat_map(|i| earlier.clone().map(move |u| (u, i)))
                .map(|(u, i)| self.bounds[u][i])
                .collect();
            self.possible.clear();
            problem.neighbours(v).skip_while(|&u| u < v).for_each(|w| self.compress(w, &cheap));
            self.contract(v, v);
        }
    }

    fn sweep(&mut self) {
        for v in 0..self.problem.vertices() {
            self.possible.clear();
            self.contract(v, usize::MAX);
        }
    }

    /// Updates `v`, and adds the colours that it may now have to `possible`.
    fn compress(&mut self, v: usize, preferred: &[Color]) {
        let list = self.problem.list(v);
        let degree = self.problem.degree(v);
        let mut around = Vec::with_capacity(degree + 1);
        let mut candidates = preferred.iter().copied().chain(list.iter());
        while around.len() < degree {
            around.extend(candidates.by_ref().take(degree - around.len()));
            list.restrict(&mut around);
        }
        let Some(outsider) = list.random_outside(&around, &mut self.shared) else { return };
        self.problem.blocked(v, self.coloring, &mut self.blocked);
        // This gives each free colour outside the set its due, 1/free. Those inside share the rest.
        let is_taken =
            self.private.random_range(0..list.len() - self.blocked.len()) < list.len() - degree;
        self.possible.extend(around.iter().chain([&outsider]));
        around.retain(|color| self.blocked.binary_search(color).is_err());
        self.coloring[v] = match is_taken && self.blocked.binary_search(&outsider).is_err() {
            true => outsider,
            false => around[self.private.random_range(0..around.len())],
        };
    }

    /// Updates `v`. Neighbours below `bounded` have bounds, and `possible` holds the colours of the rest.
    fn contract(&mut self, v: usize, bounded: usize) {
        let problem = self.problem;
        let list = self.problem.list(v);
        self.certain.clear();
        let mut unsure = problem.degree(v);
        for [a, b] in problem.neighbours(v).take_while(|&u| u < bounded).map(|u| self.bounds[u]) {
            self.possible.extend([a, b]);
            self.certain.extend((a == b).then_some(a));
            unsure -= usize::from(a == b);
        }
        if unsure == 0 && !self.is_lost {
            // All states agree around the vertex, and so make the same update.
            update(problem, v, self.coloring, &mut self.shared);
            self.bounds[v] = [self.coloring[v]; 2];
            return;
        }
        list.restrict(&mut self.possible);
        list.restrict(&mut self.certain);
        let safe = list.random_outside(&self.possible, &mut self.shared);
        self.possible.retain(|color| self.certain.binary_search(color).is_err());
        let doubtful = self.possible.len();
        let least_free = list.len() - self.certain.len() - unsure.min(doubtful);
        self.is_lost |= doubtful > least_free;
        let Some(safe) = safe.filter(|_| !self.is_lost) else {
            self.is_lost = true;
            return update(problem, v, self.coloring, &mut self.private);
        };
        // A doubtful colour is proposed with probability doubtful/free, so each gets 1/free if it is free.
        let uniform: f64 = self.shared.random();
        let is_proposed = |free: usize| uniform * (free as f64) < doubtful as f64;
        (self.bounds[v], self.coloring[v]) = ([safe; 2], safe);
        if is_proposed(least_free) {
            let risky = self.possible[self.shared.random_range(0..doubtful)];
            self.bounds[v][1] = risky;
            problem.blocked(v, self.coloring, &mut self.blocked);
            if is_proposed(list.len() - self.blocked.len())
                && self.blocked.binary_search(&risky).is_err()
            {
                self.coloring[v] = risky;
            }
        }
    }
}
