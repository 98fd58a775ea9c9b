//! Custom properties, points, one-way tiles, and terrain of several kinds.

use enginebay_api::{Geometry, Vec2};
use enginebay_scene::import::Options;
use enginebay_world::{Body, Data};
use serde_json::{Value, json};

use crate::{Imported, TILESET, import, layer, map, property, try_files};

fn data(data: Option<&Data>) -> Value {
    data.map_or(Value::Null, |data| serde_json::from_str(data.json()).unwrap())
}

#[test]
fn properties_keep_their_types_and_are_inherited_alike_from_xml_and_json() {
    let xml = map(
        1,
        1,
        r##"<tileset firstgid="1"><tile id="0" type="Chest"><properties>
          <property name="from" value="tile"/><property name="heavy" type="bool" value="true"/></properties></tile></tileset>
        <group><properties><property name="world" type="int" value="2"/></properties>
        <objectgroup><properties><property name="from" value="layer"/></properties>
        <object name="chest" gid="1" template="a.tx"><properties>
          <property name="Id" type="int" value="9007199254740993"/><property name="odds" type="float" value="0.25"/>
          <property name="text">a &lt; "b"
é</property><property name="tint" type="color" value="#ff00ff00"/><property name="code" value="007"/>
          <property name="loot" type="class" propertytype="Loot"><properties><property name="gold" type="int" value="3"/>
            <property name="bag" type="class" propertytype="Bag"/></properties></property>
          <property name="keys" type="list"><item type="int" value="1"/><item value="two"/></property>
        </properties></object></objectgroup></group>"##,
    );
    let typed = |name, kind, value: Value| json!({ "name": name, "type": kind, "value": value });
    let own = [
        typed("Id", "int", json!(9007199254740993u64)),
        typed("odds", "float", json!(0.25)),
        typed("text", "string", json!("a < \"b\"\né")),
        typed("tint", "color", json!("#ff00ff00")),
        typed("code", "string", json!("007")),
        typed("loot", "class", json!({ "gold": 3, "bag": {} })),
        typed("keys", "list", json!([{ "type": "int", "value": 1 }, { "type": "string", "value": "two" }])),
    ];
    let tile = json!({ "id": 0, "class": "Chest", "properties": { "from": "tile", "heavy": true } });
    let objects = json!({ "type": "objectgroup", "properties": { "from": "layer" },
        "objects": [{ "name": "chest", "gid": 1, "template": "a.tx", "properties": own }] });
    let json = json!({ "type": "map", "width": 1, "height": 1, "tilewidth": 16, "tileheight": 16,
        "tilesets": [{ "firstgid": 1, "tiles": [tile] }], "layers": [{ "type": "group", "properties": { "world": 2 }, "layers": [objects] }] });
    let template = r#"<template><object><properties><property name="code" value="x"/><property name="solid" type="bool" value="true"/>
        </properties></object></template>"#;
    let expected = json!({ "world": 2, "from": "tile", "class": "Chest", "heavy": true, "solid": true, "Id": 9007199254740993u64,
        "odds": 0.25, "text": "a < \"b\"\né", "tint": "#ff00ff00", "code": "007", "loot": { "gold": 3, "bag": {} }, "keys": [1, "two"] });
    for level in [xml, json.to_string()] {
        let imported = try_files(&[("a", &level), ("a.tx", template)], &Options::default()).unwrap();
        assert_eq!(data(imported.body("chest").data()), expected);
    }
}

#[test]
fn points_and_other_marks_become_bodies_with_no_shape() {
    let objects = format!(
        r#"<objectgroup name="Spawns" offsetx="100"><object id="1" name="hero" x="8" y="4">{}<point/></object>
        <object id="2" x="1" y="2"><point/></object><object id="3" type="imp" x="0" y="0" width="8" height="8"/>
        <object id="4" x="0" y="0" width="8" height="8"/></objectgroup>"#,
        property("facing", "left")
    );
    let level = map(1, 1, &objects);
    let imported = import(&level);
    let expected = json!([
        { "name": "hero", "kind": "static", "position": [108, 4], "data": { "facing": "left" } },
        { "name": "Spawns 2", "kind": "static", "position": [101, 2] },
        { "name": "imp 3", "kind": "static", "position": [104, 4], "data": { "class": "imp" } },
    ]);
    assert_eq!(imported.json["bodies"], expected);
    let game = r#"{ "include": ["a.tmx"], "bodies": [{ "name": "hero", "circle": 1 }],
        "actions": [{ "at": 0, "move": { "body": "hero", "at": "hero point" } }] }"#;
    let imported = try_files(&[("game.json", game), ("a.tmx", &level)], &Options::default()).unwrap();
    assert!(imported.body("hero point").shapes().is_empty());
}

/// Each segment of a body in pixels, between its neighbours.
fn segments(body: &Body) -> Vec<[Option<Vec2>; 4]> {
    let each = body.shapes().iter().filter_map(|shape| match shape.geometry() {
        Geometry::Segment { a, b, previous, next } => Some([previous, Some(a), Some(b), next]),
        _ => None,
    });
    each.map(|points| points.map(|point| point.map(|it| it * 16.0))).collect()
}

