// Progress in localStorage. Each entry has a key of its own, so tabs never undo each other.

// What the browser refused to keep lives here, for as long as the page does.
const unkept = (globalThis.fooledUnkept ??= new Map())

function readEntries(prefix) {
  let kept = []
  try {
    kept = Object.entries(localStorage)
  } catch {} // the browser blocks storage
  const ours = [...kept, ...unkept].filter(([key]) => key.startsWith(prefix))
  return Object.fromEntries(ours.map(([key, text]) => [key.slice(prefix.length), text]))
}

// A text of null removes the entry.
function writeEntry(key, text, writer) {
  try {
    if (text === null) localStorage.removeItem(key)
    else localStorage.setItem(key, text)
    unkept.delete(key)
  } catch {
    unkept.set(key, text)
  }
  dispatchEvent(Object.assign(new Event("fooled-storage"), {key, writer}))
}

// Calls back with the name of each entry that another component or another tab has changed.
function onEntryChange(model, view, callback) {
  const listener = ({key, writer}) => {
    if (key?.startsWith(model.prefix) && writer !== view) callback(key.slice(model.prefix.length))
  }
  for (const type of ["storage", "fooled-storage"]) {
    addEventListener(type, listener)
    model.on("remove", () => removeEventListener(type, listener))
  }
}
