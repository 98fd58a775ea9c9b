//! The committed header must be what the crate generates. `UPDATE_HEADER=1` rewrites it.

use std::fs;
use std::path::Path;

const PREFACE: &str = "\
/* Engine Bay's 2D physics for games, in C99 and C++. SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Generated from the enginebay-physics-c crate: change that, not this.
 *
 * Errors. A call that can fail returns a status, which is EBP_OK (0) if it has worked, and ebp_error() says why not. A
 *   refused call changes nothing, and sets its results to zero. A null pointer, an unknown tag, a stale id and a NaN are
 *   all errors. A pointer that is not null must be valid, and a text must be UTF-8 that ends with a zero.
 * Descriptions. Start each from its function, such as ebp_circle, which sets the defaults, and then change its fields. A
 *   default that is not stated is zero. A call copies what it is given, and keeps no pointer.
 * Memory. Free each world and each snapshot, and nothing else. A text or an array that a function returns is the world's.
 *   It lasts until that same function is called on that world again, whatever else is done to the world meanwhile. A
 *   returned text is never null, but empty where there is none.
 * Units. Lengths, speeds and accelerations are in metres, or in pixels. Angles are in radians, from +x toward +y. Masses,
 *   forces, torques and impulses are always in kg, N, N m and N s.
 * Threads. A world may be used on any thread, but on one at a time. Worlds share nothing.
 * Versions. Compile with the header of the library that you link: structs may grow between releases. */";

fn generate(root: &Path) -> String {
    let config = cbindgen::Config {
        language: cbindgen::Language::C,
        header: Some(PREFACE.into()),
        include_guard: Some("ENGINEBAY_PHYSICS_H".into()),
        cpp_compat: true,
        style: cbindgen::Style::Type,
        documentation_style: cbindgen::DocumentationStyle::C99,
        usize_is_size_t: true,
        function: cbindgen::FunctionConfig { args: cbindgen::Layout::Horizontal, ..Default::default() },
        no_includes: true,
        sys_includes: ["stdbool.h", "stddef.h", "stdint.h"].map(Into::into).into(),
        export: cbindgen::ExportConfig { exclude: vec!["Text".into()], ..Default::default() },
        ..Default::default()
    };
    let mut header = Vec::new();
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs"));
    builder.generate().expect("cbindgen reads the crate").write(&mut header);
    // A `Text` is a plain pointer.
    let header = String::from_utf8(header).unwrap();
    header.replace("const Text *", "const char *const *").replace("Text ", "const char *")
}

#[test]
fn the_committed_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (path, generated) = (root.join("include/enginebay_physics.h"), generate(root));
    if std::env::var_os("UPDATE_HEADER").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let committed = fs::read_to_string(&path).unwrap();
    assert!(committed == generated, "run `UPDATE_HEADER=1 cargo test -p enginebay-physics-c --test header`");
}
