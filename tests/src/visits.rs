//! The exact law of a walk's visits to a set.

use mc_expander::Measurable;

/// Applies the walk on a regular graph some times.
pub fn walked(graph: &impl Measurable, mut vector: Vec<f64>, steps: u32) -> Vec<f64> {
    let mut next = vector.clone();
    for _ in 0..steps {
        graph.apply(&vector, 0, &mut next);
        std::mem::swap(&mut vector, &mut next);
    }
    vector
}

/// The probability of each number of bad samples, for a walk from a uniform start with `stride` steps
/// between its samples.
pub fn bad_visits(
    graph: &impl Measurable,
    is_bad: &[bool],
    stride: u32,
    samples: usize,
) -> Vec<f64> {
    let n = is_bad.len();
    let mut masses = vec![vec![1.0 / n as f64; n]];
    for _ in 0..samples {
        let moved: Vec<Vec<f64>> =
            masses.into_iter().map(|mass| walked(graph, mass, stride)).collect();
        let mass = |bad: usize, v: usize| {
            bad.checked_sub(is_bad[v].into())
                .and_then(|before| moved.get(before))
                .map_or(0.0, |mass| mass[v])
        };
        masses = (0..=moved.len()).map(|bad| (0..n).map(|v| mass(bad, v)).collect()).collect();
    }
    masses.iter().map(|mass| mass.iter().sum()).collect()
}
