//! A constraint class of the adapter's own, for pulleys and for the gears that `cpGearJoint` cannot make. Chipmunk
//! solves it among its own constraints, and by the same method: a warm start, and a bias for the error.

use enginebay_adapter::Coupling;
use enginebay_api::BodyId;

use super::body::Body;
use super::ffi::{ConstraintClass, RawBody, RawConstraint, Vect};
use super::library::api;

pub(super) static CLASS: ConstraintClass =
    ConstraintClass { pre_step, apply_cached_impulse, apply_impulse, get_impulse };

/// The user data of such a constraint.
pub struct Custom {
    coupling: Coupling,
    /// All but the fixed world. They outlive the constraint, since the host removes a gear before its joints.
    bodies: Vec<(BodyId, *mut RawBody)>,
    /// The share of the error that is left after a second.
    error_bias: f64,
    /// The rate of the error that this step aims at.
    target: f64,
    impulse: f64,
}

impl Custom {
    pub fn new<'a>(coupling: Coupling, find: impl Fn(BodyId) -> Option<&'a Body>, correction: f64) -> Custom {
        let bodies = coupling.bodies().into_iter().filter_map(|id| Some((id, find(id)?.raw))).collect();
        Custom { coupling, bodies, error_bias: super::space::bias(correction), target: 0.0, impulse: 0.0 }
    }
}

fn find(bodies: &[(BodyId, *mut RawBody)], id: BodyId) -> Option<*mut RawBody> {
    bodies.iter().find(|(known, _)| *known == id).map(|&(_, body)| body)
}

/// # Safety
/// The constraint must be alive, and of this class.
unsafe fn custom(constraint: *mut RawConstraint) -> *mut Custom {
    // SAFETY: the caller vouches for it.
    unsafe { (api().cpConstraintGetUserData)(constraint).cast() }
}

/// Visits each body with its part of the Jacobian.
///
/// # Safety
/// `custom` must be alive, with no `&mut` to it.
unsafe fn each_term(custom: *const Custom, mut visit: impl FnMut(*mut RawBody, Vect, f64)) {
    // SAFETY: the caller vouches for it, and only `pre_step` writes these fields.
    let (row, bodies) = unsafe { ((*custom).coupling.row(), &(*custom).bodies) };
    for term in &row.terms {
        if let Some(body) = find(bodies, term.body) {
            visit(body, term.linear.into(), term.angular.into());
        }
    }
}

/// # Safety
/// As for [`each_term`].
unsafe fn push(custom: *const Custom, impulse: f64) {
    // SAFETY: the caller vouches for it, and its bodies are alive.
    unsafe {
        each_term(custom, |body, linear, angular| {
            (*body).velocity = (*body).velocity + linear * (impulse * (*body).inverse_mass);
            (*body).spin += angular * impulse * (*body).inverse_moment;
        });
    }
}

unsafe extern "C" fn pre_step(constraint: *mut RawConstraint, dt: f64) {
    // SAFETY: Chipmunk passes a living constraint of this class, and prepares constraints on one thread.
    let Custom { coupling, bodies, error_bias, target, .. } = unsafe { &mut *custom(constraint) };
    // SAFETY: its bodies are alive.
    let rigid = |id| find(bodies, id).map(|body| unsafe { (*body).rigid(id, 0.0) }).unwrap_or_default();
    coupling.measure(dt as f32, rigid);
    let error = f64::from(coupling.error());
    let share = if coupling.is_rope() && error < 0.0 { 1.0 } else { 1.0 - error_bias.powf(dt) };
    *target = -share * error / dt;
}

unsafe extern "C" fn apply_cached_impulse(constraint: *mut RawConstraint, scale: f64) {
    // SAFETY: as in `pre_step`.
    unsafe {
        let custom = custom(constraint);
        (*custom).impulse *= scale;
        push(custom, (*custom).impulse);
    }
}

unsafe extern "C" fn apply_impulse(constraint: *mut RawConstraint, _: f64) {
    // SAFETY: Chipmunk passes a living constraint of this class. A `cpHastySpace` calls this on two threads, which
    // race for the velocities and the impulse as they do in its own constraints; no reference to those is made.
    unsafe {
        let custom = custom(constraint);
        let mobility = f64::from((*custom).coupling.row().mobility);
        if mobility > 0.0 {
            let mut rate = 0.0;
            each_term(custom, |body, linear, angular| {
                rate += linear.dot((*body).velocity) + angular * (*body).spin
            });
            let before = (*custom).impulse;
            let wanted = before + ((*custom).target - rate) / mobility;
            let after = if (*custom).coupling.is_rope() { wanted.min(0.0) } else { wanted };
            (*custom).impulse = after;
            push(custom, after - before);
        }
    }
}

unsafe extern "C" fn get_impulse(constraint: *mut RawConstraint) -> f64 {
    // SAFETY: Chipmunk passes a living constraint of this class.
    unsafe { (*custom(constraint)).impulse }
}
