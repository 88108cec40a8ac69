//! A table from patterns of colours to big integers, as a trie in one array.
//!
//! A pattern has a label for each vertex: the class of its colour, and how many other colours of that
//! class appeared before it first did. Patterns with the value zero are left out.
//!
//! Every node is some words followed by their number, and is named by the place of that number. The
//! words of a leaf are the limbs of its value. Those of a branch each hold a label and the distance
//! back to a child, so tries that threads build apart can be appended as they are.

pub(super) type Label = u32;

/// The most vertices in a pattern.
pub(super) const MAX_WIDTH: usize = 63;
const DISTANCE_BITS: u32 = 40;

pub(super) fn label(class: usize, rank: u8) -> Label {
    (class * (MAX_WIDTH + 1)) as Label + Label::from(rank)
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Trie(Vec<u64>);

impl Trie {
    pub(super) fn words(&self) -> usize {
        self.0.len()
    }

    /// The node that was written last.
    pub(super) fn root(&self) -> Option<usize> {
        self.0.len().checked_sub(1)
    }

    /// The limbs of a leaf, least significant first.
    #[inline]
    pub(super) fn contents(&self, node: usize) -> &[u64] {
        &self.0[node - self.0[node] as usize..node]
    }

    #[inline]
    pub(super) fn child(&self, node: usize, label: Label) -> Option<usize> {
        let edges = self.contents(node);
        let label_of = |edge: &u64| (edge >> DISTANCE_BITS) as Label;
        // Labels increase, so with one class a label is at or just before its own place.
        let edge = match edges.get(..=label as usize).unwrap_or(edges) {
            few if few.len() <= 16 => few.iter().rev().find(|edge| label_of(edge) <= label)?,
            many => many.get(many.partition_point(|edge| label_of(edge) < label))?,
        };
        (label_of(edge) == label).then(|| node - (edge & ((1 << DISTANCE_BITS) - 1)) as usize)
    }

    /// Writes a leaf, unless its value is zero.
    pub(super) fn push_leaf(&mut self, limbs: &[u64]) -> Option<usize> {
        self.0.extend_from_slice(limbs);
        self.close(limbs.len())
    }

    /// Writes a branch, unless it has no children. Their labels must increase.
    pub(super) fn push_branch(&mut self, children: &[(Label, usize)]) -> Option<usize> {
        let node = self.0.len() + children.len();
        self.0.extend(
            children
                .iter()
                .map(|&(label, child)| u64::from(label) << DISTANCE_BITS | (node - child) as u64),
        );
        self.close(children.len())
    }

    /// Copies in another trie, and returns its root.
    pub(super) fn append(&mut self, other: &Self) -> Option<usize> {
        self.0.extend_from_slice(&other.0);
        other.root().and(self.root())
    }

    fn close(&mut self, words: usize) -> Option<usize> {
        (words > 0).then(|| {
            self.0.push(words as u64);
            self.0.len() - 1
        })
    }
}

/// `sum += a × b`, on limbs without leading zeros. Neither factor may be zero.
///
/// The table's values never leave their array, which spares an allocation for each.
#[inline]
pub(super) fn add_product(sum: &mut Vec<u64>, a: &[u64], b: &[u64]) {
    if sum.len() < a.len() + b.len() - 1 {
        sum.resize(a.len() + b.len() - 1, 0);
    }
    for (shift, &factor) in b.iter().enumerate() {
        let mut carry = 0;
        let (low, high) = sum[shift..].split_at_mut(a.len());
        for (limb, &digit) in low.iter_mut().zip(a) {
            (*limb, carry) = digit.carrying_mul_add(factor, carry, *limb);
        }
        for limb in high {
            (*limb, carry) = carry.carrying_mul_add(1, 0, *limb);
        }
        if carry != 0 {
            sum.push(carry);
        }
    }
}

pub(super) fn to_big(limbs: &[u64]) -> num_bigint::BigUint {
    num_bigint::BigUint::new(
        limbs.iter().flat_map(|&limb| [limb as u32, (limb >> 32) as u32]).collect(),
    )
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn limbs_agree_with_big_integers() {
        let mut rng = mc_core::stream(0, 0);
        for _ in 0..10_000 {
            // Limbs of all ones make carries run far.
            let [mut sum, a, b] = [0, 1, 1].map(|least| {
                let limbs = 0..rng.random_range(least..5);
                limbs
                    .map(|_| [u64::MAX, 1, rng.random_range(1..u64::MAX)][rng.random_range(0..3)])
                    .collect::<Vec<_>>()
            });
            let expected = to_big(&sum) + to_big(&a) * to_big(&b);
            add_product(&mut sum, &a, &b);
            assert_eq!(sum, expected.to_u64_digits());
        }
    }
}
