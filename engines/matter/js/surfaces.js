// One-way shapes and belts, which Matter lacks. A shape's `more` is its supplement, if it has one.
//
// The rule for one-way shapes is that of the crate enginebay-adapter, whose one_way.rs gives the reasons.
'use strict';

const ONE_WAY_COSINE = 0.5;
/** Metres, and metres a second. */
const [SKIN, INHERITED_DEPTH, REST_SPEED] = [0.02, 0.25, 0.1];
const APPROACH_MARGIN = 1.25;
/** Metres, and a cosine. */
const [FLUSH, SUPPORTS] = [0.005, 0.9986];
const Passage = { PASSING: 0, RELEASED: 1, HELD: 2 };

/** What an update leaves for the next: each pair's passage, how each part is held, and what is inside what. */
const memory = () => ({ pairs: new Map(), sunk: new Map(), inside: new Set() });
const more = (part) => part.plugin.shape.more;
const isStill = (body) => body.isStatic || body.isSleeping;
const rests = ({ parent }) => isStill(parent) && parent.plugin.record.body === parent;
const beltSpeed = ({ bodyA, bodyB }) => (more(bodyA)?.speed ?? 0) + (more(bodyB)?.speed ?? 0);
const isOnBelt = ({ bodyA, bodyB, isActive, isSensor }) =>
  isActive && !isSensor && Boolean(more(bodyA)?.speed || more(bodyB)?.speed);
/** Names a part's body together with the other part of its collision. */
const visit = ({ bodyA, bodyB }, part) => `${part.parent.id} ${(part === bodyA ? bodyB : bodyA).id}`;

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
    [this.before, this.now] = [null, memory()];
  }

  /** Whether a collision is to be solved. */
  holds(collision) {
    const { bodyA, bodyB, depth } = collision;
    const visitors = [more(bodyB)?.oneWay && bodyA, more(bodyA)?.oneWay && bodyB].filter(Boolean);
    if (bodyA.isSensor || bodyB.isSensor) return true;
    if (visitors.length === 0) return !this.isSeam(collision, bodyA, bodyB) && !this.isSeam(collision, bodyB, bodyA);
    const id = this.Matter.Pair.id(bodyA, bodyB);
    const passage = this.judge(collision, visitors, this.before?.pairs.get(id)?.passage);
    if (passage !== undefined) this.now.pairs.set(id, { passage, parts: [bodyA, bodyB] });
    if (passage !== Passage.HELD) {
      if (depth > SKIN * this.pixels) for (const part of visitors) this.now.inside.add(visit(collision, part));
      return false;
    }
    for (const part of visitors) {
      const up = this.Matter.Vector.mult(collision.normal, part === bodyA ? 1 : -1);
      if (depth >= (this.now.sunk.get(part)?.depth ?? 0)) this.now.sunk.set(part, { depth, up });
    }
    return true;
  }

  /** Whether a collision only catches a part that slides from a one-way shape onto flush ground. */
  isSeam({ bodyA, normal }, rider, ground) {
    const { depth, up } = this.before?.sunk.get(rider) ?? {};
    const { dot } = this.Matter.Vector;
    if (!up || dot(normal, up) * (rider === bodyA ? 1 : -1) >= SUPPORTS) return false;
    const heights = (part) => part.vertices.map((vertex) => dot(vertex, up));
    // A segment stands half a pixel above its line.
    return Math.max(...heights(ground)) - Math.min(...heights(rider)) < depth + FLUSH * this.pixels + 0.5;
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
    const sunk = Math.max(...visitors.map((part) => this.before?.sunk.get(part)?.depth ?? 0));
    let deepest = SKIN * this.pixels + sunk + (before === undefined ? APPROACH_MARGIN * travel : 0);
    // Gravity has acted by now, so in the first update nothing is quite at rest.
    if (!this.before && closing <= 3 * rest) deepest = INHERITED_DEPTH * this.pixels;
    const isLedIn = before === undefined && visitors.some((part) => this.before?.inside.has(visit(collision, part)));
    const arrives = !isLedIn && closing >= -rest && depth <= deepest;
    if (faces(bodyA, -1) && faces(bodyB, 1) && (before === Passage.HELD || arrives)) return Passage.HELD;
    return depth > SKIN * this.pixels ? Passage.PASSING : undefined;
  }

  /** Once every collision of an update has been judged. */
  turnOver() {
    this.before?.pairs.forEach((pair, id) => pair.parts.every(rests) && this.now.pairs.set(id, pair));
    [this.before, this.now] = [this.now, memory()];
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
}

module.exports = { Surfaces, approach };
