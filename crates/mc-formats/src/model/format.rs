//! Telling the format of a body, and handing it to its parser.

use mc_volume::Digits;
use mc_volume::mc_core::Observer;

use super::{Fault, Model, ModelError, cobra, numbered, sbml, table};
use crate::ine;
use crate::layout::{Format, Layout};

/// The formats of bodies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModelFormat {
    /// SBML.
    Sbml,
    /// COBRA JSON.
    Cobra,
    /// The `.ine` and `.ext` files of cdd and lrs.
    Cdd,
    /// A table of constraints, such as CSV.
    Table,
}

impl Format for ModelFormat {
    const ALL: &[Self] = &[Self::Sbml, Self::Cobra, Self::Cdd, Self::Table];

    fn name(self) -> &'static str {
        match self {
            Self::Sbml => "sbml",
            Self::Cobra => "cobra",
            Self::Cdd => "cdd",
            Self::Table => "table",
        }
    }

    fn has_columns(self) -> bool {
        self == Self::Table
    }
}

/// Parses a file, whose contents tell its format.
pub fn parse(text: &str) -> Result<Model, ModelError> {
    parse_with(text, &Layout::default(), Digits::Auto, &())
}

/// The same, given its layout and how many digits count. The observer may stop the listing of a hull's
/// facets.
pub fn parse_with(
    text: &str,
    layout: &Layout<ModelFormat>,
    digits: Digits,
    observer: &dyn Observer,
) -> Result<Model, ModelError> {
    let text = text.trim_start_matches('\u{feff}');
    let judge = || match text.trim_start().as_bytes() {
        [b'<', b'?' | b'!' | b'a'..=b'z', ..] => ModelFormat::Sbml,
        [b'{', ..] => ModelFormat::Cobra,
        _ if ine::recognises(text) => ModelFormat::Cdd,
        _ => ModelFormat::Table,
    };
    let model = match layout.format_or(judge).map_err(|fault| Fault::Layout(fault).at(1))? {
        ModelFormat::Sbml => sbml::parse(text),
        ModelFormat::Cobra => cobra::parse(text),
        ModelFormat::Cdd => parse_cdd(text, digits, observer),
        ModelFormat::Table => table::parse(text, layout.columns.as_ref()),
    };
    Ok(model?.with_digits(digits))
}

fn parse_cdd(text: &str, digits: Digits, observer: &dyn Observer) -> Result<Model, ModelError> {
    let ine::Polyhedron { body, equalities } =
        ine::parse_with(text, digits, observer).map_err(|error| error.map(Fault::Ine))?;
    let mut labels: [Vec<String>; 2] = Default::default();
    for (row, is_equality) in (1..).zip(equalities) {
        labels[usize::from(is_equality)].push(format!("row {row}"));
    }
    Model::new(numbered(body.variables()), body, labels).map_err(|fault| fault.at(1))
}
