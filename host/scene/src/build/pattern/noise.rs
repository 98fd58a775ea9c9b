//! Random numbers that are part of the format: a scene must give the same bodies for ever, which no library's
//! generator promises.

/// The SplitMix64 sequence that starts from a seed.
pub struct Noise(pub u64);

impl Noise {
    /// From -1 to 1.
    pub fn signed(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.0;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (bits ^ (bits >> 31)) as i64 as f64 / i64::MAX as f64
    }

    pub fn between(&mut self, range: [f32; 2]) -> f32 {
        let [low, high] = range.map(f64::from);
        (low + (high - low) * (self.signed() + 1.0) / 2.0) as f32
    }
}