/// Whether the picture has a body at the middle of a cell.
fn covers(body: &Body, [x, y]: [usize; 2]) -> bool {
    let point = Vec2::new(x as f32 + 0.5, y as f32 + 0.5);
    let crossings = |ring: &[Vec2]| {
        let sides = ring.iter().zip(ring.iter().cycle().skip(1));
        sides.filter(|(a, b)| (a.y > point.y) != (b.y > point.y) && a.x < point.x).count()
    };
    let filled: usize = body.fill().iter().flat_map(|fill| &fill.loops).map(|ring| crossings(ring)).sum();
    filled % 2 == 1 || body.shapes().iter().any(|it| it.core().len() > 2 && crossings(it.core()) % 2 == 1)
}

#[test]
fn each_edge_belongs_to_the_tile_in_front_and_goes_on_smoothly_into_the_next() {
    let spikes = r#"<tile id="3"><properties><property name="collides" value="true"/><property name="sharp" value="1"/></properties></tile>"#;
    let tileset = TILESET.replace("</tileset>", &format!("{spikes}</tileset>"));
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..150 {
        let (width, height, density) = (random.usize(1..9), random.usize(1..9), random.f32());
        let mut cells = |ids: &[u32]| {
            Vec::from_iter(
                (0..width * height)
                    .map(|_| if random.f32() < density { ids[random.usize(..ids.len())] } else { 0 }),
            )
        };
        let layers = [("Ground", cells(&[1, 1, 4])), ("Lava", cells(&[0, 1]))];
        let written = layers
            .iter()
            .map(|(name, ids)| layer(name, &Vec::from_iter(ids.iter().map(u32::to_string)).join(",")));
        let imported = import(&map(width, height, &(tileset.clone() + &String::from_iter(written))));
        let front = |point: Vec2| {
            let is_inside = (0.0..width as f32).contains(&point.x) && (0.0..height as f32).contains(&point.y);
            let index = is_inside.then(|| point.y as usize * width + point.x as usize)?;
            layers.iter().rev().find(|(_, ids)| ids[index] != 0).map(|(name, ids)| (*name, ids[index] == 4))
        };
        let bodies = Vec::from_iter(imported.scene.world.bodies());
        let all = Vec::from_iter(bodies.iter().flat_map(|body| segments(body)));
        for &[_, a, b, next] in &all {
            assert!(
                all.iter().any(|it| it[..3] == [a, b, next]),
                "nothing follows {b:?} in {}",
                imported.json
            );
        }
        for body in &bodies {
            for (place, shape) in body.shapes().iter().enumerate() {
                let (from, to) = (shape.core()[0], shape.core()[1]);
                let way = (to - from).direction().unwrap();
                let is_sharp = !data(body.shape_data(place).or(body.data()))["sharp"].is_null();
                for step in 0..(to - from).length().round() as usize {
                    let beside =
                        [0.5, -0.5].map(|side| front(from + way * (step as f32 + 0.5) + way.perp() * side));
                    let own = Some((body.name().unwrap(), is_sharp));
                    assert!(beside.contains(&None) && beside.contains(&own), "{from:?} in {}", imported.json);
                }
            }
        }
        for cell @ [x, y] in (0..width * height).map(|index| [index % width, index / width]) {
            let drawn = bodies.iter().rev().find(|body| covers(body, cell)).and_then(|body| body.name());
            assert_eq!(
                drawn,
                front(Vec2::new(x as f32, y as f32)).map(|it| it.0),
                "{cell:?} in {}",
                imported.json
            );
        }
    }
}

