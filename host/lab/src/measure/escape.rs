//! Which loose bodies have got out of the scenery: by falling below all of it, or by leaving a closed container.
//!
//! Scenery is whatever cannot fall: static and kinematic bodies, and all that joints tie to them. Its closed
//! containers are found by drawing it on a grid, and flooding the grid from its edge.

use enginebay_api::{Rotation, ShapeDef, Vec2};
use enginebay_world::{Body, Bounds, Serial, World};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{grounded, up};

/// Along the scenery's longer side: 8 cm each for a drum of 80 m.
const CELLS: f32 = 1024.0;
/// Cells: the grid may close a gap this wide, so it says nothing of a body that would fit through one.
const WIDEST_UNSEEN_GAP: f32 = 2.5;
/// With less than this share of their first area, the containers have been opened, and leaving is no error.
const STILL_CLOSED: f32 = 0.9;

/// Follows one run.
pub struct Escapes {
    /// Square metres, at the start.
    closed_area: f32,
    /// The bodies that were in a closed container when they were first seen.
    confined: FxHashSet<Serial>,
    newest_seen: Option<Serial>,
}

impl Escapes {
    pub fn new(start: &World) -> Escapes {
        let mut escapes = Escapes { closed_area: 0.0, confined: FxHashSet::default(), newest_seen: None };
        escapes.closed_area = escapes.admit(start);
        escapes
    }

    /// Takes note of the bodies that have been spawned since the last sample.
    pub fn sample(&mut self, world: &World) {
        if self.closed_area > 0.0 && world.bodies().any(|body| Some(body.serial()) > self.newest_seen) {
            self.admit(world);
        }
    }

    /// `None` for a world with nothing to escape from.
    pub fn count(&self, end: &World) -> Option<usize> {
        let (scenery, loose) = sort(end);
        let lowest = |up| scenery.iter().map(|body| heights(body, up).0).reduce(f32::min);
        let floor = up(end).and_then(|up| Some((up, lowest(up)?)));
        let occupancy = (!self.confined.is_empty()).then(|| Occupancy::draw(&scenery, &loose)).flatten();
        let occupancy =
            occupancy.filter(|occupancy| occupancy.closed_area() >= STILL_CLOSED * self.closed_area);
        let has_fallen = |body: &Body| floor.is_some_and(|(up, floor)| heights(body, up).1 < floor);
        let is_out =
            |body: &Body| occupancy.as_ref().is_some_and(|occupancy| occupancy.under(body) == Cell::Outside);
        let has_escaped =
            |body: &Body| has_fallen(body) || (self.confined.contains(&body.serial()) && is_out(body));
        (floor.is_some() || occupancy.is_some())
            .then(|| loose.iter().filter(|body| has_escaped(body)).count())
    }

    /// Notes which of the new bodies are confined, and returns the containers' area.
    fn admit(&mut self, world: &World) -> f32 {
        let (scenery, loose) = sort(world);
        let seen = self.newest_seen;
        self.newest_seen = world.bodies().map(Body::serial).max();
        let Some(occupancy) = Occupancy::draw(&scenery, &loose) else { return 0.0 };
        let new = loose.iter().filter(|body| Some(body.serial()) > seen);
        self.confined.extend(new.filter(|body| occupancy.confines(body)).map(|body| body.serial()));
        occupancy.closed_area()
    }
}

/// The scenery, and the loose bodies.
fn sort(world: &World) -> (Vec<&Body>, Vec<&Body>) {
    let scenery = grounded(world, Vec::new());
    let present = world.bodies().filter(|body| body.is_movable() || scenery.contains(&body.id()));
    present.partition(|body| scenery.contains(&body.id()))
}

/// The least and the greatest height of any part of a body.
fn heights(body: &Body, up: Vec2) -> (f32, f32) {
    let (centre, up_in_body) = (body.state().position.dot(up), Rotation::new(body.state().angle).undo(up));
    let points =
        body.shapes().iter().flat_map(|shape| shape.core().iter().map(|point| (point, shape.radius)));
    let spans = points.map(|(point, radius)| (centre + point.dot(up_in_body), radius));
    let spans = spans.map(|(height, radius)| (height - radius, height + radius));
    spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((centre, centre))
}

