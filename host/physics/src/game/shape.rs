//! A shape as a game describes it.

use enginebay_api::{Rotation, ShapeDef, Surface, Vec2};
use enginebay_world::{Data, Decomposer, ShapeSpec, SurfaceEffects, Units};

use super::Result;
use super::error::{finite, require};
use super::names::check_name;

#[derive(Clone, Debug, PartialEq)]
enum Outline {
    Circle(f32),
    Rectangle(Vec2),
    Capsule([Vec2; 2], f32),
    Polygon(Vec<Vec2>),
    Segment([Vec2; 2]),
    Chain { points: Vec<Vec2>, closed: bool },
}

/// An outline with its material, measured from the origin of its [`Body`](super::Body). Queries take one too.
///
/// ```
/// use enginebay_physics::{Body, Shape, World};
///
/// let handle = Shape::rectangle(0.2, 2.0);
/// let head = Shape::rectangle(1.0, 0.4).offset([0.0, 1.0]).density(8.0).name("head");
/// World::new().add_body(Body::dynamic(handle).shape(head))?;
/// # Ok::<(), enginebay_physics::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Shape {
    outline: Outline,
    offset: Vec2,
    pub(super) rotation: f32,
    round: f32,
    density: f32,
    surface: Surface,
    effects: SurfaceEffects,
    is_sensor: bool,
    name: Option<String>,
}

fn listed(points: impl IntoIterator<Item = impl Into<Vec2>>) -> Vec<Vec2> {
    points.into_iter().map(Into::into).collect()
}

impl Shape {
    /// A disc around the origin.
    pub fn circle(radius: f32) -> Shape {
        Shape::new(Outline::Circle(radius))
    }

    /// A box around the origin, by its whole width and height.
    #[doc(alias = "box", alias = "cuboid")]
    pub fn rectangle(width: f32, height: f32) -> Shape {
        Shape::new(Outline::Rectangle(Vec2::new(width, height)))
    }

    /// All that lies within `radius` of the line from `a` to `b`.
    pub fn capsule(a: impl Into<Vec2>, b: impl Into<Vec2>, radius: f32) -> Shape {
        Shape::new(Outline::Capsule([a.into(), b.into()], radius))
    }

    /// Up to 10,000 corners, in order around it either way. It may be concave, but must not cross itself.
    pub fn polygon(points: impl IntoIterator<Item = impl Into<Vec2>>) -> Shape {
        Shape::new(Outline::Polygon(listed(points)))
    }

    /// A line that is solid from both sides. It has no mass.
    pub fn segment(a: impl Into<Vec2>, b: impl Into<Vec2>) -> Shape {
        Shape::new(Outline::Segment([a.into(), b.into()]))
    }

    /// Segments through up to 100,000 points, for terrain. Nothing catches on their seams.
    #[doc(alias = "polyline")]
    pub fn chain(points: impl IntoIterator<Item = impl Into<Vec2>>) -> Shape {
        Shape::new(Outline::Chain { points: listed(points), closed: false })
    }

    /// A [`chain`](Shape::chain) that returns to its first point. It is hollow, so it can wall in a level.
    pub fn closed_chain(points: impl IntoIterator<Item = impl Into<Vec2>>) -> Shape {
        Shape::new(Outline::Chain { points: listed(points), closed: true })
    }

    /// Moves it from the origin, after any rotation.
    pub fn offset(mut self, offset: impl Into<Vec2>) -> Self {
        self.offset = offset.into();
        self
    }

    /// Turns it about the origin.
    pub fn rotation(mut self, radians: f32) -> Self {
        self.rotation = radians;
        self
    }

    /// Rounds the corners of a rectangle or a polygon, inside its outline.
    pub fn round(mut self, radius: f32) -> Self {
        self.round = radius;
        self
    }

    /// In kg/m², also in a world in pixels. The default is 1.
    pub fn density(mut self, density: f32) -> Self {
        self.density = density;
        self
    }

    /// The default is 0.6. Two shapes that touch use the geometric mean of theirs.
    pub fn friction(mut self, friction: f32) -> Self {
        self.surface.friction = friction;
        self
    }

    /// The share of its speed that a bounce gives back. The default is 0. Two shapes use the greater of theirs.
    pub fn restitution(mut self, restitution: f32) -> Self {
        self.surface.restitution = restitution;
        self
    }

    /// Makes it report what overlaps it, in [`Event::SensorBegin`](super::Event::SensorBegin), and push nothing. One of
    /// the two bodies must be dynamic. It keeps its mass, unless its density is 0.
    pub fn sensor(mut self) -> Self {
        self.is_sensor = true;
        self
    }

    /// The bits that it is. The default is 1. Two shapes meet if each one's category is in the other's mask.
    pub fn category(mut self, bits: u32) -> Self {
        self.surface.category = bits;
        self
    }

