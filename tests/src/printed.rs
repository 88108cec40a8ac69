//! Flat bodies whose dimension and volume are known, and the files that programs make of them.

use nalgebra::{DMatrix, DVector};
use rand::{Rng, RngExt};
use rand_distr::{Exp1, StandardNormal};
use statrs::function::factorial::ln_factorial;

/// How a program writes a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// As `%.Ng` does.
    Significant(usize),
    /// As `%.Nf` does.
    Decimals(usize),
    /// An `f32`, in full.
    Single,
    /// An `f32`, as briefly as tells it from the others.
    ShortSingle,
}

impl Format {
    fn print(self, value: f64) -> String {
        match self {
            Self::Significant(digits) => format!("{value:.*e}", digits - 1),
            Self::Decimals(places) => format!("{value:.places$}"),
            Self::Single => format!("{:e}", f64::from(value as f32)),
            Self::ShortSingle => format!("{:e}", value as f32),
        }
    }
}

/// A kind of body that is flat, or unbounded, by a coincidence among its numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// One equality as two rows in different units.
    Pair,
    /// Three equalities, and a combination of them.
    Dependent,
    /// Tables with given row and column sums.
    Transport,
    /// The same after a rotation.
    RotatedTransport,
    /// The same, where rows sum to at most the supply and columns to at least the demand.
    SupplyAndDemand,
    /// Points under a map of lower rank.
    Coplanar,
    /// Points whose coordinates sum to 1.
    Proportions,
    /// Three rows that sum to zero, and so hide two equalities.
    Cycle,
    /// A floor on a cost at its maximum, which leaves a facet of a rotated box.
    OptimalFace,
    /// A prism with no end, whose sides are parallel to one ray.
    Prism,
}

/// The rows of a cdd file, and the body that they stand for.
#[derive(Clone, Debug)]
pub struct Meant {
    rows: DMatrix<f64>,
    equalities: usize,
    is_hull: bool,
    /// Its dimension, unless it is unbounded.
    pub dimension: Option<usize>,
    /// Its ln volume, where a formula gives that.
    pub ln_volume: Option<f64>,
}

impl Meant {
    /// The file, with numbers in a format.
    pub fn file(&self, format: Format) -> String {
        let kind = if self.is_hull { "V" } else { "H" };
        let linearity: String = (1..=self.equalities).map(|row| format!(" {row}")).collect();
        let (count, columns) = self.rows.shape();
        let line = |i| self.rows.row(i).iter().map(|&x| format.print(x) + " ").collect::<String>();
        let lines: Vec<String> = (0..count).map(line).collect();
        format!(
            "{kind}-representation\nlinearity {}{linearity}\nbegin\n{count} {columns} real\n{}\nend",
            self.equalities,
            lines.join("\n")
        )
    }

    /// From blocks of rows `b + a · x`.
    fn of_rows(blocks: &[(DVector<f64>, DMatrix<f64>)], dimension: usize) -> Self {
        let rows: Vec<_> = blocks
            .iter()
            .flat_map(|(b, a)| (0..b.len()).map(|i| a.row(i).into_owned().insert_column(0, b[i])))
            .collect();
        let rows = DMatrix::from_rows(&rows);
        Self { rows, equalities: 0, is_hull: false, dimension: Some(dimension), ln_volume: None }
    }

    fn of_points(points: DMatrix<f64>, dimension: usize) -> Self {
        let rows = points.insert_column(0, 1.0);
        Self { rows, equalities: 0, is_hull: true, dimension: Some(dimension), ln_volume: None }
    }

    fn rotated(mut self, rng: &mut impl Rng) -> Self {
        let n = self.rows.ncols() - 1;
        let turned = self.rows.columns(1, n) * normal(n, n, rng).qr().q();
        self.rows.columns_mut(1, n).copy_from(&turned);
        self
    }
}

impl Family {
    /// Every family.
    pub const ALL: [Self; 10] = [
        Self::Pair,
        Self::Dependent,
        Self::Transport,
        Self::RotatedTransport,
        Self::SupplyAndDemand,
        Self::Coplanar,
        Self::Proportions,
        Self::Cycle,
        Self::OptimalFace,
        Self::Prism,
    ];

    /// A random member.
    pub fn draw(self, rng: &mut impl Rng) -> Meant {
        match self {
            Self::Pair => pair(rng.random_range(3..=20), rng),
            Self::Dependent => dependent(rng),
            Self::Transport => transport(true, rng),
            Self::RotatedTransport => transport(true, rng).rotated(rng),
            Self::SupplyAndDemand => transport(false, rng),
            Self::Coplanar => coplanar(rng),
            Self::Proportions => proportions(rng),
            Self::Cycle => cycle(rng),
            Self::OptimalFace => optimal_face(rng),
            Self::Prism => prism(rng),
        }
    }
}

fn normal(rows: usize, columns: usize, rng: &mut impl Rng) -> DMatrix<f64> {
    DMatrix::from_fn(rows, columns, |_, _| rng.sample(StandardNormal))
}

