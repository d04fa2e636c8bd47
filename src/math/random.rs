//! Random numbers that repeat on every machine.

/// A stream whose every number is a function of a seed, a stream number and a counter, so agents
/// can draw in any order, on any thread. It is SplitMix64 (Steele, Lea and Flood, 2014), which
/// suits games but not secrets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Random {
    state: u64,
}

impl Random {
    /// 2^64 divided by the golden ratio.
    const STEP: u64 = 0x9E37_79B9_7F4A_7C15;

    /// The start of a seed's first stream.
    pub fn new(seed: u64) -> Self {
        Self::at(seed, 0, 0)
    }

    /// One of a seed's streams, such as an agent's, after `counter` draws.
    #[inline]
    pub fn at(seed: u64, stream: u64, counter: u64) -> Self {
        let start = mix(mix(seed).wrapping_add(stream.wrapping_mul(Self::STEP)));
        Self { state: start.wrapping_add(counter.wrapping_mul(Self::STEP)) }
    }

    /// All that there is to it, for a snapshot.
    #[inline]
    pub(crate) fn state(self) -> u64 {
        self.state
    }

    #[inline]
    pub(crate) fn from_state(state: u64) -> Self {
        Self { state }
    }

    /// 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(Self::STEP);
        mix(self.state)
    }

    /// A number from `low` to `high`, in 2^24 even steps.
    #[inline]
    pub fn real(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * ((self.bits() >> 40) as f32 / (1 << 24) as f32)
    }

    /// A number from 0 up to 1, in 2^53 even steps.
    #[inline]
    pub fn fraction(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A whole number below `count`; 0 if that is 0.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }

    /// True with the given probability.
    #[inline]
    pub fn chance(&mut self, probability: f32) -> bool {
        self.real(0.0, 1.0) < probability
    }
}

#[inline]
fn mix(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}
