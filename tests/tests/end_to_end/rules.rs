//! Counters, conditions and data through the program: in its output, on each engine, and across swaps and replays.

use std::collections::BTreeSet;

use enginebay_tests::{Sandbox, list, number};
use serde_json::{Value, json};

/// A floor of twelve tiles, where the fifth and the sixth are lava of another layer, and the ninth is sharp.
const LEVEL: &str = r#"<map width="12" height="2" tilewidth="32" tileheight="32">
  <tileset firstgid="1"><properties><property name="solid" type="bool" value="true"/></properties>
    <tile id="1"><properties><property name="lethal" type="bool" value="true"/></properties></tile></tileset>
  <layer name="Ground"><data encoding="csv">0,0,0,0,0,0,0,0,0,0,0,0,1,1,1,1,0,0,1,1,2,1,1,1</data></layer>
  <layer name="Lava"><data encoding="csv">0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,2,2,0,0,0,0,0,0</data></layer>
  <objectgroup><object name="start" x="32" y="20"><point/></object></objectgroup>
</map>"#;

fn sled_on_level() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("level.tmx", LEVEL);
    let count = |counter, b: Value| json!({ "event": "contact_begin", "a": "sled", "b": b, "add": { "counter": counter, "value": 1 } });
    sandbox.write(
        "game.json",
        json!({
            "units": { "pixels_per_metre": 32, "y": "down" }, "include": ["level.tmx"], "seconds": 2.4,
            "counters": { "burns": 0, "wounds": 0, "late": 0 },
            "bodies": [{ "name": "sled", "box": [24, 24], "velocity": [128, 0], "friction": 0 }],
            "actions": [
                { "at": 0, "move": { "body": "sled", "at": "start" } },
                count("burns", json!("Lava")),
                count("wounds", json!({ "data": { "lethal": true } })),
                { "when": "duration (counter burns > 0) > 1", "add": { "counter": "late", "value": 1 } },
            ],
        }),
    );
    sandbox
}

#[test]
fn lava_is_told_from_the_ground_and_nothing_catches_where_they_meet() {
    let sandbox = sled_on_level();
    for engine in ["builtin", "box2d", "box2d2", "rapier", "chipmunk"] {
        let report = sandbox.json(&format!("run game.json --engine {engine} --no-fallback --events"));
        let sled = list(&report["bodies"]).last().unwrap();
        assert!(
            (number(&sled["velocity"][0]) - 128.0).abs() < 0.5 && number(&sled["angle"]).abs() < 0.5,
            "{engine}: {sled}"
        );
        let begins = list(&report["events"]).iter().filter(|it| it["kind"] == "contact_begin");
        let touched = begins.map(|it| (it["name_a"].as_str().unwrap(), it["data_a"]["lethal"] == true));
        let ground = ("Ground", false);
        let path = [ground, ("Lava", true), ground, ("Ground", true), ground];
        if engine == "chipmunk" {
            // Its soft contacts let the sled rock while it is on two shapes, so it lands on each several times.
            assert_eq!(BTreeSet::from_iter(touched), BTreeSet::from(path));
        } else {
            assert_eq!(Vec::from_iter(touched), path, "{engine}");
            assert_eq!(report["counters"], json!({ "burns": 1, "wounds": 2, "late": 1 }), "{engine}");
        }
    }
}

#[test]
fn counters_and_conditions_carry_on_through_swaps_and_replay_alike() {
    let sandbox = sled_on_level();
    let report = sandbox.json("run game.json --swap 100:box2d --swap 215:builtin --record run.replay");
    assert_eq!(report["counters"], json!({ "burns": 1, "wounds": 2, "late": 1 }));
    let replayed = sandbox.json("replay run.replay --check");
    assert_eq!((&replayed["counters"], &replayed["hash"]), (&report["counters"], &report["hash"]));
    assert_ne!(sandbox.json("run run.replay --with scene.counters.late=5")["hash"], report["hash"]);
}

#[test]
fn data_comes_back_in_output_as_it_was_written() {
    let sandbox = Sandbox::new();
    let data = r#"{ "z": 123456789012345678901234567890, "A": [1.50, null], "é": "日本" }"#;
    let body = format!(
        r#"{{ "name": "a", "data": {data}, "counters": {{ "HP": 2.5 }}, "shapes": [{{ "circle": 1, "data": 1e999 }}] }}"#
    );
    sandbox.write("scene.json", format!(r#"{{ "bodies": [{body}] }}"#));
    let outcome = sandbox.run("run scene.json --steps 1 --json").exits(0);
    outcome.prints(&format!(r#""data": {data}"#)).prints("1e999").prints(r#""HP": 2.5"#);
    sandbox
        .run("run scene.json --steps 1 --with a.data.A.1=18446744073709551617")
        .prints("[1.50, 18446744073709551617]");
}

#[test]
fn a_box_slides_off_the_edge_of_imported_ground_without_tripping() {
    let sandbox = sled_on_level();
    for engine in ["builtin", "box2d", "box2d2", "rapier", "chipmunk"] {
        let report = sandbox.json(&format!("run game.json --engine {engine} --no-fallback --seconds 3"));
        let sled = list(&report["bodies"]).last().unwrap();
        assert!(
            (number(&sled["position"][0]) - 416.0).abs() < 2.0 && number(&sled["angle"]) < 20.0,
            "{engine}: {sled}"
        );
    }
}
