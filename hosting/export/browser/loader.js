// Downloads the bundles, starts the worker, and swaps the loading page for the page that Python built.
const settings = JSON.parse(document.getElementById("settings").textContent);

async function start() {
  checkBrowser();
  const worker = new Worker(scriptAddress(document.getElementById("worker").textContent), { type: "module" });
  const built = new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data.documents));
    worker.onerror = (event) => reject(new Error(event.message ?? "the worker did not start"));
  });
  const store = openStore(Object.values(settings.bundles));
  const loaded = loadBundles(worker, store).then(() => say("Starting Python"));
  const [documents] = await Promise.all([built, loaded]);
  await goLive(JSON.parse(documents), worker);
  // Ahead of need, so that chapters open offline too. If this fails, opening one fetches them.
  if (settings.bundles.chapters) {
    const content = await download(settings.bundles.chapters, await store, () => {}).catch(() => null);
    if (content) worker.postMessage({ name: "chapters", content }, [content]);
  }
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

async function loadBundles(worker, store) {
  const total = settings.first.reduce((sum, name) => sum + settings.bundles[name].bytes, 0);
  const arrived = {};
  const load = async (name) => download(settings.bundles[name], await store, (bytes) => {
    arrived[name] = bytes;
    showProgress(Object.values(arrived).reduce((sum, count) => sum + count), total);
  });
  const hand = async (name) => {
    const content = await load(name);
    worker.postMessage({ name, content }, [content]);
  };
  worker.postMessage({ name: "visit", content: { address: location.href, settings } });
  // In the order of need: Python starts while its libraries arrive, and they load while the rest does.
  await hand("python");
  await Promise.all(["libraries", "lesson", "data"].map(hand));
  for (const source of unpack(await load("scripts")).values()) await runScript(source);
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

  live.className = "";
  live.inert = false;
  notice.hidden = true;
  document.getElementById("loading").replaceWith(notice);
  open();
}

/** Carries changes both ways, as a server's websocket would. They wait until `open` is called. */
function link(page, worker) {
  let waiting = [];
  const send = (events) => {
    const asText = (_, value) => value?.to_base64?.() ?? value;
    worker.postMessage({ name: "patch", content: JSON.stringify(page.create_json_patch(events), asText) });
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

start().catch(showFailure);
