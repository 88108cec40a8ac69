//! Belief propagation, whose fixed points describe the phases.
//!
//! The message from v to u is the law that the colour of v would have without their edge. Colours of a
//! class have one probability, so the time follows the number of classes and not k.

use mc_core::{Cancelled, Observer};

use super::palette::Palette;
use crate::{Problem, STRETCH};

/// A guide need not be exact, so a slow iteration is taken as it stands after this many sweeps.
const MAX_SWEEPS: usize = 60;
/// The change in a belief at which an iteration has settled.
const SETTLED: f32 = 1e-3;
/// Beliefs that differ by less at every vertex are taken as equal.
const ALIKE: f32 = 0.05;
/// No message rules a colour out wholly, so that a start that is not proper can be left.
const LEAST_ROOM: f32 = 1e-7;

/// A family of colourings that look alike, up to the names of the colours.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Phase {
    pub(super) palette: Palette,
    /// For each vertex and class, the probability of one colour of that class.
    pub(super) beliefs: Vec<f32>,
    /// The same for each arc, from its tail.
    pub(super) messages: Vec<f32>,
    /// Bethe's approximation to the logarithm of its size, over all renamings.
    pub(super) ln_size: f64,
}

impl Phase {
    pub(super) fn belief(&self, v: usize) -> &[f32] {
        &self.beliefs[v * self.palette.classes()..][..self.palette.classes()]
    }

    pub(super) fn message(&self, arc: usize) -> &[f32] {
        &self.messages[arc * self.palette.classes()..][..self.palette.classes()]
    }

    fn column(&self, class: usize) -> impl Iterator<Item = f32> {
        self.beliefs.iter().copied().skip(class).step_by(self.palette.classes())
    }

    /// Whether a class of this phase plays the part that a class of the other does.
    fn matches(&self, class: usize, other: &Self, its: usize) -> bool {
        let size = self.palette.sizes[class].min(other.palette.sizes[its]) as f32;
        self.palette.kind_of_class(class) == other.palette.kind_of_class(its)
            && self.column(class).zip(other.column(its)).all(|(a, b)| size * (a - b).abs() < ALIKE)
    }

    /// Whether the two differ only by a renaming.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let mut unmatched: Vec<usize> = (0..other.palette.classes()).collect();
        let mut has_match = |class: usize| {
            let fits = |&its: &usize| {
                self.palette.sizes[class] == other.palette.sizes[its]
                    && self.matches(class, other, its)
            };
            unmatched.iter().position(fits).map(|place| unmatched.swap_remove(place)).is_some()
        };
        (0..self.palette.classes()).all(&mut has_match)
    }

    /// The largest total variation between the beliefs of the two at a vertex. The classes of the other
    /// must be unions of these.
    pub(super) fn distance(&self, other: &Self) -> f32 {
        let Palette { sizes, firsts, .. } = &self.palette;
        let at = |v: usize| {
            let gap = |((belief, &size), &color): ((&f32, &usize), &usize)| {
                size as f32 * (belief - other.belief(v)[other.palette.class_of[color]]).abs()
            };
            self.belief(v).iter().zip(sizes).zip(firsts).map(gap).sum::<f32>() / 2.0
        };
        (0..self.beliefs.len() / sizes.len()).map(at).fold(0.0, f32::max)
    }

    /// Joins the classes that have come to play the same part.
    fn merged(self) -> Self {
        let classes = self.palette.classes();
        let leader = |class| (0..class).find(|&other| self.matches(class, &self, other));
        let mut leaders: Vec<usize> = Vec::new();
        for class in 0..classes {
            leaders.push(leader(class).map_or(class, |other| leaders[other]));
        }
        let palette = self.palette.labelled(|color| leaders[self.palette.class_of[color]]);
        let average = |rows: &[f32]| {
            let mut means = vec![0.0; rows.len() / classes * palette.classes()];
            for (row, means) in rows.chunks(classes).zip(means.chunks_mut(palette.classes())) {
                for (class, value) in row.iter().enumerate() {
                    let new = palette.class_of[self.palette.firsts[class]];
                    means[new] +=
                        value * self.palette.sizes[class] as f32 / palette.sizes[new] as f32;
                }
            }
            means
        };
        let (beliefs, messages) = (average(&self.beliefs), average(&self.messages));
        Self { palette, beliefs, messages, ..self }
    }
}

pub(super) struct Propagation<'a> {
    pub(super) problem: &'a Problem,
    /// The arc that runs against each arc.
    pub(super) reverses: Vec<usize>,
    /// Low degrees come first, so that the hubs of a start are heard before they are changed.
    order: Vec<usize>,
    pub(super) observer: &'a dyn Observer,
}

impl<'a> Propagation<'a> {
    pub(super) fn new(problem: &'a Problem, observer: &'a dyn Observer) -> Self {
        let mut order: Vec<usize> = (0..problem.vertices()).collect();
        let mut next: Vec<usize> = order.iter().map(|&v| problem.arcs(v).start).collect();
        let heads = order.iter().flat_map(|&v| problem.neighbours(v));
        let reverses = heads
            .map(|u| {
                next[u] += 1;
                next[u] - 1
            })
            .collect();
        order.sort_by_key(|&v| problem.degree(v));
        Self { problem, reverses, order, observer }
    }

