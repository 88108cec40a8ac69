//! The check for a missed phase.
//!
//! A model names some phases, which share out its states. Small populations weigh each phase twice:
//! steered to it, and left to themselves. A phase is *missed* if it matters and only the steered ones
//! find it. Populations grow until every phase is met, is too small to matter, or is weighed.

use super::LANES;
use crate::logarithms::{ln_mean, ln_sum};
use crate::{Cancelled, Observer, Run, Stream};

/// The populations for each phase at each size, and those that first rule out a hopeless one.
pub const REPLICAS: usize = 8;
const GLIMPSES: usize = 2;
/// A phase is hopeless if glimpses that nearly agree put it this far below another, in ln size.
const HOPELESS: f64 = 15.0;
/// Glimpses that stray say little, so among this few phases they rule none out.
const FEW_PHASES: usize = 16;
const GROWTH: usize = 4;
/// The spread of ln Ẑ at which a phase is weighed well enough to set its odds.
const STEADY: f64 = 0.6;
/// Phases that are not steady may together hold this many times the tolerance. They are still counted.
const ROUGH: f64 = 30.0;
/// Free populations glimpse a phase if on average they find this much of what steered ones do.
const GLIMPSED: f64 = 0.1;
/// One estimate is plainly larger than another if it is this many times as large.
const PLAINLY: f64 = 1.3;
/// A population visits a phase that takes this much of its weight.
const VISITED: f64 = 0.01;
/// The share of a phase that free populations should typically meet. Where some phases are unknown,
/// missing this much shows that those matter too.
const TELLING: f64 = 0.05;

/// Why a survey has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SurveyError {
    /// Free populations miss some phases, and the model cannot list them all.
    #[error("the phases that the particles miss are too many to list")]
    TooManyPhases,
    /// A phase that free populations miss may matter, and its size could not be measured.
    #[error("a phase that the particles miss could not be weighed")]
    UnweighedPhase,
    /// The observer stopped the run.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// What one population saw.
pub struct Sighting {
    /// Its size.
    pub particles: usize,
    /// The logarithm of its estimate.
    pub ln_estimate: f64,
    /// The logarithm of the share of that estimate which each phase claims.
    pub ln_shares: Vec<f64>,
}

/// How often populations are steered to a phase, and their size.
///
/// That is the least size at which they were steady. In a larger one it is likelier that a particle
/// strays into a larger phase, and crowds out the rest.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Allotment {
    /// The share of the populations.
    pub odds: f64,
    /// The size of each.
    pub particles: usize,
}

impl Allotment {
    /// The allotment of a phase that has not been weighed.
    pub const EVEN: Self = Self { odds: 1.0, particles: LANES };
    const NOTHING: Self = Self { odds: 0.0, ..Self::EVEN };
}

/// A model with phases. Phase 0 is all that the others leave, and nothing steers its populations.
pub trait Phased: Sync {
    /// The number of phases.
    fn phases(&self) -> usize;

    /// The softenings that are worth a trial.
    fn softenings(&self) -> &[u8];

    /// Whether populations of this size are within the limits of time and memory.
    fn affords(&self, particles: usize) -> bool;

