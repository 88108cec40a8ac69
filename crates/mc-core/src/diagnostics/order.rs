//! Draws in increasing order.

/// The values with their places, sorted.
///
/// Draws are spread smoothly, so dealing them into even bins leaves only a few to compare with each other.
pub(super) fn sorted_with_places(values: &[f64]) -> Vec<(f64, u32)> {
    /// Up to this many in a bin are left to the insertion sort.
    const FEW: u32 = 16;
    let widen = |[low, high]: [f64; 2], &x: &f64| {
        [if x < low { x } else { low }, if x > high { x } else { high }]
    };
    let [low, high] = values.iter().fold([f64::INFINITY, f64::NEG_INFINITY], widen);
    let bins = 2 * values.len();
    let scale = bins as f64 / (high - low);
    let bin = |value: f64| (((value - low) * scale) as u32 as usize).min(bins);

    let mut starts = vec![0_u32; bins + 1];
    values.iter().for_each(|&value| starts[bin(value)] += 1);
    let (mut total, mut crowds) = (0, Vec::new());
    for start in &mut starts {
        crowds.extend((*start > FEW).then(|| total as usize..(total + *start) as usize));
        total += std::mem::replace(start, total);
    }
    let mut order = vec![(0.0_f64, 0); values.len()];
    for (&value, place) in values.iter().zip(0..) {
        let next = &mut starts[bin(value)];
        order[*next as usize] = (value, place);
        *next += 1;
    }

    crowds.into_iter().for_each(|crowd| order[crowd].sort_unstable_by(|a, b| a.0.total_cmp(&b.0)));
    for end in 1..order.len() {
        let (entry, mut at) = (order[end], end);
        while at > 0 && order[at - 1].0 > entry.0 {
            order[at] = order[at - 1];
            at -= 1;
        }
        order[at] = entry;
    }
    order
}

/// The same entries by their distance from a centre, which merges those below it with those above.
pub(super) fn folded(order: &[(f64, u32)], centre: f64) -> Vec<(f64, u32)> {
    let mut above = order.partition_point(|entry| entry.0 < centre);
    let mut below = above.wrapping_sub(1);
    let distance =
        |at: usize| order.get(at).map_or(f64::INFINITY, |entry| (entry.0 - centre).abs());
    let next = |_| {
        let is_below = below < above && distance(below) <= distance(above) || above == order.len();
        let at = std::hint::select_unpredictable(is_below, below, above);
        (below, above) = (below.wrapping_sub(is_below.into()), above + usize::from(!is_below));
        (distance(at), order[at].1)
    };
    (0..order.len()).map(next).collect()
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn any_spread_is_sorted_and_folded() {
        let mut rng = crate::stream(1, 0);
        let spreads: [fn(f64) -> f64; 5] =
            [|u| u, |u| (9.0 * u).round(), |u| (700.0 * u).exp(), |u| u * 1.7e308, |u| u * 1e-322];
        for (spread, count) in spreads.into_iter().flat_map(|f| [0, 1, 2, 3000].map(|n| (f, n))) {
            let values: Vec<f64> =
                (0..count).map(|_| spread(rng.random_range(-1.0..1.0))).collect();
            let order = sorted_with_places(&values);
            let centre = order.get(count / 3).map_or(0.0, |entry| entry.0);
            let distances: Vec<f64> = values.iter().map(|value| (value - centre).abs()).collect();
            for (mut entries, keys) in [(folded(&order, centre), distances), (order, values)] {
                assert!(entries.is_sorted_by(|a, b| a.0 <= b.0));
                entries.sort_by_key(|entry| entry.1);
                assert!(entries.into_iter().eq(keys.into_iter().zip(0..)));
            }
        }
    }
}
