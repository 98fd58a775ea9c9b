//! Tiled's objects, its other files, and what counts as solid.

use enginebay_api::BodyKind;
use enginebay_scene::import::Options;
use serde_json::json;

use crate::{Imported, TILESET, import, layer, map, property, refusal, try_files};

fn objects(inside: &str) -> Imported {
    import(&map(4, 4, &format!("{TILESET}<objectgroup name=\"things\">{inside}</objectgroup>")))
}

#[test]
fn objects_turn_about_their_own_points() {
    let imported = objects(
        r#"<object name="box" x="10" y="20" width="30" height="10" rotation="90"/>
        <object name="disc" x="10" y="20" width="8" height="8" rotation="180"><ellipse/></object>
        <object name="oval" x="0" y="0" width="8" height="4"><ellipse/></object>
        <object name="pill" x="0" y="0" width="4" height="10"><capsule/></object>
        <object name="dart" x="5" y="5" rotation="-90"><polygon points="0,0 10,4 0,8 3,4"/></object>
        <object name="line" x="5" y="5"><polyline points="0,0 10,0 10,-3"/></object>
        <object name="tile" gid="1" x="10" y="20" width="32" height="8" rotation="90"/>
        <object name="flipped" gid="1073741826" x="0" y="32" width="32" height="32"/>
        <object name="pin" x="1" y="1"><point/></object>"#,
    );
    imported.assert_spans("box", [0.0, 20.0, 10.0, 50.0]);
    imported.assert_spans("disc", [2.0, 12.0, 10.0, 20.0]);
    imported.assert_spans("oval", [0.0, 0.0, 8.0, 4.0]);
    imported.assert_spans("pill", [0.0, 0.0, 4.0, 10.0]);
    imported.assert_spans("dart", [5.0, -5.0, 13.0, 5.0]);
    imported.assert_spans("line", [5.0, 2.0, 15.0, 5.0]);
    imported.assert_spans("tile", [10.0, 20.0, 18.0, 52.0]);
    imported.assert_spans("flipped", [0.0, 0.0, 32.0, 16.0]);
    assert!(imported.body("pin").shapes().is_empty());
    imported.assert_warns(&["ellipses", "polygons: \"oval\""]);
    assert_eq!(imported.json["units"], json!({ "pixels_per_metre": 16, "y": "down" }));
}

#[test]
fn what_tiled_allows_is_mended() {
    let imported = objects(&format!(
        r#"<object name="bow"><polygon points="0,0 10,10 10,0 0,10"/></object>
        <object name="flat"><polygon points="0,0 5,0 10,0"/></object>
        <object name="wire"><polyline points="0,0 5,0"/>{}</object>
        <object name="wire" width="4" height="4">{}</object>"#,
        property("body_type", "DynamicBody"),
        property("friction", "high"),
    ));
    assert_eq!(imported.names(), ["bow", "flat", "wire", "wire-2"]);
    assert_eq!((imported.body("bow").shapes().len(), imported.body("wire").properties().mass), (2, 1.0));
    for words in [["cross", "bow"], ["no area", "flat"], ["no mass", "wire"], ["cannot be used", "friction"]]
    {
        imported.assert_warns(&words);
    }
}

#[test]
fn templates_tilesets_and_groups_supply_what_an_object_leaves_out() {
    let level = json!({ "type": "map", "width": 1, "height": 1, "tilewidth": 16, "tileheight": 16,
        "tilesets": [{ "firstgid": 1, "source": "absent.tsx" }],
        "layers": [{ "type": "group", "offsetx": 100, "properties": [{ "name": "friction", "value": 0.25 }],
            "layers": [{ "type": "objectgroup", "offsety": 10, "objects": [
                { "template": "Parts\\Crate.tx", "x": 0, "y": 0 },
                { "template": "parts/crate.tx", "name": "wide", "x": 0, "y": 0, "width": 80, "height": 20,
                  "properties": { "bodyType": "kinematic" } }] }] }] });
    let template = format!(
        r#"<template><tileset firstgid="5" source="../art é.tsj"/><object name="crate" gid="7">{}</object></template>"#,
        property("bodyType", "dynamic")
    );
    let tileset = json!({ "type": "tileset", "objectalignment": "center", "tileoffset": { "x": 2, "y": 0 },
        "tiles": [{ "id": 2, "image": "absent.png", "imagewidth": 40, "imageheight": 20 }] });
    let files =
        [("a.tmj", &*level.to_string()), ("parts/crate.tx", &template), ("art é.tsj", &tileset.to_string())];
    let imported = try_files(&files, &Options::default()).unwrap();
    imported.assert_spans("crate", [82.0, 0.0, 122.0, 20.0]);
    imported.assert_spans("wide", [64.0, 0.0, 144.0, 20.0]);
    let kinds = ["crate", "wide"].map(|name| imported.body(name).properties().kind);
    assert_eq!(kinds, [BodyKind::DYNAMIC, BodyKind::KINEMATIC]);
    assert_eq!(imported.body("crate").shapes()[0].surface.friction, 0.25);
    imported.assert_warns(&["unused tilesets", "absent.tsx"]);
}

