//! The Ramanujan graphs of Lubotzky, Phillips and Sarnak.

use crate::error::{ExpanderError, require};
use crate::graph::ramanujan_bound;
use crate::{Bound, Numbered, RegularGraph};

const MAX_P: u64 = 1 << 14;
const MAX_Q: u64 = 1 << 20;

/// An invertible 2 × 2 matrix modulo q, by rows, scaled so that its first entry other than 0 is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Projective([u64; 4]);

/// The graph X(p, q), of degree p + 1.
///
/// Its edges multiply a matrix by the images of the p + 1 integer quaternions of norm p. If p is a
/// square modulo q, the vertices are the q(q² − 1)/2 elements of PSL₂(q). Otherwise they are the
/// q(q² − 1) of PGL₂(q), and the graph is bipartite.
#[derive(Clone, Debug)]
pub struct Lps {
    q: u64,
    generators: Vec<[u64; 4]>,
    inverses: Vec<u32>,
    /// The determinants that vertices have, and the place of each among them.
    determinants: Vec<u32>,
    places: Vec<u32>,
}

impl Lps {
    /// Takes distinct odd primes with q > 2√p, p < 2¹⁴ and q < 2²⁰.
    pub fn new(p: u64, q: u64) -> Result<Self, ExpanderError> {
        require(
            p < MAX_P && q < MAX_Q,
            format_args!("p must be below {MAX_P} and q below {MAX_Q}"),
        )?;
        for (name, value) in [("p", p), ("q", q)] {
            let is_odd_prime = value > 2 && (2..=value.isqrt()).all(|divisor| value % divisor != 0);
            require(is_odd_prime, format_args!("{name} must be an odd prime, and {value} is not"))?;
        }
        require(p != q, "p and q must differ")?;
        require(
            q * q > 4 * p,
            format_args!("q must be above 2√p, which is {:.2}", 2.0 * (p as f64).sqrt()),
        )?;

        let mut roots = vec![None; q as usize];
        (0..q).for_each(|x| roots[(x * x % q) as usize] = Some(x));
        let is_bipartite = roots[(p % q) as usize].is_none();
        let determinants: Vec<u32> =
            (1..q as u32).filter(|&x| is_bipartite || roots[x as usize].is_some()).collect();
        let (mut places, mut inverses) = (vec![0; q as usize], vec![1; q as usize]);
        (0..).zip(&determinants).for_each(|(place, &x)| places[x as usize] = place);
        (2..q).for_each(|x| {
            inverses[x as usize] = ((q - q / x) * u64::from(inverses[(q % x) as usize]) % q) as u32
        });

        // A solution of x² + y² + 1 = 0 turns quaternions into matrices, and norms into determinants.
        let solution = (0..q).find_map(|y| Some([roots[(q - 1 - y * y % q) as usize]?, y]));
        let [x, y] =
            solution.expect("−1 is a sum of two squares modulo any prime").map(|root| root as i64);
        let matrix = |[a, b, c, d]: [i64; 4]| {
            [a + b * x + d * y, c - b * y + d * x, d * x - b * y - c, a - b * x - d * y]
                .map(|entry| entry.rem_euclid(q as i64) as u64)
        };
        Ok(Self {
            q,
            generators: quaternions(p as i64).map(matrix).collect(),
            inverses,
            determinants,
            places,
        })
    }

    /// Whether p is no square modulo q.
    pub fn is_bipartite(&self) -> bool {
        self.determinants.len() as u64 == self.q - 1
    }
}

/// One of each eight associates of norm p: the first coordinate has a parity of its own, and the first
/// that is not 0 is positive.
fn quaternions(p: i64) -> impl Iterator<Item = [i64; 4]> {
    let (reach, parity) = (p.isqrt(), i64::from(p % 4 == 3));
    let others = move || (-reach..=reach).filter(move |x| x.rem_euclid(2) == parity);
    let triples =
        others().flat_map(move |b| others().flat_map(move |c| others().map(move |d| [b, c, d])));
    triples.filter_map(move |[b, c, d]| {
        let rest = p - b * b - c * c - d * d;
        rest.checked_isqrt().filter(|&a| a * a == rest && (a > 0 || b > 0)).map(|a| [a, b, c, d])
    })
}

impl RegularGraph for Lps {
    type Vertex = Projective;

    fn degree(&self) -> u64 {
        self.generators.len() as u64
    }

    fn ln_vertices(&self) -> f64 {
        (self.vertices() as f64).ln()
    }

    #[inline]
    fn step(&self, Projective(matrix): &mut Projective, edge: u64) {
        let ([a, b, c, d], [e, f, g, h]) = (*matrix, self.generators[edge as usize]);
        let product = [(a * e + b * g) % self.q, a * f + b * h, c * e + d * g, c * f + d * h];
        let lead = if product[0] != 0 { product[0] } else { product[1] % self.q };
        *matrix = product.map(|entry| entry * u64::from(self.inverses[lead as usize]) % self.q);
    }

    fn bound(&self) -> Option<Bound> {
        Some(Bound::symmetric(ramanujan_bound(self.degree() as f64), self.is_bipartite()))
    }
}

/// A vertex is told by its determinant, its top row, and the entry below the 1.
impl Numbered for Lps {
    fn vertices(&self) -> usize {
        (self.q * (self.q + 1)) as usize * self.determinants.len()
    }

    #[inline]
    fn vertex(&self, index: usize) -> Projective {
        let (q, index) = (self.q, index as u64);
        let (below, top, determinant) = (
            index % q,
            index / q % (q + 1),
            u64::from(self.determinants[(index / q / (q + 1)) as usize]),
        );
        Projective(if top < q {
            [1, top, below, (determinant + top * below) % q]
        } else {
            [0, 1, q - determinant, below]
        })
    }

    #[inline]
    fn index(&self, &Projective([a, b, c, d]): &Projective) -> usize {
        let q = self.q;
        let (below, top) = if a == 1 { (c, b) } else { (d, q) };
        let place = self.places[((a * d + b * (q - c)) % q) as usize];
        (below + q * (top + (q + 1) * u64::from(place))) as usize
    }
}
