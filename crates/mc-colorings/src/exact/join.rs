//! One elimination: multiplying some tables and summing over a vertex.
//!
//! All tables list their vertices in one order, the reverse of elimination. So a depth-first walk over
//! the patterns of the scope descends every input trie as it goes, stops where any has no branch, and
//! writes the new trie in order. Nothing is hashed or sorted.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::classes::Classes;
use super::order::Step;
use super::trie::{Label, MAX_WIDTH, Trie, add_product, label};
use super::{Budget, Stop};
use crate::Problem;

/// The visits between reports to the meter.
const STRETCH: usize = 1 << 14;
/// The number of patterns that is worth a task of its own.
const TASK: f64 = 3e3;
/// The rank of a colour that an input has not met.
const UNMET: u8 = u8::MAX;

/// The work done and the memory held, by all threads.
pub(super) struct Meter<'a> {
    budget: Budget<'a>,
    work: AtomicUsize,
    words: AtomicUsize,
}

impl<'a> Meter<'a> {
    pub(super) fn new(budget: Budget<'a>) -> Self {
        Self { budget, work: AtomicUsize::new(0), words: AtomicUsize::new(0) }
    }

    pub(super) fn work(&self) -> f64 {
        self.work.load(Relaxed) as f64
    }

    pub(super) fn release(&self, words: usize) {
        self.words.fetch_sub(words, Relaxed);
    }

    /// Both totals only grow within a join, so whether it fits does not depend on the threads.
    fn charge(&self, work: usize, words: usize) -> Result<(), Stop> {
        let work = self.work.fetch_add(work, Relaxed) + work;
        let words = self.words.fetch_add(words, Relaxed) + words;
        self.budget.observer.check()?;
        // A word has 8 bytes, and may be held twice while the parts of a table are gathered.
        let fits = work as f64 <= self.budget.work && words <= self.budget.bytes / 16;
        fits.then_some(()).ok_or(Stop::OverBudget)
    }
}

/// A vertex of the scope, or last of all the vertex that is summed over.
struct Level {
    /// The classes in its list, with their sizes and the places of their colours in a [`Reader`].
    classes: Vec<Class>,
    /// The earlier levels that it has an edge to.
    neighbours: Vec<usize>,
    /// The inputs that depend on it.
    inputs: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Class {
    index: usize,
    size: usize,
    offset: usize,
}

/// How one input sees the pattern so far. It ranks only the colours of its own vertices.
#[derive(Clone)]
struct Reader {
    /// The nodes on the way down, and whether each step met a new colour.
    path: Vec<(usize, bool)>,
    ranks: Vec<u8>,
    met: Vec<u8>,
}

impl Reader {
    #[inline]
    fn peek(&self, trie: &Trie, class: Class, rank: u8) -> Option<usize> {
        let own = self.ranks[class.offset + rank as usize].min(self.met[class.index]);
        trie.child(self.path.last()?.0, label(class.index, own))
    }

    #[inline]
    fn enter(&mut self, trie: &Trie, class: Class, rank: u8) -> bool {
        let Some(node) = self.peek(trie, class, rank) else { return false };
        let (own, met) =
            (&mut self.ranks[class.offset + rank as usize], &mut self.met[class.index]);
        let is_new = *own == UNMET;
        (*own, *met) = ((*own).min(*met), *met + u8::from(is_new));
        self.path.push((node, is_new));
        true
    }

    #[inline]
    fn leave(&mut self, class: Class, rank: u8) {
        if let Some((_, true)) = self.path.pop() {
            self.ranks[class.offset + rank as usize] = UNMET;
            self.met[class.index] -= 1;
        }
    }
}

/// A pattern on the first levels, and what has been written below it.
#[derive(Clone)]
struct Cursor {
    labels: [Label; MAX_WIDTH + 1],
    /// The colours of each class that the pattern uses.
    used: Vec<u8>,
    readers: Vec<Reader>,
    output: Trie,
    /// The children of the branches that are not finished.
    children: Vec<(Label, usize)>,
    sum: Vec<u64>,
    products: [Vec<u64>; 2],
    /// The work that the meter has not heard of, and the words that it has.
    work: usize,
    charged: usize,
}

pub(super) struct Join<'a> {
    levels: Vec<Level>,
    inputs: Vec<&'a Trie>,
    start: Cursor,
    patterns: f64,
    meter: &'a Meter<'a>,
}

