//! A joint. Each of Box2D's eleven kinds but the mouse joint has an equivalent in a scene.

use enginebay_world::{MAX_MAGNITUDE, MAX_RATIO, MinMax};

use super::body::ReadBody;
use super::{amount, degrees, flag, float, vector, warn_of_the_rest};
use crate::import::Read;
use crate::import::document::Node;
use crate::import::draft::{self, Fields};
use crate::import::outline::Transform;
use crate::import::warnings::Warnings;
use crate::polygon::{along, length, minus};

const KEYS: &str = "name type bodyA bodyB anchorA anchorB collideConnected refAngle localAxisA localAxis1 \
                    enableLimit lowerLimit upperLimit enableMotor motorSpeed maxMotorTorque maxMotorForce length \
                    maxLength frequency dampingRatio springFrequency springDampingRatio jointSpeed \
                    joint1 joint2 ratio groundAnchorA groundAnchorB lengthA lengthB maxForce maxTorque linearOffset \
                    correctionFactor";
/// Metres: Box2D 2 takes a shorter distance for none.
const SLOP: f64 = 0.005;

pub struct Joint {
    /// May be empty, and need not be unique.
    pub name: String,
    fields: Fields,
    can_be_geared: bool,
    /// The places of a gear's two joints in the file.
    geared: Option<[usize; 2]>,
}

fn label(name: &str, index: usize) -> String {
    if name.is_empty() { format!("joint {index}") } else { name.into() }
}

/// Names the joints that gears use, and leaves out the gears that lack one. One that is left out is `None`.
pub fn name_geared(joints: &mut [Option<Joint>], warnings: &mut Warnings) {
    for index in 0..joints.len() {
        let Some(Joint { name, geared: Some(geared), .. }) = &joints[index] else { continue };
        let is_usable = |&place: &usize| matches!(joints.get(place), Some(Some(it)) if it.can_be_geared);
        if geared[0] == geared[1] || !geared.iter().all(is_usable) {
            warnings.add("left out gears that lack two revolute or prismatic joints", &label(name, index));
            joints[index] = None;
            continue;
        }
        for place in *geared {
            joints[place].iter_mut().for_each(|joint| joint.name = label(&joint.name, place));
        }
    }
}

/// The entries of the scene's `joints`, once their names are final.
pub fn entries(joints: Vec<Option<Joint>>) -> Vec<Fields> {
    let names: Vec<_> = joints.iter().map(|joint| joint.as_ref().map(|it| it.name.clone())).collect();
    let entry = |Joint { name, mut fields, geared, .. }| {
        if !name.is_empty() {
            fields.set("name", name);
        }
        geared
            .into_iter()
            .for_each(|geared| fields.set("joints", geared.map(|it| names[it].clone()).to_vec()));
        fields
    };
    joints.into_iter().flatten().map(entry).collect()
}

