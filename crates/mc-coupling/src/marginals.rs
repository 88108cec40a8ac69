//! The check that a joint step is a coupling.

use std::hash::Hash;

use mc_core::Enumerable;
use mc_core::verify::{Outcome, Relation, Trial};

use crate::{Coupling, State};

/// Checks, from each pair of states, that each copy alone steps as the kernel declares, and that
/// equal copies stay equal.
pub fn check_marginals<C>(
    trial: &mut Trial,
    coupling: &C,
    pairs: &[(State<C>, State<C>)],
) -> Outcome
where
    C: Coupling<Kernel: Enumerable> + Sync,
    State<C>: Clone + Eq + Hash + Send + Sync,
{
    let draws = trial.scaled(20_000);
    let mut steps_from = |x: &State<C>, y: &State<C>| {
        trial.run().replicas(draws, |rng| {
            let (mut x, mut y) = (x.clone(), y.clone());
            coupling.step(&mut x, &mut y, rng);
            (x, y)
        })
    };
    let (mut samples, mut partings) = (Vec::new(), Vec::new());
    for (x, y) in pairs {
        let (xs, ys) = steps_from(x, y)?.into_iter().unzip();
        samples.extend([
            (coupling.kernel().transitions(x), xs),
            (coupling.kernel().transitions(y), ys),
        ]);
        let parted = steps_from(x, x)?.iter().filter(|(x, y)| x != y).count();
        partings.push((partings.len() as f64, 0.0, parted as f64));
    }
    trial.laws("each copy alone against the kernel", samples);
    trial.computed("equal copies that part", Relation::Equal, partings);
    Ok(())
}
