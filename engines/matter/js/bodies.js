// The host's bodies, and the pushes on them.
//
// Each has a record, which is its Matter body's `plugin.record`. A disabled body has no Matter body, and one
// that changes its kind gets a new one, as `Body.setStatic` cannot be undone reliably.
'use strict';

const { createBody, filterOf } = require('./shapes.js');
const { BodyKind } = require('./structs.js');

class Bodies {
  constructor(Matter, engine, settings) {
    Object.assign(this, { Matter, engine, settings });
    /** By a body's index. */
    this.records = [];
    /** By a shape's index: its body's record. */
    this.owners = [];
    this.forces = [];
    /** Milliseconds in an update. */
    this.delta = Matter.Common._baseDelta;
  }

  /** The Matter body; null for the fixed world and for a disabled body. */
  get(id) {
    return id.generation === 0 ? null : this.records[id.index].body;
  }

  add(state, properties, shapes) {
    const record = { id: state.id, properties, shapes, body: null, reportedAsleep: false, unmet: null };
    this.records[state.id.index] = record;
    for (const shape of shapes) this.owners[shape.id.index] = record;
    return this.putIn(record, state);
  }

  remove(id) {
    const record = this.records[id.index];
    this.takeOut(record);
    for (const shape of record.shapes) this.owners[shape.id.index] = null;
    this.records[id.index] = null;
  }

  change({ state, properties, stateChanged }) {
    const record = this.records[state.id.index];
    const stays = record.body && properties.enabled && properties.kind === record.properties.kind;
    record.properties = properties;
    record.reportedAsleep = false;
    if (!stays) {
      this.takeOut(record);
      return this.putIn(record, state);
    }
    this.setProperties(record);
    if (stateChanged) this.setState(record.body, state);
    return record.body;
  }

  resurface({ id, surface, more }) {
    const { body, shapes } = this.owners[id.index];
    Object.assign(shapes.find((shape) => shape.id.index === id.index), { surface, more });
    if (body) body.collisionFilter = filterOf(shapes);
    return body;
  }

  putIn(record, state) {
    if (!record.properties.enabled) return null;
    const body = (record.body = createBody(this.Matter, record.shapes));
    body.plugin.record = record;
    body.collisionFilter = filterOf(record.shapes);
    body.deltaTime = this.delta;
    body.frictionAir = 0;
    body.frictionStatic = this.settings.friction_static;
    body.slop = this.settings.slop_pixels;
    if (record.properties.kind !== BodyKind.DYNAMIC) this.Matter.Body.setStatic(body, true);
    this.setProperties(record);
    this.setState(body, state);
    this.Matter.Composite.add(this.engine.world, body);
    return body;
  }

  takeOut(record) {
    if (record.body) this.Matter.Composite.remove(this.engine.world, record.body);
    record.body = null;
  }

  setProperties({ body, properties }) {
    body.sleepThreshold = properties.canSleep && !body.isStatic ? this.settings.sleep_frames : 0;
    if (body.isStatic) return;
    this.Matter.Body.setMass(body, properties.mass);
    const inertia = properties.inertia * this.settings.inertia_scale;
    this.Matter.Body.setInertia(body, properties.fixedRotation ? Infinity : inertia);
  }

  setState(body, { position, angle, velocity, spin }) {
    const { Body } = this.Matter;
    const moves = body.plugin.record.properties.kind !== BodyKind.STATIC;
    Body.setVelocity(body, { x: 0, y: 0 });
    Body.setPosition(body, position);
    Body.setAngle(body, angle);
    if (moves) Body.setVelocity(body, velocity);
    Body.setAngularVelocity(body, moves ? spin : 0);
    // These carry last step's corrections over, which mean nothing in the new place.
    Object.assign(body.positionImpulse, { x: 0, y: 0 });
    Object.assign(body.constraintImpulse, { x: 0, y: 0, angle: 0 });
  }

  /** Matter keeps a velocity as the way covered in `deltaTime`, and updates that time only on moving bodies. */
  retime(delta) {
    if (delta === this.delta) return;
    this.delta = delta;
    const { Body } = this.Matter;
    for (const body of this.engine.world.bodies) {
      const [velocity, spin] = [Body.getVelocity(body), Body.getAngularVelocity(body)];
      body.deltaTime = delta;
      Body.setVelocity(body, velocity);
      Body.setAngularVelocity(body, spin);
    }
  }

  strike({ body: id, linear, angular }) {
    const { Body, Vector } = this.Matter;
    const body = this.get(id);
    Body.setVelocity(body, Vector.add(Body.getVelocity(body), Vector.mult(linear, body.inverseMass)));
    Body.setAngularVelocity(body, Body.getAngularVelocity(body) + angular * body.inverseInertia);
  }

  press(force) {
    this.forces.push(force);
  }

  /** Before an update: moves kinematic bodies, which are static to Matter, and damps dynamic ones. */
  advance() {
    const { Body, Vector } = this.Matter;
    for (const body of this.engine.world.bodies) {
      const { kind, linearDamping, angularDamping } = body.plugin.record.properties;
      if (kind === BodyKind.KINEMATIC) {
        Body.translate(body, Vector.sub(body.position, body.positionPrev));
        Body.rotate(body, body.angle - body.anglePrev);
      } else if (kind === BodyKind.DYNAMIC && linearDamping + angularDamping > 0) {
        // Matter's own `frictionAir` is one figure for both.
        Body.setVelocity(body, Vector.mult(Body.getVelocity(body), Math.exp(-linearDamping * this.delta)));
        Body.setAngularVelocity(body, Body.getAngularVelocity(body) * Math.exp(-angularDamping * this.delta));
      }
    }
  }

  /** Right after gravity. A force that is there any earlier keeps its body awake. */
  addForces() {
    const { gravity, world } = this.engine;
    for (const body of world.bodies) {
      const extra = body.plugin.record.properties.gravityScale - 1;
      if (extra === 0 || body.isStatic || body.isSleeping) continue;
      body.force.x += body.mass * gravity.x * extra;
      body.force.y += body.mass * gravity.y * extra;
    }
    for (const { body: id, linear, angular } of this.forces) {
      const body = this.get(id);
      if (!body) continue;
      this.Matter.Body.applyForce(body, body.position, linear);
      body.torque += angular;
    }
  }

  /** Ends the forces, and reports the bodies that have changed. */
  finishStep(report) {
    this.forces = [];
    for (const body of this.engine.world.bodies) {
      const { record } = body.plugin;
      if (record.properties.kind === BodyKind.STATIC || (record.reportedAsleep && body.isSleeping)) continue;
      record.reportedAsleep = body.isSleeping;
      report(record.id, body);
    }
  }
}

module.exports = { Bodies };
