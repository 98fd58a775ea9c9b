//! The tile ids of a layer, in any of their encodings. They are decoded as a stream, so that data which unpacks to
//! more than its layer holds is refused at the first cell too many.

use std::io::{self, BufRead, BufReader};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use enginebay_text::{grouped, shortened};
use flate2::bufread::{MultiGzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

use crate::import::document::{Item, Node};
use crate::import::{Read, limits};

/// A rectangle of cells: a whole layer, or a chunk of an infinite one.
pub struct Block<'d> {
    pub data: Item<'d>,
    /// Its first cell.
    start: [i64; 2],
    size: [u32; 2],
    encoding: Encoding,
}

#[derive(Clone, Copy)]
enum Encoding {
    /// CSV, or a JSON list.
    Numbers,
    /// An XML element for each cell.
    Elements,
    Base64(Compression),
}

#[derive(Clone, Copy)]
enum Compression {
    None,
    Gzip,
    Zlib,
    Zstd,
}

/// What a map says of all its layers.
pub struct MapSize<'d> {
    size: [Option<Item<'d>>; 2],
    is_infinite: bool,
}

impl<'d> MapSize<'d> {
    pub fn of(map: &Node<'d>) -> Read<MapSize<'d>> {
        Ok(MapSize {
            size: [map.get("width"), map.get("height")],
            is_infinite: map.flag("infinite")? == Some(true),
        })
    }
}

impl<'d> Block<'d> {
    pub fn all(layer: &Node<'d>, map: &MapSize<'d>) -> Read<Vec<Block<'d>>> {
        // XML keeps in the `data` element what JSON keeps in the layer.
        let element = if layer.is_xml() { layer.child("data")? } else { None };
        let holder = element.as_ref().unwrap_or(layer);
        let encoding = Encoding::of(holder)?;
        let block = |data: Item<'d>, frame: &Node<'d>| {
            let size = |key, usual| frame.get(key).or(usual).map_or_else(|| frame.require(key), Ok)?.whole();
            let start = |key| Ok(i64::from(frame.whole::<i32>(key)?.unwrap_or(0)));
            Ok(Block {
                data,
                start: [start("x")?, start("y")?],
                size: [size("width", map.size[0])?, size("height", map.size[1])?],
                encoding: if data.is_list() { Encoding::Numbers } else { encoding },
            })
        };
        let chunks = holder.all("chunk")?;
        // An empty layer of an infinite map still has its `data` element.
        if chunks.is_empty() && !(map.is_infinite && layer.is_xml()) {
            return layer.get("data").map(|data| block(data, layer)).into_iter().collect();
        }
        let chunk = |item: Item<'d>| {
            let chunk = item.open()?;
            block(if chunk.is_xml() { item } else { chunk.require("data")? }, &chunk)
        };
        chunks.into_iter().map(chunk).collect()
    }

    pub fn cells(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    /// Gives the column, the row and the id of every cell that has a tile, row by row.
    pub fn for_each(&self, mut take: impl FnMut([i64; 2], u32) -> Read) -> Read {
        let ([width, height], cells) = (self.size, self.cells());
        let wrong =
            |count: &str| self.data.error(format!("has {count} cells, but should have {width} by {height}"));
        let (mut count, mut place) = (0, self.start);
        let mut next = |id: u32| {
            if count == cells {
                return Err(wrong(&format!("more than {}", grouped(cells))));
            }
            if id != 0 {
                take(place, id)?;
            }
            (count, place[0]) = (count + 1, place[0] + 1);
            if place[0] == self.start[0] + i64::from(width) {
                place = [self.start[0], place[1] + 1];
            }
            Ok(())
        };
        match self.encoding {
            Encoding::Numbers => self.numbers(&mut next)?,
            Encoding::Base64(compression) => self.bytes(compression, &mut next)?,
            Encoding::Elements => {
                for tile in self.data.open()?.elements() {
                    next(tile.open()?.get("gid").map_or(Ok(0), |gid| id(&gid))?)?;
                }
            }
        }
        if count == cells { Ok(()) } else { Err(wrong(&grouped(count))) }
    }

    fn numbers(&self, next: &mut impl FnMut(u32) -> Read) -> Read {
        let text = self.data.text();
        let text = if self.data.is_list() { &text[1..text.len() - 1] } else { &text };
        let is_gap = |c: char| c == ',' || c.is_ascii_whitespace();
        text.split(is_gap).filter(|word| !word.is_empty()).try_for_each(|word| {
            let wrong =
                || self.data.error(format!("holds \"{}\", which is not a tile's id", shortened(word)));
            next(word.parse().ok().or_else(|| loose_id(word)).ok_or_else(wrong)?)
        })
    }

    fn bytes(&self, compression: Compression, next: &mut impl FnMut(u32) -> Read) -> Read {
        let text: Vec<u8> = self.data.text().bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
        let packed = STANDARD_PAD_INDIFFERENT.decode(text);
        let packed = &packed.map_err(|error| self.data.error(format!("is not valid base64: {error}")))?[..];
        let damaged =
            |error: io::Error| self.data.error(format!("is damaged, and cannot be unpacked: {error}"));
        let mut source = BufReader::new(match compression {
            Compression::None => Box::new(packed) as Box<dyn io::Read>,
            Compression::Gzip => Box::new(MultiGzDecoder::new(packed)),
            Compression::Zlib => Box::new(ZlibDecoder::new(packed)),
            Compression::Zstd => {
                // The decoder holds a whole window before it gives a byte. Packers that know no size ask for 8 MiB.
                let window = (4 * self.cells()).next_power_of_two().clamp(8 << 20, 4 * limits::CELLS);
                let decoder = StreamingDecoder::new_with_max_window_size(packed, window);
                Box::new(decoder.map_err(|error| damaged(io::Error::other(error)))?)
            }
        });
        loop {
            let ready = source.fill_buf().map_err(damaged)?;
            let (ids, rest) = ready.as_chunks();
            let (used, is_split) = (4 * ids.len(), !rest.is_empty());
            if ready.is_empty() {
                return Ok(());
            }
            ids.iter().try_for_each(|&id| next(u32::from_le_bytes(id)))?;
            source.consume(used);
            if is_split {
                let mut id = [0; 4];
                io::Read::read_exact(&mut source, &mut id).map_err(damaged)?;
                next(u32::from_le_bytes(id))?;
            }
        }
    }
}

