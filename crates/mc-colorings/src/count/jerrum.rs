//! Jerrum's count (1995, doi:10.1002/rsa.3240070205): edge by edge from kⁿ, with proved sample sizes.

use mc_core::distance::Distance;
use mc_core::product::{ProductOfRatios, ProductTally, Ratios, SampleSizes};
use mc_core::{Accuracy, Estimate, Kernel, Plan, Round, Run, Stream, Work};

use super::error::CountError;
use crate::{Glauber, MixingError, Obstacle, Problem};

/// The most steps that are attempted: about a week on one core.
const MAX_STEPS: f64 = 1e14;
/// What a step of the chain takes.
const STEP: Work = Work::nanoseconds(8.0);

/// The count as a product of ratios Z(G + e)/Z(G), each the probability that a colouring of G gives
/// the ends of e different colours. Each sample is a run of [`Glauber`] dynamics of the proved length.
///
/// ```
/// use mc_colorings::{JerrumCount, Problem};
/// use mc_core::{Accuracy, Run};
///
/// let square = Problem::from_edges(4, [(0, 1), (1, 2), (2, 3), (3, 0)], 5)?;
/// let plan = JerrumCount::new(&square, Accuracy::new(0.2, 0.999)?)?;
/// assert!(plan.steps() < 1e8);
/// assert!(plan.estimate(&Run::new(1))?.covers(260_f64.ln()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct JerrumCount {
    product: ProductOfRatios<Edges>,
    steps: f64,
    ratio_bound: f64,
}

impl JerrumCount {
    /// Sizes the run, for k > 2Δ. Pinned vertices are removed first. Nothing is sampled yet.
    pub fn new(problem: &Problem, accuracy: Accuracy) -> Result<Self, CountError> {
        let no_chain = |_: Obstacle| CountError::Unproved(MixingError::NoChain);
        let problem = problem.without_pins().map_err(no_chain)?.problem.into_owned();
        problem.jerrum_slack()?;
        let edges =
            Edges { edges: problem.edges().map(|(u, v)| [u as u32, v as u32]).collect(), problem };
        let ratio_bound = edges.lower_bound();
        let SampleSizes { distance, samples, repetitions } =
            SampleSizes::new(edges.count(), ratio_bound, accuracy)?;
        let trials = edges.count() as f64 * (samples * repetitions) as f64;
        let steps = if edges.count() == 0 {
            0.0
        } else {
            trials
                * Glauber::new(&edges.problem)?.mixing_time(Distance::TotalVariation, distance)?
                    as f64
        };
        if steps > MAX_STEPS {
            return Err(CountError::TooManySteps(steps));
        }
        Ok(Self { product: ProductOfRatios::new(edges, accuracy)?, steps, ratio_bound })
    }

    /// The least that a ratio can be: (k − Δ)/(k − Δ + 1), or its counterpart for lists.
    pub fn ratio_bound(&self) -> f64 {
        self.ratio_bound
    }

    /// The samples for each edge, and the repetitions of the whole.
    pub fn sizes(&self) -> SampleSizes {
        self.product.sizes()
    }

    /// A bound on the steps of the whole run.
    pub fn steps(&self) -> f64 {
        self.steps
    }

    /// A forecast of what they take.
    pub fn work(&self) -> Work {
        STEP * self.steps
    }

    /// Runs it.
    pub fn estimate(&self, run: &Run) -> Result<Estimate, CountError> {
        Ok(self.product.conclude(&run.dispatch(self).0)?)
    }
}

impl Plan for JerrumCount {
    type Block = u64;
    type Output = (usize, u64);
    type Tally = ProductTally;

    fn start(&self) -> ProductTally {
        self.product.start()
    }

    fn next_round(&self, tally: &ProductTally) -> Option<Round<u64>> {
        self.product.next_round(tally)
    }

    fn run_block(&self, block: u64, rng: &mut Stream) -> (usize, u64) {
        self.product.run_block(block, rng)
    }

    fn merge(&self, tally: &mut ProductTally, output: (usize, u64)) {
        self.product.merge(tally, output);
    }
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Edges {
    problem: Problem,
    /// In the order of their larger ends, so the first few need only the first vertices.
    edges: Vec<[u32; 2]>,
}

impl Ratios for Edges {
    fn ln_base(&self) -> f64 {
        self.problem.ln_assignments()
    }

    fn count(&self) -> usize {
        self.edges.len()
    }

    /// A colouring that clashes on the new edge has k − Δ repairs at one end, and each tells its source.
    fn lower_bound(&self) -> f64 {
        let repairs = self.problem.slack(1).max(1) as f64;
        repairs / (repairs + 1.0)
    }

    fn trial(&self, ratio: usize, distance: f64, rng: &mut Stream) -> bool {
        let [u, v] = self.edges[ratio].map(|end| end as usize);
        let mut before = Problem::assemble(v + 1, &self.edges[..ratio], self.problem.colors());
        (0..=v).for_each(|w| before.copy_list(w, self.problem.list(w)));
        let run =
            |chain| Ok((Glauber::mixing_time(&chain, Distance::TotalVariation, distance)?, chain));
        let (steps, chain) = Glauber::new(&before).and_then(run).expect("fewer edges keep k > 2Δ");
        let mut coloring = before.any_assignment();
        chain.advance(&mut coloring, steps, rng);
        coloring[u] != coloring[v]
    }
}
