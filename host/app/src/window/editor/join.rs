//! The joints that the joint tools make.

use anyhow::{Result, bail};
use enginebay_scene::edit::List;
use enginebay_world::Body;
use kurbo::{Point, Vec2};
use serde_json::json;

use super::edit::{Edit, Namer};
use super::entry::Decimals;
use super::model::{Model, is_static};
use super::snap::Snap;
use super::tool::{Link, Tool};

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
        if joint["kind"] == "distance" {
            for (key, body, anchor) in
                [("anchor_a", self.a, self.anchors[0]), ("anchor_b", Some(self.b), self.anchors[1])]
            {
                decimals.put_pair(
                    &mut joint,
                    key,
                    decimals.round_point(model.pose_of(body).inverse() * anchor),
                );
            }
        } else {
            joint["anchor"] = decimals.pair(self.anchors[1]);
        }
        edit.selection = Some(edit.add(model, List::Joints, vec![joint]));
        Ok(edit)
    }
}
