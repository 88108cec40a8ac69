//! The usual questions about a graph, asked together.

use mc_core::Observer;

use super::{Expansion, Measurable, Spectrum};
use crate::error::{ExpanderError, require};

/// What is known of a graph. Anything that was not reached, or does not apply, is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Survey {
    /// The number of vertices.
    pub vertices: usize,
    /// The degree, if the graph is regular.
    pub degree: Option<u64>,
    /// The number of connected components.
    pub components: Option<usize>,
    /// Whether it is bipartite.
    pub bipartite: Option<bool>,
    /// The second largest eigenvalue of the walk.
    pub lambda2: Option<f64>,
    /// Its residual.
    pub lambda2_residual: Option<f64>,
    /// The least eigenvalue of the walk.
    pub lambda_min: Option<f64>,
    /// Its residual.
    pub lambda_min_residual: Option<f64>,
    /// Whether it is a Ramanujan graph.
    pub ramanujan: Option<bool>,
    /// The relative pointwise distance from its limit at which the walk counts as mixed.
    pub epsilon: f64,
    /// A bound on the steps that this takes.
    pub mixing_time: Option<u64>,
    /// The same, for the walk that rests half of the time.
    pub lazy_mixing_time: Option<u64>,
    /// Bounds on the vertex expansion of a regular graph.
    pub expansion: Option<[f64; 2]>,
    /// Bounds on the conductance of any other.
    pub conductance: Option<[f64; 2]>,
    /// The vertices of a set that attains the upper one.
    pub witness: Option<Vec<usize>>,
}

impl Survey {
    /// Measures a graph, with eigenvalues whose residuals are within `tolerance`. After
    /// [`ExpanderError::Spectral`] the survey holds what was found until then.
    pub fn measure(
        graph: &impl Measurable,
        tolerance: f64,
        epsilon: f64,
        observer: &dyn Observer,
    ) -> (Self, Result<(), ExpanderError>) {
        let mut survey = Self {
            vertices: graph.size(),
            degree: graph.common_degree(),
            epsilon,
            ..Self::default()
        };
        let ending = survey.fill(graph, tolerance, observer);
        (survey, ending)
    }

    fn fill(
        &mut self,
        graph: &impl Measurable,
        tolerance: f64,
        observer: &dyn Observer,
    ) -> Result<(), ExpanderError> {
        let epsilon = self.epsilon;
        require(
            epsilon > 0.0 && epsilon.is_finite(),
            format_args!("epsilon must be positive, not {epsilon}"),
        )?;
        let spectrum = Spectrum::measure(graph, tolerance, observer)?;
        (self.components, self.bipartite) =
            (Some(spectrum.components()), Some(spectrum.is_bipartite()));
        (self.lambda2, self.lambda2_residual) =
            spectrum.second.map(|second| (second.value, second.residual)).unzip();
        (self.lambda_min, self.lambda_min_residual) =
            (Some(spectrum.least.value), Some(spectrum.least.residual));
        self.ramanujan = spectrum.is_ramanujan;
        (self.mixing_time, self.lazy_mixing_time) =
            (spectrum.mixing_time(epsilon), spectrum.lazy_mixing_time(epsilon));
        if let Some(expansion) = Expansion::measure(graph, &spectrum, observer)? {
            (self.expansion, self.witness) = (Some(expansion.bounds), Some(expansion.witness));
        } else if let Some((cut, second)) =
            spectrum.sparse_cut(graph, observer)?.zip(spectrum.second)
        {
            let cheeger =
                ((1.0 - second.value - second.residual) / 2.0).clamp(0.0, cut.conductance);
            (self.conductance, self.witness) = (Some([cheeger, cut.conductance]), Some(cut.states));
        }
        Ok(())
    }
}
