//! Cuts a picture into equal tiles, one for each engine.

use enginebay_world::Bounds;

/// Pixels between two tiles.
const GAP: usize = 2;

/// A rectangle of a larger picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    /// The column and row of its top left pixel.
    pub corner: [usize; 2],
    pub size: [usize; 2],
}

/// `count` tiles of one size in reading order, in as many columns as shows `subject` largest.
pub fn tiles(count: usize, picture: [usize; 2], subject: Option<Bounds>) -> Vec<Tile> {
    let shape = subject.map_or([1.0; 2], |Bounds { min, max }| [max.x - min.x, max.y - min.y]);
    let size_in = |columns: usize| {
        let cuts = [columns, count.div_ceil(columns)];
        [0, 1].map(|axis| picture[axis].saturating_sub(GAP * (cuts[axis] - 1)) / cuts[axis])
    };
    let scale_in = |columns: usize| {
        let size = size_in(columns);
        (size[0] as f32 / shape[0]).min(size[1] as f32 / shape[1])
    };
    let columns = (1..=count).max_by(|&a, &b| scale_in(a).total_cmp(&scale_in(b))).unwrap_or(1);
    let tile = |index: usize| {
        let (size, place) = (size_in(columns), [index % columns, index / columns]);
        let corner = [0, 1].map(|axis| (place[axis] * (size[axis] + GAP)).min(picture[axis] - size[axis]));
        Tile { corner, size }
    };
    (0..count).map(tile).collect()
}
