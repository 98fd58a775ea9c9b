//! What a body carries that no engine hears of: its data, that of its shapes, their densities, and the area that is
//! drawn filled.

use std::sync::Arc;

use enginebay_api::Vec2;
use rustc_hash::FxHashMap;

use crate::invalid::{Checked, bounded_vector, require};
use crate::{Body, BodySpec, Data, MinMax};

/// An area that is painted behind a body's shapes, such as the ground inside a chain. Nothing collides with it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fill {
    /// Closed outlines, from the body's origin. A point is inside if it is inside an odd number of them, so an
    /// outline in another is a hole.
    pub loops: Vec<Vec<Vec2>>,
}

impl Fill {
    pub(crate) fn check(&self) -> Checked {
        require(
            self.loops.iter().all(|it| it.len() >= 3),
            "fill",
            "needs at least three points in each loop",
        )?;
        self.loops.iter().flatten().try_for_each(|&point| bounded_vector("fill", point))
    }
}

/// Shared by the clones of a body, and by the spawns of an emitter.
#[derive(Debug)]
pub(crate) struct Annotations {
    pub data: Option<Data>,
    /// Each different one that a shape has.
    shape_data: Vec<Data>,
    /// For each shape, the place of its data in `shape_data` from 1, or 0. Empty if none has any.
    labels: Vec<u32>,
    /// For each shape. Empty if all have the same.
    densities: Vec<f32>,
    pub fill: Option<Arc<Fill>>,
    /// No point of the fill is farther than this from the origin.
    pub fill_reach: f32,
}

impl Annotations {
    /// `None` for a body that has none, as nearly every one.
    pub fn of(spec: &BodySpec) -> Option<Arc<Annotations>> {
        let (mut shape_data, mut labels) = (Vec::new(), Vec::new());
        if spec.shapes.iter().any(|shape| shape.data.is_some()) {
            let mut known = FxHashMap::default();
            // The pieces of one outline follow each other.
            for run in spec.shapes.chunk_by(|a, b| a.data == b.data) {
                let label = run[0].data.as_ref().map_or(0, |data| {
                    *known.entry(data.json()).or_insert_with(|| {
                        shape_data.push(data.clone());
                        shape_data.len() as u32
                    })
                });
                labels.extend(run.iter().map(|_| label));
            }
        }
        let is_mixed = spec.shapes.iter().any(|shape| shape.density != spec.shapes[0].density);
        (spec.data.is_some() || spec.fill.is_some() || !labels.is_empty() || is_mixed).then(|| {
            let points = spec.fill.iter().flat_map(|fill| fill.loops.iter().flatten());
            let fill_reach = points.map(|point| point.length()).fold(0.0, f32::at_least);
            Arc::new(Annotations {
                data: spec.data.clone(),
                shape_data,
                labels,
                densities: spec.shapes.iter().filter(|_| is_mixed).map(|shape| shape.density).collect(),
                fill: spec.fill.clone(),
                fill_reach,
            })
        })
    }

    /// A number that the shapes with equal data share, which is 0 for those with none. `None` if no shape has any.
    pub fn label(&self, place: usize) -> Option<u32> {
        self.labels.get(place).copied()
    }

    pub fn labelled(&self, label: u32) -> Option<&Data> {
        self.shape_data.get(label.checked_sub(1)? as usize)
    }
}

impl Body {
    pub fn data(&self) -> Option<&Data> {
        self.annotations.as_ref()?.data.as_ref()
    }

    /// The data of the shape at this place in [`shapes`](Self::shapes).
    pub fn shape_data(&self, place: usize) -> Option<&Data> {
        let annotations = self.annotations.as_ref()?;
        annotations.labelled(annotations.label(place)?)
    }

    /// Each different data that its shapes have, in their order.
    pub fn all_shape_data(&self) -> &[Data] {
        self.annotations.as_ref().map_or(&[], |it| &it.shape_data)
    }

    /// How dense the shape at this place was made, beside the body's others. Only the ratios mean anything.
    pub fn relative_density(&self, place: usize) -> f32 {
        self.annotations.as_ref().and_then(|it| it.densities.get(place).copied()).unwrap_or(1.0)
    }

    pub fn fill(&self) -> Option<&Arc<Fill>> {
        self.annotations.as_ref()?.fill.as_ref()
    }
}
