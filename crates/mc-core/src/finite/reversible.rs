//! The stationary law of a reversible chain, straight from detailed balance.

use super::sparse::Sparse;

/// A positive number as `fraction` × 2^`exponent`, since ratios of probabilities can leave `f64`.
#[derive(Clone, Copy)]
struct Wide {
    fraction: f64,
    exponent: i64,
}

impl Wide {
    fn times(self, factor: f64) -> Self {
        // Subnormal factors are lifted first.
        let (factor, lift) =
            if factor < 1e-200 { (factor * 2_f64.powi(500), 500) } else { (factor, 0) };
        let bits = (self.fraction * factor).to_bits();
        let fraction = f64::from_bits(bits & ((1 << 52) - 1) | 1_f64.to_bits());
        Self { fraction, exponent: self.exponent + (bits >> 52) as i64 - 1023 - lift }
    }

    fn over(self, other: Self) -> f64 {
        let shift = (self.exponent - other.exponent).clamp(-2000, 2000);
        let power = |exponent: i64| f64::from_bits(((1023 + exponent) as u64) << 52);
        self.fraction / other.fraction * power(shift / 2) * power(shift - shift / 2)
    }
}

/// Weights with πᵢPᵢⱼ = πⱼPⱼᵢ for an irreducible chain, if there are any. The largest is about 1.
///
/// They follow from a spanning tree, with no subtraction, and every other edge is a check.
pub(super) fn balanced_weights(matrix: &Sparse) -> Option<Vec<f64>> {
    let one = Wide { fraction: 1.0, exponent: 0 };
    let mut weights: Vec<Option<Wide>> = vec![None; matrix.size()];
    let mut queue = vec![(0, 0.0)];
    weights[0] = Some(one);
    let mut at = 0;
    while let Some(&(i, depth)) = queue.get(at) {
        at += 1;
        let own = weights[i]?;
        for (j, forward) in matrix.row(i) {
            let (flow, backward) =
                (own.times(forward), Some(matrix.get(j, i)).filter(|&p| p > 0.0)?);
            match weights[j] {
                Some(other)
                    if (other.times(backward).over(flow) - 1.0).abs() > 1e-13 + 2e-15 * depth =>
                {
                    return None;
                }
                Some(_) => {}
                None => {
                    let Wide { fraction, exponent } = one.times(backward);
                    weights[j] = Some(Wide {
                        fraction: flow.fraction / fraction,
                        exponent: flow.exponent - exponent,
                    });
                    queue.push((j, depth + 1.0));
                }
            }
        }
    }
    let largest = weights.iter().flatten().copied().max_by_key(|weight| weight.exponent)?;
    weights.into_iter().map(|weight| Some(weight?.over(largest))).collect()
}