    /// Runs a population that is steered to a phase.
    fn sight(
        &self,
        phase: usize,
        particles: usize,
        softening: u8,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<Sighting, Cancelled>;
}

/// Estimates of one size, from populations that were steered alike.
#[derive(Clone)]
struct Weighing {
    particles: usize,
    ln_sizes: Vec<f64>,
    /// The logarithm of their mean.
    ln_size: f64,
    /// Whether the populations typically end where they measure, or agree in any case.
    is_visited: bool,
    /// About the standard deviation of the logarithms, leaving aside populations that strayed.
    spread: f64,
}

impl Weighing {
    fn new(sightings: &[Sighting], phases: &[usize]) -> Self {
        let share = |seen: &Sighting| {
            ln_sum(&phases.iter().map(|&phase| seen.ln_shares[phase]).collect::<Vec<_>>())
        };
        let ln_sizes = sorted(sightings.iter().map(|seen| seen.ln_estimate + share(seen)));
        let living = || sightings.iter().filter(|seen| seen.ln_estimate.is_finite());
        let visits = living().filter(|seen| share(seen) > VISITED.ln()).count();
        let agree = ln_sizes[ln_sizes.len() - 1] - ln_sizes[0] < 2.0 * STEADY;
        let is_visited = agree || 2 * visits > living().count();
        // A population that strays into a larger phase has a high estimate and a low size. So noise shows
        // in the low estimates and the high sizes. Either half of a sample spans about 1.5 deviations.
        let spread = match (&sorted(living().map(|seen| seen.ln_estimate))[..], &ln_sizes[..]) {
            _ if !is_visited => 0.0,
            (estimates @ [lowest, _, ..], [.., highest]) => {
                let below = estimates[estimates.len() / 2] - lowest;
                below.min(highest - median(&ln_sizes)) / 1.5
            }
            _ => f64::INFINITY,
        };
        let ln_size = ln_mean(&ln_sizes).unwrap_or(f64::NEG_INFINITY);
        Self { particles: sightings[0].particles, ln_sizes, ln_size, is_visited, spread }
    }

    /// What the size may be. A log-normal estimate is typically low by half its variance.
    fn ln_ceiling(&self) -> f64 {
        self.ln_size + self.spread * (self.spread / 2.0 + 2.0)
    }

    fn range(&self) -> f64 {
        self.ln_sizes[self.ln_sizes.len() - 1] - self.ln_sizes[0]
    }

    fn is_steady(&self) -> bool {
        self.is_visited && self.spread <= STEADY
    }

    /// Whether these populations typically find this much of what the others do.
    fn finds(&self, share: f64, others: &Self) -> bool {
        (self.is_visited || others.is_steady())
            && median(&self.ln_sizes) > median(&others.ln_sizes) + share.ln()
    }

    fn ln_root_mean_square(&self) -> f64 {
        let squares: Vec<f64> = self.ln_sizes.iter().map(|ln| 2.0 * ln).collect();
        ln_mean(&squares).map_or(f64::NEG_INFINITY, |ln| ln / 2.0)
    }
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values
}

/// The lower one, of sorted values.
fn median(values: &[f64]) -> f64 {
    values[(values.len() - 1) / 2]
}

/// A phase that may matter.
struct Rival {
    phase: usize,
    steered: Weighing,
    free: Weighing,
}

impl Rival {
    /// A phase below a telling size is met too seldom to be typical, even where it is met in proportion.
    fn is_met(&self, ln_telling: f64) -> bool {
        self.free.finds(1.0 / PLAINLY, &self.steered)
            || (self.steered.ln_size < ln_telling && self.is_glimpsed())
    }

    /// Whether free populations meet it on average. Among many phases, each meets only a few.
    fn is_glimpsed(&self) -> bool {
        self.free.ln_size > self.steered.ln_size + GLIMPSED.ln()
    }

    /// Whether steering only does harm, as it may where the model's picture of the phase is wrong.
    fn is_better_free(&self) -> bool {
        match self.steered.is_steady() {
            true => {
                self.free.ln_sizes[0] > self.steered.ln_size
                    && self.free.finds(PLAINLY, &self.steered)
            }
            false => self.free.is_steady() && self.free.finds(1.0 / PLAINLY, &self.steered),
        }
    }
}

/// Weighs the phases of a model.
pub struct Survey<'a, M> {
    model: &'a M,
    run: Run<'a>,
    rounds: u64,
    particles: usize,
    /// The first steady weighing of each phase.
    steady: Vec<Option<Weighing>>,
}

impl<'a, M: Phased> Survey<'a, M> {
    /// Nothing runs yet.
    pub fn new(model: &'a M, run: Run<'a>) -> Self {
        Self { model, run, rounds: 0, particles: LANES, steady: vec![None; model.phases()] }
    }

