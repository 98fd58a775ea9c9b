//! What a conformance case can do to its world between two ticks.

use anyhow::Result;
use enginebay_api::{BodyId, BodyKind, Flag, Grab, JointKind, Motor, Push, Surface, Vec2};
use enginebay_world::{
    Body, Edit, Joint, JointProperty, MotionChange, Property, Settings, SurfaceEffects, Switch, World,
};
use serde::Deserialize;
use serde_json::Value;

use crate::Scene;

/// An entry of a stage's `do`, as `docs/conformance.md` lists them. Lengths are in metres and angles in degrees. What
/// is left out stays as it is. A name that ends in `*` stands for all that start that way, and one whose body or
/// joint is gone stands for nothing.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[expect(missing_docs, reason = "the fields are the keys of a scene")]
pub enum CaseEdit {
    /// `bodies` and `joints`, as in a scene.
    Add(Value),
    Remove(String),
    /// Removes a joint.
    Cut(String),
    Disable(String),
    Enable(String),
    /// Teleports a body and sets its velocity.
    Set {
        body: String,
        position: Option<[f32; 2]>,
        angle: Option<f32>,
        velocity: Option<[f32; 2]>,
        spin: Option<f32>,
    },
    /// Changes a body's properties. Its inertia changes in proportion to its mass.
    Body {
        body: String,
        mass: Option<f32>,
        linear_damping: Option<f32>,
        angular_damping: Option<f32>,
        gravity_scale: Option<f32>,
        fixed_rotation: Option<bool>,
        bullet: Option<bool>,
        can_sleep: Option<bool>,
    },
    MakeStatic(String),
    MakeKinematic(String),
    MakeDynamic(String),
    Surface(SurfaceEdit),
    /// A body, and whether it passes one-way shapes from now on.
    PassOneWay(String, bool),
    Impulse(NamedPush),
    Force(NamedPush),
    Motor {
        joint: String,
        speed: f32,
        max_force: f32,
    },
    Joint(JointEdit),
    NoLimits(String),
    NoSpring(String),
    NoMotor(String),
    /// Takes hold of a point that is given from the body's centre of mass, in its frame.
    Grab {
        body: String,
        #[serde(default)]
        anchor: [f32; 2],
        target: [f32; 2],
    },
    Drag([f32; 2]),
    Release,
    Gravity([f32; 2]),
    Hz(f64),
    World {
        sleep: Option<bool>,
        continuous: Option<bool>,
        bounce_threshold: Option<f32>,
    },
    /// Tears the engine down, and builds another from the world. That is for the caller to do.
    Rebuild,
}

/// A force or an impulse on the bodies of a name.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamedPush {
    body: String,
    #[serde(default)]
    linear: [f32; 2],
    #[serde(default)]
    angular: f32,
    wake: Option<bool>,
}

/// A new material or filter for the shapes of a body.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SurfaceEdit {
    body: String,
    /// Only the convex piece or the segment at this place, from 0.
    shape: Option<usize>,
    friction: Option<f32>,
    restitution: Option<f32>,
    category: Option<u32>,
    mask: Option<u32>,
    group: Option<u32>,
    /// Zero makes its shapes solid from all sides.
    one_way: Option<[f32; 2]>,
    surface_speed: Option<f32>,
    rolling_resistance: Option<f32>,
}

/// New values for a joint. The position and the angle are a motor joint's target.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JointEdit {
    joint: String,
    length: Option<f32>,
    limits: Option<[f32; 2]>,
    spring: Option<SpringEdit>,
    ratio: Option<f32>,
    max_force: Option<f32>,
    max_torque: Option<f32>,
    position: Option<[f32; 2]>,
    angle: Option<f32>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct SpringEdit {
    hz: f32,
    #[serde(default)]
    damping: f32,
    target: Option<f32>,
}

/// The name by which an edit chooses what it changes.
#[derive(Clone, Copy, Debug)]
pub enum Named<'e> {
    /// Of bodies.
    Bodies(&'e str),
    /// Of joints.
    Joints(&'e str),
}

impl Named<'_> {
    /// Whether it stands for a body or a joint with this label.
    pub fn covers(self, label: &str) -> bool {
        let (Named::Bodies(pattern) | Named::Joints(pattern)) = self;
        pattern.strip_suffix('*').map_or(label == pattern, |start| label.starts_with(start))
    }
}

