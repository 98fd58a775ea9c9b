//! Files as people and their editors save them.

use enginebay_scene::{Scene, SceneError};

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
fn every_unicode_encoding_gives_the_same_scene() {
    for text in [CLEAN.to_owned(), format!("\u{feff}{CLEAN}")] {
        let encoded: [Vec<u8>; 5] = [
            text.clone().into_bytes(),
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.chars().map(u32::from).flat_map(u32::to_le_bytes).collect(),
            text.chars().map(u32::from).flat_map(u32::to_be_bytes).collect(),
        ];
        for bytes in encoded {
            assert_eq!(summary(&read(&bytes).unwrap()), summary(&scene(CLEAN)));
        }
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
    ] {
        assert_eq!(summary(&scene(&text)), summary(&scene(CLEAN)));
    }
}

#[test]
fn a_legacy_encoding_is_read_with_a_warning() {
    let scene = read(b"{ \"name\": \"Caf\xe9 \x80\x9f\" }").unwrap();
    assert_eq!(scene.name, "Café €Ÿ");
    assert!(scene.warnings[0].contains("Windows-1252"));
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
        (read(b"\x89PNG\r\n\x1a\n\0\0\0\r"), "is not text"),
        (read(b"\xff\xfe{\0}"), "damaged"),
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
