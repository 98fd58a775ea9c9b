//! Draws joints and the mouse's pull, over the bodies.

use enginebay_api::{BodyId, BodyKind, JointDef, JointFrame, JointKind, Rotation, Vec2};
use enginebay_world::Frame;

use crate::outline::Outline;
use crate::palette::{Ink, JOINT, PULL, ROPE, SPRING};
use crate::{Camera, Canvas, Pixel};

/// Pixels: the radius of a pin on a large body.
const PIN_RADIUS: f64 = 4.0;
/// On a small body, a pin's radius is this share of the body's reach, so that it never hides the body.
const PIN_SHARE: f64 = 0.25;
/// Pixels: a smaller pin is left out.
const LEAST_PIN: f64 = 1.2;
/// Pixels: how wide a rod, a rope or a rail is between large bodies.
const LINE_WIDTH: f64 = 1.6;
/// Pixels: a shorter link is hidden by its bodies, and left out.
const LEAST_LINK: f64 = 2.0;
/// Pixels: a shorter spring is a plain line.
const LEAST_COIL: f64 = 20.0;
/// The corners of a spring's zigzag.
const COIL_CORNERS: usize = 10;
/// The straight pieces of a slack rope.
const ROPE_PIECES: usize = 12;

/// One end of a joint, in the picture.
struct End {
    anchor: Pixel,
    /// A metre along the frame's x axis.
    axis: Pixel,
    /// The centre of its body, if that moves.
    center: Option<Pixel>,
    /// How far its body reaches, in pixels; without end for the world.
    reach: f64,
}

impl End {
    fn new(frame: &Frame, camera: &Camera, body: BodyId, at: JointFrame) -> Option<End> {
        let (position, angle, figure) = if body.is_world() {
            (Vec2::ZERO, 0.0, None)
        } else {
            let state = frame.states.get(body.index as usize)?;
            (state.position, state.angle, Some(frame.cast.figures.get(body.index as usize)?.as_ref()?))
        };
        let pose = camera.pose(camera.to_pixel(position), angle);
        let axis = Rotation::new(at.angle);
        let moving = figure.filter(|figure| figure.kind != BodyKind::STATIC);
        Some(End {
            anchor: pose.place(at.anchor),
            axis: pose.x * axis.cos.into() + pose.y * axis.sin.into(),
            center: moving.map(|_| pose.origin),
            reach: moving.map_or(f64::INFINITY, |figure| f64::from(figure.reach) * camera.scale()),
        })
    }
}

pub(crate) fn draw(canvas: &mut Canvas, frame: &Frame, camera: &Camera) {
    for joint in &frame.cast.joints {
        let a = End::new(frame, camera, joint.a, joint.frame_a);
        if let Some((a, b)) = a.zip(End::new(frame, camera, joint.b, joint.frame_b)) {
            let pin = (PIN_SHARE * a.reach.min(b.reach)).min(PIN_RADIUS);
            let width = LINE_WIDTH * (pin / PIN_RADIUS).max(0.6);
            Pen { canvas, pin, width, scale: camera.scale() }.joint(joint, &a, &b);
        }
    }
    if let Some(grab) = frame.grab
        && let Some(held) = End::new(frame, camera, grab.body, JointFrame { anchor: grab.anchor, angle: 0.0 })
    {
        let target = camera.to_pixel(grab.target);
        canvas.line(held.anchor, target, LINE_WIDTH, &Ink::plain(PULL, 0.9));
        canvas.disc(held.anchor, 0.75 * PIN_RADIUS, &Ink::plain(PULL, 1.0));
        canvas.disc(target, 1.25 * PIN_RADIUS, &Ink::ring(PULL, 1.5));
    }
}

/// Draws one joint, at a weight that suits its bodies.
struct Pen<'a> {
    canvas: &'a mut Canvas,
    /// A pin's radius, in pixels.
    pin: f64,
    /// A line's width, in pixels.
    width: f64,
    /// Pixels a metre.
    scale: f64,
}

impl Pen<'_> {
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
            self.canvas.line(from, to, self.width, &Ink::plain(color, opacity));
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
            self.canvas.disc(at, 0.65 * self.pin, &Ink::plain(JOINT, 1.0));
        }
    }

    fn hinge(&mut self, at: Pixel) {
        if self.pin >= LEAST_PIN {
            self.canvas.disc(at, self.pin, &Ink::ring(JOINT, 0.8 * self.width as f32));
        }
    }

    /// A square pin, for joints that do not turn.
    fn block(&mut self, end: &End) {
        if self.pin >= LEAST_PIN {
            let (at, x) = (end.anchor, end.axis.unit() * (0.9 * self.pin));
            let core = &[at + x + x.perp(), at - x + x.perp(), at - x - x.perp(), at + x - x.perp()];
            self.canvas.paint(Outline { core, radius: 0.0 }, &Ink::ring(JOINT, 0.8 * self.width as f32));
        }
    }

    /// The track of a slider, with a stop at each limit.
    fn rail(&mut self, joint: &JointDef, a: &End, b: &End) {
        if !joint.limit.enabled.is_on() {
            let overhang = a.axis.unit() * (5.0 * self.pin);
            let overhang = overhang * overhang.dot(b.anchor - a.anchor).signum();
            return self.link(a.anchor - overhang, b.anchor + overhang, JOINT, 0.45);
        }
        let stops = [joint.limit.low, joint.limit.high].map(|way| a.anchor + a.axis * way.into());
        self.link(stops[0], stops[1], JOINT, 0.45);
        let across = a.axis.unit().perp() * (1.2 * self.pin);
        for stop in stops {
            self.link(stop - across, stop + across, JOINT, 0.7);
        }
    }

    fn coil(&mut self, from: Pixel, to: Pixel) {
        let way = to - from;
        if way.length() < LEAST_COIL || self.pin < LEAST_PIN {
            return self.link(from, to, SPRING, 0.85);
        }
        let across = way.unit().perp() * (1.4 * self.pin);
        let corners = (0..COIL_CORNERS).map(|i| {
            let along = 0.15 + 0.7 * (i as f64 + 0.5) / COIL_CORNERS as f64;
            from + way * along + across * if i % 2 == 0 { 1.0 } else { -1.0 }
        });
        self.path(from, [from + way * 0.15].into_iter().chain(corners).chain([to - way * 0.15, to]), SPRING);
    }

    /// A slack rope bows toward the bottom of the picture, as a parabola of about its own length.
    fn rope(&mut self, from: Pixel, to: Pixel, length: f64) {
        let way = to - from;
        let span = way.length();
        let sag = (3.0 / 8.0 * span * (length - span).max(0.0)).sqrt().min(0.5 * span);
        if sag < LEAST_LINK {
            return self.link(from, to, ROPE, 0.9);
        }
        let down = way.unit().perp() * sag.copysign(way.x);
        let shares = (1..=ROPE_PIECES).map(|i| i as f64 / ROPE_PIECES as f64);
        self.path(from, shares.map(|t| from + way * t + down * (4.0 * t * (1.0 - t))), ROPE);
    }

    fn path(&mut self, mut from: Pixel, points: impl Iterator<Item = Pixel>, color: u32) {
        for to in points {
            self.canvas.line(from, to, 0.85 * self.width, &Ink::plain(color, 1.0));
            from = to;
        }
    }
}
