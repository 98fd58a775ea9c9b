//! What happens in an instant, kept for a moment so that it can be drawn. None of it affects the simulation.

use crate::{Blow, Core, Explosion};

/// Simulated seconds for which a flash is kept.
pub const FLASH_TIME: f64 = 0.6;
const MOST_FLASHES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FlashKind {
    Explosion(Explosion),
    Blow(Blow),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flash {
    /// When it happened.
    pub time: f64,
    pub kind: FlashKind,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Flashes(Vec<Flash>);

impl Flashes {
    /// When there is no room, it takes the place of the weakest blow, if that is weaker.
    pub fn add(&mut self, time: f64, kind: FlashKind) {
        let strength = |kind| if let FlashKind::Blow(blow) = kind { blow.impulse } else { f32::INFINITY };
        if self.0.len() < MOST_FLASHES {
            self.0.push(Flash { time, kind });
        } else if let Some(weakest) =
            self.0.iter_mut().min_by(|a, b| strength(a.kind).total_cmp(&strength(b.kind)))
            && strength(weakest.kind) < strength(kind)
        {
            *weakest = Flash { time, kind };
        }
    }

    pub fn fade(&mut self, time: f64) {
        self.0.retain(|flash| time - flash.time < FLASH_TIME);
    }
}

impl Core {
    /// The explosions of the last [`FLASH_TIME`], and the blows if they are [requested](crate::World::request_blows).
    pub fn flashes(&self) -> &[Flash] {
        &self.flashes.0
    }
}
