//! Polytopes whose volume is known in closed form.

use std::f64::consts::{LN_2, PI};

use mc_volume::{Body, BodyError, Polytope};
use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rand_distr::StandardNormal;
use statrs::function::factorial::ln_factorial;

/// The full-dimensional polytope `a · x ≤ b`, and its volume.
#[derive(Clone, Debug)]
pub struct Known {
    /// What to call it in a table.
    pub name: String,
    /// The rows.
    pub a: DMatrix<f64>,
    /// The right-hand sides.
    pub b: DVector<f64>,
    /// ln of the volume.
    pub ln_volume: f64,
}

impl Known {
    fn new(name: String, polytope: Result<Polytope, BodyError>, ln_volume: f64) -> Self {
        let (a, b) = polytope.expect("the size is valid").inequalities();
        Self { name, a, b, ln_volume }
    }

    /// [−1, 1]ᵈ.
    pub fn cube(d: usize) -> Self {
        Self::new("cube".into(), Polytope::cube(d), d as f64 * LN_2)
    }

    /// x ≥ 0, Σx ≤ 1.
    pub fn simplex(d: usize) -> Self {
        Self::new("simplex".into(), Polytope::simplex(d), -ln_factorial(d as u64))
    }

    /// Σ|x| ≤ 1.
    pub fn cross(d: usize) -> Self {
        let ln_volume = d as f64 * LN_2 - ln_factorial(d as u64);
        Self::new("cross-polytope".into(), Polytope::cross_polytope(d), ln_volume)
    }

    /// The Birkhoff polytope in free coordinates, for n from 3 to 10 (Beck and Pixton).
    pub fn birkhoff(n: usize) -> Self {
        const LN_VOLUMES: [f64; 8] = [
            -2.0794415417,
            -6.9381963045,
            -15.3049486707,
            -27.6870139415,
            -44.4843815464,
            -66.0297354039,
            -92.6082375224,
            -124.4694753696,
        ];
        Self::new(format!("Birkhoff B{n}"), Polytope::birkhoff_free(n), LN_VOLUMES[n - 3])
    }

    /// The regular polygon around the unit circle.
    pub fn polygon(sides: usize) -> Self {
        let angle = |i: usize| 2.0 * PI * i as f64 / sides as f64;
        let a = DMatrix::from_fn(sides, 2, |i, j| [angle(i).cos(), angle(i).sin()][j]);
        let ln_volume = (sides as f64 * (PI / sides as f64).tan()).ln();
        Self { name: format!("{sides}-gon"), a, b: DVector::repeat(sides, 1.0), ln_volume }
    }

    /// x ≥ 0 and xᵢ + xᵢ₊₁ ≤ 1, for d ≥ 2. Its volume is the share of permutations that alternate.
    pub fn zigzag(d: usize) -> Self {
        let entry = |i: usize, j: usize| {
            if i < d { -f64::from(i == j) } else { f64::from(j == i - d || j == i - d + 1) }
        };
        // Seidel's triangle, with row n divided by n!.
        let row = (1..=d).fold(vec![1.0], |row, n| {
            let sums = row.iter().rev().scan(0.0, |sum, entry| {
                *sum += entry / n as f64;
                Some(*sum)
            });
            std::iter::once(0.0).chain(sums).collect()
        });
        let b = DVector::from_fn(2 * d - 1, |i, _| f64::from(i >= d));
        Self {
            name: "zigzag".into(),
            a: DMatrix::from_fn(2 * d - 1, d, entry),
            b,
            ln_volume: f64::ln(row[d]),
        }
    }

    /// The pyramid of height 1 over this polytope.
    pub fn pyramid(self) -> Self {
        let (m, d) = self.a.shape();
        let mut a = self.a.resize(m + 1, d + 1, 0.0);
        a.view_mut((0, d), (m, 1)).copy_from(&-&self.b);
        a[(m, d)] = 1.0;
        let b = DVector::from_fn(m + 1, |i, _| f64::from(i == m));
        let ln_volume = self.ln_volume - ((d + 1) as f64).ln();
        Self { name: format!("pyramid over {}", self.name), a, b, ln_volume }
    }

