//! From the shapes that people write to the convex pieces and segments that engines take.

use enginebay_api::{Geometry, ShapeDef, Surface, Vec2};
use enginebay_text::grouped;
use enginebay_world::{ShapeSpec, SurfaceEffects};

use super::Warnings;
use super::quantity::{amount, length, vector};
use crate::error::{Built, Fault, require};
use crate::format::{Facing, Object, Pair, Shape, Two};
use crate::polygon::{self, Flaw, Point};
use crate::{Units, limits};

const OUTLINES: &str = "`circle`, `box`, `polygon`, `capsule`, `segment` or `chain`";
const POSITIVE: &str = "must have a size above zero";

/// A body's pieces: those of its inline shape, or those of its `shapes`, whose materials default to its own.
pub fn all(
    inline: &Shape,
    listed: Option<&[Object<Shape>]>,
    material: Material,
    units: Units,
    warnings: &mut Warnings,
) -> Built<Vec<ShapeSpec>> {
    let outline = outlines(inline).next();
    if let (Some(_), None) = (outline, listed) {
        return pieces(inline, material, units, warnings);
    }
    if let Some(outline) = outline {
        return Err(Fault::new(outline, "cannot stand beside `shapes`; move it into that list"));
    }
    let placing = [
        ("offset", inline.offset.is_some()),
        ("rotation", inline.rotation.is_some()),
        ("round", inline.round.is_some()),
        ("closed", inline.closed.is_some()),
        ("before", inline.before.is_some()),
        ("after", inline.after.is_some()),
    ];
    for (field, given) in placing {
        require(!given, field, "belongs to one shape, so it must stand beside that shape's outline")?;
    }
    let mut all = Vec::new();
    for (index, Object(shape)) in listed.unwrap_or_default().iter().enumerate() {
        let read =
            |warnings: &mut Warnings| pieces(shape, material.overridden(shape, units)?, units, warnings);
        let first = all.len();
        all.extend(warnings.placed(|fault| fault.within("shapes", index), read)?);
        all[first..].iter_mut().for_each(|piece| piece.data = shape.data.clone().map(|data| data.0));
        if all.len() > limits::SHAPES {
            let problem = format!("has more pieces than the limit of {}", grouped(limits::SHAPES));
            return Err(Fault::new("shapes", problem));
        }
    }
    Ok(all)
}

/// The keys of the outlines that a shape gives, of which there should be one.
fn outlines(shape: &Shape) -> impl Iterator<Item = &'static str> {
    let given = [
        ("circle", shape.circle.is_some()),
        ("box", shape.rectangle.is_some()),
        ("polygon", shape.polygon.is_some()),
        ("capsule", shape.capsule.is_some()),
        ("segment", shape.segment.is_some()),
        ("chain", shape.chain.is_some()),
    ];
    given.into_iter().filter_map(|(key, given)| given.then_some(key))
}

fn pieces(shape: &Shape, material: Material, units: Units, warnings: &mut Warnings) -> Built<Vec<ShapeSpec>> {
    let mut given = outlines(shape);
    let field =
        given.next().ok_or_else(|| Fault::new("", format!("has no outline; give it a {OUTLINES}")))?;
    if let Some(second) = given.next() {
        return Err(Fault::new(second, format!("cannot stand beside `{field}`; list both under `shapes`")));
    }
    let round = shape.round.unwrap_or(0.0);
    require(round >= 0.0, "round", "must be zero or more")?;
    let has_corners = matches!(field, "box" | "polygon");
    warnings.warn_if(round > 0.0 && !has_corners, "round", "has no effect but on a box or a polygon");
    warnings.warn_if(
        shape.closed == Some(true) && !matches!(field, "chain" | "polygon"),
        "closed",
        "has no effect but on a chain",
    );

    for (key, is_given) in [
        ("one_way", matches!(shape.one_way, Some(Facing::Up(true) | Facing::Toward(_)))),
        ("surface_speed", shape.surface_speed.is_some()),
        ("rolling_resistance", shape.rolling_resistance.is_some()),
    ] {
        warnings.warn_if(is_given && material.sensor, key, "has no effect on a sensor");
    }
    let slips = shape.surface_speed.is_some() && material.surface.friction == 0.0 && !material.sensor;
    warnings.warn_if(slips, "surface_speed", "has no effect without `friction`");

    let is_open = field == "segment" || (field == "chain" && shape.closed != Some(true));
    let neighbours = [shape.before, shape.after];
    for (key, point) in ["before", "after"].into_iter().zip(neighbours) {
        require(
            point.is_none() || is_open,
            key,
            "belongs to a `segment`, or to a `chain` that is not closed",
        )?;
    }

    let mut decomposer = Decomposer::new(shape, field, material, units)?;
    let points = |list: &[Pair]| list.iter().map(|point| point.0).collect::<Vec<_>>();
    if let Some(radius) = shape.circle {
        decomposer.capsule([0.0; 2], radius)?;
    } else if let Some(Two([width, height])) = shape.rectangle {
        decomposer.rectangle(width / 2.0, height / 2.0, round)?;
    } else if let Some(Two([between, radius])) = shape.capsule {
        require(between >= 0.0, field, "must have a length of zero or more")?;
        decomposer.capsule([between / 2.0, 0.0], radius)?;
    } else if let Some(polygon) = &shape.polygon {
        decomposer.polygon(&points(&polygon.0), round)?;
    } else if let Some(ends) = &shape.segment {
        decomposer.chain(&points(&ends.0), false, neighbours)?;
    } else if let Some(chain) = &shape.chain {
        decomposer.chain(&points(&chain.0), shape.closed.unwrap_or(false), neighbours)?;
    }
    Ok(decomposer.pieces)
}

