//! Where bodies have lately been.

use std::collections::{BTreeMap, VecDeque};

use enginebay_api::{BodyKind, Vec2};
use enginebay_world::{Frame, Serial};

use crate::palette::{self, Paint};
use crate::{Camera, Canvas, Layer};

/// Simulated seconds that a trail lasts.
const LIFE: f64 = 3.0;
/// Simulated seconds between the points of a trail, at least.
const SPACING: f64 = 1.0 / 40.0;
/// In a larger crowd, only a sample of about this many bodies leave trails: more would hide the scene.
const MOST_TRAILS: usize = 200;
/// Points: a trail is drawn in pieces no shorter than this.
const LEAST_PIECE: f64 = 3.0;
/// Points.
const WIDTH: f64 = 1.4;

/// The paths of one world's bodies.
#[derive(Clone, Debug, Default)]
pub struct Trails {
    paths: BTreeMap<Serial, Trail>,
    /// Of the frame that was last recorded.
    time: Option<f64>,
}

#[derive(Clone, Debug, Default)]
struct Trail {
    /// The index of the body's id.
    index: usize,
    /// Times and places, the oldest first.
    points: VecDeque<(f64, Vec2)>,
}

impl Trails {
    /// Records where the bodies are. `selected` has a trail in any crowd. An earlier frame clears the trails.
    pub fn record(&mut self, frame: &Frame, selected: Option<Serial>) {
        match self.time.map(|last| frame.time - last) {
            Some(passed) if passed < 0.0 => self.paths.clear(),
            Some(passed) if passed < SPACING => return,
            _ => {}
        }
        self.time = Some(frame.time);
        let stride = frame.states.len().div_ceil(MOST_TRAILS).next_power_of_two() as u64;
        let mut old = std::mem::take(&mut self.paths);
        for (index, (drawable, state)) in frame.draw_list.bodies.iter().zip(&frame.states).enumerate() {
            let Some(drawable) = drawable.as_ref().filter(|drawable| drawable.kind != BodyKind::STATIC)
            else {
                continue;
            };
            // Hashed, or the sample would be whole columns of a grid of bodies.
            let is_sampled = palette::scattered(drawable.serial) >> 32 & (stride - 1) == 0;
            if is_sampled || selected == Some(drawable.serial) {
                let mut points = old.remove(&drawable.serial).unwrap_or_default().points;
                points.drain(..points.partition_point(|&(time, _)| time < frame.time - LIFE));
                points.push_back((frame.time, state.position));
                self.paths.insert(drawable.serial, Trail { index, points });
            }
        }
    }
}

/// Each trail runs back from its body, and fades with age.
pub(crate) fn draw(canvas: &mut Canvas, layer: &Layer, camera: &Camera) {
    let Some(trails) = layer.trails else { return };
    let (frame, density) = (layer.frame, canvas.density);
    for (&serial, path) in &trails.paths {
        let Some((drawable, state)) =
            layer.body(path.index).filter(|(drawable, _)| drawable.serial == serial)
        else {
            continue;
        };
        let color = palette::color_of(drawable, layer.tint, false, frame.states.len());
        let mut from = camera.to_pixel(state.position);
        // The newest point may lie ahead of a body that is drawn between two ticks.
        for &(time, point) in path.points.iter().rev().filter(|&&(time, _)| time < frame.time) {
            let to = camera.to_pixel(point);
            if (to - from).length() >= LEAST_PIECE * density {
                let freshness = (1.0 - (frame.time - time) / LIFE).max(0.0) as f32;
                canvas.line(from, to, WIDTH * density, &Paint::plain(color, 0.8 * freshness));
                from = to;
            }
        }
    }
}
