//! Tiled's maps, as XML or JSON: pixels, y down, degrees. The scene keeps those units.
//!
//! A map does not say what is solid. `marks` gathers what its properties and names tell, and `solid` decides. Each
//! solid object is a body of its own, and the solid tiles of all layers become `terrain`. Points, and
//! other objects that a game may look for, become bodies with no shape.

mod boundary;
mod cells;
mod context;
mod files;
mod grid;
mod layer;
mod marks;
mod merge;
mod object;
mod one_way;
mod project;
mod properties;
mod solid;
mod terrain;
mod tiles;
mod tileset;

use std::path::Path;

use enginebay_api::BodyKind;

use super::document::Node;
use super::draft::{self, Body, Fields};
use super::{Converted, Options, Read};
use crate::SceneError;
use context::Context;
use grid::Grid;
use layer::{Content, Layer};
use marks::Marks;
use object::Object;
use solid::{ColliderSource, Evidence, Hint};
use terrain::Terrain;
use tileset::Tilesets;

/// Pixels to a metre: the least and the most that a scene may have.
const SCALES: std::ops::RangeInclusive<f64> = 1e-6..=1e6;

/// A map while it is converted.
struct Map<'o> {
    context: Context<'o>,
    grid: Grid,
    tilesets: Tilesets,
    /// In pixels.
    metre: f64,
    bodies: Vec<Body>,
    markers: Vec<Body>,
    terrain: Terrain,
}

pub fn convert(root: &Node, path: &Path, name: &str, options: &Options) -> Read<Converted> {
    let (origin, folder) = (root.item.origin(), path.parent().unwrap_or(Path::new("")));
    let mut context = Context::new(options);
    project::read_classes(folder, &mut context);
    let grid = Grid::read(root)?;
    let (metre, settings) = settings(root, &grid, &mut context)?;
    let tilesets = Tilesets::read(root, folder, &mut context)?;
    let layers = layer::read_all(root, &mut context)?;

    let mut map = Map {
        context,
        grid,
        tilesets,
        metre,
        bodies: Vec::new(),
        markers: Vec::new(),
        terrain: Terrain::default(),
    };
    let strongest = map.add_objects(&layers, folder)?;
    map.add_tiles(layers, strongest)?;

    let Map { mut context, bodies: objects, markers, terrain, .. } = map;
    context.check_names().map_err(|problem| SceneError::of_file(origin, &problem))?;
    let mut bodies =
        terrain.into_bodies(metre, &mut context).map_err(|problem| SceneError::of_file(origin, &problem))?;
    bodies.extend(objects);
    if bodies.is_empty() {
        context.warnings.add("nothing in it is solid; name what is with --solid", "");
    }
    bodies.extend(markers);
    draft::make_names_unique(bodies.iter_mut().map(|body| &mut body.name), &mut context.warnings);
    Ok(Converted {
        text: draft::print(name, settings, bodies, Vec::new()),
        warnings: context.warnings.into_lines(origin),
        files: context.files.paths,
    })
}

/// The pixels in a metre, and the scene's own fields.
fn settings(root: &Node, grid: &Grid, context: &mut Context) -> Read<(f64, Fields)> {
    let (mut metre, mut gravity) = (grid.tile_size[0], [None; 2]);
    for properties::Property { name, value } in properties::of(root)?.plain {
        match &*marks::folded_key(&name) {
            "pixelspermetre" | "pixelspermeter" | "ppm" => metre = value.number()?,
            "gravityx" => gravity[0] = Some(value.bounded(value.number()?)?),
            "gravityy" => gravity[1] = Some(value.bounded(value.number()?)?),
            _ => context.warnings.add("left out the properties of the map itself", &name),
        }
    }
    let metre = context.options.pixels_per_metre.unwrap_or(metre);
    if !SCALES.contains(&metre) {
        let problem = format!("cannot have {metre} pixels to a metre; give from a millionth to a million");
        return Err(SceneError::of_file(root.item.origin(), &problem));
    }
    let (mut fields, mut units) = (Fields::default(), Fields::default());
    units.set("pixels_per_metre", metre);
    units.set("y", "down");
    fields.set("units", units);
    if gravity != [None; 2] || !grid.is_orthogonal() {
        fields.set("gravity", draft::pair(gravity.map(|it| it.unwrap_or(0.0) * metre)));
    }
    Ok((metre, fields))
}