/// What a shape is made of, and what it meets.
#[derive(Clone, Copy)]
pub struct Material {
    density: f32,
    surface: Surface,
    effects: SurfaceEffects,
    sensor: bool,
}

impl Default for Material {
    fn default() -> Self {
        Material {
            density: 1.0,
            surface: Surface::default(),
            effects: SurfaceEffects::default(),
            sensor: false,
        }
    }
}

impl Material {
    /// A piece of this material.
    pub fn shaped(self, geometry: Geometry) -> ShapeSpec {
        let Material { density, surface, effects, sensor } = self;
        let effects = if sensor { SurfaceEffects::default() } else { effects };
        ShapeSpec {
            def: ShapeDef { surface, sensor: sensor.into(), ..ShapeDef::new(geometry) },
            density,
            effects,
            data: None,
        }
    }

    pub fn overridden(self, shape: &Shape, units: Units) -> Built<Material> {
        Ok(Material {
            density: amount(shape.density, self.density, "density")?,
            surface: Surface {
                friction: amount(shape.friction, self.surface.friction, "friction")?,
                restitution: amount(shape.restitution, self.surface.restitution, "restitution")?,
                category: shape.category.map_or(self.surface.category, |bits| bits.0 as u32),
                mask: shape.mask.map_or(self.surface.mask, |bits| bits.0 as u32),
                group: shape.group.map_or(self.surface.group, |bits| bits.0 as u32),
            },
            effects: effects(
                self.effects,
                shape.one_way,
                shape.surface_speed,
                shape.rolling_resistance,
                units,
            )?,
            sensor: shape.sensor.unwrap_or(self.sensor),
        })
    }
}

/// Replaces whichever of the usual effects are written.
pub fn effects(
    usual: SurfaceEffects,
    one_way: Option<Facing>,
    speed: Option<f64>,
    rolling_resistance: Option<f64>,
    units: Units,
) -> Built<SurfaceEffects> {
    let side = |facing| match facing {
        Facing::Up(is_on) => is_on.then_some(Vec2::new(0.0, units.up())),
        Facing::Toward(Two([x, y])) => Some(units.direction(Vec2::new(x as f32, y as f32))),
    };
    let effects = SurfaceEffects {
        one_way: one_way.map_or(usual.one_way, side),
        speed: speed.map(|speed| units.surface_speed_to_si(speed)).or(usual.speed),
        rolling_resistance: rolling_resistance.map_or(usual.rolling_resistance, |it| it as f32),
    };
    Ok(effects.check().map(|()| effects)?)
}

/// Takes one outline in the file's units and the shape's frame, and gives pieces in metres and the body's frame.
struct Decomposer {
    /// The outline's key, for faults.
    field: &'static str,
    material: Material,
    units: Units,
    offset: Point,
    sin_cos: (f64, f64),
    pieces: Vec<ShapeSpec>,
}

impl Decomposer {
    fn new(shape: &Shape, field: &'static str, material: Material, units: Units) -> Built<Decomposer> {
        let offset = shape.offset.unwrap_or_default();
        vector(offset, units, "offset")?;
        let degrees = shape.rotation.unwrap_or(0.0) % 360.0;
        let (sin, cos) = degrees.to_radians().sin_cos();
        let sin_cos = if degrees % 90.0 == 0.0 { (sin.round(), cos.round()) } else { (sin, cos) };
        Ok(Decomposer { field, material, units, offset: offset.0, sin_cos, pieces: Vec::with_capacity(1) })
    }

    /// From `-end` to `end`; a circle if those are one point.
    fn capsule(&mut self, end: Point, radius: f64) -> Built {
        let radius = length(radius, self.units, self.field)?;
        require(radius > 0.0, self.field, POSITIVE)?;
        let (a, b) = (self.place(end.map(|it| -it))?, self.place(end)?);
        self.push(match (b - a).direction() {
            Some(_) => Geometry::Capsule { a, b, radius },
            None => Geometry::Circle { center: a, radius },
        });
        Ok(())
    }

