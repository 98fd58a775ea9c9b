//! How the Matter.js plugin gets its script, and each way in which that can fail.
//!
//! Every test has a cache of its own and a `PATH` that holds only what it puts there. The real npm is used once.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use base64::Engine as _;
use enginebay_tests::{Outcome, Sandbox, plugin, wait_for};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const CACHED: &str = "cache/matter-js-0.20.0/matter.js";

/// Matter's script, as the plugin fetches it with this machine's own npm.
static RELEASED: LazyLock<String> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command();
    command.env("ENGINEBAY_CACHE", sandbox.path().join("cache"));
    Outcome::of(command.args(["run", "hammer", "--engine", "matter", "--steps", "1", "--no-fallback"]))
        .exits(0);
    fs::read_to_string(sandbox.path().join(CACHED)).unwrap()
});

/// The real program, and not a version manager's shim, which would need the rest of the `PATH`.
static NODE: LazyLock<PathBuf> = LazyLock::new(|| {
    Outcome::of(Command::new("node").args(["-p", "process.execPath"])).exits(0).stdout.trim().into()
});

/// A machine with the plugin, an empty cache, and no programs yet.
struct Machine(Sandbox);

impl Machine {
    fn bare() -> Machine {
        let sandbox = Sandbox::new();
        let library = plugin("matter");
        fs::copy(&library, sandbox.engines().join(library.file_name().unwrap())).unwrap();
        fs::create_dir(sandbox.path().join("bin")).unwrap();
        sandbox.write("drop.json", json!({ "gravity": [0, -10], "bodies": [{ "circle": 0.5 }] }));
        Machine(sandbox)
    }

