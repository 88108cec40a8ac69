//! Facets from generators, by the double description method (Motzkin et al.), in extended precision.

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

/// A facet, and the generators on it as bits.
struct Facet {
    form: Form,
    touches: Vec<u64>,
}

impl Dual {
    pub(super) fn spanning(generators: &[Vec<Number>]) -> Result<Self, BodyError> {
        let size = generators.first().map_or(0, Vec::len);
        let unit = |i| (0..size).map(|j| if i == j { Number::ONE } else { Number::ZERO }).collect();
        let mut dual = Self { vanishing: (0..size).map(unit).collect(), basis: Vec::new() };
        for (index, generator) in generators.iter().enumerate() {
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

    /// The facets of the cone of the generators, if they are few.
    pub(super) fn facets(self, generators: &[Vec<Number>]) -> Option<Vec<Form>> {
        let (rank, words) = (self.rank(), generators.len().div_ceil(64));
        let mark = |touches: &mut [u64], index: usize| touches[index / 64] |= 1 << (index % 64);
        let simplex = |(own, form): &(usize, Form)| {
            let mut touches = vec![0; words];
            self.basis
                .iter()
                .filter(|(index, _)| index != own)
                .for_each(|&(index, _)| mark(&mut touches, index));
            Facet { form: form.clone(), touches }
        };
        let (mut facets, mut work): (Vec<Facet>, _) = (self.basis.iter().map(simplex).collect(), 0);
        for (index, generator) in generators
            .iter()
            .enumerate()
            .filter(|(index, _)| self.basis.iter().all(|basic| basic.0 != *index))
        {
            let values: Vec<Number> =
                facets.iter().map(|facet| value(&facet.form, generator)).collect();
            let signs: Vec<f64> = values.iter().copied().map(sign).collect::<Option<_>>()?;
            let side =
                |wanted: f64| (0..facets.len()).filter(|&i| signs[i] == wanted).collect::<Vec<_>>();
            let (kept, mut fresh) = (side(1.0), Vec::new());
            work += facets.len() * generator.len();
            for (i, &j) in side(-1.0).into_iter().flat_map(|i| kept.iter().map(move |j| (i, j))) {
                let shared =
                    || facets[i].touches.iter().zip(&facets[j].touches).map(|(a, b)| a & b);
                work += words / 8;
                if shared().map(u64::count_ones).sum::<u32>() as usize + 2 < rank {
                    continue;
                }
                // Two facets meet in a ridge if no third holds all that they share.
                let mut touches: Vec<u64> = shared().collect();
                let holds = |facet: &&Facet| {
                    touches.iter().zip(&facet.touches).all(|(shared, own)| shared & !own == 0)
                };
                work += facets.len() / 16;
                if facets.iter().filter(holds).nth(2).is_none() {
                    mark(&mut touches, index);
                    let inverse = (values[j] + -values[i]).recip();
                    fresh.push(Facet {
                        form: combination(
                            values[j] * inverse,
                            &facets[i].form,
                            -values[i] * inverse,
                            &facets[j].form,
                        ),
                        touches,
                    });
                }
                if work > MAX_WORK || kept.len() + fresh.len() > MAX_FACETS {
                    return None;
                }
            }
            facets
                .iter_mut()
                .zip(&signs)
                .filter(|&(_, &sign)| sign == 0.0)
                .for_each(|(facet, _)| mark(&mut facet.touches, index));
            facets = facets
                .into_iter()
                .zip(signs)
                .filter(|&(_, sign)| sign >= 0.0)
                .map(|(facet, _)| facet)
                .chain(fresh)
                .collect();
            (work <= MAX_WORK).then_some(())?;
        }
        Some(facets.into_iter().map(|facet| facet.form).collect())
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