    /// How often populations should be steered to each phase, or `None` if free ones miss no more than
    /// `tolerance` of the whole. The odds are 0 for the phases that are left to free populations.
    pub fn allot(
        mut self,
        tolerance: f64,
        is_complete: bool,
    ) -> Result<Option<Vec<Allotment>>, SurveyError> {
        let all: Vec<usize> = (0..self.model.phases()).collect();
        let mut open = all[1..].to_vec();
        loop {
            let free = self.free()?;
            let whole = Weighing::new(&free, &all);
            let mut rivals = self.rivals(&open, &free, whole.ln_size)?;
            let ln_steered =
                ln_sum(&rivals.iter().map(|rival| rival.steered.ln_size).collect::<Vec<_>>());
            let ln_whole = whole.ln_size.max(ln_steered);
            drop_smallest(&mut rivals, tolerance.ln() + ln_whole);

            // Rough steering finds too little, so the smallest populations cannot show that it is needless.
            let is_rough = |rival: &Rival| !rival.steered.is_steady();
            if self.particles == LANES && is_complete && rivals.iter().any(is_rough) {
                self.particles *= GROWTH;
                open = rivals.iter().map(|rival| rival.phase).collect();
                continue;
            }
            let ln_telling = ln_whole + TELLING.ln();
            // Free populations may meet a phase by luck, so steady steering gives way only if they all agree.
            let is_trusted = match rivals.iter().any(is_rough) {
                true => whole.spread <= STEADY,
                false => whole.range() <= STEADY,
            };
            if rivals.iter().all(|rival| rival.is_met(ln_telling)) && is_trusted {
                return Ok(None);
            }
            open = rivals.iter().map(|rival| rival.phase).collect();
            rivals.retain(|rival| !rival.is_better_free() && (is_complete || !rival.is_glimpsed()));
            if rivals.is_empty() {
                return Ok(None);
            }

            let is_left = |phase: &usize| rivals.iter().all(|rival| rival.phase != *phase);
            let left: Vec<usize> = open.iter().copied().filter(is_left).chain([0]).collect();
            let mut rest = Weighing::new(&free, &left);
            if left == [0] {
                rest = self.first_steady(0, rest);
            }
            let mut arms = vec![(0, &rest)];
            arms.extend(rivals.iter().map(|rival| (rival.phase, &rival.steered)));
            let is_weighed = is_weighed(&arms, (ROUGH * tolerance).ln() + ln_whole);
            if !is_complete {
                let missed: Vec<f64> = arms[1..].iter().map(|(_, arm)| arm.ln_size).collect();
                if ln_sum(&missed) < ln_telling && is_weighed {
                    return Ok(None);
                } else if is_weighed || ln_sum(&missed) > whole.ln_ceiling() + HOPELESS {
                    return Err(SurveyError::TooManyPhases);
                }
            } else if is_weighed {
                return Ok(Some(allotments(&arms, all.len())));
            }
            self.particles *= GROWTH;
            if !self.model.affords(self.particles) {
                return Err(SurveyError::UnweighedPhase);
            }
        }
    }

