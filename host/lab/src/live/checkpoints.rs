//! The past that the timeline can show at once: copies of the runs' worlds, with the keyframes that make going
//! back to them exact, within a budget of memory and time.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::driver::{Checkpoint, Driver};

/// For all copies together.
const MOST_BYTES: usize = 192 << 20;
/// For the engines' states in one checkpoint.
const MOST_OF_ENGINES: usize = MOST_BYTES / 2;
/// What is copied for each tick, on average: every tick of a scene of two hundred bodies.
const BYTES_A_TICK: usize = 64 << 10;
/// Bytes of worlds that the sampler gets in one job, unless one checkpoint has more.
const MOST_MEASURED: usize = 8 << 20;
/// Ticks a simulated second: a finer timeline could not be aimed at.
const FINEST_HZ: f64 = 120.0;
/// Slow ticks are kept more often than their size allows: once in this time, ...
const SLOW_INTERVAL: Duration = Duration::from_millis(250);
/// ... unless that took more than one part in this many of it.
const SLOW_SHARE: u32 = 20;

pub(super) struct Checkpoints {
    /// In order, each with the bytes of its worlds. The first is tick 0, whose world is the scene's.
    kept: Vec<(Checkpoint, usize)>,
    /// Of those worlds, and of the keyframes that they refer to.
    bytes: usize,
    /// The addresses of those keyframes.
    keyframes: HashSet<usize>,
    due_tick: u64,
    due_time: Instant,
}

impl Checkpoints {
    pub fn new() -> Checkpoints {
        let start = Checkpoint { tick: 0, snapshots: Vec::new() };
        Checkpoints {
            kept: vec![(start, 0)],
            bytes: 0,
            keyframes: HashSet::new(),
            due_tick: 0,
            due_time: Instant::now(),
        }
    }

    /// Call it after each tick. Returns the checkpoint if it is kept.
    pub fn offer(&mut self, driver: &mut Driver) -> Option<&Checkpoint> {
        let began = Instant::now();
        if driver.tick() < self.due_tick && began < self.due_time {
            return None;
        }
        let checkpoint = driver.checkpoint(MOST_OF_ENGINES);
        let bytes: usize = checkpoint.snapshots.iter().map(|it| it.world().bytes()).sum();
        let for_rate = (driver.leader().world().settings().hz / FINEST_HZ) as u64;
        self.due_tick = checkpoint.tick + (bytes.div_ceil(BYTES_A_TICK) as u64).max(for_rate);
        self.due_time = began + SLOW_INTERVAL.max(began.elapsed() * SLOW_SHARE);
        self.bytes += bytes + keyframe_bytes(&checkpoint, &mut self.keyframes);
        self.kept.push((checkpoint, bytes));
        while self.bytes > MOST_BYTES && self.kept.len() > 2 {
            thin(&mut self.kept);
            self.count_bytes();
        }
        self.kept.last().map(|(checkpoint, _)| checkpoint)
    }

    /// Those after a simulated time, in order and at least `gap` seconds apart. If they are too large to be measured
    /// at once, they lie farther apart, and the last is among them.
    pub fn spaced(&self, after: f64, gap: f64) -> Vec<&Checkpoint> {
        let (mut due, mut spaced) = (after + gap, Vec::new());
        let later = &self.kept[self.kept.partition_point(|(it, _)| it.tick == 0 || it.time() < due)..];
        for entry in later {
            if entry.0.time() >= due {
                due = entry.0.time() + gap;
                spaced.push(entry);
            }
        }
        let stride = spaced.iter().map(|(_, bytes)| bytes).sum::<usize>().div_ceil(MOST_MEASURED).max(1);
        spaced.iter().rev().step_by(stride).rev().map(|(checkpoint, _)| checkpoint).collect()
    }

    pub fn nearest(&self, tick: u64) -> &Checkpoint {
        let place = self.kept.partition_point(|(checkpoint, _)| checkpoint.tick < tick);
        let around = self.kept[place.saturating_sub(1)..].iter().take(2).map(|(checkpoint, _)| checkpoint);
        around.min_by_key(|it| it.tick.abs_diff(tick)).expect("the start is always kept")
    }

    /// The last before a tick, or else the start.
    pub fn before(&self, tick: u64) -> &Checkpoint {
        &self.kept[self.kept.partition_point(|(checkpoint, _)| checkpoint.tick < tick).saturating_sub(1)].0
    }

    pub fn forget_after(&mut self, tick: u64) {
        self.kept.retain(|(checkpoint, _)| checkpoint.tick <= tick);
        self.count_bytes();
        self.due_tick = 0;
    }

    fn count_bytes(&mut self) {
        self.keyframes.clear();
        self.bytes =
            self.kept.iter().map(|(it, bytes)| bytes + keyframe_bytes(it, &mut self.keyframes)).sum();
    }
}

/// What a checkpoint's keyframes take besides its own worlds, unless they are among those that are counted already.
fn keyframe_bytes(checkpoint: &Checkpoint, counted: &mut HashSet<usize>) -> usize {
    let each = checkpoint.snapshots.iter().filter_map(|snapshot| {
        let keyframe = snapshot.keyframe.as_ref().filter(|it| counted.insert(Arc::as_ptr(it).addr()))?;
        Some(keyframe.engine_bytes()? + if snapshot.is_keyframe() { 0 } else { keyframe.world().bytes() })
    });
    each.sum()
}

/// Drops every second entry of the older half, but never the first, and at least one of two or more.
pub(super) fn thin<T>(entries: &mut Vec<T>) {
    let (half, mut place) = ((entries.len() / 2).max(1), 0..);
    entries.retain(|_| place.next().is_some_and(|place| place > half || place % 2 == 0));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_the_start_and_the_recent_past() {
        let mut entries: Vec<_> = (0..10).collect();
        thin(&mut entries);
        assert_eq!(entries, [0, 2, 4, 6, 7, 8, 9]);
        (0..6).for_each(|_| thin(&mut entries));
        assert_eq!(entries, [0]);
    }
}
