//! A picture of the world at one tick, for another thread to draw.

use std::sync::Arc;

use enginebay_api::{BodyId, BodyKind, BodyState, Grab, JointDef, JointSupplement, ShapeDef, Vec2};

use crate::{Body, Color, Counters, Fill, Flash, FluidSpec, MinMax, Serial, SurfaceEffects, World};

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
    /// If it is a character, the way that is up for it.
    pub up: Option<Vec2>,
    /// No part of it is farther than this from its centre.
    pub reach: f32,
    /// With the way from the body's origin to its centre.
    pub fill: Option<(Arc<Fill>, Vec2)>,
    /// Whether it is a place with a name or data, and has nothing else to draw.
    pub is_marker: bool,
}

impl Drawable {
    fn of(body: &Body, world: &World) -> Drawable {
        let fill_reach = body.annotations.as_ref().filter(|it| it.fill.is_some()).map(|it| it.fill_reach);
        Drawable {
            serial: world.common_serial(body.serial),
            kind: body.properties.kind,
            color: body.color,
            shapes: Arc::clone(&body.shapes),
            effects: body.effects.clone(),
            up: world.up_of(body),
            reach: fill_reach.map_or(body.reach, |reach| body.reach.at_least(reach + body.center.length())),
            fill: body.fill().map(|fill| (Arc::clone(fill), body.center)),
            is_marker: body.shapes.is_empty()
                && fill_reach.is_none()
                && body.properties.kind == BodyKind::STATIC
                && body.joints.is_empty()
                && (body.name.is_some() || body.data().is_some()),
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
    /// The enabled bodies that have counters.
    counted: Vec<BodyId>,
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
    /// Those of the scene.
    pub counters: Counters,
    /// The [gauges](Counters::gauge) of the bodies that show one, each with its body's index.
    pub gauges: Vec<(usize, f32)>,
    pub flashes: Vec<Flash>,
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
                    counted: (self
                        .bodies()
                        .filter(|it| !it.counters.is_empty() && it.properties.enabled.is_on()))
                    .map(Body::id)
                    .collect(),
                })
            }
        };
        // A frozen body is as still as a sleeper, and is drawn like one.
        let drawn =
            |body: &Body| BodyState { asleep: (body.is_asleep() || body.frozen).into(), ..body.state };
        let states = self.body_slots().map(|slot| slot.map(drawn).unwrap_or_default());
        let gauge = |&id: &BodyId| Some((id.index as usize, self.body(id)?.counters.gauge()?));
        Frame {
            tick: self.ticks(),
            time: self.time(),
            counters: self.counters().clone(),
            gauges: draw_list.counted.iter().filter_map(gauge).collect(),
            draw_list,
            states: states.collect(),
            grab: self.grab(),
            flashes: self.flashes().to_vec(),
        }
    }
}
