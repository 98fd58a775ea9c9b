// Dragging, by Matter's own MouseConstraint. The host has picked the body already, so the constraint is told
// what it holds; from then on it follows the mouse as it does in a browser.
'use strict';

const [PRESSED, RELEASED] = [0, -1];

/** All that `Mouse.create` asks of a canvas. No event ever comes from it. */
const CANVAS = { addEventListener() {}, getAttribute() {} };

class Mouse {
  constructor(Matter, engine) {
    Object.assign(this, { Matter, engine });
    this.drag = Matter.MouseConstraint.create(engine, { mouse: Matter.Mouse.create(CANVAS) });
    Matter.Composite.add(engine.world, this.drag);
  }

  hold(body, anchor, target) {
    const { constraint, mouse } = this.drag;
    Object.assign(mouse.position, target);
    mouse.button = PRESSED;
    this.drag.body = constraint.bodyB = body;
    constraint.pointB = this.Matter.Vector.rotate(anchor, body.angle);
    constraint.angleB = body.angle;
  }

  release() {
    this.drag.mouse.button = RELEASED;
  }
}

module.exports = { Mouse };
