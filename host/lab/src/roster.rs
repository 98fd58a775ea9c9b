//! Which body of an edited scene each body of the running world is, and likewise for joints.
//!
//! A run goes on while its text is edited, and its inputs name bodies by serial number. Removing an entry or growing a
//! generator moves the numbers of all that follow it.

use std::collections::HashMap;
use std::ops::Range;

use enginebay_scene::Scene;
use enginebay_scene::edit::{Editor, EntryId, List, Matching};
use enginebay_world::{Aliases, JointSerial, Serial, World};

use crate::Input;
use crate::recording::Entry;

/// Bodies and then joints, as [`Origins::serials`](enginebay_scene::Origins::serials) has them.
type Both<T> = [T; 2];

/// A stretch of serials, and the first of those that they stand for.
type Block = (Range<u64>, u64);

#[derive(Clone, Debug, Default)]
pub(crate) struct Roster {
    /// From the running world to the scene, in order.
    blocks: Both<Vec<Block>>,
    /// The running world's serials that have been entries at any time. The rest are spawns.
    written: Both<Vec<Range<u64>>>,
    /// How many serials the scene starts with.
    counts: Both<u64>,
    /// The ticks a second at which the running world has started, and those of the scene.
    rates: [f64; 2],
}

fn counts(scene: &Scene) -> Both<u64> {
    let (body, joint) = scene.world.next_serials();
    [body.0, joint.0]
}

impl Roster {
    /// For a world that has started as this scene.
    pub fn new(scene: &Scene) -> Roster {
        let counts = counts(scene);
        Roster {
            blocks: counts.map(|it| vec![(0..it, 0)]),
            written: counts.map(|it| std::iter::once(0..it).collect()),
            counts,
            rates: [scene.world.settings().hz; 2],
        }
    }

    pub fn body(&self, running: Serial) -> Option<Serial> {
        find(&self.blocks[0], running.0).map(Serial)
    }

    pub fn joint(&self, running: JointSerial) -> Option<JointSerial> {
        find(&self.blocks[1], running.0).map(JointSerial)
    }

    pub fn running_body(&self, written: Serial) -> Option<Serial> {
        find_back(&self.blocks[0], written.0).map(Serial)
    }

    pub fn running_joint(&self, written: JointSerial) -> Option<JointSerial> {
        find_back(&self.blocks[1], written.0).map(JointSerial)
    }

    /// Follows a change of the text. `earlier` reads the text of `old`.
    pub fn follow(&mut self, (old, new): (&Scene, &Scene), earlier: &Editor, matching: &Matching) {
        let mut moves = Both::<Vec<Block>>::default();
        let entries = [List::Bodies, List::Joints].into_iter().flat_map(|list| earlier.entries(list));
        for (before, after) in entries.filter_map(|entry| Some((entry, matching.later(entry)?))) {
            let pairs = old.origins.serials(before).into_iter().zip(new.origins.serials(after));
            for (moves, (from, to)) in moves.iter_mut().zip(pairs) {
                push(moves, from.start..from.end.min(from.start + (to.end - to.start)), to.start);
            }
        }
        moves.iter_mut().zip(unwritten(old, new)).for_each(|(moves, more)| moves.extend(more));
        for (blocks, mut moves) in self.blocks.iter_mut().zip(moves) {
            moves.sort_by_key(|(from, _)| from.start);
            let mut joined = Vec::new();
            for (running, first) in std::mem::take(blocks) {
                let written = first..first + (running.end - running.start);
                let from_here = &moves[moves.partition_point(|(from, _)| from.end <= written.start)..];
                for (from, to) in from_here.iter().take_while(|(from, _)| from.start < written.end) {
                    let (start, end) = (from.start.max(written.start), from.end.min(written.end));
                    push(
                        &mut joined,
                        running.start + (start - first)..running.start + (end - first),
                        to + (start - from.start),
                    );
                }
            }
            *blocks = joined;
        }
        (self.counts, self.rates[1]) = (counts(new), new.world.settings().hz);
    }

    /// Notes that an entry of the scene was spawned into the running world, from these serials on.
    pub fn add(&mut self, scene: &Scene, entry: EntryId, (body, joint): (Serial, JointSerial)) {
        for (which, (written, first)) in
            scene.origins.serials(entry).into_iter().zip([body.0, joint.0]).enumerate()
        {
            let running = first..first + (written.end - written.start);
            if !running.is_empty() {
                let place = self.blocks[which].partition_point(|(it, _)| it.start < first);
                self.blocks[which].insert(place, (running.clone(), written.start));
                self.written[which].push(running);
            }
        }
    }

