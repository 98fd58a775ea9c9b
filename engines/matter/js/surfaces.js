// One-way shapes, belts and rolling resistance, none of which Matter has. A shape with any of them has `more`.
//
// The rule for one-way shapes is that of the crate enginebay-adapter, whose one_way.rs gives the reasons.
'use strict';

const { BodyKind } = require('./structs.js');

const ONE_WAY_COSINE = 0.5;
/** Metres, and metres a second. */
const [SKIN, INHERITED_DEPTH, REST_SPEED] = [0.02, 0.25, 0.1];
const APPROACH_MARGIN = 1.25;
const Passage = { PASSING: 0, RELEASED: 1, HELD: 2 };

const more = (part) => part.plugin.shape.more;
const isStill = (body) => body.isStatic || body.isSleeping;
const rests = ({ parent }) => isStill(parent) && parent.plugin.record.body === parent;
const beltSpeed = ({ bodyA, bodyB }) => (more(bodyA)?.speed ?? 0) + (more(bodyB)?.speed ?? 0);
const isOnBelt = (pair) => pair.isActive && !pair.isSensor && Boolean(more(pair.bodyA)?.speed || more(pair.bodyB)?.speed);

/** The greatest speed at which the points of a collision close. Its normal points toward `parentA`. */
function approach({ Body, Vector }, { normal, parentA, parentB, supports, supportCount }) {
  const along = (body, point) =>
    Vector.dot(Body.getVelocity(body), normal) +
    Body.getAngularVelocity(body) * Vector.cross(Vector.sub(point, body.position), normal);
  return Math.max(...supports.slice(0, supportCount).map((point) => along(parentB, point) - along(parentA, point)));
}

class Surfaces {
  constructor(Matter, engine, sleep, pixels) {
    Object.assign(this, { Matter, engine, sleep, pixels });
    /** Of the last update and of this one: by a pair's id its passage and parts, and by a part how deep it is held. */
    [this.before, this.now] = [null, { pairs: new Map(), sunk: new Map() }];
  }

  /** Whether a collision is to be solved. */
  holds(collision) {
    const { bodyA, bodyB, depth } = collision;
    const visitors = [more(bodyB)?.oneWay && bodyA, more(bodyA)?.oneWay && bodyB].filter(Boolean);
    if (visitors.length === 0 || bodyA.isSensor || bodyB.isSensor) return true;
    const id = this.Matter.Pair.id(bodyA, bodyB);
    const passage = this.judge(collision, visitors, this.before?.pairs.get(id)?.passage);
    if (passage !== undefined) this.now.pairs.set(id, { passage, parts: [bodyA, bodyB] });
    if (passage !== Passage.HELD) return false;
    for (const part of visitors) this.now.sunk.set(part, Math.max(depth, this.now.sunk.get(part) ?? 0));
    return true;
  }

  judge(collision, visitors, before) {
    const { Common, Vector } = this.Matter;
    const { bodyA, bodyB, depth, normal } = collision;
    if (before === Passage.RELEASED || visitors.some((part) => more(part)?.passes)) return Passage.RELEASED;
    const faces = (part, sign) =>
      !more(part)?.oneWay ||
      sign * Vector.dot(Vector.rotate(more(part).oneWay, part.parent.angle), normal) >= ONE_WAY_COSINE;

    const closing = approach(this.Matter, collision);
    const rest = (REST_SPEED * this.pixels * Common._baseDelta) / 1000;
    const travel = (Math.max(closing, 0) * this.engine.timing.lastDelta) / Common._baseDelta;
    const sunk = Math.max(...visitors.map((part) => this.before?.sunk.get(part) ?? 0));
    let deepest = SKIN * this.pixels + sunk + (before === undefined ? APPROACH_MARGIN * travel : 0);
    // Gravity has acted by now, so in the first update nothing is quite at rest.
    if (!this.before && closing <= 3 * rest) deepest = INHERITED_DEPTH * this.pixels;
    const arrives = closing >= -rest && depth <= deepest;
    if (faces(bodyA, -1) && faces(bodyB, 1) && (before === Passage.HELD || arrives)) return Passage.HELD;
    return depth > SKIN * this.pixels ? Passage.PASSING : undefined;
  }

  /** Once every collision of an update has been judged. */
  turnOver() {
    this.before?.pairs.forEach((pair, id) => pair.parts.every(rests) && this.now.pairs.set(id, pair));
    [this.before, this.now] = [this.now, { pairs: new Map(), sunk: new Map() }];
  }

  /** Runs Matter's `solveVelocity`. While it solves a pair with a belt, the first body has the belt's velocity too. */
  solveVelocity(solve, pairs, delta) {
    if (!pairs.some(isOnBelt)) return solve(pairs, delta);
    solve(pairs.filter((pair) => !isOnBelt(pair)), delta);
    for (const pair of pairs.filter(isOnBelt)) {
      const { normal, parentA, parentB } = pair.collision;
      const way = (beltSpeed(pair) * delta) / this.Matter.Common._baseDelta;
      const shift = (sign) => {
        parentA.positionPrev.x += sign * way * normal.y;
        parentA.positionPrev.y -= sign * way * normal.x;
      };
      shift(1);
      solve([pair], delta);
      shift(-1);
      for (const body of [parentA, parentB]) {
        if (body.isSleeping) this.sleep.wake(body);
        body.sleepCounter = 0;
      }
    }
  }

  /** After the contacts are solved: takes from each pair's relative spin as much as its resistance may. */
  resistRolling() {
    const radius = (part) => (part.parent.plugin.record.properties.kind === BodyKind.DYNAMIC ? part.plugin.shape.radius : 0);
    const turning = (body) => (isStill(body) ? 0 : body.inverseInertia);
    for (const { bodyA, bodyB, contactCount, contacts, isActive, isSensor } of this.engine.pairs.list) {
      const resistance = Math.max(more(bodyA)?.resistance ?? 0, more(bodyB)?.resistance ?? 0);
      const [a, b] = [bodyA.parent, bodyB.parent];
      if (resistance === 0 || !isActive || isSensor || turning(a) + turning(b) === 0) continue;
      const load = contacts.slice(0, contactCount).reduce((sum, contact) => sum - contact.normalImpulse, 0);
      const most = resistance * Math.max(radius(bodyA), radius(bodyB)) * load;
      const spin = b.angle - b.anglePrev - (a.angle - a.anglePrev);
      const impulse = this.Matter.Common.clamp(spin / (turning(a) + turning(b)), -most, most);
      a.anglePrev -= impulse * turning(a);
      b.anglePrev += impulse * turning(b);
    }
  }
}

module.exports = { Surfaces, approach };
