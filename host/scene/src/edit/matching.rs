//! Telling which entries of two versions of a scene are the same one, though it may have been changed or renamed.

use std::collections::{HashMap, VecDeque};

use serde_json::Value;

use super::value::same;
use super::{Editor, EntryId, List};

/// How many of the unmatched entries that follow are tried for each, which keeps the work linear.
const TRIED: usize = 16;
/// The least [`likeness`] at which two entries are one, ...
const ALIKE: f64 = 0.5;
/// ... and the same if they have different names.
const ALIKE_RENAMED: f64 = 0.8;

/// Pairs the entries of an earlier text with those of a later one.
#[derive(Clone, Debug, Default)]
pub struct Matching([Pairs; List::ALL.len()]);

#[derive(Clone, Debug, Default)]
struct Pairs {
    /// By the earlier index.
    later: Vec<Option<u32>>,
    /// By the later index.
    earlier: Vec<Option<u32>>,
}

impl Matching {
    /// Entries are paired by their text, then by name, and then by likeness to those in about the same place.
    pub fn new(earlier: &Editor, later: &Editor) -> Matching {
        Matching(List::ALL.map(|list| Pairs::new(list, earlier, later)))
    }

    /// What has become of an earlier entry; `None` if it was removed.
    pub fn later(&self, entry: EntryId) -> Option<EntryId> {
        let index = self.0[entry.list as usize].later.get(entry.index)?;
        Some(EntryId { index: (*index)? as usize, ..entry })
    }

    /// What a later entry was; `None` if it was added.
    pub fn earlier(&self, entry: EntryId) -> Option<EntryId> {
        let index = self.0[entry.list as usize].earlier.get(entry.index)?;
        Some(EntryId { index: (*index)? as usize, ..entry })
    }
}

impl Pairs {
    fn new(list: List, old: &Editor, new: &Editor) -> Pairs {
        let (olds, news, id) = (old.count(list), new.count(list), |index| EntryId { list, index });
        let mut pairs = Pairs { later: vec![None; olds], earlier: vec![None; news] };
        let is_same = |&(a, b): &(usize, usize)| old.entry_text(id(a)) == new.entry_text(id(b));
        let head = (0..olds).zip(0..news).take_while(is_same).count();
        let tail = (head..olds).rev().zip((head..news).rev()).take_while(is_same);
        (0..head).zip(0..head).chain(tail).for_each(|(a, b)| pairs.join(a, b));
        pairs.join_by(|a| old.entry_text(id(a)), |b| new.entry_text(id(b)));
        pairs.join_by(|a| old.name(id(a)), |b| new.name(id(b)));
        let value = |editor: &Editor, index| editor.get(&id(index).path()).unwrap_or_default();
        pairs.join_by(|a| Some(value(old, a).to_string()), |b| Some(value(new, b).to_string()));

        // The rest can only be among the unmatched that follow the same neighbour.
        let free: Vec<_> = unmatched(&pairs.earlier).map(|b| (b, value(new, b))).collect();
        let (mut next, lost): (usize, Vec<_>) =
            (0, unmatched(&pairs.later).map(|a| (a, value(old, a))).collect());
        for (order, (a, before)) in lost.iter().enumerate() {
            next = a.checked_sub(1).and_then(|above| pairs.later[above]).map_or(next, |b| b as usize + 1);
            let from_next = free[free.partition_point(|(b, _)| *b < next)..].iter().zip(next..).take(TRIED);
            let gap = from_next.take_while(|&((b, _), place)| *b == place && pairs.earlier[place].is_none());
            let rivals = || lost[order + 1..].iter().take(TRIED);
            let scored = gap.filter_map(|((b, after), _)| {
                let score = likeness(before, after)?;
                rivals().all(|(_, rival)| likeness(rival, after) <= Some(score)).then_some((score, *b))
            });
            if let Some((_, b)) = scored.min_by(|x, y| y.0.total_cmp(&x.0)) {
                pairs.join(*a, b);
            }
        }
        pairs
    }

    fn join(&mut self, a: usize, b: usize) {
        (self.later[a], self.earlier[b]) = (Some(b as u32), Some(a as u32));
    }

    /// Pairs the unmatched that have equal keys, in order.
    fn join_by<K: Eq + std::hash::Hash>(
        &mut self,
        old: impl Fn(usize) -> Option<K>,
        new: impl Fn(usize) -> Option<K>,
    ) {
        let mut waiting = HashMap::<K, VecDeque<usize>>::new();
        for (key, b) in unmatched(&self.earlier).filter_map(|b| Some((new(b)?, b))) {
            waiting.entry(key).or_default().push_back(b);
        }
        for a in unmatched(&self.later).collect::<Vec<_>>() {
            if let Some(b) = old(a).and_then(|key| waiting.get_mut(&key)?.pop_front()) {
                self.join(a, b);
            }
        }
    }
}

fn unmatched(partners: &[Option<u32>]) -> impl Iterator<Item = usize> {
    partners.iter().enumerate().filter(|(_, partner)| partner.is_none()).map(|(index, _)| index)
}

/// Of the keys of the one that has fewer, half the share that the other has too and half the share that are equal.
/// `None` if that is too little.
fn likeness(a: &Value, b: &Value) -> Option<f64> {
    let (a, b) = (a.as_object()?, b.as_object()?);
    let least = if a.contains_key("name") && b.contains_key("name") { ALIKE_RENAMED } else { ALIKE };
    let (fewer, more) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let fields = fewer.iter().filter(|(key, _)| *key != "name");
    let scores: Vec<_> =
        fields.map(|(key, x)| more.get(key).map_or(0.0, |y| if same(x, y) { 1.0 } else { 0.5 })).collect();
    let score = if scores.is_empty() { 1.0 } else { scores.iter().sum::<f64>() / scores.len() as f64 };
    (score >= least).then_some(score)
}
