//! Jerrum's coupling of Glauber dynamics.

use mc_core::RandomMap;
use mc_coupling::Coupling;
use rand::Rng;

use super::glauber::Glauber;
use crate::Color;
use crate::list::List;

/// Both copies pick the same vertex. Where X proposes the colour c, Y proposes [g(c)](Self::partner).
///
/// The number of vertices where they disagree shrinks on average by [`Glauber::rate`].
#[derive(Clone, Copy, Debug)]
pub struct JerrumCoupling<'a>(pub Glauber<'a>);

impl JerrumCoupling<'_> {
    /// The bijection g. If the copies agree at the vertex, it swaps colours that only X has around it
    /// with colours that only Y has, so that the two are rejected together. It fixes all else.
    pub fn partner(&self, x: &[Color], y: &[Color], vertex: usize, color: Color) -> Color {
        let problem = self.0.problem;
        if x[vertex] != y[vertex]
            || problem.is_blocked(vertex, color, x) == problem.is_blocked(vertex, color, y)
        {
            return color;
        }
        let only = |one: &[Color], other: &[Color]| {
            let mut colors: Vec<Color> = problem.neighbours(vertex).map(|u| one[u]).collect();
            colors.retain(|&color| !problem.is_blocked(vertex, color, other));
            List::Full(problem.colors()).restrict(&mut colors);
            colors
        };
        let mut swaps = only(x, y).into_iter().zip(only(y, x)).flat_map(|(a, b)| [(a, b), (b, a)]);
        swaps.find(|&(from, _)| from == color).map_or(color, |(_, to)| to)
    }
}

impl<'a> Coupling for JerrumCoupling<'a> {
    type Kernel = Glauber<'a>;

    fn kernel(&self) -> &Glauber<'a> {
        &self.0
    }

    fn step<R: Rng + ?Sized>(&self, x: &mut Vec<Color>, y: &mut Vec<Color>, rng: &mut R) {
        let (vertex, color) = self.0.noise(rng);
        let partner = self.partner(x, y, vertex, color);
        self.0.apply(x, &(vertex, color));
        self.0.apply(y, &(vertex, partner));
    }
}
