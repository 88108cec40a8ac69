//! Expander graphs, their spectra and their walks.
//!
//! A [`RegularGraph`] is a neighbour function, so it may be far too large to store:
//!
//! ```
//! use mc_expander::mc_core::{Kernel, stream};
//! use mc_expander::{Bits, Family, RegularGraph, Torus, Walk};
//!
//! // 2⁴⁰⁹⁶ vertices.
//! let graph = Torus::new(Family::Margulis, Bits::new(2048)?);
//! let mut vertex = graph.origin();
//! let steps = graph.mixing_time(0.01).ok_or("no bound")?;
//! Walk(&graph).advance(&mut vertex, steps, &mut stream(1, 0));
//! assert!(steps < 25_000 && vertex != graph.origin());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! One that is [`Numbered`], or any petgraph graph, can be measured:
//!
//! ```
//! use mc_expander::{Family, Modulus, Spectrum, Torus};
//!
//! let spectrum = Spectrum::measure(&Torus::new(Family::Margulis, Modulus::new(16)?), 1e-9, &())?;
//! assert!((spectrum.second.ok_or("one vertex")?.value - 0.7567894801).abs() < 1e-9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To get | Use |
//! |---|---|
//! | An explicit expander on a torus, of any size | [`Torus`] |
//! | The best expansion possible | [`Lps`], or [`RandomRegular`] for any size and degree |
//! | No period, or a smaller eigenvalue | [`Lazy`], [`Power`] |
//! | Eigenvalues and the Ramanujan test | [`Spectrum`], [`second_eigenvalue`] |
//! | Vertex expansion | [`Expansion`] |
//! | All of those measurements | [`Survey`] |
//!
//! To measure large trees, strips and other thin graphs, turn on the feature `sparse`, which brings in faer.

mod derived;
mod error;
#[cfg(feature = "petgraph")]
mod export;
mod family;
mod graph;
mod measure;
mod walk;

/// Re-exported, so that this crate is the only dependency that a program needs.
pub use mc_core;

pub use derived::{Lazy, Power};
pub use error::ExpanderError;
#[cfg(feature = "petgraph")]
pub use export::to_petgraph;
pub use family::{Bits, Family, Lps, Modulus, Point, Projective, RandomRegular, Ring, Torus};
pub use graph::{Bound, MAX_LINKS, Numbered, RegularGraph};
#[cfg(feature = "petgraph")]
pub use measure::Adjacency;
pub use measure::{
    Eigenvalue, Expansion, MAX_EXACT_SIDE, Measurable, Spectrum, Survey, alon_gap,
    second_eigenvalue, tanner_expansion,
};
pub use walk::Walk;
