//! Pins. A stub that crashes as it is opened shows that a refused file has not run.

use std::fs;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use enginebay_api::Reason::{Crashed, Integrity, LoadFailed, NotFound};
use enginebay_loader::write_pin;
use enginebay_stubs::{Fault, Place, Quirk, Stub};
use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::bay::Bay;

trials! {
    each_algorithm_is_accepted,
    a_written_pin_is_the_known_hash,
    pins_work_as_editors_save_them,
    only_the_strongest_algorithm_counts,
    a_wrong_pin_stops_the_file_from_running,
    a_malformed_pin_fails_closed,
    // On Windows, making a link takes a privilege.
    #[cfg(unix)]
    links_do_not_get_round_a_pin,
    unpinned_files_can_be_refused,
    dependencies_are_pinned_too,
}

fn pin_of<D: Digest>(name: &str, bytes: &[u8]) -> String {
    format!("{name}-{}", BASE64_STANDARD.encode(D::digest(bytes)))
}

fn pin_path(library: &Path) -> PathBuf {
    library.with_added_extension("integrity")
}

fn pinned(bay: &Bay, stub: &Stub, pin: impl AsRef<[u8]>) -> PathBuf {
    let library = stub.install(bay.folder(), "pinned");
    fs::write(pin_path(&library), pin).unwrap();
    library
}

fn trap() -> Stub {
    Stub::c().fault(Fault::Segfault, Place::Loading)
}

fn each_algorithm_is_accepted() {
    let (bay, bytes) = (Bay::new(), Stub::c().bytes());
    for pin in [
        pin_of::<Sha256>("sha256", &bytes),
        pin_of::<Sha384>("sha384", &bytes),
        pin_of::<Sha512>("sha512", &bytes),
    ] {
        assert!(bay.load_file(&pinned(&bay, &Stub::c(), &pin)).is_ok(), "{pin}");
        bay.expect(bay.load_file(&pinned(&bay, &trap(), &pin)), Integrity, &[&pin]);
    }
}

fn a_written_pin_is_the_known_hash() {
    let bay = Bay::new();
    let file = bay.folder().join("libabc.so");
    bay.expect(write_pin(&file), NotFound, &["no such file"]);
    fs::write(&file, "abc").unwrap();
    // The first example in FIPS 180, in Base64.
    let expected = "sha384-ywB1P0WjXou1oD1pmsZQBycsMqsO3tFjGotgWkP/W+2AhgcroefMI1i67KE0yCWn";
    assert_eq!(write_pin(&file), Ok((bay.folder().join("libabc.so.integrity"), expected.into())));
    assert_eq!(fs::read_to_string(pin_path(&file)).unwrap().trim(), expected);
    bay.expect(bay.load_file(&file), LoadFailed, &["is text"]);
}

fn pins_work_as_editors_save_them() {
    let (bay, pin) = (Bay::new(), pin_of::<Sha256>("sha256", &Stub::c().bytes()));
    let marked = format!("\u{feff}{pin}\r\n");
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for text in
        [marked.clone().into_bytes(), utf16, format!("  {}\n\n", pin.trim_end_matches('=')).into_bytes()]
    {
        assert!(bay.load_file(&pinned(&bay, &Stub::c(), text)).is_ok());
    }
}

fn only_the_strongest_algorithm_counts() {
    let (bay, bytes) = (Bay::new(), Stub::c().bytes());
    let (right, wrong) = (pin_of::<Sha512>("sha512", &bytes), pin_of::<Sha512>("sha512", b"another build"));
    assert!(bay.load_file(&pinned(&bay, &Stub::c(), format!("{wrong} {right}"))).is_ok());
    let weak = format!("{} {wrong}", pin_of::<Sha256>("sha256", &bytes));
    bay.expect(bay.load_file(&pinned(&bay, &Stub::c(), weak)), Integrity, &["does not match"]);
}

fn a_wrong_pin_stops_the_file_from_running() {
    let bay = Bay::new();
    let library = Stub::c().install(bay.folder(), "stub");
    let (_, expected) = write_pin(&library).unwrap();
    let found = pin_of::<Sha384>("sha384", &trap().bytes());
    bay.expect(bay.load(&trap()), Integrity, &["does not match its pin", &expected, &found, "enginebay pin"]);
    write_pin(&library).unwrap();
    bay.expect(bay.load(&trap()), Crashed, &["while loading"]);
}

fn a_malformed_pin_fails_closed() {
    let (bay, right) = (Bay::new(), pin_of::<Sha384>("sha384", &trap().bytes()));
    let hex = format!("sha256-{:x}", Sha256::digest(trap().bytes()));
    let cases = [
        ("", "it is empty"),
        ("md5-1B2M2Y8AsgTpgAmY7PhCfg==", "does not begin with sha256-"),
        ("sha384-", "Base64"),
        ("sha384-\x1b[31m", "Base64"),
        (&right[..right.len() - 4], "Base64"),
        (&hex, "Base64"),
        (&format!("{right} rubbish"), "`rubbish`"),
    ];
    for (pin, cause) in cases {
        bay.expect(bay.load_file(&pinned(&bay, &trap(), pin)), Integrity, &["is malformed", cause]);
    }
    let library = trap().install(bay.folder(), "other");
    fs::create_dir(pin_path(&library)).unwrap();
    bay.expect(bay.load_file(&library), Integrity, &["not a short text file"]);
}

#[cfg(unix)]
fn links_do_not_get_round_a_pin() {
    use std::os::unix::fs::symlink;
    let bay = Bay::new();
    let link = bay.folder().join("liblink.so");
    symlink(pinned(&bay, &trap(), pin_of::<Sha256>("sha256", b"")), &link).unwrap();
    bay.expect(bay.load_file(&link), Integrity, &["does not match"]);

    let library = trap().install(bay.folder(), "other");
    symlink("nowhere", pin_path(&library)).unwrap();
    bay.expect(bay.load_file(&library), Integrity, &["cannot be read"]);
}

fn unpinned_files_can_be_refused() {
    let mut bay = Bay::new();
    bay.options.require_pins = true;
    bay.expect(bay.load(&trap()), Integrity, &["has no pin", "pins are required"]);
    write_pin(&Stub::c().install(bay.folder(), "stub")).unwrap();
    assert_eq!(bay.live(&Stub::c()), Ok(()));
}

fn dependencies_are_pinned_too() {
    let mut bay = Bay::new();
    bay.options.require_pins = true;
    let support = Stub::c().quirk(Quirk::NoEntry);
    let plugin = Stub::c().needing(&support, "helpful");
    write_pin(&plugin.install(bay.folder(), "stub")).unwrap();
    let dependency = support.install(bay.folder(), "helpful");
    bay.expect(bay.load(&plugin), Integrity, &["needs", "helpful", "has no pin"]);
    write_pin(&dependency).unwrap();
    assert_eq!(bay.live(&plugin), Ok(()));
    trap().install(bay.folder(), "helpful");
    bay.expect(bay.load(&plugin), Integrity, &["needs", "helpful", "does not match"]);
}
