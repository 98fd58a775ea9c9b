//! A world that no file makes: in pixels, through the calls that a game uses.

use enginebay_physics::{Body, Emitter, Error, Fluid, Joint, Ragdoll, Shape, World, YAxis};

pub fn world() -> Result<World, Error> {
    let mut world = World::in_pixels(30.0, YAxis::Down)?;
    let ground = [[0.0, 100.0], [70.0, 380.0], [330.0, 420.0], [560.0, 370.0], [640.0, 90.0]];
    world.add_body(Body::fixed(Shape::chain(ground)))?;
    world.add_fluid(Fluid::rectangle([50.0, 340.0], [600.0, 420.0]).current([20.0, 0.0]))?;
    world.add_ragdoll(Ragdoll::new(70.0).at([200.0, 200.0]).angle(0.7).velocity([90.0, -40.0]))?;

    let hook = Shape::polygon([[0.0, 0.0], [60.0, 5.0], [22.0, 19.0], [9.0, 55.0]]).round(2.0).rotation(1.1);
    let hook = world.add_body(Body::dynamic(hook).at([420.0, 200.0]).spin(3.0).damping(0.3, 0.2))?;
    let log = Shape::capsule([-30.0, 4.0], [25.0, -9.0], 8.0).density(0.6);
    let log = world.add_body(Body::dynamic(log).at([340.0, 180.0]))?;
    world.add_joint(Joint::wheel(log, hook, [400.0, 200.0], [3.0, 1.0]).spring(2.0, 0.3))?;

    let pebble = Body::dynamic(Shape::rectangle(9.0, 6.0).restitution(0.4)).at([120.0, 150.0]);
    let pebbles = Emitter::new(pebble.velocity([200.0, -90.0])).rate(20.0).lifetime(1.7);
    world.add_emitter(pebbles.spread([5.0, 5.0], 0.4, 60.0).seed(u64::MAX - 7))?;
    world.explode([380.0, 240.0], 200.0, 4.0)?;
    Ok(world)
}
