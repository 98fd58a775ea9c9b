//! Finding plugins, and noticing when they change.

use std::path::Path;
use std::{env, fs};

use enginebay_api::Reason;
use enginebay_loader::{Change, PluginFile, SearchPath, Watcher, probe_all};
use enginebay_stubs::{Damage, Quirk, Stub, library_path};

use crate::bay::{Bay, alone, assert_passes};

trials! {
    names_drop_lib_and_the_prefix,
    folders_are_searched_in_order,
    names_and_paths_resolve,
    a_support_library_is_listed_as_no_engine,
    the_watcher_reports_files_once_they_are_at_rest,
    the_watcher_follows_a_file_outside_the_folders,
}

/// What was found in a folder, leaving out whatever this machine has installed.
fn found_in(files: Vec<PluginFile>, folder: &Path) -> Vec<PluginFile> {
    files.into_iter().filter(|file| file.path.starts_with(folder)).collect()
}

fn names_drop_lib_and_the_prefix() {
    let names = ["libenginebay_box2d.so", "enginebay_tiny.dll", "libmy-engine.dylib", "plain.so", "lib.so"];
    assert_eq!(names.map(|file| PluginFile::at(file).name), ["box2d", "tiny", "my-engine", "plain", "lib"]);
    assert_eq!(PluginFile::at("lib\x1b[2Jx\n.so").name, "x ");
}

fn folders_are_searched_in_order() {
    if let Some(command) = alone("discovery::folders_are_searched_in_order") {
        let bay = Bay::new();
        let root = bay.folder();
        let everywhere = ["asked", "variable", "data/enginebay/engines", "bin/engines", "bin"];
        // Each name is in one folder and in all that come after it.
        for (rank, folder) in everywhere.iter().enumerate() {
            fs::create_dir_all(root.join(folder)).unwrap();
            (0..=rank).for_each(|n| _ = Damage::Empty.install(&root.join(folder), &format!("enginebay_{n}")));
        }
        Damage::Empty.install(&root.join("bin"), "unmarked");
        Damage::Empty.install(root, "enginebay_current");
        for other in [".libhidden.so", "libnotes.txt", "libenginebay_0.so.integrity"] {
            fs::write(root.join("asked").join(other), "").unwrap();
        }
        let program = root.join("bin").join(format!("host{}", env::consts::EXE_SUFFIX));
        // A link where one can be made: a fresh copy cannot be run while another test's child has it open.
        let own = env::current_exe().unwrap();
        fs::hard_link(&own, &program).or_else(|_| fs::copy(&own, &program).map(drop)).unwrap();

        let mut moved = std::process::Command::new(program);
        moved.args(command.get_args()).envs(command.get_envs().map(|(key, value)| (key, value.unwrap())));
        moved.env("ENGINEBAY_PATH", env::join_paths(["", "variable"]).unwrap());
        return assert_passes(moved.env("XDG_DATA_HOME", root.join("data")).current_dir(root));
    }
    let root = env::current_dir().unwrap();
    let found = found_in(SearchPath::new(&["asked".into()]).discover(), &root);
    // Only on Linux does a variable move the data folder.
    let data = if cfg!(target_os = "linux") { "data/enginebay/engines" } else { "bin/engines" };
    let expected = ["asked", "variable", data, "bin/engines", "bin"].into_iter().enumerate();
    let expected = expected.map(|(n, folder)| library_path(&root.join(folder), &format!("enginebay_{n}")));
    assert_eq!(found, expected.map(PluginFile::at).collect::<Vec<_>>());
}

fn names_and_paths_resolve() {
    let (bay, elsewhere) = (Bay::new(), Bay::new());
    let near = Damage::Empty.install(bay.folder(), "enginebay_near");
    let far = Damage::Empty.install(elsewhere.folder(), "far");
    let search = SearchPath::new(&[bay.folder().into()]);
    assert_eq!(search.resolve("near").unwrap().path, near);
    let cargo_built = Damage::Empty.install(bay.folder(), "my_engine");
    assert_eq!(search.resolve("my-engine").unwrap().path, cargo_built);
    assert_eq!(search.resolve(near.file_name().unwrap()).unwrap().path, near);
    assert_eq!(search.resolve(&far), Ok(PluginFile { name: "far".into(), path: far }));
    bay.expect(search.resolve(bay.folder().join("absent")), Reason::NotFound, &["no such file"]);

    let unknown = search.resolve("far").unwrap_err();
    assert_eq!(unknown.reason, Reason::NotFound);
    for phrase in ["`far`", "near", "--engine-dir", bay.folder().to_str().unwrap()] {
        assert!(unknown.message.contains(phrase), "{unknown}");
    }
}

fn a_support_library_is_listed_as_no_engine() {
    let bay = Bay::new();
    let support = Stub::c().quirk(Quirk::NoEntry);
    support.install(bay.folder(), "helpful");
    Stub::c().needing(&support, "helpful").install(bay.folder(), "engine");
    let files = found_in(SearchPath::new(&[bay.folder().into()]).discover(), bay.folder());
    let results = probe_all(&files, &bay.options, &bay.cancel).into_iter();
    let results: Vec<_> = results.map(|result| result.map(|d| d.name).map_err(|f| f.reason)).collect();
    assert_eq!(results, [Ok("Stub".into()), Err(Reason::NoEntryPoint)]);
}

fn the_watcher_reports_files_once_they_are_at_rest() {
    let bay = Bay::new();
    let later = bay.folder().join("made later");
    let mut watcher = Watcher::new(SearchPath::new(std::slice::from_ref(&later)));
    let file = PluginFile::at(library_path(&later, "new"));
    fs::create_dir(&later).unwrap();
    for growing in ["a", "ab", "abc"] {
        fs::write(&file.path, growing).unwrap();
        assert_eq!(watcher.poll(), []);
    }
    assert_eq!((watcher.poll(), watcher.poll()), (vec![Change::Appeared(file.clone())], vec![]));
    assert_eq!(found_in(watcher.files(), &later), std::slice::from_ref(&file));

    // A linker removes the old file before it writes the new one.
    fs::remove_file(&file.path).unwrap();
    assert_eq!(watcher.poll(), []);
    fs::write(&file.path, "rebuilt").unwrap();
    assert_eq!((watcher.poll(), watcher.poll()), (vec![], vec![Change::Rebuilt(file.clone())]));

    enginebay_loader::write_pin(&file.path).unwrap();
    assert_eq!((watcher.poll(), watcher.poll()), (vec![], vec![Change::Rebuilt(file.clone())]));

    fs::remove_file(&file.path).unwrap();
    assert_eq!((watcher.poll(), watcher.poll()), (vec![], vec![Change::Vanished(file)]));
}

fn the_watcher_follows_a_file_outside_the_folders() {
    let bay = Bay::new();
    let file = PluginFile::at(Damage::Empty.install(bay.folder(), "mine"));
    let mut watcher = Watcher::new(SearchPath::new(&[]));
    watcher.add(&file);
    assert_eq!((watcher.poll(), watcher.poll()), (vec![], vec![]));
    fs::write(&file.path, "rebuilt").unwrap();
    assert_eq!((watcher.poll(), watcher.poll()), (vec![], vec![Change::Rebuilt(file)]));
}
