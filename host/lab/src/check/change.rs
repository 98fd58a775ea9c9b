//! What a case can do to its world between ticks, and the names by which it knows that world.

use enginebay_api::{BodyId, BodyKind, Flag, JointId, Motor, Push, Surface, Vec2};
use enginebay_scene::Scene;
use enginebay_world::{Edit, JointProperty, MotionChange, Serial, SurfaceEffects, World};
use serde::Deserialize;
use serde_json::Value;

/// An entry of a stage's `do`. Angles are in degrees, as in scenes. A name that ends in `*` stands for all that start that way.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Change {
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
        /// Zero makes its shapes solid from all sides.
        one_way: Option<[f32; 2]>,
        surface_speed: Option<f32>,
        rolling_resistance: Option<f32>,
    },
    /// A body, and whether it passes one-way shapes from now on.
    PassOneWay(String, bool),
    Impulse(NamedPush),
    Force(NamedPush),
    /// Only for motors that turn.
    Motor {
        joint: String,
        speed: f32,
        max_force: f32,
    },
    /// Changes a gear, a pulley, or a motor or friction joint. The position and the angle are a motor joint's target.
    Joint {
        joint: String,
        ratio: Option<f32>,
        max_force: Option<f32>,
        position: Option<[f32; 2]>,
        angle: Option<f32>,
    },
    Gravity([f32; 2]),
    Hz(f64),
    /// Tears the engine down, and builds another from the world.
    Rebuild,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamedPush {
    body: String,
    #[serde(default)]
    linear: [f32; 2],
    #[serde(default)]
    angular: f32,
    wake: Option<bool>,
}

/// A body that has been in the world. Its name still finds it after its removal, with an id that is stale.
#[derive(Clone, Copy)]
struct Known {
    id: BodyId,
    serial: Serial,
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

    fn bodies(&self, pattern: &str) -> Vec<Known> {
        matching(pattern, self.bodies.iter().map(|(name, known)| (name.as_str(), *known)))
    }

    fn joints(&self, pattern: &str) -> Vec<JointId> {
        matching(pattern, self.world().joints().filter_map(|joint| Some((joint.name()?, joint.def().id))))
    }

    /// Does the world's part of a change.
    pub fn change(&mut self, change: &Change) {
        if let Change::Add(entries) = change {
            self.scene.add(&entries.to_string(), "an edit").expect("what a case adds is valid");
            self.learn_names();
        }
        for edit in self.edits(change) {
            self.scene.world.apply(edit).expect("a case's edits are valid");
        }
    }

    fn edits(&self, change: &Change) -> Vec<Edit> {
        let each =
            |name, edit: &dyn Fn(BodyId) -> Edit| self.bodies(name).iter().map(|it| edit(it.id)).collect();
        match change {
            Change::Remove(name) => each(name, &Edit::RemoveBody),
            Change::Cut(name) => self.joints(name).into_iter().map(Edit::RemoveJoint).collect(),
            Change::Disable(name) => each(name, &|id| Edit::Enable(id, false)),
            Change::Enable(name) => each(name, &|id| Edit::Enable(id, true)),
            Change::Set { body, position, angle, velocity } => {
                let (position, velocity) = (position.map(vector), velocity.map(vector));
                let to = MotionChange { position, angle: angle.map(f32::to_radians), velocity, spin: None };
                each(body, &|id| Edit::Move(id, to))
            }
            Change::MakeStatic(name) => each(name, &|id| Edit::Kind(id, BodyKind::STATIC)),
            Change::MakeKinematic(name) => each(name, &|id| Edit::Kind(id, BodyKind::KINEMATIC)),
            Change::MakeDynamic(name) => each(name, &|id| Edit::Kind(id, BodyKind::DYNAMIC)),
            Change::Surface { body, friction, mask, group, one_way, surface_speed, rolling_resistance } => {
                let changed = |old: Surface| Surface {
                    friction: friction.unwrap_or(old.friction),
                    mask: mask.unwrap_or(old.mask),
                    group: group.unwrap_or(old.group),
                    ..old
                };
                let effects = |old: SurfaceEffects| SurfaceEffects {
                    one_way: one_way.map_or(old.one_way, |side| vector(side).direction()),
                    speed: surface_speed.or(old.speed),
                    rolling_resistance: rolling_resistance.unwrap_or(old.rolling_resistance),
                };
                let bodies = self.bodies(body).into_iter().filter_map(|it| self.world().body(it.id));
                bodies
                    .flat_map(|body| body.shapes())
                    .flat_map(|it| {
                        let effects = effects(self.world().surface_effects(it.id));
                        [Edit::Surface(it.id, changed(it.surface)), Edit::SurfaceEffects(it.id, effects)]
                    })
                    .collect()
            }
            Change::PassOneWay(name, passes) => each(name, &|id| Edit::PassOneWay(id, *passes)),
            Change::Joint { joint, ratio, max_force, position, angle } => {
                let properties = [
                    ratio.map(JointProperty::Ratio),
                    max_force.map(JointProperty::MaxForce),
                    position.map(vector).map(JointProperty::TargetPosition),
                    angle.map(f32::to_radians).map(JointProperty::TargetAngle),
                ];
                let set = |id| properties.into_iter().flatten().map(move |it| Edit::SetJoint(id, it));
                self.joints(joint).into_iter().flat_map(set).collect()
            }
            Change::Impulse(push) => each(&push.body, &|id| Edit::Impulse(push.on(id))),
            Change::Force(push) => each(&push.body, &|id| Edit::Force(push.on(id))),
            &Change::Motor { ref joint, speed, max_force } => {
                let motor = Motor { enabled: Flag::ON, speed: speed.to_radians(), max_force };
                self.joints(joint).into_iter().map(|id| Edit::Motor(id, motor)).collect()
            }
            &Change::Gravity(gravity) => vec![Edit::Gravity(vector(gravity))],
            &Change::Hz(hz) => vec![Edit::Rate(hz)],
            Change::Add(_) | Change::Rebuild => Vec::new(),
        }
    }

    /// Notes the bodies that are new. Each takes its name over from any removed body.
    fn learn_names(&mut self) {
        let newest = self.bodies.iter().map(|(_, known)| known.serial).max();
        for body in self.scene.world.bodies().filter(|body| Some(body.serial()) > newest) {
            let known = Known { id: body.id(), serial: body.serial() };
            let label = body.label();
            self.bodies.retain(|(name, _)| *name != label);
            self.bodies.push((label, known));
        }
    }
}

impl NamedPush {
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
