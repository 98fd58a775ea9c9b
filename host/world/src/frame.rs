//! A picture of the world at one tick, for another thread to draw.

use std::sync::Arc;

use enginebay_api::{BodyKind, BodyState, Grab, JointDef, JointSupplement, ShapeDef};

use crate::{Body, Color, FluidSpec, Serial, SurfaceEffects, World};

/// What a body looks like.
#[derive(Clone, Debug)]
pub struct Drawable {
    /// The [common](crate::Core::common_serial) one.
    pub serial: Serial,
    pub kind: BodyKind,
    pub color: Option<Color>,
    /// From the body's centre.
    pub shapes: Arc<[ShapeDef]>,
    /// One for each shape, or `None` if all are plain.
    pub effects: Option<Arc<[SurfaceEffects]>>,
    /// No part of it is farther than this from its centre.
    pub reach: f32,
}

impl Drawable {
    fn of(body: &Body, world: &World) -> Drawable {
        Drawable {
            serial: world.common_serial(body.serial),
            kind: body.properties.kind,
            color: body.color,
            shapes: Arc::clone(&body.shapes),
            effects: body.effects.clone(),
            reach: body.reach,
        }
    }
}

/// The part of a frame that seldom changes, and that frames share until it does.
#[derive(Clone, Debug, Default)]
pub struct DrawList {
    /// By the index of a body's id; `None` where there is no enabled body.
    pub bodies: Vec<Option<Drawable>>,
    /// In the order of their ids' indices.
    pub joints: Vec<JointDef>,
    /// Of those that have one, in the same order.
    pub joint_supplements: Vec<JointSupplement>,
    pub fluids: Vec<FluidSpec>,
}

/// Everything that is drawn.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub tick: u64,
    /// Simulated seconds.
    pub time: f64,
    pub draw_list: Arc<DrawList>,
    /// The states of the bodies' centres, by the same index.
    pub states: Vec<BodyState>,
    pub grab: Option<Grab>,
}

impl World {
    /// The world as it is now. Later frames share this one's draw list until an edit outdates it.
    pub fn frame(&mut self) -> Frame {
        let frame = self.uncached_frame();
        self.draw_list = Some((self.revision(), Arc::clone(&frame.draw_list)));
        frame
    }

    /// The same, without keeping the draw list for later frames.
    pub fn uncached_frame(&self) -> Frame {
        let draw_list = match &self.draw_list {
            Some((revision, list)) if *revision == self.revision() => Arc::clone(list),
            _ => {
                let enabled =
                    self.body_slots().map(|slot| slot.filter(|body| body.properties.enabled.is_on()));
                Arc::new(DrawList {
                    bodies: enabled.map(|slot| slot.map(|body| Drawable::of(body, self))).collect(),
                    joints: self.active_joints().map(|joint| joint.def).collect(),
                    joint_supplements: self
                        .active_joints()
                        .filter_map(|it| self.joint_supplement(it))
                        .collect(),
                    fluids: self.fluid_specs().collect(),
                })
            }
        };
        // A frozen body is as still as a sleeper, and is drawn like one.
        let drawn =
            |body: &Body| BodyState { asleep: (body.is_asleep() || body.frozen).into(), ..body.state };
        let states = self.body_slots().map(|slot| slot.map(drawn).unwrap_or_default());
        Frame {
            tick: self.ticks(),
            time: self.time(),
            draw_list,
            states: states.collect(),
            grab: self.grab(),
        }
    }
}
