//! Rows of any lengths in one array, as sparse matrices and graphs are stored.

use std::ops::{Index, Range};

/// Compressed rows: all items side by side, and the place where each row starts.
///
/// ```
/// let rows = mc_core::Rows::from_iter([vec![4, 5], vec![], vec![6]]);
/// assert_eq!((rows.len(), &rows[0], rows.places(2)), (3, &[4, 5][..], 2..3));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rows<T> {
    /// One for each row, and one for the end of the last.
    starts: Vec<usize>,
    items: Vec<T>,
}

impl<T> Rows<T> {
    /// No rows yet, with room for this many items.
    pub fn with_capacity(items: usize) -> Self {
        Self { starts: vec![0], items: Vec::with_capacity(items) }
    }

    /// Deals items into `rows` rows by a counting sort, which calls `entries` twice. An entry is a row
    /// and an item. Rows fill from the back, so each holds its items in the reverse of their order.
    pub fn deal<I>(rows: usize, entries: impl Fn() -> I) -> Self
    where
        I: Iterator<Item = (usize, T)>,
        T: Clone + Default,
    {
        let mut starts = vec![0; rows + 1];
        entries().for_each(|(row, _)| starts[row] += 1);
        (0..rows).for_each(|row| starts[row + 1] += starts[row]);
        let mut items = vec![T::default(); starts[rows]];
        entries().for_each(|(row, item)| {
            starts[row] -= 1;
            items[starts[row]] = item;
        });
        Self { starts, items }
    }

    /// Adds a row.
    pub fn push(&mut self, row: impl IntoIterator<Item = T>) {
        self.items.extend(row);
        self.starts.push(self.items.len());
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where a row lies among the [`items`](Self::items).
    #[inline]
    pub fn places(&self, row: usize) -> Range<usize> {
        self.starts[row]..self.starts[row + 1]
    }

    /// The items of all rows, in order.
    #[inline]
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// The items of a row, to be changed.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        let places = self.places(row);
        &mut self.items[places]
    }

    /// Each row in turn.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> {
        self.starts.windows(2).map(|ends| &self.items[ends[0]..ends[1]])
    }

    /// Sorts each row, and drops its repeats.
    pub fn sort_and_dedup(&mut self)
    where
        T: Copy + Ord,
    {
        let mut kept = 0;
        for row in 0..self.len() {
            let places = self.places(row);
            self.items[places.clone()].sort_unstable();
            self.starts[row] = kept;
            for place in places {
                if kept == self.starts[row] || self.items[kept - 1] != self.items[place] {
                    self.items[kept] = self.items[place];
                    kept += 1;
                }
            }
        }
        let rows = self.len();
        self.starts[rows] = kept;
        self.items.truncate(kept);
    }
}

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl<T> Index<usize> for Rows<T> {
    type Output = [T];

    #[inline]
    fn index(&self, row: usize) -> &[T] {
        &self.items[self.places(row)]
    }
}

impl<T, R: IntoIterator<Item = T>> FromIterator<R> for Rows<T> {
    fn from_iter<I: IntoIterator<Item = R>>(rows: I) -> Self {
        let mut all = Self::default();
        rows.into_iter().for_each(|row| all.push(row));
        all
    }
}
