//! Tiled's maps, as XML or JSON: pixels, y down, degrees. The scene keeps those units.
//!
//! A map does not say what is solid. `marks` gathers what its properties and names tell, and `solid` decides. Each
//! solid object is a body of its own, and the solid tiles of all layers become `terrain`.

mod cells;
mod files;
mod grid;
mod layer;
mod marks;
mod object;
mod reader;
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
use grid::Grid;
use layer::{Content, Layer};
use marks::Marks;
use object::Object;
use reader::Reader;
use solid::{Hint, Sort, Verdict};
use terrain::Terrain;
use tileset::Tilesets;

/// Pixels to a metre: the least and the most that a scene may have.
const SCALES: std::ops::RangeInclusive<f64> = 1e-6..=1e6;

/// A map on its way to being a scene.
struct Map<'o> {
    reader: Reader<'o>,
    grid: Grid,
    tilesets: Tilesets,
    /// In pixels.
    metre: f64,
    bodies: Vec<Body>,
    terrain: Terrain,
}

pub fn convert(root: &Node, path: &Path, name: &str, options: &Options) -> Read<Converted> {
    let (origin, folder) = (root.part.origin(), path.parent().unwrap_or(Path::new("")));
    let mut reader = Reader::new(options);
    let grid = Grid::read(root)?;
    let (metre, settings) = settings(root, &grid, &mut reader)?;
    let tilesets = Tilesets::read(root, folder, &mut reader)?;
    let layers = layer::read_all(root, &mut reader)?;

    let mut map = Map { reader, grid, tilesets, metre, bodies: Vec::new(), terrain: Terrain::default() };
    let surest = map.add_objects(&layers, folder)?;
    map.add_tiles(layers, surest)?;

    let Map { mut reader, bodies: objects, terrain, .. } = map;
    reader.check_names().map_err(|problem| SceneError::of_file(origin, &problem))?;
    let mut bodies = terrain.into_bodies(metre, &mut reader.notes);
    bodies.extend(objects);
    if bodies.is_empty() {
        reader.notes.add("nothing in it is solid; name what is with --solid", "");
    }
    draft::name_apart(bodies.iter_mut().map(|body| &mut body.name), &mut reader.notes);
    Ok(Converted {
        text: draft::print(name, settings, bodies, Vec::new()),
        warnings: reader.notes.warnings(origin),
        files: reader.files.paths,
    })
}

/// The pixels in a metre, and the scene's own fields.
fn settings(root: &Node, grid: &Grid, reader: &mut Reader) -> Read<(f64, Fields)> {
    let (mut metre, mut gravity) = (grid.tile_size[0], [None; 2]);
    for marks::Property { name, value } in marks::properties(root)? {
        match &*marks::plain(&name) {
            "pixelspermetre" | "pixelspermeter" | "ppm" => metre = value.number()?,
            "gravityx" => gravity[0] = Some(value.bounded(value.number()?)?),
            "gravityy" => gravity[1] = Some(value.bounded(value.number()?)?),
            _ => reader.notes.add(marks::UNUSED, &name),
        }
    }
    let metre = reader.options.pixels_per_metre.unwrap_or(metre);
    if !SCALES.contains(&metre) {
        let problem = format!("cannot have {metre} pixels to a metre; give from a millionth to a million");
        return Err(SceneError::of_file(root.part.origin(), &problem));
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
    /// Returns the surest verdict on any that is static.
    fn add_objects(&mut self, layers: &[Layer], folder: &Path) -> Read<Option<Verdict>> {
        let mut surest = None;
        for layer in layers {
            let Content::Objects(parts) = &layer.content else { continue };
            for part in parts {
                let object = Object::read(&part.open()?, Some(&self.tilesets), folder, &mut self.reader)?;
                let verdict = self.add_object(&object, layer).map_err(|problem| part.error(problem))?;
                surest = surest.max(verdict);
            }
        }
        Ok(surest)
    }

    /// Returns the verdict on it, if it is a static obstacle.
    fn add_object(&mut self, object: &Object, layer: &Layer) -> Result<Option<Verdict>, String> {
        let (sort, marks) = match &object.tile {
            Some(tile) => (Sort::of(tile), object.marks.over(tile.marks().within(layer.marks))),
            None => (Sort::Shape, object.marks.over(layer.marks)),
        };
        let notes = &mut self.reader.notes;
        if marks.is_ignored {
            return Ok(None);
        }
        if !object.has_outline() {
            notes.add("left out points and texts, in", &layer.name);
            return Ok(None);
        }
        let Some((kind, verdict)) = solid::judge(&marks, sort, self.reader.options) else {
            notes.add("left out objects that are not solid, in", &layer.name);
            return Ok(None);
        };
        let is_obstacle = kind == BodyKind::STATIC && !marks.material().sensor;
        let is_added = self.add_body(object, kind, marks, layer)?;
        if is_added && verdict == Verdict::Assumed && marks.hint != Hint::Ground {
            let guess = "took objects to be solid by a guess, which --ignore or --solid overrides, in";
            self.reader.notes.add(guess, &layer.name);
        }
        Ok((is_added && is_obstacle).then_some(verdict))
    }

    /// Returns whether anything was left of it.
    fn add_body(
        &mut self,
        object: &Object,
        kind: BodyKind,
        marks: Marks,
        layer: &Layer,
    ) -> Result<bool, String> {
        let name = object.label(&layer.name);
        let Reader { notes, budget, .. } = &mut self.reader;
        let (position, parts) = object.placed(&self.grid, layer.offset);
        let mut shapes = Vec::new();
        for (figure, own) in parts {
            budget.spend(figure.points().len() + 2)?;
            draft::check_reach(position, &figure, self.metre)?;
            let material = own.over(marks).material();
            let mended = figure.mended(self.metre, notes, &name);
            shapes.extend(mended.into_iter().map(|figure| draft::Shape { figure, material }));
        }
        draft::check_shapes(&shapes)?;
        if shapes.is_empty() {
            return Ok(false);
        }
        let mut fields = Fields::default();
        fields.pair("position", position);
        fields.number("angle", object.rotation.unwrap_or(0.0), 0.0);
        let mut body = Body { name, kind, shapes, fields };
        if kind == BodyKind::DYNAMIC {
            marks.write_dynamics(&mut body, notes);
        }
        self.bodies.push(body);
        Ok(true)
    }
}
