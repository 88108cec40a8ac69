//! A body with names, built up from whatever the user holds.

use std::path::PathBuf;

use mc_core::Observer;
use mc_formats::model;
use mc_volume::{Body, Digits, Generators, Number, Polytope, PrepareError, Relation};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::array::Matrix;
use crate::error::{failed, invalid, unmet, unreadable};
use crate::layout::GivenLayout;
use crate::run::Settings;

#[pyclass(module = "rapidmix._native")]
pub(crate) struct Model(pub(crate) model::Model);

/// What to call the rows of a matrix: its name, or one for each.
#[derive(FromPyObject)]
enum Labels {
    Matrix(String),
    Rows(Vec<String>),
}

#[pymethods]
impl Model {
    #[new]
    fn new(variables: usize, names: Option<Vec<String>>) -> PyResult<Self> {
        Self::of(Polytope::whole_space(variables).map_err(invalid)?.into(), names)
    }

    #[staticmethod]
    fn read(
        py: Python,
        path: PathBuf,
        layout: GivenLayout,
        digits: &str,
        run: Settings,
    ) -> PyResult<Self> {
        let layout = layout.parse()?;
        let digits = digits.parse().map_err(invalid)?;
        run.execute_owned(py, move |run| {
            let model = mc_formats::read_model_with(&path, &layout, digits, run.observer);
            run.observer.check().map_err(failed)?;
            model.map(Self).map_err(unreadable)
        })
    }

    #[staticmethod]
    fn hull(
        py: Python,
        points: Matrix,
        names: Option<Vec<String>>,
        digits: &str,
        run: Settings,
    ) -> PyResult<Self> {
        let points = points.rows()?;
        let digits = digits.parse().map_err(invalid)?;
        let mut generators = Generators::new(points.shape[1]).map_err(invalid)?;
        for point in points.dense().into_iter().flatten() {
            let point: Vec<Number> = point.iter().map(|&x| x.into()).collect();
            generators.add_point(&point, 1.0.into()).map_err(invalid)?;
        }
        run.execute_owned(py, move |run| {
            let body = generators.hull(digits, run.observer);
            run.observer.check().map_err(failed)?;
            Self::of(body.map_err(invalid)?, names)
        })
    }

    fn with_digits(&self, digits: &str) -> PyResult<Self> {
        let digits: Digits = digits.parse().map_err(invalid)?;
        Ok(Self(self.0.clone().with_digits(digits)))
    }

    /// Holds `matrix · x` between its sides, each of which may be infinite.
    fn constrain(
        &mut self,
        py: Python,
        matrix: Matrix,
        low: Option<PyReadonlyArray1<f64>>,
        high: PyReadonlyArray1<f64>,
        labels: Labels,
    ) -> PyResult<()> {
        let (rows, high) = (matrix.rows()?, high.as_slice()?);
        let low = low.as_ref().map(|low| low.as_slice()).transpose()?;
        py.detach(|| {
            for (i, &high) in high.iter().enumerate().take(rows.shape[0]) {
                let label = || match &labels {
                    Labels::Matrix(name) => format!("{name}[{i}]"),
                    Labels::Rows(names) => names.get(i).cloned().unwrap_or_default(),
                };
                let low = low.and_then(|low| low.get(i)).copied().unwrap_or(f64::NEG_INFINITY);
                let bounds = bounds(low, high).ok_or_else(|| meaningless(&label(), low, high))?;
                let sides = if low == high {
                    [Relation::Equal; 2]
                } else {
                    [Relation::AtLeast, Relation::AtMost]
                };
                for (relation, bound) in
                    sides.into_iter().zip(bounds).skip(usize::from(low == high))
                {
                    let Some(bound) = bound else { continue };
                    let terms = rows.row(i).map(|(j, value)| (j, value.into()));
                    self.0
                        .constrain(label(), terms, relation, bound)
                        .map_err(|error| invalid(format_args!("{}: {error}", label())))?;
                }
            }
            Ok(())
        })
    }

    /// Takes the index of each variable with its new bounds.
    fn set_bounds(&mut self, changes: Vec<(usize, f64, f64)>) -> PyResult<()> {
        for (j, low, high) in changes {
            let name = || self.0.names().get(j).map_or("", String::as_str);
            self.0.set_bounds(j, bounds(low, high).ok_or_else(|| meaningless(name(), low, high))?);
        }
        Ok(())
    }

    fn find(&self, name: &str) -> PyResult<usize> {
        self.0.find(name).map_err(invalid)
    }

    #[getter]
    fn variables(&self) -> usize {
        self.0.names().len()
    }

    #[getter]
    fn names(&self) -> &[String] {
        self.0.names()
    }

    #[getter]
    fn bounds(&self) -> Vec<(f64, f64)> {
        let side =
            |bound: Option<Number>, sign: f64| bound.map_or(sign * f64::INFINITY, Number::to_f64);
        self.0.bounds().iter().map(|&[low, high]| (side(low, -1.0), side(high, 1.0))).collect()
    }
}

impl Model {
    fn of(body: Body, names: Option<Vec<String>>) -> PyResult<Self> {
        model::Model::from_body(body, names).map(Self).map_err(invalid)
    }

    /// The exception for a body that cannot be prepared.
    pub(crate) fn explain(
        &self,
        body: &Body,
        error: PrepareError,
        observer: &dyn Observer,
    ) -> PyErr {
        self.0.explain(body, error, observer).map_or_else(invalid, unmet)
    }
}

/// `None` for a NaN, or an infinity on the wrong side.
fn bounds(low: f64, high: f64) -> Option<model::Bounds> {
    (low < f64::INFINITY && high > f64::NEG_INFINITY)
        .then(|| [low, high].map(|side| side.is_finite().then(|| side.into())))
}

fn meaningless(name: &str, low: f64, high: f64) -> PyErr {
    let side = if low < f64::INFINITY { high } else { low };
    invalid(format_args!(
        "{name} has the bound {side}, but a bound must be a number, or an infinity that bounds nothing"
    ))
}
