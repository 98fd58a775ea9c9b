//! The 255 colours that stand for all those of some pictures.

use std::cmp::Reverse;

use color_quant::NeuQuant;
use rustc_hash::FxHashMap;

use super::{Picture, channels};

/// The one index that is no colour.
pub const TRANSPARENT: u8 = u8::MAX;
/// The commonest colours are kept exactly: they are the backdrop and the fills. The rest are those of edges.
const EXACT: usize = 63;
/// About how many pixels the other colours are learnt from.
const LESSONS: usize = 100_000;

pub struct Palette {
    colors: Vec<[u8; 3]>,
    /// Of the pixels that have been asked for.
    indices: FxHashMap<u32, u8>,
}

impl Palette {
    pub fn of(pictures: impl Iterator<Item = Picture>) -> Palette {
        let mut counts = FxHashMap::<u32, usize>::default();
        for picture in pictures {
            picture.pixels.chunk_by(u32::eq).for_each(|run| *counts.entry(run[0]).or_default() += run.len());
        }
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|&(pixel, count)| (Reverse(count), pixel));
        let room = usize::from(TRANSPARENT);
        let (exact, rest) = counts.split_at(if counts.len() <= room { counts.len() } else { EXACT });
        let mut colors: Vec<_> = exact.iter().map(|&(pixel, _)| channels(pixel)).collect();
        if !rest.is_empty() {
            // By the root of its count, so that a small body's colour is not drowned by a large one's.
            let lessons = rest.iter().flat_map(|&(pixel, count)| {
                let [red, green, blue] = channels(pixel);
                std::iter::repeat_n([red, green, blue, u8::MAX], count.isqrt())
            });
            let lessons: Vec<_> = lessons.collect();
            let lessons = lessons.repeat(LESSONS.div_ceil(lessons.len()));
            let stride = (lessons.len() / LESSONS).min(30) as i32;
            let learnt = NeuQuant::new(stride, room - EXACT, lessons.as_flattened()).color_map_rgb();
            colors.extend(learnt.as_chunks::<3>().0);
        }
        colors.resize(room + 1, colors[0]);
        Palette { colors, indices: FxHashMap::default() }
    }

    /// Red, green and blue for each of the 256 indices.
    pub fn bytes(&self) -> &[u8] {
        self.colors.as_flattened()
    }

    /// The index of the nearest colour.
    pub fn index(&mut self, pixel: u32) -> u8 {
        *self.indices.entry(pixel).or_insert_with(|| {
            let wanted = channels(pixel);
            let error = |&index: &u8| {
                let color = self.colors[usize::from(index)];
                (0..3).map(|i| u32::from(color[i].abs_diff(wanted[i])).pow(2)).sum::<u32>()
            };
            (0..TRANSPARENT).min_by_key(error).expect("there are colours")
        })
    }

    pub fn color(&self, index: u8) -> [u8; 3] {
        self.colors[usize::from(index)]
    }
}
