//! Two shapes on their paths: when they meet, and whether that is a blow.

use enginebay_api::ShapeDef;

use super::path::{Path, Paths};
use crate::core::query::dvec::DVec2;
use crate::core::query::{Manifold, Placed};
use crate::core::touches::WIDEST_TOUCH;
use crate::{Body, Core, MinMax};

/// Seconds past the end of the tick in which shapes that an engine already counts as touching may meet. It takes 0.07
/// to fall the widest such gap.
const LOOKAHEAD: f64 = 0.1;
/// Metres: the search for the moment of meeting ends at this gap.
const MET: f64 = 1e-5;
const MOST_STEPS: usize = 48;
/// Radians that a shape may turn in one step of that search.
const MOST_TURN: f64 = 0.2;
/// Metres: engines let bodies at rest sink in, or stand off, by less than this, ...
const SLOP: f64 = 0.0075;
/// ... but this share of the two shapes' inner radii is no longer a small distance.
const SLOP_SHARE: f64 = 0.1;
/// Shapes strike each other if going on by this many slops takes them deeper than one.
const PROBE: f64 = 4.0;
/// Metres a second: a slower approach is taken to come straight on.
const CREEP: f64 = 0.01;

#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub body: &'a Body,
    pub shape: &'a ShapeDef,
    pub path: Path,
}

#[derive(Clone, Copy)]
pub(super) struct Encounter<'a>(pub [Side<'a>; 2]);

impl<'a> Encounter<'a> {
    pub fn at(&self, time: f64) -> Encounter<'a> {
        Encounter(self.0.map(|side| Side { path: side.path.at(time), ..side }))
    }

    /// As the engine has them at the end of the tick.
    pub fn outcome(&self, core: &Core, paths: &Paths) -> Encounter<'a> {
        Encounter(self.0.map(|side| Side { path: paths.outcome(core, side.body), ..side }))
    }

    fn placed(&self) -> [Placed<'a>; 2] {
        self.0.map(|side| side.path.place(side.shape))
    }

    pub fn manifold(&self) -> Manifold {
        let [a, b] = self.placed();
        a.manifold(b)
    }

    /// A gap or a depth that means nothing.
    pub fn slop(&self) -> f64 {
        let [a, b] = self.placed();
        (SLOP_SHARE * (a.inner_radius() + b.inner_radius())).clamp(10.0 * MET, SLOP)
    }

    /// Of the first body, seen from the second.
    pub fn velocity_at(&self, point: DVec2) -> DVec2 {
        self.0[0].path.velocity_at(point) - self.0[1].path.velocity_at(point)
    }

    /// When they first touch. An engine may report that before it happens, or only in the tick after.
    pub fn arrival(&self, dt: f64) -> Option<f64> {
        let [a, b] = &self.0;
        let since = a.path.since.at_least(b.path.since);
        let start =
            Encounter(self.0.map(|side| Side { path: Path::of(&side.body.state), ..side })).manifold();
        let may_have_met =
            since < 0.0 && start.gap <= WIDEST_TOUCH.into() && self.at(since).manifold().gap > MET;
        let from = if may_have_met { since } else { since.at_least(0.0) };
        self.search(from, dt).or_else(|| {
            let (then, time) = (self.at(from.at_least(0.0)), from.at_least(0.0));
            let manifold = then.manifold();
            let speed = then.velocity_at(manifold.center(0.0)).dot(manifold.normal);
            let creeps =
                speed > 0.0 && speed * LOOKAHEAD < manifold.gap && manifold.gap <= WIDEST_TOUCH.into();
            creeps.then_some(time)
        })
    }

    /// Newton's method on the gap, which does not overshoot for convex shapes that turn little in a step.
    fn search(&self, mut time: f64, dt: f64) -> Option<f64> {
        let is_round = |side: &&Side| side.shape.core().iter().all(|it| f64::from(it.length()) < MET);
        let spin = self
            .0
            .iter()
            .filter(|it| !is_round(it))
            .map(|it| it.path.spin.abs())
            .fold(0.0, |sum, it| sum + it);
        let acceleration = self.0[0].path.acceleration - self.0[1].path.acceleration;
        for _ in 0..MOST_STEPS {
            let then = self.at(time);
            let manifold = then.manifold();
            if manifold.gap <= MET {
                return Some(time);
            }
            let waits = manifold.points().iter().filter_map(|&(point, gap)| {
                let speed = then.velocity_at(point).dot(manifold.normal);
                let final_speed = (speed * speed + 2.0 * acceleration.dot(manifold.normal) * gap).sqrt();
                (speed + final_speed > 0.0).then(|| 2.0 * gap / (speed + final_speed))
            });
            let has_left = time > dt && manifold.gap > WIDEST_TOUCH.into();
            time += waits.fold(MOST_TURN / spin, f64::at_most);
            if has_left || time > dt + LOOKAHEAD {
                return None;
            }
        }
        None
    }

    /// Whether they only brush, as a box does the next tile of a floor. If the engine stopped them, they do not.
    pub fn is_graze(&self, manifold: &Manifold, slop: f64, core: &Core, paths: &Paths) -> bool {
        let (normal, point) = (manifold.normal, manifold.center(slop));
        let velocity = self.velocity_at(point);
        let (speed, [a, b]) = (velocity.dot(normal), self.placed());
        let way = if speed > CREEP { velocity * speed.recip() } else { normal };
        let onward = Placed { position: a.position + way * (manifold.gap.at_least(0.0) + PROBE * slop), ..a };
        let was_stopped = || {
            let velocities = self.0.map(|side| {
                Path { position: side.path.position, ..paths.outcome(core, side.body) }.velocity_at(point)
            });
            speed > CREEP && manifold.gap <= slop && (velocities[0] - velocities[1]).dot(normal) < speed / 2.0
        };
        manifold.gap > -slop && onward.manifold(b).gap > -slop && !was_stopped()
    }
}