impl CaseEdit {
    /// `None` for an edit of the world as a whole.
    pub fn named(&self) -> Option<Named<'_>> {
        use CaseEdit::*;
        Some(match self {
            Remove(body) | Disable(body) | Enable(body) | PassOneWay(body, _) => Named::Bodies(body),
            MakeStatic(body) | MakeKinematic(body) | MakeDynamic(body) => Named::Bodies(body),
            Set { body, .. } | Body { body, .. } | Grab { body, .. } => Named::Bodies(body),
            Surface(SurfaceEdit { body, .. }) => Named::Bodies(body),
            Impulse(push) | Force(push) => Named::Bodies(&push.body),
            Cut(joint) | NoLimits(joint) | NoSpring(joint) | NoMotor(joint) => Named::Joints(joint),
            Motor { joint, .. } | Joint(JointEdit { joint, .. }) => Named::Joints(joint),
            Add(_) | Drag(_) | Release | Gravity(_) | Hz(_) | World { .. } | Rebuild => return None,
        })
    }

    /// After an error, a part of the edit may have been done.
    pub fn apply(&self, world: &mut World) -> Result<()> {
        if let CaseEdit::Add(entries) = self {
            let mut scene = Scene::parse("{}", "")?;
            scene.world = std::mem::take(world);
            let added = scene.add(&entries.to_string(), "the edit");
            *world = scene.world;
            return added;
        }
        let mut edits = Vec::new();
        match self.named() {
            Some(named @ Named::Bodies(_)) => {
                for body in world.bodies().filter(|body| named.covers(&body.label())) {
                    edits.extend(self.of_body(body, world)?);
                }
            }
            Some(named @ Named::Joints(_)) => {
                let joints = world.joints().filter(|joint| named.covers(&joint.label()));
                edits.extend(joints.flat_map(|joint| self.of_joint(joint)));
            }
            None => edits.extend(self.of_world(*world.settings())),
        }
        Ok(edits.into_iter().try_for_each(|edit| world.apply(edit))?)
    }

    fn of_body(&self, body: &Body, world: &World) -> Result<Vec<Edit>> {
        let id = body.id();
        Ok(vec![match *self {
            CaseEdit::Remove(_) => Edit::RemoveBody(id),
            CaseEdit::Disable(_) => Edit::Enable(id, false),
            CaseEdit::Enable(_) => Edit::Enable(id, true),
            CaseEdit::Set { position, angle, velocity, spin, .. } => {
                let [position, velocity] = [position, velocity].map(|it| it.map(vector));
                let [angle, spin] = [angle, spin].map(|it| it.map(f32::to_radians));
                Edit::Move(id, MotionChange { position, angle, velocity, spin })
            }
            CaseEdit::Body {
                mass,
                linear_damping,
                angular_damping,
                gravity_scale,
                fixed_rotation,
                bullet,
                can_sleep,
                ..
            } => {
                let properties = [
                    mass.map(Property::Mass),
                    linear_damping.map(Property::LinearDamping),
                    angular_damping.map(Property::AngularDamping),
                    gravity_scale.map(Property::GravityScale),
                ];
                let switches = [
                    (Switch::FixedRotation, fixed_rotation),
                    (Switch::Bullet, bullet),
                    (Switch::CanSleep, can_sleep),
                ];
                let switched = switches.into_iter().filter_map(|(it, on)| Some(Edit::Switch(id, it, on?)));
                return Ok(properties
                    .into_iter()
                    .flatten()
                    .map(|it| Edit::Set(id, it))
                    .chain(switched)
                    .collect());
            }
            CaseEdit::MakeStatic(_) => Edit::Kind(id, BodyKind::STATIC),
            CaseEdit::MakeKinematic(_) => Edit::Kind(id, BodyKind::KINEMATIC),
            CaseEdit::MakeDynamic(_) => Edit::Kind(id, BodyKind::DYNAMIC),
            CaseEdit::Surface(ref surface) => return surface.on(body, world),
            CaseEdit::PassOneWay(_, passes) => Edit::PassOneWay(id, passes),
            CaseEdit::Impulse(ref push) => Edit::Impulse(push.on(id)),
            CaseEdit::Force(ref push) => Edit::Force(push.on(id)),
            CaseEdit::Grab { anchor, target, .. } => {
                Edit::Grab(Grab { body: id, anchor: vector(anchor), target: vector(target) })
            }
            _ => return Ok(Vec::new()),
        }])
    }

    fn of_joint(&self, joint: &Joint) -> Vec<Edit> {
        let (id, kind) = (joint.def().id, joint.def().kind);
        vec![match *self {
            CaseEdit::Cut(_) => Edit::RemoveJoint(id),
            CaseEdit::NoLimits(_) => Edit::NoLimits(id),
            CaseEdit::NoSpring(_) => Edit::Spring { joint: id, hz: None, damping: 0.0 },
            CaseEdit::NoMotor(_) => Edit::Motor(id, Motor { enabled: Flag::OFF, ..joint.def().motor }),
            CaseEdit::Motor { speed, max_force, .. } => {
                let turns = kind.motor_turns();
                let speed = if turns { speed.to_radians() } else { speed };
                Edit::Motor(id, Motor { enabled: Flag::ON, speed, max_force })
            }
            CaseEdit::Joint(ref values) => return values.on(joint),
            _ => return Vec::new(),
        }]
    }

    fn of_world(&self, old: Settings) -> Option<Edit> {
        Some(match *self {
            CaseEdit::Drag(target) => Edit::Drag(vector(target)),
            CaseEdit::Release => Edit::Release,
            CaseEdit::Gravity(gravity) => Edit::Gravity(vector(gravity)),
            CaseEdit::Hz(hz) => Edit::Rate(hz),
            CaseEdit::World { sleep, continuous, bounce_threshold } => Edit::Settings(Settings {
                sleep: sleep.unwrap_or(old.sleep),
                continuous: continuous.unwrap_or(old.continuous),
                bounce_threshold: bounce_threshold.unwrap_or(old.bounce_threshold),
                ..old
            }),
            _ => return None,
        })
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

impl SurfaceEdit {
    fn on(&self, body: &Body, world: &World) -> Result<Vec<Edit>> {
        let (all, mut edits) = (body.shapes(), Vec::new());
        let Some(shapes) = self.shape.map_or(Some(all), |place| all.get(place..=place)) else {
            anyhow::bail!("`shape` counts from 0, and {} has only {}", body.label(), all.len());
        };
        for shape in shapes {
            let (old, effects) = (shape.surface, world.surface_effects(shape.id));
            let surface = Surface {
                friction: self.friction.unwrap_or(old.friction),
                restitution: self.restitution.unwrap_or(old.restitution),
                category: self.category.unwrap_or(old.category),
                mask: self.mask.unwrap_or(old.mask),
                group: self.group.unwrap_or(old.group),
            };
            let effects = SurfaceEffects {
                one_way: self.one_way.map_or(effects.one_way, |side| vector(side).direction()),
                speed: self.surface_speed.or(effects.speed),
                rolling_resistance: self.rolling_resistance.unwrap_or(effects.rolling_resistance),
            };
            edits.extend([Edit::Surface(shape.id, surface), Edit::SurfaceEffects(shape.id, effects)]);
        }
        Ok(edits)
    }
}

impl JointEdit {
    fn on(&self, joint: &Joint) -> Vec<Edit> {
        let id = joint.def().id;
        let in_si =
            |value: f32| if joint.def().kind == JointKind::REVOLUTE { value.to_radians() } else { value };
        let rest = self.spring.and_then(|spring| spring.target).or(self.length);
        let drives = [
            self.limits.map(|limits| Edit::Limits(id, limits.map(in_si))),
            self.spring.map(|SpringEdit { hz, damping, .. }| Edit::Spring {
                joint: id,
                hz: Some(hz),
                damping,
            }),
            rest.map(|rest| Edit::Rest(id, in_si(rest))),
        ];
        let properties = [
            self.ratio.map(JointProperty::Ratio),
            self.max_force.map(JointProperty::MaxForce),
            self.max_torque.map(JointProperty::MaxTorque),
            self.position.map(vector).map(JointProperty::TargetPosition),
            self.angle.map(f32::to_radians).map(JointProperty::TargetAngle),
        ];
        drives
            .into_iter()
            .flatten()
            .chain(properties.into_iter().flatten().map(|it| Edit::SetJoint(id, it)))
            .collect()
    }
}

fn vector([x, y]: [f32; 2]) -> Vec2 {
    Vec2::new(x, y)
}
