//! The life of a contact: found by the broad phase, updated by the narrow phase, and dropped.
//!
//! Threads look at every pair, and single out the few to which something has happened. Those are then dealt with
//! in order on one thread.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use enginebay_api::{Failure, Reason, Result};

use crate::anticipate::Anticipation;
use crate::body::Bodies;
use crate::broad::SearchPool;
use crate::contact::Contact;
use crate::graph::Color;
use crate::history::count_collision;
use crate::joint::{Joint, Joints};
use crate::knock_on::{Collision, KnockOns};
use crate::narrow::{self, Marks, Sorting, View};
use crate::one_way::{OneWay, Passage};
use crate::pairs::Filter;
use crate::pool::{ChunkOutputs, Spares, ThreadPool};
use crate::seams::Seams;
use crate::simd::each_bit;
use crate::sleep::wake;
use crate::solver::Label;
use crate::sort;
use crate::table::{BodyIx, ShapeIx};
use crate::world::World;

/// The most pairs of shapes that may be near each other at once. They take about 2 GB.
const MAX_PAIRS: usize = 10_000_000;
/// For each body of a dense pile.
const PILE_PAIRS: usize = 4;
/// How many shapes look for neighbours on one thread at a time.
const SEARCH_CHUNK: usize = 128;

#[derive(Default)]
pub struct Scratch {
    /// One for each contact, from the narrow phase until the solver has them.
    pub labels: Vec<Label>,
    /// The bodies that a bat touches, or will in this step.
    pub batted: Vec<BodyIx>,
    found: ChunkOutputs<Found>,
    reviews: ChunkOutputs<Review>,
    sortings: Spares<Sorting>,
    /// The places of the contacts that are to be taken out of the list.
    dropped: Vec<u32>,
    /// Contacts with a sleeper that something awake has run into.
    disturbed: Vec<[BodyIx; 2]>,
    waking: Vec<BodyIx>,
    anticipation: Anticipation,
    knock_ons: KnockOns,
    seams: Seams,
    landings: Vec<usize>,
    passages: Vec<Passage>,
}

/// The new neighbours of some shapes.
#[derive(Default)]
struct Found {
    contacts: Vec<[ShapeIx; 2]>,
    overlaps: Vec<[ShapeIx; 2]>,
}

impl Found {
    #[inline]
    fn add(&mut self, pair: [ShapeIx; 2], filter: Filter) {
        let Filter { shapes, bodies, .. } = filter;
        if !filter.can_meet(pair) {
            return;
        }
        if pair.iter().any(|&shape| shapes.details[shape].sensor) {
            self.overlaps.push(narrow::ordered(pair, shapes));
        } else if pair.iter().any(|&shape| bodies.motions[shapes.table[shape].body].is_awake()) {
            self.contacts.push(narrow::ordered(pair, shapes));
        }
    }
}

/// What the narrow phase has made of a chunk of contacts.
#[derive(Default)]
struct Review {
    first: usize,
    labels: Vec<Label>,
    collisions: Vec<Collision>,
    /// Those whose shapes are no longer near each other.
    parted: Marks,
    /// Those that have [changed](has_changed).
    changed: Marks,
    /// Those that are active, and have ground.
    landings: Marks,
    passages: Vec<Passage>,
    batted: Vec<BodyIx>,
}

