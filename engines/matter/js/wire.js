// Frames on the standard streams. Each is a kind, a byte count and a payload, in the machine's byte order.
// The other end is src/node.rs.
'use strict';

const fs = require('fs');

const Request = { LOAD: 0, APPLY: 1, STEP: 2, GRAB: 3, STATISTICS: 4 };
const Reply = { DONE: 0, THREW: 1, SCRIPT_THREW: 2, NO_MATTER: 3 };

/** Exactly `count` bytes, at the start of their own ArrayBuffer; null if the pipe has closed. */
function read(count) {
  const bytes = Buffer.allocUnsafeSlow(count);
  for (let done = 0; done < count; ) {
    const got = fs.readSync(0, bytes, done, count - done);
    if (got === 0) return null;
    done += got;
  }
  return bytes;
}

function write(bytes) {
  for (let done = 0; done < bytes.length; ) done += fs.writeSync(1, bytes, done);
}

function receive() {
  const header = read(8);
  if (!header) return null;
  const [kind, count] = new Uint32Array(header.buffer);
  const payload = read(count);
  return payload && { kind, payload };
}

function send(kind, payload) {
  write(Buffer.concat([new Uint8Array(Uint32Array.of(kind, payload.length).buffer), payload]));
}

/** Reads the 32-bit words that the ABI's structs are made of. */
class Reader {
  constructor(payload) {
    this.integers = new Uint32Array(payload.buffer);
    this.floats = new Float32Array(payload.buffer);
    this.place = 0;
  }

  integer() {
    return this.integers[this.place++];
  }

  float() {
    return this.floats[this.place++];
  }

  flag() {
    return this.integer() !== 0;
  }

  id() {
    return { index: this.integer(), generation: this.integer() };
  }

  /** A count, then that many items. */
  list(readItem) {
    return Array.from({ length: this.integer() }, () => readItem(this));
  }
}

/** Writes such words. */
class Writer {
  constructor() {
    this.integers = new Uint32Array(1024);
    this.floats = new Float32Array(this.integers.buffer);
    this.place = 0;
  }

  clear() {
    this.place = 0;
  }

  /** Makes room for one more word, and returns its place. */
  next() {
    if (this.place === this.integers.length) {
      const larger = new Uint32Array(2 * this.place);
      larger.set(this.integers);
      this.integers = larger;
      this.floats = new Float32Array(larger.buffer);
    }
    return this.place++;
  }

  integer(value) {
    const place = this.next();
    this.integers[place] = value;
  }

  float(value) {
    const place = this.next();
    this.floats[place] = value;
  }

  id({ index, generation }) {
    this.integer(index);
    this.integer(generation);
  }

  /** Whatever `writeItems` writes, after its length in words. */
  section(writeItems) {
    const place = this.next();
    writeItems();
    this.integers[place] = this.place - place - 1;
  }

  bytes() {
    return new Uint8Array(this.integers.buffer, 0, 4 * this.place);
  }
}

module.exports = { Reader, Reply, Request, Writer, receive, send };
