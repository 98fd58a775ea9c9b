use enginebay_physics::{Body, Error, Shape, World};

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.add_body(Body::fixed(Shape::segment([-10.0, 0.0], [10.0, 0.0])))?;
    let ball = world.add_body(Body::dynamic(Shape::circle(0.5)).at([0.0, 5.0]))?;
    while !world.body(ball)?.is_asleep() {
        world.step()?;
    }
    println!("The ball rests at y = {:.2}", world.body(ball)?.position().y);
    Ok(())
}
