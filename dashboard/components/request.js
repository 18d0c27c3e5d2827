// Asking Python. component.py is the other end.

const PART = 1_000_000 // proxies cut off larger websocket messages
const sleep = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds))

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties)
  made.append(...children)
  return made
}

// Gives `request(message)`, a promise of the answer, and `request.open`, how many await one.
function connect(model, view) {
  const waiting = new Map()
  model.on("msg:custom", ({id, answer}) => waiting.get(id)?.(answer))

  async function request(message) {
    const text = JSON.stringify(message)
    const parts = Math.ceil(text.length / PART)
    let answer
    for (let part = 0; part < parts; part++) {
      const id = Math.random()
      answer = await new Promise((answered) => {
        waiting.set(id, answered)
        model.send_msg({id, part, parts, text: text.slice(part * PART, (part + 1) * PART)})
      })
      waiting.delete(id)
    }
    // Panel drops what is sent while it is still applying an answer.
    await sleep(0)
    return answer
  }

  // A new page may speak before Python listens. `message` is a function, so that it stays current.
  request.untilAnswered = async (message) => {
    const tries = []
    for (let patience = 500; !view.is_destroyed; patience *= 1.5) {
      tries.push(request(message()).then(() => true))
      if (await Promise.race([...tries, sleep(patience)])) return
    }
  }

  // Counts `work` as under way, which also shows the page's sign of being busy.
  request.open = 0
  request.busyWith = async (work) => {
    view.el.toggleAttribute("data-busy", ++request.open > 0)
    try {
      return await work
    } finally {
      view.el.toggleAttribute("data-busy", --request.open > 0)
    }
  }
  return request
}

// Runs `draw` now, and whenever one of the parameters changes.
function follow(model, names, draw) {
  model.on(names, draw)
  draw()
}

function offer(blob, download) {
  const href = URL.createObjectURL(blob)
  element("a", {href, download}).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}