    /// Beliefs that are uniform on the classes that each vertex favours, or on its list if that has none.
    pub(super) fn start(&self, palette: Palette, favours: impl Fn(usize, usize) -> bool) -> Phase {
        let (mut beliefs, mut messages) = (Vec::new(), Vec::new());
        let mut law = vec![0.0; palette.classes()];
        for v in 0..self.problem.vertices() {
            self.allow(v, &palette, &mut law);
            let is_favoured = |class: usize| favours(v, palette.firsts[class]);
            if (0..law.len()).any(|class| law[class] > 0.0 && is_favoured(class)) {
                (0..law.len())
                    .filter(|&class| !is_favoured(class))
                    .for_each(|class| law[class] = 0.0);
            }
            let total = mass(&law, &palette);
            let first = beliefs.len();
            beliefs.extend(law.iter().map(|weight| (weight / total) as f32));
            self.problem.arcs(v).for_each(|_| messages.extend_from_slice(&beliefs[first..]));
        }
        Phase { palette, beliefs, messages, ln_size: f64::NEG_INFINITY }
    }

    /// The fixed point that a start leads to, unless it comes close to a known one with coarser classes.
    pub(super) fn settle(
        &self,
        mut phase: Phase,
        known: Option<&Phase>,
    ) -> Result<Option<Phase>, Cancelled> {
        for _ in 0..MAX_SWEEPS {
            let change = self.sweep(&mut phase)?;
            if known.is_some_and(|known| phase.distance(known) < ALIKE) {
                return Ok(None);
            } else if change < SETTLED {
                break;
            }
        }
        Ok(Some(self.measured(phase)))
    }

    /// What is left of a start after one sweep.
    pub(super) fn glance(&self, mut phase: Phase) -> Result<Phase, Cancelled> {
        self.sweep(&mut phase)?;
        Ok(self.measured(phase))
    }

    fn measured(&self, phase: Phase) -> Phase {
        let phase = phase.merged();
        Phase { ln_size: self.bethe(&phase) + phase.palette.ln_renamings(), ..phase }
    }

    fn allow(&self, v: usize, palette: &Palette, law: &mut [f64]) {
        let list = self.problem.list(v);
        for (weight, &color) in law.iter_mut().zip(&palette.firsts) {
            *weight = f64::from(list.contains(color as u32));
        }
    }

    /// Sets `law` to the belief of a vertex, and returns its normaliser as a logarithm and a factor.
    fn gather(&self, v: usize, phase: &Phase, law: &mut [f64]) -> (f64, f64) {
        /// This many factors of at least `LEAST_ROOM` cannot underflow.
        const SAFE_FACTORS: usize = 32;
        let normalise = |law: &mut [f64]| {
            let total = mass(law, &phase.palette);
            law.iter_mut().for_each(|weight| *weight /= total);
            total
        };
        self.allow(v, &phase.palette, law);
        let mut ln_scale = 0.0;
        for (done, arc) in self.problem.arcs(v).enumerate() {
            for (weight, &taken) in law.iter_mut().zip(phase.message(self.reverses[arc])) {
                *weight *= room(taken);
            }
            if done % SAFE_FACTORS == SAFE_FACTORS - 1 {
                ln_scale += normalise(law).ln();
            }
        }
        (ln_scale, normalise(law))
    }

    /// Updates every vertex, and returns the largest change in the probability of a class.
    pub(super) fn sweep(&self, phase: &mut Phase) -> Result<f32, Cancelled> {
        let classes = phase.palette.classes();
        let (mut law, mut cavity, mut change) = (vec![0.0; classes], vec![0.0; classes], 0.0_f32);
        for (done, &v) in self.order.iter().enumerate() {
            if done % STRETCH == 0 {
                self.observer.check()?;
            }
            self.gather(v, phase, &mut law);
            let beliefs = phase.beliefs[v * classes..].iter_mut();
            for ((belief, &new), &size) in beliefs.zip(&law).zip(&phase.palette.sizes) {
                change = change.max(size as f32 * (new as f32 - *belief).abs());
                *belief = new as f32;
            }
            for arc in self.problem.arcs(v) {
                let heard = phase.message(self.reverses[arc]);
                for ((weight, belief), &taken) in cavity.iter_mut().zip(&law).zip(heard) {
                    *weight = belief / room(taken);
                }
                let scale = mass(&cavity, &phase.palette).recip();
                for (message, weight) in phase.messages[arc * classes..].iter_mut().zip(&cavity) {
                    *message = (weight * scale) as f32;
                }
            }
        }
        Ok(change)
    }

    /// Σ ln Z(v) over the vertices, less Σ ln Z(e) over the edges.
    fn bethe(&self, phase: &Phase) -> f64 {
        let mut law = vec![0.0; phase.palette.classes()];
        let of_vertex = |v| {
            let (ln_scale, total) = self.gather(v, phase, &mut law);
            ln_scale + total.ln()
        };
        let of_edge = |(arc, &back): (usize, &usize)| {
            room(clash(phase.message(arc), phase.message(back), &phase.palette)).ln()
        };
        let edges = self.reverses.iter().enumerate().filter(|&(arc, &back)| arc < back);
        (0..self.problem.vertices()).map(of_vertex).sum::<f64>() - edges.map(of_edge).sum::<f64>()
    }
}

fn mass(law: &[f64], palette: &Palette) -> f64 {
    law.iter().zip(&palette.sizes).map(|(weight, &size)| weight * f64::from(size as u32)).sum()
}

/// The probability that two independent colours are equal.
pub(super) fn clash(a: &[f32], b: &[f32], palette: &Palette) -> f32 {
    a.iter().zip(b).zip(&palette.sizes).map(|((a, b), &size)| a * b * size as f32).sum()
}

/// The probability that a colour is left free, if it is taken with this one.
pub(super) fn room(taken: f32) -> f64 {
    f64::from((1.0 - taken).max(LEAST_ROOM))
}
