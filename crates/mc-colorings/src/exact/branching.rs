//! Counting by branching, for small graphs whose colours are so tight that most choices force others.
//!
//! Tables must carry every pattern that is proper so far. Branching sees dead ends at once, and what is
//! left after each choice soon falls into components, whose counts multiply and recur.

use fearless_simd::{Level, dispatch};

use super::budget::{Budget, Stop};
use crate::Problem;

/// A set of vertices.
type Set = u128;
/// For each colour, the vertices that may still take it.
type Open<const K: usize> = [Set; K];

/// The work of a choice, in visits to an entry of a table.
const CHOICE: f64 = 10.0;

/// The count, unless the problem is too large, or the work so far shows that it will pass the budget.
pub(super) fn count(problem: &Problem, budget: Budget) -> Result<u128, Stop> {
    match problem.colors() {
        _ if problem.vertices() > Set::BITS as usize || problem.slack(1) > 0 => {
            Err(Stop::OverBudget)
        }
        ..=3 => count_with::<3>(problem, budget),
        4 => count_with::<4>(problem, budget),
        5..=8 => count_with::<8>(problem, budget),
        _ => Err(Stop::OverBudget),
    }
}

fn count_with<const K: usize>(problem: &Problem, budget: Budget) -> Result<u128, Stop> {
    let n = problem.vertices();
    let memory =
        vec![([0; K], 0); ((budget.work / 1e3) as usize).clamp(16, 1 << 15).next_power_of_two()];
    let set =
        |vertices: &mut dyn Iterator<Item = usize>| vertices.fold(0, |set: Set, v| set | 1 << v);
    let neighbours =
        std::array::from_fn(|v| if v < n { set(&mut problem.neighbours(v)) } else { 0 });
    let open = std::array::from_fn(|color| {
        set(&mut (0..n).filter(|&v| problem.list(v).contains(color as u32)))
    });
    let mut counter =
        Counter { neighbours, memory, level: Level::new(), budget, choices: 0, progress: 0.0 };
    counter.count(set(&mut (0..n)), open, 1.0)
}

struct Counter<'a, const K: usize> {
    neighbours: [Set; Set::BITS as usize],
    /// Components that were met lately, each with its sorted open sets and its count.
    memory: Vec<(Open<K>, u128)>,
    level: Level,
    budget: Budget<'a>,
    choices: u64,
    /// The share of the search that is done, if all branches of a choice are taken to be equal.
    progress: f64,
}

fn members(mut set: Set) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(first)
    })
}

impl<const K: usize> Counter<'_, K> {
    /// The colourings of some vertices, which make up a `share` of the search.
    fn count(&mut self, vertices: Set, open: Open<K>, share: f64) -> Result<u128, Stop> {
        self.choices += 1;
        if self.choices.is_multiple_of(1024) {
            self.budget.observer.check()?;
            if CHOICE * self.choices as f64
                > self.budget.work * (0.03 + 3.0 * self.progress).min(1.0)
            {
                return Err(Stop::OverBudget);
            }
        }
        // Only the wider instruction sets can count bits in one step.
        dispatch!(self.level, _ => self.split(vertices, open, share))
    }

    #[inline(always)]
    fn split(&mut self, vertices: Set, mut open: Open<K>, share: f64) -> Result<u128, Stop> {
        let mut left = self.propagate(vertices, &mut open);
        let (mut product, mut share) = (u128::from(left.is_some()), share);
        while let Some(rest @ 1..) = left.filter(|_| product > 0) {
            let (mut component, mut fresh) = (0, rest & rest.wrapping_neg());
            while fresh != 0 {
                component |= fresh;
                fresh = members(fresh).fold(0, |reached, v| reached | self.neighbours[v])
                    & rest
                    & !component;
            }
            left = Some(rest & !component);
            let [choices, shared] = open.iter().fold([0, 0], |[choices, shared], set| {
                [
                    choices + (set & component).count_ones(),
                    shared + u32::from(set & component == component),
                ]
            });
            let factor = match component.count_ones() {
                1 => choices.into(),
                2 => {
                    let first = open
                        .iter()
                        .filter(|&set| set & component & component.wrapping_neg() != 0)
                        .count() as u32;
                    (first * (choices - first) - shared).into()
                }
                size if 2 * size > vertices.count_ones() => {
                    self.recall(component, &open, &mut share)?
                }
                _ => self.recall(component, &open, &mut 0.0)?,
            };
            product = product.checked_mul(factor).ok_or(Stop::OverBudget)?;
        }
        self.progress += share;
        Ok(product)
    }

    /// The count of a component. Its share is taken if that needs a search.
    #[inline(always)]
    fn recall(&mut self, component: Set, open: &Open<K>, share: &mut f64) -> Result<u128, Stop> {
        let mut open = open.map(|set| set & component);
        open.sort_unstable();
        let mix = |hash: u64, set: &Set| {
            (hash.rotate_left(29) ^ *set as u64 ^ ((set >> 64) as u64).rotate_left(17))
                .wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let place = (open.iter().fold(0, mix) >> 40) as usize & (self.memory.len() - 1);
        if self.memory[place].0 != open {
            self.memory[place] = (open, self.branch(component, &open, std::mem::take(share))?);
        }
        Ok(self.memory[place].1)
    }

    /// The vertices with at least one, two and three colours.
    #[inline(always)]
    fn tally(&self, open: &Open<K>) -> [Set; 3] {
        open.iter()
            .fold([0; 3], |[one, two, three], set| [one | set, two | one & set, three | two & set])
    }

    /// Colours the vertices that have one colour, and returns the others unless some has none.
    #[inline(always)]
    fn propagate(&self, mut vertices: Set, open: &mut Open<K>) -> Option<Set> {
        loop {
            let [one, two, _] = self.tally(open);
            let forced = vertices & !two;
            if forced & !one != 0 {
                return None;
            } else if forced == 0 {
                return Some(vertices);
            }
            for set in open.iter_mut() {
                let banned =
                    members(forced & *set).fold(0, |banned, v| banned | self.neighbours[v]);
                if banned & forced & *set != 0 {
                    return None;
                }
                *set &= !banned;
            }
            vertices &= !forced;
        }
    }

    /// Branches on a vertex with many neighbours, best of all neighbours that have only two colours.
    #[inline(always)]
    fn branch(&mut self, component: Set, open: &Open<K>, share: f64) -> Result<u128, Stop> {
        let tight = component & !self.tally(open)[2];
        let reach = |&v: &usize| {
            2 * (self.neighbours[v] & component).count_ones()
                + ((self.neighbours[v] | 1 << v) & tight).count_ones()
        };
        let vertex: Set = 1 << members(component).max_by_key(reach).unwrap_or(0);
        // Colours that are open to the same vertices give equal counts.
        let mut copies = [0_u8; K];
        for color in (0..K).filter(|&color| open[color] & vertex != 0) {
            copies[(0..color).find(|&other| open[other] == open[color]).unwrap_or(color)] += 1;
        }
        let (branches, mut sum) = (copies.iter().filter(|&&copies| copies > 0).count(), 0_u128);
        for color in (0..K).filter(|&color| copies[color] > 0) {
            let mut chosen = open.map(|set| set & !vertex);
            chosen[color] |= vertex;
            let count = self.count(component, chosen, share / branches as f64)?;
            sum = count
                .checked_mul(copies[color].into())
                .and_then(|count| count.checked_add(sum))
                .ok_or(Stop::OverBudget)?;
        }
        Ok(sum)
    }
}
