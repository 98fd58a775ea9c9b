//! Snapshots, which stay in the worker. A plugin's crashes and hangs in them are in `running`.

use std::fs;

use enginebay_api::Reason::{BadOutput, Incompatible, Unsupported};
use enginebay_api::{Engine, Output, Snapshot};
use enginebay_stubs::{Fault, Place, Quirk, Stub};

use crate::bay::{Bay, STEP, create, fall, statistic, world};

trials! {
    they_are_restored_in_any_order,
    each_is_released_once_and_before_its_engine_goes,
    an_engine_without_them_declines_and_goes_on,
    one_of_another_engine_never_reaches_the_plugin,
    they_cannot_use_up_the_workers_memory,
    a_bad_table_or_size_is_refused,
}

fn stub() -> Stub {
    Stub::c().quirk(Quirk::Snapshots)
}

fn save(engine: &mut dyn Engine) -> Snapshot {
    engine.save().unwrap().expect("a snapshot")
}

fn next_height(engine: &mut dyn Engine) -> f32 {
    let mut output = Output::default();
    engine.tick(&world(0).as_batch(), &STEP, &mut output).unwrap();
    output.bodies[0].position.y
}

fn they_are_restored_in_any_order() {
    let mut engine = create(&Bay::new().load(&stub()).unwrap()).unwrap();
    fall(&mut *engine, 1).unwrap();
    let saved: Vec<_> = (0..4).map(|_| (save(&mut *engine), next_height(&mut *engine))).collect();
    for place in [2, 0, 3, 3, 1, 0] {
        engine.restore(&saved[place].0).unwrap();
        assert_eq!(next_height(&mut *engine), saved[place].1);
    }
}

fn each_is_released_once_and_before_its_engine_goes() {
    let bay = Bay::new();
    let plugin = bay.load(&stub().quirk(Quirk::Journal)).unwrap();
    let mut engine = create(&plugin).unwrap();
    fall(&mut *engine, 1).unwrap();
    let mut saved: Vec<_> = (0..3).map(|_| save(&mut *engine)).collect();
    saved.truncate(1);
    next_height(&mut *engine);
    assert_eq!(statistic(&mut *engine, "snapshots"), 1.0);
    drop(engine);

    let mut next = create(&plugin).unwrap();
    drop(saved);
    fall(&mut *next, 1).unwrap();
    let journal = fs::read_to_string(bay.folder().join("journal")).unwrap();
    assert_eq!(
        journal.lines().collect::<Vec<_>>(),
        ["create", "release", "release", "release", "destroy", "create"]
    );
}

fn an_engine_without_them_declines_and_goes_on() {
    for stub in [Stub::c(), Stub::c().quirk(Quirk::NoSnapshotTable), Stub::rust()] {
        let mut engine = create(&Bay::new().load(&stub).unwrap()).unwrap();
        fall(&mut *engine, 1).unwrap();
        assert!(engine.save().unwrap().is_none());
        assert_eq!(next_height(&mut *engine), -6.0);
    }
}

fn one_of_another_engine_never_reaches_the_plugin() {
    let plugin = Bay::new().load(&stub()).unwrap();
    let first = save(&mut *create(&plugin).unwrap());
    let mut engine = create(&plugin).unwrap();
    fall(&mut *engine, 1).unwrap();
    let _own = save(&mut *engine);
    for foreign in [first, Snapshot::new(1u32, 4)] {
        assert_eq!(engine.restore(&foreign).unwrap_err().reason, Unsupported);
    }
    assert_eq!(next_height(&mut *engine), -6.0);
}

fn they_cannot_use_up_the_workers_memory() {
    let mut bay = Bay::new();
    bay.options.memory_limit = Some(128 << 20);
    let mut engine = create(&bay.load(&stub()).unwrap()).unwrap();
    let mut saved: Vec<_> = (0..100).filter_map(|_| engine.save().unwrap()).collect();
    assert_eq!(saved.len(), 33);
    saved.pop();
    assert!(engine.save().unwrap().is_some());
}

fn a_bad_table_or_size_is_refused() {
    let bay = Bay::new();
    let claims = ["claims snapshots but lacks the extension snapshot/1"];
    bay.expect(bay.load(&stub().quirk(Quirk::NoSnapshotTable)), Incompatible, &claims);
    bay.expect(
        bay.load(&stub().quirk(Quirk::NullRelease)),
        Incompatible,
        &["`release`", "snapshot/1", "is null"],
    );
    let absurd = stub().fault(Fault::AbsurdCount, Place::Save);
    bay.expect(bay.live(&absurd), BadOutput, &["while taking a snapshot", "terabyte"]);
}
