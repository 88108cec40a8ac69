//! The proposal that looks one edge ahead, on a batch of particles in vector lanes.
//!
//! Let A(u) be the colours still open to an uncoloured vertex. The product of all |A(u)| forecasts
//! the number of completions. So v takes the colour c of A(v) in proportion to the share of that
//! product which c leaves: Π (1 − 1/|A(u)|), over the uncoloured neighbours with c in A(u).
//!
//! The forecast ignores the edges among uncoloured vertices. Where those are many it is overconfident,
//! so it may be *softened* to a root of itself.
//!
//! Within a phase, the colours of A(u) count by the weights of a tilt and not alike.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, i32x16, u32x16};
use mc_core::smc::{LANES, Wide};
use mc_core::{Cancelled, Observer, Stream};
use rand::Rng;

use super::batch::{Batch, Row};
use crate::list::List;
use crate::problem::NONE;
use crate::{Problem, STRETCH};

/// A share that is not 0 is at least ½, so this many cannot underflow.
const SAFE_FACTORS: usize = 64;
/// The same for shares as small as the least weight of a tilt.
const SAFE_TILTED_FACTORS: usize = 4;

/// A program for one order of the vertices.
///
/// Each uncoloured vertex beside a coloured one holds a slot of rows: |A(u)| as a float, and then the
/// bits of A(u). Slots are used again, so memory follows the frontier and not the graph.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Lookahead {
    k: usize,
    slot_rows: usize,
    rows: usize,
    /// One for each vertex, and one that marks the end of the last.
    steps: Vec<Step>,
    /// The first row of each slot that is opened, and the place of its contents in `templates`.
    openings: Vec<[u32; 2]>,
    templates: Vec<u32>,
    /// The first rows of the slots of uncoloured neighbours.
    links: Vec<u32>,
    /// Those neighbours.
    heads: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Step {
    slot: u32,
    /// How many of its links, which come first, may favour one colour over another.
    informed: u32,
    openings: usize,
    links: usize,
}

impl Lookahead {
    pub(super) fn new(
        problem: &Problem,
        order: &[u32],
        observer: &dyn Observer,
    ) -> Result<Self, Cancelled> {
        let n = problem.vertices();
        let k = problem.colors() as usize;
        let slot_rows = 1 + k.div_ceil(32);
        let mut program = Self { k, slot_rows, ..Self::default() };
        program.add_template(List::Full(k as u32));
        let mut slots = vec![NONE; n];
        let mut is_colored = vec![false; n];
        let mut unused = Vec::new();
        for v in order.iter().map(|&v| v as usize) {
            if program.steps.len().is_multiple_of(STRETCH) {
                observer.check()?;
            }
            let openings = program.openings.len();
            let links = program.links.len();
            let (informed, blank): (Vec<_>, Vec<_>) = problem
                .neighbours(v)
                .filter(|&u| !is_colored[u])
                .partition(|&u| slots[u] != NONE || problem.has_list(u));
            for &u in informed.iter().chain(&blank).chain([&v]) {
                if slots[u] == NONE {
                    slots[u] = unused.pop().unwrap_or(program.rows as u32);
                    program.rows = program.rows.max(slots[u] as usize + slot_rows);
                    let template =
                        if problem.has_list(u) { program.add_template(problem.list(u)) } else { 0 };
                    program.openings.push([slots[u], template]);
                }
            }
            program.links.extend(informed.iter().chain(&blank).map(|&u| slots[u]));
            program.heads.extend(informed.iter().chain(&blank).map(|&u| u as u32));
            program.steps.push(Step {
                slot: slots[v],
                informed: informed.len() as u32,
                openings,
                links,
            });
            is_colored[v] = true;
            unused.push(slots[v]);
        }
        program.steps.push(Step {
            slot: NONE,
            informed: 0,
            openings: program.openings.len(),
            links: program.links.len(),
        });
        Ok(program)
    }

    fn add_template(&mut self, list: List) -> u32 {
        let start = self.templates.len();
        self.templates.resize(start + self.slot_rows, 0);
        self.templates[start] = (list.len() as f32).to_bits();
        list.iter()
            .for_each(|color| self.templates[start + 1 + color as usize / 32] |= 1 << (color % 32));
        start as u32
    }

    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    /// The uncoloured neighbours at a step, in the order in which it visits them.
    pub(super) fn heads(&self, step: usize) -> &[u32] {
        &self.heads[self.steps[step].links..self.steps[step + 1].links]
    }

