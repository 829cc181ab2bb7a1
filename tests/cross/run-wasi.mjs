// Runs a WASI program under node, with the current folder open to it.
import {readFileSync} from "node:fs";
import {WASI} from "node:wasi";

const wasi = new WASI({version: "preview1", preopens: {".": "."}, returnOnExit: true});
const program = new WebAssembly.Module(readFileSync(process.argv[2]));
const imports = {wasi_snapshot_preview1: wasi.wasiImport};
process.exitCode = wasi.start(new WebAssembly.Instance(program, imports));
