//! Belief propagation, whose fixed points describe the phases.
//!
//! The message from v to u is the law that the colour of v would have without their edge. Colours of a
//! class have one probability, so the time follows the number of classes and not k.

use mc_core::{Cancelled, Observer};

use super::palette::Palette;
use crate::{Color, Problem, STRETCH};

/// A guide need not be exact, so a slow iteration is taken as it stands after this many sweeps.
const MAX_SWEEPS: usize = 60;
/// The change in a belief at which an iteration has settled.
const SETTLED: f32 = 1e-3;
/// The change at which it lingers.
const LINGERING: f32 = 0.1;
/// Beliefs that differ by less at every vertex are taken as equal.
pub(super) const ALIKE: f32 = 0.05;
/// No message rules a colour out wholly, so that a start that is not proper can be left.
const LEAST_ROOM: f32 = 1e-7;
/// The least belief, since subnormal numbers are slow.
const FAINTEST: f64 = 1e-15;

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
    /// Beliefs in proportion to the weight of each vertex for each colour, with no messages yet.
    pub(super) fn with_weights(
        palette: Palette,
        vertices: usize,
        weight: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let (mut beliefs, mut law) = (Vec::new(), Vec::new());
        for v in 0..vertices {
            law.clear();
            law.extend(palette.firsts.iter().map(|&color| weight(v, color)));
            let total = mass(&law, &palette);
            beliefs.extend(law.iter().map(|weight| (weight / total) as f32));
        }
        Self { palette, beliefs, messages: Vec::new(), ln_size: f64::NEG_INFINITY }
    }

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
    fn matches(&self, class: usize, other: &Self, its: usize, within: f32) -> bool {
        let size = self.palette.sizes[class].min(other.palette.sizes[its]) as f32;
        self.palette.kind_of_class(class) == other.palette.kind_of_class(its)
            && self.column(class).zip(other.column(its)).all(|(a, b)| size * (a - b).abs() < within)
    }

    /// Whether the two differ only by a renaming, and by this much in a belief.
    pub(super) fn is_like(&self, other: &Self, within: f32) -> bool {
        let mut unmatched: Vec<usize> = (0..other.palette.classes()).collect();
        let mut has_match = |class: usize| {
            let fits = |&its: &usize| {
                self.palette.sizes[class] == other.palette.sizes[its]
                    && self.matches(class, other, its, within)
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
    pub(super) fn merged(self) -> Self {
        let classes = self.palette.classes();
        let leader = |class| (0..class).find(|&other| self.matches(class, &self, other, ALIKE));
        let mut leaders: Vec<usize> = Vec::new();
        for class in 0..classes {
            leaders.push(leader(class).map_or(class, |other| leaders[other]));
        }
        if leaders.iter().copied().eq(0..classes) {
            return self;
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

/// Where a start leads. Neither phase is measured yet.
pub(super) struct Course {
    /// The fixed point, unless it is the known one.
    pub(super) end: Option<Phase>,
    /// Where the beliefs nearly settled, and then moved on. Many colourings may lie there too.
    pub(super) ghost: Option<Phase>,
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
        let allows = |v: usize, color: usize| self.problem.list(v).contains(color as Color);
        let firsts = palette.firsts.clone();
        let is_choosy: Vec<bool> = (0..self.problem.vertices())
            .map(|v| firsts.iter().any(|&color| allows(v, color) && favours(v, color)))
            .collect();
        let weight = |v, color| f64::from(allows(v, color) && (favours(v, color) || !is_choosy[v]));
        Phase::with_weights(palette, self.problem.vertices(), weight)
    }

    /// Each vertex sends its belief to all its neighbours.
    pub(super) fn announced(&self, phase: Phase) -> Phase {
        let mut messages = Vec::with_capacity(self.reverses.len() * phase.palette.classes());
        for v in 0..self.problem.vertices() {
            let belief = phase.belief(v);
            self.problem.arcs(v).for_each(|_| messages.extend(belief.iter().copied()));
        }
        Phase { messages, ..phase }
    }

    /// Sweeps until the beliefs settle, or come close to a known fixed point with coarser classes.
    pub(super) fn settle(&self, start: Phase, known: Option<&Phase>) -> Result<Course, Cancelled> {
        let mut phase = self.announced(start);
        let (mut ghost, mut before) = (None, f32::INFINITY);
        for _ in 0..MAX_SWEEPS {
            let change = self.sweep(&mut phase)?;
            if known.is_some_and(|known| phase.distance(known) < ALIKE) {
                return Ok(Course { end: None, ghost });
            } else if change < SETTLED {
                break;
            } else if ghost.is_none() && before < LINGERING && change > before {
                ghost = Some(phase.clone().merged());
            }
            before = change;
        }
        Ok(Course { end: Some(phase.merged()), ghost })
    }

    /// What is left of a start after one sweep.
    pub(super) fn glance(&self, start: Phase) -> Result<Phase, Cancelled> {
        let mut phase = self.announced(start);
        self.sweep(&mut phase)?;
        Ok(self.measured(phase.merged()))
    }

    /// The same phase, with its size.
    pub(super) fn measured(&self, phase: Phase) -> Phase {
        Phase { ln_size: self.bethe(&phase) + phase.palette.ln_renamings(), ..phase }
    }

    fn allow(&self, v: usize, palette: &Palette, law: &mut [f64]) {
        let list = self.problem.list(v);
        for (weight, &color) in law.iter_mut().zip(&palette.firsts) {
            *weight = f64::from(list.contains(color as u32));
        }
    }

    /// Sets `law` to the belief of a vertex, and returns its normaliser as a logarithm and a factor.
    #[inline(always)]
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
        for (done, &back) in self.reverses[self.problem.arcs(v)].iter().enumerate() {
            let heard = &phase.messages[back * law.len()..][..law.len()];
            for (weight, &taken) in law.iter_mut().zip(heard) {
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
        // Most phases have few classes, and loops of a known length are several times as quick.
        match phase.palette.classes() {
            2 => self.sweep_with(phase, &mut [0.0; 2 * 3]),
            3 => self.sweep_with(phase, &mut [0.0; 3 * 3]),
            4 => self.sweep_with(phase, &mut [0.0; 4 * 3]),
            classes => self.sweep_with(phase, &mut vec![0.0; classes * 3]),
        }
    }

    /// The same, with room for three numbers for each class.
    #[inline(always)]
    fn sweep_with(&self, phase: &mut Phase, scratch: &mut [f64]) -> Result<f32, Cancelled> {
        let (classes, mut change) = (scratch.len() / 3, 0.0_f32);
        let (law, rest) = scratch.split_at_mut(classes);
        let (cavity, sizes) = rest.split_at_mut(classes);
        sizes.iter_mut().zip(&phase.palette.sizes).for_each(|(size, &int)| *size = int as f64);
        for (done, &v) in self.order.iter().enumerate() {
            if done % STRETCH == 0 {
                self.observer.check()?;
            }
            self.gather(v, phase, law);
            law.iter_mut().for_each(|weight| *weight = weight.max(FAINTEST));
            let beliefs = phase.beliefs[v * classes..][..classes].iter_mut();
            for ((belief, &new), &size) in beliefs.zip(&*law).zip(&*sizes) {
                change = change.max(size as f32 * (new as f32 - *belief).abs());
                *belief = new as f32;
            }
            for arc in self.problem.arcs(v) {
                let heard = &phase.messages[self.reverses[arc] * classes..][..classes];
                for ((weight, belief), &taken) in cavity.iter_mut().zip(&*law).zip(heard) {
                    *weight = belief / room(taken);
                }
                let total: f64 =
                    cavity.iter().zip(&*sizes).map(|(weight, size)| weight * size).sum();
                let (scale, sent) =
                    (total.recip(), &mut phase.messages[arc * classes..][..classes]);
                for (message, weight) in sent.iter_mut().zip(&*cavity) {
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
