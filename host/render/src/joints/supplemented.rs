//! Draws gears, pulleys, motor joints and friction joints.

use std::f64::consts::TAU;

use enginebay_api::{BodyId, JointDef, JointFrame, JointId, JointKind, JointSupplement, Rotation};

use super::{End, JointPainter, LEAST_LINK, LEAST_PIN};
use crate::outline::Outline;
use crate::palette::{GEAR, JOINT, Paint, ROPE, TARGET};
use crate::{Camera, Layer, Pixel};

/// Pitch circles that leave no more than this share of the distance between their centres are in mesh.
const MESH_GAP: f64 = 0.12;
/// Wheels that are not in mesh get a drive belt, at this share of their size.
const BELT_SHARE: f64 = 0.6;
/// Points: teeth are from one to two times this far apart, unless there would be more of them than `MOST_TEETH`.
const TOOTH_PITCH: f64 = 12.0;
const MOST_TEETH: f64 = 400.0;
/// The radius of a pulley's wheels, as a share of the smaller body's reach.
const SHEAVE_SHARE: f64 = 0.4;
/// The straight pieces of rope over a wheel.
const WRAP_PIECES: usize = 6;
/// A dashed line has no more dashes than this, however long it is.
const MOST_DASHES: f64 = 200.0;

/// One of a gear's joints, in the picture.
struct Geared {
    /// The end that turns or slides.
    end: End,
    /// The end that carries it.
    base: End,
    /// The bodies of those two.
    bodies: [BodyId; 2],
    slides: bool,
}

impl Geared {
    fn new(layer: &Layer, camera: &Camera, id: JointId) -> Option<Geared> {
        let joints = &layer.frame.draw_list.joints;
        let joint = &joints[joints.binary_search_by_key(&id.index, |it| it.id.index).ok()?];
        let [a, b] = End::both(layer, camera, joint)?;
        let (end, base, bodies) = match b.center.is_none() && a.center.is_some() {
            true => (a, b, [joint.a, joint.b]),
            false => (b, a, [joint.b, joint.a]),
        };
        Some(Geared { end, base, bodies, slides: joint.kind == JointKind::PRISMATIC })
    }

    /// The end that the other joint's wheel meets, and 1 if that turns as this joint's coordinate does. A wheel that this
    /// joint carries round, as a planet, meets its base, which turns the other way as the planet's arm sees it.
    fn facing(&self, other: &Geared) -> (&End, f64) {
        if other.bodies[1] == self.bodies[0] && !self.slides { (&self.base, -1.0) } else { (&self.end, 1.0) }
    }
}

