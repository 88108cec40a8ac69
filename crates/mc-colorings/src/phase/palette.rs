//! The colours as one phase sees them, and sums over their renamings.

use std::collections::HashMap;
use std::hash::Hash;

use mc_core::Stream;
use mc_core::logarithms::{ln_sum, pick_by_ln};

use crate::Problem;

/// The most entries in the table of a sum over renamings.
const MAX_STATES: f64 = 16_384.0;

/// Colours of one *kind* lie in the same lists, so a colouring stays one if they are permuted. Colours
/// of one *class* are also alike in the phase. A *renaming* gives each colour a class of its kind, and
/// keeps the sizes of the classes.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Palette {
    pub(super) kind_of: Vec<usize>,
    pub(super) class_of: Vec<usize>,
    /// The size of each class, and its first colour.
    pub(super) sizes: Vec<usize>,
    pub(super) firsts: Vec<usize>,
}

/// Numbers the distinct keys in the order in which they occur.
fn numbered<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut numbers = HashMap::new();
    keys.map(|key| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    })
    .collect()
}

impl Palette {
    /// The palette with one class for each kind.
    pub(super) fn new(problem: &Problem) -> Self {
        let mut kind_of = vec![0; problem.colors() as usize];
        let mut seen = std::collections::HashSet::new();
        for list in (0..problem.vertices()).map(|v| problem.list(v)) {
            let is_discrete = kind_of.last().is_none_or(|last| last + 1 == kind_of.len());
            if !is_discrete && seen.insert(list) {
                let keys = (0..).zip(&kind_of).map(|(color, &kind)| (kind, list.contains(color)));
                kind_of = numbered(keys);
            }
        }
        Self::with_classes(kind_of.clone(), kind_of)
    }

    fn with_classes(kind_of: Vec<usize>, class_of: Vec<usize>) -> Self {
        let (mut sizes, mut firsts) = (Vec::new(), Vec::new());
        for (color, &class) in class_of.iter().enumerate() {
            if class == sizes.len() {
                sizes.push(0);
                firsts.push(color);
            }
            sizes[class] += 1;
        }
        Self { kind_of, class_of, sizes, firsts }
    }

    /// The palette whose classes are the colours of one kind and one label.
    pub(super) fn labelled(&self, label: impl Fn(usize) -> usize) -> Self {
        let keys = self.kind_of.iter().enumerate().map(|(color, &kind)| (kind, label(color)));
        Self::with_classes(self.kind_of.clone(), numbered(keys))
    }

    /// Whether the renamings are too many to sum over.
    pub(super) fn is_intricate(&self) -> bool {
        let states =
            |kind: &Kind| kind.sizes.iter().map(|&size| size as f64 + 1.0).product::<f64>();
        self.kinds().iter().any(|kind| kind.sizes.len() > 2 && states(kind) > MAX_STATES)
    }

    /// Gives up all renamings if they are too many to sum over.
    pub(super) fn freeze_if_intricate(&mut self) {
        if self.is_intricate() {
            self.kind_of.clone_from(&self.class_of);
        }
    }

    pub(super) fn classes(&self) -> usize {
        self.sizes.len()
    }

    pub(super) fn kind_of_class(&self, class: usize) -> usize {
        self.kind_of[self.firsts[class]]
    }

    fn kinds(&self) -> Vec<Kind> {
        let mut kinds = vec![Kind::default(); self.kind_of.iter().max().map_or(0, |last| last + 1)];
        for (color, &kind) in self.kind_of.iter().enumerate() {
            kinds[kind].colors.push(color);
        }
        for (class, &size) in self.sizes.iter().enumerate() {
            let kind = &mut kinds[self.kind_of_class(class)];
            kind.classes.push(class);
            kind.sizes.push(size);
        }
        kinds
    }

    /// The logarithm of the number of renamings.
    pub(super) fn ln_renamings(&self) -> f64 {
        let ln_factorial = |n: usize| statrs::function::factorial::ln_factorial(n as u64);
        self.kinds().iter().map(|kind| ln_factorial(kind.colors.len())).sum::<f64>()
            - self.sizes.iter().map(|&size| ln_factorial(size)).sum::<f64>()
    }

    /// ln Σ exp(score) over the renamings. `scores` has a row for each colour and a column for each
    /// class, and a renaming scores the entries that it picks. This is a permanent.
    pub(super) fn ln_permanent(&self, scores: &[f64]) -> f64 {
        // Plain products are far quicker than logarithms, unless they leave the range of a float.
        const LEAST_PRODUCT: f64 = 1e-250;
        let (mut factors, mut ln_scale) = (Vec::with_capacity(scores.len()), 0.0);
        for row in scores.chunks(self.classes()) {
            let top = top(row);
            factors.extend(row.iter().map(|score| (score - top).exp()));
            ln_scale += top;
        }
        let kinds = self.kinds();
        let of_kind = |kind: &Kind| {
            let add = |sum: f64, before: f64, factor: f64| sum + before * factor;
            kind.table(&factors, self.classes(), [0.0, 1.0], add).pop().unwrap_or(1.0)
        };
        match kinds.iter().map(of_kind).product::<f64>() {
            product @ LEAST_PRODUCT..f64::INFINITY => ln_scale + product.ln(),
            _ => kinds.iter().filter_map(|kind| kind.ln_table(scores, self.classes()).pop()).sum(),
        }
    }

