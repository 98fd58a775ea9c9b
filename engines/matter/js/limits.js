// Limits on hinges, which Matter lacks: after each update the angle is clamped, and the spin beyond it taken away.
//
// Setting one body's angle about its own centre would pull the hinge apart, and feed the pair energy. So both
// bodies move, as a torque between them would move them with the hinge holding. Angles are never wrapped.
'use strict';

/** Stands in for the fixed world. */
const WORLD = { angle: 0, angularVelocity: 0, inverseMass: 0, inverseInertia: 0, isStatic: true };

/** How each body moves and turns for each radian that the hinge opens; nothing if neither can turn. */
function shares({ Vector }, a, b, { frameA, frameB }) {
  const [turnA, turnB] = [a.inverseInertia, b.inverseInertia];
  if (turnA + turnB === 0) return [];
  // The way that each anchor goes as its body turns.
  const p = Vector.perp(Vector.rotate(frameA.anchor, a.angle));
  const q = Vector.perp(Vector.rotate(frameB.anchor, b.angle));
  // A unit torque would open the hinge by `gap`. `pull` is the force that closes it, through the mass matrix.
  const gap = Vector.add(Vector.mult(p, turnA), Vector.mult(q, turnB));
  const xx = a.inverseMass + b.inverseMass + turnA * p.x * p.x + turnB * q.x * q.x;
  const yy = a.inverseMass + b.inverseMass + turnA * p.y * p.y + turnB * q.y * q.y;
  const xy = turnA * p.x * p.y + turnB * q.x * q.y;
  const pull = Vector.div({ x: xy * gap.y - yy * gap.x, y: xy * gap.x - xx * gap.y }, xx * yy - xy * xy);
  const spinA = -turnA * (1 + Vector.dot(p, pull));
  const spinB = turnB * (1 + Vector.dot(q, pull));
  const opening = spinB - spinA;
  return [
    { body: a, shift: Vector.mult(pull, -a.inverseMass / opening), turn: spinA / opening },
    { body: b, shift: Vector.mult(pull, b.inverseMass / opening), turn: spinB / opening },
  ];
}

function clampAngle(Matter, { def, a: first, b }) {
  const { Body, Common, Sleeping, Vector } = Matter;
  const a = first ?? WORLD;
  const angle = b.angle + def.frameB.angle - (a.angle + def.frameA.angle);
  const correction = Common.clamp(angle, def.limit.low, def.limit.high) - angle;
  if (correction === 0) return;
  const spin = b.angularVelocity - a.angularVelocity;
  const braking = spin * correction < 0 ? -spin : 0;
  for (const { body, shift, turn } of shares(Matter, a, b, def)) {
    if (body.isStatic) continue;
    if (body.isSleeping) Sleeping.set(body, false);
    Body.translate(body, Vector.mult(shift, correction));
    Body.rotate(body, turn * correction);
    Body.setVelocity(body, Vector.add(Body.getVelocity(body), Vector.mult(shift, braking)));
    Body.setAngularVelocity(body, Body.getAngularVelocity(body) + turn * braking);
  }
}

module.exports = { clampAngle };
