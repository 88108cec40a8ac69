//! A table from patterns of colours to big integers, as a trie in one array.
//!
//! A pattern gives each vertex the class of its colour, and its *rank*: how many other colours of that
//! class appeared before it first did. A node has a slot for each class in the list of its vertex and
//! each rank. At the last vertex a slot holds the value. Before that it holds the distance back to a
//! child, or 0 where all is zero, so tries that threads build apart can be appended as they are.

use super::classes::Classes;
use crate::list::List;

/// The most vertices in a pattern.
pub(super) const MAX_WIDTH: usize = 63;

/// Each class of a list, with its first slot in a node at this depth.
pub(super) fn layout(
    classes: &Classes,
    list: List,
    depth: usize,
) -> impl Iterator<Item = (usize, usize)> {
    classes.within(list).scan(0, move |slots, class| {
        let first = *slots;
        *slots += classes.members(class).len().min(depth + 1);
        Some((class, first))
    })
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Trie {
    pub(super) words: Vec<u64>,
    /// `None` if all is zero.
    pub(super) root: Option<usize>,
    /// The limbs in a value.
    pub(super) stride: usize,
    /// The bits in the largest value.
    pub(super) bits: usize,
}

impl Trie {
    #[inline(always)]
    pub(super) fn child(&self, node: usize, slot: usize) -> Option<usize> {
        Some(self.words[node + slot] as usize).filter(|&back| back > 0).map(|back| node - back)
    }

    #[inline(always)]
    pub(super) fn value(&self, node: usize, slot: usize) -> &[u64] {
        &self.words[node + slot * self.stride..][..self.stride]
    }

    /// Writes a node with these children, unless it has none.
    #[inline]
    pub(super) fn push_branch(&mut self, children: &[Option<usize>]) -> Option<usize> {
        let node = self.words.len();
        children.iter().any(Option::is_some).then(|| {
            self.words.extend(
                children.iter().map(|child| child.map_or(0, |child| (node - child) as u64)),
            );
            node
        })
    }

    /// Copies in another trie, and returns its root.
    pub(super) fn append(&mut self, other: &Self) -> Option<usize> {
        let root = other.root.map(|root| root + self.words.len());
        self.words.extend_from_slice(&other.words);
        self.bits = self.bits.max(other.bits);
        root
    }
}
