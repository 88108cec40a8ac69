//! Facets from generators, by the double description method (Motzkin et al.), in extended precision.

use mc_core::{Cancelled, Observer};
use rayon::prelude::*;

use crate::algebra::dense::dot;
use crate::{BodyError, Number};

/// Past so many facets at any stage, or so many multiplications, generators are the better description.
const MAX_FACETS: usize = 2500;
const MAX_WORK: usize = 10_000_000;

/// A linear form on the lifted generators.
type Form = Vec<Number>;

fn value(form: &Form, generator: &[Number]) -> Number {
    let terms = form.iter().zip(generator).filter(|(a, b)| a.to_f64() != 0.0 && b.to_f64() != 0.0);
    terms.fold(Number::ZERO, |sum, (&a, &b)| sum + a * b)
}

/// The sign, unless rounding has left none.
fn sign(value: Number) -> Option<f64> {
    if value.is_zero() { Some(0.0) } else { (!value.is_blurred()).then(|| value.to_f64().signum()) }
}

fn combination(p: Number, a: &Form, q: Number, b: &Form) -> Form {
    let cleaned = |sum: Number| if sum.is_zero() { Number::ZERO } else { sum };
    a.iter().zip(b).map(|(&a, &b)| cleaned(p * a + q * b)).collect()
}

/// Takes from some forms the one that is largest on a generator, scaled to be 1 there, and makes the
/// rest vanish on it. The inner `None` means that all did already.
fn pivot(forms: &mut Vec<Form>, generator: &[Number]) -> Option<Option<Form>> {
    let mut values: Vec<Number> = forms.iter().map(|form| value(form, generator)).collect();
    let size = |i: &usize| if values[*i].is_zero() { 0.0 } else { values[*i].to_f64().abs() };
    let Some(best) =
        (0..forms.len()).filter(|i| size(i) > 0.0).max_by(|i, j| size(i).total_cmp(&size(j)))
    else {
        return Some(None);
    };
    sign(values[best])?;
    let inverse = values.swap_remove(best).recip();
    let unit: Form = forms.swap_remove(best).into_iter().map(|entry| entry * inverse).collect();
    for (form, value) in forms.iter_mut().zip(values).filter(|(_, value)| !value.is_zero()) {
        *form = combination(Number::ONE, form, -value, &unit);
    }
    Some(Some(unit))
}

/// The forms that vanish on all generators, and a basis of generators with its dual basis.
pub(super) struct Dual {
    vanishing: Vec<Form>,
    basis: Vec<(usize, Form)>,
}

struct Facet {
    form: Form,
    /// The form in `f64`, and then minus a bound on the error of each entry.
    rough: Vec<f64>,
    /// Which of the generators that were taken in lie on it, as bits.
    touches: Vec<u64>,
}

impl Facet {
    fn new(form: Form, touches: Vec<u64>) -> Self {
        let doubts = form.iter().map(|c| -1e-12 * c.to_f64().abs() - c.uncertainty());
        Self { rough: form.iter().map(|c| c.to_f64()).chain(doubts).collect(), form, touches }
    }

    /// Whether `f64` shows that it is positive on a generator that is [`roughened`].
    fn clears(&self, generator: &[f64]) -> bool {
        dot(&self.rough, generator) > 0.0
    }
}

fn roughened(generator: &[Number]) -> Vec<f64> {
    let entries = generator.iter().map(|x| x.to_f64());
    entries.clone().chain(entries.map(f64::abs)).collect()
}

/// The cone of the generators that were taken in so far.
struct Cone {
    facets: Vec<Facet>,
    rank: usize,
    taken: usize,
    work_left: usize,
}

impl Cone {
    fn contains(&self, generator: &[Number]) -> bool {
        let rough = roughened(generator);
        self.facets.iter().all(|facet| facet.clears(&rough))
    }

    /// Takes in a generator, or gives up and stays the cone that it was.
    fn extend(&mut self, generator: &[Number]) -> Option<()> {
        let (Self { facets, rank, taken, work_left }, rough) = (self, roughened(generator));
        let mut spend = |work: usize| work_left.checked_sub(work).map(|left| *work_left = left);
        let mut signs = vec![1.0; facets.len()];
        for (own, facet) in signs.iter_mut().zip(&*facets).filter(|pair| !pair.1.clears(&rough)) {
            spend(generator.len())?;
            *own = sign(value(&facet.form, generator))?;
        }
        let side =
            |wanted: f64| (0..signs.len()).filter(|&i| signs[i] == wanted).collect::<Vec<_>>();
        let (kept, cut, mut fresh) = (side(1.0), side(-1.0), Vec::new());
        if cut.is_empty() {
            return Some(());
        }
        let (word, bit) = (*taken / 64, 1 << (*taken % 64));
        facets.iter_mut().for_each(|facet| facet.touches.resize(word + 1, 0));
        spend(cut.len() * kept.len() * (word + 1) / 16)?;
        for i in cut {
            // Only these can share a ridge with the facet, or hold one of its ridges.
            let shared =
                |j: usize| facets[i].touches.iter().zip(&facets[j].touches).map(|(a, b)| a & b);
            let is_near = |&j: &usize| {
                j != i && shared(j).map(u64::count_ones).sum::<u32>() as usize + 2 >= *rank
            };
            let near: Vec<usize> = (0..facets.len()).filter(is_near).collect();
            let below = value(&facets[i].form, generator);
            for &j in near.iter().filter(|&&j| signs[j] > 0.0) {
                // Two facets meet in a ridge if no third holds all that they share.
                let mut touches: Vec<u64> = shared(j).collect();
                let holds = |&k: &usize| {
                    k != j && touches.iter().zip(&facets[k].touches).all(|(a, b)| a & !b == 0)
                };
                spend(near.len() / 8)?;
                if !near.iter().any(holds) {
                    spend(3 * generator.len())?;
                    touches[word] |= bit;
                    let above = value(&facets[j].form, generator);
                    let inverse = (above + -below).recip();
                    let (p, q) = (above * inverse, -below * inverse);
                    let form = combination(p, &facets[i].form, q, &facets[j].form);
                    fresh.push(Facet::new(form, touches));
                }
                (kept.len() + fresh.len() <= MAX_FACETS).then_some(())?;
            }
        }
        let mut signs = signs.into_iter();
        facets.retain_mut(|facet| {
            let sign = signs.next();
            facet.touches[word] |= if sign == Some(0.0) { bit } else { 0 };
            sign >= Some(0.0)
        });
        facets.append(&mut fresh);
        *taken += 1;
        Some(())
    }
}

