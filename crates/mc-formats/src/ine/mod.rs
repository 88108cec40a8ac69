//! The files of cdd and lrs: inequalities, usually saved as `.ine`, or generators, as `.ext`.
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
//!
//! In a `V-representation`, the row `1 x` is a point and `0 x` a ray, or under `linearity` a line.
//! Any other positive first entry t gives the point x / t.

mod error;
mod options;
mod words;

pub use error::{Fault, IneError};
use mc_volume::mc_core::Observer;
use mc_volume::{Body, Digits, Generators, Number, Polytope, Relation};
use options::Options;
use words::Words;

use crate::text::quoted;

/// The constant and the non-zero coefficients of a row.
type Row = (Number, Vec<(usize, Number)>);

/// What a file describes.
#[derive(Clone, Debug)]
pub struct Polyhedron {
    /// The body.
    pub body: Body,
    /// For each row of an H-representation, whether it is an equality.
    pub equalities: Vec<bool>,
}

/// Whether the text has a `begin`, or goes wrong before one as only these files can.
#[cfg(feature = "model")]
pub(crate) fn recognises(text: &str) -> bool {
    Options::default().read(&mut Words::new(text)) != Ok(None)
}

/// Parses the text of a file.
pub fn parse(text: &str) -> Result<Polyhedron, IneError> {
    parse_with(text, Digits::Auto, &())
}

/// The same, given how many digits count. The observer may stop the listing of a hull's facets.
pub fn parse_with(
    text: &str,
    digits: Digits,
    observer: &dyn Observer,
) -> Result<Polyhedron, IneError> {
    let mut words = Words::new(text);
    let mut options = Options::default();
    options.read(&mut words)?.ok_or(Fault::NoBegin.at(words.last_line))?;
    let nonnegative = options.nonnegative.take().is_some();
    let is_generators = options.is_generators();

    let (promised, columns) = read_header(&mut words).ok_or(Fault::Header.at(words.last_line))?;
    let header = words.last_line;
    let invalid = |error| Fault::Body(error).at(header);
    let mut polytope = Polytope::whole_space(columns.saturating_sub(1)).map_err(invalid)?;
    let rows = read_rows(&mut words, promised, columns)?;

    if let Some(line) = options.read(&mut words)? {
        return Err(Fault::SecondMatrix.at(line));
    }
    if let Some(line) = options.nonnegative {
        return Err(Fault::LateNonnegative.at(line));
    }
    let is_generators = is_generators || options.hull;
    if let Some((line, _)) = options.statement.filter(|late| late.1 != is_generators) {
        return Err(Fault::Representation.at(line));
    }
    let mut relations = vec![Relation::AtLeast; rows.len()];
    for (row, line) in options.linearity {
        let relation = relations.get_mut(row.wrapping_sub(1));
        *relation.ok_or(Fault::NoSuchRow { row, rows: rows.len() }.at(line))? = Relation::Equal;
    }
    let mut equalities: Vec<bool> =
        relations.iter().map(|&relation| relation == Relation::Equal).collect();
    if is_generators {
        let generators = generators(polytope.variables(), rows, &equalities)
            .map_err(|fault| fault.at(header))?;
        let body = generators.hull(digits, observer).map_err(invalid)?;
        return Ok(Polyhedron { body, equalities: Vec::new() });
    }
    for ((constant, terms), relation) in rows.into_iter().zip(relations) {
        polytope.constrain(terms, relation, -constant).map_err(invalid)?;
    }
    for variable in (0..columns - 1).filter(|_| nonnegative) {
        polytope.constrain([(variable, 1.0)], Relation::AtLeast, 0.0).map_err(invalid)?;
        equalities.push(false);
    }
    Ok(Polyhedron { body: polytope.with_digits(digits).into(), equalities })
}

fn generators(variables: usize, rows: Vec<Row>, are_lines: &[bool]) -> Result<Generators, Fault> {
    let zero = vec![Number::from(0.0); variables];
    let mut generators = Generators::new(variables)?;
    let is_cone = !rows.is_empty() && rows.iter().all(|(weight, _)| weight.is_zero());
    let mut opposites = Vec::new();
    for (row, ((weight, terms), &is_line)) in (1..).zip(rows.into_iter().zip(are_lines)) {
        let mut vector = zero.clone();
        terms.into_iter().for_each(|(j, value)| vector[j] = value);
        if weight.is_zero() {
            generators.add_ray(&vector)?;
            opposites.extend(is_line.then(|| vector.iter().map(|&x| -x).collect::<Vec<_>>()));
        } else if weight.to_f64() > 0.0 && !is_line {
            generators.add_point(&vector, weight)?;
        } else {
            return Err(Fault::Generator(row));
        }
    }
    // These come last, so that the others keep the numbers of their rows.
    opposites.iter().try_for_each(|ray| generators.add_ray(ray))?;
    if is_cone {
        generators.add_point(&zero, 1.0.into())?;
    }
    Ok(generators)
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
