//! The flags, JSON keys and CSV columns are permanent. `tests/frozen/interface.txt` lists them, one to a line.
//! `UPDATE_INTERFACE=1` adds new ones to it, and nothing takes any away.

use std::collections::BTreeSet;
use std::{env, fs};

use enginebay_stubs::{Fault, Place, Stub};
use enginebay_tests::{Sandbox, workspace};
use serde_json::{Value, json};

/// Objects whose keys are names from engines or scenes.
const MAPS: [&str; 5] = ["counters", "settings", "features", "values", "measures"];

/// Between them, these fill every list and give every key a value. `every.json` has a joint, a stack and an emitter.
const DOCUMENTS: &[&str] = &[
    "engines",
    "engines box2d",
    "engines crash",
    "scenes",
    "run every.json --steps 60 --events --engine absent --swap 1:tiny --allow-missing --trace trace.csv",
    "run bad.json",
    "test every.json --steps 9 --engines box2d,crash",
    "sweep every.json --steps 9 --engines builtin,crash --vary ball.mass=1,2 --measure time --shard 1/2",
    "check box2d --only fall,revolute",
    "check tiny --only revolute",
    "check late --only fall",
    "check --only free-fall --write case.json",
    "bench every.json --engine box2d,tiny,crash --allow-missing --steps 9 --repeats 2 --baseline best.json",
    "compare every.json --engines box2d,tiny,crash --allow-missing --steps 60",
    "compare hammer --engine builtin,box2d --tolerance 0 --steps 9",
    "bench every.json --engine box2d,crash --allow-missing --steps 9 --quick --effort",
    "compare every.json --engines box2d,crash --allow-missing --steps 60 --effort-levels 1",
    "render every.json -o out.png --engine tiny,crash --allow-missing --steps 1 --size 16x16",
    "replay old.replay --engine tiny --allow-missing",
    "replay old.replay --engine late",
    "replay old.replay --events --steps 60",
    "import map.tmj -o map.json",
    "export every.json -o every.rube.json",
    "replay run.replay --engine late --allow-missing",
    "new project --lang c",
    "pin late",
];

/// A Tiled map with no bodies, which is worth a warning.
const MAP: &str = r#"{ "type": "map", "orientation": "orthogonal", "width": 1, "height": 1, "tilewidth": 8,
    "tileheight": 8, "tilesets": [], "layers": [] }"#;

#[test]
fn no_flag_key_or_column_goes_or_changes_its_type_and_each_new_one_is_listed() {
    let sandbox = Sandbox::new();
    let offered: BTreeSet<_> = flags(&sandbox).into_iter().chain(keys_and_columns(&sandbox)).collect();
    let path = workspace().join("tests/frozen/interface.txt");
    let listed: BTreeSet<_> = fs::read_to_string(&path).unwrap().lines().map(str::to_owned).collect();

    let gone: Vec<_> = listed.difference(&offered).collect();
    assert!(gone.is_empty(), "scripts rely on these, which are gone: {gone:#?}");
    if env::var_os("UPDATE_INTERFACE").is_some() {
        return fs::write(path, offered.into_iter().map(|line| line + "\n").collect::<String>()).unwrap();
    }
    let new: Vec<_> = offered.difference(&listed).collect();
    assert!(new.is_empty(), "if these are to be permanent, run this test with UPDATE_INTERFACE=1: {new:#?}");
}

