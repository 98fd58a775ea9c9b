//! A Rust plugin whose bodies simply fall. Variables at compile time choose its fault: see src/lib.rs.

use std::collections::BTreeMap;
use std::hint::black_box;

use enginebay_api::*;

#[derive(Default)]
struct Stub {
    falling: BTreeMap<BodyId, BodyState>,
    gravity: Vec2,
    steps: u32,
}

fn recurse(depth: u64) -> u64 {
    black_box(recurse(black_box(depth + 1)))
}

/// Every function of the stub passes here. `step` is zero where steps do not count.
fn pass(place: &str, step: u32) -> Result {
    if place != env!("PLACE") || step.to_string() != env!("STEP") {
        return Ok(());
    }
    match env!("FAULT") {
        "Panic" => panic!("the stub lost its nerve"),
        "Error" => Err("the stub gave up".into()),
        "StackOverflow" => Err(recurse(0).to_string().into()),
        "RunawayMemory" => loop {
            black_box(vec![1u8; 1 << 20].leak());
        },
        other => panic!("only C stubs have the fault {other}"),
    }
}

impl Engine for Stub {
    fn apply(&mut self, batch: &Batch) -> Result {
        self.gravity = batch.world.gravity;
        self.falling.retain(|id, _| !batch.removed_bodies.contains(id));
        let dynamic = batch.added_bodies.iter().filter(|body| body.properties.kind == BodyKind::DYNAMIC);
        self.falling.extend(dynamic.map(|body| (body.state.id, body.state)));
        pass("Apply", self.steps + 1)
    }

    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        self.steps += 1;
        for state in self.falling.values_mut() {
            state.velocity += self.gravity * request.dt;
            state.position += state.velocity * request.dt;
            output.bodies.push(*state);
        }
        pass("Step", self.steps)
    }

    fn grab(&mut self, _: Option<&Grab>) -> Result<bool> {
        pass("Grab", 0).map(|()| false)
    }

    fn statistics(&mut self) -> Result<Vec<Statistic>> {
        pass("Statistics", 0).map(|()| vec![Statistic::count("steps", self.steps as usize)])
    }
}

impl Drop for Stub {
    fn drop(&mut self) {
        pass("Destroy", 0).unwrap();
    }
}

impl Plugin for Stub {
    fn describe() -> Result<Description> {
        // Registering a destructor is what keeps a library from being unloaded.
        thread_local!(static VERSION: String = env!("VERSION").into());
        let stub = VERSION.with(|version| Description::new("Stub", version, "Lets bodies fall"));
        let stub = stub.choice("mood", &["calm", "wild"], "Does nothing");
        pass("Describe", 0)?;
        Ok(Feature::ALL.iter().fold(stub, |stub, &feature| stub.native(feature, "pretended")))
    }

    fn create(_: &Config) -> Result<Self> {
        pass("Create", 0).map(|()| Stub::default())
    }

    fn pending_setup(_: &Config) -> Result<Option<String>> {
        Ok((env!("PLACE") == "Setup").then(|| "fetching nothing".into()))
    }

    fn set_up(_: &Config) -> Result {
        pass("Setup", 0)
    }
}

export_plugin!(Stub);