fn solids(body: &Body) -> impl Iterator<Item = &ShapeDef> {
    let two_way =
        body.shapes().iter().enumerate().filter(|&(place, _)| body.surface_effects(place).one_way.is_none());
    two_way.map(|(_, shape)| shape).filter(|shape| !shape.sensor.is_on() && body.properties().enabled.is_on())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cell {
    Inside,
    Wall,
    Outside,
}

/// The scenery on a grid, with a rim of free cells.
struct Occupancy {
    origin: Vec2,
    /// A cell's side, in metres.
    side: f32,
    columns: usize,
    cells: Vec<Cell>,
}

impl Occupancy {
    /// Only a shape that stops every loose body is a wall.
    fn draw(scenery: &[&Body], loose: &[&Body]) -> Option<Occupancy> {
        let surfaces = loose.iter().flat_map(|body| solids(body)).map(|shape| shape.surface);
        let filters: FxHashMap<_, _> = surfaces.map(|it| ((it.category, it.mask, it.group), it)).collect();
        let walls = scenery.iter().flat_map(|&body| solids(body).map(move |shape| (body, shape)));
        let walls = walls.filter(|(_, shape)| filters.values().all(|filter| filter.meets(&shape.surface)));
        let walls: Vec<_> = walls
            .map(|(body, shape)| {
                (
                    body,
                    shape,
                    Bounds::of_shape(shape, body.state().position, Rotation::new(body.state().angle)),
                )
            })
            .collect();
        let bounds = walls.iter().map(|&(_, _, bounds)| bounds).reduce(Bounds::union)?;
        let size = bounds.max - bounds.min;
        let side = Some(size.x.max(size.y) / CELLS).filter(|side| side.is_normal())?;
        let [columns, rows] = [size.x, size.y].map(|length| (length / side) as usize + 5);
        let origin = bounds.min - Vec2::splat(2.0 * side);
        let mut occupancy = Occupancy { origin, side, columns, cells: vec![Cell::Inside; columns * rows] };
        for (body, shape, bounds) in walls {
            let [low, high] = [bounds.min, bounds.max].map(|corner| (corner - origin) * side.recip());
            for row in low.y as usize..=(high.y as usize).min(rows - 1) {
                for column in low.x as usize..=(high.x as usize).min(columns - 1) {
                    let middle = origin + Vec2::new(column as f32 + 0.5, row as f32 + 0.5) * side;
                    let cell = &mut occupancy.cells[row * columns + column];
                    if *cell == Cell::Inside
                        && body.distance(shape, middle) <= side * std::f32::consts::FRAC_1_SQRT_2
                    {
                        *cell = Cell::Wall;
                    }
                }
            }
        }
        occupancy.flood();
        Some(occupancy)
    }

    /// A step off the end of a row lands in the rim, which is outside in any case.
    fn flood(&mut self) {
        let mut frontier = vec![0usize];
        while let Some(at) = frontier.pop() {
            for next in [at.wrapping_sub(self.columns), at + self.columns, at.wrapping_sub(1), at + 1] {
                if let Some(cell @ Cell::Inside) = self.cells.get_mut(next) {
                    *cell = Cell::Outside;
                    frontier.push(next);
                }
            }
        }
    }

    fn closed_area(&self) -> f32 {
        self.cells.iter().filter(|&&cell| cell == Cell::Inside).count() as f32 * self.side * self.side
    }

    fn under(&self, body: &Body) -> Cell {
        let at = (body.state().position - self.origin) * self.side.recip();
        let rows = self.cells.len() / self.columns;
        let is_on_grid = (0.0..self.columns as f32).contains(&at.x) && (0.0..rows as f32).contains(&at.y);
        if is_on_grid { self.cells[at.y as usize * self.columns + at.x as usize] } else { Cell::Outside }
    }

    fn confines(&self, body: &Body) -> bool {
        let own = solids(body).map(|shape| Bounds::of_shape(shape, Vec2::ZERO, Rotation::new(0.0)));
        let size = own.reduce(Bounds::union).map_or(Vec2::ZERO, |bounds| bounds.max - bounds.min);
        self.under(body) == Cell::Inside && size.x.min(size.y) > WIDEST_UNSEEN_GAP * self.side
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::world_of;

    const DIAMOND: &str = r#""chain": [[-9, 0], [0, -9], [9, 0], [0, 9]]"#;

    /// A ball that goes from the middle of a container to `end`, while the container changes from one to another.
    fn escaped(gravity: &str, containers: [&str; 2], end: &str) -> Option<usize> {
        let [start, end] = [(containers[0], "[0, 0]"), (containers[1], end)].map(|(container, ball)| {
            world_of(&format!(
                r#""gravity": {gravity}, "bodies": [{{ "kind": "static", {DIAMOND}, {container} }},
                {{ "circle": 0.2, "position": {ball} }}, {{ "circle": 0.2, "position": [8, 8] }}]"#
            ))
        });
        Escapes::new(&start).count(&end)
    }

    #[test]
    fn leaving_a_closed_container_counts_in_any_direction_and_without_gravity() {
        let closed = [r#""closed": true"#, r#""closed": true, "angle": 5"#];
        for gravity in ["[0, -10]", "[0, 0]"] {
            for (end, count) in
                [("[4, 4]", 0), ("[6, 6]", 1), ("[-30, 0]", 1), ("[0, 500]", 1), ("[0, -20]", 1)]
            {
                assert_eq!(escaped(gravity, closed, end), Some(count), "{end} in {gravity}");
            }
        }
    }

    #[test]
    fn leaving_by_an_opening_or_through_a_filter_does_not_count() {
        let (open, closed, sieve) =
            (r#""closed": false"#, r#""closed": true"#, r#""closed": true, "mask": 2"#);
        for containers in
            [[open, open], [closed, open], [sieve, sieve], [r#""closed": true, "one_way": true"#; 2]]
        {
            assert_eq!(escaped("[0, -10]", containers, "[-6, 6]"), Some(0), "{containers:?}");
        }
    }
}
