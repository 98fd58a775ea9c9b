// Waking. Matter wakes a sleeper only when a moving dynamic body hits it, so it would float when its support
// goes, and let kinematic bodies through. contacts.js covers the touches that end; the rest is here.
//
// Matter's measure of motion adds radians to pixels, and so takes a wheel at 900 degrees a second to be at rest.
// A body is therefore kept awake while it travels or turns its rim faster than `sleep_speed`. That is judged over
// its whole wait for sleep, since Matter's bodies jitter and rock.
'use strict';

const { BodyKind } = require('./structs.js');

/** Pixels: bodies this near may be resting on each other. */
const RESTING_GAP = 1;

/** Radians a second that count as rest for a body which touches another. */
const CREEPING_SPIN = Math.PI;

function near({ bounds: one }, { bounds: other }) {
  return (
    one.min.x - RESTING_GAP <= other.max.x &&
    other.min.x - RESTING_GAP <= one.max.x &&
    one.min.y - RESTING_GAP <= other.max.y &&
    other.min.y - RESTING_GAP <= one.max.y
  );
}

class Sleep {
  constructor(Matter, engine, settings) {
    Object.assign(this, { Matter, engine });
    /** Pixels in a sixtieth of a second, as Matter gives speeds. */
    this.restSpeed = (settings.sleep_speed * settings.pixels_per_metre * Matter.Common._baseDelta) / 1000;
    /** The bodies that have slept since they came, and so have no touches to tell what they rest on. */
    this.dormant = new Set();
  }

  wake(body) {
    if (body && !body.isStatic) this.Matter.Sleeping.set(body, false);
  }

  isMoving(body) {
    return this.Matter.Body.getSpeed(body) > this.restSpeed;
  }

  /** Restarts a body's wait for sleep once it has gone farther than `sleep_speed` would take it in all of that wait. */
  postpone(body) {
    const { position, angle, plugin } = body;
    const from = plugin.restPose;
    if (from && body.sleepCounter > 0) {
      const way = Math.hypot(position.x - from.x, position.y - from.y);
      const turn = Math.abs(angle - from.angle);
      const most = this.restSpeed * body.sleepThreshold;
      // A faceted ball on a floor keeps itself turning, at about 50 degrees a second.
      const isCreeping = plugin.hasTouched && turn <= (CREEPING_SPIN * body.sleepThreshold) / 60;
      if (way <= most && (isCreeping || turn * plugin.reach <= most)) return;
    }
    body.sleepCounter = 0;
    plugin.hasTouched = false;
    plugin.restPose = Object.assign(from ?? {}, { x: position.x, y: position.y, angle });
  }

  /** Wakes a sleeper that a moving body has begun to touch, however gently. */
  meet(a, b) {
    if (a.isSleeping && this.isMoving(b)) this.wake(a);
    if (b.isSleeping && this.isMoving(a)) this.wake(b);
  }

  /** Puts a body to sleep or wakes it, as the host says. */
  impose(body, asleep) {
    if (!(asleep && this.engine.enableSleeping && body?.sleepThreshold > 0)) return this.wake(body);
    this.Matter.Sleeping.set(body, true);
    this.dormant.add(body);
  }

  /** Whether a push acts on its body, which it wakes if it may. */
  admits(body, push) {
    if (push.wake) this.wake(body);
    return !body.isSleeping;
  }

  wakeAround(body) {
    if (!body || !this.engine.enableSleeping) return;
    for (const other of this.engine.world.bodies) {
      if (other.isSleeping && near(body, other) && body.parts.some(this.reaches(body, other))) this.wake(other);
    }
  }

  /** A test of a body's parts. The first part of a compound is only its hull. */
  reaches(body, other) {
    return (part) => (part !== body || body.parts.length === 1) && near(part, other);
  }

  /** Before an update: wakes what moving kinematic bodies meet, and what may rest on a body that has woken. */
  spread() {
    if (!this.engine.enableSleeping) return this.dormant.clear();
    for (const body of this.engine.world.bodies) {
      const kinematic = body.plugin.record.properties.kind === BodyKind.KINEMATIC;
      if (kinematic && body.speed + body.angularSpeed > 0) this.wakeAround(body);
      if (!body.isStatic && !body.isSleeping) this.postpone(body);
    }
    const woken = [];
    for (const body of this.dormant) {
      if (body.isSleeping && body.plugin.record.body === body) continue;
      this.dormant.delete(body);
      woken.push(body);
    }
    const { x, y } = this.engine.gravity;
    if (woken.length === 0 || (x === 0 && y === 0)) return;
    for (const body of this.dormant) if (woken.some((other) => near(body, other))) this.wake(body);
  }
}

module.exports = { Sleep };
