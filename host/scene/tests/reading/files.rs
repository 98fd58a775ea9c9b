//! Files as people and their editors save them.

use enginebay_scene::{Format, Scene, SceneError, detect};

use crate::{named, one, refusal, scene};

const CLEAN: &str = r#"{
  "name": "Café // 🎱",
  "bodies": [
    { "kind": "static", "box": [4, 1] },
    { "name": "a\",]", "position": [0, 3], "circle": 0.5 }
  ]
}"#;

fn read(bytes: &[u8]) -> anyhow::Result<Scene> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scène.json");
    std::fs::write(&path, bytes).unwrap();
    Scene::read(path)
}

fn summary(scene: &Scene) -> (String, u64, Vec<String>) {
    (scene.name.clone(), scene.world.hash(), scene.world.bodies().map(|body| body.label()).collect())
}

#[test]
fn utf_8_and_marked_utf_16_give_the_same_scene() {
    let marked = format!("\u{feff}{CLEAN}");
    let encoded: [Vec<u8>; 4] = [
        CLEAN.into(),
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for bytes in encoded {
        assert_eq!(summary(&read(&bytes).unwrap()), summary(&scene(CLEAN)));
    }
}

#[test]
fn comments_commas_case_and_line_endings_change_nothing() {
    let typed = r#"// A "scene"
{ /* é */ "NAME": "Café // 🎱", "version": 1.0, "description": null,
  "Bodies": [
    { "kind": "Static", "box": [4, 1,], }, // the floor ]
    { "name": "a\",]", "position": [0, 3], "circle": 5e-1 }, /* , */
  ],
} // end"#;
    for text in [
        typed.to_owned(),
        typed.replace('\n', "\r\n"),
        typed.replace('\n', "\r"),
        typed.replace("  ", "\u{a0}"),
        // The scene in a stored recording may start so.
        format!("\u{feff}{typed}"),
    ] {
        assert_eq!(summary(&scene(&text)), summary(&scene(CLEAN)));
    }
}

#[test]
fn a_long_file_keeps_every_character_and_the_place_of_a_bad_one() {
    let description = "é🎱a".repeat(50_000);
    let text = format!("\u{feff}{{ \"description\": \"{description}\" }}\n");
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        assert!(read(&bytes).unwrap().description == description);
    }
    let error = read(&[text.as_bytes(), b"// \xe9"].concat()).map(drop).unwrap_err();
    assert_eq!(error.downcast::<SceneError>().unwrap().position, Some((2, 4)));
}

#[test]
fn any_other_encoding_is_refused_with_its_place_and_the_cure() {
    let cases: [(Vec<u8>, _); 7] = [
        // Windows-1252, and Windows-1251 after a true U+FFFD.
        (b"{\r\n  \"name\": \"Caf\xe9\" }".into(), (2, 15)),
        (b"{ \"description\": \"\xef\xbf\xbd\",\r\r\"name\": \"\xec\xff\xf7\" }".into(), (3, 10)),
        ("{}".encode_utf16().flat_map(u16::to_le_bytes).collect(), (1, 2)),
        ("{}".encode_utf16().flat_map(u16::to_be_bytes).collect(), (1, 1)),
        ("\u{feff}{}".chars().map(u32::from).flat_map(u32::to_le_bytes).collect(), (1, 1)),
        // UTF-16 that is cut off, and a picture.
        (b"\xff\xfe{\0}".into(), (1, 2)),
        (b"\x89PNG\r\n\x1a\n\0\0\0\r".into(), (1, 1)),
    ];
    for (bytes, position) in cases {
        let error: SceneError = read(&bytes).map(drop).unwrap_err().downcast().unwrap();
        assert!(error.position == Some(position) && error.problem.ends_with("save it as UTF-8"), "{error}");
    }
}

