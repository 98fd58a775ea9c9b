//! The part of Chipmunk 7's C interface that the plugin uses, for its default build with doubles.

use std::f64::consts::TAU;
use std::ffi::{c_int, c_uint, c_ulong, c_void};
use std::ops::{Add, Mul, Sub};

use enginebay_adapter::Rigid;
use enginebay_api::{BodyId, BodyState, Vec2};

/// `cpVect`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vect {
    pub x: f64,
    pub y: f64,
}

impl Vect {
    pub fn dot(self, other: Vect) -> f64 {
        self.x * other.x + self.y * other.y
    }

    pub fn cross(self, other: Vect) -> f64 {
        self.x * other.y - self.y * other.x
    }

    pub fn turned(self, angle: f64) -> Vect {
        let (sin, cos) = angle.sin_cos();
        Vect { x: cos * self.x - sin * self.y, y: sin * self.x + cos * self.y }
    }
}

impl Add for Vect {
    type Output = Vect;
    fn add(self, other: Vect) -> Vect {
        Vect { x: self.x + other.x, y: self.y + other.y }
    }
}

impl Sub for Vect {
    type Output = Vect;
    fn sub(self, other: Vect) -> Vect {
        Vect { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Mul<f64> for Vect {
    type Output = Vect;
    fn mul(self, factor: f64) -> Vect {
        Vect { x: self.x * factor, y: self.y * factor }
    }
}

impl From<Vec2> for Vect {
    fn from(v: Vec2) -> Vect {
        Vect { x: v.x.into(), y: v.y.into() }
    }
}

impl From<Vect> for Vec2 {
    fn from(v: Vect) -> Vec2 {
        Vec2::new(v.x as f32, v.y as f32)
    }
}

macro_rules! opaque {
    ($($Name:ident)*) => { $(#[repr(C)] pub struct $Name([u8; 0]);)* };
}

opaque!(RawSpace RawShape RawConstraint Arbiter);

/// The start of `struct cpBody`, from `chipmunk_structs.h`. Every setter wakes its body, so what must let a
/// body sleep is written here instead. Opening the library checks this layout.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RawBody {
    callbacks: [usize; 2],
    pub mass: f64,
    pub inverse_mass: f64,
    pub moment: f64,
    pub inverse_moment: f64,
    center_of_gravity: Vect,
    pub position: Vect,
    pub velocity: Vect,
    pub force: Vect,
    pub angle: f64,
    pub spin: f64,
    pub torque: f64,
}

impl RawBody {
    /// As it will be once its position has been advanced by so many seconds. Its angle loses its whole turns.
    pub fn rigid(&self, id: BodyId, ahead: f64) -> Rigid {
        let state = BodyState {
            id,
            position: (self.position + self.velocity * ahead).into(),
            angle: ((self.angle + self.spin * ahead) % TAU) as f32,
            velocity: self.velocity.into(),
            spin: self.spin as f32,
            ..BodyState::default()
        };
        Rigid { state, inverse_mass: self.inverse_mass as f32, inverse_inertia: self.inverse_moment as f32 }
    }
}

/// `cpBB`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Bounds {
    min: Vect,
    max: Vect,
}

/// `cpShapeFilter`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Filter {
    pub group: usize,
    pub categories: c_uint,
    pub mask: c_uint,
}

/// `cpContactPointSet`. The normal points from the arbiter's first shape to its second.
#[repr(C)]
pub struct Manifold {
    count: c_int,
    pub normal: Vect,
    points: [ManifoldPoint; 2],
}

#[repr(C)]
pub struct ManifoldPoint {
    pub on_a: Vect,
    pub on_b: Vect,
    pub distance: f64,
}

impl Manifold {
    pub fn points(&self) -> &[ManifoldPoint] {
        &self.points[..self.count as usize]
    }
}

/// `cpBool`.
pub type Bool = u8;
pub type Data = *mut c_void;

/// `cpCollisionHandler`.
#[repr(C)]
pub struct Handler {
    types: [usize; 2],
    begin: usize,
    pub pre_solve: unsafe extern "C" fn(*mut Arbiter, *mut RawSpace, Data) -> Bool,
    post_solve: usize,
    pub separate: unsafe extern "C" fn(*mut Arbiter, *mut RawSpace, Data),
    pub data: Data,
}

/// `cpConstraintClass`, from `chipmunk_structs.h`. A constraint's first field points at one.
#[repr(C)]
pub struct ConstraintClass {
    pub pre_step: unsafe extern "C" fn(*mut RawConstraint, f64),
    pub apply_cached_impulse: unsafe extern "C" fn(*mut RawConstraint, f64),
    pub apply_impulse: unsafe extern "C" fn(*mut RawConstraint, f64),
    pub get_impulse: unsafe extern "C" fn(*mut RawConstraint) -> f64,
}

/// Declares a table of functions, and how to fill it from a library.
macro_rules! functions {
    ($Table:ident { $($name:ident($($Argument:ty),*) $(-> $Return:ty)?;)* }) => {
        #[expect(non_snake_case, reason = "these are the library's names")]
        pub struct $Table {
            $(pub $name: unsafe extern "C" fn($($Argument),*) $(-> $Return)?,)*
        }

        impl $Table {
            /// Fails with the name of a function that is missing.
            ///
            /// # Safety
            /// `library` must be Chipmunk 7, and must stay open while the table is used.
            pub unsafe fn find(library: &libloading::Library) -> Result<Self, &'static str> {
                // SAFETY: the types are those of Chipmunk 7's headers.
                unsafe {
                    Ok($Table { $($name: *library.get(stringify!($name)).or(Err(stringify!($name)))?,)* })
                }
            }
        }
    };
}

type Space = *mut RawSpace;
type Body = *mut RawBody;
type Shape = *mut RawShape;
type Constraint = *mut RawConstraint;

functions!(Api {
    cpMomentForBox(f64, f64, f64) -> f64;

    cpSpaceNew() -> Space;
    cpSpaceFree(Space);
    cpSpaceStep(Space, f64);
    cpSpaceSetIterations(Space, c_int);
    cpSpaceSetGravity(Space, Vect);
    cpSpaceSetIdleSpeedThreshold(Space, f64);
    cpSpaceSetSleepTimeThreshold(Space, f64);
    cpSpaceSetCollisionSlop(Space, f64);
    cpSpaceSetCollisionBias(Space, f64);
    cpSpaceSetCollisionPersistence(Space, c_uint);
    cpSpaceUseSpatialHash(Space, f64, c_int);
    cpSpaceGetStaticBody(Space) -> Body;
    cpSpaceAddCollisionHandler(Space, usize, usize) -> *mut Handler;
    cpSpaceAddBody(Space, Body) -> Body;
    cpSpaceAddShape(Space, Shape) -> Shape;
    cpSpaceAddConstraint(Space, Constraint) -> Constraint;
    cpSpaceRemoveBody(Space, Body);
    cpSpaceRemoveShape(Space, Shape);
    cpSpaceRemoveConstraint(Space, Constraint);
    cpSpaceReindexShapesForBody(Space, Body);
    cpSpaceBBQuery(Space, Bounds, Filter, unsafe extern "C" fn(Shape, Data), Data);

    cpBodyNew(f64, f64) -> Body;
    cpBodyNewKinematic() -> Body;
    cpBodyNewStatic() -> Body;
    cpBodyFree(Body);
    cpBodyActivate(Body);
    cpBodySleepWithGroup(Body, Body);
    cpBodyIsSleeping(Body) -> Bool;
    cpBodySetMass(Body, f64);
    cpBodySetMoment(Body, f64);
    cpBodySetPosition(Body, Vect);
    cpBodySetAngle(Body, f64);
    cpBodySetVelocity(Body, Vect);
    cpBodySetAngularVelocity(Body, f64);
    cpBodySetTorque(Body, f64);
    cpBodyGetVelocityAtWorldPoint(Body, Vect) -> Vect;
    cpBodyGetUserData(Body) -> Data;
    cpBodySetUserData(Body, Data);
    cpBodySetVelocityUpdateFunc(Body, unsafe extern "C" fn(Body, Vect, f64, f64));
    cpBodyUpdatePosition(Body, f64);
    cpBodyUpdateVelocity(Body, Vect, f64, f64);
    cpBodyEachArbiter(Body, unsafe extern "C" fn(Body, *mut Arbiter, Data), Data);

    cpCircleShapeNew(Body, f64, Vect) -> Shape;
    cpSegmentShapeNew(Body, Vect, Vect, f64) -> Shape;
    cpSegmentShapeSetNeighbors(Shape, Vect, Vect);
    cpPolyShapeNewRaw(Body, c_int, *const Vect, f64) -> Shape;
    cpShapeFree(Shape);
    cpShapeGetBB(Shape) -> Bounds;
    cpShapeGetBody(Shape) -> Body;
    cpShapeSetSensor(Shape, Bool);
    cpShapeSetFriction(Shape, f64);
    cpShapeSetFilter(Shape, Filter);
    cpShapeGetUserData(Shape) -> Data;
    cpShapeSetUserData(Shape, Data);

    cpArbiterGetShapes(*mut Arbiter, *mut Shape, *mut Shape);
    cpArbiterGetBodies(*mut Arbiter, *mut Body, *mut Body);
    cpArbiterGetContactPointSet(*mut Arbiter) -> Manifold;
    cpArbiterSetRestitution(*mut Arbiter, f64);
    cpArbiterSetSurfaceVelocity(*mut Arbiter, Vect);
    cpArbiterGetUserData(*mut Arbiter) -> Data;
    cpArbiterSetUserData(*mut Arbiter, Data);
    cpArbiterTotalImpulse(*mut Arbiter) -> Vect;
    cpArbiterIsRemoval(*mut Arbiter) -> Bool;

    cpPinJointNew(Body, Body, Vect, Vect) -> Constraint;
    cpPinJointSetDist(Constraint, f64);
    cpSlideJointNew(Body, Body, Vect, Vect, f64, f64) -> Constraint;
    cpPivotJointNew2(Body, Body, Vect, Vect) -> Constraint;
    cpPivotJointSetAnchorA(Constraint, Vect);
    cpDampedSpringNew(Body, Body, Vect, Vect, f64, f64, f64) -> Constraint;
    cpDampedSpringSetStiffness(Constraint, f64);
    cpDampedSpringSetDamping(Constraint, f64);
    cpDampedRotarySpringNew(Body, Body, f64, f64, f64) -> Constraint;
    cpRotaryLimitJointNew(Body, Body, f64, f64) -> Constraint;
    cpGearJointNew(Body, Body, f64, f64) -> Constraint;
    cpGearJointSetPhase(Constraint, f64);
    cpSimpleMotorNew(Body, Body, f64) -> Constraint;
    cpConstraintFree(Constraint);
    cpConstraintSetMaxForce(Constraint, f64);
    cpConstraintSetMaxBias(Constraint, f64);
    cpConstraintSetErrorBias(Constraint, f64);
    cpConstraintSetCollideBodies(Constraint, Bool);
    cpConstraintGetUserData(Constraint) -> Data;
    cpConstraintSetUserData(Constraint, Data);
    cpConstraintGetImpulse(Constraint) -> f64;
});

functions!(HastyApi {
    cpHastySpaceNew() -> Space;
    cpHastySpaceFree(Space);
    cpHastySpaceSetThreads(Space, c_ulong);
    cpHastySpaceStep(Space, f64);
});
