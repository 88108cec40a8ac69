//! Maximal couplings: draws from two laws that differ only as often as their total variation.

use std::collections::HashMap;
use std::hash::Hash;

use mc_core::Enumerable;
use mc_core::distance::{LawError, expect_laws};
use rand::{Rng, RngExt};

use crate::Coupling;

/// An index from each of two laws, equal with the greatest possible probability.
pub fn maximal_pair<R: Rng + ?Sized>(
    p: &[f64],
    q: &[f64],
    rng: &mut R,
) -> Result<(usize, usize), LawError> {
    expect_laws(p, q).map(|()| pair(p, q, rng))
}

fn pair<R: Rng + ?Sized>(p: &[f64], q: &[f64], rng: &mut R) -> (usize, usize) {
    let x = draw(p.len(), |i| p[i], rng).unwrap_or(0);
    if rng.random::<f64>() * p[x] < q[x] {
        return (x, x);
    }
    (x, draw(p.len(), |i| q[i] - p[i], rng).unwrap_or(x))
}

/// An index in proportion to its weight, among those where that is positive.
fn draw<R: Rng + ?Sized>(
    count: usize,
    weight: impl Fn(usize) -> f64,
    rng: &mut R,
) -> Option<usize> {
    let positive = || (0..count).filter(|&i| weight(i) > 0.0);
    let mut left = rng.random::<f64>() * positive().map(&weight).sum::<f64>();
    let passes = |&i: &usize| {
        left -= weight(i);
        left < 0.0
    };
    positive().find(passes).or_else(|| positive().next_back())
}

/// A maximal coupling of any two laws, from a sampler for each and `ln_ratio(x)` = ln q(x) − ln p(x).
///
/// This is Thorisson's method. It takes two draws on average, and the densities must be normalised.
/// Returns `None` if a hundred million draws from q find no excess over p, as when they are not.
pub fn maximal_by_rejection<S: Clone, R: Rng + ?Sized>(
    draw_p: impl Fn(&mut R) -> S,
    draw_q: impl Fn(&mut R) -> S,
    ln_ratio: impl Fn(&S) -> f64,
    rng: &mut R,
) -> Option<(S, S)> {
    let x = draw_p(rng);
    if rng.random::<f64>().ln() < ln_ratio(&x) {
        return Some((x.clone(), x));
    }
    let excess = |_| Some(draw_q(rng)).filter(|y| rng.random::<f64>().ln() >= -ln_ratio(y));
    Some((x, (0..100_000_000).find_map(excess)?))
}

/// The coupling that makes the copies as likely to meet in the next step as they can be.
///
/// It is greedy, and need not meet soonest: copies with no next state in common move independently.
#[derive(Clone, Copy, Debug)]
pub struct Maximal<K>(pub K);

impl<K: Enumerable<State: Clone + Eq + Hash>> Coupling for Maximal<K> {
    type Kernel = K;

    fn kernel(&self) -> &K {
        &self.0
    }

    fn step<R: Rng + ?Sized>(&self, x: &mut K::State, y: &mut K::State, rng: &mut R) {
        let lists = [self.0.transitions(x), self.0.transitions(y)];
        let (mut states, mut places, mut laws) =
            (Vec::new(), HashMap::new(), [Vec::new(), Vec::new()]);
        for (side, list) in lists.iter().enumerate() {
            for (state, probability) in list {
                let place = *places.entry(state).or_insert_with(|| {
                    laws.iter_mut().for_each(|law| law.push(0.0));
                    states.push(state);
                    states.len() - 1
                });
                laws[side][place] += probability;
            }
        }
        if !states.is_empty() {
            let (i, j) = pair(&laws[0], &laws[1], rng);
            (*x, *y) = (states[i].clone(), states[j].clone());
        }
    }
}
