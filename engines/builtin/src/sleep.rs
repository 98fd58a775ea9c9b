//! Islands of resting bodies fall asleep together, and cost nothing until one of them is woken.

use enginebay_api::{BodyState, Vec2};

use crate::body::Rest;
use crate::table::BodyIx;
use crate::world::{Sleepers, SleepingIsland, World};

/// Metres a second: a body with any point faster than this is not at rest.
pub const REST_SPEED: f32 = 0.04;
/// Seconds: nor is one that accelerates in one direction for this long. That tells a slow swing or roll from the
/// jitter of a pile, which keeps changing direction.
const ACCELERATING_TIME: f32 = 0.15;
/// Metres a second squared: the least that counts. A body on soft contacts sways by more, for no true cause.
const LEAST_ACCELERATION: f32 = 2e-4;
const LEAST_SOFT_ACCELERATION: f32 = 8e-3;
/// Seconds for which all of an island must be at rest.
const SLEEP_TIME: f32 = 0.5;

impl Rest {
    /// Takes a step of a dynamic body: the greater speed of any point of it, what its velocity gained, and
    /// whether soft constraints had a part in that.
    #[inline]
    pub fn follow(&mut self, speed: f32, gain: [f32; 3], is_on_soft: bool, dt: f32) {
        if speed >= REST_SPEED {
            return self.reset();
        }
        let gain: [f32; 3] = std::array::from_fn(|axis| gain[axis] + self.pushed[axis]);
        let least = dt * if is_on_soft { LEAST_SOFT_ACCELERATION } else { LEAST_ACCELERATION };
        let agreement: f32 = gain.iter().zip(self.gain).map(|(now, before)| now * before).sum();
        let accelerating = if agreement > least * least { self.accelerating + dt } else { 0.0 };
        *self = Rest {
            time: if accelerating > ACCELERATING_TIME { 0.0 } else { self.time + dt },
            accelerating,
            gain,
            pushed: [0.0; 3],
            ..*self
        };
    }
}

/// Wakes a sleeping body with its island, and whatever is jointed to them.
pub fn wake(world: &mut World, first: BodyIx, pending: &mut Vec<BodyIx>) {
    let World { bodies, shapes, joints, broad, pairs, islands, sleepers, .. } = world;
    if !bodies.is_asleep(first) {
        return;
    }
    let (first_body, first_contact) = (bodies.awake.len(), pairs.contacts.len());
    pending.push(first);
    while let Some(index) = pending.pop() {
        if !bodies.is_asleep(index) {
            continue;
        }
        if let Some(place) = sleepers.places[index] {
            let island = &mut sleepers.islands[place as usize];
            pairs.contacts.append(&mut island.contacts);
            island.bodies.iter().for_each(|&member| sleepers.places[member] = None);
            pending.extend(island.bodies.drain(..).rev());
            sleepers.unused.push(place);
            continue;
        }
        bodies.join_awake(index);
        islands.add(index, bodies, joints);
        shapes.of(index).for_each(|shape| broad.renew(shape));
        let partners = bodies.details[index].joints.iter().map(|&joint| joints.table[joint].other(index));
        pending.extend(partners.filter(|&other| bodies.table[other].is_dynamic()));
    }
    pairs.contacts[first_contact..].iter().for_each(|contact| islands.link(contact.bodies, bodies));
    for &body in &bodies.awake[first_body..] {
        let own = bodies.details[body].joints.iter().map(|&joint| joints.table[joint].bodies);
        own.filter(|ends| ends[1] == body).for_each(|ends| islands.link(ends, bodies));
    }
}

/// What becomes of an island.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Awake,
    Resting,
    /// With its place among the sleeping ones.
    Asleep(u32),
}

#[derive(Default)]
pub struct Scratch {
    /// By island.
    fates: Vec<Fate>,
    sleepers: Vec<BodyIx>,
}

