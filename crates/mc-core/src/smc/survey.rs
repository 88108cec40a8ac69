//! The check for a missed phase.
//!
//! A model names some phases, which share out its states. Small populations weigh each phase twice:
//! steered to it, and left to themselves. A phase is *missed* if it matters and only the steered ones
//! find it. Populations grow until every phase is met, is too small to matter, or is weighed. Where
//! steering is noisy, it is used only if a larger sample of free populations fails to meet the phases.

use super::LANES;
use crate::logarithms::{ln_mean, ln_sum};
use crate::{Cancelled, Moments, Observer, Run, Stream};

/// The populations for each phase at each size, and those that first rule out a hopeless one.
pub const REPLICAS: usize = 8;
const GLIMPSES: usize = 2;
/// A phase is hopeless if glimpses that nearly agree put it this far below another, in ln size.
const HOPELESS: f64 = 15.0;
/// Glimpses that stray say little, so among this few phases they rule none out.
const FEW_PHASES: usize = 16;
const GROWTH: usize = 4;
/// The spread of ln Ẑ at which populations are steady, and at which a phase is weighed well enough to
/// set its odds.
const STEADY: f64 = 0.6;
const WEIGHED: f64 = 0.9;
/// Phases that are not weighed may together hold this many times the tolerance. They are still counted.
const ROUGH: f64 = 30.0;
/// Free populations glimpse a phase if on average they find this much of what steered ones do.
const GLIMPSED: f64 = 0.1;
/// One estimate is plainly larger than another if it is this many times as large.
const PLAINLY: f64 = 1.3;
/// A population visits a phase that takes this much of its weight.
const VISITED: f64 = 0.01;
/// The share of a phase that free populations should typically meet.
const TELLING: f64 = 0.05;
/// Two glimpses that agree this well in ln size need no more.
const SHARP: f64 = 0.02;
/// Steering with less spread than this is better than any free populations.
const SMOOTH: f64 = 0.2;
/// Otherwise free ones that find this much of the whole get an *audition*, with this many populations.
const PROMISING: f64 = 0.5;
const AUDITIONS: usize = 32;
/// They are tried up to this size where steering is a last resort, and this where it is impossible.
const LAST_CHANCE: usize = 256;
const LAST_AUDITION: usize = 1024;
/// The standard errors by which they may fall short of a phase by chance.
const CHANCE: f64 = 2.5;
/// Where steering is poor or some phases are unknown, they may miss this many times the tolerance.
const UNMET: f64 = 10.0;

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
    is_last_resort: bool,
    /// The first steady weighing of each phase.
    steady: Vec<Option<Weighing>>,
}

impl<'a, M: Phased> Survey<'a, M> {
    /// Nothing runs yet.
    pub fn new(model: &'a M, run: Run<'a>) -> Self {
        let steady = vec![None; model.phases()];
        Self { model, run, rounds: 0, particles: LANES, is_last_resort: false, steady }
    }

