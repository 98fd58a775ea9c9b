//! Which entry of a scene's text each of its bodies and joints comes from.

use std::collections::BTreeMap;
use std::ops::Range;

use enginebay_world::{EmitterId, JointSerial, Serial};

use crate::edit::{EntryId, List};

/// Where a body or a joint is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// For a joint that a generator makes, an entry of `bodies`; for a spawn, one of `emitters`.
    pub entry: EntryId,
    /// Its key in the entry's `parts` or `joints`, such as `rear_wheel`, `3` or `0.head`. `None` if it is the entry's only one.
    pub part: Option<String>,
}

/// The origins of all that a scene starts with, by serial number. Its emitters' pools have none.
#[derive(Clone, Debug, Default)]
pub struct Origins {
    /// The first body and the first joint of each entry of `bodies`, and then the ends of the last one's.
    starts: Vec<[u32; 2]>,
    /// By the index in `starts`.
    generated: BTreeMap<usize, PartNames>,
    /// The serials of the entries of `joints`.
    joints: Range<u64>,
    /// The indices in the world of the entries of `emitters`.
    emitters: Range<usize>,
}

/// What a generator calls the parts and the joints of one copy, each with a space after it.
#[derive(Clone, Debug, Default)]
pub(crate) struct PartNames {
    pub has_pattern: bool,
    pub names: [String; 2],
}

/// Indices of the pairs above.
pub(crate) const BODY: usize = 0;
pub(crate) const JOINT: usize = 1;

impl Origins {
    /// `None` for one that no entry of `bodies` makes.
    pub fn body(&self, serial: Serial) -> Option<Origin> {
        self.of(BODY, serial.0)
    }

    /// `None` for one that no entry of `bodies` or `joints` makes.
    pub fn joint(&self, serial: JointSerial) -> Option<Origin> {
        let written = self.joints.contains(&serial.0).then(|| (serial.0 - self.joints.start) as usize);
        written
            .map(|index| Origin { entry: EntryId::joint(index), part: None })
            .or_else(|| self.of(JOINT, serial.0))
    }

    /// `None` for one that no entry of `emitters` makes.
    pub fn emitter(&self, id: EmitterId) -> Option<EntryId> {
        self.emitters
            .contains(&id.index())
            .then(|| EntryId { list: List::Emitters, index: id.index() - self.emitters.start })
    }

    /// The serial numbers of all the bodies, and of all the joints, that have an origin.
    pub fn written(&self) -> [Range<u64>; 2] {
        let [first, last] =
            [self.starts.first(), self.starts.last()].map(|it| it.copied().unwrap_or_default());
        [first[BODY].into()..last[BODY].into(), first[JOINT].into()..self.joints.end]
    }

    /// Those that an entry makes.
    pub fn bodies_of(&self, entry: EntryId) -> impl Iterator<Item = Serial> + use<> {
        self.serials(entry)[BODY].clone().map(Serial)
    }

    /// Those that an entry makes.
    pub fn joints_of(&self, entry: EntryId) -> impl Iterator<Item = JointSerial> + use<> {
        self.serials(entry)[JOINT].clone().map(JointSerial)
    }

    /// The serial numbers of an entry's bodies, and those of its joints.
    pub fn serials(&self, EntryId { list, index }: EntryId) -> [Range<u64>; 2] {
        let joint = self.joints.start + index as u64;
        match (list, self.starts.get(index..index + 2)) {
            (List::Bodies, Some([start, end])) => [BODY, JOINT].map(|it| start[it].into()..end[it].into()),
            (List::Joints, _) if self.joints.contains(&joint) => [0..0, joint..joint + 1],
            _ => [0..0, 0..0],
        }
    }

    /// Forgets all but a stretch of a list's entries, which then count from 0.
    pub(crate) fn keep_only(&mut self, list: List, kept: Range<usize>) {
        match list {
            List::Bodies => {
                self.starts = self.starts.get(kept.start..kept.end + 1).unwrap_or_default().to_vec();
                let generated = std::mem::take(&mut self.generated).into_iter();
                self.generated =
                    generated.filter(|it| kept.contains(&it.0)).map(|it| (it.0 - kept.start, it.1)).collect();
            }
            List::Joints => {
                self.joints = self.joints.start + kept.start as u64..self.joints.start + kept.end as u64
            }
            _ => {}
        }
    }

    /// Notes the world's next serials before the first entry of `bodies`, and after each.
    pub(crate) fn note(&mut self, (body, joint): (Serial, JointSerial), parts: Option<PartNames>) {
        self.generated.extend(parts.map(|parts| (self.starts.len() - 1, parts)));
        self.starts.push([body.0 as u32, joint.0 as u32]);
        self.joints = joint.0..joint.0;
    }

    /// Notes how many entries `joints` has, and which of the world's emitters are those of `emitters`.
    pub(crate) fn note_rest(&mut self, joints: usize, emitters: Range<usize>) {
        self.joints.end += joints as u64;
        self.emitters = emitters;
    }

    fn of(&self, which: usize, serial: u64) -> Option<Origin> {
        let after = self.starts.partition_point(|start| u64::from(start[which]) <= serial);
        let index = after.checked_sub(1).filter(|_| after < self.starts.len())?;
        let place = (serial - u64::from(self.starts[index][which])) as usize;
        let part = self.generated.get(&index).map(|PartNames { has_pattern, names }| {
            let mut names = names[which].split_terminator(' ');
            let count = names.clone().count().max(1);
            part_key(has_pattern.then_some(place / count), names.nth(place % count).unwrap_or_default())
        });
        Some(Origin { entry: EntryId::body(index), part: part.filter(|it| !it.is_empty()) })
    }
}

/// What `parts` or `joints` calls one part of one copy.
pub(crate) fn part_key(copy: Option<usize>, part: &str) -> String {
    match copy {
        None => part.into(),
        Some(copy) if part.is_empty() => copy.to_string(),
        Some(copy) => format!("{copy}.{part}"),
    }
}
