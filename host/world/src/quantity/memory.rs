//! What a condition remembers of a run, as a line of numbers, so that a saved scene can go on from it.
//!
//! One walk over the nodes serves for writing and for reading, so the two cannot disagree on the order.

use std::str::SplitWhitespace;

use rustc_hash::FxHashMap;

use super::values::{Key, WHOLE};
use crate::{Core, ShellSort};

/// The serials that the bodies, and the joints, get in a world that is built anew from this one: the rest in their
/// order, and then each emitter's spawns.
pub(crate) struct Ids([FxHashMap<Key, Key>; 2]);

impl Ids {
    pub fn of(world: &Core) -> Ids {
        let ranked = |mut all: Vec<(Option<usize>, Key)>| {
            all.shell_sort();
            all.into_iter().map(|(_, key)| key).zip(0..).collect()
        };
        let pool = |body: &crate::Body| body.emitter().map(|emitter| emitter.index());
        Ids([
            ranked(world.all_bodies().map(|body| (pool(body), body.serial().0)).collect()),
            ranked(world.links().map(|link| (pool(link.b), link.joint.serial().0)).collect()),
        ])
    }

    /// `None` if it is gone.
    pub fn body(&self, serial: crate::Serial) -> Option<crate::Serial> {
        self.0[0].get(&serial.0).copied().map(crate::Serial)
    }
}

pub enum Memory<'m> {
    Writing { words: Vec<String>, ids: &'m Ids },
    Reading { words: SplitWhitespace<'m>, fits: bool },
}

impl<'m> Memory<'m> {
    pub fn writing(ids: &'m Ids) -> Memory<'m> {
        Memory::Writing { words: Vec::new(), ids }
    }

    pub fn reading(text: &'m str) -> Memory<'m> {
        Memory::Reading { words: text.split_whitespace(), fits: true }
    }

    pub fn into_text(self) -> String {
        if let Memory::Writing { words, .. } = self { words.join(" ") } else { String::new() }
    }

    /// Whether the text had exactly the numbers that were asked for.
    pub fn has_fitted(mut self) -> bool {
        self.is_sound()
            && !matches!(&mut self, Memory::Reading { words, .. } if words.clone().next().is_some())
    }

    fn is_sound(&self) -> bool {
        !matches!(self, Memory::Reading { fits: false, .. })
    }

    pub fn number(&mut self, number: &mut f64) {
        match self {
            Memory::Writing { words, .. } => words.push(number.to_string()),
            Memory::Reading { words, fits } => match words.next().and_then(|word| word.parse().ok()) {
                Some(read) => *number = read,
                None => *fits = false,
            },
        }
    }

    pub fn count(&mut self, count: &mut usize) {
        let mut number = *count as f64;
        self.number(&mut number);
        *count = (number as usize).min(usize::MAX / 2);
    }

    pub fn flag(&mut self, flag: &mut bool) {
        let mut count = usize::from(*flag);
        self.count(&mut count);
        *flag = count != 0;
    }

    /// A value for each of some bodies or joints, in the order of their keys. Those that are gone are left out.
    pub fn keyed<T: Default>(
        &mut self,
        entries: &mut Vec<(Key, T)>,
        of_joints: bool,
        exchange: impl Fn(&mut T, &mut Memory),
    ) {
        if let Memory::Writing { ids: Ids(ids), .. } = self {
            let renumbered = |key: Key| ids[usize::from(of_joints)].get(&key).copied();
            entries.retain_mut(|(key, _)| *key == WHOLE || renumbered(*key).map(|new| *key = new).is_some());
        }
        let (mut count, mut known) = (entries.len(), std::mem::take(entries).into_iter());
        self.count(&mut count);
        while entries.len() < count && self.is_sound() {
            let (key, mut value) = known.next().unwrap_or_default();
            let mut number = if key == WHOLE { -1.0 } else { key as f64 };
            self.number(&mut number);
            exchange(&mut value, self);
            entries.push((if number < 0.0 { WHOLE } else { number as Key }, value));
        }
        entries.shell_sort_by_key(|it| it.0);
    }
}
