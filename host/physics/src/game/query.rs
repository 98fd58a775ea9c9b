//! Ray casts, shape casts and overlap tests.

use enginebay_api::{Rotation, Vec2};
use enginebay_world::{self as inner, AtStart, Convex, Data, Found, MAX_MAGNITUDE, MinMax, ShellSort};

use super::error::{finite, require};
use super::{BodyId, BodyKind, Result, Scale, Shape, World};

/// Which shapes a query may find. Start from [`Filter::ALL`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Filter {
    except: Option<BodyId>,
    mask: u32,
    kind: Option<BodyKind>,
    sensors: bool,
}

impl Filter {
    /// Every shape but sensors.
    pub const ALL: Filter = Filter { except: None, mask: u32::MAX, kind: None, sensors: false };

    /// Leaves out one body, such as the one that looks or shoots.
    pub fn except(mut self, body: BodyId) -> Self {
        self.except = Some(body);
        self
    }

    /// Finds only shapes whose [category](Shape::category) has one of these bits.
    pub fn mask(mut self, bits: u32) -> Self {
        self.mask = bits;
        self
    }

    /// Finds only bodies of one kind.
    pub fn only(mut self, kind: BodyKind) -> Self {
        self.kind = Some(kind);
        self
    }

    /// Finds sensors too.
    pub fn sensors(mut self) -> Self {
        self.sensors = true;
        self
    }
}

impl Default for Filter {
    fn default() -> Filter {
        Filter::ALL
    }
}

/// Where a cast first touches a body.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    /// What was hit.
    pub body: BodyId,
    /// Its [user data](super::Body::user_data).
    pub user_data: u64,
    /// Where, on its surface.
    pub point: Vec2,
    /// A unit vector out of that surface.
    pub normal: Vec2,
    /// How far the cast had gone.
    pub distance: f32,
    /// The same as a share of the whole way, from 0 to 1.
    pub fraction: f32,
    shape_data: Option<Data>,
}

impl Hit {
    /// The [name](Shape::name) of the shape that was hit.
    pub fn shape_name(&self) -> Option<&str> {
        self.shape_data.as_ref()?.as_text()
    }

    /// The `data` of that shape, or the properties of that tile, as JSON.
    pub fn shape_data(&self) -> Option<&str> {
        self.shape_data.as_ref().map(Data::json)
    }
}

/// # Queries
///
/// They hold before the first step and right after a change, and give the same answer on every engine. Touching counts as
/// overlapping. A list of bodies is in the order of adding, and has each once.
impl World {
    /// The first body on the line between two points. A ray that starts inside a shape hits it at a distance of 0, so leave
    /// out the body that casts it.
    ///
    /// ```
    /// use enginebay_physics::{Body, Filter, Shape, World};
    ///
    /// let mut world = World::new();
    /// let guard = world.add_body(Body::dynamic(Shape::circle(0.5)))?;
    /// let wall = world.add_body(Body::fixed(Shape::rectangle(2.0, 9.0)).at([5.0, 0.0]))?;
    /// let hit = world.cast_ray([0.0, 0.0], [20.0, 0.0], Filter::ALL.except(guard))?.unwrap();
    /// assert_eq!((hit.body, hit.distance), (wall, 4.0));
    /// # Ok::<(), enginebay_physics::Error>(())
    /// ```
    #[doc(alias = "raycast")]
    pub fn cast_ray(
        &self,
        from: impl Into<Vec2>,
        to: impl Into<Vec2>,
        filter: Filter,
    ) -> Result<Option<Hit>> {
        let (from, to) = (self.point("from", from.into())?, self.point("to", to.into())?);
        Ok(self.inner().cast_ray(from, to - from, &self.filter(filter)?).and_then(|hit| self.hit(hit)))
    }

    /// Where that line first meets each body, the nearest first.
    pub fn cast_ray_all(
        &self,
        from: impl Into<Vec2>,
        to: impl Into<Vec2>,
        filter: Filter,
    ) -> Result<Vec<Hit>> {
        let (from, to, mut hits) =
            (self.point("from", from.into())?, self.point("to", to.into())?, Vec::new());
        self.inner().cast_ray_all(from, to - from, &self.filter(filter)?, &mut hits);
        let nearer = |a: &inner::Hit, b: &inner::Hit| a.fraction.total_cmp(&b.fraction);
        let place = |hit: &inner::Hit| (hit.found.serial, hit.found.index);
        hits.shell_sort_by(|a, b| {
            place(a).0.cmp(&place(b).0).then(nearer(a, b)).then(place(a).cmp(&place(b)))
        });
        hits.dedup_by_key(|hit| hit.found.serial);
        hits.shell_sort_by(|a, b| nearer(a, b).then(place(a).cmp(&place(b))));
        Ok(hits.into_iter().filter_map(|hit| self.hit(hit)).collect())
    }

