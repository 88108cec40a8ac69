//! One elimination: multiplying some tables and summing over a vertex.
//!
//! All tables list their vertices in one order, the reverse of elimination. So a depth-first walk over
//! the patterns of the scope descends every input trie as it goes, stops where any has no branch, and
//! writes the new trie in order. Nothing is hashed or sorted.

use mc_graph::elimination::Step;
use rayon::prelude::*;

use super::budget::Stop;
use super::classes::Classes;
use super::limbs::{add_product, bits};
use super::meter::Meter;
use super::trie::{MAX_WIDTH, Trie, layout};
use crate::Problem;

/// The visits between reports to the meter.
const STRETCH: usize = 1 << 14;
/// The number of patterns that is worth a task of its own.
const TASK: f64 = 3e3;
/// The rank of a colour that an input has not met.
const UNMET: u8 = u8::MAX;

/// A vertex of the scope, or last of all the vertex that is summed over.
struct Level {
    /// The classes in its list.
    classes: Vec<Class>,
    /// The earlier levels that it has an edge to.
    neighbours: Vec<usize>,
}

struct Class {
    index: usize,
    size: usize,
    /// Where its colours start in a numbering of all that a pattern can have.
    offset: usize,
    /// Its first slot in the output.
    slot: usize,
    /// The inputs that depend on the vertex, each with that slot.
    inputs: Vec<(usize, usize)>,
}

/// How one input sees the pattern so far. It ranks only the colours of its own vertices.
#[derive(Clone)]
struct Reader<'a> {
    trie: &'a Trie,
    node: usize,
    /// At each level, the node before it and the rank that its colour had.
    undo: [(usize, u8); MAX_WIDTH + 1],
    ranks: Vec<u8>,
    /// The colours of each class that it has met.
    met: Vec<u8>,
}

impl Reader<'_> {
    #[inline(always)]
    fn rank(&self, class: &Class, rank: usize) -> u8 {
        self.ranks[class.offset + rank].min(self.met[class.index])
    }

    #[inline(always)]
    fn enter(&mut self, at: usize, class: &Class, rank: usize, slot: usize) -> bool {
        let own = self.rank(class, rank);
        let Some(node) = self.trie.child(self.node, slot + own as usize) else { return false };
        let before = std::mem::replace(&mut self.ranks[class.offset + rank], own);
        self.met[class.index] += u8::from(before == UNMET);
        self.undo[at] = (self.node, before);
        self.node = node;
        true
    }

    #[inline(always)]
    fn leave(&mut self, at: usize, class: &Class, rank: usize) {
        (self.node, self.ranks[class.offset + rank]) = self.undo[at];
        self.met[class.index] -= u8::from(self.undo[at].1 == UNMET);
    }
}

/// A pattern on the first levels, and what has been written below it.
#[derive(Clone)]
struct Cursor<'a> {
    /// The number of the colour at each level.
    colors: [usize; MAX_WIDTH + 1],
    /// The colours of each class that the pattern uses.
    used: Vec<u8>,
    readers: Vec<Reader<'a>>,
    output: Trie,
    /// The children of the branches that are not finished.
    children: Vec<Option<usize>>,
    /// The bitwise or of all values, and room for two products.
    scratch: [Vec<u64>; 3],
    /// The work that the meter has not heard of, and the words that it has.
    work: usize,
    charged: usize,
}

pub(super) struct Join<'a> {
    levels: Vec<Level>,
    start: Cursor<'a>,
    patterns: f64,
    meter: &'a Meter<'a>,
}