fn with_tile(tile: &str, width: usize, ids: &str) -> Imported {
    let tileset = TILESET.replace("</tileset>", &format!(r#"<tile id="3" {tile}</tile></tileset>"#));
    import(&map(width, ids.split(',').count() / width, &(tileset + &layer("Main", ids))))
}

#[test]
fn one_way_tiles_are_known_by_the_words_that_games_use() {
    let tile = |properties: &[(&str, &str)]| {
        let each =
            properties.iter().map(|(name, value)| format!(r#"<property name="{name}" value="{value}"/>"#));
        format!("><properties>{}</properties>", String::from_iter(each))
    };
    let names = [
        "one_way",
        "oneway",
        "one-way",
        "oneWay",
        "isOneWay",
        "one_way_collision",
        "OneWayPlatform",
        "jumpThru",
        "semi_solid",
        "collideUp",
        "ge_collide_up",
    ];
    let mut forms = Vec::from_iter(names.map(|name| (tile(&[(name, "true")]), Some([0.0, -1.0]))));
    forms.extend([
        (r#"type="one-way">"#.into(), Some([0.0, -1.0])),
        (tile(&[("collision", "OneWay")]), Some([0.0, -1.0])),
        (tile(&[("collides", "false"), ("oneWay", "true")]), Some([0.0, -1.0])),
        (tile(&[("collides", "true"), ("collideDown", "false")]), Some([0.0, -1.0])),
        (tile(&[("oneway", "left")]), Some([-1.0, 0.0])),
        (tile(&[("collideRight", "true"), ("collideUp", "false")]), Some([1.0, 0.0])),
        (tile(&[("collides", "true"), ("oneway", "false")]), None),
        (tile(&[("collideUp", "true"), ("collideDown", "true")]), None),
        (r#"type="stone way" "#.to_owned() + &tile(&[("solid", "true")]), None),
    ]);
    for (tile, side) in forms {
        let imported = with_tile(&tile, 1, "4");
        assert_eq!(imported.body("Main").surface_effects(0).one_way.map(|it| [it.x, it.y]), side, "{tile}");
    }
    let ledge = format!(
        r#"<objectgroup><object name="ledge" width="32" height="4">{}</object></objectgroup>"#,
        property("oneWay", "true")
    );
    assert_eq!(import(&map(1, 1, &ledge)).json["bodies"][0]["one_way"], true);
}

#[test]
fn each_row_of_one_way_tiles_holds_on_its_top_and_meets_the_ground_without_a_corner() {
    let imported = with_tile(&format!(">{}", property("oneway", "true")), 3, "1,4,4,0,0,4");
    let at = |x: f32, y: f32| Some(Vec2::new(x, y));
    let mut tops = segments(imported.body("Main"));
    tops.sort_by(|a, b| a[1].unwrap().y.total_cmp(&b[1].unwrap().y));
    assert_eq!(
        tops,
        [[at(-16.0, 0.0), at(16.0, 0.0), at(48.0, 0.0), None], [None, at(32.0, 16.0), at(48.0, 16.0), None]]
    );
    assert!(covers(imported.body("Main"), [2, 1]) && !covers(imported.body("Main"), [1, 1]));
    // They do not keep the ground from being guessed.
    let level = map(2, 1, &(layer("Ground", "3,0") + &layer("One-way ledges", "0,3")));
    assert_eq!(import(&level).names(), ["Ground", "One-way ledges"]);
}

#[test]
fn rubes_custom_properties_arrive_on_bodies_and_shapes() {
    let properties = json!([
        { "name": "Lives", "int": 3 }, { "name": "speed", "float": "3FC00000" }, { "name": "note", "string": "é" },
        { "name": "wind", "vec2": { "x": "40000000", "y": -1 } }, { "name": "calm", "vec2": 0 },
        { "name": "boss", "bool": true }, { "name": "tint", "color": [255, 0, 0, 255] } ]);
    let fixture = json!({ "circle": { "center": 0, "radius": 1 }, "customProperties": [{ "name": "foot", "bool": true }] });
    let imported = import(&json!({ "gravity": 0, "body": [{ "name": "hero", "customProperties": properties, "fixture": [fixture] }] }).to_string());
    let expected = r#"{ "Lives": 3, "speed": 1.5, "note": "é", "wind": { "x": 2, "y": -1 }, "calm": { "x": 0, "y": 0 }, "boss": true, "tint": [255, 0, 0, 255] }"#;
    let hero = imported.body("hero");
    assert_eq!((hero.data().unwrap().json(), data(hero.shape_data(0))), (expected, json!({ "foot": true })));
    assert_eq!(imported.scene.warnings, [""; 0]);
}

#[test]
fn the_projects_classes_supply_their_defaults() {
    let member = |name, value: Value| json!({ "name": name, "value": value });
    let of_class = |name, class| json!({ "name": name, "type": "class", "propertyType": class, "value": {} });
    let project = |folder| {
        let types = [
            json!({ "name": "Ledge", "members": [member("oneWay", json!(true)), member("hp", json!(5)), of_class("loot", "Loot")] }),
            json!({ "name": "Loot", "members": [member("gold", json!(1)), member("gems", json!(2)), of_class("more", "Loot")] }),
        ];
        json!({ "folders": [folder], "propertyTypes": types }).to_string()
    };
    let loot = r#"<properties><property name="loot" type="class" propertytype="Loot">
        <properties><property name="gems" type="int" value="9"/></properties></property></properties>"#;
    let level = map(
        1,
        1,
        &format!(
            r#"<objectgroup><object name="a" type="Ledge" width="8" height="8">{loot}</object></objectgroup>"#
        ),
    );
    let in_project = |text: &str| {
        try_files(&[("maps/a.tmx", &level), ("game.tiled-project", text)], &Options::default()).unwrap()
    };
    let body = &in_project(&project(".")).json["bodies"][0];
    let expected =
        json!({ "class": "Ledge", "oneWay": true, "hp": 5, "loot": { "gold": 1, "gems": 9, "more": {} } });
    assert_eq!((&body["data"], &body["one_way"]), (&expected, &json!(true)));
    assert_eq!(
        in_project(&project("other")).json["bodies"][0]["data"],
        json!({ "class": "Ledge", "loot": { "gems": 9 } })
    );
    in_project("{ broken").assert_warns(&["cannot be read", "game.tiled-project:1"]);
}
