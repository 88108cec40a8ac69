//! The arguments `format` and `columns` of a reader.

use mc_formats::{Column, Columns, Format, Layout};
use pyo3::prelude::*;

use crate::error::invalid;

/// What `_layout.layout` gives.
#[derive(FromPyObject)]
pub(crate) struct GivenLayout(Option<String>, Option<Vec<GivenColumn>>);

#[derive(FromPyObject)]
enum GivenColumn {
    Place(usize),
    Heading(String),
}

impl GivenLayout {
    pub(crate) fn parse<F: Format>(self) -> PyResult<Layout<F>> {
        let Self(format, columns) = self;
        let column = |given| match given {
            GivenColumn::Place(place) => Column::Places(place..=place),
            GivenColumn::Heading(heading) => Column::Headed(heading),
        };
        Ok(Layout {
            format: format.as_deref().map(F::named).transpose().map_err(invalid)?,
            columns: columns.map(|given| Columns(given.into_iter().map(column).collect())),
        })
    }
}
