//! What the worker costs: `cargo bench -p enginebay-loader`. This program is also the worker.
//!
//! A round trip is the wall time of a tick in which every body moves, less the time inside the engine.

use std::time::{Duration, Instant};

use enginebay_api::{BatchBuffer, BodyDef, BodyId, Config, Output, Result, StepRequest};
use enginebay_loader::{Cancel, LoadOptions, LoadedPlugin, PluginFile};
use enginebay_stubs::Stub;

fn main() -> Result {
    enginebay_loader::run_worker_if_asked();
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let [c, rust] = [(Stub::c(), "c"), (Stub::rust(), "rust")]
        .map(|(stub, name)| PluginFile::at(stub.install(folder.path(), name)));
    let load = |file| LoadedPlugin::load(file, &LoadOptions::default(), &Cancel::new());

    println!("{:<32}{:>12}{:>12}", "", "median", "p99");
    for (file, title) in [(&c, "load a C plugin"), (&rust, "load a Rust plugin")] {
        report(title, 200, || {
            let start = Instant::now();
            load(file).map(|_plugin| start.elapsed())
        })?;
    }

    let plugin = load(&c)?;
    for (bodies, ticks) in [(100, 20_000), (10_000, 2000), (100_000, 300)] {
        let mut engine = plugin.create(&Config::new(plugin.description()), |_| {})?;
        let mut batch = BatchBuffer::default();
        batch.added_bodies.resize(bodies, BodyDef::default());
        for (body, index) in batch.added_bodies.iter_mut().zip(0..) {
            body.state.id = BodyId { index, generation: 1 };
        }
        let (request, mut output) =
            (StepRequest { dt: 1.0 / 120.0, ..StepRequest::default() }, Output::default());
        engine.tick(&batch.as_batch(), &request, &mut output)?;
        batch.clear();
        report(&format!("round trip, {bodies} bodies"), ticks, || {
            let start = Instant::now();
            let inside = engine.tick(&batch.as_batch(), &request, &mut output)?;
            Ok(start.elapsed().saturating_sub(inside))
        })?;
    }
    Ok(())
}

fn report(title: &str, count: usize, mut measure: impl FnMut() -> Result<Duration>) -> Result {
    let mut times = (0..count).map(|_| measure()).collect::<Result<Vec<_>>>()?;
    times.sort();
    println!("{title:<32}{:>12.1?}{:>12.1?}", times[count / 2], times[count * 99 / 100]);
    Ok(())
}
