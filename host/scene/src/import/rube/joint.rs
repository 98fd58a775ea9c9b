//! A joint. Six of Box2D's eleven kinds have an equivalent in a scene.

use super::body::ReadBody;
use super::{amount, degrees, flag, float, vector, warn_of_the_rest};
use crate::import::Read;
use crate::import::document::Node;
use crate::import::draft::{self, Fields};
use crate::import::outline::Transform;
use crate::import::warnings::Warnings;
use crate::polygon::length;

const KEYS: &str = "name type bodyA bodyB anchorA anchorB collideConnected refAngle localAxisA localAxis1 \
                    enableLimit lowerLimit upperLimit enableMotor motorSpeed maxMotorTorque maxMotorForce length \
                    maxLength frequency dampingRatio springFrequency springDampingRatio jointSpeed";
/// Metres: Box2D 2 takes a shorter distance for none.
const SLOP: f64 = 0.005;

pub struct Joint {
    /// May be empty, and need not be unique.
    pub name: String,
    fields: Fields,
}

impl Joint {
    pub fn into_fields(mut self) -> Fields {
        if !self.name.is_empty() {
            self.fields.set("name", self.name);
        }
        self.fields
    }
}

/// `None` if it is left out. An inactive body is `None` among the `bodies`.
pub fn read(
    node: &Node,
    index: usize,
    bodies: &[Option<ReadBody>],
    warnings: &mut Warnings,
) -> Read<Option<Joint>> {
    let name = node.text("name").into_owned();
    let label = if name.is_empty() { format!("joint {index}") } else { name.clone() };
    let kind = node.require("type")?.text().to_ascii_lowercase();
    let lack = match &*kind {
        "revolute" | "prismatic" | "distance" | "rope" | "weld" | "wheel" => None,
        "pulley" => Some("left out pulley joints, which scenes lack"),
        "gear" => Some("left out gear joints, which scenes lack"),
        "motor" => Some("left out motor joints, which scenes lack"),
        "friction" => Some("left out friction joints, which scenes lack"),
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

    let mut writer = Writer { node, label: &label, warnings, fields: Fields::default() };
    let kind = writer.kind_fields(&kind, a.degrees, b.degrees)?;
    let mut fields = writer.fields;
    fields.set("kind", kind);
    fields.set("a", &*a.body.name);
    fields.set("b", &*b.body.name);
    fields.pair("anchor_a", vector(node, "anchorA")?);
    fields.pair("anchor_b", vector(node, "anchorB")?);
    fields.flag("collide", flag(node, "collideConnected")?);
    warn_of_the_rest(node, KEYS, warnings)?;
    Ok(Some(Joint { name, fields }))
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
    /// Writes what only this kind has, given the angles of its bodies. Returns the scene's word for it.
    fn kind_fields(&mut self, kind: &str, a: f64, b: f64) -> Read<&'static str> {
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
            "rope" => {
                let longest = float(self.node, "maxLength")?.max(SLOP);
                self.fields.set("limits", draft::pair([0.0, longest]));
                "distance"
            }
            _ => {
                let length = float(self.node, "length")?;
                if !self.spring("frequency", "dampingRatio")? && length < SLOP {
                    self.warnings.add("distance joints of no length became revolute joints", self.label);
                    return Ok("revolute");
                }
                self.fields.set("length", draft::number(length.max(SLOP)));
                "distance"
            }
        })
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
            self.fields.set("limits", draft::pair([low.min(high), low.max(high)]));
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
            spring.number("damping", float(self.node, damping)?.max(0.0), 0.0);
            self.fields.set("spring", spring);
        }
        Ok(is_sprung)
    }
}
