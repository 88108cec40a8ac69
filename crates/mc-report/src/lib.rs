//! SVG plots and self-contained HTML pages. Nothing here touches a file.
//!
//! ```
//! use mc_core::distance::Distance;
//! use mc_core::finite::{Analysis, FiniteChain};
//!
//! let weather = FiniteChain::from_rows([[0.9, 0.1], [0.5, 0.5]])?;
//! let analysis = Analysis::new(&weather, Distance::TotalVariation, 0.01, &())?;
//! let svg = mc_report::convergence_plot(&weather, &analysis, &())?.svg();
//! assert!(svg.contains("spectral upper bound"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`sampling_page`] shows the draws of a sampler, and [`verification_page`] the verdicts on claims.

mod convergence;
mod page;
mod plot;
mod sampling;
mod verification;

pub use convergence::convergence_plot;
pub use page::Page;
pub use plot::Plot;
use plot::{Style, number};
pub use sampling::{Variable, plotted_stride, sampling_page};
pub use verification::verification_page;
