//! The Box2D world: its creation, its settings, its step and its counters.

mod image;

use std::ffi::{c_char, c_void};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{ptr, slice};

use boxdd_sys::ffi::{self, b2BodyId, b2BodyMoveEvent, b2ShapeId, b2WorldId};
use enginebay_api::{Config, Result, Statistic, WorldSettings};

use crate::convert::vector;
use crate::description::require_instructions;
use crate::one_way;
pub use image::Image;

/// Box2D keeps its worlds in one global array, and does not guard it.
static WORLDS: Mutex<()> = Mutex::new(());

/// The most threads that Box2D takes.
const MAX_WORKERS: u32 = 32;

/// Box2D would print a line for each pair that outgrows a buffer, which it then stores elsewhere. Printing would
/// only slow it down.
extern "C" fn discard_log(_: *const c_char) {}

pub struct World {
    id: b2WorldId,
    settings: WorldSettings,
    substeps: u32,
    /// Metres that a pair may move before its contact is computed afresh.
    recycling: f32,
    /// Whether the next step must compute every contact afresh.
    stale_contacts: bool,
    /// Its image from when it was empty.
    empty: Vec<u8>,
}

impl World {
    pub fn new(config: &Config) -> Result<World> {
        require_instructions()?;
        let _guard = WORLDS.lock().unwrap_or_else(PoisonError::into_inner);
        let recycling = config.get("contact_recycling") as f32;
        // SAFETY: the definition starts from the library's default, the array of worlds is locked, and the id
        // is used only if it names a world.
        let id = unsafe {
            ffi::b2SetLogFcn(Some(discard_log));
            let id = ffi::b2CreateWorld(&ffi::b2WorldDef {
                contactHertz: config.get("contact_hz") as f32,
                contactDampingRatio: config.get("contact_damping") as f32,
                contactSpeed: config.get("contact_speed") as f32,
                maximumLinearSpeed: config.get("max_speed") as f32,
                workerCount: config.threads.min(MAX_WORKERS) as i32,
                ..ffi::b2DefaultWorldDef()
            });
            if id.index1 == 0 {
                return Err("Box2D holds at most 128 worlds at once".into());
            }
            ffi::b2World_EnableWarmStarting(id, config.get("warm_start") == 0.0);
            id
        };
        let substeps = config.get("substeps") as u32;
        // SAFETY: the world is alive.
        let empty = unsafe { image::write(id) };
        Ok(World {
            id,
            settings: WorldSettings::default(),
            substeps,
            recycling,
            stale_contacts: false,
            empty,
        })
    }

    pub fn id(&self) -> b2WorldId {
        self.id
    }

    pub fn settings(&self) -> &WorldSettings {
        &self.settings
    }

    pub fn configure(&mut self, settings: &WorldSettings) {
        self.settings = *settings;
        // SAFETY: the world is alive.
        unsafe {
            ffi::b2World_SetGravity(self.id, vector(settings.gravity));
            ffi::b2World_SetRestitutionThreshold(self.id, settings.bounce_threshold);
            ffi::b2World_EnableSleeping(self.id, settings.sleep.is_on());
            ffi::b2World_EnableContinuous(self.id, settings.continuous.is_on());
        }
    }

    /// A recycled contact keeps its old friction for as long as the pair rests. This ends that, for one step.
    pub fn refresh_contacts(&mut self) {
        self.stale_contacts = true;
    }

    pub fn substeps(&self) -> u32 {
        self.substeps
    }

    pub fn step(&mut self, dt: f32, substeps: u32, context: &one_way::Context) {
        let recycling = if std::mem::take(&mut self.stale_contacts) { 0.0 } else { self.recycling };
        // SAFETY: the world is alive, and `&mut self` shows that none of its event lists is borrowed. Only a
        // step calls back, and the context outlives this one.
        unsafe {
            ffi::b2World_SetContactRecycleDistance(self.id, recycling);
            let context = ptr::from_ref(context).cast_mut().cast();
            ffi::b2World_SetPreSolveCallback(self.id, Some(one_way::pre_solve), context);
            ffi::b2World_SetCustomFilterCallback(self.id, Some(filter), context);
            ffi::b2World_Step(self.id, dt, substeps as i32);
        }
    }

    /// The bodies that were awake in the last step.
    pub fn moves(&self) -> &[b2BodyMoveEvent] {
        // SAFETY: the world is alive, and keeps the list until its next step, which needs `&mut self`.
        unsafe {
            let events = ffi::b2World_GetBodyEvents(self.id);
            list(events.moveEvents, events.moveCount)
        }
    }

