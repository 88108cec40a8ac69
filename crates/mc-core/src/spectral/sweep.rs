//! The sweep cut behind Cheeger's inequality.

/// A set of states with at most half the mass.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Cut {
    /// Its states, in increasing order.
    pub states: Vec<usize>,
    /// The flow out of it, over its mass.
    pub conductance: f64,
}

impl Cut {
    /// The lighter of a set and its complement. `flows(i)` lists the symmetric flow from `i` to
    /// each neighbour.
    pub fn new<I: IntoIterator<Item = (usize, f64)>>(
        inside: &[bool],
        masses: &[f64],
        flows: impl Fn(usize) -> I,
    ) -> Self {
        let side = |which: bool| (0..inside.len()).filter(move |&i| inside[i] == which);
        let mass = |which| side(which).map(|i| masses[i]).sum::<f64>();
        let lighter = mass(true) <= mass(false);
        let leaving = side(lighter).flat_map(flows).filter(|&(j, _)| inside[j] != lighter);
        let flow: f64 = leaving.map(|(_, flow)| flow).sum();
        Self { states: side(lighter).collect(), conductance: flow / mass(lighter) }
    }
}

/// The best cut between low and high scores, or `None` with fewer than two states.
///
/// If the scores are the second eigenvector of a reversible chain, then the conductance of this cut
/// is at most √(2(1 − λ₂)).
pub fn sweep_cut<I: IntoIterator<Item = (usize, f64)>>(
    scores: &[f64],
    masses: &[f64],
    flows: impl Fn(usize) -> I,
) -> Option<Cut> {
    let mut order: Vec<usize> = (0..scores.len()).collect();
    order.sort_by(|&i, &j| scores[i].total_cmp(&scores[j]));
    let half = masses.iter().sum::<f64>() / 2.0;
    // Each end grows only to half the mass, so that light sets keep their digits.
    let from_one_end = |order: &[usize]| {
        let mut inside = vec![false; order.len()];
        let (mut mass, mut flow, mut best) = (0.0, 0.0, (f64::INFINITY, 0));
        for (size, &i) in (1..order.len()).zip(order) {
            mass += masses[i];
            if mass > half * (1.0 + 1e-9) {
                break;
            }
            let others = flows(i).into_iter().filter(|&(j, _)| j != i);
            flow += others.map(|(j, flow)| if inside[j] { -flow } else { flow }).sum::<f64>();
            inside[i] = true;
            if flow / mass < best.0 {
                best = (flow / mass, size);
            }
        }
        order[best.1..].iter().for_each(|&i| inside[i] = false);
        (best.1 > 0).then(|| Cut::new(&inside, masses, &flows))
    };
    let low = from_one_end(&order);
    order.reverse();
    low.into_iter()
        .chain(from_one_end(&order))
        .min_by(|a, b| a.conductance.total_cmp(&b.conductance))
}