impl<'a> Join<'a> {
    /// Takes the input tables with their scopes, which all end in the vertex of the step.
    pub(super) fn new(
        problem: &Problem,
        classes: &Classes,
        step: &Step,
        inputs: &[(&[u32], &'a Trie)],
        meter: &'a Meter<'a>,
    ) -> Self {
        let bag: Vec<usize> = step.scope.iter().map(|&u| u as usize).chain([step.vertex]).collect();
        let offsets: Vec<usize> =
            layout(classes, problem.full_list(), bag.len()).map(|(_, offset)| offset).collect();
        let level = |(at, &v): (usize, &usize)| {
            let class = |(index, slot): (usize, usize)| Class {
                index,
                size: classes.members(index).len(),
                offset: offsets[index],
                slot,
                inputs: Vec::new(),
            };
            let mut listed: Vec<Class> = layout(classes, problem.list(v), at).map(class).collect();
            for (input, (scope, _)) in inputs.iter().enumerate() {
                if let Some(depth) = scope.iter().position(|&u| u as usize == v) {
                    listed
                        .iter_mut()
                        .zip(layout(classes, problem.list(v), depth))
                        .for_each(|(class, (_, slot))| class.inputs.push((input, slot)));
                }
            }
            Level {
                classes: listed,
                neighbours: (0..at)
                    .filter(|&earlier| problem.are_adjacent(v, bag[earlier]))
                    .collect(),
            }
        };
        let reader = |&(_, trie): &(_, &'a Trie)| Reader {
            trie,
            node: trie.root.unwrap_or(0),
            undo: [(0, 0); _],
            ranks: vec![UNMET; offsets[offsets.len() - 1] + bag.len()],
            met: vec![0; classes.count()],
        };
        let most_bits = inputs.iter().map(|(_, trie)| trie.bits).sum::<usize>()
            + bits(&[problem.colors().into()]);
        let stride = most_bits.div_ceil(64);
        let start = Cursor {
            colors: [0; _],
            used: vec![0; classes.count()],
            readers: inputs.iter().map(reader).collect(),
            output: Trie { stride, ..Trie::default() },
            children: Vec::new(),
            scratch: [(); 3].map(|()| vec![0; stride]),
            work: 0,
            charged: 0,
        };
        Self {
            levels: bag.iter().enumerate().map(level).collect(),
            start,
            patterns: step.forecast.entries,
            meter,
        }
    }

    pub(super) fn run(&self) -> Result<Trie, Stop> {
        self.fork(0, self.start.clone(), self.patterns)
    }

    /// The trie below a cursor that has written nothing, on as many threads as its size is worth.
    fn fork(&self, at: usize, mut cursor: Cursor<'a>, patterns: f64) -> Result<Trie, Stop> {
        let tasks = 8 * rayon::current_num_threads() - 7;
        if patterns <= TASK.max(self.patterns / tasks as f64) || at + 2 >= self.levels.len() {
            // With its length known, arithmetic on a short value needs no loop.
            cursor.output.root = match cursor.output.stride {
                1 => self.descend::<1>(at, &mut cursor)?,
                2 => self.descend::<2>(at, &mut cursor)?,
                _ => self.descend::<0>(at, &mut cursor)?,
            };
            cursor.output.bits = bits(&cursor.scratch[0]);
        } else {
            let mut branches = Vec::new();
            let mut children = vec![None; self.levels[at].slots(&cursor)];
            self.for_each_branch(at, &mut cursor, |cursor, slot| {
                branches.push((slot, Cursor { work: 0, ..cursor.clone() }));
                Ok(())
            })?;
            let share = patterns / branches.len() as f64;
            let build = |(slot, branch)| Ok((slot, self.fork(at + 1, branch, share)?));
            let parts: Vec<(usize, Trie)> =
                branches.into_par_iter().map(build).collect::<Result<_, Stop>>()?;
            cursor.charged = parts.iter().map(|(_, trie)| trie.words.len()).sum();
            cursor.output.words.reserve_exact(cursor.charged + children.len());
            parts.into_iter().for_each(|(slot, trie)| children[slot] = cursor.output.append(&trie));
            cursor.output.root = cursor.output.push_branch(&children);
        }
        self.report(&mut cursor)?;
        Ok(cursor.output)
    }

    fn report(&self, cursor: &mut Cursor) -> Result<(), Stop> {
        let words = cursor.output.words.len();
        self.meter.charge(
            std::mem::take(&mut cursor.work),
            words - std::mem::replace(&mut cursor.charged, words),
        )
    }

    /// Writes the trie below the cursor, and returns its root unless it is all zero. `STRIDE` is the
    /// number of limbs in a value, or 0 for any.
    fn descend<const STRIDE: usize>(
        &self,
        at: usize,
        cursor: &mut Cursor<'a>,
    ) -> Result<Option<usize>, Stop> {
        let slots = if self.levels.len() == 1 { 1 } else { self.levels[at].slots(cursor) };
        if at + 2 >= self.levels.len() {
            let node = cursor.output.words.len();
            let stride = if STRIDE == 0 { cursor.output.stride } else { STRIDE };
            cursor.output.words.resize(node + slots * stride, 0);
            let mut any = 0;
            if self.levels.len() == 1 {
                any = self.sum(cursor, node, stride);
            } else {
                self.for_each_branch(at, cursor, |cursor, slot| {
                    any |= self.sum(cursor, node + slot * stride, stride);
                    Ok(())
                })?;
            }
            cursor.output.words.truncate(if any == 0 { node } else { usize::MAX });
            return Ok((any != 0).then_some(node));
        }
        let first = cursor.children.len();
        cursor.children.resize(first + slots, None);
        self.for_each_branch(at, cursor, |cursor, slot| {
            cursor.children[first + slot] = self.descend::<STRIDE>(at + 1, cursor)?;
            if cursor.work > STRETCH { self.report(cursor) } else { Ok(()) }
        })?;
        let branch = cursor.output.push_branch(&cursor.children[first..]);
        cursor.children.truncate(first);
        Ok(branch)
    }

    /// Extends the pattern by each colour that the edges and all inputs allow, and gives its slot.
    #[inline(always)]
    fn for_each_branch(
        &self,
        at: usize,
        cursor: &mut Cursor<'a>,
        mut visit: impl FnMut(&mut Cursor<'a>, usize) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let level = &self.levels[at];
        for class in &level.classes {
            let used = cursor.used[class.index];
            for rank in level.ranks(class, cursor) {
                cursor.work += 1 + class.inputs.len();
                let enters = |&&(input, slot): &&(usize, usize)| {
                    cursor.readers[input].enter(at, class, rank, slot)
                };
                let entered = class.inputs.iter().take_while(enters).count();
                if entered == class.inputs.len() {
                    cursor.colors[at] = class.offset + rank;
                    cursor.used[class.index] = used.max(rank as u8 + 1);
                    visit(cursor, class.slot + rank)?;
                }
                class.inputs[..entered]
                    .iter()
                    .for_each(|&(input, _)| cursor.readers[input].leave(at, class, rank));
            }
            cursor.used[class.index] = used;
        }
        Ok(())
    }

    /// Writes the sum, over the colours of the last vertex, of the product of the inputs. Returns 0
    /// only if that is zero.
    #[inline(always)]
    fn sum(&self, cursor: &mut Cursor, place: usize, stride: usize) -> u64 {
        let level = &self.levels[self.levels.len() - 1];
        for class in &level.classes {
            let used = cursor.used[class.index] as usize;
            let ranks = level.ranks(class, cursor);
            let sum = &mut cursor.output.words[place..][..stride];
            for rank in ranks {
                // A new rank stands for every colour of its class that the scope does not use.
                let colors =
                    [std::hint::select_unpredictable(rank == used, (class.size - used) as u64, 1)];
                let value = |&(input, slot): &(usize, usize)| {
                    let reader = &cursor.readers[input];
                    reader.trie.value(reader.node, slot + reader.rank(class, rank) as usize)
                };
                cursor.work += 1 + stride / 8;
                match &class.inputs[..] {
                    [] => add_product(sum, &[1], &colors),
                    [only] => add_product(sum, value(only), &colors),
                    [first, middle @ .., last] => {
                        let [_, product, spare] =
                            cursor.scratch.each_mut().map(|limbs| &mut limbs[..stride]);
                        product.fill(0);
                        add_product(product, value(first), &colors);
                        for input in middle {
                            spare.copy_from_slice(product);
                            product.fill(0);
                            add_product(product, spare, value(input));
                        }
                        add_product(sum, product, value(last));
                        cursor.work += (1 + middle.len()) * (1 + stride * value(last).len() / 8);
                    }
                }
            }
        }
        let sum = &cursor.output.words[place..][..stride];
        cursor.scratch[0].iter_mut().zip(sum).for_each(|(all, limb)| *all |= limb);
        sum.iter().fold(0, |any, limb| any | limb)
    }
}

impl Class {
    /// The ranks that the next vertex may have: those in use, and a new one if a colour is left.
    #[inline(always)]
    fn ranks(&self, cursor: &Cursor) -> usize {
        self.size.min(cursor.used[self.index] as usize + 1)
    }
}

impl Level {
    #[inline(always)]
    fn slots(&self, cursor: &Cursor) -> usize {
        self.classes.last().map_or(0, |class| class.slot + class.ranks(cursor))
    }

    /// The ranks of a class that no neighbour has.
    #[inline(always)]
    fn ranks(&self, class: &Class, cursor: &Cursor) -> impl Iterator<Item = usize> + use<> {
        let bit = |rank: usize| 1_u64.unbounded_shl(rank as u32);
        let taken = self
            .neighbours
            .iter()
            .fold(0, |taken, &at| taken | bit(cursor.colors[at].wrapping_sub(class.offset)));
        let mut free = bit(class.ranks(cursor)).wrapping_sub(1) & !taken;
        std::iter::from_fn(move || {
            let rank = (free != 0).then(|| free.trailing_zeros() as usize)?;
            free &= free - 1;
            Some(rank)
        })
    }
}
