//! `enginebay-physics-c`, as a game in C or C++ uses it: installed, and found through pkg-config.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use enginebay_stubs::{Fault, Place, Stub};
use enginebay_tests::{Outcome, Sandbox, list, plugin, program, workspace};
use serde_json::json;

const C99: &str = "cc -x c -std=c99";
const CPP: &str = "c++ -x c++ -std=c++11";
const SHARED: &str = "$(pkg-config --cflags --libs enginebay-physics) \
                      -Wl,-rpath,$(pkg-config --variable=libdir enginebay-physics)";
const STATIC: &str = "$(pkg-config --cflags --libs enginebay-physics-static)";

/// The library, in a prefix that has been moved since it was installed.
struct Installed(Sandbox);

impl Installed {
    fn new() -> Installed {
        let sandbox = Sandbox::new();
        let mut install = sandbox.command_for(workspace().join("host/physics-c/install"));
        Outcome::of(install.arg("first").arg(program().parent().unwrap())).exits(0);
        fs::rename(sandbox.path().join("first"), sandbox.path().join("moved")).unwrap();
        Installed(sandbox)
    }

    /// Returns the program's path.
    fn compile(&self, compiler: &str, source: &Path, linking: &str) -> PathBuf {
        let warnings = "-Wall -Wextra -Wshadow -Wconversion -pedantic -Werror";
        let script = format!(r#"{compiler} {warnings} -I"$1" "$2" -x none -o game {linking}"#);
        let mut shell = self.0.command_for("sh");
        shell.env("PKG_CONFIG_PATH", self.0.path().join("moved/lib/pkgconfig"));
        Outcome::of(
            shell.args(["-c", &script, "sh"]).arg(workspace().join("engine-api/include")).arg(source),
        )
        .exits(0);
        self.0.path().join("game")
    }

    /// Cargo lets its tests find the libraries that it has built, which would hide a wrong link.
    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.0.command_for(program.as_ref());
        command.env_remove("LD_LIBRARY_PATH");
        command
    }

    fn run_under_valgrind(&self, program: &Path) -> Outcome {
        let mut valgrind = self.command("valgrind");
        valgrind.args([
            "-q",
            "--error-exitcode=9",
            "--leak-check=full",
            "--errors-for-leak-kinds=definite,indirect",
        ]);
        Outcome::of(valgrind.arg(program)).exits(0)
    }
}

fn source(name: &str) -> PathBuf {
    workspace().join("tests/tests/end_to_end/c_library").join(name)
}

#[test]
fn the_example_builds_as_c99_and_as_cpp_on_either_library_and_leaks_nothing() {
    let (installed, hello) = (Installed::new(), workspace().join("host/physics-c/examples/hello.c"));
    for (compiler, linking) in [(C99, SHARED), (CPP, SHARED), (C99, STATIC), (CPP, STATIC)] {
        installed
            .run_under_valgrind(&installed.compile(compiler, &hello, linking))
            .prints("The ball rests at y = 0.50");
    }
    // A program that is static throughout takes the archive, with what `Libs.private` names.
    fs::remove_file(installed.0.path().join("moved/lib/libenginebayphysics.so")).unwrap();
    let whole =
        installed.compile(C99, &hello, "-static $(pkg-config --static --cflags --libs enginebay-physics)");
    Outcome::of(&mut installed.command(whole)).exits(0).prints("y = 0.50");
}

#[test]
fn every_function_works_and_leaks_nothing() {
    let header = fs::read_to_string(workspace().join("host/physics-c/include/enginebay_physics.h")).unwrap();
    let tests = ["every_call.c", "check.h"].map(|name| fs::read_to_string(source(name)).unwrap()).concat();
    let functions = |text| {
        str::split(text, |c: char| !c.is_alphanumeric() && c != '_').filter(|it| it.starts_with("ebp_"))
    };
    let untested: Vec<_> =
        functions(&header).filter(|name| functions(&tests).all(|it| it != *name)).collect();
    assert!(untested.is_empty() && functions(&header).count() > 100, "{untested:?}");

    let installed = Installed::new();
    for compiler in [CPP, C99] {
        let program = installed.compile(compiler, &source("every_call.c"), SHARED);
        Outcome::of(&mut installed.command(program)).exits(0).prints("every call works");
    }
    installed.run_under_valgrind(&installed.0.path().join("game")).prints("every call works");
}

#[test]
fn a_game_gets_the_program_s_hash_on_any_engine_and_outlives_a_crash() {
    let installed = Installed::new();
    let sandbox = &installed.0;
    sandbox.write(
        "level.json",
        json!({ "bodies": [
            { "kind": "static", "position": [0, -1], "box": [100, 2] },
            { "name": "box", "position": [0, 1], "box": [1, 1] },
            { "name": "ball", "position": [3, 2], "velocity": [-2, 0], "circle": 0.5, "restitution": 0.5 },
        ], "joints": [{ "kind": "distance", "a": "box", "b": "ball" }] }),
    );
    fs::copy(plugin("box2d"), sandbox.engines().join("libbox2d.so")).unwrap();
    Stub::c().fault(Fault::Segfault, Place::Step(3)).install(&sandbox.engines(), "crash");
    for linking in [SHARED, STATIC] {
        let game = installed.compile(C99, &source("game.c"), linking);
        let play = |scene, engine: Option<&str>| {
            Outcome::of(installed.command(&game).arg(scene).args(engine)).exits(0)
        };
        for engine in [None, Some("box2d")] {
            let name = engine.unwrap_or("builtin");
            let expected = sandbox.json(&format!("run level.json --steps 120 --threads 1 --engine {name}"));
            let line = format!("{} {name}\n", expected["hash"].as_str().unwrap());
            assert_eq!(play("level.json", engine).stdout, line.repeat(2));
            assert_eq!(sandbox.json("replay game.replay --check")["hash"], expected["hash"]);
        }
        play("level.json", Some("crash")).prints(" builtin\n").tells("failed: ");
    }
}

#[test]
fn the_library_is_not_taken_for_an_engine() {
    let folder = program().parent().unwrap();
    assert!(folder.join("libenginebayphysics.so").is_file());
    let listing = Sandbox::new().json("engines");
    let names: Vec<_> =
        list(&listing["engines"]).iter().map(|engine| engine["name"].as_str().unwrap()).collect();
    assert!(names.contains(&"box2d") && !names.iter().any(|name| name.contains("physics")), "{names:?}");
}

#[test]
fn the_manual_s_code_compiles() {
    let (installed, page) =
        (Installed::new(), fs::read_to_string(workspace().join("docs/in-your-game.md")).unwrap());
    let code = page.split_once("```c\n").and_then(|(_, rest)| rest.split_once("```")).unwrap().0;
    installed.compile(
        C99,
        &installed.0.write("manual.c", code),
        "-c $(pkg-config --cflags enginebay-physics)",
    );
}
