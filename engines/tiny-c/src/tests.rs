//! The C engine through its table, and the command that builds it without Cargo.

use std::ptr;

use enginebay_api::abi::{PluginTable, RawConfig, RawOutput, Slice, Status};
use enginebay_api::*;

/// The states of two balls of radius 10, mass 1 and restitution 0.8, after a step too short to move them.
fn collided(balls: [(Vec2, Vec2); 2]) -> Vec<BodyState> {
    let mut batch = BatchBuffer::default();
    for (index, (position, velocity)) in (0..).zip(balls) {
        let mut shape = ShapeDef::new(Geometry::Circle { center: Vec2::ZERO, radius: 10.0 });
        (shape.id, shape.surface.restitution) = (ShapeId { index, generation: 1 }, 0.8);
        batch.shapes.push(shape);
        let state =
            BodyState { id: BodyId { index, generation: 1 }, position, velocity, ..BodyState::default() };
        batch.added_bodies.push(BodyDef { state, first_shape: index, shape_count: 1, ..BodyDef::default() });
    }
    let config = RawConfig { folder: c"".as_ptr(), threads: 1, settings: Slice::of(&[4.0, 8.0]) };
    let request = StepRequest { dt: 1e-20, ..StepRequest::default() };
    let (mut engine, mut message, mut output) = (ptr::null_mut(), ptr::null(), RawOutput::default());
    // SAFETY: the calls keep the table's rules, and the output is copied before the engine is destroyed.
    unsafe {
        let table = &*super::enginebay_plugin_entry().cast::<PluginTable>();
        assert_eq!(table.create.unwrap()(&config, &mut engine, &mut message), Status::OK);
        assert_eq!(table.apply.unwrap()(engine, &batch.as_batch().to_raw(), &mut message), Status::OK);
        assert_eq!(table.step.unwrap()(engine, &request, &mut output, &mut message), Status::OK);
        let states = output.bodies.get().to_vec();
        assert_eq!(table.destroy.unwrap()(engine, &mut message), Status::OK);
        states
    }
}

#[test]
fn a_contact_separates_and_then_exchanges_momentum_in_any_direction() {
    for degrees in (0..360).step_by(15) {
        let along = Rotation::new((degrees as f32).to_radians()).apply(Vec2::X);
        let states = collided([(Vec2::ZERO, along * 100.0), (along * 15.0, Vec2::ZERO)]);
        let actual = [states[0].position, states[1].position, states[0].velocity, states[1].velocity];
        for (actual, expected) in actual.into_iter().zip([-2.5, 17.5, 10.0, 90.0]) {
            assert!((actual - along * expected).length() < 1e-3, "{actual:?} at {degrees}°");
        }
    }
}

#[test]
fn coincident_centres_come_apart() {
    let states = collided([(Vec2::ZERO, Vec2::ZERO); 2]);
    assert_eq!((states[1].position - states[0].position).length(), 20.0);
}

#[cfg(unix)]
#[test]
fn the_command_at_the_top_of_the_file_builds_it_without_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let source = include_str!("../tiny.c");
    std::fs::write(folder.path().join("tiny.c"), source).unwrap();
    std::fs::copy("../../engine-api/include/enginebay.h", folder.path().join("enginebay.h")).unwrap();
    let line = source.lines().find_map(|line| line.split_once("  cc ")).expect("a cc line").1;
    let built = std::process::Command::new("cc")
        .args(line.split(' '))
        .args(["-Wall", "-Wextra", "-pedantic", "-Werror"])
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    assert!(folder.path().join("libenginebay_tiny_c.so").is_file());
}
