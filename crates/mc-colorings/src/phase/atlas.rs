//! The phases of each region of a graph, and how they share out the colourings.
//!
//! A renamed phase gives a colouring the likelihood Π b(v, colour of v), and *claims* a share of it in
//! proportion. The shares sum to 1, whatever the beliefs are. So a population that is steered to a random
//! phase, and weighted by that phase's claims, estimates the whole count without bias.

use mc_core::Stream;
use mc_core::logarithms::{ln_sum, pick_by_ln};
use mc_core::smc::survey::Allotment;

use super::propagation::{Phase, room};
use crate::{Color, Problem};

/// Beliefs are mixed with this much of the uniform law, so that no single vertex decides a claim.
const DOUBT: f32 = 0.02;
/// A claim below e to the minus this is taken as 0. A survey only sets odds, so it needs fewer digits.
const NEGLIGIBLE: f64 = 20.0;
pub(super) const NEGLIGIBLE_IN_SURVEY: f64 = 8.0;

/// A part of a graph that chooses its phase for itself.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Region {
    /// In increasing order.
    pub(super) vertices: Vec<u32>,
    /// The first has uniform beliefs, and stands for particles that are not steered.
    phases: Vec<Phase>,
    /// A row for each vertex: the logarithm of its likelihood in each class of each phase in turn, over
    /// that of a uniform colour.
    ln_likelihoods: Vec<f32>,
    ln_renamings: Vec<f64>,
    /// How often each phase is chosen. The first takes over the claims of those that never are.
    pub(super) allotments: Vec<Allotment>,
}

/// A phase of a region, with the class of each colour.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    phase: usize,
    renaming: Vec<usize>,
}

/// What a vertex tells a neighbour.
pub(crate) struct Message<'a> {
    taken: &'a [f32],
    renaming: &'a [usize],
}

impl Message<'_> {
    /// The probability that it leaves each colour free.
    pub(crate) fn rooms(&self) -> impl Iterator<Item = f32> {
        self.renaming.iter().map(|&class| room(self.taken[class]) as f32)
    }
}

impl Region {
    pub(super) fn new(vertices: Vec<u32>, phases: Vec<Phase>) -> Self {
        let k = phases[0].palette.class_of.len() as f32;
        let row = |place| phases.iter().flat_map(move |phase| phase.belief(place));
        let beliefs = (0..vertices.len()).flat_map(row);
        let ln_likelihoods =
            beliefs.map(|belief| ((1.0 - DOUBT) * k * belief + DOUBT).ln()).collect();
        let ln_renamings = phases.iter().map(|phase| phase.palette.ln_renamings()).collect();
        Self {
            vertices,
            ln_likelihoods,
            ln_renamings,
            allotments: vec![Allotment::EVEN; phases.len()],
            phases,
        }
    }

    /// A phase with its colours as they were found, and the logarithm of the number of its renamings.
    pub(super) fn choice(&self, phase: usize) -> (Choice, f64) {
        let palette = &self.phases[phase].palette;
        (Choice { phase, renaming: palette.class_of.clone() }, self.ln_renamings[phase])
    }

    /// The logarithms of the claims on a colouring: of each phase in all, and of one choice.
    pub(super) fn ln_claims(
        &self,
        choice: &Choice,
        coloring: &[Color],
        negligible: f64,
    ) -> (Vec<f64>, f64) {
        let scores = self.scores(coloring);
        let palette = |phase: usize| &self.phases[phase].palette;
        let mut own = palette(choice.phase).score(&scores[choice.phase], &choice.renaming);
        // A bound rules out most phases, which spares their permanents.
        let bound = |(phase, ln_renamings): (usize, &f64)| {
            let floor = own - negligible - ln_renamings;
            palette(phase).score_bound(&scores[phase], floor) + ln_renamings
        };
        let mut totals: Vec<f64> = self.ln_renamings.iter().enumerate().map(bound).collect();
        let (mut order, mut largest): (Vec<usize>, _) = ((0..totals.len()).collect(), own);
        order.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
        for phase in order {
            if totals[phase] > largest - negligible {
                totals[phase] = palette(phase).ln_permanent(&scores[phase]);
                largest = largest.max(totals[phase]);
            } else {
                totals[phase] = f64::NEG_INFINITY;
            }
        }
        if choice.phase == 0 {
            let unchosen = (1..totals.len()).filter(|&phase| self.allotments[phase].odds == 0.0);
            own = ln_sum(&unchosen.map(|phase| totals[phase]).chain([own]).collect::<Vec<_>>());
        }
        let all = ln_sum(&totals);
        (totals.iter().map(|total| total - all).collect(), own - all)
    }

    /// For each phase, colour and class, the logarithm of the likelihood of the vertices with that colour.
    fn scores(&self, coloring: &[Color]) -> Vec<Vec<f64>> {
        let width = self.ln_likelihoods.len() / self.vertices.len();
        let mut sums = vec![0.0; self.phases[0].palette.class_of.len() * width];
        for (&v, row) in self.vertices.iter().zip(self.ln_likelihoods.chunks(width)) {
            let sums = &mut sums[coloring[v as usize] as usize * width..];
            sums.iter_mut().zip(row).for_each(|(sum, &term)| *sum += f64::from(term));
        }
        let mut columns = 0..0;
        let of_phase = |phase: &Phase| {
            columns = columns.end..columns.end + phase.palette.classes();
            let mut scores = Vec::with_capacity(sums.len() / width * columns.len());
            sums.chunks(width).for_each(|row| scores.extend(row[columns.clone()].iter().copied()));
            scores
        };
        self.phases.iter().map(of_phase).collect()
    }