/// Makes a contact or an overlap of each new pair of neighbours that can meet.
pub fn find_pairs(
    world: &mut World,
    pool: &mut ThreadPool,
    searches: &SearchPool,
    scratch: &mut Scratch,
) -> Result {
    let tasks = world.broad.begin_search(pool);
    let (broad, filter, known) = (&world.broad, world.filter(), &world.pairs.set);
    let total = AtomicUsize::new(known.len());
    pool.ranges_into(tasks, SEARCH_CHUNK, &mut scratch.found, |range, found| {
        found.contacts.clear();
        found.overlaps.clear();
        if total.load(Relaxed) <= MAX_PAIRS {
            let mut search = searches.take();
            broad.new_pairs(range, &mut search, |pair| known.contains(pair), |pair| found.add(pair, filter));
            searches.release(search);
            total.fetch_add(found.contacts.len() + found.overlaps.len(), Relaxed);
        }
    });
    if total.into_inner() > MAX_PAIRS {
        scratch.found = ChunkOutputs::default();
        let message = "more than 10,000,000 pairs of shapes are near each other, which is the built-in engine's \
                       limit. Look for many bodies in one place, and spread them out or give them one `group`";
        return Err(Failure::new(Reason::EngineError, message));
    }

    let World { bodies, shapes, broad, pairs, order, .. } = world;
    broad.end_search();
    // Growing copies the list, so the first growth makes room for a dense pile. Memory that is not used costs nothing.
    let needed = pairs.contacts.len() + scratch.found.iter().map(|found| found.contacts.len()).sum::<usize>();
    if needed > pairs.contacts.capacity() {
        pairs.contacts.reserve(needed.max(PILE_PAIRS * bodies.awake.len()) - pairs.contacts.len());
    }
    for found in scratch.found.iter_mut() {
        order.found += found.contacts.len();
        found.contacts.retain(|&pair| pairs.set.insert(pair));
        pairs.contacts.extend(found.contacts.iter().map(|&pair| narrow::new_contact(pair, shapes, bodies)));
        found.overlaps.iter().for_each(|&pair| pairs.add_overlap(pair));
    }
    Ok(())
}

/// Updates every contact. Sleepers that are run into wake, and their contacts are found and updated in turn.
pub fn update_contacts(
    world: &mut World,
    dt: f32,
    pool: &mut ThreadPool,
    searches: &SearchPool,
    scratch: &mut Scratch,
) -> Result {
    // Without continuous collision nothing looks ahead, and what is fast enough passes through.
    let horizon = if world.settings.continuous.is_on() { dt } else { 0.0 };
    scratch.labels.clear();
    scratch.passages.clear();
    scratch.batted.clear();
    scratch.anticipation.predicted.clear();
    // These grow with the list of contacts, and not each time that one sets a record.
    let room = world.pairs.contacts.capacity();
    scratch.labels.reserve(room);
    scratch.landings.reserve(room.saturating_sub(scratch.landings.len()));
    scratch.dropped.reserve(room);
    world.pairs.set.events.reserve(if world.pairs.set.wants_events { room } else { 0 });
    while scratch.labels.len() < world.pairs.contacts.len() {
        review_contacts(world, [horizon, dt], pool, scratch);
        smooth_seams(world, searches, scratch);

        deactivate(world, scratch);
        activate(world, horizon, scratch);
        drop_contacts(world, scratch);
        while let Some(ends) = scratch.disturbed.pop() {
            let dynamic = ends.map(|body| world.bodies.table[body].is_dynamic());
            for (body, _) in ends.into_iter().zip(dynamic).filter(|&(_, is_dynamic)| is_dynamic) {
                wake(world, body, &mut scratch.waking);
            }
            world.islands.link(ends, &world.bodies);
        }
        follow_knock_ons(world, horizon, searches, scratch);
        find_pairs(world, pool, searches, scratch)?;
    }
    // A sleeper has no idle contacts, and must not wake on top of what it was passing.
    let is_still = |shape: ShapeIx| !world.bodies.motions[world.shapes.table[shape].body].is_awake();
    let asleep =
        world.pairs.passages.iter().filter(|it| it.is_inside && is_still(it.shape) && is_still(it.platform));
    scratch.passages.extend(asleep);
    scratch.passages.sort_unstable();
    scratch.passages.dedup();
    std::mem::swap(&mut world.pairs.passages, &mut scratch.passages);
    let mut search = searches.take();
    scratch.anticipation.pass_on(world, &mut scratch.labels, horizon, &mut search, add_to_graph);
    searches.release(search);
    Ok(())
}

