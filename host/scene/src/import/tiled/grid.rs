//! Where a map's cells and objects are in the picture that the editor shows.

use crate::import::Read;
use crate::import::document::Node;
use crate::import::outline::{Outline, Transform};
use crate::polygon::{Point, along, cross, minus};

#[derive(Clone, Copy)]
pub struct Grid {
    /// The map's `tilewidth` and `tileheight`.
    pub tile_size: Point,
    /// The size of a cell's box, at whose bottom left corner a tile is drawn.
    pub cell: Point,
    /// From an object's coordinates to the picture's.
    pub projection: Transform,
    layout: Layout,
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Orthogonal,
    /// Parallelograms: the orthogonal grid, sheared by the projection.
    Oblique,
    /// Diamonds, along whose edges objects' coordinates run.
    Isometric,
    /// Hexagons, or diamonds if they have no `side`. Lines of cells follow each other along `axis`, and those of
    /// one `parity` are shifted by half a cell.
    Staggered {
        axis: usize,
        parity: i64,
        side: f64,
        is_hexagonal: bool,
    },
}

impl Grid {
    pub fn read(map: &Node) -> Read<Grid> {
        let size = |key| {
            let item = map.require(key)?;
            let size = item.pixels()?;
            if size > 0.0 { Ok(size) } else { Err(item.mismatch("above zero")) }
        };
        let number = |key| Read::Ok(map.pixels(key)?.unwrap_or(0.0));
        let cell @ [width, height] = [size("tilewidth")?, size("tileheight")?];
        let grid = Grid::orthogonal(cell);
        Ok(match &*map.text("orientation").to_ascii_lowercase() {
            "" | "orthogonal" => grid,
            "isometric" => Grid::isometric(cell, number("height")?),
            "oblique" => {
                // Each row is shifted by `skewx` pixels, and each column by `skewy`.
                let (x, y) = ([1.0, number("skewy")? / width], [number("skewx")? / height, 1.0]);
                if cross(x, y).abs() < 1e-9 {
                    return Err(map
                        .require("skewx")?
                        .error("flattens every cell to a line, with this `skewy`"));
                }
                Grid { projection: Transform { x, y, origin: [0.0; 2] }, layout: Layout::Oblique, ..grid }
            }
            word @ ("staggered" | "hexagonal") => {
                let is_hexagonal = word == "hexagonal";
                let axis = usize::from(!map.text("staggeraxis").eq_ignore_ascii_case("x"));
                let parity = i64::from(!map.text("staggerindex").eq_ignore_ascii_case("even"));
                let side = if is_hexagonal { number("hexsidelength")? } else { 0.0 };
                // Tiled halves in whole pixels, so a cell may be a pixel smaller than a tile.
                let even = |size: f64, side: f64| side + 2.0 * ((size - side) / 2.0).trunc();
                let cell = [0, 1].map(|i| even(cell[i], if i == axis { side } else { 0.0 }));
                Grid { cell, layout: Layout::Staggered { axis, parity, side, is_hexagonal }, ..grid }
            }
            _ => {
                let known = "orthogonal, isometric, oblique, staggered or hexagonal";
                return Err(map.require("orientation")?.mismatch(known));
            }
        })
    }

    pub fn orthogonal(cell: Point) -> Grid {
        Grid { tile_size: cell, cell, projection: Transform::NONE, layout: Layout::Orthogonal }
    }

    /// The top corner of the first diamond is at a whole pixel, with room for all `rows` to its left.
    pub fn isometric(cell: Point, rows: f64) -> Grid {
        let (across, top) = (cell[0] / cell[1] / 2.0, (rows * cell[0] / 2.0).trunc());
        let projection = Transform { x: [across, 0.5], y: [-across, 0.5], origin: [top, 0.0] };
        Grid { tile_size: cell, cell, projection, layout: Layout::Isometric }
    }

    pub fn is_orthogonal(&self) -> bool {
        self.layout == Layout::Orthogonal
    }

    pub fn is_isometric(&self) -> bool {
        self.layout == Layout::Isometric
    }

    pub fn is_hexagonal(&self) -> bool {
        matches!(self.layout, Layout::Staggered { is_hexagonal: true, .. })
    }

    /// The top left of a cell's box.
    pub fn corner(&self, place: [i64; 2]) -> Point {
        let ([width, height], [x, y]) = (self.cell, place.map(|it| it as f64));
        let mut corner = [x * width, y * height];
        match self.layout {
            Layout::Orthogonal => corner,
            Layout::Oblique => along(self.projection.apply(corner), self.row_shift(), 1.0),
            Layout::Isometric => {
                [self.projection.origin[0] + (x - y - 1.0) * width / 2.0, (x + y) * height / 2.0]
            }
            Layout::Staggered { axis, parity, side, .. } => {
                corner[axis] = place[axis] as f64 * (self.cell[axis] + side) / 2.0;
                corner[1 - axis] += if place[axis] & 1 == parity { self.cell[1 - axis] / 2.0 } else { 0.0 };
                corner
            }
        }
    }

    /// A cell's outline, from its corner.
    pub fn outline(&self) -> Outline {
        let (axis, side) = match self.layout {
            Layout::Orthogonal | Layout::Oblique => {
                let origin = self.row_shift().map(|it| -it);
                return Outline::rectangle(self.cell).moved(&Transform { origin, ..self.projection });
            }
            Layout::Isometric => (0, 0.0),
            Layout::Staggered { axis, side, .. } => (axis, side),
        };
        let (long, wide) = (self.cell[axis], self.cell[1 - axis]);
        let (near, far) = ((long - side) / 2.0, (long + side) / 2.0);
        let points =
            [[0.0, wide / 2.0], [near, 0.0], [far, 0.0], [long, wide / 2.0], [far, wide], [near, wide]];
        Outline::Polygon(points.iter().map(|point| [point[axis], point[1 - axis]]).collect())
    }

    /// How far the shear of an oblique map moves the bottom of a cell from below its top.
    fn row_shift(&self) -> Point {
        [self.projection.y[0] * self.cell[1], 0.0]
    }

    /// From the picture's coordinates to an object's.
    pub fn unprojected(&self, point: Point) -> Point {
        let Transform { x, y, origin } = self.projection;
        [cross(minus(point, origin), y), cross(x, minus(point, origin))].map(|it| it / cross(x, y))
    }
}
