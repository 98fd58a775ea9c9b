//! The collision handler: it records touches, lets shapes pass one-way ones, and gives each contact the
//! restitution and the surface velocity that the ABI defines.

use std::cell::{Cell, RefCell};
use std::ptr;
use std::rc::Rc;

use enginebay_adapter::{Meeting, OneWay, Party, is_one_way};
use enginebay_api::{BodyKind, Rotation, Touch, Vec2, WorldSettings};

use super::body::ShapeTag;
use super::ffi::{Arbiter, Bool, Data, Handler, RawBody, RawSpace, Vect};
use super::library::api;

#[derive(Default)]
pub struct Listener {
    pub settings: Cell<WorldSettings>,
    pub one_way: RefCell<OneWay>,
    touches: RefCell<Vec<Touch>>,
    /// When a collision wakes a body, Chipmunk ends its sensor overlaps untested, and begins them again in the
    /// next step. Such ends wait here for that step, so that the host sees both together and no flicker.
    untested_ends: RefCell<Vec<Touch>>,
}

impl Listener {
    pub fn install(self: &Rc<Self>, handler: &mut Handler) {
        handler.pre_solve = pre_solve;
        handler.separate = separate;
        handler.data = Rc::as_ptr(self).cast_mut().cast();
    }

    pub fn begin_step(&self, dt: f64) {
        self.one_way.borrow_mut().begin_step(dt as f32);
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

/// An arbiter's user data is null, or this while its shapes count as touching.
const TOUCHING: Data = ptr::dangling_mut();

/// Notes whether an arbiter's shapes touch, and returns whether that is new.
///
/// # Safety
/// The arbiter must be alive.
unsafe fn note_touching(arbiter: *mut Arbiter, touching: bool) -> bool {
    let data = if touching { TOUCHING } else { ptr::null_mut() };
    // SAFETY: the caller vouches for the arbiter.
    unsafe {
        let is_new = (api().cpArbiterGetUserData)(arbiter) != data;
        if is_new {
            (api().cpArbiterSetUserData)(arbiter, data);
        }
        is_new
    }
}

unsafe extern "C" fn separate(arbiter: *mut Arbiter, _: *mut RawSpace, data: Data) {
    // SAFETY: Chipmunk passes a living arbiter, and the data that `install` gave it.
    let (listener, tags, removal, touched) = unsafe {
        let removal = (api().cpArbiterIsRemoval)(arbiter) != 0;
        (&*data.cast::<Listener>(), tags(arbiter), removal, note_touching(arbiter, false))
    };
    let untested = !removal && tags.iter().all(|tag| tag.body.was_still());
    let list = if untested { &listener.untested_ends } else { &listener.touches };
    list.borrow_mut().extend(listener.touch(tags, false).filter(|_| touched));
}

/// Chipmunk calls this in each step in which two shapes overlap, sensors too.
unsafe extern "C" fn pre_solve(arbiter: *mut Arbiter, _: *mut RawSpace, data: Data) -> Bool {
    // SAFETY: as in `separate`.
    unsafe {
        let (listener, tags) = (&*data.cast::<Listener>(), tags(arbiter));
        let touching = tags.iter().any(|tag| tag.sensor) || listener.prepare(arbiter, tags);
        if note_touching(arbiter, touching) {
            listener.touches.borrow_mut().extend(listener.touch(tags, touching));
        }
        touching.into()
    }
}

impl Listener {
    /// Gives a contact of solid shapes its restitution and surface velocity. Returns false if they pass.
    ///
    /// # Safety
    /// The arbiter must be one that Chipmunk has just passed to `pre_solve`.
    unsafe fn prepare(&self, arbiter: *mut Arbiter, tags: [&ShapeTag; 2]) -> bool {
        let surfaces = tags.map(|tag| tag.more.get());
        let restitution = tags[0].restitution.get().max(tags[1].restitution.get());
        let has_belt = surfaces.iter().any(|surface| surface.surface_speed != 0.0);
        let has_one_way = surfaces.iter().any(is_one_way);
        // SAFETY: the caller vouches for the arbiter.
        if !has_one_way && unsafe { self.is_seam(arbiter, tags) } {
            return false;
        }
        if restitution == 0.0 && !has_belt && !has_one_way {
            return true;
        }
        let (api, mut a, mut b) = (api(), ptr::null_mut(), ptr::null_mut());
        // SAFETY: an arbiter's bodies are alive, and its contacts are valid during that callback.
        unsafe {
            (api.cpArbiterGetBodies)(arbiter, &mut a, &mut b);
            let manifold = (api.cpArbiterGetContactPointSet)(arbiter);
            let (normal, points, velocity) =
                (manifold.normal, manifold.points(), api.cpBodyGetVelocityAtWorldPoint);
            let approaches = points.iter().map(|p| (velocity(a, p.on_a) - velocity(b, p.on_b)).dot(normal));
            let approach = approaches.fold(f64::MIN, f64::max);
            if has_one_way {
                let party = |place: usize, body: *mut RawBody| Party {
                    surface: surfaces[place],
                    body: tags[place].body.id.index,
                    rotation: Rotation::new((*body).angle as f32),
                };
                let meeting = Meeting {
                    parties: [party(0, a), party(1, b)],
                    normal: normal.into(),
                    depth: points.iter().map(|point| -point.distance).fold(0.0, f64::max) as f32,
                    approach: approach as f32,
                    turning: 0.0,
                };
                if !self.one_way.borrow().holds(&meeting) {
                    return false;
                }
            }
            // Chipmunk would multiply the two restitutions and bounce at any speed, so its shapes are given none.
            if approach > f64::from(self.settings.get().bounce_threshold) {
                (api.cpArbiterSetRestitution)(arbiter, restitution.into());
            }
            if has_belt {
                // A shape's own surface velocity is one vector, which cannot follow an outline. An arbiter's is
                // that of the second surface relative to the first.
                let speed = f64::from(surfaces[0].surface_speed + surfaces[1].surface_speed);
                (api.cpArbiterSetSurfaceVelocity)(arbiter, Vect { x: -normal.y, y: normal.x } * speed);
                tags.iter().for_each(|tag| tag.body.on_belt.set(true));
            }
        }
        true
    }

    /// # Safety
    /// As for `prepare`.
    unsafe fn is_seam(&self, arbiter: *mut Arbiter, tags: [&ShapeTag; 2]) -> bool {
        let one_way = self.one_way.borrow();
        if one_way.riders().next().is_none() {
            return false;
        }
        let (mut a, mut b) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: an arbiter's bodies are alive, and its contacts are valid during that callback.
        let (bodies, normal): (_, Vec2) = unsafe {
            (api().cpArbiterGetBodies)(arbiter, &mut a, &mut b);
            ([*a, *b], (api().cpArbiterGetContactPointSet)(arbiter).normal.into())
        };
        let reach = |place: usize, way: Vec2| {
            let (body, def, way) = (&bodies[place], &tags[place].def, Vect::from(way));
            let corners =
                def.core().iter().map(|&it| (body.position + Vect::from(it).turned(body.angle)).dot(way));
            corners.fold(f64::MIN, f64::max) + f64::from(def.radius)
        };
        [(1, normal), (0, -normal)].into_iter().any(|(rider, normal)| {
            one_way.is_seam(tags[rider].id, normal, |up| (reach(1 - rider, up) + reach(rider, -up)) as f32)
        })
    }
}
