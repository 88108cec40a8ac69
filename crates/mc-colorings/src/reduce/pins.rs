//! Removing the vertices that have one colour.

use std::borrow::Cow;

use super::obstacle::Obstacle;
use crate::{Color, Problem};

/// A problem in which every list has at least two colours. It has as many colourings as the original.
#[derive(Clone, Debug)]
pub struct Unpinned<'a> {
    /// The problem on the free vertices.
    pub problem: Cow<'a, Problem>,
    /// Their numbers in the original.
    pub vertices: Vec<u32>,
    /// The other vertices, with their colours.
    pub pins: Vec<(usize, Color)>,
}

impl Problem {
    /// Removes each pinned vertex, and its colour from its neighbours' lists, which may pin more.
    pub fn without_pins(&self) -> Result<Unpinned<'_>, Obstacle> {
        if let Some(v) = self.first_loop() {
            return Err(Obstacle::Loop(v));
        }
        let mut problem = Cow::Borrowed(self);
        let mut pins = Vec::new();
        let mut waiting: Vec<usize> =
            (0..self.vertices()).filter(|&v| self.list(v).len() < 2).collect();
        while let Some(v) = waiting.pop() {
            let color = problem.list(v).iter().next().ok_or(Obstacle::NoColorLeft(v))?;
            pins.push((v, color));
            for u in self.neighbours(v) {
                if problem.list(u).contains(color) {
                    let rest: Vec<Color> =
                        problem.list(u).iter().filter(|&other| other != color).collect();
                    match rest.len() {
                        0 => return Err(Obstacle::NoColorLeft(u)),
                        1 => waiting.push(u),
                        _ => {}
                    }
                    problem.to_mut().set_list(u, rest);
                }
            }
        }
        let vertices: Vec<u32> =
            (0..self.vertices() as u32).filter(|&v| problem.list(v as usize).len() > 1).collect();
        if !pins.is_empty() {
            problem = Cow::Owned(problem.induced(&vertices, true));
        }
        Ok(Unpinned { problem, vertices, pins })
    }
}