#[test]
fn files_that_name_each_other_end() {
    let level = map(1, 1, &format!(r#"<tileset firstgid="1" source="a.tsx"/>{}"#, layer("tiles", "1")));
    let tileset = r#"<tileset tilewidth="16" tileheight="16">
        <tile id="0"><objectgroup><object template="a.tx"/></objectgroup></tile></tileset>"#;
    let template = r#"<template><tileset firstgid="1" source="a.tsx"/>
        <object template="a.tx" gid="1" width="3" height="3"/></template>"#;
    let imported =
        try_files(&[("a.tmx", &level), ("a.tsx", tileset), ("a.tx", template)], &Options::default());
    imported.unwrap().assert_spans("tiles", [0.0, 0.0, 3.0, 3.0]);
}

#[test]
fn marks_and_names_decide_what_is_solid_and_options_override_them() {
    let boxes = |layer: &str, name: &str, inside: &str| {
        format!(
            r#"<objectgroup {layer}><object name="{name}" width="4" height="4">{inside}</object></objectgroup>"#
        )
    };
    let layers = [
        TILESET.into(),
        layer("BackGround", "1,0,0"),
        layer("Main", "0,1,3"),
        boxes("", "plain", ""),
        boxes("", "ghost", &property("solid", "false")),
        boxes(r#"name="Enemy spawns""#, "imp", &property("hostile", "true")),
        boxes(r#"visible="0""#, "hidden", ""),
        boxes(r#"name="collision" visible="0""#, "fence", ""),
        boxes(r#"name="Triggers""#, "goal", ""),
        boxes("", "ball", &property("bodyType", "dynamic")),
    ];
    let level = map(3, 1, &layers.concat());
    let imported = import(&level);
    assert_eq!(imported.names(), ["Main", "plain", "fence", "goal", "ball"]);
    imported.assert_spans("Main", [16.0, 0.0, 32.0, 16.0]);
    assert!(imported.body("goal").shapes()[0].sensor.is_on());
    imported.assert_warns(&["tiles that are not solid (2)", "Main", "BackGround"]);
    imported.assert_warns(&["objects that are not solid became points (3)", "Enemy spawns"]);

    let mut options = Options::default();
    (options.solid, options.dynamic) = (vec!["main".into(), "hostile".into()], vec!["ghost".into()]);
    let imported = try_files(&[("a", &level)], &options).unwrap();
    assert_eq!(imported.names(), ["Main", "ghost", "imp", "ball"]);
    imported.assert_spans("Main", [16.0, 0.0, 48.0, 16.0]);
    assert_eq!(imported.body("ghost").properties().kind, BodyKind::DYNAMIC);
    options.ignore = vec!["ball".into(), "Main".into()];
    assert_eq!(try_files(&[("a", &level)], &options).unwrap().names(), ["ghost", "imp"]);
    options.ignore = vec!["Trigers".into()];
    let error = try_files(&[("a", &level)], &options).err().unwrap();
    assert!(error.problem.ends_with("\"Trigers\"; did you mean \"Triggers\"?"), "{error}");
}

#[test]
fn in_a_map_with_no_marks_the_likeliest_layers_are_guessed() {
    for (layers, expected) in [
        (&[("Ground", "3,3"), ("Walls", "3,0"), ("Props", "0,3")][..], "Walls"),
        (&[("Layer 1", "3,3"), ("Layer 2", "3,0"), ("Decor", "0,3")], "Layer 2"),
        (&[("Layer 1", "3,3"), ("Sky", "3,0")], "Layer 1"),
    ] {
        let imported =
            import(&map(2, 1, &String::from_iter(layers.iter().map(|(name, ids)| layer(name, ids)))));
        assert_eq!(imported.names(), [expected]);
        imported.assert_warns(&["--solid", expected]);
    }
    import(&map(1, 1, &layer("Sky", "3"))).assert_warns(&["nothing in it is solid"]);
}

#[test]
fn slanted_maps_are_placed_as_the_editor_shows_them() {
    let slanted = |attributes: &str, inside: &str| {
        import(&format!(
            r#"<map {attributes} width="2" height="2" tilewidth="32" tileheight="16">{inside}</map>"#
        ))
    };
    let square = r#"<objectgroup><object name="same" x="16" y="0" width="16" height="16"/></objectgroup>"#;
    let isometric = slanted(r#"orientation="isometric""#, &(layer("solid", "0,1,0,0") + square));
    isometric.assert_spans("solid", [32.0, 8.0, 64.0, 24.0]);
    isometric.assert_spans("same", [32.0, 8.0, 64.0, 24.0]);
    assert_eq!(isometric.json["gravity"], json!([0, 0]));
    let last = layer("solid", "0,0,0,1");
    slanted(r#"orientation="staggered""#, &last).assert_spans("solid", [48.0, 8.0, 80.0, 24.0]);
    let hexagonal = r#"orientation="hexagonal" hexsidelength="12" staggeraxis="x" staggerindex="even""#;
    slanted(hexagonal, &last).assert_spans("solid", [22.0, 16.0, 54.0, 32.0]);
}

#[test]
fn an_oblique_map_shears_its_cells_and_objects_but_not_the_pictures_of_tiles() {
    let oblique = |skew: &str, inside: &str| {
        format!(
            r#"<map orientation="oblique" {skew} width="2" height="2" tilewidth="32" tileheight="16">{TILESET}{inside}</map>"#
        )
    };
    let same = r#"<objectgroup><object name="same" x="32" y="16" width="32" height="16"/>
        <object name="picture" gid="1" x="32" y="32"/></objectgroup>"#;
    // The span of the last cell, and the bottom left corner of it, at which a picture stands.
    for (skew, cell, [x, y]) in [
        ("", [32.0, 16.0, 64.0, 32.0], [32.0, 32.0]),
        (r#"skewx="8""#, [40.0, 16.0, 80.0, 32.0], [48.0, 32.0]),
        (r#"skewy="-4""#, [32.0, 8.0, 64.0, 28.0], [32.0, 28.0]),
        (r#"skewx="-8" skewy="4""#, [16.0, 20.0, 56.0, 40.0], [16.0, 36.0]),
    ] {
        let imported = import(&oblique(skew, &(layer("cell", "0,0,0,1") + same)));
        imported.assert_spans("cell", cell);
        imported.assert_spans("same", cell);
        imported.assert_spans("picture", [x, y - 16.0, x + 16.0, y]);
        let slope = oblique(skew, &layer("slope", "0,0,0,2"));
        import(&slope).assert_spans("slope", [x, y - 8.0, x + 16.0, y]);
        let mut options = Options::default();
        options.dynamic = vec!["slope".into()];
        let moving = try_files(&[("a", &slope)], &options).unwrap();
        let at = |axis| moving.json["bodies"][0]["position"][axis].as_f64().unwrap() as f32;
        assert_eq!([at(0), at(1)], [x + 8.0, y - 8.0]);
        assert_eq!(
            import(&oblique(skew, &layer("all", "1,1,1,1"))).body("all").shapes().len(),
            1,
            "no seams"
        );
    }
    assert!(refusal(&oblique(r#"skewx="32" skewy="16""#, "")).contains("skewx: flattens every cell"));
}

#[test]
fn odd_sizes_are_halved_in_whole_pixels_as_tiled_does() {
    // The span of the last of 101 cells in a column or a row.
    for (attributes, [width, height], expected) in [
        (r#"orientation="hexagonal" hexsidelength="35""#, [120, 140], [0.0, 8700.0, 120.0, 8839.0]),
        (
            r#"orientation="hexagonal" hexsidelength="35" staggerindex="even""#,
            [121, 141],
            [60.0, 8800.0, 180.0, 8941.0],
        ),
        (
            r#"orientation="hexagonal" hexsidelength="35" staggeraxis="x""#,
            [140, 121],
            [8700.0, 0.0, 8839.0, 120.0],
        ),
        (r#"orientation="staggered""#, [65, 33], [0.0, 1600.0, 64.0, 1632.0]),
        (r#"orientation="staggered" staggeraxis="x""#, [65, 33], [3200.0, 0.0, 3264.0, 32.0]),
        (r#"orientation="isometric""#, [65, 32], [-0.5, 1600.0, 64.5, 1632.0]),
    ] {
        let size = if attributes.contains("staggeraxis") {
            r#"width="101" height="1""#
        } else {
            r#"width="1" height="101""#
        };
        let last = layer("solid", &("0,".repeat(100) + "1"));
        let imported = import(&format!(
            r#"<map {attributes} {size} tilewidth="{width}" tileheight="{height}">{last}</map>"#
        ));
        imported.assert_spans("solid", expected);
        assert_eq!(imported.json["units"]["pixels_per_metre"], width);
    }
}

#[test]
fn what_an_instance_gives_replaces_its_templates() {
    let instance = |template: &str, inherited: &str, own: &str, properties: &str, ignore: &[&str]| {
        let template =
            format!(r#"<template><object {template} width="32" height="8">{inherited}</object></template>"#);
        let objects = format!(r#"<object id="1" template="a.tx" {own}>{properties}</object>"#);
        let level = map(1, 1, &format!(r#"<objectgroup name="o">{objects}</objectgroup>"#));
        let mut options = Options::default();
        options.ignore = ignore.iter().map(|&name| name.into()).collect();
        try_files(&[("a.tmx", &level), ("a.tx", &template)], &options).unwrap()
    };
    let hidden_spawn = r#"name="spawn" visible="0""#;
    for (template, own, names) in [
        (hidden_spawn, r#"name="crate" visible="1""#, &["crate"][..]),
        (hidden_spawn, r#"name="crate""#, &[]),
        (hidden_spawn, r#"visible="1""#, &[]),
        (r#"name="crate""#, r#"visible="0""#, &[]),
        (r#"name="crate""#, r#"name="""#, &["crate"]),
        (r#"name="solid""#, r#"name="spawn""#, &[]),
        (r#"type="enemy""#, r#"class="crate""#, &["crate 1"]),
    ] {
        assert_eq!(instance(template, "", own, "", &[]).names(), names, "{own} over {template}");
    }
    let fixed = instance(r#"type="dynamic""#, "", r#"type="crate" width="5""#, "", &[]);
    assert_eq!(fixed.body("crate 1").properties().kind, BodyKind::STATIC);
    fixed.assert_spans("crate 1", [0.0, 0.0, 32.0, 8.0]);

    let [yes, no] = ["true", "false"];
    assert!(
        instance(hidden_spawn, &property("sensor", yes), "", &property("sensor", no), &[]).names().is_empty()
    );
    assert!(instance("", &property("foe", yes), "", "", &["foe"]).names().is_empty());
    assert_eq!(instance("", &property("foe", yes), "", &property("foe", no), &["foe"]).names(), ["o 1"]);
}

#[test]
fn objects_that_are_solid_only_by_a_guess_are_named_with_the_cure() {
    let group = |name: &str, own: &str| {
        format!(r#"<objectgroup name="{name}"><object id="1" {own} width="16" height="16"/></objectgroup>"#)
    };
    let sure = [group("Ground", ""), group("collision", ""), group("Things", r#"name="wall""#)].concat();
    assert_eq!(import(&map(1, 1, &sure)).scene.warnings, [""; 0]);
    for beside in [sure, String::from(TILESET) + &layer("Main", "1"), String::new()] {
        let level = map(1, 1, &(beside + &group("Slimes", "")));
        import(&level).assert_warns(&["by a guess", "--ignore", "(1), in \"Slimes\""]);
        let mut options = Options::default();
        options.ignore = vec!["slimes".into()];
        let imported = try_files(&[("a", &level)], &options).unwrap();
        assert!(
            !imported.names().contains(&"Slimes 1") && !imported.scene.warnings.concat().contains("guess")
        );
    }
}

#[test]
fn a_damaged_map_is_refused_with_its_place() {
    let data = |attributes: &str, text: &str| {
        map(2, 1, &format!("<layer>\n<data {attributes}>{text}</data></layer>"))
    };
    for (text, words) in [
        (data(r#"encoding="csv""#, "1"), ":2:1: data: has 1 cells, but should have 2 by 1"),
        (data(r#"encoding="csv""#, "1,x"), "\"x\", which is not a tile's id"),
        (data(r#"encoding="base64""#, "!"), "not valid base64"),
        (data(r#"encoding="base64" compression="zlib""#, "AAAA"), "cannot be unpacked"),
        (
            data(r#"encoding="base64" compression="rar""#, ""),
            ":2:25: compression: must be gzip, zlib or zstd",
        ),
        (
            map(1, 1, r#"<objectgroup><object x="1,5"/></objectgroup>"#),
            "x: must be a finite number, but is \"1,5\"",
        ),
        (
            map(1, 1, &format!(r#"<tileset source="gone.tsx"/>{}"#, layer("", "1"))),
            "\"gone.tsx\" is not there",
        ),
        (map(1, 1, r#"<objectgroup><object template="."/></objectgroup>"#), "template \".\" is not there"),
        (map(1, 1, "\n\n<layer>"), ":3:8: not valid XML"),
        ("<tileset/>".into(), "give a map that uses it"),
        ("<svg/>".into(), "not a Tiled map"),
    ] {
        assert!(refusal(&text).contains(words), "{}", refusal(&text));
    }
}
