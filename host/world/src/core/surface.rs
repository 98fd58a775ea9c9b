//! What a shape's surface does besides friction and bounce: one-way collision, belts and rolling resistance.

use std::sync::Arc;

use enginebay_api::{BodyId, ShapeId, SurfaceSupplement, Vec2};

use crate::invalid::{Checked, bounded, bounded_not_negative, bounded_vector, require};
use crate::{Body, Core, ShapeSpec};

/// What a shape's surface does besides friction and bounce. The default does nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SurfaceEffects {
    /// A direction in the body's frame: the shape is solid only for what comes from that side. A world keeps it as a
    /// unit vector.
    pub one_way: Option<Vec2>,
    /// Makes it a belt, even at zero: metres a second along its outline. A positive speed moves the side that faces +y
    /// toward +x.
    pub speed: Option<f32>,
    /// Rolling meets a torque of up to this times the normal force times the radius. A pair uses the greater of its two.
    pub rolling_resistance: f32,
}

impl SurfaceEffects {
    /// How fast the surface moves, relative to its body, where it has this outward normal.
    pub fn velocity(&self, normal: Vec2) -> Vec2 {
        -normal.perp() * self.speed.unwrap_or(0.0)
    }

    /// Whether any shape could have them.
    pub fn check(&self) -> Checked {
        if let Some(side) = self.one_way {
            bounded_vector("one_way", side)?;
            require(side.direction().is_some(), "one_way", "must not be zero; it points to the solid side")?;
        }
        bounded("surface_speed", self.speed.unwrap_or(0.0))?;
        bounded_not_negative("rolling_resistance", self.rolling_resistance)
    }

    /// A direction that is a unit vector but for rounding stays as it is, so that a saved one reads back the same.
    fn normalized(self) -> SurfaceEffects {
        let unit = |side: Vec2| match (side.length() - 1.0).abs() <= 4.0 * f32::EPSILON {
            true => Some(side),
            false => side.direction(),
        };
        SurfaceEffects { one_way: self.one_way.and_then(unit), ..self }
    }

    /// One for each shape, unless none has any.
    pub(super) fn of(shapes: &[ShapeSpec]) -> Option<Arc<[SurfaceEffects]>> {
        let has_any = shapes.iter().any(|shape| shape.effects != SurfaceEffects::default());
        has_any.then(|| shapes.iter().map(|shape| shape.effects.normalized()).collect())
    }
}

impl Body {
    /// Those of the shape at this place in [`shapes`](Self::shapes).
    pub fn surface_effects(&self, place: usize) -> SurfaceEffects {
        self.effects.as_ref().map_or_else(SurfaceEffects::default, |effects| effects[place])
    }

    /// Whether it passes all one-way shapes, from any side.
    pub fn passes_one_way(&self) -> bool {
        self.passes_one_way
    }

    /// What engines are told of the shape at this place, if anything.
    pub(super) fn surface_supplement(&self, place: usize) -> Option<SurfaceSupplement> {
        let (effects, id) = (self.surface_effects(place), self.shapes[place].id);
        let supplement = SurfaceSupplement {
            id,
            one_way: effects.one_way.unwrap_or_default(),
            surface_speed: effects.speed.unwrap_or(0.0),
            rolling_resistance: effects.rolling_resistance,
            passes_one_way: self.passes_one_way.into(),
        };
        (supplement != SurfaceSupplement { id, ..SurfaceSupplement::default() }).then_some(supplement)
    }

    pub(super) fn surface_supplements(&self) -> impl Iterator<Item = SurfaceSupplement> {
        let count = if self.effects.is_some() || self.passes_one_way { self.shapes.len() } else { 0 };
        (0..count).filter_map(|place| self.surface_supplement(place))
    }
}

impl Core {
    /// Those of a living shape.
    pub fn surface_effects(&self, shape: ShapeId) -> SurfaceEffects {
        self.shape(shape).map_or_else(SurfaceEffects::default, |(body, place)| body.surface_effects(place))
    }

    pub(super) fn set_surface_effects(&mut self, shape: ShapeId, effects: SurfaceEffects) {
        if let Some((id, meant)) = self.shape(shape).map(|(body, place)| (body.id(), place)) {
            self.change_surface_effects(
                id,
                |place, old| if place == meant { effects.normalized() } else { old },
            );
        }
    }

    /// Of a body's belts, or of all its shapes if it has none.
    pub(super) fn set_surface_speed(&mut self, id: BodyId, speed: f32) {
        let effects = self.body(id).and_then(|body| body.effects.as_deref());
        let has_belts = effects.is_some_and(|all| all.iter().any(|it| it.speed.is_some()));
        self.change_surface_effects(id, |_, old| SurfaceEffects {
            speed: (old.speed.is_some() || !has_belts).then_some(speed),
            ..old
        });
    }

    /// `change` is given the place and the effects of each of a body's shapes.
    pub(super) fn change_surface_effects(
        &mut self,
        id: BodyId,
        change: impl Fn(usize, SurfaceEffects) -> SurfaceEffects,
    ) {
        let Some(body) = self.bodies.get_mut(id) else { return };
        let (count, listed) = (body.shapes.len(), self.changes.surfaces.len());
        for place in 0..count {
            let old = body.surface_effects(place);
            let new = change(place, old);
            if new != old {
                let all = body.effects.get_or_insert_with(|| vec![SurfaceEffects::default(); count].into());
                Arc::make_mut(all)[place] = new;
                self.changes.surfaces.push(body.shapes[place].id);
            }
        }
        if self.changes.surfaces.len() > listed {
            self.revision += 1;
            self.disturb(id);
            self.wake(id);
        }
    }

    pub(super) fn set_passes_one_way(&mut self, id: BodyId, passes: bool) {
        if let Some(body) = self.bodies.get_mut(id).filter(|body| body.passes_one_way != passes) {
            body.passes_one_way = passes;
            self.changes.surfaces.extend(body.shapes.iter().map(|shape| shape.id));
            self.wake(id);
        }
    }
}
