//! A `cpSpace` and its settings.

use std::ffi::c_int;
use std::rc::Rc;

use enginebay_api::{Config, Failure, Reason, Result, ShapeId, Touch, WorldSettings};

use super::ffi::{HastyApi, RawSpace};
use super::library::{Library, api};
use super::listener::Listener;

pub struct Space {
    pub(super) raw: *mut RawSpace,
    /// The functions to step and free it with, if it is a `cpHastySpace`.
    hasty: Option<&'static HastyApi>,
    listener: Rc<Listener>,
    listening: bool,
    settings: Option<WorldSettings>,
    sleep_time: f64,
}

/// Chipmunk's "bias", the share of an error left after a second, from the share corrected in 1/60 s.
pub(super) fn bias(correction: f64) -> f64 {
    (1.0 - correction).powi(60)
}

impl Space {
    pub fn new(library: &'static Library, config: &Config) -> Result<Space> {
        let lacking = || Failure::new(Reason::Unsupported, "this build of Chipmunk has no cpHastySpace");
        let wants_hasty = config.get("space") != 0.0;
        let hasty = wants_hasty.then(|| library.hasty.as_ref().ok_or_else(lacking)).transpose()?;
        let api = &library.api;
        // SAFETY: the space is new, and the host has kept each setting in a range that Chipmunk accepts.
        let raw = unsafe {
            let raw = hasty.map_or(api.cpSpaceNew, |hasty| hasty.cpHastySpaceNew)();
            if let Some(hasty) = hasty {
                (hasty.cpHastySpaceSetThreads)(raw, config.threads.into());
            }
            (api.cpSpaceSetIterations)(raw, config.get("iterations") as c_int);
            (api.cpSpaceSetCollisionSlop)(raw, config.get("slop"));
            (api.cpSpaceSetCollisionBias)(raw, bias(config.get("contact_correction")));
            (api.cpSpaceSetCollisionPersistence)(raw, config.get("persistence") as u32);
            (api.cpSpaceSetIdleSpeedThreshold)(raw, config.get("idle_speed"));
            if config.get("index") != 0.0 {
                (api.cpSpaceUseSpatialHash)(raw, config.get("hash_cell"), config.get("hash_count") as c_int);
            }
            raw
        };
        let sleep_time = config.get("sleep_time");
        Ok(Space { raw, hasty, listener: Rc::default(), listening: false, settings: None, sleep_time })
    }

    pub fn configure(&mut self, settings: &WorldSettings) {
        let before = self.settings.replace(*settings);
        let sleep_time = if settings.sleep.is_on() { self.sleep_time } else { f64::INFINITY };
        // SAFETY: the space is alive.
        unsafe {
            (api().cpSpaceSetSleepTimeThreshold)(self.raw, sleep_time);
            // Setting gravity wakes everything, even if it stays the same.
            if before.is_none_or(|before| {
                before.gravity != settings.gravity || before.sleep.is_on() && !settings.sleep.is_on()
            }) {
                (api().cpSpaceSetGravity)(self.raw, settings.gravity.into());
            }
        }
        self.listener.settings.set(*settings);
        if settings.touches.is_on() {
            self.listen();
        }
    }

    /// Installs the collision handler. It costs time for each contact, so it waits until it is needed.
    pub(super) fn listen(&mut self) {
        if !std::mem::replace(&mut self.listening, true) {
            // SAFETY: the space owns the handler, and is freed before the listener. All shapes have type 0.
            unsafe { self.listener.install(&mut *(api().cpSpaceAddCollisionHandler)(self.raw, 0, 0)) };
        }
    }

    pub fn step(&mut self, dt: f64) {
        self.listener.begin_step(dt);
        // SAFETY: the space is alive, and so is all that it holds.
        unsafe { self.hasty.map_or(api().cpSpaceStep, |hasty| hasty.cpHastySpaceStep)(self.raw, dt) };
    }

    /// After each step. `rests` tells whether a shape is alive, and static or asleep.
    pub fn end_step(&mut self, rests: impl Fn(ShapeId) -> bool) {
        self.listener.one_way.borrow_mut().end_step(rests);
    }

    pub fn take_touches(&mut self, touches: &mut Vec<Touch>) {
        self.listener.take_touches(touches);
    }
}

impl Drop for Space {
    fn drop(&mut self) {
        // SAFETY: the space is alive, and the bodies that it visits are dropped after it.
        unsafe { self.hasty.map_or(api().cpSpaceFree, |hasty| hasty.cpHastySpaceFree)(self.raw) };
    }
}