impl Dual {
    pub(super) fn spanning(
        generators: &[Vec<Number>],
        observer: &dyn Observer,
    ) -> Result<Self, BodyError> {
        let size = generators.first().map_or(0, Vec::len);
        let unit = |i| (0..size).map(|j| if i == j { Number::ONE } else { Number::ZERO }).collect();
        let mut dual = Self { vanishing: (0..size).map(unit).collect(), basis: Vec::new() };
        for (index, generator) in generators.iter().enumerate() {
            observer.check()?;
            if let Some(unit) =
                pivot(&mut dual.vanishing, generator).ok_or(BodyError::Degenerate)?
            {
                for (_, form) in &mut dual.basis {
                    *form = combination(Number::ONE, form, -value(form, generator), &unit);
                }
                dual.basis.push((index, unit));
            }
        }
        Ok(dual)
    }

    pub(super) fn rank(&self) -> usize {
        self.basis.len()
    }

    pub(super) fn equalities(&self) -> Vec<Form> {
        self.vanishing.clone()
    }

    /// The facets of the cone of the generators. If they are too many, the places of enough generators
    /// to give the same cone.
    pub(super) fn facets(
        self,
        generators: &[Vec<Number>],
        observer: &dyn Observer,
    ) -> Result<Result<Vec<Form>, Vec<usize>>, Cancelled> {
        let rank = self.rank();
        let simplex = |(own, (_, form)): (usize, &(usize, Form))| {
            let mut touches = vec![0; rank.div_ceil(64)];
            (0..rank).filter(|&k| k != own).for_each(|k| touches[k / 64] |= 1 << (k % 64));
            Facet::new(form.clone(), touches)
        };
        let facets = self.basis.iter().enumerate().map(simplex).collect();
        let work_left = MAX_WORK + 4 * rank * generators.len();
        let mut cone = Cone { facets, rank, taken: rank, work_left };
        for (index, generator) in generators.iter().enumerate() {
            observer.check()?;
            let is_basic = self.basis.binary_search_by_key(&index, |basic| basic.0).is_ok();
            if !is_basic && !cone.contains(generator) && cone.extend(generator).is_none() {
                let is_needed =
                    |&i: &usize| !observer.cancelled() && !cone.contains(&generators[i]);
                let needed = (0..generators.len()).into_par_iter().filter(is_needed).collect();
                return observer.check().map(|()| Err(needed));
            }
        }
        Ok(Ok(cone.facets.into_iter().map(|facet| facet.form).collect()))
    }

    /// The facets of a zonotope, if they are few: a pair for each d − 1 independent generators. The
    /// basis must start with the centre.
    pub(super) fn zonotope_facets(
        self,
        centre: &[Number],
        generators: &[Vec<Number>],
    ) -> Option<Vec<Form>> {
        let mut waiting =
            vec![(self.basis.into_iter().skip(1).map(|(_, form)| form).collect::<Vec<Form>>(), 0)];
        let (mut facets, mut work, last) = (Vec::new(), 0, centre.len() - 1);
        while let Some((forms, next)) = waiting.pop() {
            work += (forms.len() + generators.len()) * centre.len();
            (work <= MAX_WORK && facets.len() <= MAX_FACETS).then_some(())?;
            if let [normal] = &forms[..] {
                let size = |sum: Number, generator: &Vec<Number>| {
                    Some(value(normal, generator))
                        .and_then(|height| Some(sum + Number::exact(sign(height)?) * height))
                };
                let reach = generators.iter().try_fold(Number::ZERO, size)?;
                for mut facet in [normal.clone(), normal.iter().map(|&entry| -entry).collect()] {
                    facet[last] = facet[last] + reach;
                    facets.push(facet);
                }
            } else if !forms.is_empty() && next + forms.len() <= generators.len() + 1 {
                let mut fewer = forms.clone();
                waiting.push((forms, next + 1));
                waiting.extend(pivot(&mut fewer, &generators[next])?.map(|_| (fewer, next + 1)));
            }
        }
        Some(facets)
    }
}
