// The worker: starts Pyodide from the bundles that the page hands over, and runs session.py.
const deliveries = {};
const delivered = {};
for (const name of ["visit", "python", "libraries", "lesson", "data", "chapters"]) {
  delivered[name] = new Promise((resolve) => (deliveries[name] = resolve));
}
onmessage = ({ data }) => deliveries[data.name](data.content);

async function startPython(files) {
  const { loadPyodide } = await import(scriptAddress(files.get("pyodide.mjs")));
  const emscripten = await import(scriptAddress(files.get("pyodide.asm.mjs")));
  // Pyodide takes its other files only from fetch, so for now fetch answers from the bundle.
  const realFetch = fetch;
  const headers = { "Content-Type": "application/wasm" };
  self.fetch = async (address) => new Response(files.get(String(address).split("/").pop()), { headers });
  // It only warns of WebAssembly that will not compile, and then waits for ever.
  const instantiate = WebAssembly.instantiateStreaming;
  WebAssembly.instantiateStreaming = (...parts) => instantiate(...parts).catch(report);
  try {
    return await loadPyodide({ indexURL: `${location.origin}/`, createPyodideModule: emscripten.default });
  } finally {
    self.fetch = realFetch;
  }
}

function install(pyodide, folder, bundle) {
  const made = new Set();
  for (const [name, content] of unpack(bundle)) {
    const path = `${folder}/${name}`;
    const parent = path.slice(0, path.lastIndexOf("/"));
    if (!made.has(parent)) pyodide.FS.mkdirTree(parent);
    made.add(parent);
    pyodide.FS.writeFile(path, content, { canOwn: true });
  }
}

/** An import cannot wait for a promise, and a worker may block. */
function fetchNow(address) {
  const request = new XMLHttpRequest();
  request.open("GET", address, false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw new Error(`${address} gave error ${request.status}`);
  return request.response;
}

function report(error) {
  postMessage({ error: String(error.message ?? error) });
}

async function start() {
  const { address, settings } = await delivered.visit;
  const pyodide = await startPython(unpack(await delivered.python));
  self.pyodide = pyodide; // Under the same name as in Panel's worker, for the browser's console.
  // Starting up makes little garbage, so looking for it only takes time. session.py resumes it.
  const folder = pyodide.runPython("import gc, site; gc.disable(); site.getsitepackages()[0]");
  for (const name of ["libraries", "lesson", "data"]) install(pyodide, folder, await delivered[name]);
  for (const [name, path] of Object.entries(settings.lazyFiles)) {
    pyodide.FS.createLazyFile(folder, name, new URL(path, address).href, true, false);
  }
  delivered.chapters.then((bundle) => install(pyodide, folder, bundle));
  pyodide.runPython("import importlib; importlib.invalidate_caches()");
  pyodide.pyimport("lazy_imports").LazyFinder(
    (name) => {
      try {
        return fetchNow(new URL(settings.bundles[name].path, address));
      } catch (error) {
        report(error);
        throw error;
      }
    },
    (bundle) => install(pyodide, folder, bundle.toJs().buffer),
  );

  const session = pyodide.pyimport("session");
  const documents = await session.open_lab(new URL(address).search);
  const link = session.Link((patch, pairs) => {
    const buffers = new Map(pairs.toJs().map(([id, bytes]) => [id, bytes.buffer]));
    postMessage({ patch, buffers }, [...buffers.values()]);
  });
  const receive = link.receive;
  deliveries.patch = (patch) => {
    try {
      receive(patch);
    } catch (error) {
      // As on a server, an exception in one request leaves the lab running.
      if (error instanceof pyodide.ffi.PythonError) console.error(error.message);
      else report(error);
    }
  };
  postMessage({ documents });
}

start().catch(report);