#[test]
fn the_manual_names_every_flag() {
    let pages = fs::read_dir(workspace().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    let manual: String = pages.map(|path| fs::read_to_string(path).unwrap()).collect();
    let words: BTreeSet<_> = manual.split(|c: char| !c.is_alphanumeric() && c != '-').collect();
    let mut flags = flags(&Sandbox::new());
    flags.retain(|line| {
        line.split(' ').nth(2).is_some_and(|flag| flag.starts_with("--") && !words.contains(flag))
    });
    flags.retain(|line| !line.ends_with("--help") && !line.ends_with("--version"));
    assert!(flags.is_empty(), "{flags:#?}");
}

#[test]
fn each_command_shows_only_the_options_that_affect_it_with_its_own_defaults() {
    let sandbox = Sandbox::new();
    let probes = [
        "--json",
        "--threads",
        "--allow-missing",
        "--no-fallback",
        "--engine-dir",
        "--step-timeout",
        "--solid",
    ];
    for (command, shown, threads) in [
        ("", "-xxxxxx", "the cores less one"),
        ("run", "xxxxxxx", "the cores, up to 8"),
        ("render", "xxxxxxx", "the cores, up to 8"),
        ("replay", "xxxxxx-", "as recorded"),
        ("compare", "xxx-xxx", "the cores divided among"),
        ("bench", "xxx-xxx", "1]"),
        ("test", "xxx-xxx", "1]"),
        ("sweep", "xxx-xxx", "1]"),
        ("check", "xx--xx-", "1]"),
        ("engines", "x---x--", ""),
        ("pin", "x---x--", ""),
        ("import", "x-----x", ""),
        ("export", "x-----x", ""),
        ("scenes", "x------", ""),
        ("new", "x------", ""),
        ("schema", "-------", ""),
        ("completions", "-------", ""),
    ] {
        for asked in [format!("{command} --help"), format!("help {command}")] {
            let help = sandbox.run(&asked).exits(0).stdout;
            let found = probes.map(|flag| if flags_in(&help).contains(flag) { 'x' } else { '-' });
            assert_eq!(String::from_iter(found), shown, "{asked}");
            assert!(threads.is_empty() || help.contains(&format!("a step [default: {threads}")), "{help}");
        }
    }
}

/// Those that every command accepts, whether or not its help shows them, are listed once, under `*`.
fn flags(sandbox: &Sandbox) -> BTreeSet<String> {
    let help = |command: &str| sandbox.run(&format!("{command} -h")).exits(0).stdout;
    let top = help("");
    let commands =
        top.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> =
        commands.filter_map(|line| line.split_whitespace().next()).filter(|&name| name != "help").collect();
    let accepts = |command, flag: &String| {
        !sandbox.run(&format!("{command} {flag} -h")).stderr.contains("unexpected argument")
    };
    let mut shared = flags_in(&help("run"));
    shared.retain(|flag| commands.iter().chain(&[""]).all(|command| accepts(command, flag)));
    let mut lines: BTreeSet<_> = shared.iter().map(|flag| format!("flag * {flag}")).collect();
    lines.extend(flags_in(&top).difference(&shared).map(|flag| format!("flag (window) {flag}")));
    for command in commands {
        lines.insert(format!("command {command}"));
        lines.extend(
            flags_in(&help(command)).difference(&shared).map(|flag| format!("flag {command} {flag}")),
        );
    }
    lines
}

/// Each flag, short or long, and each of the words that it takes, if it takes only some.
fn flags_in(help: &str) -> BTreeSet<String> {
    let (mut flags, mut last) = (BTreeSet::new(), "");
    for line in help.lines().map(str::trim) {
        let names =
            line.split([' ', ',']).filter(|word| !word.is_empty()).take_while(|word| word.starts_with('-'));
        flags.extend(names.inspect(|&name| last = name).map(str::to_owned));
        flags.extend(
            line.split_once("[alias: ").and_then(|(_, rest)| rest.split(']').next()).map(str::to_owned),
        );
        let words = line.split_once("[possible values: ").and_then(|(_, rest)| rest.split(']').next());
        flags.extend(words.iter().flat_map(|words| words.split(", ")).map(|word| format!("{last} {word}")));
    }
    flags
}

fn keys_and_columns(sandbox: &Sandbox) -> BTreeSet<String> {
    Stub::c().fault(Fault::Segfault, Place::Loading).install(&sandbox.engines(), "crash");
    Stub::c().fault(Fault::Error, Place::Step(1)).install(&sandbox.engines(), "late");
    let bodies = json!([
        { "name": "floor", "kind": "static", "position": [0, -1], "shapes": [{ "box": [40, 2], "data": "any" }] },
        { "name": "ball", "position": [0, 0.49], "circle": 0.5, "data": "any", "counters": { "health": 1 } },
        { "name": "bob", "position": [5, 9], "circle": 0.5 },
    ]);
    let joints = json!([{ "kind": "revolute", "b": "bob", "anchor": [5, 10] }]);
    let emitters = json!([{ "rate": 30, "lifetime": 1, "body": { "position": [-5, 3], "circle": 0.1 } }]);
    let expect = ["y b* > 0"];
    sandbox.write(
        "every.json",
        json!({ "bodies": bodies, "joints": joints, "emitters": emitters, "expect": expect, "counters": { "score": 0 } }),
    );
    sandbox.write("run.replay", include_str!("../../frozen/recordings/version-1.replay"));
    sandbox.write("bad.json", json!({ "bodies": [{ "circle": -1 }] }));
    fs::copy(workspace().join("tests/frozen/recordings/version-1.replay"), sandbox.path().join("old.replay"))
        .unwrap();
    sandbox.write("map.tmj", MAP);
    let results = json!([{ "engine": "box2d", "step_ms": { "mean": 0, "median": 0, "p99": 0 } }]);
    let scene = json!({ "scene": "every.json", "steps": 9, "length_unit": "m", "results": results });
    sandbox.write("best.json", json!({ "threads": 1, "scenes": [scene] }));

    let mut lines = BTreeSet::new();
    for command in DOCUMENTS {
        let document = sandbox.run(&format!("{command} --json")).json();
        let name = if document.get("error").is_some() { "*" } else { command.split(' ').next().unwrap() };
        add_keys(&format!("json {name} "), &document, &mut lines);
    }
    // Some systems do not name their processor.
    lines.extend(["bench", "compare"].map(|command| format!("json {command} .host.cpu string")));
    let trace = fs::read_to_string(sandbox.path().join("trace.csv")).unwrap();
    let columns = trace.lines().next().unwrap().split(',').enumerate();
    lines.extend(columns.map(|(index, column)| format!("trace {index:02} {column}")));
    lines
}

/// The path and the type of every value within this one that is not `null`.
fn add_keys(path: &str, value: &Value, lines: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Null => return,
        Value::Array(items) => {
            return items.iter().for_each(|item| add_keys(&format!("{path}[]"), item, lines));
        }
        Value::Object(fields) => {
            let is_map = MAPS.iter().any(|map| path.ends_with(map));
            let path = |key| format!("{path}.{}", if is_map { "*" } else { key });
            return fields.iter().for_each(|(key, value)| add_keys(&path(key), value, lines));
        }
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
    };
    lines.insert(format!("{path} {kind}"));
}
