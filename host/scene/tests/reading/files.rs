//! Files as people and their editors save them.

use enginebay_scene::{Scene, SceneError};

use crate::scene;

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
fn no_damage_to_a_scene_causes_a_panic() {
    const PIECES: [&str; 16] =
        ["", "-", "0", "1e38", "1e-44", "1e300", "[", "]", "{", "}", ",", "\"", "/*", "é", "null", "\\"];
    let mut random = fastrand::Rng::with_seed(1);
    let gallery: Vec<_> = enginebay_scenes::all().into_iter().filter(|it| !it.is_benchmark()).collect();
    let mut refused = 0;
    for _ in 0..3000 {
        let mut text = random.choice(&gallery).unwrap().text.to_owned();
        let at = text.floor_char_boundary(random.usize(..text.len()));
        let end = text.floor_char_boundary(at + random.usize(..3));
        text.replace_range(at..end, random.choice(PIECES).unwrap());
        if let Err(error) = Scene::parse(&text, "damaged") {
            assert!(error.downcast_ref::<SceneError>().unwrap().position.is_some(), "{error}");
            refused += 1;
        }
    }
    assert!((1000..2950).contains(&refused), "{refused}");
}
