//! Other programs' files, through the program; and what an installed program says of itself.

use std::fs;
use std::process::Command;

use enginebay_tests::{Outcome, Sandbox, list, number};
use serde_json::{Value, json};

/// A floor of 30 tiles whose top is at y = 48, a crate on it, and a spawn point. Gravity leans to the right.
fn level() -> String {
    let tiles = "0,".repeat(90) + &"1,".repeat(30);
    format!(
        r#"<map width="30" height="4" tilewidth="16" tileheight="16">
          <properties><property name="gravityX" value="2"/><property name="gravityY" value="10"/></properties>
          <layer name="Collision"><data encoding="csv">{tiles}</data></layer>
          <objectgroup name="Things">
            <object name="crate" x="8" y="32" width="16" height="16">
              <properties><property name="friction" value="0"/></properties>
            </object>
            <object name="spawn" x="1" y="1"><point/></object>
          </objectgroup>
        </map>"#
    )
}

fn body<'v>(run: &'v Value, name: &str) -> &'v Value {
    list(&run["bodies"]).iter().find(|body| body["name"] == name).unwrap()
}

#[test]
fn a_crate_slides_over_a_map_s_tiles_without_catching() {
    let sandbox = Sandbox::new();
    sandbox.write("level.tmx", level());
    for engine in ["builtin", "box2d", "rapier"] {
        let run = sandbox
            .json(&format!("run level.tmx --dynamic crate --seconds 4 --no-fallback --engine {engine}"));
        let [x, y] = [0, 1].map(|axis| number(&body(&run, "crate")["position"][axis]));
        // Half of 2 m/s² times 16 s², at 16 pixels a metre.
        assert!((x - 16.0 - 256.0).abs() < 1.5 && (y - 40.0).abs() < 0.2, "{engine}: {x}, {y}");
    }
}

#[test]
fn an_exported_motor_turns_its_wheel() {
    let sandbox = Sandbox::new();
    let wheel = json!({ "name": "wheel", "type": 2, "awake": true,
        "fixture": [{ "density": 1, "circle": { "center": 0, "radius": 1 } }] });
    let joint = json!({ "type": "revolute", "bodyA": 0, "bodyB": 1, "enableMotor": true, "motorSpeed": 1,
        "maxMotorTorque": 1000 });
    sandbox.write(
        "mill.json",
        json!({ "gravity": { "y": -10 }, "body": [{ "type": 0 }, wheel], "joint": [joint] }),
    );
    for engine in ["builtin", "box2d"] {
        let run = sandbox.json(&format!("run mill.json --seconds 2 --no-fallback --engine {engine}"));
        assert!((number(&body(&run, "wheel")["angle"]) - 2_f64.to_degrees()).abs() < 0.5, "{run}");
    }
}

#[test]
fn the_written_scene_runs_as_the_map_does_and_no_file_is_lost() {
    let sandbox = Sandbox::new();
    let map = sandbox.write("level.tmx", level());
    let import = "import level.tmx --dynamic crate --pixels-per-metre 32";
    sandbox.run(&format!("{import} -o scene.json")).exits(0).prints("3 bodies");
    let direct = sandbox.json("run level.tmx --dynamic crate --pixels-per-metre 32 --steps 30");
    assert_eq!(sandbox.json("run scene.json --steps 30")["hash"], direct["hash"]);
    let scene = sandbox.path().join("scene.json");
    assert_eq!(sandbox.run(import).exits(0).stdout, fs::read_to_string(&scene).unwrap());

    sandbox.run("import scene.json -o other.json").exits(2).tells("a scene already");
    sandbox.write("scene.json", "edited");
    sandbox.run("import level.tmx -o scene.json").exits(2).tells("--force");
    sandbox.run("import level.tmx -o scene.json --force --solid Colision").exits(2).tells("\"Collision\"?");
    sandbox.run("import level.tmx -o level.tmx --force").exits(2).tells("is read by this command");
    assert_eq!([scene, map].map(|path| fs::read_to_string(path).unwrap()), ["edited".into(), level()]);
    assert_eq!(sandbox.json("import level.tmx -o scene.json --force")["format"], "tiled");
}

#[test]
fn the_version_names_the_abi_and_bash_completes_an_option() {
    let sandbox = Sandbox::new();
    sandbox.run("--version").exits(0).prints("(plugin ABI 1)");
    let script = sandbox.run("completions bash").exits(0).stdout;
    let ask = r#"COMP_WORDS=(enginebay import --sol) COMP_CWORD=2; _enginebay enginebay --sol import
        echo "${COMPREPLY[@]}""#;
    let path = sandbox.write("complete.sh", script + ask);
    assert_eq!(Outcome::of(Command::new("bash").arg(path)).exits(0).stdout, "--solid\n");
}

#[test]
fn an_export_runs_as_its_scene_does_and_no_file_is_lost() {
    let sandbox = Sandbox::new();
    let values = "--with ball.restitution=0.3 --with scene.bounce_threshold=1";
    let report = sandbox.json(&format!("export hammer {values} -o out.json"));
    assert_eq!(
        (&report["file"], &report["bodies"], &report["joints"]),
        (&json!("out.json"), &json!(4), &json!(1))
    );
    let [direct, exported] =
        [&format!("hammer {values}"), "out.json"].map(|it| sandbox.json(&format!("run {it} --seconds 2")));
    for (name, axis) in [("ball", 1), ("hammer", 0), ("hammer", 1)] {
        let [was, is] = [&direct, &exported].map(|run| number(&body(run, name)["position"][axis]));
        assert!((was - is).abs() < 1e-3, "{name}: {was}, {is}");
    }

    let read = || fs::read_to_string(sandbox.path().join("out.json")).unwrap();
    let first = read();
    assert_eq!(sandbox.run(&format!("export hammer {values}")).exits(0).stdout, first);
    sandbox.write("bad.json", json!({ "bodies": [{ "circle": -1 }] }));
    for (refused, cause) in [
        ("hammer -o out.json", "give --force"),
        ("out.json -o out.json --force", "is read by this command"),
        ("bad.json -o out.json --force", "bad.json:1"),
        ("hammer --with bal.mass=1 -o out.json --force", "did you mean"),
        ("hammer -o absent/out.json", "its folder does not exist"),
    ] {
        let stderr = sandbox.run(&format!("export {refused}")).exits(2).stderr;
        assert!(stderr.contains(cause) && read() == first, "{stderr}");
    }
    let replaced = sandbox.run("export fountain -o out.json --force").exits(0).prints("Wrote out.json");
    assert!(replaced.stderr.contains("fountain: left out emitters") && read() != first);
}
