//! Counting what a scene asks for, before any of it is made.

use enginebay_text::grouped;
use enginebay_world::{BodySpec, MAX_POOLED, World};

use crate::error::{Built, Fault};
use crate::limits;

/// Every sum and product saturates.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub bodies: u64,
    pub shapes: u64,
    pub joints: u64,
    pub scatters: u64,
    /// The shapes that emitters may come to hold.
    pub pooled: u64,
    pub effects: u64,
}

impl Counts {
    pub fn of(world: &World) -> Counts {
        let shapes = world.all_bodies().map(|body| body.shapes().len() as u64).sum();
        Counts {
            bodies: world.body_count() as u64,
            shapes,
            joints: world.joints().count() as u64,
            ..Counts::default()
        }
    }

    pub fn one(body: &BodySpec) -> Counts {
        Counts { bodies: 1, shapes: body.shapes.len() as u64, ..Counts::default() }
    }

    pub fn times(self, copies: u64) -> Counts {
        let [bodies, shapes, joints] =
            [self.bodies, self.shapes, self.joints].map(|it| it.saturating_mul(copies));
        Counts { bodies, shapes, joints, ..self }
    }

    /// Adds what `field` asks for, unless that passes a limit.
    pub fn add(&mut self, more: Counts, field: &str) -> Built {
        for (sum, more, limit, what) in [
            (&mut self.bodies, more.bodies, limits::BODIES, "bodies"),
            (&mut self.shapes, more.shapes, limits::SHAPES, "shapes"),
            (&mut self.joints, more.joints, limits::JOINTS, "joints"),
            (&mut self.scatters, more.scatters, limits::SCATTERS, "scatters"),
            (&mut self.pooled, more.pooled, MAX_POOLED as usize, "pooled shapes"),
            (&mut self.effects, more.effects, limits::EFFECTS, "effects"),
        ] {
            *sum = sum.saturating_add(more);
            if *sum > limit as u64 {
                let (sum, limit) = (grouped(sum), grouped(limit));
                return Err(Fault::new(
                    field,
                    format!("brings the scene to {sum} {what}, above the limit of {limit}"),
                ));
            }
        }
        Ok(())
    }
}
