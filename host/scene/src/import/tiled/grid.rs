//! Where a map's cells and objects are in the picture that the editor shows.

use crate::import::Read;
use crate::import::document::Node;
use crate::import::figure::{Figure, Transform};
use crate::outline::Point;

#[derive(Clone, Copy)]
pub struct Grid {
    /// The size of the box around a cell.
    pub cell: Point,
    layout: Layout,
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Orthogonal,
    /// Diamonds, with the top corner of the first at this x.
    Isometric {
        top: f64,
    },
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
            let part = map.require(key)?;
            let size = part.bounded(part.number()?)?;
            if size > 0.0 { Ok(size) } else { Err(part.mismatch("above zero")) }
        };
        let cell = [size("tilewidth")?, size("tileheight")?];
        let layout = match &*map.text("orientation").to_ascii_lowercase() {
            "" | "orthogonal" => Layout::Orthogonal,
            "isometric" => Layout::Isometric { top: map.number("height")?.unwrap_or(0.0) * cell[0] / 2.0 },
            word @ ("staggered" | "hexagonal") => {
                let is_hexagonal = word == "hexagonal";
                Layout::Staggered {
                    axis: usize::from(!map.text("staggeraxis").eq_ignore_ascii_case("x")),
                    parity: i64::from(!map.text("staggerindex").eq_ignore_ascii_case("even")),
                    side: map.number("hexsidelength")?.filter(|_| is_hexagonal).unwrap_or(0.0),
                    is_hexagonal,
                }
            }
            _ => {
                return Err(map
                    .require("orientation")?
                    .mismatch("orthogonal, isometric, staggered or hexagonal"));
            }
        };
        Ok(Grid { cell, layout })
    }

    pub fn orthogonal() -> Grid {
        Grid { cell: [1.0; 2], layout: Layout::Orthogonal }
    }

    /// One diamond, as a tileset has for its colliders.
    pub fn diamond(cell: Point) -> Grid {
        Grid { cell, layout: Layout::Isometric { top: cell[0] / 2.0 } }
    }

    pub fn is_orthogonal(&self) -> bool {
        self.layout == Layout::Orthogonal
    }

    pub fn is_isometric(&self) -> bool {
        matches!(self.layout, Layout::Isometric { .. })
    }

    pub fn is_hexagonal(&self) -> bool {
        matches!(self.layout, Layout::Staggered { is_hexagonal: true, .. })
    }

    /// The top left of the box around a cell.
    pub fn corner(&self, place: [i64; 2]) -> Point {
        let ([width, height], [x, y]) = (self.cell, place.map(|it| it as f64));
        let mut corner = [x * width, y * height];
        match self.layout {
            Layout::Orthogonal => {}
            Layout::Isometric { top } => corner = [top + (x - y - 1.0) * width / 2.0, (x + y) * height / 2.0],
            Layout::Staggered { axis, parity, side, .. } => {
                corner[axis] = place[axis] as f64 * (self.cell[axis] + side) / 2.0;
                corner[1 - axis] += if place[axis] & 1 == parity { self.cell[1 - axis] / 2.0 } else { 0.0 };
            }
        }
        corner
    }

    /// A cell's outline, from its corner.
    pub fn outline(&self) -> Figure {
        let (axis, side) = match self.layout {
            Layout::Orthogonal => return Figure::rectangle(self.cell),
            Layout::Isometric { .. } => (0, 0.0),
            Layout::Staggered { axis, side, .. } => (axis, side),
        };
        let (long, wide) = (self.cell[axis], self.cell[1 - axis]);
        let (near, far) = ((long - side) / 2.0, (long + side) / 2.0);
        let points =
            [[0.0, wide / 2.0], [near, 0.0], [far, 0.0], [long, wide / 2.0], [far, wide], [near, wide]];
        Figure::Polygon(points.iter().map(|point| [point[axis], point[1 - axis]]).collect())
    }

    /// The reverse of [`projection`](Self::projection).
    pub fn unprojected(&self, [x, y]: Point) -> Point {
        let Layout::Isometric { top } = self.layout else { return [x, y] };
        let across = (x - top) * self.cell[1] / self.cell[0];
        [y + across, y - across]
    }

    /// From an object's coordinates to the picture's. In an isometric map they run along the cells' edges.
    pub fn projection(&self) -> Transform {
        let Layout::Isometric { top } = self.layout else { return Transform::NONE };
        let across = self.cell[0] / self.cell[1] / 2.0;
        Transform { x: [across, 0.5], y: [-across, 0.5], origin: [top, 0.0] }
    }
}
