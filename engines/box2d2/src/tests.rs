//! The adapter's sources. Its behaviour is tested through the program, in `tests`.

#[cfg(unix)]
#[test]
fn the_adapter_compiles_without_a_warning() {
    let files = std::fs::read_dir("cpp").unwrap().map(|entry| entry.unwrap().path());
    let built = std::process::Command::new("c++")
        .args("-std=c++17 -fsyntax-only -Wall -Wextra -Wshadow -pedantic -Werror".split(' '))
        .args(["-I../../engine-api/include", "-I../adapter-cpp/include"])
        .args(files.filter(|path| path.extension().is_some_and(|ending| ending == "cpp")))
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
}
