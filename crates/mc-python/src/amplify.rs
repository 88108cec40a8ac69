//! Error reduction, for a Python function and for primality.

use std::time::{Duration, Instant};

use mc_amplify::{
    AmplifyError, BigUint, BitSource, Comparison, Fallibility, Probability, Seed, Specification,
    algorithms,
};
use mc_core::Run;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pythonize::pythonize;

use crate::error::{choice, failed, invalid};
use crate::run::Settings;

/// The bits of a seed, the base error, any verdict that is never wrong, log₂ of the target, and the
/// most trials.
#[derive(FromPyObject)]
pub(crate) struct Request(usize, f64, Option<bool>, f64, u64);

impl Request {
    fn compare(self) -> PyResult<Comparison> {
        let Self(seed_bits, rate, certain, log2_target, max_trials) = self;
        let error = certain.map_or(Fallibility::TwoSided { rate }, |certain| {
            Fallibility::OneSided { rate, certain }
        });
        let target = Probability::power_of_two(log2_target).map_err(invalid)?;
        Ok(Comparison::new(
            Specification::new(seed_bits, error).map_err(invalid)?,
            target,
            max_trials,
        ))
    }
}

#[derive(IntoPyObject)]
pub(crate) struct Decided<'py> {
    verdict: bool,
    error_bound: f64,
    log2_error_bound: f64,
    witness: Option<BigUint>,
    trials: u64,
    bits: u64,
    plan: Bound<'py, PyAny>,
}

/// An exception, from the function or for the amplifier.
struct Raised(PyErr);

impl From<AmplifyError> for Raised {
    fn from(error: AmplifyError) -> Self {
        Self(failed(error))
    }
}

impl From<Raised> for PyErr {
    fn from(Raised(error): Raised) -> Self {
        error
    }
}

fn source(random_bits: Option<&[u8]>, seed: u64) -> BitSource<'_> {
    match random_bits {
        Some(bytes) => BitSource::from_bytes(bytes.iter().copied()),
        None => BitSource::from_rng(Run::new(seed).warm_up_stream()),
    }
}

/// Gives the plans that exist.
#[pyfunction]
pub(crate) fn amplification_plans(py: Python, request: Request) -> PyResult<Bound<PyAny>> {
    let comparison = request.compare()?;
    Ok(pythonize(py, &comparison.plans().iter().flat_map(|(_, plan)| plan).collect::<Vec<_>>())?)
}

/// The function runs on the calling thread, as its author would expect.
#[pyfunction]
pub(crate) fn amplify<'py>(
    test: &Bound<'py, PyAny>,
    request: Request,
    fewest: &str,
    random_bits: Option<&[u8]>,
    run: Settings,
) -> PyResult<Decided<'py>> {
    let (py, watch, mut ticked) = (test.py(), run.watch(), Instant::now());
    let plan = request.compare()?.best(choice("fewest", fewest)?).map_err(Raised::from)?;
    let mut verdict = |seed: &Seed| {
        if ticked.elapsed() > Duration::from_millis(50) {
            ticked = Instant::now();
            run.tick(py, &watch)?;
        }
        let answer = test.call1((seed.to_biguint(),))?;
        // A forgotten `return` must not pass for a verdict.
        answer.extract().map_err(|_| {
            PyTypeError::new_err(format!("the test must return a bool, not {answer:?}"))
        })
    };
    let decision = plan.decide_in_turn(
        |seed| verdict(seed).map_err(Raised),
        &mut source(random_bits, run.seed()),
        &*watch,
    )?;
    Ok(Decided {
        verdict: decision.verdict,
        error_bound: decision.error_bound.value(),
        log2_error_bound: decision.error_bound.log2(),
        witness: decision.witness.map(|seed| seed.to_biguint()),
        trials: decision.trials,
        bits: decision.bits,
        plan: pythonize(py, &plan)?,
    })
}

#[pyfunction]
pub(crate) fn is_prime<'py>(
    py: Python<'py>,
    number: BigUint,
    log2_target: f64,
    fewest: &str,
    random_bits: Option<&[u8]>,
    run: Settings,
) -> PyResult<Decided<'py>> {
    let (target, goal) =
        (Probability::power_of_two(log2_target).map_err(invalid)?, choice("fewest", fewest)?);
    let random_bits = random_bits.map(<[u8]>::to_vec);
    let found = run.execute_owned(py, move |run| {
        let mut bits = source(random_bits.as_deref(), run.seed);
        Ok(algorithms::is_prime(&number, target, goal, &mut bits, run.observer)
            .map_err(Raised::from)?)
    })?;
    Ok(Decided {
        verdict: found.is_probably_prime,
        error_bound: found.error_bound.value(),
        log2_error_bound: found.error_bound.log2(),
        witness: found.witness,
        trials: found.trials,
        bits: found.bits,
        plan: pythonize(py, &found.plan)?,
    })
}
