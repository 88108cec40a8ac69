//! Mean hitting times.

use super::gth::Factors;
use super::sparse::Sparse;
use super::{AnalysisError, FiniteChain};
use crate::Observer;

impl FiniteChain {
    /// The mean number of steps from each state to the first visit to any target. It is infinite
    /// where that visit may never come, and has a small relative error however large it is.
    pub fn hitting_times(
        &self,
        targets: &[usize],
        observer: &dyn Observer,
    ) -> Result<Vec<f64>, AnalysisError> {
        let n = self.states();
        let mut is_target = vec![false; n];
        for &target in targets {
            is_target[self.expect_state(target)?] = true;
        }
        let moves = self.matrix.triplets().filter(|&(i, ..)| !is_target[i]);
        let reversed = Sparse::from_triplets(n, moves.map(|(i, j, p)| (j, i, p)));
        let is_lost =
            reachable(&reversed, is_target.clone()).iter().map(|arrives| !arrives).collect();
        let may_get_lost = reachable(&reversed, is_lost);

        let kept: Vec<bool> = (0..n).map(|i| !is_target[i] && !may_get_lost[i]).collect();
        let times = Factors::new(&self.matrix, &kept, observer)?
            .solve(kept.iter().map(|&kept| f64::from(kept)).collect());
        if !times.iter().all(|time| time.is_finite()) {
            return Err(AnalysisError::Range);
        }
        Ok(times
            .iter()
            .zip(may_get_lost)
            .map(|(&time, lost)| if lost { f64::INFINITY } else { time })
            .collect())
    }
}

fn reachable(matrix: &Sparse, mut seen: Vec<bool>) -> Vec<bool> {
    let mut stack: Vec<usize> = (0..seen.len()).filter(|&i| seen[i]).collect();
    while let Some(i) = stack.pop() {
        stack.extend(
            matrix.row(i).map(|(j, _)| j).filter(|&j| !std::mem::replace(&mut seen[j], true)),
        );
    }
    seen
}