impl<'a> Join<'a> {
    /// Takes the input tables with their scopes, which all end in the vertex of the step.
    pub(super) fn new(
        problem: &Problem,
        classes: &Classes,
        step: &Step,
        tables: impl Iterator<Item = (&'a [u32], &'a Trie)>,
        meter: &'a Meter<'a>,
    ) -> Self {
        let (scopes, inputs): (Vec<_>, Vec<_>) = tables.unzip();
        let bag: Vec<usize> = step.scope.iter().map(|&u| u as usize).chain([step.vertex]).collect();
        let mut places = 0;
        let class = |index| {
            let (size, offset) = (classes.members(index).len(), places);
            places += size.min(bag.len());
            Class { index, size, offset }
        };
        let all: Vec<Class> = (0..classes.count()).map(class).collect();
        let level = |(at, &v): (usize, &usize)| Level {
            classes: classes.within(problem.list(v)).into_iter().map(|index| all[index]).collect(),
            neighbours: (0..at).filter(|&earlier| problem.are_adjacent(v, bag[earlier])).collect(),
            inputs: (0..scopes.len())
                .filter(|&input| scopes[input].contains(&(v as u32)))
                .collect(),
        };
        let reader = |trie: &&Trie| Reader {
            path: trie.root().map(|root| (root, false)).into_iter().collect(),
            ranks: vec![UNMET; places],
            met: vec![0; all.len()],
        };
        let (output, children, sum, products, work, charged) = Default::default();
        let (labels, used, readers) =
            ([0; MAX_WIDTH + 1], vec![0; all.len()], inputs.iter().map(reader).collect());
        let start =
            Cursor { labels, used, readers, output, children, sum, products, work, charged };
        Self {
            levels: bag.iter().enumerate().map(level).collect(),
            inputs,
            start,
            patterns: step.patterns,
            meter,
        }
    }

    pub(super) fn run(&self) -> Result<Trie, Stop> {
        self.fork(0, self.start.clone(), self.patterns)
    }

    /// The trie below a cursor that has written nothing, on as many threads as its size is worth.
    fn fork(&self, at: usize, mut cursor: Cursor, patterns: f64) -> Result<Trie, Stop> {
        if patterns < TASK.max(self.patterns / 256.0) || at + 2 >= self.levels.len() {
            self.descend(at, &mut cursor)?;
        } else {
            let mut branches = Vec::new();
            self.for_each_branch(at, &mut cursor, |cursor| {
                branches.push(Cursor { work: 0, ..cursor.clone() });
                Ok(())
            })?;
            let share = patterns / branches.len() as f64;
            let build = |branch: Cursor| Ok((branch.labels[at], self.fork(at + 1, branch, share)?));
            for (label, trie) in
                branches.into_par_iter().map(build).collect::<Result<Vec<_>, Stop>>()?
            {
                cursor.children.extend(cursor.output.append(&trie).map(|root| (label, root)));
            }
            cursor.charged = cursor.output.words();
            cursor.output.push_branch(&cursor.children);
        }
        self.report(&mut cursor)?;
        Ok(cursor.output)
    }

    fn report(&self, cursor: &mut Cursor) -> Result<(), Stop> {
        let words = cursor.output.words();
        self.meter.charge(
            std::mem::take(&mut cursor.work),
            words - std::mem::replace(&mut cursor.charged, words),
        )
    }

