//! Each mistake gets its line, its field and a way out.

use crate::{one, refusal, scene};

/// Asserts the refusal of a scene whose second body has these fields, on line 5.
#[track_caller]
fn body_is_refused(fields: &str, field: &str, words: &str) {
    let text = format!(
        "{{ // é\r\n\"bodies\": [\r{{ \"name\": \"floor\", \"circle\": 1 }},\n{{ \"name\": \"ball\",\n{fields}\n}} ] }}"
    );
    let error = refusal(&text);
    assert_eq!((error.position.unwrap().0, &error.field), (5, &format!("bodies[1].{field}")), "{error}");
    assert!(error.problem.contains(words) && error.owner.as_deref() == Some("ball"), "{error}");
}

#[test]
fn a_message_names_file_line_field_and_body() {
    let error = refusal("{ \"bodies\": [\n  { \"name\": \"ball\", \"circle\": 1, \"mass\": 1e999 } ] }");
    assert_eq!(error.to_string(), r#"test.json:2:42: bodies[0].mass of "ball": must be a finite number"#);
}

#[test]
fn mistakes_in_a_bodys_form() {
    body_is_refused(r#""circle": 1, "restitusion": 1"#, "restitusion", "did you mean `restitution`?");
    body_is_refused(r#""circle": 1, "linearDamping": 1"#, "linearDamping", "did you mean `linear_damping`?");
    body_is_refused(r#""radius": 1"#, "radius", "did you mean `circle`?");
    body_is_refused(r#""circle": 1, "qqqq": 1"#, "qqqq", "expected one of `name`, `kind`");
    body_is_refused(r#""circle": 1, "Circle": 2"#, "Circle", "duplicate key");
    body_is_refused(r#""kind": "statik""#, "kind", "did you mean `static`?");
    body_is_refused(r#""circle": "1""#, "circle", "must be a number, but is string \"1\"");
    body_is_refused(r#""position": [1, 2, 3]"#, "position", "must be a list of two, but has more");
    body_is_refused(r#""position": { "x": 1 }"#, "position", "but is an object");
    body_is_refused(r#""grid": [1, 1, null, 0, 0]"#, "grid", "must be an object");
    body_is_refused(r#""grid": { "rows": 1.5 }"#, "grid.rows", "whole number");
    body_is_refused(r#""pyramid": {}"#, "pyramid", "missing field `base`");
    body_is_refused(r#""color": "reddish""#, "color", "#e8833a");
    body_is_refused(r#""mask": 4294967296"#, "mask", "limit of 4,294,967,295");
}

#[test]
fn mistakes_in_a_bodys_meaning() {
    body_is_refused(r#""circle": 1, "density": 0"#, "density", "no mass");
    body_is_refused(r#""circle": 1, "mass": 0"#, "mass", "above zero");
    body_is_refused(r#""circle": 1, "mass": 1e300"#, "mass", "finite");
    body_is_refused(r#""circle": 0"#, "circle", "above zero");
    body_is_refused(r#""box": [1, -1]"#, "box", "above zero");
    body_is_refused(r#""circle": 1, "box": [1, 1]"#, "box", "list both under `shapes`");
    body_is_refused(r#""box": [1, 1], "round": 0.6"#, "round", "at most half");
    body_is_refused(r#""circle": 1, "position": [1e20, 0]"#, "position", "ten million");
    body_is_refused(
        r#""polygon": [[0, 0], [2, 2], [2, 0], [0, 2]]"#,
        "polygon",
        "crosses itself near [1, 1]",
    );
    body_is_refused(r#""polygon": [[0, 0], [1, 1], [2, 2]]"#, "polygon", "not in a line");
    body_is_refused(r#""segment": [[1, 1], [1, 1]]"#, "segment", "two different points");
    body_is_refused(
        r#""shapes": [{ "circle": 1 }, { "circle": 1, "friction": -1 }]"#,
        "shapes[1].friction",
        "zero or more",
    );
    body_is_refused(r#""shapes": [{ "density": 1 }]"#, "shapes[0]", "has no outline");
    body_is_refused(r#""shapes": [{ "circle": 1 }], "offset": [1, 1]"#, "offset", "belongs to one shape");
    body_is_refused(r#""circle": 1, "grid": { "rows": 2, "spacing": [1, 0] }"#, "grid.spacing", "same place");
}

#[test]
fn mistakes_in_joints_and_names() {
    for (joints, field, words) in [
        (r#"{ "kind": "weld", "b": "hamer" }"#, "joints[0].b", r#"called "hamer"; did you mean "hammer"?"#),
        (r#"{ "kind": "weld", "a": "world", "b": "hammer" }"#, "joints[0].a", "leave `a` out"),
        (r#"{ "kind": "weld", "a": "hammer", "b": "hammer" }"#, "joints[0].b", "another body"),
        (r#"{ "kind": "weld", "a": "hammer" }"#, "joints[0]", "missing field `b`"),
        (r#"{ "kind": "revolute", "b": "hammer", "limits": [9, 1] }"#, "joints[0].limits", "low value first"),
        (r#"{ "kind": "weld", "b": "hammer", "spring": { "hz": 0 } }"#, "joints[0].spring.hz", "above zero"),
        (
            r#"{ "kind": "weld", "b": "hammer", "anchor": [0, 0], "anchor_a": [0, 0] }"#,
            "joints[0].anchor",
            "together",
        ),
        (r#"{ "kind": "distance", "b": "hammer" }"#, "joints[0].length", "is zero"),
        (
            r#"{ "name": "j", "kind": "weld", "b": "hammer" }, { "name": "j", "kind": "weld", "b": "hammer" }"#,
            "joints[1].name",
            "duplicate name",
        ),
    ] {
        let error = refusal(&format!(
            "{{ \"joints\": [\n{joints}\n], \"bodies\": [ {{ \"name\": \"hammer\", \"circle\": 1 }} ] }}"
        ));
        assert_eq!((error.position.unwrap().0, &*error.field), (2, field), "{error}");
        assert!(error.problem.contains(words), "{error}");
    }
}

#[test]
fn mistakes_in_the_whole() {
    for (text, position, field, words) in [
        ("{ \"novelty\": 1,\n\"version\": 2 }", (2, 12), "version", "is 2, newer than this program's 1"),
        ("{ \"version\": 0 }", (1, 14), "version", "at least 1"),
        ("{ \"hz\": 60,\n\"hz\": 30 }", (2, 7), "hz", "duplicate key"),
        ("{ \"hz\": 0 }", (1, 9), "hz", "from 1 to 100,000"),
        ("{ \"steps\": 1, \"seconds\": 1 }", (1, 26), "seconds", "together with `steps`"),
        (
            "{ \"units\": { \"pixels_per_meter\": 5 } }",
            (1, 34),
            "units.pixels_per_meter",
            "`pixels_per_metre`?",
        ),
        ("{ \"bodies\": [ { \"mass\": NaN } ] }", (1, 25), "bodies[0].mass", "finite"),
        ("{ \"bodies\": [ {}\n{} ] }", (2, 1), "bodies", "expected `,` or `]`"),
        ("{ \"bodies\": [ , ] }", (1, 15), "bodies[0]", "expected value"),
        ("{ 'hz': 1 }", (1, 3), "", "double quotes"),
        ("{ \"bodies\": [", (1, 13), "bodies", "ends too early"),
        ("{}\n/* open", (2, 1), "", "never closed"),
        ("{} {}", (1, 4), "", "trailing characters"),
        ("[]", (1, 1), "", "must be an object"),
    ] {
        let error = refusal(text);
        assert_eq!((error.position, &*error.field), (Some(position), field), "{error}");
        assert!(error.problem.contains(words), "{error}");
    }
}

#[test]
fn the_habits_of_other_languages_get_advice() {
    for (fields, words) in [
        (r#"circle: 1"#, "a key goes in double quotes"),
        (r#"“circle”: 1"#, "plain double quotes"),
        (r#""kind": static"#, "a word or a name goes in double quotes"),
        (r#""kind": floating"#, "a word or a name goes in double quotes"),
        (r#""name": nancy"#, "a word or a name goes in double quotes"),
        (r#""circle": 0,5"#, "decimal point"),
        (r#""circle": .5"#, "as in 0.5"),
        (r#""circle": 5., "mass": 1"#, "as in 0.5"),
        (r#""angle": −5"#, "minus sign"),
        (r#""mask": 0xff"#, "in decimal"),
        (r#""mass": -Infinity"#, "finite"),
        (r#""mass": nan"#, "finite"),
        (r#""mass": inf"#, "finite"),
        (r#""bullet": True"#, "small letters"),
        (r#""position": (1, 2)"#, "a list goes in [ ]"),
        (r#""circle": 1 "mass": 1"#, "comma is probably missing"),
        (r#""circle": 1, # big"#, "comment starts with `//`"),
        (r#""_comment": "big""#, "as a `//` comment"),
        (r#""name": "C:\games""#, "backslash"),
        ("\"name\": \"ball,\n\"circle\": 1", "double quote is missing"),
    ] {
        let error = refusal(&one(fields));
        assert!(error.problem.contains(words) && error.position.unwrap().0 == 1, "{fields}: {error}");
    }
    assert!(refusal("```json\n{}\n```").problem.contains("backticks"));
}

#[test]
fn no_control_character_gets_out() {
    let evil = r"a\u001b[2J\u009b\u202e\n";
    let loaded = scene(&format!(
        r#"{{ "name": "{evil}", "description": "{evil}", "bodies": [ {{ "name": "{evil}", "circle": 1, "round": 1 }} ],
              "joints": [ {{ "name": "{evil}", "kind": "weld", "b": "{evil}" }} ] }}"#
    ));
    let mut texts = vec![loaded.name, loaded.description, loaded.warnings[0].clone()];
    texts
        .extend(loaded.world.bodies().map(|it| it.label()).chain(loaded.world.joints().map(|it| it.label())));
    for fields in [format!(r#""{evil}": 1"#), format!(r#""kind": "{evil}""#), format!(r#""name": "{evil}""#)]
    {
        texts.push(refusal(&one(&fields)).to_string());
    }
    for text in texts {
        assert!(
            text.contains("a\u{fffd}[2J\u{fffd}\u{fffd} ") && !text.contains(char::is_control),
            "{text:?}"
        );
    }
}
