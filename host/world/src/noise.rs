//! Seeded random numbers. They are part of the scene format: a seed must give the same bodies in every release,
//! which no library's generator promises.

/// What each draw adds to the state.
const INCREMENT: u64 = 0x9e37_79b9_7f4a_7c15;

/// Steele, Lea and Flood's SplitMix64 sequence, from a seed.
#[derive(Clone, Debug)]
pub struct Noise(pub u64);

impl Noise {
    /// The next 64 bits.
    pub fn bits(&mut self) -> u64 {
        self.skip(1);
        let bits = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }

    /// Passes over so many draws.
    pub fn skip(&mut self, draws: u64) {
        self.0 = self.0.wrapping_add(INCREMENT.wrapping_mul(draws));
    }

    /// Evenly from -1 to 1.
    pub fn signed(&mut self) -> f64 {
        self.bits() as i64 as f64 / i64::MAX as f64
    }

    /// Evenly from the first number to the second.
    pub fn between(&mut self, range: [f32; 2]) -> f32 {
        let [low, high] = range.map(f64::from);
        (low + (high - low) * (self.signed() + 1.0) / 2.0) as f32
    }
}
