//! Draws joints, their limits and the mouse's pull, over the bodies.

mod supplemented;

use std::f32::consts::TAU;

use enginebay_api::{BodyId, BodyKind, JointDef, JointFrame, JointKind, Limit, Rotation, Vec2};
use enginebay_world::has_supplement;

use crate::outline::Outline;
use crate::palette::{JOINT, LIMIT, PAST_LIMIT, PULL, Paint, ROPE, SPRING, packed};
use crate::{Camera, Canvas, Layer, Pixel};

/// Points: the radius of a pin on a large body.
const PIN_RADIUS: f64 = 4.0;
/// On a small body, a pin's radius is this share of the body's reach, so that it never hides the body.
const PIN_SHARE: f64 = 0.25;
/// Pixels: a smaller pin is left out.
const LEAST_PIN: f64 = 1.2;
/// Points: how wide a rod, a rope or a rail is between large bodies.
const LINE_WIDTH: f64 = 1.6;
/// Pixels: a shorter link is hidden by its bodies, and left out.
const LEAST_LINK: f64 = 2.0;
/// Pixels: a shorter spring is a plain line.
const LEAST_COIL: f64 = 20.0;
/// The corners of a spring's zigzag.
const COIL_CORNERS: usize = 10;
/// The straight pieces of a slack rope.
const ROPE_PIECES: usize = 12;
/// The radius of a limit's arc: as a share of the smaller body's reach, at most in points, and at least in pixels.
const ARC_SHARE: f64 = 0.9;
const LARGEST_ARC: f64 = 30.0;
const LEAST_ARC: f64 = 4.0;
/// Radians in each straight piece of that arc.
const ARC_PIECE: f32 = 0.25;
/// Radians by which a hinge may pass its limit before it is marked: two degrees, which every engine takes.
const LIMIT_SLACK: f32 = 0.035;
/// Pixels: no pin or arc reaches farther from its anchor, at any usual density.
const LARGEST_MARK: f64 = 150.0;

/// One end of a joint, in the picture.
struct End {
    anchor: Pixel,
    /// A metre along the frame's x axis.
    axis: Pixel,
    /// That axis's angle in the world, unwrapped.
    angle: f32,
    /// The centre of its body, if that moves.
    center: Option<Pixel>,
    /// How far its body reaches, in pixels; infinite for the world.
    reach: f64,
}

impl End {
    fn both(layer: &Layer, camera: &Camera, joint: &JointDef) -> Option<[End; 2]> {
        let a = End::new(layer, camera, joint.a, joint.frame_a)?;
        Some([a, End::new(layer, camera, joint.b, joint.frame_b)?])
    }

    fn new(layer: &Layer, camera: &Camera, body: BodyId, at: JointFrame) -> Option<End> {
        let (position, angle, drawable) = if body.is_world() {
            (Vec2::ZERO, 0.0, None)
        } else {
            let (drawable, state) = layer.body(body.index as usize)?;
            (state.position, state.angle, Some(drawable))
        };
        let pose = camera.pose(camera.to_pixel(position), angle);
        let axis = Rotation::new(at.angle);
        let moving = drawable.filter(|drawable| drawable.kind != BodyKind::STATIC);
        Some(End {
            anchor: pose.place(at.anchor),
            axis: pose.x * axis.cos.into() + pose.y * axis.sin.into(),
            angle: angle + at.angle,
            center: moving.map(|_| pose.origin),
            reach: moving.map_or(f64::INFINITY, |drawable| f64::from(drawable.reach) * camera.scale()),
        })
    }
}

/// The joints whose bodies are there and that may be in view, each with its two ends.
fn in_view<'a>(layer: &'a Layer, camera: &'a Camera) -> impl Iterator<Item = (&'a JointDef, End, End)> {
    layer.frame.draw_list.joints.iter().filter_map(|joint| {
        // Judged by the centres alone, since placing an anchor takes a sine and a cosine.
        let centers = [(joint.a, joint.frame_a), (joint.b, joint.frame_b)].map(|(body, at)| {
            let state = layer.frame.states.get(body.index as usize).filter(|_| !body.is_world());
            state.map_or((at.anchor, 0.0), |state| (state.position, at.anchor.length()))
        });
        let [(a, arm_a), (b, arm_b)] = centers;
        let is_slider = matches!(joint.kind, JointKind::PRISMATIC | JointKind::WHEEL);
        let travel = if is_slider { joint.limit.low.abs().max(joint.limit.high.abs()) } else { 0.0 };
        let reach = f64::from((b - a).length() + arm_a + arm_b + travel) * camera.scale();
        let reaches_anywhere = matches!(joint.kind, JointKind::PULLEY | JointKind::MOTOR);
        if !reaches_anywhere && !camera.sees(camera.to_pixel(b), reach + LARGEST_MARK) {
            return None;
        }
        End::both(layer, camera, joint).map(|[a, b]| (joint, a, b))
    })
}

