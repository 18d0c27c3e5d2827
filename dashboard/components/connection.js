const HEARTBEAT_MS = 800
const PATIENCE_MS = 1800
// A hub stops an idle user's server, which a heartbeat without end would prevent.
const IDLE_MS = 300_000

export function render({model, view}) {
  const request = connect(model, view)
  const banner = element("p", {className: "banner offline", role: "alert", hidden: true})
  banner.textContent = model.served
    ? "You are offline: the server does not answer. What you type is kept, and the page will come back by itself."
    : "The kernel is busy or offline. What you type is kept."
  let activeAt = Date.now()
  let asking = false
  async function ping() {
    if (asking) return
    asking = true
    const timer = setTimeout(() => (banner.hidden = false), PATIENCE_MS)
    await request.untilAnswered(() => ({}))
    clearTimeout(timer)
    banner.hidden = true
    asking = false
  }
  view.root.el.addEventListener("focusin", ping)
  view.root.el.addEventListener("keydown", () => model.served || ping())
  if (!model.served) return banner

  for (const type of ["keydown", "pointermove"]) addEventListener(type, () => (activeAt = Date.now()))
  setInterval(() => document.hidden || Date.now() > activeAt + IDLE_MS || ping(), HEARTBEAT_MS)
  view.model.document.on_event("connection_lost", () => {
    banner.hidden = false
    view.root.el.removeAttribute("data-ready")
    reloadWhenBack()
  })
  return banner
}

// Reloading restores the view and the progress.
async function reloadWhenBack() {
  for (let wait = 500; ; wait = Math.min(1.5 * wait, 8000)) {
    // At random, so that a whole class does not come back in the same instant.
    await sleep(wait + 2000 * Math.random())
    const options = {method: "HEAD", cache: "no-store", redirect: "manual"}
    const reply = await fetch(location.pathname, options).catch(() => null)
    if (reply && reply.status < 500) return location.reload()
  }
}