/// `None` if it is left out. An inactive body is `None` among the `bodies`.
pub fn read(
    node: &Node,
    index: usize,
    bodies: &[Option<ReadBody>],
    warnings: &mut Warnings,
) -> Read<Option<Joint>> {
    let name = node.text("name").into_owned();
    let label = label(&name, index);
    let kind = node.require("type")?.text().to_ascii_lowercase();
    let lack = match &*kind {
        "revolute" | "prismatic" | "distance" | "rope" | "weld" | "wheel" | "motor" | "friction" => None,
        "gear" | "pulley" => {
            let ratio = float(node, "ratio")? as f32;
            let is_usable =
                (1.0 / MAX_RATIO..=MAX_RATIO).contains(&if kind == "gear" { ratio.abs() } else { ratio });
            (!is_usable).then_some("left out gears and pulleys whose ratio is zero or out of range")
        }
        "mouse" => Some("left out mouse joints, which scenes lack"),
        _ => {
            warnings.add("left out joints of unknown kinds", &kind);
            return Ok(None);
        }
    };
    if let Some(lack) = lack {
        warnings.add(lack, &label);
        return Ok(None);
    }
    warn_of_the_rest(node, KEYS, warnings)?;
    let mut fields = Fields::default();
    fields.flag("collide", flag(node, "collideConnected")?);
    if kind == "gear" {
        let place =
            |key| node.whole::<i64>(key).map(|it| usize::try_from(it.unwrap_or(0)).unwrap_or(usize::MAX));
        fields.set("kind", "gear");
        fields.set("ratio", draft::number(float(node, "ratio")?));
        let geared = Some([place("joint1")?, place("joint2")?]);
        return Ok(Some(Joint { name, fields, can_be_geared: false, geared }));
    }
    let end = |key| {
        let index = node.whole::<i64>(key)?.unwrap_or(0);
        usize::try_from(index).ok().and_then(|index| bodies.get(index)).ok_or_else(|| {
            let problem = format!("is {index}, but the file has {} bodies, counted from 0", bodies.len());
            node.get(key).unwrap_or(node.item).error(problem)
        })
    };
    let (Some(a), Some(b)) = (end("bodyA")?, end("bodyB")?) else {
        warnings.add("left out joints of inactive bodies", &label);
        return Ok(None);
    };
    if std::ptr::eq(a, b) {
        warnings.add("left out joints from a body to itself", &label);
        return Ok(None);
    }

    let mut writer = Writer { node, label: &label, warnings, fields };
    let kind = writer.kind_fields(&kind, [a, b])?;
    let mut fields = writer.fields;
    fields.set("kind", kind);
    fields.set("a", &*a.body.name);
    fields.set("b", &*b.body.name);
    match kind {
        // It joins the two origins.
        "motor" => {}
        // Left out, this one would be the centre of mass.
        "friction" => fields.set("anchor_b", draft::pair(vector(node, "anchorB")?)),
        _ => fields.pair("anchor_b", vector(node, "anchorB")?),
    }
    if kind != "motor" {
        fields.pair("anchor_a", vector(node, "anchorA")?);
    }
    let can_be_geared = matches!(kind, "revolute" | "prismatic" | "wheel");
    Ok(Some(Joint { name, fields, can_be_geared, geared: None }))
}

/// Reads a field as a length or as an angle.
type Measure = fn(&Node, &str) -> Read<f64>;

struct Writer<'a> {
    node: &'a Node<'a>,
    label: &'a str,
    warnings: &'a mut Warnings,
    fields: Fields,
}