    /// The categories that it meets. The default is all.
    pub fn mask(mut self, bits: u32) -> Self {
        self.surface.mask = bits;
        self
    }

    /// Shapes that share a group other than 0 never meet.
    pub fn group(mut self, group: u32) -> Self {
        self.surface.group = group;
        self
    }

    /// Makes it solid only for what comes from this side, in the body's frame. With y up, `[0.0, 1.0]` is a platform to
    /// jump through from below. With y down, that is `[0.0, -1.0]`.
    pub fn one_way(mut self, solid_side: impl Into<Vec2>) -> Self {
        self.effects.one_way = Some(solid_side.into());
        self
    }

    /// Makes it a conveyor belt. A positive speed carries what lies on top toward +x.
    pub fn surface_speed(mut self, speed: f32) -> Self {
        self.effects.speed = Some(speed);
        self
    }

    /// Rolling meets a torque of up to this times the normal force times the radius. The default is 0.
    pub fn rolling_resistance(mut self, resistance: f32) -> Self {
        self.effects.rolling_resistance = resistance;
        self
    }

    /// Tells it from its body's other shapes, in events, hits and [`Shapes`](super::Shapes). Several may share a name.
    /// In a scene, a shape's name is its `data`, if that is a string.
    pub fn name(mut self, name: &str) -> Self {
        self.name = Some(name.into());
        self
    }

    fn new(outline: Outline) -> Shape {
        let (offset, rotation, round, surface, effects, is_sensor, name) = Default::default();
        Shape { outline, offset, rotation, round, density: 1.0, surface, effects, is_sensor, name }
    }

    /// Its convex pieces, in metres.
    pub(super) fn decompose(&self, units: Units) -> Result<Decomposer> {
        let (field, points, radius): (_, &[Vec2], _) = match &self.outline {
            Outline::Circle(radius) => ("circle", &[], *radius),
            Outline::Rectangle(size) => ("rectangle", std::slice::from_ref(size), 0.0),
            Outline::Capsule(ends, radius) => ("capsule", ends, *radius),
            Outline::Polygon(points) => ("polygon", points, 0.0),
            Outline::Segment(ends) => ("segment", ends, 0.0),
            Outline::Chain { points, .. } => ("chain", points, 0.0),
        };
        finite(field, points.iter().flat_map(|point| [point.x, point.y]).chain([radius]))?;
        finite("offset", [self.offset.x, self.offset.y]).and(finite("rotation", [self.rotation]))?;
        finite("round", [self.round]).and(require(self.round >= 0.0, "round", "must be zero or more"))?;
        let has_corners = matches!(self.outline, Outline::Rectangle(_) | Outline::Polygon(_));
        require(self.round == 0.0 || has_corners, "round", "belongs to a rectangle or a polygon")?;
        self.effects.check()?;

        let wide = |point: &Vec2| [point.x, point.y].map(f64::from);
        let (all, round) = (|| Vec::from_iter(points.iter().map(wide)), self.round.into());
        let Rotation { cos, sin } = Rotation::new(self.rotation);
        let mut pieces = Decomposer::new(field, units, wide(&self.offset), (sin.into(), cos.into()))?;
        match &self.outline {
            Outline::Circle(_) => pieces.capsule([-0.0; 2], [0.0; 2], radius.into()),
            Outline::Rectangle(size) => pieces.rectangle(wide(size)[0] / 2.0, wide(size)[1] / 2.0, round),
            Outline::Capsule([a, b], _) => pieces.capsule(wide(a), wide(b), radius.into()),
            Outline::Polygon(_) => pieces.polygon(&all(), round, self.effects.one_way),
            Outline::Segment(_) => pieces.chain(&all(), false, [None; 2]),
            Outline::Chain { closed, .. } => pieces.chain(&all(), *closed, [None; 2]),
        }?;
        Ok(pieces)
    }

    pub(super) fn add_specs(&self, units: Units, specs: &mut Vec<ShapeSpec>) -> Result {
        let Decomposer { pieces, area_share, .. } = self.decompose(units)?;
        check_name(self.name.as_deref(), |_| false)?;
        let is_plain = self.effects == SurfaceEffects::default();
        require(!self.is_sensor || is_plain, "sensor", "cannot be one-way, a belt, or resist rolling")?;
        let speed = self.effects.speed.map(|speed| units.surface_speed_to_si(speed.into()));
        let data = self.name.as_deref().map(Data::of_text);
        specs.extend(pieces.into_iter().map(|def| ShapeSpec {
            def: ShapeDef { surface: self.surface, sensor: self.is_sensor.into(), ..def },
            density: self.density * area_share,
            effects: SurfaceEffects { speed, ..self.effects },
            data: data.clone(),
        }));
        Ok(())
    }
}