#[test]
fn formats_are_told_apart_by_content_even_when_cut_off() {
    for (text, format) in [
        ("", Format::Scene),
        (r#"{ "stepsPerSecond": 60, "Bodies": [] }"#, Format::Scene),
        (r#"{ "body": [ { "type": "static" } ], "name": "recording" }"#, Format::Scene),
        (r#"{ "chunks": { "recording": 1, "type": "map" } } // "recording": 1"#, Format::Scene),
        (r#"/* mine */ { "hash": "0", "recording": 1, "scene": ["{"#, Format::Recording),
        (r#"{ "body": [ { "type": 2, "position""#, Format::Rube),
        (r#"{ "metaworld": {} }"#, Format::Rube),
        (r#"{ "layers": [], "tilewidth": 16"#, Format::Tiled),
        (r#"{ "type": "tileset" }"#, Format::Tiled),
        ("\n<?xml version", Format::Tiled),
    ] {
        assert_eq!(detect(text), format, "{text}");
    }
}

#[test]
fn a_scene_without_a_name_takes_its_files() {
    assert_eq!(read(b"{}").unwrap().name, "scène");
}

#[test]
fn what_is_no_scene_file_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let huge = folder.path().join("huge.json");
    std::fs::File::create(&huge).unwrap().set_len(257 << 20).unwrap();
    for (result, words) in [
        (Scene::read(folder.path().join("absent.json")), "absent.json: cannot be read"),
        (Scene::read(folder.path()), "is a folder"),
        (Scene::read(huge), "limit of 256 MiB"),
        (read(b" \n"), "is empty"),
    ] {
        let error: SceneError = result.map(drop).unwrap_err().downcast().unwrap();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn an_accent_is_the_same_as_one_character_or_as_two() {
    let [one, two] = ["caf\u{e9}", "cafe\u{301}"];
    let text = |first: &str, second: &str| {
        format!(
            r#"{{ "bodies": [ {{ "name": "{first}", "car": {{}} }} ], "chunks": {{ "focus": "{second}.chassis" }},
                  "joints": [ {{ "kind": "distance", "b": "{second}.front_wheel" }} ],
                  "actions": [ {{ "at": 1, "remove": "{second}" }} ] }}"#
        )
    };
    for (first, second) in [(one, two), (two, one), (two, two)] {
        assert_eq!(summary(&scene(&text(first, second))), summary(&scene(&text(one, one))));
    }
    let twins = format!(
        r#"{{ "bodies": [ {{ "name": "{one}", "circle": 1 }}, {{ "name": "{two}", "circle": 1 }} ] }}"#
    );
    assert!(refusal(&twins).problem.contains("duplicate name"));
}

#[test]
fn the_names_of_parts_are_keywords_in_any_case() {
    let doll = |parts: &str| scene(&one(&format!(r#""name": "d", "ragdoll": {{}}, "parts": {parts}"#))).world;
    let world = doll(r#"{ "ALL": { "mass": 2 }, "Head": { "mass": 3 } }"#);
    assert_eq!(["d.head", "d.torso"].map(|name| named(&world, name).properties().mass), [3.0, 2.0]);
}

#[test]
fn pixels_without_units_get_a_hint() {
    let screen = r#""bodies": [ { "kind": "static", "position": [400, 590], "box": [800, 20] },
                                { "position": [400, 100], "circle": 12 } ]"#;
    for (fields, sign) in [(screen, "body is 24 m across"), (r#""gravity": [0, 980]"#, "gravity is 980")] {
        let warnings = scene(&format!("{{ {fields} }}")).warnings;
        assert!(
            warnings.len() == 1 && warnings[0].contains(sign) && warnings[0].contains("pixels_per_metre")
        );
        assert_eq!(scene(&format!(r#"{{ "units": {{}}, {fields} }}"#)).warnings, [""; 0]);
    }
    // A long level, and a large thing on its own.
    for metres in [screen.replace("12", "0.5"), r#""bodies": [ { "box": [20, 20] } ]"#.into()] {
        assert_eq!(scene(&format!("{{ {metres} }}")).warnings, [""; 0]);
    }
}
