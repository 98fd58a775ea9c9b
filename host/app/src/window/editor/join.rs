//! The joints that the joint tools make.

use anyhow::{Result, bail, ensure};
use enginebay_scene::edit::List;
use enginebay_world::Body;
use kurbo::{Point, Vec2};
use serde_json::{Value, json};

use super::edit::{Edit, Namer};
use super::entry::{Decimals, exact, round_figure};
use super::gear;
use super::model::{Model, is_static};
use super::snap::Snap;
use super::tool::{Link, Tool};

/// Metres a second squared. A new joint's strength is in proportion to its body's weight on Earth.
pub const GRAVITY: f64 = 9.81;
/// In weights: a motor joint can lift a few more bodies like its own, and a friction joint drags as wood does on wood.
const MOTOR_STRENGTH: f64 = 5.0;
const FRICTION_STRENGTH: f64 = 0.4;
/// How far a new pulley's wheels are above the higher anchor, in reaches of the larger body.
const PULLEY_HEIGHT: f64 = 4.0;

/// A joint that is not in the scene yet.
pub struct Placement<'m> {
    link: Link,
    /// `None` for the fixed world.
    pub a: Option<&'m Body>,
    pub b: &'m Body,
    /// On `a` and on `b`.
    pub anchors: [Point; 2],
    pub axis: Option<Vec2>,
}

impl<'m> Placement<'m> {
    /// What a drag of the pointer to `to` would join, or a click with none.
    pub fn of(
        model: &'m Model,
        snap: Snap,
        link: Link,
        from: Point,
        to: Option<Point>,
    ) -> Result<Placement<'m>> {
        let landed = |at| snap.point(model, at, &[]).at;
        let holds = |at| model.holds_at(at, 0.5 * snap.reach());
        let (under, start) = (holds(from), landed(from));
        let first = under.first().copied();
        let other_than_first =
            |bodies: Vec<&'m Body>| bodies.into_iter().find(|it| Some(it.id()) != first.map(Body::id));
        let (mut ends, mut anchors, mut axis) = ([None, first], [start; 2], None);
        match (link, to) {
            (Link::Rod | Link::Spring | Link::Tether, Some(to)) if landed(to) != start => {
                (ends, anchors) = ([first, other_than_first(holds(to))], [start, landed(to)]);
            }
            (Link::Rod | Link::Spring | Link::Tether, _) => bail!("Drag from one end to the other."),
            (Link::Gear | Link::Pulley, to) => {
                let second = to.and_then(|to| other_than_first(holds(to)));
                let (Some(a), Some(b), Some(to)) = (first, second, to) else {
                    bail!("Drag from one body to another.")
                };
                ensure!(
                    !is_static(a) && !is_static(b),
                    "A {} needs two bodies that can move.",
                    Tool::Join(link).noun()
                );
                (ends, anchors) = ([Some(a), Some(b)], [start, landed(to)]);
            }
            (Link::Slider, _) => {
                ends[0] = other_than_first(under);
                axis = Some(Vec2::from_angle(
                    to.map_or(0.0, |to| snap.angle((to - start).atan2().to_degrees())).to_radians(),
                ));
            }
            (_, to) => ends[0] = other_than_first(to.map_or(under, holds)),
        }
        if ends[1].is_none_or(is_static) {
            ends.reverse();
            anchors.reverse();
        }
        let Some(b) = ends[1].filter(|body| !is_static(body)) else {
            bail!("A joint needs a body that can move.")
        };
        axis = axis.or((link == Link::Wheel).then(|| Vec2::new(0.0, 1.0)));
        Ok(Placement { link, a: ends[0], b, anchors, axis })
    }

    /// Adds it, and selects it. A body with no name is given one.
    pub fn edit(&self, model: &Model) -> Result<Edit> {
        let noun = Tool::Join(self.link).noun();
        let (decimals, mut edit, mut namer) =
            (model.decimals, Edit::new(format!("Add {noun}")), Namer::new(model));
        let length = decimals.number(self.anchors[0].distance(self.anchors[1]));
        let mut joint = match self.link {
            Link::Hinge => json!({ "kind": "revolute" }),
            Link::Weld => json!({ "kind": "weld" }),
            Link::Wheel => json!({ "kind": "wheel", "spring": { "hz": 5, "damping": 0.7 } }),
            Link::Slider => {
                json!({ "kind": "prismatic", "axis": self.axis.map(|it| Decimals::PLAIN.pair(it)) })
            }
            Link::Gear => return gear::edit(model, [self.a.unwrap_or(self.b), self.b]),
            Link::Pulley => {
                let reach = self.a.map_or(0.0, Body::reach).max(self.b.reach());
                let highest = (model.up() * self.anchors[0].y).max(model.up() * self.anchors[1].y);
                let y =
                    model.up() * (highest + round_figure(PULLEY_HEIGHT * f64::from(reach) * model.metre()));
                let [ground_a, ground_b] = self.anchors.map(|anchor| decimals.pair((anchor.x, y)));
                json!({ "kind": "pulley", "ground_a": ground_a, "ground_b": ground_b })
            }
            Link::Motor => self.limited("motor", MOTOR_STRENGTH),
            Link::Friction => self.limited("friction", FRICTION_STRENGTH),
            Link::Rod => json!({ "kind": "distance" }),
            Link::Spring => {
                json!({ "kind": "distance", "spring": { "hz": 1, "damping": 0.1, "target": length } })
            }
            Link::Tether => json!({ "kind": "distance", "limits": [0, length] }),
        };
        if let Some(a) = self.a {
            joint["a"] = namer.of_body(a, &mut edit)?.into();
        }
        joint["b"] = namer.of_body(self.b, &mut edit)?.into();
        joint["name"] = namer.fresh(&noun).into();
        if joint["kind"] == "distance" || self.link == Link::Pulley {
            for (key, body, anchor) in
                [("anchor_a", self.a, self.anchors[0]), ("anchor_b", Some(self.b), self.anchors[1])]
            {
                decimals.put_pair(
                    &mut joint,
                    key,
                    decimals.round_point(model.pose_of(body).inverse() * anchor),
                );
            }
        } else if !matches!(self.link, Link::Motor | Link::Friction) {
            joint["anchor"] = decimals.pair(self.anchors[1]);
        }
        edit.selection = Some(edit.add(model, List::Joints, vec![joint]));
        Ok(edit)
    }

    /// A joint whose force is up to so many times the weight of `b`.
    fn limited(&self, kind: &str, weights: f64) -> Value {
        let force = weights * GRAVITY * f64::from(self.b.properties().mass);
        let [force, torque] =
            [force, 0.5 * force * f64::from(self.b.reach())].map(|it| exact(round_figure(it)));
        json!({ "kind": kind, "max_force": force, "max_torque": torque })
    }
}
