//! Paints egui's triangles into a picture. egui smooths edges itself, with thin transparent triangles, and puts
//! glyphs on whole pixels, so it is enough to sample each pixel once, at its centre.

use std::collections::HashMap;
use std::ops::Range;

use egui::epaint::{ClippedPrimitive, Primitive, Vertex};
use egui::{Color32, ColorImage, ImageData, Pos2, TextureId, TexturesDelta};

use super::{Damage, Picture};

/// The painter, which keeps egui's textures between frames.
#[derive(Default)]
pub struct Triangles {
    textures: HashMap<TextureId, ColorImage>,
}

impl Triangles {
    pub fn update_textures(&mut self, mut delta: TexturesDelta) {
        for (id, changes) in delta.set.drain() {
            for change in changes {
                let ImageData::Color(image) = &change.image;
                match (change.pos, self.textures.get_mut(&id)) {
                    (Some([left, top]), Some(texture)) => {
                        let stride = texture.width();
                        for (y, row) in image.pixels().chunks(image.width().max(1)).enumerate() {
                            texture.pixels_mut()[(top + y) * stride + left..][..row.len()]
                                .copy_from_slice(row);
                        }
                    }
                    _ => drop(self.textures.insert(id, ColorImage::clone(image))),
                }
            }
        }
        delta.free.drain().for_each(|id| drop(self.textures.remove(&id)));
    }

    /// Paints only where there is damage. `scale` is the pixels in one of egui's points.
    pub fn paint(
        &self,
        primitives: Vec<ClippedPrimitive>,
        scale: f32,
        damage: &Damage,
        picture: &mut Picture,
    ) {
        let [width, height] = picture.size;
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let Primitive::Mesh(mut mesh) = primitive else { continue };
            mesh.vertices.iter_mut().for_each(|vertex| vertex.pos *= scale);
            let clip_rect = clip_rect * scale;
            let Some(texture) = self.textures.get(&mesh.texture_id) else { continue };
            let columns = centres(clip_rect.left(), clip_rect.right(), &(0..width));
            let rows = centres(clip_rect.top(), clip_rect.bottom(), &(0..height));
            for indices in mesh.indices.as_chunks::<3>().0 {
                paint_triangle(
                    indices.map(|i| &mesh.vertices[i as usize]),
                    texture,
                    &columns,
                    &rows,
                    damage,
                    picture,
                );
            }
        }
    }
}

/// The pixels, of those `within`, whose centres lie from `low` up to but not at `high`. Two triangles that share
/// an edge thus never share a pixel.
#[inline]
fn centres(low: f32, high: f32, within: &Range<usize>) -> Range<usize> {
    let first_from = |at: f32| {
        let below = (at - 0.5) as u32;
        (below as usize + usize::from((below as f32) < at - 0.5)).min(within.end).max(within.start)
    };
    first_from(low)..first_from(high).max(first_from(low))
}

fn paint_triangle(
    mut corners: [&Vertex; 3],
    texture: &ColorImage,
    columns: &Range<usize>,
    rows: &Range<usize>,
    damage: &Damage,
    picture: &mut Picture,
) {
    corners.sort_unstable_by(|a, b| a.pos.y.total_cmp(&b.pos.y));
    let [top, middle, bottom] = corners;
    let rows = centres(top.pos.y, bottom.pos.y, rows);
    if rows.is_empty() {
        return;
    }
    let ([width, height], texels) = (texture.resolution(), texture.pixels());
    let texel = |[u, v]: [f32; 2]| {
        texels[(v as u32 as usize).min(height - 1) * width + (u as u32 as usize).min(width - 1)]
    };
    let places = corners.map(|corner| [corner.uv.x * width as f32, corner.uv.y * height as f32]);
    let one_color = top.color == middle.color && top.color == bottom.color;
    let one_texel = top.uv == middle.uv && top.uv == bottom.uv;
    let positions = corners.map(|corner| corner.pos);
    let mut spans = Spans { corners: positions, columns, rows, damage, picture };

    if one_color && one_texel {
        let color = tinted(texel(places[0]), top.color);
        let [red, green, blue, alpha] = color.to_array();
        spans.each(|_, span| match alpha {
            255 => span.fill(u32::from_be_bytes([0, red, green, blue])),
            _ => span.iter_mut().for_each(|pixel| blend(pixel, color)),
        });
    } else if one_color {
        Plane::new(positions, places).shade(spans, |place| tinted(texel(place), top.color));
    } else if one_texel {
        let texel = texel(places[0]);
        let values =
            corners.map(|corner| tinted(texel, corner.color).to_array().map(|part| f32::from(part) + 0.5));
        Plane::new(positions, values).shade(spans, |parts| {
            let [red, green, blue, alpha] = parts.map(|part| part as u8);
            Color32::from_rgba_premultiplied(red, green, blue, alpha)
        });
    } else {
        let values = [0, 1, 2].map(|i| {
            let [red, green, blue, alpha] = corners[i].color.to_array().map(|part| f32::from(part) + 0.5);
            [places[i][0], places[i][1], red, green, blue, alpha]
        });
        Plane::new(positions, values).shade(spans, |[u, v, red, green, blue, alpha]| {
            let color = Color32::from_rgba_premultiplied(red as u8, green as u8, blue as u8, alpha as u8);
            tinted(texel([u, v]), color)
        });
    }
}