pub(crate) fn draw(canvas: &mut Canvas, layer: &Layer, camera: &Camera) {
    let (density, tint) = (canvas.density, layer.tint.map(packed));
    for (joint, a, b) in in_view(layer, camera) {
        let pin = (PIN_SHARE * a.reach.min(b.reach)).min(PIN_RADIUS * density);
        let width = LINE_WIDTH * (pin / PIN_RADIUS).max(0.6);
        let mut painter = JointPainter { canvas, pin, width, scale: camera.scale(), tint };
        if has_supplement(joint.kind) {
            painter.supplemented(layer, camera, joint, [&a, &b]);
        } else {
            painter.joint(joint, &a, &b);
        }
    }
}

/// For each hinge with limits, the arc that its second body may swing through, and a needle where it is now.
pub(crate) fn draw_limits(canvas: &mut Canvas, layer: &Layer, camera: &Camera) {
    let density = canvas.density;
    let is_limited = |joint: &JointDef| joint.kind == JointKind::REVOLUTE && joint.limit.enabled.is_on();
    for (joint, a, b) in in_view(layer, camera).filter(|(joint, ..)| is_limited(joint)) {
        let radius = (ARC_SHARE * b.reach.min(a.reach)).min(LARGEST_ARC * density);
        if radius < LEAST_ARC {
            continue;
        }
        let (angle, Limit { low, high, .. }) = (b.angle - a.angle, joint.limit);
        let outward = b.center.map(|center| center - b.anchor).filter(|offset| offset.length() >= LEAST_LINK);
        let needle = outward.unwrap_or(b.axis).unit() * radius;
        let sideways = needle.perp() * camera.to_offset(Vec2::Y).y.signum();
        let at = |coordinate: f32| {
            let turn = Rotation::new(coordinate - angle);
            b.anchor + needle * turn.cos.into() + sideways * turn.sin.into()
        };
        let is_past = angle < low - LIMIT_SLACK || angle > high + LIMIT_SLACK;
        let color = if is_past { PAST_LIMIT } else { layer.tint.map_or(LIMIT, packed) };
        let (paint, span) = (Paint::plain(color, 0.9), (high - low).min(TAU));
        let pieces = (span / ARC_PIECE).ceil().max(1.0);
        let arc = (0..=pieces as usize).map(|i| at(low + span * i as f32 / pieces));
        let mut from = b.anchor;
        for to in arc.chain([b.anchor]) {
            canvas.line(std::mem::replace(&mut from, to), to, density, &paint);
        }
        canvas.line(b.anchor, b.anchor + needle * 1.2, 1.4 * density, &Paint::plain(PULL, 0.9));
    }
}

/// The line from the mouse to the body that it holds.
pub(crate) fn draw_pull(canvas: &mut Canvas, layer: &Layer, camera: &Camera) {
    if let Some(grab) = layer.frame.grab
        && let Some(held) = End::new(layer, camera, grab.body, JointFrame { anchor: grab.anchor, angle: 0.0 })
    {
        let (target, density) = (camera.to_pixel(grab.target), canvas.density);
        canvas.line(held.anchor, target, LINE_WIDTH * density, &Paint::plain(PULL, 0.9));
        canvas.disc(held.anchor, 0.75 * PIN_RADIUS * density, &Paint::plain(PULL, 1.0));
        canvas.disc(target, 1.25 * PIN_RADIUS * density, &Paint::ring(PULL, 1.5));
    }
}

/// Draws one joint, at a weight that suits its bodies.
struct JointPainter<'a> {
    canvas: &'a mut Canvas,
    /// A pin's radius, in pixels.
    pin: f64,
    /// A line's width, in pixels.
    width: f64,
    /// Pixels a metre.
    scale: f64,
    /// The colour of everything, in place of each kind's own.
    tint: Option<u32>,
}