    /// An upper bound on the score of a renaming: each class takes the colours that suit it best. It is
    /// left rougher once it is below `floor`.
    pub(super) fn score_bound(&self, scores: &[f64], floor: f64) -> f64 {
        let rows = || scores.chunks(self.classes());
        let (mut bound, mut losses) = (rows().map(top).sum::<f64>(), Vec::new());
        for (class, &size) in self.sizes.iter().enumerate() {
            if bound < floor {
                break;
            }
            losses.clear();
            losses.extend(rows().map(|row| top(row) - row[class]));
            losses.select_nth_unstable_by(size - 1, f64::total_cmp);
            bound -= losses[..size].iter().sum::<f64>();
        }
        bound
    }

    /// The score of one renaming.
    pub(super) fn score(&self, scores: &[f64], renaming: &[usize]) -> f64 {
        scores.chunks(self.classes()).zip(renaming).map(|(row, &class)| row[class]).sum()
    }

    /// A renaming in proportion to exp(score).
    pub(super) fn rename(&self, scores: &[f64], rng: &mut Stream) -> Vec<usize> {
        let mut renaming = self.class_of.clone();
        for kind in self.kinds() {
            let table = kind.ln_table(scores, self.classes());
            let mut state = table.len() - 1;
            for &color in kind.colors.iter().rev() {
                let ways: Vec<_> = kind.last_steps(state).collect();
                let ln_weights: Vec<f64> = ways
                    .iter()
                    .map(|&(before, class)| table[before] + scores[color * self.classes() + class])
                    .collect();
                (state, renaming[color]) = ways[pick_by_ln(&ln_weights, rng).unwrap_or(0)];
            }
        }
        renaming
    }
}

/// A state says how many of the first colours went to each class, as a number in mixed radix.
#[derive(Clone, Default)]
struct Kind {
    colors: Vec<usize>,
    classes: Vec<usize>,
    sizes: Vec<usize>,
}

impl Kind {
    /// The digit of each class in a state, and its place value.
    fn digits(&self, state: usize) -> impl Iterator<Item = (usize, usize)> {
        self.sizes.iter().scan(1, move |next, size| {
            let place = std::mem::replace(next, *next * (size + 1));
            Some((state / place % (size + 1), place))
        })
    }

    /// The states that lead to this one, each with the class of the colour that is added.
    fn last_steps(&self, state: usize) -> impl Iterator<Item = (usize, usize)> {
        let steps = self.digits(state).zip(&self.classes).filter(|((digit, _), _)| *digit > 0);
        steps.map(move |((_, place), &class)| (state - place, class))
    }

    /// ln Σ exp(score) over the ways to reach each state.
    fn ln_table(&self, scores: &[f64], columns: usize) -> Vec<f64> {
        let add = |sum: f64, before: f64, score: f64| ln_sum(&[sum, before + score]);
        self.table(scores, columns, [f64::NEG_INFINITY, 0.0], add)
    }

    /// Σ Π entry over the ways to reach each state, where `add(a, b, c)` stands for a + b c.
    fn table(
        &self,
        entries: &[f64],
        columns: usize,
        [zero, one]: [f64; 2],
        add: impl Fn(f64, f64, f64) -> f64,
    ) -> Vec<f64> {
        let mut table = vec![one; self.sizes.iter().map(|size| size + 1).product()];
        let places: Vec<usize> = self.digits(0).map(|(_, place)| place).collect();
        let (mut digits, mut placed) = (vec![0; places.len()], 0);
        for state in 1..table.len() {
            // Counting up is far quicker than dividing each state into its digits.
            for (digit, &size) in digits.iter_mut().zip(&self.sizes) {
                if *digit < size {
                    (*digit, placed) = (*digit + 1, placed + 1);
                    break;
                }
                placed -= std::mem::take(digit);
            }
            let row = &entries[self.colors[placed - 1] * columns..];
            let steps = digits.iter().zip(&places).zip(&self.classes);
            let terms = steps.filter(|((digit, _), _)| **digit > 0);
            table[state] = terms
                .fold(zero, |sum, ((_, place), &class)| add(sum, table[state - place], row[class]));
        }
        table
    }
}

fn top(row: &[f64]) -> f64 {
    row.iter().copied().fold(f64::MIN, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_permanent_sums_over_every_renaming() {
        // Colour 3 is of its own kind, and one of the other three is singled out.
        let problem = Problem::from_edges(1, [], 4).unwrap().with_list(0, 0..3).unwrap();
        let palette = Palette::new(&problem).labelled(|color| usize::from(color == 0));
        let all = [[0, 1, 1, 2], [1, 0, 1, 2], [1, 1, 0, 2]];
        // At the second scale, plain products underflow.
        for scale in [1, 1000] {
            let scores: Vec<f64> = (0..12).map(|at| f64::from(at * at % 7 * scale)).collect();
            let each = all.map(|renaming| palette.score(&scores, &renaming));
            assert!((palette.ln_permanent(&scores) - ln_sum(&each)).abs() < 1e-9);
            assert!(palette.score_bound(&scores, f64::NEG_INFINITY) >= top(&each));
        }
        assert!((palette.ln_renamings() - 3_f64.ln()).abs() < 1e-12);
    }
}
