//! The collision handler: it records touches, and gives each contact the restitution that the ABI defines.

use std::cell::{Cell, RefCell};
use std::ptr;
use std::rc::Rc;

use enginebay_api::{BodyKind, Touch, WorldSettings};

use super::body::ShapeTag;
use super::ffi::{Arbiter, Bool, Data, Handler, RawSpace};
use super::library::api;

#[derive(Default)]
pub struct Listener {
    pub settings: Cell<WorldSettings>,
    touches: RefCell<Vec<Touch>>,
    /// When a collision wakes a body, Chipmunk ends its sensor overlaps untested, and begins them again in the
    /// next step. Such ends wait here for that step, so that the host sees both together and no flicker.
    untested_ends: RefCell<Vec<Touch>>,
}

impl Listener {
    pub fn install(self: &Rc<Self>, handler: &mut Handler) {
        handler.begin = begin;
        handler.pre_solve = pre_solve;
        handler.separate = separate;
        handler.data = Rc::as_ptr(self).cast_mut().cast();
    }

    pub fn begin_step(&self) {
        self.touches.borrow_mut().append(&mut self.untested_ends.borrow_mut());
    }

    pub fn take_touches(&self, touches: &mut Vec<Touch>) {
        touches.append(&mut self.touches.borrow_mut());
        // Chipmunk finds ends in an order that depends on addresses. Each pair's own order must stay.
        touches.sort_by_key(|touch| (touch.a, touch.b));
    }

    /// The report on a pair, if the host wants one. Chipmunk also pairs sensors, and bodies that are not dynamic.
    fn touch(&self, [a, b]: [&ShapeTag; 2], begins: bool) -> Option<Touch> {
        let dynamic = a.body.kind() == BodyKind::DYNAMIC || b.body.kind() == BodyKind::DYNAMIC;
        let wanted = self.settings.get().touches.is_on() && dynamic && !(a.sensor && b.sensor);
        wanted.then(|| Touch { a: a.id.min(b.id), b: a.id.max(b.id), begins: begins.into() })
    }
}

/// The tags of an arbiter's two shapes.
///
/// # Safety
/// The arbiter must be one that Chipmunk has just passed to a callback, and the tags must not outlive that call.
pub unsafe fn tags<'a>(arbiter: *mut Arbiter) -> [&'a ShapeTag; 2] {
    let (api, mut a, mut b) = (api(), ptr::null_mut(), ptr::null_mut());
    // SAFETY: the user data of every shape in the space is its tag, which lives as long as the shape.
    unsafe {
        (api.cpArbiterGetShapes)(arbiter, &mut a, &mut b);
        [a, b].map(|shape| &*(api.cpShapeGetUserData)(shape).cast())
    }
}

unsafe extern "C" fn begin(arbiter: *mut Arbiter, _: *mut RawSpace, data: Data) -> Bool {
    // SAFETY: Chipmunk passes a living arbiter, and the data that `install` gave it.
    let (listener, tags) = unsafe { (&*data.cast::<Listener>(), tags(arbiter)) };
    listener.touches.borrow_mut().extend(listener.touch(tags, true));
    true.into()
}

unsafe extern "C" fn separate(arbiter: *mut Arbiter, _: *mut RawSpace, data: Data) {
    // SAFETY: as in `begin`.
    let (listener, tags, removal) =
        unsafe { (&*data.cast::<Listener>(), tags(arbiter), (api().cpArbiterIsRemoval)(arbiter) != 0) };
    let untested = !removal && tags.iter().all(|tag| tag.body.was_still());
    let list = if untested { &listener.untested_ends } else { &listener.touches };
    list.borrow_mut().extend(listener.touch(tags, false));
}

/// Chipmunk would multiply the two restitutions and bounce at any speed, so its shapes are given none.
unsafe extern "C" fn pre_solve(arbiter: *mut Arbiter, _: *mut RawSpace, data: Data) -> Bool {
    // SAFETY: as in `begin`. An arbiter's bodies are alive, and its contacts are valid during this callback.
    unsafe {
        let [first, second] = tags(arbiter);
        let restitution = first.restitution.get().max(second.restitution.get());
        if restitution > 0.0 {
            let (api, mut a, mut b) = (api(), ptr::null_mut(), ptr::null_mut());
            (api.cpArbiterGetBodies)(arbiter, &mut a, &mut b);
            let manifold = (api.cpArbiterGetContactPointSet)(arbiter);
            let threshold = f64::from((*data.cast::<Listener>()).settings.get().bounce_threshold);
            let velocity = api.cpBodyGetVelocityAtWorldPoint;
            let mut approaches = manifold.points().iter().map(|p| velocity(a, p.on_a) - velocity(b, p.on_b));
            if approaches.any(|approach| approach.dot(manifold.normal) > threshold) {
                (api.cpArbiterSetRestitution)(arbiter, restitution.into());
            }
        }
    }
    true.into()
}
