//! `rapidmix._native`: from Python's arrays to the algorithm crates, and back. It holds no algorithm.
//!
//! The Python half gives arguments their plain form, and wraps what comes back in result classes.
//! A function that may fall short returns what is known, with the cause if it did.
//!
//! `docs/python.md` has the examples, which pytest runs.

mod amplify;
mod array;
mod chain;
mod cluster;
mod colorings;
mod error;
mod expander;
mod graph;
mod layout;
mod model;
mod pool;
mod run;
mod sample;
mod volume;
mod watch;

use pyo3::prelude::*;

/// The compiled half of rapidmix.
#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        amplify::{amplification_plans, amplify, is_prime},
        chain::Chain,
        cluster::Worker,
        colorings::{count_colorings, sample_colorings},
        expander::{Expander, check_graph},
        graph::{graph_of_adjacency, graph_of_matrix, read_graphs},
        model::Model,
        sample::{describe_samples, sample, write_sampling_page},
        volume::{describe_estimate, describe_volume, volume},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
