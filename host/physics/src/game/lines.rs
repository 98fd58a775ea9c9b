//! The world as lines, for any renderer.

use std::f32::consts::TAU;

use enginebay_api::{BodyKind, JointKind, Rotation, ShapeDef, Vec2};
use enginebay_world::{self as inner, Bounds, MinMax};

use super::{BodyId, Scale, World};

/// How many lines make a whole circle.
const CIRCLE_LINES: f32 = 24.0;

const FIXED: [u8; 3] = [0x8a, 0x93, 0x9e];
const KINEMATIC: [u8; 3] = [0xb0, 0x8c, 0xe8];
const AWAKE: [u8; 3] = [0xf2, 0xa5, 0x41];
const ASLEEP: [u8; 3] = [0x9a, 0x7b, 0x4f];
const SENSOR: [u8; 3] = [0x6c, 0xd0, 0x7a];
const JOINT: [u8; 3] = [0xe8, 0x5d, 0x75];
const FLUID: [u8; 3] = [0x4a, 0x9e, 0xe0];

/// A line to draw, from [`World::debug_lines`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// One end, in the world.
    pub from: Vec2,
    /// The other.
    pub to: Vec2,
    /// Red, green and blue: the `color` that a scene gave the body. Otherwise it tells fixed, kinematic, awake and sleeping
    /// bodies, sensors, joints and fluids apart.
    pub color: [u8; 3],
    /// Whose outline it is, or [`BodyId::WORLD`] for a joint or a fluid. A body's lines follow each other.
    pub body: BodyId,
}

impl World {
    /// Calls `draw` with the outline of every enabled shape and every fluid, and with lines for the joints. They are placed as
    /// [`poses`](World::poses) are. In a scene with chunks, what is far from the focus is left out.
    ///
    /// ```
    /// # use enginebay_physics::{Body, Shape, World};
    /// let mut world = World::new();
    /// world.add_body(Body::fixed(Shape::rectangle(2.0, 1.0)))?;
    /// let mut length = 0.0;
    /// world.debug_lines(|line| length += (line.to - line.from).length());
    /// assert_eq!(length, 6.0);
    /// # Ok::<(), enginebay_physics::Error>(())
    /// ```
    pub fn debug_lines(&self, mut draw: impl FnMut(Line)) {
        let units = self.state.units;
        self.each_line(&mut |from, to, color, body| {
            if from != to {
                draw(Line { from: units.to_game(from), to: units.to_game(to), color, body });
            }
        });
    }

    /// In metres.
    fn each_line(&self, draw: &mut dyn FnMut(Vec2, Vec2, [u8; 3], BodyId)) {
        let world = self.inner();
        let frame = |body: &inner::Body| {
            let (center, angle) = world.center_between(body, self.state.share);
            (center, Rotation::new(angle))
        };
        for Bounds { min, max } in world.fluid_specs().filter_map(|fluid| fluid.region) {
            let corners = [min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)];
            (0..4).for_each(|side| draw(corners[side], corners[(side + 1) % 4], FLUID, BodyId::WORLD));
        }
        for body in world.bodies().filter(|body| body.properties().enabled.is_on()) {
            let ((center, rotation), id) = (frame(body), self.handle_of(body));
            for shape in body.shapes() {
                let color = match body.properties().kind {
                    _ if shape.sensor.is_on() => SENSOR,
                    BodyKind::STATIC => FIXED,
                    BodyKind::KINEMATIC => KINEMATIC,
                    _ if body.is_asleep() => ASLEEP,
                    _ => AWAKE,
                };
                let color = body.color().map_or(color, |own| own.0);
                outline(shape, &mut |from, to| {
                    draw(center + rotation.apply(from), center + rotation.apply(to), color, id)
                });
            }
        }
        for joint in world.joints() {
            let def = joint.def();
            let [(center_a, a), (center_b, b)] =
                [(def.a, def.frame_a), (def.b, def.frame_b)].map(|(id, on)| {
                    let placed = world.body(id).map(frame);
                    placed.map_or((on.anchor, on.anchor), |(center, turn)| {
                        (center, center + turn.apply(on.anchor))
                    })
                });
            let path: &[Vec2] = match (def.kind, joint.supplement()) {
                (JointKind::PULLEY, Some(pulley)) => &[a, pulley.ground_a, pulley.ground_b, b],
                (JointKind::DISTANCE, _) => &[a, b],
                (_, Some(_)) => &[],
                _ => &[center_a, a, b, center_b],
            };
            path.windows(2).for_each(|ends| draw(ends[0], ends[1], JOINT, BodyId::WORLD));
        }
    }
}

/// In the frame of its body.
fn outline(shape: &ShapeDef, draw: &mut dyn FnMut(Vec2, Vec2)) {
    let (core, radius) = (shape.core(), shape.radius);
    match *core {
        [center] => {
            arc(center, radius, [Vec2::X; 2], TAU, draw);
            // Shows how it turns.
            draw(center, center + Vec2::X * radius);
        }
        [a, b] if radius == 0.0 => draw(a, b),
        _ => {
            let corner = |index: usize| core[index % core.len()];
            let outward =
                |index: usize| -(corner(index + 1) - corner(index)).direction().unwrap_or(Vec2::X).perp();
            for index in 0..core.len() {
                let (normal, next) = (outward(index), outward(index + 1));
                draw(corner(index) + normal * radius, corner(index + 1) + normal * radius);
                if radius > 0.0 {
                    let turn = Rotation { cos: normal.dot(next), sin: normal.cross(next) }.angle().abs();
                    arc(corner(index + 1), radius, [normal, next], turn, draw);
                }
            }
        }
    }
}

/// From one unit vector to another, which is `turn` farther on.
fn arc(center: Vec2, radius: f32, [mut from, end]: [Vec2; 2], turn: f32, draw: &mut dyn FnMut(Vec2, Vec2)) {
    let count = (turn / TAU * CIRCLE_LINES).round().at_least(1.0) as u32;
    let step = Rotation::new(turn / count as f32);
    for line in 1..=count {
        let to = if line == count { end } else { step.apply(from) };
        draw(center + from * radius, center + to * radius);
        from = to;
    }
}
