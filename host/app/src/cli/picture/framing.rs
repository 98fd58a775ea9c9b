//! Chooses one view for a whole run, of a scene that has no camera.

use enginebay_api::{BodyKind, Vec2};
use enginebay_render::subject;
use enginebay_world::{Bounds, Frame, Serial};
use rustc_hash::FxHashSet;

use super::Capture;

/// How many captures are looked at, besides the last.
const LOOKS: usize = 40;

/// Frames what happens in the captures, but neither bodies that fall out of the scene nor an engine that blows it
/// apart. `start` is the scene before its first tick.
pub fn frame_all<'a>(
    start: &Frame,
    captures: impl IntoIterator<Item = &'a Capture>,
    y_down: bool,
) -> Option<Bounds> {
    let captures: Vec<_> = captures.into_iter().collect();
    let (last, area) = (captures.last()?, subject(start));
    let looks = captures.iter().step_by(captures.len().div_ceil(LOOKS)).chain([last]);
    let of_engine = |engine: usize| {
        let end = &last.views[engine];
        let fallen = area.map(|area| fallen(&end.frame, area, y_down)).unwrap_or_default();
        let frames = looks.clone().map(|capture| &capture.views[engine].frame);
        let has_run = end.failure.as_ref().is_none_or(|failure| failure.step > 0);
        frames.filter_map(|frame| subject(&without(frame, &fallen))).reduce(Bounds::union).filter(|_| has_run)
    };
    let wanted: Vec<_> = (0..last.views.len()).filter_map(of_engine).collect();
    let calmest = *wanted.iter().min_by(|a, b| size(**a).total_cmp(&size(**b)))?;
    let (all, most) = (wanted.into_iter().reduce(Bounds::union)?, calmest.grown(size(calmest) / 2.0));
    Some(Bounds { min: all.min.max(most.min), max: all.max.min(most.max) })
}

/// The loose bodies that lie below the area and all the scenery, if there is any.
fn fallen(frame: &Frame, area: Bounds, y_down: bool) -> FxHashSet<Serial> {
    let depth = |point: Vec2| if y_down { point.y } else { -point.y };
    let bodies = frame.draw_list.bodies.iter().zip(&frame.states).enumerate();
    let bodies = bodies
        .filter_map(|(index, (drawable, state))| Some((index, drawable.as_ref()?, depth(state.position))));
    let scenery = bodies.clone().filter(|(_, drawable, _)| drawable.kind == BodyKind::STATIC);
    let Some(lowest) = scenery.map(|(.., depth)| depth).reduce(f32::max) else { return FxHashSet::default() };
    let floor = lowest.max(depth(area.min)).max(depth(area.max));
    let jointed: FxHashSet<_> =
        frame.draw_list.joints.iter().flat_map(|it| [it.a, it.b].map(|id| id.index as usize)).collect();
    // Nothing hangs farther down than the area is large.
    let limit = |index| floor + if jointed.contains(&index) { size(area) } else { 0.0 };
    bodies.filter(|&(index, _, depth)| depth > limit(index)).map(|(_, drawable, _)| drawable.serial).collect()
}

fn without(frame: &Frame, bodies: &FxHashSet<Serial>) -> Frame {
    let mut frame = frame.clone();
    if !bodies.is_empty() {
        for drawable in &mut std::sync::Arc::make_mut(&mut frame.draw_list).bodies {
            drawable.take_if(|drawable| bodies.contains(&drawable.serial));
        }
    }
    frame
}

fn size(Bounds { min, max }: Bounds) -> f32 {
    (max.x - min.x).max(max.y - min.y)
}
