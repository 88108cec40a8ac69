//! Sets cut out by linear inequalities and equalities.

use nalgebra::{DMatrix, DVector};

use super::error::{BodyError, MAX_VARIABLES, expect_finite, expect_size};
use crate::algebra::Number;
use crate::algebra::row::{CONSTANT, Row};
use crate::digits::{Coincidence, Digits};

/// How the two sides of a constraint compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// a · x ≤ b.
    AtMost,
    /// a · x = b.
    Equal,
    /// a · x ≥ b.
    AtLeast,
}

/// The solutions of sparse linear constraints: an H-polytope, or any H-polyhedron.
///
/// ```
/// use mc_volume::{Polytope, Relation};
///
/// // Weights of three assets that sum to one.
/// let mut weights = Polytope::whole_space(3)?;
/// weights.constrain([(0, 1.0), (1, 1.0), (2, 1.0)], Relation::Equal, 1.0)?;
/// for asset in 0..3 {
///     weights.constrain([(asset, 1.0)], Relation::AtLeast, 0.0)?;
/// }
/// # Ok::<(), mc_volume::BodyError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Polytope {
    variables: usize,
    /// Forms that must not be negative.
    pub(crate) inequalities: Vec<Row>,
    /// Forms that must be zero.
    pub(crate) equalities: Vec<Row>,
    pub(crate) digits: Digits,
    /// If it is the hull of rounded generators, the flat that they were taken to lie in.
    pub(crate) coincidence: Option<Coincidence>,
}

impl Polytope {
    /// The solutions of `a · x ≤ b`.
    pub fn new(a: &DMatrix<f64>, b: &DVector<f64>) -> Result<Self, BodyError> {
        Self::whole_space(a.ncols())?.with_rows(a, Relation::AtMost, b)
    }

    /// Adds the equalities `a · x = b`.
    pub fn with_equalities(self, a: &DMatrix<f64>, b: &DVector<f64>) -> Result<Self, BodyError> {
        self.with_rows(a, Relation::Equal, b)
    }

    /// No constraints yet, on this many variables.
    pub fn whole_space(variables: usize) -> Result<Self, BodyError> {
        match variables {
            1..=MAX_VARIABLES => Ok(Self::free(variables)),
            _ => Err(BodyError::Variables(variables)),
        }
    }

    pub(crate) fn free(variables: usize) -> Self {
        Self {
            variables,
            inequalities: Vec::new(),
            equalities: Vec::new(),
            digits: Digits::Auto,
            coincidence: None,
        }
    }

    /// Says how many digits of its numbers count, those of later constraints included.
    pub fn with_digits(self, digits: Digits) -> Self {
        Self { digits, ..self }
    }

    /// Adds one constraint, from `(variable, coefficient)` pairs in any order.
    pub fn constrain<N: Into<Number>>(
        &mut self,
        terms: impl IntoIterator<Item = (usize, N)>,
        relation: Relation,
        bound: N,
    ) -> Result<(), BodyError> {
        let mut slack: Vec<(usize, Number)> =
            terms.into_iter().map(|(j, value)| (j, -value.into())).collect();
        if let Some(&(j, _)) = slack.iter().find(|&&(j, _)| j >= self.variables) {
            return Err(BodyError::UnknownVariable(j));
        }
        slack.push((CONSTANT, bound.into()));
        for (_, value) in &mut slack {
            expect_finite("a constraint", &[value.to_f64()])?;
            if relation == Relation::AtLeast {
                *value = -*value;
            }
        }
        match relation {
            Relation::Equal => self.equalities.push(Row::new(slack)),
            _ => self.inequalities.push(Row::new(slack)),
        }
        Ok(())
    }

    /// The dimension of the space that the polytope lies in.
    pub fn variables(&self) -> usize {
        self.variables
    }

    /// The numbers of inequalities, and of declared equalities.
    pub fn constraints(&self) -> [usize; 2] {
        [self.inequalities.len(), self.equalities.len()]
    }

    /// The inequalities as a dense `a · x ≤ b`.
    pub fn inequalities(&self) -> (DMatrix<f64>, DVector<f64>) {
        let (linear, constant) = to_dense(&self.inequalities, self.variables);
        (-linear, constant)
    }

    /// The declared equalities as a dense `a · x = b`.
    pub fn equalities(&self) -> (DMatrix<f64>, DVector<f64>) {
        let (linear, constant) = to_dense(&self.equalities, self.variables);
        (-linear, constant)
    }

    /// The points that lie in both polytopes.
    pub fn intersection(&self, other: &Self) -> Result<Self, BodyError> {
        expect_size("the second body's number of variables", self.variables, other.variables)?;
        Ok(self.joined(other, self.variables))
    }

    /// The points (x, y) with x in this polytope and y in the other.
    pub fn product(&self, other: &Self) -> Result<Self, BodyError> {
        Ok(self.joined(other, Self::whole_space(self.variables + other.variables)?.variables))
    }

    /// Both sets of constraints, with the other's on the last of the variables.
    fn joined(&self, other: &Self, variables: usize) -> Self {
        let join = |own: &[Row], theirs: &[Row]| {
            let moved = theirs.iter().map(|row| row.renamed(|j| j + variables - other.variables));
            own.iter().cloned().chain(moved).collect()
        };
        Self {
            variables,
            inequalities: join(&self.inequalities, &other.inequalities),
            equalities: join(&self.equalities, &other.equalities),
            digits: if self.digits == Digits::Auto { other.digits } else { self.digits },
            coincidence: self.coincidence.or(other.coincidence),
        }
    }

    fn with_rows(
        mut self,
        a: &DMatrix<f64>,
        relation: Relation,
        b: &DVector<f64>,
    ) -> Result<Self, BodyError> {
        expect_size("the number of columns", self.variables, a.ncols())?;
        expect_size("the length of the right-hand side", a.nrows(), b.len())?;
        for (row, &bound) in a.row_iter().zip(b) {
            let terms = row.iter().copied().enumerate().filter(|&(_, value)| value != 0.0);
            self.constrain(terms, relation, bound)?;
        }
        Ok(self)
    }
}

/// The linear and constant parts of affine forms.
pub(super) fn to_dense(rows: &[Row], variables: usize) -> (DMatrix<f64>, DVector<f64>) {
    let mut linear = DMatrix::zeros(rows.len(), variables);
    for (i, row) in rows.iter().enumerate() {
        row.linear().iter().for_each(|&(j, value)| linear[(i, j)] = value.to_f64());
    }
    (linear, DVector::from_fn(rows.len(), |i, _| rows[i].constant().to_f64()))
}
