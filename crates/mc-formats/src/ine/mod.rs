//! The H-representation of cdd and lrs, usually saved as `.ine`.
//!
//! ```text
//! any title            * a comment
//! H-representation
//! linearity 1 3        * one equality: row 3
//! begin
//! 3 3 rational         * rows, columns, number type
//! 0    1  0            * the row  b a₁ a₂  means  b + a·x ≥ 0
//! 0    0  1
//! 1/2 -1 -1
//! end
//! ```
//!
//! Rows may wrap over lines. Integers, fractions and decimals of any length are read under any
//! number type. `linearity` may stand before `begin` or after `end`, and `nonnegative` before
//! `begin` adds x ≥ 0. Other options are ignored. Letter case and line endings do not matter.

mod error;
mod options;
mod words;

pub use error::{Fault, IneError};
use mc_volume::{Number, Polytope, Relation};
use options::Options;
use words::Words;

use crate::text::quoted;

/// The constant and the non-zero coefficients of a row.
type Row = (Number, Vec<(usize, Number)>);

/// Parses the text of a file.
pub fn parse(text: &str) -> Result<Polytope, IneError> {
    let mut words = Words::new(text);
    let mut options = Options::default();
    options.read(&mut words)?.ok_or(Fault::NoBegin.at(words.last_line))?;
    let refuse_vertices =
        |options: &Options| options.vertices.map_or(Ok(()), |line| Err(Fault::Vertices.at(line)));
    refuse_vertices(&options)?;
    let nonnegative = options.nonnegative.take().is_some();

    let (promised, columns) = read_header(&mut words).ok_or(Fault::Header.at(words.last_line))?;
    let header = words.last_line;
    let invalid = |error| Fault::Body(error).at(header);
    let mut polytope = Polytope::whole_space(columns.saturating_sub(1)).map_err(invalid)?;
    let rows = read_rows(&mut words, promised, columns)?;

    if let Some(line) = options.read(&mut words)? {
        return Err(Fault::SecondMatrix.at(line));
    }
    refuse_vertices(&options)?;
    if let Some(line) = options.nonnegative {
        return Err(Fault::LateNonnegative.at(line));
    }
    let mut relations = vec![Relation::AtLeast; rows.len()];
    for (row, line) in options.linearity {
        let relation = relations.get_mut(row.wrapping_sub(1));
        *relation.ok_or(Fault::NoSuchRow { row, rows: rows.len() }.at(line))? = Relation::Equal;
    }
    for ((constant, terms), relation) in rows.into_iter().zip(relations) {
        polytope.constrain(terms, relation, -constant).map_err(invalid)?;
    }
    for variable in (0..columns - 1).filter(|_| nonnegative) {
        polytope.constrain([(variable, 1.0)], Relation::AtLeast, 0.0).map_err(invalid)?;
    }
    Ok(polytope)
}

/// The number of rows, if it is given, and of columns.
fn read_header(words: &mut Words) -> Option<(Option<usize>, usize)> {
    let mut ahead = *words;
    let stars = ahead.next_raw()?.is_stars()
        && ahead.peek_on_line().is_some_and(|word| word.text.parse::<usize>().is_ok());
    let rows =
        if stars { words.next_raw().and(None) } else { Some(words.next()?.text.parse().ok()?) };
    let (columns, kind) = (words.next()?.text.parse().ok()?, words.next()?);
    ["integer", "rational", "real"].iter().any(|name| kind.is(name)).then_some((rows, columns))
}

/// Reads through `end`. Memory follows the numbers that are there, not those that are promised.
fn read_rows(
    words: &mut Words,
    promised: Option<usize>,
    columns: usize,
) -> Result<Vec<Row>, IneError> {
    if let Some(rows) =
        promised.filter(|rows| rows.saturating_mul(columns) / 2 > words.bytes_left())
    {
        return Err(Fault::Oversold { rows, columns }.at(words.last_line));
    }
    let mut rows: Vec<Row> = Vec::new();

    // Where a wrong count most likely arose: the first row that starts in mid-line.
    let mut misaligned = None;
    for (found, word) in words.by_ref().enumerate() {
        if word.is("end") {
            let expected = promised.unwrap_or(rows.len());
            if found == expected * columns {
                return Ok(rows);
            }
            return Err(
                Fault::Count { found, rows: expected, columns }.at(misaligned.unwrap_or(word.line))
            );
        }
        let number: Number = word
            .text
            .parse()
            .map_err(|error| Fault::Number { word: quoted(word.text), error }.at(word.line))?;
        match (found % columns, rows.last_mut()) {
            (column @ 1.., Some((_, terms))) if !number.is_zero() => {
                terms.push((column - 1, number))
            }
            (1.., _) => {}
            _ => {
                misaligned = misaligned.or((!word.starts_line).then_some(word.line));
                rows.push((number, Vec::with_capacity(rows.last().map_or(0, |row| row.1.len()))));
            }
        }
    }
    Err(Fault::NoEnd.at(words.last_line))
}
