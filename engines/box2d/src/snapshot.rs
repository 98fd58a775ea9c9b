//! Going back: Box2D's image of its world, and clones of the adapter's tables.
//!
//! An image goes back into the world that it came from, so the ids in the tables are those that are then alive.

use enginebay_adapter::{OneWay, RunningMotors, Windings};
use enginebay_api::{Result, Snapshot};

use crate::Box2d;
use crate::bodies::Bodies;
use crate::joints::Joints;
use crate::report::Reporter;
use crate::shapes::Shapes;
use crate::world::Image;

/// The tables take less than one part in this many of what the image does.
const TABLES_SHARE: usize = 8;

struct State {
    image: Image,
    bodies: Bodies,
    shapes: Shapes,
    joints: Joints,
    reporter: Reporter,
    one_way: OneWay,
    motors: RunningMotors,
    windings: Windings,
}

pub fn save(engine: &Box2d) -> Result<Snapshot> {
    // Those that are left out hold nothing from one call to the next.
    let Box2d { world, bodies, shapes, joints, reporter, one_way, motors, windings, supplement: _, awake: _ } =
        engine;
    let state = State {
        image: world.save()?,
        bodies: bodies.clone(),
        shapes: shapes.clone(),
        joints: joints.clone(),
        reporter: reporter.clone(),
        one_way: one_way.clone(),
        motors: motors.clone(),
        windings: windings.clone(),
    };
    let bytes = state.image.bytes();
    Ok(Snapshot::new(state, bytes + bytes / TABLES_SHARE))
}

pub fn restore(engine: &mut Box2d, snapshot: &Snapshot) -> Result {
    let State { image, bodies, shapes, joints, reporter, one_way, motors, windings } = snapshot.state()?;
    engine.world.restore(image)?;
    engine.bodies.clone_from(bodies);
    engine.shapes.clone_from(shapes);
    engine.joints.clone_from(joints);
    engine.reporter.clone_from(reporter);
    engine.one_way.clone_from(one_way);
    engine.motors.clone_from(motors);
    engine.windings.clone_from(windings);
    Ok(())
}
