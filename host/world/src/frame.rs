//! A picture of the world at one tick, for another thread to draw.

use std::sync::Arc;

use enginebay_api::{BodyKind, BodyState, Grab, JointDef, ShapeDef};

use crate::changes::is_active;
use crate::{Body, Color, FluidSpec, Serial, World};

/// What a body looks like.
#[derive(Clone, Debug)]
pub struct Figure {
    /// The [common](World::common_serial) one.
    pub serial: Serial,
    pub kind: BodyKind,
    pub color: Option<Color>,
    /// From the body's centre.
    pub shapes: Arc<[ShapeDef]>,
    /// No part of it is farther than this from its centre.
    pub reach: f32,
}

impl Figure {
    fn of(body: &Body, world: &World) -> Figure {
        Figure {
            serial: world.common_serial(body.serial),
            kind: body.properties.kind,
            color: body.color,
            shapes: Arc::clone(&body.shapes),
            reach: body.reach,
        }
    }
}

/// The part of a frame that seldom changes, and that frames share until it does.
#[derive(Clone, Debug, Default)]
pub struct Cast {
    /// By the index of a body's id; `None` where there is no enabled body.
    pub figures: Vec<Option<Figure>>,
    pub joints: Vec<JointDef>,
    pub fluids: Vec<FluidSpec>,
}

/// Everything that is drawn.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub tick: u64,
    /// Simulated seconds.
    pub time: f64,
    pub cast: Arc<Cast>,
    /// The states of the figures' centres, by the same index.
    pub states: Vec<BodyState>,
    pub grab: Option<Grab>,
}

impl World {
    /// The world as it is now. Later frames share this one's cast until an edit outdates it.
    pub fn frame(&mut self) -> Frame {
        let frame = self.still_frame();
        self.cast = Some(Arc::clone(&frame.cast));
        frame
    }

    /// The same, of a world that is only looked at.
    pub fn still_frame(&self) -> Frame {
        let cast = self.cast.clone().unwrap_or_else(|| {
            let enabled =
                self.bodies.by_index().map(|slot| slot.filter(|body| body.properties.enabled.is_on()));
            Arc::new(Cast {
                figures: enabled.map(|slot| slot.map(|body| Figure::of(body, self))).collect(),
                joints: self
                    .joints()
                    .map(|joint| joint.def)
                    .filter(|def| is_active(def, &self.bodies))
                    .collect(),
                fluids: self.fluids.specs().collect(),
            })
        });
        // A frozen body is as still as a sleeper, and is drawn like one.
        let drawn =
            |body: &Body| BodyState { asleep: (body.is_asleep() || body.frozen).into(), ..body.state };
        let states = self.bodies.by_index().map(|slot| slot.map(drawn).unwrap_or_default());
        Frame { tick: self.ticks, time: self.time, cast, states: states.collect(), grab: self.hand.held }
    }
}
