//! Fluids and emitters as a recording holds them.

use anyhow::Result;
use enginebay_world::{Bounds, Color, EmitterSpec, FluidSpec, Serial, Spread};

use super::bodies::BodyRecord;
use super::fields::{Pair, pair, sparse, vector};

fn corners(region: Option<Bounds>) -> Option<[Pair; 2]> {
    region.map(|Bounds { min, max }| [min, max].map(pair))
}

fn region(corners: Option<[Pair; 2]>) -> Option<Bounds> {
    corners.map(|[min, max]| Bounds { min: vector(min), max: vector(max) })
}

sparse! {
    FluidRecord {
        /// The least and the greatest corner.
        region: Option<[Pair; 2]> = None,
        density: f32 = 2.0,
        current: Pair = [0.0; 2],
        color: Option<[u8; 3]> = None,
    }
}

impl FluidRecord {
    pub(super) fn of(FluidSpec { region, density, current, color }: FluidSpec) -> FluidRecord {
        FluidRecord { region: corners(region), density, current: pair(current), color: color.map(|it| it.0) }
    }

    pub(super) fn spec(&self) -> FluidSpec {
        let (current, color) = (vector(self.current), self.color.map(Color));
        FluidSpec { region: region(self.region), density: self.density, current, color }
    }
}

sparse! {
    SpreadRecord {
        position: Pair = [0.0; 2],
        direction: f32 = 0.0,
        speed: f32 = 0.0,
        angle: f32 = 0.0,
        spin: f32 = 0.0,
    }
}

sparse! {
    EmitterRecord {
        on: Option<Serial> = None,
        rate: f64 = 0.0,
        start: f64 = 0.0,
        stop: Option<f64> = None,
        spread: SpreadRecord = SpreadRecord::default(),
        seed: u64 = 0,
        lifetime: Option<f64> = None,
        release_on_contact: bool = false,
        region: Option<[Pair; 2]> = None,
        prewarm: u32 = 0,
        cap: u32 = 1000,
        body: BodyRecord = BodyRecord::default(),
    }
}

impl EmitterRecord {
    pub(super) fn of(spec: &EmitterSpec) -> Option<EmitterRecord> {
        let EmitterSpec {
            ref body,
            on,
            rate,
            start,
            stop,
            spread: Spread { position, direction, speed, angle, spin },
            seed,
            lifetime,
            release_on_contact,
            region,
            prewarm,
            cap,
            // Only a scene gives these.
            parts: _,
            formation: _,
            overrides: _,
        } = *spec;
        Some(EmitterRecord {
            on,
            rate,
            start,
            stop,
            spread: SpreadRecord { position: pair(position), direction, speed, angle, spin },
            seed,
            // JSON has no infinity, which is the same as none.
            lifetime: lifetime.filter(|it| it.is_finite()),
            release_on_contact,
            region: corners(region),
            prewarm,
            cap,
            body: BodyRecord::of(body)?,
        })
    }

    /// Given its carrier's own serial.
    pub(super) fn spec(&self, on: Option<Serial>) -> Result<EmitterSpec> {
        let SpreadRecord { position, direction, speed, angle, spin } = self.spread;
        Ok(EmitterSpec {
            body: self.body.spec()?,
            on,
            rate: self.rate,
            start: self.start,
            stop: self.stop,
            spread: Spread { position: vector(position), direction, speed, angle, spin },
            seed: self.seed,
            lifetime: self.lifetime,
            release_on_contact: self.release_on_contact,
            region: region(self.region),
            prewarm: self.prewarm,
            cap: self.cap,
            ..EmitterSpec::default()
        })
    }
}
