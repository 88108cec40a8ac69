//! The register of claims: one module for each crate.

use mc_core::verify::Claim;

mod intervals;
#[cfg(test)]
mod tests;

/// What a part of a claim returns, where the whole returns an `Outcome`.
type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub(crate) fn all() -> Vec<Claim> {
    by_module().into_iter().flat_map(|(_, claims)| claims).collect()
}

/// Declares each module, and collects what its `claims()` returns.
macro_rules! register {
    ($($module:ident,)*) => {
        $(pub(crate) mod $module;)*

        fn by_module() -> Vec<(&'static str, Vec<Claim>)> {
            vec![$((stringify!($module), $module::claims()),)*]
        }
    };
}

register! {
    finite,
    diagnostics,
    coupling,
    volume,
    sampling,
    colorings,
    expander,
    amplify,
}