impl Writer<'_> {
    /// Writes what only this kind has. Returns the scene's word for it.
    fn kind_fields(&mut self, kind: &str, bodies: [&ReadBody; 2]) -> Read<&'static str> {
        let [a, b] = bodies.map(|body| body.degrees);
        if matches!(kind, "revolute" | "prismatic" | "weld") {
            self.fields.number("reference_angle", degrees(self.node, "refAngle")?, b - a);
        }
        Ok(match kind {
            "revolute" => {
                self.limits(degrees)?;
                self.motor(degrees, "maxMotorTorque")?;
                "revolute"
            }
            "prismatic" => {
                self.axis(a)?;
                self.limits(float)?;
                self.motor(float, "maxMotorForce")?;
                "prismatic"
            }
            "wheel" => {
                self.axis(a)?;
                self.limits(float)?;
                self.spring("springFrequency", "springDampingRatio")?;
                self.motor(degrees, "maxMotorTorque")?;
                "wheel"
            }
            "weld" => self.spring("frequency", "dampingRatio").map(|_| "weld")?,
            "pulley" => self.pulley(bodies).map(|()| "pulley")?,
            "friction" => self.strength().map(|()| "friction")?,
            "motor" => {
                // Before version 1.7, the editor wrote the offset as an anchor.
                let offset = if self.node.has("linearOffset") { "linearOffset" } else { "anchorA" };
                let mut target = Fields::default();
                target.set("position", draft::pair(vector(self.node, offset)?));
                target.set("angle", draft::number(degrees(self.node, "refAngle")?));
                self.fields.set("target", target);
                self.strength().map(|()| "motor")?
            }
            "rope" => {
                let longest = float(self.node, "maxLength")?.at_least(SLOP);
                self.fields.set("limits", draft::pair([0.0, longest]));
                "distance"
            }
            _ => {
                let length = float(self.node, "length")?;
                if !self.spring("frequency", "dampingRatio")? && length < SLOP {
                    self.warnings.add("distance joints of no length became revolute joints", self.label);
                    return Ok("revolute");
                }
                self.fields.set("length", draft::number(length.at_least(SLOP)));
                "distance"
            }
        })
    }

    fn pulley(&mut self, bodies: [&ReadBody; 2]) -> Read {
        let (ratio, mut rope) = (float(self.node, "ratio")?, 0.0);
        let sides = [
            ("ground_a", ["groundAnchorA", "anchorA", "lengthA"], 1.0),
            ("ground_b", ["groundAnchorB", "anchorB", "lengthB"], ratio),
        ];
        for (body, (key, [ground, anchor, written], factor)) in bodies.into_iter().zip(sides) {
            let (ground, arm) = (vector(self.node, ground)?, vector(self.node, anchor)?);
            let placed =
                length(minus(along(body.position, Transform::turn(body.degrees).apply(arm), 1.0), ground));
            rope += factor * if self.node.has(written) { float(self.node, written)? } else { placed };
            self.fields.set(key, draft::pair(ground));
        }
        self.fields.number("ratio", ratio, 1.0);
        self.fields.set("length", draft::number(rope.clamp(SLOP, MAX_MAGNITUDE.into())));
        Ok(())
    }

    fn strength(&mut self) -> Read {
        for (key, theirs) in [("max_force", "maxForce"), ("max_torque", "maxTorque")] {
            self.fields.set(key, draft::number(amount(self.node, theirs, self.warnings)?));
        }
        Ok(())
    }

    fn axis(&mut self, angle_of_a: f64) -> Read {
        let mut axis =
            vector(self.node, if self.node.has("localAxisA") { "localAxisA" } else { "localAxis1" })?;
        if length(axis) < f64::from(f32::EPSILON) {
            self.warnings.add("joints with no axis slide along their first body's x", self.label);
            axis = [1.0, 0.0];
        }
        let direction = Transform::turn(angle_of_a).apply(axis.map(|it| it / length(axis)));
        // Past the digits of an `f32`, there is only the rounding of the angle.
        self.fields.set("axis", draft::pair(direction.map(|it| (it * 1e7).round() / 1e7)));
        Ok(())
    }

    fn limits(&mut self, measure: Measure) -> Read {
        if flag(self.node, "enableLimit")? {
            let (low, high) = (measure(self.node, "lowerLimit")?, measure(self.node, "upperLimit")?);
            if low > high {
                self.warnings.add("limits that gave the high value first were swapped", self.label);
            }
            self.fields.set("limits", draft::pair([low.at_most(high), low.at_least(high)]));
        }
        Ok(())
    }

    fn motor(&mut self, measure: Measure, strength: &str) -> Read {
        if flag(self.node, "enableMotor")? {
            let mut motor = Fields::default();
            motor.number("speed", measure(self.node, "motorSpeed")?, 0.0);
            motor.set("max_force", draft::number(amount(self.node, strength, self.warnings)?));
            self.fields.set("motor", motor);
        }
        Ok(())
    }

    /// Returns whether there is one.
    fn spring(&mut self, frequency: &str, damping: &str) -> Read<bool> {
        let hz = float(self.node, frequency)?;
        let is_sprung = hz as f32 > 0.0;
        if is_sprung {
            let mut spring = Fields::default();
            spring.set("hz", draft::number(hz));
            spring.number("damping", float(self.node, damping)?.at_least(0.0), 0.0);
            self.fields.set("spring", spring);
        }
        Ok(is_sprung)
    }
}
