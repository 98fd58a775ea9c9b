//! A tick's input and output as safe Rust. [`RawBatch`] and [`RawOutput`] give the meaning of each list.

#[cfg(doc)]
use crate::abi::RawOutput;
use crate::abi::{RawBatch, Slice};
use crate::{
    BodyChange, BodyDef, BodyId, BodyState, ContactPoint, JointDef, JointId, JointReaction, Push,
    ShapeChange, ShapeDef, Touch, WorldSettings,
};

/// Writes the borrowed, the owned and the raw form of a batch from one list of its lists.
macro_rules! batch {
    ($($list:ident: $Item:ty,)*) => {
        /// All that has changed since the last batch, to be applied in the order of the fields.
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct Batch<'a> {
            /// The settings, whether or not they have changed.
            pub world: WorldSettings,
            $(#[doc = concat!("See [`RawBatch::", stringify!($list), "`].")] pub $list: &'a [$Item],)*
        }

        /// A [`Batch`] that owns its lists.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct BatchBuffer {
            /// The settings, whether or not they have changed.
            pub world: WorldSettings,
            $(#[doc = concat!("See [`RawBatch::", stringify!($list), "`].")] pub $list: Vec<$Item>,)*
        }

        impl BatchBuffer {
            /// Lends the lists out.
            pub fn as_batch(&self) -> Batch<'_> {
                Batch { world: self.world, $($list: &self.$list,)* }
            }

            /// Empties the lists and keeps their memory.
            pub fn clear(&mut self) {
                $(self.$list.clear();)*
            }
        }

        impl Batch<'_> {
            /// The form that crosses the ABI, valid for as long as this batch.
            pub fn to_raw(&self) -> RawBatch {
                RawBatch { world: self.world, $($list: Slice::of(self.$list),)* }
            }

            /// # Safety
            /// Every slice of `raw` must be valid for as long as the result is used.
            #[cfg(feature = "plugin")]
            pub(crate) unsafe fn from_raw(raw: &RawBatch) -> Batch<'_> {
                // SAFETY: the caller vouches for the slices.
                unsafe { Batch { world: raw.world, $($list: raw.$list.get(),)* } }
            }
        }
    };
}

batch! {
    removed_joints: JointId,
    removed_bodies: BodyId,
    added_bodies: BodyDef,
    shapes: ShapeDef,
    changed_bodies: BodyChange,
    changed_shapes: ShapeChange,
    added_joints: JointDef,
    changed_joints: JointDef,
    impulses: Push,
    forces: Push,
}

impl<'a> Batch<'a> {
    /// The shapes of one of this batch's new bodies.
    pub fn shapes_of(&self, body: &BodyDef) -> &'a [ShapeDef] {
        &self.shapes[body.first_shape as usize..][..body.shape_count as usize]
    }
}

/// The result of a step.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Output {
    /// Each body that moved, woke or fell asleep, at most once. Others may be included.
    pub bodies: Vec<BodyState>,
    /// The touches that began or ended, if the world's settings ask for them.
    pub touches: Vec<Touch>,
    /// The contact points of bodies that are awake, if the request asks for them.
    pub contacts: Vec<ContactPoint>,
    /// The reactions of joints that are awake, if the request asks for them.
    pub reactions: Vec<JointReaction>,
    /// Things that the user should know, one a line. See [`notify`](Self::notify).
    pub notice: String,
}

impl Output {
    /// Tells the user something, such as that a speed was capped. It is shown once, however often it is told.
    pub fn notify(&mut self, line: &str) {
        if !self.notice.is_empty() {
            self.notice.push('\n');
        }
        self.notice.push_str(line);
    }

    /// Empties everything and keeps the memory.
    pub fn clear(&mut self) {
        self.bodies.clear();
        self.touches.clear();
        self.contacts.clear();
        self.reactions.clear();
        self.notice.clear();
    }
}
