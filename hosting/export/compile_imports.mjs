// Node runs this in a folder that bytecode.py has filled.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

// Node's own report would quote a megabyte of Pyodide's source.
process.on("uncaughtException", (error) => {
  console.error(error.message);
  process.exit(1);
});
globalThis.XMLHttpRequest = class {}; // Panel imports this name, which only browsers have.

const env = {
  // The same sources then give the same bytecode, which students need not fetch again.
  PYTHONHASHSEED: "0",
  // Tracebacks keep their lines and lose their columns, which are a sixth of the download.
  PYTHONNODEBUGRANGES: "1",
};
const { loadPyodide } = await import(pathToFileURL("pyodide.mjs"));
const pyodide = await loadPyodide({ indexURL: process.cwd(), env });
pyodide.mountNodeFS("/shared", process.cwd());
pyodide.runPython(readFileSync(new URL("pyodide/compile_imports.py", import.meta.url), "utf8"));
await pyodide.runPythonAsync("await main()");
process.exit(0);
