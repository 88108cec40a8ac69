//! Tables of linear constraints: a column for each variable, then the relation, then the right-hand side.

use mc_volume::{Number, Polytope, Relation};

use super::{Bounds, Fault, Model, ModelError};
use crate::layout::Columns;
use crate::matrix::cells::{Row, ambiguous_mark, rows};
use crate::records::{SHORT_LINE, long_line};
use crate::text::quoted;

fn relation(cell: &str) -> Option<Relation> {
    // A spreadsheet needs an apostrophe before an equals sign.
    match cell.trim_start_matches('\'') {
        "<=" | "=<" | "≤" | "<" => Some(Relation::AtMost),
        ">=" | "=>" | "≥" | ">" => Some(Relation::AtLeast),
        "=" | "==" => Some(Relation::Equal),
        _ => None,
    }
}

/// As [`crate::matrix::number`], but exact. An empty cell is 0.
fn number(cell: &str) -> Option<Number> {
    let cell = cell.replace(',', ".").replace('−', "-");
    match cell.strip_suffix('%') {
        _ if ["", "-"].contains(&&*cell) => Some(0.0.into()),
        // With an exponent it stays one number of the input, whose digits can be judged.
        Some(percent) => format!("{}e-2", percent.trim())
            .parse()
            .ok()
            .or_else(|| Some(percent.trim().parse::<Number>().ok()? / 100.0.into())),
        None => cell.parse().ok(),
    }
}

/// A number that is written out.
fn is_figure(cell: &str) -> bool {
    !["", "-"].contains(&cell) && number(cell).is_some()
}

/// Unlike `$5`, `½` and `NaN`, which are coefficients gone wrong.
fn is_name(cell: &str) -> bool {
    let is_missing =
        ["nan", "na", "n/a", "inf", "-inf"].iter().any(|word| cell.eq_ignore_ascii_case(word));
    let is_error = cell.starts_with('#') && cell.ends_with(['!', '?', 'A']);
    cell.contains(char::is_alphabetic) && !is_missing && !is_error
}

/// Numbers past the right-hand side would be dropped: they may be variables, or its decimals.
fn relation_of(row: &Row, sign: usize) -> Result<Relation, ModelError> {
    let expected = |form, cell: &str| Fault::Expected(form, quoted(cell)).at(row.line);
    let relation = relation(row.cell(sign)).ok_or_else(|| {
        expected("`<=`, `>=` or `=`, in the column of the rows before", row.cell(sign))
    })?;
    match row.cells.iter().skip(sign + 2).find(|cell| is_figure(cell)) {
        Some(cell) => Err(expected("the coefficients, the relation, and then one number", cell)),
        None => Ok(relation),
    }
}

