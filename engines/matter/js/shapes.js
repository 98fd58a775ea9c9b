// Shapes as Matter's bodies and parts. Matter has only convex polygons, so every curve is cut into sides.
'use strict';

const { ShapeKind } = require('./structs.js');

/** Pixels: a segment needs an inside, for Matter looks for contact points among the vertices inside a part. */
const SEGMENT_THICKNESS = 1;
/** The fewest and the most sides that `Bodies.circle` gives; between them, one for each pixel of radius. */
const [FEWEST_SIDES, MOST_SIDES] = [10, 25];
/** Pixels: a lone shape whose centroid is this near to the origin is the body itself, not a part of it. */
const CENTRED = 1e-3;

/** Matter falls back on a vertex of the younger of two parts. A segment's may be far away, so it is the older. */
let lastSegmentId = 0;

/** The outline of all that is within `radius` of a convex polygon or of a line. */
function rounded(core, radius) {
  const side = (2 * Math.PI) / Math.min(Math.max(radius, FEWEST_SIDES), MOST_SIDES);
  const outward = (from, to) => Math.atan2(from.x - to.x, to.y - from.y);
  return core.flatMap((corner, i) => {
    const start = outward(core[(i || core.length) - 1], corner);
    const end = outward(corner, core[(i + 1) % core.length]);
    const turn = Math.abs(Math.atan2(Math.sin(end - start), Math.cos(end - start)));
    const sides = Math.max(1, Math.ceil(turn / side));
    return Array.from({ length: sides + 1 }, (_, j) => {
      const angle = start + (turn * j) / sides;
      return { x: corner.x + radius * Math.cos(angle), y: corner.y + radius * Math.sin(angle) };
    });
  });
}

function thickened({ Vector }, [a, b]) {
  const across = Vector.mult(Vector.perp(Vector.normalise(Vector.sub(b, a))), SEGMENT_THICKNESS / 2);
  return [Vector.sub(a, across), Vector.sub(b, across), Vector.add(b, across), Vector.add(a, across)];
}

function createPart(Matter, shape) {
  const { kind, radius, vertices: core } = shape;
  const options = { isSensor: shape.sensor };
  if (kind === ShapeKind.CIRCLE) return Matter.Bodies.circle(core[0].x, core[0].y, radius, options);
  let vertices = radius > 0 ? rounded(core, radius) : core;
  if (kind === ShapeKind.SEGMENT) {
    vertices = thickened(Matter, core);
    options.id = --lastSegmentId;
  }
  return Matter.Body.create({ ...options, vertices, position: Matter.Vertices.centre(vertices) });
}

/** A body at the origin, whose position is that of the shapes' frame. Each part has its `plugin.shape`.
 * No vertex is farther than `plugin.reach` from that position. */
function createBody(Matter, shapes) {
  const { Body, Vector } = Matter;
  const parts = shapes.map((shape) => {
    const part = createPart(Matter, shape);
    part.plugin.shape = shape;
    return part;
  });
  const alone = parts.length === 1 && Vector.magnitude(parts[0].position) < CENTRED;
  const body = alone ? parts[0] : Body.create({ parts });
  Body.setCentre(body, { x: 0, y: 0 });
  body.plugin.reach = body.vertices.reduce((most, vertex) => Math.max(most, Vector.magnitude(vertex)), 0);
  return body;
}

/** The filter of a body. Matter has none for parts: if theirs differ it lets all through, to be screened later. */
function filterOf(shapes) {
  if (shapes.length === 0) return { category: 0, mask: 0, group: 0 };
  const [first, ...others] = shapes.map((shape) => shape.surface.filter);
  const same = (other) => ['category', 'mask', 'group'].every((key) => other[key] === first[key]);
  return others.every(same) ? first : { category: ~0, mask: ~0, group: 0 };
}

module.exports = { createBody, filterOf };
