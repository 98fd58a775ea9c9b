//! The golden hashes on this platform. `tests/run-cross` checks them on the others.

use std::collections::BTreeSet;
use std::{env, fs};

#[test]
fn every_scene_has_its_golden_hashes() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/golden.txt");
    let found: String = enginebay_cross::lines().map(|line| line + "\n").collect();
    if env::var_os("UPDATE_GOLDEN").is_some() {
        fs::write(path, &found).unwrap();
    }
    let golden = fs::read_to_string(path).unwrap();
    let [found, golden] = [&found, &golden].map(|text| BTreeSet::from_iter(text.lines()));
    let names = found.symmetric_difference(&golden).filter_map(|line| line.splitn(3, ' ').last());
    assert!(
        found == golden,
        "these differ from golden.txt: {:#?}\nIf results were meant to change, run \
         `UPDATE_GOLDEN=1 cargo test --workspace --test golden`, and then `tests/run-cross`.",
        BTreeSet::from_iter(names),
    );
}
