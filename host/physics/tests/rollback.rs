//! Rollback as a game uses it: under ggrs's sync test, and with handles, events and user data.

use std::hash::{DefaultHasher, Hash, Hasher};

use enginebay_physics::{
    Body, BodyId, Character, Emitter, ErrorKind, Event, Filter, Fluid, Joint, Ragdoll, Restored, Shape,
    Snapshot, World,
};
use ggrs::{GgrsError, GgrsRequest, PredictRepeatLast, SessionBuilder};

const LEFT: u8 = 1;
const RIGHT: u8 = 2;
const JUMP: u8 = 4;
const THROW: u8 = 8;

/// What the game keeps besides the world.
#[derive(Clone, Default)]
struct Score {
    thrown: Vec<BodyId>,
    goals: u64,
}

struct Game {
    world: World,
    players: [BodyId; 2],
    score: Score,
    /// Counts over all frames, also those that were rolled back: sleepers, spawns, removals and contacts.
    seen: [u32; 4],
}

impl Game {
    fn new() -> Game {
        let mut world = World::new();
        let mut add = |body| world.add_body(body).unwrap();
        add(Body::fixed(Shape::rectangle(60.0, 1.0)).at([0.0, -0.5]));
        add(Body::fixed(Shape::rectangle(2.0, 6.0).sensor()).at([0.0, 3.0]));
        for place in 0..12 {
            let at = [8.0 + (place % 3) as f32 * 1.1, 0.5 + (place / 3) as f32];
            add(Body::dynamic(Shape::rectangle(1.0, 1.0)).at(at).user_data(place));
        }
        let bob = add(Body::dynamic(Shape::circle(0.4)).at([-8.0, 4.0]));
        let player =
            |x| Body::dynamic(Shape::rectangle(0.6, 1.6)).at([x, 0.8]).character(Character::new(5.0, 1.5));
        let players = [-4.0, 4.0].map(|x| add(player(x)));
        world.add_joint(Joint::revolute(BodyId::WORLD, bob, [-6.0, 4.0])).unwrap();
        world.add_ragdoll(Ragdoll::new(1.7).at([-14.0, 2.0])).unwrap();
        world.add_fluid(Fluid::rectangle([-20.0, 0.0], [-12.0, 1.5])).unwrap();
        let drop = Body::dynamic(Shape::circle(0.1)).at([-3.0, 5.0]);
        world.add_emitter(Emitter::new(drop).rate(10.0).lifetime(1.5).spread([1.0, 0.0], 1.0, 1.0)).unwrap();
        Game { world, players, score: Score::default(), seen: [0; 4] }
    }

    /// The frame's length is no whole number of ticks, and its last changes wait for the next frame.
    fn frame(&mut self, inputs: [u8; 2]) {
        let Game { world, players, score, seen } = self;
        world.advance(0.021).unwrap();
        for event in world.events() {
            match event {
                Event::SensorBegin(contact) if score.thrown.contains(&contact.b.body) => {
                    score.goals += contact.b.user_data;
                    score.thrown.retain(|&ball| ball != contact.b.body);
                    world.remove_body(contact.b.body).unwrap();
                }
                Event::Spawned { .. } => seen[1] += 1,
                Event::Removed { .. } => seen[2] += 1,
                Event::ContactBegin(_) => seen[3] += 1,
                _ => {}
            }
        }
        seen[0] += world.bodies().filter(|body| body.is_asleep()).count() as u32;
        for (&player, input) in players.iter().zip(inputs) {
            let direction = f32::from(input & RIGHT != 0) - f32::from(input & LEFT != 0);
            world.walk(player, direction).unwrap();
            if input & JUMP != 0 {
                world.jump(player).unwrap();
            }
            if input & THROW != 0 {
                let at = world.body(player).unwrap().position();
                let ball =
                    Body::dynamic(Shape::circle(0.2)).at([at.x, at.y + 1.3]).velocity([direction * 9.0, 3.0]);
                score.thrown.push(world.add_body(ball.user_data(world.ticks())).unwrap());
            }
        }
    }

    fn checksum(&self) -> u128 {
        let Game { world, score, .. } = self;
        let mut hasher = DefaultHasher::new();
        let bodies: Vec<_> = world.bodies().map(|body| body.pose()).collect();
        let hit =
            world.cast_ray([-30.0, 0.7], [30.0, 0.7], Filter::ALL).unwrap().map(|hit| (hit.body, hit.point));
        let read = format!("{:?}", (bodies, &world.events()[..], hit));
        (world.hash(), world.ticks(), &score.thrown, score.goals, read).hash(&mut hasher);
        hasher.finish().into()
    }
}

