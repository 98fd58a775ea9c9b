//! An author follows `docs/plugins.md`, with a program that is installed far from this project.

use std::path::Path;
use std::{env, fs};

use enginebay_tests::{Outcome, Sandbox, program, workspace};

/// The first block of shell commands under a heading of the page.
fn commands_under(heading: &str) -> String {
    let page = fs::read_to_string(workspace().join("docs/plugins.md")).unwrap();
    let section = page.split_once(&format!("\n{heading}\n")).unwrap().1;
    section.split_once("```sh\n").unwrap().1.split_once("```").unwrap().0.to_owned()
}

fn follow(heading: &str) {
    let sandbox = Sandbox::new();
    let installed = sandbox.path().join("bin");
    fs::create_dir(&installed).unwrap();
    // Another process makes the copy: a file that this one had open while a test forked could not be run.
    Outcome::of(sandbox.command_for("cp").arg(program()).arg(&installed)).exits(0);
    let path = env::var_os("PATH").unwrap();
    let mut shell = sandbox.command_for("sh");
    shell.env("PATH", env::join_paths([installed].into_iter().chain(env::split_paths(&path))).unwrap());
    // The interface's dependencies are compiled quickly, and once for all runs of this test.
    shell.env("CARGO_BUILD_BUILD_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/new-plugin"));
    shell
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
        .env("CARGO_NET_OFFLINE", "true")
        .env_remove("CARGO_TARGET_DIR");
    let outcome = Outcome::of(shell.args(["-ec", &commands_under(heading)])).exits(0).prints("on my_engine:");
    assert!(!outcome.stderr.contains("warning"), "{outcome}");

    let listing =
        sandbox.json("engines my_engine --engine-dir my_engine --engine-dir my_engine/target/release");
    assert_eq!(listing["title"], "my_engine");
}

#[test]
fn the_page_leads_to_a_checked_plugin_in_rust() {
    follow("### Rust");
}

#[test]
fn the_page_leads_to_a_checked_plugin_in_c() {
    follow("### C");
}

#[test]
fn the_page_leads_to_a_checked_adapter_in_cpp() {
    follow("### C++");
}

#[test]
fn an_exception_in_a_cpp_adapter_is_a_failure_with_its_message() {
    let sandbox = Sandbox::new();
    sandbox.run("new mine --lang c++").exits(0);
    let source = fs::read_to_string(sandbox.path().join("mine/mine.cpp")).unwrap();
    let throws = r#"
        if (substeps == 1) throw eb::Error("the pump is dry");
        if (substeps == 2) throw std::logic_error("two gears in one place");
        if (substeps == 3) throw 3;
        if (substeps == 4) bodies[EbBodyId{0, 99}];
        world.step("#;
    sandbox.write("mine/mine.cpp", source.replace("world.step(", throws));
    let strict = "CXXFLAGS=-Wall -Wextra -Wshadow -pedantic -Werror";
    Outcome::of(sandbox.command_for("make").args(["-C", "mine", strict])).exits(0);

    sandbox.write("ball.json", r#"{ "bodies": [{ "circle": 1 }] }"#);
    for (substeps, reason, message) in [
        (1, "engine_error", "the pump is dry"),
        (2, "crashed", "two gears in one place"),
        (3, "crashed", "an exception"),
        (4, "engine_error", "nothing has the id 0:99"),
    ] {
        let command =
            format!("run ball.json --engine mine:substeps={substeps} --engine-dir mine --no-fallback --json");
        let failure = sandbox.run(&command).exits(1).json()["failures"][0].take();
        assert!(failure["reason"] == reason && failure["message"].to_string().contains(message), "{failure}");
    }
}

#[test]
fn a_project_is_named_after_its_folder_and_overwrites_nothing() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("new deep/Fast-2D --lang c")["engine"], "fast_2d");
    let source = sandbox.path().join("deep/Fast-2D/fast_2d.c");
    assert!(
        fs::read_to_string(&source).unwrap().contains("fast_2d.c -o "),
        "the `cc` line is the project's own"
    );

    fs::write(&source, "my work").unwrap();
    for command in ["new deep/Fast-2D --lang c", "new deep/Fast-2D --lang rust", "new deep/Fast-2D/fast_2d.c"]
    {
        sandbox.run(command).exits(2).tells("already in use");
    }
    assert_eq!(fs::read_to_string(&source).unwrap(), "my work");
    sandbox.run("new builtin").exits(2).tells("cannot be named");
}

#[test]
fn the_licence_that_a_project_gets_is_this_projects() {
    let sandbox = Sandbox::new();
    sandbox.run("new mine --lang c").exits(0);
    let licence = |folder: &Path| fs::read_to_string(folder.join("LICENSE-MIT")).unwrap();
    assert_eq!(licence(&sandbox.path().join("mine")), licence(workspace()));
}
