//! Communicating classes and their periods.

use super::sparse::Sparse;

/// A largest set of states that can all reach each other.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Class {
    /// Its states, in increasing order.
    pub states: Vec<usize>,
    /// Whether no step leaves it. The states of other classes are transient.
    pub is_closed: bool,
    /// The greatest common divisor of the lengths of its cycles, or 0 if it has none.
    pub period: usize,
}

impl Class {
    /// Writes a mass for each of its states into a law on all states.
    pub fn spread(&self, masses: &[f64], law: &mut [f64]) {
        self.states.iter().zip(masses).for_each(|(&i, &mass)| law[i] = mass);
    }
}

pub(super) fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

pub(super) fn classes(matrix: &Sparse) -> Vec<Class> {
    let (root, depth) = search(matrix);
    let mut place = vec![usize::MAX; matrix.size()];
    let mut classes: Vec<Class> = Vec::new();
    for i in 0..matrix.size() {
        if place[root[i]] == usize::MAX {
            place[root[i]] = classes.len();
            classes.push(Class { states: Vec::new(), is_closed: true, period: 0 });
        }
        let class = &mut classes[place[root[i]]];
        class.states.push(i);
        for (j, _) in matrix.row(i) {
            if root[j] != root[i] {
                class.is_closed = false;
            } else if class.period != 1 {
                // A class is a subtree of the search, so depths are lengths of paths within it.
                class.period = gcd(class.period, (depth[i] + 1).abs_diff(depth[j]));
            }
        }
    }
    classes
}

/// Tarjan's search, without recursion. Returns the root of each state's class, and its depth.
fn search(matrix: &Sparse) -> (Vec<usize>, Vec<usize>) {
    const UNSEEN: usize = 0;
    const DONE: usize = usize::MAX;
    let n = matrix.size();
    let (mut number, mut root, mut depth) = (vec![UNSEEN; n], vec![0; n], vec![0; n]);
    let (mut open, mut path, mut count) = (Vec::new(), Vec::new(), 0);
    for start in 0..n {
        let mut next = (number[start] == UNSEEN).then_some(start);
        loop {
            if let Some(i) = next {
                count += 1;
                (number[i], depth[i]) = (count, path.len());
                open.push(i);
                path.push((i, count, matrix.slices(i).0.iter()));
            }
            let Some((i, low, targets)) = path.last_mut() else { break };
            next = targets.map(|&j| j as usize).find(|&j| {
                if number[j] != UNSEEN {
                    *low = number[j].min(*low);
                }
                number[j] == UNSEEN
            });
            if next.is_none() {
                let (i, low) = (*i, *low);
                path.pop();
                if low == number[i] {
                    let first = open.iter().rposition(|&j| j == i).unwrap_or(0);
                    open.drain(first..).for_each(|j| (number[j], root[j]) = (DONE, i));
                } else if let Some((_, parent_low, _)) = path.last_mut() {
                    *parent_low = low.min(*parent_low);
                }
            }
        }
    }
    (root, depth)
}
