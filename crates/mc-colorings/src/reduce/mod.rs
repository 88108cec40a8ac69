//! Everything that can be counted and sampled by a formula, and the pieces that remain.

mod obstacle;
mod pins;
mod simplicial;

use std::collections::BTreeMap;

use mc_core::{Cancelled, Observer};
use mc_graph::Block;
pub use obstacle::Obstacle;
pub use pins::Unpinned;
use rand::Rng;

use crate::chain::free_color;
use crate::problem::NONE;
use crate::{Color, Problem};

/// A part of the problem that is coloured independently of the others.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Piece {
    pub(crate) problem: Problem,
    /// Its vertices in the whole.
    vertices: Vec<u32>,
    /// The place of the vertex that it shares with an earlier piece. Such a piece has no lists, so
    /// one in k of its colourings fits any colour there.
    joint: Option<usize>,
}

/// The count of a problem is Π factors × Π counts of the pieces / k^joints.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Reduction {
    pins: Vec<(usize, Color)>,
    /// In the order of removal.
    simplicial: Vec<u32>,
    /// How many of those leave each number of choices.
    pub(crate) factors: BTreeMap<u32, u32>,
    pub(crate) pieces: Vec<Piece>,
}

impl Reduction {
    pub(crate) fn new(
        whole: &Problem,
        observer: &dyn Observer,
    ) -> Result<Result<Self, Obstacle>, Cancelled> {
        let reduction = Self::until_cancelled(whole, observer);
        observer.check().map(|()| reduction)
    }

    fn until_cancelled(whole: &Problem, observer: &dyn Observer) -> Result<Self, Obstacle> {
        let Unpinned { problem, vertices, pins } = whole.without_pins()?;
        let peeled = simplicial::peel(&problem, observer)
            .map_err(|v| Obstacle::Clique(vertices[v] as usize))?;
        let mut factors = BTreeMap::new();
        let mut is_left = vec![true; vertices.len()];
        for &(v, choices) in &peeled {
            *factors.entry(choices).or_default() += 1;
            is_left[v as usize] = false;
        }
        let piece = |block: Block| Piece {
            problem: problem.induced(&block.vertices, block.joint.is_none()),
            vertices: block.vertices.iter().map(|&v| vertices[v as usize]).collect(),
            joint: block.joint,
        };
        // A list breaks the symmetry of the colours, which a split needs.
        let blocks = problem.graph().blocks(|v| is_left[v], |v| problem.has_list(v), observer);
        let blocks = blocks.unwrap_or_default().into_iter();
        let pieces = blocks.take_while(|_| !observer.cancelled()).map(piece).collect();
        let simplicial = peeled.iter().map(|&(v, _)| vertices[v as usize]).collect();
        Ok(Self { pins, simplicial, factors, pieces })
    }

    pub(crate) fn joints(&self) -> u32 {
        self.pieces.iter().filter(|piece| piece.joint.is_some()).count() as u32
    }

    /// A uniform colouring of the whole, from independent uniform colourings of the pieces in order.
    pub(crate) fn assemble<R: Rng + ?Sized>(
        &self,
        whole: &Problem,
        parts: Vec<Vec<Color>>,
        rng: &mut R,
    ) -> Vec<Color> {
        let mut coloring = vec![NONE; whole.vertices()];
        self.pins.iter().for_each(|&(v, color)| coloring[v] = color);
        for (Piece { vertices, joint, .. }, part) in self.pieces.iter().zip(parts) {
            // Swapping two colours makes the piece fit at its joint.
            let [a, b] =
                joint.map_or([NONE; 2], |joint| [part[joint], coloring[vertices[joint] as usize]]);
            for (&v, color) in vertices.iter().zip(part) {
                coloring[v as usize] = if color == a || color == b { a ^ b ^ color } else { color };
            }
        }
        for v in self.simplicial.iter().rev().map(|&v| v as usize) {
            coloring[v] =
                free_color(whole, v, &coloring, rng).expect("a simplicial vertex has a choice");
        }
        coloring
    }
}

impl Piece {
    /// The same obstacle, in terms of the whole.
    pub(crate) fn lift(&self, obstacle: Obstacle) -> Obstacle {
        match obstacle {
            Obstacle::Clique(v) => Obstacle::Clique(self.vertices[v] as usize),
            other => other,
        }
    }
}
