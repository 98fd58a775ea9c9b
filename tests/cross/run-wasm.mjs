// Runs the example `hashes`, built for wasm32-unknown-unknown, whose one import prints a line.
import { readFileSync } from "node:fs";

const print_line = (start, length) =>
  console.log(Buffer.from(instance.exports.memory.buffer, start >>> 0, length).toString());
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { node: { print_line } });
process.exitCode = instance.exports.main(0, 0);
