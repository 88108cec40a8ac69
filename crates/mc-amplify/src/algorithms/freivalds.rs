//! Freivalds' check of a matrix product.

use crate::{Algorithm, AmplifyError, Fallibility, Seed, Specification, require};

/// The claim that AB = C, in time proportional to the entries. The matrices are integers, row after
/// row, and `shape` holds the rows of A, its columns, and the columns of B.
///
/// A seed picks a set of columns, and both sides are summed over it. If they differ in some column, at
/// most one of each two sets that differ only there can hide it. The arithmetic is exact.
pub fn freivalds<'a>(
    a: &'a [i64],
    b: &'a [i64],
    c: &'a [i64],
    shape: [usize; 3],
) -> Result<Algorithm<impl Fn(&Seed) -> bool + Sync>, AmplifyError> {
    let [rows, inner, columns] = shape;
    let sizes = [rows.checked_mul(inner), inner.checked_mul(columns), rows.checked_mul(columns)];
    require(
        !shape.contains(&0) && sizes == [a, b, c].map(|matrix| Some(matrix.len())),
        "the matrices must have the shape that is given, and not be empty",
    )?;
    // Sums wrap modulo 2¹²⁸. That hides no difference, as long as no entry of AB − C can reach it.
    let largest = |matrix: &[i64]| {
        matrix.iter().map(|entry| u128::from(entry.unsigned_abs())).max().unwrap_or(0)
    };
    let reach = (largest(a) * largest(b))
        .checked_mul(inner as u128)
        .and_then(|product| product.checked_add(largest(c)));
    require(reach.is_some(), "the entries of the product may not fit in 128 bits")?;

    let specification =
        Specification::new(columns, Fallibility::OneSided { rate: 0.5, certain: false })?;
    Ok(Algorithm::new(specification, move |seed: &Seed| {
        let masks: Vec<i64> = (0..columns).map(|j| -i64::from(seed.bit(j))).collect();
        let picked = |row: &[i64]| {
            row.iter().zip(&masks).map(|(entry, mask)| i128::from(entry & mask)).sum::<i128>()
        };
        let sums: Vec<i128> = b.chunks(columns).map(picked).collect();
        let product = |row: &[i64]| {
            row.iter().zip(&sums).fold(0_i128, |total, (&entry, sum)| {
                total.wrapping_add(sum.wrapping_mul(entry.into()))
            })
        };
        a.chunks(inner).zip(c.chunks(columns)).all(|(a, c)| product(a) == picked(c))
    }))
}
