/** The files of a decompressed bundle, by name. bundles.py writes the format. */
function unpack(buffer) {
  const length = new DataView(buffer).getUint32(0);
  const listing = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  const files = new Map();
  let start = 4 + length;
  for (const [name, size] of listing) {
    files.set(name, new Uint8Array(buffer, start, size));
    start += size;
  }
  return files;
}

function scriptAddress(source) {
  return URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
}