    /// Gives free populations more chances, since steering will be noisier than it looks here. So it is
    /// where the model is one part of a larger one.
    pub fn steering_as_last_resort(self, is_last_resort: bool) -> Self {
        Self { is_last_resort, ..self }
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
        let mut ln_whole = Weighing::new(&self.sight(0, 0, GLIMPSES)?, &all).ln_size;
        loop {
            let mut steered = self.steered(&open, ln_whole)?;
            let ln_steered =
                ln_sum(&steered.iter().map(|(_, arm)| arm.ln_size).collect::<Vec<_>>());
            drop_smallest(&mut steered, tolerance.ln() + ln_whole.max(ln_steered));
            if steered.is_empty() {
                return Ok(None);
            }
            let free = self.free(REPLICAS)?;
            let whole = Weighing::new(&free, &all);
            ln_whole = whole.ln_size.max(ln_steered);
            drop_smallest(&mut steered, tolerance.ln() + ln_whole);
            let rival =
                |(phase, steered)| Rival { phase, steered, free: Weighing::new(&free, &[phase]) };
            let mut rivals: Vec<Rival> = steered.into_iter().map(rival).collect();

            // Rough steering finds too little, so the smallest populations cannot show that it is needless.
            let is_rough = |rival: &Rival| !rival.steered.is_steady();
            open = rivals.iter().map(|rival| rival.phase).collect();
            if self.particles == LANES && is_complete && rivals.iter().any(is_rough) {
                self.particles *= GROWTH;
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
            let is_steering_poor =
                !is_complete || self.is_last_resort || roughness(&rivals, ln_steered) > SMOOTH;
            let is_promising = whole.ln_size > ln_steered + PROMISING.ln();
            let is_calm = whole.range() <= 2.0 * STEADY;
            if (is_steering_poor || is_calm) && is_promising && self.audition(&rivals, tolerance)? {
                return Ok(None);
            }
            let has_another_chance = self.is_last_resort
                && self.particles < LAST_CHANCE
                && rivals
                    .iter()
                    .all(|rival| rival.steered.ln_size < ln_telling || rival.is_glimpsed())
                && self.model.affords(GROWTH * self.particles);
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
                let is_worth_growing = is_promising && self.particles < LAST_AUDITION;
                let missed: Vec<f64> = arms[1..].iter().map(|(_, arm)| arm.ln_size).collect();
                if ln_sum(&missed) < (UNMET * tolerance).ln() + ln_whole && is_weighed {
                    return Ok(None);
                } else if (is_weighed && !is_worth_growing)
                    || ln_sum(&missed) > whole.ln_ceiling() + HOPELESS
                {
                    return Err(SurveyError::TooManyPhases);
                }
            } else if is_weighed && !has_another_chance {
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

    /// Whether a fair sample of larger free populations is steady, and meets each rival in proportion.
    fn audition(&mut self, rivals: &[Rival], tolerance: f64) -> Result<bool, Cancelled> {
        if !self.model.affords(GROWTH * self.particles) {
            return Ok(false);
        }
        self.particles *= GROWTH;
        let free = self.free(AUDITIONS);
        self.particles /= GROWTH;
        let free = free?;
        let ln_estimates: Vec<f64> = free.iter().map(|seen| seen.ln_estimate).collect();
        let Some(ln_whole) = ln_mean(&ln_estimates) else { return Ok(false) };
        let relative =
            |ln_sizes: &[f64]| ln_sizes.iter().map(|ln| (ln - ln_whole).exp()).collect::<Moments>();
        let unmet = |Rival { phase, steered, .. }: &Rival| {
            let met = relative(&Weighing::new(&free, &[*phase]).ln_sizes);
            let size = (steered.ln_size - ln_whole).exp();
            let error = (met.variance() / AUDITIONS as f64).sqrt();
            let error = error.hypot(size * steered.spread.min(STEADY) / (REPLICAS as f64).sqrt());
            // A phase that is met once or twice has a wide error, which must not excuse it.
            let most = if size > TELLING { met.mean() / 2.0 } else { f64::INFINITY };
            if met.mean() + most.min(CHANCE * error) < size { size - met.mean() } else { 0.0 }
        };
        Ok(relative(&ln_estimates).variance() <= STEADY * STEADY
            && rivals.iter().map(unmet).sum::<f64>() <= UNMET * tolerance)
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
    fn free(&mut self, count: usize) -> Result<Vec<Sighting>, Cancelled> {
        let (softenings, mut best) = (self.model.softenings(), (f64::NEG_INFINITY, 0));
        for &softening in softenings.iter().filter(|_| softenings.len() > 1) {
            let seen = self.sight(0, softening, GLIMPSES)?;
            let typical = median(&sorted(seen.iter().map(|seen| seen.ln_estimate)));
            if typical > best.0 {
                best = (typical, softening);
            }
        }
        self.sight(0, best.1, count)
    }

    /// Weighs those of some phases that are not hopeless.
    fn steered(
        &mut self,
        phases: &[usize],
        mut ln_largest: f64,
    ) -> Result<Vec<(usize, Weighing)>, Cancelled> {
        let (mut glimpsed, mut weighed) = (Vec::new(), Vec::new());
        for &phase in phases {
            if let Some(steered) = self.steady[phase].clone() {
                weighed.push((phase, steered));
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
                let is_sharp = glimpse.range() < SHARP;
                if !is_sharp {
                    seen.extend(self.sight(phase, 0, REPLICAS - GLIMPSES)?);
                }
                weighed.push((phase, self.first_steady(phase, Weighing::new(&seen, &[phase]))));
            }
        }
        Ok(weighed)
    }
}

/// Drops as many as cannot together pass a size.
fn drop_smallest(phases: &mut Vec<(usize, Weighing)>, ln_most: f64) {
    phases.sort_by(|a, b| a.1.ln_ceiling().total_cmp(&b.1.ln_ceiling()));
    let mut ln_total = f64::NEG_INFINITY;
    phases.retain(|(_, steered)| {
        ln_total = ln_sum(&[ln_total, steered.ln_ceiling()]);
        ln_total > ln_most
    });
}

/// The mean spread of steered populations, with each phase counted by its size.
fn roughness(rivals: &[Rival], ln_total: f64) -> f64 {
    let share = |arm: &Weighing| (arm.ln_size - ln_total).exp() * arm.spread.min(1.0);
    rivals.iter().map(|rival| share(&rival.steered)).sum()
}

/// Whether the odds can be set: all that is not weighed is slight, or else all but the largest is.
fn is_weighed(arms: &[(usize, &Weighing)], ln_slight: f64) -> bool {
    let is_slight = |ceilings: &[f64]| ln_sum(ceilings) <= ln_slight;
    let rough = arms.iter().filter(|(_, arm)| arm.spread > WEIGHED);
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
