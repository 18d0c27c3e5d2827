// An uploaded network is too large for localStorage, so this one entry lives in IndexedDB.
const FILE = "network"

function withFiles(mode, use) {
  return new Promise((done, fail) => {
    const opening = Object.assign(indexedDB.open("fooled"), {onerror: fail})
    opening.onupgradeneeded = () => opening.result.createObjectStore("files")
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("files", mode)
      const asked = use(transaction.objectStore("files"))
      Object.assign(transaction, {oncomplete: () => done(asked.result), onabort: fail})
    }
  }).catch(() => null) // the browser blocks storage, which the page says already
}

export function render({model, view}) {
  const request = connect(model, view)
  const {prefix} = model
  const kept = () => unkept.size === 0
  const report = (names) => request.busyWith(request.untilAnswered(() => {
    const all = readEntries(prefix)
    const entries = Object.fromEntries(names.map((name) => [name, all[name] ?? null]))
    return {entries, kept: kept()}
  }))

  model.on("msg:custom", ({entries}) => {
    for (const [name, text] of Object.entries(entries ?? {})) {
      const key = prefix + name
      if (name !== FILE) writeEntry(key, text, view)
      else withFiles("readwrite", (files) => (text ? files.put(text, key) : files.delete(key)))
    }
    if (entries && !kept()) setTimeout(() => report([]))
  })
  onEntryChange(model, view, (name) => report([name]))

  // Safari deletes a site's storage after a week without a visit, unless it grants this.
  addEventListener("fooled-storage", ({key}) => {
    if (key.startsWith(prefix)) globalThis.fooledPersisting ??= navigator.storage?.persist?.()
  })

  // In a notebook Panel holds each message back to thin them out. Ours are thin already.
  for (const root of view.model.document.roots()) {
    if (root.type.endsWith("CommManager")) root.setv({debounce: 0}, {sync: false})
  }

  async function start() {
    for (const text of ["", null]) writeEntry("fooled-probe", text, view)
    const reading = withFiles("readonly", (files) => files.get(prefix + FILE))
    await report(Object.keys(readEntries(prefix)))
    const file = await reading
    await request({entries: file ? {[FILE]: file} : {}, kept: kept(), query: location.search})
  }
  request.busyWith(start())
}
