//! From the shapes that people write to the convex pieces and segments that engines take.

use enginebay_api::{Geometry, ShapeDef, Surface, Vec2};
use enginebay_text::grouped;
use enginebay_world::{Decomposer, ShapeSpec, SurfaceEffects};

use super::Warnings;
use super::quantity::amount;
use crate::error::{Built, Fault, require};
use crate::format::{Facing, Object, Pair, Shape, Two};
use crate::{Units, limits};

const OUTLINES: &str = "`circle`, `box`, `polygon`, `capsule`, `segment` or `chain`";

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

    let (offset, rotation) = (shape.offset.unwrap_or_default().0, sin_cos(shape.rotation.unwrap_or(0.0)));
    let mut decomposer = Decomposer::new(field, units, offset, rotation)?;
    let points = |list: &[Pair]| list.iter().map(|point| point.0).collect::<Vec<_>>();
    let neighbours = neighbours.map(|point| point.map(|point| point.0));
    if let Some(radius) = shape.circle {
        decomposer.capsule([-0.0; 2], [0.0; 2], radius)?;
    } else if let Some(Two([width, height])) = shape.rectangle {
        decomposer.rectangle(width / 2.0, height / 2.0, round)?;
    } else if let Some(Two([between, radius])) = shape.capsule {
        require(between >= 0.0, field, "must have a length of zero or more")?;
        decomposer.capsule([-between / 2.0, -0.0], [between / 2.0, 0.0], radius)?;
    } else if let Some(polygon) = &shape.polygon {
        decomposer.polygon(&points(&polygon.0), round, material.effects.one_way)?;
    } else if let Some(ends) = &shape.segment {
        decomposer.chain(&points(&ends.0), false, neighbours)?;
    } else if let Some(chain) = &shape.chain {
        decomposer.chain(&points(&chain.0), shape.closed.unwrap_or(false), neighbours)?;
    }
    let material = Material { density: material.density * decomposer.area_share, ..material };
    Ok(decomposer.pieces.iter().map(|piece| material.shaped(piece.geometry())).collect())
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

/// Exact at quarter turns.
pub fn sin_cos(degrees: f64) -> (f64, f64) {
    let degrees = degrees % 360.0;
    let (sin, cos) = libm::sincos(degrees.to_radians());
    if degrees % 90.0 == 0.0 { (sin.round(), cos.round()) } else { (sin, cos) }
}