fn inputs(rng: &mut fastrand::Rng, held: &mut [u8; 2]) -> [u8; 2] {
    *held = held.map(|keys| if rng.u8(..10) == 0 { rng.u8(..THROW) } else { keys });
    held.map(|keys| keys | if rng.u8(..12) == 0 { THROW } else { 0 })
}

struct Session;

impl ggrs::Config for Session {
    type Input = u8;
    type InputPredictor = PredictRepeatLast;
    type State = (Snapshot, Score);
    type Address = ();
}

/// `after_load` may spoil the game.
fn sync_test(distance: usize, after_load: fn(&mut Game)) -> Result<Game, GgrsError> {
    let mut session =
        SessionBuilder::<Session>::new().with_check_distance(distance).start_synctest_session()?;
    let (mut game, mut rng, mut held) = (Game::new(), fastrand::Rng::with_seed(distance as u64), [0; 2]);
    for _ in 0..250 {
        for (player, input) in inputs(&mut rng, &mut held).into_iter().enumerate() {
            session.add_local_input(player, input)?;
        }
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let state = (game.world.snapshot().unwrap(), game.score.clone());
                    cell.save(frame, Some(state), Some(game.checksum()));
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    let (snapshot, score) = cell.load().unwrap();
                    assert_eq!(game.world.restore(&snapshot).unwrap(), Restored::Exact);
                    game.score = score;
                    after_load(&mut game);
                }
                GgrsRequest::AdvanceFrame { inputs } => game.frame([inputs[0].0, inputs[1].0]),
            }
        }
    }
    Ok(game)
}

#[test]
fn ggrs_finds_no_desync_and_the_game_ends_as_one_without_rollback() {
    for distance in [2, 7] {
        let game = sync_test(distance, |_| ()).unwrap();
        assert!(game.seen.iter().all(|&count| count > 0) && game.score.goals > 0, "{:?}", game.seen);
        let (mut plain, mut rng, mut held) = (Game::new(), fastrand::Rng::with_seed(distance as u64), [0; 2]);
        (0..250).for_each(|_| plain.frame(inputs(&mut rng, &mut held)));
        assert_eq!((game.world.hash(), game.score.goals), (plain.world.hash(), plain.score.goals));
    }
}

#[test]
fn ggrs_finds_a_restore_that_has_lost_the_engines_caches() {
    let outcome = sync_test(7, |game| game.world.set_engine("builtin").unwrap());
    assert!(matches!(outcome, Err(GgrsError::MismatchedChecksum { .. })));
}

#[test]
fn snapshots_are_restored_in_any_order_and_in_any_world() {
    let (mut game, mut rng, mut held) = (Game::new(), fastrand::Rng::with_seed(1), [0; 2]);
    let mut frames = Vec::new();
    for _ in 0..200 {
        let (saved, before, input) =
            (game.world.snapshot().unwrap(), game.checksum(), inputs(&mut rng, &mut held));
        frames.push((saved, game.score.clone(), before, input));
        game.frame(input);
    }
    for _ in 0..40 {
        if rng.bool() {
            game.world = World::in_pixels(50.0, enginebay_physics::YAxis::Down).unwrap();
        }
        let rest = &frames[rng.usize(..frames.len())..];
        assert_eq!(game.world.restore(&rest[0].0).unwrap(), Restored::Exact);
        game.score = rest[0].1.clone();
        assert_eq!(game.world.poses().len(), game.world.bodies().count());
        for (saved, _, checksum, input) in rest.iter().take(10) {
            assert_eq!((game.world.ticks(), game.checksum()), (saved.ticks(), *checksum));
            game.frame(*input);
        }
    }
}

#[test]
fn handles_names_and_user_data_go_back() {
    let ball = |x| Body::dynamic(Shape::circle(0.5)).at([x, 0.0]);
    let mut world = World::new();
    let old = world.add_body(ball(0.0).name("old").user_data(1)).unwrap();
    let saved = world.snapshot().unwrap();
    world.set_user_data(old, 2).unwrap();
    let new = world.add_body(ball(2.0).name("new")).unwrap();
    world.remove_body(old).unwrap();
    assert_eq!(world.overlap_point([2.0, 0.0], Filter::ALL).unwrap(), [new]);

    world.restore(&saved).unwrap();
    assert_eq!((world.find_body("old").unwrap(), world.body(old).unwrap().user_data()), (old, 1));
    assert_eq!(world.overlap_point([0.0, 0.0], Filter::ALL).unwrap(), [old]);
    assert!(
        world.find_body("new").is_err() && world.overlap_point([2.0, 0.0], Filter::ALL).unwrap().is_empty()
    );
    world.add_body(ball(9.0)).unwrap();
    assert_eq!(world.wake(new).unwrap_err().kind(), ErrorKind::Stale);

    world.restore(&saved).unwrap();
    assert_eq!(world.add_body(ball(2.0).name("new")).unwrap(), new);
}