/// Runs the narrow phase on the contacts that have no label yet.
fn review_contacts(world: &mut World, [horizon, dt]: [f32; 2], pool: &mut ThreadPool, scratch: &mut Scratch) {
    let World { bodies, shapes, joints, broad, pairs, sleepers, .. } = world;
    let (level, done) = (broad.level(), scratch.labels.len());
    let view = View { shapes, bodies, fat_boxes: broad.fat_boxes(), horizon, half_step: 0.5 * dt };
    let one_way = OneWay { bodies, shapes, passages: &pairs.passages };
    let (contacts, sortings) = (&mut pairs.contacts[done..], &scratch.sortings);
    pool.chunks_into(contacts, narrow::CHUNK, &mut scratch.reviews, |first, contacts, review| {
        review.first = done + first;
        let mut sorting = sortings.take();
        narrow::update(level, &view, contacts, &mut sorting);
        if shapes.any_supplement {
            for contact in contacts.iter_mut().filter(|contact| contact.tag.is_one_way()) {
                one_way.screen(contact, dt - horizon, &mut review.passages);
            }
        }
        let closing =
            sorting.findings.closing.places().map(|place| &contacts[place]).filter(|it| it.is_active());
        review.collisions.extend(closing.filter_map(|contact| Collision::of(contact, &view)));
        (review.parted, review.changed, review.landings) = Default::default();
        sorting.findings.parted.places().for_each(|place| review.parted.set_if(true, place));
        sortings.release(sorting);
        review.labels.resize(contacts.len(), Label::NONE);
        for (block, labels) in review.labels.chunks_mut(32).enumerate() {
            // Most contacts are between two awake dynamic bodies, and as active as they were. A loop without a branch passes them by.
            let (own, mut notable) = (&contacts[32 * block..][..labels.len()], 0);
            for (label, contact) in labels.iter_mut().zip(own).rev() {
                *label = Label::of(contact);
                // While nothing has slept, what is dynamic is awake, and the bodies need not be read.
                let has_sleeper = sleepers.any && are_awake(contact, bodies) != [true; 2];
                notable = notable << 1 | u32::from(!contact.is_routine() | has_sleeper);
            }
            for (place, contact) in each_bit(notable).map(|lane| (32 * block + lane, &own[lane])) {
                review.changed.set_if(has_changed(contact, bodies), place);
                review.landings.set_if(contact.tag.has_ground() & contact.is_active(), place);
                if contact.tag.is_swept() && contact.is_active() {
                    find_batted(contact, &view, joints, &mut review.batted);
                }
            }
        }
    });
}

/// Whether a contact has become active or idle, lacks a colour, expects a blow, or has a body that sleeps.
#[inline]
fn has_changed(contact: &Contact, bodies: &Bodies) -> bool {
    let (tag, [awake_a, awake_b]) = (contact.tag, are_awake(contact, bodies));
    let has_sleeper = (tag.dynamic()[0] & !awake_a) | (tag.dynamic()[1] & !awake_b);
    let as_active = has_sleeper | tag.expects_blow() | !tag.color.is_shared();
    let as_idle = !(awake_a | awake_b) | (tag.color != Color::NONE);
    (contact.is_active() & as_active) | (!contact.is_active() & as_idle)
}

/// Mends the contacts at the [seams](crate::seams) of walls.
fn smooth_seams(
    world: &mut World,
    searches: &SearchPool,
    Scratch { reviews, seams, landings, .. }: &mut Scratch,
) {
    landings.clear();
    reviews.iter_mut().for_each(|review| landings.extend(review.landings.places(review.first)));
    let mut search = searches.take();
    let mut changed =
        seams.smooth(world, landings, &mut search).iter().map(|&place| place as usize).peekable();
    searches.release(search);
    for review in reviews.iter_mut() {
        while let Some(place) = changed.next_if(|&place| place < review.first + review.labels.len()) {
            let contact = &world.pairs.contacts[place];
            review.labels[place - review.first] = Label::of(contact);
            review.changed.set_if(!contact.is_active(), place - review.first);
        }
    }
}

/// Lists the body that a contact's bat pushes, if the bat is kinematic, or turns on one joint that drives or holds it.
#[inline]
fn find_batted(
    contact: &Contact,
    View { bodies, shapes, half_step, .. }: &View,
    joints: &Joints,
    batted: &mut Vec<BodyIx>,
) {
    for end in (0..2).filter(|&end| contact.tag.dynamic()[1 - end]) {
        let (body, shape) = (contact.bodies[end], &shapes.table[contact.shapes[end]]);
        let swings = |joint: &Joint| {
            joint.is_driving() || joint.has(Joint::SPRING) || !bodies.table[joint.other(body)].is_dynamic()
        };
        let is_driven = || {
            !contact.tag.dynamic()[end]
                || matches!(bodies.details[body].joints[..], [joint] if swings(&joints.table[joint]))
        };
        if narrow::is_bat(shape, 2.0 * half_step * bodies.motions[body].spin) && is_driven() {
            batted.push(contact.bodies[1 - end]);
        }
    }
}