    fn with_node() -> Machine {
        let machine = Machine::bare();
        symlink(&*NODE, machine.path("bin/node")).unwrap();
        machine
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Installs a shell script as a program. Each run of it adds its arguments to `NAME.log`.
    fn mock(&self, name: &str, script: &str) {
        let log = self.path(&format!("{name}.log"));
        let text = format!("#!/bin/sh\nPATH=/usr/bin:/bin\necho \"$@\" >> '{}'\n{script}\n", log.display());
        let path = self.0.write(&format!("bin/{name}"), text);
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Installs an npm whose matter-js holds this script, and which takes its time.
    fn npm_serving(&self, script: &str, seconds: u32) {
        let (source, build) = (self.0.write("served.js", script), "node_modules/matter-js/build");
        self.mock(
            "npm",
            &format!("sleep {seconds}; mkdir -p {build}; cp '{}' {build}/matter.js", source.display()),
        );
    }

    fn pin_beside(&self, script: &str) {
        self.0.write("engines/matter.js", script);
        let hash = base64::engine::general_purpose::STANDARD.encode(Sha256::digest(script));
        self.0.write("engines/matter.js.integrity", format!("\u{feff}sha256-{hash}\r\n"));
    }

    fn run(&self, arguments: &str) -> Outcome {
        let mut command = self.0.command();
        command.env("PATH", self.path("bin")).env("ENGINEBAY_CACHE", self.path("cache"));
        Outcome::of(command.args(arguments.split_whitespace())).exits(0)
    }

    /// Drops a ball for a second, on Matter if that can be done. It must fall either way.
    fn drop_ball(&self, options: &str) -> Value {
        let run = self.run(&format!("run drop.json --engine matter --seconds 1 --json {options}")).json();
        let height = run["bodies"][0]["position"][1].as_f64().unwrap();
        assert!((height + 5.0).abs() < 0.1, "{run:#}");
        run
    }

    #[track_caller]
    fn runs_matter(&self, options: &str) {
        let run = self.drop_ball(options);
        assert_eq!((&run["engine"], &run["failures"]), (&json!("matter"), &json!([])));
    }

    #[track_caller]
    fn falls_back(&self, reason: &str, phrases: &[&str]) {
        let run = self.drop_ball("");
        let failure = &run["failures"][0];
        assert_eq!((&run["engine"], &failure["reason"]), (&json!("builtin"), &json!(reason)), "{failure:#}");
        for phrase in phrases {
            assert!(failure["message"].as_str().unwrap().contains(phrase), "no `{phrase}` in {failure:#}");
        }
    }

    fn cached_files(&self) -> usize {
        fs::read_dir(self.path(CACHED).parent().unwrap()).map_or(0, Iterator::count)
    }
}

/// JavaScript that writes what an expression gives to a file, as JSON.
fn writing(path: &Path, expression: &str) -> String {
    format!("require('fs').writeFileSync({}, JSON.stringify({expression}));", json!(path))
}

#[test]
fn listing_engines_starts_and_fetches_nothing() {
    let machine = Machine::bare();
    machine.mock("node", "exit 1");
    machine.mock("npm", "exit 1");
    machine.run("engines").prints("0.20.0");
    assert!(["node.log", "npm.log", "cache"].iter().all(|name| !machine.path(name).exists()));
}

#[test]
fn the_first_use_fetches_under_its_own_deadline_and_the_second_does_not() {
    let machine = Machine::with_node();
    machine.npm_serving(&RELEASED, 4);
    machine.runs_matter("--load-timeout 3");
    machine.runs_matter("");
    let log = fs::read_to_string(machine.path("npm.log")).unwrap();
    assert!(log.lines().count() == 1 && log.contains("matter-js@0.20.0 --ignore-scripts"), "{log}");
    assert_eq!(machine.cached_files(), 1);
}

#[test]
fn a_script_beside_the_plugin_comes_before_the_cache_and_npm() {
    let machine = Machine::with_node();
    machine.0.write("engines/matter.js", &*RELEASED);
    fs::create_dir_all(machine.path(CACHED).parent().unwrap()).unwrap();
    machine.0.write(CACHED, "damaged");
    machine.runs_matter("");

    fs::remove_file(machine.path("engines/matter.js")).unwrap();
    machine.falls_back("integrity", &["matter-js-0.20.0", "Delete it"]);
}

#[test]
fn without_node_nothing_is_fetched() {
    let machine = Machine::bare();
    machine.mock("npm", "exit 1");
    machine.falls_back("load_failed", &["Install Node.js"]);
    assert!(!machine.path("npm.log").exists());
}

#[test]
fn without_npm_the_message_says_where_the_script_can_be_put() {
    let machine = Machine::with_node();
    machine.falls_back("load_failed", &["no npm", "build/matter.js", "engines"]);
}

#[test]
fn without_a_network_the_message_quotes_npm() {
    let machine = Machine::with_node();
    machine.mock("npm", "echo 'npm error code ENOTFOUND' >&2; exit 1");
    machine.falls_back("load_failed", &["could not be fetched", "ENOTFOUND", "network"]);
    assert_eq!(machine.cached_files(), 0);
}

#[test]
fn a_script_with_the_wrong_hash_is_never_run_wherever_it_comes_from() {
    let machine = Machine::with_node();
    let altered = format!("{}\n{}", *RELEASED, writing(&machine.path("ran"), "true"));
    machine.npm_serving(&altered, 0);
    machine.falls_back("integrity", &["npm fetched", "expected sha384-"]);
    assert_eq!(machine.cached_files(), 0);

    // From here on a good script could be fetched, but the bad one decides.
    machine.npm_serving(&RELEASED, 0);
    machine.0.write("engines/matter.js", &altered);
    machine.falls_back("integrity", &["is not Matter.js 0.20.0", "matter.js.integrity"]);

    machine.pin_beside(&RELEASED);
    machine.0.write("engines/matter.js", &altered);
    machine.falls_back("integrity", &["does not match its pin", "expected sha256-"]);

    machine.0.write("engines/matter.js.integrity", "");
    machine.falls_back("integrity", &["it is empty"]);
    assert!(!machine.path("ran").exists());

    machine.pin_beside(&altered);
    machine.runs_matter("");
    assert!(machine.path("ran").exists());
}

#[test]
fn a_pinned_script_that_is_not_matter_is_told_from_one_that_throws() {
    let machine = Machine::with_node();
    machine.pin_beside("console.log('hello'); var Mutter = {};");
    machine.falls_back("load_failed", &["did not define Matter"]);
    machine.pin_beside("<html>");
    machine.falls_back("load_failed", &["failed as it loaded", "SyntaxError"]);
}

#[test]
fn a_node_that_dies_is_quoted() {
    let machine = Machine::with_node();
    let dying = "let n = 0; module.exports.before('Engine.update', () => {
        if (++n === 30) { console.error('Error: out of luck'); process.exit(7); } });";
    machine.pin_beside(&format!("{}\n{dying}", *RELEASED));
    machine.falls_back("crashed", &["Node ended", "7", "out of luck"]);
}

#[test]
fn teardown_empties_the_engine_and_ends_node() {
    let machine = Machine::with_node();
    let left = "{ pid: process.pid, left: [Object.keys(engine.events), engine.world.bodies, \
                engine.world.constraints, engine.detector.bodies].map((list) => list.length) }";
    let spy = writing(&machine.path("left.json"), left);
    machine.pin_beside(&format!(
        "{}\nmodule.exports.after('Engine.clear', (engine) => {{ {spy} }});",
        *RELEASED
    ));
    machine.runs_matter("");

    let seen: Value = serde_json::from_slice(&fs::read(machine.path("left.json")).unwrap()).unwrap();
    assert_eq!(seen["left"], json!([0, 0, 0, 0]));
    let probe = format!("kill -0 {}", seen["pid"]);
    wait_for("Node to end", || {
        (Outcome::of(Command::new("sh").args(["-c", &probe])).status != Some(0)).then_some(())
    });
}
