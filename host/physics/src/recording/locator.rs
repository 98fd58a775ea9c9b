//! From the serial numbers of inputs to a world's ids, without a search of the world for each input.

use enginebay_api::{BodyId, JointId};
use enginebay_world::{JointSerial, Serial, World};
use rustc_hash::FxHashMap;

/// After this many searches, everything is listed. A list costs about as much as they have.
const SEARCHES: u32 = 8;

/// A cache: each answer is checked against the world, so it stays right whatever happens to that.
#[derive(Default)]
pub(crate) struct Locator {
    bodies: Known<Serial, BodyId>,
    joints: Known<JointSerial, JointId>,
}

struct Known<S, Id> {
    ids: FxHashMap<S, Id>,
    searches: u32,
}

impl<S, Id> Default for Known<S, Id> {
    fn default() -> Self {
        Known { ids: FxHashMap::default(), searches: 0 }
    }
}

impl<S: Copy + Eq + std::hash::Hash, Id: Copy> Known<S, Id> {
    fn find(
        &mut self,
        serial: S,
        is_right: impl Fn(Id) -> bool,
        search: impl FnOnce() -> Option<Id>,
        all: impl Iterator<Item = (S, Id)>,
    ) -> Option<Id> {
        if let Some(&id) = self.ids.get(&serial).filter(|&&id| is_right(id)) {
            return Some(id);
        }
        let id = search()?;
        self.searches += 1;
        if self.searches.is_multiple_of(SEARCHES) {
            self.ids.clear();
            self.ids.extend(all);
        }
        self.ids.insert(serial, id);
        Some(id)
    }
}

impl Locator {
    /// By its common serial.
    pub fn body(&mut self, world: &World, serial: Serial) -> Option<BodyId> {
        let all = world.bodies().map(|body| (world.common_serial(body.serial()), body.id()));
        self.bodies.find(serial, |id| world.serial_of(id) == Some(serial), || world.locate(serial), all)
    }

    pub fn joint(&mut self, world: &World, serial: JointSerial) -> Option<JointId> {
        let all = || world.joints().map(|it| (world.common_joint_serial(it.serial()), it.def().id));
        let is_right = |id| world.joint_serial_of(id) == Some(serial);
        self.joints.find(serial, is_right, || Some(all().find(|it| it.0 == serial)?.1), all())
    }

    /// Spares a search for what has just been added.
    pub fn note_body(&mut self, serial: Serial, id: BodyId) {
        self.bodies.ids.insert(serial, id);
    }

    pub fn note_joint(&mut self, serial: JointSerial, id: JointId) {
        self.joints.ids.insert(serial, id);
    }
}
