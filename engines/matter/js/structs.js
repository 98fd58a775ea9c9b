// The ABI's structs, field by field, and the change of units between the host and Matter.
//
// Matter is tuned for pixels and milliseconds, and gives velocities for a frame of 1/60 s whatever the rate.
// Every other module works in those units. Masses stay kilograms, and angles radians.
'use strict';

const BodyKind = { STATIC: 0, KINEMATIC: 1, DYNAMIC: 2 };
const ShapeKind = { CIRCLE: 0, CAPSULE: 1, SEGMENT: 2, POLYGON: 3 };
const JointKind = { DISTANCE: 0, REVOLUTE: 1, PRISMATIC: 2, WELD: 3, WHEEL: 4 };

const MAX_VERTICES = 8;
/** Seconds. */
const FRAME = 1 / 60;
const MILLISECOND = 1e-3;

/** Readers and writers for a world of `pixels` to the metre. */
function structs(pixels) {
  const vector = (r, scale) => ({ x: r.float() * scale, y: r.float() * scale });

  const world = (r) => ({
    gravity: vector(r, pixels * MILLISECOND ** 2),
    bounceThreshold: r.float() * pixels * FRAME,
    sleep: r.flag(),
    continuous: r.flag(),
    touches: r.flag(),
  });

  const state = (r) => ({
    id: r.id(),
    position: vector(r, pixels),
    angle: r.float(),
    velocity: vector(r, pixels * FRAME),
    spin: r.float() * FRAME,
    asleep: r.flag(),
  });

  const properties = (r) => ({
    kind: r.integer(),
    enabled: r.flag(),
    mass: r.float(),
    inertia: r.float() * pixels ** 2,
    linearDamping: r.float() * MILLISECOND,
    angularDamping: r.float() * MILLISECOND,
    gravityScale: r.float(),
    fixedRotation: r.flag(),
    bullet: r.flag(),
    canSleep: r.flag(),
  });

  const surface = (r) => ({
    friction: r.float(),
    restitution: r.float(),
    // A negative group is one whose members never collide.
    filter: { category: r.integer() | 0, mask: r.integer() | 0, group: 0 - r.integer() },
  });

  function shape(r) {
    const [id, kind, count] = [r.id(), r.integer(), r.integer()];
    const vertices = Array.from({ length: MAX_VERTICES }, () => vector(r, pixels)).slice(0, count);
    return { id, kind, vertices, radius: r.float() * pixels, surface: surface(r), sensor: r.flag() };
  }

  function surfaceSupplement(r) {
    const [id, side] = [r.id(), vector(r, 1)];
    const oneWay = side.x === 0 && side.y === 0 ? null : side;
    return { id, oneWay, speed: r.float() * pixels * FRAME, resistance: r.float(), passes: r.flag() };
  }

  function joint(r) {
    const [id, kind, a, b] = [r.id(), r.integer(), r.id(), r.id()];
    const frame = () => ({ anchor: vector(r, pixels), angle: r.float() });
    const unit = kind === JointKind.DISTANCE ? pixels : 1;
    const optional = (enabled, fields) => (enabled ? fields : null);
    return {
      ...{ id, kind, a, b },
      frameA: frame(),
      frameB: frame(),
      length: r.float() * pixels,
      limit: optional(r.flag(), { low: r.float() * unit, high: r.float() * unit }),
      spring: optional(r.flag(), {
        omega: 2 * Math.PI * r.float() * MILLISECOND,
        damping: r.float(),
        target: r.float() * unit,
      }),
      motor: optional(r.flag(), { speed: r.float(), maxForce: r.float() }),
      collide: r.flag(),
    };
  }

  /** `time` is a frame for an impulse, and a millisecond squared for a force. */
  const push = (time) => (r) => ({
    body: r.id(),
    linear: vector(r, pixels * time),
    angular: r.float() * pixels ** 2 * time,
    wake: r.flag(),
  });

  const batch = (r) => ({
    world: world(r),
    removedJoints: r.list(() => r.id()),
    removedBodies: r.list(() => r.id()),
    addedBodies: r.list(() => ({
      state: state(r),
      properties: properties(r),
      firstShape: r.integer(),
      shapeCount: r.integer(),
    })),
    shapes: r.list(shape),
    changedBodies: r.list(() => ({
      state: state(r),
      properties: properties(r),
      stateChanged: r.flag(),
      propertiesChanged: r.flag(),
    })),
    changedShapes: r.list(() => ({ id: r.id(), surface: surface(r) })),
    addedJoints: r.list(joint),
    changedJoints: r.list(joint),
    impulses: r.list(push(FRAME)),
    forces: r.list(push(MILLISECOND ** 2)),
    surfaces: r.list(surfaceSupplement),
  });

  const stepRequest = (r) => ({
    delta: r.float() / MILLISECOND,
    contacts: r.flag(),
    reactions: r.flag(),
    substeps: r.integer(),
  });

  const grab = (r) => ({ body: r.id(), anchor: vector(r, pixels), target: vector(r, pixels) });

  function writeVector(w, { x, y }, scale) {
    w.float(x / scale);
    w.float(y / scale);
  }

  function writeState(w, id, body) {
    w.id(id);
    writeVector(w, body.position, pixels);
    w.float(body.angle);
    writeVector(w, body.velocity, pixels * FRAME);
    w.float(body.angularVelocity / FRAME);
    w.integer(body.isSleeping);
  }

  function writeTouch(w, { a, b, begins }) {
    w.id(a);
    w.id(b);
    w.integer(begins);
  }

  function writeContact(w, { a, b, position, normal, separation, force }) {
    w.id(a);
    w.id(b);
    writeVector(w, position, pixels);
    writeVector(w, normal, 1);
    w.float(separation / pixels);
    w.float(force / (pixels * MILLISECOND ** 2));
  }

  return { batch, grab, stepRequest, writeContact, writeState, writeTouch };
}

module.exports = { BodyKind, JointKind, MILLISECOND, ShapeKind, structs };