pub(super) fn parse(text: &str, chosen: Option<&Columns>) -> Result<Model, ModelError> {
    if let Some((at, line)) = long_line(text) {
        return Err(Fault::Expected(SHORT_LINE, quoted(line)).at(at));
    }
    let rows = rows(text, chosen).map_err(|error| error.map(Fault::Layout))?;
    let sign_of = |row: &Row| row.cells.iter().position(|cell| relation(cell).is_some());
    // Its coefficients give away a row whose right-hand side is missing, which is no header.
    let is_constraint = |row: &Row| {
        sign_of(row).is_some_and(|sign| {
            row.cell(sign + 1).contains(|c: char| c.is_ascii_digit())
                || (0..sign).any(|j| is_figure(row.cell(j)))
        })
    };
    let first = rows.iter().position(is_constraint).ok_or(Fault::Unknown.at(1))?;
    let sign = sign_of(&rows[first]).unwrap_or(0);
    // A row below that has numbers and no relation is a mistake, not a note.
    let has_numbers = |row: &Row| {
        row.filled().filter(|cell| number(cell).is_some()).count() > 1 || sign_of(row).is_some()
    };
    let body = &rows[first..=rows.iter().rposition(has_numbers).unwrap_or(first)];
    let header = rows[..first]
        .iter()
        .rfind(|row| row.cells.len() + 1 >= sign && 2 * row.filled().count() > sign - 1.min(sign));
    if let Some(row) = header.filter(|row| {
        row.filled().any(|cell| {
            !row.cell(sign + 1).is_empty() && cell == row.cell(sign + 1) && number(cell).is_some()
        })
    }) {
        return Err(Fault::Expected(
            "the names of the variables, or `<=`, `>=` or `=`",
            quoted(row.cell(sign)),
        )
        .at(row.line));
    }

    let relations: Vec<_> =
        body.iter().map(|row| relation_of(row, sign)).collect::<Result<_, _>>()?;

    let is_word = |cell: &str| number(cell).is_none();
    let column = |j: usize| body.iter().map(move |row| row.cell(j));
    // R leaves out the heading of its row labels.
    let heading = |j: usize| {
        header.map_or("", |row| {
            j.checked_sub(usize::from(
                row.cells.len() + 1 == body[0].cells.len() && column(0).all(is_word),
            ))
            .map_or("", |j| row.cell(j))
        })
    };
    let is_label = |j: usize| {
        let is_unnamed = header.is_some()
            && ["", "name", "constraint", "id", "row", "index", "unnamed: 0"]
                .contains(&&*heading(j).to_lowercase());
        is_unnamed
            || (column(j).any(is_name) && column(j).all(|cell| cell.is_empty() || is_word(cell)))
            || (header.is_none() && j == 0 && column(j).all(str::is_empty))
    };
    let columns: Vec<usize> = (0..sign).skip_while(|&j| is_label(j)).collect();
    if let Some((row, cell)) = ambiguous_mark(body, &[&columns[..], &[sign + 1]].concat()) {
        return Err(Fault::Expected(
            "numbers without grouping, or with four decimals, since the mark may set off decimals or thousands",
            quoted(cell),
        )
        .at(row.line));
    }
    let names = (1..)
        .zip(&columns)
        .map(
            |(count, &j)| {
                if heading(j).is_empty() { format!("x{count}") } else { heading(j).into() }
            },
        )
        .collect();

    let invalid = |error| Fault::Body(error).at(body[0].line);
    let (mut polytope, mut labels) =
        (Polytope::whole_space(columns.len()).map_err(invalid)?, [Vec::new(), Vec::new()]);
    let mut bounds: Vec<Bounds> = vec![[None; 2]; columns.len()];
    for (row, relation) in body.iter().zip(relations) {
        let expected = |form, cell: &str| Fault::Expected(form, quoted(cell)).at(row.line);
        let value = |j: usize| {
            number(row.cell(j))
                .filter(|_| j < sign || !row.cell(j).is_empty())
                .ok_or_else(|| expected("a finite number", row.cell(j)))
        };
        let mut terms = columns
            .iter()
            .enumerate()
            .map(|(place, &j)| Ok((place, value(j)?)))
            .collect::<Result<Vec<_>, ModelError>>()?;
        terms.retain(|(_, coefficient)| !coefficient.is_zero());
        let bound = value(sign + 1)?;
        if let [(j, coefficient)] = terms[..]
            && coefficient.to_f64().abs() == 1.0
        {
            let is_upper = (relation == Relation::AtMost) == (coefficient.to_f64() > 0.0);
            let sides = if relation == Relation::Equal {
                0..2
            } else {
                usize::from(is_upper)..usize::from(is_upper) + 1
            };
            if bounds[j][sides.clone()].iter().all(Option::is_none) {
                bounds[j][sides].fill(Some(bound * coefficient));
                continue;
            }
        }
        polytope.constrain(terms, relation, bound).map_err(invalid)?;
        let label = (0..columns[0]).map(|j| row.cell(j)).find(|cell| is_word(cell));
        labels[usize::from(relation == Relation::Equal)]
            .push(label.map_or(format!("line {}", row.line), String::from));
    }
    Ok(Model {
        bounds,
        ..Model::new(names, polytope.into(), labels)
            .map_err(|fault| fault.at(header.map_or(1, |row| row.line)))?
    })
}
