//! Colours that no list tells apart.

use std::collections::HashMap;

use rand::Rng;

use crate::list::List;
use crate::{Color, Problem};

/// A partition of the colours. Permuting within a class changes no count, so a table needs one entry
/// for all colourings that differ in that way. Without lists there is one class.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Classes {
    k: u32,
    /// Both are empty without lists.
    class_of: Vec<usize>,
    members: Vec<Vec<Color>>,
}

impl Classes {
    pub(super) fn new(problem: &Problem) -> Self {
        let k = problem.colors();
        let (mut marks, mut next) = (vec![0; if problem.has_lists() { k as usize } else { 0 }], 0);
        for v in (0..problem.vertices()).filter(|&v| problem.has_list(v)) {
            let mut split = HashMap::new();
            for color in problem.list(v).iter() {
                let mark = &mut marks[color as usize];
                *mark = *split.entry(*mark).or_insert_with(|| {
                    next += 1;
                    next
                });
            }
        }
        let (mut numbers, mut members) = (HashMap::new(), Vec::new());
        let number = |(color, mark): (Color, usize)| {
            let class = *numbers.entry(mark).or_insert(members.len());
            members.resize(members.len().max(class + 1), Vec::new());
            members[class].push(color);
            class
        };
        Self { k, class_of: (0..).zip(marks).map(number).collect(), members }
    }

    pub(super) fn count(&self) -> usize {
        self.members.len().max(1)
    }

    pub(super) fn of(&self, color: Color) -> usize {
        self.class_of.get(color as usize).copied().unwrap_or(0)
    }

    pub(super) fn members(&self, class: usize) -> List<'_> {
        self.members.get(class).map_or(List::Full(self.k), |colors| List::Only(colors))
    }

    /// The classes that make up a list, in increasing order.
    pub(super) fn within(&self, list: List) -> impl Iterator<Item = usize> {
        let (all, some) = match list {
            List::Full(_) => (self.count(), &[][..]),
            List::Only(colors) => (0, colors),
        };
        let leaders = some.iter().filter(|&&color| self.members[self.of(color)][0] == color);
        (0..all).chain(leaders.map(|&color| self.of(color)))
    }

    /// A uniform colour of the class other than these, of which there must be one.
    pub(super) fn fresh<R: Rng + ?Sized>(
        &self,
        class: usize,
        mut taken: Vec<Color>,
        rng: &mut R,
    ) -> Color {
        self.members(class).restrict(&mut taken);
        self.members(class).random_outside(&taken, rng).expect("the class is not used up")
    }
}
