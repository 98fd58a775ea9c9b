//! An edit changes its own value, and writes what is new as the text around it is written.

use enginebay_scene::edit::{EntryId, List, Path, TidyUnits, tidy};
use serde_json::{Value, json};

use crate::{assigned, edited, editor, scene};

const LEVEL: &str = r#"// My level
{
  "version": 1,
  "bodies": [
    // The ground
    { "name": "floor", "KIND": "static", "box": [40.0, /* thick */ 2e0] }, // flat
    {
      "name": "ball",
      "circle": 0.50 // small
    }
  ]
}
"#;

#[test]
fn only_the_changed_value_is_rewritten() {
    let changed = assigned(LEVEL, &["floor.box=[30, 2]", "ball.circle=0.5", "floor.kind=kinematic"]);
    assert_eq!(changed, LEVEL.replace("40.0", "30").replace("static", "kinematic"));
}

#[test]
fn new_keys_and_entries_follow_the_layout_around_them() {
    let changed = edited(&assigned(LEVEL, &["floor.friction=1", "ball.mass=2", "scene.hz=60"]), |editor| {
        editor.add(List::Bodies, &json!({ "box": [1, 1], "name": "crate" })).unwrap();
        editor.add(List::Joints, &json!({ "b": "crate", "kind": "weld" })).unwrap();
    });
    let expected = r#"// My level
{
  "version": 1,
  "hz": 60,
  "bodies": [
    // The ground
    { "name": "floor", "KIND": "static", "box": [40.0, /* thick */ 2e0], "friction": 1 }, // flat
    {
      "name": "ball",
      "circle": 0.50, // small
      "mass": 2
    },
    { "name": "crate", "box": [1, 1] }
  ],
  "joints": [
    { "kind": "weld", "b": "crate" }
  ]
}
"#;
    assert_eq!(changed, expected);
}

#[test]
fn line_endings_tabs_and_trailing_commas_are_followed() {
    for newline in ["\r\n", "\r"] {
        let text = "{\n\t\"bodies\": [\n\t\t{ \"circle\": 1, },\n\t],\n}\n".replace('\n', newline);
        let changed = edited(&text, |editor| {
            editor.set(&EntryId::body(0).at("mass"), &json!(2)).unwrap();
            editor.add(List::Bodies, &json!({ "circle": 2 })).unwrap();
            editor.add(List::Fluids, &json!({})).unwrap();
        });
        let expected = "{\n\t\"fluids\": [\n\t\t{}\n\t],\n\t\"bodies\": [\n\t\t{ \"circle\": 1, \"mass\": 2, },\n\t\t{ \"circle\": 2 },\n\t],\n}\n";
        assert_eq!(changed, expected.replace('\n', newline));
    }
}

#[test]
fn a_removed_entry_takes_its_line_and_leaves_the_comments_above_it() {
    let without = |indices: &[usize]| {
        edited(LEVEL, |it| {
            it.remove_entries(&Vec::from_iter(indices.iter().map(|&it| EntryId::body(it)))).unwrap()
        })
    };
    let floor =
        "    { \"name\": \"floor\", \"KIND\": \"static\", \"box\": [40.0, /* thick */ 2e0] }, // flat\n";
    assert_eq!(without(&[0]), LEVEL.replace(floor, ""));
    assert!(without(&[1]).ends_with("2e0] } // flat\n  ]\n}\n"), "{}", without(&[1]));
    assert!(without(&[0, 1]).ends_with("[\n    // The ground\n  ]\n}\n"), "{}", without(&[0, 1]));
}

#[test]
fn adding_and_then_removing_gives_every_bundled_scene_back() {
    for text in enginebay_scenes::all().iter().map(|it| it.text).chain([LEVEL]) {
        let count = editor(text).count(List::Bodies).min(20);
        let paths: Vec<_> =
            (0..count).map(|it| EntryId::body(it).at("zz")).chain([Path::scene().key("zz")]).collect();
        let changed = edited(text, |editor| {
            paths.iter().for_each(|path| editor.set(path, &json!([1, 2])).unwrap());
            editor.add(List::Bodies, &json!({ "circle": 1 })).unwrap();
        });
        let back = edited(&changed, |editor| {
            paths.iter().for_each(|path| editor.remove(path).unwrap());
            editor.remove(&EntryId::body(editor.count(List::Bodies) - 1).path()).unwrap();
        });
        assert!(back == text || count == 0, "{back}");
    }
}

fn random_value(random: &mut fastrand::Rng, depth: u32) -> Value {
    match random.u8(..if depth == 0 { 2 } else { 4 }) {
        0 => random.u8(..3).into(),
        1 => ["é,", "// ]", "\"}"][random.usize(..3)].into(),
        2 => (0..random.u8(..5)).map(|_| random_value(random, depth - 1)).collect(),
        _ => (0..random.u8(..5))
            .map(|_| (random.char('a'..='e').to_string(), random_value(random, depth - 1)))
            .collect(),
    }
}

/// The value with gaps, comments and trailing commas at random.
fn untidy(value: &Value, random: &mut fastrand::Rng) -> String {
    let gap = |random: &mut fastrand::Rng| {
        ["", "", " ", "\n", "\r\n\t", " // c, ]\n ", "/* , */", "\u{a0}", "/*\n*/ "][random.usize(..9)]
    };
    let (members, [open, close]): (Vec<_>, _) = match value {
        Value::Array(items) => (items.iter().map(|it| (String::new(), it)).collect(), ["[", "]"]),
        Value::Object(fields) => {
            (fields.iter().map(|(key, it)| (format!("\"{key}\"{}:", gap(random)), it)).collect(), ["{", "}"])
        }
        _ => return value.to_string(),
    };
    let member = |(key, it): &(String, &Value)| [gap(random), key, &untidy(it, random), gap(random)].concat();
    let inside = members.iter().map(member).collect::<Vec<_>>().join(",");
    [open, &inside, if !members.is_empty() && random.bool() { "," } else { "" }, gap(random), close].concat()
}

#[test]
fn any_value_becomes_any_other_however_it_is_laid_out() {
    let (mut random, path) = (fastrand::Rng::with_seed(1), EntryId::body(0).at("it"));
    for _ in 0..20_000 {
        let [old, new] = [(); 2].map(|()| random_value(&mut random, 3));
        let text = untidy(&json!({ "bodies": [{ "it": old }] }), &mut random);
        assert_eq!(edited(&text, |it| it.set(&path, &old).unwrap()), text);
        let changed = edited(&text, |it| it.set(&path, &new).unwrap());
        let read = enginebay_scene::edit::Editor::new(&changed, "").map(|it| it.get(&path));
        assert_eq!(read, Ok(Some(new)), "{text}\n=>\n{changed}");
    }
}

#[test]
fn numbers_are_tidy() {
    let numbers = [-4.371139e-8, -0.0, 0.1, 89.999_99, 1.234_567_8, 123_456.78, 0.000_125];
    let text =
        edited("{}", |it| it.set(&Path::scene().key("n"), &numbers.map(tidy).into_iter().collect()).unwrap());
    assert_eq!(text, r#"{ "n": [0, 0, 0.1, 90, 1.23457, 123456.8, 0.000125] }"#);
    let units = scene(r#"{ "units": { "pixels_per_metre": 30 } }"#).units;
    assert_eq!(units.length_value(units.length_to_si(100.0)), json!(100));
}