    fn belief(&self, choice: &Choice, place: usize) -> impl Iterator<Item = f32> {
        let belief = self.phases[choice.phase].belief(place);
        choice.renaming.iter().map(|&class| belief[class])
    }
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Atlas {
    pub(crate) problem: Problem,
    pub(super) regions: Vec<Region>,
    /// For each vertex in a region: the region, its place there, and its first arc there.
    places: Vec<Option<[usize; 3]>>,
}

impl Atlas {
    pub(super) fn new(problem: Problem, regions: Vec<Region>) -> Self {
        let mut places = vec![None; problem.vertices()];
        for (index, region) in regions.iter().enumerate() {
            let part = problem.induced(&region.vertices, false);
            for (place, &v) in region.vertices.iter().enumerate() {
                places[v as usize] = Some([index, place, part.arcs(place).start]);
            }
        }
        Self { problem, regions, places }
    }

    /// A choice for each region in turn, which heeds the edges to earlier ones, and the logarithm of the
    /// probability of them all.
    pub(crate) fn choose(&self, rng: &mut Stream) -> (Vec<Choice>, f64) {
        let (mut choices, mut ln_probability) = (Vec::new(), 0.0);
        for region in &self.regions {
            let scores: Vec<_> =
                region.phases.iter().map(|phase| self.fit(region, phase, &choices)).collect();
            let ln_prior =
                |phase: usize| region.allotments[phase].odds.ln() - region.ln_renamings[phase];
            let ln_weight = |phase: usize| match region.allotments[phase].odds {
                // Nothing tells the renamings of the first region apart.
                odds if odds == 0.0 || choices.is_empty() => odds.ln(),
                _ => ln_prior(phase) + region.phases[phase].palette.ln_permanent(&scores[phase]),
            };
            let ln_weights: Vec<f64> = (0..scores.len()).map(ln_weight).collect();
            let phase = pick_by_ln(&ln_weights, rng).unwrap_or(0);
            let palette = &region.phases[phase].palette;
            let renaming = palette.rename(&scores[phase], rng);
            ln_probability +=
                ln_prior(phase) + palette.score(&scores[phase], &renaming) - ln_sum(&ln_weights);
            choices.push(Choice { phase, renaming });
        }
        (choices, ln_probability)
    }

    /// For each colour and class, the logarithm of the chance that no edge to an earlier region has that
    /// colour at both ends.
    fn fit(&self, region: &Region, phase: &Phase, earlier: &[Choice]) -> Vec<f64> {
        let classes = phase.palette.classes();
        let mut scores = vec![0.0; self.problem.colors() as usize * classes];
        for (place, &v) in region.vertices.iter().enumerate().filter(|_| !earlier.is_empty()) {
            let ends = self.problem.neighbours(v as usize).filter_map(|u| self.places[u]);
            for [other, there, _] in ends.filter(|&[other, ..]| other < earlier.len()) {
                let theirs = self.regions[other].belief(&earlier[other], there);
                for (row, theirs) in scores.chunks_mut(classes).zip(theirs) {
                    for (score, ours) in row.iter_mut().zip(phase.belief(place)) {
                        *score += room((1.0 - DOUBT) * ours * theirs).ln();
                    }
                }
            }
        }
        scores
    }

    /// The logarithm of the share of a colouring that these choices claim.
    pub(crate) fn ln_claim(&self, choices: &[Choice], coloring: &[Color]) -> f64 {
        let claim =
            |(region, choice): (&Region, &Choice)| region.ln_claims(choice, coloring, NEGLIGIBLE).1;
        self.regions.iter().zip(choices).map(claim).sum()
    }

    /// The size of a population that is steady in all of these phases.
    pub(crate) fn particles(&self, choices: &[Choice]) -> usize {
        let needed =
            |(region, choice): (&Region, &Choice)| region.allotments[choice.phase].particles;
        self.regions.iter().zip(choices).map(needed).max().unwrap_or(0)
    }

    /// About the mean of that size.
    pub(crate) fn typical_particles(&self) -> usize {
        let share = |allotment: &Allotment| allotment.odds * allotment.particles as f64;
        let mean = |region: &Region| region.allotments.iter().map(share).sum::<f64>();
        self.regions.iter().map(mean).fold(0.0, f64::max).round() as usize
    }

    /// Whether nearly every population is steered at every vertex, so that no softening has any effect.
    pub(crate) fn steers_all(&self) -> bool {
        const SELDOM: f64 = 0.01;
        self.places.iter().all(Option::is_some)
            && self.regions.iter().all(|region| region.allotments[0].odds < SELDOM)
    }

    /// Whether the choices put a vertex in a phase with beliefs of its own.
    pub(crate) fn is_steered(&self, choices: &[Choice], v: usize) -> bool {
        self.places[v].is_some_and(|[region, ..]| choices[region].phase > 0)
    }

    /// Shows each neighbour of a steered vertex the probability that it leaves each colour free.
    pub(crate) fn send(&self, choices: &[Choice], v: usize, mut hear: impl FnMut(usize, Message)) {
        let Some([region, place, mut arc]) = self.places[v] else { return };
        let Choice { phase, renaming } = &choices[region];
        let phase = &self.regions[region].phases[*phase];
        for u in self.problem.neighbours(v) {
            let is_inside = self.places[u].is_some_and(|[other, ..]| other == region);
            let message = if is_inside { phase.message(arc) } else { phase.belief(place) };
            arc += usize::from(is_inside);
            hear(u, Message { taken: message, renaming });
        }
    }
}