impl JointPainter<'_> {
    pub(super) fn supplemented(&mut self, layer: &Layer, camera: &Camera, joint: &JointDef, ends: [&End; 2]) {
        let all = &layer.frame.draw_list.joint_supplements;
        let Ok(place) = all.binary_search_by_key(&joint.id.index, |it| it.id.index) else { return };
        let (rest, [a, b]) = (&all[place], ends);
        match joint.kind {
            JointKind::GEAR => {
                let [first, second] = [rest.first, rest.second].map(|id| Geared::new(layer, camera, id));
                first
                    .zip(second)
                    .into_iter()
                    .for_each(|(first, second)| self.gear(first, second, rest.ratio.into()));
            }
            JointKind::PULLEY => {
                self.pulley(rest, [rest.ground_a, rest.ground_b].map(|it| camera.to_pixel(it)), ends)
            }
            JointKind::MOTOR => {
                let JointFrame { anchor, angle } = joint.frame_a;
                let anchor = anchor + Rotation::new(angle).apply(rest.target.anchor);
                let target = JointFrame { anchor, angle: angle + rest.target.angle };
                End::new(layer, camera, joint.a, target).into_iter().for_each(|it| self.target(&it, a, b));
            }
            _ => self.friction(a, b),
        }
    }

    fn gear(&mut self, first: Geared, second: Geared, ratio: f64) {
        let ((a, first_way), (b, second_way)) = (first.facing(&second), second.facing(&first));
        let ratio = ratio * first_way * second_way;
        let distance = (b.anchor - a.anchor).length();
        match (first.slides, second.slides) {
            (false, false) => {
                let radius = a.reach.min(b.reach / ratio.abs()).min(distance / (1.0 + ratio.abs()));
                if ratio > 0.0 && radius * (1.0 + ratio) >= (1.0 - MESH_GAP) * distance {
                    let radius = distance / (1.0 + ratio);
                    self.teeth(a, radius);
                    self.teeth(b, radius * ratio);
                } else {
                    self.drive_belt([a.anchor, b.anchor], [1.0, -ratio].map(|it| it * radius * BELT_SHARE));
                }
            }
            (true, false) => self.pinion(b, ratio.abs() * self.scale, a),
            (false, true) => self.pinion(a, self.scale / ratio.abs(), b),
            (true, true) => self.dashes(a.anchor, b.anchor, GEAR),
        }
    }

    /// Teeth on both if the pitch circle fits the wheel and reaches the rack, and otherwise a line between them.
    fn pinion(&mut self, wheel: &End, radius: f64, rack: &End) {
        let (way, middle) = (rack.axis.unit(), rack.center.unwrap_or(rack.anchor));
        let across = way.perp().dot(wheel.anchor - middle);
        if radius > 1.5 * wheel.reach
            || !(radius..2.0 * radius).contains(&across.abs())
            || rack.center.is_none()
        {
            return self.dashes(wheel.anchor, rack.anchor, GEAR);
        }
        self.teeth(wheel, radius);
        let (out, pitch, half_width) = (way.perp() * across.signum(), self.pitch(), across.abs() - radius);
        let half_length = (rack.reach * rack.reach - half_width * half_width).max(0.0).sqrt();
        let count = (2.0 * half_length / pitch).floor().min(MOST_TEETH);
        for along in (0..count as usize).map(|tooth| (tooth as f64 + 0.5 - 0.5 * count) * pitch) {
            self.tooth(middle + out * half_width + way * along, out);
        }
    }

    /// Pixels from one tooth to the next: a power of two in metres, so that they keep their places while the view zooms.
    fn pitch(&self) -> f64 {
        (TOOTH_PITCH * self.canvas.density / self.scale).log2().ceil().exp2() * self.scale
    }

    /// About a point of the pitch line, with its tip toward a unit vector.
    fn tooth(&mut self, at: Pixel, out: Pixel) {
        if self.pin >= LEAST_PIN {
            let (corners, pitch) = ([(-0.2, 0.24), (0.2, 0.12), (0.2, -0.12), (-0.2, -0.24)], self.pitch());
            let core = &corners.map(|(far, side)| at + (out * far + out.perp() * side) * pitch);
            self.canvas.paint(Outline { core, radius: 0.0 }, &Paint::plain(self.tint.unwrap_or(GEAR), 0.95));
        }
    }

    /// Around a pitch circle, turning with the wheel.
    fn teeth(&mut self, wheel: &End, radius: f64) {
        let count = (TAU * radius / self.pitch()).round().min(MOST_TEETH);
        for tooth in 0..count as usize {
            let (sin, cos) = (TAU * tooth as f64 / count).sin_cos();
            let out = wheel.axis.unit() * cos + wheel.axis.unit().perp() * sin;
            self.tooth(wheel.anchor + out * radius, out);
        }
    }

    /// Around two circles. It is crossed if one radius is negative.
    fn drive_belt(&mut self, centers: [Pixel; 2], radii: [f64; 2]) {
        let (way, color) = (centers[1] - centers[0], self.tint.unwrap_or(GEAR));
        if way.length() < LEAST_LINK {
            return;
        }
        let cos = (radii[0] - radii[1]) / way.length();
        for sin in [-1.0, 1.0].map(|side| side * (1.0 - cos * cos).sqrt()) {
            let out = way.unit() * cos + way.unit().perp() * sin;
            self.link(centers[0] + out * radii[0], centers[1] + out * radii[1], GEAR, 0.8);
        }
        for (center, radius) in centers.into_iter().zip(radii) {
            let paint = Paint { opacity: 0.2, ..Paint::ring(color, self.width as f32) };
            self.canvas.disc(center, radius.abs() + 0.5 * self.width, &paint);
        }
    }

    /// Each ground point is where the rope leaves a wheel. The rope between the wheels lies on their far side.
    fn pulley(&mut self, pulley: &JointSupplement, grounds: [Pixel; 2], ends: [&End; 2]) {
        let lengths = [0, 1].map(|side| (ends[side].anchor - grounds[side]).length());
        let ratio = f64::from(pulley.ratio);
        let slack = (f64::from(pulley.rope) * self.scale - lengths[0] - ratio * lengths[1]) / (1.0 + ratio);
        let span = grounds[1] - grounds[0];
        let radius = (SHEAVE_SHARE * ends[0].reach.min(ends[1].reach)).min(0.5 * span.length());
        let hanging = (ends[0].anchor - grounds[0]) + (ends[1].anchor - grounds[1]);
        let up = span.unit().perp() * -span.perp().dot(hanging).signum();
        let inward = [span.unit(), span.unit() * -1.0];
        let centers = [0, 1].map(|side| grounds[side] + inward[side] * radius);
        for side in 0..2 {
            let (center, outward) = (centers[side], inward[side] * -1.0);
            let around = |angle: f64| center + (outward * angle.cos() + up * angle.sin()) * radius;
            if radius >= LEAST_LINK {
                let color = self.tint.unwrap_or(JOINT);
                self.canvas.disc(center, radius, &Paint::ring(color, self.width as f32));
                self.link(center, around(-lengths[side] / radius), JOINT, 0.7);
                let wrap =
                    (1..=WRAP_PIECES).map(|piece| around(TAU / 4.0 * piece as f64 / WRAP_PIECES as f64));
                self.path(grounds[side], wrap, ROPE);
            }
            self.rope(grounds[side], ends[side].anchor, lengths[side] + slack);
            self.stud(ends[side].anchor);
            self.stud(center);
        }
        self.link(centers[0] + up * radius, centers[1] + up * radius, ROPE, 0.9);
    }

    /// A sight at a motor joint's target, with its longest line along the target's x axis.
    fn target(&mut self, target: &End, a: &End, b: &End) {
        if self.pin < LEAST_PIN {
            return;
        }
        let (at, x, color) = (target.anchor, target.axis.unit() * self.pin, self.tint.unwrap_or(TARGET));
        self.canvas.disc(
            at,
            1.8 * self.pin,
            &Paint { opacity: 0.3, ..Paint::ring(color, 0.8 * self.width as f32) },
        );
        for (way, far) in [(x, 4.2), (x.perp(), 2.8), (x * -1.0, 2.8), (x.perp() * -1.0, 2.8)] {
            self.path(at + way * 1.8, [at + way * far].into_iter(), TARGET);
        }
        self.dashes(at, b.anchor, TARGET);
        a.center.into_iter().for_each(|center| self.link(center, at, TARGET, 0.3));
        self.stud(b.anchor);
    }

    /// Three strokes, as on a pad that drags.
    fn friction(&mut self, a: &End, b: &End) {
        let (x, y) = (b.axis.unit() * self.pin, b.axis.unit().perp() * self.pin);
        for middle in [-1.0, 0.0, 1.0].map(|step| b.anchor + x * (1.1 * step)) {
            self.link(middle - y - x * 0.5, middle + y + x * 0.5, JOINT, 0.85);
        }
        a.center.into_iter().for_each(|center| self.link(center, b.anchor, JOINT, 0.2));
    }

    fn dashes(&mut self, from: Pixel, to: Pixel, color: u32) {
        let count = ((to - from).length() / (6.0 * self.width)).round().min(MOST_DASHES);
        let at = |dash: f64| from + (to - from) * (dash / count);
        (0..count as usize)
            .for_each(|dash| self.link(at(dash as f64 + 0.25), at(dash as f64 + 0.75), color, 0.8));
    }
}
