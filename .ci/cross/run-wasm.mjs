// Runs a Rust test binary for wasm32-unknown-unknown. The first failure traps, which ends the run.
import { readFileSync } from "node:fs";

const bytes = readFileSync(process.argv[2]);
const host = {
  show_panic(text, length) {
    console.error(Buffer.from(instance.exports.memory.buffer, text, length).toString());
  },
};
const { instance } = await WebAssembly.instantiate(bytes, { host });

// The harness is silent here, and would pass with no tests. Their names are among its data.
if (!Buffer.from(instance.exports.memory.buffer).includes("determinism::")) {
  throw new Error("no test of determinism was built for wasm");
}
const started = performance.now();
process.exitCode = instance.exports.main(0, 0);
const seconds = ((performance.now() - started) / 1000).toFixed(2);
console.log(`test result: ${process.exitCode ? "FAILED" : "ok"}, in ${seconds}s`);
