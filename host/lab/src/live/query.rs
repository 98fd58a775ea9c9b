//! The query that the window's tool puts to each run, and its answer.

use enginebay_api::Vec2;
use enginebay_world::{Body, Bounds, Convex, Filter, Found, Hit, Near, Serial, World};

/// No picture has room for more.
const MOST_FINDINGS: usize = 2000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum QueryKind {
    #[default]
    Ray,
    RayAll,
    CastCircle,
    CastBox,
    Point,
    Box,
    Circle,
    /// What touches a body, and what is in its sensors.
    Touching,
}

/// As a drag gives it, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Query {
    pub kind: QueryKind,
    pub from: Vec2,
    pub to: Vec2,
    /// The radius of a circle that is cast, or half the side of a box.
    pub size: f32,
    /// By its common serial, for [`Touching`](QueryKind::Touching).
    pub body: Option<Serial>,
    pub sensors: bool,
    pub skips_static: bool,
    pub skips_moving: bool,
}

/// A shape that was found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    pub shape: Convex,
    pub serial: Serial,
    /// Of its body.
    pub label: String,
    /// A point and a normal, where there is one.
    pub contact: Option<(Vec2, Vec2)>,
    /// Along a cast.
    pub distance: Option<f32>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    pub query: Query,
    /// What was cast, where it starts, or what was tested.
    pub shapes: Vec<Convex>,
    /// How many shapes were found, of which `findings` has the first.
    pub count: usize,
    pub findings: Vec<Finding>,
}

impl QueryKind {
    pub fn is_cast(self) -> bool {
        matches!(self, QueryKind::Ray | QueryKind::RayAll | QueryKind::CastCircle | QueryKind::CastBox)
    }
}

impl Query {
    fn shape(&self) -> Convex {
        match self.kind {
            QueryKind::Ray | QueryKind::RayAll => Convex::point(self.from),
            QueryKind::CastCircle => Convex::circle(self.from, self.size),
            QueryKind::CastBox => {
                Convex::rectangle(Bounds::of_point(Vec2::ZERO).grown(self.size)).moved(self.from)
            }
            QueryKind::Point | QueryKind::Touching => Convex::point(self.to),
            QueryKind::Box => Convex::rectangle(Bounds { min: self.from, max: self.to }),
            QueryKind::Circle => Convex::circle(self.from, (self.to - self.from).length()),
        }
    }

    pub(super) fn put_to(self, world: &World) -> Answer {
        let (sensors, statics, moving) = (self.sensors, !self.skips_static, !self.skips_moving);
        let filter = Filter { sensors, statics, kinematics: moving, dynamics: moving, ..Filter::default() };
        let (shape, way) = (self.shape(), self.to - self.from);
        let (mut shapes, mut hits, mut near, mut found) = (vec![shape], Vec::new(), Vec::new(), Vec::new());
        match self.kind {
            QueryKind::RayAll => world.cast_shape_all(&shape, way, &filter, &mut hits),
            kind if kind.is_cast() => hits.extend(world.cast_shape(&shape, way, &filter)),
            QueryKind::Touching => {
                let body = self.body.and_then(|serial| world.body(world.locate(serial)?));
                let of_body =
                    |body: &Body| body.shapes().iter().map(|shape| Convex::of(body, shape)).collect();
                shapes = body.map(of_body).unwrap_or_default();
                if let Some(body) = body {
                    world.touching(body.id(), &mut near);
                    world.in_sensor(body.id(), &mut found);
                }
            }
            _ => world.overlap_shape(&shape, &filter, &mut found),
        }
        let count = hits.len() + near.len() + found.len();
        let finding = |found: Found, contact, distance| {
            let (body, shape) = world.look_up(found)?;
            Some(Finding {
                shape: Convex::of(body, shape),
                serial: found.serial,
                label: body.label(),
                contact,
                distance,
            })
        };
        let hits =
            hits.into_iter().map(|it: Hit| finding(it.found, Some((it.point, it.normal)), Some(it.distance)));
        let near = near
            .into_iter()
            .map(|Near { found, separation: it }| finding(found, Some((it.point, it.normal)), None));
        let found = found.into_iter().map(|it| finding(it, None, None));
        let findings = hits.chain(near).chain(found).flatten().take(MOST_FINDINGS).collect();
        Answer { query: self, shapes, count, findings }
    }
}