#[inline]
fn are_awake(contact: &Contact, bodies: &Bodies) -> [bool; 2] {
    contact.bodies.map(|body| bodies.motions[body].is_awake())
}

/// Takes the contacts that are no longer solved out of the graph, and lists those that are of no more use.
fn deactivate(world: &mut World, Scratch { labels, reviews, dropped, passages, batted, .. }: &mut Scratch) {
    let World { bodies, shapes, pairs, islands, .. } = world;
    for review in reviews.iter_mut() {
        labels.extend(&review.labels);
        passages.append(&mut review.passages);
        batted.append(&mut review.batted);
        dropped.extend(review.parted.places(review.first).map(|place| place as u32));
        for place in review.changed.places(review.first) {
            let contact = &mut pairs.contacts[place];
            let is_asleep = are_awake(contact, bodies) == [false; 2];
            if is_asleep || !contact.is_active() {
                contact.tag.set_expects_blow(false);
                let color = std::mem::replace(&mut contact.tag.color, Color::NONE);
                if color != Color::NONE {
                    pairs.graph.release(color, contact.moved());
                    islands.unlink(contact.bodies, bodies);
                }
                pairs.set_touching(place, false, shapes);
                dropped.extend(is_asleep.then_some(place as u32));
            }
        }
    }
}

/// Colours the contacts that are now to be solved, links their islands, and finds who must wake.
fn activate(
    world: &mut World,
    horizon: f32,
    Scratch { labels, reviews, disturbed, anticipation, .. }: &mut Scratch,
) {
    for place in reviews.iter_mut().flat_map(|review| review.changed.places(review.first)) {
        let contact = &world.pairs.contacts[place];
        let ([awake_a, awake_b], Contact { tag, bodies: ends, .. }) =
            (are_awake(contact, &world.bodies), *contact);
        if !(contact.is_active() && (awake_a || awake_b)) {
            continue;
        }
        if awake_a != awake_b && tag.dynamic()[usize::from(awake_a)] {
            disturbed.push(ends);
        }
        let [a, b] = ends.map(|body| world.bodies.motions[body].velocity);
        if tag.color == Color::NONE || tag.expects_blow() {
            let expects_blow = anticipation.note(contact, b - a, world, horizon);
            world.pairs.contacts[place].tag.set_expects_blow(expects_blow);
        }
        if tag.color == Color::OVERFLOW {
            let contact = &mut world.pairs.contacts[place];
            contact.tag.color = world.pairs.graph.take(contact.moved());
            labels[place] = Label::of(contact);
        } else if tag.color == Color::NONE {
            labels[place] = add_to_graph(world, place);
            count_collision(world, place);
        }
    }
}

/// Finds whom the hard blows will send into whom, and who must wake for that.
fn follow_knock_ons(
    world: &mut World,
    horizon: f32,
    searches: &SearchPool,
    Scratch { reviews, knock_ons, anticipation, waking, .. }: &mut Scratch,
) {
    let (first, known) =
        (reviews.iter_mut().flat_map(|review| review.collisions.drain(..)), anticipation.predicted.len());
    let mut search = searches.take();
    knock_ons.play(first, world, horizon, &mut search, &mut anticipation.predicted);
    searches.release(search);
    for shape in anticipation.predicted[known..].iter().flat_map(|meeting| meeting.pair) {
        let body = world.shapes.table[shape].body;
        if world.bodies.table[body].is_dynamic() {
            wake(world, body, waking);
        }
    }
}

/// Colours a contact that has become active, and links its islands.
#[inline]
fn add_to_graph(World { bodies, pairs, islands, .. }: &mut World, place: usize) -> Label {
    let contact = &mut pairs.contacts[place];
    contact.tag.color = pairs.graph.take(contact.moved());
    islands.link(contact.bodies, bodies);
    Label::of(contact)
}

fn drop_contacts(World { pairs, shapes, .. }: &mut World, Scratch { labels, dropped, .. }: &mut Scratch) {
    sort::indices(dropped);
    dropped.dedup();
    // In a loop of their own, the cache misses of these overlap.
    dropped.iter().for_each(|&place| pairs.set.remove(pairs.contacts[place as usize].shapes, false, shapes));
    for place in dropped.drain(..).rev() {
        labels.swap_remove(place as usize);
        pairs.contacts.swap_remove(place as usize);
    }
}
