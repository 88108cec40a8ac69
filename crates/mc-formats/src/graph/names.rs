//! What a file calls its vertices.

use std::borrow::Cow;
use std::collections::HashMap;

/// The names of the vertices of a graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Names {
    /// They count up from this number.
    From(u64),
    /// They are these numbers, in increasing order.
    Numbers(Vec<u64>),
    /// They are these words, in the order of the file.
    Words(Vec<String>),
}

impl Names {
    /// The name of a vertex, which is empty if there is no such vertex.
    pub fn get(&self, vertex: usize) -> Cow<'_, str> {
        match self {
            Self::From(first) => Some((first + vertex as u64).to_string().into()),
            Self::Numbers(numbers) => numbers.get(vertex).map(|number| number.to_string().into()),
            Self::Words(words) => words.get(vertex).map(Cow::from),
        }
        .unwrap_or_default()
    }
}

/// A whole number, also as a spreadsheet prints it from a column of floats. `007` is a name.
pub(super) fn integer(cell: &str) -> Option<u64> {
    let (digits, decimals) = cell.split_once(['.', ',']).unwrap_or((cell, ""));
    let is_plain = digits == "0" || !digits.starts_with(['0', '+']);
    digits
        .parse()
        .ok()
        .filter(|&number| is_plain && number < WORD && matches!(decimals, "" | "0" | "00"))
}

/// The bit that marks a key as the index of a word, and not a number.
const WORD: u64 = 1 << 63;

pub(super) fn is_word(key: u64) -> bool {
    key >= WORD
}

/// Turns names into keys as they are read, and the keys into vertices at the end.
#[derive(Default)]
pub(super) struct Register {
    words: HashMap<String, u64>,
}

impl Register {
    pub(super) fn key(&mut self, name: &str) -> u64 {
        let next = WORD | self.words.len() as u64;
        let known = integer(name).or_else(|| self.words.get(name).copied());
        // Names that differ only in their kind of space look the same.
        let tidy = || name.split_whitespace().collect::<Vec<_>>().join(" ");
        known.unwrap_or_else(|| *self.words.entry(tidy()).or_insert(next))
    }

    pub(super) fn words(&self) -> usize {
        self.words.len()
    }

    /// Replaces each key by its vertex, and returns the number of vertices with their names.
    ///
    /// If numbers are too few to reach `promised`, the least unused ones are isolated vertices.
    pub(super) fn finish(self, keys: &mut [u64], promised: usize) -> (usize, Names) {
        let mut known = keys.to_vec();
        known.sort_unstable();
        known.dedup();
        if self.words.is_empty() {
            let first = known.first().map_or(0, |&least| least.min(1));
            let unused = (first..).filter(|number| known.binary_search(number).is_err());
            known.extend(unused.take(promised.saturating_sub(known.len())).collect::<Vec<_>>());
            known.sort_unstable();
        }
        let first = known.first().copied().unwrap_or(0);
        let is_dense = known.last().is_none_or(|last| last - first == known.len() as u64 - 1);
        for key in keys {
            *key = if is_dense {
                *key - first
            } else {
                known.partition_point(|other| other < key) as u64
            };
        }
        let mut words: Vec<(String, u64)> = self.words.into_iter().collect();
        words.sort_unstable_by_key(|&(_, key)| key);
        let vertices = known.len();
        let names = match (words.is_empty(), is_dense) {
            (true, true) => Names::From(first),
            (true, false) => Names::Numbers(known),
            _ => {
                let numbers = known.iter().take_while(|&&key| !is_word(key)).map(u64::to_string);
                Names::Words(numbers.chain(words.into_iter().map(|(word, _)| word)).collect())
            }
        };
        (vertices, names)
    }
}
