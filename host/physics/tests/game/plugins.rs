//! Plugins, whose workers are this test's own executable. Nothing in its `main` knows of them.

use enginebay_stubs::{Fault, Place, Stub};

use crate::*;

/// One that Cargo has built beside this test's folder.
fn built(name: &str) -> String {
    let file = format!("{}enginebay_{name}{}", std::env::consts::DLL_PREFIX, std::env::consts::DLL_SUFFIX);
    std::env::current_exe().unwrap().parent().unwrap().with_file_name(file).display().to_string()
}

fn failures(events: &[Event]) -> Vec<String> {
    let message =
        |event: &Event| if let Event::EngineFailed(error) = event { Some(error.to_string()) } else { None };
    events.iter().filter_map(message).collect()
}

#[test]
fn one_call_moves_a_running_world_onto_a_plugin_and_back() -> Outcome {
    let (mut world, _) = with_floor();
    let [resting, falling] = [0.5, 9.0].map(|y| world.add_body(ball(y, y)).unwrap());
    assert_eq!(run(&mut world, 0.25).len(), 1);
    world.set_engine(&(built("box2d") + ":substeps=8"))?;
    let events = run(&mut world, 2.0);
    assert_eq!(world.engine(), "box2d:substeps=8");
    assert!(matches!(&events[..], [Event::ContactBegin(it)] if it.b.body == falling), "{events:?}");
    world.set_engine("builtin")?;
    assert_eq!((run(&mut world, 1.0), world.engine()), (vec![], "builtin"));
    [resting, falling].into_iter().for_each(|body| near(world.body(body).unwrap().position().y, 0.5, 0.01));
    Ok(())
}

#[test]
fn a_plugin_that_crashes_lies_or_hangs_costs_no_tick() -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    for (fault, words) in [(Fault::Segfault, "crashed"), (Fault::Nan, "not finite"), (Fault::Hang, "5 s")] {
        let stub = Stub::c().fault(fault, Place::Step(30)).install(folder.path(), &format!("{fault:?}"));
        let (mut world, _) = with_floor();
        let ball = world.add_body(ball(0.0, 3.0))?;
        world.set_engine(stub.to_str().unwrap())?;
        let failures = failures(&run(&mut world, 2.0));
        assert!(
            matches!(&failures[..], [only] if only.contains("at step 30") && only.contains(words)),
            "{failures:?}"
        );
        assert_eq!((world.engine(), world.ticks()), ("builtin", 240));
        near(world.body(ball)?.position().y, 0.5, 0.01);
    }
    Ok(())
}

#[test]
fn a_plugin_that_cannot_start_is_an_error_and_changes_nothing() -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let stub = Stub::c().fault(Fault::Abort, Place::Create).install(folder.path(), "broken");
    let [(mut world, _), (mut twin, _)] = [with_floor(), with_floor()];
    for world in [&mut world, &mut twin] {
        world.add_ragdoll(Ragdoll::new(2.0).at([0.0, 1.5]))?;
        run(world, 0.5);
    }
    for (engine, words) in
        [(stub.to_str().unwrap(), "could not start"), (&built("tiny"), "lacks"), ("absent", "absent")]
    {
        let error = world.set_engine(engine).unwrap_err();
        assert!(error.kind() == ErrorKind::Engine && error.to_string().contains(words), "{error}");
        assert!(!error.to_string().contains(" --"), "{error}");
    }
    assert!(failures(&run(&mut world, 0.5)).is_empty());
    run(&mut twin, 0.5);
    assert_eq!(world.hash(), twin.hash());
    Ok(())
}

#[test]
fn what_a_plugin_lacks_brings_the_built_in_engine_back_when_it_is_added() -> Outcome {
    let mut world = World::new();
    world.set_engine(&built("tiny"))?;
    let bob = world.add_body(ball(1.0, 0.0))?;
    assert_eq!((run(&mut world, 0.1), world.engine()), (vec![], "tiny"));
    world.add_joint(Joint::weld(BodyId::WORLD, bob, [0.0, 0.0]))?;
    let failures = failures(&run(&mut world, 1.0));
    assert!(matches!(&failures[..], [only] if only.contains("tiny lacks weld")), "{failures:?}");
    assert!(world.engine() == "builtin" && world.body(bob)?.position().y > -0.2);
    Ok(())
}
