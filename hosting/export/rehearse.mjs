// Node runs this in a folder that rehearsal.py has filled.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

// Node's own report would quote a megabyte of Pyodide's source.
process.on("uncaughtException", (error) => {
  console.error(error.message);
  process.exit(1);
});
globalThis.XMLHttpRequest = class {}; // Panel imports this name, which only browsers have.

const { loadPyodide } = await import(pathToFileURL("pyodide.mjs"));
// With a fixed seed the same sources give the same bytecode, which students then need not fetch again.
const pyodide = await loadPyodide({ indexURL: process.cwd(), env: { PYTHONHASHSEED: "0" } });
pyodide.mountNodeFS("/stage", process.cwd());
pyodide.runPython(readFileSync(new URL("pyodide/rehearse.py", import.meta.url), "utf8"));
await pyodide.runPythonAsync("await rehearse()");
process.exit(0);
