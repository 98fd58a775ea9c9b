// Answers the plugin's requests, one at a time, until its pipe closes.
'use strict';

const vm = require('vm');
const { Reply, Request, Writer, receive, send } = require('./wire.js');
const { Simulation } = require('./simulation.js');

// Standard output carries replies, so whatever a script prints must go elsewhere.
globalThis.console = new console.Console(process.stderr);

const writer = new Writer();
let simulation = null;

/** Runs Matter's script, which may export itself or, as in a browser, define a global. */
function evaluate(source) {
  const module = { exports: {} };
  const run = vm.compileFunction(source, ['module', 'exports'], { filename: 'matter.js' });
  run.call(globalThis, module, module.exports);
  return [module.exports, globalThis.Matter].find((found) => typeof found?.Engine?.update === 'function');
}

/** The payload is the settings as JSON, a NUL, and the script. The reply is Matter's version. */
function load(payload) {
  const split = payload.indexOf(0);
  let Matter;
  try {
    Matter = evaluate(payload.toString('utf8', split + 1));
  } catch (error) {
    return send(Reply.SCRIPT_THREW, Buffer.from(String(error)));
  }
  if (!Matter) return send(Reply.NO_MATTER, Buffer.alloc(0));
  simulation = new Simulation(Matter, JSON.parse(payload.toString('utf8', 0, split)));
  send(Reply.DONE, Buffer.from(String(Matter.version)));
}

function answer({ kind, payload }) {
  if (kind === Request.LOAD) return load(payload);
  writer.clear();
  if (kind === Request.APPLY) simulation.apply(payload);
  else if (kind === Request.STEP) simulation.step(payload, writer);
  else if (kind === Request.GRAB) simulation.grab(payload);
  else simulation.statistics(writer);
  send(Reply.DONE, writer.bytes());
}

for (let request; (request = receive()); ) {
  try {
    answer(request);
  } catch (error) {
    send(Reply.THREW, Buffer.from(String(error?.stack ?? error).split('\n', 2).join('')));
  }
}
simulation?.destroy();
process.exit();
