//! Damaged files are refused or become valid scenes, and never cause a panic.
//! `FUZZ_ROUNDS` and `FUZZ_SEED` make a longer or another run.

use std::env;

use enginebay_scene::import::Options;
use fastrand::Rng;
use serde_json::json;

use crate::terrain::packed;
use crate::{TILESET, layer, map, property, try_files};

const NUMBERS: &str = "0 1 2 3 -1 0.5 15.9 16 90 1e-3 1e-7 1e-30 1e-46 4e6 9999999 -9999999 1e30 3e38 1e308 \
                       2147483650 3758096386 4294967295";
const WORDS: &str = "isometric hexagonal staggered polygon polyline ellipse capsule dynamic kinematic sensor mass \
                     density width height gid rotation revolute prismatic wheel weld distance rope chain loop true \
                     false null tilewidth offsetx zstd gzip template source";

fn seeds() -> [String; 4] {
    let points = json!({ "vertices": { "x": [0, 4, 4, 2, 0], "y": [0, 0, 3, 1, 3] } });
    let joint = |kind: &str| {
        json!({ "type": kind, "bodyA": 0, "bodyB": 1, "anchorA": { "x": 1, "y": 2 }, "refAngle": 1, "length": 2,
            "localAxisA": { "x": 1, "y": 0 }, "enableLimit": true, "lowerLimit": 0, "upperLimit": 1, "maxLength": 3,
            "enableMotor": true, "motorSpeed": 1, "maxMotorTorque": 5, "frequency": 2, "dampingRatio": 1 })
    };
    let rube = json!({ "stepsPerSecond": 60, "gravity": { "x": 0, "y": -10 },
        "joint": (["revolute", "prismatic", "distance"].map(joint)),
        "body": [
            { "type": 2, "angle": 1, "angularVelocity": 1, "fixture": [{ "density": 1, "polygon": points }] },
            { "type": 2, "massData-mass": 2, "massData-I": 9, "massData-center": { "x": 1, "y": 0 },
              "fixture": [{ "density": 1, "circle": { "radius": 1, "center": 0 } }, { "chain": points }] }] });
    let objects = format!(
        r#"<objectgroup offsetx="1">{}<object x="1" y="2" width="8" height="6" rotation="30">{}<ellipse/></object>
        <object gid="2" x="3" y="4" width="20" height="10"/>
        <object x="0" y="0"><polygon points="0,0 9,0 9,9 4,2 0,9"/></object></objectgroup>"#,
        property("bodyType", "dynamic"),
        property("density", "2"),
    );
    let xml = map(3, 2, &(TILESET.to_owned() + &layer("solid", "1,2,0,1,1,2147483650") + &objects));
    let data = packed(&[1, 0, 0, 0].repeat(4), "zstd");
    let json = json!({ "orientation": "hexagonal", "hexsidelength": 8, "width": 2, "height": 2, "tilewidth": 16,
        "tileheight": 16, "properties": { "ppm": 16 },
        "tilesets": [{ "firstgid": 1, "tilewidth": 16, "tileheight": 32, "tileoffset": { "x": 1, "y": 1 },
            "tiles": { "1": { "objectgroup": { "objects": [{ "width": 9, "height": 4, "capsule": true }] } } } }],
        "layers": [{ "type": "tilelayer", "name": "sensor", "data": data, "compression": "zstd" },
            { "type": "tilelayer", "chunks": [{ "x": 0, "y": 0, "width": 2, "height": 1, "data": [2, 1] }] }] });
    [rube.to_string(), xml.replace("<map", "<map orientation=\"isometric\""), xml, json.to_string()]
}

/// Changes a few of the text's words and numbers, and now and then its structure.
fn damaged(text: &str, random: &mut Rng) -> String {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b".-".contains(byte);
    let tokens = text.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b));
    let mut tokens: Vec<_> = tokens.map(|token| str::from_utf8(token).unwrap()).collect();
    let numbers: Vec<_> = (0..tokens.len()).filter(|&at| tokens[at].parse::<f64>().is_ok()).collect();
    let pick = |list: &'static str, random: &mut Rng| random.choice(Vec::from_iter(list.split(' '))).unwrap();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..tokens.len());
        match random.u8(..12) {
            0 => tokens[at] = "",
            1 => tokens[at] = tokens[random.usize(..tokens.len())],
            2 | 3 if is_word(tokens[at].as_bytes().first().unwrap_or(&0)) => tokens[at] = pick(WORDS, random),
            _ => tokens[numbers[random.usize(..numbers.len())]] = pick(NUMBERS, random),
        }
    }
    tokens.concat()
}

#[test]
fn a_damaged_file_is_refused_or_becomes_a_valid_scene() {
    let setting = |name, usual| env::var(name).map_or(usual, |it| it.parse::<u64>().unwrap());
    let (rounds, mut random) = (setting("FUZZ_ROUNDS", 1000), Rng::with_seed(setting("FUZZ_SEED", 3)));
    for seed in seeds() {
        try_files(&[("level", &seed)], &Options::default()).unwrap();
        let mut accepted = 0;
        for _ in 0..rounds {
            let text = damaged(&seed, &mut random);
            let outcome =
                std::panic::catch_unwind(|| try_files(&[("level", &text)], &Options::default()).is_ok());
            accepted += u64::from(outcome.unwrap_or_else(|_| panic!("{text}")));
        }
        assert!((rounds / 20..rounds).contains(&accepted), "{accepted} of {rounds} from {seed}");
    }
}
