//! Phases that differ from a known one in where a single colour is used.
//!
//! A vertex can take a colour only if all its neighbours give it up, which may be very unlikely. But the
//! colour is then free for others with the same neighbours too, which may repay the loss. Belief
//! propagation is blind to that gain, so it never *invades* such a set of vertices by itself.

use mc_core::Cancelled;
use mc_core::logarithms::ln_sum;

use super::palette::Palette;
use super::propagation::{Phase, Propagation, room};
use crate::Color;

/// Particles make an invasion by themselves unless both its loss and its gain pass this, in ln size.
const BARRIER: f64 = 2.0;
/// The most hubs from which one class tries to invade.
const MAX_SEEDS: usize = 64;

/// A colour passes from the neighbours of a seed to the vertices that they kept it from.
pub(super) struct Invasion {
    color: usize,
    seed: usize,
    /// Those vertices, each with its new weight for the colour. Its old beliefs sum to 1.
    won: Vec<(usize, f64)>,
    /// About the logarithm of the size of the new phase.
    pub(super) ln_size: f64,
}

impl Invasion {
    /// The invasions of a phase that particles would not make. Those that lose least are looked at first.
    pub(super) fn all(
        propagation: &Propagation,
        phase: &Phase,
        hubs: &[u32],
    ) -> Result<Vec<Self>, Cancelled> {
        let (problem, mut invasions) = (propagation.problem, Vec::new());
        let fields = Fields::new(propagation, phase);
        for (class, &color) in phase.palette.firsts.iter().enumerate() {
            let loss = |v: usize| -fields.ln_belief(v, class);
            let mut seeds: Vec<usize> = hubs.iter().map(|&v| v as usize).collect();
            seeds.retain(|&v| loss(v) > BARRIER && loss(v).is_finite());
            seeds.sort_by(|&u, &v| loss(u).total_cmp(&loss(v)));
            let (mut is_won, mut tries) = (vec![false; problem.vertices()], 0);
            for seed in seeds {
                if is_won[seed] || tries == MAX_SEEDS {
                    continue;
                }
                tries += 1;
                propagation.observer.check()?;
                let (mut won, mut gain) = (Vec::new(), 0.0);
                for (v, relief) in fields.reliefs(seed, class) {
                    let weight = (relief - loss(v)).min(0.0).exp();
                    is_won[v] |= relief > loss(v) - BARRIER && relief > BARRIER;
                    gain += (weight - f64::from(phase.belief(v)[class])).max(0.0).ln_1p();
                    won.push((v, weight));
                }
                if gain > BARRIER {
                    let ln_choices = f64::from(problem.colors()).ln();
                    let ln_size = phase.ln_size + gain - loss(seed) + ln_choices;
                    invasions.push(Self { color, seed, won, ln_size });
                }
            }
        }
        Ok(invasions)
    }

    /// The beliefs just after it, with no messages yet.
    pub(super) fn outcome(&self, propagation: &Propagation, phase: &Phase) -> Phase {
        let (problem, old) = (propagation.problem, &phase.palette);
        let invader = old.class_of[self.color];
        let palette: Palette = old
            .labelled(|color| if color == self.color { usize::MAX } else { old.class_of[color] });
        let mut weights: Vec<f64> =
            (0..problem.vertices()).map(|v| f64::from(phase.belief(v)[invader])).collect();
        self.won.iter().for_each(|&(v, weight)| weights[v] = weight);
        problem.neighbours(self.seed).for_each(|v| weights[v] *= room(1.0));
        let weight = |v: usize, color: usize| match color == self.color {
            true => weights[v],
            false => f64::from(phase.belief(v)[old.class_of[color]]),
        };
        Phase::with_weights(palette, problem.vertices(), weight).merged()
    }
}

/// The messages and beliefs of a phase as logarithms, which do not underflow.
struct Fields<'a> {
    propagation: &'a Propagation<'a>,
    classes: usize,
    /// For each arc and class, the chance that its tail leaves a colour free.
    ln_rooms: Vec<f32>,
    ln_beliefs: Vec<f64>,
}

impl<'a> Fields<'a> {
    fn new(propagation: &'a Propagation, phase: &Phase) -> Self {
        let (problem, palette) = (propagation.problem, &phase.palette);
        let classes = palette.classes();
        let ln_rooms: Vec<f32> =
            phase.messages.iter().map(|&taken| (room(taken) as f32).ln()).collect();
        let mut ln_beliefs = Vec::with_capacity(phase.beliefs.len());
        for v in 0..problem.vertices() {
            let field = |class: usize| {
                let heard = |arc: usize| ln_rooms[propagation.reverses[arc] * classes + class];
                match problem.list(v).contains(palette.firsts[class] as Color) {
                    true => problem.arcs(v).map(heard).map(f64::from).sum(),
                    false => f64::NEG_INFINITY,
                }
            };
            let fields: Vec<f64> = (0..classes).map(field).collect();
            let ln_mass = |(field, &size): (&f64, &usize)| field + (size as f64).ln();
            let ln_total =
                ln_sum(&fields.iter().zip(&palette.sizes).map(ln_mass).collect::<Vec<_>>());
            ln_beliefs.extend(fields.iter().map(|field| field - ln_total));
        }
        Self { propagation, classes, ln_rooms, ln_beliefs }
    }

    fn ln_belief(&self, v: usize, class: usize) -> f64 {
        self.ln_beliefs[v * self.classes + class]
    }

    /// The vertices whose ln weight for a colour rises once the neighbours of a seed give it up, and
    /// by how much.
    fn reliefs(&self, seed: usize, class: usize) -> impl Iterator<Item = (usize, f64)> + use<> {
        let problem = self.propagation.problem;
        let mut reliefs = vec![0.0_f32; problem.vertices()];
        for u in problem.neighbours(seed) {
            for (arc, v) in problem.arcs(u).zip(problem.neighbours(u)) {
                reliefs[v] -= self.ln_rooms[arc * self.classes + class];
            }
        }
        problem.neighbours(seed).for_each(|u| reliefs[u] = 0.0);
        reliefs.into_iter().map(f64::from).enumerate().filter(|&(_, relief)| relief > 0.0)
    }
}
