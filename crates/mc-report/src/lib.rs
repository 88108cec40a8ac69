//! SVG plots and self-contained HTML pages. Nothing here touches a file.
//!
//! ```
//! use mc_report::{Page, Plot, Style};
//!
//! let halving = (0..10).map(|t| (f64::from(t), 0.5_f64.powi(t)));
//! let plot = Plot::new("Convergence", "steps", "distance").logarithmic().series("bound", Style::Line, halving);
//! let mut page = Page::new("A < B");
//! page.plots(&[plot]);
//! assert!(page.html().contains("<h1>A &lt; B</h1>"));
//! ```

mod convergence;
mod page;
mod plot;
mod sampling;
mod verification;

pub use convergence::convergence_plot;
pub use page::{Cell, Page};
use plot::number;
pub use plot::{Plot, Style};
pub use sampling::{Variable, plotted_stride, sampling_page};
pub use verification::verification_page;
