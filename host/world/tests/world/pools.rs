//! A spawn is a new body, whatever was done to the last use of its member.

use enginebay_world::quantity::Probe;
use enginebay_world::*;

use crate::fake::*;

fn world_with_spawn(body: BodySpec) -> (World, EmitterId, Spawn) {
    let mut world = world();
    let emitter = world.add_emitter(&EmitterSpec { body, cap: 1, ..EmitterSpec::default() }).unwrap();
    let spawn = world.spawn(emitter, &Overrides::default()).unwrap().unwrap();
    (world, emitter, spawn)
}

#[test]
fn no_property_outlasts_its_spawn() {
    let walker = BodySpec { character: Some(Character::default()), ..circles(&[0.0]) };
    let (mut world, emitter, first) = world_with_spawn(walker);
    let fresh = world.body(first.id).unwrap().spec();
    for property in [
        Property::Friction(0.9),
        Property::Restitution(0.9),
        Property::Mass(9.0),
        Property::LinearDamping(0.9),
        Property::AngularDamping(0.9),
        Property::GravityScale(0.9),
        Property::Drag(Drag { k: 0.9, ..Drag::BLUNT }),
        Property::SurfaceSpeed(0.9),
        Property::RollingResistance(0.9),
        Property::Character(Character { speed: 0.9, ..Character::default() }),
    ] {
        world.apply(Edit::Set(first.id, property)).unwrap();
    }
    world.apply(Edit::RemoveBody(first.id)).unwrap();
    world.tick(&mut Fake::default()).unwrap();
    let second = world.spawn(emitter, &Overrides::default()).unwrap().unwrap();
    assert_eq!((second.id, world.body(second.id).unwrap().spec()), (first.id, fresh));
}

#[test]
fn a_spawn_that_is_released_while_disabled_is_no_longer_counted() {
    let (mut world, _, spawn) = world_with_spawn(BodySpec { name: Some("ball".into()), ..circles(&[0.0]) });
    world.apply(Edit::Enable(spawn.id, false)).unwrap();
    let mut probe = Probe::new(&"count ball".parse().unwrap(), &world, 1.0);
    assert_eq!(probe.value(&world), 1.0);
    world.apply(Edit::RemoveBody(spawn.id)).unwrap();
    assert_eq!(probe.value(&world), 0.0);
}