    /// Writes the trie below the cursor, and returns its root unless it is all zero.
    fn descend(&self, at: usize, cursor: &mut Cursor) -> Result<Option<usize>, Stop> {
        if cursor.work > STRETCH {
            self.report(cursor)?;
        }
        if at + 1 == self.levels.len() {
            return Ok(self.sum(&self.levels[at], cursor));
        }
        let first = cursor.children.len();
        self.for_each_branch(at, cursor, |cursor| {
            if let Some(child) = self.descend(at + 1, cursor)? {
                cursor.children.push((cursor.labels[at], child));
            }
            Ok(())
        })?;
        let branch = cursor.output.push_branch(&cursor.children[first..]);
        cursor.children.truncate(first);
        Ok(branch)
    }

    /// Extends the pattern by each label that the edges and all inputs allow.
    #[inline]
    fn for_each_branch(
        &self,
        at: usize,
        cursor: &mut Cursor,
        mut visit: impl FnMut(&mut Cursor) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let level = &self.levels[at];
        for &class in &level.classes {
            let used = cursor.used[class.index];
            for rank in level.ranks(class, cursor) {
                cursor.work += 1 + level.inputs.len();
                let enters =
                    |&&input: &&usize| cursor.readers[input].enter(self.inputs[input], class, rank);
                let entered = level.inputs.iter().take_while(enters).count();
                if entered == level.inputs.len() {
                    (cursor.labels[at], cursor.used[class.index]) =
                        (label(class.index, rank), used.max(rank + 1));
                    visit(cursor)?;
                }
                level.inputs[..entered]
                    .iter()
                    .for_each(|&input| cursor.readers[input].leave(class, rank));
            }
            cursor.used[class.index] = used;
        }
        Ok(())
    }

    /// Writes the sum, over the colours of the last vertex, of the product of the inputs.
    #[inline]
    fn sum(&self, level: &Level, cursor: &mut Cursor) -> Option<usize> {
        cursor.sum.clear();
        for &class in &level.classes {
            let used = cursor.used[class.index];
            'colors: for rank in level.ranks(class, cursor) {
                // A new label stands for every colour of its class that the scope does not use.
                let colors = [if rank == used { (class.size - used as usize) as u64 } else { 1 }];
                let value = |input: usize| {
                    Some(self.inputs[input].contents(cursor.readers[input].peek(
                        self.inputs[input],
                        class,
                        rank,
                    )?))
                };
                let [product, spare] = &mut cursor.products;
                cursor.work += 1;
                for input in 1..self.inputs.len() {
                    let Some(value) = value(input) else { continue 'colors };
                    let so_far = if input == 1 { &colors } else { &product[..] };
                    cursor.work += 1 + value.len() * so_far.len() / 16;
                    spare.clear();
                    add_product(spare, value, so_far);
                    std::mem::swap(product, spare);
                }
                let rest = if self.inputs.len() > 1 { &product[..] } else { &colors };
                if let Some(first) = if self.inputs.is_empty() { Some(&[1][..]) } else { value(0) }
                {
                    cursor.work += first.len() * rest.len() / 16;
                    add_product(&mut cursor.sum, first, rest);
                }
            }
        }
        cursor.output.push_leaf(&cursor.sum)
    }
}

impl Level {
    /// The colours of a class in the pattern that no neighbour has, and one new colour if there is one.
    #[inline]
    fn ranks(&self, class: Class, cursor: &Cursor) -> impl Iterator<Item = u8> + use<> {
        let bit = |rank: Label| 1_u64.unbounded_shl(rank);
        let rank_of = |&at: &usize| cursor.labels[at].wrapping_sub(label(class.index, 0));
        let taken = self.neighbours.iter().map(rank_of).fold(0, |taken, rank| taken | bit(rank));
        let ranks = class.size.min(cursor.used[class.index] as usize + 1);
        let mut free = bit(ranks as Label).wrapping_sub(1) & !taken;
        std::iter::from_fn(move || {
            let rank = (free != 0).then(|| free.trailing_zeros() as u8)?;
            free &= free - 1;
            Some(rank)
        })
    }
}