impl Encoding {
    fn of(holder: &Node) -> Read<Encoding> {
        let compression = match &*holder.text("compression").to_ascii_lowercase() {
            "" | "none" => Compression::None,
            "gzip" => Compression::Gzip,
            "zlib" => Compression::Zlib,
            "zstd" => Compression::Zstd,
            _ => return Err(holder.require("compression")?.mismatch("gzip, zlib or zstd")),
        };
        match &*holder.text("encoding").to_ascii_lowercase() {
            "" if holder.is_xml() => Ok(Encoding::Elements),
            "csv" => Ok(Encoding::Numbers),
            "base64" | "" => Ok(Encoding::Base64(compression)),
            _ => Err(holder.require("encoding")?.mismatch("csv or base64")),
        }
    }
}

/// A tile's id, with its flags.
pub fn id(item: &Item) -> Read<u32> {
    loose_id(item.text().trim()).ok_or_else(|| item.mismatch("a tile's id"))
}

/// Some programs write an id with its top flag as a negative number, or with a decimal point or quotes.
fn loose_id(word: &str) -> Option<u32> {
    let number: f64 = word.trim_matches('"').parse().ok()?;
    let fits = number.fract() == 0.0 && (f64::from(i32::MIN)..=f64::from(u32::MAX)).contains(&number);
    fits.then_some(number as i64 as u32)
}