    /// Visits the touches of the last step with whether they begin. Ends come first, since a pair that has
    /// both was parted by a change before the step. An end may name a shape that has been destroyed.
    pub fn touches(&self, mut visit: impl FnMut(b2ShapeId, b2ShapeId, bool)) {
        // SAFETY: the world is alive, and nothing changes it while the lists are read.
        unsafe {
            let contacts = ffi::b2World_GetContactEvents(self.id);
            let sensors = ffi::b2World_GetSensorEvents(self.id);
            for end in list(contacts.endEvents, contacts.endCount) {
                visit(end.shapeIdA, end.shapeIdB, false);
            }
            for end in list(sensors.endEvents, sensors.endCount) {
                visit(end.sensorShapeId, end.visitorShapeId, false);
            }
            for begin in list(contacts.beginEvents, contacts.beginCount) {
                visit(begin.shapeIdA, begin.shapeIdB, true);
            }
            for begin in list(sensors.beginEvents, sensors.beginCount) {
                visit(begin.sensorShapeId, begin.visitorShapeId, true);
            }
        }
    }

    pub fn statistics(&self) -> Vec<Statistic> {
        // SAFETY: the world is alive.
        let (counters, times, awake) = unsafe {
            let id = self.id;
            (ffi::b2World_GetCounters(id), ffi::b2World_GetProfile(id), ffi::b2World_GetAwakeBodyCount(id))
        };
        let count = |name, count: i32| Statistic::count(name, count as usize);
        let phase = |name, ms: f32| Statistic::phase(name, Duration::from_secs_f32(ms.max(0.0) / 1000.0));
        vec![
            count("awake bodies", awake),
            count("pairs", counters.contactCount),
            count("constraints", counters.colorCounts.iter().sum()),
            count("recycled contacts", counters.recycledContactCount),
            count("islands", counters.islandCount),
            phase("broad phase", times.pairs),
            phase("narrow phase", times.collide),
            phase("solver", times.solverSetup + times.constraints),
            phase("transforms", times.transforms),
            phase("tree refit", times.refit),
            phase("bullets", times.bullets),
            phase("sleep", times.sleepIslands),
            phase("sensors", times.sensors + times.sensorHits),
        ]
    }
}

impl Drop for World {
    fn drop(&mut self) {
        let _guard = WORLDS.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the world is alive until now, and the array of worlds is locked. This joins its threads.
        unsafe { ffi::b2DestroyWorld(self.id) }
    }
}

/// # Safety
/// Unless `count` is zero, `items` must point at that many items, which stay unchanged for `'a`.
unsafe fn list<'a, T>(items: *const T, count: i32) -> &'a [T] {
    // SAFETY: the caller vouches for the items.
    if count == 0 { &[] } else { unsafe { slice::from_raw_parts(items, count as usize) } }
}

/// Asked only about pairs with a sensor or a wire in them. Left alone, Box2D's sensors would also report other sensors,
/// pairs in which neither body is dynamic, and bodies that a joint keeps from meeting.
unsafe extern "C" fn filter(a: b2ShapeId, b: b2ShapeId, context: *mut c_void) -> bool {
    // SAFETY: the library passes the context of the present step.
    if let Some(meets) = unsafe { &*context.cast::<one_way::Context>() }.shapes.wire_meets([a, b]) {
        return meets;
    }
    // SAFETY: the library passes living shapes. These functions only read what a step does not change, so its
    // threads may call them at once.
    unsafe {
        let bodies = [ffi::b2Shape_GetBody(a), ffi::b2Shape_GetBody(b)];
        ffi::b2Shape_IsSensor(a) != ffi::b2Shape_IsSensor(b)
            && bodies.iter().any(|&body| ffi::b2Body_GetType(body) == ffi::b2BodyType_b2_dynamicBody)
            && !joint_forbids_contact(bodies)
    }
}

/// # Safety
/// Both bodies must be alive.
unsafe fn joint_forbids_contact([a, b]: [b2BodyId; 2]) -> bool {
    // SAFETY: the caller vouches for the bodies, and the list has room for all the joints of `a`.
    unsafe {
        let count = ffi::b2Body_GetJointCount(a);
        if count == 0 || ffi::b2Body_GetJointCount(b) == 0 {
            return false;
        }
        let mut joints = Vec::with_capacity(count as usize);
        let count = ffi::b2Body_GetJoints(a, joints.as_mut_ptr(), count);
        joints.set_len(count as usize);
        joints.into_iter().any(|joint| {
            let ends = [ffi::b2Joint_GetBodyA(joint), ffi::b2Joint_GetBodyB(joint)];
            ends.iter().any(|end| end.index1 == b.index1) && !ffi::b2Joint_GetCollideConnected(joint)
        })
    }
}
