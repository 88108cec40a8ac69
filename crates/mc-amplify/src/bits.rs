//! Random bits, counted one by one.

use rand::Rng;

use crate::AmplifyError;

/// Hands out the bits of a generator or of a buffer. Each is counted, and none is skipped.
pub struct BitSource<'a> {
    /// Some more bits, and how many.
    refill: Box<dyn FnMut() -> Option<(u64, u32)> + Send + 'a>,
    buffer: u128,
    buffered: u32,
    used: u64,
}

impl<'a> BitSource<'a> {
    /// The bits of a generator, which never run out.
    pub fn from_rng(mut rng: impl Rng + Send + 'a) -> Self {
        Self::new(move || Some((rng.next_u64(), 64)))
    }

    /// The bits of some bytes, each from its least significant. A byte is read only when it is needed.
    pub fn from_bytes(bytes: impl IntoIterator<Item = u8, IntoIter: Send + 'a>) -> Self {
        let mut bytes = bytes.into_iter();
        Self::new(move || Some((bytes.next()?.into(), 8)))
    }

    fn new(refill: impl FnMut() -> Option<(u64, u32)> + Send + 'a) -> Self {
        Self { refill: Box::new(refill), buffer: 0, buffered: 0, used: 0 }
    }

    /// The next `count` bits, at most 64, with the first as the least significant. After an error,
    /// those that were too few are still there.
    #[inline]
    pub fn take(&mut self, count: u32) -> Result<u64, AmplifyError> {
        crate::require(count <= 64, "at most 64 bits can be taken at once")?;
        while self.buffered < count {
            let Some((bits, length)) = (self.refill)() else {
                return Err(AmplifyError::OutOfBits(self.used + u64::from(self.buffered)));
            };
            self.buffer |= u128::from(bits) << self.buffered;
            self.buffered += length;
        }
        let bits = (self.buffer & ((1 << count) - 1)) as u64;
        (self.buffer, self.buffered) = (self.buffer >> count, self.buffered - count);
        self.used += u64::from(count);
        Ok(bits)
    }

    /// The number of bits taken so far.
    pub fn used(&self) -> u64 {
        self.used
    }

    /// The next `count` bits, as limbs.
    pub(crate) fn limbs(&mut self, count: usize) -> Result<Box<[u64]>, AmplifyError> {
        (0..count).step_by(64).map(|done| self.take((count - done).min(64) as u32)).collect()
    }
}
