//! Distance against time, beside the spectral bounds.

use mc_core::Observer;
use mc_core::distance::{Distance, SpectralBounds};
use mc_core::finite::{Analysis, AnalysisError, FiniteChain};

use crate::{Plot, Style};

const POINTS: u128 = 40;
/// Distances below this are rounding error.
const FLOOR: f64 = 1e-13;

/// The distance of a chain from its limit against time, from the worst start, beside the spectral bounds.
pub fn convergence_plot(
    chain: &FiniteChain,
    analysis: &Analysis,
    observer: &dyn Observer,
) -> Result<Plot, AnalysisError> {
    let distance = analysis.distance;
    let horizon = analysis.mixing_time?.map_or(POINTS, |time| time.saturating_mul(3).max(8));
    let stride = horizon.div_ceil(POINTS);
    let curve =
        chain.worst_distances(distance, stride, (horizon / stride + 1) as usize, observer)?;
    let times = || (0..curve.len()).map(|k| k as f64 * stride as f64);
    let visible = |&(_, distance): &(f64, f64)| distance > FLOOR;

    let mut plot =
        Plot::new("Distance from the stationary law", "steps", &distance.to_string()).logarithmic();
    let bound = |bounds: SpectralBounds, end: usize| {
        times().map(move |t| (t, bounds.at(distance, t)[end])).filter(visible)
    };
    if let Some(bounds) = analysis.bounds {
        let cap = if distance == Distance::TotalVariation { 1.0 } else { f64::INFINITY };
        plot = plot.series(
            "spectral upper bound",
            Style::Line,
            bound(bounds, 1).map(|(t, y)| (t, y.min(cap))),
        );
    }
    // The lower bound needs neither reversibility nor the least probability.
    if let (Ok(gap), true) = (analysis.gap, chain.states() > 1) {
        plot = plot.series(
            "spectral lower bound",
            Style::Dashed,
            bound(SpectralBounds::new(gap.value.min(1.0), 0.5)?, 0),
        );
    }
    Ok(plot.series("worst start", Style::Dots, times().zip(curve.iter().copied()).filter(visible)))
}
