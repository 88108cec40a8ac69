//! Convex bodies with names: from SBML, COBRA JSON, tables of constraints, and cdd files.
//!
//! ```
//! let mut model = mc_formats::model::parse("x,y,,\n1,1,<=,1\n")?;
//! for name in ["x", "y"] {
//!     model.set_bounds(model.find(name)?, [Some(0.0.into()), None]);
//! }
//! assert_eq!(model.body()?.variables(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cobra;
mod explanation;
mod format;
mod identifier;
mod network;
mod sbml;
mod table;
mod volume;
mod xml;

use mc_volume::{Body, BodyError, Digits, Number, Relation};

pub use explanation::{Note, Refusal};
pub use format::{ModelFormat, parse, parse_with};

use crate::ine;
use crate::layout::LayoutFault;
use crate::text::{IN_UTF8, is_garbled, quoted};

/// The lower and the upper bound of a variable, where it has them.
pub type Bounds = [Option<Number>; 2];

/// A body, the names of its variables and constraints, and bounds that may be changed.
#[derive(Clone, Debug)]
pub struct Model {
    names: Vec<String>,
    bounds: Vec<Bounds>,
    /// The variables whose bounds were replaced, in that order.
    changed: Vec<usize>,
    /// All but the bounds.
    rest: Body,
    /// What to call each of its inequalities, and each of its equalities.
    labels: [Vec<String>; 2],
}

/// A fault, and the line where it shows.
pub type ModelError = crate::AtLine<Fault>;

