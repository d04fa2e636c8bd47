//! Hashes that are equal on every machine.

use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// Hashes simulation state or palettes, to compare runs between machines.
///
/// It is XXH3 over little-endian values. All NaNs count as one, since CPUs make different ones.
#[derive(Clone, Default)]
pub struct StateHasher(Xxh3Default);

impl StateHasher {
    /// Nothing hashed yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds bytes.
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.update(bytes);
        self
    }

    /// Adds a whole number.
    pub fn integer(&mut self, integer: u64) -> &mut Self {
        self.bytes(&integer.to_le_bytes())
    }

    /// Adds floats.
    pub fn floats(&mut self, floats: &[f32]) -> &mut Self {
        const QUIET_NAN: u32 = 0x7FC0_0000;
        let mut buffer = [[0; 4]; 256];
        for floats in floats.chunks(buffer.len()) {
            for (bytes, float) in buffer.iter_mut().zip(floats) {
                *bytes = if float.is_nan() { QUIET_NAN } else { float.to_bits() }.to_le_bytes();
            }
            self.bytes(buffer[..floats.len()].as_flattened());
        }
        self
    }

    /// The hash of all that was added.
    pub fn finish(&self) -> u64 {
        self.0.digest()
    }
}

impl std::fmt::Debug for StateHasher {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "StateHasher({:016x})", self.finish())
    }
}

/// What an id or a key holds of the `nth` thing with a name. Its top bit is set, so it is no index.
pub(crate) fn name_hash(name: &str, nth: u64) -> u32 {
    xxh3_64(name.as_bytes()).wrapping_add(nth.wrapping_mul(0x9e37_79b9)) as u32 | 1 << 31
}
