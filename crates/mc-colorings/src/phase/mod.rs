//! Phases: families of colourings so far apart that particles in one never meet another.
//!
//! Where many small vertices hang between hubs, most colourings may give most hubs one colour. That pays
//! only once nearly all hubs have it, so particles that colour one vertex at a time never go there.
//!
//! | Module | Its job |
//! |---|---|
//! | [`propagation`] | Describes a phase by a fixed point of belief propagation |
//! | [`start`] | Makes ordered starts, from greedy colourings with few colours |
//! | [`search`] | Finds the fixed points that they lead to |
//! | [`invasion`] | Moves one colour of a phase to other vertices |
//! | [`cut`] | Finds regions that choose their phases for themselves |
//! | [`palette`] | Sums over the renamings of a phase's colours |
//! | [`atlas`] | Shares out the colourings among the phases, so that none is counted twice |
//!
//! All of this only steers particles. Which phases matter is measured by a [`Survey`].

mod atlas;
mod cut;
mod error;
mod invasion;
mod palette;
mod propagation;
mod search;
mod start;

pub(crate) use atlas::{Atlas, Choice};
use atlas::{NEGLIGIBLE_IN_SURVEY, Region};
pub(crate) use error::ChartError;
use error::expect_room;
use mc_core::logarithms::ln_sum;
use mc_core::smc::BatchModel;
use mc_core::smc::survey::{Phased, REPLICAS, Sighting, Survey};
use mc_core::{Accuracy, Cancelled, Estimate, Observer, Run, Stream, Work};
use propagation::Phase;
use search::Search;

use crate::Problem;
use crate::smc::{Pick, Setting, Smc};

/// The share of the tolerance that phases too small to count may take together.
const SLIGHT: f64 = 0.01;
/// The share of the requested interval that is always kept for them, and for small ones that are rough.
const UNLISTED: f64 = 0.2;
/// The most work of a round of a survey, unless its populations are this small.
const PATIENCE: Work = Work::seconds(20.0);
const SMALL: usize = 256;

/// The phases that particles must be steered to, if they would miss `tolerance` of the colourings of
/// some pieces. The whole is those pieces side by side.
pub(crate) fn chart(
    pieces: &[&Problem],
    whole: &Problem,
    tolerance: f64,
    bytes: usize,
    run: &Run,
) -> Result<Option<Atlas>, ChartError> {
    let (mut regions, mut first) = (Vec::new(), 0);
    let mut charting = Charting {
        tolerance: SLIGHT * tolerance / pieces.len() as f64,
        bytes,
        run: run.local(),
        surveys: 0,
    };
    for piece in pieces {
        if let Some(search) = Search::begin(piece, bytes, run.observer)? {
            regions.extend(charting.regions(search, false)?.into_iter().map(|mut region| {
                region.vertices.iter_mut().for_each(|v| *v += first);
                region
            }));
        }
        first += piece.vertices() as u32;
    }
    Ok((!regions.is_empty()).then(|| Atlas::new(whole.clone(), regions)))
}

/// Steered replicas may agree to many digits, but they cannot see the phases that were too small to list
/// or to weigh. So their interval is never narrower than a share of the one that was asked for.
pub(crate) fn allowing_for_the_unlisted(estimate: Estimate, accuracy: Accuracy) -> Estimate {
    let half_width = estimate.ln_interval[1] - estimate.ln_value;
    let half_width = half_width.max(UNLISTED * accuracy.ln_half_width());
    Estimate::estimated(estimate.ln_value, half_width, estimate.confidence)
}

struct Charting<'a> {
    tolerance: f64,
    bytes: usize,
    run: Run<'a>,
    surveys: u64,
}

