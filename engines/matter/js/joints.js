// Joints, out of the one constraint that Matter has: a distance between two points. Each use of it is a link.
//
//   rod: a link of that length     rope: a link that is slack between its limits     spring: a soft link
//   hinge: a link of no length     weld: two of those, some way apart
//
// In each pass, Matter moves the centres by `stiffness` times the error, and turns the bodies on top of that. So
// the points move by 1 + leverage times as much, where leverage is mass r²/inertia, and beyond 2 the error grows.
// Matter's own bodies avoid this with four times their true inertia. The host's have the true one, so a link
// with much leverage is made softer instead.
'use strict';

const { clampAngle } = require('./limits.js');
const { JointKind } = require('./structs.js');

/** Matter's default stiffness for a link of no length, and for any other. */
const [PIN, ROD] = [0.7, 1];
/** The most of its error that a link may correct in a pass: what a default pin does at the end of a Matter bar. */
const MOST_CORRECTION = 1.2;
/** A link is never softened below this. Its `angularStiffness` then makes it turn the bodies less. */
const LEAST_STIFFNESS = 0.25;

const isStill = (body) => !body || body.isSleeping || (body.isStatic && body.speed + body.angularSpeed === 0);

class Joints {
  constructor(Matter, engine, bodies, sleep) {
    Object.assign(this, { Matter, engine, bodies, sleep });
    /** By a joint's index. */
    this.joints = new Map();
  }

  add(def) {
    const joint = { def, a: this.bodies.get(def.a), b: this.bodies.get(def.b), links: [] };
    const anchors = [def.frameA.anchor, def.frameB.anchor];
    // The Rust half holds the other kinds, and a hinge between bodies that are not dynamic is only for a gear to read.
    const isLinked = def.kind <= JointKind.WHEEL && [joint.a, joint.b].some((body) => body && !body.isStatic);
    if (isLinked) this.addLinks(joint, anchors);
    this.joints.set(def.id.index, joint);
    this.countUnmet(joint, 1);
  }

  addLinks(joint, anchors) {
    const { def } = joint;
    if (def.kind === JointKind.WELD) {
      for (const points of this.weldPoints(joint)) this.link(joint, points, {});
    } else if (def.kind === JointKind.REVOLUTE) {
      this.link(joint, anchors, {});
    } else {
      if (def.spring) this.link(joint, anchors, { length: def.spring.target, spring: def.spring });
      if (def.limit) this.link(joint, anchors, { length: def.length, limit: def.limit });
      if (!def.spring && !def.limit) this.link(joint, anchors, { length: def.length });
    }
  }

  remove(id) {
    const joint = this.joints.get(id.index);
    this.joints.delete(id.index);
    for (const { constraint } of joint.links) this.Matter.Composite.remove(this.engine.world, constraint);
    this.countUnmet(joint, -1);
    this.sleep.wake(joint.a);
    this.sleep.wake(joint.b);
  }

  /** Wakes what is joined to bodies that the host has changed. */
  disturb(ids) {
    if (ids.length === 0 || !this.engine.enableSleeping) return;
    const changed = new Set(ids.map((id) => this.bodies.get(id)).filter(Boolean));
    for (const { a, b } of this.joints.values()) {
      if (changed.has(a)) this.sleep.wake(b);
      if (changed.has(b)) this.sleep.wake(a);
    }
  }

  link(joint, [localA, localB], { length = 0, limit = null, spring = null }) {
    const [pointA, pointB] = [{ ...localA }, { ...localB }];
    const constraint = this.Matter.Constraint.create({ bodyA: joint.a, bodyB: joint.b, pointA, pointB, length });
    this.Matter.Composite.add(this.engine.world, constraint);
    joint.links.push({ constraint, localA, localB, limit, spring });
  }

  /** A record's `unmet` counts, for each other body, the joints that keep the two from colliding. */
  countUnmet({ def, a, b }, change) {
    if (def.collide || !a) return;
    for (const [one, other] of [[a, b], [b, a]]) {
      const unmet = (one.plugin.record.unmet ??= new Map());
      const count = (unmet.get(other) ?? 0) + change;
      if (count > 0) unmet.set(other, count);
      else unmet.delete(other);
    }
  }