/// Puts to sleep the islands that have rested for long enough, and corrects their reported `states`. The islands
/// must just have been split.
pub fn put_to_sleep(world: &mut World, states: &mut [BodyState], scratch: &mut Scratch) {
    if world.bodies.awake.iter().all(|&index| world.bodies.rests[index].time < SLEEP_TIME) {
        return;
    }
    find_resting_islands(world, &mut scratch.fates);
    let World { bodies, pairs, islands, sleepers, .. } = world;
    for (index, slot) in bodies.slots() {
        let fate = &mut scratch.fates[islands.root(bodies.table[index].island).index()];
        let place = match *fate {
            Fate::Awake => continue,
            Fate::Resting => sleepers.open(),
            Fate::Asleep(place) => place,
        };
        (*fate, sleepers.places[index]) = (Fate::Asleep(place), Some(place));
        sleepers.islands[place as usize].bodies.push(index);
        scratch.sleepers.push(index);
        let state = &mut states[slot.index() - 1];
        (state.velocity, state.spin, state.asleep) = (Vec2::ZERO, 0.0, true.into());
    }
    if scratch.sleepers.is_empty() {
        return;
    }
    sleepers.any = true;
    for index in scratch.sleepers.drain(..).rev() {
        bodies.leave_awake(index);
        islands.remove(index);
        let motion = &mut bodies.motions[index];
        (motion.velocity, motion.spin) = (Vec2::ZERO, 0.0);
    }
    let contacts = &mut pairs.contacts;
    for place in (0..contacts.len()).rev() {
        let contact = &contacts[place];
        let dynamic = contact.bodies[usize::from(!contact.tag.dynamic()[0])];
        if let Some(island) = contact.is_active().then(|| sleepers.places[dynamic]).flatten() {
            sleepers.islands[island as usize].contacts.push(contacts.swap_remove(place));
        }
    }
}

fn find_resting_islands(world: &mut World, fates: &mut Vec<Fate>) {
    let World { bodies, shapes, joints, pairs, islands, .. } = world;
    fates.clear();
    fates.resize(islands.count(), Fate::Resting);
    let is_moving = |body: BodyIx| bodies.motions[body].is_awake() && bodies.rests[body].time < SLEEP_TIME;
    let mut keep_awake = |body: BodyIx| {
        if bodies.motions[body].is_awake() {
            fates[islands.root(bodies.table[body].island).index()] = Fate::Awake;
        }
    };
    let mut has_moving_kinematic = false;
    for &index in &bodies.awake {
        // A motor may turn more slowly than the rest speed, and must not be frozen for it.
        let mut own = bodies.details[index].joints.iter().map(|&joint| &joints.table[joint]);
        if is_moving(index) || own.any(|joint| joint.is_driving() || is_moving(joint.other(index))) {
            keep_awake(index);
            has_moving_kinematic |= !bodies.table[index].is_dynamic();
        }
    }
    // Like a motor, a belt may be slower than the rest speed.
    if shapes.any_supplement {
        let surfaced = pairs.contacts.iter().filter(|it| it.tag.is_surfaced() && it.tag.is_touching());
        surfaced.filter(|it| it.belt_speed(shapes) != 0.0).flat_map(|it| it.bodies).for_each(&mut keep_awake);
    }
    // A kinematic body is in no island of dynamic ones, but keeps those that it touches awake.
    if has_moving_kinematic {
        for contact in pairs.contacts.iter().filter(|contact| contact.is_active()) {
            if contact.tag.dynamic() != [true; 2] && contact.bodies.into_iter().any(is_moving) {
                contact.bodies.into_iter().for_each(&mut keep_awake);
            }
        }
    }
}

impl Sleepers {
    /// The place of an empty island.
    fn open(&mut self) -> u32 {
        self.unused.pop().unwrap_or_else(|| {
            self.islands.push(SleepingIsland::default());
            self.islands.len() as u32 - 1
        })
    }
}