impl<'a> Charting<'a> {
    fn next_run(&mut self) -> Run<'a> {
        self.surveys += 1;
        self.run.fork(self.surveys)
    }

    /// The regions of a problem with order in which particles need steering.
    fn regions(&mut self, search: Search, is_part: bool) -> Result<Vec<Region>, ChartError> {
        if search.is_gradual() {
            return self.gradual_regions(search, is_part);
        }
        if let Some(regions) = self.split(&search)? {
            return Ok(regions);
        }
        self.survey(search, is_part)
    }

    /// Particles follow gradual order along a sparse cut, as in a lattice, and any that gains little.
    /// It escapes them only in a large part that has no such cut.
    fn gradual_regions(
        &mut self,
        search: Search,
        is_part: bool,
    ) -> Result<Vec<Region>, ChartError> {
        if !search.gains_much() {
            return Ok(Vec::new());
        }
        let problem = search.propagation.problem;
        match cut::sparse_cut(problem, self.run.observer)? {
            Some(is_inside) => {
                Ok(self.regions_of_sides(problem, cut::sides(&is_inside))?.unwrap_or_default())
            }
            None => self.survey(search, is_part),
        }
    }

    /// The whole problem as one region, if particles need steering in it.
    fn survey(&mut self, mut search: Search, is_part: bool) -> Result<Vec<Region>, ChartError> {
        let mut is_complete = search.finish()?;
        is_complete &= search.phases.iter().all(|phase| !phase.palette.is_intricate());
        let scout = Scout::new(&search, search.phases.clone(), self.bytes, self.run.observer)?;
        let survey = Survey::new(&scout, self.next_run()).steering_as_last_resort(is_part);
        let Some(allotments) = survey.allot(self.tolerance, is_complete)? else {
            return Ok(Vec::new());
        };
        let mut regions = scout.atlas.regions;
        regions[0].allotments = allotments;
        Ok(regions)
    }

    /// The regions of each side on its own, or `None` if neither has order.
    fn regions_of_sides(
        &mut self,
        problem: &Problem,
        sides: [Vec<u32>; 2],
    ) -> Result<Option<Vec<Region>>, ChartError> {
        let mut regions: Option<Vec<Region>> = None;
        for side in sides {
            let part = problem.induced(&side, true);
            if let Some(search) = Search::begin(&part, self.bytes, self.run.observer)? {
                let lifted = self.regions(search, true)?.into_iter().map(|mut region| {
                    region.vertices.iter_mut().for_each(|v| *v = side[*v as usize]);
                    region
                });
                regions.get_or_insert_default().extend(lifted);
            }
        }
        Ok(regions)
    }

    /// The regions of both sides of a loose cut, if they account for the order of the whole.
    fn split(&mut self, search: &Search) -> Result<Option<Vec<Region>>, ChartError> {
        let (problem, observer) = (search.propagation.problem, self.run.observer);
        let Some(largest) = search.phases.iter().max_by(|a, b| a.ln_size.total_cmp(&b.ln_size))
        else {
            return Ok(None);
        };
        let Some(sides) = cut::loose_cut(&search.propagation, largest, observer)? else {
            return Ok(None);
        };
        let Some(regions) = self.regions_of_sides(problem, sides)? else { return Ok(None) };
        // The sides may hold up an order together that neither has alone.
        let scout = Scout::new(search, vec![largest.clone()], self.bytes, observer)?;
        let apart = scout.smc.clone().with_atlas(Atlas::new(problem.clone(), regions.clone()));
        let glance = |rng: &mut Stream| apart.ln_estimate(Setting::LEAST, observer, rng);
        let ln_estimates = self.next_run().replicas(REPLICAS, glance)?;
        let ln_estimates = ln_estimates.into_iter().collect::<Result<_, _>>()?;
        let is_refuted = Survey::new(&scout, self.next_run()).refutes(ln_estimates)?;
        Ok((!is_refuted).then_some(regions))
    }
}

/// Populations that look at the phases of one region, on its own.
struct Scout {
    smc: Smc,
    atlas: Atlas,
    bytes: usize,
}

impl Scout {
    fn new(
        search: &Search,
        mut phases: Vec<Phase>,
        bytes: usize,
        observer: &dyn Observer,
    ) -> Result<Self, ChartError> {
        let problem = search.propagation.problem;
        expect_room(problem, problem.colors() as usize, bytes)?;
        phases.iter_mut().for_each(|phase| phase.palette.freeze_if_intricate());
        let phases = [search.uniform.clone()].into_iter().chain(phases).collect();
        let region = Region::new((0..problem.vertices() as u32).collect(), phases);
        let smc = Smc::steerable(problem, observer)?;
        Ok(Self { smc, atlas: Atlas::new(problem.clone(), vec![region]), bytes })
    }
}

impl Phased for Scout {
    fn phases(&self) -> usize {
        self.atlas.regions[0].allotments.len()
    }

    fn softenings(&self) -> &[u8] {
        self.smc.softenings()
    }

    fn affords(&self, particles: usize) -> bool {
        let round = self.smc.particle_work() * (particles * REPLICAS * self.phases()) as f64;
        self.smc.affords(particles, self.bytes) && (particles <= SMALL || round <= PATIENCE)
    }

    fn sight(
        &self,
        phase: usize,
        particles: usize,
        softening: u8,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<Sighting, Cancelled> {
        let region = &self.atlas.regions[0];
        let (choice, ln_renamings) = region.choice(phase);
        let choices = [choice];
        let setting = Setting::whole(particles, softening);
        let (ln_estimate, picks) =
            self.smc.steered(&self.atlas, &choices, setting, observer, rng)?;
        let mut ln_shares = vec![f64::NEG_INFINITY; self.phases()];
        for Pick { coloring, ln_share } in &picks {
            observer.check()?;
            let (mut claims, own) = region.ln_claims(&choices[0], coloring, NEGLIGIBLE_IN_SURVEY);
            claims[phase] = own + ln_renamings;
            for (total, claim) in ln_shares.iter_mut().zip(claims) {
                *total = ln_sum(&[*total, ln_share + claim]);
            }
        }
        Ok(Sighting { particles, ln_estimate, ln_shares })
    }
}
