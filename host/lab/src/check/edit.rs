//! What a case can do to its world between ticks, and the names by which it knows that world.

use enginebay_api::{BodyId, BodyKind, Flag, JointId, Motor, Push, Surface, Vec2};
use enginebay_scene::Scene;
use enginebay_world::{Invalid, Motion, Serial, Settings, World};
use serde::Deserialize;
use serde_json::Value;

/// Angles are in degrees, as in scenes. A name that ends in `*` stands for all that start that way.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Edit {
    /// `bodies` and `joints`, as in a scene.
    Add(Value),
    Remove(String),
    /// Removes a joint.
    Cut(String),
    Disable(String),
    Enable(String),
    /// Teleports a body and sets its velocity. What is not given stays as it is.
    Set {
        body: String,
        position: Option<[f32; 2]>,
        angle: Option<f32>,
        velocity: Option<[f32; 2]>,
    },
    MakeStatic(String),
    MakeKinematic(String),
    MakeDynamic(String),
    Surface {
        body: String,
        friction: Option<f32>,
        mask: Option<u32>,
        group: Option<u32>,
    },
    Impulse(Shove),
    Force(Shove),
    /// Only for motors that turn.
    Motor {
        joint: String,
        speed: f32,
        max_force: f32,
    },
    Gravity([f32; 2]),
    Hz(f64),
    /// Tears the engine down, and builds another from the world.
    Rebuild,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shove {
    body: String,
    #[serde(default)]
    linear: [f32; 2],
    #[serde(default)]
    angular: f32,
    wake: Option<bool>,
}

/// A body that has been in the world. Its name still finds it after its removal, with an id that is stale.
#[derive(Clone, Copy)]
pub struct Known {
    pub id: BodyId,
    pub serial: Serial,
    /// Where its origin was when it was added.
    pub start: Vec2,
}

/// A case's world.
pub struct Subject {
    scene: Scene,
    bodies: Vec<(String, Known)>,
}

impl Subject {
    pub fn new(scene: Scene) -> Subject {
        let mut subject = Subject { scene, bodies: Vec::new() };
        subject.learn_names();
        subject
    }

    pub fn world(&self) -> &World {
        &self.scene.world
    }

    pub fn world_mut(&mut self) -> &mut World {
        &mut self.scene.world
    }

    pub fn bodies(&self, pattern: &str) -> Vec<Known> {
        matching(pattern, self.bodies.iter().map(|(name, known)| (name.as_str(), *known)))
    }

    pub fn joints(&self, pattern: &str) -> Vec<JointId> {
        matching(pattern, self.world().joints().filter_map(|joint| Some((joint.name()?, joint.def().id))))
    }

    /// Does the world's part of an edit.
    pub fn edit(&mut self, edit: &Edit) {
        self.try_edit(edit).expect("a case's edits are valid");
    }

    fn try_edit(&mut self, edit: &Edit) -> Result<(), Invalid> {
        let settings = *self.world().settings();
        match edit {
            Edit::Add(entries) => {
                self.scene.add(&entries.to_string(), "an edit").expect("what a case adds is valid");
                self.learn_names();
            }
            Edit::Remove(name) => self.bodies(name).iter().for_each(|it| self.scene.world.remove_body(it.id)),
            Edit::Cut(name) => self.joints(name).into_iter().for_each(|id| self.scene.world.remove_joint(id)),
            Edit::Disable(name) | Edit::Enable(name) => {
                let enabled = matches!(edit, Edit::Enable(_));
                self.bodies(name).iter().for_each(|it| self.scene.world.set_enabled(it.id, enabled));
            }
            Edit::Set { body, position, angle, velocity } => self.each(body, |world, id| {
                let now = world.body(id).map(|body| body.motion()).unwrap_or_default();
                let motion = Motion {
                    position: position.map_or(now.position, vector),
                    angle: angle.map_or(now.angle, f32::to_radians),
                    velocity: velocity.map_or(now.velocity, vector),
                    ..now
                };
                world.set_motion(id, motion)
            })?,
            Edit::MakeStatic(name) => self.each(name, |world, id| world.set_kind(id, BodyKind::STATIC))?,
            Edit::MakeKinematic(name) => {
                self.each(name, |world, id| world.set_kind(id, BodyKind::KINEMATIC))?
            }
            Edit::MakeDynamic(name) => self.each(name, |world, id| world.set_kind(id, BodyKind::DYNAMIC))?,
            Edit::Surface { body, friction, mask, group } => self.each(body, |world, id| {
                let shapes = world.body(id).map(|body| body.shapes().to_vec()).unwrap_or_default();
                shapes.iter().try_for_each(|shape| {
                    let surface = Surface {
                        friction: friction.unwrap_or(shape.surface.friction),
                        mask: mask.unwrap_or(shape.surface.mask),
                        group: group.unwrap_or(shape.surface.group),
                        ..shape.surface
                    };
                    world.set_surface(shape.id, surface)
                })
            })?,
            Edit::Impulse(shove) => self.each(&shove.body, |world, id| world.apply_impulse(shove.on(id)))?,
            Edit::Force(shove) => self.each(&shove.body, |world, id| world.apply_force(shove.on(id)))?,
            &Edit::Motor { ref joint, speed, max_force } => {
                let motor = Motor { enabled: Flag::ON, speed: speed.to_radians(), max_force };
                self.joints(joint).into_iter().try_for_each(|id| self.scene.world.set_motor(id, motor))?;
            }
            &Edit::Gravity(it) => {
                self.scene.world.set_settings(Settings { gravity: vector(it), ..settings })?
            }
            &Edit::Hz(hz) => self.scene.world.set_settings(Settings { hz, ..settings })?,
            Edit::Rebuild => {}
        }
        Ok(())
    }

    fn each(
        &mut self,
        pattern: &str,
        edit: impl Fn(&mut World, BodyId) -> Result<(), Invalid>,
    ) -> Result<(), Invalid> {
        self.bodies(pattern).iter().try_for_each(|known| edit(&mut self.scene.world, known.id))
    }

    /// Notes the bodies that are new. Each takes its name over from any removed body.
    fn learn_names(&mut self) {
        let newest = self.bodies.iter().map(|(_, known)| known.serial).max();
        for body in self.scene.world.bodies().filter(|body| Some(body.serial()) > newest) {
            let known = Known { id: body.id(), serial: body.serial(), start: body.motion().position };
            let label = body.label();
            self.bodies.retain(|(name, _)| *name != label);
            self.bodies.push((label, known));
        }
    }
}

impl Shove {
    fn on(&self, body: BodyId) -> Push {
        Push {
            body,
            linear: vector(self.linear),
            angular: self.angular,
            wake: self.wake.unwrap_or(true).into(),
        }
    }
}

fn vector([x, y]: [f32; 2]) -> Vec2 {
    Vec2::new(x, y)
}

fn matching<'n, T>(pattern: &str, named: impl Iterator<Item = (&'n str, T)>) -> Vec<T> {
    let matches =
        |name: &str| pattern.strip_suffix('*').map_or(name == pattern, |start| name.starts_with(start));
    let found: Vec<T> = named.filter(|(name, _)| matches(name)).map(|(_, it)| it).collect();
    assert!(!found.is_empty(), "nothing in this case is called {pattern}");
    found
}
