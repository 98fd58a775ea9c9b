// One Matter engine, and the order in which the adapter's parts act on it.
'use strict';

const { Bodies } = require('./bodies.js');
const { Contacts } = require('./contacts.js');
const { Joints } = require('./joints.js');
const { Mouse } = require('./mouse.js');
const { Sleep } = require('./sleep.js');
const { MILLISECOND, structs } = require('./structs.js');
const { Surfaces } = require('./surfaces.js');
const { Reader } = require('./wire.js');

class Simulation {
  constructor(Matter, settings) {
    this.Matter = Matter;
    this.structs = structs(settings.pixels_per_metre);
    this.engine = Matter.Engine.create({
      positionIterations: settings.position_iterations,
      velocityIterations: settings.velocity_iterations,
      constraintIterations: settings.constraint_iterations,
    });
    this.bodies = new Bodies(Matter, this.engine, settings);
    this.sleep = new Sleep(Matter, this.engine, settings);
    this.joints = new Joints(Matter, this.engine, this.bodies, this.sleep);
    this.surfaces = new Surfaces(Matter, this.engine, this.sleep, settings.pixels_per_metre);
    this.contacts = new Contacts(Matter, this.engine, this.sleep, this.surfaces);
    this.mouse = new Mouse(Matter, this.engine);
    this.elapsed = 0;

    Matter.Events.on(this.engine, 'beforeUpdate', () => {
      this.bodies.advance();
      this.sleep.spread();
    });
    Matter.Events.on(this.engine, 'beforeSolve', ({ delta }) => this.joints.prepare(delta));
    Matter.Events.on(this.engine, 'afterUpdate', () => this.joints.clamp());
    // Where there is no event, these are the hooks that Matter offers to its plugins.
    Matter.after('Engine._bodiesApplyGravity', () => this.bodies.addForces());
    Matter.before('Pairs.update', (_, collisions) => this.contacts.screen(collisions));
    Matter.after('Pairs.update', () => this.contacts.review());
    const { solveVelocity } = Matter.Resolver;
    Matter.Resolver.solveVelocity = (pairs, delta) => this.surfaces.solveVelocity(solveVelocity, pairs, delta);
  }

  apply(payload) {
    const batch = this.structs.batch(new Reader(payload));
    const { bodies, engine, joints, sleep } = this;
    const { gravity } = batch.world;
    if (gravity.x !== engine.gravity.x || gravity.y !== engine.gravity.y || (engine.enableSleeping && !batch.world.sleep)) {
      for (const body of engine.world.bodies) sleep.wake(body);
    }
    Object.assign(engine.gravity, gravity, { scale: 1 });
    engine.enableSleeping = batch.world.sleep;
    this.contacts.world = batch.world;

    const more = new Map(batch.surfaces.map((surface) => [surface.id.index, surface]));
    for (const shape of [...batch.shapes, ...batch.changedShapes]) shape.more = more.get(shape.id.index);

    for (const id of batch.removedJoints) joints.remove(id);
    for (const id of batch.removedBodies) {
      if (sleep.dormant.size > 0) sleep.wakeAround(bodies.get(id));
      bodies.remove(id);
    }
    for (const { state, properties, firstShape, shapeCount } of batch.addedBodies) {
      const shapes = batch.shapes.slice(firstShape, firstShape + shapeCount);
      sleep.impose(bodies.add(state, properties, shapes), state.asleep);
    }
    for (const change of batch.changedBodies) {
      sleep.wakeAround(bodies.get(change.state.id));
      sleep.wake(bodies.change(change));
    }
    joints.disturb(batch.changedBodies.map(({ state }) => state.id));
    for (const change of batch.changedShapes) sleep.wakeAround(bodies.resurface(change));
    for (const def of batch.addedJoints) joints.add(def);
    for (const def of batch.changedJoints) {
      joints.remove(def.id);
      joints.add(def);
    }
    for (const push of batch.impulses) if (sleep.admits(bodies.get(push.body), push)) bodies.strike(push);
    for (const push of batch.forces) if (sleep.admits(bodies.get(push.body), push)) bodies.press(push);
  }

  step(payload, writer) {
    const request = this.structs.stepRequest(new Reader(payload));
    const { writeContact, writeState, writeTouch } = this.structs;
    const delta = request.delta / request.substeps;
    this.bodies.retime(delta);
    const start = performance.now();
    for (let i = 0; i < request.substeps; i++) this.Matter.Engine.update(this.engine, delta);
    this.elapsed = performance.now() - start;

    writer.section(() => this.bodies.finishStep((id, body) => writeState(writer, id, body)));
    writer.section(() => this.contacts.takeTouches().forEach((touch) => writeTouch(writer, touch)));
    writer.section(() => {
      if (request.contacts) this.contacts.points(delta, (point) => writeContact(writer, point));
    });
  }

  grab(payload) {
    if (payload.length === 0) return this.mouse.release();
    const { body, anchor, target } = this.structs.grab(new Reader(payload));
    this.mouse.hold(this.bodies.get(body), anchor, target);
  }

  statistics(writer) {
    const { pairs, world } = this.engine;
    writer.integer(world.bodies.filter((body) => !body.isStatic && !body.isSleeping).length);
    writer.integer(pairs.list.filter((pair) => pair.isActive).length);
    writer.integer(this.joints.constraintCount());
    writer.float(this.elapsed * MILLISECOND);
  }

  destroy() {
    const { Composite, Engine, Events } = this.Matter;
    this.mouse.release();
    Events.off(this.engine);
    Composite.clear(this.engine.world, false);
    Engine.clear(this.engine);
  }
}

module.exports = { Simulation };
