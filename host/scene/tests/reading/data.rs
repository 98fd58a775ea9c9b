//! `data` comes through generators, emitters, chunks, saving and editing exactly as it was written.

use enginebay_scene::edit::{Comparison, Editor, EntryId, List};
use enginebay_scene::{Scene, SceneText};
use enginebay_world::{Data, World};

use crate::{after, assert_refused, named, one, scene};

const DATA: &str = r#"{ "zeta": 123456789012345678901234567890, "Alpha": [1.50, null, 1e999], "é 日本": "\u0000 // }", "data": {} }"#;

fn json(data: Option<&Data>) -> &str {
    data.map_or("", Data::json)
}

fn assert_carried(world: &World) {
    let stored = world.all_bodies().find(|body| body.name() == Some("far")).unwrap();
    for body in [stored, named(world, "row.0"), named(world, "doll.head"), named(world, "drop")] {
        assert_eq!(json(body.data()), DATA, "{}", body.label());
    }
    assert_eq!(
        [json(named(world, "row.1").data()), json(named(world, "doll.torso").data())],
        ["false", DATA]
    );
    let bowl = named(world, "bowl");
    let pieces = Vec::from_iter((0..bowl.shapes().len()).map(|place| json(bowl.shape_data(place))));
    assert_eq!((json(bowl.data()), pieces), ("", vec![DATA, DATA, ""]));
    assert_eq!(json(named(world, "disc").shape_data(0)), "7");
}

#[test]
fn it_is_carried_and_saved_exactly() {
    let text = format!(
        r#"{{ "chunks": {{ "focus": [0, 0] }}, "gravity": [0, 0], "bodies": [
            {{ "name": "far", "position": [900, 0], "circle": 1, "DATA": {DATA} }},
            {{ "name": "row", "grid": {{ "columns": 2 }}, "circle": 1, "data": {DATA}, "parts": {{ "1": {{ "data": false }} }} }},
            {{ "name": "doll", "position": [0, 9], "ragdoll": {{}}, "data": {DATA} }},
            {{ "name": "disc", "position": [9, 0], "shapes": [{{ "circle": 1, "data": /* seven */ 7, }}] }},
            {{ "name": "bowl", "kind": "static", "position": [0, -9],
               "shapes": [{{ "chain": [[0, 1], [1, 0], [2, 1]], "data": {DATA} }}, {{ "circle": 1, "data": null }}] }} ],
          "emitters": [{{ "name": "drop", "rate": 1, "body": {{ "position": [-9, 0], "circle": 1, "data": {DATA} }} }}] }}"#
    );
    let source = SceneText::new(text, "test");
    let first = source.scene().unwrap();
    let world = after(first.world.clone(), 5);
    assert_carried(&world);
    assert_carried(&Scene::parse(&first.text_at(&source, &world).unwrap(), "saved").unwrap().world);
}

#[test]
fn editing_keeps_it_and_reaches_into_it_by_its_own_letter_case() {
    let text =
        one(&format!(r#""name": "a", "circle": 1, "counters": {{ "HP": 3, "b": 1 }}, "data": {DATA}"#));
    let before = Editor::new(&*text, "test").unwrap();
    let (mut editor, first) = (before.clone(), EntryId::body(0));
    let mut copy = editor.get(&first.path()).unwrap();
    editor.set(&first.path(), &copy).unwrap();
    assert_eq!(editor.clone().finish(), text);
    copy["name"] = "copy".into();
    editor.add(List::Bodies, &copy).unwrap();
    for (path, typed) in [
        ("a.data.Alpha.0", "2.0"),
        ("a.data.zeta", "null"),
        ("a.DATA.New.Id", "18446744073709551617"),
        ("a.counters.hp", "5"),
    ] {
        editor.assign(path, typed).unwrap();
    }
    assert!(editor.assign("a.data.Alpha.9", "1").unwrap_err().problem.contains("has 3"));
    assert_eq!(Comparison::new(&before, &editor).differences.len(), 3, "the copy, the counters and the data");
    let world = scene(&editor.finish()).world;
    let changed = r#"{ "Alpha": [2.0, null, 1e999], "é 日本": "\u0000 // }", "data": {}, "New": { "Id": 18446744073709551617 } }"#;
    assert_eq!(["a", "copy"].map(|name| json(named(&world, name).data())), [changed, DATA]);
    assert_eq!(
        ["a", "copy"].map(|name| named(&world, name).counters().to_string()),
        ["HP 5, b 1", "HP 3, b 1"]
    );
}

#[test]
fn a_renamed_or_removed_body_is_followed_in_conditions_and_parties() {
    let text = r#"{ "counters": { "n": 0 },
        "bodies": [ { "name": "pig", "grid": { "columns": 2 }, "circle": 1, "counters": { "pig": 1 }, "data": "pig" }, { "name": "sty", "kind": "static" } ],
        "actions": [
          { "when_each": "counter pig pig < 1", "if": "y self < 0", "move": { "body": "self", "at": "sty" } },
          { "event": "contact_begin", "a": { "body": ["pig.0"], "data": "pig" }, "b": "pig", "add": { "body": "pig", "counter": "pig", "value": 1 } },
          { "at": 1, "add": { "counter": "n", "value": 1 } } ] }"#;
    let mut editor = Editor::new(text, "test").unwrap();
    editor.rename(EntryId::body(0), "hog").unwrap();
    editor.rename(EntryId::body(1), "pen").unwrap();
    let renamed = editor.clone().finish();
    let expected = [
        (r#""name": "pig""#, r#""name": "hog""#),
        ("pig pig", "pig hog"),
        ("sty", "pen"),
        ("pig.0", "hog.0"),
    ]
    .into_iter()
    .chain([(r#""b": "pig""#, r#""b": "hog""#), (r#""body": "pig""#, r#""body": "hog""#)])
    .fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
    assert_eq!(renamed, expected);
    editor.remove_entries(&[EntryId::body(0)]).unwrap();
    assert_eq!(scene(&editor.finish()).world.remaining_actions().count(), 1);
}

#[test]
fn what_cannot_be_kept_or_drawn_is_refused_by_name() {
    let deep = "[".repeat(65) + &"]".repeat(65);
    assert_refused(&one(&format!(r#""circle": 1, "data": {deep}"#)), "bodies[0].data", "[[", "limit of 64");
    assert_refused(&one(r#""circle": 1, "fill": true"#), "bodies[0].fill", "true", "`closed`");
    assert_refused(
        &one(r#""circle": 1, "fill": [[[0, 0], [1, 1]]]"#),
        "bodies[0].fill",
        "[[[",
        "three points",
    );
    assert_refused(&one(r#""circle": 1, "before": [0, 0]"#), "bodies[0].before", "[0", "not closed");
    assert_refused(
        &one(r#""segment": [[0, 0], [1, 0]], "after": [1, 0]"#),
        "bodies[0].after",
        "[1, 0] ",
        "must differ",
    );
}
