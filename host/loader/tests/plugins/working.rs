//! What must simply work.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fs;
use std::time::Duration;

use enginebay_api::{
    Area, Config, Feature, Grab, JointSupplement, Output, Reason, SettingRange, Supplement, Support,
    SurfaceSupplement, Vec2,
};
use enginebay_stubs::{Fault, Place, Quirk, Stub};

use crate::bay::{Bay, STEP, body, create, fall, statistic, world};

trials! {
    a_c_plugin_describes_itself_and_runs,
    a_rust_plugin_describes_itself_and_runs,
    apply_and_step_may_come_apart,
    a_supplement_crosses_once_with_its_batch,
    a_large_world_crosses_whole,
    a_tick_allocates_nothing,
    settings_threads_and_the_folder_reach_the_plugin,
    one_worker_serves_engine_after_engine,
    two_engines_of_one_plugin_at_once,
    two_builds_of_one_engine_at_once,
    a_plugin_that_prints_and_reads,
    garbled_texts_are_made_safe,
    a_slow_step_is_timed_in_the_worker,
    a_file_overwritten_or_deleted_while_it_runs,
    older_and_newer_plugins,
    dragging_is_forwarded_and_a_refusal_remembered,
    only_finite_cells_are_passed_on,
    setup_is_announced_and_has_its_own_deadline,
    in_process_runs_here_and_reloads_new_code,
    in_process_reports_failures_and_has_no_deadline,
}

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller keeps the same rules.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same rules.
        unsafe { System.dealloc(block, layout) }
    }
}

fn a_c_plugin_describes_itself_and_runs() {
    let bay = Bay::new();
    let plugin = bay.load(&Stub::c().quirk(Quirk::Snapshots)).unwrap();
    let description = plugin.description();
    assert_eq!((&*description.name, &*description.version, &*description.summary), ("Stub", "1", ""));
    assert!(Feature::ALL.iter().all(|&feature| description.support(feature) == Support::Native));
    assert_eq!(description.concepts[0].term, "Engine");
    assert_eq!(description.settings[0].range, SettingRange::Integer(1.0..=9.0));
    assert_eq!(fall(&mut *create(&plugin).unwrap(), 4).unwrap().bodies[0].velocity, Vec2::new(0.0, -16.0));
}

fn a_rust_plugin_describes_itself_and_runs() {
    let bay = Bay::new();
    let choices = SettingRange::Choice(vec!["calm".into(), "wild".into()]);
    assert_eq!(bay.load(&Stub::rust()).unwrap().description().settings[0].range, choices);
    assert_eq!(bay.live(&Stub::rust()), Ok(()));
}

fn apply_and_step_may_come_apart() {
    let mut engine = create(&Bay::new().load(&Stub::c()).unwrap()).unwrap();
    let mut output = Output::default();
    engine.apply(&world(3).as_batch()).unwrap();
    engine.step(&STEP, &mut output).unwrap();
    assert_eq!(output.bodies.iter().map(|body| body.position.y).collect::<Vec<_>>(), [-2.0; 3]);
}

/// Two belts and a joint, whose figures add up to 7.
fn supplement() -> Supplement {
    let belts = [1.0, 2.0].map(|surface_speed| SurfaceSupplement { surface_speed, ..Default::default() });
    let mut supplement = Supplement::default();
    supplement.fill(&belts, &[JointSupplement { max_torque: 4.0, ..Default::default() }]);
    supplement
}

fn a_supplement_crosses_once_with_its_batch() {
    for in_process in [false, true] {
        let mut bay = Bay::new();
        bay.options.in_process = in_process;
        let mut engine = create(&bay.load(&Stub::c()).unwrap()).unwrap();
        engine.supplement(&supplement()).unwrap();
        assert_eq!(statistic(&mut *engine, "supplements"), 0.0);
        engine.apply(&world(1).as_batch()).unwrap();
        fall(&mut *engine, 2).unwrap();
        assert_eq!(statistic(&mut *engine, "supplemented"), 7.0);
        engine.supplement(&supplement()).unwrap();
        fall(&mut *engine, 2).unwrap();
        assert_eq!(["supplements", "supplemented"].map(|name| statistic(&mut *engine, name)), [2.0, 14.0]);
    }
}

fn a_large_world_crosses_whole() {
    let mut engine = create(&Bay::new().load(&Stub::c()).unwrap()).unwrap();
    let mut output = Output::default();
    engine.tick(&world(200_000).as_batch(), &STEP, &mut output).unwrap();
    assert!(
        output
            .bodies
            .iter()
            .map(|state| (state.id, state.position.y))
            .eq((0..200_000).map(|i| (body(i), -2.0)))
    );
}

