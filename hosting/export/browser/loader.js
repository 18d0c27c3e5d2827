// Downloads the bundles, starts the worker, and swaps the still for the page that Python built.
const settings = JSON.parse(document.getElementById("settings").textContent);

async function start() {
  checkBrowser();
  const detail = location.search
    ? "This is a still picture of the opening page. Your link’s view comes next."
    : part("p").textContent;
  say(part("strong").textContent, detail);

  const worker = new Worker(scriptAddress(document.getElementById("worker").textContent), { type: "module" });
  const built = new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data.documents));
    worker.onerror = (event) => reject(new Error(event.message ?? "the worker did not start"));
  });
  const loaded = loadBundles(worker).then(() => say("Starting Python", detail));
  const [documents] = await Promise.all([built, loaded]);
  await goLive(JSON.parse(documents), worker);
}

function checkBrowser() {
  if (location.protocol === "file:") {
    throw new Failure(
      "The lab needs a web address",
      "Browsers do not run it from a file on disk. Put this folder on a web host, or run "
      + "“python -m http.server” in it and open http://localhost:8000.",
      false,
    );
  }
  if (!window.WebAssembly || !window.DecompressionStream) {
    throw new Failure(
      "This browser cannot run the lab",
      "It needs a recent Chrome, Edge, Firefox or Safari, with WebAssembly switched on.",
      false,
    );
  }
}

async function loadBundles(worker) {
  const bundles = Object.values(settings.bundles);
  const store = await openStore(bundles);
  const total = bundles.reduce((sum, { bytes }) => sum + bytes, 0);
  const arrived = {};
  const load = (name) => download(settings.bundles[name], store, (bytes) => {
    arrived[name] = bytes;
    showProgress(Object.values(arrived).reduce((sum, count) => sum + count), total);
  });
  const hand = async (name) => {
    const content = await load(name);
    worker.postMessage({ name, content }, [content]);
  };
  const spares = Object.entries(settings.spares).map(([name, path]) => [name, new URL(path, location).href]);
  worker.postMessage({ name: "visit", content: { search: location.search, spares: new Map(spares) } });
  // In the order of need: Python starts while its libraries arrive, and they load while the rest does.
  await hand("python");
  await Promise.all(["libraries", "lesson", "data"].map(hand));
  const scripts = unpack(await load("scripts"));
  for (const name of settings.scripts) await runScript(scripts.get(name));
}

function runScript(source) {
  return new Promise((onload, onerror) => {
    const script = Object.assign(document.createElement("script"), { onload, onerror });
    script.src = scriptAddress(source);
    document.head.append(script);
  });
}

async function goLive(documents, worker) {
  const live = document.getElementById("live");
  const page = Bokeh.require("document").Document.from_json(Object.values(documents)[0]);
  const open = link(page, worker);
  await Bokeh.require("embed/standalone").add_document_standalone(page, live);
  if (!page.is_idle) await new Promise((resolve) => page.idle.connect(resolve));

  const { scrollX, scrollY } = window;
  live.className = "";
  live.inert = false;
  document.getElementById("still").remove();
  scrollTo(scrollX, scrollY);
  notice.hidden = true;
  open();
}

/** Carries changes both ways, as a server's websocket would. They wait until `open` is called. */
function link(page, worker) {
  let waiting = [];
  const send = (events) => {
    const asText = (_, value) => value?.to_base64?.() ?? value;
    worker.postMessage({ patch: JSON.stringify(page.create_json_patch(events), asText) });
  };
  page.on_change((event) => {
    if (!event.sync) return;
    if (waiting) waiting.push(event);
    else send([event]);
  });
  worker.onmessage = ({ data }) => {
    if (data.error) showFailure(new Failure("Python has stopped", "Trying again brings back this view."));
    else page.apply_json_patch(JSON.parse(data.patch), data.buffers);
  };
  return () => {
    send(waiting);
    waiting = null;
  };
}

// Two frames, so that the still is on the screen before anything else gets going.
const painted = new Promise((resolve) => {
  requestAnimationFrame(() => requestAnimationFrame(resolve));
  setTimeout(resolve, 200); // A tab in the background has no frames.
});
painted.then(start).catch(showFailure);