    /// Whether some phase is plainly larger than the whole can be, by these estimates of its logarithm.
    pub fn refutes(mut self, ln_estimates: Vec<f64>) -> Result<bool, Cancelled> {
        let sighting =
            |ln_estimate| Sighting { particles: LANES, ln_estimate, ln_shares: vec![0.0] };
        let whole =
            Weighing::new(&ln_estimates.into_iter().map(sighting).collect::<Vec<_>>(), &[0]);
        for phase in 1..self.model.phases() {
            let steered = Weighing::new(&self.sight(phase, 0, REPLICAS / 2)?, &[phase]);
            if median(&steered.ln_sizes) > whole.ln_ceiling() + PLAINLY.ln() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn first_steady(&mut self, phase: usize, latest: Weighing) -> Weighing {
        let steady = &mut self.steady[phase];
        *steady = steady.take().or_else(|| latest.is_steady().then(|| latest.clone()));
        steady.clone().unwrap_or(latest)
    }

    fn sight(
        &mut self,
        phase: usize,
        softening: u8,
        count: usize,
    ) -> Result<Vec<Sighting>, Cancelled> {
        self.rounds += 1;
        let (model, observer) = (self.model, self.run.observer);
        let particles = self.particles;
        let job = |rng: &mut Stream| model.sight(phase, particles, softening, observer, rng);
        self.run.fork(self.rounds).replicas(count, job)?.into_iter().collect()
    }

    /// Free populations, at the softening that finds the most.
    fn free(&mut self) -> Result<Vec<Sighting>, Cancelled> {
        let (softenings, mut best) = (self.model.softenings(), (f64::NEG_INFINITY, 0));
        for &softening in softenings.iter().filter(|_| softenings.len() > 1) {
            let seen = self.sight(0, softening, GLIMPSES)?;
            let typical = median(&sorted(seen.iter().map(|seen| seen.ln_estimate)));
            if typical > best.0 {
                best = (typical, softening);
            }
        }
        self.sight(0, best.1, REPLICAS)
    }

    /// Weighs those of some phases that are not hopeless.
    fn rivals(
        &mut self,
        phases: &[usize],
        free: &[Sighting],
        mut ln_largest: f64,
    ) -> Result<Vec<Rival>, Cancelled> {
        let (mut glimpsed, mut rivals) = (Vec::new(), Vec::new());
        let rival = |phase, steered| Rival { phase, steered, free: Weighing::new(free, &[phase]) };
        for &phase in phases {
            if let Some(steered) = self.steady[phase].clone() {
                rivals.push(rival(phase, steered));
                continue;
            }
            let seen = self.sight(phase, 0, GLIMPSES)?;
            ln_largest = ln_largest.max(Weighing::new(&seen, &[phase]).ln_size);
            glimpsed.push((phase, seen));
        }
        for (phase, mut seen) in glimpsed {
            let glimpse = Weighing::new(&seen, &[phase]);
            let is_doubtful = !glimpse.is_visited && phases.len() <= FEW_PHASES;
            if is_doubtful || glimpse.ln_ceiling() > ln_largest - HOPELESS {
                seen.extend(self.sight(phase, 0, REPLICAS - GLIMPSES)?);
                rivals.push(rival(phase, self.first_steady(phase, Weighing::new(&seen, &[phase]))));
            }
        }
        Ok(rivals)
    }
}

/// Drops as many as cannot together pass a size.
fn drop_smallest(rivals: &mut Vec<Rival>, ln_most: f64) {
    rivals.sort_by(|a, b| a.steered.ln_ceiling().total_cmp(&b.steered.ln_ceiling()));
    let mut ln_total = f64::NEG_INFINITY;
    rivals.retain(|rival| {
        ln_total = ln_sum(&[ln_total, rival.steered.ln_ceiling()]);
        ln_total > ln_most
    });
}

/// Whether the odds can be set: all that is not steady is slight, or else all but the largest is.
fn is_weighed(arms: &[(usize, &Weighing)], ln_slight: f64) -> bool {
    let is_slight = |ceilings: &[f64]| ln_sum(ceilings) <= ln_slight;
    let rough = arms.iter().filter(|(_, arm)| arm.spread > STEADY);
    let mut by_size: Vec<&Weighing> = arms.iter().map(|&(_, arm)| arm).collect();
    by_size.sort_by(|a, b| b.ln_size.total_cmp(&a.ln_size));
    is_slight(&rough.map(|(_, arm)| arm.ln_ceiling()).collect::<Vec<_>>())
        || is_slight(&by_size[1..].iter().map(|arm| arm.ln_ceiling()).collect::<Vec<_>>())
}

/// The variance of a mixture is least with odds in proportion to the root mean squares.
fn allotments(arms: &[(usize, &Weighing)], phases: usize) -> Vec<Allotment> {
    let ln_odds: Vec<f64> = arms.iter().map(|(_, arm)| arm.ln_root_mean_square()).collect();
    let (ln_total, mut allotments) = (ln_sum(&ln_odds), vec![Allotment::NOTHING; phases]);
    for (&(phase, arm), ln) in arms.iter().zip(ln_odds) {
        let odds = (ln - ln_total).exp().max(f64::MIN_POSITIVE);
        allotments[phase] = Allotment { odds, particles: arm.particles };
    }
    allotments
}