fn a_tick_allocates_nothing() {
    let mut engine = create(&Bay::new().load(&Stub::c()).unwrap()).unwrap();
    let (mut output, no_change) = (Output::default(), world(0));
    engine.tick(&world(1000).as_batch(), &STEP, &mut output).unwrap();
    let before = ALLOCATIONS.get();
    for _ in 0..50 {
        engine.tick(&no_change.as_batch(), &STEP, &mut output).unwrap();
    }
    assert_eq!(ALLOCATIONS.get(), before);
}

fn settings_threads_and_the_folder_reach_the_plugin() {
    let bay = Bay::new();
    let plugin = bay.load(&Stub::c().quirk(Quirk::Journal)).unwrap();
    let mut config = Config::new(plugin.description());
    config.threads = 5;
    config.set("knob", 8.0);
    let mut engine = plugin.create(&config, |work| panic!("there is no {work} to do")).unwrap();
    assert_eq!((statistic(&mut *engine, "knob"), statistic(&mut *engine, "threads")), (8.0, 5.0));

    // The engine outlives its plugin, and dropping it is enough to have it destroyed.
    drop(plugin);
    fall(&mut *engine, 1).unwrap();
    drop(engine);
    let journal = fs::read_to_string(bay.folder().join("journal")).unwrap();
    assert_eq!(journal.lines().collect::<Vec<_>>(), ["create", "destroy"]);
}

fn one_worker_serves_engine_after_engine() {
    let plugin = Bay::new().load(&Stub::c()).unwrap();
    let run = || {
        let mut engine = create(&plugin).unwrap();
        fall(&mut *engine, 2).unwrap();
        assert_eq!(statistic(&mut *engine, "engines"), 1.0);
        statistic(&mut *engine, "process")
    };
    let worker = run();
    assert_ne!(worker, f64::from(std::process::id()));
    assert_eq!([run(), run()], [worker; 2]);
    assert!(plugin.is_alive());
}

fn two_engines_of_one_plugin_at_once() {
    let bay = Bay::new();
    let plugin = bay.load(&Stub::c().fault(Fault::Segfault, Place::Step(3))).unwrap();
    let (mut first, mut second) = (create(&plugin).unwrap(), create(&plugin).unwrap());
    bay.expect(fall(&mut *second, 3), Reason::Crashed, &["segmentation fault"]);
    fall(&mut *first, 2).unwrap();
}

fn two_builds_of_one_engine_at_once() {
    let (old, new) = (Bay::new(), Bay::new());
    let plugins = [old.load(&Stub::c()).unwrap(), new.load(&Stub::c().version(2)).unwrap()];
    assert_eq!(plugins.each_ref().map(|plugin| &*plugin.description().version), ["1", "2"]);
    let [mut a, mut b] = plugins.map(|plugin| create(&plugin).unwrap());
    assert_eq!(fall(&mut *a, 2), fall(&mut *b, 2));
}

fn a_plugin_that_prints_and_reads() {
    assert_eq!(Bay::new().live(&Stub::c().quirk(Quirk::Chatty)), Ok(()));
}

fn garbled_texts_are_made_safe() {
    let plugin = Bay::new().load(&Stub::c().quirk(Quirk::GarbledTexts)).unwrap();
    let safe = "red \u{fffd}]0;title\u{fffd} \u{fffd}\u{fffd}";
    assert_eq!(plugin.description().name, format!("{safe} second line"));
    let mut engine = create(&plugin).unwrap();
    assert_eq!(fall(&mut *engine, 1).unwrap().notice, safe);
    assert_eq!(engine.statistics().unwrap()[0].name, safe);
}

fn a_slow_step_is_timed_in_the_worker() {
    let mut engine = create(&Bay::new().load(&Stub::c().quirk(Quirk::Slow)).unwrap()).unwrap();
    let start = std::time::Instant::now();
    let inside = engine.tick(&world(1).as_batch(), &STEP, &mut Output::default()).unwrap();
    assert!((Duration::from_millis(180)..start.elapsed()).contains(&inside), "{inside:?}");
}

