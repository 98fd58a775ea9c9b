//! Lists whose memory is used again, so that judging a condition in every tick allocates nothing once it is warm.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};
use std::thread::LocalKey;

use enginebay_api::JointId;

use super::values::Key;
use crate::{Serial, Spawn};

/// How many empty lists of one kind a thread keeps: more than a condition of any sensible depth has in use at once.
const MOST_SPARES: usize = 16;

/// What a [`List`] can hold.
pub trait Item: Copy + 'static {
    fn spares() -> &'static LocalKey<RefCell<Vec<Vec<Self>>>>;
}

macro_rules! items {
    ($($Item:ty),*) => {$(
        impl Item for $Item {
            fn spares() -> &'static LocalKey<RefCell<Vec<Vec<Self>>>> {
                thread_local!(static SPARES: RefCell<Vec<Vec<$Item>>> = const { RefCell::new(Vec::new()) });
                &SPARES
            }
        }
    )*};
}

items!(bool, Key, Serial, Spawn, (Key, f64), (JointId, f32));

/// A `Vec` that leaves its memory to the thread's next one.
#[derive(Debug)]
pub struct List<T: Item>(Vec<T>);

impl<T: Item> Default for List<T> {
    fn default() -> Self {
        List(T::spares().try_with(|spares| spares.borrow_mut().pop()).ok().flatten().unwrap_or_default())
    }
}

impl<T: Item> Drop for List<T> {
    fn drop(&mut self) {
        self.0.clear();
        // A thread that is ending has no more use for it.
        let _ = T::spares().try_with(|spares| {
            let mut spares = spares.borrow_mut();
            if spares.len() < MOST_SPARES {
                spares.push(std::mem::take(&mut self.0));
            }
        });
    }
}

impl<T: Item> Clone for List<T> {
    fn clone(&self) -> Self {
        self.iter().copied().collect()
    }
}

impl<T: Item> FromIterator<T> for List<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut list = List::default();
        list.0.extend(items);
        list
    }
}

impl<T: Item> Deref for List<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T: Item> DerefMut for List<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}
