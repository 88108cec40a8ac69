//! Arithmetic: extended-precision sparse rows for decisions, and dense `f64` matrices for speed.

pub(crate) mod dense;
pub(crate) mod elimination;
pub(crate) mod gaussian;
mod noise;
mod number;
mod parse;
mod residue;
pub(crate) mod row;
pub(crate) mod serial;

pub use number::Number;
pub(crate) use number::{Origin, ROUNDING};
pub use parse::ParseNumberError;