impl JointPainter<'_> {
    fn joint(&mut self, joint: &JointDef, a: &End, b: &End) {
        let sprung = joint.spring.enabled.is_on();
        match joint.kind {
            JointKind::DISTANCE => {
                if sprung {
                    self.coil(a.anchor, b.anchor);
                } else if joint.limit.enabled.is_on() {
                    self.rope(a.anchor, b.anchor, f64::from(joint.limit.high) * self.scale);
                } else {
                    self.link(a.anchor, b.anchor, JOINT, 0.85);
                }
                self.stud(a.anchor);
                self.stud(b.anchor);
            }
            JointKind::PRISMATIC | JointKind::WHEEL => {
                self.rail(joint, a, b);
                self.arm(b);
                if sprung {
                    self.coil(a.anchor, b.anchor);
                }
                if joint.kind == JointKind::WHEEL { self.hinge(b.anchor) } else { self.block(b) }
            }
            _ => {
                self.arm(a);
                self.arm(b);
                // A joint that an engine lets come apart shows its gap.
                self.link(a.anchor, b.anchor, JOINT, 0.85);
                if joint.kind == JointKind::REVOLUTE { self.hinge(b.anchor) } else { self.block(b) }
            }
        }
    }

    fn link(&mut self, from: Pixel, to: Pixel, color: u32, opacity: f32) {
        if (to - from).length() >= LEAST_LINK {
            self.canvas.line(from, to, self.width, &Paint::plain(self.tint.unwrap_or(color), opacity));
        }
    }

    /// Ties a body to an anchor that lies outside it.
    fn arm(&mut self, end: &End) {
        if let Some(center) = end.center.filter(|&center| (end.anchor - center).length() > 1.05 * end.reach) {
            self.link(center, end.anchor, JOINT, 0.5);
        }
    }

    fn stud(&mut self, at: Pixel) {
        if self.pin >= LEAST_PIN {
            self.canvas.disc(at, 0.65 * self.pin, &Paint::plain(self.tint.unwrap_or(JOINT), 1.0));
        }
    }

    fn hinge(&mut self, at: Pixel) {
        if self.pin >= LEAST_PIN {
            self.canvas.disc(at, self.pin, &Paint::ring(self.tint.unwrap_or(JOINT), 0.8 * self.width as f32));
        }
    }

    /// A square pin, for joints that do not turn.
    fn block(&mut self, end: &End) {
        if self.pin >= LEAST_PIN {
            let (at, x) = (end.anchor, end.axis.unit() * (0.9 * self.pin));
            let core = &[at + x + x.perp(), at - x + x.perp(), at - x - x.perp(), at + x - x.perp()];
            self.canvas.paint(
                Outline { core, radius: 0.0 },
                &Paint::ring(self.tint.unwrap_or(JOINT), 0.8 * self.width as f32),
            );
        }
    }

    /// The track of a slider, with a stop at each limit.
    fn rail(&mut self, joint: &JointDef, a: &End, b: &End) {
        if !joint.limit.enabled.is_on() {
            let overhang = a.axis.unit() * (5.0 * self.pin);
            let overhang = overhang * overhang.dot(b.anchor - a.anchor).signum();
            return self.link(a.anchor - overhang, b.anchor + overhang, JOINT, 0.45);
        }
        let stops = [joint.limit.low, joint.limit.high].map(|offset| a.anchor + a.axis * offset.into());
        self.link(stops[0], stops[1], JOINT, 0.45);
        let across = a.axis.unit().perp() * (1.2 * self.pin);
        for stop in stops {
            self.link(stop - across, stop + across, JOINT, 0.7);
        }
    }

    fn coil(&mut self, from: Pixel, to: Pixel) {
        let offset = to - from;
        if offset.length() < LEAST_COIL || self.pin < LEAST_PIN {
            return self.link(from, to, SPRING, 0.85);
        }
        let across = offset.unit().perp() * (1.4 * self.pin);
        let corners = (0..COIL_CORNERS).map(|i| {
            let along = 0.15 + 0.7 * (i as f64 + 0.5) / COIL_CORNERS as f64;
            from + offset * along + across * if i % 2 == 0 { 1.0 } else { -1.0 }
        });
        self.path(
            from,
            [from + offset * 0.15].into_iter().chain(corners).chain([to - offset * 0.15, to]),
            SPRING,
        );
    }

    /// A slack rope bows toward the bottom of the picture, as a parabola of about its own length.
    fn rope(&mut self, from: Pixel, to: Pixel, length: f64) {
        let offset = to - from;
        let span = offset.length();
        let sag = (3.0 / 8.0 * span * (length - span).max(0.0)).sqrt().min(0.5 * span);
        if sag < LEAST_LINK {
            return self.link(from, to, ROPE, 0.9);
        }
        let down = offset.unit().perp() * sag.copysign(offset.x);
        let shares = (1..=ROPE_PIECES).map(|i| i as f64 / ROPE_PIECES as f64);
        self.path(from, shares.map(|t| from + offset * t + down * (4.0 * t * (1.0 - t))), ROPE);
    }

    fn path(&mut self, mut from: Pixel, points: impl Iterator<Item = Pixel>, color: u32) {
        for to in points {
            self.canvas.line(from, to, 0.85 * self.width, &Paint::plain(self.tint.unwrap_or(color), 1.0));
            from = to;
        }
    }
}