    /// The first body that a shape touches as its origin moves between two points. What it touches at the start counts only
    /// if the move leads into that, so a box can slide along the floor. Only the shape's outline is used.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        from: impl Into<Vec2>,
        to: impl Into<Vec2>,
        filter: Filter,
    ) -> Result<Option<Hit>> {
        let (from, to) = (self.point("from", from.into())?, self.point("to", to.into())?);
        let filter = inner::Filter { at_start: AtStart::HitIfDeeper, ..self.filter(filter)? };
        let hits =
            self.pieces(shape, from)?.filter_map(|piece| self.inner().cast_shape(&piece, to - from, &filter));
        Ok(hits.min_by(|a, b| a.fraction.total_cmp(&b.fraction)).and_then(|hit| self.hit(hit)))
    }

    /// The bodies that hold a point, such as those under the pointer.
    pub fn overlap_point(&self, point: impl Into<Vec2>, filter: Filter) -> Result<Vec<BodyId>> {
        self.overlap([Convex::point(self.point("point", point.into())?)].into_iter(), filter)
    }

    /// The bodies that overlap a shape whose origin is at a point. Only the shape's outline is used.
    pub fn overlap_shape(&self, shape: &Shape, at: impl Into<Vec2>, filter: Filter) -> Result<Vec<BodyId>> {
        self.overlap(self.pieces(shape, self.point("at", at.into())?)?, filter)
    }

    /// The bodies that a body touches now, within 5 mm, and those that are in its sensors.
    pub fn touching(&self, body: BodyId) -> Result<Vec<BodyId>> {
        let (mut near, mut found) = (Vec::new(), Vec::new());
        if let (body, false) = self.look_up_body(body)? {
            self.inner().touching(body.id(), &mut near);
            self.inner().in_sensor(body.id(), &mut found);
        }
        Ok(self.listed(found.into_iter().chain(near.into_iter().map(|near| near.found))))
    }

    fn overlap(&self, pieces: impl Iterator<Item = Convex>, filter: Filter) -> Result<Vec<BodyId>> {
        let filter = self.filter(filter)?;
        Ok(self.listed(pieces.flat_map(|piece| {
            let mut found = Vec::new();
            self.inner().overlap_shape(&piece, &filter, &mut found);
            found
        })))
    }

    fn listed(&self, found: impl Iterator<Item = Found>) -> Vec<BodyId> {
        let mut bodies =
            Vec::from_iter(found.filter_map(|it| Some(self.handle_of(self.inner().look_up(it)?.0))));
        bodies.shell_sort();
        bodies.dedup();
        bodies
    }

    fn pieces(&self, shape: &Shape, at: Vec2) -> Result<impl Iterator<Item = Convex>> {
        let pieces = shape.decompose(self.state.units)?.pieces;
        Ok(pieces.into_iter().map(move |piece| Convex::new(&piece, at, Rotation::IDENTITY)))
    }

    /// In metres.
    fn point(&self, field: &'static str, point: Vec2) -> Result<Vec2> {
        finite(field, [point.x, point.y])?;
        let point = self.state.units.to_si(point);
        let is_in_range = point.x.abs().at_least(point.y.abs()) <= MAX_MAGNITUDE;
        require(is_in_range, field, "must be at most ten million metres in size").map(|()| point)
    }

    fn filter(&self, Filter { except, mask, kind, sensors }: Filter) -> Result<inner::Filter<'static>> {
        let except = except.map(|body| self.look_up_body(body)).transpose()?.map(|(body, _)| body.serial());
        let [statics, kinematics, dynamics] = [BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic]
            .map(|it| kind.is_none_or(|kind| kind == it));
        Ok(inner::Filter { except, mask, sensors, statics, kinematics, dynamics, ..inner::Filter::default() })
    }

    fn hit(&self, inner::Hit { found, fraction, distance, point, normal }: inner::Hit) -> Option<Hit> {
        let ((body, _), units) = (self.inner().look_up(found)?, self.state.units);
        let (point, distance, shape_data) =
            (units.to_game(point), units.length(distance), body.shape_data(found.index).cloned());
        Some(Hit {
            body: self.handle_of(body),
            user_data: body.user_data(),
            point,
            normal,
            distance,
            fraction,
            shape_data,
        })
    }
}
