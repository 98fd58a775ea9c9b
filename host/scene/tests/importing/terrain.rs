//! Tile layers: their encodings, their flips, and the outlines that they merge into.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use enginebay_api::ShapeKind;
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::json;

use crate::{Imported, TILESET, import, layer, map};

pub fn packed(bytes: &[u8], compression: &str) -> String {
    let mut packed = Vec::new();
    match compression {
        "gzip" => GzEncoder::new(&mut packed, Compression::fast()).write_all(bytes).unwrap(),
        "zlib" => ZlibEncoder::new(&mut packed, Compression::fast()).write_all(bytes).unwrap(),
        "zstd" => packed = compress_to_vec(bytes, CompressionLevel::Fastest),
        _ => packed = bytes.into(),
    }
    STANDARD.encode(packed)
}

fn csv(ids: &[u32]) -> String {
    Vec::from_iter(ids.iter().map(u32::to_string)).join(",")
}

fn tiles(width: usize, ids: &[u32]) -> Imported {
    import(&map(width, ids.len() / width, &(TILESET.to_owned() + &layer("solid", &csv(ids)))))
}

#[test]
fn every_encoding_gives_the_same_scene() {
    let ids = [1, 0, 0x8000_0001, 1, 1, 1];
    let expected = import(&map(3, 2, &layer("solid", &csv(&ids)))).json;
    let bytes = ids.map(u32::to_le_bytes).concat();
    let elements = String::from_iter(ids.map(|id| format!(r#"<tile gid="{id}"/>"#)));
    let mut forms = vec![(String::new(), elements, json!({ "data": ids }))];
    for compression in ["", "gzip", "zlib", "zstd"] {
        let data = packed(&bytes, compression);
        let attributes = format!(r#"encoding="base64" compression="{compression}""#);
        forms.push((
            attributes,
            format!("\r\n {data}\r\n"),
            json!({ "data": data, "compression": compression }),
        ));
    }
    for (attributes, text, mut object) in forms {
        let chunk = format!(r#"<chunk x="-2" y="0" width="3" height="2">{text}</chunk>"#);
        for (offset, inside) in [(0, text), (32, chunk)] {
            let layer = format!(
                r#"<layer name="solid" offsetx="{offset}"><data {attributes}>{inside}</data></layer>"#
            );
            let prolog = "\u{feff}\n<?xml version=\"1.0\"?><!DOCTYPE map SYSTEM \"map.dtd\">";
            assert_eq!(import(&(prolog.to_owned() + &map(3, 2, &layer))).json, expected, "{layer}");
        }
        (object["type"], object["name"]) = (json!("tilelayer"), json!("solid"));
        let mut infinite = object.clone();
        infinite["chunks"] =
            json!([{ "x": 0, "y": -1, "width": 3, "height": 2, "data": infinite["data"].take() }]);
        infinite["offsety"] = json!(16);
        for layer in [object, infinite] {
            let level =
                json!({ "width": 3, "height": 2, "tilewidth": 16, "tileheight": 16, "layers": [layer] });
            assert_eq!(import(&level.to_string()).json, expected, "{level}");
        }
    }
}

#[test]
fn flips_apply_to_a_collider_diagonal_first() {
    // By the three flags, where the slope's right angle and its high corner go.
    let corners = [
        [[16, 16], [16, 8]],
        [[16, 16], [8, 16]],
        [[16, 0], [16, 8]],
        [[16, 0], [8, 0]],
        [[0, 16], [0, 8]],
        [[0, 16], [8, 16]],
        [[0, 0], [0, 8]],
        [[0, 0], [8, 0]],
    ];
    for (flags, corners) in (0..).zip(corners) {
        let polygon = tiles(1, &[2 | flags << 29]).json["bodies"][0]["polygon"].clone();
        assert!(
            corners.iter().all(|it| polygon.as_array().unwrap().contains(&json!(it))),
            "{flags}: {polygon}"
        );
    }
}

#[test]
fn flush_tiles_merge_past_slips_of_the_hand() {
    let tileset = r#"<tileset firstgid="1" tilewidth="16" tileheight="16">
        <tile id="0"><objectgroup><object x="0.25" y="-0.1" width="15.5" height="16"/></objectgroup></tile>
        <tile id="1"><objectgroup><object x="0" y="4"><polyline points="0,0 16,0"/></object></objectgroup></tile>
    </tileset>"#;
    let layers = layer("a", "1,1,1,0,2,2,2");
    let shapes = import(&map(7, 1, &(tileset.to_owned() + &layers))).json["bodies"][0]["shapes"].clone();
    assert_eq!(shapes, json!([{ "box": [48, 16], "offset": [24, 8] }, { "segment": [[64, 4], [112, 4]] }]));
}

#[test]
fn the_outlines_of_any_tiles_are_exactly_their_free_edges() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..150 {
        let (width, height, density) = (random.usize(1..12), random.usize(1..12), random.f32());
        let ids: Vec<u32> = (0..width * height).map(|_| (random.f32() < density).into()).collect();
        let is_solid = |x: f32, y: f32| {
            let is_inside = (0.0..width as f32).contains(&x) && (0.0..height as f32).contains(&y);
            is_inside && ids[y as usize * width + x as usize] == 1
        };
        let free_sides = |index: usize| {
            let (x, y) = ((index % width) as f32, (index / width) as f32);
            let around = [(x - 1.0, y), (x + 1.0, y), (x, y - 1.0), (x, y + 1.0)];
            around.iter().filter(|it| is_solid(x, y) && !is_solid(it.0, it.1)).count()
        };
        // A tile is a metre.
        let (imported, mut length) = (tiles(width, &ids), 0.0);
        for body in imported.scene.world.bodies() {
            for shape in body.shapes() {
                let core = shape.core();
                for edge in 0..if shape.kind == ShapeKind::SEGMENT { 1 } else { core.len() } {
                    let (from, to) = (core[edge], core[(edge + 1) % core.len()]);
                    let way = (to - from).direction().unwrap();
                    let at = body.state().position + from + way * 0.5;
                    let [left, right] =
                        [0.5, -0.5].map(|side| is_solid(at.x - way.y * side, at.y + way.x * side));
                    assert_ne!(left, right, "a seam in {}", imported.json);
                    length += (to - from).length();
                }
            }
        }
        assert_eq!(length, (0..ids.len()).map(free_sides).sum::<usize>() as f32, "{}", imported.json);
    }
}
