//! Differences between two versions of a scene, putting them back, and merging.

use enginebay_scene::edit::{Comparison, EntryId, List, Side, merge};
use serde_json::json;

use crate::{assigned, edited, editor, scene};

const BASE: &str = r#"{
  "bodies": [
    { "kind": "static", "box": [40, 2] },
    { "position": [1, 2], "box": [1, 1] },
    { "position": [2, 2], "box": [1, 1] },
    { "name": "ball", "circle": 0.5, "friction": 0.50, "position": [0, 5] },
    { "name": "buggy", "car": {} }
  ]
}"#;

fn ours() -> String {
    let tuned = assigned(
        BASE,
        &["ball.friction=1", "buggy.rear_wheel.mass=3", "scene.hz=60", "scene.bodies.2.mass=2"],
    );
    edited(&tuned, |editor| {
        editor.rename(EntryId::body(4), "truck").unwrap();
        editor.remove_entries(&[EntryId::body(1)]).unwrap();
        editor.add(List::Bodies, &json!({ "name": "crate", "box": [2, 2] })).unwrap();
    })
}

fn merged(ours: &str, theirs: &str, winner: Side) -> (String, Vec<String>) {
    let (text, conflicts) = merge(&editor(BASE), &editor(ours), &editor(theirs), winner).unwrap();
    scene(&text);
    (text, conflicts.iter().map(|it| format!("{}: {} or {}", it.label, it.ours, it.theirs)).collect())
}

#[test]
fn each_difference_is_listed_and_can_be_put_back() {
    let (base, mut text) = (editor(BASE), ours());
    let all = Comparison::new(&base, &editor(&text)).differences;
    let listed: Vec<_> = all.iter().map(|it| format!("{} {}", it.label, it.summary())).collect();
    let expected = [
        "scene.hz 60, was default",
        "scene.bodies[1] removed",
        "scene.bodies[1].mass 2, was default",
        "ball.friction 1, was 0.5",
        "truck.name \"truck\", was \"buggy\"",
        "truck.parts.rear_wheel.mass 3, was default",
        "crate added",
    ];
    assert_eq!(listed, expected);
    for left in (0..expected.len()).rev() {
        let comparison = Comparison::new(&base, &editor(&text));
        assert_eq!(comparison.differences.len(), left + 1);
        text =
            edited(&text, |it| comparison.revert(&[&comparison.differences[left / 2]], &base, it).unwrap());
    }
    assert_eq!(text, BASE);
}

#[test]
fn changes_to_different_values_are_all_kept() {
    let theirs = BASE
        .replace("\"bodies\": [", "// Theirs\n  \"bodies\": [\n    { \"circle\": 9 },")
        .replace("[0, 5]", "[0, 6]")
        .replace("[2, 2]", "[2, 3]")
        .replace("]\n}", "],\n  \"joints\": [ { \"kind\": \"weld\", \"b\": \"buggy.chassis\" } ]\n}");
    let expected = r#"{
  "hz": 60,
  // Theirs
  "bodies": [
    { "circle": 9 },
    { "kind": "static", "box": [40, 2] },
    { "position": [2, 3], "box": [1, 1], "mass": 2 },
    { "name": "ball", "circle": 0.5, "friction": 1, "position": [0, 6] },
    { "name": "truck", "car": {}, "parts": { "rear_wheel": { "mass": 3 } } },
    { "name": "crate", "box": [2, 2] }
  ],
  "joints": [ { "kind": "weld", "b": "truck.chassis" } ]
}"#;
    assert_eq!(merged(&ours(), &theirs, Side::Theirs), (expected.into(), vec![]));
    assert_eq!(merged(&ours(), &ours(), Side::Ours), (ours(), vec![]));
}

#[test]
fn what_both_have_changed_is_a_conflict_that_either_can_win() {
    let theirs = edited(
        &assigned(BASE, &["ball.friction=2", "scene.bodies.1.mass=7", "scene.sleep=false"]),
        |editor| {
            editor.remove_entries(&[EntryId::body(4)]).unwrap();
            editor.add(List::Bodies, &json!({ "name": "crate", "circle": 3 })).unwrap();
        },
    );
    let (text, conflicts) = merged(&ours(), &theirs, Side::Ours);
    assert_eq!(conflicts.len(), 5, "{conflicts:?}");
    assert_eq!(conflicts[..2], ["scene.bodies[1]: removed or changed", "ball.friction: 1 or 2"]);
    let left = Comparison::new(&editor(&ours()), &editor(&text)).differences;
    assert_eq!(left.iter().map(|it| &it.label).collect::<Vec<_>>(), ["scene.sleep"]);

    let left =
        Comparison::new(&editor(&theirs), &editor(&merged(&ours(), &theirs, Side::Theirs).0)).differences;
    assert_eq!(left.iter().map(|it| &it.label).collect::<Vec<_>>(), ["scene.hz", "scene.bodies[2].mass"]);
}