/// The rows of pixels that a triangle covers.
struct Spans<'a> {
    /// From top to bottom.
    corners: [Pos2; 3],
    columns: &'a Range<usize>,
    rows: Range<usize>,
    damage: &'a Damage,
    picture: &'a mut Picture,
}

impl Spans<'_> {
    /// Visits each damaged stretch of each row, with the centre of its first pixel.
    #[inline]
    fn each(&mut self, mut visit: impl FnMut(Pos2, &mut [u32])) {
        let [top, middle, bottom] = self.corners;
        let edge = |from: Pos2, to: Pos2| {
            let slope = (to.x - from.x) / (to.y - from.y);
            move |y: f32| from.x + slope * (y - from.y)
        };
        let (long, upper, lower) = (edge(top, bottom), edge(top, middle), edge(middle, bottom));
        for row in self.rows.clone() {
            let y = row as f32 + 0.5;
            let (a, b) = (long(y), if y < middle.y { upper(y) } else { lower(y) });
            let span = if a < b { centres(a, b, self.columns) } else { centres(b, a, self.columns) };
            for stretch in self.damage.stretches(row) {
                let part = span.start.max(stretch.start)..span.end.min(stretch.end);
                if !part.is_empty() {
                    let first = Pos2::new(part.start as f32 + 0.5, y);
                    visit(first, &mut self.picture.pixels[row * self.picture.size[0]..][part]);
                }
            }
        }
    }
}

/// Numbers that vary linearly across a triangle.
struct Plane<const N: usize> {
    origin: Pos2,
    /// Each number's value at the origin, and its change for a pixel along x and along y.
    parts: [[f32; 3]; N],
}

impl<const N: usize> Plane<N> {
    #[inline]
    fn new([origin, b, c]: [Pos2; 3], values: [[f32; N]; 3]) -> Self {
        let (b, c) = (b - origin, c - origin);
        let scale = (b.x * c.y - b.y * c.x).recip();
        let parts = std::array::from_fn(|i| {
            let (to_b, to_c) = (values[1][i] - values[0][i], values[2][i] - values[0][i]);
            [values[0][i], (to_b * c.y - to_c * b.y) * scale, (to_c * b.x - to_b * c.x) * scale]
        });
        Plane { origin, parts }
    }

    #[inline]
    fn shade(&self, mut spans: Spans, color: impl Fn([f32; N]) -> Color32) {
        spans.each(|first, span| {
            let way = first - self.origin;
            let mut values =
                self.parts.map(|[value, along_x, along_y]| value + along_x * way.x + along_y * way.y);
            for pixel in span {
                blend(pixel, color(values));
                values = std::array::from_fn(|i| values[i] + self.parts[i][1]);
            }
        });
    }
}

#[inline]
fn tinted(texel: Color32, color: Color32) -> Color32 {
    let part = |i: usize| ((u32::from(texel[i]) * u32::from(color[i]) + 255) >> 8) as u8;
    Color32::from_rgba_premultiplied(part(0), part(1), part(2), part(3))
}

/// Lays a premultiplied colour over a pixel.
#[inline]
fn blend(pixel: &mut u32, color: Color32) {
    let kept = 256 - u32::from(color.a());
    let part =
        |shift: u32, new: u8| ((((*pixel >> shift & 0xff) * kept) >> 8) + u32::from(new)).min(255) << shift;
    *pixel = part(16, color.r()) | part(8, color.g()) | part(0, color.b());
}

#[cfg(test)]
mod tests {
    use egui::epaint::ImageDelta;
    use egui::{Mesh, Rect, pos2};

    use super::*;

    fn painted(mesh: Mesh, clip_rect: Rect, texture: ColorImage) -> Vec<u32> {
        let (mut triangles, mut picture) = (Triangles::default(), Picture::default());
        let mut delta = TexturesDelta::default();
        delta.push(mesh.texture_id, ImageDelta::full(texture, Default::default()));
        triangles.update_textures(delta);
        picture.resize([4, 4]);
        triangles.paint(
            vec![ClippedPrimitive { clip_rect, primitive: Primitive::Mesh(mesh) }],
            1.0,
            &Damage::all([4, 4]),
            &mut picture,
        );
        picture.pixels
    }

    #[test]
    fn a_translucent_square_has_no_seam_and_keeps_to_its_clip() {
        let mut mesh = Mesh::default();
        let square = Rect::from_min_max(pos2(-9.0, -9.0), pos2(9.0, 9.0));
        mesh.add_colored_rect(square, Color32::from_rgba_premultiplied(0, 0, 100, 100));
        let clip = Rect::from_min_max(pos2(-5.0, -5.0), pos2(50.0, 3.0));
        let pixels = painted(mesh, clip, ColorImage::filled([1, 1], Color32::WHITE));
        assert_eq!(pixels, [[100; 4], [100; 4], [100; 4], [0; 4]].concat());
    }

    #[test]
    fn a_glyph_lands_texel_for_pixel() {
        let mut mesh = Mesh::default();
        let (place, whole) = ([pos2(1.0, 1.0), pos2(3.0, 3.0)], [pos2(0.0, 0.0), pos2(1.0, 1.0)]);
        mesh.add_rect_with_uv(place.into(), whole.into(), Color32::BLUE);
        let pixels = painted(mesh, Rect::EVERYTHING, ColorImage::from_gray([2, 2], &[10, 20, 30, 40]));
        assert_eq!(pixels, [[0; 4], [0, 10, 20, 0], [0, 30, 40, 0], [0; 4]].concat());
    }
}