    /// Colours some vertices in one batch, with this many square roots taken of the forecast.
    /// `tables` gives those of a tilt, for each step that is steered.
    pub(super) fn advance<'a>(
        &self,
        batch: Batch,
        softening: u8,
        tables: impl Fn(usize) -> Option<&'a [f32]>,
        shares: &mut Vec<Row>,
        rng: &mut Stream,
    ) {
        shares.resize(self.k, Row::default());
        dispatch!(Level::new(), simd => self.advance_with(simd, batch, softening, tables, shares, rng));
    }

    #[inline(always)]
    fn advance_with<'a, S: Simd>(
        &self,
        simd: S,
        batch: Batch,
        softening: u8,
        tables: impl Fn(usize) -> Option<&'a [f32]>,
        shares: &mut [Row],
        rng: &mut Stream,
    ) {
        let Batch { steps, weights, rows, mut colors } = batch;
        let mut weight = Product::load(simd, &weights.weight);
        let mut guide = Product::load(simd, &weights.guide);
        let one = f32x16::splat(simd, 1.0);
        for index in steps {
            let step = self.steps[index];
            let next = self.steps[index + 1];
            for &[slot, template] in &self.openings[step.openings..next.openings] {
                let slot = &mut rows[slot as usize..][..self.slot_rows];
                for (row, &word) in slot.iter_mut().zip(&self.templates[template as usize..]) {
                    row.set_bits(u32x16::splat(simd, word));
                }
            }
            let links = &self.links[step.links..next.links];

            let own = &rows[step.slot as usize..][..self.slot_rows];
            mark(simd, shares, &own[1..], None);
            let choices = if let Some(tables) = tables(index) {
                let (table, tables) = tables.split_at(self.k);
                for (done, (&link, tables)) in
                    links.iter().zip(tables.chunks(2 * self.k)).enumerate()
                {
                    let open = &rows[link as usize + 1..][..self.slot_rows - 1];
                    guide.set(guide.mantissa * mark_tilted(simd, shares, open, tables));
                    if done % SAFE_TILTED_FACTORS == SAFE_TILTED_FACTORS - 1 {
                        guide.set(guide.mantissa * rescale(simd, shares));
                    }
                }
                weigh(simd, &own[1..], table)
            } else {
                for (done, &link) in links[..step.informed as usize].iter().enumerate() {
                    let slot = &rows[link as usize..][..self.slot_rows];
                    let share = soften(one - one / slot[0].floats(simd), softening);
                    mark(simd, shares, &slot[1..], Some(share));
                    if done % SAFE_FACTORS == SAFE_FACTORS - 1 {
                        guide.set(guide.mantissa * rescale(simd, shares));
                    }
                }
                soften(own[0].floats(simd), softening)
            };
            let (color, share, total) = choose(simd, shares, rng);
            weight.set(weight.mantissa * total / share);
            guide.set(guide.mantissa * total / choices);

            for word in 1..self.slot_rows {
                let is_here = (color >> 5).simd_eq(word as u32 - 1);
                let bit =
                    is_here.select(u32x16::splat(simd, 1) << (color & 31), u32x16::splat(simd, 0));
                for &link in links {
                    let open = rows[link as usize + word].bits(simd);
                    let size = rows[link as usize].floats(simd);
                    rows[link as usize]
                        .set_floats((open & bit).simd_eq(0).select(size, size - one));
                    rows[link as usize + word].set_bits(open & !bit);
                }
            }
            if let Some(colors) = &mut colors {
                colors[index].set_bits(color);
            }
        }
        (weights.weight, weights.guide) = (weight.store(), guide.store());
    }
}

#[inline(always)]
fn soften<S: Simd>(mut factor: f32x16<S>, roots: u8) -> f32x16<S> {
    for _ in 0..roots {
        factor = factor.sqrt();
    }
    factor
}

/// With a factor, multiplies the shares of the colours in a set by it. Without, sets them to 1 and all
/// others to 0.
#[inline(always)]
fn mark<S: Simd>(simd: S, shares: &mut [Row], set: &[Row], factor: Option<f32x16<S>>) {
    let zero = f32x16::splat(simd, 0.0);
    let one = f32x16::splat(simd, 1.0);
    for (shares, word) in shares.chunks_mut(32).zip(set) {
        let mut word: i32x16<S> = word.bits(simd).bitcast();
        for share in shares {
            let is_absent = (word & 1).simd_eq(0);
            share.set_floats(match factor {
                Some(factor) => share.floats(simd) * is_absent.select(one, factor),
                None => is_absent.select(zero, one),
            });
            word >>= 1;
        }
    }
}

