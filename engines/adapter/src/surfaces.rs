//! The supplements of living shapes.

use std::collections::BTreeMap;

use enginebay_api::{ShapeId, SurfaceSupplement, Vec2};

/// Holds only those that are not all zero, so a world without any pays nothing.
#[derive(Clone, Default)]
pub struct Surfaces(BTreeMap<ShapeId, SurfaceSupplement>);

pub fn is_one_way(surface: &SurfaceSupplement) -> bool {
    surface.one_way != Vec2::ZERO
}

fn plain(id: ShapeId) -> SurfaceSupplement {
    SurfaceSupplement { id, ..SurfaceSupplement::default() }
}

impl Surfaces {
    pub fn set(&mut self, surface: SurfaceSupplement) {
        if surface == plain(surface.id) {
            self.remove(surface.id)
        } else {
            _ = self.0.insert(surface.id, surface)
        }
    }

    pub fn remove(&mut self, id: ShapeId) {
        self.0.remove(&id);
    }

    pub fn get(&self, id: ShapeId) -> SurfaceSupplement {
        self.0.get(&id).copied().unwrap_or(plain(id))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The shapes whose surface moves, in the order of their ids.
    pub fn belts(&self) -> impl Iterator<Item = ShapeId> {
        self.0.values().filter(|surface| surface.surface_speed != 0.0).map(|surface| surface.id)
    }

    /// The shapes that resist rolling, likewise.
    pub fn resisting(&self) -> impl Iterator<Item = ShapeId> {
        self.0.values().filter(|surface| surface.rolling_resistance > 0.0).map(|surface| surface.id)
    }
}
