//! Markov chains on colourings, and their couplings.

mod bounding;
mod glauber;
mod heat_bath;
mod jerrum;
mod mixing;
mod scan;

pub use bounding::Bounding;
pub use glauber::Glauber;
pub use heat_bath::HeatBath;
pub(crate) use heat_bath::free_color;
pub use jerrum::JerrumCoupling;
pub use mixing::MixingError;
pub(crate) use mixing::ln_total_variation;
pub use scan::Scan;
