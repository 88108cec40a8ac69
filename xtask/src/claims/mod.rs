//! The register of claims: one module for each crate.

/// Declares each module, and collects what its `claims()` returns.
macro_rules! register {
    ($($module:ident,)*) => {
        $(pub(crate) mod $module;)*

        pub(crate) fn all() -> Vec<mc_core::verify::Claim> {
            [$($module::claims(),)*].into_iter().flatten().collect()
        }
    };
}

register! {
    finite,
    coupling,
    volume,
    sampling,
    colorings,
    expander,
    amplify,
}