impl Map<'_> {
    /// Returns the strongest evidence for any static obstacle among them.
    fn add_objects(&mut self, layers: &[Layer], folder: &Path) -> Read<Option<Evidence>> {
        let mut strongest = None;
        for layer in layers {
            let Content::Objects(items) = &layer.content else { continue };
            for item in items {
                let object = Object::read(&item.open()?, Some(&self.tilesets), folder, &mut self.context)?;
                let evidence = self.add_object(&object, layer).map_err(|problem| item.error(problem))?;
                strongest = strongest.max(evidence);
            }
        }
        Ok(strongest)
    }

    /// Returns the evidence for it, if it is a static obstacle.
    fn add_object(&mut self, object: &Object, layer: &Layer) -> Result<Option<Evidence>, String> {
        let (source, marks) = match &object.tile {
            Some(tile) => (ColliderSource::of(tile), object.marks.over(&tile.marks().within(&layer.marks))),
            None => (ColliderSource::Shape, object.marks.over(&layer.marks)),
        };
        if marks.is_ignored {
            return Ok(None);
        }
        let solid = solid::classify(&marks, source, self.context.options).filter(|_| object.has_outline());
        let Some((kind, evidence)) = solid else {
            return self.add_marker(object, &marks, layer).map(|()| None);
        };
        let is_obstacle = kind == BodyKind::STATIC && !marks.material().sensor && marks.one_way().is_none();
        let is_added = self.add_body(object, kind, &marks, layer)?;
        if is_added && evidence == Evidence::Assumed && marks.hint != Hint::Ground {
            let guess = "took objects to be solid by a guess, which --ignore or --solid overrides, in";
            self.context.warnings.add(guess, &layer.name);
        }
        Ok((is_added && is_obstacle).then_some(evidence))
    }

    /// Keeps the place and the data of an object that is not solid, if a game may look for it.
    fn add_marker(&mut self, object: &Object, marks: &Marks, layer: &Layer) -> Result<(), String> {
        let Context { warnings, budget, .. } = &mut self.context;
        if !object.is_marker() {
            warnings.add("left out objects that are not solid, in", &layer.name);
            return Ok(());
        }
        if object.has_outline() {
            warnings.add("objects that are not solid became points, in", &layer.name);
        }
        let ((position, _), data) = (object.placed(&self.grid, layer.offset), marks.data.json());
        draft::check_points(&[position], self.metre)?;
        budget.spend(1).and(budget.spend_data(data.as_deref(), 1))?;
        let (name, mut fields) = (object.label(&layer.name), Fields::default());
        fields.pair("position", position);
        fields.number("angle", object.rotation.unwrap_or(0.0), 0.0);
        fields.data(data.as_deref());
        self.markers.push(Body { name, kind: BodyKind::STATIC, shapes: Vec::new(), fields });
        Ok(())
    }

    /// Returns whether anything was left of it.
    fn add_body(
        &mut self,
        object: &Object,
        kind: BodyKind,
        marks: &Marks,
        layer: &Layer,
    ) -> Result<bool, String> {
        let name = object.label(&layer.name);
        let Context { warnings, budget, .. } = &mut self.context;
        let (position, outlines) = object.placed(&self.grid, layer.offset);
        let mut shapes = Vec::new();
        for (outline, own) in outlines {
            budget.spend(outline.points().len() + 2)?;
            draft::check_reach(position, &outline, self.metre)?;
            let (has_data, own) = (!own.data.is_empty(), own.over(marks));
            let data = has_data.then(|| own.data.json()).flatten();
            let repaired = outline.repaired(self.metre, warnings, &name);
            budget.spend_data(data.as_deref(), repaired.len().max(1))?;
            shapes.extend(
                repaired.into_iter().map(|outline| draft::Shape::new(outline, own.material(), data.clone())),
            );
        }
        draft::check_shapes(&shapes)?;
        if shapes.is_empty() {
            return Ok(false);
        }
        let mut fields = Fields::default();
        fields.pair("position", position);
        fields.number("angle", object.rotation.unwrap_or(0.0), 0.0);
        let data = marks.data.json();
        budget.spend_data(data.as_deref(), 1)?;
        fields.data(data.as_deref());
        if marks.is_hazard {
            marks::color_as_hazard(&mut fields);
        }
        let mut body = Body { name, kind, shapes, fields };
        if kind == BodyKind::DYNAMIC {
            marks.write_dynamics(&mut body, warnings);
        }
        self.bodies.push(body);
        Ok(true)
    }
}
