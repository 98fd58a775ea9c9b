//! The mutants that no case need fail, each with the reason. Every other one must fail a case.

/// Rows of four patterns: for the list, the kind, the word's path and the spoiling. A pattern has alternatives between
/// bars, and a star at either end of one stands for any text.
#[rustfmt::skip]
const EXEMPTIONS: &[[&str; 4]] = &[
    // An engine finds a living thing by its index. It needs a generation only to report it, or to know the fixed world.
    ["removed*|changed*|impulses|forces|grab|added surfaces|added supplements", "*", "*generation", "*"],
    ["added_joints", "*", "b.generation", "*"],
    ["added_joints", "gear|pulley", "a.generation", "*"],
    ["added_bodies", "static", "state.id.generation", "*"],

    // What a kind of body does not have.
    ["added_bodies|changed_bodies", "static|kinematic", "*mass|*inertia|*damping|*gravity_scale|*fixed_rotation|*bullet|*can_sleep|*asleep", "*"],
    ["added_bodies|changed_bodies", "static", "*velocity*|*spin", "*"],
    ["bodies", "static", "*", "*"],
    // A kinematic body that stands still need not fall asleep.
    ["bodies", "kinematic", "asleep", "off"],
    // "An engine may ignore the flags and take everything." "Only a new body can arrive asleep."
    ["changed_bodies", "*", "*_changed", "on|stale"],
    ["changed_bodies", "*", "state.asleep", "*"],
    // Continuous collision is allowed where it is not required.
    ["*_bodies", "*", "properties.bullet", "on"],
    ["*world", "*", "continuous", "on"],
    // "It is the same in every batch that one engine gets."
    ["changed world", "*", "touches", "*"],

    // What a kind of shape does not have.
    ["shapes", "circle", "vertices1*", "*"],
    ["shapes", "circle|capsule", "vertices2*|vertices3*", "*"],
    ["shapes", "circle|capsule|segment", "vertices4*|vertices5*|vertices6*|vertices7*|vertex_count", "*"],
    ["shapes", "segment", "radius", "*"],
    // "Zero if the engine does not know."
    ["contacts", "*", "force", "dropped"],

    // What a kind of joint does not have.
    ["*_joints", "gear|pulley|motor|friction", "limit*|spring*|motor*|length", "*"],
    ["*_joints", "weld", "limit*|motor*|spring.target", "*"],
    ["*_joints", "revolute|prismatic|weld|wheel", "length", "*"],
    ["*_joints", "gear", "frame*", "*"],
    ["*_joints", "distance|pulley|friction", "frame_a.angle|frame_b.angle", "*"],
    ["*_joints", "friction", "frame_a*", "*"],
    ["*_joints", "wheel", "frame_b.angle", "*"],
    ["*supplements", "distance|revolute|prismatic|weld|wheel", "*", "*"],
    ["*supplements", "pulley|motor|friction", "first*|second*|error", "*"],
    ["*supplements", "gear|motor|friction", "rope|ground*", "*"],
    ["*supplements", "gear|pulley|friction", "target*", "*"],
    ["*supplements", "gear|pulley", "max*", "*"],
    ["*supplements", "motor|friction", "ratio", "*"],
    ["reactions", "distance|pulley", "torque", "*"],
    // A spring that is off has no frequency, and so does nothing if it is taken to be on.
    ["*_joints", "revolute|prismatic|wheel", "spring.enabled", "on"],
    // "Equal to `length` for a distance joint", so an engine may read either.
    ["*_joints", "distance", "spring.target", "*"],
    // "Joints whose length, limit, spring, motor or supplement has changed, and nothing else."
    ["changed_joints", "*", "kind|a.*|b.*", "*"],
    ["changed_joints", "*", "frame*|collide", "stale"],
    ["changed supplements", "*", "first*|second*", "*"],
    ["changed supplements", "*", "ground*", "stale"],
];

pub fn is_exempt(mutant: [&str; 4]) -> bool {
    let fits = |pattern: &str, text: &str| {
        let core = pattern.trim_matches('*');
        match (pattern.starts_with('*'), pattern.ends_with('*')) {
            (true, true) => text.contains(core),
            (true, false) => text.ends_with(core),
            (false, true) => text.starts_with(core),
            (false, false) => text == core,
        }
    };
    let covers =
        |row: &[&str; 4]| row.iter().zip(mutant).all(|(all, text)| all.split('|').any(|it| fits(it, text)));
    EXEMPTIONS.iter().any(covers)
}

/// The header's fields that the wrapper does not spoil, and what holds them instead.
pub const UNSEEN_FIELDS: &[&str] = &[
    // The loader refuses a plugin that gets these wrong, and its tests have a stub for each way.
    "PluginTable.abi_version",
    "PluginTable.size",
    "PluginTable.extension",
    "Description.name",
    "Setting.kind",
    "Setting.default_value",
    "Setting.min",
    "Setting.max",
    // An engine may leave out its summary, find no file in its folder, and use one thread where it may use more.
    "Description.summary",
    "Config.folder",
    "Config.threads",
    // Only a worker's memory shows a leak, so `tests/end_to_end/check.rs` has that mutant.
    "PluginTable.destroy",
    // The cases about `snapshots` have mutants of their own. The size of a snapshot is only an estimate.
    "SnapshotTable.save",
    "SnapshotTable.restore",
    "SnapshotTable.release",
    "Snapshot.handle",
    "Snapshot.bytes",
];