  /** Any two common points make a weld. These, each in both bodies' frames, have the least leverage. */
  weldPoints({ def: { frameA, frameB }, a, b }) {
    const { add, mult, normalise, perp, rotate, sub, magnitude } = this.Matter.Vector;
    const turning = (a?.inverseInertia ?? 0) + b.inverseInertia;
    if (turning === 0) return [[frameA.anchor, frameB.anchor]];
    const turn = frameA.angle - frameB.angle;
    const centreB = sub(frameA.anchor, rotate(frameB.anchor, turn));
    const middle = mult(centreB, b.inverseInertia / turning);
    const across = magnitude(centreB) > 0 ? perp(normalise(centreB)) : { x: 1, y: 0 };
    const reach = Math.sqrt(((a?.inverseMass ?? 0) + b.inverseMass) / turning);
    const points = [reach, -reach].map((way) => add(middle, mult(across, way)));
    return points.map((point) => [point, rotate(sub(point, centreB), -turn)]);
  }

  /** Once the bodies have moved, and before the constraints are solved. */
  prepare(delta) {
    for (const { a, b, links } of this.joints.values()) {
      for (const link of links) {
        // Matter wakes any body that a constraint moves, however little.
        if (isStill(a) && isStill(b)) link.constraint.stiffness = 0;
        else this.tune(link, delta);
      }
    }
  }

  tune({ constraint, localA, localB, limit, spring }, delta) {
    const { Common, Constraint, Vector } = this.Matter;
    const { bodyA, bodyB, pointA, pointB } = constraint;
    // Matter turns the anchors of dynamic bodies only.
    Vector.rotate(localA, (constraint.angleA = bodyA?.angle ?? 0), pointA);
    Vector.rotate(localB, (constraint.angleB = bodyB.angle), pointB);
    if (limit) {
      const length = Constraint.currentLength(constraint);
      constraint.length = Common.clamp(length, limit.low, limit.high);
      if (constraint.length === length) {
        constraint.stiffness = 0;
        return;
      }
    }

    const leverage = this.leverage(constraint);
    const timeScale = Math.min(delta / Common._baseDelta, 1);
    let wanted = (constraint.length === 0 ? PIN : ROD) * timeScale;
    if (spring) {
      // An update solves twice, and each time starts from a share of the last correction.
      const passes = 2 * this.engine.constraintIterations;
      const pull = ((spring.omega * delta) ** 2 * (1 - Constraint._warming)) / passes / (1 + leverage);
      wanted = Math.min(wanted, pull);
      constraint.damping = -Math.expm1((-2 * spring.damping * spring.omega * delta) / passes) / timeScale;
    }
    const share = Math.min(wanted, Math.max(MOST_CORRECTION / (1 + leverage), LEAST_STIFFNESS));
    constraint.angularStiffness = Math.max(0, 1 - (MOST_CORRECTION / share - 1) / leverage);
    // Matter multiplies a rigid constraint's stiffness by the time scale, and a soft one's by its square.
    const rigid = constraint.length === 0 || share >= timeScale;
    constraint.stiffness = rigid ? share / timeScale : Math.min(share / timeScale ** 2, 1 - Number.EPSILON);
  }

  /** Along a link that has a length; at its worst for one that has none. */
  leverage(constraint) {
    const { Constraint, Vector } = this.Matter;
    const { bodyA, bodyB, pointA, pointB, length } = constraint;
    const along =
      length > 0 &&
      Vector.normalise(Vector.sub(Constraint.pointAWorld(constraint), Constraint.pointBWorld(constraint)));
    const turning = (body, arm) =>
      body ? body.inverseInertia * (along ? Vector.cross(arm, along) ** 2 : Vector.magnitudeSquared(arm)) : 0;
    return (turning(bodyA, pointA) + turning(bodyB, pointB)) / ((bodyA?.inverseMass ?? 0) + bodyB.inverseMass);
  }

  /** After an update. */
  clamp() {
    for (const joint of this.joints.values()) {
      const { def, a, b } = joint;
      const limited = def.kind === JointKind.REVOLUTE && def.limit;
      if (limited && !(isStill(a) && isStill(b))) clampAngle(this.Matter, joint);
    }
  }

  constraintCount() {
    return [...this.joints.values()].reduce((sum, joint) => sum + joint.links.length, 0);
  }
}

module.exports = { Joints };
