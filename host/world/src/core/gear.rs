//! Gears, which join two other joints.
//!
//! A gear keeps `first + ratio * second` at one value, where those are the coordinates of its joints. The world holds
//! that value and counts whole turns. An engine is told only how far the sum is from it, whenever it gets the gear.
//! A gear is in an engine only while both its joints are, so it comes after them and leaves before them.

use enginebay_api::{BodyId, BodyKind, JointDef, JointId, JointKind, JointSupplement};

use super::joint_supplement::Supplemented;
use crate::invalid::{Checked, Invalid, require};
use crate::{Core, Joint, JointSpec};

impl JointSpec {
    /// A gear between two hinges, sliders or wheel joints. The world chooses its `a` and `b`.
    pub fn gear(first: JointId, second: JointId, ratio: f32) -> JointSpec {
        let usual = JointSpec::new(JointKind::GEAR, BodyId::WORLD, BodyId::WORLD);
        JointSpec { joints: [first, second], ratio, ..usual }
    }
}

impl Joint {
    /// The two joints of a gear.
    pub fn geared_joints(&self) -> Option<[JointId; 2]> {
        self.supplement().filter(|_| self.def.kind == JointKind::GEAR).map(|it| [it.first, it.second])
    }

    /// Whether a gear may use it.
    pub fn can_be_geared(&self) -> bool {
        matches!(self.def.kind, JointKind::REVOLUTE | JointKind::PRISMATIC | JointKind::WHEEL)
    }

    /// After its joints have got other ids.
    pub(crate) fn renew_geared_joints(&mut self, new_id: impl Fn(JointId) -> JointId) {
        if let (JointKind::GEAR, Some(gear)) = (self.def.kind, &mut self.supplemented) {
            (gear.def.first, gear.def.second) = (new_id(gear.def.first), new_id(gear.def.second));
        }
    }
}

impl Core {
    /// The gears that use a joint, oldest first.
    pub fn gears_of(&self, id: JointId) -> &[JointId] {
        self.gears.get(&id).map_or(&[], Vec::as_slice)
    }

    /// The two joints of a gear.
    pub fn joints_geared_by(&self, gear: &Joint) -> Option<[&Joint; 2]> {
        let [first, second] = gear.geared_joints()?;
        Some([self.joint(first)?, self.joint(second)?])
    }

    /// A gear as engines get it, but for its id.
    pub(super) fn define_gear(&self, spec: &JointSpec) -> Checked<(JointDef, Supplemented)> {
        spec.check()?;
        let [first, second] = spec.joints.map(|id| {
            let joint = self.joint(id).ok_or_else(|| Invalid::new("joints", "names no joint"))?;
            let problem = || format!("\"{}\" is not a revolute, prismatic or wheel joint", joint.label());
            joint.can_be_geared().then_some(joint).ok_or_else(|| Invalid::new("joints", problem()))
        });
        let (first, second) = (first?, second?);
        require(first.def.id != second.def.id, "joints", "must be two different joints")?;

        let ([a, other_a], [b, other_b]) = (self.ends_by_mobility(first), self.ends_by_mobility(second));
        let choices = [[a, b], [other_a, b], [other_b, a]];
        let distinct = |&[a, b]: &[BodyId; 2]| a != b && !a.is_world();
        let [a, b] = choices.into_iter().find(distinct).unwrap_or([BodyId::WORLD, b]);
        let def =
            JointDef { kind: JointKind::GEAR, a, b, collide: spec.collide.into(), ..JointDef::default() };
        let [first_id, second_id] = spec.joints;
        let rest =
            JointSupplement { first: first_id, second: second_id, ratio: spec.ratio, ..<_>::default() };
        let sum = spec.sum.unwrap_or_else(|| self.geared_sum([first, second], spec.ratio));
        Ok((def, Supplemented { def: rest, sum }))
    }

    /// The body that a joint lets move, and then the one that carries it.
    fn ends_by_mobility(&self, joint: &Joint) -> [BodyId; 2] {
        let mobility = |id| {
            let kind = self.body(id).map(|body| body.properties.kind);
            [BodyKind::KINEMATIC, BodyKind::DYNAMIC].into_iter().position(|moving| Some(moving) == kind)
        };
        let JointDef { a, b, .. } = joint.def;
        if mobility(a) > mobility(b) { [a, b] } else { [b, a] }
    }

    /// A slider's travel in metres, or else the joint's angle in radians, with its whole turns.
    pub(super) fn geared_coordinate(&self, joint: &Joint) -> f64 {
        let def = &joint.def;
        if def.kind == JointKind::PRISMATIC {
            return self.coordinate(joint).into();
        }
        let angle = |id| self.body(id).map_or(0.0, |body| f64::from(body.state.angle));
        let reference =
            f64::from(def.frame_a.angle) - f64::from(def.frame_b.angle) - f64::from(joint.middle());
        angle(def.b) - angle(def.a) - reference
    }

    fn geared_sum(&self, [first, second]: [&Joint; 2], ratio: f32) -> f64 {
        self.geared_coordinate(first) + f64::from(ratio) * self.geared_coordinate(second)
    }

    /// What a gear's sum is now.
    pub(super) fn gear_sum(&self, gear: &Joint) -> Option<f64> {
        Some(self.geared_sum(self.joints_geared_by(gear)?, gear.supplement()?.ratio))
    }

    /// How far a gear's sum is above the value that it must keep.
    pub fn gear_error(&self, gear: &Joint) -> Option<f64> {
        Some(self.gear_sum(gear)? - gear.supplemented.as_ref()?.sum)
    }

    /// Notes that a gear has been put into the world's slots.
    pub(super) fn engage_gear(&mut self, gear: JointId, joints: [JointId; 2]) {
        joints.into_iter().for_each(|id| self.gears.entry(id).or_default().push(gear));
        self.review_geared_joints(joints);
    }

    /// Notes that a gear has been taken out of them.
    pub(super) fn disengage_gear(&mut self, gear: JointId, joints: [JointId; 2]) {
        for id in joints {
            self.gears.entry(id).or_default().retain(|&other| other != gear);
            if self.gears_of(id).is_empty() {
                self.gears.remove(&id);
            }
        }
        self.review_geared_joints(joints);
    }

    /// A joint that holds no dynamic body is in an engine only for its gears, so it comes and goes with them.
    pub(super) fn review_geared_joints(&mut self, joints: [JointId; 2]) {
        for id in joints {
            if self.joint(id).is_some_and(|joint| !self.holds(&[joint]))
                && let Some(joint) = self.joints.get_mut(id)
            {
                self.changes.list_joint(joint);
            }
        }
    }

    /// Notes that the engine must be told the errors of the gears that act on a body, which has been teleported.
    pub(super) fn resend_gears_on(&mut self, id: BodyId) {
        let mut place = 0;
        while let Some(&joint) = self.body(id).and_then(|body| body.joints.get(place)) {
            (0..self.gears_of(joint).len()).for_each(|it| self.note_joint_change(self.gears_of(joint)[it]));
            place += 1;
        }
    }
}