    /// The Cartesian product.
    pub fn times(self, other: Self) -> Self {
        let product = self.polytope().product(&other.polytope());
        Self::new(
            format!("{} × {}", self.name, other.name),
            product,
            self.ln_volume + other.ln_volume,
        )
    }

    /// The image under x ↦ `factor(j)` · xⱼ.
    pub fn stretched(mut self, factor: impl Fn(usize) -> f64) -> Self {
        for (j, mut column) in self.a.column_iter_mut().enumerate() {
            column /= factor(j);
            self.ln_volume += factor(j).ln();
        }
        self
    }

    /// The image under a uniformly random rotation.
    pub fn rotated(self, seed: u64) -> Self {
        let (d, mut rng) = (self.dimension(), mc_core::stream(seed, 0));
        let gaussian = DMatrix::<f64>::from_fn(d, d, |_, _| rng.sample(StandardNormal));
        Self { a: self.a * gaussian.qr().q(), ..self }
    }

    /// The image under a dense map whose singular values spread evenly from 1 to `condition`.
    pub fn skewed(self, condition: f64, seed: u64) -> Self {
        let last = (self.dimension() - 1).max(1) as f64;
        let skewed = self.rotated(seed).stretched(|j| condition.powf(j as f64 / last));
        Self { name: format!("skewed {}", skewed.name), ..skewed.rotated(!seed) }
    }

    /// The image under a shift by `distance` along every axis.
    pub fn shifted(self, distance: f64) -> Self {
        Self { b: &self.b + self.a.column_sum() * distance, ..self }
    }

    /// The same body under another name.
    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The dimension.
    pub fn dimension(&self) -> usize {
        self.a.ncols()
    }

    /// The polytope, as a user with these matrices would build it.
    pub fn polytope(&self) -> Polytope {
        Polytope::new(&self.a, &self.b).expect("the matrices are valid")
    }

    /// The polytope as a body.
    pub fn body(&self) -> Body {
        self.polytope().into()
    }
}

/// The bodies on which the coverage of the interval is measured.
pub fn coverage_suite() -> [Known; 6] {
    let badly_scaled = |j: usize| 10_f64.powi(j as i32 % 7 * 4 - 12);
    [
        Known::simplex(2).skewed(1e6, 1).shifted(1e3),
        Known::simplex(6).rotated(2).stretched(badly_scaled).named("badly scaled simplex"),
        Known::birkhoff(5),
        Known::zigzag(30).skewed(1e4, 3).shifted(-50.0),
        Known::simplex(30)
            .times(Known::cube(30))
            .stretched(badly_scaled)
            .named("badly scaled simplex × cube"),
        Known::cube(99).pyramid().skewed(1e3, 4),
    ]
}

/// The points with no negative coordinate.
pub fn orthant(d: usize) -> Body {
    Polytope::new(&-DMatrix::identity(d, d), &DVector::zeros(d)).expect("the size is valid").into()
}

/// The vertices of the cross-polytope, as rows.
pub fn cross_vertices(d: usize) -> DMatrix<f64> {
    DMatrix::from_fn(2 * d, d, |i, j| f64::from(i / 2 == j) * [1.0, -1.0][i % 2])
}

/// A badly scaled zonotope, and ln of its volume: 2ᵈ Σ |det| over each d of its generators.
pub fn random_zonotope(d: usize, count: usize) -> (Body, f64) {
    fn determinants(generators: &DMatrix<f64>, chosen: &[usize]) -> f64 {
        let next = chosen.last().map_or(0, |last| last + 1)..generators.nrows();
        match chosen.len() == generators.ncols() {
            true => generators.select_rows(chosen).determinant().abs(),
            false => next.map(|row| determinants(generators, &[chosen, &[row]].concat())).sum(),
        }
    }
    let mut rng = mc_core::stream(0, 0);
    let generators =
        DMatrix::from_fn(count, d, |_, j| rng.random_range(-1.0..1.0) * 10_f64.powi(j as i32 - 3));
    let body = Body::zonotope(&DVector::repeat(d, 3.0), &generators).expect("the sizes are valid");
    (body, d as f64 * LN_2 + determinants(&generators, &[]).ln())
}