    /// Makes a world that is about to start as the earlier scene go by the serials of the later one.
    pub fn rename(&self, world: &mut World) {
        let (body, joint) = world.next_serials();
        let aliases = |which: usize, own| Aliases {
            pairs: self.blocks[which].clone(),
            counts: [own, self.counts[which]],
        };
        world.set_aliases([aliases(0, body.0), aliases(1, joint.0)]);
    }

    /// What a running body will be called once the scene starts again. `None` if it was removed from the text.
    pub fn body_after_restart(&self, running: Serial) -> Option<Serial> {
        self.after_restart(0, running.0).map(Serial)
    }

    /// The same inputs for the scene as it is written now, at the same times, without those that the text has taken over.
    pub fn translate(&self, tape: &[Entry]) -> Vec<Entry> {
        let translate = |mut entry: Entry| {
            match &mut entry.input {
                Input::Spawn { body, joint, .. } => {
                    (body.0, joint.0) = (self.spawned(0, body.0), self.spawned(1, joint.0))
                }
                Input::Swap { .. } => return None,
                _ => {
                    let joint = |joint: JointSerial| self.after_restart(1, joint.0).map(JointSerial);
                    entry.input = entry.input.renumbered(|body| self.body_after_restart(body), joint)?;
                }
            }
            Some(entry)
        };
        self.retimed(tape).filter(|entry| !entry.is_edit).filter_map(translate).collect()
    }

    fn retimed(&self, tape: &[Entry]) -> impl Iterator<Item = Entry> {
        // A recording that sets rates of its own keeps them, and its ticks.
        let has_rates = tape.iter().any(|it| !it.is_edit && it.input.rate().is_some());
        let ([mut rate, new_rate], mut last, mut time, mut earliest) = (self.rates, 0, 0.0, 0);
        tape.iter().cloned().map(move |mut entry| {
            time += (entry.tick - std::mem::replace(&mut last, entry.tick)) as f64 / rate;
            rate = entry.input.rate().unwrap_or(rate);
            if !has_rates && !entry.is_edit {
                earliest = ((*entry.given_at.get_or_insert(time) * new_rate).round() as u64).max(earliest);
                entry.tick = earliest;
            }
            entry
        })
    }

    fn after_restart(&self, which: usize, running: u64) -> Option<u64> {
        let is_spawn = !self.written[which].iter().any(|it| it.contains(&running));
        if is_spawn { Some(self.spawned(which, running)) } else { find(&self.blocks[which], running) }
    }

    /// Spawns count on from the scene's own, in the same order.
    fn spawned(&self, which: usize, running: u64) -> u64 {
        let before: u64 =
            self.written[which].iter().map(|it| it.end.min(running).saturating_sub(it.start)).sum();
        running - before + self.counts[which]
    }
}

/// Pairs what no entry of the text makes, such as the bodies of included files: by name, and else in order.
fn unwritten(old: &Scene, new: &Scene) -> Both<Vec<Block>> {
    let stretches = |scene: &Scene, which: usize| {
        let own = scene.origins.written()[which].clone();
        [0..own.start, own.end..counts(scene)[which]]
    };
    let mut moves = Both::<Vec<Block>>::default();
    for (which, moves) in moves.iter_mut().enumerate() {
        for (from, to) in stretches(old, which).into_iter().zip(stretches(new, which)) {
            if from.end - from.start == to.end - to.start {
                push(moves, from, to.start);
            } else if which == List::Bodies as usize {
                let later = new.world.all_bodies().filter(|it| to.contains(&it.serial().0));
                let later: HashMap<_, _> = later.filter_map(|it| Some((it.name()?, it.serial().0))).collect();
                let earlier = old.world.all_bodies().filter(|it| from.contains(&it.serial().0));
                moves.extend(
                    earlier
                        .filter_map(|it| Some((it.serial().0..it.serial().0 + 1, *later.get(it.name()?)?))),
                );
            }
        }
    }
    moves
}

/// Adds a block, or lengthens the last if it goes on from that.
fn push(blocks: &mut Vec<Block>, from: Range<u64>, to: u64) {
    match blocks.last_mut() {
        _ if from.is_empty() => {}
        Some((last, first)) if last.end == from.start && *first + (last.end - last.start) == to => {
            last.end = from.end
        }
        _ => blocks.push((from, to)),
    }
}

fn find(blocks: &[Block], serial: u64) -> Option<u64> {
    let (from, to) = blocks.get(blocks.partition_point(|(from, _)| from.end <= serial))?;
    from.contains(&serial).then(|| to + (serial - from.start))
}

fn find_back(blocks: &[Block], serial: u64) -> Option<u64> {
    blocks
        .iter()
        .find_map(|(from, to)| Some(from.start + serial.checked_sub(*to)?).filter(|it| from.contains(it)))
}
