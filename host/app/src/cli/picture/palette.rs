//! The 255 colours that stand for all those of some pictures.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{Picture, channels};

/// The one index that is no colour.
pub const TRANSPARENT: u8 = u8::MAX;
/// Rarer colours are those of a few pixels on an edge.
const MOST_CANDIDATES: usize = 50_000;

pub struct Palette {
    colors: Vec<[u8; 3]>,
    /// Of the pixels that have been asked for.
    indices: FxHashMap<u32, u8>,
}

impl Palette {
    /// Begins with the commonest colour, and keeps adding the one whose pixels are served worst. The backdrop and
    /// the fills are thus exact, which a quantiser for photographs does not grant, and edges share the rest.
    pub fn of(pictures: impl Iterator<Item = Picture>) -> Palette {
        let mut counts = FxHashMap::<u32, usize>::default();
        for picture in pictures {
            picture.pixels.chunk_by(u32::eq).for_each(|run| *counts.entry(run[0]).or_default() += run.len());
        }
        let mut wanted: Vec<_> =
            counts.into_iter().map(|(pixel, count)| (channels(pixel), count as u64)).collect();
        wanted.sort_by_key(|&(color, count)| (Reverse(count), color));
        wanted.truncate(MOST_CANDIDATES);
        let mut errors = vec![u32::MAX; wanted.len()];
        let mut colors = Vec::new();
        for _ in 0..=TRANSPARENT {
            let harm = |&index: &usize| wanted[index].1 * u64::from(errors[index]);
            let chosen = (0..wanted.len()).max_by_key(harm).map_or([0; 3], |worst| wanted[worst].0);
            for (error, &(color, _)) in errors.iter_mut().zip(&wanted) {
                *error = difference(color, chosen).min(*error);
            }
            colors.push(chosen);
        }
        Palette { colors, indices: FxHashMap::default() }
    }

    /// Red, green and blue for each of the 256 indices.
    pub fn bytes(&self) -> &[u8] {
        self.colors.as_flattened()
    }

    /// The index of the nearest colour.
    pub fn index(&mut self, pixel: u32) -> u8 {
        *self.indices.entry(pixel).or_insert_with(|| {
            let error = |&index: &u8| difference(self.colors[usize::from(index)], channels(pixel));
            (0..TRANSPARENT).min_by_key(error).expect("there are colours")
        })
    }

    pub fn color(&self, index: u8) -> [u8; 3] {
        self.colors[usize::from(index)]
    }
}

/// The square of the distance between two colours.
fn difference(a: [u8; 3], b: [u8; 3]) -> u32 {
    (0..3).map(|channel| u32::from(a[channel].abs_diff(b[channel])).pow(2)).sum()
}