/// The cause of a [`ModelError`]. Text from the file is held quoted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// It is in none of the formats.
    #[error(
        "this is not SBML, COBRA JSON, a cdd or lrs file with `begin`, or a table with a column of `<=`, `>=` or `=`"
    )]
    Unknown,
    /// The XML or JSON is malformed.
    #[error("{0}")]
    Syntax(String),
    /// Something is missing or is not what it should be.
    #[error("expected {0}, but found {1}")]
    Expected(&'static str, String),
    /// Two variables share a name.
    #[error("two variables are named {0}")]
    Repeated(String),
    /// The file uses a feature that would change the body, and is not read.
    #[error("{0} are not read; give them as a table of constraints")]
    Unsupported(&'static str),
    /// A cdd or lrs file is malformed.
    #[error(transparent)]
    Ine(ine::Fault),
    /// The constraints make no body.
    #[error(transparent)]
    Body(#[from] BodyError),
    /// The format or the columns that were asked for do not fit the file.
    #[error(transparent)]
    Layout(LayoutFault),
}

impl Fault {
    fn at(self, line: usize) -> ModelError {
        ModelError::new(line, self)
    }
}

/// No variable has a name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no variable `{name}`{}{}", if alike.is_empty() { "" } else { "; there are " }, alike.join(", "))]
pub struct UnknownName {
    /// The name.
    pub name: String,
    /// A few that contain it.
    pub alike: Vec<String>,
}

/// The line of a byte.
fn line_at(text: &str, at: usize) -> usize {
    1 + text[..at].matches('\n').count()
}

fn numbered(variables: usize) -> Vec<String> {
    (1..=variables).map(|j| format!("x{j}")).collect()
}

impl Model {
    /// A body with no bounds yet. Without names, its variables are `x1`, `x2` and so on.
    pub fn from_body(body: Body, names: Option<Vec<String>>) -> Result<Self, Fault> {
        let names = names.unwrap_or_else(|| numbered(body.variables()));
        if names.len() != body.variables() {
            let (expected, found) = (body.variables(), names.len());
            return Err(BodyError::Mismatch { what: "the number of names", expected, found }.into());
        }
        let labels =
            body.polytope().constraints().map(|count| vec!["a side of the body".into(); count]);
        Self::new(names, body, labels)
    }

    /// Says how many digits of its constraints and bounds count.
    pub fn with_digits(self, digits: Digits) -> Self {
        Self { rest: self.rest.with_digits(digits), ..self }
    }

    /// Adds a constraint, with what to call it in a conflict.
    pub fn constrain(
        &mut self,
        label: String,
        terms: impl IntoIterator<Item = (usize, Number)>,
        relation: Relation,
        bound: Number,
    ) -> Result<(), BodyError> {
        self.rest.constrain(terms, relation, bound)?;
        self.labels[usize::from(relation == Relation::Equal)].push(label);
        Ok(())
    }

    fn new(names: Vec<String>, rest: Body, labels: [Vec<String>; 2]) -> Result<Self, Fault> {
        if let Some(name) = names.iter().find(|name| is_garbled(name)) {
            return Err(Fault::Expected(IN_UTF8, quoted(name)));
        }
        let mut seen = std::collections::HashSet::new();
        match names.iter().find(|&name| !seen.insert(name)) {
            Some(name) => Err(Fault::Repeated(quoted(name))),
            None => Ok(Self {
                bounds: vec![[None; 2]; names.len()],
                changed: Vec::new(),
                names,
                rest,
                labels,
            }),
        }
    }

    /// The names of the variables, in order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The variable with a name. SBML's prefix `R_` may be there or not, and letter case counts only
    /// where it tells two apart.
    pub fn find(&self, name: &str) -> Result<usize, UnknownName> {
        let only = |matches: &dyn Fn(&str) -> bool| {
            let mut found = (0..self.names.len()).filter(|&j| matches(&self.names[j]));
            found.next().filter(|_| found.next().is_none())
        };
        let essence = |name: &str| identifier::reaction_name(name).to_lowercase();
        let wanted = essence(name);
        only(&|own| own == name).or_else(|| only(&|own| essence(own) == wanted)).ok_or_else(|| {
            let alike = self.names.iter().filter(|own| essence(own).contains(&wanted));
            UnknownName { name: name.into(), alike: alike.take(5).cloned().collect() }
        })
    }

    /// The bounds of each variable. Only SBML, COBRA JSON and the one-variable rows of a table give any.
    pub fn bounds(&self) -> &[Bounds] {
        &self.bounds
    }

    /// Replaces the bounds of a variable, if there is such a variable.
    pub fn set_bounds(&mut self, variable: usize, bounds: Bounds) {
        self.bounds.get_mut(variable).into_iter().for_each(|own| *own = bounds);
        self.changed.push(variable);
    }

    /// Each bound as a constraint. Two that are equal make one equality.
    fn constraints(&self) -> impl Iterator<Item = (usize, Relation, Number)> {
        self.bounds.iter().enumerate().flat_map(|(j, &[low, high])| {
            let is_fixed = low.zip(high).is_some_and(|(low, high)| (high + -low).is_zero());
            let sides = if is_fixed {
                [(Relation::Equal, low), (Relation::Equal, None)]
            } else {
                [(Relation::AtLeast, low), (Relation::AtMost, high)]
            };
            sides.into_iter().filter_map(move |(relation, bound)| Some((j, relation, bound?)))
        })
    }

    /// The body, with its bounds.
    pub fn body(&self) -> Result<Body, BodyError> {
        let mut body = self.rest.clone();
        self.constraints().try_for_each(|(j, relation, bound)| {
            body.constrain([(j, 1.0.into())], relation, bound)
        })?;
        Ok(body)
    }
}

/// A bound as files write it. `sign` is −1 for a lower bound and 1 for an upper, which may be infinite
/// in that direction.
pub fn bound(text: &str, sign: f64) -> Result<Option<Number>, Fault> {
    match text.trim().parse::<Number>() {
        Ok(number) => Ok(Some(number)),
        _ if text.trim().parse() == Ok(sign * f64::INFINITY) => Ok(None),
        _ => Err(Fault::Expected(
            "a bound such as -10, 1/3 or 1e3, or an infinity that bounds nothing",
            quoted(text),
        )),
    }
}
