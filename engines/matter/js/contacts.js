// What happens between finding collisions and solving them: filters, materials and touches.
//
// Matter keeps filters and materials for whole bodies, mixes friction by the minimum, and ends a pair with a
// static body when the other falls asleep. The ABI means something else by each.
'use strict';

const { approach } = require('./surfaces.js');

const isStill = (body) => body.isStatic || body.isSleeping;
const filter = (part) => part.plugin.shape.surface.filter;
const isPresent = (body) => body.plugin.record.body === body;

class Contacts {
  constructor(Matter, engine, sleep, surfaces) {
    Object.assign(this, { Matter, engine, sleep, surfaces });
    /** The host's settings. */
    this.world = null;
    /** By a pair's id: its parts, and the update that last saw them touch. */
    this.touching = new Map();
    this.touches = [];
    this.updates = 0;
  }

  /** Drops the collisions that the parts' own filters, a joint between their bodies or a one-way shape forbid. */
  screen(collisions) {
    const { canCollide } = this.Matter.Detector;
    let kept = 0;
    for (const collision of collisions) {
      const { bodyA, bodyB, parentA, parentB } = collision;
      if (bodyA.isSensor && bodyB.isSensor) continue;
      if (parentA.plugin.record.unmet?.get(parentB) > 0) continue;
      const hasParts = bodyA !== parentA || bodyB !== parentB;
      if (hasParts && !canCollide(filter(bodyA), filter(bodyB))) continue;
      if (this.surfaces.holds(collision)) collisions[kept++] = collision;
    }
    collisions.length = kept;
    this.surfaces.turnOver();
  }

  /** Once Matter has updated its pairs. */
  review() {
    const tracks = this.world.touches || this.world.sleep;
    this.updates++;
    for (const pair of this.engine.pairs.list) {
      if (!pair.isActive) continue;
      this.mix(pair);
      if (tracks) this.track(pair);
      if (!pair.isSensor) pair.bodyA.parent.plugin.hasTouched = pair.bodyB.parent.plugin.hasTouched = true;
    }
    if (tracks) this.sweep();
    else this.touching.clear();
  }

  mix(pair) {
    const a = pair.bodyA.plugin.shape.surface;
    const b = pair.bodyB.plugin.shape.surface;
    const restitution = Math.max(a.restitution, b.restitution);
    pair.friction = Math.sqrt(a.friction * b.friction);
    const bounces = restitution > 0 && approach(this.Matter, pair.collision) > this.world.bounceThreshold;
    pair.restitution = bounces ? restitution : 0;
  }

  track({ id, bodyA, bodyB }) {
    const known = this.touching.get(id);
    if (known) {
      known.seen = this.updates;
    } else {
      this.touching.set(id, { bodyA, bodyB, seen: this.updates });
      this.tell(bodyA, bodyB, true);
      if (!bodyA.isSensor && !bodyB.isSensor) this.sleep.meet(bodyA.parent, bodyB.parent);
    }
  }

  /** Ends the touches that Matter looked for and did not find, and wakes whoever has lost a support. */
  sweep() {
    const bereft = [];
    this.touching.forEach(({ bodyA, bodyB, seen }, id) => {
      if (seen === this.updates) return;
      const a = bodyA.parent;
      const b = bodyB.parent;
      if (isStill(a) && isStill(b) && isPresent(a) && isPresent(b)) return;
      this.touching.delete(id);
      this.tell(bodyA, bodyB, false);
      if (!bodyA.isSensor && !bodyB.isSensor) bereft.push(a, b);
    });
    for (const body of bereft) if (body.isSleeping) this.sleep.wake(body);
  }

  tell(partA, partB, begins) {
    if (!this.world.touches) return;
    // A body that was made anew has its old shapes' ids: the old touch must end before the new one begins.
    const order = 2 * this.updates + Number(begins);
    this.touches.push({ a: partA.plugin.shape.id, b: partB.plugin.shape.id, begins, order });
  }

  takeTouches() {
    return this.touches.splice(0).sort((one, other) => one.order - other.order);
  }

  /** Visits the contact points of the last update, which lasted `delta`. */
  points(delta, visit) {
    for (const { bodyA, bodyB, collision, contactCount, contacts, isSensor } of this.engine.pairs.list) {
      if (isSensor) continue;
      // Where no vertex of one part is inside the other, Matter takes one that may be far from it.
      const near = (vertex, axis) => {
        const low = Math.max(bodyA.bounds.min[axis], bodyB.bounds.min[axis]);
        const high = Math.min(bodyA.bounds.max[axis], bodyB.bounds.max[axis]);
        const beyond = Math.max(low - vertex[axis], vertex[axis] - high);
        return beyond > collision.depth + 1 ? (low + high) / 2 : vertex[axis];
      };
      for (const { vertex, normalImpulse } of contacts.slice(0, contactCount)) {
        visit({
          a: bodyA.plugin.shape.id,
          b: bodyB.plugin.shape.id,
          position: { x: near(vertex, 'x'), y: near(vertex, 'y') },
          normal: this.Matter.Vector.neg(collision.normal),
          separation: -collision.depth,
          force: Math.abs(normalImpulse) / delta ** 2,
        });
      }
    }
  }
}

module.exports = { Contacts };