fn positive(length: usize, rng: &mut impl Rng) -> DVector<f64> {
    DVector::from_fn(length, |_, _| rng.random_range(0.5..1.5))
}

fn orthant(n: usize) -> (DVector<f64>, DMatrix<f64>) {
    (DVector::zeros(n), DMatrix::identity(n, n))
}

fn cube(n: usize) -> [(DVector<f64>, DMatrix<f64>); 2] {
    [1.0, -1.0].map(|sign| (DVector::repeat(n, 1.0), DMatrix::identity(n, n) * sign))
}

fn pair(n: usize, rng: &mut impl Rng) -> Meant {
    let a = positive(n, rng);
    let side =
        |factor: f64| (DVector::repeat(1, factor), DMatrix::from_fn(1, n, |_, j| -factor * a[j]));
    let ln_volume = a.norm().ln() - a.map(f64::ln).sum() - ln_factorial(n as u64 - 1);
    let blocks = [side(1.0), side(-rng.random_range(0.5..2.0)), orthant(n)];
    Meant { ln_volume: Some(ln_volume), ..Meant::of_rows(&blocks, n - 1) }
}

fn dependent(rng: &mut impl Rng) -> Meant {
    let independent = normal(3, 8, rng);
    let combination = normal(1, 3, rng) * &independent;
    let [lower, upper] = cube(8);
    let blocks = [(DVector::zeros(3), independent), (DVector::zeros(1), combination), lower, upper];
    Meant { equalities: 4, ..Meant::of_rows(&blocks, 5) }
}

fn transport(is_declared: bool, rng: &mut impl Rng) -> Meant {
    let [sources, sinks] = [0; 2].map(|_| rng.random_range(2..=5_usize));
    let n = sources * sinks;
    let table = DVector::from_fn(n, |_, _| rng.random::<f64>());
    let rows = DMatrix::from_fn(sources, n, |i, j| f64::from(j / sinks == i));
    let columns = DMatrix::from_fn(sinks, n, |i, j| f64::from(j % sinks == i));
    let blocks = [(&rows * &table, -rows), (-&columns * &table, columns), orthant(n)];
    let equalities = if is_declared { sources + sinks } else { 0 };
    Meant { equalities, ..Meant::of_rows(&blocks, (sources - 1) * (sinks - 1)) }
}

fn coplanar(rng: &mut impl Rng) -> Meant {
    let rank = rng.random_range(1..=4);
    let n = rank + rng.random_range(1..=3);
    let count = rng.random_range(n + 2..60);
    let shift = normal(1, n, rng);
    let mut points = normal(count, rank, rng) * normal(rank, n, rng);
    points.row_iter_mut().for_each(|mut point| point += &shift);
    Meant::of_points(points, rank)
}

fn proportions(rng: &mut impl Rng) -> Meant {
    let n = rng.random_range(2..=5);
    let mut points = DMatrix::<f64>::from_fn(30, n, |_, _| rng.sample(Exp1));
    points.row_iter_mut().for_each(|mut point| point /= point.sum());
    Meant::of_points(points, n - 1)
}

fn cycle(rng: &mut impl Rng) -> Meant {
    let n = rng.random_range(3..=10);
    let two = normal(2, n, rng);
    let third = -positive(2, rng).transpose() * &two;
    let three = DMatrix::from_rows(&[two.row(0).into_owned(), two.row(1).into_owned(), third]);
    let inside = DVector::from_fn(n, |_, _| rng.random_range(-0.5..0.5));
    let [lower, upper] = cube(n);
    Meant::of_rows(&[(-&three * inside, three), lower, upper], n - 2)
}

fn optimal_face(rng: &mut impl Rng) -> Meant {
    let n = rng.random_range(2..=8);
    let (below, above) = (positive(n, rng), positive(n, rng));
    let price = rng.random_range(2.0..20.0);
    let cost = DMatrix::from_fn(1, n, |_, j| if j == 0 { price } else { 0.0 });
    let ln_volume = (&below + &above).rows(1, n - 1).map(f64::ln).sum();
    let floor = (DVector::repeat(1, -price * above[0]), cost);
    let blocks = [(below, DMatrix::identity(n, n)), (above, -DMatrix::identity(n, n)), floor];
    Meant { ln_volume: Some(ln_volume), ..Meant::of_rows(&blocks, n - 1).rotated(rng) }
}

fn prism(rng: &mut impl Rng) -> Meant {
    let n = rng.random_range(2..=8);
    // A simplex in all variables but the last, which is only positive.
    let slant =
        DMatrix::from_fn(1, n, |_, j| if j + 1 < n { -rng.random_range(0.5..1.5) } else { 0.0 });
    let blocks = [orthant(n), (DVector::repeat(1, 1.0), slant)];
    Meant { dimension: None, ..Meant::of_rows(&blocks, n).rotated(rng) }
}
