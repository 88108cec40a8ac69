//! The fields GF(2ʷ) for w up to 64, as polynomials over GF(2).

/// Multiplication by x, which is all that two-point sampling needs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    width: u32,
    modulus: u128,
}

impl Field {
    /// Takes the first irreducible polynomial of this degree.
    pub(crate) fn new(width: u32) -> Self {
        let candidates = (1_u128..).step_by(2).map(|low| Self { width, modulus: 1 << width | low });
        candidates.into_iter().find(Self::is_irreducible).expect("every degree has one")
    }

    pub(crate) fn times_x(&self, element: u64) -> u64 {
        let shifted = u128::from(element) << 1;
        shifted.min(shifted ^ self.modulus) as u64
    }

    fn multiply(&self, a: u64, b: u64) -> u64 {
        (0..self.width).rev().fold(0, |product, bit| self.times_x(product) ^ (a * (b >> bit & 1)))
    }

    /// Ben-Or's test: a factor of degree i would divide x^(2ⁱ) − x.
    fn is_irreducible(&self) -> bool {
        let squares = std::iter::successors(Some(2), |&power| Some(self.multiply(power, power)));
        squares
            .skip(1)
            .take(self.width as usize / 2)
            .all(|power| gcd(self.modulus, u128::from(power ^ 2)) == 1)
    }
}

fn gcd(mut a: u128, mut b: u128) -> u128 {
    while b != 0 {
        (a, b) = if a.leading_zeros() > b.leading_zeros() {
            (b, a)
        } else {
            (b, a ^ b << (b.leading_zeros() - a.leading_zeros()))
        };
    }
    a
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_moduli_are_the_known_ones() {
        // Those of AES and of the usual GF(2³²) and GF(2⁶⁴).
        assert_eq!(
            [1, 2, 8, 32, 64].map(|width| Field::new(width).modulus ^ 1 << width),
            [1, 3, 0x1b, 0x8d, 0x1b]
        );
    }

    #[test]
    fn every_element_but_zero_has_an_inverse() {
        for field in (1..=9).map(Field::new) {
            let elements = || 1..1 << field.width;
            assert!(elements().all(|a| elements().any(|b| field.multiply(a, b) == 1)));
        }
    }
}