/// The sum of a table over the colours in a set.
#[inline(always)]
fn weigh<S: Simd>(simd: S, set: &[Row], table: &[f32]) -> f32x16<S> {
    let mut sum = f32x16::splat(simd, 0.0);
    for (weights, word) in table.chunks(32).zip(set) {
        let mut word: i32x16<S> = word.bits(simd).bitcast();
        for &weight in weights {
            sum = (word & 1).simd_eq(0).select(sum, sum + weight);
            word >>= 1;
        }
    }
    sum
}

/// Multiplies the share of each colour by the part of a neighbour's weight that it leaves. Returns the
/// ratio of that weight without the edge to that with it.
#[inline(always)]
fn mark_tilted<S: Simd>(simd: S, shares: &mut [Row], set: &[Row], tables: &[f32]) -> f32x16<S> {
    let (without, with) = tables.split_at(shares.len());
    let total = weigh(simd, set, without);
    let scale = f32x16::splat(simd, 1.0) / total;
    for ((shares, weights), word) in shares.chunks_mut(32).zip(without.chunks(32)).zip(set) {
        let mut word: i32x16<S> = word.bits(simd).bitcast();
        for (share, &weight) in shares.iter_mut().zip(weights) {
            let before = share.floats(simd);
            let after = before * ((total - weight) * scale);
            share.set_floats((word & 1).simd_eq(0).select(before, after));
            word >>= 1;
        }
    }
    total / weigh(simd, set, with)
}

/// Divides the shares by the largest, and returns that.
#[inline(always)]
fn rescale<S: Simd>(simd: S, shares: &mut [Row]) -> f32x16<S> {
    let mut largest = f32x16::splat(simd, f32::MIN_POSITIVE);
    for share in &*shares {
        largest = largest.max(share.floats(simd));
    }
    for share in shares {
        share.set_floats(share.floats(simd) / largest);
    }
    largest
}

/// A colour in proportion to its share. Also that share, as rounding left it, and the total.
#[inline(always)]
fn choose<S: Simd>(
    simd: S,
    shares: &mut [Row],
    rng: &mut Stream,
) -> (u32x16<S>, f32x16<S>, f32x16<S>) {
    let mut noise = [0; LANES];
    for pair in noise.as_chunks_mut().0 {
        let word = rng.next_u64();
        *pair = [(word >> 40) as i32, (word as u32 >> 8) as i32];
    }
    let zero = f32x16::splat(simd, 0.0);
    let mut total = zero;
    for share in &mut *shares {
        total += share.floats(simd);
        share.set_floats(total);
    }
    // This is below the total even after rounding, so a particle with any choice makes one.
    let point =
        i32x16::load_array(simd, noise).to_float::<f32x16<S>>() * (1.0 / 16_777_216.0) * total;
    let mut color = i32x16::splat(simd, 0);
    let mut below = zero;
    let mut above = total;
    for sum in &*shares {
        let sum = sum.floats(simd);
        let is_passed = sum.simd_le(point);
        color -= is_passed.to_vector();
        below = below.max(is_passed.select(sum, zero));
        above = above.min(is_passed.select(total, sum));
    }
    (color.bitcast(), above - below, total)
}

/// A [`Wide`] in registers.
struct Product<S: Simd> {
    mantissa: f32x16<S>,
    exponent: i32x16<S>,
}

impl<S: Simd> Product<S> {
    #[inline(always)]
    fn load(simd: S, wide: &Wide) -> Self {
        Self {
            mantissa: f32x16::load_array(simd, wide.mantissa),
            exponent: i32x16::load_array(simd, wide.exponent),
        }
    }

    #[inline(always)]
    fn store(&self) -> Wide {
        Wide { mantissa: self.mantissa.to_array(), exponent: self.exponent.to_array() }
    }

    /// Replaces the mantissa, moving its power of two to the exponent. The 0/0 of a dead end gives 0.
    #[inline(always)]
    fn set(&mut self, value: f32x16<S>) {
        let bits: i32x16<S> = value.bitcast();
        self.exponent += (bits >> 23) - 127;
        let mantissa = ((bits & 0x007f_ffff) | 0x3f80_0000).bitcast();
        self.mantissa = value.simd_gt(0.0).select(mantissa, f32x16::splat(value.token(), 0.0));
    }
}

impl Row {
    #[inline(always)]
    fn bits<S: Simd>(&self, simd: S) -> u32x16<S> {
        u32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    fn floats<S: Simd>(&self, simd: S) -> f32x16<S> {
        self.bits(simd).bitcast()
    }

    #[inline(always)]
    fn set_bits<S: Simd>(&mut self, bits: u32x16<S>) {
        bits.store_array(&mut self.0);
    }

    #[inline(always)]
    fn set_floats<S: Simd>(&mut self, floats: f32x16<S>) {
        self.set_bits(floats.bitcast::<u32x16<S>>());
    }
}
