// All that Node gets on its command line. It reads the adapter's modules from standard input and runs main.js,
// so that no file has to be written or found. They come as a byte count, then name, NUL, source, NUL and so on.
'use strict';

(function boot() {
  const fs = require('fs');
  const vm = require('vm');

  function read(count) {
    const bytes = Buffer.alloc(count);
    for (let done = 0; done < count; ) {
      done += fs.readSync(0, bytes, done, count - done) || process.exit();
    }
    return bytes;
  }

  const fields = read(new Uint32Array(read(4).buffer)[0]).toString().split('\0');
  const modules = new Map();

  function load(name) {
    const place = fields.indexOf(name.replace('./', ''));
    if (place < 0) return require(name);
    if (!modules.has(place)) {
      modules.set(place, { exports: {} });
      const run = vm.compileFunction(fields[place + 1], ['module', 'require'], { filename: fields[place] });
      run(modules.get(place), load);
    }
    return modules.get(place).exports;
  }

  load('./main.js');
})();