fn a_file_overwritten_or_deleted_while_it_runs() {
    let bay = Bay::new();
    let plugin = bay.load(&Stub::c()).unwrap();
    let mut engine = create(&plugin).unwrap();
    assert!(!plugin.file_has_changed());

    fs::write(&plugin.file().path, "half a file").unwrap();
    assert!(plugin.file_has_changed());
    fall(&mut *engine, 2).unwrap();

    fs::remove_file(&plugin.file().path).unwrap();
    assert!(!plugin.file_has_changed());
    drop(engine);
    fall(&mut *create(&plugin).unwrap(), 2).unwrap();
    assert_eq!(bay.load(&Stub::c().version(2)).unwrap().description().version, "2");
}

fn older_and_newer_plugins() {
    let bay = Bay::new();
    let mut older = create(&bay.load(&Stub::c().quirk(Quirk::NoExtensions)).unwrap()).unwrap();
    older.supplement(&supplement()).unwrap();
    fall(&mut *older, 2).unwrap();
    assert_eq!((older.grab(None), older.statistics()), (Ok(false), Ok(Vec::new())));

    let newer = Stub::c().quirk(Quirk::Newer).quirk(Quirk::Snapshots);
    assert_eq!(bay.load(&newer).unwrap().description().claims.len(), Feature::ALL.len());
    assert_eq!(bay.live(&newer), Ok(()));

    // A Rust plugin that has an extension which the host does not know, and lacks one that it does.
    let mut other =
        create(&bay.load(&Stub::rust().drifted("statistics/1", "statistics/2")).unwrap()).unwrap();
    fall(&mut *other, 2).unwrap();
    assert_eq!(other.statistics(), Ok(Vec::new()));
}

fn dragging_is_forwarded_and_a_refusal_remembered() {
    let bay = Bay::new();
    let grab = Grab { body: body(0), anchor: Vec2::default(), target: Vec2::new(4.0, 5.0) };
    let mut engine = create(&bay.load(&Stub::c().quirk(Quirk::Grabs)).unwrap()).unwrap();
    assert_eq!(engine.grab(Some(&grab)), Ok(true));
    assert_eq!(fall(&mut *engine, 1).unwrap().bodies[0].position, grab.target);
    assert_eq!(engine.grab(None), Ok(true));

    let mut engine = create(&bay.load(&Stub::c()).unwrap()).unwrap();
    assert_eq!((engine.grab(Some(&grab)), engine.grab(Some(&grab))), (Ok(false), Ok(false)));
    assert_eq!(statistic(&mut *engine, "grabs"), 1.0);
}

fn only_finite_cells_are_passed_on() {
    let mut engine = create(&Bay::new().load(&Stub::c().quirk(Quirk::Cells)).unwrap()).unwrap();
    let view = Area { min: Vec2::new(-1.0, -2.0), max: Vec2::new(3.0, 4.0) };
    assert_eq!(engine.broad_phase(view), Ok(vec![view]));
}

fn setup_is_announced_and_has_its_own_deadline() {
    let mut bay = Bay::new();
    let stub = Stub::c().quirk(Quirk::NeedsSetup);
    let plugin = bay.load(&stub).unwrap();
    let mut announced = Vec::new();
    for _ in 0..2 {
        plugin.create(&Config::new(plugin.description()), |work| announced.push(work.to_owned())).unwrap();
    }
    assert_eq!(announced, ["fetching nothing"]);

    bay.options.setup_timeout = Duration::from_millis(20);
    bay.expect(create(&bay.load(&stub).unwrap()), Reason::Timeout, &["setting itself up", "0.02 s"]);
}

fn in_process_runs_here_and_reloads_new_code() {
    let mut bay = Bay::new();
    bay.options.in_process = true;
    let mut engine = create(&bay.load(&Stub::c()).unwrap()).unwrap();
    fall(&mut *engine, 2).unwrap();
    assert_eq!(statistic(&mut *engine, "process"), f64::from(std::process::id()));
    for version in [1, 2] {
        assert_eq!(
            bay.load(&Stub::rust().version(version)).unwrap().description().version,
            version.to_string()
        );
    }
}

fn in_process_reports_failures_and_has_no_deadline() {
    let mut bay = Bay::new();
    bay.options.in_process = true;
    bay.options.step_timeout = Duration::from_millis(1);
    fall(&mut *create(&bay.load(&Stub::c().quirk(Quirk::Slow)).unwrap()).unwrap(), 1).unwrap();
    bay.expect(bay.load(&Stub::c().quirk(Quirk::WildTable)), Reason::Incompatible, &["wild pointer"]);
    bay.expect(bay.live(&Stub::rust().fault(Fault::Error, Place::Create)), Reason::EngineError, &["gave up"]);
}
