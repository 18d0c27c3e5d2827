// A bundle's name holds its hash, so a copy that the browser has kept is never out of date.
const STALLED_MILLISECONDS = 60_000;

/** Browsers refuse this store on plain http and in some frames. Their usual cache still works. */
async function openStore(bundles) {
  try {
    const store = await caches.open(`fooled ${new URL(".", location)}`);
    const current = bundles.map(({ path }) => new URL(path, location).href);
    for (const kept of await store.keys()) if (!current.includes(kept.url)) await store.delete(kept);
    return store;
  } catch {
    return null;
  }
}

/** A bundle's decompressed content. Gzip's checksum finds any damage. */
async function download({ path, bytes }, store, onBytes) {
  const kept = await store?.match(path).catch(() => null);
  const content = kept && await decompress(kept.body).catch(() => null);
  if (content) {
    onBytes(bytes);
    return content;
  }
  // The browser's cache may hold an error page or half a file, so the second try goes past it.
  let failure;
  for (const cache of ["force-cache", "reload"]) {
    try {
      const [content, response] = await receive(path, cache, onBytes);
      store?.put(path, response).catch(() => {});
      return content;
    } catch (error) {
      failure = error;
    }
  }
  throw failure instanceof Failure ? failure : new Failure(
    "The download did not finish",
    "The connection broke, or something on the way changed a file. Check it and try again.",
  );
}

/** Decompresses while it downloads. Also gives the response, still unread, to keep. */
async function receive(path, cache, onBytes) {
  const stall = new AbortController();
  const wait = () => setTimeout(() => stall.abort(), STALLED_MILLISECONDS);
  let timer = wait();
  try {
    const response = await fetch(path, { cache, signal: stall.signal });
    if (!response.ok) {
      throw new Failure(
        "A part of the lab is missing",
        "If the lab has just been updated, trying again gets the new one. If that does not help, "
        + `tell your instructor that ${path} gave error ${response.status}.`,
      );
    }
    let bytes = 0;
    const counter = new TransformStream({
      transform(chunk, onward) {
        clearTimeout(timer);
        timer = wait();
        onBytes(bytes += chunk.length);
        onward.enqueue(chunk);
      },
    });
    return [await decompress(response.clone().body.pipeThrough(counter)), response];
  } finally {
    clearTimeout(timer);
  }
}

function decompress(stream) {
  return new Response(stream.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}
