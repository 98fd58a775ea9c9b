//! The `scatter` generator: copies at random places, each tried until it is clear of everything before it.

use std::f32::consts::PI;

use enginebay_api::{Rotation, Vec2};
use enginebay_text::grouped;
use enginebay_world::Noise;
use enginebay_world::{Bounds, MinMax, Motion, World};

use super::free_space::{Disc, FreeSpace};
use super::{Extent, Place};
use crate::build::quantity::{length, range, scale, vector};
use crate::error::{Built, Fault, require};
use crate::{Units, format};

/// The tries that one copy may take. They run out when discs cover about half of the area.
const TRIES: u64 = 2_000;
/// The tries that a copy may take on average, which bounds the time that a huge scatter takes to fail.
const MEAN_TRIES: u64 = 10;
/// Tries on top of that, so that any scatter of a few thousand can be packed tight.
const SPARE_TRIES: u64 = 1_000_000;

pub struct Scatter {
    count: u64,
    size: Vec2,
    seed: u64,
    scale: [f32; 2],
    angle: [f32; 2],
    speed: [f32; 2],
    gap: f32,
}

impl Scatter {
    pub fn new(written: &format::Scatter, units: Units) -> Built<Scatter> {
        let angle =
            range(written.angle.unwrap_or_default(), |it| units.unmirrored().angle_to_si(it), "angle")?;
        let scatter = Scatter {
            count: written.count.0 as u64,
            size: vector(written.size, units.unmirrored(), "size")?,
            seed: written.seed.map_or(0, |seed| seed.0 as u64),
            scale: written.scale.map_or(Ok([1.0; 2]), |it| range(it, |factor| factor as f32, "scale"))?,
            angle: units.ordered(angle.map(|it| units.oriented(it))),
            speed: range(written.speed.unwrap_or_default(), |it| units.length_to_si(it), "speed")?,
            gap: length(written.gap.unwrap_or(0.0), units, "gap")?,
        };
        scale(scatter.scale[0], "scale").and(scale(scatter.scale[1], "scale"))?;
        for (field, least) in [
            ("size", scatter.size.x.at_most(scatter.size.y)),
            ("speed", scatter.speed[0]),
            ("gap", scatter.gap),
        ] {
            require(least >= 0.0, field, "must be zero or more")?;
        }
        Ok(scatter)
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn places(&self, base: Place, one: Extent, world: &World) -> Built<Vec<Place>> {
        require(one.radius > 0.0, "", "needs a shape to keep apart: give the entry a `circle`, for example")?;
        let (middle, half) = (base.motion.position, self.size / 2.0);
        let area = Bounds { min: middle - half, max: middle + half };
        let mut free_space = FreeSpace::new(area, self.count, one.radius * self.scale[1], self.gap, world);
        let mut noise = Noise(self.seed);
        let mut tries = SPARE_TRIES + MEAN_TRIES * self.count;
        let place = |index| {
            let [scale, turn, speed, heading] =
                [self.scale, self.angle, self.speed, [-PI, PI]].map(|range| noise.between(range));
            let radius = one.radius * scale;
            let slack = (half - Vec2::splat(radius)).max(Vec2::ZERO);
            let mut discs = (0..TRIES.min(tries)).map(|_| {
                tries -= 1;
                let offset =
                    Vec2::new(noise.between([-slack.x, slack.x]), noise.between([-slack.y, slack.y]));
                Disc { center: middle + offset, radius }
            });
            let disc = discs.find(|&disc| free_space.take(disc)).ok_or_else(|| self.too_many(index))?;
            let to_center = Rotation::new(turn).apply((one.bounds.min + one.bounds.max) * (scale / 2.0));
            let motion = Motion {
                position: disc.center - to_center,
                angle: base.motion.angle + turn,
                velocity: base.motion.velocity + Rotation::new(heading).apply(Vec2::X * speed),
                ..base.motion
            };
            Ok(Place { motion, scale })
        };
        (0..self.count).map(place).collect()
    }

    fn too_many(&self, placed: u64) -> Fault {
        let (placed, count) = (grouped(placed), grouped(self.count));
        let problem =
            format!("only {placed} of {count} found room; give a larger `size`, or fewer or smaller copies");
        Fault::new("count", problem)
    }
}