    fn rectangle(&mut self, half_width: f64, half_height: f64, round: f64) -> Built {
        require(half_width > 0.0 && half_height > 0.0, self.field, POSITIVE)?;
        let (x, y) = (half_width - round, half_height - round);
        require(x >= 0.0 && y >= 0.0, "round", "must be at most half of the box's shorter side")?;
        if x == 0.0 || y == 0.0 {
            return self.capsule([x, y], round);
        }
        self.convex(&[[-x, -y], [x, -y], [x, y], [-x, y]], round)?;
        self.require_area()
    }

    fn polygon(&mut self, points: &[Point], round: f64) -> Built {
        points.iter().try_for_each(|&point| vector(Two(point), self.units, self.field).map(drop))?;
        // From the body's frame back to that of the points.
        let cuts = self.material.effects.one_way.and_then(Vec2::direction).map(|side| {
            let (Vec2 { x, y }, (sin, cos)) = (self.units.direction(side), self.sin_cos);
            let turned = [cos * f64::from(x) + sin * f64::from(y), cos * f64::from(y) - sin * f64::from(x)];
            turned.map(|it| it / polygon::length(turned))
        });
        let pieces = polygon::split_along(points, round, cuts).map_err(|flaw| match flaw {
            Flaw::NoArea => Fault::new(self.field, "needs at least three points that are not in a line"),
            Flaw::Crossing(near) => {
                let near = near.map_or(String::new(), |[x, y]| format!(" near [{}, {}]", x as f32, y as f32));
                Fault::new(self.field, format!("crosses itself{near}; list its points in order around it"))
            }
            Flaw::TooRound => Fault::new("round", "is too large to fit inside this polygon"),
        })?;
        self.material.density *= pieces.area_share as f32;
        pieces.cores.iter().try_for_each(|core| self.convex(core, round))?;
        self.require_area()
    }

    /// Adds a piece, less any corner that `f32` flattens. A sliver may leave nothing.
    fn convex(&mut self, core: &[Point], radius: f64) -> Built {
        let mut vertices = core.iter().map(|&point| self.place(point)).collect::<Built<Vec<_>>>()?;
        if self.units.is_mirrored {
            vertices.reverse();
        }
        let flat_corner = |v: &[Vec2]| {
            let at = |i: usize| v[i % v.len()];
            (0..v.len()).find(|&i| (at(i) - at(i + v.len() - 1)).cross(at(i + 1) - at(i)) <= 0.0)
        };
        while let Some(corner) = flat_corner(&vertices) {
            vertices.remove(corner);
        }
        if vertices.len() >= 3 {
            self.push(Geometry::Polygon {
                vertices: &vertices,
                radius: length(radius, self.units, "round")?,
            });
        }
        Ok(())
    }

    fn require_area(&self) -> Built {
        require(!self.pieces.is_empty(), self.field, "is too small or too thin to simulate")
    }

    fn chain(&mut self, points: &[Point], closed: bool, [before, after]: [Option<Pair>; 2]) -> Built {
        let placed = polygon::path(points, closed).into_iter().map(|point| self.place(point));
        let mut points = placed.collect::<Built<Vec<_>>>()?;
        let same = |a: Vec2, b: Vec2| (b - a).direction().is_none();
        points.dedup_by(|b, a| same(*a, *b));
        if closed && matches!(points[..], [first, .., last] if same(first, last)) {
            points.pop();
        }
        let count = points.len();
        require(count >= 2, self.field, "needs at least two different points")?;
        require(count >= 3 || !closed, self.field, "needs at least three different points to be closed")?;
        let neighbour = |point: Option<Pair>, end: Vec2, key| -> Built<_> {
            let point = point.map(|point| self.place(point.0)).transpose()?;
            require(point.is_none_or(|it| !same(it, end)), key, "must differ from the chain's end")
                .map(|()| point)
        };
        let (before, after) =
            (neighbour(before, points[0], "before")?, neighbour(after, points[count - 1], "after")?);
        for i in 0..if closed { count } else { count - 1 } {
            let previous = (closed || i > 0).then(|| points[(i + count - 1) % count]).or(before);
            let next = (closed || i + 2 < count).then(|| points[(i + 2) % count]).or(after);
            self.push(Geometry::Segment { a: points[i], b: points[(i + 1) % count], previous, next });
        }
        Ok(())
    }

    fn place(&self, [x, y]: Point) -> Built<Vec2> {
        let (sin, cos) = self.sin_cos;
        let placed = [self.offset[0] + (cos * x - sin * y), self.offset[1] + (sin * x + cos * y)];
        vector(Two(placed), self.units, self.field)
    }

    fn push(&mut self, geometry: Geometry) {
        self.pieces.push(self.material.shaped(geometry));
    }
}
