//! One engine's part of a picture, and the switches for what is drawn over its bodies.

use std::sync::Arc;

use enginebay_api::{Area, BodyKind, BodyState, ContactPoint, MAX_VERTICES, Rotation, Vec2};
use enginebay_world::{Bounds, Color, Drawable, Frame, Serial};

use crate::outline::Outline;
use crate::{Camera, Pixel, Trails, fills};

/// What is shown besides the bodies. The default is a plain picture: joints, fluids and faded sleepers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overlays {
    pub joints: bool,
    /// The arc that each limited hinge may swing through.
    pub limits: bool,
    pub contacts: bool,
    pub blows: bool,
    pub velocities: bool,
    /// Whether sleeping bodies fade.
    pub sleep: bool,
    pub trails: bool,
    pub fluids: bool,
    pub chunks: bool,
    /// Those of the engine's broad phase.
    pub cells: bool,
}

impl Default for Overlays {
    fn default() -> Overlays {
        Overlays {
            joints: true,
            limits: false,
            contacts: false,
            blows: false,
            velocities: false,
            sleep: true,
            trails: false,
            fluids: true,
            chunks: false,
            cells: false,
        }
    }
}

/// A world at one moment, with what its overlays need.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Layer<'a> {
    pub(crate) frame: &'a Frame,
    /// An earlier frame, and how far back toward it the bodies are drawn, from 0 to 1.
    earlier: Option<(&'a Frame, f32)>,
    pub(crate) tint: Option<Color>,
    pub contacts: &'a [ContactPoint],
    pub cells: &'a [Area],
    /// The active ones.
    pub chunks: &'a [Bounds],
    pub trails: Option<&'a Trails>,
    /// A body to pick out.
    pub selected: Option<Serial>,
    /// More of them, in ascending order.
    pub also_selected: &'a [Serial],
}

/// A body under a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    pub serial: Serial,
    pub kind: BodyKind,
    /// The pixel's place, from the body's centre and in its frame.
    pub anchor: Vec2,
    /// Pixels from the body's edge; zero inside it.
    pub distance: f64,
}

impl<'a> Layer<'a> {
    pub fn new(frame: &'a Frame) -> Layer<'a> {
        let (contacts, cells, chunks, trails, selected) = (&[], &[], &[], None, None);
        Layer {
            frame,
            earlier: None,
            tint: None,
            contacts,
            cells,
            chunks,
            trails,
            selected,
            also_selected: &[],
        }
    }

    /// The moment that lies `share` of the way from one frame to a later one. A body that only the later frame
    /// has is drawn where that has it.
    pub fn between(earlier: &'a Frame, later: &'a Frame, share: f32) -> Layer<'a> {
        Layer { earlier: (share < 1.0).then_some((earlier, 1.0 - share.max(0.0))), ..Layer::new(later) }
    }

    /// Draws whatever moves in one colour and translucent, so that other layers show through.
    pub fn tinted(self, color: Color) -> Layer<'a> {
        Layer { tint: Some(color), ..self }
    }

    /// The body that is drawn at a pixel, or the nearest within `reach` pixels. A dynamic body comes before any
    /// other, and of several the one that is drawn last.
    pub fn body_at(&self, camera: &Camera, pixel: Pixel, reach: f64) -> Option<Hit> {
        let hits = self.bodies().filter_map(|(drawable, state)| {
            let center = camera.to_pixel(state.position);
            if (pixel - center).length() > f64::from(drawable.reach) * camera.scale() + reach {
                return None;
            }
            let pose = camera.pose(center, state.angle);
            let distances = drawable.shapes.iter().map(|shape| {
                let points: [Pixel; MAX_VERTICES] = shape.vertices.map(|vertex| pose.place(vertex));
                let radius = f64::from(shape.radius) * camera.scale();
                Outline { core: &points[..shape.core().len()], radius }.distance(pixel).max(0.0)
            });
            let is_inside =
                drawable.fill.as_ref().is_some_and(|(fill, from)| fills::contains(fill, *from, pose, pixel));
            let others = [is_inside.then_some(0.0), drawable.is_marker.then(|| (pixel - center).length())];
            let distance = distances
                .chain(others.into_iter().flatten())
                .reduce(f64::min)
                .filter(|&distance| distance <= reach)?;
            let anchor = Rotation::new(state.angle).undo(camera.to_world(pixel) - state.position);
            Some(Hit { serial: drawable.serial, kind: drawable.kind, anchor, distance })
        });
        let rank = |hit: &Hit| (hit.kind != BodyKind::DYNAMIC, hit.distance);
        hits.reduce(|best, next| if rank(&next) <= rank(&best) { next } else { best })
    }

    /// The simulated time that is drawn.
    pub(crate) fn time(&self) -> f64 {
        let now = self.frame.time;
        self.earlier.map_or(now, |(earlier, back)| now + (earlier.time - now) * f64::from(back))
    }

    /// Where a body's centre is drawn.
    pub fn position_of(&self, serial: Serial) -> Option<Vec2> {
        self.find(serial).map(|(_, state)| state.position)
    }

    pub(crate) fn find(&self, serial: Serial) -> Option<(&'a Drawable, BodyState)> {
        let is_it = |slot: &Option<Drawable>| slot.as_ref().is_some_and(|drawable| drawable.serial == serial);
        self.body(self.frame.draw_list.bodies.iter().position(is_it)?)
    }

    /// Every body, as it is drawn.
    #[inline]
    pub(crate) fn bodies(&self) -> impl Iterator<Item = (&'a Drawable, BodyState)> {
        (0..self.frame.states.len()).filter_map(|index| self.body(index))
    }

    /// The body whose id has that index, as it is drawn.
    #[inline(always)]
    pub(crate) fn body(&self, index: usize) -> Option<(&'a Drawable, BodyState)> {
        let drawable = self.frame.draw_list.bodies.get(index)?.as_ref()?;
        let mut state = *self.frame.states.get(index)?;
        // A pool gives its bodies a new serial number each time, and keeps their ids.
        let had_it = |earlier: &Frame| {
            Arc::ptr_eq(&earlier.draw_list, &self.frame.draw_list)
                || matches!(earlier.draw_list.bodies.get(index), Some(Some(old)) if old.serial == drawable.serial)
        };
        if let Some((earlier, back)) = self.earlier
            && had_it(earlier)
            && let Some(old) = earlier.states.get(index)
        {
            state.position += (old.position - state.position) * back;
            state.angle += (old.angle - state.angle) * back;
        }
        Some((drawable, state))
    }
}
